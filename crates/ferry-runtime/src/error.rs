//! The one error type.

use std::any::Any;

/// The result of anything in Ferry that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong. Its `Display` is a whole message, fit to show to a user.
#[derive(Clone, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

/// Behind a pointer, so that the results which a launch passes around fit in registers.
#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
}

macro_rules! error_kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// The class of an [`Error`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($(#[$doc])* $kind,)*
        }

        impl ErrorKind {
            /// Every one of them.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];
        }
    };
}

error_kinds! {
    /// The device, or its driver, is not there.
    NoDevice,
    /// The kernel source has an error.
    Compile,
    /// The source is right, but this device cannot run it.
    Unsupported,
    /// An argument, size, range or option is wrong.
    InvalidArgument,
    /// A running kernel made a mistake, such as an index out of bounds. The device stays usable.
    Fault,
    /// The device or the host has too little memory.
    OutOfMemory,
    /// A file could not be read or written, or is not what it should be.
    Io,
    /// The work was cancelled, or needed the results of work that was.
    Cancelled,
    /// A result does not fit in its type.
    Overflow,
    /// A matrix has no inverse.
    Singular,
    /// The device cannot be used again by this process.
    DeviceLost,
    /// The driver reported some other failure.
    Driver,
    /// A bug in Ferry.
    Internal,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into() }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn internal(fault: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("this is a bug in Ferry: {fault}"))
    }

    pub(crate) fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Self::internal(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic"))
    }

    // Not `From`, which would make the internal type part of the public API.
    pub(crate) fn from_hal(error: ferry_hal::Error) -> Self {
        let kind = match error {
            ferry_hal::Error::Unavailable(_) => ErrorKind::NoDevice,
            ferry_hal::Error::Unsupported(_) => ErrorKind::Unsupported,
            ferry_hal::Error::Fault(_) => ErrorKind::Fault,
            ferry_hal::Error::OutOfMemory => ErrorKind::OutOfMemory,
            ferry_hal::Error::DeviceLost(_) => ErrorKind::DeviceLost,
            ferry_hal::Error::Driver(_) => ErrorKind::Driver,
        };
        Self::new(kind, error.to_string())
    }

    pub(crate) fn no_thread(error: std::io::Error) -> Self {
        Self::new(ErrorKind::OutOfMemory, format!("cannot start a thread: {error}"))
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

// `unwrap` and `main` print this form, and a compile error is only readable with its line ends.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}
