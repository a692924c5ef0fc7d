//! A reduction under way, and the last step from its total to its result.

use std::fmt;

use crate::array::{ArrayElement, Scalar};
use crate::{Buffer, Event, Result, ScalarType};

/// A number that a device is working out. Dropping it does not stop the work.
#[derive(Clone)]
pub struct PendingScalar {
    /// In order, and at least one.
    events: Vec<Event>,
    answer: Answer,
}

#[derive(Clone)]
pub(super) enum Answer {
    Known(Scalar),
    InMailbox(Buffer<u8>, Finish),
}

/// What the host makes of a total of this type.
#[derive(Clone, Copy)]
pub(super) enum Finish {
    Number(ScalarType),
    Index(ScalarType),
    IsAtLeast(ScalarType, usize),
    Root(ScalarType),
    Mean(ScalarType, usize),
    /// The total has 128 bits.
    ExactMean(usize),
}

impl PendingScalar {
    pub(super) fn new(events: Vec<Event>, answer: Answer) -> Self {
        Self { events, answer }
    }

    /// Tells when the number is ready. It belongs to the last of the reduction's commands.
    pub fn event(&self) -> &Event {
        &self.events[self.events.len() - 1]
    }

    /// As [`Event::progress`], for the whole reduction.
    pub fn progress(&self) -> f64 {
        // The first launch reads the elements, which is nearly all of the work.
        0.99 * self.events[0].progress() + 0.01 * self.event().progress()
    }

    /// As [`Event::cancel`], for the whole reduction.
    pub fn cancel(&self) {
        self.events.iter().for_each(Event::cancel);
    }

    /// Waits for the number.
    pub fn wait(&self) -> Result<Scalar> {
        self.event().wait()?;
        match &self.answer {
            Answer::Known(number) => Ok(*number),
            Answer::InMailbox(mailbox, finish) => {
                let mut total = [0; 16];
                mailbox.read(0, &mut total)?;
                Ok(finish.apply(i128::from_le_bytes(total)))
            }
        }
    }

    pub(super) fn wait_as<T: ArrayElement>(&self) -> Result<T> {
        self.wait().map(T::from_scalar)
    }
}

impl Finish {
    fn apply(self, total: i128) -> Scalar {
        let number = |ty| Scalar::from_bits(ty, total as u64);
        match self {
            Self::Number(ty) => number(ty),
            Self::Index(ty) => number(ty).cast(ScalarType::U64),
            Self::IsAtLeast(ty, least) => u8::from(number(ty).to::<u64>() >= least as u64).into(),
            Self::Root(ty) => Scalar::from(number(ty).to::<f64>().sqrt()).cast(ty),
            Self::Mean(ty, len) => Scalar::from(number(ty).to::<f64>() / len as f64).cast(ty),
            Self::ExactMean(len) => (total as f64 / len as f64).into(),
        }
    }
}

impl fmt::Debug for PendingScalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingScalar").finish_non_exhaustive()
    }
}
