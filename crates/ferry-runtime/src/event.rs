//! The end of a command.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use crate::callbacks::{Callbacks, Watcher};
use crate::error::Result;
use crate::memory::Dependency;
use crate::priority::Priority;
use crate::status::Status;
use crate::timeline::{Timeline, Wait};
use crate::{lock, process};

/// Tells when a command has finished, and how. Dropping it does not stop the command.
///
/// It is also a [`Future`], which works with any executor.
#[derive(Clone)]
pub struct Event {
    status: Arc<Status>,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Nowhere,
    /// With the command's number.
    Queue(Arc<Timeline>, u64),
    /// For every command of the queue from the first number up to its own, the second.
    Summary(Arc<Timeline>, u64, u64),
    /// A call that blocks its thread.
    Call(Arc<Mutex<Blocked>>),
}

/// What a blocking call is waiting for, and the priority that others have lent it.
#[derive(Default)]
struct Blocked {
    on: Vec<Event>,
    lent: Option<Priority>,
}

/// Where a command's time went, by the device's own clock wherever it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timings {
    /// From when it was given until it started.
    pub waited: Duration,
    /// From its start to its end, with the pauses between its slices.
    pub elapsed: Duration,
    /// The part of that for which it was running.
    pub busy: Duration,
    /// The number of pieces that it ran as.
    pub slices: u64,
}

impl Event {
    /// Waits until the command has finished, and gives its error if it failed.
    pub fn wait(&self) -> Result<()> {
        self.wait_until(None).map(drop)
    }

