//! Exact division and rounding of doubles, by their bits. Vulkan promises only the precision of a
//! float for either, and some drivers give no more.

use ferry_ir::Intrinsic;
use ferry_ir::Scalar::{F32, F64, I32, I64, U64};
use naga::MathFunction;

use super::code::Code;
use super::term::Term;

const FRACTION_BITS: i128 = 52;
const IMPLICIT_ONE: i128 = 1 << FRACTION_BITS;
const BIAS: i128 = 1023;
const SIGN: i128 = 1 << 63;
const INFINITY: i128 = 0x7ff << FRACTION_BITS;
const NAN: i128 = INFINITY | IMPLICIT_ONE >> 1;

/// `Ceil`, `Floor`, `Rint` or `Trunc`.
pub(super) fn to_whole(value: Term<'_>, rounding: Intrinsic) -> Term<'_> {
    const ONE: i128 = BIAS << FRACTION_BITS;
    let (sign, magnitude) = (value.bits() & SIGN, value.bits() & (SIGN - 1));
    let exponent = (magnitude >> FRACTION_BITS).to(I32) - BIAS;
    let unit = magnitude.like(IMPLICIT_ONE) >> exponent.max(0).min(FRACTION_BITS);
    let (fraction, zero) = (unit - 1, unit.like(0));
    // What to add before the fraction is cut off, and what a magnitude below 1 becomes.
    let (carry, below_one) = match rounding {
        Intrinsic::Rint => {
            let to_even = (magnitude & unit).differs(0).select(unit, fraction) >> 1;
            (to_even, magnitude.above(ONE - IMPLICIT_ONE).select(unit.like(ONE), 0))
        }
        Intrinsic::Ceil | Intrinsic::Floor => {
            let goes_out =
                if rounding == Intrinsic::Ceil { sign.equals(0) } else { sign.differs(0) };
            let outward = goes_out & magnitude.differs(0);
            (outward.select(fraction, 0), outward.select(unit.like(ONE), 0))
        }
        _ => (zero, zero),
    };
    (exponent.below(0).select(below_one, (magnitude + carry) & !fraction) | sign).bitcast(F64)
}

pub(super) fn define_division(code: &Code) -> naga::Handle<naga::Function> {
    code.function("divide_doubles", || {
        let ty = code.number_type(F64, 1);
        let [a, b] = ["a", "b"].map(|name| code.term(code.argument(name, ty, None), F64).bits());
        let sign = (a ^ b) & SIGN;
        let (a, b) = (a & (SIGN - 1), b & (SIGN - 1));
        let is_special = a.min(b).equals(0) | a.max(b).at_least(INFINITY);
        code.when(is_special, || {
            let is_nan = a.max(b).above(INFINITY) | a.equals(b);
            let limit = a.above(b).select(a.like(INFINITY), 0);
            let result = is_nan.select(a.like(NAN), limit | sign).bitcast(F64);
            code.push(naga::Statement::Return { value: Some(result.expr) });
        });

        let ((a, a_exponent), (b, b_exponent)) = (normalised(a), normalised(b));
        let is_smaller = a.below(b);
        let exponent = a_exponent - b_exponent + is_smaller.select(a_exponent.like(BIAS - 1), BIAS);
        let (quotient, is_inexact) = quotient(is_smaller.select(a << 1, a), b);
        (rounded(quotient, is_inexact, exponent) | sign).bitcast(F64)
    })
}

/// The 53-bit significand and the biased exponent of a positive finite number's bits.
fn normalised(bits: Term<'_>) -> (Term<'_>, Term<'_>) {
    let shift = bits.leading_zeros().max(11) - 11;
    let exponent = (bits >> FRACTION_BITS).to(I32).max(1) - shift.to(I32);
    (((bits << shift) & (IMPLICIT_ONE - 1)) | IMPLICIT_ONE, exponent)
}

/// For `b <= a < 2b`: the 54 bits of `a * 2^53 / b`, and whether a remainder is left.
fn quotient<'a>(a: Term<'a>, b: Term<'a>) -> (Term<'a>, Term<'a>) {
    let divisor = b.to(F64);
    let rough = divisor.to(F32);
    let refine = |reciprocal: Term<'a>| {
        let error = (-divisor).math(MathFunction::Fma, &[reciprocal, divisor.like(1)]);
        reciprocal.math(MathFunction::Fma, &[error, reciprocal])
    };
    let reciprocal = refine(refine((rough.like(1) / rough).to(F64)));
    let estimate = (a.to(F64) * reciprocal * 2f64.powi(53)).to(U64);

    // The estimate is a few units off at most, so the low 64 bits hold the whole remainder.
    let remainder = ((a << 53) - estimate * b).bitcast(I64);
    let step = (remainder.to(F64) * reciprocal).math(MathFunction::Round, &[]).to(I32).to(I64);
    let remainder = remainder - step * b.bitcast(I64);
    let step = remainder.below(0).select(step - 1, step);
    (estimate + step.bitcast(U64), remainder.differs(0))
}

/// The bits of the nearest double, ties to even.
fn rounded<'a>(quotient: Term<'a>, is_inexact: Term<'a>, exponent: Term<'a>) -> Term<'a> {
    let dropped = (exponent.like(2) - exponent).max(1).min(63);
    let (kept, half) = (quotient >> dropped, quotient.like(1) << (dropped - 1));
    let beyond_half = is_inexact | (quotient & (half - 1)).differs(0);
    let rounds_up = (quotient & half).differs(0) & (beyond_half | (kept & 1).differs(0));
    // The significand's leading one adds the last 1 to the exponent.
    let field = (exponent.max(1).min(0x7ff) - 1).to(U64) << FRACTION_BITS;
    (field + kept + rounds_up.select(kept.like(1), 0)).min(INFINITY)
}
