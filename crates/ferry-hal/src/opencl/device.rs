//! An open OpenCL device, and its memory.

use std::ptr;

use ferry_codegen::c::Dialect;
use ferry_ir::Module;
use opencl3::command_queue::{CommandQueue, enqueue_write_buffer};
use opencl3::context::Context;
use opencl3::error_codes::{CL_INVALID_BUFFER_SIZE, CL_OUT_OF_RESOURCES, ClError};
use opencl3::event::Event;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};

use super::program::Compiler;
use super::stream::OpenClStream;
use crate::{Cache, Device, Error, Handle, Kernel, Result, Stream};

pub struct OpenClDevice {
    compiler: Compiler,
    /// Transfers have a queue of their own, so that they do not wait for unrelated kernels.
    transfers: CommandQueue,
}

impl OpenClDevice {
    pub fn open(
        device: opencl3::device::Device,
        dialect: Dialect,
        is_pocl: bool,
        key: String,
    ) -> Result<Self> {
        let context = Context::from_device(&device)?;
        let transfers = CommandQueue::create_default(&context, 0)?;
        Ok(Self { compiler: Compiler { context, device, dialect, is_pocl, key }, transfers })
    }

    /// # Safety
    /// As for [`Device::write`].
    unsafe fn upload(&self, memory: &Handle, offset: u64, data: &[u8]) -> opencl3::Result<()> {
        let (queue, to, from) = (self.transfers.get(), raw(memory), data.as_ptr().cast());
        // SAFETY: the call blocks while `data` is borrowed, and the caller keeps the range valid.
        let written = unsafe {
            enqueue_write_buffer(
                queue,
                to,
                CL_BLOCKING,
                offset as usize,
                data.len(),
                from,
                0,
                ptr::null(),
            )
        };
        // A blocking write may return before other queues can see it.
        Event::new(written?).wait()
    }
}

pub fn raw(memory: &Handle) -> cl_mem {
    memory.get::<Buffer<u8>>().get()
}

impl Device for OpenClDevice {
    fn allocate(&self, bytes: u64) -> Result<Handle> {
        let size = usize::try_from(bytes).map_err(|_| Error::OutOfMemory)?;
        let context = &self.compiler.context;
        // SAFETY: no host pointer is given.
        let buffer =
            unsafe { Buffer::<u8>::create(context, CL_MEM_READ_WRITE, size, ptr::null_mut()) };
        // Drivers allocate at first use, which is too late to empty the pool and try again.
        let touched = buffer.map(Handle::new).and_then(|memory| {
            // SAFETY: nobody else has the memory yet, and it has at least 16 bytes.
            unsafe { self.upload(&memory, 0, &[0; 16]) }.map(|()| memory)
        });
        touched.map_err(|error| match error {
            ClError(CL_OUT_OF_RESOURCES | CL_INVALID_BUFFER_SIZE) => Error::OutOfMemory,
            error => error.into(),
        })
    }

    unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()> {
        // SAFETY: the conditions are the same.
        Ok(unsafe { self.upload(memory, offset, data) }?)
    }

    unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut [u8]) -> Result<()> {
        let buffer = memory.get::<Buffer<u8>>();
        // SAFETY: the call blocks while `data` is borrowed, and the caller keeps the range valid.
        unsafe {
            self.transfers.enqueue_read_buffer(buffer, CL_BLOCKING, offset as usize, data, &[])
        }?;
        Ok(())
    }

    fn build(&self, module: &Module, cache: &dyn Cache) -> Result<Vec<Kernel>> {
        self.compiler.build(module, cache)
    }

    fn create_stream(&self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(OpenClStream(CommandQueue::create_default(&self.compiler.context, 0)?)))
    }
}
