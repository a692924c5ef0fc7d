//! Compiled programs and their kernels.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use ferry_ir::{Module, PrintFormat};

use crate::argument::Arg;
use crate::cache::DiskCache;
use crate::compile::compile;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::grid::Grid;
use crate::launch;
use crate::parameter::Parameter;
use crate::source::{BuildOptions, Source};

/// OpenCL C source, compiled for one device.
#[derive(Clone, Debug)]
pub struct Program {
    kernels: Arc<[Kernel]>,
    warnings: Arc<[String]>,
}

/// A function that can be launched. It holds no arguments, so threads can share it, and it does
/// not need its [`Program`] to stay alive.
#[derive(Clone)]
pub struct Kernel(Arc<Inner>);

struct Inner {
    device: Device,
    compiled: ferry_hal::Kernel,
    parameters: Vec<Parameter>,
    print_formats: Vec<PrintFormat>,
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
        let hal = &device.context()?.hal;
        let build = |module: &Module| {
            let compiled = hal.build(module, &DiskCache::from_environment())?;
            let kernel = |(compiled, declared)| {
                let parameters = Parameter::all_of(module, declared);
                let (device, print_formats) = (device.clone(), module.print_formats.clone());
                Kernel(Arc::new(Inner { device, compiled, parameters, print_formats }))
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
        &self.0.compiled.signature.name
    }

    /// What a launch must supply, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// The device that it was compiled for.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The most work-items that one of its groups can have.
    pub fn max_local_items(&self) -> u32 {
        self.0.compiled.local_items
    }

    /// [`Queue::launch`](crate::Queue::launch) on the device's default queue.
    pub fn launch(&self, grid: impl Into<Grid>, args: &[Arg<'_>]) -> Result<Event> {
        launch::submit(&self.device().context()?.default_timeline, self, &grid.into(), args)
    }

    pub(crate) fn compiled(&self) -> &ferry_hal::Kernel {
        &self.0.compiled
    }

    pub(crate) fn print_formats(&self) -> &[PrintFormat] {
        &self.0.print_formats
    }

    pub(crate) fn shared(&self) -> Arc<dyn Any + Send + Sync> {
        self.0.clone()
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters().iter().map(Parameter::to_string).collect();
        write!(f, "kernel {}({}) on {}", self.name(), parameters.join(", "), self.device().id())
    }
}
