//! The types of an array's elements, known when compiling or at run time.

use std::fmt;

use ferry_runtime::support::{error, invalid, reinterpret};

use super::types::{is_float, require_array_type};
use crate::{Arg, Buffer, Element, ErrorKind, Result, ScalarType};

/// What an [`Array`](super::Array) holds: a [`Number`], or [`Scalar`] for any one of them.
pub trait ArrayElement:
    sealed::Sealed + Copy + Into<Scalar> + PartialEq + fmt::Debug + Send + Sync + 'static
{
    /// The type of a sum: integers widen to 64 bits.
    type Wide: ArrayElement;
    /// The type of a maths function: `f32` where that holds every value, and else `f64`.
    type Float: ArrayElement;
    /// The type of a mean or a true division: `f64`, except for `f32`.
    type Quotient: ArrayElement;
}

/// An integer of 8 to 64 bits, `f32` or `f64`.
pub trait Number: ArrayElement + Element {
    /// Its name at run time.
    const NUMBER_TYPE: ScalarType;
}

mod sealed {
    use super::{Buffer, Result, Scalar, ScalarType};

    /// A bound on `ArrayElement` brings these into reach, but they are no part of the API.
    pub trait Sealed: Sized {
        /// `None` where it is known only at run time.
        #[doc(hidden)]
        const SCALAR_TYPE: Option<ScalarType>;

        /// Converts as `as` does.
        #[doc(hidden)]
        fn from_scalar(scalar: Scalar) -> Self;

        /// Waits for all of a buffer's elements, which have the type `ty`.
        #[doc(hidden)]
        fn read(from: &Buffer<u8>, ty: ScalarType, to: &mut [Self]) -> Result<()>;

        /// As `read`.
        #[doc(hidden)]
        fn to_vec(from: &Buffer<u8>, ty: ScalarType) -> Result<Vec<Self>>;
    }
}

macro_rules! numbers {
    ($($variant:ident $rust:ident: $wide:ident $float:ident $quotient:ident,)*) => {
        /// A number whose type is known at run time.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Scalar {
            $(#[doc = concat!("An `", stringify!($rust), "`.")] $variant($rust),)*
        }

        impl Scalar {
            /// Its type.
            pub fn scalar_type(self) -> ScalarType {
                match self {
                    $(Self::$variant(_) => ScalarType::$variant,)*
                }
            }

            /// Converts as `as` does. `ty` is one of the ten.
            pub(crate) fn cast(self, ty: ScalarType) -> Self {
                match ty {
                    $(ScalarType::$variant => Self::$variant(self.to()),)*
                    _ => unreachable!("no array holds {}", ty.name()),
                }
            }

            /// The number whose bytes are the low ones of `bits`.
            pub(crate) fn from_bits(ty: ScalarType, bits: u64) -> Self {
                let bytes = bits.to_le_bytes();
                match ty {
                    $(ScalarType::$variant => {
                        Self::$variant($rust::from_le_bytes(std::array::from_fn(|i| bytes[i])))
                    })*
                    _ => unreachable!("no array holds {}", ty.name()),
                }
            }

            /// Its bytes, padded with zeros.
            pub(crate) fn bits(self) -> u64 {
                let mut bytes = [0; 8];
                match self {
                    $(Self::$variant(number) => {
                        bytes[..size_of::<$rust>()].copy_from_slice(&number.to_le_bytes());
                    })*
                }
                u64::from_le_bytes(bytes)
            }
        }

        /// The shortest text that reads back to the same number.
        impl fmt::Display for Scalar {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$variant(number) => fmt::Debug::fmt(number, f),)*
                }
            }
        }

        impl From<Scalar> for Arg<'_> {
            fn from(scalar: Scalar) -> Self {
                match scalar {
                    $(Scalar::$variant(number) => number.into(),)*
                }
            }
        }

        $(
            impl From<$rust> for Scalar {
                fn from(number: $rust) -> Self {
                    Self::$variant(number)
                }
            }

            impl Number for $rust {
                const NUMBER_TYPE: ScalarType = ScalarType::$variant;
            }

            impl ArrayElement for $rust {
                type Wide = $wide;
                type Float = $float;
                type Quotient = $quotient;
            }

            impl sealed::Sealed for $rust {
                const SCALAR_TYPE: Option<ScalarType> = Some(ScalarType::$variant);

                fn from_scalar(scalar: Scalar) -> Self {
                    match scalar {
                        Scalar::F32(number) => number as Self,
                        Scalar::F64(number) => number as Self,
                        _ => scalar.integer().unwrap_or_default() as Self,
                    }
                }

                fn read(from: &Buffer<u8>, _: ScalarType, to: &mut [Self]) -> Result<()> {
                    reinterpret(from).read(0, to)
                }

                fn to_vec(from: &Buffer<u8>, _: ScalarType) -> Result<Vec<Self>> {
                    reinterpret(from).to_vec()
                }
            }
        )*
    };
}

