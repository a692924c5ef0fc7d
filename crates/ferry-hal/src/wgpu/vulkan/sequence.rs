//! Batches that run in order, and are counted by a semaphore as they finish.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use ash::vk;

use super::batch::Batch;
use super::gpu::{Gpu, Owned, Queue, Role};
use crate::device::Marker;
use crate::error::Result;
use crate::{lock, polling};

/// Finished batches beyond these are freed, since each keeps the room that it has ever needed.
const SPARE_BATCHES: usize = 8;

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
}

/// The end of a batch that has been submitted.
pub(super) struct Mark {
    sequence: Arc<Sequence>,
    number: u64,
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
        let is_reusable = batches.sent.front().map_or(Ok(false), |&(n, _)| self.has_finished(n))?;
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
        let (gpu, mut batches) = (self.gpu(), lock(&self.batches));
        gpu.require_not_lost()?;
        let numbers = [self.submitted.load(Ordering::Relaxed) + 1];
        let Some(mut batch) = batches.open.take_if(|_| numbers[0] <= number) else { return Ok(()) };
        // SAFETY: an open batch has begun.
        let commands = [unsafe { batch.end() }.map_err(|error| gpu.fail(error))?];
        let semaphores = [self.semaphore.raw];
        let mut values =
            vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&numbers);
        let submit = vk::SubmitInfo::default()
            .command_buffers(&commands)
            .signal_semaphores(&semaphores)
            .push_next(&mut values);
        let queue = lock(&self.queue);
        // SAFETY: the queue is locked, the numbers rise, and the batch is kept until it has run.
        unsafe { gpu.device.queue_submit(*queue, &[submit], vk::Fence::null()) }
            .map_err(|code| gpu.fail(code))?;
        drop(queue);
        self.submitted.store(numbers[0], Ordering::Release);
        batches.sent.push_back((numbers[0], batch));
        // This overlaps the device's work. If it fails, the next command tries again.
        batches.next = self.begin_batch(&mut batches).ok();
        Ok(())
    }

    /// Submits every command so far.
    pub fn mark(self: &Arc<Self>) -> Result<Mark> {
        self.submit_up_to(u64::MAX)?;
        Ok(Mark { sequence: Arc::clone(self), number: self.submitted.load(Ordering::Acquire) })
    }

    fn has_finished(&self, number: u64) -> Result<bool> {
        let gpu = self.gpu();
        gpu.require_not_lost()?;
        if self.seen_finished.load(Ordering::Acquire) >= number {
            return Ok(true);
        }
        // SAFETY: the semaphore is live, and of the kind that counts.
        let finished =
            gpu.check(unsafe { gpu.device.get_semaphore_counter_value(self.semaphore.raw) })?;
        // Some drivers end every wait on a lost device in this way.
        if finished == u64::MAX {
            return Err(gpu.fail(vk::Result::ERROR_DEVICE_LOST));
        }
        self.seen_finished.fetch_max(finished, Ordering::AcqRel);
        Ok(finished >= number)
    }

    fn sleep_until(&self, number: u64) -> Result<()> {
        let (gpu, semaphores, numbers) = (self.gpu(), [self.semaphore.raw], [number]);
        let wait = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&numbers);
        while !self.has_finished(number)? {
            // SAFETY: as in `has_finished`. The batch has been submitted, so the wait ends.
            unsafe { gpu.device.wait_semaphores(&wait, u64::MAX) }
                .map_err(|code| gpu.fail(code))?;
        }
        Ok(())
    }
}

impl Drop for Sequence {
    fn drop(&mut self) {
        // These fail only on a lost device, which has nothing left to wait for.
        _ = self.submit_up_to(u64::MAX);
        _ = self.sleep_until(self.submitted.load(Ordering::Acquire));
    }
}

impl Marker for Mark {
    fn is_reached(&self) -> Result<bool> {
        self.sequence.has_finished(self.number)
    }

    fn wait(&self) -> Result<()> {
        let (start, may_spin) = (Instant::now(), !self.sequence.gpu().is_emulated);
        while may_spin && !self.is_reached()? && start.elapsed() < polling::BRIEFLY {}
        self.sleep()
    }

    fn sleep(&self) -> Result<()> {
        self.sequence.sleep_until(self.number)
    }
}
