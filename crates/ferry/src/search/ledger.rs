//! The one record of a search: which points remain, and what the others gave. A chunk is struck off
//! and its tally merged in one step, so a snapshot never loses a point or counts one twice.

use std::ops::Range;
use std::time::{Duration, Instant};

use ferry_runtime::support::error;
use serde::{Deserialize, Serialize};

use super::checkpoint::State;
use super::cursor::Cursor;
use super::failure::Failure;
use super::goal::{Goal, Rule, Scored};
use super::problem::Problem;
use super::space::length;
use super::tally::Tally;
use crate::Error;

/// A CPU that is this many times slower than a GPU beside it adds less than its busy cores cost the
/// threads that feed the GPU. It rests, unless that GPU fails.
const RESTING_RATIO: f64 = 100.0;
/// It also waits for that GPU to get up to speed, for at most this long.
const HEAD_START: Duration = Duration::from_secs(3);

/// One device of one process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub name: String,
    pub rank: usize,
    pub is_gpu: bool,
    /// The fewest points that keep it busy.
    pub least_chunk: u128,
    pub points: u128,
    pub failure: Option<Failure>,
}

/// What became of a member's last chunk.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Report {
    /// It has none.
    Idle,
    Done {
        tally: Tally,
        took: Duration,
    },
    /// It was given up, since these points cost far more than earlier ones.
    TooSlow,
    /// The score made a mistake at this index, and at none before it in the chunk.
    Fault {
        index: u64,
        failure: Failure,
    },
    /// The member drops out.
    Failed(Failure),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Order {
    /// Points that do not match `rival` need not be reported.
    Scan {
        chunk: Range<u128>,
        rival: Option<Scored>,
    },
    AskAgain,
    Stop,
}

/// How things stand.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Standing {
    /// The points that the answer depends on, and how many of them are done, now and at the start.
    pub points: u128,
    pub done: u128,
    pub resumed: u128,
    pub rate: f64,
    pub tally: Tally,
}

/// How a search ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ending {
    pub standing: Standing,
    pub members: Vec<Member>,
    pub failure: Option<Failure>,
}

pub(super) struct Ledger {
    rule: Rule,
    indices: Range<u128>,
    at_start: Vec<Range<u128>>,
    cursor: Cursor,
    tally: Tally,
    members: Vec<Member>,
    /// The one at the lowest index, so that the error does not depend on the split either.
    fault: Option<(u64, Failure)>,
    stopped_by: Option<Failure>,
    started: Instant,
}

impl Ledger {
    /// Chunks are cut at multiples of `step` points.
    pub fn new(problem: &Problem, state: State, step: u128, members: Vec<Member>) -> Self {
        let (State { remaining, tally }, indices) = (state, problem.space.indices.clone());
        let mut ledger = Self {
            rule: problem.rule,
            cursor: Cursor::new(&remaining, indices.start, step, members.len()),
            indices,
            at_start: remaining,
            tally,
            members,
            fault: None,
            stopped_by: None,
            started: Instant::now(),
        };
        ledger.cursor.stop_at(ledger.needed_end());
        ledger
    }

    /// Books a member's report, and tells it what to do next.
    pub fn next(&mut self, member: usize, report: Report) -> Order {
        if !self.is_over() {
            self.book(member, report);
        }
        if self.is_over() || self.members[member].failure.is_some() {
            return Order::Stop;
        }
        if self.should_rest(member) {
            return Order::AskAgain;
        }
        let least = self.members[member].least_chunk;
        let chunk = self.cursor.take(member, least).or_else(|| self.cursor.repeat(member));
        let rival = self.tally.rival(self.rule);
        chunk.map_or(Order::AskAgain, |chunk| Order::Scan { chunk, rival })
    }

