//! Notices a fork. The child has the parent's locks and driver state, but not its threads.

use std::sync::OnceLock;

use crate::error::{Error, ErrorKind, Result};

/// An error in a process that was forked after Ferry's first use.
pub(crate) fn require_original() -> Result<()> {
    static FIRST_USER: OnceLock<u32> = OnceLock::new();
    let current = std::process::id();
    if *FIRST_USER.get_or_init(|| current) == current {
        return Ok(());
    }
    let message = "Ferry cannot be used in a process that was forked after its first use; start a \
                   new process instead, or fork earlier";
    Err(Error::new(ErrorKind::DeviceLost, message))
}
