//! The inside of a queue: numbers its commands, and tracks how many have finished.
//!
//! A command that need not wait for the host goes straight to the device's stream, on the caller's
//! thread. Any other joins a backlog, as do all after it, which a worker thread drains in order.
//! Markers cost about as much as a launch, so small commands get one only when someone asks.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ferry_hal::{Marker, Stream};

use crate::device::{Common, Device};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
use crate::memory::{self, Claim, Dependency};
use crate::process::ParentOwned;
use crate::verdicts::{Awaited, Slot, Verdicts};
use crate::work::{Kept, Work};
use crate::{COMPILER_STACK_BYTES, exit, lock, process};

/// A command with this many items gets markers around it, so that waiting for it, or for the one
/// before it, does not mean waiting for later ones too.
const LARGE_ITEMS: u64 = 1 << 18;
/// Past this many markers, kept objects or awaited verdicts, a submission lets go of what it can.
const TRACKED: usize = 4096;
const WORKER_LINGERS: Duration = Duration::from_secs(1);

pub(crate) struct Timeline {
    common: Arc<Common>,
    stream: ParentOwned<Box<dyn Stream>>,
    stream_blocks: bool,
    /// Every command up to this number has finished, and has its verdict.
    completed: AtomicU64,
    state: ParentOwned<Mutex<State>>,
    backlog_grew: Condvar,
}

#[derive(Default)]
struct State {
    /// The latest command. It is ahead of `issued` exactly while the worker has some in hand.
    enqueued: u64,
    issued: u64,
    backlog: VecDeque<Command>,
    has_worker: bool,
    markers: VecDeque<(u64, Arc<dyn Marker>)>,
    kept: VecDeque<(u64, Kept)>,
    verdicts: Verdicts,
}

struct Command {
    event: Event,
    dependencies: Vec<Dependency>,
    work: Work,
}

impl Timeline {
    pub fn new(device: &Device, common: &Arc<Common>) -> Result<Arc<Self>> {
        let stream =
            common.pool.with_room(|| common.hal.create_stream()).map_err(Error::from_hal)?;
        let timeline = Arc::new(Self {
            common: common.clone(),
            stream: ParentOwned::new(stream),
            stream_blocks: device.info().streams_block,
            completed: AtomicU64::new(0),
            state: ParentOwned::new(Mutex::default()),
            backlog_grew: Condvar::new(),
        });
        exit::watch(device, &timeline);
        Ok(timeline)
    }

