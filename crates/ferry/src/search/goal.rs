//! What a search looks for, and the order that this puts points in.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

use ferry_runtime::support::invalid;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Scalar, ScalarType};

/// What a search looks for. Ties go to the lowest index, and all but `Sum` pass over NaNs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Goal {
    /// The greatest score.
    Max,
    /// The least score.
    Min,
    /// The exact sum of the scores: an `I64`, a `U64`, or rounded once to an `F64`.
    Sum,
    /// How many scores are not zero, as a `U64`.
    Count,
    /// The lowest index whose score is not zero. The search stops there.
    First,
}

impl Goal {
    const ALL: [Self; 5] = [Self::Max, Self::Min, Self::Sum, Self::Count, Self::First];

    /// `max`, `min`, `sum`, `count` or `first`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Max => "max",
            Self::Min => "min",
            Self::Sum => "sum",
            Self::Count => "count",
            Self::First => "first",
        }
    }

    /// Whether the answer is a point, and not a total.
    pub fn finds_points(self) -> bool {
        !matches!(self, Self::Sum | Self::Count)
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Goal {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown = || invalid(format!("`{name}` is not a goal: max, min, sum, count or first"));
        Self::ALL.into_iter().find(|goal| goal.name() == name).ok_or_else(unknown)
    }
}

/// A point that has been scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Scored {
    pub index: u64,
    /// The score's bytes, padded with zeros.
    pub bits: u64,
}

/// A goal, for scores of one type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub goal: Goal,
    pub ty: ScalarType,
    /// How many points are wanted.
    pub keep: usize,
}

impl Rule {
    pub fn value(self, point: Scored) -> Scalar {
        Scalar::from_bits(self.ty, point.bits)
    }

    /// Better points have lesser ranks, and no two points have the same.
    pub fn rank(self, point: Scored) -> (Reverse<i128>, u64) {
        let value = self.value(point);
        // A float's magnitude orders as its bits do, and this way both zeros are equal.
        let of_float = |float: f64| i128::from(float.abs().to_bits()) * float.signum() as i128;
        let number = value.integer().unwrap_or_else(|| of_float(value.to()));
        let merit = match self.goal {
            Goal::Max => number,
            Goal::Min => -number,
            _ => 0,
        };
        (Reverse(merit), point.index)
    }

    /// The better of two points that a newcomer must match.
    pub fn stricter(self, a: Option<Scored>, b: Option<Scored>) -> Option<Scored> {
        a.into_iter().chain(b).min_by_key(|&point| self.rank(point))
    }

    /// The worst score with which a point from index `start` on can match `rival`, as a kernel
    /// takes it: a float's bits, or an integer widened to 64 bits.
    pub fn bar(self, rival: Option<Scored>, start: u128) -> u64 {
        let is_max = self.goal == Goal::Max;
        let loses_ties = rival.is_some_and(|rival| u128::from(rival.index) < start);
        let worst = Scalar::F64(if is_max { f64::NEG_INFINITY } else { f64::INFINITY });
        macro_rules! of_float {
            ($float:ident) => {
                match (loses_ties, is_max) {
                    (false, _) => $float,
                    (true, true) => $float.next_up(),
                    (true, false) => $float.next_down(),
                }
                .to_bits()
            };
        }
        // The cast saturates.
        match rival.map_or(worst.cast(self.ty), |rival| self.value(rival)) {
            Scalar::F32(float) => of_float!(float).into(),
            Scalar::F64(float) => of_float!(float),
            whole => {
                let number = whole.integer().unwrap_or_default();
                let next = number + i128::from(loses_ties) * if is_max { 1 } else { -1 };
                let fits = Scalar::from_bits(self.ty, next as u64).integer() == Some(next);
                (if fits { next } else { number }) as u64
            }
        }
    }
}
