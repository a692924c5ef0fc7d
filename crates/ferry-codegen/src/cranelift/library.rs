//! The host functions that kernels call, through a table so that their code holds no addresses.

use ferry_ir::{Intrinsic, Scalar};

/// The entry of `fn(to, from, size) -> to`.
pub(super) const COPY: usize = 0;

unsafe extern "C" fn copy(to: *mut u8, from: *const u8, size: usize) -> *mut u8 {
    // SAFETY: kernels only copy a parameter from the argument block to its place in a frame.
    unsafe { to.copy_from_nonoverlapping(from, size) };
    to
}

macro_rules! wrap {
    ($function:path, $ty:ty, $($argument:ident),+) => {{
        extern "C" fn wrapper($($argument: $ty),+) -> $ty {
            $function($($argument),+)
        }
        wrapper as *const u8
    }};
}

macro_rules! library {
    ($($intrinsic:ident($($argument:ident),+) $single:path, $double:path;)*) => {
        const INTRINSICS: &[Intrinsic] = &[$(Intrinsic::$intrinsic),*];

        pub(super) const TABLE: &[*const u8] = &[
            copy as *const u8,
            $(wrap!($single, f32, $($argument),+), wrap!($double, f64, $($argument),+),)*
        ];
    };
}

library! {
    Acos(x) libm::acosf, libm::acos;
    Asin(x) libm::asinf, libm::asin;
    Asinh(x) libm::asinhf, libm::asinh;
    Atan(x) libm::atanf, libm::atan;
    Atan2(y, x) libm::atan2f, libm::atan2;
    Atanh(x) libm::atanhf, libm::atanh;
    Cbrt(x) libm::cbrtf, libm::cbrt;
    Ceil(x) libm::ceilf, libm::ceil;
    Cos(x) libm::cosf, libm::cos;
    Cosh(x) libm::coshf, libm::cosh;
    Erf(x) libm::erff, libm::erf;
    Erfc(x) libm::erfcf, libm::erfc;
    Exp(x) libm::expf, libm::exp;
    Exp2(x) libm::exp2f, libm::exp2;
    Exp10(x) exp10f, exp10;
    Expm1(x) libm::expm1f, libm::expm1;
    Floor(x) libm::floorf, libm::floor;
    Fma(x, y, z) libm::fmaf, libm::fma;
    Fmod(x, y) libm::fmodf, libm::fmod;
    Hypot(x, y) libm::hypotf, libm::hypot;
    Lgamma(x) libm::lgammaf, libm::lgamma;
    Log(x) libm::logf, libm::log;
    Log2(x) libm::log2f, libm::log2;
    Log10(x) libm::log10f, libm::log10;
    Log1p(x) libm::log1pf, libm::log1p;
    Pow(x, y) libm::powf, libm::pow;
    Remainder(x, y) libm::remainderf, libm::remainder;
    Rint(x) libm::rintf, libm::rint;
    Round(x) libm::roundf, libm::round;
    Sin(x) libm::sinf, libm::sin;
    Sinh(x) libm::sinhf, libm::sinh;
    Tan(x) libm::tanf, libm::tan;
    Tanh(x) libm::tanhf, libm::tanh;
    Tgamma(x) libm::tgammaf, libm::tgamma;
    Trunc(x) libm::truncf, libm::trunc;
}

/// Where [`TABLE`] has an intrinsic of floats.
pub(super) fn entry(intrinsic: Intrinsic, scalar: Scalar) -> Option<usize> {
    let row = INTRINSICS.iter().position(|&known| known == intrinsic)?;
    Some(COPY + 1 + 2 * row + usize::from(scalar == Scalar::F64))
}

// libm's own round an exponent and then a product, which together can pass OpenCL's 3 ulp.
fn exp10f(x: f32) -> f32 {
    libm::exp2(f64::from(x) * std::f64::consts::LOG2_10) as f32
}

fn exp10(x: f64) -> f64 {
    libm::pow(10.0, x)
}
