//! Why a program is refused.

use std::fmt;

use crate::diagnostic::Diagnostic;
use crate::source::{Sources, Span};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// One fault in a program.
#[derive(Debug)]
pub(crate) struct Error {
    diagnostic: Box<Diagnostic>,
    missing_capability: bool,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Diagnostic::error(span, message).into()
    }

    /// Marks the program as valid OpenCL C that asks more than the device has.
    pub fn device_lacks(self) -> Self {
        Self { missing_capability: true, ..self }
    }

    pub fn note(self, message: impl Into<String>) -> Self {
        self.note_at(Span::NONE, message)
    }

    pub fn note_at(mut self, span: Span, message: impl Into<String>) -> Self {
        *self.diagnostic = self.diagnostic.with_note_at(span, message);
        self
    }

    pub fn render(&self, sources: &Sources) -> String {
        self.diagnostic.render(sources)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic: Box::new(diagnostic), missing_capability: false }
    }
}

impl From<Error> for Vec<Error> {
    fn from(error: Error) -> Self {
        vec![error]
    }
}

pub(crate) fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Error::new(span, message))
}

/// A program did not compile. It displays as its errors, each with its source line and a caret.
#[derive(Clone, Debug)]
pub struct Failure {
    text: String,
    missing_capability: bool,
}

impl Failure {
    pub(crate) fn new(errors: &[Error], sources: &Sources) -> Self {
        let rendered: Vec<_> = errors.iter().map(|error| error.render(sources)).collect();
        Self {
            text: rendered.join("\n").trim_end().to_owned(),
            missing_capability: errors.iter().all(|error| error.missing_capability),
        }
    }

    /// Whether the only fault found is that the device lacks something, such as doubles.
    pub fn missing_capability(&self) -> bool {
        self.missing_capability
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Failure {}
