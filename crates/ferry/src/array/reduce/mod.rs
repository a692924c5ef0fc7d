//! Reductions: from an array to one number.

mod kind;
mod launches;
mod pending;

pub use kind::Reduction;
pub(super) use launches::each_span;
pub use pending::PendingScalar;
use pending::{Answer, Finish};

use ferry_runtime::support::nothing_to_wait_for;

use super::operand::Value;
use super::raw::Raw;
use super::tiles::Operator;
use super::types::{promote, require_supported, wide};
use super::{Array, ArrayElement, BinaryOp, Scalar, compute};
use crate::{Result, ScalarType};

impl<T: ArrayElement> Array<T> {
    /// Integers are added in 64 bits, and wrap around there. Floats are added in a tree, which is
    /// the same in every run on one device.
    pub fn sum(&self) -> Result<T::Wide> {
        self.reduced(Reduction::Sum)
    }

    /// Integers are multiplied in 64 bits, and wrap around there.
    pub fn product(&self) -> Result<T::Wide> {
        self.reduced(Reduction::Product)
    }

    /// The least element, or NaN if there is one. An empty array is an error.
    pub fn min(&self) -> Result<T> {
        self.reduced(Reduction::Min)
    }

    /// The greatest element, or NaN if there is one. An empty array is an error.
    pub fn max(&self) -> Result<T> {
        self.reduced(Reduction::Max)
    }

    /// The first index of [`min`](Self::min).
    pub fn argmin(&self) -> Result<usize> {
        Ok(self.reduced::<u64>(Reduction::ArgMin)? as usize)
    }

    /// The first index of [`max`](Self::max).
    pub fn argmax(&self) -> Result<usize> {
        Ok(self.reduced::<u64>(Reduction::ArgMax)? as usize)
    }

    /// How many elements are not zero.
    pub fn count(&self) -> Result<usize> {
        Ok(self.reduced::<u64>(Reduction::Count)? as usize)
    }

    /// Whether an element is not zero.
    pub fn any(&self) -> Result<bool> {
        Ok(self.reduced::<u8>(Reduction::Any)? != 0)
    }

    /// Whether no element is zero.
    pub fn all(&self) -> Result<bool> {
        Ok(self.reduced::<u8>(Reduction::All)? != 0)
    }

    /// The square root of the sum of the squares.
    pub fn norm(&self) -> Result<T::Quotient> {
        self.reduced(Reduction::Norm)
    }

    /// The sum over the length, or NaN for an empty array. The sum of integers is exact here.
    pub fn mean(&self) -> Result<T::Quotient> {
        self.reduced(Reduction::Mean)
    }

    /// The [`sum`](Self::sum) of the products with another array of the same length. Integers are
    /// widened before they are multiplied.
    pub fn dot(&self, other: &Self) -> Result<T::Wide> {
        self.start_dot(other)?.wait_as()
    }

    /// Combines `initial` and the elements, in that order, with an OpenCL C expression of `a` and
    /// `b`. These and the result have the elements' type. The operator must be associative, and need
    /// not be commutative: `a` always comes from before `b`.
    pub fn reduce_with(&self, operator: &str, initial: T) -> Result<T> {
        self.start_reduce_with(operator, initial)?.wait_as()
    }

    /// Starts a reduction, without waiting for it. An index or a count will be a `U64`, and a truth
    /// a `U8`.
    pub fn start_reduction(&self, reduction: Reduction) -> Result<PendingScalar> {
        start(&self.raw, reduction)
    }

    /// Starts [`dot`](Self::dot), without waiting for it.
    pub fn start_dot(&self, other: &Self) -> Result<PendingScalar> {
        start(&products(&self.raw, &other.raw)?, Reduction::Sum)
    }

    /// Starts [`reduce_with`](Self::reduce_with), without waiting for it.
    pub fn start_reduce_with(&self, operator: &str, initial: T) -> Result<PendingScalar> {
        start_with(&self.raw, operator, initial.into())
    }

    fn reduced<R: ArrayElement>(&self, reduction: Reduction) -> Result<R> {
        start(&self.raw, reduction)?.wait_as()
    }
}

fn start(array: &Raw, reduction: Reduction) -> Result<PendingScalar> {
    array.check()?;
    let (operator, finish) = reduction.plan(array);
    let needed = if operator == Operator::ExactSum { ScalarType::I64 } else { array.ty };
    require_supported(array.device(), operator.number_type().unwrap_or(needed))?;
    match array.len {
        0 => reduction.of_nothing(array.ty).map(known),
        _ => launch(array, &operator, None, finish),
    }
}

fn start_with(array: &Raw, text: &str, initial: Scalar) -> Result<PendingScalar> {
    let operator = Operator::from_text(text, array)?;
    let initial = initial.convert(array.ty)?;
    match array.len {
        0 => Ok(known(initial)),
        _ => launch(array, &operator, Some(initial), Finish::Number(array.ty)),
    }
}

fn launch(
    array: &Raw,
    operator: &Operator,
    initial: Option<Scalar>,
    finish: Finish,
) -> Result<PendingScalar> {
    let (mailbox, events) =
        array.read(|source| launches::whole(&array.queue, source, operator, initial))?;
    Ok(PendingScalar::new(events, Answer::InMailbox(mailbox, finish)))
}

fn known(number: Scalar) -> PendingScalar {
    PendingScalar::new(vec![nothing_to_wait_for()], Answer::Known(number))
}

fn products(a: &Raw, b: &Raw) -> Result<Raw> {
    a.require_same_len(b, "dot")?;
    let ty = wide(promote(a.ty, b.ty));
    compute::binary(BinaryOp::Multiply, &Value::Array(a.cast(ty)?), &Value::Array(b.cast(ty)?))
}
