//! Bounds checks, as ordinary IR that no emitter has to know of.
//!
//! Every pointer gets a shadow: its byte offset in its root, that root's length, and the root's
//! number. An access that leaves its root, or is misaligned, is not carried out; the first one of
//! a launch is written to a [`Fault`] record. A prover drops the checks that cannot fail: at build
//! time those that hold for every launch, and given a launch's sizes and integers, usually all.

mod cells;
mod fault;
mod instrument;
mod loops;
mod overflow;
mod prove;
mod range;
mod shadow;
mod state;
#[cfg(test)]
mod tests;
mod transfer;
mod unwritten;

pub use fault::{AccessKind, Fault, FaultTable, RECORD_WORDS, RootInfo, Site};

use super::{Inlining, Unsupported, dead_code, inline};
use crate::function::Function;
use crate::module::Module;

/// A module in which every access to memory stands in a kernel.
pub struct Checkable(Module);

/// What is known of one launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchFacts {
    /// For each of the user's parameters: an integer's bits, or the bytes that a pointer has.
    pub arguments: Vec<u64>,
    pub dimensions: u32,
    pub global: [u64; 3],
    pub offset: [u64; 3],
    pub local: [u32; 3],
}

/// What the prover could not clear in one kernel, by value: pointers that need a check, and signed
/// arithmetic that must be made to wrap, lest a C compiler reason a check away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Needs(Vec<bool>);

impl Needs {
    pub fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(&mine, &theirs)| mine || !theirs)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(&mine, &theirs)| mine || theirs).collect())
    }
}

/// Makes signed overflow wrap as it does with checks, for a module that will have none.
pub fn wrap_all_arithmetic(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        overflow::wrap_arithmetic(&module.types, function);
    }
}

impl Checkable {
    pub fn new(module: &Module) -> Result<Self, Unsupported> {
        let mut module = inline::inline(module, Inlining::ForChecks)?;
        for (id, function) in module.functions.iter_mut() {
            dead_code::remove(function);
            if module.kernels.iter().all(|kernel| kernel.function != id) {
                overflow::wrap_arithmetic(&module.types, function);
            }
        }
        Ok(Self(module))
    }

    /// What one launch of a kernel needs, or with `None`, what any launch might.
    pub fn needs(&self, kernel: usize, launch: Option<&LaunchFacts>) -> Needs {
        prove::needs(&self.0, &self.0.kernels[kernel], launch)
    }

    /// How deep the kernel's loops nest.
    pub fn loop_depth(&self, kernel: usize) -> u32 {
        loops::depth(&self.0.functions[self.0.kernels[kernel].function].body)
    }

    /// A module of just these kernels with just these checks, and for each, the key to its faults.
    pub fn instrument(&self, kernels: &[(usize, &Needs)]) -> (Module, Vec<FaultTable>) {
        let mut module = self.0.without_code();
        module.kernels = kernels.iter().map(|&(index, _)| self.0.kernels[index].clone()).collect();
        for (id, function) in self.0.functions.iter() {
            let is_kernel = self.0.kernels.iter().any(|kernel| kernel.function == id);
            module.functions.push(if is_kernel { Function::default() } else { function.clone() });
        }
        let instrument = |(index, &(kernel, needs)): (usize, &(usize, &Needs))| {
            let source = &self.0.functions[self.0.kernels[kernel].function];
            instrument::add_checks(&mut module, index, source, needs)
        };
        let tables = kernels.iter().enumerate().map(instrument).collect();
        (module, tables)
    }
}
