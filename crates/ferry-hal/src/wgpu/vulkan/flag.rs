//! Tells the host that a batch has run, without an interrupt.
//!
//! NVIDIA's driver raises an interrupt for each semaphore or fence, whether or not a thread is
//! asleep for it. If the thread that spins is on the core that takes those, a short round trip takes
//! three times as long. An event is only a word in memory.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::gpu::{Gpu, Owned};
use crate::error::Result;
use crate::lock;

/// The device may still be leaving its commands when it is seen to be raised. So it is dropped only
/// once later work, or a semaphore, has been seen too.
pub(super) struct Flag {
    /// They raise it. They are not the batch's own, so that those have all run by then.
    pub commands: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    event: Mutex<Owned<vk::Event>>,
}

impl Flag {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let (device, (pool, commands)) = (&gpu.device, gpu.command_buffer(Default::default())?);
        let again = vk::CommandBufferUsageFlags::SIMULTANEOUS_USE;
        let begin = vk::CommandBufferBeginInfo::default().flags(again);
        // SAFETY: the event and the buffer are new, and they are dropped together.
        unsafe {
            let event = device.create_event(&Default::default(), None);
            let event = gpu.own(event, ash::Device::destroy_event)?;
            gpu.check(device.begin_command_buffer(commands, &begin))?;
            device.cmd_set_event(commands, event.raw, vk::PipelineStageFlags::ALL_COMMANDS);
            gpu.check(device.end_command_buffer(commands))?;
            Ok(Self { commands, pool, event: Mutex::new(event) })
        }
    }

    pub fn is_raised(&self) -> Result<bool> {
        let (gpu, event) = (&self.pool.gpu, lock(&self.event));
        // SAFETY: the event is this device's, and locked.
        gpu.check(unsafe { gpu.device.get_event_status(event.raw) })
    }

    /// # Safety
    /// If its commands have been submitted, they have raised it.
    pub unsafe fn lower(&self) -> Result<()> {
        let (gpu, event) = (&self.pool.gpu, lock(&self.event));
        // SAFETY: as in `is_raised`, and the device is not about to write it.
        gpu.check(unsafe { gpu.device.reset_event(event.raw) })
    }
}
