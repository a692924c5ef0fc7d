//! Calling the CUDA driver: errors, contexts, and handles that free themselves.

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUresult};

use crate::{Error, Result};

#[inline]
pub fn check(result: CUresult) -> Result<()> {
    if result == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(error(result)) }
}

#[cold]
fn error(result: CUresult) -> Error {
    use CUresult::*;
    let describe = || match DriverError(result).error_string() {
        Ok(text) => format!("{} ({result:?})", text.to_string_lossy()),
        Err(_) => format!("{result:?}"),
    };
    match result {
        CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory,
        // After these, the driver's documentation says, all further work gives the same error.
        CUDA_ERROR_ILLEGAL_ADDRESS
        | CUDA_ERROR_MISALIGNED_ADDRESS
        | CUDA_ERROR_INVALID_ADDRESS_SPACE
        | CUDA_ERROR_ILLEGAL_INSTRUCTION
        | CUDA_ERROR_INVALID_PC
        | CUDA_ERROR_HARDWARE_STACK_ERROR
        | CUDA_ERROR_LAUNCH_FAILED
        | CUDA_ERROR_LAUNCH_TIMEOUT
        | CUDA_ERROR_ECC_UNCORRECTABLE
        | CUDA_ERROR_CONTEXT_IS_DESTROYED => Error::DeviceLost(describe()),
        _ => Error::Driver(format!("CUDA: {}", describe())),
    }
}

/// Calls a function that gives its result through a pointer. Zero bytes must be a valid `T`, as
/// they are for the numbers, byte arrays and pointers that the driver gives.
pub fn query<T: Copy>(call: impl FnOnce(*mut T) -> CUresult) -> Result<T> {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    check(call(value.as_mut_ptr()))?;
    // SAFETY: the value is zeroed, or the driver has written it.
    Ok(unsafe { value.assume_init() })
}

/// A device's primary context, which other libraries in the process share. It is never released.
#[derive(Clone, Copy)]
pub struct Context(sys::CUcontext);

// SAFETY: the driver lets any number of threads use a context.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn of(device: sys::CUdevice) -> Result<Self> {
        // SAFETY: the driver is started, and `query` gives a place for the result.
        query(|context| unsafe { sys::cuDevicePrimaryCtxRetain(context, device) }).map(Self)
    }

    /// Runs `calls` in this context. If another library has one current, it gets that back.
    pub fn enter<T>(self, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        // SAFETY: the driver is started, and `query` gives a place for the result.
        let before = query(|context| unsafe { sys::cuCtxGetCurrent(context) })?;
        if before == self.0 {
            return calls();
        }
        // SAFETY: this context is never released.
        check(unsafe { sys::cuCtxSetCurrent(self.0) })?;
        let outcome = calls();
        if !before.is_null() {
            // SAFETY: it was current on this thread a moment ago.
            check(unsafe { sys::cuCtxSetCurrent(before) })?;
        }
        outcome
    }

    /// Owns what `create` makes, which `destroy` frees.
    pub fn own<T: Copy>(
        self,
        create: impl FnOnce(*mut T) -> CUresult,
        destroy: unsafe fn(T) -> CUresult,
    ) -> Result<Owned<T>> {
        Ok(Owned { raw: self.enter(|| query(create))?, context: self, destroy })
    }
}

/// Memory, a module, a stream or an event.
pub struct Owned<T: Copy> {
    pub raw: T,
    pub context: Context,
    destroy: unsafe fn(T) -> CUresult,
}

// SAFETY: the driver lets any thread use and destroy its handles.
unsafe impl<T: Copy> Send for Owned<T> {}
// SAFETY: as above.
unsafe impl<T: Copy> Sync for Owned<T> {}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner. It fails only on a device that is already lost.
        _ = self.context.enter(|| check(unsafe { (self.destroy)(self.raw) }));
    }
}
