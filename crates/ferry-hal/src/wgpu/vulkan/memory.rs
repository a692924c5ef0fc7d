//! Buffers, in the device's memory or in the host's.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use gpu_allocator::{AllocationError, MemoryLocation};

use super::gpu::{Gpu, Owned};
use crate::device::Handle;
use crate::error::{Error, Result};
use crate::lock;

const USAGE: Usage = Usage::from_raw(
    Usage::STORAGE_BUFFER.as_raw()
        | Usage::UNIFORM_BUFFER.as_raw()
        | Usage::TRANSFER_SRC.as_raw()
        | Usage::TRANSFER_DST.as_raw(),
);

/// A `double16`, to which the host may cast pinned memory.
const WIDEST_TYPE_BYTES: u64 = 128;

pub(super) struct Memory {
    buffer: Owned<vk::Buffer>,
    allocation: Allocation,
    is_on_host: bool,
}

/// An offset in a buffer, as a command names it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub buffer: vk::Buffer,
    pub offset: u64,
    pub is_on_host: bool,
}

impl Memory {
    pub fn on_device(gpu: &Arc<Gpu>, bytes: u64) -> Result<Self> {
        Self::new(gpu, bytes, MemoryLocation::GpuOnly)
    }

    /// It is coherent, so neither side has to flush what it writes.
    pub fn on_host(gpu: &Arc<Gpu>, bytes: u64) -> Result<Self> {
        Self::new(gpu, bytes, MemoryLocation::GpuToCpu)
    }

    fn new(gpu: &Arc<Gpu>, bytes: u64, location: MemoryLocation) -> Result<Self> {
        gpu.require_not_lost()?;
        let (device, create) =
            (&gpu.device, vk::BufferCreateInfo::default().size(bytes).usage(USAGE));
        // SAFETY: the size is not 0, and the buffer is new.
        let buffer =
            unsafe { gpu.own(device.create_buffer(&create, None), ash::Device::destroy_buffer) }?;
        // SAFETY: the buffer is this device's.
        let mut requirements = unsafe { device.get_buffer_memory_requirements(buffer.raw) };
        requirements.alignment = requirements.alignment.max(WIDEST_TYPE_BYTES);
        let allocation = lock(&gpu.allocator).allocate(&AllocationCreateDesc {
            name: "",
            requirements,
            location,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        });
        let allocation = allocation.map_err(|error| match error {
            AllocationError::OutOfMemory => Error::OutOfMemory,
            error => Error::Driver(format!("could not allocate memory: {error}")),
        })?;
        let memory = Self { buffer, allocation, is_on_host: location != MemoryLocation::GpuOnly };
        let Self { buffer, allocation, .. } = &memory;
        // SAFETY: the allocation meets the buffer's requirements, and nothing else has it.
        let bound = unsafe {
            device.bind_buffer_memory(buffer.raw, allocation.memory(), allocation.offset())
        };
        gpu.check(bound).map(|()| memory)
    }

    pub fn at(&self, offset: u64) -> Place {
        Place { buffer: self.buffer.raw, offset, is_on_host: self.is_on_host }
    }

    /// Where it starts, if it was made on the host.
    pub fn host_address(&self) -> Option<*mut u8> {
        let start = self.allocation.mapped_ptr().filter(|_| self.is_on_host)?;
        Some(start.as_ptr().cast())
    }
}

impl Place {
    pub fn of(memory: &Handle, offset: u64) -> Self {
        memory.get::<Memory>().at(offset)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // It fails only for an allocation that is not the allocator's.
        _ = lock(&self.buffer.gpu.allocator).free(std::mem::take(&mut self.allocation));
    }
}
