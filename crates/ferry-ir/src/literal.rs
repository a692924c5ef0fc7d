//! Constants, and what the operations make of them.

use crate::op::{BinaryOp, CompareOp, UnaryOp};
use crate::types::Scalar;

/// A scalar constant: the low bits of `bits` are its representation, and the rest are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    pub scalar: Scalar,
    pub bits: u64,
}

impl Literal {
    /// Keeps as many low bits as the scalar has.
    pub fn from_bits(scalar: Scalar, bits: u64) -> Self {
        Self { scalar, bits: bits & (u64::MAX >> (64 - scalar.bits())) }
    }

    /// Converts as C does: integers wrap and floats round to nearest.
    pub fn from_integer(scalar: Scalar, value: i128) -> Self {
        let bits = match scalar {
            Scalar::Bool => u64::from(value != 0),
            Scalar::F32 => (value as f32).to_bits().into(),
            Scalar::F64 => (value as f64).to_bits(),
            _ => value as u64,
        };
        Self::from_bits(scalar, bits)
    }

    /// Converts as [`Op::Convert`](crate::Op::Convert) does.
    pub fn from_float(scalar: Scalar, value: f64) -> Self {
        match scalar {
            Scalar::Bool => Self::from_bits(scalar, u64::from(value != 0.0)),
            Scalar::F32 => Self::from_bits(scalar, (value as f32).to_bits().into()),
            Scalar::F64 => Self::from_bits(scalar, value.to_bits()),
            _ => {
                let (least, greatest) = Self::range(scalar);
                Self::from_integer(scalar, (value as i128).clamp(least, greatest))
            }
        }
    }

    /// The least and greatest value of an integer type.
    pub fn range(scalar: Scalar) -> (i128, i128) {
        let count = 1i128 << scalar.bits();
        if scalar.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    /// The value of an integer or a `Bool`.
    pub fn as_integer(self) -> Option<i128> {
        let unused = 64 - self.scalar.bits();
        match self.scalar {
            scalar if scalar.is_float() => None,
            scalar if scalar.is_signed() => Some(((self.bits << unused) as i64 >> unused).into()),
            _ => Some(self.bits.into()),
        }
    }

    pub fn as_float(self) -> Option<f64> {
        match self.scalar {
            Scalar::F32 => Some(f32::from_bits(self.bits as u32).into()),
            Scalar::F64 => Some(f64::from_bits(self.bits)),
            _ => None,
        }
    }

    /// The result of [`Op::Convert`](crate::Op::Convert).
    pub fn convert(self, to: Scalar) -> Self {
        match (self.as_integer(), self.as_float()) {
            (Some(integer), _) => Self::from_integer(to, integer),
            (_, float) => Self::from_float(to, float.unwrap_or_default()),
        }
    }

    /// The result of [`Op::Unary`](crate::Op::Unary).
    pub fn unary(self, op: UnaryOp) -> Self {
        let bits = match op {
            UnaryOp::Not if self.scalar == Scalar::Bool => self.bits ^ 1,
            UnaryOp::Not => !self.bits,
            UnaryOp::Negate if self.scalar.is_float() => self.bits ^ 1 << (self.scalar.bits() - 1),
            UnaryOp::Negate => self.bits.wrapping_neg(),
        };
        Self::from_bits(self.scalar, bits)
    }

    /// The result of [`Op::Binary`](crate::Op::Binary) on integers or `Bool`s, and `None` on floats.
    pub fn binary(self, op: BinaryOp, right: Self) -> Option<Self> {
        let (a, b) = (self.as_integer()?, right.as_integer()?);
        let count = right.bits % u64::from(self.scalar.bits());
        let divisor = if b == 0 { 1 } else { b };
        let result = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a.wrapping_mul(b),
            BinaryOp::Divide => a / divisor,
            BinaryOp::Remainder => a % divisor,
            BinaryOp::ShiftLeft => a << count,
            BinaryOp::ShiftRight => a >> count,
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
        };
        Some(Self::from_integer(self.scalar, result))
    }

    /// The result of [`Op::Compare`](crate::Op::Compare).
    pub fn compare(self, op: CompareOp, right: Self) -> bool {
        let order = match self.as_float().zip(right.as_float()) {
            Some((a, b)) => a.partial_cmp(&b),
            None => Some(self.as_integer().cmp(&right.as_integer())),
        };
        order.map_or(op == CompareOp::NotEqual, |order| match op {
            CompareOp::Equal => order.is_eq(),
            CompareOp::NotEqual => order.is_ne(),
            CompareOp::Less => order.is_lt(),
            CompareOp::LessEqual => order.is_le(),
            CompareOp::Greater => order.is_gt(),
            CompareOp::GreaterEqual => order.is_ge(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(op: BinaryOp, scalar: Scalar, a: i128, b: i128) -> i128 {
        let [a, b] = [a, b].map(|value| Literal::from_integer(scalar, value));
        a.binary(op, b).unwrap().as_integer().unwrap()
    }

    #[test]
    fn edge_cases_fold_to_the_values_of_the_spec() {
        let least = i128::from(i32::MIN);
        assert_eq!(folded(BinaryOp::Divide, Scalar::I32, 7, 0), 7);
        assert_eq!(folded(BinaryOp::Remainder, Scalar::U8, 7, 0), 0);
        assert_eq!(folded(BinaryOp::Divide, Scalar::I32, least, -1), least);
        assert_eq!(folded(BinaryOp::ShiftLeft, Scalar::I32, 1, 33), 2);
        assert_eq!(folded(BinaryOp::ShiftRight, Scalar::I8, -128, -1), -1);
        assert_eq!(folded(BinaryOp::Multiply, Scalar::U64, -1, -1), 1);
    }

    #[test]
    fn floats_saturate_when_they_become_integers() {
        let as_int = |value, scalar| Literal::from_float(scalar, value).as_integer().unwrap();
        assert_eq!(as_int(1e30, Scalar::I32), i32::MAX.into());
        assert_eq!(as_int(-3.9, Scalar::U16), 0);
        assert_eq!(as_int(f64::NAN, Scalar::I64), 0);
    }
}
