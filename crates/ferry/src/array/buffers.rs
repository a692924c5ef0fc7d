//! Arrays as buffers, and buffers as arrays. Nothing is copied.

use ferry_runtime::support::{self, invalid};

use super::raw::Raw;
use super::stored::Stored;
use super::types::require_supported;
use super::{Array, ArrayElement, Number};
use crate::{Arg, Buffer, Result, ScalarType};

impl<N: Number> Array<N> {
    /// An array that shares a buffer's memory, on its device's default queue.
    pub fn from_buffer(buffer: &Buffer<N>) -> Result<Self> {
        Array::from_byte_buffer(&support::reinterpret(buffer), N::NUMBER_TYPE)?.typed()
    }

    /// A buffer that shares its memory.
    pub fn to_buffer(&self) -> Result<Buffer<N>> {
        Ok(support::reinterpret(&self.raw.stored()?.bytes()?))
    }
}

impl Array {
    /// As [`from_buffer`](Array::from_buffer), for bytes that hold elements of type `ty`.
    pub fn from_byte_buffer(bytes: &Buffer<u8>, ty: ScalarType) -> Result<Self> {
        require_supported(bytes.device(), ty)?;
        let ((whole, offset), count, size) = (support::whole(bytes), bytes.len(), ty.bytes());
        if !offset.is_multiple_of(size) || !count.is_multiple_of(size) {
            let name = ty.name();
            return Err(invalid(format!(
                "{count} bytes from byte {offset} on are no array of {name}"
            )));
        }
        // A kernel takes only a whole number of elements.
        let buffer = whole.view(0..whole.len() / size * size)?;
        let stored = Stored { buffer, start: offset / size, len: count / size, ty };
        Ok(Self::from_raw(Raw::new(&bytes.device().default_queue()?, stored)))
    }

    /// As [`to_buffer`](Array::to_buffer), whatever its type.
    pub fn to_byte_buffer(&self) -> Result<Buffer<u8>> {
        self.raw.stored()?.bytes()
    }
}

/// A lazy array is evaluated. The launch returns an error that the array carries.
impl<T: ArrayElement> From<&Array<T>> for Arg<'_> {
    fn from(array: &Array<T>) -> Self {
        support::owning_argument(array.raw.stored().and_then(|stored| stored.bytes()), array.raw.ty)
    }
}
