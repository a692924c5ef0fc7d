//! Limits the size of the IR. A few tokens can stand for many operations, through vectors, structs
//! and calls, so the limits on the text do not bound it.

use ferry_ir as ir;
use ferry_ir::{Module, Statement};

use super::function::FunctionLowering;
use crate::error::{Result, fail};
use crate::limits::{MAX_INLINED_OPERATIONS, MAX_LOOP_DEPTH, MAX_OPERATIONS};
use crate::source::Span;
use crate::typed::Function;

impl FunctionLowering<'_, '_, '_> {
    pub fn require_room(&self, span: Span) -> Result<()> {
        let operations = self.output.operations + self.builder.function.values.len();
        // The library is small, and has no line to blame.
        if operations > MAX_OPERATIONS && self.lowering.sources.is_some() {
            let message = format!("the program goes past the limit of {MAX_OPERATIONS} operations");
            return fail(span, message);
        }
        Ok(())
    }
}

/// Drivers inline every call, so this holds even where Ferry itself would keep the calls.
/// `declared` gives the module's kernels, in order.
pub fn require_room_inlined<'a>(
    module: &Module,
    declared: impl Iterator<Item = &'a Function>,
) -> Result<()> {
    let mut sizes = vec![Inlined::default(); module.functions.len()];
    for id in module.callees_first(module.kernels.iter().map(|kernel| kernel.function)) {
        let function = &module.functions[id];
        sizes[id.index()] = Inlined::of(function, &function.body, &sizes);
    }
    let mut total = 0usize;
    for (kernel, declared) in module.kernels.iter().zip(declared) {
        let Inlined { operations, loop_depth } = sizes[kernel.function.index()];
        total = total.saturating_add(operations);
        let excess = if total > MAX_INLINED_OPERATIONS {
            format!("takes the program past the limit of {MAX_INLINED_OPERATIONS} operations")
        } else if loop_depth > MAX_LOOP_DEPTH {
            format!("nests loops past the limit of {MAX_LOOP_DEPTH} levels")
        } else {
            continue;
        };
        return fail(declared.span, format!("with every call inlined, `{}` {excess}", kernel.name));
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Inlined {
    operations: usize,
    loop_depth: u32,
}

impl Inlined {
    fn of(function: &ir::Function, block: &[Statement], callees: &[Self]) -> Self {
        let mut all = Self { operations: block.len(), loop_depth: 0 };
        for statement in block {
            let called = function.call(statement).map(|(callee, _)| callees[callee.index()]);
            let own_loop = u32::from(matches!(statement, Statement::Loop { .. }));
            for part in statement.blocks().map(|b| Self::of(function, b, callees)).chain(called) {
                all.operations = all.operations.saturating_add(part.operations);
                all.loop_depth = all.loop_depth.max(own_loop + part.loop_depth);
            }
        }
        all
    }
}
