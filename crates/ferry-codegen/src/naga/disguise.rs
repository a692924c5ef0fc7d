//! Keeps a compiler from recognising two idioms that NVIDIA's for Vulkan (580) then gets wrong.
//!
//! In a shader with a square root, a division of floats or the like, it takes a 64-bit
//! `a > b ? a - b : 0`, or a saturating sum, for the 32-bit one, and leaves the high word undefined.
//! It also fails to compile a three-way comparison there.

use ferry_ir::{BinaryOp, CompareOp, Function, Literal, Op, Scalar, Statement, Value, walk};

use super::arithmetic::plain_compare;
use super::term::Term;

/// Of 64-bit integers. Constants still fold, so that loops on `size_t` can be unrolled.
pub(super) fn compare_by_halves<'a>(op: CompareOp, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let ([a_low, a_high], [b_low, b_high]) = (a.halves(), b.halves());
    let word = Scalar::U32.integer(a.scalar.is_signed());
    let by_high = plain_compare(op, a_high.bitcast(word), b_high.bitcast(word));
    a_high.equals(b_high).select(plain_compare(op, a_low, b_low), by_high)
}

/// Of 64-bit integers. A comparison with zero is put together again, so `a ? a - 1 : 0` needs this.
pub(super) fn subtract_by_halves<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let ([a_low, a_high], [b_low, b_high]) = (a.halves(), b.halves());
    let borrow = a_low.below(b_low).select(a_low.like(1), 0);
    Term::from_halves(a_low - b_low, a_high - b_high - borrow, a.scalar)
}

/// By value: whether it could give a three-way comparison its -1, and so is to be hidden.
pub(super) fn three_way_parts(function: &Function) -> Vec<bool> {
    let op = |value: Value| &function.values[value].op;
    let is_minus_one = |value| {
        let literal = function.literal(value).filter(|literal| literal.scalar.is_integer());
        literal.is_some_and(|literal| literal == Literal::from_integer(literal.scalar, -1))
    };
    let is_truth = |mut value| {
        while let Op::Convert(from) | Op::Bitcast(from) = *op(value) {
            value = from;
        }
        function.values[value].ty == Scalar::Bool.id()
    };
    let mut is_hidden = vec![false; function.values.len()];
    // A counter that starts at -1 must stay known, or its loop is not unrolled.
    let (mut counts, mut written) = (vec![false; function.variables.len()], Vec::new());
    walk(&function.body, &mut |statement| match *statement {
        Statement::Write(variable, value) if is_minus_one(value) => written.push((variable, value)),
        Statement::Write(variable, value) => {
            counts[variable.index()] |=
                !is_truth(value) && matches!(op(value), Op::Binary(..) | Op::Bitcast(_));
        }
        Statement::Let(value) => match *op(value) {
            Op::Select(_, accept, reject) => {
                [accept, reject]
                    .iter()
                    .for_each(|&arm| is_hidden[arm.index()] |= is_minus_one(arm));
            }
            Op::Binary(BinaryOp::Subtract, left, right) if is_truth(left) && is_truth(right) => {
                is_hidden[right.index()] = true;
            }
            _ => {}
        },
        _ => {}
    });
    for (variable, value) in written {
        is_hidden[value.index()] |= !counts[variable.index()];
    }
    is_hidden
}
