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

// Those that an old processor has no instruction for, and those too long to inline.
library! {
    Ceil(x) libm::ceilf, libm::ceil;
    Cos(x) libm::cosf, libm::cos;
    Floor(x) libm::floorf, libm::floor;
    Fma(x, y, z) libm::fmaf, libm::fma;
    Fmod(x, y) libm::fmodf, libm::fmod;
    Lgamma(x) libm::lgammaf, libm::lgamma;
    Remainder(x, y) libm::remainderf, libm::remainder;
    Rint(x) libm::rintf, libm::rint;
    Sin(x) libm::sinf, libm::sin;
    Tan(x) libm::tanf, libm::tan;
    Tgamma(x) libm::tgammaf, libm::tgamma;
    Trunc(x) libm::truncf, libm::trunc;
}

/// Where [`TABLE`] has an intrinsic of floats.
pub(super) fn entry(intrinsic: Intrinsic, scalar: Scalar) -> Option<usize> {
    let row = INTRINSICS.iter().position(|&known| known == intrinsic)?;
    Some(COPY + 1 + 2 * row + usize::from(scalar == Scalar::F64))
}
