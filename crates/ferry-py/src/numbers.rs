//! Types, numbers and bytes, between Python and Ferry.

use ferry::Scalar;
use ferry::ScalarType::{self, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use pyo3::IntoPyObjectExt;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyBufferError, PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyInt;

/// With NumPy's names. Python knows a type by its place here.
pub const TYPES: [(ScalarType, &str); 11] = [
    (I8, "int8"),
    (U8, "uint8"),
    (I16, "int16"),
    (U16, "uint16"),
    (I32, "int32"),
    (U32, "uint32"),
    (I64, "int64"),
    (U64, "uint64"),
    (F16, "float16"),
    (F32, "float32"),
    (F64, "float64"),
];

pub fn code_of(ty: ScalarType) -> usize {
    TYPES.iter().position(|&(known, _)| known == ty).expect("every type is listed")
}

pub fn type_of(code: usize) -> PyResult<ScalarType> {
    TYPES.get(code).map(|&(ty, _)| ty).ok_or_else(|| PyValueError::new_err("there is no such type"))
}

/// An `int` or a `float`, in the widest type of its kind.
pub fn number(object: &Bound<'_, PyAny>) -> PyResult<Scalar> {
    if !object.is_instance_of::<PyInt>() {
        return object.extract().map(Scalar::F64);
    }
    let integer = object.extract().map(Scalar::I64).or_else(|_| object.extract().map(Scalar::U64));
    integer.map_err(|_| PyOverflowError::new_err(format!("{object} does not fit in 64 bits")))
}

/// A number with a type. To Python it is the type's code and an `int` or a `float`.
#[derive(Clone, Copy)]
pub struct Typed(pub Scalar);

impl<'py> FromPyObject<'_, 'py> for Typed {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (code, value): (usize, Bound<'_, PyAny>) = object.extract()?;
        number(&value)?.convert(type_of(code)?).map(Self).map_err(crate::call::exception)
    }
}

impl<'py> IntoPyObject<'py> for Typed {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let code = code_of(self.0.scalar_type());
        match self.0.integer() {
            Some(integer) => (code, integer).into_bound_py_any(py),
            None => (code, self.0.to::<f64>()).into_bound_py_any(py),
        }
    }
}

/// As with NumPy's own functions, a thread that writes them meanwhile spoils only their values.
pub fn bytes(buffer: &PyBuffer<u8>) -> PyResult<&[u8]> {
    let bytes = contiguous(buffer)?;
    // SAFETY: the exporter keeps the bytes in place while `buffer` lives.
    Ok(unsafe { &*bytes })
}

/// As [`bytes`], to be filled.
pub fn blank(buffer: &mut PyBuffer<u8>) -> PyResult<&mut [u8]> {
    if buffer.readonly() {
        return Err(PyBufferError::new_err("the buffer is read-only"));
    }
    let bytes = contiguous(buffer)?;
    // SAFETY: as for `bytes`, and the exporter lets them be written.
    Ok(unsafe { &mut *bytes })
}

fn contiguous(buffer: &PyBuffer<u8>) -> PyResult<*mut [u8]> {
    match buffer.len_bytes() {
        0 => Ok(std::ptr::slice_from_raw_parts_mut(std::ptr::dangling_mut(), 0)),
        len if buffer.is_c_contiguous() => {
            Ok(std::ptr::slice_from_raw_parts_mut(buffer.buf_ptr().cast(), len))
        }
        _ => Err(PyBufferError::new_err("the buffer is not contiguous")),
    }
}
