//! From source to a back end: runs the front end, and puts a target's refusal at the user's line.

use ferry_clc::{Compiled, Failure, Sources};
use ferry_ir::passes::Unsupported;
use ferry_ir::{Capabilities, Location, Module};

use crate::backend::Backend;
use crate::cache::DiskCache;
use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::source::{BuildOptions, Files, Source};
use crate::variant::{Checks, add_checks};
use crate::{COMPILER_STACK_BYTES, exit, trace};

/// What [`check`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The names of the kernels.
    pub kernels: Vec<String>,
    /// The compiler's warnings, each ready to print.
    pub warnings: Vec<String>,
    /// The generated code, for reading. Its form may change.
    pub code: String,
}

/// Compiles for a typical device of a back end, with no device or driver needed.
pub fn check(
    target: Backend,
    source: impl Into<Source>,
    options: &BuildOptions,
) -> Result<Checked> {
    let capabilities = target.hal().typical_capabilities().map_err(Error::from_hal)?;
    let emit = |module: &Module| {
        let kernels = module.kernels.iter().map(|kernel| kernel.name.clone()).collect();
        match options.checks {
            Checks::None => Ok((kernels, target.hal().emit(module)?)),
            _ => {
                let (checked, _) = add_checks(module, None)?;
                Ok((kernels, target.hal().emit(&checked)?))
            }
        }
    };
    let ((kernels, code), warnings) =
        compile(target, &capabilities, &source.into(), options, emit)?;
    Ok(Checked { kernels, warnings, code })
}

/// Gives what `back_end` makes of the module, and the warnings.
pub(crate) fn compile<T: Send>(
    target: Backend,
    capabilities: &Capabilities,
    source: &Source,
    options: &BuildOptions,
    back_end: impl FnOnce(&Module) -> ferry_hal::Result<T> + Send,
) -> Result<(T, Vec<String>)> {
    let run = || {
        let Compiled { module, warnings, sources } = front_end(capabilities, source, options)?;
        let built = back_end(&module).map_err(|error| match error {
            ferry_hal::Error::Unsupported(refusal) => render(&refusal, &sources),
            error => Error::from_hal(error),
        })?;
        Ok((built, warnings))
    };
    trace::on_this_thread("compile", &source.name, || on_compiler_stack(run)).map_err(|error| {
        // Only the CPU is tried, since asking a GPU would start its driver.
        let is_particular = error.kind() == ErrorKind::Unsupported && target != Backend::Cpu;
        if is_particular && check(Backend::Cpu, source, options).is_ok() {
            let message =
                format!("{}\nThe device `cpu` can run this.", error.to_string().trim_end());
            return Error::new(ErrorKind::Unsupported, message);
        }
        error
    })
}

/// Gives a module to a device that is open.
pub(crate) fn build_kernels(
    device: &Device,
    module: &Module,
) -> ferry_hal::Result<Vec<ferry_hal::Kernel>> {
    let context =
        device.context().map_err(|error| ferry_hal::Error::DeviceLost(error.to_string()))?;
    let cache = DiskCache::from_environment();
    let kernels = context.pool.with_room(|| context.hal.build(module, &cache))?;
    exit::precede_driver(device);
    Ok(kernels)
}

/// Runs passes or emitters, whatever stack the calling thread has.
pub(crate) fn on_compiler_stack<T: Send>(run: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let ended = ferry_ir::on_stack(COMPILER_STACK_BYTES, run).map_err(Error::no_thread)?;
    ended.map_err(Error::from_panic)?
}

fn front_end(
    capabilities: &Capabilities,
    source: &Source,
    options: &BuildOptions,
) -> Result<Compiled> {
    let Source { name, text } = source;
    let compiled =
        ferry_clc::compile_on_this_thread(name, text, &options.compiler, capabilities, &Files);
    let compiled = compiled.map_err(refusal)?;
    ferry_ir::validate(&compiled.module).map_err(Error::internal)?;
    Ok(compiled)
}

pub(crate) fn refusal(failure: Failure) -> Error {
    match failure.missing_capability() {
        true => Error::new(ErrorKind::Unsupported, failure.to_string()),
        false => Error::new(ErrorKind::Compile, failure.to_string()),
    }
}

fn render(refusal: &Unsupported, sources: &Sources) -> Error {
    let Location { file, line, column } = refusal.location;
    Error::new(ErrorKind::Unsupported, sources.render_at(file, line, column, &refusal.message))
}
