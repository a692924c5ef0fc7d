//! The inside of a queue: numbers its commands, and tracks how many have finished.
//!
//! A command that is known to be short, waits for nothing and wrongs no other queue goes straight
//! to the device's stream, on the caller's thread. Any other joins a backlog, and puts the queue in
//! the hands of its worker thread, which runs it in turns and hands the queue back once it is idle.

mod issue;
#[cfg(all(test, feature = "cpu"))]
mod tests;
mod turns;
mod waiting;
mod worker;

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use ferry_hal::{Marker, Stream, Urgency};
pub(crate) use waiting::Wait;

use crate::callbacks::Watcher;
use crate::device::{Common, Device};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::memory::{self, Claim, Dependencies};
use crate::priority::{Priority, QueueOptions};
use crate::process::ParentOwned;
use crate::schedule::{LONGEST_SLICE, Seat};
use crate::status::{Failure, Status};
use crate::trace::Track;
use crate::variant::Variant;
use crate::verdicts::Verdicts;
use crate::work::{Draft, Work};
use crate::{exit, lock, process, trace};

/// A caller that gets this far ahead of the device waits until half of it is done.
const LONGEST_BACKLOG: usize = 1 << 16;

pub(crate) struct Timeline {
    pub options: QueueOptions,
    pub seat: Seat,
    common: Arc<Common>,
    stream: ParentOwned<Box<dyn Stream>>,
    /// For every other slice, whose start then hides the tail of the one before.
    side_stream: ParentOwned<OnceLock<Option<Box<dyn Stream>>>>,
    stream_blocks: bool,
    /// Every command has a turn to itself, and is measured.
    is_timed: bool,
    /// For a trace: the queue's name, and a row for each stream.
    name: String,
    tracks: [OnceLock<Track>; 2],
    /// Every command up to this number has finished, and has its verdict.
    completed: AtomicU64,
    state: ParentOwned<Mutex<State>>,
    worker_is_wanted: Condvar,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    /// The latest command. It is ahead of `issued` exactly while the worker has some in hand.
    enqueued: u64,
    issued: u64,
    /// The latest command that was not known to be short, or that waited for another queue.
    latest_long: u64,
    /// What the next command is to wait for.
    conditions: Vec<Event>,
    backlog: VecDeque<Command>,
    /// The command that the worker has taken from the backlog, which is number `issued + 1`.
    current: Option<Arc<Status>>,
    /// What that one is waiting for.
    blocked_on: Vec<Event>,
    /// The fraction that is done of the first command that has not finished.
    part_done: f64,
    /// For each priority, the latest command that has inherited it.
    loans: [u64; 3],
    priority: Priority,

    has_worker: bool,
    /// Only the worker uses the streams, and it sees every command to its end.
    is_with_worker: bool,
    /// A wait has failed, so no command will be known to have finished.
    is_broken: bool,
    /// The first command that a thread is asleep for.
    awaited: Option<u64>,
    watchers: BTreeMap<u64, Vec<Watcher>>,

    /// The forecasts of all direct commands added up, and those of the ones seen to be over.
    direct_load: Duration,
    load_done: Duration,
    /// What the scheduler has admitted beyond those.
    allowance: Duration,
    marks: VecDeque<Mark>,
    kept: VecDeque<(u64, Arc<Variant>)>,
    verdicts: Verdicts,
}

/// A marker after a direct command.
#[derive(Clone)]
struct Mark {
    number: u64,
    /// `State::direct_load` at that point.
    load: Duration,
    marker: Arc<dyn Marker>,
}

struct Command {
    event: Event,
    given: Instant,
    dependencies: Dependencies,
    conditions: Vec<Event>,
    code: Option<Arc<Variant>>,
    work: Work,
}

impl Timeline {
    pub fn new(device: &Device, common: &Arc<Common>, options: &QueueOptions) -> Result<Arc<Self>> {
        static QUEUES: AtomicU32 = AtomicU32::new(1);
        options.validate()?;
        let (priority, number) = (options.priority, QUEUES.fetch_add(1, Ordering::Relaxed));
        let stream = common.pool.with_room(|| common.hal.create_stream(urgency(priority)));
        let timeline = Arc::new(Self {
            options: options.clone(),
            stream: ParentOwned::new(stream.map_err(Error::from_hal)?),
            seat: common.scheduler.join(options),
            common: common.clone(),
            side_stream: ParentOwned::new(OnceLock::new()),
            stream_blocks: device.info().streams_block,
            is_timed: trace::is_on()? || options.is_timed,
            name: format!("{} queue {number}, {priority}", device.id()),
            tracks: Default::default(),
            completed: AtomicU64::new(0),
            state: ParentOwned::new(Mutex::new(State { priority, ..State::default() })),
            worker_is_wanted: Condvar::new(),
            progressed: Condvar::new(),
        });
        exit::watch(device, &timeline);
        Ok(timeline)
    }

