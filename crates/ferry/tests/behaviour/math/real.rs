//! What the checks need to know of `float` and `double`.

/// Values travel as `f64`, which holds those of both types.
pub trait Real: ferry::Element {
    const NAME: &str;
    /// Bits of the significand, with the hidden one.
    const DIGITS: i32;
    const MIN_NORMAL: f64;
    const MAX: f64;
    /// The number that is nearest to a multiple of pi/2, which is the hardest to reduce.
    const HARDEST_ANGLE: f64;

    fn nearest(value: f64) -> Self;
    fn widen(self) -> f64;
    fn from_high_bits(bits: u64) -> f64;
    fn fma(x: f64, y: f64, z: f64) -> f64;
    fn next_after(x: f64, y: f64) -> f64;

    fn round(value: f64) -> f64 {
        Self::nearest(value).widen()
    }

    fn is_subnormal(value: f64) -> bool {
        value != 0.0 && value.abs() < Self::MIN_NORMAL
    }

    /// The gap between the numbers around `value`.
    fn ulp(value: f64) -> f64 {
        let size = value.abs().max(Self::MIN_NORMAL).min(Self::MAX);
        libm::ldexp(1.0, libm::ilogb(size) + 1 - Self::DIGITS)
    }
}

impl Real for f32 {
    const NAME: &str = "float";
    const DIGITS: i32 = 24;
    const MIN_NORMAL: f64 = f32::MIN_POSITIVE as f64;
    const MAX: f64 = f32::MAX as f64;
    const HARDEST_ANGLE: f64 = (16_367_173_u128 << 72) as f64;

    fn nearest(value: f64) -> Self {
        value as f32
    }

    fn widen(self) -> f64 {
        self.into()
    }

    fn from_high_bits(bits: u64) -> f64 {
        f32::from_bits((bits >> 32) as u32).into()
    }

    fn fma(x: f64, y: f64, z: f64) -> f64 {
        libm::fmaf(x as f32, y as f32, z as f32).into()
    }

    fn next_after(x: f64, y: f64) -> f64 {
        libm::nextafterf(x as f32, y as f32).into()
    }
}

impl Real for f64 {
    const NAME: &str = "double";
    const DIGITS: i32 = 53;
    const MIN_NORMAL: f64 = f64::MIN_POSITIVE;
    const MAX: f64 = f64::MAX;
    const HARDEST_ANGLE: f64 = 6_381_956_970_095_103.0 * f64::from_bits((1023 + 797) << 52);

    fn nearest(value: f64) -> Self {
        value
    }

    fn widen(self) -> f64 {
        self
    }

    fn from_high_bits(bits: u64) -> f64 {
        f64::from_bits(bits)
    }

    fn fma(x: f64, y: f64, z: f64) -> f64 {
        libm::fma(x, y, z)
    }

    fn next_after(x: f64, y: f64) -> f64 {
        libm::nextafter(x, y)
    }
}
