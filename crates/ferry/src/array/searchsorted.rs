//! Binary search in a sorted array.

use super::raw::Raw;
use super::sort::key::{self, Family};
use super::spread::Spread;
use super::stored::Stored;
use super::types::{is_float, is_signed, promote, wide};
use super::{Array, ArrayElement, Order, Scalar};
use crate::library::{File, Programs};
use crate::{Arg, Result, ScalarType, args};

const SEARCHSORTED: File = File { name: "searchsorted.cl", text: include_str!("searchsorted.cl") };

/// Where a value goes among the elements that equal it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// Before them.
    #[default]
    Left,
    /// After them.
    Right,
}

impl<T: ArrayElement> Array<T> {
    /// For each of `values`, the index at which it would go into this array, which is sorted in
    /// ascending [`Order`]. If it is not, the indices are in `0..=len` and mean nothing.
    pub fn searchsorted(&self, values: &Self, side: Side) -> Result<Array<i64>> {
        searchsorted(&self.raw, &values.raw, side).map(Array::from_raw)
    }
}

fn searchsorted(array: &Raw, values: &Raw, side: Side) -> Result<Raw> {
    static PROGRAMS: Programs<(Family, Spread)> = Programs::new();
    array.check().and(values.check()).and(array.require_same_device(values))?;
    let (device, ty) = (array.device(), promote(array.ty, values.ty));
    if is_float(ty) && !is_float(array.ty) && !is_float(values.ty) {
        return across_signs(array, values, side);
    }
    let stored = |raw: &Raw| if raw.ty == ty { raw.stored() } else { raw.cast(ty)?.stored() };
    let (sorted, values) = (stored(array)?, stored(values)?);
    let places = Stored::uninitialised(&array.queue, ScalarType::I64, values.len)?;
    let (family, spread) = (Family::of(ty), Spread::choose(device, 1));
    let program = PROGRAMS.get(device, &(family, spread), || {
        // SAFETY: `low + left` never exceeds `len`, whatever the order of the elements.
        unsafe { spread.declare(family.recipe()).file(SEARCHSORTED).unchecked() }
    })?;
    let ([elements, start], [wanted, wanted_start]) = (sorted.arguments(), values.arguments());
    let (flip, takes_equal) = (key::flip(ty, Order::Ascending), u32::from(side == Side::Right));
    let output = Arg::untyped(&places.buffer);
    let arguments = args![
        elements,
        start,
        sorted.len,
        wanted,
        wanted_start,
        values.len,
        flip,
        takes_equal,
        output
    ];
    let steps = sorted.len.max(2).ilog2() as usize;
    array.queue.launch(
        &program.kernels()[0],
        spread.grid(device, values.len, 8 * steps),
        arguments,
    )?;
    Ok(Raw::new(&array.queue, places))
}

/// For a `u64` and a signed integer, which only a double would hold both of, and not exactly.
fn across_signs(array: &Raw, values: &Raw, side: Side) -> Result<Raw> {
    let values = Array::<Scalar>::from_raw(values.clone()).on(&array.queue)?;
    let (is_out_of_reach, end) = match is_signed(array.ty) {
        true => (values.greater(i64::MAX), array.len as i64),
        false => (values.less(0), 0),
    };
    let places = Array::from_raw(searchsorted(array, &values.raw.cast(wide(array.ty))?, side)?);
    places.assign(is_out_of_reach.select::<i64>(end, &places))?;
    Ok(places.raw)
}
