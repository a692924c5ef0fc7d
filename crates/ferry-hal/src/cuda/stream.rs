//! CUDA's streams and events.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use ferry_codegen::c::CUDA_SHARED_ALIGN;
use smallvec::SmallVec;

use super::device::address;
use super::driver::{Context, Owned, check};
use super::program::CudaKernel;
use super::timer::{Clock, Timer};
use crate::{Argument, Dispatch, Handle, Kernel, Marker, Result, Stream, Urgency, lock, polling};

/// A wait this short goes without a marker, which it needs in case others keep the stream busy.
const UNMARKED_WAIT: Duration = Duration::from_micros(200);

type PerArgument<T> = SmallVec<[T; 32]>;

pub struct CudaStream {
    stream: Owned<sys::CUstream>,
    clock: Arc<Clock>,
    timer_start: Mutex<Option<CudaEvent>>,
}

pub struct CudaEvent(pub Owned<sys::CUevent>);

impl CudaStream {
    pub fn new(context: Context, urgency: Urgency, clock: Arc<Clock>) -> Result<Self> {
        let (mut least, mut greatest) = (0, 0);
        // SAFETY: both pointers are places for a result.
        let range =
            || check(unsafe { sys::cuCtxGetStreamPriorityRange(&mut least, &mut greatest) });
        context.enter(range)?;
        let priority = match urgency {
            Urgency::Low => least,
            Urgency::Medium => least.midpoint(greatest),
            Urgency::High => greatest,
        };
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: `own` gives a place for the result.
        let create = |stream| unsafe { sys::cuStreamCreateWithPriority(stream, flags, priority) };
        let stream = context.own(create, sys::cuStreamDestroy_v2)?;
        Ok(Self { stream, clock, timer_start: Mutex::default() })
    }

    fn call(&self, call: impl FnOnce(sys::CUstream) -> CUresult) -> Result<()> {
        self.stream.context.enter(|| check(call(self.stream.raw)))
    }

    fn record(&self, flags: CUevent_flags) -> Result<CudaEvent> {
        // SAFETY: `own` gives a place for the result.
        let create = |event| unsafe { sys::cuEventCreate(event, flags as u32) };
        let event = self.stream.context.own(create, sys::cuEventDestroy_v2)?;
        // SAFETY: the event and the stream are live, and of one context.
        self.call(|stream| unsafe { sys::cuEventRecord(event.raw, stream) })?;
        Ok(CudaEvent(event))
    }
}

impl Stream for CudaStream {
    unsafe fn launch(
        &self,
        kernel: &Kernel,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let kernel = kernel.handle.get::<CudaKernel>();
        let mut shared_bytes = kernel.dynamic_bytes;
        // The driver reads as many bytes as the parameter has, so an offset is a word's low half.
        let word = |argument: &Argument<'_>| match *argument {
            Argument::Buffer { memory, .. } => address(memory, 0),
            Argument::Local(bytes) => {
                // An element's alignment divides its size, and so the size of any number of them.
                let align = (1 << bytes.trailing_zeros()).clamp(16, CUDA_SHARED_ALIGN);
                let offset = shared_bytes.next_multiple_of(align);
                shared_bytes = offset + bytes;
                offset
            }
            Argument::Value(_) | Argument::Null => 0,
        };
        let (mut words, mut pointers) = (PerArgument::new(), PerArgument::<*mut c_void>::new());
        words.extend(arguments.iter().map(word));
        let pointer = |(argument, word): (&Argument<'_>, &u64)| match argument {
            Argument::Value(bytes) => bytes.as_ptr().cast_mut().cast(),
            _ => ptr::from_ref(word).cast_mut().cast(),
        };
        pointers.extend(arguments.iter().zip(&words).map(pointer));
        let Dispatch { groups: [gx, gy, gz], local_size: [lx, ly, lz] } = dispatch;
        let (function, shared, values) =
            (kernel.function, shared_bytes as u32, pointers.as_mut_ptr());
        // SAFETY: the caller matches the arguments to the kernel, and the driver copies them before
        // it returns.
        self.call(|stream| unsafe {
            let extra = ptr::null_mut();
            sys::cuLaunchKernel(function, gx, gy, gz, lx, ly, lz, shared, stream, values, extra)
        })
    }

    unsafe fn copy(&self, from: (&Handle, u64), to: (&Handle, u64), bytes: u64) -> Result<()> {
        let (from, to) = (address(from.0, from.1), address(to.0, to.1));
        // SAFETY: the caller keeps both ranges valid and free of other users.
        self.call(|stream| unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes as usize, stream) })
    }

    unsafe fn zero(&self, memory: &Handle, bytes: Range<u64>) -> Result<()> {
        let (start, count) = (address(memory, bytes.start), (bytes.end - bytes.start) as usize);
        // SAFETY: as for `copy`.
        self.call(|stream| unsafe { sys::cuMemsetD8Async(start, 0, count, stream) })
    }

    fn mark(&self) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(self.record(CUevent_flags::CU_EVENT_DISABLE_TIMING)?))
    }

    fn start_timer(&self) -> Result<()> {
        *lock(&self.timer_start) = Some(self.record(CUevent_flags::CU_EVENT_DEFAULT)?);
        Ok(())
    }

    fn stop_timer(&self) -> Result<Arc<dyn Marker>> {
        let Some(start) = lock(&self.timer_start).take() else { return self.mark() };
        let end = self.record(CUevent_flags::CU_EVENT_DEFAULT)?;
        Ok(Arc::new(Timer { clock: self.clock.clone(), start: Arc::new(start), end }))
    }

    fn finish(&self) -> Result<()> {
        // SAFETY: the stream is live.
        let is_idle = || is_ready(unsafe { sys::cuStreamQuery(self.stream.raw) });
        let start = Instant::now();
        while start.elapsed() < UNMARKED_WAIT {
            if self.stream.context.enter(is_idle)? {
                return Ok(());
            }
        }
        self.mark()?.wait()
    }
}

fn is_ready(answer: CUresult) -> Result<bool> {
    match answer {
        CUresult::CUDA_ERROR_NOT_READY => Ok(false),
        answer => check(answer).map(|()| true),
    }
}

impl Marker for CudaEvent {
    fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event is live.
        self.0.context.enter(|| is_ready(unsafe { sys::cuEventQuery(self.0.raw) }))
    }

    fn wait(&self) -> Result<()> {
        polling::until(polling::BRIEFLY, || self.is_reached())
    }

    fn sleep(&self) -> Result<()> {
        polling::until(Duration::ZERO, || self.is_reached())
    }
}
