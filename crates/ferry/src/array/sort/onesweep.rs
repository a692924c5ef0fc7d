//! Launches the fast form. onesweep.cl describes its memory.

use super::job::{Job, Pass};
use super::tuning::{RADIX, Tuning};
use crate::array::launch;
use crate::array::stored::Stored;
use crate::{Arg, Program, Result, ScalarType, args};

pub fn run(job: &Job, program: &Program, passes: &[Pass]) -> Result<()> {
    let (device, queue, tile) = (job.device(), job.queue, job.tuning.tile());
    let tiles = job.len.div_ceil(tile);
    let (digits, portions) = (job.key_bytes(), tiles.div_ceil(job.portion));
    let count_rows =
        job.offset_type().bytes() / 4 * digits + (1 + digits * portions).div_ceil(RADIX);
    let rows = |ty, count: usize| Stored::uninitialised(queue, ty, count * RADIX);
    let memory = [
        rows(ScalarType::U32, Tuning::LOOK + tiles)?,
        rows(ScalarType::U32, count_rows)?,
        rows(job.offset_type(), portions * digits)?,
    ];
    let [status, counts, starts] = memory.each_ref().map(|stored| Arg::untyped(&stored.buffer));

    let grid = launch::grid(device, count_rows, RADIX, 0);
    queue.launch(&program.kernel("clear_counts")?, grid, args![counts.clone()])?;

    let tiles_each = job.tuning.tiles_each(device, job.len);
    let grid = job.grid(tiles.div_ceil(tiles_each), job.len, job.key_bytes());
    let [keys, start] = passes[0].from.keys.arguments();
    let arguments = args![
        keys,
        start,
        job.len,
        job.flip,
        tiles_each,
        status.clone(),
        counts.clone(),
        starts.clone()
    ];
    queue.launch(&program.kernel("count_all")?, grid, arguments)?;

    let sort_tiles = program.kernel("sort_tiles")?;
    for pass in passes {
        for (portion, first) in (0..tiles).step_by(job.portion).enumerate() {
            let groups = job.portion.min(tiles - first);
            let own =
                [first.into(), portion.into(), status.clone(), counts.clone(), starts.clone()];
            let grid = job.grid(groups, groups * tile, job.pass_cost());
            queue.launch(&sort_tiles, grid, &pass.arguments(own))?;
        }
    }
    Ok(())
}
