//! Signature patterns, and the choice of the overload that a call means.
//!
//! Vectors and pointers fix the overload, as in clang. Where only scalars are given and clang
//! would find the call ambiguous, constants take the type of the other arguments, and the rest
//! meet as the operands of an arithmetic operator do.

use ferry_ir::{AddressSpace, Capabilities, Literal, Scalar};

use super::{Argument, Error, Pointee, Type};

/// The type of a parameter or result, in terms of the overload's scalar and lane count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Void,
    /// The specification's `gentype`.
    Generic,
    /// The scalar of `Generic`.
    Element,
    /// The unsigned integer of the same width and lanes.
    Unsigned,
    /// The float of the same width and lanes.
    Float,
    /// The integer of twice the width.
    Doubled,
    /// `int`, with as many lanes.
    Ints,
    /// A comparison's result: `int`, or the signed vector of the same width.
    Truth,
    /// `select`'s condition: integers of the same width and lanes, of either sign.
    Condition,
    /// `shuffle`'s mask: an unsigned vector of the same width, with any number of lanes.
    Picks,
    /// `Generic`, with as many lanes as the last argument.
    Picked,
    Fixed(Scalar, u8),
    Size,
    Event,
    Events,
    /// A pointer to `Generic` in any space.
    Input,
    /// A writable pointer to `Generic`.
    Output,
    /// A writable pointer to `Ints`.
    IntsOutput,
    /// A writable pointer to `Generic` in global or local memory.
    Shared,
    /// As `Shared`, for the object of an atomic function.
    Atomic,
    /// A pointer to `Generic` in the one of global and local memory that the first is not in.
    Opposite,
}

/// The overloads of a built-in: every scalar at every lane count.
#[derive(Clone, Copy, Debug)]
pub struct Domain {
    /// The first is what other numbers are converted to, failing a better one.
    pub scalars: &'static [Scalar],
    pub lanes: &'static [u8],
    /// The forms in words, for messages.
    pub description: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub domain: Domain,
    pub parameters: &'static [Slot],
    /// How many of the last parameters may be left out.
    pub optional: usize,
    pub result: Slot,
}

/// The overload that a call means.
pub struct Overload {
    pub scalar: Scalar,
    pub lanes: u8,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub warnings: Vec<String>,
}

impl Slot {
    fn points_to_generic(self) -> bool {
        matches!(self, Self::Input | Self::Output | Self::Shared | Self::Atomic | Self::Opposite)
    }

    fn follows_lanes(self) -> bool {
        matches!(self, Self::Generic | Self::Unsigned | Self::Ints | Self::Condition)
    }

    pub fn number(self, scalar: Scalar, lanes: u8, size: Scalar) -> Option<(Scalar, u8)> {
        let of_width = |bits: u32, like: fn(Scalar) -> bool| {
            Scalar::ALL.into_iter().find(|other| other.bits() == bits && like(*other))
        };
        Some(match self {
            Self::Generic | Self::Picked => (scalar, lanes),
            Self::Element => (scalar, 1),
            Self::Unsigned | Self::Picks => (scalar.integer(false), lanes),
            Self::Float => (of_width(scalar.bits(), Scalar::is_float)?, lanes),
            Self::Doubled => {
                let wide = of_width(scalar.bits() * 2, Scalar::is_integer)?;
                (wide.integer(scalar.is_signed()), lanes)
            }
            Self::Truth if lanes == 1 => (Scalar::I32, 1),
            Self::Truth | Self::Condition => (scalar.integer(true), lanes),
            Self::Ints => (Scalar::I32, lanes),
            Self::Fixed(scalar, lanes) => (scalar, lanes),
            Self::Size => (size, 1),
            _ => return None,
        })
    }
}

