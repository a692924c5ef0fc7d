//! Notices a fork. The child has the parent's locks and driver state, but not its threads.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, ErrorKind, Result};

/// A flag, since asking for the process's id would add a system call to every launch.
static IS_FORKED: AtomicBool = AtomicBool::new(false);

/// From now on, a forked child cannot use Ferry.
pub(crate) fn watch_for_forks() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            IS_FORKED.store(true, Ordering::Relaxed);
        }
        // SAFETY: the handler only stores to an atomic, which a child may do, and may do twice.
        unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
    }
}

pub(crate) fn is_forked() -> bool {
    IS_FORKED.load(Ordering::Relaxed)
}

/// An error in a process that was forked after Ferry's first use.
pub(crate) fn require_original() -> Result<()> {
    if !is_forked() {
        return Ok(());
    }
    let message = "Ferry cannot be used in a process that was forked after its first use; start a \
                   new process instead, or fork earlier";
    Err(Error::new(ErrorKind::DeviceLost, message))
}

/// Holds a driver's objects, which a forked child leaves alone: freeing them could wait for a
/// thread that it lacks, or take them from the parent.
pub(crate) struct ParentOwned<T>(ManuallyDrop<T>);

impl<T> ParentOwned<T> {
    pub fn new(objects: T) -> Self {
        Self(ManuallyDrop::new(objects))
    }
}

impl<T> Deref for ParentOwned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Drop for ParentOwned<T> {
    fn drop(&mut self) {
        if !is_forked() {
            // SAFETY: nothing uses the value after its owner's drop.
            unsafe { ManuallyDrop::drop(&mut self.0) };
        }
    }
}
