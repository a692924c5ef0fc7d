//! Views, copies, and moves of elements within and between arrays.

use std::ops::{Range, RangeBounds};

use ferry_runtime::support::{bounds, invalid};

use super::making::constant;
use super::operand::Value;
use super::raw::Raw;
use super::stored::Stored;
use super::types::promote;
use super::{Array, ArrayElement, Operand, Place, Scalar, exchange, map};
use crate::{Queue, Result};

impl<T: ArrayElement> Array<T> {
    /// A range of it, which shares its elements. A lazy array is evaluated.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.raw.view(bounds(&range, self.len())).map(Self::from_raw)
    }

    /// A new array with the same values.
    pub fn copy(&self) -> Result<Self> {
        self.copy_to(self.queue())
    }

    /// A new array with the same values, on any device or queue.
    pub fn copy_to(&self, place: &impl Place) -> Result<Self> {
        self.raw.copy_to(&place.queue()?).map(Self::from_raw)
    }

    /// A new array of `len` elements: as many of these as fit, and then `padding`.
    pub fn resized(&self, len: usize, padding: T) -> Result<Self> {
        self.raw.resized(len, padding.into()).map(Self::from_raw)
    }

    /// A new array with the elements of each part in turn, on the first one's queue.
    pub fn concatenate(parts: &[&Self]) -> Result<Self> {
        concatenate(&parts.iter().map(|part| &part.raw).collect::<Vec<_>>()).map(Self::from_raw)
    }

    /// Sets every element.
    pub fn fill(&self, value: T) -> Result<()> {
        self.raw.fill(value.into())
    }

    /// Overwrites the elements with a number, or with an array of as many or of one, as if that were
    /// copied first. Where the types are known only at run time, an array is [cast](Self::cast)
    /// and a number is [converted](Scalar::convert).
    ///
    /// An expression of this very array is computed in place if it is passed by value.
    pub fn assign(&self, value: impl Into<Operand<T>>) -> Result<()> {
        match value.into().0 {
            Value::Array(array) => self.raw.assign(array),
            Value::Strong(number) | Value::Weak(number) => self.raw.fill(number),
        }
    }

    /// Copies a range to index `start` on. The two may overlap.
    pub fn copy_within(&self, range: impl RangeBounds<usize>, start: usize) -> Result<()> {
        let from = self.raw.view(bounds(&range, self.len()))?;
        self.raw.view_of(start, from.len)?.assign(from)
    }

    /// Exchanges two elements.
    pub fn swap(&self, a: usize, b: usize) -> Result<()> {
        self.raw.require_index(a)?;
        self.raw.require_index(b)?;
        self.swap_ranges(a..a + 1, b)
    }

    /// Exchanges a range with as many elements from index `start` on. The two cannot overlap,
    /// unless they are the same.
    pub fn swap_ranges(&self, range: impl RangeBounds<usize>, start: usize) -> Result<()> {
        let one = self.raw.view(bounds(&range, self.len()))?;
        let (one, other) = (one.stored()?, self.raw.view_of(start, one.len)?.stored()?);
        if one.coincides(&other) {
            return Ok(());
        }
        if one.overlaps(&other) {
            return Err(invalid("ranges that overlap cannot be swapped"));
        }
        exchange::swap(self.queue(), &one, &other)
    }

    /// Reverses it in place.
    pub fn reverse(&self) -> Result<()> {
        exchange::reverse(self.queue(), &self.raw.stored()?)
    }

    /// Moves each element `by` places toward the end, in place. Those that pass an end come in at
    /// the other, as in `numpy.roll`.
    pub fn rotate(&self, by: i64) -> Result<()> {
        exchange::rotate(self.queue(), &self.raw.stored()?, by)
    }
}

impl Raw {
    fn view(&self, Range { start, end }: Range<u128>) -> Result<Self> {
        self.check()?;
        let len = self.len;
        if start > end || end > len as u128 {
            return Err(invalid(format!(
                "{start}..{end} is no range of an array of {len} elements"
            )));
        }
        let range = Range { start: start as usize, end: end as usize };
        Ok(Self::new(&self.queue, self.stored()?.view(range)))
    }

    fn view_of(&self, start: usize, len: usize) -> Result<Self> {
        self.view(start as u128..start as u128 + len as u128)
    }

    fn fill(&self, value: Scalar) -> Result<()> {
        self.check()?;
        let source = constant(self.len, value.convert(self.ty)?);
        map::write(&self.queue, &source, &self.stored()?)
    }

    fn copy_to(&self, queue: &Queue) -> Result<Self> {
        if queue.device() == self.device() {
            return Ok(Self::new(queue, self.read(|source| map::evaluate(queue, source))?));
        }
        let from = self.stored()?;
        let to = Stored::uninitialised(queue, self.ty, self.len)?;
        queue.copy(&from.buffer, from.byte_range(), &to.buffer, 0)?;
        Ok(Self::new(queue, to))
    }

    fn resized(&self, len: usize, padding: Scalar) -> Result<Self> {
        let kept = self.view_of(0, len.min(self.len))?;
        let resized = Self::new(&self.queue, Stored::uninitialised(&self.queue, self.ty, len)?);
        resized.view_of(kept.len, len - kept.len)?.fill(padding)?;
        resized.view_of(0, kept.len)?.assign(kept)?;
        Ok(resized)
    }
}

fn concatenate(parts: &[&Raw]) -> Result<Raw> {
    let first = parts.first().ok_or_else(|| invalid("there are no arrays to concatenate"))?;
    parts
        .iter()
        .try_for_each(|part| part.check().and_then(|()| first.require_same_device(part)))?;
    let ty = parts.iter().map(|part| part.ty).fold(first.ty, promote);
    let len = parts.iter().map(|part| part.len).fold(0, usize::saturating_add);
    let whole = Raw::new(&first.queue, Stored::uninitialised(&first.queue, ty, len)?);
    let mut start = 0;
    for &part in parts {
        whole.view_of(start, part.len)?.assign(part.clone())?;
        start += part.len;
    }
    Ok(whole)
}
