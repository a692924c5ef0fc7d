//! Folds one operation whose result is plain from its operands.

use crate::function::{Function, Value};
use crate::op::{BinaryOp, Literal, Op};
use crate::types::{Scalar, TypeId};

pub(crate) enum Folded {
    /// An earlier value, which is in scope wherever the operands are.
    Value(Value),
    Literal(Literal),
}

/// Float arithmetic is left alone, since targets differ on subnormals and fusing.
#[inline]
pub(crate) fn simplify(function: &Function, op: &Op, ty: TypeId) -> Option<Folded> {
    let def = |value: Value| &function.values[value];
    let literal = |value: Value| function.literal(value);
    let constant = |literal: Literal| Some(Folded::Literal(literal));
    match *op {
        Op::Convert(a) | Op::Bitcast(a) | Op::PointerCast(a) if def(a).ty == ty => {
            Some(Folded::Value(a))
        }
        Op::Convert(a) => match (&def(a).op, scalar_of(ty)?) {
            (Op::Literal(a), to) => constant(a.convert(to)),
            (&Op::Convert(flag), Scalar::Bool) if def(flag).ty == ty => Some(Folded::Value(flag)),
            _ => None,
        },
        Op::Bitcast(a) => match def(a).op {
            Op::Literal(a) => constant(Literal::from_bits(scalar_of(ty)?, a.bits)),
            Op::Bitcast(source) if def(source).ty == ty => Some(Folded::Value(source)),
            _ => None,
        },
        Op::Unary(op, a) => match def(a).op {
            Op::Literal(a) => constant(a.unary(op)),
            Op::Unary(inner, source) if inner == op => Some(Folded::Value(source)),
            _ => None,
        },
        Op::Binary(op, a, b) => match (literal(a), literal(b)) {
            (Some(a), Some(b)) => constant(a.binary(op, b)?),
            (_, Some(b)) if is_right_identity(op, b) => Some(Folded::Value(a)),
            _ => None,
        },
        Op::Compare(op, a, b) => {
            let holds = literal(a).filter(|a| !a.scalar.is_float())?.compare(op, literal(b)?);
            constant(Literal::from_bits(Scalar::Bool, holds.into()))
        }
        Op::Select(condition, accept, reject) => {
            Some(Folded::Value(if literal(condition)?.bits != 0 { accept } else { reject }))
        }
        Op::Extract(vector, lane) => match &def(vector).op {
            Op::Compose(lanes) => lanes.get(usize::from(lane)).copied().map(Folded::Value),
            _ => None,
        },
        Op::Compose(ref lanes) => {
            let Op::Extract(whole, _) = def(*lanes.first()?).op else { return None };
            let in_order = lanes.iter().zip(0..).all(|(&v, i)| def(v).op == Op::Extract(whole, i));
            (in_order && def(whole).ty == ty).then_some(Folded::Value(whole))
        }
        Op::Offset { pointer, index } => {
            (literal(index)?.bits == 0).then_some(Folded::Value(pointer))
        }
        _ => None,
    }
}

fn scalar_of(ty: TypeId) -> Option<Scalar> {
    Scalar::ALL.get(ty.index()).copied()
}

fn is_right_identity(op: BinaryOp, right: Literal) -> bool {
    match op {
        BinaryOp::Multiply | BinaryOp::Divide => right.as_integer() == Some(1),
        BinaryOp::Remainder | BinaryOp::And => false,
        _ => right.as_integer() == Some(0),
    }
}
