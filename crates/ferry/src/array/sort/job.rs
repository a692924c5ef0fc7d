//! One sort: its programs, its scratch memory, and the route of its passes.

use ferry_runtime::support::Form;

use super::key::{self, Family};
use super::tuning::{Small, Tuning};
use super::{Order, batches, onesweep};
use crate::ScalarType::{self, U32, U64};
use crate::array::stored::Stored;
use crate::array::types::unsigned;
use crate::array::{launch, map};
use crate::library::{File, Programs, Recipe};
use crate::{Arg, Device, Grid, Program, Queue, Result, Scalar};

const SMALL: File = File { name: "small.cl", text: include_str!("small.cl") };
const PASS: File = File { name: "pass.cl", text: include_str!("pass.cl") };
const TILE: File = File { name: "tile.cl", text: include_str!("tile.cl") };
const ONESWEEP: File = File { name: "onesweep.cl", text: include_str!("onesweep.cl") };
const BATCHES: File = File { name: "batches.cl", text: include_str!("batches.cl") };
const CHUNKS: File = File { name: "chunks.cl", text: include_str!("chunks.cl") };

/// Keys, and as many values if they have any.
#[derive(Clone)]
pub struct Pairs {
    pub keys: Stored,
    pub values: Option<Stored>,
}

impl Pairs {
    fn push_arguments<'a>(&'a self, to: &'a Self, arguments: &mut Vec<Arg<'a>>) {
        arguments.extend([&self.keys, &to.keys].into_iter().flat_map(Stored::arguments));
        let none = [Arg::null(), 0.into()];
        for values in [&self.values, &to.values] {
            arguments.extend(values.as_ref().map_or(none.clone(), Stored::arguments));
        }
    }
}

/// What the kernels are built for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Types {
    key: Family,
    value: Option<ScalarType>,
    /// The values are the keys' first positions, which are all that is wanted.
    has_positions: bool,
    offset: ScalarType,
}

impl Types {
    fn recipe(self) -> Recipe {
        (self.key.recipe())
            .define("value_t", self.value.unwrap_or(U32).name())
            .define("HAS_VALUES", u8::from(self.value.is_some()))
            .define("POSITIONS", u8::from(self.has_positions))
            .define("offset_t", self.offset.name())
    }
}

/// The type that holds every position in an array, with room for a batch of keys beyond it.
pub fn offset_type(len: usize) -> ScalarType {
    if len < 0xFF00_0000 { U32 } else { U64 }
}

pub struct Job<'a> {
    pub queue: &'a Queue,
    pub len: usize,
    pub flip: Scalar,
    pub tuning: Tuning,
    /// The tiles of one launch of the fast form.
    pub portion: usize,
    passes: usize,
    types: Types,
    from: Pairs,
    to: Pairs,
}

impl<'a> Job<'a> {
    /// Each part of `to` is that of `from`, or overlaps nothing else. Where only `to` has values,
    /// they are a whole buffer of `i64` and get the keys' positions; its keys are then scratch.
    pub fn new(queue: &'a Queue, from: Pairs, to: Pairs, order: Order) -> Self {
        let Stored { len, ty, .. } = from.keys;
        let (offset, has_positions) =
            (offset_type(len), from.values.is_none() && to.values.is_some());
        let value = from.values.as_ref().map(|values| unsigned(values.ty));
        let value = if has_positions { Some(offset) } else { value };
        let types = Types { key: Family::of(ty), value, has_positions, offset };
        let tuning = Tuning::choose(queue.device(), ty.bytes(), value.map_or(0, ScalarType::bytes));
        let (flip, portion) = (key::flip(ty, order), tuning.portion());
        Self { queue, len, flip, tuning, portion, passes: ty.bytes(), types, from, to }
    }

    /// Spares the passes over digits that are zero in all keys, which are unsigned and below `end`.
    pub fn below(self, end: usize) -> Self {
        let bits = usize::BITS - end.saturating_sub(1).leading_zeros();
        Self { passes: (bits.div_ceil(8) as usize).clamp(1, self.passes), ..self }
    }

    /// All memory is taken before anything is written.
    pub fn run(&self) -> Result<()> {
        let small = Small::choose(self.device());
        if self.len <= small.limit {
            return self.run_small(small);
        }
        let is_in_place = self.from.keys.overlaps(&self.to.keys);
        let spare = self.spare(if is_in_place || self.passes > 1 { self.len } else { 0 })?;
        // The first pass cannot write where it reads.
        let ends_in_spare = is_in_place && self.passes % 2 == 1;
        let stop = |passes_done: usize| match passes_done {
            0 => &self.from,
            _ if (self.passes - passes_done).is_multiple_of(2) == ends_in_spare => &spare,
            _ => &self.to,
        };
        let pass = |digit| Pass { job: self, from: stop(digit), to: stop(digit + 1), digit };
        let passes: Vec<_> = (0..self.passes).map(pass).collect();
        match self.tuning.form {
            Form::Fast => onesweep::run(self, &self.program()?, &passes)?,
            _ => batches::run(self, &self.program()?, &passes)?,
        }
        if ends_in_spare {
            map::copy(self.queue, &spare.keys, &self.to.keys)?;
            if let (Some(sorted), Some(values)) = (&spare.values, &self.to.values) {
                map::copy(self.queue, &Stored { ty: values.ty, ..sorted.clone() }, values)?;
            }
        }
        Ok(())
    }

