//! What has been found in some part of the space. Tallies merge exactly, in any order.

use ferry_runtime::support::error;
use num_bigint::{BigInt, Sign};
use serde::{Deserialize, Serialize};

use super::goal::{Goal, Rule, Scored};
use crate::array::types::{is_float, is_signed};
use crate::{ErrorKind, Result, Scalar};

pub(super) const POSITIVE_INFINITY: u8 = 1;
pub(super) const NEGATIVE_INFINITY: u8 = 2;
pub(super) const NOT_A_NUMBER: u8 = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    /// The best first.
    pub best: Vec<Scored>,
    /// A count or a sum. For floats its unit is 2^-1074, of which each is a whole number.
    #[serde(with = "decimal")]
    pub total: BigInt,
    /// Which of the three kinds above were among the terms. With any, `total` means nothing.
    pub not_finite: u8,
}

impl Tally {
    /// Keeps the best of `points`, no two of which have one index.
    pub fn of_points(points: Vec<Scored>, rule: Rule) -> Self {
        let mut tally = Self::default();
        tally.merge(Self { best: points, ..Self::default() }, rule);
        tally
    }

    /// `other` is of points that this one has not seen.
    pub fn merge(&mut self, other: Self, rule: Rule) {
        self.total += other.total;
        self.not_finite |= other.not_finite;
        if !other.best.is_empty() {
            self.best.extend(other.best);
            if self.best.len() > rule.keep {
                self.best.select_nth_unstable_by_key(rule.keep, |&point| rule.rank(point));
                self.best.truncate(rule.keep);
            }
            self.best.sort_by_cached_key(|&point| rule.rank(point));
        }
    }

    /// The point that a newcomer must beat, once as many are known as are wanted.
    pub fn rival(&self, rule: Rule) -> Option<Scored> {
        self.best.get(rule.keep - 1).copied()
    }

    /// The answer, or `None` if no point was found.
    pub fn value(&self, rule: Rule) -> Result<Option<Scalar>> {
        let total = &self.total;
        let overflow = |ty: &str| {
            let message =
                format!("overflow: the {} is {total}, which a `{ty}` cannot hold", rule.goal);
            error(ErrorKind::Overflow, message)
        };
        Ok(Some(match rule.goal {
            Goal::Sum if is_float(rule.ty) => Scalar::F64(match self.not_finite {
                0 => nearest_double(total),
                POSITIVE_INFINITY => f64::INFINITY,
                NEGATIVE_INFINITY => f64::NEG_INFINITY,
                _ => f64::NAN,
            }),
            Goal::Sum if is_signed(rule.ty) => {
                Scalar::I64(total.try_into().map_err(|_| overflow("long"))?)
            }
            Goal::Sum | Goal::Count => {
                Scalar::U64(total.try_into().map_err(|_| overflow("ulong"))?)
            }
            _ => return Ok(self.best.first().map(|&point| rule.value(point))),
        }))
    }
}

/// Rounds `units` times 2^-1074, with ties to even.
fn nearest_double(units: &BigInt) -> f64 {
    let magnitude = units.magnitude();
    let dropped = magnitude.bits().saturating_sub(f64::MANTISSA_DIGITS.into());
    let kept = (magnitude >> dropped).iter_u64_digits().next().unwrap_or(0);
    let is_tie = magnitude.trailing_zeros() == dropped.checked_sub(1);
    let rounds_up = dropped > 0 && magnitude.bit(dropped - 1) && (!is_tie || kept % 2 == 1);
    // The mantissa's leading one, and any carry out of it, add to the exponent.
    let bits = (dropped.min(2047) << 52) + kept + u64::from(rounds_up);
    let rounded = f64::from_bits(bits.min(f64::INFINITY.to_bits()));
    if units.sign() == Sign::Minus { -rounded } else { rounded }
}

/// A number as a string of decimal digits, since many readers of JSON round large numbers.
pub(super) mod decimal {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(number: &impl Display, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(number)
    }

    pub fn deserialize<'a, D: Deserializer<'a>, T: FromStr<Err: Display>>(
        from: D,
    ) -> Result<T, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_is_rounded_as_a_cast_rounds() {
        let near = |power: u32| (0..9).map(move |step| (1i128 << power) - 4 + step);
        let halves = (0..9).map(|step| (1i128 << 100) + (step << 46));
        for number in [0, 2, 53, 54, 55, 90].into_iter().flat_map(near).chain(halves) {
            for number in [number, -number] {
                assert_eq!(nearest_double(&(BigInt::from(number) << 1074)), number as f64);
            }
        }
    }

    #[test]
    fn a_total_can_be_subnormal_or_too_large() {
        assert_eq!(nearest_double(&BigInt::from(3)), f64::from_bits(3));
        let halfway_to_infinity = BigInt::from((1u64 << 54) - 1) << (970 + 1074);
        assert_eq!(nearest_double(&(&halfway_to_infinity - 1)), f64::MAX);
        assert_eq!(nearest_double(&halfway_to_infinity), f64::INFINITY);
        assert_eq!(nearest_double(&(-halfway_to_infinity << 60)), f64::NEG_INFINITY);
    }
}
