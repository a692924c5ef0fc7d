//! Kernels of Ferry's own around a plain function of the user's.

use std::sync::Arc;

use ferry_clc::{Description, Harness, Options};
use ferry_ir::passes::bounds::LaunchFacts;
use ferry_ir::passes::effort;
use ferry_ir::{Capabilities, Location, Module, Op, Statement, walk};

use crate::compile::{on_compiler_stack, refusal};
use crate::device::Device;
use crate::element::ScalarType;
use crate::error::Result;
use crate::parameter::Parameter;
use crate::source::{BuildOptions, Files, Source};
use crate::variant::Checks;

/// One function of a program.
#[derive(Debug)]
pub struct Signature {
    /// Its file and line.
    pub place: String,
    /// `None` unless the result is one number. A `bool` counts as a `uchar`.
    pub result: Option<ScalarType>,
    /// The types as messages spell them: `ulong`, `const uint*`, `global const float*`.
    pub result_spelling: String,
    pub parameter_spellings: Vec<String>,
    /// They mean something only where a kernel could take them.
    pub parameters: Vec<Parameter>,
    /// Roughly the operations of one call, if it is short and its loops have constant counts.
    pub operations: Option<u64>,
    /// The first place where it asks for a work-item's ids, or works with other items.
    pub launch_dependence: Option<String>,
    /// What the program means, whatever its comments, layout and paths. Checkpoints hold this, so
    /// the way it is made must never change.
    pub digest: [u8; 32],
    pub warnings: Vec<String>,
}

/// Compiles as far as needed to describe `function`, for a device, or for one that lacks nothing.
pub fn signature(
    function: &str,
    source: &Source,
    options: &BuildOptions,
    device: Option<&Device>,
) -> Result<Option<Signature>> {
    let capabilities = device.map_or_else(Capabilities::full, |device| device.info().capabilities);
    on_compiler_stack(|| {
        let (Source { name, text }, options) = (source, &options.compiler);
        let described = ferry_clc::describe(function, name, text, options, &capabilities, &Files);
        Ok(described.map_err(refusal)?.map(|described| Signature::new(described, options)))
    })
}

/// Builds `text` in place of the program's own kernels. See [`Harness`] for what it may name.
pub fn in_harness(
    options: &BuildOptions,
    (function, parameter_count): (&str, usize),
    name: &str,
    text: String,
) -> BuildOptions {
    let mut options = options.clone();
    options.compiler.harness = Some(Harness {
        function: function.to_owned(),
        parameter_count,
        name: name.to_owned(),
        text,
    });
    options
}

/// Leaves out, from the first build on, the checks that cannot fail with these arguments: for each
/// a buffer's size in bytes, or a value's first eight bytes.
///
/// # Safety
/// Every launch has such arguments, none of them a view, and one dimension of at most `items` items
/// from 0, in whole groups of `group`. The kernel asks for neither the grid's size nor its groups.
pub unsafe fn only_for(
    options: BuildOptions,
    arguments: Vec<u64>,
    items: u64,
    group: u32,
) -> BuildOptions {
    let (global, local) = ([items, 1, 1], [group, 1, 1]);
    let facts = LaunchFacts { arguments, dimensions: 1, global, offset: [0; 3], local };
    match options.checks {
        Checks::None => options,
        _ => BuildOptions { checks: Checks::OnlyFor(Arc::new(facts)), ..options },
    }
}

impl Signature {
    fn new(described: Description, options: &Options) -> Self {
        let Description { module, result, parameters, tokens, warnings } = described;
        let kernel = &module.kernels[0];
        let function = &module.functions[kernel.function];
        let place = |at: Location| format!("{}:{}", module.files[at.file as usize], at.line);
        let math = u8::from(options.fast_relaxed_math) | u8::from(options.rounds_correctly) << 1;
        let flags = [math, options.single_precision_constant.into()];
        Self {
            place: place(function.location),
            result: function.result.and_then(|ty| module.types.as_scalar(ty)).map(ScalarType::of),
            result_spelling: result,
            parameter_spellings: parameters,
            parameters: Parameter::all_of(&module, kernel),
            operations: effort::operations(&module),
            launch_dependence: launch_dependence(&module)
                .map(|at| place(if at.is_known() { at } else { function.location })),
            digest: blake3::Hasher::new()
                .update(&flags)
                .update(tokens.as_bytes())
                .finalize()
                .into(),
            warnings,
        }
    }
}

fn launch_dependence(module: &Module) -> Option<Location> {
    let mut found = None;
    for (_, function) in module.functions.iter() {
        walk(&function.body, &mut |statement| match *statement {
            Statement::Barrier(_, location) => found = found.or(Some(location)),
            Statement::Let(value) => {
                let def = &function.values[value];
                if matches!(def.op, Op::WorkItem(..) | Op::Hardware(..) | Op::SubGroup(_)) {
                    found = found.or(Some(def.location));
                }
            }
            _ => {}
        });
    }
    found
}
