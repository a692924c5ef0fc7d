//! The device trait, on one Vulkan device.

use std::sync::Arc;

use ferry_codegen::naga::Target;
use ferry_ir::Module;

use super::gpu::Gpu;
use super::link::VulkanLink;
use super::memory::Memory;
use super::pipeline::Pipeline;
use super::stream::VulkanStream;
use crate::device::{Cache, Device, Handle, Kernel, Stream, Urgency};
use crate::error::{Error, Result};
use crate::info::Limits;
use crate::transfer::{Blank, HostMemory, Staged};
use crate::wgpu::adapter::Description;
use crate::wgpu::kernels;
use crate::wgpu::submitter::Submitter;

struct VulkanDevice {
    gpu: Arc<Gpu>,
    target: Target,
    limits: Limits,
    submitter: Arc<Submitter>,
    transfers: Staged<VulkanLink>,
}

pub(super) fn open(adapter: &wgpu::Adapter, about: &Description) -> Result<Box<dyn Device>> {
    let gpu = Arc::new(Gpu::open(adapter, about)?);
    Ok(Box::new(VulkanDevice {
        target: about.target,
        limits: about.info.limits,
        submitter: Arc::new(Submitter::new()?),
        transfers: Staged::new(VulkanLink::new(Arc::clone(&gpu)), true)?,
        gpu,
    }))
}

impl Device for VulkanDevice {
    fn allocate(&self, bytes: u64) -> Result<Handle> {
        if bytes > self.limits.buffer_bytes {
            return Err(Error::OutOfMemory);
        }
        Memory::on_device(&self.gpu, bytes).map(Handle::new)
    }

    /// In the host's memory, since a copy from the device takes as long as a launch and its wait.
    fn allocate_mailbox(&self, bytes: u64) -> Result<Handle> {
        Memory::on_host(&self.gpu, bytes).map(Handle::new)
    }

    /// A pinned block is one buffer, so a larger one has to be ordinary memory.
    fn allocate_pinned(&self, bytes: usize) -> Option<Result<HostMemory>> {
        (bytes as u64 <= self.limits.buffer_bytes).then(|| self.transfers.pin(bytes))
    }

    unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()> {
        // SAFETY: the conditions are the same.
        unsafe { self.transfers.write(memory, offset, data) }
    }

    unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut Blank) -> Result<()> {
        let Some(start) = memory.get::<Memory>().host_address() else {
            // SAFETY: the conditions are the same.
            return unsafe { self.transfers.read(memory, offset, data) };
        };
        // SAFETY: the caller keeps the range valid, and nothing is writing it.
        let bytes = unsafe { std::slice::from_raw_parts(start.add(offset as usize), data.len()) };
        data.write_copy_of_slice(bytes);
        self.gpu.require_not_lost()
    }

    /// Nothing goes into the cache: pipelines are made at launch, and drivers keep their own.
    fn build(&self, module: &Module, _: &dyn Cache) -> Result<Vec<Kernel>> {
        self.gpu.require_not_lost()?;
        kernels::build::<Pipeline>(module, self.target, self.limits.local_items, |constants| {
            let memory = self.allocate(constants.len() as u64)?;
            // SAFETY: the memory is new.
            unsafe { self.write(&memory, 0, constants) }.map(|()| memory)
        })
    }

    fn create_stream(&self, urgency: Urgency) -> Result<Box<dyn Stream>> {
        Ok(Box::new(VulkanStream::new(&self.gpu, Arc::clone(&self.submitter), urgency)?))
    }
}
