//! Statements.

use super::Parser;
use super::ast::{Attribute, Expr, Loop, Statement, StatementKind};
use super::keyword::Keyword;
use crate::error::{Error, Result, fail};
use crate::token::{Punct, TokenKind};

impl Parser<'_> {
    /// The statements between braces. The caller opens their scope.
    pub(super) fn compound(&mut self) -> Result<Vec<Statement>> {
        let open = self.expect(Punct::LBrace)?;
        let mut statements = Vec::new();
        while !self.at(Punct::RBrace) && self.peek().kind != TokenKind::End {
            statements.push(self.statement()?);
        }
        self.close(Punct::RBrace, open)?;
        Ok(statements)
    }

    /// A branch or a loop's body: a compound's statements, or one statement after its labels.
    fn body(&mut self) -> Result<Vec<Statement>> {
        self.scoped(|parser| {
            if parser.at(Punct::LBrace) {
                return parser.compound();
            }
            let mut statements = Vec::new();
            loop {
                let statement = parser.statement()?;
                let is_label = matches!(
                    statement.kind,
                    StatementKind::Label(_) | StatementKind::Case(_) | StatementKind::Default
                );
                statements.push(statement);
                if !is_label {
                    return Ok(statements);
                }
            }
        })
    }

    fn statement(&mut self) -> Result<Statement> {
        let (start, span) = (self.position, self.peek().span);
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        if !attributes.is_empty() && self.starts_type(0) {
            // They belong to a declaration, whose specifiers are read as a whole.
            self.position = start;
        }
        let kind = match self.keyword() {
            Some(Keyword::If) => self.if_chain()?,
            Some(keyword @ (Keyword::For | Keyword::While | Keyword::Do)) => {
                self.advance();
                self.names.enter();
                let kind = self.loop_after(keyword, attributes);
                self.names.leave();
                kind?
            }
            Some(Keyword::Switch) => {
                self.advance();
                StatementKind::Switch(self.condition()?, self.body()?)
            }
            Some(keyword @ (Keyword::Case | Keyword::Default)) => {
                self.advance();
                let value = (keyword == Keyword::Case).then(|| self.assignment()).transpose()?;
                self.expect(Punct::Colon)?;
                value.map_or(StatementKind::Default, StatementKind::Case)
            }
            Some(keyword @ (Keyword::Goto | Keyword::Break | Keyword::Continue)) => {
                self.advance();
                let kind = match keyword {
                    Keyword::Goto => StatementKind::Goto(self.expect_name()?),
                    Keyword::Break => StatementKind::Break,
                    _ => StatementKind::Continue,
                };
                self.expect(Punct::Semicolon)?;
                kind
            }
            Some(Keyword::Return) => {
                self.advance();
                StatementKind::Return(self.expression_before(Punct::Semicolon)?)
            }
            Some(Keyword::Else) => {
                return Err(Error::new(span, "this `else` follows no `if`")
                    .note("an `if` with more than one statement needs braces around them"));
            }
            _ if self.is_assembly() => {
                return fail(span, "inline assembly is not supported: it ties a kernel to one GPU");
            }
            _ if self.at(Punct::LBrace) => StatementKind::Compound(self.body()?),
            _ if self.name_at(0).is_some() && self.is_at(1, Punct::Colon) => {
                let name = self.expect_name()?;
                self.advance();
                StatementKind::Label(name)
            }
            _ => self.declaration_or_expression()?,
        };
        Ok(Statement { kind, span })
    }

    /// Plain `asm` is no keyword, so it is told from a call by what follows.
    fn is_assembly(&self) -> bool {
        let has_text = self.keyword_at(1) == Some(Keyword::Volatile)
            || matches!(self.peek_at(2).kind, TokenKind::String(_));
        self.keyword() == Some(Keyword::Asm)
            || (has_text && self.peek().kind.spelling(self.sources) == "asm")
    }

    fn declaration_or_expression(&mut self) -> Result<StatementKind> {
        // A name before another, or before a type, can only be a declaration, whose type is unknown.
        let is_two_names =
            self.name_at(0).is_some() && (self.name_at(1).is_some() || self.starts_type(1));
        if self.starts_type(0) || is_two_names || self.keyword() == Some(Keyword::StaticAssert) {
            return Ok(StatementKind::Declaration(Box::new(self.declaration()?)));
        }
        let expr = self.expression_before(Punct::Semicolon)?;
        Ok(expr.map_or(StatementKind::Empty, StatementKind::Expr))
    }

    fn expression_before(&mut self, end: Punct) -> Result<Option<Expr>> {
        let expr = (!self.at(end)).then(|| self.expression()).transpose()?;
        self.expect(end)?;
        Ok(expr)
    }

    fn condition(&mut self) -> Result<Expr> {
        let open = self.expect(Punct::LParen)?;
        let condition = self.expression()?;
        self.close(Punct::RParen, open)?;
        Ok(condition)
    }

    fn if_chain(&mut self) -> Result<StatementKind> {
        let mut arms = Vec::new();
        while self.eat_keyword(Keyword::If) {
            arms.push((self.condition()?, self.body()?));
            if !self.eat_keyword(Keyword::Else) {
                return Ok(StatementKind::If(arms, Vec::new()));
            }
        }
        Ok(StatementKind::If(arms, self.body()?))
    }

    fn loop_after(
        &mut self,
        keyword: Keyword,
        attributes: Vec<Attribute>,
    ) -> Result<StatementKind> {
        let mut parts = Box::new(Loop { attributes, ..Loop::default() });
        if keyword == Keyword::For {
            self.expect(Punct::LParen)?;
            let span = self.peek().span;
            parts.start = Some(Statement { kind: self.declaration_or_expression()?, span });
            parts.condition = self.expression_before(Punct::Semicolon)?;
            parts.step = self.expression_before(Punct::RParen)?;
        } else if keyword == Keyword::While {
            parts.condition = Some(self.condition()?);
        }
        parts.body = self.body()?;
        if keyword == Keyword::Do {
            if !self.eat_keyword(Keyword::While) {
                return Err(self.unexpected("`while`"));
            }
            parts.condition = Some(self.condition()?);
            parts.tests_last = true;
            self.expect(Punct::Semicolon)?;
        }
        Ok(StatementKind::Loop(parts))
    }
}
