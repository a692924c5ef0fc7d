//! A queue's thread: takes commands from the backlog in order, and runs each as slices.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use super::issue::{Ticket, guarded};
use super::turns::{Lane, Run, Turns};
use super::{Command, State, Timeline};
use crate::callbacks::Watcher;
use crate::error::Result;
use crate::event::Event;
use crate::schedule::slicer::Slicer;
use crate::status::Status;
use crate::work::{Task, Work};
use crate::{COMPILER_STACK_BYTES, lock};

const LINGER: Duration = Duration::from_secs(1);

struct Worker<'a> {
    timeline: &'a Arc<Timeline>,
    turns: Turns<'a>,
}

impl Timeline {
    /// Puts the queue in its worker's hands.
    pub(super) fn summon_worker(self: &Arc<Self>, mut state: MutexGuard<'_, State>) {
        if std::mem::replace(&mut state.is_with_worker, true) {
            return;
        }
        let has_worker = std::mem::replace(&mut state.has_worker, true);
        drop(state);
        if has_worker {
            return self.worker_is_wanted.notify_all();
        }
        let (timeline, thread) = (self.clone(), std::thread::Builder::new());
        let thread = thread.name("ferry queue".to_owned()).stack_size(COMPILER_STACK_BYTES);
        if thread.spawn(move || timeline.work(LINGER)).is_err() {
            // The commands have claimed their buffers, so they must run, if need be on this thread.
            self.work(Duration::ZERO);
        }
    }

    fn work(self: &Arc<Self>, patience: Duration) {
        let mut worker = Worker { timeline: self, turns: Turns::new(self) };
        loop {
            let is_idle = |state: &mut State| !state.is_with_worker;
            let woken =
                self.worker_is_wanted.wait_timeout_while(lock(&self.state), patience, is_idle);
            let (mut state, _) = woken.unwrap_or_else(PoisonError::into_inner);
            if !state.is_with_worker {
                state.has_worker = false;
                return;
            }
            worker.turns.adopt_direct_work(state);
            worker.drain();
        }
    }
}

/// Wakes the worker when one of its command's conditions is over.
impl Wake for Timeline {
    fn wake(self: Arc<Self>) {
        drop(lock(&self.state));
        self.worker_is_wanted.notify_all();
    }
}

