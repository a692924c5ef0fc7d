//! CUDA's streams and events.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUresult};
use ferry_codegen::c::CUDA_SHARED_ALIGN;

use super::device::address;
use super::driver::{Context, Owned, check};
use super::program::CudaKernel;
use crate::{Argument, Dispatch, Handle, Kernel, Marker, Result, Stream};

pub struct CudaStream(Owned<sys::CUstream>);

struct CudaMarker(Owned<sys::CUevent>);

impl CudaStream {
    pub fn new(context: Context) -> Result<Self> {
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: `own` gives a place for the result.
        let create = |stream| unsafe { sys::cuStreamCreate(stream, flags) };
        context.own(create, sys::cuStreamDestroy_v2).map(Self)
    }

    pub fn call(&self, call: impl FnOnce(sys::CUstream) -> CUresult) -> Result<()> {
        self.0.context.enter(|| check(call(self.0.raw)))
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
        let words: Vec<u64> = arguments.iter().map(word).collect();
        let pointer = |(argument, word): (&Argument<'_>, &u64)| match argument {
            Argument::Value(bytes) => bytes.as_ptr().cast_mut().cast(),
            _ => ptr::from_ref(word).cast_mut().cast(),
        };
        let mut pointers: Vec<*mut c_void> = arguments.iter().zip(&words).map(pointer).collect();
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

    unsafe fn zero(&self, memory: &Handle, bytes: u64) -> Result<()> {
        let start = address(memory, 0);
        // SAFETY: as for `copy`.
        self.call(|stream| unsafe { sys::cuMemsetD8Async(start, 0, bytes as usize, stream) })
    }

    fn mark(&self) -> Result<Arc<dyn Marker>> {
        let flags = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        // SAFETY: `own` gives a place for the result.
        let create = |event| unsafe { sys::cuEventCreate(event, flags) };
        let event = self.0.context.own(create, sys::cuEventDestroy_v2)?;
        // SAFETY: the event and the stream are live, and of one context.
        self.call(|stream| unsafe { sys::cuEventRecord(event.raw, stream) })?;
        Ok(Arc::new(CudaMarker(event)))
    }

    fn finish(&self) -> Result<()> {
        // SAFETY: the stream is live.
        self.call(|stream| unsafe { sys::cuStreamSynchronize(stream) })
    }
}

impl Marker for CudaMarker {
    fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event is live.
        self.0.context.enter(|| match unsafe { sys::cuEventQuery(self.0.raw) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            result => check(result).map(|()| true),
        })
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the event is live.
        self.0.context.enter(|| check(unsafe { sys::cuEventSynchronize(self.0.raw) }))
    }
}
