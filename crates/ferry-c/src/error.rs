//! Errors, and the boundary that turns every failure and panic into one.

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::CheckedBitPattern;
use ferry::ErrorKind;

use crate::pointers::{self, own};

pub type Result<T> = std::result::Result<T, ferry_error>;

/// What went wrong: a code and a whole message.
#[derive(Clone)]
pub struct ferry_error {
    code: ferry_code,
    message: CString,
}

/// The class of an error. Later versions may add more.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
pub enum ferry_code {
    /// No error.
    FERRY_OK = 0,
    /// The device, or its driver, is not there.
    FERRY_ERROR_NO_DEVICE = 1,
    /// The source has an error.
    FERRY_ERROR_COMPILE = 2,
    /// The source is right, but this device cannot run it.
    FERRY_ERROR_UNSUPPORTED = 3,
    /// A handle, argument, size, range or option is wrong.
    FERRY_ERROR_INVALID_ARGUMENT = 4,
    /// A running kernel made a mistake, such as an index out of bounds. The device stays usable.
    FERRY_ERROR_FAULT = 5,
    /// The device or the host has too little memory.
    FERRY_ERROR_OUT_OF_MEMORY = 6,
    /// A file could not be read or written, or is not what it should be.
    FERRY_ERROR_IO = 7,
    /// The work was cancelled, or needed the results of work that was.
    FERRY_ERROR_CANCELLED = 8,
    /// A result does not fit in its type.
    FERRY_ERROR_OVERFLOW = 9,
    /// A matrix has no inverse.
    FERRY_ERROR_SINGULAR = 10,
    /// The device cannot be used again by this process.
    FERRY_ERROR_DEVICE_LOST = 11,
    /// The driver reported some other failure.
    FERRY_ERROR_DRIVER = 12,
    /// A bug in Ferry.
    FERRY_ERROR_INTERNAL = 13,
}
use ferry_code::*;

const CODES: [(ErrorKind, ferry_code); 13] = [
    (ErrorKind::NoDevice, FERRY_ERROR_NO_DEVICE),
    (ErrorKind::Compile, FERRY_ERROR_COMPILE),
    (ErrorKind::Unsupported, FERRY_ERROR_UNSUPPORTED),
    (ErrorKind::InvalidArgument, FERRY_ERROR_INVALID_ARGUMENT),
    (ErrorKind::Fault, FERRY_ERROR_FAULT),
    (ErrorKind::OutOfMemory, FERRY_ERROR_OUT_OF_MEMORY),
    (ErrorKind::Io, FERRY_ERROR_IO),
    (ErrorKind::Cancelled, FERRY_ERROR_CANCELLED),
    (ErrorKind::Overflow, FERRY_ERROR_OVERFLOW),
    (ErrorKind::Singular, FERRY_ERROR_SINGULAR),
    (ErrorKind::DeviceLost, FERRY_ERROR_DEVICE_LOST),
    (ErrorKind::Driver, FERRY_ERROR_DRIVER),
    (ErrorKind::Internal, FERRY_ERROR_INTERNAL),
];

impl From<ferry::Error> for ferry_error {
    fn from(error: ferry::Error) -> Self {
        let known = CODES.iter().find(|(kind, _)| *kind == error.kind());
        Self::new(known.map_or(FERRY_ERROR_INTERNAL, |(_, code)| *code), &error.to_string())
    }
}

impl ferry_error {
    pub fn message(&self) -> &CStr {
        &self.message
    }

    pub fn new(code: ferry_code, message: &str) -> Self {
        Self { code, message: c_string(message) }
    }
}

pub fn invalid(message: impl AsRef<str>) -> ferry_error {
    ferry_error::new(FERRY_ERROR_INVALID_ARGUMENT, message.as_ref())
}

/// A message can quote a file with a zero byte, which must not cut it short.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// Runs the body of an exported function.
pub fn guard(body: impl FnOnce() -> Result<()>) -> *mut ferry_error {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(ferry_error::new(FERRY_ERROR_INTERNAL, &format!("this is a bug in Ferry: {text}")))
    });
    outcome.map_or_else(own, |()| std::ptr::null_mut())
}

/// The class of an error: `FERRY_OK` for null, and `FERRY_ERROR_INVALID_ARGUMENT` for a handle of
/// another type.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_error_code(error: *const ferry_error) -> ferry_code {
    match optional!(handle, error) {
        Ok(error) => error.map_or(FERRY_OK, |error| error.code),
        Err(refusal) => refusal.code,
    }
}

/// An error's message in UTF-8, which may have several lines. It is never null.
///
/// Ownership: the result lives as long as `error`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_error_message(error: *const ferry_error) -> *const c_char {
    let message: &CStr = match optional!(handle, error) {
        Ok(error) => error.map_or(c"no error", |error| &error.message),
        Err(_) => c"`error` is not a ferry_error",
    };
    message.as_ptr()
}

/// Makes an error, for a function of yours to return.
///
/// Ownership: the caller frees the result.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_error_new(
    code: MaybeUninit<ferry_code>,
    message: *const c_char,
) -> *mut ferry_error {
    guard(|| match choice!(code)? {
        FERRY_OK => Err(invalid("an error's `code` cannot be FERRY_OK")),
        code => Err(ferry_error::new(code, &source_text!(message)?)),
    })
}

/// Frees a handle of any type, errors included. Null is harmless. Handles can be freed in any
/// order, and work that is under way goes on. It fails only for a pointer that is not a handle.
///
/// Ownership: takes `handle`.
/// Threading: any thread, once no other call is using the handle. Freeing the last handle to a
/// queue can wait for its work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_free(handle: *const c_void) -> *mut ferry_error {
    guard(|| {
        // SAFETY: the header demands a live handle, which is not used again.
        unsafe { pointers::free(handle) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = guard(|| panic!("out of {}", "luck".to_owned()));
        let found = handle!(error).ok().unwrap();
        assert_eq!(found.code, FERRY_ERROR_INTERNAL);
        assert_eq!(&*found.message, c"this is a bug in Ferry: out of luck");
    }

    #[test]
    fn every_kind_of_error_has_a_code() {
        assert_eq!(CODES.map(|(kind, _)| kind), ErrorKind::ALL);
    }

    #[test]
    fn a_zero_byte_does_not_end_a_message() {
        assert_eq!(&*invalid("a\0b").message, c"a\\0b");
    }
}
