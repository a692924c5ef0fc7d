//! The stream trait, and the timing of its work.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::vk;

use super::batch::Batch;
use super::gpu::{Gpu, Owned, Role};
use super::memory::Place;
use super::pipeline::Pipeline;
use super::sequence::{Mark, Sequence, Waiter};
use crate::device::{Argument, Dispatch, Handle, Kernel, Marker, Stream, Urgency};
use crate::error::Result;
use crate::lock;
use crate::transfer::Spares;
use crate::wgpu::kernels::Pipelines;
use crate::wgpu::submitter::Submitter;
use crate::wgpu::time_of;

/// Two timestamps.
type Stopwatch = Owned<vk::QueryPool>;

pub(super) struct VulkanStream {
    sequence: Arc<Sequence>,
    submitter: Arc<Submitter>,
    timing: Mutex<Timing>,
    /// No unfinished work uses them.
    stopwatches: Arc<Spares<Stopwatch>>,
}

#[derive(Default)]
struct Timing {
    /// It starts with the next command, so that making that one's pipeline is not timed.
    armed: Option<Stopwatch>,
    running: Option<Stopwatch>,
}

struct Timer {
    mark: Mark,
    stopwatch: Option<Stopwatch>,
    spares: Arc<Spares<Stopwatch>>,
}

impl VulkanStream {
    pub fn new(gpu: &Arc<Gpu>, submitter: Arc<Submitter>, urgency: Urgency) -> Result<Self> {
        let role = match urgency {
            Urgency::High => Role::Urgent,
            Urgency::Medium => Role::Usual,
            Urgency::Low => Role::Yielding,
        };
        let (timing, stopwatches) = Default::default();
        Ok(Self { sequence: Sequence::new(gpu, role)?, submitter, timing, stopwatches })
    }

    fn record(&self, add: impl FnOnce(&mut Batch) -> Result<()>) -> Result<()> {
        let submit_soon = |number| {
            let sequence = Arc::clone(&self.sequence);
            // The device remembers a failure, and gives it to whoever asks next.
            self.submitter.soon(move || _ = sequence.submit_up_to(number));
        };
        self.sequence.record(submit_soon, |batch| {
            let mut timing = lock(&self.timing);
            if let Some(stopwatch) = timing.armed.take() {
                // SAFETY: it was reset when it was armed, and is kept until its work is over.
                unsafe { batch.stamp(timing.running.insert(stopwatch).raw, 0) };
            }
            add(batch)
        })
    }

    /// Waits until no work uses a stopwatch that is about to be destroyed.
    fn drain(&self) {
        // It fails only on a lost device, which has nothing left to wait for.
        _ = self.sequence.mark(Waiter::Sleeps).and_then(|mark| mark.sleep());
    }
}

impl Stream for VulkanStream {
    unsafe fn launch(
        &self,
        kernel: &Kernel,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let (gpu, pipelines) = (self.sequence.gpu(), kernel.handle.get::<Pipelines<Pipeline>>());
        let bindings = pipelines
            .bind(dispatch, arguments, |shader, block| Pipeline::compile(gpu, &shader, block))?;
        // SAFETY: the caller vouches for the kernel, and keeps it and the memory alive.
        self.record(|batch| unsafe { batch.launch(&bindings, dispatch.groups) })
    }

    unsafe fn copy(&self, from: (&Handle, u64), to: (&Handle, u64), bytes: u64) -> Result<()> {
        self.record(|batch| {
            // SAFETY: the caller keeps the ranges inside two memories, and those alive.
            unsafe { batch.copy(Place::of(from.0, from.1), Place::of(to.0, to.1), bytes) };
            Ok(())
        })
    }

    unsafe fn zero(&self, memory: &Handle, bytes: Range<u64>) -> Result<()> {
        self.record(|batch| {
            // SAFETY: the caller keeps the range aligned and inside the memory, and that alive.
            unsafe { batch.zero(Place::of(memory, bytes.start), bytes.end - bytes.start) };
            Ok(())
        })
    }

    fn mark(&self) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(self.sequence.mark(Waiter::Spins)?))
    }

    fn start_timer(&self) -> Result<()> {
        let gpu = self.sequence.gpu();
        let create =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the pool is new.
        let make = || unsafe {
            gpu.own(gpu.device.create_query_pool(&create, None), ash::Device::destroy_query_pool)
        };
        let stopwatch = gpu.tick.map(|_| self.stopwatches.take(make)).transpose()?;
        if let Some(Owned { raw, .. }) = stopwatch {
            // SAFETY: the pool has two queries, which nothing is using.
            unsafe { gpu.device.reset_query_pool(raw, 0, 2) };
        }
        lock(&self.timing).armed = stopwatch;
        Ok(())
    }

    fn stop_timer(&self) -> Result<Arc<dyn Marker>> {
        let Timing { armed, running } = std::mem::take(&mut *lock(&self.timing));
        armed.into_iter().for_each(|unused| self.stopwatches.give_back(unused));
        let Some(stopwatch) = running else { return self.mark() };
        let stop = |batch: &mut Batch| {
            // SAFETY: as for its start.
            unsafe { batch.stamp(stopwatch.raw, 1) };
            Ok(())
        };
        let marked =
            self.sequence.record(drop, stop).and_then(|()| self.sequence.mark(Waiter::Sleeps));
        let mark = marked.inspect_err(|_| self.drain())?;
        let spares = Arc::clone(&self.stopwatches);
        Ok(Arc::new(Timer { mark, stopwatch: Some(stopwatch), spares }))
    }
}

impl Drop for VulkanStream {
    fn drop(&mut self) {
        self.drain();
    }
}

impl Marker for Timer {
    fn is_reached(&self) -> Result<bool> {
        self.mark.is_reached()
    }

    fn wait(&self) -> Result<()> {
        self.mark.wait()
    }

    fn sleep(&self) -> Result<()> {
        self.mark.sleep()
    }

    fn span(&self) -> Result<Option<Range<Duration>>> {
        let Owned { gpu, raw, .. } = self.stopwatch.as_ref().expect("it is kept until the drop");
        let (mut ticks, flags) =
            ([0u64; 2], vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        self.sleep()?;
        // SAFETY: the pool has two queries, and both have been written.
        gpu.check(unsafe { gpu.device.get_query_pool_results(*raw, 0, &mut ticks, flags) })?;
        Ok(gpu.tick.map(|tick| time_of(ticks[0], tick)..time_of(ticks[1], tick)))
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if let (Ok(()), Some(stopwatch)) = (self.sleep(), self.stopwatch.take()) {
            self.spares.give_back(stopwatch);
        }
    }
}
