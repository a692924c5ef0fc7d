//! Lines that begin with `#`, and the `_Pragma` operator.

use super::define::macro_name;
use super::include::{Conditional, Guard};
use super::{Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Lexeme, Lexer};
use crate::source::Span;
use crate::token::{Punct, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
    Endif,
    Define,
    Undef,
    Include,
    Line,
    /// `# 12 "name"`, as other preprocessors write `#line`.
    LineMarker,
    Error,
    Warning,
    Pragma,
    Empty,
    Unknown,
}

impl Preprocessor<'_> {
    /// Carries out the directive whose `#` was just read. A pragma may leave a token.
    pub(super) fn directive(&mut self, hash: Span) -> Result<Option<Lexeme>> {
        let (directive, word) = self.directive_name()?;
        let span = hash.to(word.span);
        let file = &mut self.input.current;
        let opens_file = file.guard == Guard::NothingRead;
        if file.conditionals.is_empty() {
            file.guard = Guard::Absent;
        }
        let mut line = match directive {
            Directive::Include => Vec::new(),
            _ => self.rest_of_line()?,
        };
        match directive {
            Directive::If => {
                let holds = self.condition(line, span)?;
                self.open_conditional(holds, span)?;
            }
            Directive::Ifdef | Directive::Ifndef => {
                let name = macro_name(span, &line)?;
                self.warn_of_extra(&line[1..]);
                if opens_file && directive == Directive::Ifndef {
                    self.input.current.guard = Guard::Macro(name);
                }
                let defined = self.is_defined(name)?;
                self.open_conditional(defined == (directive == Directive::Ifdef), span)?;
            }
            Directive::Elif | Directive::Else | Directive::Endif => {
                if !self.next_branch(directive, line, span)? {
                    self.skip_branches()?;
                }
            }
            Directive::Define => self.define(span, &line)?,
            Directive::Undef => {
                self.undefine(macro_name(span, &line)?);
                self.warn_of_extra(&line[1..]);
            }
            Directive::Include => self.include(span)?,
            Directive::Line => self.renumber(line, span)?,
            Directive::LineMarker => {
                line.truncate(1);
                line.insert(0, word);
                self.renumber(line, span)?;
            }
            Directive::Error => {
                return Err(Diagnostic::error(span, format!("#error {}", self.join(&line)?)));
            }
            Directive::Warning => {
                let message = format!("#warning {}", self.join(&line)?);
                self.warn(Diagnostic::warning(span, message));
            }
            Directive::Pragma => return self.pragma(line, span),
            Directive::Empty => {}
            Directive::Unknown => {
                let message = format!("unknown directive `#{}`", self.spelling(word));
                return Err(Diagnostic::error(span, message));
            }
        }
        Ok(None)
    }

    fn directive_name(&mut self) -> Result<(Directive, Lexeme)> {
        let word = self.input.current.lexer.next_in_line(self.sources)?;
        let directive = match self.spelling(word) {
            "if" => Directive::If,
            "ifdef" => Directive::Ifdef,
            "ifndef" => Directive::Ifndef,
            "elif" => Directive::Elif,
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            "define" => Directive::Define,
            "undef" => Directive::Undef,
            "include" => Directive::Include,
            "line" => Directive::Line,
            "error" => Directive::Error,
            "warning" => Directive::Warning,
            "pragma" => Directive::Pragma,
            _ if matches!(word.kind, TokenKind::Number(_)) => Directive::LineMarker,
            _ if word.is_end() => Directive::Empty,
            _ => Directive::Unknown,
        };
        Ok((directive, word))
    }

    pub(super) fn rest_of_line(&mut self) -> Result<Vec<Lexeme>> {
        let mut line = Vec::new();
        loop {
            let lexeme = self.input.current.lexer.next_in_line(self.sources)?;
            if lexeme.is_end() {
                return Ok(line);
            }
            self.budget.spend(1, lexeme.span)?;
            line.push(lexeme);
        }
    }

    pub(super) fn warn_of_extra(&mut self, extra: &[Lexeme]) {
        if let Some(first) = extra.first() {
            self.warn(Diagnostic::warning(
                first.span,
                "extra tokens after the directive are ignored",
            ));
        }
    }

    fn open_conditional(&mut self, taken: bool, span: Span) -> Result<()> {
        self.input.current.conditionals.push(Conditional { span, taken, seen_else: false });
        if taken { Ok(()) } else { self.skip_branches() }
    }

    /// Carries out `#elif`, `#else` or `#endif`, and tells whether the text after it is compiled.
    fn next_branch(&mut self, directive: Directive, line: Vec<Lexeme>, span: Span) -> Result<bool> {
        let Some(mut open) = self.input.current.conditionals.pop() else {
            return Err(Diagnostic::error(span, "this directive has no `#if` before it"));
        };
        if directive != Directive::Elif {
            self.warn_of_extra(&line);
        }
        if directive == Directive::Endif {
            return Ok(true);
        }
        if open.seen_else {
            return Err(Diagnostic::error(span, "only `#endif` can follow `#else`")
                .with_note_at(open.span, "the conditional begins here"));
        }
        open.seen_else = directive == Directive::Else;
        let compiled = !open.taken && (open.seen_else || self.condition(line, span)?);
        open.taken |= compiled;
        let file = &mut self.input.current;
        if file.conditionals.is_empty() {
            file.guard = Guard::Absent;
        }
        file.conditionals.push(open);
        Ok(compiled)
    }

    /// Passes over text until a branch is taken, or the conditional or the file ends.
    fn skip_branches(&mut self) -> Result<()> {
        let mut depth = 0_usize;
        loop {
            let lexeme = self.input.current.lexer.next(self.sources)?;
            if lexeme.is_end() {
                return Ok(());
            }
            self.budget.spend(1, lexeme.span)?;
            if !(lexeme.starts_line && lexeme.is(Punct::Hash)) {
                continue;
            }
            let (directive, word) = self.directive_name()?;
            match directive {
                Directive::If | Directive::Ifdef | Directive::Ifndef => depth += 1,
                Directive::Endif if depth > 0 => depth -= 1,
                Directive::Elif | Directive::Else | Directive::Endif if depth == 0 => {
                    let line = self.rest_of_line()?;
                    if self.next_branch(directive, line, lexeme.span.to(word.span))? {
                        return Ok(());
                    }
                }
                _ => {}
            }
        }
    }

    fn renumber(&mut self, line: Vec<Lexeme>, span: Span) -> Result<()> {
        let line_end = self.input.current.lexer.next_in_line(self.sources)?.span;
        let line = self.expand_line(line, span)?;
        let malformed = || {
            Diagnostic::error(span, "`#line` takes a line number, and then perhaps \"a file name\"")
        };
        let number = line.first().and_then(|&first| self.spelling(first).parse::<i32>().ok());
        let number = number.ok_or_else(malformed)?.unsigned_abs();
        let name = line.get(1).map(|&name| self.unquote(name).ok_or_else(malformed)).transpose()?;
        let name = name.map(|name| self.sources.intern(&name));
        self.warn_of_extra(line.get(2..).unwrap_or_default());
        self.sources.renumber(line_end, number, name);
        Ok(())
    }

    /// Reads the `("...")` that follows `_Pragma`.
    pub(super) fn pragma_operator(&mut self, span: Span) -> Result<Option<Lexeme>> {
        let [open, literal, close] =
            [self.next_expanded()?, self.next_expanded()?, self.next_expanded()?];
        let text =
            self.unquote(literal).filter(|_| open.is(Punct::LParen) && close.is(Punct::RParen));
        let text =
            text.ok_or_else(|| Diagnostic::error(span, "`_Pragma` takes one string in ()"))?;
        self.budget.spend(text.len(), span)?;
        let words =
            Lexer::split(&text, self.sources).map_err(|error| Diagnostic { span, ..error })?;
        self.pragma(words.into_iter().map(|word| Lexeme { span, ..word }).collect(), span)
    }

    /// Carries out a pragma that is the preprocessor's own, and makes any other into one token.
    fn pragma(&mut self, mut words: Vec<Lexeme>, span: Span) -> Result<Option<Lexeme>> {
        let Some(&first) = words.first() else { return Ok(None) };
        let operand = words.get(2).and_then(|&word| self.unquote(word));
        let operand = operand.map(|name| self.sources.intern(&name));
        match (self.spelling(first), operand) {
            ("once", _) => self.include_only_once(),
            ("push_macro", Some(name)) => self.push_macro(name)?,
            ("pop_macro", Some(name)) => self.pop_macro(name),
            (name, _) => {
                if name == "unroll" {
                    let count = self.expand_line(words.split_off(1), span)?;
                    words.extend(count);
                }
                words.iter_mut().for_each(|word| word.after_space = true);
                let text = self.join(&words)?;
                return Ok(Some(Lexeme::new(TokenKind::Pragma(self.sources.intern(&text)), span)));
            }
        }
        Ok(None)
    }

    /// What is between a string literal's quotes, with `\"` and `\\` undone.
    fn unquote(&self, literal: Lexeme) -> Option<String> {
        let TokenKind::String(text) = literal.kind else { return None };
        let inside = self.sources.text(text).split_once('"')?.1.strip_suffix('"')?;
        let mut chars = inside.chars().peekable();
        let mut plain = String::new();
        while let Some(c) = chars.next() {
            plain.push(chars.next_if(|&next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c));
        }
        Some(plain)
    }
}
