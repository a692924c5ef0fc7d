//! Arguments, and their check against a kernel's parameters.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use ferry_ir::{Literal, Scalar};
use smallvec::{SmallVec, smallvec};

use crate::buffer::{Buffer, View};
use crate::device::Device;
use crate::element::{DataType, Element, ScalarType, as_bytes};
use crate::error::{Error, Result};
use crate::memory::Block;
use crate::parameter::{Parameter, ParameterKind};

/// One argument of a launch. `args![...]` makes a list of them from
///
/// - numbers, and arrays of numbers for vectors, which are converted by value to the parameter's
///   type (a fraction or a value out of range is an error);
/// - `&buffer` or `&array`, whose element type must be the parameter's;
/// - `&value` of any [`Element`], for a struct;
/// - [`Arg::local`] and the other constructors here.
#[derive(Clone)]
pub struct Arg<'a>(Given<'a>);

#[derive(Clone)]
enum Given<'a> {
    Scalar(Literal),
    Vector(Vec<Literal>),
    Bytes(&'a [u8], DataType),
    Buffer(&'a View, DataType),
    /// The buffer of an array, or the reason why it has none.
    Owned(Result<View>, DataType),
    Local(usize),
    Null,
}

type ValueBytes = SmallVec<[u8; 16]>;

/// An argument that has been checked.
pub(crate) enum Bound<'a> {
    Value(ValueBytes),
    /// It has `bytes`, from element `start` of the block up to byte `end`.
    Buffer {
        block: Cow<'a, Arc<Block>>,
        bytes: u64,
        start: u64,
        end: u64,
        read_only: bool,
    },
    Local(u64),
    Null,
}

impl Bound<'_> {
    /// For a launch that outlasts its call.
    pub fn to_owned(&self) -> Bound<'static> {
        match *self {
            Self::Value(ref bytes) => Bound::Value(bytes.clone()),
            Self::Buffer { ref block, bytes, start, end, read_only } => {
                let block = Cow::Owned(Arc::clone(block));
                Bound::Buffer { block, bytes, start, end, read_only }
            }
            Self::Local(bytes) => Bound::Local(bytes),
            Self::Null => Bound::Null,
        }
    }

    /// The bytes that a pointer has, or the first eight of a value.
    pub fn measure(&self) -> u64 {
        match self {
            Self::Value(bytes) => {
                bytes.iter().take(8).rfold(0, |bits, &b| bits << 8 | u64::from(b))
            }
            Self::Buffer { bytes, .. } | Self::Local(bytes) => *bytes,
            Self::Null => 0,
        }
    }

    pub fn view_start(&self) -> u64 {
        if let Self::Buffer { start, .. } = self { *start } else { 0 }
    }

    pub fn as_argument(&self) -> ferry_hal::Argument<'_> {
        match self {
            Self::Value(bytes) => ferry_hal::Argument::Value(bytes),
            Self::Buffer { block, end, .. } => {
                ferry_hal::Argument::Buffer { memory: &block.memory, bytes: *end }
            }
            Self::Local(bytes) => ferry_hal::Argument::Local(*bytes),
            Self::Null => ferry_hal::Argument::Null,
        }
    }
}

impl<'a> Arg<'a> {
    /// Local memory for this many elements of the parameter's type.
    pub fn local(elements: usize) -> Self {
        Self(Given::Local(elements))
    }

    /// A null pointer in place of a buffer.
    pub fn null() -> Self {
        Self(Given::Null)
    }

