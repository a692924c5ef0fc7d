//! Batches that run in order. Each tells of its end by a flag, or by a semaphore that counts them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ash::vk;

use super::batch::Batch;
use super::flag::Flag;
use super::gpu::{Gpu, Owned, Queue, Role};
use crate::device::Marker;
use crate::error::Result;
use crate::{lock, polling};

/// Finished batches beyond these are freed, since each keeps the room that it has ever needed.
const SPARE_BATCHES: usize = 8;
/// How often a sleeper looks at its flag, since the next signal may be behind later work.
const NAP: Duration = Duration::from_micros(200);

/// How a batch is likely to be waited for. Either way works with both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Waiter {
    Spins,
    Sleeps,
}

/// Dropping it waits for its work.
pub(super) struct Sequence {
    queue: Queue,
    semaphore: Owned<vk::Semaphore>,
    batches: Mutex<Batches>,
    /// Batches are numbered from 1. This changes only under the lock.
    submitted: AtomicU64,
    seen_finished: AtomicU64,
}

#[derive(Default)]
struct Batches {
    /// It has commands.
    open: Option<Batch>,
    /// It has begun, and has none.
    next: Option<Batch>,
    /// Oldest first, with their numbers.
    sent: VecDeque<(u64, Batch)>,
    /// The latest number that the semaphore is to reach.
    signalled: u64,
}

/// The end of a batch that has been submitted.
pub(super) struct Mark {
    sequence: Arc<Sequence>,
    number: u64,
    /// Without one, the batch has a signal of its own, or has finished.
    flag: Option<Arc<Flag>>,
}

impl Sequence {
    pub fn new(gpu: &Arc<Gpu>, role: Role) -> Result<Arc<Self>> {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let create = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: the device was opened with such semaphores, and this one is new.
        let semaphore = unsafe {
            gpu.own(gpu.device.create_semaphore(&create, None), ash::Device::destroy_semaphore)
        }?;
        let (batches, submitted, seen_finished) = Default::default();
        Ok(Arc::new(Self { queue: gpu.queue(role), semaphore, batches, submitted, seen_finished }))
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.semaphore.gpu
    }

    /// Has `add` put commands into the open batch. If that is new, `opened` is told its number.
    pub fn record(
        &self,
        opened: impl FnOnce(u64),
        add: impl FnOnce(&mut Batch) -> Result<()>,
    ) -> Result<()> {
        self.gpu().require_not_lost()?;
        let mut batches = lock(&self.batches);
        if let Some(open) = &mut batches.open {
            return add(open);
        }
        let mut batch = batches.next.take().map_or_else(|| self.begin_batch(&mut batches), Ok)?;
        let submitted = self.submitted.load(Ordering::Relaxed);
        batch.follow(self.seen_finished.load(Ordering::Acquire) < submitted);
        opened(submitted + 1);
        add(batches.open.insert(batch))
    }

    fn begin_batch(&self, batches: &mut Batches) -> Result<Batch> {
        let has_finished =
            |(number, batch): &(u64, Batch)| self.has_finished(*number, batch.flag());
        let is_reusable = batches.sent.front().map_or(Ok(false), has_finished)?;
        let finished = self.seen_finished.load(Ordering::Acquire);
        let spare = batches.sent.partition_point(|&(number, _)| number <= finished);
        batches.sent.drain(..spare.saturating_sub(SPARE_BATCHES));
        let oldest = batches.sent.pop_front_if(|_| is_reusable).map(|(_, batch)| batch);
        let mut batch = oldest.map_or_else(|| Batch::new(self.gpu()), Ok)?;
        // SAFETY: it is new, or it has finished.
        unsafe { batch.begin() }.map(|()| batch)
    }

    /// Submits the open batch, unless its number is greater.
    pub fn submit_up_to(&self, number: u64) -> Result<()> {
        if self.submitted.load(Ordering::Acquire) >= number {
            return Ok(());
        }
        let mut batches = lock(&self.batches);
        match self.submitted.load(Ordering::Relaxed) < number {
            true => self.submit_open(&mut batches, Waiter::Spins),
            false => Ok(()),
        }
    }

    fn submit_open(&self, batches: &mut Batches, waiter: Waiter) -> Result<()> {
        let (gpu, number) = (self.gpu(), self.submitted.load(Ordering::Relaxed) + 1);
        gpu.require_not_lost()?;
        let Some(mut batch) = batches.open.take() else { return Ok(()) };
        // SAFETY: an open batch has begun.
        let commands = unsafe { batch.end(waiter == Waiter::Spins) }.map_err(|e| gpu.fail(e))?;
        // SAFETY: the batch is kept until it has run, and its number is new.
        unsafe { self.submit(batches, &commands, batch.flag().is_none().then_some(number)) }?;
        self.submitted.store(number, Ordering::Release);
        batches.sent.push_back((number, batch));
        // This overlaps the device's work. If it fails, the next command tries again.
        batches.next = self.begin_batch(batches).ok();
        Ok(())
    }

