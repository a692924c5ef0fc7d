//! The stack of open files, `#include` and `__has_include`.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDES, past_limit};
use super::{Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Lexeme, Lexer};
use crate::source::{FileId, Sources, Span, Symbol};
use crate::token::Punct;

/// Those that someone used to C is likely to include.
const C_HEADERS: [&str; 8] =
    ["float.h", "limits.h", "math.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h"];

pub(super) struct Input {
    pub current: OpenFile,
    includers: Vec<OpenFile>,
    /// What the resolver said of each path that it was asked for.
    resolved: FxHashMap<String, Option<FileId>>,
    /// Files that give nothing while a macro is defined, and so need not be read again.
    guards: FxHashMap<FileId, Symbol>,
    once_files: FxHashSet<FileId>,
    /// Base name and text tell a `#pragma once` file when another path leads to it.
    once_identities: FxHashSet<(Option<OsString>, Arc<str>)>,
    includes: usize,
}

pub(super) struct OpenFile {
    pub lexer: Lexer,
    /// The `#if` groups that are open in this file.
    pub conditionals: Vec<Conditional>,
    pub guard: Guard,
    id: FileId,
}

pub(super) struct Conditional {
    pub span: Span,
    pub taken: bool,
    pub seen_else: bool,
}

/// Whether all of the file so far lies in one `#ifndef` group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    NothingRead,
    Macro(Symbol),
    Absent,
}

impl OpenFile {
    fn new(sources: &Sources, id: FileId) -> Self {
        let lexer = Lexer::for_file(sources, id);
        Self { lexer, conditionals: Vec::new(), guard: Guard::NothingRead, id }
    }
}

impl Input {
    pub fn new(sources: &Sources, file: FileId) -> Self {
        Self {
            current: OpenFile::new(sources, file),
            includers: Vec::new(),
            resolved: FxHashMap::default(),
            guards: FxHashMap::default(),
            once_files: FxHashSet::default(),
            once_identities: FxHashSet::default(),
            includes: 0,
        }
    }
}