    fn book(&mut self, member: usize, report: Report) {
        match report {
            Report::Idle => {}
            Report::Done { tally, took } => {
                if let Some(chunk) = self.cursor.finish(member, took) {
                    self.members[member].points += length(&chunk);
                    self.tally.merge(tally, self.rule);
                    self.cursor.stop_at(self.needed_end());
                }
            }
            Report::TooSlow => self.cursor.give_back(member),
            Report::Fault { index, failure } => {
                self.cursor.give_back(member);
                self.cursor.stop_at(index.into());
                self.fault.take_if(|(known, _)| index < *known);
                self.fault.get_or_insert((index, failure));
            }
            Report::Failed(failure) => {
                self.cursor.give_back(member);
                self.members[member].failure = Some(failure);
                if self.members.iter().all(|member| member.failure.is_some()) {
                    self.stop(&self.failure_of_all());
                }
            }
        }
    }

    fn failure_of_all(&self) -> Error {
        let failures: Vec<_> = (self.members.iter())
            .filter_map(|member| Some((&member.name, Error::from(member.failure.clone()?))))
            .collect();
        let (first_name, first) = &failures[0];
        if failures.len() == 1 {
            return error(first.kind(), format!("{first_name} failed: {first}"));
        }
        let lines = failures.iter().map(|(name, why)| format!("\n{name}: {why}"));
        error(first.kind(), format!("every device failed:{}", lines.collect::<String>()))
    }

    fn should_rest(&self, member: usize) -> bool {
        let Member { rank, is_gpu, .. } = self.members[member];
        let is_beside =
            |other: &Member| other.rank == rank && other.is_gpu && other.failure.is_none();
        let mut gpus = (0..self.members.len()).filter(|&other| is_beside(&self.members[other]));
        let own_rate = self.cursor.settled_rate(member);
        let is_disturbed = |gpu| match self.cursor.settled_rate(gpu) {
            None if self.started.elapsed() < HEAD_START => true,
            _ => own_rate.is_some_and(|own| self.cursor.rate_of(gpu) > own * RESTING_RATIO),
        };
        !is_gpu && gpus.any(is_disturbed)
    }

    /// Points from here on cannot change the answer.
    fn needed_end(&self) -> u128 {
        let last = self.tally.rival(self.rule).filter(|_| self.rule.goal == Goal::First);
        last.map_or(self.indices.end, |last| u128::from(last.index) + 1)
    }

    /// Ends the search with an error, unless it has ended.
    pub fn stop(&mut self, cause: &Error) {
        if !self.is_over() {
            self.stopped_by = Some(cause.into());
        }
    }

    pub fn is_over(&self) -> bool {
        self.stopped_by.is_some() || self.cursor.is_finished()
    }

    pub fn state(&self) -> State {
        State { remaining: self.cursor.remaining(), tally: self.tally.clone() }
    }

    /// With at most `best` points.
    pub fn standing(&self, best: usize) -> Standing {
        let end = self.needed_end();
        let points = end - self.indices.start;
        let done = |remaining: &[Range<u128>]| {
            points
                - remaining
                    .iter()
                    .map(|part| length(&(part.start..part.end.min(end))))
                    .sum::<u128>()
        };
        let Tally { total, not_finite, .. } = &self.tally;
        let best = self.tally.best.iter().take(best).copied().collect();
        Standing {
            points,
            done: done(&self.cursor.remaining()),
            resumed: done(&self.at_start),
            rate: self.cursor.rate(),
            tally: Tally { best, total: total.clone(), not_finite: *not_finite },
        }
    }

