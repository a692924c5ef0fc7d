//! The end of a command.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::timeline::Timeline;

/// Tells when a command has finished, and how. Dropping it does not stop the command.
#[derive(Clone, Default)]
pub struct Event {
    /// The outcome of the host's part, for a command that was not given to the device at once.
    issued: Option<Arc<OnceLock<Result<()>>>>,
    /// The queue, and the command's number in it.
    place: Option<(Arc<Timeline>, u64)>,
}

/// The duty to say how the host's part of a command went.
pub(crate) struct Promise(Arc<OnceLock<Result<()>>>);

impl Event {
    /// Waits until the command has finished, and gives its error if it failed.
    pub fn wait(&self) -> Result<()> {
        let issued = self.wait_until_issued();
        let finished = self.place.as_ref().map_or(Ok(()), |(queue, number)| queue.wait(*number));
        issued.and(finished)
    }

    /// Whether the command has finished, without waiting; or its error if it has failed.
    pub fn is_done(&self) -> Result<bool> {
        Ok(self.has_ended() && self.wait().map(|()| true)?)
    }

    pub(crate) fn on_host() -> (Self, Promise) {
        let outcome = Arc::new(OnceLock::new());
        (Self { issued: Some(outcome.clone()), place: None }, Promise(outcome))
    }

    pub(crate) fn at(self, timeline: &Arc<Timeline>, number: u64) -> Self {
        Self { place: Some((timeline.clone(), number)), ..self }
    }

    pub(crate) fn wait_until_issued(&self) -> Result<()> {
        self.issued.as_ref().map_or(Ok(()), |outcome| outcome.wait().clone())
    }

    /// Whether it has finished, well or badly. This may ask the driver.
    pub(crate) fn has_ended(&self) -> bool {
        self.issue_outcome().is_some()
            && self.place.as_ref().is_none_or(|(queue, number)| queue.poll(*number).unwrap_or(true))
    }

    /// As `has_ended`, but from what has been seen so far, and with no lock.
    pub(crate) fn is_known_to_have_ended(&self) -> bool {
        self.issue_outcome().is_some()
            && self.place.as_ref().is_none_or(|(queue, number)| queue.has_completed(*number))
    }

    pub(crate) fn is_known_to_have_succeeded(&self) -> bool {
        self.was_issued_well() && self.is_known_to_have_ended()
    }

    pub(crate) fn was_issued_well(&self) -> bool {
        self.issue_outcome() == Some(true)
    }

    fn issue_outcome(&self) -> Option<bool> {
        self.issued.as_ref().map_or(Some(true), |outcome| outcome.get().map(Result::is_ok))
    }

    pub(crate) fn shares_queue(&self, other: &Self) -> bool {
        self.place.as_ref().zip(other.place.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(&a.0, &b.0))
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let number = |event: &Self| event.place.as_ref().map(|place| place.1);
        self.shares_queue(other) && number(self) == number(other)
    }
}

impl Promise {
    pub fn keep(self, outcome: Result<()>) {
        self.0.get_or_init(|| outcome);
    }
}

// So that a panic cannot leave anyone waiting for ever.
impl Drop for Promise {
    fn drop(&mut self) {
        self.0.get_or_init(|| Err(Error::internal("a command was abandoned")));
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
