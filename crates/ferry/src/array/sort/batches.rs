//! Launches the forms in which each pass counts, sums up and then moves: batches.cl and chunks.cl.

use super::job::{Job, Pass};
use super::tuning::RADIX;
use crate::array::scan::scan;
use crate::array::source::Source;
use crate::array::stored::Stored;
use crate::array::tiles::Operator;
use crate::{Arg, Program, Result, Scalar, args};

/// Keeps the batches' counts and starts under a tenth of the keys' size.
const LEAST_BATCH_BYTES: usize = 64 << 10;

pub fn run(job: &Job, program: &Program, passes: &[Pass]) -> Result<()> {
    let least = LEAST_BATCH_BYTES.div_ceil(job.tuning.tile() * job.key_bytes());
    let batch = job.tuning.tiles_each(job.device(), job.len).max(least) * job.tuning.tile();
    let groups = job.len.div_ceil(batch);
    let counts = Stored::uninitialised(job.queue, job.offset_type(), RADIX * groups)?;
    let (count, sort) = (program.kernel("count_batches")?, program.kernel("sort_batches")?);
    for pass in passes {
        let ([keys, start], output) = (pass.from.keys.arguments(), Arg::untyped(&counts.buffer));
        let arguments = args![keys, start, job.len, pass.shift(), job.flip, batch, output];
        job.queue.launch(&count, job.grid(groups, job.len, job.key_bytes()), arguments)?;
        let (sum, zero) = (Operator::Sum(counts.ty), Scalar::zero(counts.ty));
        let starts = scan(job.queue, &Source::of(&counts), &sum, Some(zero))?;
        let arguments = pass.arguments([batch.into(), Arg::untyped(&starts.buffer)]);
        job.queue.launch(&sort, job.grid(groups, job.len, job.pass_cost()), &arguments)?;
    }
    Ok(())
}
