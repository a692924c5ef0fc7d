//! The end of a command.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::process;
use crate::timeline::Timeline;

/// Tells when a command has finished, and how. Dropping it does not stop the command.
#[derive(Clone)]
pub struct Event {
    status: Arc<Status>,
    /// The queue, and the command's number in it.
    place: Option<(Arc<Timeline>, u64)>,
}

/// How a command is going. It holds no queue, so a queue can hold it.
#[derive(Default)]
pub(crate) struct Status {
    /// Set when the host has done its part: the command is with the device, or is over.
    issued: OnceLock<()>,
    failure: OnceLock<Arc<Failure>>,
}

/// An error, shared by the command that met it and those that used that one's results.
pub(crate) struct Failure {
    error: Error,
    is_reported: AtomicBool,
}

/// The duty to do the host's part of a command, which dropping it ends.
pub(crate) struct Promise(pub Arc<Status>);

impl Event {
    /// Waits until the command has finished, and gives its error if it failed.
    pub fn wait(&self) -> Result<()> {
        process::require_original()?;
        self.wait_quietly();
        self.status.report()
    }

    /// Whether the command has finished, without waiting; or its error if it has failed.
    pub fn is_done(&self) -> Result<bool> {
        process::require_original()?;
        Ok(self.has_ended() && self.wait().map(|()| true)?)
    }

    pub(crate) fn new(place: Option<(Arc<Timeline>, u64)>) -> (Self, Promise) {
        let status = Arc::<Status>::default();
        (Self { status: status.clone(), place }, Promise(status))
    }

    /// Of a command that has nothing to do.
    pub(crate) fn done() -> Self {
        Self::new(None).0
    }

    pub(crate) fn status(&self) -> &Arc<Status> {
        &self.status
    }

    /// Waits, and leaves a failure for the user to hear of.
    pub(crate) fn wait_quietly(&self) {
        self.wait_until_issued();
        if let Some(Err(error)) = self.place.as_ref().map(|(queue, number)| queue.wait(*number)) {
            self.status.fail(error);
        }
    }

    pub(crate) fn wait_until_issued(&self) {
        self.status.issued.wait();
    }

    /// Whether it has finished, well or badly. This may ask the driver.
    pub(crate) fn has_ended(&self) -> bool {
        self.is_issued()
            && self.place.as_ref().is_none_or(|(queue, number)| queue.poll(*number).unwrap_or(true))
    }

    /// As `has_ended`, but from what has been seen so far, and with no lock.
    pub(crate) fn is_known_to_have_ended(&self) -> bool {
        self.is_issued()
            && self.place.as_ref().is_none_or(|(queue, number)| queue.has_completed(*number))
    }

    fn is_issued(&self) -> bool {
        self.status.issued.get().is_some()
    }

    pub(crate) fn shares_queue(&self, other: &Self) -> bool {
        self.place.as_ref().zip(other.place.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(&a.0, &b.0))
    }
}

impl Status {
    /// The first failure stands.
    pub fn fail(&self, error: Error) {
        self.failure
            .get_or_init(|| Arc::new(Failure { error, is_reported: AtomicBool::new(false) }));
    }

    /// Takes on the failure of a command whose results this one uses.
    pub fn inherit(&self, input: &Self) {
        if let Some(failure) = input.failure() {
            self.failure.get_or_init(|| failure.clone());
        }
    }

    pub fn failure(&self) -> Option<&Arc<Failure>> {
        self.failure.get()
    }

    /// The outcome so far, for the user.
    pub fn report(&self) -> Result<()> {
        self.failure().map_or(Ok(()), |failure| Err(failure.report()))
    }
}

impl Failure {
    pub fn report(&self) -> Error {
        self.is_reported.store(true, Ordering::Relaxed);
        self.error.clone()
    }

    /// Once the user knows, what the command left in its buffers can be used again.
    pub fn is_reported(&self) -> bool {
        self.is_reported.load(Ordering::Relaxed)
    }
}

impl Drop for Promise {
    fn drop(&mut self) {
        self.0.issued.get_or_init(|| ());
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
