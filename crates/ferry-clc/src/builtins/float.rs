//! Small functions of floats. They classify by bits, because Vulkan's compilers may assume that
//! no comparison meets a NaN or an infinity.

use ferry_ir::{Literal, Scalar};

use super::emit::Term;

/// The representation of `value` in the type of `x`.
pub fn bits_of(x: Term<'_>, value: f64) -> i128 {
    Literal::from_float(x.scalar(), value).bits.into()
}

pub fn magnitude_bits(x: Term<'_>) -> Term<'_> {
    x.bits() & (bits_of(x, -0.0) - 1)
}

pub fn is_nan(x: Term<'_>) -> Term<'_> {
    magnitude_bits(x).gt(bits_of(x, f64::INFINITY))
}

pub fn is_infinite(x: Term<'_>) -> Term<'_> {
    magnitude_bits(x).eq(bits_of(x, f64::INFINITY))
}

pub fn is_finite(x: Term<'_>) -> Term<'_> {
    magnitude_bits(x).lt(bits_of(x, f64::INFINITY))
}

pub fn is_normal(x: Term<'_>) -> Term<'_> {
    let least = if x.scalar() == Scalar::F32 { 1 << 23 } else { 1 << 52 };
    (magnitude_bits(x) - least).lt(bits_of(x, f64::INFINITY) - least)
}

pub fn unordered<'a>(x: &[Term<'a>]) -> Term<'a> {
    is_nan(x[0]) | is_nan(x[1])
}

pub fn copy_sign<'a>(magnitude: Term<'a>, sign: Term<'a>) -> Term<'a> {
    (magnitude_bits(magnitude) | sign.bits() & bits_of(sign, -0.0)).reinterpret(sign.scalar())
}

pub fn sign(x: Term<'_>) -> Term<'_> {
    let of_number = magnitude_bits(x).eq(0).pick(x, copy_sign(x.like(1), x));
    is_nan(x).pick(x.like(0), of_number)
}

pub fn quiet_nan(code: Term<'_>) -> Term<'_> {
    match code.scalar() {
        Scalar::U32 => (code | 0x7fc0_0000).reinterpret(Scalar::F32),
        _ => (code | 0x7ff8_0000_0000_0000).reinterpret(Scalar::F64),
    }
}

pub fn smooth_step<'a>(x: &[Term<'a>]) -> Term<'a> {
    let t = ((x[2] - x[0]) / (x[1] - x[0])).max(0).min(1);
    t * t * t.mad(t.like(-2), t.like(3))
}
