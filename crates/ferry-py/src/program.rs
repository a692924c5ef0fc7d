//! Sources, programs, and the parameters that they declare.

use std::path::PathBuf;

use ferry::{BuildOptions, DataType, Parameter, ParameterKind};
use pyo3::prelude::*;

use crate::call::{call, exception};
use crate::device::Device;
use crate::kernel::Kernel;
use crate::numbers::code_of;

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

    fn kernel(&self, py: Python<'_>, name: &str) -> PyResult<Kernel> {
        Ok(Kernel::new(py, self.0.kernel(name).map_err(exception)?))
    }

    fn kernel_names(&self) -> Vec<&str> {
        self.0.kernels().iter().map(ferry::Kernel::name).collect()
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
