//! From text to the typed tree, for the user's program and for the library alike.

use ferry_ir::{Capabilities, Module};

use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::options::Options;
use crate::predefined::Predefined;
use crate::preprocess::{Environment, IncludeResolver, preprocess};
use crate::source::Sources;
use crate::syntax::ast::Item;
use crate::syntax::{parse, pragma};
use crate::typed::Unit;

/// What is left of reading a program, whether or not it was sound.
pub struct Analysis<'a> {
    capabilities: &'a Capabilities,
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
    pub forbids_contraction: bool,
}

impl<'a> Analysis<'a> {
    pub fn new(capabilities: &'a Capabilities) -> Self {
        let (sources, warnings) = (Sources::new(), Vec::new());
        Self { capabilities, sources, warnings, forbids_contraction: false }
    }

    /// Checks a program, and adds its structs to the module's types.
    pub fn run(
        &mut self,
        name: &str,
        source: &str,
        options: &Options,
        resolver: &dyn IncludeResolver,
        module: &mut Module,
    ) -> Result<Unit, Vec<Error>> {
        let items = self.parse(name, source, options, resolver)?;
        let Self { capabilities, sources, warnings, .. } = self;
        crate::check::check(&items, sources, options, capabilities, &mut module.types, warnings)
    }

    /// Takes a program as far as its syntax tree.
    pub fn parse(
        &mut self,
        name: &str,
        source: &str,
        options: &Options,
        resolver: &dyn IncludeResolver,
    ) -> Result<Vec<Item>, Error> {
        let Self { capabilities, sources, warnings, .. } = self;
        let predefined = Predefined::new(options, capabilities);
        let environment = Environment {
            defines: &options.defines,
            include_dirs: &options.include_dirs,
            resolver,
            predefined: &|name| predefined.body(name),
        };
        let file = sources.add_file(name, source)?;
        let tokens = preprocess(sources, file, &environment, warnings)?;
        let applied = pragma::apply(tokens, sources, &predefined, warnings);
        self.forbids_contraction = applied.forbids_contraction;
        parse(applied.tokens, sources, warnings)
    }
}
