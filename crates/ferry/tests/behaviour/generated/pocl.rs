//! PoCL, given the original source: an oracle that shares no code with Ferry.

use std::ptr;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

pub struct Pocl {
    context: Context,
    program: Program,
}

impl Pocl {
    /// `None` where PoCL is not installed.
    pub fn build(source: &str) -> Option<Self> {
        let mut platforms = get_platforms().ok()?.into_iter();
        let platform = platforms.find(|p| p.name().unwrap() == "Portable Computing Language")?;
        let device = Device::new(platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap()[0]);
        let context = Context::from_device(&device).unwrap();
        let program = Program::create_and_build_from_source(&context, source, "-w")
            .unwrap_or_else(|log| panic!("PoCL refuses the program: {log}"));
        Some(Self { context, program })
    }

    /// Launches a kernel on copies of `buffers`, and gives what the last one then holds.
    ///
    /// # Safety
    /// The kernel takes these buffers, and stays inside them.
    pub unsafe fn run(
        &self,
        name: &str,
        items: usize,
        group_items: usize,
        buffers: &[Vec<u32>],
    ) -> Vec<u32> {
        let queue = CommandQueue::create_default(&self.context, 0).unwrap();
        let kernel = Kernel::create(&self.program, name).unwrap();
        let mut result = buffers.last().unwrap().clone();
        // SAFETY: each transfer is of a whole buffer and blocks; the caller vouches for the kernel.
        unsafe {
            let upload = |words: &Vec<u32>| {
                let (context, flags) = (&self.context, CL_MEM_READ_WRITE);
                let mut copy =
                    Buffer::create(context, flags, words.len(), ptr::null_mut()).unwrap();
                queue.enqueue_write_buffer(&mut copy, CL_BLOCKING, 0, words, &[]).unwrap();
                copy
            };
            let copies: Vec<_> = buffers.iter().map(upload).collect();
            let mut launch = ExecuteKernel::new(&kernel);
            for copy in &copies {
                launch.set_arg(copy);
            }
            launch.set_global_work_size(items).set_local_work_size(group_items);
            launch.enqueue_nd_range(&queue).unwrap();
            let last = copies.last().unwrap();
            queue.enqueue_read_buffer(last, CL_BLOCKING, 0, &mut result, &[]).unwrap();
        }
        result
    }
}
