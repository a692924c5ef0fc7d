//! Compiles and loads a module's kernels.

use std::ffi::CString;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction_attribute as Attribute};
use ferry_codegen::c::{self, Dialect, Entry};
use ferry_ir::passes::{Inlining, prepare};
use ferry_ir::{MathMode, Module};

use super::driver::{Context, Owned, check, query};
use super::nvrtc::{Nvrtc, Target};
use crate::limits::Room;
use crate::{Cache, Handle, Kernel, Result};

pub struct Compiler {
    pub context: Context,
    pub nvrtc: &'static Nvrtc,
    pub target: Target,
    /// The most shared memory that a block can ask for.
    pub shared_bytes: u32,
}

pub struct CudaKernel {
    pub function: sys::CUfunction,
    /// The dynamic shared memory that the kernel's own objects take, before its arguments'.
    pub dynamic_bytes: u64,
    _module: Arc<Owned<sys::CUmodule>>,
}

// SAFETY: the driver lets any thread launch a function, and the module keeps it loaded.
unsafe impl Send for CudaKernel {}
// SAFETY: as above.
unsafe impl Sync for CudaKernel {}

impl Compiler {
    pub fn build(&self, module: &Module, cache: &dyn Cache) -> Result<Vec<Kernel>> {
        if module.kernels.is_empty() {
            return Ok(Vec::new());
        }
        let module = prepare(module, Inlining::WhereNeeded)?;
        let printed = c::print(&module, Dialect::Cuda);
        let room = Room { local_bytes: self.shared_bytes.into(), ..Room::CUDA };
        room.admit(&module, &printed.entries)?;
        let options = options(module.math);
        let settings = format!("nvrtc {} {:?} {options:?}", self.nvrtc.version(), self.target);
        let key = [settings.as_bytes(), printed.text.as_bytes()];
        let image = match cache.load(&key) {
            Some(image) => image,
            None => {
                let image = self.nvrtc.compile(&printed.text, self.target, &options)?;
                cache.store(&key, &image);
                image
            }
        };
        // SAFETY: the image is NVRTC's whole output, and `own` gives a place for the result.
        let load = |loaded| unsafe { sys::cuModuleLoadData(loaded, image.as_ptr().cast()) };
        let loaded = Arc::new(self.context.own(load, sys::cuModuleUnload)?);
        let kernels = module.kernels.into_iter().zip(&printed.entries);
        self.context.enter(|| kernels.map(|(k, entry)| self.kernel(&loaded, k, entry)).collect())
    }

    fn kernel(
        &self,
        module: &Arc<Owned<sys::CUmodule>>,
        signature: ferry_ir::Kernel,
        entry: &Entry,
    ) -> Result<Kernel> {
        let symbol = CString::new(&*entry.symbol).expect("an identifier has no NUL");
        // SAFETY: the module is loaded, and `query` gives a place for the result.
        let function =
            query(|f| unsafe { sys::cuModuleGetFunction(f, module.raw, symbol.as_ptr()) })?;
        // SAFETY: likewise.
        let get = |what| query(|value| unsafe { sys::cuFuncGetAttribute(value, what, function) });
        let static_bytes = get(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
        // Without this, a launch may have only 48 KiB.
        let limit = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        let room = self.shared_bytes.cast_signed() - static_bytes;
        // SAFETY: the function is loaded.
        check(unsafe { sys::cuFuncSetAttribute(function, limit, room) })?;
        let dynamic_bytes = entry.dynamic_bytes;
        Ok(Kernel {
            handle: Handle::new(CudaKernel { function, dynamic_bytes, _module: module.clone() }),
            signature,
            local_items: get(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?.cast_unsigned(),
            local_memory_bytes: static_bytes as u64 + dynamic_bytes,
        })
    }
}

fn options(math: MathMode) -> Vec<&'static str> {
    let fast = math.relaxed.then_some("--use_fast_math");
    let unfused = (!math.contract).then_some("--fmad=false");
    [Some("--disable-warnings"), fast, unfused].into_iter().flatten().collect()
}
