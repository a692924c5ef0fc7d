//! An open Vulkan device: its queues, its errors, and the ownership of its objects.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, OnceLock};

use ash::ext::pipeline_robustness;
use ash::prelude::VkResult;
use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use wgpu::hal::api::Vulkan;

use super::describe::NVIDIA;
use crate::error::{Error, Result};
use crate::info::DeviceKind;
use crate::wgpu::adapter::{Description, not_opened};

/// Set, it gives any driver's batches flags, so that tests can run that code.
const WITH_FLAGS: &str = "FERRY_TEST_FLAGS";

/// By [`Role`].
const PRIORITIES: [f32; 4] = [1.0, 1.0, 0.5, 0.0];
/// With two, one slice of a launch can start while the last one ends.
const QUEUES_PER_ROLE: usize = 2;

pub(super) type Queue = Arc<Mutex<vk::Queue>>;

pub(super) struct Gpu {
    pub device: ash::Device,
    /// All queues are of this one, so that no buffer has to be handed from one to another.
    family: u32,
    /// For each role, as far as the device has enough.
    queues: Vec<Vec<Queue>>,
    pub allocator: ManuallyDrop<Mutex<Allocator>>,
    /// In nanoseconds, where the queues have a clock that does not wrap around.
    pub tick: Option<f32>,
    /// A thread that spins would take a core from it.
    pub is_emulated: bool,
    /// Whether a batch for which no thread will sleep ends in a [`Flag`](super::flag::Flag).
    pub uses_flags: bool,
    /// Whether a pipeline can refuse the driver's own bounds checks.
    pub has_robustness_control: bool,
    /// Once work has been lost, no buffer can be trusted, so every later call fails with this.
    failure: OnceLock<String>,
    /// It keeps the instance alive.
    _adapter: wgpu::Adapter,
}

/// What a queue is kept for, so that one kind of work does not wait in line behind another.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Urgent,
    Transfers,
    Usual,
    Yielding,
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

/// An object that is destroyed when this is dropped, by which time no unfinished work may use it.
pub(super) struct Owned<T: Copy> {
    pub gpu: Arc<Gpu>,
    pub raw: T,
    destroy: Destroy<T>,
}

impl Gpu {
    pub fn open(adapter: &wgpu::Adapter, about: &Description) -> Result<Self> {
        // SAFETY: the adapter is only asked for its handles, and a clone of it outlives their use.
        let raw = unsafe { adapter.as_hal::<Vulkan>() }.expect("Vulkan described the adapter");
        let (instance, card) = (raw.shared_instance().raw_instance(), raw.raw_physical_device());
        // SAFETY: the card belongs to the instance.
        let families = unsafe { instance.get_physical_device_queue_family_properties(card) };
        let computing =
            (0..).zip(families).filter(|(_, f)| f.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let (family, properties) = computing
            .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .ok_or_else(|| not_opened("none of its queues runs kernels"))?;
        let available = properties.queue_count as usize;
        let per_role = (available / PRIORITIES.len()).clamp(1, QUEUES_PER_ROLE);
        let priorities = PRIORITIES.iter().flat_map(|&priority| vec![priority; per_role]);
        let priorities: Vec<_> = priorities.take(available).collect();
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&priorities)];

