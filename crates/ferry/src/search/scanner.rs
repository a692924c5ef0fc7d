//! Scores chunks on one device.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ferry_runtime::support::{self, error};
use num_bigint::{BigInt, Sign};

use super::goal::{Goal, Scored};
use super::harness::{self, KERNEL, MOST_GROUPS, MOST_POINTS_PER_ITEM, Shape};
use super::ledger::Report;
use super::problem::Problem;
use super::space::length;
use super::tally::Tally;
use super::walk::Walk;
use crate::{
    Arg, Buffer, Device, ErrorKind, Event, Grid, Kernel, ParameterKind, Program, Queue,
    QueueOptions, Result, Scalar, ScalarType, args,
};

/// The scheduler can cut a launch, or cancel it, only between groups.
const GROUP_SECONDS: f64 = 250e-6;
/// Items are kept short enough for a launch to fill the device this often.
const LEAST_WAVES: u64 = 4;
/// A launch that takes this much longer than foreseen is given up, and tried again in smaller ones.
const SURPRISE: u32 = 10;
const FIRST_PATIENCE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(10);

pub(super) struct Scanner<'a> {
    problem: &'a Problem,
    stop: &'a AtomicBool,
    queue: Queue,
    shape: Shape,
    /// The usual walk, and one for the points at a range's ends that fill no row.
    walks: [Walk; 2],
    kernels: [Option<Kernel>; 2],
    /// For each parameter that takes one.
    inputs: Vec<Option<Buffer<u8>>>,
    counts: Buffer<u32>,
    leaders: Buffer<[u64; 2]>,
    listed: Buffer<[u64; 2]>,
    /// Points a second in the last chunk, or 0.
    rate: f64,
    patience: Duration,
    /// In this chunk, without the time that compiling took.
    busy: Duration,
}

/// One launch: whole rows of one of the walks.
#[derive(Clone)]
struct Launch {
    walk: usize,
    points: Range<u128>,
    rows_per_item: u64,
}

impl<'a> Scanner<'a> {
    /// Compiles the kernel and copies the inputs. A scan is cancelled once `stop` is set.
    pub fn new(
        device: &Device,
        problem: &'a Problem,
        options: &QueueOptions,
        stop: &'a AtomicBool,
    ) -> Result<Self> {
        problem.score.require_same_on(device)?;
        let copy = |(parameter, bytes): (&crate::Parameter, &Arc<Vec<u8>>)| {
            let is_buffer = parameter.kind() == ParameterKind::Buffer;
            is_buffer.then(|| Buffer::from_slice(device, bytes)).transpose()
        };
        let rule = problem.rule;
        let leaders = if rule.goal.finds_points() { MOST_GROUPS as usize } else { 0 };
        let queue = Queue::with_options(device, options)?;
        let mut scanner = Self {
            problem,
            stop,
            shape: Shape::of(device),
            walks: [Walk::of(problem), Walk::point_by_point(problem)],
            kernels: [None, None],
            inputs: problem
                .score
                .parameters()
                .iter()
                .zip(&problem.arguments)
                .map(copy)
                .collect::<Result<_>>()?,
            counts: support::uninitialised(&queue, 2 * harness::total_words(rule) + 1)?,
            leaders: support::uninitialised(&queue, leaders)?,
            listed: support::uninitialised(&queue, harness::list_length(rule))?,
            queue,
            rate: 0.0,
            patience: FIRST_PATIENCE,
            busy: Duration::ZERO,
        };
        scanner.kernel(0)?;
        Ok(scanner)
    }

    fn kernel(&mut self, walk: usize) -> Result<Kernel> {
        if let Some(kernel) = &self.kernels[walk] {
            return Ok(kernel.clone());
        }
        let device = self.queue.device().clone();
        loop {
            let text = harness::write(self.problem, &self.walks[walk], self.shape);
            let (source, options) = self.problem.score.in_harness(text);
            let (group, sizes) = (self.shape.group, self.sizes());
            // SAFETY: `launch` passes these arguments, and `plan` keeps to that many groups. The
            // harness never asks for the grid's size, and a score that does is refused.
            let options =
                unsafe { support::only_for(options, sizes, MOST_GROUPS * group, group as u32) };
            let kernel = Program::build_with(&device, source, &options)?.kernel(KERNEL)?;
            // A score with much private memory allows only small groups.
            match u64::from(kernel.max_local_items()).max(1) {
                most if most < self.shape.group => {
                    (self.shape.group, self.kernels) = (1 << most.ilog2(), [None, None]);
                }
                _ => return Ok(self.kernels[walk].insert(kernel).clone()),
            }
        }
    }

