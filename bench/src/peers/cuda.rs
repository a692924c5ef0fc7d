//! Hand-written CUDA, built by nvcc and launched by the driver's own calls.

use std::ffi::{CString, c_void};
use std::process::Command;
use std::ptr;
use std::sync::OnceLock;

use cudarc::driver::{CudaContext, result, sys};
use ferry::Device;

use crate::Result;
use crate::contender::Contender;
use crate::workloads::{Input, Workload};

pub struct Cuda {
    function: sys::CUfunction,
    stream: sys::CUstream,
    groups: [u32; 2],
    local: [u32; 2],
    inputs: Vec<Input<Memory>>,
}

struct Memory {
    address: sys::CUdeviceptr,
    words: usize,
}

impl Cuda {
    pub fn new(device: &Device, workload: &Workload) -> Result<Self> {
        let ordinal = device.id().trim_start_matches("cuda:").parse()?;
        // This is the primary context, which Ferry keeps alive.
        CudaContext::new(ordinal)?.bind_to_thread()?;
        static CUBIN: OnceLock<std::result::Result<Vec<u8>, String>> = OnceLock::new();
        let cubin = CUBIN.get_or_init(|| run_nvcc().map_err(|e| format!("nvcc: {e}"))).as_deref();
        let (cubin, name) = (cubin.map_err(String::clone)?, CString::new(workload.name)?);
        // SAFETY: the image is nvcc's whole output, and the module is never unloaded.
        let function = unsafe {
            result::module::get_function(result::module::load_data(cubin.as_ptr().cast())?, name)
        }?;
        Ok(Self {
            function,
            stream: result::stream::create(result::stream::StreamKind::NonBlocking)?,
            groups: [0, 1].map(|d| (workload.global[d] / workload.local[d]) as u32),
            local: workload.local.map(|size| size as u32),
            inputs: workload.upload(Memory::new)?,
        })
    }
}

fn run_nvcc() -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let (source, cubin) = (folder.path().join("kernels.cu"), folder.path().join("kernels.cubin"));
    std::fs::write(&source, include_str!("../../peers/kernels.cu"))?;
    let mut nvcc = Command::new("nvcc");
    let status =
        nvcc.args(["-O3", "-arch=native", "-cubin", "-o"]).args([&cubin, &source]).status()?;
    if !status.success() {
        return Err(status.to_string().into());
    }
    Ok(std::fs::read(cubin)?)
}

impl Contender for Cuda {
    fn run(&self, launches: u32) -> Result<()> {
        let pointer = |input: &Input<Memory>| match input {
            Input::Scalar(bits) => ptr::from_ref(bits).cast_mut().cast(),
            Input::Buffer(memory) => ptr::from_ref(&memory.address).cast_mut().cast(),
        };
        let mut arguments: Vec<*mut c_void> = self.inputs.iter().map(pointer).collect();
        let ([gx, gy], [lx, ly]) = (self.groups, self.local);
        // SAFETY: each kernel takes its workload's inputs, and stays inside them.
        unsafe {
            for _ in 0..launches {
                let (groups, local) = ((gx, gy, 1), (lx, ly, 1));
                result::launch_kernel(
                    self.function,
                    groups,
                    local,
                    0,
                    self.stream,
                    &mut arguments,
                )?;
            }
            Ok(result::stream::synchronize(self.stream)?)
        }
    }

    fn output(&self) -> Result<Vec<u32>> {
        let memory = Input::output(&self.inputs);
        let mut words = vec![0; memory.words];
        // SAFETY: the sizes are equal, and `run` has waited.
        unsafe { result::memcpy_dtoh_sync(&mut words, memory.address) }?;
        Ok(words)
    }
}

impl Memory {
    fn new(words: &[u32]) -> Result<Self> {
        // SAFETY: the copy fills exactly what was allocated.
        unsafe {
            let memory =
                Self { address: result::malloc_sync(4 * words.len())?, words: words.len() };
            result::memcpy_htod_sync(memory.address, words)?;
            // A copy from ordinary memory can return before it has arrived.
            result::ctx::synchronize()?;
            Ok(memory)
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and every launch has been waited for.
        _ = unsafe { result::free_sync(self.address) };
    }
}
