//! One-dimensional arrays that live on a device, and need no kernel of yours.
//!
//! ```
//! use ferry::{Array, Device};
//!
//! let device = Device::preferred()?;
//! let x = Array::from_slice(&device, &[3.0f32, 5.0])?;
//! let y = 2.0 * &x + 1.0;
//! assert_eq!(y.to_vec()?, [7.0, 11.0]);
//! # Ok::<(), ferry::Error>(())
//! ```

mod buffers;
mod compute;
mod exchange;
mod expression;
mod formula;
mod histogram;
mod host;
mod indexed;
mod launch;
mod lazy;
mod making;
mod map;
mod moving;
mod operand;
mod operation;
mod operators;
pub(crate) mod raw;
mod reduce;
mod scalar;
mod scan;
mod searchsorted;
mod select;
mod sort;
mod source;
mod spread;
pub(crate) mod stored;
mod text;
mod tiles;
pub(crate) mod types;
mod unique;

use std::fmt;
use std::marker::PhantomData;

use ferry_runtime::support::{self, invalid};
pub use formula::Formula;
pub use operand::Operand;
pub use operation::{BinaryOp, UnaryOp};
use raw::Raw;
pub use reduce::{PendingScalar, Reduction};
pub use scalar::{ArrayElement, Number, Scalar};
pub use searchsorted::Side;
pub use sort::Order;

use crate::{Device, Event, Queue, Result, ScalarType};

/// Numbers on a device. `T` is one of the ten [`Number`] types, or [`Scalar`] where the type is
/// known only at run time.
///
/// An array is a handle: its clones and views share its elements. Operators give lazy arrays, which
/// are computed in one kernel when they are needed, from the values that their operands had when
/// the operator was applied. An operator cannot return an error, so its result carries the error
/// to the next call that can; [`check`](Self::check) asks at once.
#[derive(Clone)]
pub struct Array<T: ArrayElement = Scalar> {
    pub(crate) raw: Raw,
    element: PhantomData<T>,
}

/// Where an array is made: a [`Queue`], or a [`Device`] for its default queue.
pub trait Place: sealed::Sealed {
    /// The queue that the array's operations will use.
    fn queue(&self) -> Result<Queue>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for crate::Device {}
    impl Sealed for crate::Queue {}
}

impl Place for Device {
    fn queue(&self) -> Result<Queue> {
        self.default_queue()
    }
}

impl Place for Queue {
    fn queue(&self) -> Result<Queue> {
        Ok(self.clone())
    }
}

impl<T: ArrayElement> Array<T> {
    pub(crate) fn from_raw(raw: Raw) -> Self {
        debug_assert!(raw.check().is_err() || T::SCALAR_TYPE.is_none_or(|ty| ty == raw.ty));
        Self { raw, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.raw.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.raw.len == 0
    }

    /// The type of its elements.
    pub fn scalar_type(&self) -> ScalarType {
        T::SCALAR_TYPE.unwrap_or(self.raw.ty)
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.raw.device()
    }

    /// The queue that its operations use, and that their results inherit.
    pub fn queue(&self) -> &Queue {
        &self.raw.queue
    }

    /// The same elements, with their operations on another queue of the same device.
    pub fn on(&self, queue: &Queue) -> Result<Self> {
        if queue.device() != self.device() {
            let (own, other) = (self.device().id(), queue.device().id());
            return Err(invalid(format!("the array is on {own}, and the queue on {other}")));
        }
        let mut array = self.clone();
        array.raw.queue = queue.clone();
        Ok(array)
    }

    /// The error that an operator left in it, if any. Nothing is computed or waited for.
    pub fn check(&self) -> Result<()> {
        self.raw.check()
    }

    /// Starts computing a lazy array, which is stored from then on. This does not wait.
    pub fn evaluate(&self) -> Result<()> {
        self.raw.stored().map(drop)
    }

    /// As [`evaluate`](Self::evaluate), and gives the event of the last command that writes it.
    pub fn event(&self) -> Result<Event> {
        Ok(support::last_write(&self.raw.stored()?.buffer))
    }

    /// The same array, with its type known at run time.
    pub fn untyped(&self) -> Array {
        Array::from_raw(self.raw.clone())
    }

    /// The same array, if its elements are `N`s.
    pub fn typed<N: Number>(&self) -> Result<Array<N>> {
        self.check()?;
        match N::NUMBER_TYPE {
            ty if ty == self.raw.ty => Ok(Array::from_raw(self.raw.clone())),
            ty => {
                Err(invalid(format!("the array holds {}, not {}", self.raw.ty.name(), ty.name())))
            }
        }
    }
}

impl<T: ArrayElement> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (len, ty, device) = (self.len(), self.scalar_type().name(), self.device().id());
        match self.check() {
            Ok(()) => write!(f, "Array({len} of {ty} on {device})"),
            Err(error) => write!(f, "Array({error:?})"),
        }
    }
}
