//! OpenCL C's built-in functions.
//!
//! The checker asks [`is_builtin`] of a called name that the program does not define, and
//! [`resolve`]s the call. Lowering converts each argument to its [`Call::parameters`] type, as an
//! assignment would, and hands the values to [`Call::lower`].
//!
//! # The library
//!
//! What a target lacks is written in OpenCL C, under `library/`. A file is a row of chunks. Each
//! starts with a line `//# NAME TYPES` and defines `NAME`, which starts with two underscores: a
//! function, a `constant` table, a typedef or a macro. With no `TYPES` it serves every type. Text
//! before a file's first chunk is ignored.
//!
//! ```c
//! //# __sign_bit
//! #define __sign_bit ((UT)1 << (T_BITS - 1))
//!
//! //# __copysign float double
//! T __copysign(T x, T y) {
//!     return AS_T((AS_UT(x) & ~__sign_bit) | (AS_UT(y) & __sign_bit));
//! }
//! ```
//!
//! - The built-in `f` of a scalar type is the function `__f` in the chunk for that type. It has
//!   the specification's parameters, with private pointers. Vectors are done lane by lane.
//! - A chunk is compiled when a program first calls it, after the chunks of the same type whose
//!   names occur in it, and theirs in turn. Nothing else is read.
//! - Library code calls other built-ins by their ordinary names, which picks the target's own
//!   where it has one. `__opaque(x)` is [`Intrinsic::Opaque`](ferry_ir::Intrinsic::Opaque).
//! - These macros describe the type: `T`; `UT` and `IT`, the integers of its width; `AS_T(x)`,
//!   `AS_UT(x)` and `AS_IT(x)`; `T_BITS`; `T_IS_FLOAT` and `T_IS_SIGNED`; `T_MIN` and `T_MAX`, as
//!   in `FLT_MIN` or `INT_MIN`; and for floats `T_FRACTION_BITS` (23 or 52), `T_BIAS` (127 or
//!   1023) and `T_C(1.5)`, a literal of the type.
//! - These describe the target, as 0 or 1: `HAS_SUBNORMALS` (for `T`), `HAS_LONGS`, `HAS_DOUBLES`,
//!   `HAS_FMA` (`fma` of `T` is the target's own, not the library's), and `HAS_ONLY_WIDER_TRIG`
//!   (`T` is `float`, and the target has `sin`, `cos` and `tan` for `double` alone).

mod apply;
mod atomic;
mod convert;
mod emit;
mod error;
mod float;
mod geometric;
mod integer;
mod library;
mod memory;
mod names;
mod printf;
mod signature;
mod sub_group;
mod table;
#[cfg(test)]
mod tests;
mod vector;
mod work_group;

use ferry_ir::{
    AddressSpace, Capabilities, Function, FunctionBuilder, Id, Module, PrintFormat, Scalar, Value,
};

pub use convert::parse_lanes;
use convert::{Conversion, Reinterpretation};
use emit::Emitter;
pub use library::LibraryFunction;
use memory::Transfer;
pub use names::{named_constant, named_type, predefined_macros};
use signature::Slot;
use table::{BUILTINS, Builtin};

/// What a pointer argument points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointee {
    /// A scalar has one lane.
    Number(Scalar, u8),
    /// `half`, which is `U16` in the IR.
    Half,
    Event,
    Void,
    /// A struct, an array, a pointer or a `bool`.
    Other,
}

/// A type, as far as built-ins tell types apart. Arrays have decayed and enums are numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    /// A scalar has one lane.
    Number(Scalar, u8),
    /// As a parameter it is always the argument's own type, so a pointer is passed as it is.
    Pointer {
        space: AddressSpace,
        pointee: Pointee,
        is_const: bool,
    },
    /// `event_t`, which is `U32` in the IR. The constant 0 converts to it.
    Event,
    /// A parameter only: a string literal, which is not evaluated and has no value in
    /// [`Call::lower`]'s list.
    Text,
    /// An argument only, such as a struct.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub ty: Type,
    /// Its value, if it is an integer constant expression.
    pub constant: Option<i128>,
    /// Whether it is a floating constant such as `-0.5`, which takes the other arguments' type.
    pub is_float_constant: bool,
    /// Its bytes without the closing NUL, if it is a string literal.
    pub text: Option<&'a [u8]>,
}

/// Why a call is refused.
#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    /// Lines to show under the source, such as the forms that the function has.
    pub notes: Vec<String>,
    /// The argument to point at, if one is to blame.
    pub argument: Option<usize>,
    /// The call is valid OpenCL C, but the device lacks what it needs.
    pub device_lacks: bool,
}

/// A call whose overload is chosen.
#[derive(Clone, Debug)]
pub struct Call {
    /// One for each argument. A scalar argument of a vector parameter is converted, then widened.
    pub parameters: Vec<Type>,
    pub result: Type,
    /// What clang would accept with a warning.
    pub warnings: Vec<String>,
    operation: Operation,
    lanes: u8,
}

