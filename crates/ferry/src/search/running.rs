//! A search that has started, and what it gives.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use ferry_runtime::support;

use super::goal::Scored;
use super::ledger::{Ending, Member, Standing};
use super::problem::Problem;
use super::{Share, lock, no_thread};
use crate::{Result, Scalar};

/// A point and its score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// Its index in the range, or among all the settings of the digits.
    pub index: u64,
    /// Its digits, the fastest first; empty for a range.
    pub digits: Vec<u32>,
    /// Its score.
    pub value: Scalar,
}

/// The answer of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The best score, the sum or the count. `None` if no point was found.
    pub value: Option<Scalar>,
    /// The points that were found, the best first. A sum or a count has none.
    pub best: Vec<Point>,
    /// The size of the space; for a [`First`](super::Goal::First) that stopped early, of the part
    /// up to and with its last point.
    pub points: u128,
    /// How many of those the checkpoint already held.
    pub resumed: u128,
    /// From the start, compiling included.
    pub elapsed: Duration,
    /// What each device did, and why any dropped out.
    pub shares: Vec<Share>,
}

/// How far a search has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The points that are done, with those of the checkpoint.
    pub done: u128,
    /// As [`Outcome::points`], so it can shrink.
    pub points: u128,
    /// Points a second, of late.
    pub rate: f64,
    /// `None` until there is a rate.
    pub time_left: Option<Duration>,
    /// The best score, the sum or the count so far.
    pub value: Option<Scalar>,
    /// The best point so far.
    pub best: Option<Point>,
}

impl Progress {
    /// The part that is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        if self.points == 0 { 1.0 } else { self.done as f64 / self.points as f64 }
    }
}

/// The ledger's keeper, in this process or in another.
pub(super) trait Control: Send + Sync {
    fn standing(&self) -> Standing;
    fn cancel(&self);
}

/// A search at work. Any thread may watch, cancel or wait for it, and dropping it cancels it and
/// waits for its checkpoint.
pub struct Running {
    problem: Arc<Problem>,
    control: Arc<dyn Control>,
    end: Arc<End>,
}

#[derive(Default)]
struct End {
    outcome: Mutex<Option<Result<Outcome>>>,
    reached: Condvar,
}

impl Running {
    /// Runs `supervise`, which returns when the search is over, on a thread of its own.
    pub(super) fn start(
        problem: Arc<Problem>,
        control: Arc<dyn Control>,
        supervise: impl FnOnce() -> Ending + Send + 'static,
    ) -> Result<Self> {
        let (start, end) = (Instant::now(), Arc::<End>::default());
        let (own_problem, own_end) = (problem.clone(), end.clone());
        let finish = move || {
            let conclude = || outcome(&own_problem, supervise(), start);
            let panicked = |payload| Err(support::from_panic(payload));
            let outcome = catch_unwind(AssertUnwindSafe(conclude)).unwrap_or_else(panicked);
            *lock(&own_end.outcome) = Some(outcome);
            own_end.reached.notify_all();
        };
        std::thread::Builder::new().name("search".to_owned()).spawn(finish).map_err(no_thread)?;
        Ok(Self { problem, control, end })
    }

    /// How far it has come. This does not wait for any device.
    pub fn progress(&self) -> Progress {
        let Standing { points, done, rate, tally, .. } = self.control.standing();
        let left = if done == points { 0.0 } else { (points - done) as f64 / rate };
        Progress {
            done,
            points,
            rate,
            time_left: Duration::try_from_secs_f64(left).ok(),
            value: tally.value(self.problem.rule).ok().flatten(),
            best: tally.best.first().map(|&best| point(&self.problem, best)),
        }
    }

    /// Stops it soon, unless it has finished. The checkpoint is written, and then
    /// [`wait`](Self::wait) gives an error of kind `Cancelled`.
    pub fn cancel(&self) {
        self.control.cancel();
    }

    /// Waits for the end. It can be called again, and gives the same.
    pub fn wait(&self) -> Result<Outcome> {
        loop {
            if let Some(outcome) = self.wait_timeout(Duration::from_secs(3600))? {
                return Ok(outcome);
            }
        }
    }

    /// As [`wait`](Self::wait), but `None` if the search is still going after `timeout`.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<Option<Outcome>> {
        support::require_original_process()?;
        let End { outcome, reached } = &*self.end;
        let waited =
            reached.wait_timeout_while(lock(outcome), timeout, |outcome| outcome.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.clone().transpose()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if support::require_original_process().is_ok() {
            self.cancel();
            _ = self.wait();
        }
    }
}

impl fmt::Debug for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Running").field(&self.progress()).finish()
    }
}

fn point(problem: &Problem, scored: Scored) -> Point {
    let digits = problem.space.digits_of(scored.index);
    Point { index: scored.index, digits, value: problem.rule.value(scored) }
}

fn outcome(problem: &Problem, ending: Ending, start: Instant) -> Result<Outcome> {
    let Ending { standing: Standing { points, resumed, tally, .. }, members, failure } = ending;
    if let Some(failure) = failure {
        return Err(failure.into());
    }
    let share = |Member { name, points, failure, .. }| Share {
        device: name,
        points,
        failure: failure.map(Into::into),
    };
    Ok(Outcome {
        value: tally.value(problem.rule)?,
        best: tally.best.iter().map(|&scored| point(problem, scored)).collect(),
        points,
        resumed,
        elapsed: start.elapsed(),
        shares: members.into_iter().map(share).collect(),
    })
}
