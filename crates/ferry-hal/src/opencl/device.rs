//! An open OpenCL device, and its memory.

use std::ptr;
use std::sync::Arc;

use ferry_codegen::c::Dialect;
use ferry_ir::Module;
use opencl3::context::Context;
use opencl3::error_codes::{CL_INVALID_BUFFER_SIZE, CL_OUT_OF_RESOURCES, ClError};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_mem};

use super::link::{OpenClLink, enqueue};
use super::mailbox::Mailbox;
use super::program::Compiler;
use super::queues::Queues;
use super::stream::OpenClStream;
use crate::transfer::{Blank, Direction, HostMemory, Move, Staged};
use crate::{Cache, Device, DeviceKind, Error, Handle, Kernel, Result, Stream, Urgency};

pub struct OpenClDevice {
    compiler: Compiler,
    transfers: Staged<OpenClLink>,
}

impl OpenClDevice {
    pub fn open(
        device: opencl3::device::Device,
        kind: DeviceKind,
        dialect: Dialect,
        is_pocl: bool,
        key: String,
    ) -> Result<Self> {
        let context = Arc::new(Context::from_device(&device)?);
        let link = OpenClLink::new(Arc::clone(&context))?;
        let transfers = Staged::new(link, kind == DeviceKind::DiscreteGpu)?;
        let successions = Default::default();
        let compiler = Compiler { context, device, dialect, is_pocl, key, successions };
        Ok(Self { compiler, transfers })
    }
}

pub fn raw(memory: &Handle) -> cl_mem {
    mailbox(memory).map_or(memory, |mailbox| &mailbox.on_device).get::<Buffer<u8>>().get()
}

pub fn mailbox(memory: &Handle) -> Option<&Arc<Mailbox>> {
    memory.try_get()
}

pub fn allocation_error(error: ClError) -> Error {
    match error {
        ClError(CL_OUT_OF_RESOURCES | CL_INVALID_BUFFER_SIZE) => Error::OutOfMemory,
        error => error.into(),
    }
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
            let (mut zeros, direction) = ([0; 16], Direction::ToDevice);
            let (host, bytes) = (zeros.as_mut_ptr(), zeros.len());
            let touch = Move { direction, memory: &memory, offset: 0, host, bytes };
            // SAFETY: nobody else has the memory yet, it has at least 16 bytes, and the call blocks.
            unsafe { enqueue(self.transfers.small_channel(), touch, CL_BLOCKING) }?.wait()?;
            Ok(memory)
        });
        touched.map_err(allocation_error)
    }

    fn allocate_mailbox(&self, bytes: u64) -> Result<Handle> {
        let (on_device, on_host) = (self.allocate(bytes)?, self.transfers.pin(bytes as usize)?);
        Ok(Handle::new(Arc::new(Mailbox::new(on_device, on_host, bytes as usize))))
    }

    fn allocate_pinned(&self, bytes: usize) -> Option<Result<HostMemory>> {
        Some(self.transfers.pin(bytes))
    }

    unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()> {
        // SAFETY: the conditions are the same.
        unsafe { self.transfers.write(memory, offset, data) }
    }

    unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut Blank) -> Result<()> {
        // SAFETY: the conditions are the same.
        if mailbox(memory).is_some_and(|mailbox| unsafe { mailbox.read_copy(offset, data) }) {
            return Ok(());
        }
        // SAFETY: the conditions are the same.
        unsafe { self.transfers.read(memory, offset, data) }
    }

    fn build(&self, module: &Module, cache: &dyn Cache) -> Result<Vec<Kernel>> {
        self.compiler.build(module, cache)
    }

    fn create_stream(&self, urgency: Urgency) -> Result<Box<dyn Stream>> {
        let Compiler { context, dialect, .. } = &self.compiler;
        let queues = Queues::new(context, urgency, *dialect == Dialect::NvidiaOpenCl)?;
        Ok(Box::new(OpenClStream(queues.into())))
    }
}
