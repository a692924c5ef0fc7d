//! The inside of a queue: numbers its commands, and tracks how many have finished.
//!
//! A command that need not wait for the host goes straight to the device's stream, on the caller's
//! thread. Any other joins a backlog, as do all after it, which a worker thread drains in order.
//! Markers cost about as much as a launch, so small commands get one only when someone asks.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use ferry_hal::{DeviceInfo, Marker, Stream};

use crate::error::{Error, Result};
use crate::event::{Event, Promise};
use crate::memory::{self, Claim, Dependency};
use crate::{COMPILER_STACK_BYTES, lock};

/// A command with this many items gets markers around it, so that waiting for it, or for the one
/// before it, does not mean waiting for later ones too.
const LARGE_ITEMS: u64 = 1 << 18;
/// Past this many markers or kept objects, a submission looks for some to let go of.
const TRACKED: usize = 64;
const WORKER_LINGERS: Duration = Duration::from_secs(1);

type StreamWork = Box<dyn FnOnce(&dyn Stream) -> Result<()> + Send>;
type Kept = Arc<dyn Any + Send + Sync>;

pub(crate) struct Work {
    run: StreamWork,
    /// It is done when `run` returns, and the stream does not order it.
    on_host: bool,
    items: u64,
    kept: Option<Kept>,
}

impl Work {
    pub fn on_stream(
        items: u64,
        run: impl FnOnce(&dyn Stream) -> Result<()> + Send + 'static,
    ) -> Self {
        Self { run: Box::new(run), on_host: false, items, kept: None }
    }

    pub fn on_host(run: impl FnOnce() -> Result<()> + Send + 'static) -> Self {
        Self { run: Box::new(|_| run()), on_host: true, items: 0, kept: None }
    }

    /// Keeps `object` alive until the work has finished.
    pub fn keeping(self, object: Kept) -> Self {
        Self { kept: Some(object), ..self }
    }
}

pub(crate) struct Timeline {
    stream: Box<dyn Stream>,
    stream_blocks: bool,
    claim_order: Arc<Mutex<()>>,
    /// Every command up to this number has finished.
    completed: AtomicU64,
    state: Mutex<State>,
    backlog_grew: Condvar,
}

#[derive(Default)]
struct State {
    /// The latest command. It is behind `issued` exactly while the worker has some in hand.
    enqueued: u64,
    issued: u64,
    backlog: VecDeque<Deferred>,
    has_worker: bool,
    markers: VecDeque<(u64, Arc<dyn Marker>)>,
    kept: VecDeque<(u64, Kept)>,
    /// The first failure in the backlog since the last `finish`.
    failure: Option<Error>,
}

struct Deferred {
    event: Event,
    dependencies: Vec<Dependency>,
    work: Work,
    promise: Promise,
}

