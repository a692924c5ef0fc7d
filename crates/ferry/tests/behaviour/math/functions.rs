//! Each function's limit from section 7.4 of the OpenCL 1.2 specification, and its right value.
//!
//! The values come from `pxfm`, which no device uses. It works in extended precision and rounds to
//! the nearest `f64`, so a double's error is known to half an ulp and a float's far better.

use pxfm::*;

use super::inputs::Input;
use super::real::Real;

pub struct Function {
    /// OpenCL C in the operands `x`, `y`, `z` and `n`, with `t` and `i` for second results.
    pub call: &'static str,
    /// With none, the result is correctly rounded.
    pub ulps: f64,
    /// `None` where the specification leaves the result open.
    pub right: fn(Input) -> Option<f64>,
}

macro_rules! functions {
    ($operands:pat => $($call:literal $ulps:expr => $right:expr,)*) => {
        vec![$(Function {
            call: $call,
            ulps: f64::from($ulps),
            #[allow(unused_variables)]
            right: |$operands| Option::from($right),
        },)*]
    };
}

pub fn exact<T: Real>() -> Vec<Function> {
    functions! { Input { x, y, z, n } =>
        "fabs(x)" 0 => x.abs(),
        "ceil(x)" 0 => x.ceil(),
        "floor(x)" 0 => x.floor(),
        "trunc(x)" 0 => x.trunc(),
        "rint(x)" 0 => x.round_ties_even(),
        "round(x)" 0 => x.round(),
        "copysign(x, y)" 0 => (!y.is_nan()).then(|| x.copysign(y)),
        "fmin(x, y)" 0 => (x != 0.0 || y != 0.0).then(|| x.min(y)),
        "fmax(x, y)" 0 => (x != 0.0 || y != 0.0).then(|| x.max(y)),
        "minmag(x, y)" 0 => (x != 0.0 || y != 0.0).then(|| by_magnitude(x, y, f64::min)),
        "maxmag(x, y)" 0 => (x != 0.0 || y != 0.0).then(|| by_magnitude(x, y, f64::max)),
        "fdim(x, y)" 0 => libm::fdim(x, y),
        "nextafter(x, y)" 0 => T::next_after(x, y),
        "fma(x, y, z)" 0 => T::fma(x, y, z),
        "ldexp(x, n)" 0 => libm::ldexp(x, n),
        "frexp(x, &i)" 0 => libm::frexp(x).0,
        "frexp(x, &i), i" 0 => if x.is_finite() { f64::from(libm::frexp(x).1) } else { 0.0 },
        "logb(x)" 0 => logb(x),
        "ilogb(x)" 0 => (x != 0.0 && !x.is_nan()).then(|| logb(x).min(i32::MAX.into())),
        "ilogb(x) == FP_ILOGB0" 0 => x.is_finite().then(|| f64::from(x == 0.0)),
        "ilogb(x) == FP_ILOGBNAN" 0 => x.is_nan().then_some(1.0),
        "modf(x, &t)" 0 => libm::modf(x).0,
        "modf(x, &t), t" 0 => x.trunc(),
        "fract(x, &t)" 0 => fract::<T>(x),
        "fract(x, &t), t" 0 => x.floor(),
        "fmod(x, y)" 0 => libm::fmod(x, y),
        "remainder(x, y)" 0 => libm::remainder(x, y),
        "remquo(x, y, &i)" 0 => libm::remainder(x, y),
        "remquo(x, y, &i), i % 128" 0 => f64::from(libm::remquo(x, y).1 % 128),
    }
}

pub fn exponential<T: Real>() -> Vec<Function> {
    functions! { Input { x, y, n, .. } =>
        "sqrt(x)" if T::NAME == "float" { 3 } else { 0 } => x.sqrt(),
        "rsqrt(x)" 2 => f_rsqrt(x),
        "cbrt(x)" 2 => f_cbrt(x),
        "hypot(x, y)" 4 => f_hypot(x, y),
        "exp(x)" 3 => f_exp(x),
        "exp2(x)" 3 => f_exp2(x),
        "exp10(x)" 3 => f_exp10(x),
        "expm1(x)" 3 => f_expm1(x),
        "log(x)" 3 => f_log(x),
        "log2(x)" 3 => f_log2(x),
        "log10(x)" 3 => f_log10(x),
        "log1p(x)" 2 => f_log1p(x),
        "pow(x, y)" 16 => f_pow(x, y),
        "pown(x, n)" 16 => f_pow(x, n.into()),
        "powr(x, y)" 16 => powr(x, y),
        "rootn(x, n)" 16 => rootn(x, n),
    }
}

