//! Splits text into preprocessing tokens.

use std::borrow::Cow;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources, Span, Symbol};
use crate::token::{Punct, Token, TokenKind};

/// A token, with what only the preprocessor needs to know of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub kind: TokenKind,
    pub span: Span,
    pub after_space: bool,
    pub starts_line: bool,
    /// It named a macro inside that macro's own expansion, and so is never expanded.
    pub frozen: bool,
}

impl Lexeme {
    pub fn new(kind: TokenKind, span: Span) -> Self {
        Self { kind, span, after_space: false, starts_line: false, frozen: false }
    }

    pub fn token(self) -> Token {
        Token { kind: self.kind, span: self.span }
    }

    pub fn is(self, punct: Punct) -> bool {
        self.kind == TokenKind::Punct(punct)
    }

    pub fn is_end(self) -> bool {
        self.kind == TokenKind::End
    }

    pub fn identifier(self) -> Option<Symbol> {
        match self.kind {
            TokenKind::Identifier(name) => Some(name),
            _ => None,
        }
    }
}

pub(crate) struct Lexer {
    text: Arc<str>,
    /// The span position of the first byte; `None` for text that is in no file.
    base: Option<u32>,
    /// Never at a line splice.
    at: usize,
    /// Just past the last character read, before any splice that follows it.
    read_to: usize,
    starts_line: bool,
}

impl Lexer {
    pub fn for_file(sources: &Sources, file: FileId) -> Self {
        let (text, base) = sources.contents(file);
        Self::new(text, Some(base))
    }

    /// The tokens of text that is in no file. Line ends are plain white space.
    pub fn split(text: &str, sources: &mut Sources) -> Result<Vec<Lexeme>, Diagnostic> {
        let mut lexer = Self::new(text.into(), None);
        let mut lexemes = Vec::new();
        loop {
            match lexer.next(sources)? {
                lexeme if lexeme.is_end() => return Ok(lexemes),
                lexeme => lexemes.push(lexeme),
            }
        }
    }

    fn new(text: Arc<str>, base: Option<u32>) -> Self {
        let at = skip_splices(text.as_bytes(), 0);
        Self { text, base, at, read_to: 0, starts_line: true }
    }

    pub fn next(&mut self, sources: &mut Sources) -> Result<Lexeme, Diagnostic> {
        let mut after_space = self.skip_blanks()?;
        while matches!(self.peek(), Some('\r' | '\n')) {
            self.bump();
            self.skip_blanks()?;
            (after_space, self.starts_line) = (true, true);
        }
        Ok(self.lexeme(after_space, sources))
    }

    /// As [`Lexer::next`], but the end of the line reads as the end token.
    pub fn next_in_line(&mut self, sources: &mut Sources) -> Result<Lexeme, Diagnostic> {
        let after_space = self.skip_blanks()?;
        Ok(self.lexeme(after_space, sources))
    }

    /// A `<name>` or `"name"` with its delimiters, inside which `\` and `//` mean nothing.
    pub fn header_name(&mut self) -> Result<Option<(String, Span)>, Diagnostic> {
        self.skip_blanks()?;
        let start = self.at;
        let close = match self.peek() {
            Some('<') => '>',
            Some('"') => '"',
            _ => return Ok(None),
        };
        self.bump();
        self.skip_while(|c| c != close && !is_line_end(c));
        if !self.eat(close) {
            let message = format!("the file name has no closing {close}");
            return Err(Diagnostic::error(self.span(start, self.read_to), message));
        }
        Ok(Some((self.spelling(start).into_owned(), self.span(start, self.read_to))))
    }

    fn lexeme(&mut self, after_space: bool, sources: &mut Sources) -> Lexeme {
        let start = self.at;
        let Some(first) = self.peek().filter(|&c| !is_line_end(c)) else {
            return Lexeme::new(TokenKind::End, self.span(start, start));
        };
        self.bump();
        let kind = match self.punctuator(first) {
            Some(punct) => TokenKind::Punct(punct),
            None => self.spelled_token(first)(sources.intern(&self.spelling(start))),
        };
        let starts_line = std::mem::take(&mut self.starts_line);
        Lexeme { after_space, starts_line, ..Lexeme::new(kind, self.span(start, self.read_to)) }
    }

    /// Reads the rest of a token that is no punctuator, and tells which kind it is.
    fn spelled_token(&mut self, first: char) -> fn(Symbol) -> TokenKind {
        match first {
            '"' | '\'' => self.quoted(first),
            'L' if self.eat('"') => self.quoted('"'),
            'L' if self.eat('\'') => self.quoted('\''),
            '0'..='9' | '.' => {
                let mut last = first;
                while let Some(c) = self.peek().filter(|&c| continues_number(last, c)) {
                    self.bump();
                    last = c;
                }
                TokenKind::Number
            }
            _ if is_name_char(first) => {
                self.skip_while(is_name_char);
                TokenKind::Identifier
            }
            _ => TokenKind::Stray,
        }
    }

    /// An unclosed quote takes the rest of its line: harmless in `#error don't` or under `#if 0`.
    fn quoted(&mut self, quote: char) -> fn(Symbol) -> TokenKind {
        let mut escaped = false;
        while let Some(c) = self.peek().filter(|&c| !is_line_end(c)) {
            self.bump();
            if c == quote && !escaped {
                return if quote == '"' { TokenKind::String } else { TokenKind::Char };
            }
            escaped = c == '\\' && !escaped;
        }
        TokenKind::Stray
    }

