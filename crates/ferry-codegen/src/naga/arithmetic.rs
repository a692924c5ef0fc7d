//! Integer arithmetic, comparisons and conversions.

use ferry_ir::{BinaryOp, CompareOp, Intrinsic, Literal, Scalar, UnaryOp, Value};
use naga::MathFunction;

use super::code::register;
use super::disguise::{compare_by_halves, subtract_by_halves};
use super::emitter::{Emitted, Emitter, Lowered};
use super::term::Term;
use super::{Api, long_division};

pub(super) fn plain_compare<'a>(op: CompareOp, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    match op {
        CompareOp::Equal => a.equals(b),
        // naga's own is false with a NaN.
        CompareOp::NotEqual if a.scalar.is_float() => !a.equals(b),
        CompareOp::NotEqual => a.differs(b),
        CompareOp::Less => a.below(b),
        CompareOp::LessEqual => a.at_most(b),
        CompareOp::Greater => a.above(b),
        CompareOp::GreaterEqual => a.at_least(b),
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn literal(&self, literal: Literal) -> Term<'a> {
        match literal.as_float() {
            Some(float) if !float.is_finite() => self.non_finite(literal),
            Some(_) => self.code.literal(literal),
            None => self.code.literal(literal.convert(register(literal.scalar))),
        }
    }

    pub(super) fn unary(&self, op: UnaryOp, a: Term<'a>, scalar: Scalar) -> Term<'a> {
        match op {
            UnaryOp::Negate => (-a).wrapped(scalar),
            UnaryOp::Not => (!a).wrapped(scalar),
        }
    }

    /// Also of `Bool`s.
    pub(super) fn integer_binary(
        &self,
        op: BinaryOp,
        a: Term<'a>,
        b: Term<'a>,
        scalar: Scalar,
    ) -> Term<'a> {
        let is_long = self.is_long_on_vulkan(a);
        match op {
            BinaryOp::Subtract if is_long => subtract_by_halves(a, b),
            BinaryOp::Add if is_long && b.bits().as_integer() == Some(u64::MAX.into()) => {
                subtract_by_halves(a, a.like(1))
            }
            BinaryOp::Add => (a + b).wrapped(scalar),
            BinaryOp::Subtract => (a - b).wrapped(scalar),
            BinaryOp::Multiply => (a * b).wrapped(scalar),
            BinaryOp::ShiftLeft => (a << b).wrapped(scalar),
            BinaryOp::Divide if is_long => long_division::quotient(a, b),
            BinaryOp::Remainder if is_long => a - long_division::quotient(a, b) * b,
            BinaryOp::Divide => a / b,
            // Vulkan and HLSL leave the remainder of negative numbers undefined.
            BinaryOp::Remainder if scalar.is_signed() => a - a / b * b,
            BinaryOp::Remainder => a % b,
            BinaryOp::ShiftRight => a >> b,
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
        }
    }

    pub(super) fn compare(&self, op: CompareOp, a: Value, b: Value) -> Term<'a> {
        match *self.lowered(a) {
            Lowered::Pointer(pointer) => pointer.compare(op, self.pointer(b)),
            _ if self.scalar_type(a).is_float() => {
                self.float_compare(op, self.scalar(a), self.scalar(b))
            }
            _ if self.is_long_on_vulkan(self.scalar(a)) => {
                compare_by_halves(op, self.scalar(a), self.scalar(b))
            }
            _ => plain_compare(op, self.scalar(a), self.scalar(b)),
        }
    }

    fn is_long_on_vulkan(&self, integer: Term<'a>) -> bool {
        integer.scalar.bits() == 64 && self.target.api == Api::Vulkan
    }

    pub(super) fn convert(&self, a: Term<'a>, from: Scalar, to: Scalar) -> Term<'a> {
        match to {
            Scalar::Bool if from.is_float() => {
                self.float_compare(CompareOp::NotEqual, a, a.like(0))
            }
            Scalar::Bool => a.differs(0),
            _ if from == Scalar::Bool => a.select(self.code.integer(register(to), 1), 0),
            // Mesa takes a conversion to float and back for no change.
            Scalar::F32 if from == Scalar::F64 && !self.module.math.relaxed => {
                self.hidden(a.to(to))
            }
            _ if to.is_float() => a.to(to),
            _ if from.is_float() => self.saturate(a, to),
            _ => a.to(register(to)).wrapped(to),
        }
    }

    fn saturate(&self, float: Term<'a>, to: Scalar) -> Term<'a> {
        let greatest = Literal::range(to).1;
        let clamped = if to == register(to) {
            // naga clamps, but only to the greatest float that is in range.
            let converted = float.to(to);
            float.at_least((greatest + 1) as f64).select(converted.like(greatest), converted)
        } else {
            float.to(Scalar::I32).max(Literal::range(to).0).min(greatest).bitcast(register(to))
        };
        self.is_nan(float).select(clamped.like(0), clamped)
    }

    pub(super) fn intrinsic(&self, intrinsic: Intrinsic, x: &[Term<'a>]) -> Emitted<Term<'a>> {
        let (a, scalar) = (x[0], x[0].scalar);
        let ones = |word: Term<'a>| word.bits().math(MathFunction::CountOneBits, &[]);
        let result = match intrinsic {
            _ if scalar.is_float() => self.float_intrinsic(intrinsic, x),
            Intrinsic::Min => Some(a.min(x[1])),
            Intrinsic::Max => Some(a.max(x[1])),
            Intrinsic::CountLeadingZeros => Some(a.leading_zeros().to(scalar)),
            Intrinsic::PopCount if scalar.bits() == 32 => Some(ones(a).to(scalar)),
            Intrinsic::PopCount => {
                let [low, high] = a.halves();
                Some((ones(low) + ones(high)).to(scalar))
            }
            Intrinsic::MulHi if scalar.bits() == 32 && self.target.longs => {
                let wide = Scalar::U64.integer(scalar.is_signed());
                Some(((a.to(wide) * x[1].to(wide)) >> 32).to(scalar))
            }
            _ => None,
        };
        let (name, api) = (intrinsic.name(), self.target.api.name());
        let refuse = || self.refuse(format!("{api} has no `{name}` of `{}`", scalar.name()));
        result.map_or_else(refuse, Ok)
    }
}
