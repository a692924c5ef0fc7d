//! Spells out the IR's rules for shifts and division, so that no emitter has to.

use super::rewrite::rewrite_values;
use crate::builder::FunctionBuilder;
use crate::function::{Function, Value, ValueDef};
use crate::op::{BinaryOp, CompareOp, Literal, Op};
use crate::types::{Scalar, Types};

pub(super) fn make_total(types: &Types, function: &mut Function) {
    use BinaryOp::{Divide, Remainder, ShiftLeft, ShiftRight};
    let needs_guard = |def: &ValueDef| match def.op {
        Op::Binary(ShiftLeft | ShiftRight | Divide | Remainder, _, right) => {
            let scalar = types.as_scalar(def.ty).expect("arithmetic is scalar");
            let known = function.literal(right).and_then(Literal::as_integer);
            scalar.is_integer() && known.is_none_or(|n| !(1..scalar.bits().into()).contains(&n))
        }
        _ => false,
    };
    if !function.values.iter().any(|(_, def)| needs_guard(def)) {
        return;
    }
    rewrite_values(function, |builder, op, ty| {
        let &Op::Binary(op, left, right) = op else { return None };
        let scalar = types.as_scalar(ty).filter(|scalar| scalar.is_integer())?;
        let right = match op {
            ShiftLeft | ShiftRight => {
                let mask = builder.integer(scalar, (scalar.bits() - 1).into());
                builder.binary(BinaryOp::And, right, mask)
            }
            Divide | Remainder => safe_divisor(builder, scalar, left, right),
            _ => return None,
        };
        Some(builder.binary(op, left, right))
    });
}

fn safe_divisor(
    builder: &mut FunctionBuilder,
    scalar: Scalar,
    dividend: Value,
    divisor: Value,
) -> Value {
    let known = builder.function.literal(divisor).and_then(Literal::as_integer);
    if known.is_some_and(|divisor| divisor != 0 && divisor != -1) {
        return divisor;
    }
    let equals = |builder: &mut FunctionBuilder, value, number| {
        let number = builder.integer(scalar, number);
        builder.compare(CompareOp::Equal, value, number)
    };
    let mut traps = equals(builder, divisor, 0);
    if scalar.is_signed() {
        let is_least = equals(builder, dividend, Literal::range(scalar).0);
        let negates = equals(builder, divisor, -1);
        let overflows = builder.binary(BinaryOp::And, is_least, negates);
        traps = builder.binary(BinaryOp::Or, traps, overflows);
    }
    let one = builder.integer(scalar, 1);
    builder.select(traps, one, divisor)
}
