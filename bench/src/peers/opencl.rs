//! The original source, given straight to the OpenCL driver.

use std::ptr;
use std::time::Instant;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use crate::Result;
use crate::contender::Contender;
use crate::workloads::{Input, Workload};

pub struct OpenCl {
    pub build_seconds: f64,
    queue: CommandQueue,
    kernel: Kernel,
    global: [usize; 2],
    local: [usize; 2],
    inputs: Vec<Input<Buffer<u32>>>,
    _context: Context,
}

impl OpenCl {
    pub fn new(device: &ferry::Device, workload: &Workload) -> Result<Self> {
        let is_it = |found: &Device| found.name().is_ok_and(|name| name.trim() == device.name());
        let found = get_all_devices(CL_DEVICE_TYPE_ALL)?.into_iter().map(Device::new).find(is_it);
        let context = Context::from_device(&found.ok_or("OpenCL lacks Ferry's device")?)?;
        let queue = CommandQueue::create_default(&context, 0)?;
        let start = Instant::now();
        let program = Program::create_and_build_from_source(&context, workload.source, "")?;
        let kernel = Kernel::create(&program, workload.name)?;
        let build_seconds = start.elapsed().as_secs_f64();
        // SAFETY: no host pointer is given, and the write fills the buffer and blocks.
        let inputs = workload.upload(|words| unsafe {
            let mut buffer =
                Buffer::create(&context, CL_MEM_READ_WRITE, words.len(), ptr::null_mut())?;
            queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, words, &[])?;
            Ok(buffer)
        })?;
        for (index, input) in (0..).zip(&inputs) {
            // SAFETY: each kernel takes its workload's inputs.
            unsafe {
                match input {
                    Input::Scalar(bits) => kernel.set_arg(index, bits),
                    Input::Buffer(buffer) => kernel.set_arg(index, &buffer.get()),
                }
            }?;
        }
        let Workload { global, local, .. } = *workload;
        Ok(Self { build_seconds, queue, kernel, global, local, inputs, _context: context })
    }
}

impl Contender for OpenCl {
    fn run(&self, launches: u32) -> Result<()> {
        let (kernel, global, local) =
            (self.kernel.get(), self.global.as_ptr(), self.local.as_ptr());
        for _ in 0..launches {
            // SAFETY: the arguments are set, and the kernel stays inside them.
            unsafe {
                self.queue.enqueue_nd_range_kernel(kernel, 2, ptr::null(), global, local, &[])
            }?;
        }
        Ok(self.queue.finish()?)
    }

    fn output(&self) -> Result<Vec<u32>> {
        let buffer = Input::output(&self.inputs);
        let mut words = vec![0; buffer.size()? / 4];
        // SAFETY: the sizes are equal, and the read blocks.
        unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut words, &[]) }?;
        Ok(words)
    }
}
