//! `convert_TYPE`, with saturation and rounding modes, and `as_TYPE`.

use ferry_ir::{Intrinsic, Literal, Scalar};

use super::emit::Term;
use super::float::{copy_sign, magnitude_bits};
use super::signature::check_count;
use super::{Argument, Error, Type};

/// In the order that the library's `__to_half` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Zero,
    Up,
    Down,
}

/// Takes a suffix such as `_rtz` off a name.
pub fn split_rounding(name: &str) -> (&str, Option<Rounding>) {
    let modes = [
        ("_rte", Rounding::Nearest),
        ("_rtz", Rounding::Zero),
        ("_rtp", Rounding::Up),
        ("_rtn", Rounding::Down),
    ];
    let split = |(suffix, mode)| Some((name.strip_suffix(suffix)?, Some(mode)));
    modes.into_iter().find_map(split).unwrap_or((name, None))
}

/// The lane count at the end of a name, where nothing means 1.
pub fn parse_lanes(digits: &str) -> Option<u8> {
    let counts = [("", 1), ("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];
    counts.into_iter().find_map(|(text, lanes)| (text == digits).then_some(lanes))
}

fn parse_type(name: &str) -> Option<(Scalar, u8)> {
    let mut numbers = Scalar::ALL.into_iter().filter(|&scalar| scalar != Scalar::Bool);
    numbers.find_map(|scalar| Some((scalar, parse_lanes(name.strip_prefix(scalar.name())?)?)))
}

#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    to: Scalar,
    lanes: u8,
    saturates: bool,
    rounding: Option<Rounding>,
}

impl Conversion {
    pub fn parse(name: &str) -> Option<Self> {
        let (name, rounding) = split_rounding(name.strip_prefix("convert_")?);
        let plain = name.strip_suffix("_sat");
        let (to, lanes) = parse_type(plain.unwrap_or(name))?;
        Some(Self { to, lanes, saturates: plain.is_some(), rounding })
    }

    /// The result's type.
    pub fn check(self, name: &str, arguments: &[Argument<'_>]) -> Result<Type, Error> {
        check_count(name, arguments, 1, 1)?;
        if self.saturates && self.to.is_float() {
            return Err(Error::new(format!("there is no `{name}`"))
                .note("only conversions to integers saturate"));
        }
        match arguments[0].ty {
            Type::Number(_, lanes) if lanes == self.lanes || lanes == 1 => {
                Ok(Type::Number(self.to, self.lanes))
            }
            given if self.lanes == 1 => Err(Error::wrong_argument(name, 0, given, "a scalar")),
            given => {
                let expected = format!("a vector of {} lanes", self.lanes);
                Err(Error::wrong_argument(name, 0, given, &expected))
            }
        }
    }

    pub fn lower(self, x: Term<'_>) -> Term<'_> {
        x.emitter.compose((0..self.lanes).map(|lane| self.of_scalar(x.lane(lane))))
    }

    fn of_scalar(self, x: Term<'_>) -> Term<'_> {
        let (from, to) = (x.scalar(), self.to);
        if to.is_float() {
            let is_exact = from == to || from.bits() < to.bits();
            return match self.rounding {
                None | Some(Rounding::Nearest) => x.to(to),
                Some(_) if is_exact => x.to(to),
                Some(direction) => round_to_float(x, to, direction),
            };
        }
        if from.is_float() {
            // The IR's conversion always saturates.
            return match self.rounding {
                None | Some(Rounding::Zero) => x,
                Some(Rounding::Nearest) => x.basic(Intrinsic::Rint, &[]),
                Some(Rounding::Up) => x.basic(Intrinsic::Ceil, &[]),
                Some(Rounding::Down) => x.basic(Intrinsic::Floor, &[]),
            }
            .to(to);
        }
        if !self.saturates || from == Scalar::Bool {
            return x.to(to);
        }
        let (source, target) = (Literal::range(from), Literal::range(to));
        let x = if source.0 < target.0 { x.max(target.0) } else { x };
        if source.1 > target.1 { x.min(target.1) } else { x }.to(to)
    }
}

/// Rounds to nearest, and steps to the neighbouring float if that went the wrong way.
fn round_to_float(x: Term<'_>, to: Scalar, direction: Rounding) -> Term<'_> {
    let from = x.scalar();
    let nearest = x.to(to);
    // By way of its bits, because Mesa takes a float's conversion there and back for no change.
    let magnitude = || magnitude_bits(nearest).reinterpret(to).to(from);
    let back = if from.is_float() { copy_sign(magnitude(), x) } else { nearest.to(from) };
    let (mut went_up, went_down) = (back.gt(x), back.lt(x));
    if from.is_integer() {
        // Just past the integer's range, the way back saturates and so hides the rounding.
        went_up = went_up | nearest.ge(Literal::range(from).1 + 1);
    }
    let (is_negative, bits) = (nearest.top_bit_is_set(), nearest.bits());
    let (inward, outward) = (bits - 1, bits + 1);
    let stepped = match direction {
        Rounding::Up => went_down.pick(is_negative.pick(inward, outward), bits),
        Rounding::Down => went_up.pick(is_negative.pick(outward, inward), bits),
        _ => (went_down & is_negative | went_up & !is_negative).pick(inward, bits),
    };
    stepped.reinterpret(to)
}

#[derive(Clone, Copy, Debug)]
pub struct Reinterpretation {
    to: Scalar,
    lanes: u8,
}

impl Reinterpretation {
    pub fn parse(name: &str, size_type: Scalar) -> Option<Self> {
        let (to, lanes) = match name.strip_prefix("as_")? {
            "size_t" | "uintptr_t" => (size_type, 1),
            "ptrdiff_t" | "intptr_t" => (size_type.integer(true), 1),
            other => parse_type(other)?,
        };
        Some(Self { to, lanes })
    }

    /// The result's type.
    pub fn check(self, name: &str, arguments: &[Argument<'_>]) -> Result<Type, Error> {
        check_count(name, arguments, 1, 1)?;
        let size =
            |scalar: Scalar, lanes: u8| scalar.bytes() * u32::from(lanes.next_power_of_two());
        let (wanted, result) = (size(self.to, self.lanes), Type::Number(self.to, self.lanes));
        match arguments[0].ty {
            Type::Number(from, lanes) if from != Scalar::Bool && size(from, lanes) == wanted => {
                Ok(result)
            }
            given => {
                let error =
                    Error::wrong_argument(name, 0, given, &format!("a number of {wanted} bytes"));
                let other = result.describe();
                Err(error
                    .note(format!("it keeps the bits; to keep the value, use convert_{other}")))
            }
        }
    }

    pub fn lower(self, x: Term<'_>) -> Term<'_> {
        let (from, to) = (x.width(), i128::from(self.to.bits()));
        let (lanes, unsigned) = (x.lanes(), self.to.integer(false));
        // The padding of a 3-vector may be anything, so it repeats the last lane.
        let source = |index: i128| lanes[(index as usize).min(lanes.len() - 1)];
        let lane = |index: i128| {
            let first = source(index * to / from);
            if from == to {
                return first;
            } else if from > to {
                return (first.bits() >> (index * to % from)).to(unsigned);
            }
            let part = |n: i128| source(index * to / from + n).bits().to(unsigned) << (n * from);
            (1..to / from).fold(first.bits().to(unsigned), |whole, n| whole | part(n))
        };
        x.emitter.compose((0..self.lanes).map(|index| lane(index.into()).reinterpret(self.to)))
    }
}

/// A scalar's bits as one or two `U32`s, the low one first.
pub fn words(x: Term<'_>) -> Vec<Term<'_>> {
    let low = x.bits().to(Scalar::U32);
    if x.width() == 64 { vec![low, (x.bits() >> 32).to(Scalar::U32)] } else { vec![low] }
}
