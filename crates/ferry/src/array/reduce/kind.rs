//! The built-in reductions, and what each of them computes.

use std::fmt;
use std::str::FromStr;

use ferry_runtime::support::invalid;

use super::pending::Finish;
use crate::array::Scalar;
use crate::array::raw::Raw;
use crate::array::tiles::Extreme::{Greatest, Least};
use crate::array::tiles::{Operator, index_type};
use crate::array::types::{is_float, quotient, wide};
use crate::{Error, Result, ScalarType};

/// A reduction that is chosen at run time. Each is named after the method of
/// [`Array`](crate::Array) that describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs)]
pub enum Reduction {
    Sum,
    Product,
    Min,
    Max,
    ArgMin,
    ArgMax,
    Count,
    Any,
    All,
    Norm,
    Mean,
}

impl Reduction {
    /// Every one of them.
    pub const ALL: &[Self] = &[
        Self::Sum,
        Self::Product,
        Self::Min,
        Self::Max,
        Self::ArgMin,
        Self::ArgMax,
        Self::Count,
        Self::Any,
        Self::All,
        Self::Norm,
        Self::Mean,
    ];

    /// Its name, which `parse` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Product => "product",
            Self::Min => "min",
            Self::Max => "max",
            Self::ArgMin => "argmin",
            Self::ArgMax => "argmax",
            Self::Count => "count",
            Self::Any => "any",
            Self::All => "all",
            Self::Norm => "norm",
            Self::Mean => "mean",
        }
    }

    /// The device's part and the host's.
    pub(super) fn plan(self, array: &Raw) -> (Operator, Finish) {
        let (ty, len, index) = (array.ty, array.len, index_type(array.device()));
        match self {
            Self::Sum => (Operator::Sum(wide(ty)), Finish::Number(wide(ty))),
            Self::Product => (Operator::Product(wide(ty)), Finish::Number(wide(ty))),
            Self::Min => (Operator::Extreme(Least, ty), Finish::Number(ty)),
            Self::Max => (Operator::Extreme(Greatest, ty), Finish::Number(ty)),
            Self::ArgMin => (Operator::PlaceOf(Least), Finish::Index(index)),
            Self::ArgMax => (Operator::PlaceOf(Greatest), Finish::Index(index)),
            Self::Count => (Operator::Count(index), Finish::Index(index)),
            Self::Any => (Operator::Count(index), Finish::IsAtLeast(index, 1)),
            Self::All => (Operator::Count(index), Finish::IsAtLeast(index, len)),
            Self::Norm => (Operator::SumOfSquares(quotient(ty)), Finish::Root(quotient(ty))),
            Self::Mean if is_float(ty) => (Operator::Sum(ty), Finish::Mean(ty, len)),
            Self::Mean => (Operator::ExactSum, Finish::ExactMean(len)),
        }
    }

    /// The result for no elements of this type.
    pub(super) fn of_nothing(self, ty: ScalarType) -> Result<Scalar> {
        Ok(match self {
            Self::Sum => Scalar::zero(wide(ty)),
            Self::Product => Scalar::U8(1).cast(wide(ty)),
            Self::Min | Self::Max | Self::ArgMin | Self::ArgMax => {
                return Err(invalid(format!("an empty array has no {self}")));
            }
            Self::Count => Scalar::U64(0),
            Self::Any => Scalar::U8(0),
            Self::All => Scalar::U8(1),
            Self::Norm => Scalar::zero(quotient(ty)),
            Self::Mean => Scalar::F64(f64::NAN).cast(quotient(ty)),
        })
    }
}

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Reduction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == text).ok_or_else(|| {
            let names = Self::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ");
            invalid(format!("`{text}` is no reduction; there are {names}"))
        })
    }
}
