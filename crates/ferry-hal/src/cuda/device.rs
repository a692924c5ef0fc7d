//! An open CUDA device, and its memory.

use cudarc::driver::sys;
use ferry_ir::Module;

use super::driver::{Context, Owned};
use super::nvrtc::{Nvrtc, Target};
use super::program::Compiler;
use super::stream::CudaStream;
use crate::{Cache, Device, Handle, Kernel, Result, Stream};

pub struct CudaDevice {
    context: Context,
    compiler: Compiler,
    /// Transfers have a stream of their own, so that they do not wait for unrelated kernels.
    transfers: CudaStream,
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
        Ok(Self { context, compiler, transfers: CudaStream::new(context)? })
    }

    fn transfer(&self, copy: impl FnOnce(sys::CUstream) -> sys::CUresult) -> Result<()> {
        self.transfers.call(copy).and_then(|()| self.transfers.finish())
    }
}

pub fn address(memory: &Handle, offset: u64) -> sys::CUdeviceptr {
    memory.get::<Owned<sys::CUdeviceptr>>().raw + offset
}

impl Device for CudaDevice {
    fn allocate(&self, bytes: u64) -> Result<Handle> {
        // SAFETY: `own` gives a place for the result.
        let allocate = |address| unsafe { sys::cuMemAlloc_v2(address, bytes as usize) };
        self.context.own(allocate, sys::cuMemFree_v2).map(Handle::new)
    }

    unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()> {
        let (to, from) = (address(memory, offset), data.as_ptr().cast());
        // SAFETY: both ranges are valid, and `transfer` waits while `data` is still borrowed.
        self.transfer(|stream| unsafe { sys::cuMemcpyHtoDAsync_v2(to, from, data.len(), stream) })
    }

    unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut [u8]) -> Result<()> {
        let (to, from) = (data.as_mut_ptr().cast(), address(memory, offset));
        // SAFETY: as for `write`.
        self.transfer(|stream| unsafe { sys::cuMemcpyDtoHAsync_v2(to, from, data.len(), stream) })
    }

    fn build(&self, module: &Module, cache: &dyn Cache) -> Result<Vec<Kernel>> {
        self.compiler.build(module, cache)
    }

    fn create_stream(&self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(CudaStream::new(self.context)?))
    }
}
