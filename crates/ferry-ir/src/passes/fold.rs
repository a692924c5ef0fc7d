//! Folds one operation whose result is plain from its operands.

use crate::function::{Function, Value};
use crate::op::{BinaryOp, CompareOp, Literal, Op, UnaryOp};
use crate::types::{Scalar, TypeId};

pub(crate) enum Folded {
    /// An earlier value, which is in scope wherever the operands are.
    Value(Value),
    Op(Op),
}

/// Float arithmetic is left alone, since targets differ on subnormals and fusing.
pub(crate) fn simplify(function: &Function, op: &Op, ty: TypeId) -> Option<Folded> {
    let def = |value: Value| &function.values[value];
    let literal = |value: Value| function.literal(value);
    let constant = |literal: Literal| Some(Folded::Op(Op::Literal(literal)));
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
            Op::Literal(a) => constant(unary(op, a)),
            Op::Unary(inner, source) if inner == op => Some(Folded::Value(source)),
            _ => None,
        },
        Op::Binary(op, a, b) => match (literal(a), literal(b)) {
            (Some(a), Some(b)) => constant(binary(op, a, b)?),
            (_, Some(b)) if is_right_identity(op, b) => Some(Folded::Value(a)),
            _ => None,
        },
        Op::Compare(op, a, b) => constant(compare(op, literal(a)?, literal(b)?)?),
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

impl Literal {
    /// The result of [`Op::Unary`].
    pub fn unary(self, op: UnaryOp) -> Self {
        unary(op, self)
    }

    /// The result of [`Op::Binary`] on integers or `Bool`s, and `None` on floats.
    pub fn binary(self, op: BinaryOp, right: Self) -> Option<Self> {
        binary(op, self, right)
    }
}

fn scalar_of(ty: TypeId) -> Option<Scalar> {
    Scalar::ALL.get(ty.index()).copied()
}

fn unary(op: UnaryOp, a: Literal) -> Literal {
    let bits = match op {
        UnaryOp::Not if a.scalar == Scalar::Bool => a.bits ^ 1,
        UnaryOp::Not => !a.bits,
        UnaryOp::Negate if a.scalar.is_float() => a.bits ^ 1 << (a.scalar.bits() - 1),
        UnaryOp::Negate => a.bits.wrapping_neg(),
    };
    Literal::from_bits(a.scalar, bits)
}

fn binary(op: BinaryOp, left: Literal, right: Literal) -> Option<Literal> {
    let (a, b) = (left.as_integer()?, right.as_integer()?);
    let count = right.bits % u64::from(left.scalar.bits());
    let divisor = if b == 0 { 1 } else { b };
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a / divisor,
        BinaryOp::Remainder => a % divisor,
        BinaryOp::ShiftLeft => a << count,
        BinaryOp::ShiftRight => a >> count,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
    };
    Some(Literal::from_integer(left.scalar, result))
}

fn is_right_identity(op: BinaryOp, right: Literal) -> bool {
    match op {
        BinaryOp::Multiply | BinaryOp::Divide => right.as_integer() == Some(1),
        BinaryOp::Remainder | BinaryOp::And => false,
        _ => right.as_integer() == Some(0),
    }
}

fn compare(op: CompareOp, left: Literal, right: Literal) -> Option<Literal> {
    let order = left.as_integer()?.cmp(&right.as_integer()?);
    let holds = match op {
        CompareOp::Equal => order.is_eq(),
        CompareOp::NotEqual => order.is_ne(),
        CompareOp::Less => order.is_lt(),
        CompareOp::LessEqual => order.is_le(),
        CompareOp::Greater => order.is_gt(),
        CompareOp::GreaterEqual => order.is_ge(),
    };
    Some(Literal::from_bits(Scalar::Bool, holds.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(op: BinaryOp, scalar: Scalar, a: i128, b: i128) -> i128 {
        let [a, b] = [a, b].map(|value| Literal::from_integer(scalar, value));
        binary(op, a, b).unwrap().as_integer().unwrap()
    }

    #[test]
    fn edge_cases_fold_to_the_values_of_the_spec() {
        let least = i128::from(i32::MIN);
        assert_eq!(folded(BinaryOp::Divide, Scalar::I32, 7, 0), 7);
        assert_eq!(folded(BinaryOp::Remainder, Scalar::U8, 7, 0), 0);
        assert_eq!(folded(BinaryOp::Divide, Scalar::I32, least, -1), least);
        assert_eq!(folded(BinaryOp::ShiftLeft, Scalar::I32, 1, 33), 2);
        assert_eq!(folded(BinaryOp::ShiftRight, Scalar::I8, -128, -1), -1);
        assert_eq!(folded(BinaryOp::Multiply, Scalar::U64, -1, -1), 1);
    }

    #[test]
    fn floats_saturate_when_they_become_integers() {
        let as_int = |value, scalar| Literal::from_float(scalar, value).as_integer().unwrap();
        assert_eq!(as_int(1e30, Scalar::I32), i32::MAX.into());
        assert_eq!(as_int(-3.9, Scalar::U16), 0);
        assert_eq!(as_int(f64::NAN, Scalar::I64), 0);
    }
}
