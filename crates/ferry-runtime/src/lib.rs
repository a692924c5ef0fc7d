//! Internal to Ferry: devices, buffers, programs, queues and events. The `ferry` crate re-exports
//! what is public here, apart from `support` and `lock`, and is the one to depend on.

mod argument;
mod backend;
mod buffer;
mod cache;
mod callbacks;
mod compile;
mod deferred;
mod device;
mod dispatch;
mod element;
mod error;
mod event;
mod exit;
#[cfg(all(test, feature = "cpu"))]
mod failure_tests;
mod fault;
mod form;
mod grid;
mod group_size;
mod harness;
mod host;
mod interruption;
mod launch;
mod launch_cost;
mod memory;
mod parameter;
mod pool;
mod printf;
mod priority;
mod process;
mod program;
mod queue;
mod replace;
mod schedule;
mod sharing;
mod slices;
mod source;
mod status;
pub mod support;
mod tagged;
mod timeline;
mod trace;
mod transfer;
mod variant;
mod verdicts;
mod work;

pub use argument::Arg;
pub use backend::Backend;
pub use buffer::Buffer;
pub use callbacks::Callbacks;
pub use compile::{Checked, check};
pub use device::{Device, DeviceKind};
pub use element::{DataType, Element, ScalarType};
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, Timings};
pub use grid::{Extent, Grid};
pub use host::Pinned;
pub use parameter::{Parameter, ParameterKind};
pub use priority::{Priority, QueueOptions};
pub use program::{Kernel, Program};
pub use queue::Queue;
pub use source::{BuildOptions, Source};
pub use transfer::{Download, PinnedTransfer};

/// Locks a mutex whose data stays whole even if a holder panicked.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// For threads that run passes and emitters, which recurse as deep as the IR nests. Only the pages
/// that are used take memory.
const COMPILER_STACK_BYTES: usize = ferry_clc::STACK_BYTES;
