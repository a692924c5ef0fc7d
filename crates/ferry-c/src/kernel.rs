//! Kernels.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use ferry::{Kernel, Program};

use crate::device::ferry_device;
use crate::error::{c_string, ferry_error, guard};
use crate::parameters::{Parameters, ferry_parameter_property};

/// A function that can be launched. It holds no arguments.
pub struct ferry_kernel {
    pub kernel: Kernel,
    name: CString,
    parameters: Parameters,
}

impl From<Kernel> for ferry_kernel {
    fn from(kernel: Kernel) -> Self {
        let parameters = Parameters::new(kernel.parameters());
        Self { name: c_string(kernel.name()), parameters, kernel }
    }
}

/// Compiles source text with the default options, and finds the kernel with this name.
///
/// Ownership: the caller frees `*kernel`.
/// Threading: any thread; waits for the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_kernel_build(
    device: *const ferry_device,
    source: *const c_char,
    name: *const c_char,
    kernel: *mut *mut ferry_kernel,
) -> *mut ferry_error {
    guard(|| {
        let (kernel, source, name) = (out!(kernel)?, source_text!(source)?, text!(name)?);
        kernel.give(Program::build(device!(device)?, &*source)?.kernel(name)?)
    })
}

/// Tells a kernel's name.
///
/// Ownership: `*name` lives as long as `kernel`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_kernel_name(
    kernel: *const ferry_kernel,
    name: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| out!(name)?.set(handle!(kernel)?.name.as_ptr()))
}

/// Tells the device that a kernel was compiled for.
///
/// Ownership: the caller frees `*device`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_kernel_device(
    kernel: *const ferry_kernel,
    device: *mut *mut ferry_device,
) -> *mut ferry_error {
    guard(|| out!(device)?.give(handle!(kernel)?.kernel.device()))
}

/// Tells the most work-items that one of a kernel's groups can have.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_kernel_max_local_items(
    kernel: *const ferry_kernel,
    items: *mut u64,
) -> *mut ferry_error {
    guard(|| out!(items)?.set(handle!(kernel)?.kernel.max_local_items().into()))
}

/// Counts a kernel's parameters.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_kernel_parameter_count(
    kernel: *const ferry_kernel,
    count: *mut usize,
) -> *mut ferry_error {
    guard(|| out!(count)?.set(handle!(kernel)?.parameters.count()))
}

/// Tells a property of a parameter that is text.
///
/// Ownership: `*text` lives as long as `kernel`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_kernel_parameter_text(
    kernel: *const ferry_kernel,
    index: usize,
    property: MaybeUninit<ferry_parameter_property>,
    text: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| out!(text)?.set(handle!(kernel)?.parameters.text(index, choice!(property)?)?))
}

/// Tells a property of a parameter that is a number.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_kernel_parameter_number(
    kernel: *const ferry_kernel,
    index: usize,
    property: MaybeUninit<ferry_parameter_property>,
    number: *mut u64,
) -> *mut ferry_error {
    guard(|| out!(number)?.set(handle!(kernel)?.parameters.number(index, choice!(property)?)?))
}
