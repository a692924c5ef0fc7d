//! Buffers, and the bind groups that launches share.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use wgpu::BufferUsages;

use super::gpu::Gpu;
use crate::error::{Error, Result};
use crate::lock;

/// Enough for any loop of launches, and few enough to search when a buffer is freed.
const MAX_BIND_GROUPS: usize = 1024;

pub(super) struct Memory {
    pub buffer: wgpu::Buffer,
    id: u64,
    allocator: Arc<Allocator>,
}

/// For each binding: the memory's id, and whether it is writable. That fixes the layout too.
type BindGroupKey = Vec<(u64, bool)>;

pub(super) struct Allocator {
    gpu: Arc<Gpu>,
    max_bytes: u64,
    next_id: AtomicU64,
    bind_groups: Mutex<HashMap<BindGroupKey, wgpu::BindGroup>>,
}

impl Allocator {
    pub fn new(gpu: Arc<Gpu>, max_bytes: u64) -> Self {
        Self { gpu, max_bytes, next_id: AtomicU64::new(0), bind_groups: Mutex::default() }
    }

    pub fn allocate(self: &Arc<Self>, bytes: u64) -> Result<Memory> {
        if bytes > self.max_bytes {
            return Err(Error::OutOfMemory);
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = match self.buffer(bytes, usage) {
            Err(Error::OutOfMemory) => {
                self.gpu.wait_for_all().and_then(|()| self.buffer(bytes, usage))
            }
            first_try => first_try,
        }?;
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        Ok(Memory { buffer, id, allocator: Arc::clone(self) })
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.gpu.attempt(|| self.gpu.device.create_buffer(&descriptor))
    }

    /// Binds whole buffers in order.
    pub fn new_bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: impl Iterator<Item = &'a wgpu::Buffer>,
    ) -> Result<wgpu::BindGroup> {
        let entry = |(buffer, binding): (&'a wgpu::Buffer, u32)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        };
        let entries: Vec<_> = buffers.zip(0..).map(entry).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        self.gpu.attempt(|| self.gpu.device.create_bind_group(&descriptor))
    }

    /// Each memory comes with whether the layout has it as writable.
    pub fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        memories: &[(&Memory, bool)],
    ) -> Result<wgpu::BindGroup> {
        let key: BindGroupKey =
            memories.iter().map(|&(memory, writable)| (memory.id, writable)).collect();
        let mut groups = lock(&self.bind_groups);
        if let Some(group) = groups.get(&key) {
            return Ok(group.clone());
        }
        let group =
            self.new_bind_group(layout, memories.iter().map(|(memory, _)| &memory.buffer))?;
        if groups.len() == MAX_BIND_GROUPS {
            groups.clear();
        }
        groups.insert(key, group.clone());
        Ok(group)
    }
}

impl Drop for Memory {
    /// A bind group would keep the buffer allocated.
    fn drop(&mut self) {
        lock(&self.allocator.bind_groups).retain(|key, _| key.iter().all(|&(id, _)| id != self.id));
    }
}
