//! What Ferry is measured against: the same work, given straight to a driver.

pub mod cuda;
pub mod opencl;
pub mod program;

use ferry::{Backend, Device};

use crate::Result;
use crate::contender::Contender;
use crate::workloads::Workload;

/// The peer's name and the peer, for the back ends that have one.
pub fn of(
    device: &Device,
    workload: &Workload,
) -> Result<Option<(&'static str, Box<dyn Contender>)>> {
    Ok(match device.backend() {
        Backend::Cuda => Some(("hand-written CUDA", Box::new(cuda::Cuda::new(device, workload)?))),
        Backend::OpenCl => Some(("plain OpenCL", Box::new(opencl::OpenCl::new(device, workload)?))),
        _ => None,
    })
}
