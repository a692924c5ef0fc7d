//! How a command is going. It holds no queue, so a queue can hold it.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::error::{Error, ErrorKind, Result};
use crate::event::Timings;
use crate::lock;

/// How many times a failure has been returned to the user: a clock that tells whether one was
/// known before a command was given.
static REPORTS: AtomicU64 = AtomicU64::new(0);
const NEVER: u64 = u64::MAX;

const WAITING: u8 = 0;
const STARTED: u8 = 1;
/// Cancelled before it started.
const DROPPED: u8 = 2;
const NOT_CANCELLABLE: u8 = 3;

pub(crate) struct Status {
    given_at: u64,
    phase: AtomicU8,
    /// Set when the host has done its part: the command is with the device, or is over.
    is_issued: AtomicBool,
    /// The same, for work outside a queue, which has nothing else for a thread to sleep on.
    issue: Option<OnceLock<()>>,
    failure: OnceLock<Arc<Failure>>,
    /// What it fails with if it is not all with the device yet.
    cancellation: OnceLock<Arc<Failure>>,
    /// The fraction that is done, and what that took.
    measured: Mutex<Option<Box<(f64, Timings)>>>,
}

/// An error, shared by the commands that met it and those that used their results.
pub(crate) struct Failure {
    error: Error,
    reported_at: AtomicU64,
}

/// The duty to do the host's part of a command, which dropping it ends.
pub(crate) struct Promise<'a>(&'a Status);

impl Status {
    pub fn in_queue(is_cancellable: bool) -> Arc<Self> {
        Self::new(if is_cancellable { WAITING } else { NOT_CANCELLABLE }, None)
    }

    pub fn outside_queue() -> Arc<Self> {
        Self::new(NOT_CANCELLABLE, Some(OnceLock::new()))
    }

    #[inline]
    fn new(phase: u8, issue: Option<OnceLock<()>>) -> Arc<Self> {
        Arc::new(Self {
            given_at: REPORTS.load(Ordering::Relaxed),
            phase: AtomicU8::new(phase),
            is_issued: AtomicBool::new(false),
            issue,
            failure: OnceLock::new(),
            cancellation: OnceLock::new(),
            measured: Mutex::new(None),
        })
    }

    pub fn promise(&self) -> Promise<'_> {
        Promise(self)
    }

    pub fn is_issued(&self) -> bool {
        self.is_issued.load(Ordering::Acquire)
    }

    pub fn wait_until_issued(&self) {
        self.issue.as_ref().expect("a queue's commands are waited for through the queue").wait();
    }

    /// Stops a command that is not all with the device. One that has not started fails at once.
    pub fn cancel(&self, cancellation: &Arc<Failure>) {
        if self.phase.load(Ordering::Acquire) != NOT_CANCELLABLE {
            self.cancellation.get_or_init(|| cancellation.clone());
            _ = self.phase.compare_exchange(WAITING, DROPPED, Ordering::AcqRel, Ordering::Acquire);
            if self.is_dropped() {
                self.heed_cancellation();
            }
        }
    }

    /// Gives false if it has been cancelled first.
    pub fn start(&self) -> bool {
        let order = Ordering::AcqRel;
        self.phase.compare_exchange(WAITING, STARTED, order, Ordering::Acquire) != Err(DROPPED)
    }

    pub fn is_dropped(&self) -> bool {
        self.phase.load(Ordering::Acquire) == DROPPED
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.get().is_some()
    }

    /// Fails it if it has been cancelled.
    pub fn heed_cancellation(&self) {
        self.cancellation.get().into_iter().for_each(|failure| self.share(failure));
    }

    /// The first failure stands.
    pub fn fail(&self, error: Error) {
        self.failure.get_or_init(|| Failure::new(error));
    }

    pub fn share(&self, failure: &Arc<Failure>) {
        self.failure.get_or_init(|| failure.clone());
    }

    /// Takes on the failure of a command whose results this one uses, unless the user knew of it
    /// when this one was given.
    pub fn inherit(&self, input: &Self) {
        if let Some(failure) = input.failure()
            && failure.reported_at.load(Ordering::Relaxed) > self.given_at
        {
            self.share(failure);
        }
    }

    /// As `inherit`, but a failure that the user knew of is met anew.
    pub fn require(&self, condition: &Self) {
        self.inherit(condition);
        condition.failure().into_iter().for_each(|failure| self.fail(failure.error.clone()));
    }

    pub fn failure(&self) -> Option<&Arc<Failure>> {
        self.failure.get()
    }

    /// The outcome so far, for the user.
    pub fn report(&self) -> Result<()> {
        if self.is_dropped() {
            // Whoever cancelled it may not have got this far.
            self.heed_cancellation();
        }
        self.failure().map_or(Ok(()), |failure| Err(failure.report()))
    }

    pub fn set_measured(&self, progress: f64, timings: Timings) {
        *lock(&self.measured) = Some(Box::new((progress, timings)));
    }

    pub fn measured(&self) -> Option<(f64, Timings)> {
        lock(&self.measured).as_deref().copied()
    }
}

impl Failure {
    fn new(error: Error) -> Arc<Self> {
        Arc::new(Self { error, reported_at: AtomicU64::new(NEVER) })
    }

    pub fn cancellation() -> Arc<Self> {
        Self::new(Error::new(ErrorKind::Cancelled, "the work was cancelled"))
    }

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
        self.0.is_issued.store(true, Ordering::Release);
        self.0.issue.iter().for_each(|issue| _ = issue.set(()));
    }
}
