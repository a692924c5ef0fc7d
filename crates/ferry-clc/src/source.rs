//! Source files, interned spellings, and the spans that lead from a token back to the user's text.

use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;

/// The most bytes of source text in one program, all files together.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// An interned spelling: equal text gives equal symbols within one [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// Symbols count up from 0 in the order they were interned, so they can index a table.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A file added to a [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// One use of a macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExpansionId(NonZeroU32);

/// A stretch of text and, if that text is a macro's body, the use of the macro.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// A position in the one range that all files share. 0 is in no file.
    pub(crate) start: u32,
    pub(crate) len: u32,
    pub(crate) expansion: Option<ExpansionId>,
}

impl Span {
    /// For what was never written in a file.
    pub const NONE: Span = Span { start: 0, len: 0, expansion: None };

    /// From this span to the end of `last`; just this span if a macro's edge lies between them.
    #[must_use]
    pub fn to(self, last: Span) -> Span {
        if self.start == 0 || self.expansion != last.expansion || last.start < self.start {
            return self;
        }
        Span { len: self.len.max(last.start - self.start + last.len), ..self }
    }
}

/// A place in the user's text, as `#line` directives name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// An index into [`Sources::file_names`].
    pub file: u32,
    /// From 1.
    pub line: u32,
    /// From 1, in bytes.
    pub column: u32,
}

#[derive(Debug)]
struct File {
    text: Arc<str>,
    /// The span position of the first byte.
    base: u32,
    line_starts: OnceLock<Vec<u32>>,
    /// Indices into `Sources::sections`, in the order of their lines; the first starts the file.
    sections: Vec<u32>,
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&at: &usize| {
                bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
            };
            let later = (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    fn line_index(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32 - 1
    }
}

/// Lines that share a name and a numbering: a whole file, or what follows a `#line`.
#[derive(Debug)]
struct Section {
    name: Symbol,
    file: FileId,
    first_index: u32,
    first_number: u32,
}

#[derive(Debug)]
struct Expansion {
    name: Symbol,
    used_at: Span,
    /// Kept so that finding it does not walk the chain of uses.
    outermost: Span,
}

/// Owns everything that tokens and spans refer to.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<File>,
    sections: Vec<Section>,
    expansions: Vec<Expansion>,
    spellings: Vec<Arc<str>>,
    symbols: FxHashMap<Arc<str>, Symbol>,
}

impl Sources {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, less its byte-order mark. It can then be preprocessed any number of times.
    /// Fails past [`MAX_SOURCE_BYTES`].
    pub fn add_file(&mut self, name: &str, text: &str) -> Result<FileId, Diagnostic> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        // The gap of one gives each file's end a position of its own.
        let base = self.files.last().map_or(1, |last| last.base as usize + last.text.len() + 1);
        if base + text.len() > MAX_SOURCE_BYTES {
            let limit = MAX_SOURCE_BYTES >> 20;
            let message = format!("{name} takes the source past the size limit of {limit} MiB");
            return Err(Diagnostic::error(Span::NONE, message));
        }
        let file = FileId(self.files.len() as u32);
        self.files.push(File {
            text: text.into(),
            base: base as u32,
            line_starts: OnceLock::new(),
            sections: vec![self.sections.len() as u32],
        });
        let name = self.intern(name);
        self.sections.push(Section { name, file, first_index: 0, first_number: 1 });
        Ok(file)
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(&symbol) = self.symbols.get(text) {
            return symbol;
        }
        let symbol = Symbol(self.spellings.len() as u32);
        let text: Arc<str> = text.into();
        self.spellings.push(Arc::clone(&text));
        self.symbols.insert(text, symbol);
        symbol
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.spellings[symbol.index()]
    }

    /// The names that [`Position::file`] indexes: each file's, and each that a `#line` gave.
    pub fn file_names(&self) -> Vec<String> {
        self.sections.iter().map(|section| self.text(section.name).to_owned()).collect()
    }

    /// The name behind a [`Position::file`].
    pub fn file_name(&self, file: u32) -> Option<&str> {
        self.sections.get(file as usize).map(|section| self.text(section.name))
    }

    /// Where the user wrote the span, or the outermost macro that it came out of.
    /// `None` for [`Span::NONE`].
    pub fn position(&self, span: Span) -> Option<Position> {
        self.written_position(self.outermost(span))
    }

    /// The span itself, or the use of the outermost macro that it came out of.
    pub fn outermost(&self, span: Span) -> Span {
        span.expansion.map_or(span, |id| self.expansion(id).outermost)
    }

    /// Where the span's own text is, even if that is inside a `#define`.
    pub(crate) fn written_position(&self, span: Span) -> Option<Position> {
        let file = &self.files[self.file_index(span)?];
        let offset = span.start - file.base;
        let index = file.line_index(offset);
        let begun = |&section: &u32| self.sections[section as usize].first_index <= index;
        let section = file.sections[file.sections.partition_point(begun) - 1];
        let Section { first_index, first_number, .. } = self.sections[section as usize];
        Some(Position {
            file: section,
            line: first_number.saturating_add(index - first_index),
            column: offset - file.line_starts()[index as usize] + 1,
        })
    }

    /// The text of a position's line, without its line end.
    pub(crate) fn line_text(&self, position: Position) -> Option<&str> {
        let section = self.sections.get(position.file as usize)?;
        let file = &self.files[section.file.0 as usize];
        let lines_in = position.line.checked_sub(section.first_number)?;
        let index = section.first_index.checked_add(lines_in)?;
        let start = *file.line_starts().get(index as usize)?;
        file.text[start as usize..].split(['\r', '\n']).next()
    }

    /// A file's text, and the span position of its first byte.
    pub(crate) fn contents(&self, file: FileId) -> (Arc<str>, u32) {
        let file = &self.files[file.0 as usize];
        (Arc::clone(&file.text), file.base)
    }

    /// The name that a file was added under.
    pub(crate) fn path(&self, file: FileId) -> &str {
        self.text(self.sections[self.files[file.0 as usize].sections[0] as usize].name)
    }

    /// Gives the lines after the one that holds `line_end` a new numbering, and perhaps a new name.
    pub(crate) fn renumber(&mut self, line_end: Span, first_number: u32, name: Option<Symbol>) {
        let Some(index) = self.file_index(line_end) else { return };
        let file = &mut self.files[index];
        let first_index = file.line_index(line_end.start - file.base) + 1;
        let current = &self.sections[file.sections[file.sections.len() - 1] as usize];
        // A file that is read again keeps the numbering from its first reading.
        if first_index > current.first_index {
            let name = name.unwrap_or(current.name);
            let section = Section { name, file: current.file, first_index, first_number };
            file.sections.push(self.sections.len() as u32);
            self.sections.push(section);
        }
    }

    pub(crate) fn add_expansion(&mut self, name: Symbol, used_at: Span) -> ExpansionId {
        let id = ExpansionId(NonZeroU32::MIN.saturating_add(self.expansions.len() as u32));
        self.expansions.push(Expansion { name, used_at, outermost: self.outermost(used_at) });
        id
    }

    /// The macro whose body holds the span, and where that macro was used.
    pub(crate) fn macro_use(&self, span: Span) -> Option<(&str, Span)> {
        let expansion = self.expansion(span.expansion?);
        Some((self.text(expansion.name), expansion.used_at))
    }

    fn expansion(&self, id: ExpansionId) -> &Expansion {
        &self.expansions[id.0.get() as usize - 1]
    }

    fn file_index(&self, span: Span) -> Option<usize> {
        self.files.partition_point(|file| file.base <= span.start).checked_sub(1)
    }
}
