//! How each tile learns what the tiles before it add up to.

use ferry_runtime::support::{self, Form};

use super::{Operator, Shape};
use crate::array::source::Source;
use crate::array::stored::Stored;
use crate::array::{launch, reduce, scan};
use crate::library::{File, Recipe};
use crate::{Arg, Device, Grid, Queue, Result};

const LOOK_BACK: File = File { name: "look_back.cl", text: include_str!("look_back.cl") };
const TWO_PASS: File = File { name: "two_pass.cl", text: include_str!("two_pass.cl") };

/// A level of the look-back's tree has 2^this times fewer entries than the one below.
const RADIX_BITS: usize = 5;
const LEVELS: usize = 5;
/// The entries of level 1 that a tile works out for itself, where it has the teams to.
const NEAR: usize = 3;
/// Keeps the ticket out of the cache lines that tiles wait on.
const HEADER_WORDS: usize = 32;
/// Short enough for a time slice, and for a running total of floats to stay accurate.
const CHUNK: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Method {
    /// As `TwoPass`, with one item going through each tile.
    Chunks,
    /// Earlier launches reduce each tile, and scan the results.
    TwoPass(Shape),
    /// Each tile waits for earlier ones to publish their totals.
    LookBack(Shape),
}

impl Method {
    pub fn choose(device: &Device, shape: Shape, len: usize) -> Self {
        let can_look_back = device.has_long_atomics()
            && shape.teams() >= LEVELS
            && len.div_ceil(shape.tile()) < 1 << (LEVELS * RADIX_BITS);
        match support::form(device) {
            Form::Chunks => Self::Chunks,
            Form::Fast if can_look_back => Self::LookBack(shape),
            Form::Fast | Form::Portable => Self::TwoPass(shape),
        }
    }

    /// The elements of a tile.
    pub fn tile(self) -> usize {
        match self {
            Self::Chunks => CHUNK,
            Self::TwoPass(shape) | Self::LookBack(shape) => shape.tile(),
        }
    }

    /// Ends a recipe that has `Acc`, `combine`, `Carry` and `combine_carries` with one of two files.
    pub fn declare(self, recipe: Recipe, for_chunks: File, for_tiles: File) -> Recipe {
        match self {
            Self::Chunks => recipe.define("CHUNK", CHUNK).file(for_chunks),
            Self::TwoPass(shape) => shape.declare(recipe).file(TWO_PASS).file(for_tiles),
            Self::LookBack(shape) => (shape.declare(recipe))
                .define("RADIX_BITS", RADIX_BITS)
                .define("LEVELS", LEVELS)
                .define("NEAR", NEAR.min(shape.teams() - LEVELS))
                .define("HEADER", HEADER_WORDS)
                .file(LOOK_BACK)
                .file(for_tiles),
        }
    }

    /// For a launch that moves `bytes`.
    pub fn grid(self, device: &Device, len: usize, bytes: usize) -> Grid {
        let items = match self {
            Self::Chunks => 1,
            Self::TwoPass(shape) | Self::LookBack(shape) => shape.items,
        };
        launch::grid(device, len.div_ceil(self.tile()), items, bytes)
    }

    /// Gives `launch` the arguments for `CARRY_PARAMETERS`, after starting whatever must come first.
    /// The tiles' totals are `source` reduced by `operator`.
    pub fn with_carries<R>(
        self,
        queue: &Queue,
        source: &Source,
        operator: &Operator,
        launch: impl FnOnce(&[Arg<'_>]) -> Result<R>,
    ) -> Result<R> {
        let tiles = source.len().div_ceil(self.tile());
        match self {
            Self::TwoPass(_) if tiles == 1 => launch(&[Arg::null()]),
            Self::LookBack(_) if tiles == 1 => launch(&[Arg::null(), 0u32.into()]),
            Self::LookBack(_) => {
                let words = state_words(tiles, operator.bytes());
                support::with_tagged_words(queue, words, |states, tag| {
                    launch(&[states.into(), tag.into()])
                })
            }
            Self::Chunks | Self::TwoPass(_) => {
                let ty = operator.number_type().expect("carries are numbers");
                let buffer = reduce::each_span(queue, source, operator, self.tile())?;
                let mut totals = Stored { buffer, start: 0, len: tiles, ty };
                let operator = if operator.is_users() { operator } else { &Operator::Sum(ty) };
                if tiles > 1 {
                    totals = scan::scan(queue, &Source::of(&totals), operator, None)?;
                }
                launch(&[Arg::untyped(&totals.buffer)])
            }
        }
    }
}

fn state_words(tiles: usize, carry_bytes: usize) -> usize {
    let levels = (0..LEVELS).map(|level| tiles >> (level * RADIX_BITS)).filter(|&whole| whole > 0);
    let entries: usize = levels.map(|whole| (whole + 1).next_multiple_of(1 << RADIX_BITS)).sum();
    HEADER_WORDS + entries * carry_bytes.div_ceil(4)
}
