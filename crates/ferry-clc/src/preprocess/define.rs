//! Macro definitions: reading them, and finding them by name.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Lexeme, Lexer};
use crate::options::Define;
use crate::source::{Span, Symbol};
use crate::token::{Punct, TokenKind};

/// An operator of `#if`. It counts as defined, which is how programs ask whether it exists.
pub(super) const HAS_INCLUDE: &str = "__has_include";

#[derive(Default)]
pub(super) struct Macro {
    pub span: Span,
    /// How many arguments it takes, the variable ones counting as one. `None` if object-like.
    pub arity: Option<usize>,
    pub variadic: bool,
    pub body: Vec<Part>,
    /// For each parameter, whether the body uses it anywhere but beside `#` or `##`.
    pub expands_argument: Vec<bool>,
    /// Set while its expansion is being read.
    pub active: Cell<bool>,
}

/// One item of a macro's body.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub lexeme: Lexeme,
    pub role: Role,
    /// It follows `##`.
    pub pasted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Verbatim,
    ExpandedArgument(usize),
    /// An operand of `##`.
    RawArgument(usize),
    /// The operand of `#`.
    QuotedArgument(usize),
    Computed(Computed),
}

/// The macros whose value depends on where they are used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Computed {
    File,
    Line,
    Counter,
}

#[derive(Default)]
pub(super) struct MacroTable {
    /// `None` marks a name that is known to be no macro, predefined or otherwise.
    by_name: FxHashMap<Symbol, Option<Rc<Macro>>>,
    pushed: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
}

/// A function-like macro's parameters, each with its place in the list.
#[derive(Default)]
struct Parameters {
    places: FxHashMap<Symbol, usize>,
    variadic: bool,
}

impl Macro {
    fn same_as(&self, other: &Macro) -> bool {
        let essence = |part: &Part| (part.lexeme.kind, part.role, part.pasted);
        (self.arity, self.variadic) == (other.arity, other.variadic)
            && self.body.iter().map(essence).eq(other.body.iter().map(essence))
    }
}

