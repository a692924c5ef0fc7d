//! Run OpenCL C kernels on any GPU, or on the CPU, through one API.
//!
//! ```
//! use ferry::{Buffer, Device, Program, args};
//!
//! let device = Device::preferred()?;
//! let source = "kernel void scale(float a, global float *x) { x[get_global_id(0)] *= a; }";
//! let scale = Program::build(&device, source)?.kernel("scale")?;
//!
//! let x = Buffer::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
//! scale.launch(x.len(), args![10, &x])?;
//! assert_eq!(x.to_vec()?, [10.0, 20.0, 30.0]);
//! # Ok::<(), ferry::Error>(())
//! ```
//!
//! A launch returns at once, and reading a buffer waits for the commands that write it. Every type
//! here is `Send` and `Sync`, and devices, buffers, programs, kernels, queues and events are cheap
//! handles to clone.

#![warn(missing_docs)]

pub mod array;
mod library;
pub mod linalg;
pub mod search;

pub use array::{Array, Scalar};
pub use ferry_runtime::{
    Arg, Backend, Buffer, BuildOptions, Callbacks, Checked, DataType, Device, DeviceKind, Download,
    Element, Error, ErrorKind, Event, Extent, Grid, Kernel, Parameter, ParameterKind, Pinned,
    PinnedTransfer, Priority, Program, Queue, QueueOptions, Result, ScalarType, Source, Timings,
    check,
};
pub use linalg::Matrix;

/// The arguments of a launch, each converted with [`Arg::from`].
#[macro_export]
macro_rules! args {
    ($($argument:expr),* $(,)?) => {
        &[$($crate::Arg::from($argument)),*]
    };
}

/// Runs the manual's samples as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
#[doc = include_str!("../../../docs/arrays.md")]
#[doc = include_str!("../../../docs/solving.md")]
#[doc = include_str!("../../../docs/scheduling.md")]
#[doc = include_str!("../../../docs/search.md")]
struct Manual;
