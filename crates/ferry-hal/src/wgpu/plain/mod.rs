//! A device through wgpu's own calls: Metal, DirectX 12, and Vulkan before 1.2.

mod device;
mod gpu;
mod memory;
mod pipeline;
mod queue;
mod timer;
mod transfer;
mod unaligned;

pub(super) use device::open;
pub(super) use timer::FEATURES as TIMER_FEATURES;
