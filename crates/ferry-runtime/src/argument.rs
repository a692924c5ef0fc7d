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

/// It allocates nothing for the arguments of most kernels, hidden ones included.
pub(crate) type PerArgument<T> = SmallVec<[T; 20]>;

/// An argument that has been checked.
pub(crate) enum Bound<'a> {
    /// A value that is so many of these bytes.
    Number([u8; 8], usize),
    /// One of over eight bytes.
    Value(Box<[u8]>),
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
    #[inline]
    fn value(bytes: &[u8]) -> Self {
        match bytes.len() {
            len @ ..=8 => Self::Number(first_word(bytes).to_le_bytes(), len),
            _ => Self::Value(bytes.into()),
        }
    }

    /// For a launch that outlasts its call.
    pub fn to_owned(&self) -> Bound<'static> {
        match *self {
            Self::Number(word, bytes) => Bound::Number(word, bytes),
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
    #[inline]
    pub fn measure(&self) -> u64 {
        match self {
            Self::Number(word, _) => u64::from_le_bytes(*word),
            Self::Value(bytes) => first_word(bytes),
            Self::Buffer { bytes, .. } | Self::Local(bytes) => *bytes,
            Self::Null => 0,
        }
    }

    pub fn view_start(&self) -> u64 {
        if let Self::Buffer { start, .. } = self { *start } else { 0 }
    }

    #[inline]
    pub fn as_argument(&self) -> ferry_hal::Argument<'_> {
        match self {
            Self::Number(word, bytes) => ferry_hal::Argument::Value(&word[..*bytes]),
            Self::Value(bytes) => ferry_hal::Argument::Value(bytes),
            Self::Buffer { block, end, .. } => {
                ferry_hal::Argument::Buffer { memory: &block.memory, bytes: *end }
            }
            Self::Local(bytes) => ferry_hal::Argument::Local(*bytes),
            Self::Null => ferry_hal::Argument::Null,
        }
    }
}

fn first_word(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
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

    /// Checks it, and adds it to `bound`. Building it in place spares a launch some copies.
    pub(crate) fn bind<'s>(
        &'s self,
        parameter: &Parameter,
        device: Option<&Device>,
        bound: &mut PerArgument<Bound<'s>>,
    ) -> Result<()> {
        let wanted = parameter.data_type();
        let refuse = |why: String| refusal(parameter, &why);
        match (parameter.kind(), &self.0) {
            (_, Given::Owned(Err(error), _)) => return Err(error.clone()),
            (ParameterKind::Value, Given::Scalar(number))
                if wanted
                    == (DataType::Number { scalar: ScalarType::of(number.scalar), lanes: 1 }) =>
            {
                bound.push(Bound::Number(number.bits.to_le_bytes(), wanted.bytes()));
            }
            (ParameterKind::Value, Given::Scalar(number)) => {
                bound.push(Bound::value(&encode(&[*number], wanted).map_err(refuse)?));
            }
            (ParameterKind::Value, Given::Vector(numbers)) => {
                bound.push(Bound::value(&encode(numbers, wanted).map_err(refuse)?));
            }
            (ParameterKind::Value, &Given::Bytes(bytes, given)) => {
                if bytes.len() != wanted.bytes() {
                    let why = format!("takes {} bytes, and got {}", wanted.bytes(), bytes.len());
                    return Err(refuse(why));
                }
                require_compatible(given, parameter, "a value")?;
                bound.push(Bound::value(bytes));
            }
            (ParameterKind::Buffer, Given::Buffer(view, given)) => {
                bind_view(view, *given, parameter, device, bound)?;
            }
            (ParameterKind::Buffer, Given::Owned(Ok(view), given)) => {
                bind_view(view, *given, parameter, device, bound)?;
            }
            (ParameterKind::Buffer, Given::Null) => bound.push(Bound::Null),
            (ParameterKind::Local, Given::Local(0)) => {
                return Err(refusal(parameter, "needs at least one element"));
            }
            (ParameterKind::Local, &Given::Local(elements)) => {
                bound.push(Bound::Local((elements as u64).saturating_mul(wanted.bytes() as u64)));
            }
            (kind, _) => {
                let takes = match kind {
                    ParameterKind::Value => "a value",
                    ParameterKind::Buffer => "a buffer",
                    ParameterKind::Local => "local memory",
                };
                return Err(refuse(format!("takes {takes}, and got {self:?}")));
            }
        }
        Ok(())
    }
}

#[cold]
fn refusal(parameter: &Parameter, why: &str) -> Error {
    Error::invalid(format!("parameter `{parameter}` {why}"))
}

/// The bytes of an argument for a parameter that takes a value, on any device.
pub fn value_bytes(arg: &Arg<'_>, parameter: &Parameter) -> Result<Vec<u8>> {
    let mut bound = PerArgument::new();
    arg.bind(parameter, None, &mut bound)?;
    match bound[0].as_argument() {
        ferry_hal::Argument::Value(bytes) => Ok(bytes.to_vec()),
        _ => Err(refusal(parameter, "takes elements from the host")),
    }
}

/// The bytes of a buffer of these elements, if the parameter can take one.
pub fn buffer_bytes<'a, T: Element>(elements: &'a [T], parameter: &Parameter) -> Result<&'a [u8]> {
    if parameter.kind() != ParameterKind::Buffer {
        return Err(refusal(parameter, "takes a value, and got a buffer"));
    }
    require_compatible(T::TYPE, parameter, "a buffer")?;
    Ok(as_bytes(elements))
}

fn bind_view<'a>(
    view: &'a View,
    given: DataType,
    parameter: &Parameter,
    device: Option<&Device>,
    bound: &mut PerArgument<Bound<'a>>,
) -> Result<()> {
    let (&View { ref storage, offset, bytes }, each) = (view, parameter.data_type().bytes() as u64);
    let device = device.unwrap_or(&storage.device);
    device.require_own(&storage.device, format_args!("`{}`", parameter.name()))?;
    require_compatible(given, parameter, "a buffer")?;
    let misfit = |got| refusal(parameter, &format!("has elements of {each} bytes, and got {got}"));
    if bytes == 0 {
        bound.push(Bound::Null);
        return Ok(());
    }
    if bytes % each != 0 {
        return Err(misfit(format!("{bytes} bytes in all")));
    }
    if offset % each != 0 {
        return Err(misfit(format!("a view that starts at byte {offset} of its buffer")));
    }
    let (block, read_only) = (Cow::Borrowed(&storage.block), parameter.is_read_only());
    if !read_only {
        storage.deferred.settle();
    }
    bound.push(Bound::Buffer {
        block,
        bytes,
        start: offset / each,
        end: offset + bytes,
        read_only,
    });
    Ok(())
}

/// Scalars may fill vectors of the same scalar, except 3-vectors, whose padding they would not have.
fn require_compatible(given: DataType, parameter: &Parameter, what: &str) -> Result<()> {
    let wanted = parameter.data_type();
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
    Err(refusal(parameter, &format!("cannot take {what} of {given}{hint}")))
}

fn encode(
    numbers: &[Literal],
    wanted: DataType,
) -> std::result::Result<SmallVec<[u8; 16]>, String> {
    let DataType::Number { scalar, lanes } = wanted else {
        return Err("takes a struct, and got a number".to_owned());
    };
    if numbers.len() != usize::from(lanes) && (lanes, numbers.len()) != (3, 4) {
        return Err(format!("takes {lanes} number(s), and got {}", numbers.len()));
    }
    let mut bytes: SmallVec<_> = smallvec![0; wanted.bytes()];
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
            #[inline]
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