    fn punctuator(&mut self, first: char) -> Option<Punct> {
        use Punct::*;
        let (alone, longer): (Punct, &[(&str, Punct)]) = match first {
            '(' => (LParen, &[]),
            ')' => (RParen, &[]),
            '[' => (LBracket, &[]),
            ']' => (RBracket, &[]),
            '{' => (LBrace, &[]),
            '}' => (RBrace, &[]),
            ',' => (Comma, &[]),
            ';' => (Semicolon, &[]),
            '?' => (Question, &[]),
            '~' => (Tilde, &[]),
            '.' if self.peek().is_some_and(|c| c.is_ascii_digit()) => return None,
            '.' => (Dot, &[("..", Ellipsis)]),
            ':' => (Colon, &[(">", RBracket)]),
            '#' => (Hash, &[("#", HashHash)]),
            '=' => (Assign, &[("=", EqEq)]),
            '!' => (Bang, &[("=", Ne)]),
            '*' => (Star, &[("=", StarAssign)]),
            '/' => (Slash, &[("=", SlashAssign)]),
            '^' => (Caret, &[("=", CaretAssign)]),
            '+' => (Plus, &[("+", PlusPlus), ("=", PlusAssign)]),
            '-' => (Minus, &[("-", MinusMinus), ("=", MinusAssign), (">", Arrow)]),
            '&' => (Amp, &[("&", AmpAmp), ("=", AmpAssign)]),
            '|' => (Pipe, &[("|", PipePipe), ("=", PipeAssign)]),
            '%' => {
                (Percent, &[("=", PercentAssign), (">", RBrace), (":%:", HashHash), (":", Hash)])
            }
            '<' => {
                (Lt, &[("<=", ShlAssign), ("<", Shl), ("=", Le), (":", LBracket), ("%", LBrace)])
            }
            '>' => (Gt, &[(">=", ShrAssign), (">", Shr), ("=", Ge)]),
            _ => return None,
        };
        Some(longer.iter().find(|(rest, _)| self.eat_all(rest)).map_or(alone, |&(_, punct)| punct))
    }

    /// Skips comments and white space short of the line's end, and tells whether there was any.
    fn skip_blanks(&mut self) -> Result<bool, Diagnostic> {
        let start = self.at;
        loop {
            self.skip_while(is_blank);
            let opening = self.at;
            if self.peek() != Some('/') {
                return Ok(opening > start);
            } else if self.eat_all("//") {
                self.skip_while(|c| !is_line_end(c));
            } else if self.eat_all("/*") {
                self.skip_block_comment(opening)?;
            } else {
                return Ok(opening > start);
            }
        }
    }

    fn skip_block_comment(&mut self, opening: usize) -> Result<(), Diagnostic> {
        loop {
            self.skip_while(|c| c != '*');
            if !self.eat('*') {
                let span = self.span(opening, opening + 2);
                return Err(Diagnostic::error(span, "this comment is never closed"));
            }
            if self.eat('/') {
                return Ok(());
            }
        }
    }

    fn peek(&self) -> Option<char> {
        match *self.text.as_bytes().get(self.at)? {
            byte @ ..0x80 => Some(byte as char),
            _ => self.text[self.at..].chars().next(),
        }
    }

    fn bump(&mut self) {
        self.read_to = self.at + self.peek().map_or(0, char::len_utf8);
        self.at = skip_splices(self.text.as_bytes(), self.read_to);
    }

    fn eat(&mut self, expected: char) -> bool {
        let found = self.peek() == Some(expected);
        if found {
            self.bump();
        }
        found
    }

    fn eat_all(&mut self, expected: &str) -> bool {
        let before = (self.at, self.read_to);
        let found = expected.chars().all(|c| self.eat(c));
        if !found {
            (self.at, self.read_to) = before;
        }
        found
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        while self.peek().is_some_and(&wanted) {
            self.bump();
        }
    }

    /// What was read since `start`, without line splices.
    fn spelling(&self, start: usize) -> Cow<'_, str> {
        let mut rest = &self.text[start..self.read_to];
        if !rest.contains('\\') {
            return rest.into();
        }
        let mut joined = String::new();
        while let Some(c) = rest.chars().next() {
            joined.push(c);
            rest = &rest[skip_splices(rest.as_bytes(), c.len_utf8())..];
        }
        joined.into()
    }

    fn span(&self, start: usize, end: usize) -> Span {
        let len = (end - start) as u32;
        self.base.map_or(Span::NONE, |base| Span { start: base + start as u32, len, ..Span::NONE })
    }
}

/// Like clang, this forgives blanks between the backslash and the line end.
fn skip_splices(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at) == Some(&b'\\') {
        let blanks = bytes[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let line_end = at + 1 + blanks;
        at = match bytes[line_end..] {
            [b'\r', b'\n', ..] => line_end + 2,
            [b'\r' | b'\n', ..] => line_end + 1,
            _ => break,
        };
    }
    at
}

fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

/// Pasting from web pages brings no-break and zero-width spaces, joining files brings byte-order
/// marks, and DOS editors end a file with Ctrl-Z.
fn is_blank(c: char) -> bool {
    (c.is_whitespace() && !is_line_end(c)) || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}')
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn continues_number(last: char, c: char) -> bool {
    is_name_char(c) || c == '.' || (matches!(c, '+' | '-') && matches!(last, 'e' | 'E' | 'p' | 'P'))
}
