//! Sources, programs, kernels and launches.

use std::path::PathBuf;

use ferry::{Arg, BuildOptions, DataType, Parameter, ParameterKind, Scalar};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::array::Elements;
use crate::call::{call, exception};
use crate::device::Device;
use crate::event::Event;
use crate::numbers::{code_of, number};
use crate::queue::Queue;

/// With the options to build it with.
#[pyclass(frozen, module = "ferry._native")]
pub struct Source(pub ferry::Source, pub BuildOptions);

#[derive(FromPyObject)]
enum Origin {
    Text(String),
    File(PathBuf),
}

#[pymethods]
impl Source {
    #[new]
    fn new(
        py: Python<'_>,
        origin: Origin,
        defines: Vec<(String, String)>,
        include_dirs: Vec<PathBuf>,
        flags: &str,
        is_unchecked: bool,
    ) -> PyResult<Self> {
        call(py, || {
            let mut options = BuildOptions::new().flags(flags)?;
            options = defines.iter().fold(options, |all, (name, value)| all.define(name, value));
            options = include_dirs.iter().fold(options, BuildOptions::include_dir);
            if is_unchecked {
                // SAFETY: the manual passes the conditions on to whoever asks for this.
                options = unsafe { options.unchecked() };
            }
            match origin {
                Origin::Text(text) => Ok(Self(text.into(), options)),
                Origin::File(path) => Ok(Self(ferry::Source::from_file(path)?, options)),
            }
        })
    }
}

#[pyclass(frozen, module = "ferry._native")]
pub struct Program(ferry::Program);

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python<'_>, device: &Device, source: &Source) -> PyResult<Self> {
        call(py, || ferry::Program::build_with(&device.0, &source.0, &source.1)).map(Self)
    }

    fn kernel(&self, name: &str) -> PyResult<Kernel> {
        self.0.kernel(name).map(Kernel).map_err(exception)
    }

    fn kernels(&self) -> Vec<Kernel> {
        self.0.kernels().iter().cloned().map(Kernel).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }
}

/// The fields of Python's `Parameter`, with a type's code for its dtype.
pub type Description = (String, &'static str, String, Option<usize>, u8, usize, bool);

pub fn describe(parameter: &Parameter) -> Description {
    let kind = match parameter.kind() {
        ParameterKind::Buffer => "buffer",
        ParameterKind::Local => "local",
        _ => "value",
    };
    let (code, lanes, bytes) = match parameter.data_type() {
        number @ DataType::Number { scalar, lanes } => {
            (Some(code_of(scalar)), lanes, number.bytes())
        }
        DataType::Opaque { bytes } => (None, 1, bytes),
        _ => (None, 1, 0),
    };
    let (name, type_name) = (parameter.name().to_owned(), parameter.type_name().to_owned());
    (name, kind, type_name, code, lanes, bytes, parameter.is_read_only())
}

#[pyclass(frozen, module = "ferry._native")]
pub struct Grid(ferry::Grid);

#[pymethods]
impl Grid {
    #[new]
    fn new(
        size: Vec<u64>,
        local: Option<Vec<u64>>,
        offset: Option<Vec<u64>>,
        is_unsliced: bool,
    ) -> Self {
        let mut grid = ferry::Grid::new(&size[..]);
        grid = local.map_or(grid, |local| grid.local(&local[..]));
        grid = offset.map_or(grid, |offset| grid.offset(&offset[..]));
        Self(if is_unsliced { grid.unsliced() } else { grid })
    }
}

/// The argument for a pointer to local memory: so many elements of the parameter's type.
#[pyclass(frozen, module = "ferry")]
pub struct Local(usize);

#[pymethods]
impl Local {
    #[new]
    fn new(elements: usize) -> Self {
        Self(elements)
    }

    fn __repr__(&self) -> String {
        format!("ferry.Local({})", self.0)
    }
}

/// An argument whose dtype Python has checked.
pub enum Given<'a> {
    Elements(&'a ferry::Array),
    Number(Scalar),
    Bytes(&'a [u8]),
    Local(usize),
    Null,
}

impl<'a> Given<'a> {
    pub fn of(object: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(if let Ok(elements) = object.cast_exact::<Elements>() {
            Self::Elements(&elements.get().0)
        } else if let Ok(bytes) = object.cast_exact::<PyBytes>() {
            Self::Bytes(bytes.as_bytes())
        } else if let Ok(local) = object.cast_exact::<Local>() {
            Self::Local(local.get().0)
        } else if object.is_none() {
            Self::Null
        } else {
            Self::Number(number(object)?)
        })
    }

    fn buffer(&self) -> ferry::Result<Option<ferry::Buffer<u8>>> {
        if let Self::Elements(array) = self { array.to_byte_buffer().map(Some) } else { Ok(None) }
    }

    /// Of any but elements, which need their buffer to outlive the argument.
    pub fn argument(&self) -> Arg<'a> {
        match *self {
            Self::Number(number) => number.into(),
            Self::Bytes(bytes) => Arg::bytes(bytes),
            Self::Local(elements) => Arg::local(elements),
            Self::Elements(_) | Self::Null => Arg::null(),
        }
    }
}

#[pyclass(frozen, module = "ferry._native")]
pub struct Kernel(ferry::Kernel);

#[pymethods]
impl Kernel {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn device(&self) -> Device {
        Device(self.0.device().clone())
    }

    fn max_local_items(&self) -> u32 {
        self.0.max_local_items()
    }

    fn parameters(&self) -> Vec<Description> {
        self.0.parameters().iter().map(describe).collect()
    }

    fn launch(
        &self,
        py: Python<'_>,
        queue: &Queue,
        grid: &Bound<'_, PyAny>,
        arguments: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<Event> {
        let grid = match grid.cast_exact::<Grid>() {
            Ok(grid) => grid.get().0,
            Err(_) => grid.extract::<u64>()?.into(),
        };
        let given = arguments.iter().map(Given::of).collect::<PyResult<Vec<_>>>()?;
        let launch = || {
            let buffers = given.iter().map(Given::buffer).collect::<ferry::Result<Vec<_>>>()?;
            let arguments: Vec<_> = (given.iter().zip(&buffers))
                .map(|(given, buffer)| {
                    buffer.as_ref().map_or_else(|| given.argument(), Arg::untyped)
                })
                .collect();
            queue.0.launch(&self.0, grid, &arguments)
        };
        call(py, launch).map(Event)
    }
}
