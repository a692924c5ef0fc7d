//! Builds a module's kernels with the driver's compiler.

use std::sync::{Arc, Mutex};

use ferry_codegen::c::{self, Dialect, Entry};
use ferry_ir::passes::{Inlining, prepare};
use ferry_ir::{AddressSpace, Module, ParameterRole, Statement, walk};
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::program::Program;

use super::registers::Origin;
use super::room;
use super::succession::{Succession, Successions};
use crate::{Cache, Error, Handle, Kernel, Result};

pub struct Compiler {
    pub context: Arc<Context>,
    pub device: Device,
    pub dialect: Dialect,
    pub is_pocl: bool,
    /// Names the device and its driver in the cache.
    pub key: String,
    pub successions: Successions,
}

pub struct OpenClKernel {
    /// OpenCL keeps arguments in the kernel, so one launch at a time sets them.
    pub loaded: Mutex<Loaded>,
    /// The position and name of each parameter that points to constant memory.
    pub constant_parameters: Vec<(usize, String)>,
    pub constant_limit: u64,
    pub succession: Option<Arc<Succession>>,
}

pub struct Loaded {
    pub kernel: opencl3::kernel::Kernel,
    /// Only on NVIDIA's driver.
    pub origin: Option<Origin>,
}

pub fn build_from_source(context: &Context, text: &str, options: &str) -> Result<Program> {
    let (mut program, device) =
        (Program::create_from_source(context, text)?, context.default_device());
    if let Err(error) = program.build(&[device], options) {
        let log = program.get_build_log(device).unwrap_or_default();
        return Err(Error::Driver(format!("the OpenCL compiler gave {error}:\n{log}")));
    }
    Ok(program)
}

fn has_checks_and_barriers(module: &Module) -> bool {
    module.kernels.iter().any(|kernel| {
        let is_checked = kernel.parameters.iter().any(|p| p.role == ParameterRole::FaultRecords);
        is_checked && !kernel.masks_extra_items
    })
}

fn has_barrier_in_a_branch(module: &Module) -> bool {
    let mut found = false;
    for (_, function) in module.functions.iter() {
        walk(&function.body, &mut |statement| {
            if matches!(statement, Statement::If { .. } | Statement::Switch { .. }) {
                for arm in statement.blocks() {
                    walk(arm, &mut |inner| found |= matches!(inner, Statement::Barrier(..)));
                }
            }
        });
    }
    found
}

impl Compiler {
    pub fn build(&self, module: &Module, cache: &dyn Cache) -> Result<Vec<Kernel>> {
        if module.kernels.is_empty() {
            return Ok(Vec::new());
        }
        let module = prepare(module, Inlining::WhereNeeded)?;
        let printed = c::print(&module, self.dialect);
        let private_bytes = room::of(&self.device)?.admit(&module, &printed.entries)?;
        let mut options = String::from("-w");
        if module.math.relaxed {
            options += " -cl-fast-relaxed-math";
        }
        // Once such code is optimised, PoCL 3.1 can send every item down the first item's side of
        // a later branch, or run a loop past its end.
        if self.is_pocl && (has_barrier_in_a_branch(&module) || has_checks_and_barriers(&module)) {
            options += " -cl-opt-disable";
        }
        let build = || self.program(&printed.text, &options, cache);
        // Processes that build one program at once can trip over each other in PoCL's own cache.
        let program = build().or_else(|error| if self.is_pocl { build() } else { Err(error) })?;
        let kernels = module.kernels.iter().zip(&printed.entries).zip(private_bytes);
        let text = Arc::<str>::from(&*printed.text);
        let make = |((kernel, entry), private): ((_, &Entry), _)| {
            let origin = (self.dialect == Dialect::NvidiaOpenCl).then(|| Origin {
                context: self.context.clone(),
                text: text.clone(),
                options: options.clone(),
                symbol: entry.symbol.clone(),
                registers: None,
            });
            let loaded = Loaded {
                kernel: opencl3::kernel::Kernel::create(&program, &entry.symbol)?,
                origin,
            };
            self.kernel(loaded, &module, kernel, entry, private)
        };
        kernels.map(make).collect()
    }

    fn program(&self, text: &str, options: &str, cache: &dyn Cache) -> Result<Program> {
        let key = [self.key.as_bytes(), options.as_bytes(), text.as_bytes()];
        let from_binary = |binary: Vec<u8>| {
            Program::create_and_build_from_binary(&self.context, &[&binary], options).ok()
        };
        // A driver may refuse its own earlier binary, and then the entry is made anew.
        if let Some(program) = cache.load(&key).and_then(from_binary) {
            return Ok(program);
        }
        let program = build_from_source(&self.context, text, options)?;
        if let Some(binary) = program.get_binaries()?.first().filter(|binary| !binary.is_empty()) {
            cache.store(&key, binary);
        }
        Ok(program)
    }

    fn kernel(
        &self,
        loaded: Loaded,
        module: &Module,
        signature: &ferry_ir::Kernel,
        entry: &Entry,
        private_bytes: u64,
    ) -> Result<Kernel> {
        let group_bytes = room::group_private_bytes(&self.device)?.unwrap_or(u64::MAX);
        let most_items = match self.dialect {
            // NVIDIA says 256 of every kernel, and `registers.rs` makes room for larger groups.
            Dialect::NvidiaOpenCl => self.device.max_work_group_size()?,
            _ => loaded.kernel.get_work_group_size(self.device.id())?,
        } as u64;
        let local_items = most_items.min(group_bytes / private_bytes.max(1)) as u32;
        let is_constant =
            |ty| matches!(module.types.as_pointer(ty), Some((AddressSpace::Constant, _)));
        let parameters = module.functions[signature.function].parameters.iter().enumerate();
        let constant_parameters = parameters
            .filter(|(_, p)| is_constant(p.ty))
            .map(|(i, p)| (i, p.name.clone()))
            .collect();
        let constant_limit = self.device.max_constant_buffer_size()?;
        let kernel = OpenClKernel {
            succession: self.is_pocl.then(|| self.successions.of(&entry.symbol)),
            loaded: Mutex::new(loaded),
            constant_parameters,
            constant_limit,
        };
        Ok(Kernel {
            handle: Handle::new(kernel),
            signature: signature.clone(),
            local_items,
            local_memory_bytes: entry.local_bytes,
        })
    }
}
