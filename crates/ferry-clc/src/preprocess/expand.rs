//! Macro expansion.
//!
//! Tokens come from a stack of contexts, and from the open file when that is empty. A macro is
//! active, and so not expanded again, while its context is on the stack. Arguments are expanded by
//! the same loop, each in a context that closes with an end token, so nothing here recurses.

use std::rc::Rc;

use super::define::{Computed, Macro, Part, Role};
use super::limits::{MAX_MACRO_NESTING, past_limit};
use super::{Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Lexeme, Lexer};
use crate::source::{Span, Symbol};
use crate::token::{Punct, TokenKind};

#[derive(Default)]
pub(super) struct Expander {
    contexts: Vec<Context>,
    /// Uses of macros whose arguments are being expanded, innermost last.
    calls: Vec<Call>,
    /// A macro that followed a space expanded to nothing; `#` must still see the space.
    space_owed: bool,
    counter: u32,
}

struct Context {
    lexemes: std::vec::IntoIter<Lexeme>,
    expansion_of: Option<Rc<Macro>>,
}

struct Call {
    name: Symbol,
    used_at: Lexeme,
    definition: Rc<Macro>,
    raw: Vec<Vec<Lexeme>>,
    /// Grows to the length of `raw`; the last is the one being filled.
    expanded: Vec<Vec<Lexeme>>,
}

