//! What one device's driver takes.

use opencl3::device::{CL_DEVICE_TYPE_CPU, Device};

use crate::Result;
use crate::limits::Room;

/// The private memory that a whole group may have, where that is limited.
///
/// A driver for a CPU runs a group on one thread, and PoCL puts every item's private arrays on that
/// thread's stack without checking that they fit. The other half is left for the values that it
/// keeps there across barriers.
pub fn group_private_bytes(device: &Device) -> Result<Option<u64>> {
    Ok(is_cpu(device)?.then(|| default_stack_bytes() / 2))
}

pub fn of(device: &Device) -> Result<Room> {
    let usual = Room::OPENCL;
    // PoCL states the least that OpenCL allows, 1 KiB, but passes arguments in ordinary memory.
    let least_parameter_bytes = if is_cpu(device)? { usual.parameter_bytes } else { 0 };
    Ok(Room {
        local_bytes: device.local_mem_size()?,
        private_bytes: usual.private_bytes.min(group_private_bytes(device)?.unwrap_or(u64::MAX)),
        parameter_bytes: (device.max_parameter_size()? as u64).max(least_parameter_bytes),
        constant_bytes: device.max_constant_buffer_size()?,
        ..usual
    })
}

fn is_cpu(device: &Device) -> Result<bool> {
    Ok(device.dev_type()? & CL_DEVICE_TYPE_CPU != 0)
}

/// The stack of a thread that a driver starts without naming a size.
#[cfg(unix)]
fn default_stack_bytes() -> u64 {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let mut bytes = libc::PTHREAD_STACK_MIN;
    // SAFETY: the attributes are read and destroyed only once they have been initialised.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &raw mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    bytes as u64
}

/// What Windows reserves unless the executable asks for more.
#[cfg(not(unix))]
fn default_stack_bytes() -> u64 {
    1 << 20
}
