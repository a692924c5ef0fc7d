//! Unrolls the short loops that index private arrays, so that those can become variables. In memory,
//! each item's element would be fetched apart.

use std::collections::HashSet;

use ferry_ir::passes::unroll;
use ferry_ir::{AddressSpace, Function, Literal, Op, Statement, Types, UnaryOp, Value, walk};

use crate::cranelift::liveness::group_barrier;
use crate::cranelift::promote::promote_objects;

const MAX_TURNS: i128 = 32;
/// Beyond the kernel's own, which count twice.
const MAX_ADDED_STATEMENTS: usize = 8000;

/// `None` where there is nothing to gain, or too much to unroll.
pub(super) fn as_variables(types: &Types, function: &Function) -> Option<Function> {
    if function.objects.iter().all(|(_, object)| object.space != AddressSpace::Private) {
        return None;
    }
    let is_chosen = |statement: &Statement, on_entry: &dyn Fn(Value) -> Option<Literal>| {
        let Some([counter, limit]) = test_of(function, statement) else { return false };
        let number = |value| on_entry(value).and_then(Literal::as_integer);
        number(counter).zip(number(limit)).is_some_and(|(a, b)| (a - b).abs() <= MAX_TURNS)
            && indexes_with(types, function, statement, &function.values[counter].op)
    };
    let most = 2 * function.values.len() + MAX_ADDED_STATEMENTS;
    let mut unrolled = unroll::chosen(function, most, &is_chosen)?;
    promote_objects(types, &mut unrolled);
    (unrolled.variables.len() > function.variables.len()).then_some(unrolled)
}

/// What a loop compares, if it starts as C's `for` does.
fn test_of(function: &Function, statement: &Statement) -> Option<[Value; 2]> {
    let first = statement.blocks().next()?.iter().find(|inner| !inner.is_let());
    let Statement::If { condition, accept, .. } = first? else { return None };
    let Op::Unary(UnaryOp::Not, test) = function.values[*condition].op else { return None };
    let Op::Compare(_, counter, limit) = function.values[test].op else { return None };
    let leaves = matches!(**accept, [Statement::Break(label)] if Some(label) == statement.label());
    leaves.then_some([counter, limit])
}

/// Whether a private array's index comes from `counter`. Copies of a barrier would count as different
/// barriers, so a loop that has one never does.
fn indexes_with(types: &Types, function: &Function, statement: &Statement, counter: &Op) -> bool {
    let (mut counted, mut indexes, mut waits) = (HashSet::new(), false, false);
    walk(std::slice::from_ref(statement), &mut |inner| {
        waits |= group_barrier(inner).is_some();
        let Statement::Let(value) = *inner else { return };
        let definition = &function.values[value];
        let mut is_counted = definition.op == *counter;
        if definition.op.is_pure() {
            definition.op.for_each_operand(|operand| is_counted |= counted.contains(&operand));
        }
        if is_counted {
            counted.insert(value);
            indexes |= matches!(types.as_pointer(definition.ty), Some((AddressSpace::Private, _)));
        }
    });
    indexes && !waits
}
