//! The built-in device: kernels as machine code, on all of the host's cores.

mod kernel;
mod memory;
mod stream;
#[cfg(test)]
mod tests;
mod workers;

use std::any::Any;
use std::fmt::Write;
use std::sync::Arc;

use ferry_codegen::cranelift::{self, Host, MAX_GROUP_ITEMS, MAX_LOCAL_BYTES, Program};
use ferry_ir::{Capabilities, Module};
use rayon::prelude::*;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::backend::Adapter;
use crate::device::{Cache, Device, Handle, Kernel, Stream, Urgency};
use crate::error::{Error, Result};
use crate::info::{DeviceInfo, DeviceKind, Identity, Limits};
use crate::transfer::{self, Blank};
use kernel::{CpuKernel, Lanes};
use memory::{Budget, Memory};
use stream::CpuStream;
use workers::Workers;

pub(crate) fn adapters() -> Result<Vec<Adapter>> {
    let host = Arc::new(host()?);
    let (brand, memory_bytes) = machine();
    let buffer_bytes = memory_bytes.unwrap_or(isize::MAX as u64);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let info = DeviceInfo {
        name: brand.unwrap_or_else(|| format!("{} processor", std::env::consts::ARCH)),
        kind: DeviceKind::Cpu,
        driver: format!("Cranelift {}", Host::CRANELIFT_VERSION),
        identity: Identity::default(),
        capabilities: typical_capabilities(),
        limits: Limits {
            memory_bytes,
            buffer_bytes,
            local_memory_bytes: MAX_LOCAL_BYTES,
            compute_units: Some(cores as u32),
            local_size: [MAX_GROUP_ITEMS; 3],
            local_items: MAX_GROUP_ITEMS,
            groups: [i32::MAX as u32; 3],
            total_groups: workers::MAX_GROUPS,
        },
        streams_block: true,
        streams_overlap: true,
        items_per_unit: None,
        groups_make_progress: true,
        sub_group_size: Some(1),
    };
    let open = move || Ok(Box::new(Cpu::new(Arc::clone(&host), cores, buffer_bytes)?) as _);
    Ok(vec![Adapter { info, open: Box::new(open) }])
}

pub(crate) fn typical_capabilities() -> Capabilities {
    cranelift::capabilities()
}

pub(crate) fn emit(module: &Module) -> Result<String> {
    let (host, program) = (host()?, Program::new(module)?);
    let mut text = String::new();
    for kernel in program.kernels() {
        let clif = program.translate(&host, kernel)?.text();
        writeln!(text, "; kernel {}\n{clif}", kernel.name).expect("a string takes any text");
    }
    Ok(text)
}

/// The processor's name and the memory that this process may use, where the system tells them.
fn machine() -> (Option<String>, Option<u64>) {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::nothing().with_ram());
    let Ok(system) = System::new_with_specifics(wanted) else { return (None, None) };
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim().to_owned());
    let allowed = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    let memory_bytes = system.total_memory().min(allowed);
    (brand.filter(|brand| !brand.is_empty()), Some(memory_bytes).filter(|&bytes| bytes != 0))
}

fn host() -> Result<Host> {
    Host::new().map_err(|error| Error::Unavailable(error.to_string()))
}

struct Cpu {
    host: Arc<Host>,
    lanes: Lanes,
    workers: Arc<Workers>,
    budget: Arc<Budget>,
}

impl Cpu {
    fn new(host: Arc<Host>, cores: usize, memory_bytes: u64) -> Result<Self> {
        Ok(Self {
            host,
            lanes: Lanes::from_environment()?,
            workers: Arc::new(Workers::new(cores)?),
            budget: Budget::new(memory_bytes),
        })
    }
}

impl Device for Cpu {
    fn allocate(&self, bytes: u64) -> Result<Handle> {
        Ok(Handle::new(Memory::new(&self.budget, bytes).ok_or(Error::OutOfMemory)?))
    }

    fn address(&self, memory: &Handle) -> Option<u64> {
        Some(memory.get::<Memory>().range(0, 0).expose_provenance() as u64)
    }

    unsafe fn adopt(
        &self,
        address: u64,
        size: u64,
        _owner: Box<dyn Any + Send + Sync>,
    ) -> Option<Handle> {
        Some(Handle::new(Memory::Foreign { address, size, _owner }))
    }

    unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()> {
        // SAFETY: the caller says that nothing else uses the memory.
        transfer::copy(data, unsafe { memory.get::<Memory>().blank(offset, data.len() as u64) });
        Ok(())
    }

    unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut Blank) -> Result<()> {
        // SAFETY: the caller says that nothing writes the memory.
        transfer::copy(unsafe { memory.get::<Memory>().bytes(offset, data.len() as u64) }, data);
        Ok(())
    }

    fn build(&self, module: &Module, cache: &dyn Cache) -> Result<Vec<Kernel>> {
        let program = Arc::new(Program::new(module)?);
        let build = |(index, signature): (usize, &ferry_ir::Kernel)| {
            let kernel = CpuKernel::new(&self.host, &program, index, self.lanes, cache)?;
            Ok(Kernel {
                signature: signature.clone(),
                local_items: kernel.single.max_group_items(),
                local_memory_bytes: kernel.single.local_memory_bytes(),
                handle: Handle::new(kernel),
            })
        };
        let kernels = program.kernels();
        if kernels.len() <= 1 {
            return kernels.iter().enumerate().map(build).collect();
        }
        // Threads of its own, since a long launch may be holding every worker.
        let pool = workers::pool("ferry-cpu-build", self.workers.cores().min(kernels.len()))?;
        let built: Vec<_> = pool.install(|| kernels.par_iter().enumerate().map(build).collect());
        built.into_iter().collect()
    }

    fn create_stream(&self, _: Urgency) -> Result<Box<dyn Stream>> {
        Ok(Box::new(CpuStream::new(Arc::clone(&self.workers))))
    }
}
