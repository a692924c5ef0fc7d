//! Gives a command to the device on the caller's thread, and keeps the books on any command.
//!
//! Markers cost about as much as a launch, so small commands get one only when someone asks.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use ferry_hal::Stream;

use super::{Mark, State, Timeline};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::Dependency;
use crate::status::Status;
use crate::variant::Variant;
use crate::verdicts::{Awaited, Slot};
use crate::work::{Draft, Work};

/// A command this long gets markers around it, so that waiting for it, or for the one before it,
/// does not mean waiting for later ones too.
const MARKED: Duration = Duration::from_micros(100);
/// Shorter ones get a marker for this much of them, which tells how far the device has got.
const MARKED_TOGETHER: Duration = Duration::from_millis(1);
/// A run of tiny commands is admitted this much at a time, since asking the scheduler about each
/// would add a twentieth to its cost.
const ALLOWANCE: Duration = Duration::from_micros(64);
/// Past this many markers, kept kernels or awaited verdicts, a submission lets go of what it can.
const TRACKED: usize = 4096;

/// A command on its way to the device.
pub(super) struct Ticket<'a> {
    pub status: &'a Arc<Status>,
    dependencies: &'a [Dependency],
    pub slot: Option<Slot>,
}

impl<'a> Ticket<'a> {
    pub fn new(status: &'a Arc<Status>, dependencies: &'a [Dependency]) -> Self {
        let ticket = Self { status, dependencies, slot: None };
        ticket.inputs().for_each(|input| status.inherit(input));
        ticket
    }

    pub fn run(&self, task: &mut impl Draft, stream: &dyn Stream, units: Range<u64>) -> Result<()> {
        guarded(|| task.issue(stream, units, self.slot.as_ref().map(Slot::place)))
    }

    fn inputs(&self) -> impl Iterator<Item = &'a Arc<Status>> + use<'a> {
        let inputs = self.dependencies.iter().filter(|earlier| earlier.is_input);
        inputs.map(|earlier| earlier.event.status())
    }
}

/// A panic must not leave the queue's books half kept.
pub(super) fn guarded(run: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| Err(Error::from_panic(panic)))
}

impl State {
    /// Keeps a kernel loaded until the command that was issued last has finished.
    pub(super) fn keep(&mut self, code: Option<&Arc<Variant>>) {
        match (code, self.kept.back_mut()) {
            (Some(code), Some(last)) if Arc::ptr_eq(code, &last.1) => last.0 = self.issued,
            (Some(code), _) => self.kept.push_back((self.issued, code.clone())),
            (None, _) => {}
        }
    }
}

impl Timeline {
    /// Whether short work may go straight to the device.
    pub(super) fn admit(&self, state: &mut State, work: &Work<impl Draft>, cost: Duration) -> bool {
        let needs_worker = work.on_host || work.epilogue.is_some() || self.stream_blocks;
        if state.is_with_worker || needs_worker || self.is_timed {
            return false;
        }
        let is_in_a_run = state.direct_load != state.load_done;
        if let Some(left) = state.allowance.checked_sub(cost).filter(|_| is_in_a_run) {
            state.allowance = left;
            return true;
        }
        let asked = if is_in_a_run { cost.max(ALLOWANCE) } else { cost };
        let admits = |state: &State| self.seat.admit(asked, state.direct_load - state.load_done);
        let is_admitted = admits(state) || (Self::look_at_marks(state) && admits(state));
        state.allowance = if is_admitted { asked - cost } else { Duration::ZERO };
        is_admitted
    }

    /// Finds out how much of the direct work is over, and gives whether that is more than was known.
    fn look_at_marks(state: &mut State) -> bool {
        let unseen =
            state.marks.range(state.marks.partition_point(|m| m.load <= state.load_done)..);
        let reached = unseen.take_while(|mark| mark.marker.is_reached().unwrap_or(false)).last();
        reached.map(|mark| mark.load).map(|load| state.load_done = load).is_some()
    }

