//! Keys for the tests of sorting and searching, and their order in plain Rust.

use std::cmp::Ordering;
use std::fmt::Debug;

use ferry::array::Order;
use ferry::{Array, Device, ScalarType};

use super::helpers::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keys {
    /// Every pattern of bits but those of NaNs.
    Numbers,
    /// The same, with runs that hold both zeros, NaNs of every kind and the type's limits.
    WithEdges,
    /// Few bits are set, so most keys share most of their digits.
    Skewed,
    Constant,
    Rising,
}

/// As `is_sampled`, with a smaller share of the portable form, which is the slowest to compile.
pub fn is_form_sampled(device: &Device, form: Form, case: impl Debug, share: u64) -> bool {
    is_sampled(device, (case, form), if form == Form::Portable { 3 * share } else { share })
}

pub fn from_bits<T: Sample>(bits: u64) -> T {
    match T::NUMBER_TYPE {
        ScalarType::F32 => T::of(f32::from_bits(bits as u32)),
        ScalarType::F64 => T::of(f64::from_bits(bits)),
        _ => T::of(bits),
    }
}

pub fn is_nan<T: Sample>(number: &T) -> bool {
    number.partial_cmp(number).is_none()
}

pub fn keys<T: Sample>(kind: Keys, len: usize, seed: u64) -> Vec<T> {
    let (mut random, edges) = (Random::new(seed), edges::<T>());
    let exponent = if size_of::<T>() == 4 { 0xFF << 23 } else { 0x7FF << 52 };
    let constant = edges[random.below(edges.len())];
    let mut key = |i: usize| match (kind, random.next()) {
        (Keys::WithEdges, bits) if i % 20_000 < 900 && bits % 4 == 0 => from_bits(bits | exponent),
        (Keys::WithEdges, _) if i % 20_000 < 900 => edges[random.below(edges.len())],
        (Keys::Numbers | Keys::WithEdges, bits) if is_nan(&from_bits::<T>(bits)) => T::of(0),
        (Keys::Numbers | Keys::WithEdges, bits) => from_bits(bits),
        (Keys::Skewed, bits) => from_bits((0..3).fold(bits, |bits, _| bits & random.next())),
        (Keys::Constant, _) => constant,
        (Keys::Rising, _) => T::of(i as u64),
    };
    (0..len).map(&mut key).collect()
}

pub fn compare<T: Sample>(a: &T, b: &T, order: Order) -> Ordering {
    let numbers = if order == Order::Ascending { a.partial_cmp(b) } else { b.partial_cmp(a) };
    numbers.unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)))
}

pub fn stable_order<T: Sample>(keys: &[T], order: Order) -> Vec<usize> {
    let mut positions: Vec<_> = (0..keys.len()).collect();
    positions.sort_by(|&a, &b| compare(&keys[a], &keys[b], order));
    positions
}

pub fn picked<T: Copy>(elements: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| elements[position]).collect()
}

/// As `assert_same`, and NaNs have the same bits too.
#[track_caller]
pub fn assert_same_bits<T: Sample>(what: impl Debug, actual: &Array<T>, expected: &[T]) {
    let actual = actual.to_vec().unwrap();
    // SAFETY: numbers have no padding, and the bytes are copied while the slice is borrowed.
    let bytes = |all: &[T]| unsafe {
        std::slice::from_raw_parts(all.as_ptr().cast::<u8>(), size_of_val(all)).to_vec()
    };
    if bytes(&actual) != bytes(expected) {
        assert_same(&what, &actual, expected);
        panic!("{what:?}: NaNs of {} changed their order or bits", T::NUMBER_TYPE.name());
    }
}
