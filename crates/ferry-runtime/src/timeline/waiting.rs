//! Waiting for a queue's commands, and asking about them.
//!
//! A thread waits on the driver itself for direct commands, which are short. While the queue is
//! with its worker, it sleeps until the worker wakes it.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Instant;

use super::{State, Timeline};
use crate::callbacks::Watcher;
use crate::error::{Error, Result};
use crate::status::Status;
use crate::{interruption, lock, process};

/// What ends a wait before the command is out of the way.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wait<'a> {
    pub deadline: Option<Instant>,
    /// This command's being cancelled before it starts.
    pub unless_dropped: Option<&'a Status>,
}

impl Timeline {
    /// Waits for every command so far, and gives the first failure that the user has not heard of.
    pub fn finish(self: &Arc<Self>) -> Result<()> {
        process::require_original()?;
        let latest = lock(&self.state).enqueued;
        let finished = self.wait(latest, Wait::default()).map(drop);
        lock(&self.state).verdicts.report().and(finished).and(self.common.require_not_lost())
    }

    /// Gives false if the deadline came first.
    pub fn wait(self: &Arc<Self>, number: u64, how: Wait<'_>) -> Result<bool> {
        let is_over =
            || self.has_completed(number) || how.unless_dropped.is_some_and(Status::is_dropped);
        if is_over() {
            return Ok(true);
        }
        let mut state = lock(&self.state);
        while !is_over() {
            if state.is_broken {
                return self.common.require_not_lost().map(|()| true);
            }
            let left =
                how.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if !state.is_with_worker {
                if left.is_none() {
                    return self.wait_on_driver(state, number).map(|()| true);
                }
                self.summon_worker(state);
                state = lock(&self.state);
                continue;
            }
            state.awaited = Some(state.awaited.map_or(number, |other| other.min(number)));
            state = match interruption::longest_sleep(left) {
                None => self.progressed.wait(state).unwrap_or_else(PoisonError::into_inner),
                Some(left) if left.is_zero() => return Ok(false),
                Some(nap) => {
                    drop(self.progressed.wait_timeout(state, nap));
                    if !is_over() && interruption::is_wanted() {
                        self.cancel_with_causes(number);
                    }
                    lock(&self.state)
                }
            };
        }
        Ok(true)
    }

    /// Waits for a direct command.
    pub(super) fn wait_on_driver(
        &self,
        mut state: MutexGuard<'_, State>,
        number: u64,
    ) -> Result<()> {
        if self.has_completed(number) {
            return Ok(());
        }
        let covering = state.marks.iter().find(|mark| mark.number >= number).cloned();
        let issued = state.issued;
        state.verdicts.close_page();
        drop(state);
        let (reached, outcome) = match covering {
            Some(mark) => (mark.number, mark.marker.wait()),
            None => (issued, self.stream.finish()),
        };
        let mut state = lock(&self.state);
        match outcome {
            Err(cause) => Err(self.break_down(state, cause)),
            Ok(()) if state.is_broken => self.common.require_not_lost(),
            Ok(()) => {
                self.complete(&mut state, reached);
                Ok(())
            }
        }
    }

    /// Whether a command that has been issued has finished.
    pub fn poll(&self, number: u64) -> Result<bool> {
        if self.has_completed(number) {
            return Ok(true);
        }
        let mut state = lock(&self.state);
        if state.is_broken {
            self.common.require_not_lost()?;
        }
        if !state.is_with_worker && !self.has_completed(number) {
            let mark = self.mark(&mut state, number).map_err(Error::from_hal)?;
            if mark.marker.is_reached().map_err(Error::from_hal)? {
                self.complete(&mut state, mark.number);
            }
        }
        Ok(self.has_completed(number))
    }

    /// Fires the watcher when the command is over, or is cancelled before it starts.
    pub fn watch(self: &Arc<Self>, number: u64, status: &Status, watcher: Watcher) {
        let mut state = lock(&self.state);
        if self.has_completed(number) || status.is_dropped() {
            return watcher.fire(None);
        }
        if state.is_broken {
            return watcher.fire(self.common.require_not_lost().err());
        }
        let watchers = state.watchers.entry(number).or_default();
        if !watchers.iter().any(|other| other.is_same_as(&watcher)) {
            watchers.push(watcher);
        }
        self.summon_worker(state);
    }

    /// The fraction of these commands that is done, each counting alike.
    pub fn progress(&self, numbers: Range<u64>) -> f64 {
        let state = lock(&self.state);
        let completed = self.completed.load(Ordering::Acquire);
        let whole = (completed + 1).clamp(numbers.start, numbers.end) - numbers.start;
        let part = if numbers.contains(&(completed + 1)) { state.part_done } else { 0.0 };
        (whole as f64 + part) / (numbers.end - numbers.start).max(1) as f64
    }

    /// Whether every command so far has been seen to finish. It never waits, even for the lock.
    pub fn is_known_to_be_at_rest(&self) -> bool {
        self.state.try_lock().is_ok_and(|state| self.has_completed(state.enqueued))
    }

    /// As `is_known_to_be_at_rest`, but it asks the driver. A lost device is at rest.
    pub fn is_at_rest(&self) -> bool {
        let latest = self.state.try_lock().map(|state| state.enqueued);
        latest.is_ok_and(|latest| !matches!(self.poll(latest), Ok(false)))
    }
}
