//! What a back end can report.

use ferry_ir::passes::Unsupported;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Why a back end has no devices, in words for `ferry devices`.
    #[error("{0}")]
    Unavailable(String),
    /// The program needs something that this target lacks.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error("the device is out of memory")]
    OutOfMemory,
    /// The kernel did something that the language forbids.
    #[error("{0}")]
    Fault(String),
    /// The device cannot be used again by this process.
    #[error("device lost: {0}")]
    DeviceLost(String),
    #[error("{0}")]
    Driver(String),
}
