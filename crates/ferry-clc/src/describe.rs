//! What the writer of a [`Harness`](crate::Harness) must know of the function that it calls.

use ferry_ir::{Capabilities, Module};

use crate::analysis::Analysis;
use crate::error::{Error, Failure};
use crate::options::Options;
use crate::predefined::Predefined;
use crate::preprocess::IncludeResolver;
use crate::source::Sources;
use crate::token::Token;
use crate::{check, lower, syntax};

/// One function of a program that compiled.
#[derive(Debug)]
pub struct Description {
    /// Its one "kernel" is the function. It is for reading only, and need not be valid.
    pub module: Module,
    /// The type of the result, spelled as in messages.
    pub result: String,
    /// The same for each parameter: `ulong`, `const uint*`, `global const float*`.
    pub parameters: Vec<String>,
    /// The whole program's tokens after preprocessing, one a line. Comments, layout and paths leave
    /// no trace, and a predefined macro stands by its name. Checkpoints hold a hash of this, so it
    /// must never change.
    pub tokens: String,
    pub warnings: Vec<String>,
}

/// `None` if the program has no such function. The caller's stack must have
/// [`STACK_BYTES`](crate::STACK_BYTES).
pub fn describe(
    function: &str,
    name: &str,
    source: &str,
    options: &Options,
    capabilities: &Capabilities,
    includes: &dyn IncludeResolver,
) -> Result<Option<Description>, Failure> {
    let capabilities = &crate::usable(capabilities);
    let mut analysis = Analysis::new(capabilities);
    let mut attempt = || -> Result<_, Vec<Error>> {
        let file = analysis.sources.add_file(name, source).map_err(Error::from)?;
        let tokens = analysis.preprocess(file, options, includes)?;
        let spelled = spell(&tokens, &analysis.sources, options, capabilities);
        let tokens = analysis.apply_pragmas(tokens, options);
        let Analysis { sources, warnings, .. } = &mut analysis;
        let items = syntax::parse(tokens, &[], sources, warnings)?;
        let mut module = Module::new(capabilities.size_type());
        let types = &mut module.types;
        let mut unit = check::check(&items, None, sources, options, capabilities, types, warnings)?;
        let Some(id) = check::sole_definition(&unit, function)? else { return Ok(None) };
        unit.functions.iter_mut().for_each(|(other, function)| function.is_kernel = other == id);
        lower::lower(&unit, sources, options, capabilities, &mut module)?;
        module.files = sources.file_names();
        let function = &unit.functions[id];
        Ok(Some(Description {
            module,
            result: unit.types.name(function.result),
            parameters: function.parameters.iter().map(|&ty| unit.types.name(ty)).collect(),
            tokens: spelled,
            warnings: Vec::new(),
        }))
    };
    let described = attempt().map_err(|errors| Failure::new(&errors, &analysis.sources))?;
    let warnings = crate::shown(analysis.warnings, options, &analysis.sources)?;
    Ok(described.map(|description| Description { warnings, ..description }))
}

fn spell(
    tokens: &[Token],
    sources: &Sources,
    options: &Options,
    capabilities: &Capabilities,
) -> String {
    let predefined = Predefined::new(options, capabilities);
    let predefined_use = |token: &Token| {
        let (name, _) = sources.macro_use(token.span).filter(|_| token.span.start == 0)?;
        let is_given = options.defines.iter().any(|define| define.name == name);
        (!is_given && predefined.body(name).is_some()).then_some((name, token.span.expansion))
    };
    let (mut text, mut previous_use) = (String::new(), None);
    // The last token only marks the end.
    for token in &tokens[..tokens.len() - 1] {
        let this_use = predefined_use(token);
        if this_use.is_none() || this_use != previous_use {
            text += this_use.map_or_else(|| token.kind.spelling(sources), |(name, _)| name);
            text.push('\n');
        }
        previous_use = this_use;
    }
    text
}
