//! Spreads a launch's groups over the cores.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ferry_codegen::cranelift::{DivergentBarrier, Launch, Scratch};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

/// Leaves the cursor room to run past the end.
pub(super) const MAX_GROUPS: u64 = 1 << 62;
/// Enough that the threads finish together when some groups take longer than others.
const CHUNKS_PER_CORE: u64 = 32;
/// The emitter recurses as deep as blocks nest, and a large kernel spills many registers.
const STACK_BYTES: usize = 32 << 20;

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
    /// The arguments' pointers stay valid until then, and the kernel stays inside its objects.
    pub unsafe fn run(&self, launch: Launch, groups: [u32; 3]) -> std::result::Result<(), Failure> {
        let mut scratch = launch.scratch().ok_or(Failure::OutOfMemory)?;
        let (total, cores) =
            (groups.iter().map(|&count| u64::from(count)).product(), self.cores as u64);
        let job = Arc::new(Job {
            launch,
            groups,
            total,
            chunk: (total / (cores * CHUNKS_PER_CORE)).max(1),
            cursor: AtomicU64::new(0),
            running: RwLock::new(()),
            divergence: OnceLock::new(),
        });
        for _ in 1..cores.min(total) {
            let job = Arc::clone(&job);
            self.helpers.spawn(move || job.help());
        }
        job.work(&mut scratch);
        // A helper that starts after this finds no group left, and touches no argument.
        drop(job.running.write().unwrap_or_else(PoisonError::into_inner));
        job.divergence.get().map_or(Ok(()), |&divergence| Err(Failure::Divergent(divergence)))
    }
}

struct Job {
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
    fn help(&self) {
        let _running = self.running.read().unwrap_or_else(PoisonError::into_inner);
        // Without memory of its own, it leaves its share to the threads that have some.
        if self.cursor.load(Ordering::Relaxed) < self.total
            && let Some(mut scratch) = self.launch.scratch()
        {
            self.work(&mut scratch);
        }
    }

    fn work(&self, scratch: &mut Scratch) {
        let [width, height, _] = self.groups;
        loop {
            let first = self.cursor.fetch_add(self.chunk, Ordering::Relaxed);
            if first >= self.total {
                return;
            }
            let (mut x, row) = ((first % u64::from(width)) as u32, first / u64::from(width));
            let (mut y, mut z) =
                ((row % u64::from(height)) as u32, (row / u64::from(height)) as u32);
            for _ in 0..self.chunk.min(self.total - first) {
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
        }
    }
}