impl Worker<'_> {
    fn drain(&mut self) {
        loop {
            let mut state = lock(&self.timeline.state);
            if let Some(command) = state.backlog.pop_front() {
                state.current = Some(command.event.status().clone());
                drop(state);
                self.execute(command);
            } else if self.turns.is_idle() {
                state.is_with_worker = false;
                return;
            } else {
                drop(state);
                self.turns.advance();
            }
        }
    }

    fn execute(&mut self, mut command: Command) {
        self.await_others(&command);
        let Command { event, given, dependencies, conditions, code, work } = &mut command;
        let (status, promise) = (event.status(), event.status().promise());
        let mut ticket = Ticket::new(status, dependencies);
        conditions.iter().for_each(|condition| status.require(condition.status()));
        let mut outcome = self.timeline.common.require_not_lost();
        let mut task = work.task.take();
        match task.as_mut().filter(|_| outcome.is_ok() && status.failure().is_none()) {
            Some(task) => outcome = self.run(&mut ticket, task, work, *given),
            None if status.start() => {}
            None => status.heed_cancellation(),
        }
        // What it holds is free by the time that anyone can know that it has ended.
        drop((task, work.epilogue.take()));

        let mut state = lock(&self.timeline.state);
        self.timeline.record(&mut state, ticket, work, &outcome);
        state.keep(code.as_ref());
        state.current = None;
        drop(promise);
        self.turns.conclude_command(&mut state);
    }

    /// Waits for the commands of other queues that this one depends on, which inherit its priority.
    fn await_others(&mut self, command: &Command) {
        let Command { event, dependencies, conditions, .. } = command;
        let users = dependencies.iter().map(|earlier| &earlier.event);
        let users = users.filter(|user| !user.shares_queue(event));
        let is_pending = |other: &&Event| !other.is_known_to_have_ended();
        let pending: Vec<_> = users.clone().chain(conditions).filter(is_pending).cloned().collect();
        if pending.is_empty() {
            return;
        }
        if !event.status().is_dropped() {
            let mut state = lock(&self.timeline.state);
            state.blocked_on.clone_from(&pending);
            let priority = state.priority;
            drop(state);
            Event::lend(pending.clone(), priority);
        }
        // Nobody else would see the earlier commands to their end meanwhile.
        self.turns.land_all();
        for condition in conditions {
            if let Err(error) = self.await_condition(condition, event.status()) {
                event.status().fail(error);
            }
        }
        for user in users {
            // Even a cancelled command waits, since later ones take it to stand for these.
            if let Err(loss) = user.wait_quietly() {
                event.status().fail(loss);
            }
        }
        lock(&self.timeline.state).blocked_on.clear();
    }

    /// Waits as the user would, or until the command that needs it is cancelled.
    fn await_condition(&self, condition: &Event, dependant: &Status) -> Result<()> {
        let is_over = || -> Result<bool> {
            Ok(dependant.is_dropped() || condition.status().is_dropped() || condition.poll()?)
        };
        if !is_over()? {
            condition.watch(Watcher::waker(Waker::from(self.timeline.clone()))?);
        }
        while !is_over()? {
            // Asking may take a queue's lock, so under this one only what is known is looked at.
            let state = lock(&self.timeline.state);
            let is_dropped = dependant.is_dropped() || condition.status().is_dropped();
            if !is_dropped && !condition.is_known_to_have_ended() {
                drop(self.timeline.worker_is_wanted.wait_timeout(state, LINGER));
            }
        }
        if condition.status().is_dropped() {
            condition.status().heed_cancellation();
        }
        Ok(())
    }

    fn run(
        &mut self,
        ticket: &mut Ticket<'_>,
        task: &mut Box<dyn Task>,
        work: &mut Work,
        given: Instant,
    ) -> Result<()> {
        let joins = work.forecast.expected().filter(|_| !work.on_host && work.epilogue.is_none());
        if let Some(cost) = joins.filter(|&cost| self.turns.has_room_for(cost)) {
            if !ticket.status.start() {
                ticket.status.heed_cancellation();
                return Ok(());
            }
            self.turns.join(cost);
            self.take_slot(ticket, work)?;
            return ticket.run(task, self.turns.stream(Lane::Main), 0..work.units);
        }

        let slicer = Slicer::new(work.units, task.grain(), work.forecast);
        let run = Run::new(ticket.status.clone(), given, slicer, work.units, task.lesson());
        let (run, mut next) = (Rc::new(RefCell::new(run)), 0);
        self.turns.clear_for_command(work.on_host);
        let mut outcome = Ok(());
        while next < work.units && outcome.is_ok() && ticket.status.failure().is_none() {
            outcome = self.run_slice(ticket, task, work, &run, &mut next);
        }
        if let Some(epilogue) = work.epilogue.take().filter(|_| next > 0) {
            // What a kernel printed before its fault is often the clue to it.
            self.turns.land_all();
            outcome = outcome
                .and(self.timeline.common.require_not_lost().and_then(|()| guarded(epilogue)));
        }
        outcome
    }

    /// Waits for a turn, and gives it the units from `next` on that fit.
    fn run_slice(
        &mut self,
        ticket: &mut Ticket<'_>,
        task: &mut Box<dyn Task>,
        work: &Work,
        run: &Rc<RefCell<Run>>,
        next: &mut u64,
    ) -> Result<()> {
        let (status, start) = (ticket.status, *next);
        let least = || run.borrow().slicer.time_of(if work.is_whole { work.units } else { 1 });
        let Some(mut terms) = self.turns.take(least, || status.is_cancelled()) else {
            status.heed_cancellation();
            return Ok(());
        };
        if work.on_host || self.timeline.stream_blocks {
            // No second slice is in flight, and each has a cost in starting and stopping threads.
            terms.slice *= 2;
            terms.leaves_room &= !work.on_host;
        }
        let left = work.units - start;
        let size = if work.is_whole { left } else { run.borrow().slicer.next(terms, left) };
        let end =
            if size == left { work.units } else { task.cut(start..start + size).min(work.units) };

        let has_started = status.start();
        let mut outcome = self.timeline.common.require_not_lost();
        if !has_started || outcome.is_err() {
            self.timeline.seat.end_turn(Duration::ZERO, None);
            status.heed_cancellation();
            return outcome;
        }
        if start == 0 {
            outcome = self.take_slot(ticket, work);
            run.borrow_mut().has_prelude =
                ticket.slot.as_ref().is_some_and(|slot| slot.is_on_new_page);
        }
        let lane = self.turns.begin(terms, run, start..end, &**task, work.on_host);
        outcome = outcome.and_then(|()| self.timeline.common.require_not_lost());
        if outcome.is_ok() {
            *next = end;
            outcome = ticket.run(task, self.turns.stream(lane), start..end);
        }
        let is_whole_and_known = size == work.units && work.forecast.expected().is_some();
        if outcome.is_err() {
            self.turns.abandon();
        } else if !is_whole_and_known || !self.turns.may_be_joined() {
            self.turns.send();
        }
        outcome
    }

    fn take_slot(&self, ticket: &mut Ticket<'_>, work: &Work) -> Result<()> {
        if work.explain.is_some() {
            ticket.slot = Some(self.timeline.take_slot(&mut lock(&self.timeline.state))?);
        }
        Ok(())
    }
}
