//! A little of a device's memory, with a copy on the host that arrives with a queue's next marker.
//!
//! A read of its own would take as long again as a launch and its wait.

use std::sync::atomic::{AtomicBool, Ordering};

use opencl3::command_queue::CommandQueue;
use opencl3::event::Event;
use opencl3::types::CL_NON_BLOCKING;

use super::link::enqueue;
use crate::transfer::{Blank, Direction, HostMemory, Move};
use crate::{Handle, Result};

pub struct Mailbox {
    pub on_device: Handle,
    on_host: HostMemory,
    bytes: usize,
    /// The copy has been sent for since the last command that may write the memory.
    is_copied: AtomicBool,
}

impl Mailbox {
    pub fn new(on_device: Handle, on_host: HostMemory, bytes: usize) -> Self {
        Self { on_device, on_host, bytes, is_copied: AtomicBool::new(false) }
    }

    pub fn outdate_copy(&self) {
        self.is_copied.store(false, Ordering::Relaxed);
    }

    /// # Safety
    /// The commands that write it count as unfinished until the event has ended, and all of them
    /// are in this queue.
    pub unsafe fn send_for_copy(&self, queue: &CommandQueue) -> Result<Event> {
        let (memory, host, bytes) = (&self.on_device, self.on_host.start(), self.bytes);
        let copy = Move { direction: Direction::ToHost, memory, offset: 0, host, bytes };
        // SAFETY: nobody reads or frees a mailbox while a command that writes it is unfinished.
        let event = unsafe { enqueue(queue, copy, CL_NON_BLOCKING) }?;
        self.is_copied.store(true, Ordering::Relaxed);
        Ok(event)
    }

    /// Gives false if there is no copy to read.
    ///
    /// # Safety
    /// As for [`Device::read`](crate::Device::read).
    pub unsafe fn read_copy(&self, offset: u64, data: &mut Blank) -> bool {
        let is_copied = self.is_copied.load(Ordering::Relaxed);
        if is_copied {
            // SAFETY: the range is inside the memory, and the copy came before its writers ended.
            data.write_copy_of_slice(unsafe {
                std::slice::from_raw_parts(self.on_host.start().add(offset as usize), data.len())
            });
        }
        is_copied
    }
}
