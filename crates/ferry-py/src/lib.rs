//! `ferry._native`: the `ferry` crate with Python's numbers, tuples and buffers for arguments.
//!
//! NumPy's names, shapes and types are added by the package in bindings/python, whose
//! `_native.pyi` describes these items.

#![cfg(feature = "python")]

mod array;
mod call;
mod device;
mod dlpack;
mod event;
mod kernel;
mod linalg;
mod numbers;
mod program;
mod queue;
mod search;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::array::{BinaryOp, Elements, UnaryOp};
    #[pymodule_export]
    use crate::device::{Device, device_set, devices};
    #[pymodule_export]
    use crate::dlpack::{export::to_dlpack, import::from_dlpack};
    #[pymodule_export]
    use crate::event::{Event, end_callbacks};
    #[pymodule_export]
    use crate::kernel::{Grid, Kernel, Local};
    #[pymodule_export]
    use crate::linalg::{Lu, Matrix};
    #[pymodule_export]
    use crate::program::{Program, Source};
    #[pymodule_export]
    use crate::queue::{Queue, QueueOptions};
    #[pymodule_export]
    use crate::search::{Running, Score, Space, split};

    #[pymodule_init]
    fn constants(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("TYPE_NAMES", crate::numbers::TYPES.map(|(_, name)| name))
    }
}
