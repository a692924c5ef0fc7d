//! Vulkan, Metal and DirectX 12: the devices that wgpu finds, which run naga's shaders.

mod adapter;
mod kernels;
mod plain;
mod submitter;
#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
mod vulkan;

use std::task::{Context, Poll, Waker};
use std::time::Duration;

use ferry_codegen::naga::{self, Api, Target};
use ferry_ir::{Capabilities, Module};

pub(crate) use adapter::adapters;

use crate::backend::Backend;
use crate::error::{Error, Result};

pub(crate) fn typical_capabilities(backend: Backend) -> Capabilities {
    Target::typical(api(backend)).capabilities()
}

pub(crate) fn emit(backend: Backend, module: &Module) -> Result<String> {
    Ok(naga::emit_text(module, Target::typical(api(backend)))?)
}

fn api(backend: Backend) -> Api {
    match backend {
        Backend::Vulkan => Api::Vulkan,
        Backend::Metal => Api::Metal,
        Backend::Dx12 => Api::Dx12,
        Backend::Cuda | Backend::OpenCl | Backend::Cpu => unreachable!("not one of wgpu's"),
    }
}

impl From<naga::Error> for Error {
    fn from(error: naga::Error) -> Self {
        match error {
            naga::Error::Unsupported(unsupported) => Self::Unsupported(unsupported),
            naga::Error::Internal(_) => Self::Driver(error.to_string()),
        }
    }
}

/// Outside a browser, wgpu's futures are ready from the start.
fn ready<T>(future: impl Future<Output = T>) -> T {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("a native wgpu future was not ready"),
    }
}

/// A timestamp, on a clock whose tick lasts so many nanoseconds.
fn time_of(ticks: u64, tick: f32) -> Duration {
    // In fixed point, since a `f64` is too short for some clocks' counts of nanoseconds.
    let tick = (f64::from(tick) * 2f64.powi(32)) as u128;
    Duration::from_nanos(((u128::from(ticks) * tick) >> 32) as u64)
}
