//! The distinct values of an array: a sort, and a filter.

use super::raw::Raw;
use super::stored::Stored;
use super::types::{is_float, unsigned};
use super::{Array, ArrayElement, Order, Scalar};
use crate::{Result, ScalarType};

impl<T: ArrayElement> Array<T> {
    /// Each value once, in rising order. All NaNs count as one value, which comes last.
    /// This waits, to learn how many values there are.
    pub fn unique(&self) -> Result<Self> {
        let (sorted, len) = (self.sorted(Order::Ascending)?, self.len());
        if len < 2 {
            return Ok(sorted);
        }
        let is_new = Stored::uninitialised(self.queue(), ScalarType::U8, len)?;
        let is_new = Array::<u8>::from_raw(Raw::new(self.queue(), is_new));
        is_new.view(..1)?.fill(1)?;
        is_new.view(1..)?.assign(neighbours_differ(&sorted.raw)?)?;
        sorted.filter(&is_new)
    }
}

/// Floats are compared as bits, since some devices take every subnormal for zero.
fn neighbours_differ(sorted: &Raw) -> Result<Array<u8>> {
    let (ty, bits_type) = (sorted.ty, unsigned(sorted.ty));
    let bits = Stored { ty: bits_type, ..sorted.stored()? };
    let bits: Array = Array::from_raw(Raw::new(&sorted.queue, bits));
    let (earlier, later) = (bits.view(..sorted.len - 1)?, bits.view(1..)?);
    let bits_differ = later.not_equal(&earlier);
    if !is_float(ty) {
        return Ok(bits_differ);
    }
    // A shift by 1 drops the sign.
    let infinity = Scalar::from_bits(bits_type, Scalar::F64(f64::INFINITY).cast(ty).bits() << 1);
    let (either, earlier) = ((&earlier | &later) << 1u8, &earlier << 1u8);
    Ok(bits_differ & either.not_equal(0u8) & earlier.less_equal(infinity))
}
