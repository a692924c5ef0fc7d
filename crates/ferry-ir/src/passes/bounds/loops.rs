//! Finds the loops that a skipped load could keep from ending, and those that it cannot.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::function::{Function, Label, Statement, Value, walk};
use crate::op::{BinaryOp, CompareOp, Literal, Op, UnaryOp};
use crate::passes::reach::reached;

pub(super) fn depth(block: &[Statement]) -> u32 {
    let of = |statement: &Statement| {
        let inner = statement.blocks().map(|block| depth(block)).max().unwrap_or(0);
        inner + u32::from(matches!(statement, Statement::Loop { .. }))
    };
    block.iter().map(of).max().unwrap_or(0)
}

/// A loop that counts up to no more than this is short.
const SHORT_TURNS: i128 = 256;

/// Whether a statement is a short loop that comes to its end whatever it reads, as do all inside it.
pub(super) fn is_short_loop(function: &Function, statement: &Statement) -> bool {
    matches!(statement, Statement::Loop { .. }) && soon_ends(function, statement, &mut Vec::new())
}

/// `labels` are those that a break may go to.
fn soon_ends(function: &Function, statement: &Statement, labels: &mut Vec<Label>) -> bool {
    let is_bounded = match statement {
        Statement::Loop { label, body, .. } => counts_to_a_literal(function, *label, body),
        Statement::Break(label) => labels.contains(label),
        _ => function.call(statement).is_none(),
    };
    let outer = labels.len();
    labels.extend(statement.label());
    let ends =
        is_bounded && statement.blocks().flatten().all(|inner| soon_ends(function, inner, labels));
    labels.truncate(outer);
    ends
}

/// Whether a loop is `for (; i < 16; i++)`, with any small limit and step, and no other write to `i`.
fn counts_to_a_literal(function: &Function, own: Label, body: &[Statement]) -> bool {
    let op = |value: Value| &function.values[value].op;
    let is_small = |value| {
        let literal = function.literal(value).filter(|literal| literal.scalar.bits() >= 32);
        literal.and_then(Literal::as_integer).is_some_and(|n| (1..=SHORT_TURNS).contains(&n))
    };
    let test = body.iter().find(|statement| !statement.is_let());
    if let Some(Statement::If { condition, accept, .. }) = test
        && matches!(accept[..], [Statement::Break(label)] if label == own)
        && let Op::Unary(UnaryOp::Not, goes_on) = *op(*condition)
        && let Op::Compare(CompareOp::Less | CompareOp::LessEqual, count, limit) = *op(goes_on)
        && let Some((&Statement::Write(counter, next), before)) = body.split_last()
        && let Op::Binary(BinaryOp::Add, old, step) = *op(next)
    {
        // A read from before the loop would not change with the counter.
        let reads_counter = |value| {
            *op(value) == Op::Read(counter)
                && before.iter().any(|s| matches!(*s, Statement::Let(read) if read == value))
        };
        let mut is_steady = is_small(limit) && is_small(step);
        walk(before, &mut |s| is_steady &= !matches!(*s, Statement::Write(to, _) if to == counter));
        return is_steady && reads_counter(count) && reads_counter(old);
    }
    false
}

/// The loops that have no test of their own that is free of what memory holds.
pub(super) fn steered_by_memory(function: &Function) -> FxHashSet<Label> {
    let from_memory = LazyCell::new(|| values_from_memory(function));
    let is_own_test = |statement: &Statement| match statement {
        Statement::If { condition, accept, reject } => {
            let leaves =
                [accept, reject].iter().any(|arm| arm.last().is_some_and(Statement::is_jump));
            leaves && !from_memory[condition.index()]
        }
        _ => statement.is_jump(),
    };
    let mut steered = FxHashSet::default();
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
    // The nodes are the values, and after them the variables. An edge leads to a dependent.
    let count = function.values.len();
    let mut edges = Vec::with_capacity(2 * count);
    add_writes(&function.body, count, &mut Vec::new(), &mut edges);
    let mut pending = Vec::new();
    for (value, def) in function.values.iter() {
        match def.op {
            Op::Load { .. } | Op::Atomic { .. } | Op::AtomicLoad { .. } => {
                pending.push(value.index())
            }
            Op::Read(variable) => edges.push((count + variable.index(), value.index())),
            ref op => op.for_each_operand(|operand| edges.push((operand.index(), value.index()))),
        }
    }
    reached(count + function.variables.len(), &edges, pending)
}

/// A variable depends on what is written to it, and on the conditions around the write.
fn add_writes(
    block: &[Statement],
    first_variable: usize,
    conditions: &mut Vec<Value>,
    edges: &mut Vec<(usize, usize)>,
) {
    for statement in block.iter().filter(|statement| !statement.is_let()) {
        let outer = conditions.len();
        statement.for_each_operand(|operand| conditions.push(operand));
        if let Statement::Write(variable, _) = statement {
            let node = first_variable + variable.index();
            edges.extend(conditions.iter().map(|cause| (cause.index(), node)));
        }
        statement.blocks().for_each(|inner| add_writes(inner, first_variable, conditions, edges));
        conditions.truncate(outer);
    }
}