impl Preprocessor<'_> {
    pub(super) fn lookup(&mut self, name: Symbol) -> Result<Option<Rc<Macro>>> {
        if let Some(known) = self.macros.by_name.get(&name) {
            return Ok(known.clone());
        }
        let found = self.predefined(name)?.map(Rc::new);
        self.macros.by_name.insert(name, found.clone());
        Ok(found)
    }

    pub(super) fn is_defined(&mut self, name: Symbol) -> Result<bool> {
        Ok(self.lookup(name)?.is_some() || self.sources.text(name) == HAS_INCLUDE)
    }

    fn predefined(&mut self, name: Symbol) -> Result<Option<Macro>> {
        let computed = |what| {
            let lexeme = Lexeme::new(TokenKind::Identifier(name), Span::NONE);
            let body = vec![Part { lexeme, role: Role::Computed(what), pasted: false }];
            Ok(Some(Macro { body, ..Macro::default() }))
        };
        let text = match self.sources.text(name) {
            "__FILE__" => return computed(Computed::File),
            "__LINE__" => return computed(Computed::Line),
            "__COUNTER__" => return computed(Computed::Counter),
            // A fixed moment, so that the same source always gives the same, cacheable, program.
            "__DATE__" => Some("\"Jan  1 1970\"".into()),
            "__TIME__" => Some("\"00:00:00\"".into()),
            other => (self.environment.predefined)(other),
        };
        let Some(text) = text else { return Ok(None) };
        build(Span::NONE, None, &Lexer::split(&text, self.sources)?).map(Some)
    }

    /// Carries out a `#define`; `line` is what follows that word.
    pub(super) fn define(&mut self, directive: Span, line: &[Lexeme]) -> Result<()> {
        let (name, parameters, body) = self.split_definition(directive, line)?;
        self.install(name, build(line[0].span, parameters, body)?)
    }

    pub(super) fn define_from_option(&mut self, define: &Define) -> Result<()> {
        let mut attempt = || {
            let head = Lexer::split(&define.name, self.sources)?;
            let (name, parameters, rest) = self.split_definition(Span::NONE, &head)?;
            if !rest.is_empty() {
                return Err(Diagnostic::error(Span::NONE, "a macro's name must be an identifier"));
            }
            self.budget.spend(define.value.len(), Span::NONE)?;
            let body = Lexer::split(&define.value, self.sources)?;
            self.install(name, build(Span::NONE, parameters, &body)?)
        };
        attempt().map_err(|error| error.with_note(format!("in the option `-D {}`", define.name)))
    }

    pub(super) fn undefine(&mut self, name: Symbol) {
        self.macros.by_name.insert(name, None);
    }

    pub(super) fn push_macro(&mut self, name: Symbol) -> Result<()> {
        let current = self.lookup(name)?;
        self.macros.pushed.entry(name).or_default().push(current);
        Ok(())
    }

    pub(super) fn pop_macro(&mut self, name: Symbol) {
        if let Some(earlier) = self.macros.pushed.get_mut(&name).and_then(Vec::pop) {
            self.macros.by_name.insert(name, earlier);
        }
    }

    fn install(&mut self, name: Symbol, definition: Macro) -> Result<()> {
        if let Some(earlier) = self.lookup(name)?.filter(|earlier| !earlier.same_as(&definition)) {
            let message = format!("macro `{}` is redefined", self.sources.text(name));
            let note = match earlier.span {
                Span::NONE => "it was predefined, or given with -D",
                _ => "the earlier definition is here",
            };
            self.warn(
                Diagnostic::warning(definition.span, message).with_note_at(earlier.span, note),
            );
        }
        self.macros.by_name.insert(name, Some(Rc::new(definition)));
        Ok(())
    }

    fn split_definition<'l>(
        &mut self,
        directive: Span,
        line: &'l [Lexeme],
    ) -> Result<(Symbol, Option<Parameters>, &'l [Lexeme])> {
        let name = macro_name(directive, line)?;
        if self.sources.text(name) == "defined" {
            return Err(Diagnostic::error(line[0].span, "`defined` cannot be a macro's name"));
        }
        match &line[1..] {
            [open, rest @ ..] if open.is(Punct::LParen) && !open.after_space => {
                let Some(close) = rest.iter().position(|lexeme| lexeme.is(Punct::RParen)) else {
                    return Err(Diagnostic::error(open.span, "the parameter list has no `)`"));
                };
                Ok((name, Some(self.parameters(open.span, &rest[..close])?), &rest[close + 1..]))
            }
            body => Ok((name, None, body)),
        }
    }

    fn parameters(&mut self, open: Span, list: &[Lexeme]) -> Result<Parameters> {
        let mut parameters = Parameters::default();
        if list.is_empty() {
            return Ok(parameters);
        }
        for item in list.split(|lexeme| lexeme.is(Punct::Comma)) {
            let error = |message| Diagnostic::error(item.first().map_or(open, |l| l.span), message);
            if parameters.variadic {
                return Err(error("no parameter can follow `...`"));
            }
            parameters.variadic = item.last().is_some_and(|last| last.is(Punct::Ellipsis));
            let name = match (item, parameters.variadic) {
                ([_], true) => Some(self.sources.intern("__VA_ARGS__")),
                ([name], false) | ([name, _], true) => name.identifier(),
                _ => None,
            };
            let name = name.ok_or_else(|| error("expected one name for each macro parameter"))?;
            if parameters.places.insert(name, parameters.places.len()).is_some() {
                return Err(error("the macro already has a parameter of this name"));
            }
        }
        Ok(parameters)
    }
}

/// The identifier that must begin `line`.
pub(super) fn macro_name(directive: Span, line: &[Lexeme]) -> Result<Symbol> {
    line.first().and_then(|first| first.identifier()).ok_or_else(|| {
        Diagnostic::error(line.first().map_or(directive, |l| l.span), "expected a macro's name")
    })
}

fn build(span: Span, parameters: Option<Parameters>, text: &[Lexeme]) -> Result<Macro> {
    let arity = parameters.as_ref().map(|parameters| parameters.places.len());
    let Parameters { places, variadic } = parameters.unwrap_or_default();
    let place = |lexeme: &Lexeme| places.get(&lexeme.identifier()?).copied();
    if let Some(edge) = text.first().into_iter().chain(text.last()).find(|l| l.is(Punct::HashHash))
    {
        return Err(Diagnostic::error(edge.span, "`##` needs a token on each side"));
    }

    let mut body = Vec::with_capacity(text.len());
    let mut expands_argument = vec![false; places.len()];
    let mut pasted = false;
    let mut rest = text.iter().copied().peekable();
    while let Some(lexeme) = rest.next() {
        if lexeme.is(Punct::HashHash) {
            pasted = true;
            continue;
        }
        let role = if lexeme.is(Punct::Hash) && arity.is_some() {
            let operand = rest.next().as_ref().and_then(place);
            let message = "`#` must be followed by one of the macro's parameters";
            Role::QuotedArgument(operand.ok_or_else(|| Diagnostic::error(lexeme.span, message))?)
        } else if let Some(place) = place(&lexeme) {
            if pasted || rest.peek().is_some_and(|next| next.is(Punct::HashHash)) {
                Role::RawArgument(place)
            } else {
                expands_argument[place] = true;
                Role::ExpandedArgument(place)
            }
        } else {
            Role::Verbatim
        };
        body.push(Part { lexeme, role, pasted: std::mem::take(&mut pasted) });
    }
    Ok(Macro { span, arity, variadic, body, expands_argument, active: Cell::new(false) })
}
