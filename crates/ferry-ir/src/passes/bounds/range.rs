//! Sets of integers of the form `low, low + step, ..., high`.

use crate::op::Literal;
use crate::types::Scalar;

/// `step` divides `high - low`, and is 0 exactly for a single number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub low: i128,
    pub high: i128,
    pub step: i128,
}

impl Range {
    /// Wider than any type, yet narrow enough that sums cannot overflow.
    pub const ANY: Self = Self { low: -1 << 66, high: 1 << 66, step: 1 };

    pub fn exactly(number: i128) -> Self {
        Self { low: number, high: number, step: 0 }
    }

    pub fn between(low: i128, high: i128) -> Self {
        Self::stepping(low, high, 1)
    }

    pub fn stepping(low: i128, high: i128, step: i128) -> Self {
        Self { low, high, step: if low == high { 0 } else { step } }
    }

    pub fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::between(0, 1),
            Scalar::F32 | Scalar::F64 => Self::ANY,
            _ => {
                let (low, high) = Literal::range(scalar);
                Self::between(low, high)
            }
        }
    }

    pub fn single(self) -> Option<i128> {
        (self.step == 0).then_some(self.low)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn is_multiple_of(self, factor: i128) -> bool {
        self.low % factor == 0 && self.step % factor == 0
    }

    /// The least range that holds both.
    pub fn hull(self, other: Self) -> Self {
        let step = gcd(gcd(self.step, other.step), (self.low - other.low).abs());
        Self::stepping(self.low.min(other.low), self.high.max(other.high), step)
    }

    /// A range that holds what both do, or `None` if that is nothing.
    pub fn meet(self, other: Self) -> Option<Self> {
        let (coarse, bounds) = if other.step > self.step { (other, self) } else { (self, other) };
        coarse.stretched(coarse.low.max(bounds.low), coarse.high.min(bounds.high))
    }

    /// The numbers from `low` to `high` that are in step with this range.
    pub fn stretched(self, low: i128, high: i128) -> Option<Self> {
        let step = self.step.max(1);
        let low = low + (self.low - low).rem_euclid(step);
        let high = high - (high - self.low).rem_euclid(step);
        (low <= high).then(|| Self::stepping(low, high, step))
    }

    pub fn add(self, other: Self) -> Self {
        Self::stepping(self.low + other.low, self.high + other.high, gcd(self.step, other.step))
    }

    pub fn negate(self) -> Self {
        Self { low: -self.high, high: -self.low, step: self.step }
    }

    /// `None` where the product may be too large to reason about.
    pub fn multiply(self, other: Self) -> Option<Self> {
        let product = self.corners(other, i128::checked_mul)?;
        let part = |a: i128, b: i128| a.checked_mul(b).map(i128::abs);
        let step = gcd(part(self.low, other.step)?, part(other.low, self.step)?);
        let step = gcd(step, part(self.step, other.step)?);
        product.is_within(Self::ANY).then(|| Self::stepping(product.low, product.high, step))
    }

    /// The range of a function that is monotonic in each operand.
    pub fn corners(self, other: Self, f: impl Fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let (a, b) = (f(self.low, other.low)?, f(self.low, other.high)?);
        let (c, d) = (f(self.high, other.low)?, f(self.high, other.high)?);
        Some(Self::between(a.min(b).min(c).min(d), a.max(b).max(c).max(d)))
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    match (a, b) {
        (1, _) | (_, 1) => 1,
        (_, 0) => a,
        _ => gcd(b, a % b),
    }
}
