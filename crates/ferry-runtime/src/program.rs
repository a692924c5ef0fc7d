//! Compiled programs and their kernels.

use std::fmt;
use std::sync::{Arc, OnceLock};

use ferry_ir::passes::views::taking_views;
use ferry_ir::{Module, PrintFormat};

use crate::argument::{Arg, Bound};
use crate::compile::{compile, on_compiler_stack};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::grid::Grid;
use crate::parameter::Parameter;
use crate::process::ParentOwned;
use crate::source::{BuildOptions, Source};
use crate::variant::{Checks, Variants};
use crate::{launch, trace};

/// OpenCL C source, compiled for one device.
#[derive(Clone, Debug)]
pub struct Program {
    kernels: Arc<[Kernel]>,
    warnings: Arc<[String]>,
}

/// A function that can be launched. It holds no arguments, so threads can share it, and it does
/// not need its [`Program`] to stay alive.
#[derive(Clone)]
pub struct Kernel(Arc<ParentOwned<Inner>>);

struct Inner {
    variants: Variants,
    /// For launches with a buffer that starts inside its memory, built at the first of them.
    for_views: OnceLock<Variants>,
    parameters: Vec<Parameter>,
    module: Arc<Module>,
    /// Its place among the module's kernels.
    index: usize,
    checks: Checks,
}

impl Program {
    /// Compiles with the default options.
    pub fn build(device: &Device, source: impl Into<Source>) -> Result<Self> {
        Self::build_with(device, source, &BuildOptions::default())
    }

    /// Compiles with the given options.
    pub fn build_with(
        device: &Device,
        source: impl Into<Source>,
        options: &BuildOptions,
    ) -> Result<Self> {
        // A device that cannot be opened is reported before any compile error.
        device.context()?;
        let build = |module: &Module| {
            let source = Arc::new(module.clone());
            let kernel = |(index, variants)| {
                Kernel(Arc::new(ParentOwned::new(Inner {
                    variants,
                    for_views: OnceLock::new(),
                    parameters: Parameter::all_of(module, &module.kernels[index]),
                    module: source.clone(),
                    index,
                    checks: options.checks.clone(),
                })))
            };
            let built = Variants::build(device, module, &options.checks)?;
            Ok(built.into_iter().enumerate().map(kernel).collect())
        };
        let capabilities = &device.info().capabilities;
        let (kernels, warnings) =
            compile(device.backend(), capabilities, &source.into(), options, build)?;
        Ok(Self { kernels, warnings: warnings.into() })
    }

    /// The kernel with this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        self.kernels.iter().find(|kernel| kernel.name() == name).cloned().ok_or_else(|| {
            let names: Vec<_> = self.kernels.iter().map(Kernel::name).collect();
            let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Error::invalid(format!("there is no kernel `{name}`; the program has {names}"))
        })
    }

    /// Its kernels, in the order of the source.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The compiler's warnings, each ready to print.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Kernel {
    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.compiled().signature.name
    }

    /// What a launch must supply, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// The device that it was compiled for.
    pub fn device(&self) -> &Device {
        &self.0.variants.general.device
    }

    /// The most work-items that one of its groups can have.
    pub fn max_local_items(&self) -> u32 {
        self.compiled().local_items
    }

    /// [`Queue::launch`](crate::Queue::launch) on the device's default queue.
    pub fn launch(&self, grid: impl Into<Grid>, args: &[Arg<'_>]) -> Result<Event> {
        launch::submit(&self.device().context()?.default_queue.timeline, self, &grid.into(), args)
    }

    pub(crate) fn compiled(&self) -> &ferry_hal::Kernel {
        &self.0.variants.general.compiled
    }

    pub(crate) fn print_formats(&self) -> &[PrintFormat] {
        &self.0.module.print_formats
    }

    /// The builds that can take these arguments.
    pub(crate) fn variants(&self, arguments: &[Bound<'_>]) -> Result<&Variants> {
        let Inner { variants, for_views, module, index, checks, .. } = &**self.0;
        if arguments.iter().all(|argument| argument.view_start() == 0) {
            return Ok(variants);
        }
        if let Some(built) = for_views.get() {
            return Ok(built);
        }
        let build = || Variants::build(self.device(), &taking_views(module, *index), checks);
        let built = trace::on_this_thread("compile", self.name(), || {
            on_compiler_stack(|| build().map_err(Error::from_hal))
        })?
        .remove(0);
        Ok(for_views.get_or_init(|| built))
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters().iter().map(Parameter::to_string).collect();
        write!(f, "kernel {}({}) on {}", self.name(), parameters.join(", "), self.device().id())
    }
}
