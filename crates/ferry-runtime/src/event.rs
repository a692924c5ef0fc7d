//! The end of a command.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::process;
use crate::timeline::Timeline;

/// How many times a failure has been returned to the user: a clock that tells whether one was
/// known before a command was given.
static REPORTS: AtomicU64 = AtomicU64::new(0);
const NEVER: u64 = u64::MAX;

/// Tells when a command has finished, and how. Dropping it does not stop the command.
#[derive(Clone)]
pub struct Event {
    status: Arc<Status>,
    /// The queue, and the command's number in it.
    place: Option<(Arc<Timeline>, u64)>,
}

/// How a command is going. It holds no queue, so a queue can hold it.
pub(crate) struct Status {
    given_at: u64,
    /// Set when the host has done its part: the command is with the device, or is over.
    issued: OnceLock<()>,
    failure: OnceLock<Arc<Failure>>,
}

/// An error, shared by the command that met it and those that used that one's results.
pub(crate) struct Failure {
    error: Error,
    reported_at: AtomicU64,
}

/// The duty to do the host's part of a command, which dropping it ends.
pub(crate) struct Promise<'a>(&'a Status);

impl Event {
    /// Waits until the command has finished, and gives its error if it failed.
    pub fn wait(&self) -> Result<()> {
        process::require_original()?;
        if let Err(error) = self.wait_quietly() {
            self.status.fail(error);
        }
        self.status.report()
    }

    /// Whether the command has finished, without waiting; or its error if it has failed.
    pub fn is_done(&self) -> Result<bool> {
        process::require_original()?;
        Ok(self.poll()? && self.status.report().map(|()| true)?)
    }

    pub(crate) fn new(place: Option<(Arc<Timeline>, u64)>) -> Self {
        let given_at = REPORTS.load(Ordering::Relaxed);
        let status =
            Arc::new(Status { given_at, issued: OnceLock::new(), failure: OnceLock::new() });
        Self { status, place }
    }

    pub(crate) fn promise(&self) -> Promise<'_> {
        Promise(&self.status)
    }

    /// Of a command that has nothing to do.
    pub(crate) fn done() -> Self {
        let event = Self::new(None);
        drop(event.promise());
        event
    }

    pub(crate) fn status(&self) -> &Arc<Status> {
        &self.status
    }

    /// Waits, and leaves the command's failure for the user to hear of. An error is that of the
    /// wait itself, after which the device is lost.
    pub(crate) fn wait_quietly(&self) -> Result<()> {
        self.status.issued.wait();
        self.place.as_ref().map_or(Ok(()), |(queue, number)| queue.wait(*number))
    }

    /// Whether it has finished, well or badly. This may ask the driver.
    pub(crate) fn poll(&self) -> Result<bool> {
        Ok(self.is_issued()
            && self.place.as_ref().map_or(Ok(true), |(queue, number)| queue.poll(*number))?)
    }

    /// As `poll`, but from what has been seen so far, and with no lock.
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
            .get_or_init(|| Arc::new(Failure { error, reported_at: AtomicU64::new(NEVER) }));
    }

    /// Takes on the failure of a command whose results this one uses, unless the user knew of it
    /// when this one was given.
    pub fn inherit(&self, input: &Self) {
        if let Some(failure) = input.failure()
            && failure.reported_at.load(Ordering::Relaxed) > self.given_at
        {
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
        let now = REPORTS.fetch_add(1, Ordering::Relaxed) + 1;
        self.reported_at.fetch_min(now, Ordering::Relaxed);
        self.error.clone()
    }

    /// Once the user knows, what the command left in its buffers can be used again.
    pub fn is_reported(&self) -> bool {
        self.reported_at.load(Ordering::Relaxed) != NEVER
    }
}

impl Drop for Promise<'_> {
    fn drop(&mut self) {
        self.0.issued.get_or_init(|| ());
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
