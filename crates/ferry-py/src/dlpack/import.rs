//! Takes another library's memory as an array.

use std::ptr::NonNull;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use ferry::{Array, ScalarType};
use ferry_runtime::{lock, support};
use pyo3::exceptions::PyBufferError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{DataType, Managed, READ_ONLY, Tensor, Unversioned, Versioned};
use crate::array::Elements;
use crate::call::call;
use crate::queue::Queue;

const CPU: i32 = 1;
const CUDA: i32 = 2;
const CUDA_PINNED: i32 = 3;
const CUDA_MANAGED: i32 = 13;

/// The memory that the tensor spans, whether it holds bools, the place of the tensor's first element
/// in it, the shape, the strides, and whether it is read-only.
type Imported = (Elements, bool, usize, Vec<i64>, Vec<i64>, bool);

/// The queue is of the device that the producer has named.
#[pyfunction]
pub fn from_dlpack(capsule: &Bound<'_, PyCapsule>, queue: &Queue) -> PyResult<Imported> {
    match capsule.is_valid_checked(Some(Versioned::NAMES[0])) {
        true => import::<Versioned>(capsule, &queue.0),
        false => import::<Unversioned>(capsule, &queue.0),
    }
}

fn import<M: Managed>(capsule: &Bound<'_, PyCapsule>, queue: &ferry::Queue) -> PyResult<Imported> {
    let managed = capsule.pointer_checked(Some(M::NAMES[0]))?.cast::<M>();
    // SAFETY: a capsule of this name holds such a struct, which lives until its deleter is called.
    let known = unsafe { managed.as_ref() }.tensor();
    let (tensor, flags) = known.ok_or_else(|| refusal("is of a later version of DLPack"))?;
    let home = match tensor.device {
        [CPU | CUDA_PINNED, _] => Some("cpu".to_owned()),
        [CUDA | CUDA_MANAGED, number] => Some(format!("cuda:{number}")),
        _ => None,
    };
    if home.as_deref() != Some(queue.device().id()) {
        return Err(refusal("is not on the device that its library named"));
    }
    let (ty, is_bool) = (element_type(tensor.ty)?, tensor.ty == DataType::BOOL);
    // SAFETY: the tensor is the producer's, and is live.
    let (shape, strides) = unsafe { layout(tensor) };
    let (first, len) = span(&shape, &strides, ty).ok_or_else(|| refusal("has a bad shape"))?;
    let address = (tensor.data.expose_provenance() as u64).wrapping_add(tensor.byte_offset);
    if len != 0 && !address.is_multiple_of(ty.bytes() as u64) {
        return Err(refusal("has elements that are not aligned"));
    }

    // SAFETY: the capsule is live, and the name is static.
    if unsafe { ffi::PyCapsule_SetName(capsule.as_ptr(), M::NAMES[1].as_ptr()) } != 0 {
        return Err(PyErr::fetch(capsule.py()));
    }
    let owner = Box::new(Owner(Some(Box::new(Taken(managed)))));
    let array = call(capsule.py(), || {
        if len == 0 {
            return Array::zeros_of(queue, ty, 0);
        }
        let start = address.wrapping_sub((first * ty.bytes()) as u64);
        // SAFETY: the producer keeps these bytes on this device until its deleter is called.
        let bytes = unsafe { support::adopt(queue.device(), start, len * ty.bytes(), owner) }?;
        Array::from_byte_buffer(&bytes, ty)?.on(queue)
    })?;
    Ok((array.into(), is_bool, first, shape, strides, flags & READ_ONLY != 0))
}

fn element_type(given: DataType) -> PyResult<ScalarType> {
    let is_it = |&ty: &ScalarType| DataType::of(ty) == given;
    let ty = DataType::OF_ARRAYS.into_iter().find(is_it);
    ty.or((given == DataType::BOOL).then_some(ScalarType::U8)).ok_or_else(|| {
        let DataType { code, bits, lanes } = given;
        refusal(&format!(
            "holds neither bools, integers, float32 nor float64: its type has DLPack's code {code}, \
             {bits} bits and {lanes} lane(s)"
        ))
    })
}

/// # Safety
/// The tensor's pointers are as DLPack has them.
unsafe fn layout(tensor: &Tensor) -> (Vec<i64>, Vec<i64>) {
    let read = |numbers: *const i64| {
        // SAFETY: each points to a number for each dimension.
        (0..tensor.dimensions).map(move |d| unsafe { *numbers.add(d as usize) })
    };
    let shape: Vec<_> = read(tensor.shape).collect();
    let in_rows = |d: usize| shape[d + 1..].iter().copied().fold(1, i64::saturating_mul);
    let strides = match tensor.strides.is_null() {
        true => (0..shape.len()).map(in_rows).collect(),
        false => read(tensor.strides).collect(),
    };
    (shape, strides)
}

/// How many elements come before the tensor's first, and how many there are from end to end.
fn span(shape: &[i64], strides: &[i64], ty: ScalarType) -> Option<(usize, usize)> {
    if shape.contains(&0) {
        return Some((0, 0));
    }
    let (mut first, mut len) = (0usize, 1usize);
    for (&size, &stride) in shape.iter().zip(strides) {
        let steps = usize::try_from(size).ok()? - 1;
        let reach = steps.checked_mul(usize::try_from(stride.unsigned_abs()).ok()?)?;
        len = len.checked_add(reach)?;
        first += if stride < 0 { reach } else { 0 };
    }
    len.checked_mul(ty.bytes()).map(|_| (first, len))
}

fn refusal(why: &str) -> PyErr {
    PyBufferError::new_err(format!("the tensor {why}"))
}

/// A tensor that dropping gives back to its producer.
struct Taken<M: Managed>(NonNull<M>);

// SAFETY: DLPack lets any thread call a deleter, and nothing else is done with the pointer.
unsafe impl<M: Managed> Send for Taken<M> {}
// SAFETY: a shared one does nothing.
unsafe impl<M: Managed> Sync for Taken<M> {}

impl<M: Managed> Drop for Taken<M> {
    fn drop(&mut self) {
        // SAFETY: the capsule's renaming left this the only one to call the deleter.
        unsafe { self.0.as_ref().deleter().into_iter().for_each(|delete| delete(self.0.as_ptr())) };
    }
}

/// A deleter may take the GIL and run any code, and Ferry lets go of memory under its locks. So a
/// tensor waits here until a call returns or an array is dropped.
static UNUSED: Mutex<Vec<Box<dyn Send + Sync>>> = Mutex::new(Vec::new());
static HAS_UNUSED: AtomicBool = AtomicBool::new(false);

struct Owner(Option<Box<dyn Send + Sync>>);

impl Drop for Owner {
    fn drop(&mut self) {
        lock(&UNUSED).extend(self.0.take());
        HAS_UNUSED.store(true, Ordering::Release);
    }
}

#[inline]
pub fn give_back_unused() {
    while HAS_UNUSED.load(Ordering::Acquire) && HAS_UNUSED.swap(false, Ordering::AcqRel) {
        let unused = std::mem::take(&mut *lock(&UNUSED));
        drop(unused);
    }
}

/// A field to put after an array, so that its memory goes back as soon as it is dropped.
pub struct GivesBack;

impl Drop for GivesBack {
    fn drop(&mut self) {
        give_back_unused();
    }
}
