//! One command buffer, and the commands that go into it.
//!
//! # Safety
//! For each unsafe method that adds a command: the batch has begun and not ended, and what the
//! command is given belongs to the same device and stays alive until the batch has run.

use std::sync::Arc;

use ash::vk::{self, AccessFlags as Access, DescriptorType, PipelineStageFlags as Stage};
use smallvec::SmallVec;

use super::flag::Flag;
use super::gpu::{Gpu, Owned};
use super::memory::{Memory, Place};
use super::pipeline::Pipeline;
use crate::error::Result;
use crate::wgpu::kernels::Bindings;

/// The room of one pool of descriptors.
const SETS: u32 = 256;
const BUFFERS: u32 = 4 * SETS;

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

pub(super) struct Batch {
    commands: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    descriptor_pools: Vec<Owned<vk::DescriptorPool>>,
    /// How many of them have no room left.
    full_pools: usize,
    argument_blocks: Vec<Memory>,
    /// The next command may come after one that has not finished.
    needs_barrier: bool,
    /// A command may write the host's memory.
    writes_host: bool,
    flag: Option<Arc<Flag>>,
    /// The flag's commands follow its own.
    is_flagged: bool,
}

impl Batch {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let (pool, commands) = gpu.command_buffer(vk::CommandPoolCreateFlags::TRANSIENT)?;
        Ok(Self {
            commands,
            pool,
            descriptor_pools: Vec::new(),
            full_pools: 0,
            argument_blocks: Vec::new(),
            needs_barrier: false,
            writes_host: false,
            flag: gpu.uses_flags.then(|| Flag::new(gpu).map(Arc::new)).transpose()?,
            is_flagged: false,
        })
    }

    fn device(&self) -> &ash::Device {
        &self.pool.gpu.device
    }

    /// Forgets its commands, and starts to take new ones.
    ///
    /// # Safety
    /// If it has been submitted, it has run.
    pub unsafe fn begin(&mut self) -> Result<()> {
        self.argument_blocks.clear();
        let used = self.descriptor_pools.iter().take(std::mem::take(&mut self.full_pools) + 1);
        let (gpu, once) = (&self.pool.gpu, vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the device is done with the pools, and no other thread has them.
        unsafe {
            if let Some(flag) = self.flag.as_ref().filter(|_| std::mem::take(&mut self.is_flagged))
            {
                flag.lower()?;
            }
            for pool in used {
                gpu.check(gpu.device.reset_descriptor_pool(pool.raw, Default::default()))?;
            }
            gpu.check(gpu.device.reset_command_pool(self.pool.raw, Default::default()))?;
            let begin = vk::CommandBufferBeginInfo::default().flags(once);
            gpu.check(gpu.device.begin_command_buffer(self.commands, &begin))
        }
    }

    /// Says whether an earlier batch, whose work this one's must follow, may still be running.
    pub fn follow(&mut self, is_running: bool) {
        self.needs_barrier = is_running;
    }

    /// Lets the host read what the commands write, and gives them for submission.
    ///
    /// # Safety
    /// As the module says.
    pub unsafe fn end(&mut self, may_flag: bool) -> Result<SmallVec<[vk::CommandBuffer; 2]>> {
        self.is_flagged = may_flag && self.flag.is_some();
        let (mut stages, accesses) = match std::mem::take(&mut self.writes_host) {
            true => (Stage::HOST, Access::HOST_READ),
            false => Default::default(),
        };
        // Unlike a semaphore, an event does not by itself make the writes available.
        if self.is_flagged {
            stages |= Stage::ALL_COMMANDS;
        }
        // SAFETY: the conditions are the same.
        unsafe {
            if !stages.is_empty() {
                self.barrier(stages, accesses);
            }
            self.pool.gpu.check(self.device().end_command_buffer(self.commands))?;
        }
        Ok([self.commands].into_iter().chain(self.flag().map(|flag| flag.commands)).collect())
    }

    /// The flag that it was ended with.
    pub fn flag(&self) -> Option<&Arc<Flag>> {
        self.flag.as_ref().filter(|_| self.is_flagged)
    }

    /// Puts what `stages` do after all earlier kernels and copies.
    unsafe fn barrier(&self, stages: Stage, accesses: Access) {
        let (earlier, writes) = (
            Stage::COMPUTE_SHADER | Stage::TRANSFER,
            Access::SHADER_WRITE | Access::TRANSFER_WRITE,
        );
        let memory =
            [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(accesses)];
        let (device, flags) = (self.device(), vk::DependencyFlags::empty());
        // SAFETY: the batch has begun, and a queue that runs kernels has these stages.
        unsafe {
            device.cmd_pipeline_barrier(self.commands, earlier, stages, flags, &memory, &[], &[])
        }
    }

    unsafe fn after_the_rest(&mut self) {
        if std::mem::replace(&mut self.needs_barrier, true) {
            let kernels = Access::SHADER_READ | Access::SHADER_WRITE;
            let copies = Access::TRANSFER_READ | Access::TRANSFER_WRITE;
            // SAFETY: the batch has begun.
            unsafe { self.barrier(Stage::COMPUTE_SHADER | Stage::TRANSFER, kernels | copies) }
        }
    }

    /// # Safety
    /// As the module says. The ranges lie inside their buffers, and apart.
    pub unsafe fn copy(&mut self, from: Place, to: Place, size: u64) {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size };
        self.writes_host |= to.is_on_host;
        // SAFETY: the conditions are the same.
        unsafe {
            self.after_the_rest();
            self.device().cmd_copy_buffer(self.commands, from.buffer, to.buffer, &[region]);
        }
    }

    /// # Safety
    /// As the module says. The range is of whole words inside the buffer.
    pub unsafe fn zero(&mut self, start: Place, bytes: u64) {
        self.writes_host |= start.is_on_host;
        // SAFETY: the conditions are the same.
        unsafe {
            self.after_the_rest();
            self.device().cmd_fill_buffer(self.commands, start.buffer, start.offset, bytes, 0);
        }
    }

    /// Reads the clock into one of the queries, once all earlier commands are over.
    ///
    /// # Safety
    /// As the module says. The query has been reset since its last use.
    pub unsafe fn stamp(&mut self, queries: vk::QueryPool, index: u32) {
        // SAFETY: the conditions are the same.
        unsafe {
            self.device().cmd_write_timestamp(self.commands, Stage::BOTTOM_OF_PIPE, queries, index)
        }
    }

    /// A failure leaves the batch fit for other commands.
    ///
    /// # Safety
    /// As the module says. The groups are within the device's limits, and the kernel stays inside
    /// its objects.
    pub unsafe fn launch(
        &mut self,
        bindings: &Bindings<'_, Pipeline>,
        [x, y, z]: [u32; 3],
    ) -> Result<()> {
        let Bindings { pipeline, buffers, arguments } = bindings;
        let Pipeline { pipeline, layout, buffer_layout, argument_layout } = &**pipeline;
        self.writes_host |=
            buffers.iter().any(|&(memory, writable)| writable && Place::of(memory, 0).is_on_host);
        let buffers = buffers.iter().map(|(memory, _)| Place::of(memory, 0).buffer);
        let mut sets =
            vec![self.set(buffer_layout.raw, DescriptorType::STORAGE_BUFFER, buffers)?];
        if let Some(layout) = argument_layout {
            let block = [self.keep_block(arguments)?].into_iter();
            sets.push(self.set(layout.raw, DescriptorType::UNIFORM_BUFFER, block)?);
        }
        // SAFETY: the sets and the constants have the pipeline's own layout.
        unsafe {
            self.after_the_rest();
            let (device, commands) = (self.device(), self.commands);
            device.cmd_bind_pipeline(commands, COMPUTE, pipeline.raw);
            device.cmd_bind_descriptor_sets(commands, COMPUTE, layout.raw, 0, &sets, &[]);
            if argument_layout.is_none() {
                let stage = vk::ShaderStageFlags::COMPUTE;
                device.cmd_push_constants(commands, layout.raw, stage, 0, arguments);
            }
            device.cmd_dispatch(commands, x, y, z);
        }
        Ok(())
    }

    fn keep_block(&mut self, arguments: &[u8]) -> Result<vk::Buffer> {
        let block = Memory::on_host(&self.pool.gpu, arguments.len().next_multiple_of(16) as u64)?;
        let start = block.host_address().expect("it is on the host");
        // SAFETY: the memory is new, and long enough.
        unsafe { start.copy_from_nonoverlapping(arguments.as_ptr(), arguments.len()) };
        Ok(self.argument_blocks.push_mut(block).at(0).buffer)
    }

    /// Binds whole buffers in order, until the batch next begins.
    fn set(
        &mut self,
        layout: vk::DescriptorSetLayout,
        ty: DescriptorType,
        buffers: impl Iterator<Item = vk::Buffer>,
    ) -> Result<vk::DescriptorSet> {
        let whole = |buffer| vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE };
        let buffers: Vec<_> = buffers.map(whole).collect();
        let set = self.allocate_set(layout, buffers.len() as u32)?;
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .descriptor_type(ty)
            .buffer_info(&buffers);
        if !buffers.is_empty() {
            // SAFETY: the set is new. Its bindings are alike, so one write runs on through them.
            unsafe { self.device().update_descriptor_sets(&[write], &[]) };
        }
        Ok(set)
    }

    fn allocate_set(
        &mut self,
        layout: vk::DescriptorSetLayout,
        buffers: u32,
    ) -> Result<vk::DescriptorSet> {
        let (gpu, layouts) = (&self.pool.gpu, [layout]);
        loop {
            let is_new = self.full_pools == self.descriptor_pools.len();
            if is_new {
                self.descriptor_pools.push(descriptor_pool(gpu, buffers.max(BUFFERS))?);
            }
            let allocate = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(self.descriptor_pools[self.full_pools].raw)
                .set_layouts(&layouts);
            // SAFETY: no other thread has the pool.
            match unsafe { gpu.device.allocate_descriptor_sets(&allocate) } {
                // Drivers differ in how they say that a pool is full.
                Err(_) if !is_new => self.full_pools += 1,
                sets => return Ok(gpu.check(sets)?[0]),
            }
        }
    }
}

fn descriptor_pool(gpu: &Arc<Gpu>, buffers: u32) -> Result<Owned<vk::DescriptorPool>> {
    let sizes = [(DescriptorType::STORAGE_BUFFER, buffers), (DescriptorType::UNIFORM_BUFFER, SETS)]
        .map(|(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count });
    let create = vk::DescriptorPoolCreateInfo::default().max_sets(SETS).pool_sizes(&sizes);
    // SAFETY: no count is 0, and the pool is new.
    unsafe {
        gpu.own(
            gpu.device.create_descriptor_pool(&create, None),
            ash::Device::destroy_descriptor_pool,
        )
    }
}