        let features = vk::PhysicalDeviceFeatures::default()
            .shader_int64(about.target.longs)
            .shader_float64(about.target.doubles);
        let mut newer_features = vk::PhysicalDeviceVulkan12Features::default()
            .timeline_semaphore(true)
            .host_query_reset(true)
            .shader_buffer_int64_atomics(about.target.long_atomics)
            .shader_shared_int64_atomics(about.target.long_atomics)
            .shader_subgroup_extended_types(true);
        let mut create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .push_next(&mut newer_features);
        let has_robustness_control =
            raw.physical_device_capabilities().supports_extension(pipeline_robustness::NAME);
        let extensions = [pipeline_robustness::NAME.as_ptr()];
        let mut control =
            vk::PhysicalDevicePipelineRobustnessFeaturesEXT::default().pipeline_robustness(true);
        if has_robustness_control {
            create = create.enabled_extension_names(&extensions).push_next(&mut control);
        }
        // SAFETY: the card reported each feature, or Vulkan 1.2 or the extension requires it.
        let device = unsafe { instance.create_device(card, &create, None) }.map_err(not_opened)?;

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: card,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(8 << 20, 4 << 20)
                .with_max_device_memblock_size(64 << 20)
                .with_max_host_memblock_size(32 << 20),
        });
        // SAFETY: the device was made with this many queues.
        let queue = |index| Arc::new(Mutex::new(unsafe { device.get_device_queue(family, index) }));
        let queues: Vec<_> = (0..priorities.len() as u32).map(queue).collect();
        let card = raw.physical_device_capabilities().properties();
        let tick = card.limits.timestamp_period;
        Ok(Self {
            allocator: ManuallyDrop::new(Mutex::new(allocator.map_err(not_opened)?)),
            queues: queues.chunks(per_role).map(<[_]>::to_vec).collect(),
            device,
            family,
            tick: (properties.timestamp_valid_bits == u64::BITS).then_some(tick),
            is_emulated: about.info.kind == DeviceKind::Cpu,
            uses_flags: card.vendor_id == NVIDIA || std::env::var_os(WITH_FLAGS).is_some(),
            has_robustness_control,
            failure: OnceLock::new(),
            _adapter: adapter.clone(),
        })
    }

    /// The role's least shared queue. Where there are too few, the later roles share the last.
    pub fn queue(&self, role: Role) -> Queue {
        let queues = &self.queues[(role as usize).min(self.queues.len() - 1)];
        Arc::clone(
            queues.iter().min_by_key(|queue| Arc::strong_count(queue)).expect("one at least"),
        )
    }

    /// A command buffer with a pool of its own, which frees it.
    pub fn command_buffer(
        self: &Arc<Self>,
        flags: vk::CommandPoolCreateFlags,
    ) -> Result<(Owned<vk::CommandPool>, vk::CommandBuffer)> {
        let create =
            vk::CommandPoolCreateInfo::default().flags(flags).queue_family_index(self.family);
        // SAFETY: the device has queues of this family, and the pool is new.
        let pool = unsafe {
            let made = self.device.create_command_pool(&create, None);
            self.own(made, ash::Device::destroy_command_pool)
        }?;
        let allocate =
            vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        // SAFETY: nothing else has the pool.
        let commands = self.check(unsafe { self.device.allocate_command_buffers(&allocate) })?[0];
        Ok((pool, commands))
    }

    pub fn require_not_lost(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::DeviceLost(cause.clone())))
    }

    /// Marks the device as lost.
    pub fn fail(&self, cause: impl ToString) -> Error {
        Error::DeviceLost(self.failure.get_or_init(|| cause.to_string()).clone())
    }

    pub fn check<T>(&self, result: VkResult<T>) -> Result<T> {
        result.map_err(|code| match code {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory
            }
            vk::Result::ERROR_DEVICE_LOST => self.fail(code),
            _ => Error::Driver(format!("Vulkan's driver failed: {code}")),
        })
    }

    /// # Safety
    /// `made` is new and from this device, and `destroy` is the function for its kind.
    pub unsafe fn own<T: Copy>(
        self: &Arc<Self>,
        made: VkResult<T>,
        destroy: Destroy<T>,
    ) -> Result<Owned<T>> {
        Ok(Owned { gpu: Arc::clone(self), raw: self.check(made)?, destroy })
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: each of the device's objects held a reference, so all are gone, and each sequence
        // waited for its work. The allocator is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
        }
    }
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `own` was given the right function, and nothing uses the object any more.
        unsafe { (self.destroy)(&self.gpu.device, self.raw, None) }
    }
}