    /// A value given as its bytes, of which only the number is checked.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self(Given::Bytes(bytes, DataType::Void))
    }

    /// A buffer whose bytes are taken as the parameter's type, whatever its own.
    pub fn untyped<T: Element>(buffer: &'a Buffer<T>) -> Self {
        Self(Given::Buffer(buffer.as_view(), DataType::Void))
    }

    pub(crate) fn owning(buffer: Result<Buffer<u8>>, element: DataType) -> Self {
        Self(Given::Owned(buffer.map(|buffer| buffer.as_view().clone()), element))
    }

    pub(crate) fn bind<'s>(
        &'s self,
        parameter: &Parameter,
        device: Option<&Device>,
    ) -> Result<Bound<'s>> {
        let wanted = parameter.data_type();
        let refuse = |why: String| Error::invalid(format!("parameter `{parameter}` {why}"));
        let bind_buffer = |view: &'s View, given| {
            let device = device.unwrap_or(&view.storage.device);
            device.require_own(&view.storage.device, format_args!("`{}`", parameter.name()))?;
            require_compatible(given, wanted, "a buffer").map_err(refuse)?;
            bind_view(view, parameter).map_err(refuse)
        };
        match (parameter.kind(), &self.0) {
            (_, Given::Owned(Err(error), _)) => Err(error.clone()),
            (ParameterKind::Value, Given::Scalar(number))
                if wanted
                    == (DataType::Number { scalar: ScalarType::of(number.scalar), lanes: 1 }) =>
            {
                let bytes = u128::from(number.bits).to_le_bytes();
                Ok(Bound::Value(SmallVec::from_buf_and_len(bytes, wanted.bytes())))
            }
            (ParameterKind::Value, Given::Scalar(number)) => {
                encode(&[*number], wanted).map(Bound::Value).map_err(refuse)
            }
            (ParameterKind::Value, Given::Vector(numbers)) => {
                encode(numbers, wanted).map(Bound::Value).map_err(refuse)
            }
            (ParameterKind::Value, &Given::Bytes(bytes, given)) => {
                if bytes.len() != wanted.bytes() {
                    let why = format!("takes {} bytes, and got {}", wanted.bytes(), bytes.len());
                    return Err(refuse(why));
                }
                require_compatible(given, wanted, "a value").map_err(refuse)?;
                Ok(Bound::Value(SmallVec::from_slice(bytes)))
            }
            (ParameterKind::Buffer, Given::Buffer(view, given)) => bind_buffer(view, *given),
            (ParameterKind::Buffer, Given::Owned(Ok(view), given)) => bind_buffer(view, *given),
            (ParameterKind::Buffer, Given::Null) => Ok(Bound::Null),
            (ParameterKind::Local, Given::Local(0)) => {
                Err(refuse("needs at least one element".to_owned()))
            }
            (ParameterKind::Local, &Given::Local(elements)) => {
                Ok(Bound::Local((elements as u64).saturating_mul(wanted.bytes() as u64)))
            }
            (kind, _) => {
                let takes = match kind {
                    ParameterKind::Value => "a value",
                    ParameterKind::Buffer => "a buffer",
                    ParameterKind::Local => "local memory",
                };
                Err(refuse(format!("takes {takes}, and got {self:?}")))
            }
        }
    }
}

/// The bytes of an argument for a parameter that takes a value, on any device.
pub fn value_bytes(arg: &Arg<'_>, parameter: &Parameter) -> Result<Vec<u8>> {
    match arg.bind(parameter, None)? {
        Bound::Value(bytes) => Ok(bytes.into_vec()),
        _ => Err(Error::invalid(format!("parameter `{parameter}` takes elements from the host"))),
    }
}

/// The bytes of a buffer of these elements, if the parameter can take one.
pub fn buffer_bytes<'a, T: Element>(elements: &'a [T], parameter: &Parameter) -> Result<&'a [u8]> {
    let refuse = |why: String| Error::invalid(format!("parameter `{parameter}` {why}"));
    if parameter.kind() != ParameterKind::Buffer {
        return Err(refuse("takes a value, and got a buffer".to_owned()));
    }
    require_compatible(T::TYPE, parameter.data_type(), "a buffer").map_err(refuse)?;
    Ok(as_bytes(elements))
}

fn bind_view<'a>(view: &'a View, parameter: &Parameter) -> std::result::Result<Bound<'a>, String> {
    let (&View { ref storage, offset, bytes }, each) = (view, parameter.data_type().bytes() as u64);
    if bytes == 0 {
        return Ok(Bound::Null);
    }
    if bytes % each != 0 {
        return Err(format!("has elements of {each} bytes, and got {bytes} bytes in all"));
    }
    if offset % each != 0 {
        let got = format!("a view that starts at byte {offset} of its buffer");
        return Err(format!("has elements of {each} bytes, and got {got}"));
    }
    let (block, read_only) = (Cow::Borrowed(&storage.block), parameter.is_read_only());
    if !read_only {
        storage.deferred.settle();
    }
    Ok(Bound::Buffer { block, bytes, start: offset / each, end: offset + bytes, read_only })
}

