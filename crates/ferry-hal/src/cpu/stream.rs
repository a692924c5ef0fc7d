//! A stream that does each piece of work before it returns.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use ferry_codegen::cranelift::{self, DivergentBarrier};
use ferry_ir::Location;

use super::kernel::CpuKernel;
use super::memory::Memory;
use super::workers::{Failure, Workers};
use crate::device::{Argument, Dispatch, Handle, Kernel, Marker, Stream};
use crate::error::{Error, Result};
use crate::transfer;

pub(super) struct CpuStream {
    workers: Arc<Workers>,
    /// Held during each piece of work, so that `finish` on another thread can wait for it.
    busy: Mutex<()>,
}

impl CpuStream {
    pub fn new(workers: Arc<Workers>) -> Self {
        Self { workers, busy: Mutex::new(()) }
    }

    fn occupy(&self) -> MutexGuard<'_, ()> {
        crate::lock(&self.busy)
    }
}

impl Stream for CpuStream {
    unsafe fn launch(
        &self,
        kernel: &Kernel,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        let _busy = self.occupy();
        let kernel: &CpuKernel = kernel.handle.get();
        let code = kernel.code_for(dispatch.local_size[0])?;
        let arguments = arguments.iter().map(|argument| match *argument {
            Argument::Value(bytes) => cranelift::Argument::Value(bytes),
            Argument::Buffer { memory, bytes } => {
                cranelift::Argument::Pointer(memory.get::<Memory>().range(0, bytes))
            }
            Argument::Null => cranelift::Argument::Pointer(std::ptr::null_mut()),
            Argument::Local(bytes) => cranelift::Argument::Local(bytes),
        });
        let launch =
            kernel.single.launch(dispatch.local_size, arguments).ok_or(Error::OutOfMemory)?;
        // SAFETY: the buffers are borrowed until this returns, and the caller answers for the
        // kernel.
        unsafe { self.workers.run(code, launch, dispatch.groups) }.map_err(
            |failure| match failure {
                Failure::OutOfMemory => Error::OutOfMemory,
                Failure::Divergent(divergence) => {
                    Error::Fault(describe(divergence, kernel.files()))
                }
            },
        )
    }

    unsafe fn copy(&self, from: (&Handle, u64), to: (&Handle, u64), bytes: u64) -> Result<()> {
        let _busy = self.occupy();
        let (source, target) = (from.0.get::<Memory>(), to.0.get::<Memory>());
        // SAFETY: the ranges lie in two different memories, which the caller says are free to use.
        unsafe { transfer::copy(source.bytes(from.1, bytes), target.blank(to.1, bytes)) };
        Ok(())
    }

    unsafe fn zero(&self, memory: &Handle, bytes: Range<u64>) -> Result<()> {
        let _busy = self.occupy();
        // SAFETY: the caller says that nothing else uses the memory.
        transfer::zero(unsafe {
            memory.get::<Memory>().blank(bytes.start, bytes.end - bytes.start)
        });
        Ok(())
    }

    fn mark(&self) -> Result<Arc<dyn Marker>> {
        drop(self.occupy());
        Ok(Arc::new(crate::device::Reached))
    }
}

fn describe(DivergentBarrier(items): DivergentBarrier, files: &[String]) -> String {
    let [first, second] = items.map(|([x, y, z], barrier)| {
        let place = |Location { file, line, .. }| match files.get(file as usize) {
            Some(file) if line != 0 => format!("waits at {file}:{line}"),
            _ => "waits at a barrier".to_owned(),
        };
        format!("local id ({x}, {y}, {z}) {}", barrier.map_or("has returned".to_owned(), place))
    });
    format!("only some items of a work-group reach a barrier: {first}, and {second}")
}
