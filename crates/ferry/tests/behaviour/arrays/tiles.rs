//! What the tests of reductions, scans and filters share.

use std::fmt::Debug;

use ferry::{Array, Backend, Device, Scalar};

use super::helpers::*;
use crate::harness::is_in_sample;

/// Associative for every type, and not commutative.
pub const LAST_NOT_ZERO: &str = "b != 0 ? b : a";

/// Composes the maps x * high half + low half, so every operand and their whole order count.
pub const COMPOSE: &str = "(a >> 16) * (b >> 16) << 16 | ((a & 0xffff) * (b >> 16) + b & 0xffff)";

pub fn last_not_zero<T: Sample>(a: T, b: T) -> T {
    if b != T::default() { b } else { a }
}

pub fn compose(a: u32, b: u32) -> u32 {
    ((a >> 16) * (b >> 16)) << 16 | ((a & 0xffff) * (b >> 16)).wrapping_add(b) & 0xffff
}

/// Operands for `COMPOSE`, whose odd factors forget nothing.
pub fn maps(len: usize, seed: u64) -> Vec<u32> {
    data::<u32>(len, seed).iter().map(|bits| bits | 1 << 16).collect()
}

/// Every run, row, tile, chunk and level of totals ends at a power of two.
fn lengths_around_powers(powers: impl Iterator<Item = u32>) -> Vec<usize> {
    let boundaries: Vec<usize> = powers.map(|power| 1 << power).collect();
    let mut random = Random::new(boundaries.len() as u64);
    let between = boundaries.iter().step_by(3).map(|&boundary| random.below(boundary));
    lengths_around(&boundaries).into_iter().chain(between).collect()
}

/// Integers of every value, or floats that are so small and whole that any sum of them is exact.
pub fn summands<T: Sample>(len: usize, seed: u64) -> Vec<T> {
    match T::IS_FLOAT {
        true => data::<i8>(len, seed).iter().map(|number| T::of(number / 32)).collect(),
        false => data(len, seed),
    }
}

/// As `data`, with zeros in all but one place in `share`.
pub fn sparse<T: Sample>(len: usize, share: usize, seed: u64) -> Vec<T> {
    let mut random = Random::new(!seed);
    let thin = |number| if random.below(share) == 0 { number } else { T::default() };
    data(len, seed).into_iter().map(thin).collect()
}

/// Element `i` is the sum of the first `i`, wrapping around in 64 bits.
pub fn running_sums<T: Sample<Wide: Sample>>(elements: &[T]) -> Vec<T::Wide> {
    let mut sum = 0;
    let sums = elements.iter().map(|&element| {
        sum = element.into().to::<i64>().wrapping_add(sum);
        sum
    });
    [0].into_iter().chain(sums).map(|sum| Scalar::I64(sum).to()).collect()
}

/// Runs `check` on the first `len` elements, for lengths around every boundary and in each form.
///
/// A `share` above 1 marks one of many like cases. Each has its programs to compile, so PoCL and
/// lavapipe run a seeded sample of one in `share`, and so does `cpu` in the forms meant for GPUs.
pub fn for_each_prefix<T: Sample>(
    device: &Device,
    (what, share): (impl Debug, u64),
    elements: &[T],
    mut check: impl FnMut(&Array<T>, &[T]),
) {
    let array = Array::from_slice(device, elements).unwrap();
    for_each_form(device, |form| {
        let case = (&what, T::NUMBER_TYPE, form);
        let is_run = match device.backend() {
            Backend::Cpu => form == Form::Chunks || is_in_sample(case, share.div_ceil(2)),
            _ => is_sampled(device, case, share),
        };
        let powers = (2..=elements.len().ilog2()).filter(|&p| share == 1 || p == 5 || p >= 11);
        for len in lengths_around_powers(powers).into_iter().filter(|_| is_run) {
            check(&array.view(0..len).unwrap(), &elements[..len]);
        }
    });
}
