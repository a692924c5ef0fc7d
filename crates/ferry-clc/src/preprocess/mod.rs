//! The C99 preprocessor. It works on tokens, and every token keeps its origin.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod limits;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io;

use crate::diagnostic::Diagnostic;
use crate::lexer::Lexeme;
use crate::options::Define;
use crate::source::{FileId, Sources, Span, Symbol};
use crate::token::{Punct, Token, TokenKind};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Supplies included files, since the compiler does no I/O of its own. It is called from the
/// compiler's thread.
pub trait IncludeResolver: Sync {
    /// The text at `path`, or `None` if there is no such file and the search should go on.
    fn read(&self, path: &str) -> io::Result<Option<String>>;
}

/// A resolver that finds nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl IncludeResolver for NoIncludes {
    fn read(&self, _path: &str) -> io::Result<Option<String>> {
        Ok(None)
    }
}

/// What a file is preprocessed with.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    /// Defined before the first line, in order. These can be function-like.
    pub defines: &'a [Define],
    pub include_dirs: &'a [String],
    pub resolver: &'a dyn IncludeResolver,
    /// The body of the object-like predefined macro of that name, if there is one. It is asked
    /// at most once for each identifier that the program uses. `__FILE__`, `__LINE__` and
    /// `__COUNTER__` are the preprocessor's own.
    pub predefined: &'a dyn Fn(&str) -> Option<Cow<'static, str>>,
}

/// Preprocesses `file` into tokens that end with one [`TokenKind::End`].
/// It stops at the first error. No macro outlives the call.
pub fn preprocess(
    sources: &mut Sources,
    file: FileId,
    environment: &Environment<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Token>> {
    let mut preprocessor = Preprocessor {
        input: include::Input::new(sources, file),
        sources,
        environment,
        warnings,
        macros: define::MacroTable::default(),
        expander: expand::Expander::default(),
        budget: limits::Budget::default(),
    };
    for define in environment.defines {
        preprocessor.define_from_option(define)?;
    }
    preprocessor.run()
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    environment: &'a Environment<'a>,
    warnings: &'a mut Vec<Diagnostic>,
    input: include::Input,
    macros: define::MacroTable,
    expander: expand::Expander,
    budget: limits::Budget,
}

impl Preprocessor<'_> {
    fn run(&mut self) -> Result<Vec<Token>> {
        let pragma_operator = self.sources.intern("_Pragma");
        let mut tokens = Vec::new();
        loop {
            let lexeme = self.next_expanded()?;
            match lexeme.kind {
                TokenKind::End => {
                    tokens.push(lexeme.token());
                    return Ok(tokens);
                }
                TokenKind::Stray(text) => return Err(self.stray_error(text, lexeme.span)),
                TokenKind::Identifier(name) if name == pragma_operator => {
                    tokens.extend(self.pragma_operator(lexeme.span)?.map(Lexeme::token));
                }
                TokenKind::Identifier(name) => {
                    limits::check_name(self.sources.text(name), lexeme.span)?;
                    tokens.push(lexeme.token());
                }
                // Two of these in a row are never valid C.
                TokenKind::Punct(Punct::Question)
                    if tokens.last().is_some_and(|last: &Token| last.kind == lexeme.kind) =>
                {
                    let message = "unexpected `??`; trigraphs such as `??(` are not supported";
                    return Err(Diagnostic::error(lexeme.span, message));
                }
                _ => tokens.push(lexeme.token()),
            }
            limits::check_output(tokens.len(), lexeme.span)?;
        }
    }

    fn stray_error(&self, text: Symbol, span: Span) -> Diagnostic {
        let first = self.sources.text(text).trim_start_matches('L').chars().next();
        let message = match first.unwrap_or_default() {
            quote @ ('"' | '\'') => format!("the closing {quote} is missing on this line"),
            '\0' => "unexpected NUL byte; save the file as UTF-8 text".to_owned(),
            char::REPLACEMENT_CHARACTER => {
                "these bytes are not UTF-8; save the file as UTF-8 text".to_owned()
            }
            c if c.is_ascii_graphic() => format!("unexpected character `{c}`"),
            c => format!("unexpected character `{}` (U+{:04X})", c.escape_debug(), u32::from(c)),
        };
        Diagnostic::error(span, message)
    }

    fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.len() < limits::MAX_WARNINGS {
            self.warnings.push(warning);
        } else if self.warnings.len() == limits::MAX_WARNINGS {
            let message = "further warnings from the preprocessor are not shown";
            self.warnings.push(Diagnostic::warning(Span::NONE, message));
        }
    }

    fn spelling(&self, lexeme: Lexeme) -> &str {
        lexeme.kind.spelling(self.sources)
    }

    /// The tokens as text, with one space wherever the source had any.
    fn join(&mut self, lexemes: &[Lexeme]) -> Result<String> {
        let mut text = String::new();
        for &lexeme in lexemes {
            if lexeme.after_space && !text.is_empty() {
                text.push(' ');
            }
            let spelling = lexeme.kind.spelling(self.sources);
            self.budget.spend_on_text(spelling.len(), lexeme.span)?;
            text += spelling;
        }
        Ok(text)
    }
}