    /// As [`wait`](Self::wait), but gives false once the time is up. The command goes on then.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<bool> {
        match timeout {
            Duration::ZERO => self.is_done(),
            _ => self.wait_until(Instant::now().checked_add(timeout)),
        }
    }

    /// Whether the command has finished, without waiting; or its error if it has failed.
    pub fn is_done(&self) -> Result<bool> {
        process::require_original()?;
        let is_over = self.status.is_dropped() || self.poll()?;
        Ok(is_over && self.status.report().map(|()| true)?)
    }

    /// Stops the command at the end of the slices that are running, and returns at once. It then
    /// fails as [`Cancelled`](crate::ErrorKind::Cancelled), as do the commands that depend on it,
    /// and what it was writing is part done. A command that is all with the device runs to its end.
    pub fn cancel(&self) {
        match &self.place {
            _ if process::is_forked() => {}
            Place::Queue(queue, number) => queue.cancel(*number..=*number),
            Place::Summary(queue, first, number) => queue.cancel(*first..=*number),
            Place::Nowhere | Place::Call(_) => {}
        }
    }

    /// The fraction of the command that is done, from 0 to 1. It never goes down.
    pub fn progress(&self) -> f64 {
        if process::is_forked() {
            return 0.0;
        }
        match &self.place {
            _ if self.poll().unwrap_or(false) && self.status.failure().is_none() => 1.0,
            Place::Summary(queue, first, number) => queue.progress(*first..*number),
            _ => self.status.measured().map_or(0.0, |(progress, _)| progress),
        }
    }

    /// `None` until the command is over, and for one that did not run. Short commands are only
    /// measured in a queue that is [`timed`](crate::QueueOptions::timed).
    pub fn timings(&self) -> Option<Timings> {
        let is_over = !process::is_forked() && self.is_known_to_have_ended();
        is_over.then(|| self.status.measured())?.map(|(_, timings)| timings)
    }

    /// Calls `callback` with the command's outcome, once, on a thread of Ferry's. Callbacks run
    /// one at a time. They may use Ferry in any way, and one that panics harms no other.
    ///
    /// In a forked child, or if that thread cannot be started, it is given that error on the spot.
    pub fn on_done(&self, callback: impl FnOnce(Result<()>) + Send + 'static) {
        match process::require_original().and_then(|()| Callbacks::ferrys_own()) {
            Ok(callbacks) => self.on_done_in(callbacks, callback),
            Err(error) => callback(Err(error)),
        }
    }

    /// As [`on_done`](Self::on_done), but on whichever thread next runs `callbacks`.
    pub fn on_done_in(
        &self,
        callbacks: &Callbacks,
        callback: impl FnOnce(Result<()>) + Send + 'static,
    ) {
        match process::require_original() {
            Ok(()) => self.watch(Watcher::callback(callbacks, self.status.clone(), callback)),
            Err(error) => callback(Err(error)),
        }
    }

    fn wait_until(&self, deadline: Option<Instant>) -> Result<bool> {
        process::require_original()?;
        let how = Wait { deadline, unless_dropped: Some(&self.status) };
        match self.in_queue().map_or(Ok(true), |(queue, number)| queue.wait(number, how)) {
            Ok(false) => return Ok(false),
            Ok(true) => {}
            Err(error) => self.status.fail(error),
        }
        self.status.report().map(|()| true)
    }

    pub(crate) fn of_command(queue: Arc<Timeline>, number: u64, is_cancellable: bool) -> Self {
        Self { status: Status::in_queue(is_cancellable), place: Place::Queue(queue, number) }
    }

    /// Makes the event of a command stand for those from `first` on as well.
    pub(crate) fn summing_up_from(self, first: u64) -> Self {
        let Place::Queue(queue, number) = self.place else { return self };
        Self { place: Place::Summary(queue, first, number), ..self }
    }

    /// Of a call that does its work on its own thread.
    pub(crate) fn of_call() -> Self {
        Self { status: Status::outside_queue(), place: Place::Call(Arc::default()) }
    }

    /// Of a command that has nothing to do.
    pub(crate) fn done() -> Self {
        let status = Status::outside_queue();
        drop(status.promise());
        Self { status, place: Place::Nowhere }
    }

    pub(crate) fn status(&self) -> &Arc<Status> {
        &self.status
    }

    pub(crate) fn in_queue(&self) -> Option<(&Arc<Timeline>, u64)> {
        match &self.place {
            Place::Queue(queue, number) | Place::Summary(queue, _, number) => {
                Some((queue, *number))
            }
            Place::Nowhere | Place::Call(_) => None,
        }
    }

    /// Waits until it is out of the way of later commands, and leaves its failure for the user to
    /// hear of. An error is that of the wait itself, after which the device is lost.
    pub(crate) fn wait_quietly(&self) -> Result<()> {
        let Some((queue, number)) = self.in_queue() else {
            self.status.wait_until_issued();
            return Ok(());
        };
        queue.wait(number, Wait::default()).map(drop)
    }

    /// Waits for what a blocking call depends on. The call has no priority of its own, so that
    /// reading a background result leaves the work in the background, but it passes on a loan.
    pub(crate) fn wait_for(&self, dependencies: &[Dependency]) -> Result<()> {
        let Place::Call(blocked) = &self.place else { unreachable!("only a call blocks") };
        let events = || dependencies.iter().map(|earlier| earlier.event.clone());
        let mut state = lock(blocked);
        state.on.extend(events());
        let lent = state.lent;
        drop(state);
        lent.into_iter().for_each(|priority| Self::lend(events().collect(), priority));
        let outcome = dependencies.iter().try_for_each(|earlier| earlier.event.wait_quietly());
        lock(blocked).on.clear();
        let inputs = dependencies.iter().filter(|earlier| earlier.is_input);
        inputs.for_each(|input| self.status.inherit(input.event.status()));
        outcome
    }

    /// Raises the commands, and whatever they are waiting for, to at least this priority.
    pub(crate) fn lend(mut events: Vec<Self>, priority: Priority) {
        while let Some(event) = events.pop() {
            match (&event.place, event.in_queue()) {
                _ if event.status.is_issued() => {}
                (_, Some((queue, number))) => events.extend(queue.borrow(number, priority)),
                (Place::Call(blocked), _) => {
                    let mut blocked = lock(blocked);
                    if blocked.lent < Some(priority) {
                        blocked.lent = Some(priority);
                        events.extend(blocked.on.iter().cloned());
                    }
                }
                _ => {}
            }
        }
    }

    /// Fires the watcher when the user's own wait would return.
    pub(crate) fn watch(&self, watcher: Watcher) {
        match self.in_queue() {
            Some((queue, number)) => queue.watch(number, &self.status, watcher),
            None => watcher.fire(None),
        }
    }

    /// Whether it has finished, well or badly. This may ask the driver.
    pub(crate) fn poll(&self) -> Result<bool> {
        Ok(self.status.is_issued()
            && self.in_queue().map_or(Ok(true), |(queue, number)| queue.poll(number))?)
    }

    /// As `poll`, but from what has been seen so far, and with no lock.
    pub(crate) fn is_known_to_have_ended(&self) -> bool {
        self.in_queue().map_or_else(|| self.status.is_issued(), |(queue, n)| queue.has_completed(n))
    }

    pub(crate) fn shares_queue(&self, other: &Self) -> bool {
        matches!((self.in_queue(), other.in_queue()), (Some((a, _)), Some((b, _))) if Arc::ptr_eq(a, b))
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        if self.is_done()? {
            return Poll::Ready(Ok(()));
        }
        self.watch(Watcher::waker(context.waker().clone())?);
        Poll::Pending
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
