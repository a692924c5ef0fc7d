//! A device through Vulkan's own calls. wgpu only finds and describes it.
//!
//! wgpu's submissions take several times as long as the driver's, and it has no memory that both
//! kernels and the host can reach.

mod batch;
mod describe;
mod device;
mod flag;
mod gpu;
mod link;
mod memory;
mod pipeline;
mod sequence;
mod stream;

pub(super) use describe::refine;
