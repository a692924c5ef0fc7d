//! Reading and writing the elements that an array of indices names.
//!
//! Writes go in the order of their indices, after a stable sort. That settles which of several
//! writes to one element wins with no atomics, and brings writes to neighbours together.

mod check;

use check::{ACCESS_COST, Indices, Verdict};
use ferry_runtime::support::invalid;

use super::making::constant;
use super::operand::Value;
use super::raw::Raw;
use super::sort::job::{Job, Pairs, offset_type};
use super::spread::Spread;
use super::stored::Stored;
use super::types::unsigned;
use super::{Array, ArrayElement, Operand, Order, map};
use crate::library::{File, Programs};
use crate::{Arg, Queue, Result, ScalarType, args};

const SORTED: File = File { name: "sorted.cl", text: include_str!("sorted.cl") };

impl<T: ArrayElement> Array<T> {
    /// A new array whose element `i` is this one's element `indices[i]`.
    ///
    /// It waits for the result, so that an index which is negative or too large can be its error.
    pub fn gather<I: ArrayElement>(&self, indices: &Array<I>) -> Result<Self> {
        let indices = Indices::new(&self.raw, &indices.raw, "the indices")?;
        let gathered = Stored::uninitialised(self.queue(), self.raw.ty, indices.stored.len)?;
        indices.gather(&self.raw.stored()?, &gathered)?;
        Ok(Self::from_raw(Raw::new(self.queue(), gathered)))
    }

    /// Sets element `indices[i]` to `values[i]`, or to the one value that is given. Where an index
    /// is repeated, its last value stays. Indices and values may overlap this array.
    ///
    /// It waits for a check of the indices. If one is negative or too large, nothing is written.
    pub fn scatter<I: ArrayElement>(
        &self,
        indices: &Array<I>,
        values: impl Into<Operand<T>>,
    ) -> Result<()> {
        scatter(&self.raw, &indices.raw, values.into().0)
    }

    /// Swaps element `first[i]` with element `second[i]`, for every `i`.
    ///
    /// It waits for a check of the indices. If one is negative or too large, or is in two pairs,
    /// nothing is written. An index may be paired with itself, any number of times.
    pub fn swap_pairs<I: ArrayElement>(&self, first: &Array<I>, second: &Array<I>) -> Result<()> {
        swap_pairs(&self.raw, &first.raw, &second.raw)
    }
}

fn scatter(array: &Raw, indices: &Raw, values: Value) -> Result<()> {
    let indices = Indices::new(array, indices, "the indices")?;
    let (queue, count, target) = (&array.queue, indices.stored.len, array.stored()?);
    let copies = Stored::uninitialised(&array.queue, array.ty, count)?;
    match values {
        Value::Array(values) => {
            values.check()?;
            if values.len != count && values.len != 1 {
                return Err(invalid(format!(
                    "there are {count} indices and {} values",
                    values.len
                )));
            }
            Raw::new(queue, copies.clone()).assign(values)?;
        }
        Value::Strong(value) | Value::Weak(value) => {
            map::write(queue, &constant(count, value.convert(array.ty)?), &copies)?;
        }
    }
    let offsets = Stored::uninitialised(&array.queue, offset_type(array.len), count)?;
    indices.convert(&offsets)?;
    Sorted::new(queue, offsets, copies, &target)?.write("scatter")
}

fn swap_pairs(array: &Raw, first: &Raw, second: &Raw) -> Result<()> {
    let first = Indices::new(array, first, "the first indices")?;
    let second = Indices::new(array, second, "the second indices")?;
    let (queue, count, target) = (&array.queue, first.stored.len, array.stored()?);
    if count != second.stored.len {
        let others = second.stored.len;
        return Err(invalid(format!("there are {count} first indices and {others} second ones")));
    }
    let allocate = || Stored::uninitialised(&array.queue, offset_type(array.len), 2 * count);
    let (ends, partners) = (allocate()?, allocate()?);
    let (front, back) = (0..count, count..2 * count);
    for (indices, own, other) in [(first, &front, &back), (second, &back, &front)] {
        let ends = ends.view(own.clone());
        indices.convert(&ends)?;
        map::copy(queue, &ends, &partners.view(other.clone()))?;
    }
    let sorted = Sorted::new(queue, ends, partners, &target)?;
    sorted.require_no_repeats()?;
    sorted.write("swap_pairs")
}

/// Checked indices into `target` in rising order, each with a value or a partner.
struct Sorted<'a> {
    queue: &'a Queue,
    indices: Stored,
    companions: Stored,
    target: &'a Stored,
}

impl<'a> Sorted<'a> {
    /// Sorts two whole buffers that nobody else has.
    fn new(
        queue: &'a Queue,
        indices: Stored,
        companions: Stored,
        target: &'a Stored,
    ) -> Result<Self> {
        let pairs = Pairs { keys: indices.clone(), values: Some(companions.clone()) };
        Job::new(queue, pairs.clone(), pairs, Order::Ascending).below(target.len).run()?;
        Ok(Self { queue, indices, companions, target })
    }

    fn require_no_repeats(&self) -> Result<()> {
        let verdict = Verdict::new(self.queue.device())?;
        self.launch("find_repeats", args![verdict.argument()], 2 * self.indices.ty.bytes())?;
        let Some(first) = verdict.wait(self.indices.len)? else { return Ok(()) };
        let indices = verdict.integers(&self.indices, first)?;
        let partners = verdict.integers(&self.companions, first)?;
        let mut neighbours = indices.windows(2).zip(partners.windows(2));
        let repeated = neighbours.find(|(both, partners)| both[0] == both[1] && both != partners);
        let index = repeated.expect("the kernel saw it").0[0];
        Err(invalid(format!("index {index} is in more than one of the pairs to swap")))
    }

    fn write(&self, kernel: &str) -> Result<()> {
        let [elements, start] = self.target.arguments();
        self.launch(kernel, args![elements, start, self.target.len], ACCESS_COST)
    }

    fn launch(&self, kernel: &str, own: &[Arg<'_>], bytes: usize) -> Result<()> {
        static PROGRAMS: Programs<(ScalarType, ScalarType, Spread)> = Programs::new();
        let (device, count) = (self.queue.device(), self.indices.len);
        if count == 0 {
            return Ok(());
        }
        let (offset, element) = (self.indices.ty, unsigned(self.target.ty));
        let spread = check::spread(device);
        let program = PROGRAMS.get(device, &(offset, element, spread), || {
            let recipe = check::recipe(spread).define("offset_t", offset.name());
            // SAFETY: the kernels test each index against the target's length.
            unsafe { recipe.define("element_t", element.name()).file(SORTED).unchecked() }
        })?;
        let [indices, companions] =
            [&self.indices, &self.companions].map(|s| Arg::untyped(&s.buffer));
        let arguments = [args![indices, count, companions], own].concat();
        self.queue
            .launch(&program.kernel(kernel)?, spread.grid(device, count, bytes), &arguments)
            .map(drop)
    }
}
