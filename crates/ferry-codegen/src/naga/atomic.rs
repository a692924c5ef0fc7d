//! Atomic operations, also on cells of another width or signedness.

use ferry_ir::{AtomicOp, Fence, MemoryOrder, MemoryScope, Scalar, Unroll, Value};
use naga::{AtomicFunction, Expression};

use super::Api;
use super::code::{Expr, naga_scalar};
use super::emitter::{Emitted, Emitter};
use super::memory::Place;
use super::term::Term;

/// naga's atomics are all relaxed, so fences give them their order.
const FULL_FENCE: Fence = Fence { scope: MemoryScope::Device, local: true, global: true };

impl<'a> Emitter<'a> {
    fn require_atomics(&self, scalar: Scalar) -> Emitted {
        if scalar.bits() == 64 && !self.target.long_atomics {
            return self.refuse("this device has no 64-bit atomics".to_owned());
        }
        Ok(())
    }

    pub(super) fn atomic_load(
        &mut self,
        pointer: Value,
        scalar: Scalar,
        order: MemoryOrder,
    ) -> Emitted<Term<'a>> {
        self.require_atomics(scalar)?;
        let loaded = self.load(pointer, scalar, 1)?[0];
        if order != MemoryOrder::Relaxed {
            self.fence(FULL_FENCE, false)?;
        }
        Ok(loaded)
    }

    pub(super) fn atomic_store(
        &mut self,
        pointer: Value,
        value: Value,
        order: MemoryOrder,
    ) -> Emitted {
        let value = self.scalar(value);
        self.require_atomics(value.scalar)?;
        if order != MemoryOrder::Relaxed {
            self.fence(FULL_FENCE, false)?;
        }
        let store = |this: &Self, place: Place<'a>| {
            if place.storage.shape.cell.bytes() == value.scalar.bytes() {
                place.store(&[value], value.scalar);
            } else {
                this.modify_by_swapping(AtomicOp::Exchange, place, value);
            }
            Vec::new()
        };
        self.at_root(pointer, (value.scalar, 0), store).map(drop)
    }

    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        pointer: Value,
        value: Term<'a>,
    ) -> Emitted<Term<'a>> {
        self.require_atomics(value.scalar)?;
        let modify = |this: &Self, place| vec![this.modify(op, place, value)];
        Ok(self.at_root(pointer, (value.scalar, 1), modify)?[0])
    }

    fn modify(&self, op: AtomicOp, place: Place<'a>, value: Term<'a>) -> Term<'a> {
        let (code, cell, scalar) = (self.code, place.storage.shape.cell, value.scalar);
        let fun = match op {
            _ if cell.bytes() != scalar.bytes() => None,
            AtomicOp::Min | AtomicOp::Max if cell != scalar => None,
            // Metal's may fail spuriously, so it needs the loop.
            AtomicOp::CompareExchange(_) if self.target.api == Api::Metal => None,
            AtomicOp::CompareExchange(expected) => {
                let [expected, value] = [self.scalar(expected), value].map(|x| x.bitcast(cell));
                return self.swap_if(place.cells(1)[0], expected, value).0.bitcast(scalar);
            }
            AtomicOp::Add => Some(AtomicFunction::Add),
            AtomicOp::Subtract => Some(AtomicFunction::Subtract),
            AtomicOp::Min => Some(AtomicFunction::Min),
            AtomicOp::Max => Some(AtomicFunction::Max),
            AtomicOp::And => Some(AtomicFunction::And),
            AtomicOp::Or => Some(AtomicFunction::InclusiveOr),
            AtomicOp::Xor => Some(AtomicFunction::ExclusiveOr),
            AtomicOp::Exchange => Some(AtomicFunction::Exchange { compare: None }),
        };
        let Some(fun) = fun else { return self.modify_by_swapping(op, place, value) };
        let (pointer, value, ty) =
            (place.cells(1)[0], value.bitcast(cell).expr, code.number_type(cell, 1));
        let result = code.declare(Expression::AtomicResult { ty, comparison: false });
        code.push(naga::Statement::Atomic { pointer, fun, value, result: Some(result) });
        code.term(result, cell).bitcast(scalar)
    }

    /// Gives what the cell held, and whether it was replaced.
    fn swap_if(&self, pointer: Expr, expected: Term<'a>, value: Term<'a>) -> (Term<'a>, Term<'a>) {
        let (code, cell) = (self.code, value.scalar);
        let pair = naga::PredeclaredType::AtomicCompareExchangeWeakResult(naga_scalar(cell));
        let ty = code.module().generate_predeclared_type(pair);
        let result = code.declare(Expression::AtomicResult { ty, comparison: true });
        let fun = AtomicFunction::Exchange { compare: Some(expected.expr) };
        code.push(naga::Statement::Atomic {
            pointer,
            fun,
            value: value.expr,
            result: Some(result),
        });
        (code.term(code.member(result, 0), cell), code.term(code.member(result, 1), Scalar::Bool))
    }

    fn modify_by_swapping(&self, op: AtomicOp, place: Place<'a>, value: Term<'a>) -> Term<'a> {
        let (code, cell) = (self.code, place.storage.shape.cell);
        let pointer = place.cells(1)[0];
        let bit = if cell.bytes() == value.scalar.bytes() { code.uint(0) } else { place.bit() };
        let part_of = |whole: Term<'a>| (whole.bits() >> bit).to(value.scalar);
        let seen = code.slot("seen", cell);
        seen.set(code.load(pointer, cell));
        code.repeat(Unroll::Auto, || {
            let whole = seen.get();
            let old = part_of(whole);
            let new = match op {
                AtomicOp::Add => old + value,
                AtomicOp::Subtract => old - value,
                AtomicOp::Min => old.min(value),
                AtomicOp::Max => old.max(value),
                AtomicOp::And => old & value,
                AtomicOp::Or => old | value,
                AtomicOp::Xor => old ^ value,
                AtomicOp::Exchange => value,
                AtomicOp::CompareExchange(expected) => {
                    old.equals(self.scalar(expected)).select(value, old)
                }
            };
            let change = ((old ^ new).bits().to(cell.integer(false)) << bit).bitcast(cell);
            let (found, was_replaced) = self.swap_if(pointer, whole, whole ^ change);
            code.break_when(was_replaced);
            seen.set(found);
        });
        part_of(seen.get())
    }
}
