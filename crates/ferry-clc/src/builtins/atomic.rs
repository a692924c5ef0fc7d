//! Atomics. The IR's read-modify-writes are relaxed, so a stronger order becomes fences beside one.

use ferry_ir::{AtomicOp, Fence, MemoryOrder, MemoryScope, Op, Scalar, Statement};

use super::emit::{Emitter, Lowered, Term};
use super::names::{Order, order_of, scope_of};
use super::work_group::fence_of;

/// The pointer to integers that the IR's atomics take, and their type.
fn cell(pointer: Term<'_>) -> (Term<'_>, Scalar) {
    let (scalar, _) = pointer.pointee();
    let integer = scalar.integer(scalar.is_signed());
    (pointer.pointing_to(integer, 1), integer)
}

pub fn modify<'a>(op: AtomicOp, pointer: Term<'a>, operand: Term<'a>) -> Term<'a> {
    let (cell, integer) = cell(pointer);
    let op = Op::Atomic { op, pointer: cell.value, value: operand.reinterpret(integer).value };
    pointer.emitter.op(op, integer).reinterpret(operand.scalar())
}

pub fn swap_if<'a>(pointer: Term<'a>, expected: Term<'a>, desired: Term<'a>) -> Term<'a> {
    let expected = expected.reinterpret(cell(pointer).1);
    modify(AtomicOp::CompareExchange(expected.value), pointer, desired)
}

fn fence(e: &Emitter<'_>, scope: Option<&Term<'_>>) {
    let scope = scope.map_or(MemoryScope::Device, |&scope| scope_of(scope));
    e.fence(Fence { scope, local: true, global: true });
}

fn releases(order: Order) -> bool {
    !matches!(order, Order::Relaxed | Order::Acquire)
}

fn acquires(order: Order) -> bool {
    !matches!(order, Order::Relaxed | Order::Release)
}

/// Takes the pointer, the operand, and perhaps an order and a scope.
pub fn modify_in_order<'a>(op: AtomicOp, x: &[Term<'a>]) -> Term<'a> {
    let (e, order) = (x[0].emitter, order_of(x.get(2)));
    if releases(order) {
        fence(e, x.get(3));
    }
    let old = modify(op, x[0], x[1]);
    if acquires(order) {
        fence(e, x.get(3));
    }
    old
}

pub fn compare_exchange<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let (success, failure) = (order_of(x.get(3)), order_of(x.get(4)));
    let expected_at = x[1].pointing_to(x[2].scalar(), 1);
    let expected = expected_at.load();
    if releases(success) {
        fence(e, x.get(5));
    }
    let old = swap_if(x[0], expected, x[2]);
    if acquires(success) || acquires(failure) {
        fence(e, x.get(5));
    }
    let swapped = old.bits().eq(expected.bits());
    e.when(!swapped, || expected_at.store(old));
    Ok(swapped.to(Scalar::I32))
}

pub fn load<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let order = order_of(x.get(1));
    if order == Order::Sequential {
        fence(e, x.get(2));
    }
    let order = if acquires(order) { MemoryOrder::Acquire } else { MemoryOrder::Relaxed };
    let (cell, integer) = cell(x[0]);
    Ok(e.op(Op::AtomicLoad { pointer: cell.value, order }, integer).reinterpret(x[0].pointee().0))
}

pub fn store<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) {
    let asked = order_of(x.get(2));
    let order = if releases(asked) { MemoryOrder::Release } else { MemoryOrder::Relaxed };
    let (cell, integer) = cell(x[0]);
    let (pointer, value) = (cell.value, x[1].reinterpret(integer).value);
    let location = e.with(|builder, _| builder.location);
    e.push(Statement::AtomicStore { pointer, value, order, location });
    if asked == Order::Sequential {
        fence(e, x.get(3));
    }
}

pub fn work_item_fence<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) {
    let fence = fence_of(x[0], scope_of(x[2]));
    if order_of(x.get(1)) != Order::Relaxed && (fence.local || fence.global) {
        e.fence(fence);
    }
}