    pub fn ending(&self) -> Ending {
        let fault = self.fault.clone().filter(|(index, _)| u128::from(*index) < self.needed_end());
        Ending {
            standing: self.standing(self.rule.keep),
            members: self.members.clone(),
            failure: self.stopped_by.clone().or(fault.map(|(_, failure)| failure)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::{Score, Space};
    use crate::{ErrorKind, ScalarType};

    const TOOK: Duration = Duration::from_millis(100);

    fn ledger(goal: Goal, points: u64, least_chunks: &[u128]) -> Ledger {
        let problem = Problem {
            score: Score::build("int score(ulong i) { return i; }").unwrap(),
            space: Space::range(0..points).unwrap(),
            rule: Rule { goal, ty: ScalarType::I32, keep: 1 },
            arguments: Vec::new(),
        };
        let member = |(place, &least_chunk)| {
            let name = format!("device {place}");
            Member { name, rank: 0, is_gpu: true, least_chunk, points: 0, failure: None }
        };
        let members = least_chunks.iter().enumerate().map(member).collect();
        Ledger::new(&problem, State::at_start(&problem), 1, members)
    }

    fn chunk(order: Order) -> Range<u128> {
        let Order::Scan { chunk, .. } = order else { panic!("{order:?}") };
        chunk
    }

    fn summed(chunk: Range<u128>) -> Report {
        Report::Done {
            tally: Tally { total: chunk.sum::<u128>().into(), ..Tally::default() },
            took: TOOK,
        }
    }

    fn found(index: Option<u64>) -> Report {
        let best = index.map(|index| Scored { index, bits: 1 }).into_iter().collect();
        Report::Done { tally: Tally { best, ..Tally::default() }, took: TOOK }
    }

    fn failure(kind: ErrorKind, message: &str) -> Failure {
        (&error(kind, message)).into()
    }

    #[test]
    fn the_chunk_of_a_device_that_is_lost_midway_is_redone() {
        let mut ledger = ledger(Goal::Sum, 1000, &[100, 100]);
        let first = chunk(ledger.next(0, Report::Idle));
        assert_eq!(chunk(ledger.next(0, summed(first))), 100..200);
        let mut order = ledger.next(1, Report::Idle);
        let lost = Report::Failed(failure(ErrorKind::DeviceLost, "gone"));
        assert!(matches!(ledger.next(0, lost), Order::Stop));
        while !matches!(order, Order::Stop) {
            order = ledger.next(1, summed(chunk(order)));
        }
        let Ending { standing, members, failure } = ledger.ending();
        assert!(failure.is_none() && members[0].failure.is_some());
        assert_eq!((members[0].points, members[1].points), (100, 900));
        assert_eq!(standing.tally.total, 499_500.into());
    }

    #[test]
    fn when_all_devices_fail_each_cause_is_given_and_no_point_is_lost() {
        let mut ledger = ledger(Goal::Sum, 1000, &[100, 100]);
        for (member, cause) in ["gone", "full"].into_iter().enumerate() {
            ledger.next(member, Report::Idle);
            ledger.next(member, Report::Failed(failure(ErrorKind::DeviceLost, cause)));
        }
        let error = Error::from(ledger.ending().failure.unwrap());
        assert_eq!(error.kind(), ErrorKind::DeviceLost);
        assert_eq!(error.to_string(), "every device failed:\ndevice 0: gone\ndevice 1: full");
        assert_eq!(ledger.state().remaining, std::slice::from_ref(&(0..1000)));
    }

    #[test]
    fn first_waits_for_lower_chunks_and_is_not_spoilt_by_a_later_fault() {
        let mut ledger = ledger(Goal::First, 1000, &[100; 3]);
        (0..3).for_each(|member| _ = ledger.next(member, Report::Idle));
        ledger.next(2, Report::Fault { index: 200, failure: failure(ErrorKind::Fault, "bad") });
        ledger.next(1, found(Some(150)));
        assert!(!ledger.is_over());
        assert!(matches!(ledger.next(0, found(Some(7))), Order::Stop));
        let Ending { standing, failure, .. } = ledger.ending();
        assert!(failure.is_none());
        assert_eq!((standing.tally.best[0].index, standing.points, standing.done), (7, 8, 8));
    }

    #[test]
    fn a_cpu_lets_a_gpu_start_and_if_far_slower_rests_until_the_gpu_fails() {
        let mut ledger = ledger(Goal::Max, 1 << 40, &[1_000_000, 100]);
        ledger.members[1].is_gpu = false;
        ledger.started += Duration::from_secs(3600);
        assert!(matches!(ledger.next(1, Report::Idle), Order::AskAgain));
        chunk(ledger.next(0, Report::Idle));
        (0..2).for_each(|_| _ = chunk(ledger.next(0, found(None))));
        chunk(ledger.next(1, Report::Idle));
        chunk(ledger.next(1, found(None)));
        assert!(matches!(ledger.next(1, found(None)), Order::AskAgain));
        ledger.next(0, Report::Failed(failure(ErrorKind::DeviceLost, "gone")));
        chunk(ledger.next(1, Report::Idle));
    }
}
