//! An array whatever its type: what the generic methods are shells over.

use std::sync::Arc;

use ferry_runtime::support::invalid;

use super::expression::Expression;
use super::lazy::{Lazy, State};
use super::map;
use super::source::Source;
use super::stored::Stored;
use crate::{Device, Error, Queue, Result, ScalarType};

#[derive(Clone)]
pub struct Raw {
    pub queue: Queue,
    pub len: usize,
    pub ty: ScalarType,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    Stored(Stored),
    Lazy(Arc<Lazy>),
    Failed(Error),
}

impl Raw {
    pub fn new(queue: &Queue, stored: Stored) -> Self {
        let (len, ty) = (stored.len, stored.ty);
        Self { queue: queue.clone(), len, ty, contents: Contents::Stored(stored) }
    }

    pub(super) fn lazy(queue: &Queue, expression: Expression) -> Self {
        let (len, ty) = (expression.len, expression.ty());
        let contents = Contents::Lazy(Lazy::new(queue, expression));
        Self { queue: queue.clone(), len, ty, contents }
    }

    /// What an operation on this array gave, or else an array that carries its error.
    pub(super) fn carrying(&self, result: Result<Self>) -> Self {
        result.unwrap_or_else(|error| Self { contents: Contents::Failed(error), ..self.clone() })
    }

    pub fn device(&self) -> &Device {
        self.queue.device()
    }

    /// The error that it carries. The length and type of such an array mean nothing.
    pub fn check(&self) -> Result<()> {
        match &self.contents {
            Contents::Stored(_) => Ok(()),
            _ => self.state().map(drop),
        }
    }

    /// Its memory, which a lazy array is first computed into.
    pub fn stored(&self) -> Result<Stored> {
        match &self.contents {
            Contents::Stored(stored) => Ok(stored.clone()),
            Contents::Lazy(lazy) => lazy.evaluate(&self.queue),
            Contents::Failed(error) => Err(error.clone()),
        }
    }

    pub(super) fn state(&self) -> Result<State> {
        match &self.contents {
            Contents::Lazy(lazy) => lazy.state(),
            _ => self.stored().map(State::Stored),
        }
    }

    /// While this holds, no write has reached an array that its expression reads.
    pub(super) fn is_pending(&self) -> bool {
        matches!(self.state(), Ok(State::Pending(_)))
    }

    /// Gives `launch` the elements as a kernel's input, so that a lazy array is never stored.
    ///
    /// If another thread changes one of the expression's arrays meanwhile, `launch` is called again
    /// with the values that were saved. It must therefore not write what it reads.
    pub fn read<R>(&self, mut launch: impl FnMut(&Source) -> Result<R>) -> Result<R> {
        if let State::Pending(expression) = self.state()?
            && expression.fits()
        {
            expression.note_read();
            let result = launch(&Source::new(expression));
            if self.is_pending() {
                return result;
            }
        }
        launch(&Source::of(&self.stored()?))
    }

    /// Overwrites the elements with those of `value`, which has as many or one, as if it were
    /// copied first.
    pub fn assign(&self, value: Self) -> Result<()> {
        let target = self.stored()?;
        value.check()?;
        self.require_same_device(&value)?;
        if value.len != self.len && value.len != 1 {
            let (from, to) = (value.len, self.len);
            return Err(invalid(format!("cannot assign {from} elements to an array of {to}")));
        }
        let mut value = if value.ty == self.ty { value } else { { value }.cast(self.ty)? };
        value.queue = self.queue.clone();
        let write = |source: &Source| map::write(&self.queue, source, &target);
        match value.state()? {
            State::Stored(stored) => map::copy(&self.queue, &stored, &target),
            State::Pending(expression) if !expression.reads_buffer_of(&target) => value.read(write),
            State::Pending(expression) => {
                if expression.can_overwrite(&target) && value.forget_if_unshared() {
                    return write(&Source::new(expression));
                }
                map::copy(&self.queue, &value.stored()?, &target)
            }
        }
    }

    /// Drops an expression that nobody else can see, which a write would otherwise save first.
    fn forget_if_unshared(&self) -> bool {
        matches!(&self.contents, Contents::Lazy(lazy) if Arc::strong_count(lazy) == 1 && lazy.forget())
    }

    pub fn require_same_device(&self, other: &Self) -> Result<()> {
        if self.device() == other.device() {
            return Ok(());
        }
        let (one, other) = (self.device().id(), other.device().id());
        let advice = "copy one to the device of the other";
        Err(invalid(format!("one array is on {one} and another on {other}; {advice}")))
    }

    /// For an `operation` that, unlike an operator, does not repeat an array of one element.
    pub(super) fn require_same_len(&self, other: &Self, operation: &str) -> Result<()> {
        self.check().and(other.check()).and(self.require_same_device(other))?;
        if self.len == other.len {
            return Ok(());
        }
        let (one, other) = (self.len, other.len);
        Err(invalid(format!("`{operation}` needs arrays of one length, and got {one} and {other}")))
    }
}
