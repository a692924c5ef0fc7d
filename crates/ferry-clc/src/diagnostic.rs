//! Errors and warnings, and their rendering as plain text.

use std::borrow::Cow;
use std::ops::Range;

use codespan_reporting::diagnostic as report;
use codespan_reporting::files::{self, Files};
use codespan_reporting::term;

use crate::source::{Position, Sources, Span};

/// Bytes of a long line that are shown on each side of the caret.
const EXCERPT_REACH: usize = 80;
/// Messages quote the user's tokens, which can be of any length.
const MAX_MESSAGE_BYTES: usize = 1000;
/// Of a longer chain of macros, only the two ends are shown.
const MAX_MACROS_SHOWN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A further remark, with a place of its own unless its span is [`Span::NONE`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub message: String,
    pub span: Span,
}

/// Something wrong with the user's program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    pub notes: Vec<Note>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), span, notes: Vec::new() }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    #[must_use]
    pub fn with_note(self, message: impl Into<String>) -> Self {
        self.with_note_at(Span::NONE, message)
    }

    #[must_use]
    pub fn with_note_at(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), span });
        self
    }

    /// The message, `name.cl:12:5`, the line with a caret, each macro on the way, and the notes.
    /// The text ends with one newline.
    pub fn render(&self, sources: &Sources) -> String {
        let severity = match self.severity {
            Severity::Error => report::Severity::Error,
            Severity::Warning => report::Severity::Warning,
        };
        let at_outermost = |span| Excerpt::of_span(sources, sources.outermost(span));
        let mut text = block(severity, &self.message, at_outermost(self.span));
        text += &macro_trail(sources, self.span);
        for note in &self.notes {
            text += &block(report::Severity::Note, &note.message, at_outermost(note.span));
        }
        text
    }
}

impl Sources {
    /// Renders an error at a [`Position`], for faults that are found after the front end is done.
    /// A position that is in no file gives the message alone.
    pub fn render_at(&self, file: u32, line: u32, column: u32, message: &str) -> String {
        let excerpt = Excerpt::new(self, Position { file, line, column }, 1);
        block(report::Severity::Error, message, excerpt)
    }
}

/// A note for each macro that `span` came through, outermost first.
fn macro_trail(sources: &Sources, mut span: Span) -> String {
    let mut trail = Vec::new();
    while let Some((name, used_at)) = sources.macro_use(span) {
        trail.push((name, span));
        span = used_at;
    }
    let half = MAX_MACROS_SHOWN / 2;
    let hidden = half..trail.len().saturating_sub(half);
    let mut text = String::new();
    for (depth, &(name, span)) in trail.iter().rev().enumerate() {
        if !hidden.contains(&depth) {
            let message = format!("in the expansion of macro `{name}`");
            text += &block(report::Severity::Note, &message, Excerpt::of_span(sources, span));
        } else if depth == hidden.start {
            let message = format!("through {} more macros", hidden.len());
            text += &block(report::Severity::Note, &message, None);
        }
    }
    text
}

fn block(severity: report::Severity, message: &str, excerpt: Option<Excerpt>) -> String {
    let mut report = report::Diagnostic::new(severity).with_message(shorten(message));
    if let Some(excerpt) = &excerpt {
        report.labels.push(report::Label::primary((), excerpt.marked.clone()));
    }
    let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
    let text = term::emit_into_string(&config, &excerpt.unwrap_or_default(), &report)
        .expect("an excerpt answers every query, and a string takes every write");
    format!("{}\n", text.trim_end())
}

fn shorten(message: &str) -> Cow<'_, str> {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message.into();
    }
    let head = message.floor_char_boundary(MAX_MESSAGE_BYTES / 2);
    let tail = message.ceil_char_boundary(message.len() - MAX_MESSAGE_BYTES / 2);
    format!("{}...{}", &message[..head], &message[tail..]).into()
}

/// The part of one line around a caret, posing as a whole file for codespan-reporting.
#[derive(Default)]
struct Excerpt<'a> {
    name: &'a str,
    line: u32,
    column: u32,
    text: String,
    marked: Range<usize>,
}

impl<'a> Excerpt<'a> {
    fn of_span(sources: &'a Sources, span: Span) -> Option<Self> {
        Self::new(sources, sources.written_position(span)?, span.len as usize)
    }

    fn new(sources: &'a Sources, position: Position, len: usize) -> Option<Self> {
        let line = sources.line_text(position)?;
        let start = line.floor_char_boundary(position.column.saturating_sub(1) as usize);
        let end = line.ceil_char_boundary(start + len.min(EXCERPT_REACH));
        let from = line.floor_char_boundary(start.saturating_sub(EXCERPT_REACH));
        let to = line.ceil_char_boundary(end + EXCERPT_REACH);

        let mut text = String::from(if from > 0 { "..." } else { "" });
        text.extend(printable(&line[from..start]));
        let marked_start = text.len();
        text.extend(printable(&line[start..end]));
        let marked = marked_start..text.len();
        text.extend(printable(&line[end..to]));
        text += if to < line.len() { "..." } else { "" };

        let name = sources.file_name(position.file)?;
        Some(Self { name, line: position.line, column: position.column, text, marked })
    }
}

/// Control characters from a file must not reach the user's terminal.
fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|c| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c })
}

impl<'a> Files<'a> for Excerpt<'_> {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(self.name)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.text)
    }

    fn line_index(&'a self, (): (), _byte: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, (): (), _line: usize) -> Result<usize, files::Error> {
        // `#line 0` is allowed, but codespan-reporting panics on that number.
        Ok(self.line.max(1) as usize)
    }

    fn column_number(&'a self, (): (), _line: usize, _byte: usize) -> Result<usize, files::Error> {
        Ok(self.column as usize)
    }

    fn line_range(&'a self, (): (), _line: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.text.len())
    }
}
