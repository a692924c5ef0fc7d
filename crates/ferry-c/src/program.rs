//! Compiling OpenCL C.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use ferry::{BuildOptions, Program, Source};

use crate::device::ferry_device;
use crate::error::{c_string, ferry_error, guard};
use crate::kernel::ferry_kernel;
use crate::nth;
use crate::pointers::own;
use crate::settings::Settings;

/// OpenCL C source, compiled for one device.
pub struct ferry_program {
    program: Program,
    warnings: CString,
}

/// How to compile.
#[derive(Default)]
pub struct ferry_build_options {
    options: Settings<BuildOptions>,
    source_name: Settings<Option<String>>,
}

/// What `ferry_check` found.
pub struct ferry_checked {
    kernels: CString,
    warnings: CString,
    code: CString,
}

/// What `ferry_checked_text` tells.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
#[expect(dead_code, reason = "only C makes them")]
pub enum ferry_checked_property {
    /// The names of the kernels, one on each line.
    FERRY_CHECKED_KERNELS = 0,
    /// The compiler's warnings.
    FERRY_CHECKED_WARNINGS = 1,
    /// The generated code, for reading. Its form may change.
    FERRY_CHECKED_CODE = 2,
}
use ferry_checked_property::*;

impl From<Program> for ferry_program {
    fn from(program: Program) -> Self {
        Self { warnings: lines(program.warnings()), program }
    }
}

pub fn lines(lines: &[String]) -> CString {
    c_string(&lines.join("\n"))
}

pub fn build_options(given: Option<&ferry_build_options>) -> BuildOptions {
    given.map(|given| given.options.get()).unwrap_or_default()
}

pub fn named_source(text: &str, options: Option<&ferry_build_options>) -> Source {
    match options.and_then(|options| options.source_name.get()) {
        Some(name) => Source::new(name, text),
        None => text.into(),
    }
}

/// Makes the default options.
///
/// Ownership: the caller frees the result.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub extern "C" fn ferry_build_options_new() -> *mut ferry_build_options {
    own(ferry_build_options::default())
}

/// Defines a macro, as `-D name=value` does.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_build_options_define(
    options: *mut ferry_build_options,
    name: *const c_char,
    value: *const c_char,
) -> *mut ferry_error {
    guard(|| {
        handle!(options)?.options.change(|options| Ok(options.define(text!(name)?, text!(value)?)))
    })
}

/// Adds a folder to search for included files, as `-I` does.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_build_options_include_dir(
    options: *mut ferry_build_options,
    folder: *const c_char,
) -> *mut ferry_error {
    guard(|| handle!(options)?.options.change(|options| Ok(options.include_dir(text!(folder)?))))
}

/// Adds options as OpenCL's `clBuildProgram` takes them, such as `-DN=4 -cl-fast-relaxed-math`.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_build_options_flags(
    options: *mut ferry_build_options,
    flags: *const c_char,
) -> *mut ferry_error {
    guard(|| handle!(options)?.options.change(|options| Ok(options.flags(text!(flags)?)?)))
}

/// Sets the file name that messages give source text, and that a quoted `#include` looks beside.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_build_options_source_name(
    options: *mut ferry_build_options,
    name: *const c_char,
) -> *mut ferry_error {
    guard(|| handle!(options)?.source_name.change(|_| Ok(Some(text!(name)?.to_owned()))))
}

/// Turns bounds checks off. A kernel that then reaches outside an object, or misaligns an access,
/// can corrupt the process.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_build_options_unchecked(
    options: *mut ferry_build_options,
) -> *mut ferry_error {
    guard(|| {
        // SAFETY: the header passes the condition on to the caller.
        handle!(options)?.options.change(|options| Ok(unsafe { options.unchecked() }))
    })
}

/// Compiles source text. `options` may be null.
///
/// Ownership: the caller frees `*program`.
/// Threading: any thread; waits for the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_program_build(
    device: *const ferry_device,
    source: *const c_char,
    options: *const ferry_build_options,
    program: *mut *mut ferry_program,
) -> *mut ferry_error {
    guard(|| {
        let (program, options) = (out!(program)?, optional!(handle, options)?);
        let source = named_source(&source_text!(source)?, options);
        program.give(Program::build_with(device!(device)?, source, &build_options(options))?)
    })
}

/// Compiles a file. `options` may be null.
///
/// Ownership: the caller frees `*program`.
/// Threading: any thread; waits for the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_program_build_file(
    device: *const ferry_device,
    path: *const c_char,
    options: *const ferry_build_options,
    program: *mut *mut ferry_program,
) -> *mut ferry_error {
    guard(|| {
        let (program, options) = (out!(program)?, build_options(optional!(handle, options)?));
        program.give(Program::build_with(
            device!(device)?,
            Source::from_file(path!(path)?)?,
            &options,
        )?)
    })
}

/// Tells the compiler's warnings, ready to print. Without any, the text is empty.
///
/// Ownership: `*warnings` lives as long as `program`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_program_warnings(
    program: *const ferry_program,
    warnings: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| out!(warnings)?.set(handle!(program)?.warnings.as_ptr()))
}

/// Finds a kernel by its name.
///
/// Ownership: the caller frees `*kernel`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_program_kernel(
    program: *const ferry_program,
    name: *const c_char,
    kernel: *mut *mut ferry_kernel,
) -> *mut ferry_error {
    guard(|| out!(kernel)?.give(handle!(program)?.program.kernel(text!(name)?)?))
}

/// Counts a program's kernels.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_program_kernel_count(
    program: *const ferry_program,
    count: *mut usize,
) -> *mut ferry_error {
    guard(|| out!(count)?.set(handle!(program)?.program.kernels().len()))
}

/// Finds a kernel by its place in the source.
///
/// Ownership: the caller frees `*kernel`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_program_kernel_at(
    program: *const ferry_program,
    index: usize,
    kernel: *mut *mut ferry_kernel,
) -> *mut ferry_error {
    guard(|| out!(kernel)?.give(nth(handle!(program)?.program.kernels(), index, "kernel")?.clone()))
}

/// Compiles for a typical device of a back end such as `cuda`, with no device or driver needed.
/// `options` may be null.
///
/// Ownership: the caller frees `*checked`.
/// Threading: any thread; waits for the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_check(
    backend: *const c_char,
    source: *const c_char,
    options: *const ferry_build_options,
    checked: *mut *mut ferry_checked,
) -> *mut ferry_error {
    guard(|| {
        let (checked, options) = (out!(checked)?, optional!(handle, options)?);
        let source = named_source(&source_text!(source)?, options);
        let found = ferry::check(text!(backend)?.parse()?, source, &build_options(options))?;
        let (kernels, warnings) = (lines(&found.kernels), lines(&found.warnings));
        checked.give(ferry_checked { kernels, warnings, code: c_string(&found.code) })
    })
}

/// Tells a part of what `ferry_check` found.
///
/// Ownership: `*text` lives as long as `checked`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_checked_text(
    checked: *const ferry_checked,
    property: MaybeUninit<ferry_checked_property>,
    text: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| {
        let (text, checked) = (out!(text)?, handle!(checked)?);
        text.set(match choice!(property)? {
            FERRY_CHECKED_KERNELS => checked.kernels.as_ptr(),
            FERRY_CHECKED_WARNINGS => checked.warnings.as_ptr(),
            FERRY_CHECKED_CODE => checked.code.as_ptr(),
        })
    })
}