pub fn trigonometric() -> Vec<Function> {
    functions! { Input { x, y, .. } =>
        "sin(x)" 4 => f_sin(x),
        "cos(x)" 4 => f_cos(x),
        "tan(x)" 5 => f_tan(x),
        "sincos(x, &t)" 4 => f_sin(x),
        "sincos(x, &t), t" 4 => f_cos(x),
        "sinpi(x)" 4 => sinpi(x),
        "cospi(x)" 4 => cospi(x),
        "tanpi(x)" 6 => if x % 0.5 == 0.0 { sinpi(x) / cospi(x) } else { f_tanpi(x) },
        "asin(x)" 4 => f_asin(x),
        "acos(x)" 4 => f_acos(x),
        "atan(x)" 5 => f_atan(x),
        "atan2(x, y)" 6 => f_atan2(x, y),
        "asinpi(x)" 5 => f_asinpi(x),
        "acospi(x)" 5 => f_acospi(x),
        "atanpi(x)" 5 => f_atanpi(x),
        "atan2pi(x, y)" 6 => f_atan2pi(x, y),
    }
}

pub fn hyperbolic_and_special() -> Vec<Function> {
    functions! { Input { x, .. } =>
        "sinh(x)" 4 => f_sinh(x),
        "cosh(x)" 4 => f_cosh(x),
        "tanh(x)" 5 => f_tanh(x),
        "asinh(x)" 4 => f_asinh(x),
        "acosh(x)" 4 => f_acosh(x),
        "atanh(x)" 5 => f_atanh(x),
        "erf(x)" 16 => f_erf(x),
        "erfc(x)" 16 => f_erfc(x),
        "tgamma(x)" 16 => f_tgamma(x),
        // The specification sets no limit for these two.
        "lgamma(x)" 64 => lgamma(x),
        "lgamma_r(x, &i)" 64 => lgamma(x),
        "lgamma_r(x, &i), i" 0 => x.is_finite().then(|| gamma_sign(x)),
    }
}

fn by_magnitude(x: f64, y: f64, pick: fn(f64, f64) -> f64) -> f64 {
    let size = pick(x.abs(), y.abs());
    match (x.abs() == size, y.abs() == size) {
        (true, false) => x,
        (false, true) => y,
        _ => pick(x, y),
    }
}

fn logb(x: f64) -> f64 {
    if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { x.abs().log2() }
}

fn fract<T: Real>(x: f64) -> f64 {
    if x.is_infinite() || x == 0.0 {
        return 0f64.copysign(x);
    }
    (x - x.floor()).clamp(0.0, T::next_after(1.0, 0.0))
}

/// e^(y log x), whose undefined products are the cases in which it differs from `pow`.
fn powr(x: f64, y: f64) -> f64 {
    if (y * x.ln()).is_nan() { f64::NAN } else { f_pow(x.abs(), y) }
}

/// Within about an ulp: the power, corrected for the rounding of 1/n.
fn rootn(x: f64, n: i32) -> f64 {
    let is_odd = n % 2 != 0;
    if n == 0 || (x < 0.0 && !is_odd) {
        return f64::NAN;
    }
    let exponent = 1.0 / f64::from(n);
    let lost = libm::fma(-exponent, n.into(), 1.0) * exponent;
    let mut root = f_pow(x.abs(), exponent);
    if root.is_normal() {
        root += root * lost * x.abs().ln();
    }
    if is_odd { root.copysign(x) } else { root }
}

fn sinpi(x: f64) -> f64 {
    if x % 1.0 == 0.0 { 0f64.copysign(x) } else { f_sinpi(x) }
}

fn cospi(x: f64) -> f64 {
    if x.abs() % 1.0 == 0.5 { 0.0 } else { f_cospi(x) }
}

/// No library keeps its relative error near the zeros below -2.
fn lgamma(x: f64) -> Option<f64> {
    // `f_lgamma` gives NaN just short of overflow, where Stirling's first term is all that counts.
    let value = if x > 1e300 { x * (f_log(x) - 1.0) } else { f_lgamma(x) };
    Some(value).filter(|value| !(x < -2.0 && value.abs() < 2.0))
}

fn gamma_sign(x: f64) -> f64 {
    match x {
        _ if x > 0.0 => 1.0,
        _ if x % 1.0 == 0.0 => 0.0,
        _ if x.floor() % 2.0 == 0.0 => 1.0,
        _ => -1.0,
    }
}
