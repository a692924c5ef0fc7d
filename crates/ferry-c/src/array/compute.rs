//! Computing each element of an array.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use ferry::Array;

use super::ferry_array;
use crate::args::{ferry_args, with_named};
use crate::error::{ferry_error, guard};
use crate::types::{adaptable, ferry_type};

/// Makes a lazy array from an OpenCL C expression such as `sqrt(x*x + y*y) * scale`, whose names
/// are those in `args`. An array's name stands for one of its elements. A new value of a number
/// compiles nothing.
///
/// Ownership: the caller frees `*result`.
/// Threading: any thread; waits for the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_eval(
    expression: *const c_char,
    args: *const ferry_args,
    result: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| {
        let (result, text) = (out!(result)?, text!(expression)?);
        result.give(with_named(Some(handle!(args)?), |named| named.formula(text))?.apply()?)
    })
}

/// Makes a lazy array from an operation such as `negate` or `sqrt`. The error for an unknown one
/// lists them all.
///
/// Ownership: the caller frees `*result`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_unary(
    array: *const ferry_array,
    operation: *const c_char,
    result: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| out!(result)?.give(handle!(array)?.0.unary(text!(operation)?.parse()?)?))
}

/// Makes a lazy array from an operation such as `add` or `less`. An array of one element is
/// repeated. The error for an unknown operation lists them all.
///
/// Ownership: the caller frees `*result`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_binary(
    left: *const ferry_array,
    operation: *const c_char,
    right: *const ferry_array,
    result: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| {
        out!(result)?.give(Array::binary(
            text!(operation)?.parse()?,
            &handle!(left)?.0,
            &handle!(right)?.0,
        )?)
    })
}

/// As `ferry_array_binary`, with the number `*value` on the right. It takes the array's type,
/// unless it is a float beside integers.
///
/// Ownership: the caller frees `*result`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_binary_number(
    left: *const ferry_array,
    operation: *const c_char,
    value_type: MaybeUninit<ferry_type>,
    value: *const c_void,
    result: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| {
        let (result, right) = (out!(result)?, adaptable(number!(value_type, value)?));
        result.give(Array::binary(text!(operation)?.parse()?, &handle!(left)?.0, right)?)
    })
}

/// As `ferry_array_binary`, but in place, as `+=` is.
///
/// Ownership: unchanged.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_update(
    array: *mut ferry_array,
    operation: *const c_char,
    right: *const ferry_array,
) -> *mut ferry_error {
    guard(|| Ok(handle!(array)?.0.update(text!(operation)?.parse()?, &handle!(right)?.0)?))
}

/// As `ferry_array_binary_number`, but in place.
///
/// Ownership: unchanged.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_update_number(
    array: *mut ferry_array,
    operation: *const c_char,
    value_type: MaybeUninit<ferry_type>,
    value: *const c_void,
) -> *mut ferry_error {
    guard(|| {
        let right = adaptable(number!(value_type, value)?);
        Ok(handle!(array)?.0.update(text!(operation)?.parse()?, right)?)
    })
}

/// Makes a lazy array of another type. A float loses its fraction to an integer, and saturates.
///
/// Ownership: the caller frees `*result`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_cast(
    array: *const ferry_array,
    element_type: MaybeUninit<ferry_type>,
    result: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| out!(result)?.give(handle!(array)?.0.cast_to(scalar_type!(element_type)?)?))
}

/// Makes a lazy array with `chosen` where `mask` is other than zero, and `otherwise` elsewhere.
///
/// Ownership: the caller frees `*result`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_select(
    mask: *const ferry_array,
    chosen: *const ferry_array,
    otherwise: *const ferry_array,
    result: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| {
        let result = out!(result)?;
        let selected: Array = handle!(mask)?.0.select(&handle!(chosen)?.0, &handle!(otherwise)?.0);
        selected.check()?;
        result.give(selected)
    })
}