    /// Runs `work` after the earlier commands of this queue, and after those of any queue whose use
    /// of the claimed blocks conflicts with its own. If another library shares one, it waits.
    #[inline(always)]
    pub fn submit(
        self: &Arc<Self>,
        claims: &[Claim<'_>],
        mut work: Work<impl Draft>,
    ) -> Result<Event> {
        process::require_original()?;
        claims.iter().try_for_each(|(block, _)| block.sharers.wait())?;
        let event = self.enqueue(claims, &mut work)?;
        if claims.iter().any(|(block, _)| block.sharers.are_present()) {
            event.wait_quietly()?;
            event.status().report()?;
        }
        Ok(event)
    }

    fn enqueue(
        self: &Arc<Self>,
        claims: &[Claim<'_>],
        work: &mut Work<impl Draft>,
    ) -> Result<Event> {
        let mut state = lock(&self.state);
        state.enqueued += 1;
        let number = state.enqueued;
        let event = Event::of_command(self.clone(), number, work.is_cancellable);
        let dependencies = memory::claim(claims, &event);
        // What Ferry adds of its own accord is not the user's next command.
        let is_users = work.is_cancellable || work.is_summary();
        let conditions = if is_users { std::mem::take(&mut state.conditions) } else { Vec::new() };
        let is_free = conditions.is_empty()
            && dependencies.iter().all(|earlier| earlier.event.shares_queue(&event));
        let short = work.forecast.expected().filter(|&cost| is_free && cost <= LONGEST_SLICE);
        if let Some(cost) = short.filter(|&cost| self.admit(&mut state, work, cost)) {
            let outcome =
                self.issue_directly(&mut state, event.status(), &dependencies, work, cost);
            drop(state);
            // What the driver refuses on the spot, the caller hears of on the spot.
            return outcome.inspect_err(|_| _ = event.status().report()).map(|()| event);
        }
        if short.is_none() {
            state.latest_long = number;
        }
        let given = Instant::now();
        state.backlog.push_back(Command {
            event: event.clone(),
            given,
            dependencies,
            conditions,
            code: work.task.as_ref().and_then(Draft::code).cloned(),
            work: work.take_owned(),
        });
        let is_far_ahead = state.backlog.len() > LONGEST_BACKLOG;
        self.summon_worker(state);
        if is_far_ahead {
            // The command's event carries any error.
            _ = self.wait(number - LONGEST_BACKLOG as u64 / 2, Wait::default());
        }
        Ok(event)
    }

    /// Makes the next command wait for these, and fail if one does.
    pub fn after(&self, events: &[&Event]) -> Result<()> {
        process::require_original()?;
        let matters = |e: &&Event| !e.is_known_to_have_ended() || e.status().failure().is_some();
        lock(&self.state).conditions.extend(events.iter().copied().filter(matters).cloned());
        Ok(())
    }

    /// An event for every command so far.
    pub fn summary(self: &Arc<Self>) -> Result<Event> {
        let first = self.completed.load(Ordering::Acquire) + 1;
        Ok(self.submit(&[], Work::nothing())?.summing_up_from(first))
    }

    /// Cancels those of the commands that are not all with the device. They share one failure, so
    /// that the user need hear of it only once.
    pub fn cancel(&self, numbers: RangeInclusive<u64>) {
        let (cancellation, mut guard) = (Failure::cancellation(), lock(&self.state));
        let state = &mut *guard;
        let backlog = state.backlog.iter().map(|command| command.event.status());
        let pending = state.current.iter().chain(backlog).zip(state.issued + 1..);
        let wanted = pending.skip(numbers.start().saturating_sub(state.issued + 1) as usize);
        for (status, number) in wanted.take_while(|(_, number)| numbers.contains(number)) {
            status.cancel(&cancellation);
            if status.is_dropped() {
                state.watchers.remove(&number).into_iter().flatten().for_each(|w| w.fire(None));
            }
        }
        drop(guard);
        self.progressed.notify_all();
        self.worker_is_wanted.notify_all();
        self.seat.interrupt();
    }

    /// Cancels the commands up to `number`, and those of other queues that they wait for.
    fn cancel_with_causes(self: &Arc<Self>, number: u64) {
        let mut wanted = vec![(self.clone(), number)];
        let mut done: Vec<(Arc<Self>, u64)> = Vec::new();
        while let Some((queue, number)) = wanted.pop() {
            if done.iter().any(|(other, up_to)| Arc::ptr_eq(other, &queue) && *up_to >= number) {
                continue;
            }
            let state = lock(&queue.state);
            let commands = state.backlog.iter().take_while(|command| {
                command.event.in_queue().is_some_and(|(_, own)| own <= number)
            });
            let causes = commands.flat_map(|command| {
                command.dependencies.iter().map(|earlier| &earlier.event).chain(&command.conditions)
            });
            let current = state.blocked_on.iter().filter(|_| state.issued < number);
            let places = causes.chain(current).filter_map(Event::in_queue);
            wanted.extend(places.map(|(other, number)| (other.clone(), number)));
            drop(state);
            queue.cancel(0..=number);
            done.push((queue, number));
        }
    }

    /// Runs at `priority` or above until this command is over. Gives what the queue is waiting
    /// for, if that must now inherit it too.
    pub fn borrow(&self, number: u64, priority: Priority) -> Vec<Event> {
        let mut state = lock(&self.state);
        let (before, loan) = (state.priority, &mut state.loans[priority as usize]);
        *loan = number.max(*loan);
        self.update_priority(&mut state);
        if state.priority > before { state.blocked_on.clone() } else { Vec::new() }
    }

    fn update_priority(&self, state: &mut State) {
        let is_lent = |priority: &Priority| !self.has_completed(state.loans[*priority as usize]);
        let lent = Priority::ALL.into_iter().rfind(is_lent);
        let priority = lent.map_or(self.options.priority, |lent| lent.max(self.options.priority));
        if std::mem::replace(&mut state.priority, priority) != priority {
            self.seat.set_priority(priority);
        }
    }

    /// Whether a new command might wait long for the earlier ones.
    pub fn is_held_up(&self) -> bool {
        let state = lock(&self.state);
        state.is_with_worker
            && (!self.has_completed(state.latest_long) || self.seat.expects_higher())
    }

    pub fn has_completed(&self, number: u64) -> bool {
        self.completed.load(Ordering::Acquire) >= number
    }

    fn complete(&self, state: &mut State, number: u64) {
        if state.is_broken || self.has_completed(number) {
            return;
        }
        state.verdicts.settle_up_to(number, &*self.common.hal);
        self.completed.store(number, Ordering::Release);
        state.part_done = 0.0;
        while let Some(mark) = state.marks.pop_front_if(|mark| mark.number <= number) {
            state.load_done = state.load_done.max(mark.load);
        }
        while state.kept.pop_front_if(|(last_use, _)| *last_use <= number).is_some() {}
        if number == state.issued {
            state.load_done = state.direct_load;
        }
        if number == state.enqueued {
            self.seat.settle();
        }
        if state.priority != self.options.priority {
            self.update_priority(state);
        }
        while let Some(due) = state.watchers.first_entry().filter(|entry| *entry.key() <= number) {
            due.remove().into_iter().for_each(|watcher| watcher.fire(None));
        }
        if state.awaited.take_if(|awaited| *awaited <= number).is_some() {
            self.progressed.notify_all();
        }
    }

    /// After a wait has failed, nobody knows what is still running, so no memory is safe to use.
    fn break_down(&self, mut state: MutexGuard<'_, State>, cause: ferry_hal::Error) -> Error {
        let loss = self.common.lose(Error::from_hal(cause));
        state.is_broken = true;
        let watchers = std::mem::take(&mut state.watchers).into_values().flatten();
        watchers.for_each(|watcher| watcher.fire(Some(loss.clone())));
        self.progressed.notify_all();
        loss
    }
}

fn urgency(priority: Priority) -> Urgency {
    match priority {
        Priority::Background => Urgency::Low,
        Priority::Normal => Urgency::Medium,
        Priority::Interactive => Urgency::High,
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // What is kept must outlive its work, and nobody is left to hear of a failure.
        if !process::is_forked() {
            let state = lock(&self.state);
            let issued = state.issued;
            _ = self.wait_on_driver(state, issued);
        }
    }
}
