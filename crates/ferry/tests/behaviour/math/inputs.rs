//! Operands: every pair of special values, then seeded ones from the places where functions change
//! their method or lose digits.

use std::f64::consts::FRAC_PI_2;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::real::Real;

const SEEDED: usize = 6000;

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub n: i32,
}

pub fn inputs<T: Real>() -> Vec<Input> {
    let mut random = Random(TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let specials = specials::<T>();
    let integers = [0, 1, -1, 2, -2, 3, -3, 200, -201, 16_777_217, i32::MAX, i32::MIN];
    let mut inputs = Vec::new();
    for (row, &x) in specials.iter().enumerate() {
        for (column, &y) in specials.iter().enumerate() {
            let z = specials[(row + column) % specials.len()];
            inputs.push(Input { x, y, z, n: integers[column % integers.len()] });
        }
    }
    let extremes = [0.0, -0.0, 1.0, -1.0, T::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    for x in extremes {
        for y in extremes {
            inputs.extend(extremes.map(|z| Input { x, y, z, n: 1 }));
        }
    }
    inputs.extend((0..SEEDED).map(|_| random.input::<T>()));
    inputs
}

fn specials<T: Real>() -> Vec<f64> {
    let first_whole = f64::from(T::DIGITS - 1).exp2();
    let least = T::ulp(0.0);
    let small = [0.0, least, T::MIN_NORMAL - least, T::MIN_NORMAL, 0.25, T::next_after(0.5, 0.0)];
    let near_one = [0.5, T::next_after(1.0, 0.0), 1.0, T::next_after(1.0, 2.0), 1.5, FRAC_PI_2];
    let middling = [2.0, 2.5, 3.0, 8.0, first_whole - 0.5, first_whole + 1.0];
    let large = [2.0 * first_whole, 1e30, T::HARDEST_ANGLE, T::MAX, f64::INFINITY, f64::NAN];
    let sizes = [small, near_one, middling, large].concat();
    sizes.into_iter().map(T::round).flat_map(|size| [size, -size]).collect()
}

struct Random(TestRng);

impl Random {
    fn below(&mut self, count: u32) -> u32 {
        self.0.next_u32() % count
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() as f64 / u64::MAX as f64)
    }

    fn nudge<T: Real>(&mut self, value: f64) -> f64 {
        T::round(value + T::ulp(value) * (f64::from(self.below(5)) - 2.0))
    }

    fn number<T: Real>(&mut self) -> f64 {
        let digits = f64::from(T::DIGITS);
        let size = match self.below(10) {
            0 | 1 => T::from_high_bits(self.0.next_u64()),
            2 => self.between(0.0, 1.0),
            3 => self.between(0.0, 10.0),
            4 => self.between(-2.0, 11.0).exp2(),
            5 => self.between(-digits - 4.0, digits + 4.0).exp2(),
            6 => 1.0 + self.between(-1.0, 1.0) * self.between(-digits, 0.0).exp2(),
            7 => {
                let multiple = self.between(0.0, 24.0).exp2().floor();
                let unit = if self.below(2) == 0 { FRAC_PI_2 } else { 0.5 };
                self.nudge::<T>(multiple * unit)
            }
            8 => T::MAX.ln() * self.between(0.95, 1.2),
            _ => T::MIN_NORMAL * self.between(-digits, digits).exp2(),
        };
        // The specification says nothing of signalling NaNs.
        let size = if size.is_nan() { f64::NAN } else { T::round(size) };
        if self.below(2) == 0 { size } else { -size }
    }

    fn input<T: Real>(&mut self) -> Input {
        let x = self.number::<T>();
        let power_in_range = self.between(-1.2, 1.05) * T::MAX.log2() / x.abs().log2();
        let y = match self.below(4) {
            0 => T::round(power_in_range),
            1 => T::round(x * self.between(-4.0, 4.0)),
            _ => self.number::<T>(),
        };
        let z = match self.below(3) {
            0 => self.nudge::<T>(-x * y),
            1 => T::round(x * y * self.between(-1.0, 1.0) * self.between(-64.0, 64.0).exp2()),
            _ => self.number::<T>(),
        };
        let n = match self.below(3) {
            0 => power_in_range as i32,
            1 => self.below(21) as i32 - 10,
            _ => self.0.next_u32() as i32 >> self.below(32),
        };
        Input { x, y, z, n }
    }
}
