//! OpenCL's command queues and events.

use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex};

use opencl3::command_queue::{CommandQueue, enqueue_copy_buffer, enqueue_fill_buffer};
use opencl3::error_codes::{
    CL_OUT_OF_RESOURCES, CL_SUCCESS, ClError, DLOPEN_FUNCTION_NOT_AVAILABLE,
};
use opencl3::event::Event;
use opencl3::kernel::set_kernel_arg;
use opencl3::types::{cl_event, cl_kernel, cl_mem};

use super::device::raw;
use super::program::{Loaded, OpenClKernel};
use super::queues::Queues;
use crate::{Argument, Dispatch, Error, Handle, Kernel, Marker, Result, Stream, lock};

pub struct OpenClStream(pub Mutex<Queues>);

fn own(enqueued: std::result::Result<cl_event, i32>) -> Result<Option<Event>> {
    Ok(Some(Event::new(enqueued.map_err(ClError)?)))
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
        let mut queues = lock(&self.0);
        queues.for_command()?;
        for argument in arguments {
            if let Argument::Buffer { memory, .. } = argument {
                queues.will_write(memory);
            }
        }
        let wants_event = queues.wants_event() || kernel.succession.is_some();
        let (queue, mut locked) = (queues.for_command()?, lock(&kernel.loaded));
        let Loaded { kernel: loaded, origin } = &mut *locked;
        let mut enqueue = |after: &[cl_event]| loop {
            // SAFETY: the caller matches the arguments to the kernel, and the lock keeps them set
            // until the launch has copied them.
            let outcome = unsafe {
                for (index, argument) in (0..).zip(arguments) {
                    set_argument(loaded.get(), index, argument)?;
                }
                enqueue_kernel(queue, loaded.get(), dispatch, after, wants_event)
            };
            if let (Err(ClError(CL_OUT_OF_RESOURCES)), Some(origin)) = (&outcome, &mut *origin)
                && let Some(leaner) = origin.rebuild_for(dispatch.local_size.iter().product())?
            {
                *loaded = leaner;
                continue;
            }
            return Ok(outcome?);
        };
        let event = match &kernel.succession {
            Some(succession) => succession.add(enqueue),
            None => enqueue(&[]),
        }?;
        drop(locked);
        queues.start(event)
    }

    unsafe fn copy(&self, from: (&Handle, u64), to: (&Handle, u64), bytes: u64) -> Result<()> {
        let [source, target, bytes] = [from.1, to.1, bytes].map(|number| number as usize);
        let mut queues = lock(&self.0);
        let (queue, from, to) = (queues.for_command()?.get(), raw(from.0), raw(to.0));
        // SAFETY: the caller keeps both ranges valid and free of other users.
        queues.start(own(unsafe {
            enqueue_copy_buffer(queue, from, to, source, target, bytes, 0, ptr::null())
        })?)
    }

    unsafe fn zero(&self, memory: &Handle, bytes: Range<u64>) -> Result<()> {
        let mut queues = lock(&self.0);
        let queue = queues.for_command()?.get();
        queues.will_write(memory);
        let (memory, pattern) = (raw(memory), ptr::from_ref(&0u32).cast());
        let (start, count) = (bytes.start as usize, (bytes.end - bytes.start) as usize);
        // SAFETY: as for `copy`, and the driver copies the four-byte pattern before it returns.
        queues.start(own(unsafe {
            enqueue_fill_buffer(queue, memory, pattern, 4, start, count, 0, ptr::null())
        })?)
    }

    fn mark(&self) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(lock(&self.0).mark()?))
    }

    fn start_timer(&self) -> Result<()> {
        lock(&self.0).start_timer();
        Ok(())
    }

    fn stop_timer(&self) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(lock(&self.0).stop_timer()?))
    }
}

/// The wrappers of opencl3 always ask for an event.
///
/// # Safety
/// The kernel's arguments are set, and it stays inside them.
unsafe fn enqueue_kernel(
    queue: &CommandQueue,
    kernel: cl_kernel,
    Dispatch { groups, local_size }: Dispatch,
    after: &[cl_event],
    wants_event: bool,
) -> opencl3::Result<Option<Event>> {
    let local = local_size.map(|size| size as usize);
    let global: [usize; 3] = std::array::from_fn(|d| local[d] * groups[d] as usize);
    let (mut event, count) = (ptr::null_mut(), after.len() as u32);
    let place = if wants_event { &raw mut event } else { ptr::null_mut() };
    let after = if count > 0 { after.as_ptr() } else { ptr::null() };
    let (queue, offset, global, local) =
        (queue.get(), ptr::null(), global.as_ptr(), local.as_ptr());
    let status = cl3::load_library().as_ref().ok().and_then(|driver| {
        driver.clEnqueueNDRangeKernel(queue, kernel, 3, offset, global, local, count, after, place)
    });
    match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
        CL_SUCCESS => Ok(wants_event.then(|| Event::new(event))),
        failure => Err(ClError(failure)),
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
