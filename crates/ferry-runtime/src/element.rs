//! The types that pass between the host and a kernel.

use std::fmt;

use ferry_ir::Scalar;

/// One of OpenCL C's scalar types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScalarType {
    /// `char`
    I8,
    /// `uchar`
    U8,
    /// `short`
    I16,
    /// `ushort`
    U16,
    /// `int`
    I32,
    /// `uint`
    U32,
    /// `long`
    I64,
    /// `ulong`
    U64,
    /// `half`, for storage only. A buffer of `u16` holds its bits.
    F16,
    /// `float`
    F32,
    /// `double`
    F64,
}

impl ScalarType {
    /// The name in OpenCL C.
    pub fn name(self) -> &'static str {
        if self == Self::F16 { "half" } else { self.stored_as().name() }
    }

    /// The size in bytes.
    #[inline]
    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub(crate) fn stored_as(self) -> Scalar {
        match self {
            Self::I8 => Scalar::I8,
            Self::U8 => Scalar::U8,
            Self::I16 => Scalar::I16,
            Self::U16 | Self::F16 => Scalar::U16,
            Self::I32 => Scalar::I32,
            Self::U32 => Scalar::U32,
            Self::I64 => Scalar::I64,
            Self::U64 => Scalar::U64,
            Self::F32 => Scalar::F32,
            Self::F64 => Scalar::F64,
        }
    }

    pub(crate) fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::I8 => Self::I8,
            Scalar::U8 | Scalar::Bool => Self::U8,
            Scalar::I16 => Self::I16,
            Scalar::U16 => Self::U16,
            Scalar::I32 => Self::I32,
            Scalar::U32 => Self::U32,
            Scalar::I64 => Self::I64,
            Scalar::U64 => Self::U64,
            Scalar::F32 => Self::F32,
            Scalar::F64 => Self::F64,
        }
    }
}

/// The type of a value, or of a buffer's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataType {
    /// A scalar (one lane) or a vector. Three lanes take the room of four.
    Number {
        /// The type of each lane.
        scalar: ScalarType,
        /// How many lanes.
        lanes: u8,
    },
    /// A struct, a union or an array, of which only the size is compared.
    Opaque {
        /// Its size, padding included.
        bytes: usize,
    },
    /// What a `void *` points to: bytes of any type.
    Void,
}

impl DataType {
    /// The distance between two elements of a buffer.
    pub fn bytes(self) -> usize {
        match self {
            Self::Number { scalar, lanes } => {
                scalar.bytes() * usize::from(lanes).next_power_of_two()
            }
            Self::Opaque { bytes } => bytes,
            Self::Void => 1,
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number { scalar, lanes: 1 } => f.write_str(scalar.name()),
            Self::Number { scalar, lanes } => write!(f, "{}{lanes}", scalar.name()),
            Self::Opaque { bytes } => write!(f, "a type of {bytes} bytes"),
            Self::Void => f.write_str("void"),
        }
    }
}

/// A type that a [`Buffer`](crate::Buffer) can hold: a number, an array of elements (`[f32; 4]` is
/// `float4`, and also `float3` with its padding), or a struct of your own.
///
/// # Safety
/// Every bit pattern must be a valid value, and the type must have no hidden padding: make it
/// `#[repr(C)]`, and write out the padding that OpenCL C's layout has as fields.
pub unsafe trait Element: Copy + Send + Sync + 'static {
    /// What a kernel's parameter is checked against.
    const TYPE: DataType = DataType::Opaque { bytes: size_of::<Self>() };
}

macro_rules! scalar_elements {
    ($($rust:ty => $scalar:ident,)*) => {$(
        // SAFETY: a primitive number has no padding and no invalid values.
        unsafe impl Element for $rust {
            const TYPE: DataType = DataType::Number { scalar: ScalarType::$scalar, lanes: 1 };
        }
    )*};
}

scalar_elements! {
    i8 => I8, u8 => U8, i16 => I16, u16 => U16, i32 => I32, u32 => U32, i64 => I64, u64 => U64,
    f32 => F32, f64 => F64,
}

// SAFETY: an array adds no padding to its elements.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const TYPE: DataType = match (T::TYPE, N) {
        (DataType::Number { scalar, lanes: 1 }, 1 | 2 | 4 | 8 | 16) => {
            DataType::Number { scalar, lanes: N as u8 }
        }
        _ => DataType::Opaque { bytes: size_of::<Self>() },
    };
}

pub(crate) fn as_bytes<T: Element>(elements: &[T]) -> &[u8] {
    // SAFETY: an `Element` has no padding, so all of these bytes are initialised.
    unsafe { std::slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) }
}

/// # Safety
/// Only initialised bytes are written to it.
pub(crate) unsafe fn as_bytes_mut<T: Element>(elements: &mut [T]) -> &mut ferry_hal::Blank {
    // SAFETY: it is the same memory, and any initialised bytes make a valid `Element`.
    unsafe { std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) }
}

pub(crate) fn zeroed<T: Element>() -> T {
    // SAFETY: every bit pattern is a valid `Element`.
    unsafe { std::mem::zeroed() }
}
