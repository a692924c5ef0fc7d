//! The element-wise kernel, which stores a source.

use ferry_runtime::support::{self, Form};

use super::expression::FUNCTION_WEIGHT;
use super::launch;
use super::source::{self, Source};
use super::stored::{Stored, VECTOR_BYTES};
use crate::library::{File, Programs};
use crate::{Arg, Device, Queue, Result};

const MAP: File = File { name: "map.cl", text: include_str!("map.cl") };

static PROGRAMS: Programs<(source::Key, Tuning)> = Programs::new();

/// Up to this weight, memory bounds a kernel and arithmetic does not.
const LIGHT: usize = 3 * FUNCTION_WEIGHT;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tuning {
    /// In a group.
    items: usize,
    /// For an item.
    runs: usize,
    /// The elements of a run.
    run: usize,
}

impl Tuning {
    fn choose(device: &Device, source: &Source) -> Self {
        let (is_light, widest) = (source.weight() <= LIGHT, VECTOR_BYTES / source.widest_bytes());
        // A store of less than a word is atomic on some devices.
        let least = 4usize.div_ceil(source.ty().bytes());
        let items = device.max_local_items().min(256) as usize;
        match (support::form(device), is_light) {
            (Form::Chunks, true) if !source.calls_functions() => {
                Self { items: 1, runs: 4096, run: widest.min(4).max(least) }
            }
            // A function's branches fit SIMD only as masks, which items have and vectors do not.
            (Form::Chunks, _) => Self { items, runs: 8 / least, run: least },
            (_, true) => Self { items, runs: 1, run: widest.max(least) },
            (_, false) => Self { items, runs: 1, run: widest.min(4).max(least) },
        }
    }
}

/// Computes a source into new memory.
pub fn evaluate(queue: &Queue, source: &Source) -> Result<Stored> {
    let stored = Stored::uninitialised(queue, source.ty(), source.len())?;
    write(queue, source, &stored).map(|()| stored)
}

/// The source has the target's type, and its length or one element. An array of it that overlaps
/// the target coincides with it.
pub fn write(queue: &Queue, source: &Source, target: &Stored) -> Result<()> {
    assert!(source.ty() == target.ty && (source.len() == target.len || source.len() == 1));
    if target.len == 0 {
        return Ok(());
    }
    let device = queue.device();
    let tuning @ Tuning { items, runs, run } = Tuning::choose(device, source);
    let head = (target.start.wrapping_neg() % (VECTOR_BYTES / target.ty.bytes())).min(target.len);
    let (whole_runs, tail) = ((target.len - head) / run, (target.len - head) % run);
    let source = source.with_origin(head);
    let program = PROGRAMS.get(device, &(source.key(), tuning), || {
        let recipe =
            launch::recipe().define("ITEMS", items).define("RUNS", runs).define("RUN", run);
        // SAFETY: each index is below the target's length, which every array of the source has
        // unless it is repeated, and `head` aligns the runs.
        unsafe { source.declare(recipe, "in").file(MAP).unchecked() }
    })?;
    let mut arguments = Vec::with_capacity(16);
    source.push_arguments(&mut arguments);
    arguments.push(Arg::untyped(&target.buffer));
    arguments.extend([target.start + head, whole_runs].map(Arg::from));
    arguments.extend([head as u32, tail as u32].map(Arg::from));
    let bytes = (source.bytes() + target.byte_range().len()).max(target.len * source.weight());
    let grid = launch::grid(device, whole_runs.div_ceil(items * runs).max(1), items, bytes);
    queue.launch(&program.kernels()[0], grid, &arguments).map(drop)
}

/// `from` has the target's type, and its length or one element. The two may overlap.
pub fn copy(queue: &Queue, from: &Stored, target: &Stored) -> Result<()> {
    if from.coincides(target) {
        return Ok(());
    }
    if from.overlaps(target) {
        return copy(queue, &evaluate(queue, &Source::of(from))?, target);
    }
    write(queue, &Source::of(from), target)
}
