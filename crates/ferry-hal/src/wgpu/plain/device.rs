//! The device trait, on one wgpu device.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use ferry_codegen::naga::Target;
use ferry_ir::Module;

use super::gpu::Gpu;
use super::memory::{Allocator, Memory};
use super::pipeline;
use super::queue::{Batch, Command, Queue};
use super::timer::{Stopwatch, Timer};
use super::transfer::WORD;
use super::unaligned;
use crate::device::{Argument, Cache, Device, Dispatch, Handle, Kernel, Marker, Stream, Urgency};
use crate::error::Result;
use crate::lock;
use crate::transfer::{Blank, Spares};
use crate::wgpu::adapter::{Description, not_opened};
use crate::wgpu::ready;

/// What a device and its streams share.
pub(super) struct Context {
    pub gpu: Arc<Gpu>,
    pub queue: Queue,
    pub allocator: Arc<Allocator>,
    pub target: Target,
    pub local_items: u32,
    pub readable_staging: Spares<wgpu::Buffer>,
    pub writable_staging: Spares<wgpu::Buffer>,
    pub stopwatches: Mutex<Vec<Arc<Stopwatch>>>,
    unaligned_copy: OnceLock<Kernel>,
}

struct WgpuDevice(Arc<Context>);

pub fn open(adapter: &wgpu::Adapter, about: &Description) -> Result<Box<dyn Device>> {
    let request = wgpu::DeviceDescriptor {
        required_features: about.features,
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..wgpu::DeviceDescriptor::default()
    };
    let (device, queue) = ready(adapter.request_device(&request)).map_err(not_opened)?;
    let (gpu, limits) = (Arc::new(Gpu::new(device, queue)), &about.info.limits);
    Ok(Box::new(WgpuDevice(Arc::new(Context {
        queue: Queue::new(Arc::clone(&gpu))?,
        allocator: Arc::new(Allocator::new(Arc::clone(&gpu), limits.buffer_bytes)),
        gpu,
        target: about.target,
        local_items: limits.local_items,
        readable_staging: Spares::default(),
        writable_staging: Spares::default(),
        stopwatches: Mutex::default(),
        unaligned_copy: OnceLock::new(),
    }))))
}

fn buffer(memory: &Handle) -> &wgpu::Buffer {
    &memory.get::<Memory>().buffer
}

impl Device for WgpuDevice {
    fn allocate(&self, bytes: u64) -> Result<Handle> {
        self.0.allocator.allocate(bytes).map(Handle::new)
    }

    unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()> {
        self.0.write(buffer(memory), offset, data)
    }

    unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut Blank) -> Result<()> {
        self.0.read(buffer(memory), offset, data)
    }

    /// Nothing goes into the cache: pipelines are made at launch, and drivers keep their own.
    fn build(&self, module: &Module, _: &dyn Cache) -> Result<Vec<Kernel>> {
        pipeline::build(&self.0, module)
    }

    fn create_stream(&self, _: Urgency) -> Result<Box<dyn Stream>> {
        Ok(Box::new(WgpuStream { context: Arc::clone(&self.0), progress: Mutex::default() }))
    }
}

/// wgpu has one queue, so streams only differ in what they wait for.
struct WgpuStream {
    context: Arc<Context>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    latest: Option<Batch>,
    /// It starts with the next command, so that making that one's pipeline is not timed.
    armed: Option<Arc<Stopwatch>>,
    running: Option<Arc<Stopwatch>>,
}

impl WgpuStream {
    fn push(&self, command: Command) -> Result<()> {
        let mut progress = lock(&self.progress);
        if let Some(stopwatch) = progress.armed.take() {
            self.context.queue.push(Command::StartTimer(Arc::clone(&stopwatch)))?;
            progress.running = Some(stopwatch);
        }
        progress.latest = Some(self.context.queue.push(command)?);
        Ok(())
    }

    fn copy_unaligned(&self, from: (&Handle, u64), to: (&Handle, u64), bytes: u64) -> Result<()> {
        let context = &self.context;
        let kernel = match context.unaligned_copy.get() {
            Some(kernel) => kernel,
            None => {
                let built = unaligned::build(context)?;
                context.unaligned_copy.get_or_init(|| built)
            }
        };
        (0..bytes).step_by(unaligned::MAX_BYTES as usize).try_for_each(|done| {
            let (from, to) = ((from.0, from.1 + done), (to.0, to.1 + done));
            let bytes = unaligned::MAX_BYTES.min(bytes - done);
            self.push(Command::Launch(unaligned::launch(context, kernel, from, to, bytes)?))
        })
    }
}

impl Stream for WgpuStream {
    unsafe fn launch(
        &self,
        kernel: &Kernel,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let launch = pipeline::launch(&self.context, kernel, dispatch, arguments)?;
        self.push(Command::Launch(launch))
    }

    unsafe fn copy(&self, from: (&Handle, u64), to: (&Handle, u64), bytes: u64) -> Result<()> {
        let is_aligned = from.1.is_multiple_of(WORD) && to.1.is_multiple_of(WORD);
        let direct = if is_aligned { bytes - bytes % WORD } else { 0 };
        if direct > 0 {
            let (from, to) = ((buffer(from.0).clone(), from.1), (buffer(to.0).clone(), to.1));
            self.push(Command::Copy { from, to, bytes: direct })?;
        }
        if direct < bytes {
            self.copy_unaligned((from.0, from.1 + direct), (to.0, to.1 + direct), bytes - direct)?;
        }
        Ok(())
    }

    unsafe fn zero(&self, memory: &Handle, bytes: Range<u64>) -> Result<()> {
        self.push(Command::Zero { buffer: buffer(memory).clone(), bytes })
    }

    fn mark(&self) -> Result<Arc<dyn Marker>> {
        self.context.gpu.check()?;
        Ok(match lock(&self.progress).latest.clone() {
            Some(batch) => Arc::new(batch),
            None => Arc::new(crate::device::Reached),
        })
    }

    fn start_timer(&self) -> Result<()> {
        lock(&self.progress).armed = Stopwatch::take(&self.context)?;
        Ok(())
    }

    fn stop_timer(&self) -> Result<Arc<dyn Marker>> {
        let mut progress = lock(&self.progress);
        progress.armed = None;
        let Some(stopwatch) = progress.running.take() else {
            progress.latest.as_ref().map(Batch::submit).transpose()?;
            drop(progress);
            return self.mark();
        };
        drop(progress);
        let batch = self.context.queue.push(Command::StopTimer(Arc::clone(&stopwatch)))?;
        batch.submit()?;
        Ok(Arc::new(Timer { context: Arc::clone(&self.context), stopwatch, batch }))
    }
}