impl Preprocessor<'_> {
    /// The next token of the files' text, after any directives before it have been carried out.
    pub(super) fn next_from_file(&mut self) -> Result<Lexeme> {
        loop {
            let file = &mut self.input.current;
            let lexeme = file.lexer.next(self.sources)?;
            self.budget.spend(1, lexeme.span)?;
            if lexeme.is_end() {
                if !self.leave_file()? {
                    return Ok(lexeme);
                }
            } else if lexeme.starts_line && lexeme.is(Punct::Hash) {
                if let Some(pragma) = self.directive(lexeme.span)? {
                    return Ok(pragma);
                }
            } else {
                if file.conditionals.is_empty() {
                    file.guard = Guard::Absent;
                }
                return Ok(lexeme);
            }
        }
    }

    /// Returns to the including file, if there is one.
    fn leave_file(&mut self) -> Result<bool> {
        let input = &mut self.input;
        if let Some(open) = input.current.conditionals.last() {
            return Err(Diagnostic::error(open.span, "this conditional has no `#endif`"));
        }
        let Some(includer) = input.includers.pop() else { return Ok(false) };
        let finished = std::mem::replace(&mut input.current, includer);
        if let Guard::Macro(name) = finished.guard {
            input.guards.insert(finished.id, name);
        }
        Ok(true)
    }

    pub(super) fn include(&mut self, directive: Span) -> Result<()> {
        let (header, span) = self.header_name(directive)?;
        self.input.includes += 1;
        if self.input.includes > MAX_INCLUDES {
            return Err(past_limit(span, "include count", MAX_INCLUDES, "directives"));
        }
        let file = self.find(&header, span)?.ok_or_else(|| self.not_found(&header, span))?;
        let guarded = match self.input.guards.get(&file) {
            Some(&guard) => self.lookup(guard)?.is_some(),
            None => false,
        };
        if guarded || self.input.once_files.contains(&file) {
            return Ok(());
        }
        if self.input.includers.len() >= MAX_INCLUDE_DEPTH {
            return Err(past_limit(span, "include depth", MAX_INCLUDE_DEPTH, "files")
                .with_note("a file that includes itself needs an `#ifndef` guard"));
        }
        self.budget.spend_on_text(self.sources.contents(file).0.len(), span)?;
        let includer =
            std::mem::replace(&mut self.input.current, OpenFile::new(self.sources, file));
        self.input.includers.push(includer);
        Ok(())
    }

    pub(super) fn include_only_once(&mut self) {
        let file = self.input.current.id;
        if self.input.once_files.insert(file) {
            self.input.once_identities.insert(self.identity(file));
        }
    }

    /// The name with its `""` or `<>`, written out or given by macros.
    fn header_name(&mut self, directive: Span) -> Result<(String, Span)> {
        let written = self.input.current.lexer.header_name()?;
        let line = self.rest_of_line()?;
        if let Some(header) = written {
            self.warn_of_extra(&line);
            return Ok(header);
        }
        let span = line.first().map_or(directive, |first| first.span);
        let line = self.expand_line(line, directive)?;
        let (header, extra) = self.split_header_name(&line, "`#include`", span)?;
        self.warn_of_extra(extra);
        Ok((header, span))
    }

    /// The name that some tokens begin with, and the tokens after it.
    fn split_header_name<'l>(
        &mut self,
        lexemes: &'l [Lexeme],
        user: &str,
        span: Span,
    ) -> Result<(String, &'l [Lexeme])> {
        let last = match lexemes.first() {
            Some(first) if first.is(Punct::Lt) => lexemes.iter().position(|l| l.is(Punct::Gt)),
            first => first.map(|_| 0),
        };
        let (name, rest) = lexemes.split_at(last.map_or(0, |last| last + 1));
        let header = self.join(name)?;
        if !matches!(header.as_bytes(), [b'"', .., b'"'] | [b'<', .., b'>']) {
            let message = format!("{user} needs \"a file name\" or <a file name>");
            return Err(Diagnostic::error(span, message));
        }
        Ok((header, rest))
    }

    /// Reads the `(...)` that follows `__has_include`, and tells whether that file exists.
    pub(super) fn has_include(&mut self, span: Span) -> Result<bool> {
        let malformed = || Diagnostic::error(span, "`__has_include` takes one file name in ()");
        if !self.next_expanded()?.is(Punct::LParen) {
            return Err(malformed());
        }
        let mut operand: Vec<Lexeme> = Vec::new();
        loop {
            // The words of a name in <> are no macros.
            let is_in_name = operand.first().is_some_and(|first| first.is(Punct::Lt));
            match if is_in_name { self.next_unexpanded()? } else { self.next_expanded()? } {
                lexeme if lexeme.is_end() => return Err(malformed()),
                lexeme if lexeme.is(Punct::RParen) => break,
                lexeme => operand.push(lexeme),
            }
        }
        match self.split_header_name(&operand, "`__has_include`", span)? {
            (header, []) => Ok(self.find(&header, span)?.is_some()),
            _ => Err(malformed()),
        }
    }

    fn find(&mut self, header: &str, span: Span) -> Result<Option<FileId>> {
        if bare_name(header).is_empty() {
            return Err(Diagnostic::error(span, "the file name is empty"));
        }
        self.candidates(header)
            .iter()
            .find_map(|path| self.load(path, span).transpose())
            .transpose()
    }

    /// The paths at which a header is looked for, in order.
    fn candidates(&self, header: &str) -> Vec<String> {
        let name = bare_name(header);
        if Path::new(name).is_absolute() {
            return vec![name.to_owned()];
        }
        let includer = Path::new(self.sources.path(self.input.current.id));
        let beside = header.starts_with('"').then(|| includer.parent().unwrap_or(Path::new("")));
        let folders = beside.into_iter().chain(self.environment.include_dirs.iter().map(Path::new));
        folders.map(|folder| folder.join(name).to_string_lossy().into_owned()).collect()
    }

    fn not_found(&self, header: &str, span: Span) -> Diagnostic {
        let note = match self.candidates(header).as_slice() {
            _ if C_HEADERS.contains(&bare_name(header)) => {
                "OpenCL C has no C library, and its built-in functions need no header".to_owned()
            }
            [] => "a name in <> is looked for only in the folders given with -I".to_owned(),
            tried => format!("tried {}; -I adds a folder to search", tried.join(", ")),
        };
        let message = format!("cannot find the included file `{}`", bare_name(header));
        Diagnostic::error(span, message).with_note(note)
    }

    fn load(&mut self, path: &str, span: Span) -> Result<Option<FileId>> {
        self.budget.spend_on_text(path.len(), span)?;
        if let Some(&known) = self.input.resolved.get(path) {
            return Ok(known);
        }
        let unreadable = |error| Diagnostic::error(span, format!("cannot read `{path}`: {error}"));
        let text = self.environment.resolver.read(path).map_err(unreadable)?;
        let added = text.map(|text| self.sources.add_file(path, &text)).transpose();
        let file = added.map_err(|error| Diagnostic { span, ..error })?;
        if let Some(file) = file
            && self.input.once_identities.contains(&self.identity(file))
        {
            self.input.once_files.insert(file);
        }
        self.input.resolved.insert(path.to_owned(), file);
        Ok(file)
    }

    fn identity(&self, file: FileId) -> (Option<OsString>, Arc<str>) {
        let base_name = Path::new(self.sources.path(file)).file_name();
        (base_name.map(ToOwned::to_owned), self.sources.contents(file).0)
    }
}

/// Without its `""` or `<>`.
fn bare_name(header: &str) -> &str {
    &header[1..header.len() - 1]
}