    /// Runs `work` after the earlier commands of this queue, and after those of any queue whose use
    /// of the claimed blocks conflicts with its own.
    pub fn submit(self: &Arc<Self>, claims: &[Claim<'_>], work: Work) -> Result<Event> {
        process::require_original()?;
        let mut state = lock(&self.state);
        let is_idle = state.enqueued == state.issued;
        state.enqueued += 1;
        let event = Event::new(Some((self.clone(), state.enqueued)));
        let dependencies = memory::claim(&self.common.claim_order, claims, &event);
        let is_direct = is_idle
            && !(work.on_host || self.stream_blocks)
            && dependencies.iter().all(|earlier| earlier.event.shares_queue(&event));
        if is_direct {
            // What the driver refuses on the spot, the caller hears of on the spot.
            let outcome = self.issue(state, &event, &dependencies, work);
            return outcome.inspect_err(|_| _ = event.status().report()).map(|()| event);
        }
        state.backlog.push_back(Command { event: event.clone(), dependencies, work });
        if std::mem::replace(&mut state.has_worker, true) {
            self.backlog_grew.notify_one();
            return Ok(event);
        }
        drop(state);
        let (timeline, worker) = (self.clone(), std::thread::Builder::new());
        let worker = worker.name("ferry queue".to_owned()).stack_size(COMPILER_STACK_BYTES);
        if worker.spawn(move || timeline.drain(WORKER_LINGERS)).is_err() {
            // The command has claimed its buffers, so it must run, if need be on this thread.
            self.drain(Duration::ZERO);
        }
        Ok(event)
    }

    fn drain(&self, patience: Duration) {
        loop {
            let is_empty = |state: &mut State| state.backlog.is_empty();
            let waited =
                self.backlog_grew.wait_timeout_while(lock(&self.state), patience, is_empty);
            let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let Some(command) = state.backlog.pop_front() else {
                state.has_worker = false;
                return;
            };
            drop(state);
            for Dependency { event, .. } in &command.dependencies {
                if command.work.on_host || !event.shares_queue(&command.event) {
                    // If it fails, the device is lost, and the command does not run.
                    _ = event.wait_quietly();
                }
            }
            // The command's event carries any error.
            _ = self.issue(lock(&self.state), &command.event, &command.dependencies, command.work);
        }
    }

    /// Gives the next command to the device, or does it, and gives its own error.
    fn issue<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        event: &Event,
        dependencies: &[Dependency],
        work: Work,
    ) -> Result<()> {
        let (status, _promise) = (event.status(), event.promise());
        let inputs = dependencies.iter().filter(|earlier| earlier.is_input);
        let inputs: Vec<_> = inputs.map(|earlier| earlier.event.status().clone()).collect();
        inputs.iter().for_each(|input| status.inherit(input));
        let runs = work.is_unconditional || status.failure().is_none();
        let is_large = runs && work.items >= LARGE_ITEMS && !self.stream_blocks;

        let mut slot = None;
        let mut outcome = self.common.require_not_lost();
        if is_large {
            outcome = outcome.and_then(|()| self.mark_progress(&mut state));
        }
        if runs && outcome.is_ok() && work.explain.is_some() {
            outcome = self.take_slot(&mut state).map(|taken| slot = Some(taken));
        }
        if runs && outcome.is_ok() {
            let place = slot.as_ref().map(Slot::place);
            let run = AssertUnwindSafe(|| (work.run)(&**self.stream, place));
            let run = || catch_unwind(run).unwrap_or_else(|panic| Err(Error::from_panic(panic)));
            if work.on_host || self.stream_blocks {
                // Later commands wait in the backlog meanwhile, so nobody else submits.
                drop(state);
                outcome = run();
                state = lock(&self.state);
            } else {
                outcome = run();
            }
        }
        state.issued += 1;
        let number = state.issued;
        match (work.kept, state.kept.back_mut()) {
            (Some(object), Some(last)) if Arc::ptr_eq(&object, &last.1) => last.0 = number,
            (Some(object), _) => state.kept.push_back((number, object)),
            (None, _) => {}
        }
        if is_large {
            outcome = outcome.and_then(|()| self.mark_progress(&mut state));
        }
        let symptom = outcome.as_ref().err().filter(|e| e.kind() == ErrorKind::Fault).cloned();
        if let (Err(error), None) = (&outcome, &symptom) {
            status.fail(error.clone());
            if error.kind() == ErrorKind::DeviceLost {
                self.common.lose(error.clone());
            }
        }
        let record = slot.zip(work.explain);
        if record.is_some() || !inputs.is_empty() || outcome.is_err() {
            state.verdicts.await_verdict(Awaited {
                number,
                status: status.clone(),
                inputs,
                record,
                symptom,
            });
        }
        if self.stream_blocks {
            state.verdicts.close_page();
            self.complete(&mut state, number);
        }
        outcome.and(self.trim(&mut state))
    }

