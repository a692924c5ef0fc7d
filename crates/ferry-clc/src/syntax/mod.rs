//! The parser: one function for each rule of the grammar. It stops at the first error.

pub mod ast;
mod declaration;
mod expression;
mod keyword;
pub mod literal;
pub mod pragma;
mod specifier;
mod statement;

pub use keyword::BuiltinType;

use self::ast::{Expr, Item, Name};
use self::keyword::Keyword;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result, fail};
use crate::limits::MAX_NESTING;
use crate::scopes::Scopes;
use crate::source::{Sources, Span, Symbol};
use crate::token::{Punct, Token, TokenKind};

/// Parses tokens that hold no pragma and end with [`TokenKind::End`]. `type_names` count as typedefs.
pub fn parse(
    tokens: Vec<Token>,
    type_names: &[Symbol],
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Item>> {
    let mut parser = Parser::new(tokens, sources, warnings);
    type_names.iter().for_each(|&name| parser.names.declare(name, NameKind::Type));
    let mut items = Vec::new();
    while parser.peek().kind != TokenKind::End {
        if !parser.eat(Punct::Semicolon) {
            items.push(parser.item()?);
        }
    }
    Ok(items)
}

/// As [`parse`], for tokens that are one expression and nothing else.
pub fn parse_expression(
    tokens: Vec<Token>,
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Expr> {
    let mut parser = Parser::new(tokens, sources, warnings);
    let expr = parser.expression()?;
    match parser.peek().kind {
        TokenKind::End => Ok(expr),
        _ => Err(parser.unexpected("the end of the expression")),
    }
}

/// Whether a word is a keyword, or one of OpenCL's own types.
pub fn is_reserved(word: &str) -> bool {
    Keyword::parse(word).is_some() || BuiltinType::parse(word).is_some()
}

/// As much of a name's meaning as the grammar depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NameKind {
    Value,
    Type,
    VectorType,
}

struct Parser<'a> {
    tokens: Vec<Token>,
    /// For each token.
    keywords: Vec<Option<Keyword>>,
    sources: &'a Sources,
    warnings: &'a mut Vec<Diagnostic>,
    position: usize,
    names: Scopes<NameKind>,
    nesting: u32,
    /// The height of the tallest expression finished since the innermost open one began.
    height: u32,
}

impl<'a> Parser<'a> {
    fn new(tokens: Vec<Token>, sources: &'a Sources, warnings: &'a mut Vec<Diagnostic>) -> Self {
        let keyword = |token: &Token| match token.kind {
            TokenKind::Identifier(word) => Keyword::parse(sources.text(word)),
            _ => None,
        };
        Self {
            keywords: tokens.iter().map(keyword).collect(),
            tokens,
            sources,
            warnings,
            position: 0,
            names: Scopes::default(),
            nesting: 0,
            height: 0,
        }
    }

    fn peek(&self) -> Token {
        self.peek_at(0)
    }

    fn peek_at(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn keyword(&self) -> Option<Keyword> {
        self.keyword_at(0)
    }

    fn keyword_at(&self, ahead: usize) -> Option<Keyword> {
        self.keywords.get(self.position + ahead).copied().flatten()
    }

    fn previous_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    fn advance(&mut self) -> Span {
        let span = self.peek().span;
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        span
    }

    fn at(&self, punct: Punct) -> bool {
        self.is_at(0, punct)
    }

    fn is_at(&self, ahead: usize, punct: Punct) -> bool {
        self.peek_at(ahead).kind == TokenKind::Punct(punct)
    }

    fn eat(&mut self, punct: Punct) -> bool {
        let found = self.at(punct);
        self.position += usize::from(found);
        found
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, punct: Punct) -> Result<Span> {
        if self.at(punct) {
            return Ok(self.advance());
        }
        if punct == Punct::Semicolon {
            // The next token is often lines away from the place that lacks the semicolon.
            let message = format!("expected `;` after this, but found {}", self.found());
            return fail(self.previous_span(), message);
        }
        Err(self.unexpected(&format!("`{}`", punct.spelling())))
    }

    /// Takes a closing bracket, or says where its partner is.
    fn close(&mut self, punct: Punct, opened_at: Span) -> Result<Span> {
        self.expect(punct).map_err(|error| error.note_at(opened_at, "to close this bracket"))
    }

    fn found(&self) -> String {
        match self.peek().kind {
            TokenKind::End => "the end of the file".to_owned(),
            kind => format!("`{}`", kind.spelling(self.sources)),
        }
    }

    fn unexpected(&self, wanted: &str) -> Error {
        Error::new(self.peek().span, format!("expected {wanted}, but found {}", self.found()))
    }

    /// An identifier that is no keyword.
    fn name_at(&self, ahead: usize) -> Option<Name> {
        match self.peek_at(ahead) {
            Token { kind: TokenKind::Identifier(symbol), span }
                if self.keyword_at(ahead).is_none() =>
            {
                Some(Name { symbol, span })
            }
            _ => None,
        }
    }

    fn eat_name(&mut self) -> Option<Name> {
        let name = self.name_at(0)?;
        self.position += 1;
        Some(name)
    }

    fn expect_name(&mut self) -> Result<Name> {
        self.eat_name().ok_or_else(|| self.unexpected("a name"))
    }

    fn kind_of(&self, name: Name) -> NameKind {
        let builtin = || match BuiltinType::parse(self.sources.text(name.symbol)) {
            Some(ty) if ty.is_vector() => NameKind::VectorType,
            Some(_) => NameKind::Type,
            None => NameKind::Value,
        };
        self.names.get(name.symbol).copied().unwrap_or_else(builtin)
    }

    fn starts_type(&self, ahead: usize) -> bool {
        self.keyword_at(ahead).is_some_and(Keyword::is_specifier)
            || self.name_at(ahead).is_some_and(|name| self.kind_of(name) != NameKind::Value)
    }

    /// Every cycle in the grammar passes through here.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            let message = format!("this is nested past the limit of {MAX_NESTING} levels");
            return fail(self.peek().span, message);
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.names.enter();
        let result = self.nested(rule);
        self.names.leave();
        result
    }

    /// Items with commas between them, and perhaps one after them, inside braces.
    fn braced_list<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let open = self.expect(Punct::LBrace)?;
        let mut items = Vec::new();
        while !self.at(Punct::RBrace) {
            items.push(self.nested(&mut rule)?);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.close(Punct::RBrace, open)?;
        Ok(items)
    }
}