/// Scalars may fill vectors of the same scalar, except 3-vectors, whose padding they would not have.
fn require_compatible(
    given: DataType,
    wanted: DataType,
    what: &str,
) -> std::result::Result<(), String> {
    let compatible = match (given, wanted) {
        (DataType::Void, _) | (_, DataType::Void) => true,
        (DataType::Number { scalar: a, lanes: have }, DataType::Number { scalar: b, lanes }) => {
            a.stored_as() == b.stored_as() && (lanes != 3 || have == 4)
        }
        _ => given.bytes() == wanted.bytes(),
    };
    let hint = match wanted {
        _ if compatible => return Ok(()),
        DataType::Number { lanes: 3, .. } => "; a 3-vector takes the room of four lanes".to_owned(),
        DataType::Opaque { bytes } => format!("; its own type has {bytes} bytes"),
        _ => String::new(),
    };
    Err(format!("cannot take {what} of {given}{hint}"))
}

fn encode(numbers: &[Literal], wanted: DataType) -> std::result::Result<ValueBytes, String> {
    let DataType::Number { scalar, lanes } = wanted else {
        return Err("takes a struct, and got a number".to_owned());
    };
    if numbers.len() != usize::from(lanes) && (lanes, numbers.len()) != (3, 4) {
        return Err(format!("takes {lanes} number(s), and got {}", numbers.len()));
    }
    let mut bytes: ValueBytes = smallvec![0; wanted.bytes()];
    for (lane, &number) in bytes.chunks_mut(scalar.bytes()).zip(numbers) {
        let converted = by_value(number, scalar.stored_as())
            .ok_or_else(|| format!("cannot hold the value {number}"))?;
        lane.copy_from_slice(&converted.bits.to_le_bytes()[..lane.len()]);
    }
    Ok(bytes)
}

/// The same number in another type: exactly for an integer, and rounded for a float.
fn by_value(number: Literal, to: Scalar) -> Option<Literal> {
    if number.scalar == to {
        return Some(number);
    }
    let converted = number.convert(to);
    let is_same = match (number.as_float(), converted.as_float()) {
        (Some(before), Some(after)) => before.is_finite() == after.is_finite(),
        (Some(before), None) => {
            before.fract() == 0.0 && converted.as_integer() == Some(before as i128)
        }
        (None, Some(_)) => true,
        (None, None) => number.as_integer() == converted.as_integer(),
    };
    is_same.then_some(converted)
}

macro_rules! number_arguments {
    ($($rust:ty => $scalar:ident $bits:expr,)*) => {$(
        impl From<$rust> for Arg<'_> {
            fn from(number: $rust) -> Self {
                Self(Given::Scalar(Literal::from_bits(Scalar::$scalar, $bits(number) as u64)))
            }
        }

        impl<const N: usize> From<[$rust; N]> for Arg<'_> {
            fn from(lanes: [$rust; N]) -> Self {
                let literal = |lane| Literal::from_bits(Scalar::$scalar, $bits(lane) as u64);
                Self(Given::Vector(lanes.map(literal).to_vec()))
            }
        }
    )*};
}

number_arguments! {
    i8 => I8 i8::cast_unsigned, u8 => U8 u8::from,
    i16 => I16 i16::cast_unsigned, u16 => U16 u16::from,
    i32 => I32 i32::cast_unsigned, u32 => U32 u32::from,
    i64 => I64 i64::cast_unsigned, u64 => U64 u64::from, usize => U64 usize::from,
    f32 => F32 f32::to_bits, f64 => F64 f64::to_bits,
}

impl<'a, T: Element> From<&'a Buffer<T>> for Arg<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self(Given::Buffer(buffer.as_view(), T::TYPE))
    }
}

impl<'a, T: Element> From<&'a T> for Arg<'a> {
    fn from(value: &'a T) -> Self {
        Self(Given::Bytes(as_bytes(std::slice::from_ref(value)), T::TYPE))
    }
}

impl fmt::Debug for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Given::Scalar(number) => write!(f, "the number {number}"),
            Given::Vector(numbers) => write!(f, "{} numbers", numbers.len()),
            Given::Bytes(bytes, _) => write!(f, "a value of {} bytes", bytes.len()),
            Given::Buffer(view, _) => write!(f, "a buffer of {} bytes", view.bytes),
            Given::Owned(..) => f.write_str("an array"),
            Given::Local(elements) => write!(f, "{elements} elements of local memory"),
            Given::Null => f.write_str("a null pointer"),
        }
    }
}
