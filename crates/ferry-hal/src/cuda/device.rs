//! An open CUDA device, and its memory.

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::sys;
use ferry_ir::Module;

use super::driver::{Context, Owned, check, query};
use super::link::CudaLink;
use super::nvrtc::{Nvrtc, Target};
use super::program::{Compiler, CudaKernel};
use super::stream::CudaStream;
use super::timer::Clock;
use crate::transfer::{Blank, HostMemory, Staged};
use crate::{Cache, Device, Handle, Kernel, Result, Stream, Urgency};

pub struct CudaDevice {
    context: Context,
    compiler: Compiler,
    clock: Arc<Clock>,
    transfers: Staged<CudaLink>,
}

impl CudaDevice {
    pub fn open(
        device: sys::CUdevice,
        nvrtc: &'static Nvrtc,
        target: Target,
        shared_bytes: u32,
    ) -> Result<Self> {
        let context = Context::of(device)?;
        let compiler = Compiler { context, nvrtc, target, shared_bytes };
        Ok(Self {
            context,
            compiler,
            clock: Arc::default(),
            transfers: Staged::new(CudaLink(context), true)?,
        })
    }
}

enum Memory {
    OnDevice(Owned<sys::CUdeviceptr>),
    /// With the address at which the device reaches it.
    OnHost(Owned<*mut c_void>, sys::CUdeviceptr),
    Foreign {
        start: sys::CUdeviceptr,
        _owner: Box<dyn Any + Send + Sync>,
    },
}

pub fn address(memory: &Handle, offset: u64) -> sys::CUdeviceptr {
    match memory.get() {
        Memory::OnDevice(Owned { raw: start, .. })
        | Memory::OnHost(_, start)
        | Memory::Foreign { start, .. } => start + offset,
    }
}

impl Device for CudaDevice {
    fn allocate(&self, bytes: u64) -> Result<Handle> {
        // SAFETY: `own` gives a place for the result.
        let allocate = |address| unsafe { sys::cuMemAlloc_v2(address, bytes as usize) };
        self.context.own(allocate, sys::cuMemFree_v2).map(Memory::OnDevice).map(Handle::new)
    }

    /// In the host's memory, since a copy from the device takes as long as a launch and its wait.
    fn allocate_mailbox(&self, bytes: u64) -> Result<Handle> {
        let flags = sys::CU_MEMHOSTALLOC_DEVICEMAP;
        // SAFETY: `own` gives a place for the result.
        let allocate = |start| unsafe { sys::cuMemHostAlloc(start, bytes as usize, flags) };
        let memory = self.context.own(allocate, sys::cuMemFreeHost)?;
        // SAFETY: the memory is mapped, and `query` gives a place for the result.
        let map = |address| unsafe { sys::cuMemHostGetDevicePointer_v2(address, memory.raw, 0) };
        let address = self.context.enter(|| query(map))?;
        Ok(Handle::new(Memory::OnHost(memory, address)))
    }

    fn allocate_pinned(&self, bytes: usize) -> Option<Result<HostMemory>> {
        Some(self.transfers.pin(bytes))
    }

    fn address(&self, memory: &Handle) -> Option<u64> {
        Some(address(memory, 0))
    }

    unsafe fn adopt(
        &self,
        start: u64,
        _: u64,
        _owner: Box<dyn Any + Send + Sync>,
    ) -> Option<Handle> {
        Some(Handle::new(Memory::Foreign { start, _owner }))
    }

    /// They share the primary context, and may use any of its streams.
    fn wait_for_others(&self) -> Result<()> {
        // SAFETY: the context is current.
        self.context.enter(|| check(unsafe { sys::cuCtxSynchronize() }))
    }

    unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()> {
        // SAFETY: the conditions are the same.
        unsafe { self.transfers.write(memory, offset, data) }
    }

    unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut Blank) -> Result<()> {
        if let Memory::OnHost(Owned { raw, .. }, _) = memory.get() {
            // SAFETY: the caller keeps the range valid, and nothing is writing it.
            data.write_copy_of_slice(unsafe {
                std::slice::from_raw_parts(raw.cast::<u8>().add(offset as usize), data.len())
            });
            return Ok(());
        }
        // SAFETY: the conditions are the same.
        unsafe { self.transfers.read(memory, offset, data) }
    }

    fn build(&self, module: &Module, cache: &dyn Cache) -> Result<Vec<Kernel>> {
        self.compiler.build(module, cache)
    }

    fn create_stream(&self, urgency: Urgency) -> Result<Box<dyn Stream>> {
        Ok(Box::new(CudaStream::new(self.context, urgency, self.clock.clone())?))
    }

    fn groups_per_unit(&self, kernel: &Kernel, items: u32, local_bytes: u64) -> Option<u32> {
        let CudaKernel { function, dynamic_bytes, .. } = *kernel.handle.get();
        let (items, bytes) = (items.cast_signed(), (dynamic_bytes + local_bytes) as usize);
        // SAFETY: the function is loaded, and `query` gives a place for the result.
        let ask = |groups| unsafe {
            sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(groups, function, items, bytes)
        };
        self.context.enter(|| query(ask)).ok().map(i32::cast_unsigned)
    }
}