    /// What the prover of bounds may know of each of the kernel's arguments.
    fn sizes(&self) -> Vec<u64> {
        let own = [0, 4 * self.counts.len(), 16 * self.leaders.len(), 16 * self.listed.len()];
        let given =
            self.inputs.iter().zip(&self.problem.arguments).map(|(buffer, bytes)| match buffer {
                Some(_) => bytes.len() as u64,
                None => u64::from_le_bytes(std::array::from_fn(|at| {
                    bytes.get(at).copied().unwrap_or(0)
                })),
            });
        own.into_iter().map(|bytes| bytes as u64).chain(given).collect()
    }

    /// An error is the device's own; a mistake of the score is a report.
    pub fn report_on(&mut self, chunk: Range<u128>, rival: Option<Scored>) -> Result<Report> {
        self.busy = Duration::ZERO;
        let scanned = match self.scan(chunk.clone(), rival) {
            Ok(tally) => Ok(Report::Done { tally, took: self.busy }),
            Err(fault) if fault.kind() == ErrorKind::Fault => {
                self.trace_fault(chunk.clone(), fault)
            }
            Err(other) => Err(other),
        };
        self.rate = length(&chunk) as f64 / self.busy.as_secs_f64().max(1e-9);
        match scanned {
            Err(why) if why.kind() == ErrorKind::Cancelled => {
                (self.rate, self.patience) = (0.0, self.patience.saturating_mul(2));
                Ok(Report::TooSlow)
            }
            scanned => scanned,
        }
    }

    /// Halves the chunk until the first point with a fault is found, unless the goal is met before.
    fn trace_fault(&mut self, mut suspect: Range<u128>, mut fault: crate::Error) -> Result<Report> {
        let (rule, mut before) = (self.problem.rule, Tally::default());
        while !suspect.is_empty() {
            let half = suspect.start..suspect.start + length(&suspect).div_ceil(2);
            match self.scan(half.clone(), None) {
                Ok(tally) => {
                    before.merge(tally, rule);
                    if rule.goal == Goal::First && before.rival(rule).is_some() {
                        return Ok(Report::Done { tally: before, took: self.busy });
                    }
                    suspect.start = half.end;
                }
                Err(again) if again.kind() != ErrorKind::Fault => return Err(again),
                Err(again) if length(&half) == 1 => {
                    fault = self.at_point(&again, half.start as u64);
                    return Ok(Report::Fault {
                        index: half.start as u64,
                        failure: (&fault).into(),
                    });
                }
                Err(_) => suspect = half,
            }
        }
        // It did not happen again, so it depends on more than the point.
        Ok(Report::Fault {
            index: self.problem.space.indices.start as u64,
            failure: (&fault).into(),
        })
    }

    /// Names the point in place of the work-item, which means nothing to the user.
    fn at_point(&self, fault: &crate::Error, index: u64) -> crate::Error {
        let point = match self.problem.space.digits_of(index) {
            digits if digits.is_empty() => format!("`score` of index {index}"),
            digits => format!("`score` of the digits {digits:?}"),
        };
        let item = format!("work-item 0 of kernel `{KERNEL}`");
        error(ErrorKind::Fault, fault.to_string().replacen(&item, &point, 1))
    }

    fn scan(&mut self, range: Range<u128>, mut rival: Option<Scored>) -> Result<Tally> {
        let (rule, mut tally, mut start) = (self.problem.rule, Tally::default(), range.start);
        while start < range.end {
            let launch = self.plan(start..range.end)?;
            start = launch.points.end;
            tally.merge(self.tally(&launch, rival)?, rule);
            rival = rule.stricter(rival, tally.rival(rule));
        }
        Ok(tally)
    }

    /// The launch that takes the first points of a range.
    fn plan(&mut self, range: Range<u128>) -> Result<Launch> {
        let row = u128::from(self.walks[0].row);
        // A row of digits starts where its constants are 0, and one of indices anywhere.
        let lead = if self.problem.space.radices.is_empty() {
            0
        } else {
            range.start.next_multiple_of(row) - range.start
        };
        let (walk, points) = match length(&range) {
            points if lead > 0 => (1, points.min(lead)),
            points if points < row => (1, points),
            points => (0, points - points % row),
        };
        // Building can change the size of a group.
        self.kernel(walk)?;
        let (Shape { group, width }, row) = (self.shape, self.walks[walk].row);
        let by_time = (self.rate * GROUP_SECONDS) as u64 / width;
        let by_size = u64::try_from(points / u128::from(width * LEAST_WAVES)).unwrap_or(u64::MAX);
        let rows_per_item =
            self.walks[walk].rows_per_item(by_time.min(by_size).min(MOST_POINTS_PER_ITEM) / row);
        let points = points.min((MOST_GROUPS * group * rows_per_item * row).into());
        Ok(Launch { walk, points: range.start..range.start + points, rows_per_item })
    }

    fn tally(&mut self, launch: &Launch, rival: Option<Scored>) -> Result<Tally> {
        let (rule, counts) = (self.problem.rule, self.launch(launch, rival)?);
        match rule.keep {
            _ if !rule.goal.finds_points() => Ok(self.total(&counts)),
            1 => Ok(Tally::of_points(self.read(&self.leaders, counts[0])?, rule)),
            _ => self.best_listed(launch, rival, counts),
        }
    }

