//! Compiled programs and their kernels.

use std::fmt;
use std::sync::Arc;

use ferry_ir::passes::bounds::{FaultTable, LaunchFacts};
use ferry_ir::{Module, PrintFormat};

use crate::argument::Arg;
use crate::compile::{build_kernels, compile};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::grid::Grid;
use crate::launch;
use crate::parameter::Parameter;
use crate::process::ParentOwned;
use crate::source::{BuildOptions, Source};
use crate::variant::{Trimmer, Variant, add_checks};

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
    /// Safe for every launch.
    general: Arc<Variant>,
    /// `None` if there are no checks to drop.
    trimmer: Option<Trimmer>,
    parameters: Vec<Parameter>,
    print_formats: Arc<[PrintFormat]>,
    files: Arc<[String]>,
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
            let (checked, checks) = match options.unchecked {
                true => (None, Vec::new()),
                false => add_checks(module).map(|(checked, checks)| (Some(checked), checks))?,
            };
            let compiled = build_kernels(device, checked.as_ref().unwrap_or(module))?;
            let (print_formats, files): (Arc<[_]>, Arc<[_]>) =
                (module.print_formats.clone().into(), module.files.clone().into());
            let mut checks = checks.into_iter();
            let kernel = |(compiled, declared)| {
                let (faults, trimmer): (Option<FaultTable>, _) = checks.next().unzip();
                let faults = faults.unwrap_or_default();
                Kernel(Arc::new(ParentOwned::new(Inner {
                    trimmer: trimmer.filter(|_| !faults.sites.is_empty()),
                    general: Arc::new(Variant { device: device.clone(), compiled, faults }),
                    parameters: Parameter::all_of(module, declared),
                    print_formats: print_formats.clone(),
                    files: files.clone(),
                })))
            };
            Ok(compiled.into_iter().zip(&module.kernels).map(kernel).collect())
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
        &self.0.general.device
    }

    /// The most work-items that one of its groups can have.
    pub fn max_local_items(&self) -> u32 {
        self.compiled().local_items
    }

    /// [`Queue::launch`](crate::Queue::launch) on the device's default queue.
    pub fn launch(&self, grid: impl Into<Grid>, args: &[Arg<'_>]) -> Result<Event> {
        launch::submit(&self.device().context()?.default_timeline, self, &grid.into(), args)
    }

    pub(crate) fn compiled(&self) -> &ferry_hal::Kernel {
        &self.0.general.compiled
    }

    pub(crate) fn print_formats(&self) -> &[PrintFormat] {
        &self.0.print_formats
    }

    /// The names that locations count.
    pub(crate) fn files(&self) -> &[String] {
        &self.0.files
    }

    /// The code to run for a launch of this many items, in groups of `local_items`.
    pub(crate) fn variant(
        &self,
        items: u64,
        local_items: u32,
        facts: impl FnOnce() -> LaunchFacts,
    ) -> Result<Arc<Variant>> {
        let (device, Inner { general, trimmer, .. }) = (self.device(), &**self.0);
        let lean = trimmer.as_ref().map(|trimmer| trimmer.variant(device, items, facts));
        // With fewer checks a compiler may unroll further, and so use more registers.
        let fits = |lean: &Arc<Variant>| lean.compiled.local_items >= local_items;
        Ok(lean.transpose()?.flatten().filter(fits).unwrap_or_else(|| general.clone()))
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters().iter().map(Parameter::to_string).collect();
        write!(f, "kernel {}({}) on {}", self.name(), parameters.join(", "), self.device().id())
    }
}
