//! Integer functions. What may overflow is computed unsigned, which wraps on every target.

use ferry_ir::{Intrinsic, Literal, Scalar};

use super::emit::{Emitter, Lowered, Term};

pub fn wrapping_add<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    (a.bits() + b.bits()).reinterpret(a.scalar())
}

pub fn wrapping_product<'a>(x: &[Term<'a>]) -> Term<'a> {
    (x[0].bits() * x[1].bits()).reinterpret(x[0].scalar())
}

pub fn magnitude(x: Term<'_>) -> Term<'_> {
    if x.scalar().is_signed() { x.lt(0).pick(-x.bits(), x.bits()) } else { x }
}

pub fn distance<'a>(x: &[Term<'a>]) -> Term<'a> {
    x[0].max(x[1]).bits() - x[0].min(x[1]).bits()
}

/// The end of a signed type's range on the side of `x`.
fn limit_beside(x: Term<'_>) -> Term<'_> {
    (x >> (x.width() - 1)) ^ Literal::range(x.scalar()).1
}

pub fn saturating_add<'a>(x: &[Term<'a>]) -> Term<'a> {
    let (a, b) = (x[0], x[1]);
    if !a.scalar().is_signed() {
        return a.min(!b) + b;
    }
    let sum = wrapping_add(a, b);
    ((a ^ sum) & (b ^ sum)).lt(0).pick(limit_beside(a), sum)
}

pub fn saturating_subtract<'a>(x: &[Term<'a>]) -> Term<'a> {
    let (a, b) = (x[0], x[1]);
    if !a.scalar().is_signed() {
        return a.max(b) - b;
    }
    let difference = (a.bits() - b.bits()).reinterpret(a.scalar());
    ((a ^ b) & (a ^ difference)).lt(0).pick(limit_beside(a), difference)
}

pub fn rotate<'a>(x: &[Term<'a>]) -> Term<'a> {
    let (bits, count) = (x[0].bits(), x[1].bits());
    // Shifts take their counts modulo the width.
    (bits << count | bits >> -count).reinterpret(x[0].scalar())
}

pub fn upsample<'a>(x: &[Term<'a>]) -> Term<'a> {
    let wide = match x[0].width() {
        8 => Scalar::U16,
        16 => Scalar::U32,
        _ => Scalar::U64,
    };
    let joined = x[0].bits().to(wide) << x[0].width() | x[1].to(wide);
    joined.reinterpret(wide.integer(x[0].scalar().is_signed()))
}

/// Its bits in the narrowest type that the bit-counting intrinsics take.
fn widened_bits(x: Term<'_>) -> Term<'_> {
    if x.width() < 32 { x.bits().to(Scalar::U32) } else { x.bits() }
}

pub fn leading_zeros(x: Term<'_>) -> Lowered<Term<'_>> {
    let zeros = x.emitter.intrinsic(Intrinsic::CountLeadingZeros, &[widened_bits(x)])?;
    Ok(if x.width() < 32 { zeros - (32 - x.width()) } else { zeros }.to(x.scalar()))
}

pub fn trailing_zeros(x: Term<'_>) -> Lowered<Term<'_>> {
    Ok(ones(!x.bits() & (x.bits() - 1))?.to(x.scalar()))
}

pub fn ones(x: Term<'_>) -> Lowered<Term<'_>> {
    Ok(x.emitter.intrinsic(Intrinsic::PopCount, &[widened_bits(x)])?.to(x.scalar()))
}

pub fn high_product<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let scalar = x[0].scalar();
    let has_own = e.capabilities.intrinsics.contains(Intrinsic::MulHi, scalar);
    let wide = match scalar.bits() {
        ..32 => Scalar::U32,
        32 if !has_own && e.capabilities.longs => Scalar::U64,
        _ => return e.intrinsic(Intrinsic::MulHi, x),
    };
    let wide = wide.integer(scalar.is_signed());
    Ok(((x[0].to(wide) * x[1].to(wide)) >> x[0].width()).to(scalar))
}