    /// # Safety
    /// The commands have ended, and stay alive until they have run. The signal is above all before.
    unsafe fn submit(
        &self,
        batches: &mut Batches,
        commands: &[vk::CommandBuffer],
        signal: Option<u64>,
    ) -> Result<()> {
        let (gpu, semaphore) = (self.gpu(), signal.map(|_| self.semaphore.raw));
        let mut values =
            vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(signal.as_slice());
        let submit = vk::SubmitInfo::default()
            .command_buffers(commands)
            .signal_semaphores(semaphore.as_slice())
            .push_next(&mut values);
        let queue = lock(&self.queue);
        // SAFETY: the queue is locked, and the caller vouches for the rest.
        unsafe { gpu.device.queue_submit(*queue, &[submit], vk::Fence::null()) }
            .map_err(|code| gpu.fail(code))?;
        batches.signalled = signal.unwrap_or(batches.signalled);
        Ok(())
    }

    /// Submits every command so far.
    pub fn mark(self: &Arc<Self>, waiter: Waiter) -> Result<Mark> {
        let mut batches = lock(&self.batches);
        self.submit_open(&mut batches, waiter)?;
        let flag = batches.sent.back().and_then(|(_, batch)| batch.flag()).cloned();
        let number = self.submitted.load(Ordering::Relaxed);
        Ok(Mark { sequence: Arc::clone(self), number, flag })
    }

    /// The flag is the batch's. It is lowered again only once the batch is known to have finished.
    fn has_finished(&self, number: u64, flag: Option<&Arc<Flag>>) -> Result<bool> {
        let gpu = self.gpu();
        gpu.require_not_lost()?;
        if self.seen_finished.load(Ordering::Acquire) >= number {
            return Ok(true);
        }
        let finished = match flag.map_or(Ok(false), |flag| flag.is_raised())? {
            true => number,
            false => self.count()?,
        };
        Ok(self.seen_finished.fetch_max(finished, Ordering::AcqRel).max(finished) >= number)
    }

    fn count(&self) -> Result<u64> {
        let gpu = self.gpu();
        // SAFETY: the semaphore is live, and of the kind that counts.
        match gpu.check(unsafe { gpu.device.get_semaphore_counter_value(self.semaphore.raw) })? {
            // Some drivers end every wait on a lost device in this way.
            u64::MAX => Err(gpu.fail(vk::Result::ERROR_DEVICE_LOST)),
            count => Ok(count),
        }
    }

    /// Sees to it that the semaphore will reach the number of a batch that has been submitted.
    fn signal(&self, number: u64) -> Result<()> {
        let mut batches = lock(&self.batches);
        if batches.signalled >= number {
            return Ok(());
        }
        // SAFETY: there are no commands, and the latest number is at least the one given.
        unsafe { self.submit(&mut batches, &[], Some(self.submitted.load(Ordering::Relaxed))) }
    }

    /// Sleeps until the semaphore reaches a number that it is to reach, or the time is up.
    fn sleep_for(&self, number: u64, longest: Option<Duration>) -> Result<()> {
        let (gpu, semaphores, numbers) = (self.gpu(), [self.semaphore.raw], [number]);
        let wait = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&numbers);
        let nanoseconds = longest.map_or(u64::MAX, |time| time.as_nanos() as u64);
        // SAFETY: as in `count`.
        match unsafe { gpu.device.wait_semaphores(&wait, nanoseconds) } {
            Ok(()) | Err(vk::Result::TIMEOUT) => Ok(()),
            Err(code) => Err(gpu.fail(code)),
        }
    }
}

impl Drop for Sequence {
    fn drop(&mut self) {
        // It fails only on a lost device, which has nothing left to wait for.
        _ = self.submit_up_to(u64::MAX).and_then(|()| {
            let last = self.submitted.load(Ordering::Acquire);
            self.signal(last).and_then(|()| self.sleep_for(last, None))
        });
    }
}

impl Marker for Mark {
    fn is_reached(&self) -> Result<bool> {
        self.sequence.has_finished(self.number, self.flag.as_ref())
    }

    fn wait(&self) -> Result<()> {
        let (start, may_spin) = (Instant::now(), !self.sequence.gpu().is_emulated);
        while may_spin && !self.is_reached()? && start.elapsed() < polling::BRIEFLY {}
        self.sleep()
    }

    fn sleep(&self) -> Result<()> {
        while !self.is_reached()? {
            // Only a wait on a semaphore is sure to end if the device is lost.
            self.sequence.signal(self.number)?;
            self.sequence.sleep_for(self.number, self.flag.as_ref().map(|_| NAP))?;
        }
        Ok(())
    }
}
