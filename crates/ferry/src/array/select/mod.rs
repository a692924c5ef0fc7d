//! Choosing elements by a mask: filter and partition.

use ferry_runtime::support;

use super::raw::Raw;
use super::source::{self, Source};
use super::stored::Stored;
use super::tiles::{Method, Operator, Shape, index_type, kernel};
use super::{Array, ArrayElement, Scalar, launch, map};
use crate::library::{File, Programs};
use crate::{Arg, Device, Program, Queue, Result};

const TILES: File = File { name: "select/tiles.cl", text: include_str!("tiles.cl") };
const CHUNKS: File = File { name: "select/chunks.cl", text: include_str!("chunks.cl") };

static PROGRAMS: Programs<Key> = Programs::new();

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    values: source::Key,
    mask: source::Key,
    /// Where the values are among the mask's arrays.
    shared: Option<usize>,
    method: Method,
    partitions: bool,
}

/// A filter's result moves to a smaller buffer if it fills less than one part in this many.
const MOST_WASTE: usize = 4;

impl<T: ArrayElement> Array<T> {
    /// The elements whose mask is not zero, in their order. This waits, to learn how many they are.
    pub fn filter<M: ArrayElement>(&self, mask: &Array<M>) -> Result<Self> {
        filter(&self.raw, &mask.raw).map(Self::from_raw)
    }

    /// A new array with the elements whose mask is not zero, and then the others, both in their
    /// order. This waits, to give how many the first are.
    pub fn partition<M: ArrayElement>(&self, mask: &Array<M>) -> Result<(Self, usize)> {
        partition(&self.raw, &mask.raw).map(|(array, count)| (Self::from_raw(array), count))
    }
}

fn filter(values: &Raw, mask: &Raw) -> Result<Raw> {
    values.require_same_len(mask, "filter")?;
    let queue = &values.queue;
    let (out, count) =
        values.read(|values| mask.read(|mask| compact(queue, values, mask, None)))?;
    let kept = out.view(0..count);
    let is_wasteful = count < out.len / MOST_WASTE;
    Ok(Raw::new(queue, if is_wasteful { map::evaluate(queue, &Source::of(&kept))? } else { kept }))
}

fn partition(values: &Raw, mask: &Raw) -> Result<(Raw, usize)> {
    values.require_same_len(mask, "partition")?;
    let queue = &values.queue;
    let count = Array::<Scalar>::from_raw(mask.clone()).on(queue)?.count()?;
    let (out, _) =
        values.read(|values| mask.read(|mask| compact(queue, values, mask, Some(count))))?;
    Ok((Raw::new(queue, out), count))
}

/// Gives a new array that starts with the elements that are kept, and their count. If that count
/// is `known`, the other elements follow them.
fn compact(
    queue: &Queue,
    values: &Source,
    mask: &Source,
    known: Option<usize>,
) -> Result<(Stored, usize)> {
    let (device, len, index) = (queue.device(), values.len(), index_type(queue.device()));
    let out = Stored::uninitialised(queue, values.ty(), len)?;
    if len == 0 {
        return Ok((out, 0));
    }
    let method = Method::choose(device, Shape::for_filter(device, values, mask), len);
    let program = program(device, values, mask, method, known.is_some())?;
    let mailbox = support::mailbox(device)?;
    let moved = values.bytes() + mask.bytes() + out.buffer.len();
    let grid = method.grid(device, len, moved.max(len * (values.weight() + mask.weight())));
    method.with_carries(queue, mask, &Operator::Count(index), |carries| {
        let count = known.map_or(Arg::untyped(&mailbox), Arg::from);
        let mut arguments = Vec::with_capacity(16);
        arguments.extend([Arg::untyped(&out.buffer), count, len.into()]);
        arguments.extend_from_slice(carries);
        values.push_arguments(&mut arguments);
        mask.push_arguments(&mut arguments);
        queue.launch(kernel(&program, "compact"), grid, &arguments)
    })?;
    let written = Stored { buffer: mailbox, start: 0, len: 1, ty: index };
    let count = known.map_or_else(|| written.read_scalar(0).map(|n| n.to::<u64>() as usize), Ok)?;
    Ok((out, count))
}

fn program(
    device: &Device,
    values: &Source,
    mask: &Source,
    method: Method,
    partitions: bool,
) -> Result<Program> {
    let shared = mask.position_of(values);
    let key = Key { values: values.key(), mask: mask.key(), shared, method, partitions };
    PROGRAMS.get(device, &key, || {
        let mut recipe = mask.declare(values.declare(launch::recipe(), "in"), "mask");
        if let Some(position) = shared {
            recipe = Source::redirect(recipe, "in", "mask", position);
        }
        let count = if partitions { "index_t count" } else { "global index_t *count" };
        let recipe = (recipe.define("PARTITION", u8::from(partitions)))
            .define("COUNT_PARAMETER", count)
            .define("Acc", "uint")
            .define("combine(left, right)", "((left) + (right))")
            .define("Carry", "index_t")
            .define("combine_carries", "combine");
        // SAFETY: loads are below the length, and runs start at multiples of their width. The kernel
        // keeps each store below the length whatever earlier launches have counted, since another
        // thread may change the mask after them.
        unsafe { method.declare(recipe, CHUNKS, TILES).unchecked() }
    })
}
