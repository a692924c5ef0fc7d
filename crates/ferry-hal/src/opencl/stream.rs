//! OpenCL's command queues and events.

use std::ptr;
use std::sync::Arc;

use opencl3::command_queue::{CommandQueue, enqueue_copy_buffer, enqueue_fill_buffer};
use opencl3::error_codes::ClError;
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::kernel::set_kernel_arg;
use opencl3::types::{cl_event, cl_kernel, cl_mem};

use super::device::raw;
use super::program::OpenClKernel;
use crate::{Argument, Dispatch, Error, Handle, Kernel, Marker, Result, Stream};

pub struct OpenClStream(pub CommandQueue);

impl OpenClStream {
    /// Releases a command's event, and sees that the command starts.
    fn start(&self, enqueued: std::result::Result<cl_event, i32>) -> Result<()> {
        drop(Event::new(enqueued.map_err(ClError)?));
        Ok(self.0.flush()?)
    }
}

impl Stream for OpenClStream {
    unsafe fn launch(
        &self,
        kernel: &Kernel,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let kernel = kernel.handle.get::<OpenClKernel>();
        require_constants_fit(kernel, arguments)?;
        let local = dispatch.local_size.map(|size| size as usize);
        let global: [usize; 3] = std::array::from_fn(|d| local[d] * dispatch.groups[d] as usize);
        let locked = crate::lock(&kernel.kernel);
        // SAFETY: the caller matches the arguments to the kernel, the lock keeps them set until the
        // launch has copied them, and both sizes have three dimensions.
        unsafe {
            for (index, argument) in (0..).zip(arguments) {
                set_argument(locked.get(), index, argument)?;
            }
            let (global, local) = (global.as_ptr(), local.as_ptr());
            self.0.enqueue_nd_range_kernel(locked.get(), 3, ptr::null(), global, local, &[])?;
        }
        drop(locked);
        Ok(self.0.flush()?)
    }

    unsafe fn copy(&self, from: (&Handle, u64), to: (&Handle, u64), bytes: u64) -> Result<()> {
        let [source, target, bytes] = [from.1, to.1, bytes].map(|number| number as usize);
        let (queue, from, to) = (self.0.get(), raw(from.0), raw(to.0));
        // SAFETY: the caller keeps both ranges valid and free of other users.
        self.start(unsafe {
            enqueue_copy_buffer(queue, from, to, source, target, bytes, 0, ptr::null())
        })
    }

    unsafe fn zero(&self, memory: &Handle, bytes: u64) -> Result<()> {
        let (queue, memory, pattern) = (self.0.get(), raw(memory), ptr::from_ref(&0u32).cast());
        // SAFETY: as for `copy`, and the driver copies the four-byte pattern before it returns.
        self.start(unsafe {
            enqueue_fill_buffer(queue, memory, pattern, 4, 0, bytes as usize, 0, ptr::null())
        })
    }

    fn mark(&self) -> Result<Arc<dyn Marker>> {
        // SAFETY: the list of events is empty, which stands for all earlier commands.
        let event = unsafe { self.0.enqueue_marker_with_wait_list(&[]) }?;
        self.0.flush()?;
        Ok(Arc::new(event))
    }
}

impl Marker for Event {
    fn is_reached(&self) -> Result<bool> {
        match self.command_execution_status()?.0 {
            failure if failure < 0 => Err(ClError(failure).into()),
            status => Ok(status == CL_COMPLETE),
        }
    }

    fn wait(&self) -> Result<()> {
        Ok(Event::wait(self)?)
    }
}

/// # Safety
/// The argument fits the kernel's parameter, and no other thread is using the kernel.
unsafe fn set_argument(kernel: cl_kernel, index: u32, argument: &Argument<'_>) -> Result<()> {
    let memory: cl_mem = match *argument {
        Argument::Buffer { memory, .. } => raw(memory),
        _ => ptr::null_mut(),
    };
    let (size, value) = match *argument {
        Argument::Value(bytes) => (bytes.len(), bytes.as_ptr().cast()),
        Argument::Local(bytes) => (bytes as usize, ptr::null()),
        Argument::Buffer { .. } | Argument::Null => {
            (size_of::<cl_mem>(), (&raw const memory).cast())
        }
    };
    // SAFETY: `value` has `size` bytes, which the driver copies before it returns.
    Ok(unsafe { set_kernel_arg(kernel, index, size, value) }.map_err(ClError)?)
}

/// The driver would only say that it is out of resources.
fn require_constants_fit(kernel: &OpenClKernel, arguments: &[Argument<'_>]) -> Result<()> {
    for (index, name) in &kernel.constant_parameters {
        if let Argument::Buffer { bytes, .. } = arguments[*index]
            && bytes > kernel.constant_limit
        {
            return Err(Error::Driver(format!(
                "`{name}` has {bytes} bytes, and this device's constant memory has {}; declare \
                 it `global const` instead",
                kernel.constant_limit
            )));
        }
    }
    Ok(())
}
