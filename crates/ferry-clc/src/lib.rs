//! Internal to Ferry: the OpenCL C front end.
//!
//! [`compile`] takes a program through `preprocess` (tokens), `syntax` (a tree as written),
//! `check` (the `typed` tree) and `lower` (IR). `builtins` holds the built-in functions. Nothing
//! here knows a target beyond its [`Capabilities`], or reads a file.

mod analysis;
mod builtins;
mod check;
mod describe;
mod diagnostic;
mod error;
mod formula;
mod lexer;
mod limits;
mod lower;
mod options;
mod predefined;
pub mod preprocess;
mod scopes;
mod source;
mod syntax;
pub mod token;
mod typed;
mod types;

use std::panic;

use ferry_ir::{Capabilities, MathMode, Module};

use self::analysis::Analysis;
pub use self::describe::{Description, describe};
use self::diagnostic::{Diagnostic, Severity};
use self::error::Error;
pub use self::error::Failure;
pub use self::formula::{Formula, check_formula};
pub use self::options::{Define, Harness, Options, OptionsError, Standard};
pub use self::preprocess::{IncludeResolver, NoIncludes};
use self::source::Span;
pub use self::source::{MAX_SOURCE_BYTES, Sources};

/// Enough for the deepest program within the limits, in an unoptimised build. Only the pages that
/// a program needs are ever touched.
pub const STACK_BYTES: usize = 64 << 20;

/// A program that compiled.
#[derive(Debug)]
pub struct Compiled {
    pub module: Module,
    /// Each rendered with its source line.
    pub warnings: Vec<String>,
    /// For showing the line of a fault that is found later.
    pub sources: Sources,
}

/// Compiles OpenCL C for a device with these capabilities. `name` is the file name in messages.
///
/// The work is done on a thread of its own, so the caller's stack may be small.
pub fn compile(
    name: &str,
    source: &str,
    options: &Options,
    capabilities: &Capabilities,
    includes: &dyn IncludeResolver,
) -> Result<Compiled, Failure> {
    let work = || compile_on_this_thread(name, source, options, capabilities, includes);
    match ferry_ir::on_stack(STACK_BYTES, work) {
        Ok(ended) => ended.unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(cause) => {
            let message = format!("the compiler's thread could not start: {cause}");
            Err(Failure::new(&[Error::new(Span::NONE, message)], &Sources::new()))
        }
    }
}

/// Stops after the parser, so that a fuzzer spends its time there. It uses the caller's stack.
pub fn check_syntax(
    name: &str,
    source: &str,
    includes: &dyn IncludeResolver,
) -> Result<(), Failure> {
    let capabilities = Capabilities::full();
    let mut analysis = Analysis::new(&capabilities);
    let parsed = analysis.parse(name, source, &Options::default(), includes);
    parsed.map(drop).map_err(|error| Failure::new(&[error], &analysis.sources))
}

/// As [`compile`], for a caller whose own stack has [`STACK_BYTES`].
pub fn compile_on_this_thread(
    name: &str,
    source: &str,
    options: &Options,
    capabilities: &Capabilities,
    includes: &dyn IncludeResolver,
) -> Result<Compiled, Failure> {
    let capabilities = &usable(capabilities);
    let mut module = Module::new(capabilities.size_type());
    let mut analysis = Analysis::new(capabilities);
    let checked = analysis.run(name, source, options, includes, &mut module);
    let Analysis { sources, warnings, pragmas, .. } = analysis;
    let lowered = checked
        .and_then(|unit| Ok(lower::lower(&unit, &sources, options, capabilities, &mut module)?));
    lowered.map_err(|errors| Failure::new(&errors, &sources))?;

    let warnings = shown(warnings, options, &sources)?;
    module.files = sources.file_names();
    module.math =
        MathMode { contract: !pragmas.forbids_contraction, relaxed: options.fast_relaxed_math };
    if let Some(harness) = &options.harness {
        let is_kernel = |id| module.kernels.iter().any(|kernel| kernel.function == id);
        let called =
            module.functions.iter().find(|&(id, f)| f.name == harness.function && !is_kernel(id));
        if let Some((called, _)) = called {
            ferry_ir::passes::regroup::steady_terms_first(&mut module, called);
        }
    }
    if pragmas.wraps_integers {
        ferry_ir::passes::bounds::wrap_all_arithmetic(&mut module);
    }
    Ok(Compiled { module, warnings, sources })
}

/// The built-ins for doubles work on their bits, which takes 64-bit integers.
fn usable(capabilities: &Capabilities) -> Capabilities {
    Capabilities { doubles: capabilities.doubles && capabilities.longs, ..*capabilities }
}

/// Applies `-w` and `-Werror`.
fn shown(
    mut warnings: Vec<Diagnostic>,
    options: &Options,
    sources: &Sources,
) -> Result<Vec<String>, Failure> {
    warnings.truncate(if options.suppress_warnings { 0 } else { limits::MAX_WARNINGS });
    if options.warnings_as_errors && !warnings.is_empty() {
        let promote = |warning| Error::from(Diagnostic { severity: Severity::Error, ..warning });
        return Err(Failure::new(&warnings.into_iter().map(promote).collect::<Vec<_>>(), sources));
    }
    Ok(warnings.iter().map(|warning| warning.render(sources)).collect())
}
