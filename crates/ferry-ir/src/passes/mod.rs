//! Passes that every target shares.

pub mod bounds;
mod dead_code;
pub mod effort;
pub(crate) mod fold;
mod grid;
mod guard;
mod hidden;
mod inline;
mod reach;
pub mod regroup;
mod rewrite;
pub mod roots;
pub mod steering;
pub mod unroll;
pub mod views;

use crate::module::{Location, Module};

/// The most operations that one function may have once its calls are inlined.
const MAX_INLINED_VALUES: usize = 4_000_000;

/// How deep blocks and calls may nest, together. Passes and emitters recurse this deep.
const MAX_INLINED_DEPTH: usize = 2_000;

/// Which calls [`prepare`] replaces with the callee's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlining {
    /// Every call: only kernels remain.
    All,
    /// Calls of functions that need their kernel's context.
    WhereNeeded,
    /// Those, and calls of functions that use pointers or might work out an index.
    ForChecks,
}

/// A program that is valid OpenCL C, but that a pass or a target cannot take.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Unsupported {
    pub message: String,
    pub location: Location,
}

/// Turns a valid module into the form that emitters take:
///
/// - Only functions that a kernel reaches remain, each after those that it calls.
/// - Local objects, barriers, `Hardware` and `SubGroup` stand only in kernels.
/// - There is no `WorkItem`. The logical grid arrives in further `U32` or size-type parameters
///   (see [`GridField`](crate::GridField)), which an emitter treats like any others.
/// - There is no `PrintBuffer`: that too is a further parameter.
/// - Shift counts are below the width, and integer divisors are safe, so that a target's plain
///   instructions serve. Saturating float-to-integer conversion is left to the emitter.
/// - Unused values, variables and objects are gone, and every function's tables are dense.
pub fn prepare(module: &Module, inlining: Inlining) -> Result<Module, Unsupported> {
    let mut prepared = inline::inline_and(module, inlining, |types, kernel, copy| {
        hidden::copy_with_parameters(types, module.size_type, kernel, copy)
    })?;
    for (_, function) in prepared.functions.iter_mut() {
        guard::make_total(&prepared.types, function);
        dead_code::remove(function);
    }
    Ok(prepared)
}