impl Preprocessor<'_> {
    /// The next token that no macro replaces.
    pub(super) fn next_expanded(&mut self) -> Result<Lexeme> {
        loop {
            let (lexeme, definition) = self.next_with_macro()?;
            if let (Some(name), Some(definition)) = (lexeme.identifier(), definition)
                && self.begin_call(name, lexeme, definition)?
            {
                continue;
            }
            if let Some(call) = self.expander.calls.pop_if(|_| lexeme.is_end()) {
                self.continue_call(call)?;
                continue;
            }
            match self.expander.calls.last_mut().and_then(|call| call.expanded.last_mut()) {
                Some(argument) => argument.push(lexeme),
                None => {
                    self.budget.spend_on_text(self.spelling(lexeme).len(), lexeme.span)?;
                    return Ok(lexeme);
                }
            }
        }
    }

    pub(super) fn next_unexpanded(&mut self) -> Result<Lexeme> {
        Ok(self.next_with_macro()?.0)
    }

    /// Makes a directive's tokens, then an end token, the next to be read.
    pub(super) fn push_line(&mut self, mut line: Vec<Lexeme>, directive: Span) -> Result<()> {
        // The directive before leaves its spent line behind, if no token stands between the two.
        self.expander
            .contexts
            .pop_if(|last| last.lexemes.len() == 0 && last.expansion_of.is_none());
        line.push(Lexeme::new(TokenKind::End, line.last().map_or(directive, |last| last.span)));
        self.push_context(line, None, directive)
    }

    pub(super) fn expand_line(
        &mut self,
        line: Vec<Lexeme>,
        directive: Span,
    ) -> Result<Vec<Lexeme>> {
        self.push_line(line, directive)?;
        let mut expanded = Vec::new();
        loop {
            match self.next_expanded()? {
                lexeme if lexeme.is_end() => return Ok(expanded),
                lexeme => expanded.push(lexeme),
            }
        }
    }

    /// The next token, and the macro that may replace it.
    fn next_with_macro(&mut self) -> Result<(Lexeme, Option<Rc<Macro>>)> {
        let mut lexeme = loop {
            let Some(context) = self.expander.contexts.last_mut() else {
                break self.next_from_file()?;
            };
            if let Some(lexeme) = context.lexemes.next() {
                break lexeme;
            }
            if let Some(definition) = &context.expansion_of {
                definition.active.set(false);
            }
            self.expander.contexts.pop();
        };
        lexeme.after_space |= std::mem::take(&mut self.expander.space_owed);
        let definition = match lexeme.identifier() {
            Some(name) if !lexeme.frozen => self.lookup(name)?,
            _ => None,
        };
        lexeme.frozen |= definition.as_ref().is_some_and(|definition| definition.active.get());
        Ok((lexeme, definition.filter(|_| !lexeme.frozen)))
    }

    fn push_context(
        &mut self,
        lexemes: Vec<Lexeme>,
        expansion_of: Option<Rc<Macro>>,
        span: Span,
    ) -> Result<()> {
        if self.expander.contexts.len() >= MAX_MACRO_NESTING {
            return Err(past_limit(span, "macro nesting", MAX_MACRO_NESTING, "levels"));
        }
        if let Some(definition) = &expansion_of {
            definition.active.set(true);
        }
        self.expander.contexts.push(Context { lexemes: lexemes.into_iter(), expansion_of });
        Ok(())
    }

    /// False if the name is a function-like macro's and no `(` follows.
    fn begin_call(&mut self, name: Symbol, used_at: Lexeme, definition: Rc<Macro>) -> Result<bool> {
        let mut call = Call { name, used_at, definition, raw: Vec::new(), expanded: Vec::new() };
        if let Some(arity) = call.definition.arity {
            let next = self.next_unexpanded()?;
            if !next.is(Punct::LParen) {
                self.push_context(vec![next], None, used_at.span)?;
                return Ok(false);
            }
            call.raw = self.arguments(&call, arity)?;
        }
        self.continue_call(call)?;
        Ok(true)
    }

    fn arguments(&mut self, call: &Call, arity: usize) -> Result<Vec<Vec<Lexeme>>> {
        let variadic = call.definition.variadic;
        let mut arguments = Vec::with_capacity(arity);
        let mut current = Vec::new();
        let mut depth = 0_usize;
        loop {
            let lexeme = self.next_unexpanded()?;
            self.budget.spend(1, call.used_at.span)?;
            match lexeme.kind {
                TokenKind::End => return Err(self.call_error(call, "has no closing `)` here")),
                TokenKind::Punct(Punct::RParen) if depth == 0 => break,
                TokenKind::Punct(Punct::RParen) => depth -= 1,
                TokenKind::Punct(Punct::LParen) => depth += 1,
                TokenKind::Punct(Punct::Comma)
                    if depth == 0 && !(variadic && arguments.len() + 1 == arity) =>
                {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                _ => {}
            }
            current.push(lexeme);
        }
        if arity > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if variadic && arguments.len() + 1 == arity {
            arguments.push(Vec::new());
        }
        if arguments.len() != arity {
            let (bound, needed) = if variadic { ("at least ", arity - 1) } else { ("", arity) };
            let plural = if needed == 1 { "" } else { "s" };
            let fault = format!("takes {bound}{needed} argument{plural}, not {}", arguments.len());
            return Err(self.call_error(call, &fault));
        }
        Ok(arguments)
    }

    fn call_error(&self, call: &Call, fault: &str) -> Diagnostic {
        let message = format!("macro `{}` {fault}", self.sources.text(call.name));
        let error = Diagnostic::error(call.used_at.span, message);
        match call.definition.span {
            Span::NONE => error,
            defined_at => error.with_note_at(defined_at, "it is defined here"),
        }
    }

    /// Starts on the next argument that needs expanding or, if none is left, on the body.
    fn continue_call(&mut self, mut call: Call) -> Result<()> {
        let span = call.used_at.span;
        while let Some(argument) = call.raw.get(call.expanded.len()) {
            let needed = call.definition.expands_argument[call.expanded.len()];
            call.expanded.push(Vec::new());
            if needed {
                let lexemes = [argument, &[Lexeme::new(TokenKind::End, span)][..]].concat();
                self.expander.calls.push(call);
                return self.push_context(lexemes, None, span);
            }
        }
        let mut lexemes = self.substitute(&call)?;
        match lexemes.first_mut() {
            Some(first) => first.after_space = call.used_at.after_space,
            None => self.expander.space_owed = call.used_at.after_space,
        }
        self.push_context(lexemes, Some(call.definition), span)
    }

    /// The macro's body with its arguments put in, and `#` and `##` carried out.
    fn substitute(&mut self, call: &Call) -> Result<Vec<Lexeme>> {
        let expansion = Some(self.sources.add_expansion(call.name, call.used_at.span));
        let body = &call.definition.body;
        let mut output: Vec<Lexeme> = Vec::with_capacity(body.len());
        // Where the left operand of a following `##` begins; it may be empty.
        let mut operand_start = 0;
        for (index, part) in body.iter().enumerate() {
            let span = Span { expansion, ..part.lexeme.span };
            let single = |kind| [Lexeme { kind, span, ..part.lexeme }];
            let mut lexemes: &[Lexeme] = match part.role {
                Role::Verbatim => &single(part.lexeme.kind),
                Role::ExpandedArgument(place) => &call.expanded[place],
                Role::RawArgument(place) => &call.raw[place],
                Role::QuotedArgument(place) => &single(self.stringify(&call.raw[place])?),
                Role::Computed(what) => &single(self.compute(what, call.used_at.span)),
            };
            self.budget.spend(lexemes.len().max(1), call.used_at.span)?;

            if !part.pasted {
                operand_start = output.len();
            } else if is_optional_comma(call, &body[index - 1], part) {
                if lexemes.is_empty() {
                    output.pop();
                }
                operand_start = output.len();
            } else if let ([.., left], [right, rest @ ..]) = (&mut output[operand_start..], lexemes)
            {
                *left = self.paste(*left, *right, span)?;
                output.extend(rest);
                lexemes = &[];
            }
            if let [first, rest @ ..] = lexemes {
                output.push(Lexeme { after_space: part.lexeme.after_space, ..*first });
                output.extend(rest);
            }
        }
        Ok(output)
    }

    fn paste(&mut self, left: Lexeme, right: Lexeme, span: Span) -> Result<Lexeme> {
        let text = [self.spelling(left), self.spelling(right)].concat();
        self.budget.spend_on_text(text.len(), span)?;
        match Lexer::split(&text, self.sources).as_deref() {
            Ok([one]) => Ok(Lexeme { kind: one.kind, span, frozen: false, ..left }),
            _ => {
                Err(Diagnostic::error(span, format!("`##` gives `{text}`, which is not one token")))
            }
        }
    }

    fn stringify(&mut self, argument: &[Lexeme]) -> Result<TokenKind> {
        let mut escaped = argument.to_vec();
        for lexeme in &mut escaped {
            self.budget.spend(1, lexeme.span)?;
            if let TokenKind::String(text) | TokenKind::Char(text) = &mut lexeme.kind {
                self.budget.spend_on_text(self.sources.text(*text).len(), lexeme.span)?;
                *text = self.sources.intern(&escape(self.sources.text(*text)));
            }
        }
        let text = format!("\"{}\"", self.join(&escaped)?);
        // A stray quote or backslash in the argument leaves something that is no string.
        Ok(match Lexer::split(&text, self.sources).as_deref() {
            Ok([one]) => one.kind,
            _ => TokenKind::Stray(self.sources.intern(&text)),
        })
    }

    fn compute(&mut self, what: Computed, used_at: Span) -> TokenKind {
        let position = self.sources.position(used_at);
        let number = match what {
            Computed::File => {
                let name = position.and_then(|position| self.sources.file_name(position.file));
                let literal = format!("\"{}\"", escape(name.unwrap_or_default()));
                return TokenKind::String(self.sources.intern(&literal));
            }
            Computed::Line => position.map_or(0, |position| position.line),
            Computed::Counter => {
                self.expander.counter += 1;
                self.expander.counter - 1
            }
        };
        TokenKind::Number(self.sources.intern(&number.to_string()))
    }
}

/// GNU's `, ## __VA_ARGS__`, which pastes nothing, and drops the comma if no argument follows it.
fn is_optional_comma(call: &Call, left: &Part, right: &Part) -> bool {
    call.definition.variadic
        && left.lexeme.is(Punct::Comma)
        && right.role == Role::RawArgument(call.raw.len() - 1)
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r")
}