    pub fn device(&self) -> &Device {
        self.queue.device()
    }

    pub fn offset_type(&self) -> ScalarType {
        self.types.offset
    }

    /// The grid of a kernel that moves `bytes` for each key.
    pub fn grid(&self, groups: usize, keys: usize, bytes: usize) -> Grid {
        launch::grid(self.device(), groups, self.tuning.group, keys * bytes)
    }

    pub fn key_bytes(&self) -> usize {
        self.types.key.bytes()
    }

    /// What a pass costs for each key, in bytes moved at the memory's speed.
    pub fn pass_cost(&self) -> usize {
        let moved = 2 * (self.key_bytes() + self.types.value.map_or(0, ScalarType::bytes));
        moved.max(8) * if self.tuning.form == Form::Portable { 2 } else { 1 }
    }

    fn spare(&self, len: usize) -> Result<Pairs> {
        let allocate = |ty| Stored::uninitialised(self.queue, ty, len);
        let values = self.types.value.map(allocate).transpose()?;
        Ok(Pairs { keys: allocate(self.from.keys.ty)?, values })
    }

    fn program(&self) -> Result<Program> {
        static PROGRAMS: Programs<(Types, Tuning)> = Programs::new();
        PROGRAMS.get(self.device(), &(self.types, self.tuning), || {
            let recipe = self.tuning.declare(self.types.recipe()).file(PASS);
            let recipe = match self.tuning.form {
                Form::Fast => recipe.file(TILE).file(ONESWEEP),
                Form::Portable => recipe.file(TILE).file(BATCHES),
                Form::Chunks => recipe.file(CHUNKS),
            };
            // SAFETY: reads stop at `len`, and `put` keeps each write below it. Places in a tile
            // come from counting the keys that its items hold, and tickets from the sort's own
            // counters, which a launch clears first.
            unsafe { recipe.unchecked() }
        })
    }

    fn run_small(&self, small: Small) -> Result<()> {
        static PROGRAMS: Programs<(Types, Small)> = Programs::new();
        if self.len == 0 {
            return Ok(());
        }
        let program = PROGRAMS.get(self.device(), &(self.types, small), || {
            let recipe = self.types.recipe().define("GROUP", small.group);
            // SAFETY: every index is below `len`, which is at most SMALL.
            unsafe { recipe.define("SMALL", small.limit).file(SMALL).unchecked() }
        })?;
        let mut arguments = Vec::with_capacity(10);
        self.from.push_arguments(&self.to, &mut arguments);
        arguments.extend([self.len.into(), self.flip.into()]);
        let grid = launch::grid(self.device(), 1, small.group, 0);
        self.queue.launch(&program.kernels()[0], grid, &arguments).map(drop)
    }
}

/// One move of all keys, by one digit.
pub struct Pass<'a> {
    job: &'a Job<'a>,
    pub from: &'a Pairs,
    to: &'a Pairs,
    digit: usize,
}

impl<'a> Pass<'a> {
    pub fn shift(&self) -> usize {
        8 * self.digit
    }

    /// Those for PASS_PARAMETERS, and then the kernel's own.
    pub fn arguments<const N: usize>(&self, own: [Arg<'a>; N]) -> Vec<Arg<'a>> {
        let mut arguments = Vec::with_capacity(11 + N);
        self.from.push_arguments(self.to, &mut arguments);
        arguments.extend([self.job.len.into(), self.shift().into(), self.job.flip.into()]);
        arguments.extend(own);
        arguments
    }
}

#[cfg(all(test, feature = "cpu"))]
mod tests {
    use ferry_runtime::support::forcing;

    use super::*;
    use crate::Array;

    /// What only arrays of billions of elements reach otherwise.
    #[test]
    fn several_portions_and_wide_offsets() {
        let device = Device::by_id("cpu").unwrap();
        for form in [Form::Fast, Form::Portable, Form::Chunks] {
            let array = Array::<u16>::random(&device, 60_000, 1).unwrap();
            let mut expected = array.to_vec().unwrap();
            expected.sort();
            let pairs = Pairs { keys: array.raw.stored().unwrap(), values: None };
            let job = || Job::new(array.queue(), pairs.clone(), pairs.clone(), Order::Ascending);
            let mut job = forcing(form, job);
            (job.portion, job.types.offset) = (3, U64);
            job.run().unwrap();
            assert_eq!(array.to_vec().unwrap(), expected, "{form:?}");
        }
    }
}
