//! Elements that are in a device's memory.

use std::ops::Range;

use ferry_runtime::support::{self, error};

use super::types::require_supported;
use super::{ArrayElement, Scalar};
use crate::{Arg, Buffer, Device, ErrorKind, Queue, Result, ScalarType};

/// The widest access. Every buffer starts at a multiple of it.
pub const VECTOR_BYTES: usize = 16;

/// A range of a whole buffer, counted in elements.
#[derive(Clone)]
pub struct Stored {
    pub buffer: Buffer<u8>,
    pub start: usize,
    pub len: usize,
    pub ty: ScalarType,
}

impl Stored {
    /// For the queue's commands to fill.
    pub fn uninitialised(queue: &Queue, ty: ScalarType, len: usize) -> Result<Self> {
        Self::allocate(queue.device(), ty, len, |bytes| support::uninitialised(queue, bytes))
    }

    /// `make` gives a buffer of so many bytes.
    pub fn allocate(
        device: &Device,
        ty: ScalarType,
        len: usize,
        make: impl FnOnce(usize) -> Result<Buffer<u8>>,
    ) -> Result<Self> {
        require_supported(device, ty)?;
        let bytes = len.checked_mul(ty.bytes()).ok_or_else(|| {
            let message = format!("out of memory: no device holds {len} of {}", ty.name());
            error(ErrorKind::OutOfMemory, message)
        })?;
        Ok(Self { buffer: make(bytes)?, start: 0, len, ty })
    }

    /// For the parameters `global T *elements, index_t start`.
    pub fn arguments(&self) -> [Arg<'_>; 2] {
        [Arg::untyped(&self.buffer), self.start.into()]
    }

    /// Its place in the buffer.
    pub fn byte_range(&self) -> Range<usize> {
        self.start * self.ty.bytes()..(self.start + self.len) * self.ty.bytes()
    }

    pub fn shares_buffer(&self, other: &Self) -> bool {
        support::is_same_memory(&self.buffer, &other.buffer)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (mine, theirs) = (self.byte_range(), other.byte_range());
        self.shares_buffer(other) && mine.start.max(theirs.start) < mine.end.min(theirs.end)
    }

    /// Whether each element has the bytes of the other's element with the same index.
    pub fn coincides(&self, other: &Self) -> bool {
        self.shares_buffer(other)
            && self.len == other.len
            && self.byte_range() == other.byte_range()
    }

    /// The range must lie inside it.
    pub fn view(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        Self { start: self.start + range.start, len: range.len(), ..self.clone() }
    }

    /// Its part of the buffer.
    pub fn bytes(&self) -> Result<Buffer<u8>> {
        self.buffer.view(self.byte_range())
    }

    /// Waits for the elements from `index` on.
    pub fn read<T: ArrayElement>(&self, index: usize, to: &mut [T]) -> Result<()> {
        T::read(&self.view(index..index + to.len()).bytes()?, self.ty, to)
    }

    /// Waits for one element.
    pub fn read_scalar(&self, index: usize) -> Result<Scalar> {
        let mut scalar = [Scalar::zero(self.ty)];
        self.read(index, &mut scalar).map(|()| scalar[0])
    }
}
