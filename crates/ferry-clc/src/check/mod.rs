//! The type checker, which turns the syntax tree into the typed tree.

mod assignment;
mod attribute;
mod call;
mod call_graph;
mod constant;
mod conversion;
mod declaration;
mod expression;
mod function;
mod harness;
mod initializer;
mod operator;
mod place;
mod record;
mod spelling;
mod statement;
mod type_name;
mod vector;

use ferry_ir::{Capabilities, Id, Literal, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::harness::{ParsedHarness, sole_definition};
use self::statement::Jumps;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::limits::{MAX_ERRORS, MAX_WARNINGS};
use crate::options::Options;
use crate::scopes::Scopes;
use crate::source::{Sources, Span, Symbol};
use crate::syntax::ast::{self, Item};
use crate::typed::{Block, Body, Constant, Function, Local, Unit};
use crate::types::{Qualified, Type};

/// Checks a program, laying out its structs in `ir`. Each function gives at most one error.
pub fn check(
    items: &[Item],
    harness: Option<ParsedHarness>,
    sources: &Sources,
    options: &Options,
    capabilities: &Capabilities,
    ir: &mut ferry_ir::Types,
    warnings: &mut Vec<Diagnostic>,
) -> std::result::Result<Unit, Vec<Error>> {
    let mut checker = Checker::new(sources, options, capabilities, ir, warnings);
    checker.items(items)?;
    if let Some(harness) = harness {
        checker.enter_harness(&harness)?;
        checker.items(&harness.items)?;
    }
    call_graph::check(&checker.unit.functions)?;
    Ok(checker.unit)
}

/// Checks an expression of these variables, and gives its type, which must be a scalar.
pub fn scalar_expression(
    expr: &ast::Expr,
    variables: &[(Symbol, Scalar)],
    sources: &Sources,
    capabilities: &Capabilities,
) -> Result<Scalar> {
    let (options, mut warnings) = (Options::default(), Vec::new());
    let mut types = ferry_ir::Types::default();
    let mut checker = Checker::new(sources, &options, capabilities, &mut types, &mut warnings);
    checker.scoped(|checker| {
        for &(symbol, scalar) in variables {
            let id = checker.new_local(sources.text(symbol), Type::from(scalar).into(), Span::NONE);
            checker.declare(ast::Name { symbol, span: Span::NONE }, Meaning::Local(id))?;
        }
        let ty = checker.value(expr)?.ty;
        let message = || format!("this must give one number, and gives {}", checker.show(ty));
        ty.scalar().ok_or_else(|| Error::new(expr.span, message()))
    })
}

#[derive(Clone, Copy)]
enum Meaning {
    Type(Qualified),
    Local(Id<Local>),
    Constant(Id<Constant>),
    Enumerator(Literal),
    /// See [`Checker::overloads`].
    Function,
}

/// What is known of the function being checked. Outside one, it is scratch space.
#[derive(Default)]
struct CurrentFunction {
    id: Option<Id<Function>>,
    body: Body,
    /// The lanes of `const` variables whose initialisers are constant.
    known_values: FxHashMap<Id<Local>, Vec<Literal>>,
    /// The variables whose initialisers are being checked.
    initializing: Vec<Id<Local>>,
    jumps: Jumps,
}

struct Checker<'a> {
    sources: &'a Sources,
    options: &'a Options,
    capabilities: &'a Capabilities,
    ir: &'a mut ferry_ir::Types,
    warnings: &'a mut Vec<Diagnostic>,
    unit: Unit,
    names: Scopes<(Meaning, Span)>,
    tags: Scopes<Type>,
    overloads: FxHashMap<Symbol, Vec<Id<Function>>>,
    /// The names that have a function body anywhere in the program.
    defined_functions: FxHashSet<Symbol>,
    constant_bytes: u64,
    current: CurrentFunction,
}

impl<'a> Checker<'a> {
    fn new(
        sources: &'a Sources,
        options: &'a Options,
        capabilities: &'a Capabilities,
        ir: &'a mut ferry_ir::Types,
        warnings: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            sources,
            options,
            capabilities,
            ir,
            warnings,
            unit: Unit::default(),
            names: Scopes::default(),
            tags: Scopes::default(),
            overloads: FxHashMap::default(),
            defined_functions: FxHashSet::default(),
            constant_bytes: 0,
            current: CurrentFunction::default(),
        }
    }

    fn items(&mut self, items: &[Item]) -> std::result::Result<(), Vec<Error>> {
        let defined_name = |item: &Item| match item {
            Item::Function { declarator, .. } => declarator.name.map(|name| name.symbol),
            Item::Declaration(_) => None,
        };
        self.defined_functions = items.iter().filter_map(defined_name).collect();
        let mut errors = Vec::new();
        for item in items {
            let checked = match item {
                Item::Declaration(declaration) => self.declaration(declaration, &mut Block::new()),
                Item::Function { specifiers, declarator, body, end } => self
                    .function_heading(specifiers, declarator)
                    .map(|heading| errors.extend(self.function_body(heading, body, *end).err())),
            };
            // After a broken declaration, later errors would mostly be its echoes.
            let is_lost = checked.is_err();
            errors.extend(checked.err());
            if is_lost || errors.len() == MAX_ERRORS {
                break;
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        self.sources.text(symbol)
    }

    /// A type's name in backquotes.
    fn show(&self, ty: Type) -> String {
        format!("`{}`", self.unit.types.name(ty))
    }

    fn warn(&mut self, span: Span, message: impl Into<String>) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(Diagnostic::warning(span, message));
        }
    }

    fn size_type(&self, is_signed: bool) -> Scalar {
        self.capabilities.size_type().integer(is_signed)
    }

    fn layout(&mut self, ty: Type) -> ferry_ir::Layout {
        self.unit.types.layout(self.ir, ty)
    }

    fn meaning(&self, name: Symbol) -> Option<Meaning> {
        self.names.get(name).map(|(meaning, _)| *meaning)
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.names.enter();
        self.tags.enter();
        let result = check(self);
        self.names.leave();
        self.tags.leave();
        result
    }

    fn declare(&mut self, name: ast::Name, meaning: Meaning) -> Result<()> {
        match (self.names.get_innermost(name.symbol), meaning) {
            (None, _) => self.names.declare(name.symbol, (meaning, name.span)),
            (Some((Meaning::Function, _)), Meaning::Function) => {}
            (Some((Meaning::Type(old), _)), Meaning::Type(new)) if *old == new => {}
            (Some((_, earlier)), _) => {
                let message = format!("`{}` is already declared", self.text(name.symbol));
                return Err(Error::new(name.span, message).note_at(*earlier, "first declared here"));
            }
        }
        Ok(())
    }
}