    /// Gives the command's own error.
    pub(super) fn issue_directly(
        &self,
        state: &mut State,
        status: &Arc<Status>,
        dependencies: &[Dependency],
        work: &mut Work<impl Draft>,
        cost: Duration,
    ) -> Result<()> {
        let (mut ticket, _promise) = (Ticket::new(status, dependencies), status.promise());
        let mut outcome = self.common.require_not_lost();
        if let Some(task) = work.task.as_mut().filter(|_| status.failure().is_none()) {
            if cost >= MARKED {
                outcome = outcome.and_then(|()| self.mark_progress(state));
            }
            if outcome.is_ok() && work.explain.is_some() {
                outcome = self.take_slot(state).map(|slot| ticket.slot = Some(slot));
            }
            outcome = outcome.and_then(|()| ticket.run(task, &**self.stream, 0..work.units));
        }
        self.record(state, ticket, work, &outcome);
        state.keep(work.task.as_ref().and_then(Draft::code));
        state.direct_load += cost;
        let marked = state.marks.back().map_or(state.load_done, |mark| mark.load);
        if cost >= MARKED || state.direct_load - marked >= MARKED_TOGETHER {
            // The command is on its way, and a wait for it will meet the same trouble.
            _ = self.mark_progress(state);
        }
        outcome.and(self.trim(state))
    }

    /// Counts the next command as issued, and keeps what is needed for its verdict.
    pub(super) fn record(
        &self,
        state: &mut State,
        ticket: Ticket<'_>,
        work: &mut Work<impl Draft>,
        outcome: &Result<()>,
    ) {
        // An input may have got its verdict while this command waited for a turn.
        ticket.inputs().for_each(|input| ticket.status.inherit(input));
        let (mut inputs, Ticket { status, slot, .. }) = (ticket.inputs().peekable(), ticket);
        state.issued += 1;
        let number = state.issued;
        let symptom = outcome.as_ref().err().filter(|e| e.kind() == ErrorKind::Fault).cloned();
        if let (Err(error), None) = (outcome, &symptom) {
            status.fail(error.clone());
            if error.kind() == ErrorKind::DeviceLost {
                self.common.lose(error.clone());
            }
        }
        let is_summary = work.is_summary();
        let has_failed = outcome.is_err() || status.failure().is_some();
        // With no verdict outstanding, the inputs have no more failures to pass on.
        let may_inherit = state.verdicts.awaited_count() > 0 && inputs.peek().is_some();
        if slot.is_some() || may_inherit || has_failed || is_summary {
            let (status, inputs) = (status.clone(), inputs.cloned().collect());
            let record = slot.zip(work.explain.take());
            state.verdicts.await_verdict(Awaited {
                number,
                status,
                inputs,
                record,
                symptom,
                is_summary,
            });
        }
    }

    pub(super) fn take_slot(&self, state: &mut State) -> Result<Slot> {
        match state.verdicts.take_slot(&*self.common.hal, &**self.stream) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                // Other queues may be waiting for this command, so only this one can be waited for.
                self.stream.finish().map_err(|error| self.common.lose(Error::from_hal(error)))?;
                self.complete(state, state.issued);
                self.common.pool.free_idle();
                state.verdicts.take_slot(&*self.common.hal, &**self.stream)
            }
            taken => taken,
        }
    }

    fn mark_progress(&self, state: &mut State) -> Result<()> {
        match self.has_completed(state.issued) {
            true => Ok(()),
            false => self.mark(state, state.issued).map(drop).map_err(Error::from_hal),
        }
    }

    /// The first marker at or after a direct command, made now if there is none.
    pub(super) fn mark(&self, state: &mut State, number: u64) -> ferry_hal::Result<Mark> {
        let position = state.marks.partition_point(|mark| mark.number < number);
        if position == state.marks.len() {
            state.verdicts.close_page();
            let marker = self.stream.mark()?;
            state.marks.push_back(Mark { number: state.issued, load: state.direct_load, marker });
        }
        Ok(state.marks[position].clone())
    }

    /// Keeps the tracked lists short in a program that never waits.
    fn trim(&self, state: &mut State) -> Result<()> {
        if state.marks.len().max(state.kept.len()).max(state.verdicts.awaited_count()) < TRACKED {
            return Ok(());
        }
        if state.marks.is_empty() {
            self.mark_progress(state)?;
        }
        while let Some(mark) = state.marks.front().cloned()
            && !state.is_broken
            && mark.marker.is_reached().map_err(Error::from_hal)?
        {
            self.complete(state, mark.number);
        }
        Ok(())
    }
}
