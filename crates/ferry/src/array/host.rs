//! Arrays from and to the host's memory.

use ferry_runtime::support::{self, invalid};

use super::raw::Raw;
use super::stored::Stored;
use super::{Array, ArrayElement, Number, Place};
use crate::{Buffer, Download, Result, ScalarType};

impl<N: Number> Array<N> {
    /// An array with a copy of `elements`.
    pub fn from_slice(place: &impl Place, elements: &[N]) -> Result<Self> {
        let queue = place.queue()?;
        let upload = |_| Ok(support::reinterpret(&Buffer::from_slice(queue.device(), elements)?));
        let stored = Stored::allocate(queue.device(), N::NUMBER_TYPE, elements.len(), upload)?;
        Ok(Self::from_raw(Raw::new(&queue, stored)))
    }

    /// Starts copying the elements to the host, without waiting.
    pub fn download(&self) -> Result<Download<N>> {
        self.queue().download(&self.to_buffer()?, 0..self.len())
    }

    /// Waits for the work that uses it, and overwrites it with as many elements.
    pub fn write(&self, elements: &[N]) -> Result<()> {
        let stored = self.raw.stored()?;
        require_room(stored.len, elements.len(), "elements")?;
        support::reinterpret(&stored.buffer).write(stored.start, elements)
    }
}

impl Array {
    /// An array with a copy of the elements of type `ty` that these bytes hold.
    pub fn from_bytes(place: &impl Place, ty: ScalarType, bytes: &[u8]) -> Result<Self> {
        let (queue, count) = (place.queue()?, bytes.len());
        if !count.is_multiple_of(ty.bytes()) {
            return Err(invalid(format!("{count} bytes are no whole number of {}", ty.name())));
        }
        let upload = |_| Buffer::from_slice(queue.device(), bytes);
        let stored = Stored::allocate(queue.device(), ty, count / ty.bytes(), upload)?;
        Ok(Self::from_raw(Raw::new(&queue, stored)))
    }

    /// As [`read`](Self::read), into the elements' bytes.
    pub fn read_bytes(&self, bytes: &mut [u8]) -> Result<()> {
        let stored = self.raw.awaited()?;
        require_room(stored.byte_range().len(), bytes.len(), "bytes")?;
        stored.buffer.read(stored.byte_range().start, bytes)
    }

    /// As [`write`](Array::write), from the elements' bytes.
    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        let stored = self.raw.stored()?;
        require_room(stored.byte_range().len(), bytes.len(), "bytes")?;
        stored.buffer.write(stored.byte_range().start, bytes)
    }
}

impl<T: ArrayElement> Array<T> {
    /// Waits for the elements.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        T::to_vec(&self.raw.awaited()?.bytes()?, self.raw.ty)
    }

    /// Waits for the elements, and puts them in a slice of the same length.
    pub fn read(&self, elements: &mut [T]) -> Result<()> {
        let stored = self.raw.awaited()?;
        require_room(stored.len, elements.len(), "elements")?;
        stored.read(0, elements)
    }

    /// Waits for one element.
    pub fn get(&self, index: usize) -> Result<T> {
        self.raw.require_index(index)?;
        self.raw.awaited()?.read_scalar(index).map(T::from_scalar)
    }

    /// Changes one element, without waiting. A `Scalar` is [converted](super::Scalar::convert).
    pub fn set(&self, index: usize, value: T) -> Result<()> {
        self.raw.require_index(index)?;
        let bytes = value.into().convert(self.raw.ty)?.to_bytes();
        let element = self.raw.stored()?.view(index..index + 1);
        self.queue().upload(&element.buffer, element.byte_range().start, bytes).map(drop)
    }
}

impl Raw {
    /// Its memory, for the host to read.
    fn awaited(&self) -> Result<Stored> {
        let stored = self.stored()?;
        support::hasten_writer(&stored.buffer, &self.queue).map(|()| stored)
    }

    pub fn require_index(&self, index: usize) -> Result<()> {
        self.check()?;
        if index < self.len {
            return Ok(());
        }
        Err(invalid(format!("index {index} is outside an array of {} elements", self.len)))
    }
}

fn require_room(own: usize, given: usize, unit: &str) -> Result<()> {
    if own == given {
        return Ok(());
    }
    Err(invalid(format!("the array has {own} {unit}, and the host's memory has {given}")))
}