    fn take_slot(&self, state: &mut State) -> Result<Slot> {
        match state.verdicts.take_slot(&*self.common.hal, &**self.stream) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                // Other queues may be waiting for this command, so only this one can be waited for.
                self.stream.finish().map_err(|error| self.lose(error))?;
                self.complete(state, state.issued);
                self.common.pool.free_idle();
                state.verdicts.take_slot(&*self.common.hal, &**self.stream)
            }
            taken => taken,
        }
    }

    fn mark_progress(&self, state: &mut State) -> Result<()> {
        if self.has_completed(state.issued) {
            Ok(())
        } else {
            self.marker(state, state.issued).map(drop)
        }
    }

    /// Keeps the tracked lists short in a program that never waits.
    fn trim(&self, state: &mut State) -> Result<()> {
        if state.markers.len().max(state.kept.len()).max(state.verdicts.awaited_count()) < TRACKED {
            return Ok(());
        }
        if state.markers.is_empty() {
            self.mark_progress(state)?;
        }
        while let Some((number, marker)) = state.markers.front().cloned()
            && marker.is_reached().map_err(Error::from_hal)?
        {
            self.complete(state, number);
        }
        Ok(())
    }

    /// Waits for every command so far, and gives the first failure that the user has not heard of.
    pub fn finish(self: &Arc<Self>) -> Result<()> {
        process::require_original()?;
        let state = lock(&self.state);
        let (is_idle, number) = (state.enqueued == state.issued, state.issued);
        drop(state);
        let finished = match is_idle {
            true => self.wait(number),
            false => self.submit(&[], Work::on_host(|| Ok(())))?.wait(),
        };
        lock(&self.state).verdicts.report().and(finished).and(self.common.require_not_lost())
    }

    pub fn has_completed(&self, number: u64) -> bool {
        self.completed.load(Ordering::Acquire) >= number
    }

    /// Waits for a command that has been issued.
    pub fn wait(&self, number: u64) -> Result<()> {
        if self.has_completed(number) {
            return Ok(());
        }
        let mut state = lock(&self.state);
        if self.has_completed(number) {
            return Ok(());
        }
        let covering = state.markers.iter().find(|(marked, _)| *marked >= number).cloned();
        let issued = state.issued;
        state.verdicts.close_page();
        drop(state);
        let (reached, outcome) = match covering {
            Some((marked, marker)) => (marked, marker.wait()),
            None => (issued, self.stream.finish()),
        };
        outcome.map_err(|error| self.lose(error))?;
        self.complete(&mut lock(&self.state), reached);
        Ok(())
    }

    /// After a wait has failed, nobody knows what is still running, so no memory is safe to use.
    fn lose(&self, cause: ferry_hal::Error) -> Error {
        self.common.lose(Error::from_hal(cause))
    }

    /// Whether a command that has been issued has finished.
    pub fn poll(&self, number: u64) -> Result<bool> {
        let mut state = lock(&self.state);
        if !self.has_completed(number) {
            let (marked, marker) = self.marker(&mut state, number)?;
            if marker.is_reached().map_err(Error::from_hal)? {
                self.complete(&mut state, marked);
            }
        }
        Ok(self.has_completed(number))
    }

    /// Whether every command so far has been seen to finish. It never waits, even for the lock.
    pub fn is_known_to_be_at_rest(&self) -> bool {
        self.state.try_lock().is_ok_and(|state| self.has_completed(state.enqueued))
    }

    /// As `is_known_to_be_at_rest`, but it asks the driver. A lost device is at rest.
    pub fn is_at_rest(&self) -> bool {
        self.state.try_lock().is_ok_and(|mut state| {
            let latest = state.enqueued;
            let is_running =
                |(_, marker): (_, Arc<dyn Marker>)| matches!(marker.is_reached(), Ok(false));
            self.has_completed(latest)
                || (state.issued == latest
                    && !self.marker(&mut state, latest).is_ok_and(is_running))
        })
    }

    /// The first marker at or after a command, made now if there is none.
    fn marker(&self, state: &mut State, number: u64) -> Result<(u64, Arc<dyn Marker>)> {
        let position = state.markers.partition_point(|(marked, _)| *marked < number);
        if position == state.markers.len() {
            state.verdicts.close_page();
            state.markers.push_back((state.issued, self.stream.mark().map_err(Error::from_hal)?));
        }
        Ok(state.markers[position].clone())
    }

    fn complete(&self, state: &mut State, number: u64) {
        state.verdicts.settle_up_to(number, &*self.common.hal);
        self.completed.fetch_max(number, Ordering::Release);
        while state.markers.pop_front_if(|(marked, _)| *marked <= number).is_some() {}
        while state.kept.pop_front_if(|(last_use, _)| *last_use <= number).is_some() {}
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // What is kept must outlive its work, and nobody is left to hear of a failure.
        if !process::is_forked() {
            let issued = lock(&self.state).issued;
            _ = self.wait(issued);
        }
    }
}
