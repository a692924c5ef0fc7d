//! Spreads a launch's groups over the cores.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use ferry_codegen::cranelift::{DivergentBarrier, Launch, Scratch};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::kernel::Code;
use crate::error::{Error, Result};

/// Leaves the cursor room to run past the end.
pub(super) const MAX_GROUPS: u64 = 1 << 62;
/// Enough that the threads finish together when some groups take longer than others.
const CHUNKS_PER_CORE: u64 = 32;
/// The emitter recurses as deep as blocks nest, and a large kernel spills many registers.
pub(super) const STACK_BYTES: usize = 32 << 20;
/// A launch that one thread can finish in this time is over before helpers have woken.
const BRIEF: Duration = Duration::from_micros(40);

pub(super) fn pool(name: &'static str, threads: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .thread_name(move |index| format!("{name}-{index}"))
        .build()
        .map_err(|error| Error::Driver(format!("cannot start the cpu device's threads: {error}")))
}

/// The launching thread works too, so a launch goes ahead even while others hold every helper.
pub(super) struct Workers {
    helpers: ThreadPool,
    cores: usize,
}

pub(super) enum Failure {
    OutOfMemory,
    Divergent(DivergentBarrier),
}

impl Workers {
    pub fn new(cores: usize) -> Result<Self> {
        Ok(Self { helpers: pool("ferry-cpu", (cores - 1).max(1))?, cores })
    }

    pub fn cores(&self) -> usize {
        self.cores
    }

    /// Returns when no group is running any more.
    ///
    /// # Safety
    /// The code is the launch's kernel's, for its local size. The arguments' pointers stay valid
    /// until this returns, and the kernel stays inside its objects.
    pub unsafe fn run(
        &self,
        code: Arc<Code>,
        launch: Launch,
        groups: [u32; 3],
    ) -> std::result::Result<(), Failure> {
        let mut scratch = launch.scratch(code.best()).ok_or(Failure::OutOfMemory)?;
        let (total, cores) =
            (groups.iter().map(|&count| u64::from(count)).product(), self.cores as u64);
        let job = Arc::new(Job {
            code,
            launch,
            groups,
            total,
            chunk: (total / (cores * CHUNKS_PER_CORE)).max(1),
            cursor: AtomicU64::new(0),
            running: RwLock::new(()),
            divergence: OnceLock::new(),
        });
        let helpers = cores.min(total).saturating_sub(1);
        // Waking every helper takes longer than a short launch. One wakes the rest, if it finds work.
        let left_asleep = if job.code.was_brief() { helpers.saturating_sub(1) } else { 0 };
        for _ in left_asleep..helpers {
            let job = Arc::clone(&job);
            self.helpers.spawn(move || job.help(left_asleep));
        }
        job.lead(&mut scratch);
        // A helper that starts after this finds no group left, and touches no argument.
        drop(job.running.write().unwrap_or_else(PoisonError::into_inner));
        job.divergence.get().map_or(Ok(()), |&divergence| Err(Failure::Divergent(divergence)))
    }
}

struct Job {
    code: Arc<Code>,
    launch: Launch,
    groups: [u32; 3],
    total: u64,
    chunk: u64,
    /// Groups are taken in order, so one that waits for an earlier one never waits in vain.
    cursor: AtomicU64,
    /// Each helper holds it for reading while it works.
    running: RwLock<()>,
    divergence: OnceLock<DivergentBarrier>,
}

impl Job {
    /// Runs on the launching thread, which also keeps the time.
    fn lead(&self, scratch: &mut Scratch) {
        let start = Instant::now();
        let (mut counted, mut own_groups) = (start, 0);
        self.work(scratch, |groups| {
            let now = Instant::now();
            self.code.count(now - std::mem::replace(&mut counted, now));
            own_groups += groups;
        });
        if own_groups > 0 {
            let alone = (counted - start).as_secs_f64() * self.total as f64 / own_groups as f64;
            self.code.set_brief(alone < BRIEF.as_secs_f64());
        }
    }

    /// Runs on a helper, which calls on `more` others.
    fn help(self: Arc<Self>, more: u64) {
        if self.cursor.load(Ordering::Relaxed) >= self.total {
            return;
        }
        for _ in 0..more {
            let job = Arc::clone(&self);
            rayon::spawn(move || job.help(0));
        }
        // Without memory of its own, it leaves its share to the threads that have some.
        if let Some(mut scratch) = self.launch.scratch(self.code.best()) {
            let _running = self.running.read().unwrap_or_else(PoisonError::into_inner);
            self.work(&mut scratch, |_| {});
        }
    }

    /// Tells `after_chunk` how many groups each chunk had.
    fn work(&self, scratch: &mut Scratch, mut after_chunk: impl FnMut(u64)) {
        let [width, height, _] = self.groups;
        loop {
            let first = self.cursor.fetch_add(self.chunk, Ordering::Relaxed);
            if first >= self.total {
                return;
            }
            let (mut x, row) = ((first % u64::from(width)) as u32, first / u64::from(width));
            let (mut y, mut z) =
                ((row % u64::from(height)) as u32, (row / u64::from(height)) as u32);
            if !scratch.is_for(self.code.best())
                && let Some(better) = self.launch.scratch(self.code.best())
            {
                *scratch = better;
            }
            let groups = self.chunk.min(self.total - first);
            for _ in 0..groups {
                // SAFETY: the launch made the scratch area, and `run` has not returned, so its
                // caller's promises hold.
                if let Err(divergence) = unsafe { self.launch.run_group(scratch, [x, y, z]) } {
                    self.divergence.get_or_init(|| divergence);
                    self.cursor.fetch_max(self.total, Ordering::Relaxed);
                    return;
                }
                (x, y, z) = match (x + 1 < width, y + 1 < height) {
                    (true, _) => (x + 1, y, z),
                    (false, true) => (0, y + 1, z),
                    (false, false) => (0, 0, z + 1),
                };
            }
            after_chunk(groups);
        }
    }
}
