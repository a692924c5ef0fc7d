//! Lends an array's memory to another library.

use std::ptr::NonNull;

use ferry_runtime::support::Loan;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{DataType, IS_COPIED, Managed, Tensor, Unversioned, Versioned};
use crate::array::Elements;
use crate::call::call;

/// The consumer's pointer is to its first field, and so to all of it.
#[repr(C)]
struct Export<M> {
    managed: M,
    /// The shape and the strides that the tensor points to.
    _layout: [Vec<i64>; 2],
    _loan: Loan,
}

/// The layout starts at the first of the elements, and stays inside them.
#[pyfunction]
pub fn to_dlpack<'py>(
    py: Python<'py>,
    elements: &Elements,
    is_bool: bool,
    device: [i32; 2],
    layout: [Vec<i64>; 2],
    is_versioned: bool,
    is_copied: bool,
) -> PyResult<Bound<'py, PyCapsule>> {
    let array = &elements.0;
    let loan = call(py, || Loan::new(&array.to_byte_buffer()?))?;
    let address = if array.is_empty() { 0 } else { loan.address() as usize };
    let tensor = Tensor {
        data: std::ptr::with_exposed_provenance_mut(address),
        device,
        dimensions: layout[0].len().min(layout[1].len()) as i32,
        ty: if is_bool { DataType::BOOL } else { DataType::of(array.scalar_type()) },
        shape: layout[0].as_ptr(),
        strides: layout[1].as_ptr(),
        byte_offset: 0,
    };
    let flags = if is_copied { IS_COPIED } else { 0 };
    match is_versioned {
        true => capsule::<Versioned>(py, tensor, flags, layout, loan),
        false => capsule::<Unversioned>(py, tensor, flags, layout, loan),
    }
}

fn capsule<M: Managed>(
    py: Python<'_>,
    tensor: Tensor,
    flags: u64,
    _layout: [Vec<i64>; 2],
    _loan: Loan,
) -> PyResult<Bound<'_, PyCapsule>> {
    let export = Export { managed: M::new(tensor, flags, delete::<M>), _layout, _loan };
    let pointer = NonNull::from(Box::leak(Box::new(export))).cast();
    // SAFETY: the pointer is good until the consumer, or else the destructor, deletes it.
    unsafe {
        PyCapsule::new_with_pointer_and_destructor(py, pointer, M::NAMES[0], Some(discard::<M>))
            .inspect_err(|_| delete::<M>(pointer.as_ptr().cast()))
    }
}

/// It touches nothing of Python's, so any thread may call it at any time.
unsafe extern "C" fn delete<M>(managed: *mut M) {
    // SAFETY: `capsule` leaked this box, and the protocol has it deleted once.
    drop(unsafe { Box::from_raw(managed.cast::<Export<M>>()) });
}

unsafe extern "C" fn discard<M: Managed>(capsule: *mut ffi::PyObject) {
    let name = M::NAMES[0].as_ptr();
    // SAFETY: Python gives a live capsule. While it has its first name, nobody has taken the tensor.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, name) == 1 {
            delete::<M>(ffi::PyCapsule_GetPointer(capsule, name).cast());
        }
    }
}