impl Signature {
    pub fn choose(
        &self,
        name: &str,
        arguments: &[Argument<'_>],
        capabilities: &Capabilities,
    ) -> Result<Overload, Error> {
        let most = self.parameters.len();
        check_count(name, arguments, most - self.optional, most)?;
        let (scalar, lanes) = self.generic_type(arguments);
        if !self.domain.scalars.contains(&scalar) || !self.domain.lanes.contains(&lanes) {
            let given: Vec<String> = arguments.iter().map(|given| given.ty.describe()).collect();
            let message = format!("no form of `{name}` takes ({})", given.join(", "));
            return Err(Error::new(message).note(format!("it takes {}", self.domain.description)));
        }
        let size = capabilities.size_type();
        let mut overload =
            Overload { scalar, lanes, parameters: vec![], result: Type::Void, warnings: vec![] };
        for (index, &slot) in self.parameters.iter().take(arguments.len()).enumerate() {
            let parameter = overload.fit(name, slot, arguments, index, size)?;
            overload.parameters.push(parameter);
        }
        let result_lanes = match (self.result, overload.parameters.last()) {
            (Slot::Picked, Some(&Type::Number(_, lanes))) => lanes,
            _ => lanes,
        };
        overload.result = match self.result.number(scalar, result_lanes, size) {
            Some((scalar, lanes)) => Type::Number(scalar, lanes),
            None if self.result == Slot::Event => Type::Event,
            None => Type::Void,
        };
        Ok(overload)
    }

    /// The scalar and lane count that the arguments ask for, which the domain may not hold.
    fn generic_type(&self, arguments: &[Argument<'_>]) -> (Scalar, u8) {
        let pairs = || self.parameters.iter().copied().zip(arguments);
        let vector = pairs().find_map(|(slot, argument)| match (slot, argument.ty) {
            (Slot::Generic, Type::Number(scalar, lanes)) if lanes > 1 => Some((scalar, lanes)),
            _ => None,
        });
        let pointee = pairs().find_map(|(slot, argument)| match argument.ty {
            Type::Pointer { pointee: Pointee::Number(scalar, lanes), .. } => {
                slot.points_to_generic().then_some((scalar, lanes))
            }
            _ => None,
        });
        if let Some(fixed) = vector.or(pointee) {
            return fixed;
        }
        let lanes = pairs().filter_map(|(slot, argument)| match argument.ty {
            Type::Number(_, lanes) if slot.follows_lanes() => Some(lanes),
            _ => None,
        });
        let lanes = lanes.max().unwrap_or(self.domain.lanes[0]);
        let scalars = pairs().filter_map(|(slot, argument)| match (slot, argument.ty) {
            (Slot::Generic, Type::Number(scalar, _)) => Some((scalar, argument)),
            _ => None,
        });
        let scalars: Vec<_> = scalars.collect();
        (common_scalar(&scalars).map_or(self.domain.scalars[0], |c| self.nearest(c)), lanes)
    }

    /// The scalar of the domain that `wanted` converts to, or `wanted` if there is no one such.
    fn nearest(&self, wanted: Scalar) -> Scalar {
        let scalars = self.domain.scalars;
        let word = if wanted.bits() < 32 { Scalar::I32 } else { Scalar::U32 };
        let word = if wanted.is_signed() { Scalar::I32 } else { word };
        if scalars.contains(&wanted) {
            wanted
        } else if wanted.is_float() {
            if scalars[0].is_float() { scalars[0] } else { wanted }
        } else if scalars.contains(&word) {
            word
        } else {
            scalars[0]
        }
    }
}

/// The type in which scalar arguments meet.
fn common_scalar(given: &[(Scalar, &Argument<'_>)]) -> Option<Scalar> {
    let meet = |a: Scalar, b: Scalar| if a == b { a } else { a.max(b).max(Scalar::I32) };
    let is_constant = |given: &Argument<'_>| given.constant.is_some() || given.is_float_constant;
    let variables = given.iter().filter(|(_, given)| !is_constant(given)).map(|given| given.0);
    let holds_constants = |&scalar: &Scalar| {
        let (least, greatest) = Literal::range(scalar);
        let holds = |given: &Argument<'_>| {
            !given.is_float_constant
                && given.constant.is_none_or(|value| (least..=greatest).contains(&value))
        };
        scalar.is_float() || scalar.is_integer() && given.iter().all(|(_, given)| holds(given))
    };
    let all = || given.iter().map(|given| given.0).reduce(meet);
    variables.reduce(meet).filter(holds_constants).or_else(all)
}

impl Overload {
    /// The type that the argument at `index` is converted to.
    fn fit(
        &mut self,
        name: &str,
        slot: Slot,
        arguments: &[Argument<'_>],
        index: usize,
        size: Scalar,
    ) -> Result<Type, Error> {
        let given = arguments[index].ty;
        let wrong = |expected: &str| Error::wrong_argument(name, index, given, expected);
        if let Some(wanted) = slot.number(self.scalar, self.lanes, size) {
            return fit_number(slot, wanted, given).ok_or_else(|| {
                let wanted = if slot == Slot::Picks { (wanted.0, wanted.1.max(2)) } else { wanted };
                Error::wrong_number(name, index, given, wanted)
            });
        }
        match (slot, given) {
            (Slot::Event, Type::Event) => return Ok(given),
            (Slot::Event, _) if arguments[index].constant == Some(0) => return Ok(Type::Event),
            (Slot::Event, _) => return Err(wrong("an event_t or 0")),
            (Slot::Events, Type::Pointer { pointee: Pointee::Event, .. }) => return Ok(given),
            (Slot::Events, _) => return Err(wrong("a pointer to event_t")),
            _ => {}
        }
        let scalar = if slot == Slot::IntsOutput { Scalar::I32 } else { self.scalar };
        let wanted = Pointee::Number(scalar, self.lanes);
        let Type::Pointer { space, pointee, .. } = given else {
            return Err(wrong(&format!("a pointer to {}", wanted.describe())));
        };
        let is_shared = matches!(space, AddressSpace::Global | AddressSpace::Local);
        match (slot, arguments[0].ty) {
            (Slot::Shared | Slot::Atomic, _) if !is_shared => {
                return Err(wrong("a pointer to global or local memory"));
            }
            (Slot::Opposite, Type::Pointer { space: first, .. })
                if !is_shared || space == first =>
            {
                let other = if first == AddressSpace::Local { "global" } else { "local" };
                return Err(wrong(&format!("a pointer to {other} memory")));
            }
            _ => {}
        }
        // Nothing else fixes the overload of an atomic function or a copy.
        if pointee != wanted && matches!(slot, Slot::Shared | Slot::Atomic | Slot::Opposite) {
            return Err(wrong(&format!("a pointer to {}", wanted.describe())));
        }
        let writes = !matches!(slot, Slot::Input | Slot::Opposite) && !name.contains("_load");
        check_pointer(name, index, given, (wanted, writes), &mut self.warnings)
    }
}

/// A scalar stays one where the function works lane by lane, and is widened there.
fn fit_number(slot: Slot, (scalar, lanes): (Scalar, u8), given: Type) -> Option<Type> {
    let Type::Number(given_scalar, given_lanes) = given else { return None };
    let fits = match slot {
        Slot::Picks => return (given_scalar == scalar && given_lanes > 1).then_some(given),
        Slot::Condition if given_scalar.is_float() => return None,
        Slot::Condition if lanes == 1 => given_lanes == 1,
        Slot::Condition => given_scalar.bits() == scalar.bits() && given_lanes == lanes,
        _ => (given_scalar, given_lanes) == (scalar, lanes),
    };
    let converted = Type::Number(scalar, if slot.follows_lanes() { 1 } else { lanes });
    if fits { Some(given) } else { (given_lanes == 1).then_some(converted) }
}

pub fn check_count(
    name: &str,
    arguments: &[Argument<'_>],
    least: usize,
    most: usize,
) -> Result<(), Error> {
    if (least..=most).contains(&arguments.len()) {
        return Ok(());
    }
    let expected = match (least, most) {
        (0, 0) => "no arguments".to_owned(),
        (1, 1) => "1 argument".to_owned(),
        _ if least == most => format!("{most} arguments"),
        _ => format!("{least} or {most} arguments"),
    };
    let given = arguments.len();
    let error = Error::new(format!("`{name}` takes {expected}, but this call has {given}"));
    Err(Error { argument: (given > most).then_some(most), ..error })
}

/// Checks a pointer that is read, or also written. As in C, another pointee is only a warning.
pub fn check_pointer(
    name: &str,
    index: usize,
    given: Type,
    (wanted, writes): (Pointee, bool),
    warnings: &mut Vec<String>,
) -> Result<Type, Error> {
    let expected = || format!("a pointer to {}", wanted.describe());
    let Type::Pointer { space, pointee, is_const } = given else {
        return Err(Error::wrong_argument(name, index, given, &expected()));
    };
    if writes && space == AddressSpace::Constant {
        return Err(Error::wrong_argument(name, index, given, "memory that can be written"));
    }
    if pointee != wanted && pointee != Pointee::Void {
        warnings.push(format!("`{name}` treats `{}` as {}", given.describe(), expected()));
    } else if writes && is_const {
        warnings.push(format!("`{name}` writes through `{}`", given.describe()));
    }
    Ok(given)
}
