//! Internal to Ferry: one device trait and its back ends.
//!
//! The runtime above validates every call, orders every access and decides what runs when, so a
//! back end only translates. Each is a module with three functions, which [`Backend`] calls:
//! `adapters`, `typical_capabilities` and `emit`. None may panic for want of a driver.

// A build without some back ends leaves parts of the shared code unused.
#![cfg_attr(
    not(all(feature = "cpu", feature = "cuda", feature = "opencl", feature = "wgpu")),
    allow(unused)
)]

mod backend;
#[cfg(feature = "cpu")]
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod device;
mod error;
mod info;
mod limits;
#[cfg(feature = "opencl")]
mod opencl;
mod polling;
mod presence;
mod transfer;
#[cfg(feature = "wgpu")]
mod wgpu;

pub use backend::{Adapter, Backend};
#[cfg(feature = "cuda")]
pub use cuda::nvrtc;
pub use device::{Argument, Cache, Device, Dispatch, Handle, Kernel, Marker, Stream, Urgency};
pub use error::{Error, Result};
pub use info::{DeviceInfo, DeviceKind, Identity, Limits};
pub use presence::may_have_gpu;
pub use transfer::{Blank, HostMemory};

/// Locks a mutex whose data stays whole even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
