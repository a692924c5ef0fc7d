//! Finds the loops that a skipped load could keep from ending.

use std::collections::HashSet;

use crate::function::{Function, Label, Statement, Value, walk};
use crate::op::Op;

pub(super) fn depth(block: &[Statement]) -> u32 {
    let of = |statement: &Statement| {
        let inner = statement.blocks().map(|block| depth(block)).max().unwrap_or(0);
        inner + u32::from(matches!(statement, Statement::Loop { .. }))
    };
    block.iter().map(of).max().unwrap_or(0)
}

/// The loops that have no test of their own that is free of what memory holds.
pub(super) fn steered_by_memory(function: &Function) -> HashSet<Label> {
    let from_memory = values_from_memory(function);
    let is_own_test = |statement: &Statement| match statement {
        Statement::If { condition, accept, reject } => {
            let leaves =
                [accept, reject].iter().any(|arm| arm.last().is_some_and(Statement::is_jump));
            leaves && !from_memory[condition.index()]
        }
        _ => statement.is_jump(),
    };
    let mut steered = HashSet::new();
    walk(&function.body, &mut |statement| {
        if let Statement::Loop { label, body, .. } = statement
            && !body.iter().any(is_own_test)
        {
            steered.insert(*label);
        }
    });
    steered
}

fn values_from_memory(function: &Function) -> Vec<bool> {
    // The nodes are the values, and after them the variables.
    let count = function.values.len();
    let mut dependents = vec![Vec::new(); count + function.variables.len()];
    add_writes(&function.body, count, &mut Vec::new(), &mut dependents);
    let mut pending = Vec::new();
    for (value, def) in function.values.iter() {
        match def.op {
            Op::Load { .. } | Op::Atomic { .. } | Op::AtomicLoad { .. } => {
                pending.push(value.index())
            }
            Op::Read(variable) => dependents[count + variable.index()].push(value.index()),
            ref op => {
                op.for_each_operand(|operand| dependents[operand.index()].push(value.index()))
            }
        }
    }
    let mut reached = vec![false; dependents.len()];
    while let Some(node) = pending.pop() {
        reached[node] = true;
        pending.append(&mut dependents[node]);
    }
    reached
}

/// A variable depends on what is written to it, and on the conditions around the write.
fn add_writes(
    block: &[Statement],
    first_variable: usize,
    conditions: &mut Vec<Value>,
    dependents: &mut [Vec<usize>],
) {
    for statement in block {
        let outer = conditions.len();
        statement.for_each_operand(|operand| conditions.push(operand));
        if let Statement::Write(variable, _) = statement {
            let node = first_variable + variable.index();
            conditions.iter().for_each(|cause| dependents[cause.index()].push(node));
        }
        statement
            .blocks()
            .for_each(|inner| add_writes(inner, first_variable, conditions, dependents));
        conditions.truncate(outer);
    }
}
