//! What the array tests share: the ten types, seeded data, and the forms of the algorithms.

use std::fmt::Debug;

use ferry::array::Number;
use ferry::{Array, Device, DeviceKind, ErrorKind, Scalar, ScalarType};
pub use ferry_runtime::support::Form;
use ferry_runtime::support::{self, forcing};

pub use crate::harness::{Random, assert_refused, assert_refused_as, is_sampled};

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

/// Where the device lacks the type, this checks that an array of it is refused.
pub fn has_type<T: Number>(device: &Device) -> bool {
    let has_it = match T::NUMBER_TYPE {
        ScalarType::F64 => device.has_doubles(),
        ScalarType::I64 | ScalarType::U64 => device.has_longs(),
        _ => true,
    };
    if !has_it {
        let name = T::NUMBER_TYPE.name();
        println!("  it lacks {name}");
        assert_refused_as(Array::<T>::zeros(device, 1), ErrorKind::Unsupported, name);
    }
    has_it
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
