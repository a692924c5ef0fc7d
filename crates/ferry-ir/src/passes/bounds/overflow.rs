//! Makes signed arithmetic wrap, lest a C compiler reason from its overflow that a check cannot fail.

use crate::builder::FunctionBuilder;
use crate::function::{Function, Value};
use crate::op::{BinaryOp, Op, UnaryOp};
use crate::passes::rewrite::rewrite_values;
use crate::types::{Scalar, TypeId, Types};

/// Whether it is arithmetic whose overflow the C targets leave undefined.
pub(super) fn can_overflow(op: &Op, ty: TypeId) -> bool {
    use BinaryOp::{Add, Multiply, Subtract};
    (ty == Scalar::I32.id() || ty == Scalar::I64.id())
        && matches!(op, Op::Binary(Add | Subtract | Multiply, ..) | Op::Unary(UnaryOp::Negate, _))
}

/// Makes all signed arithmetic wrap.
pub(super) fn wrap_arithmetic(types: &Types, function: &mut Function) {
    rewrite_values(function, |b, op, ty| can_overflow(op, ty).then(|| wrapping(b, types, op, ty)));
}

pub(super) fn wrapping(b: &mut FunctionBuilder, types: &Types, op: &Op, ty: TypeId) -> Value {
    let signed = types.as_scalar(ty).expect("arithmetic is scalar");
    let (mut op, unsigned) = (op.clone(), signed.integer(false));
    op.for_each_operand_mut(|operand| *operand = b.bitcast(*operand, unsigned));
    let result = b.emit(op, unsigned.id());
    b.bitcast(result, signed)
}
