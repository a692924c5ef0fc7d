//! Kernels, and their grids and arguments.

use ferry::{Arg, DataType, Parameter, ParameterKind, Scalar};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyString, PyTuple, PyType};

use crate::array::Elements;
use crate::call::call;
use crate::device::Device;
use crate::event::Event;
use crate::numbers::number;
use crate::program::{Description, describe};
use crate::queue::Queue;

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

/// With its parameters' names.
#[pyclass(frozen, module = "ferry._native")]
pub struct Kernel(ferry::Kernel, Vec<Py<PyString>>);

impl Kernel {
    pub fn new(py: Python<'_>, kernel: ferry::Kernel) -> Self {
        let name = |parameter: &Parameter| PyString::intern(py, parameter.name()).unbind();
        let names = kernel.parameters().iter().map(name).collect();
        Self(kernel, names)
    }
}

/// The argument for a parameter, if it is a plain number or an `Array` that is stored in row order
/// and has the parameter's type.
fn plain<'py>(
    given: Bound<'py, PyAny>,
    parameter: &Parameter,
    array_class: &Bound<'py, PyType>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let py = given.py();
    match (parameter.kind(), parameter.data_type()) {
        (ParameterKind::Value, _) => {
            let is_number =
                given.is_exact_instance_of::<PyFloat>() || given.is_exact_instance_of::<PyInt>();
            Ok(is_number.then_some(given))
        }
        (ParameterKind::Buffer, DataType::Number { scalar, lanes })
            if lanes != 3
                && given.is_exact_instance(array_class)
                && given.getattr(intern!(py, "_layout"))?.is_none() =>
        {
            let elements = given.getattr(intern!(py, "_elements"))?;
            let fits = elements.cast_exact::<Elements>()?.get().0.scalar_type() == scalar;
            Ok(fits.then_some(elements))
        }
        _ => Ok(None),
    }
}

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

    /// As `launch`, with the user's own arguments. It gives `None`, and does nothing, if they are
    /// wrong or need converting.
    fn launch_plain<'py>(
        &self,
        queue: &Queue,
        grid: &Bound<'py, PyAny>,
        args: &Bound<'py, PyTuple>,
        kwargs: &Bound<'py, PyDict>,
        array_class: &Bound<'py, PyType>,
    ) -> PyResult<Option<Event>> {
        let Self(kernel, names) = self;
        if args.len() + kwargs.len() != names.len() {
            return Ok(None);
        }
        let (mut by_position, mut arguments) = (args.iter(), Vec::with_capacity(names.len()));
        for (parameter, name) in kernel.parameters().iter().zip(names) {
            let given =
                by_position.next().map_or_else(|| kwargs.get_item(name), |a| Ok(Some(a)))?;
            match given.map(|given| plain(given, parameter, array_class)).transpose()?.flatten() {
                Some(argument) => arguments.push(argument),
                None => return Ok(None),
            }
        }
        self.launch(grid.py(), queue, grid, arguments).map(Some)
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
