//! Timestamps around some commands.

use std::ops::Range;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use wgpu::{BufferUsages, Features};

use super::device::Context;
use super::queue::Batch;
use crate::device::Marker;
use crate::error::Result;
use crate::lock;
use crate::wgpu::time_of;

pub const FEATURES: Features =
    Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
const BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

/// Two timestamps, and the buffers that take them to the host.
pub(super) struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

pub(super) struct Timer {
    pub context: Arc<Context>,
    pub stopwatch: Arc<Stopwatch>,
    pub batch: Batch,
}

impl Stopwatch {
    /// `None` on a device without timestamps.
    pub fn take(context: &Context) -> Result<Option<Arc<Self>>> {
        let (gpu, spare) = (&context.gpu, lock(&context.stopwatches).pop());
        if spare.is_some() || !gpu.device.features().contains(FEATURES) {
            return Ok(spare);
        }
        let set =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let buffer = |usage| context.allocator.buffer(BYTES, usage);
        Ok(Some(Arc::new(Self {
            queries: gpu.attempt(|| gpu.device.create_query_set(&set))?,
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?,
            readable: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST)?,
        })))
    }

    pub fn encode_start(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.write_timestamp(&self.queries, 0);
    }

    pub fn encode_stop(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.write_timestamp(&self.queries, 1);
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, BYTES);
    }
}

impl Marker for Timer {
    fn is_reached(&self) -> Result<bool> {
        self.batch.is_reached()
    }

    fn wait(&self) -> Result<()> {
        self.batch.wait()
    }

    fn sleep(&self) -> Result<()> {
        self.batch.sleep()
    }

    fn span(&self) -> Result<Option<Range<Duration>>> {
        let (gpu, readable) = (&self.context.gpu, &self.stopwatch.readable);
        let (report, mapped) = mpsc::channel();
        readable.map_async(wgpu::MapMode::Read, .., move |result| _ = report.send(result));
        // This wait maps the buffer, unless another thread's is doing so already.
        self.batch.wait()?;
        mapped.recv().map_err(|error| gpu.fail(error))?.map_err(|error| gpu.fail(error))?;
        let view = readable.get_mapped_range(..).map_err(|error| gpu.fail(error))?;
        let ticks: [u64; 2] = bytemuck::pod_read_unaligned(&view);
        drop(view);
        readable.unmap();
        let tick = gpu.queue.get_timestamp_period();
        Ok(Some(time_of(ticks[0], tick)..time_of(ticks[1], tick)))
    }
}

impl Drop for Timer {
    /// Commands that use it again come after these in the device's one queue.
    fn drop(&mut self) {
        lock(&self.context.stopwatches).push(Arc::clone(&self.stopwatch));
    }
}