impl Timeline {
    pub fn new(
        hal: &dyn ferry_hal::Device,
        info: &DeviceInfo,
        claim_order: Arc<Mutex<()>>,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            stream: hal.create_stream().map_err(Error::from_hal)?,
            stream_blocks: info.streams_block,
            claim_order,
            completed: AtomicU64::new(0),
            state: Mutex::default(),
            backlog_grew: Condvar::new(),
        }))
    }

    /// Runs `work` after the earlier commands of this queue, and after those of any queue whose use
    /// of the claimed blocks conflicts with its own.
    pub fn submit(self: &Arc<Self>, claims: &[Claim<'_>], work: Work) -> Result<Event> {
        let mut state = lock(&self.state);
        let (event, promise) = Event::on_host();
        let event = event.at(self, state.enqueued + 1);
        let dependencies = memory::claim(&self.claim_order, claims, &event);
        let ordered = |d: &Dependency| d.event.shares_queue(&event) && d.event.was_issued_well();
        let is_direct = state.enqueued == state.issued
            && !(work.on_host || self.stream_blocks)
            && dependencies.iter().all(ordered);
        state.enqueued += 1;
        if is_direct {
            // A launch that the driver refuses changes no buffer, so only the caller hears of it.
            let outcome = self.issue(&mut state, work);
            promise.keep(Ok(()));
            return outcome.map(|()| event);
        }
        state.backlog.push_back(Deferred { event: event.clone(), dependencies, work, promise });
        if state.has_worker {
            self.backlog_grew.notify_one();
            return Ok(event);
        }
        let timeline = self.clone();
        let worker = std::thread::Builder::new().name("ferry queue".to_owned());
        let started = worker.stack_size(COMPILER_STACK_BYTES).spawn(move || timeline.drain(true));
        state.has_worker = true;
        drop(state);
        if started.is_err() {
            // The command has claimed its buffers, so it must run, if need be on this thread.
            self.drain(false);
        }
        Ok(event)
    }

    fn issue(&self, state: &mut State, work: Work) -> Result<()> {
        let is_large = work.items >= LARGE_ITEMS;
        let mark_if_large = |state: &mut State| match is_large {
            true if !self.has_completed(state.issued) => self.marker(state, state.issued).map(drop),
            _ => Ok(()),
        };
        let outcome = mark_if_large(state).and_then(|()| (work.run)(&*self.stream));
        state.issued += 1;
        match (work.kept, state.kept.back_mut()) {
            (Some(object), Some(last)) if Arc::ptr_eq(&object, &last.1) => last.0 = state.issued,
            (Some(object), _) => state.kept.push_back((state.issued, object)),
            (None, _) => {}
        }
        outcome.and_then(|()| mark_if_large(state)).and_then(|()| self.trim(state))
    }

    /// Keeps the tracked lists short in a program that never waits.
    fn trim(&self, state: &mut State) -> Result<()> {
        if state.markers.len().max(state.kept.len()) < TRACKED {
            return Ok(());
        }
        if state.markers.is_empty() {
            self.marker(state, state.issued)?;
        }
        while let Some((number, marker)) = state.markers.front().cloned()
            && marker.is_reached().map_err(Error::from_hal)?
        {
            self.complete(state, number);
        }
        Ok(())
    }

    fn drain(&self, lingers: bool) {
        while let Some(Deferred { event, dependencies, work, promise }) = self.next(lingers) {
            let stream_orders = |earlier: &Event| !work.on_host && earlier.shares_queue(&event);
            let ready = memory::wait_for(&dependencies, |earlier| {
                if stream_orders(earlier) { earlier.wait_until_issued() } else { earlier.wait() }
            });
            let number = lock(&self.state).issued + 1;
            let run = AssertUnwindSafe(|| match work.on_host || self.stream_blocks {
                true => (work.run)(&*self.stream),
                false => self.issue(&mut lock(&self.state), work),
            });
            let outcome = ready
                .and_then(|()| catch_unwind(run).unwrap_or_else(|p| Err(Error::from_panic(p))));
            let mut state = lock(&self.state);
            state.issued = number;
            if self.stream_blocks {
                self.complete(&mut state, number);
            }
            if let Err(error) = &outcome {
                state.failure.get_or_insert_with(|| error.clone());
            }
            promise.keep(outcome);
        }
    }

    fn next(&self, lingers: bool) -> Option<Deferred> {
        let patience = if lingers { WORKER_LINGERS } else { Duration::ZERO };
        let is_empty = |state: &mut State| state.backlog.is_empty();
        let waited = self.backlog_grew.wait_timeout_while(lock(&self.state), patience, is_empty);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let next = state.backlog.pop_front();
        state.has_worker = next.is_some();
        next
    }

    /// Waits for every command so far, and gives the first failure since the last call.
    pub fn finish(self: &Arc<Self>) -> Result<()> {
        let state = lock(&self.state);
        let (is_idle, number) = (state.enqueued == state.issued, state.issued);
        drop(state);
        let finished = match is_idle {
            true => self.wait(number),
            false => self.submit(&[], Work::on_host(|| Ok(())))?.wait(),
        };
        lock(&self.state).failure.take().map_or(finished, Err)
    }

    pub fn has_completed(&self, number: u64) -> bool {
        self.completed.load(Ordering::Acquire) >= number
    }

    /// Waits for a command that has been issued.
    pub fn wait(&self, number: u64) -> Result<()> {
        if self.has_completed(number) {
            return Ok(());
        }
        let state = lock(&self.state);
        let covering = state.markers.iter().find(|(marked, _)| *marked >= number).cloned();
        let issued = state.issued;
        drop(state);
        let (reached, outcome) = match covering {
            Some((marked, marker)) => (marked, marker.wait()),
            None => (issued, self.stream.finish()),
        };
        outcome.map_err(Error::from_hal)?;
        self.complete(&mut lock(&self.state), reached);
        Ok(())
    }

    /// Whether a command that has been issued has finished.
    pub fn poll(&self, number: u64) -> Result<bool> {
        if !self.has_completed(number) {
            let mut state = lock(&self.state);
            let (marked, marker) = self.marker(&mut state, number)?;
            if marker.is_reached().map_err(Error::from_hal)? {
                self.complete(&mut state, marked);
            }
        }
        Ok(self.has_completed(number))
    }

    /// The first marker at or after a command, made now if there is none.
    fn marker(&self, state: &mut State, number: u64) -> Result<(u64, Arc<dyn Marker>)> {
        let position = state.markers.partition_point(|(marked, _)| *marked < number);
        if position == state.markers.len() {
            state.markers.push_back((state.issued, self.stream.mark().map_err(Error::from_hal)?));
        }
        Ok(state.markers[position].clone())
    }

    fn complete(&self, state: &mut State, number: u64) {
        self.completed.fetch_max(number, Ordering::Release);
        while state.markers.pop_front_if(|(marked, _)| *marked <= number).is_some() {}
        while state.kept.pop_front_if(|(last_use, _)| *last_use <= number).is_some() {}
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // What is kept must outlive its work, and nobody is left to hear of a failure.
        let issued = lock(&self.state).issued;
        _ = self.wait(issued);
    }
}
