//! Geometric functions. The precise ones cost one test more than the plain formula, and rescale
//! only where the sum of squares overflows or loses bits to underflow.

use ferry_ir::{Intrinsic, Scalar};

use super::emit::{Emitter, Lowered, Term};
use super::float::{bits_of, copy_sign, is_infinite};

pub fn dot<'a>(a: &[Term<'a>], b: &[Term<'a>]) -> Term<'a> {
    a.iter().zip(b).skip(1).fold(a[0] * b[0], |sum, (a, b)| a.mad(*b, sum))
}

pub fn cross<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let (a, b) = (x[0].spread(), x[1].spread());
    let lanes = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
    Ok(e.compose(lanes.into_iter().chain((e.lanes == 4).then(|| a[0].like(0)))))
}

/// The lanes of the one argument, or of the difference of two.
fn displacement<'a>(x: &[Term<'a>]) -> Vec<Term<'a>> {
    match x.get(1) {
        Some(from) => x[0].spread().into_iter().zip(from.spread()).map(|(a, b)| a - b).collect(),
        None => x[0].spread(),
    }
}

fn scaled<'a>(lanes: &[Term<'a>], factor: Term<'a>) -> Vec<Term<'a>> {
    lanes.iter().map(|&lane| lane * factor).collect()
}

/// The least sum of squares that underflow cannot have harmed, and a factor that brings any
/// vector below that, or (by its inverse) any whose sum overflows, into safe range.
fn limits(squares: Term<'_>) -> (f64, f64) {
    let (least, factor) = if squares.scalar() == Scalar::F32 { (-100, 100) } else { (-900, 600) };
    (2f64.powi(least), 2f64.powi(factor))
}

fn is_out_of_range(squares: Term<'_>) -> Term<'_> {
    let least = bits_of(squares, limits(squares).0);
    (squares.bits() - least).ge(bits_of(squares, f64::INFINITY) - least)
}

/// The lanes brought into range, and the factor that undoes that.
fn rescaled<'a>(lanes: &[Term<'a>], squares: Term<'a>) -> (Vec<Term<'a>>, Term<'a>) {
    let (least, factor) = limits(squares);
    let is_small = squares.bits().lt(bits_of(squares, least));
    let by = |factor: f64| is_small.pick(squares.like(factor), 1.0 / factor);
    // Opaque, or a compiler that reassociates would square the factor first.
    let lanes = scaled(lanes, by(factor)).into_iter().map(|x| x.basic(Intrinsic::Opaque, &[]));
    (lanes.collect(), by(1.0 / factor))
}

pub fn length<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let lanes = displacement(x);
    if let [only] = lanes[..] {
        return Ok(only.basic(Intrinsic::Abs, &[]));
    }
    let squares = dot(&lanes, &lanes);
    let parts = e.unless(is_out_of_range(squares), &[squares, squares.like(1)], || {
        let (lanes, undo) = rescaled(&lanes, squares);
        vec![dot(&lanes, &lanes), undo]
    });
    Ok(e.intrinsic(Intrinsic::Sqrt, &parts[..1])? * parts[1])
}

pub fn normalize<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let lanes = x[0].spread();
    let squares = dot(&lanes, &lanes);
    let parts = e.unless(is_out_of_range(squares), &[&[squares], &lanes[..]].concat(), || {
        let (lanes, _) = rescaled(&lanes, squares);
        // Infinite lanes count as 1 and the others as 0, as the specification says.
        let has_infinity = is_infinite(dot(&lanes, &lanes));
        let limit = |lane: Term<'a>| copy_sign(is_infinite(lane).to(lane.scalar()), lane);
        let lanes: Vec<_> = lanes.iter().map(|&x| has_infinity.pick(limit(x), x)).collect();
        let squares = dot(&lanes, &lanes);
        [&[squares.bits().ne(0).pick(squares, 1)], &lanes[..]].concat()
    });
    Ok(e.compose(scaled(&parts[1..], e.intrinsic(Intrinsic::Rsqrt, &parts[..1])?)))
}

pub fn fast_length<'a>(_: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let lanes = displacement(x);
    Ok(dot(&lanes, &lanes).basic(Intrinsic::NativeSqrt, &[]))
}

pub fn fast_normalize<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) -> Lowered<Term<'a>> {
    let lanes = x[0].spread();
    let squares = dot(&lanes, &lanes);
    let is_zero = squares.lt(f64::from(f32::MIN_POSITIVE));
    let factor = is_zero.pick(squares.like(1), squares.basic(Intrinsic::NativeRsqrt, &[]));
    Ok(e.compose(scaled(&lanes, factor)))
}