numbers! {
    I8 i8: i64 f32 f64,
    U8 u8: u64 f32 f64,
    I16 i16: i64 f32 f64,
    U16 u16: u64 f32 f64,
    I32 i32: i64 f64 f64,
    U32 u32: u64 f64 f64,
    I64 i64: i64 f64 f64,
    U64 u64: u64 f64 f64,
    F32 f32: f32 f32 f32,
    F64 f64: f64 f64 f64,
}

impl Scalar {
    /// Converts it as Rust's `as` does.
    pub fn to<N: Number>(self) -> N {
        N::from_scalar(self)
    }

    /// Its value, if its type is an integer's.
    pub fn integer(self) -> Option<i128> {
        Some(match self {
            Self::I8(number) => number.into(),
            Self::U8(number) => number.into(),
            Self::I16(number) => number.into(),
            Self::U16(number) => number.into(),
            Self::I32(number) => number.into(),
            Self::U32(number) => number.into(),
            Self::I64(number) => number.into(),
            Self::U64(number) => number.into(),
            Self::F32(_) | Self::F64(_) => return None,
        })
    }

    /// The same value in another type. A float is rounded, and loses its fraction to an integer
    /// type; a value that an integer type cannot hold is an error.
    pub fn convert(self, ty: ScalarType) -> Result<Self> {
        require_array_type(ty)?;
        let (converted, float) = (self.cast(ty), self.to::<f64>());
        let whole = self.integer().or((!float.is_nan()).then_some(float as i128));
        if is_float(ty) || converted.integer() == whole {
            return Ok(converted);
        }
        Err(error(ErrorKind::Overflow, format!("{} cannot hold the value {self}", ty.name())))
    }

    /// The number of type `ty` that has these bytes, as an array holds them.
    pub fn from_bytes(ty: ScalarType, bytes: &[u8]) -> Result<Self> {
        require_array_type(ty)?;
        if bytes.len() != ty.bytes() {
            return Err(invalid(format!("{} bytes are not one {}", bytes.len(), ty.name())));
        }
        Ok(Self::from_bits(ty, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))))
    }

    /// Its bytes, as an array holds them.
    pub fn to_bytes(self) -> Vec<u8> {
        self.bits().to_le_bytes()[..self.scalar_type().bytes()].to_vec()
    }

    pub(crate) fn zero(ty: ScalarType) -> Self {
        Self::from_bits(ty, 0)
    }
}

impl ArrayElement for Scalar {
    type Wide = Self;
    type Float = Self;
    type Quotient = Self;
}

impl sealed::Sealed for Scalar {
    const SCALAR_TYPE: Option<ScalarType> = None;

    fn from_scalar(scalar: Scalar) -> Self {
        scalar
    }

    fn read(from: &Buffer<u8>, ty: ScalarType, to: &mut [Self]) -> Result<()> {
        for (scalar, bytes) in to.iter_mut().zip(from.to_vec()?.chunks(ty.bytes())) {
            *scalar = Self::from_bytes(ty, bytes)?;
        }
        Ok(())
    }

    fn to_vec(from: &Buffer<u8>, ty: ScalarType) -> Result<Vec<Self>> {
        let (len, mut scalars) = (from.len() / ty.bytes(), Vec::new());
        scalars.try_reserve_exact(len).map_err(|_| {
            let message = format!("out of memory: the host has no room for {len} scalars");
            error(ErrorKind::OutOfMemory, message)
        })?;
        scalars.resize(len, Self::zero(ty));
        Self::read(from, ty, &mut scalars).map(|()| scalars)
    }
}