    fn total(&self, words: &[u32]) -> Tally {
        let (positive, negative) = words[..words.len() - 1].split_at(words.len() / 2);
        let total =
            BigInt::from_slice(Sign::Plus, positive) - BigInt::from_slice(Sign::Plus, negative);
        // The kernel's unit is the type's least subnormal.
        let rule = self.problem.rule;
        let to_doubles =
            if (rule.goal, rule.ty) == (Goal::Sum, ScalarType::F32) { 1074 - 149 } else { 0 };
        Tally {
            best: Vec::new(),
            total: total << to_doubles,
            not_finite: words[words.len() - 1] as u8,
        }
    }

    /// The best of a launch's listed points. If the list was too short for them, those that it
    /// holds raise the bar for a second try, and failing that, groups are looked at one by one.
    fn best_listed(
        &mut self,
        launch: &Launch,
        mut rival: Option<Scored>,
        mut counts: Vec<u32>,
    ) -> Result<Tally> {
        let rule = self.problem.rule;
        let mut leaders = Vec::new();
        for is_last_try in [false, true] {
            let listed = Tally::of_points(self.read(&self.listed, counts[1])?, rule);
            if counts[1] as usize <= self.listed.len() {
                return Ok(listed);
            }
            leaders = Tally::of_points(self.read(&self.leaders, counts[0])?, rule).best;
            rival = rule.stricter(
                rival,
                rule.stricter(listed.rival(rule), leaders.get(rule.keep - 1).copied()),
            );
            if !is_last_try {
                counts = self.launch(launch, rival)?;
            }
        }
        let group_points =
            u128::from(self.shape.group * launch.rows_per_item * self.walks[launch.walk].row);
        let mut tally = Tally::default();
        for leader in leaders {
            if rule.stricter(rival, Some(leader)) != Some(leader) {
                break;
            }
            let index = u128::from(leader.index);
            let start = index - (index - launch.points.start) % group_points;
            let points = start..launch.points.end.min(start + group_points);
            tally.merge(self.tally(&Launch { points, rows_per_item: 1, ..*launch }, rival)?, rule);
            rival = rule.stricter(rival, tally.rival(rule));
        }
        Ok(tally)
    }

    fn read(&self, entries: &Buffer<[u64; 2]>, count: u32) -> Result<Vec<Scored>> {
        let mut read = vec![[0; 2]; entries.len().min(count as usize)];
        if !read.is_empty() {
            entries.read(0, &mut read)?;
        }
        let own_bytes = |widened| Scalar::from_bits(self.problem.rule.ty, widened).bits();
        Ok(read.into_iter().map(|[index, bits]| Scored { index, bits: own_bytes(bits) }).collect())
    }

    /// Runs the kernel, and gives its counts.
    fn launch(&mut self, launch: &Launch, rival: Option<Scored>) -> Result<Vec<u32>> {
        let Launch { walk, ref points, rows_per_item } = *launch;
        let (kernel, Shape { group, width }) = (self.kernel(walk)?, self.shape);
        let rows = length(points) as u64 / self.walks[walk].row;
        let job =
            [points.start as u64, rows, rows_per_item, self.problem.rule.bar(rival, points.start)];
        let mut arguments = args![job, &self.counts, &self.leaders, &self.listed].to_vec();
        arguments.extend(self.inputs.iter().zip(&self.problem.arguments).map(|(buffer, bytes)| {
            buffer.as_ref().map_or_else(|| Arg::bytes(bytes), Arg::untyped)
        }));
        let mut grid = Grid::new(rows.div_ceil(rows_per_item).next_multiple_of(group)).local(group);
        let foreseen = Duration::try_from_secs_f64(length(points) as f64 / self.rate).ok();
        // Under a share, the rate counts the pauses too, and so errs on the safe side.
        if let Some(foreseen) = foreseen {
            grid = support::expecting(grid, foreseen);
        }
        self.queue.upload(&self.counts, 0, vec![0; self.counts.len()])?;
        let event = self.queue.launch(&kernel, grid, &arguments)?;
        let limit = foreseen
            .filter(|_| rows > width)
            .map(|time| time.saturating_mul(SURPRISE).max(self.patience));
        let start = Instant::now();
        let counts = self.wait(&event, limit).and_then(|()| self.counts.to_vec());
        self.busy += start.elapsed();
        counts
    }

    fn wait(&self, event: &Event, limit: Option<Duration>) -> Result<()> {
        let start = Instant::now();
        while !event.wait_timeout(POLL)? {
            let is_stopped = self.stop.load(Ordering::Relaxed);
            if is_stopped || limit.is_some_and(|limit| start.elapsed() > limit) {
                event.cancel();
            }
            if is_stopped {
                return Err(error(ErrorKind::Cancelled, "the search has ended"));
            }
        }
        Ok(())
    }
}
