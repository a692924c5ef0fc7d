//! Keeps compile time linear for kernels with very many branches.
//!
//! Liveness, Cranelift's SSA construction and its register allocator each do work for every live
//! value in every block. So an oversized kernel gives them none: whatever outlives a stretch of
//! straight-line code stays in the item's frame, and Cranelift does not optimise it back out.

use std::collections::BTreeMap;

use ferry_ir::{Function, Op, Statement, Value};

use super::liveness::{Slot, group_barrier};
use super::registers::{Registers, Spans};

/// Counting each `if`, loop, labelled block, case and barrier, after inlining and bounds checks.
const MAX_OPTIMISED_BRANCHES: usize = 4096;
const MAX_OPTIMISED_BRANCHES_TIMES_REGISTERS: usize = 1 << 21;

/// Registers that stay in the frame, if the function is oversized.
pub(super) fn frame_registers(function: &Function) -> Option<Registers> {
    let mut survey = Survey {
        function,
        position: 0,
        stretch_start: 0,
        definitions: vec![0; function.values.len()],
        spans: BTreeMap::new(),
        loops: Vec::new(),
        branches: 0,
        barriers: 0,
    };
    survey.block(&function.body);
    let Survey { spans, branches, barriers, .. } = survey;
    let registers = Registers::in_frame(function, &spans, barriers);
    let is_oversized = branches > MAX_OPTIMISED_BRANCHES
        || branches * registers.types.len() > MAX_OPTIMISED_BRANCHES_TIMES_REGISTERS;
    is_oversized.then_some(registers)
}

/// Numbers the statements in program order, and finds spans in one pass. With no liveness to go
/// by, a variable is needed throughout every loop that mentions it.
struct Survey<'a> {
    function: &'a Function,
    position: usize,
    /// The first position of the current straight-line stretch.
    stretch_start: usize,
    /// By value: its position.
    definitions: Vec<usize>,
    spans: Spans,
    /// The enclosing loops, outermost first.
    loops: Vec<OpenLoop>,
    branches: usize,
    barriers: usize,
}

struct OpenLoop {
    start: usize,
    needed_to_end: Vec<Slot>,
}

impl Survey<'_> {
    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            self.position += 1;
            statement.for_each_operand(|operand| self.use_value(operand));
            match *statement {
                Statement::Let(value) => {
                    self.definitions[value.index()] = self.position;
                    match self.function.values[value].op {
                        Op::Read(variable) => self.mention(Slot::Variable(variable)),
                        ref op => op.for_each_operand(|operand| self.use_value(operand)),
                    }
                }
                Statement::Write(variable, _) => self.mention(Slot::Variable(variable)),
                Statement::Loop { ref body, .. } => self.repeat(body),
                Statement::Switch { ref cases, .. } => {
                    self.branches += cases.len();
                    self.nested(statement.blocks());
                }
                Statement::If { .. } | Statement::Block { .. } => self.nested(statement.blocks()),
                _ if group_barrier(statement).is_some() => {
                    self.barriers += 1;
                    self.branches += 1;
                    self.end_stretch();
                }
                _ => {}
            }
        }
    }

    fn nested(&mut self, blocks: impl IntoIterator<Item = impl AsRef<[Statement]>>) {
        self.branches += 1;
        for block in blocks {
            self.end_stretch();
            self.block(block.as_ref());
        }
        self.end_stretch();
    }

    fn repeat(&mut self, body: &[Statement]) {
        self.loops.push(OpenLoop { start: self.position, needed_to_end: Vec::new() });
        self.nested([body]);
        let OpenLoop { start, needed_to_end } = self.loops.pop().expect("pushed above");
        needed_to_end.into_iter().for_each(|slot| self.extend(slot, start));
    }

    fn end_stretch(&mut self) {
        self.stretch_start = self.position + 1;
    }

    fn use_value(&mut self, value: Value) {
        let definition = self.definitions[value.index()];
        if definition < self.stretch_start {
            self.extend(Slot::Value(value), definition);
            let entered_since = self.loops.partition_point(|open| open.start < definition);
            if let Some(open) = self.loops.get_mut(entered_since) {
                open.needed_to_end.push(Slot::Value(value));
            }
        }
    }

    fn mention(&mut self, variable: Slot) {
        match self.loops.first_mut() {
            Some(outermost) => outermost.needed_to_end.push(variable),
            None => self.extend(variable, self.position),
        }
    }

    /// Makes the slot's span cover everything from `start` to the current position.
    fn extend(&mut self, slot: Slot, start: usize) {
        let span = self.spans.entry(slot).or_insert((start, start));
        *span = (span.0.min(start), self.position);
    }
}
