//! What the array tests share: the ten types, seeded data, and the forms of the algorithms.

use std::fmt::Debug;

use ferry::array::Number;
use ferry::{Backend, Device, DeviceKind, Scalar, ScalarType};
pub use ferry_runtime::support::Form;
use ferry_runtime::support::{self, forcing};

use crate::harness::seed;

pub trait Sample: Number + PartialOrd + Default {
    const IS_FLOAT: bool;
    const LEAST: Self;
    const GREATEST: Self;

    /// Converts as `as` does.
    fn of(number: impl Into<Scalar>) -> Self {
        number.into().to()
    }

    fn to_f64(self) -> f64 {
        self.into().to()
    }

    /// Equal, with all NaNs alike and the two zeros apart.
    fn is_same(self, other: Self) -> bool {
        let (a, b) = (self.to_f64(), other.to_f64());
        (self == other && a.is_sign_negative() == b.is_sign_negative())
            || (a.is_nan() && b.is_nan())
    }
}

macro_rules! samples {
    ($is_float:literal: $($rust:ty)*) => {$(
        impl Sample for $rust {
            const IS_FLOAT: bool = $is_float;
            const LEAST: Self = Self::MIN;
            const GREATEST: Self = Self::MAX;
        }
    )*};
}

samples!(false: i8 u8 i16 u16 i32 u32 i64 u64);
samples!(true: f32 f64);

/// Calls `function::<T>(device, ...)` for each of the ten types that the device has.
macro_rules! for_each_type {
    ($device:expr, $function:ident $(, $argument:expr)*) => {
        $crate::arrays::helpers::for_types!(
            [i8 u8 i16 u16 i32 u32 i64 u64 f32 f64] $device, $function $(, $argument)*
        )
    };
}

/// As `for_each_type`, for the types in the brackets.
macro_rules! for_types {
    ([] $($rest:tt)*) => {};
    ([$first:ident $($others:ident)*] $device:expr, $function:ident $(, $argument:expr)*) => {{
        if $crate::arrays::helpers::has_type::<$first>($device)
            && $crate::harness::is_type_chosen(stringify!($first))
        {
            println!("  {}", stringify!($first));
            $function::<$first>($device $(, $argument)*);
        }
        $crate::arrays::helpers::for_types!([$($others)*] $device, $function $(, $argument)*);
    }};
}

pub(crate) use {for_each_type, for_types};

pub fn has_type<T: Number>(device: &Device) -> bool {
    match T::NUMBER_TYPE {
        ScalarType::F64 => device.has_doubles(),
        ScalarType::I64 | ScalarType::U64 => device.has_longs(),
        _ => true,
    }
}

/// Whether it is PoCL, lavapipe or their like, which take a second or so for each program.
pub fn compiles_slowly(device: &Device) -> bool {
    device.kind() == DeviceKind::Cpu && device.backend() != Backend::Cpu
}

/// Whether to run a case: always, except that a device that compiles slowly gets a seeded sample of
/// one in `share`.
pub fn is_sampled(device: &Device, case: impl Debug, share: u64) -> bool {
    !compiles_slowly(device) || is_in_sample(case, share)
}

/// Whether a case is in this seed's sample of one in `share`.
pub fn is_in_sample(case: impl Debug, share: u64) -> bool {
    let case = format!("{case:?}");
    let mixed = case.bytes().fold(0, |state, byte| Random::new(state ^ u64::from(byte)).next());
    let is_run = mixed.is_multiple_of(share);
    if !is_run {
        println!("  not in this seed's sample: {case}");
    }
    is_run
}

/// Runs `test` with each form forced that the device can run.
pub fn for_each_form(device: &Device, mut test: impl FnMut(Form)) {
    let chunks = (device.kind() == DeviceKind::Cpu).then_some(Form::Chunks);
    let fast = support::groups_make_progress(device).then_some(Form::Fast);
    for form in [chunks, Some(Form::Portable), fast].into_iter().flatten() {
        println!(" {form:?}");
        forcing(form, || test(form));
    }
}

/// 0 to 3, and each of these sizes with its neighbours.
pub fn lengths_around(tiles: &[usize]) -> Vec<usize> {
    let around = tiles.iter().flat_map(|&tile| [tile - 1, tile, tile + 1]);
    let mut lengths: Vec<_> = (0..4).chain(around).collect();
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}

/// SplitMix64, started from a test's own seed and `FERRY_TEST_SEED`.
pub struct Random(u64);

impl Random {
    pub fn new(own_seed: u64) -> Self {
        Self(own_seed ^ seed().rotate_left(32))
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }
}

/// Integers of every value, or floats that are multiples of 1/64 between -512 and 512.
pub fn data<T: Sample>(len: usize, seed: u64) -> Vec<T> {
    let mut random = Random::new(seed);
    let number = |bits: u64| match T::IS_FLOAT {
        true => T::of(f64::from(bits as i16) / 64.0),
        false => T::of(bits),
    };
    (0..len).map(|_| number(random.next())).collect()
}

/// The values at which operations tend to go wrong. None is subnormal, as devices may flush those.
pub fn edges<T: Sample>() -> Vec<T> {
    let mut edges = [0, 1, -1, 2, -2, 3, 7, -7, 8, 31, 32, 64].map(T::of).to_vec();
    edges.extend([T::LEAST, T::GREATEST]);
    if T::IS_FLOAT {
        edges.extend([-0.0, 0.5, -2.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(T::of));
    }
    edges
}

#[track_caller]
pub fn assert_same<T: Sample>(what: impl Debug, actual: &[T], expected: &[T]) {
    let ty = T::NUMBER_TYPE.name();
    assert_eq!(actual.len(), expected.len(), "{what:?}: the number of {ty}");
    if let Some(i) = (0..actual.len()).find(|&i| !actual[i].is_same(expected[i])) {
        let (len, actual, expected) = (actual.len(), actual[i], expected[i]);
        panic!("{what:?}: element {i} of {len} {ty} is {actual:?}, not {expected:?}");
    }
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: ferry::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