#[derive(Clone, Debug)]
enum Operation {
    Listed(&'static Builtin),
    Convert(Conversion),
    Reinterpret(Reinterpretation),
    Transfer(Transfer),
    Print(PrintFormat),
}

impl Operation {
    fn named(name: &str, size_type: Scalar) -> Option<Self> {
        (BUILTINS.get(name).map(Self::Listed))
            .or_else(|| Conversion::parse(name).map(Self::Convert))
            .or_else(|| Reinterpretation::parse(name, size_type).map(Self::Reinterpret))
            .or_else(|| Transfer::parse(name).map(Self::Transfer))
            .or_else(|| (name == "printf").then(|| Self::Print(PrintFormat::default())))
    }
}

/// What lowering a built-in needs of the front end.
pub trait Host {
    /// The function being built, its location set to the call's, and the module that it is for.
    fn parts(&mut self) -> (&mut FunctionBuilder, &mut Module);

    fn capabilities(&self) -> &Capabilities;

    /// Whether this code's division and `sqrt` of floats must be correctly rounded.
    fn rounds_correctly(&self) -> bool;

    /// Compiles `function` into the module, unless it is there already. The library's own calls
    /// come back through here. A failure is a fault in Ferry, described by the text.
    fn library_function(&mut self, function: LibraryFunction) -> Result<Id<Function>, String>;
}

/// Whether `name` is a built-in function, or one that [`resolve`] refuses by name.
pub fn is_builtin(name: &str) -> bool {
    Operation::named(name, Scalar::U64).is_some() || error::unsupported_feature(name).is_some()
}

/// Whether `name` is a built-in that reaches memory, has an effect, or depends on which work-items
/// call it.
pub fn does_more_than_compute(name: &str) -> bool {
    match Operation::named(name, Scalar::U64) {
        None | Some(Operation::Convert(_) | Operation::Reinterpret(_)) => false,
        Some(Operation::Transfer(_) | Operation::Print(_)) => true,
        Some(Operation::Listed(Builtin { signature, .. })) => {
            let is_number = |slot: &Slot| slot.number(Scalar::I32, 1, Scalar::U64).is_some();
            name.starts_with("get_")
                || name.starts_with("sub_group_")
                || !signature.parameters.iter().chain([&signature.result]).all(is_number)
        }
    }
}

/// Chooses the overload of a name for which [`is_builtin`] is true.
pub fn resolve(
    name: &str,
    arguments: &[Argument<'_>],
    capabilities: &Capabilities,
) -> Result<Call, Error> {
    let size_type = capabilities.size_type();
    let Some(mut operation) = Operation::named(name, size_type) else {
        return Err(error::not_supported(name));
    };
    let (mut warnings, mut lanes) = (Vec::new(), 1);
    let as_given = |result| (vec![arguments[0].ty], result);
    let (parameters, result) = match &mut operation {
        Operation::Listed(Builtin { signature, .. }) => {
            let overload = (signature.choose(name, arguments, capabilities))
                .map_err(|error| error.with_advice(name, arguments))?;
            let is_atomic = signature.parameters.first() == Some(&Slot::Atomic);
            if is_atomic && overload.scalar.bits() == 64 && !capabilities.long_atomics {
                return Err(Error::device_lacks(name, "64-bit atomics"));
            }
            (warnings, lanes) = (overload.warnings, overload.lanes);
            (overload.parameters, overload.result)
        }
        Operation::Convert(conversion) => conversion.check(name, arguments).map(as_given)?,
        Operation::Reinterpret(cast) => cast.check(name, arguments).map(as_given)?,
        Operation::Transfer(transfer) => {
            transfer.check(name, arguments, size_type, &mut warnings)?
        }
        Operation::Print(format) => {
            let parameters = printf::check(format, arguments, size_type, &mut warnings)?;
            (parameters, Type::Number(Scalar::I32, 1))
        }
    };
    for &ty in parameters.iter().chain([&result]) {
        error::check_device_has(name, ty, capabilities)?;
    }
    Ok(Call { parameters, result, warnings, operation, lanes })
}

/// Appends the correctly rounded quotient of two floats, or of two vectors of `lanes` of them.
pub fn rounded_quotient(
    host: &mut dyn Host,
    lanes: u8,
    operands: [Value; 2],
) -> Result<Value, String> {
    let e = Emitter::new(host, lanes);
    let of_lane = |lane| {
        e.library("rounded_divide", Scalar::F32, &operands.map(|value| e.term(value).lane(lane)))
    };
    Ok(e.compose((0..lanes).map(of_lane).collect::<Result<Vec<_>, _>>()?).value)
}

impl Call {
    /// Appends the call. There is one value for each parameter that is not [`Type::Text`], and a
    /// result unless that is [`Type::Void`]. It fails only if the library does not compile.
    pub fn lower(&self, host: &mut dyn Host, values: &[Value]) -> Result<Option<Value>, String> {
        let e = Emitter::new(host, self.lanes);
        let x: Vec<_> = values.iter().map(|&value| e.term(value)).collect();
        let result = match &self.operation {
            Operation::Listed(builtin) => apply::apply(&e, builtin, self.result, &x)?,
            Operation::Convert(conversion) => Some(conversion.lower(x[0])),
            Operation::Reinterpret(cast) => Some(cast.lower(x[0])),
            Operation::Transfer(transfer) => transfer.lower(&e, &x)?,
            Operation::Print(format) => Some(printf::lower(&e, format, &x)),
        };
        Ok(result.map(|term| term.value))
    }
}
