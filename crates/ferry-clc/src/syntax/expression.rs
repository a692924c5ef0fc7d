//! Expressions.

use ferry_ir::{BinaryOp, CompareOp};

use super::ast::{Binary, Expr, ExprKind, Query, TypeName, Unary};
use super::keyword::Keyword;
use super::{Parser, literal};
use crate::error::{Error, Result, fail};
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::source::Span;
use crate::token::{Punct, TokenKind};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let first = self.assignment()?;
        if !self.at(Punct::Comma) {
            return Ok(first);
        }
        let (start, mut parts) = (first.span, vec![first]);
        while self.eat(Punct::Comma) {
            parts.push(self.assignment()?);
        }
        self.finish(start, ExprKind::Comma(parts))
    }

    /// Parses an operand with a height count of its own, so that siblings do not add up.
    fn operand(&mut self, rule: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let siblings = std::mem::take(&mut self.height);
        let expr = rule(self);
        self.height = self.height.max(siblings);
        expr
    }

    /// Makes a node above the operands parsed so far, ending at the last token read.
    fn finish(&mut self, start: Span, kind: ExprKind) -> Result<Expr> {
        self.height += 1;
        if self.height > MAX_EXPRESSION_DEPTH {
            let message = format!(
                "this expression chains more than the limit of {MAX_EXPRESSION_DEPTH} operators; \
                 split it into several statements"
            );
            return fail(self.previous_span(), message);
        }
        Ok(Expr { kind, span: start.to(self.previous_span()) })
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        self.operand(|parser| {
            let left = parser.binary(0)?;
            let start = left.span;
            if parser.eat(Punct::Question) {
                let accept = parser.nested(Self::expression)?;
                parser.expect(Punct::Colon)?;
                let reject = parser.nested(Self::assignment)?;
                let kind = ExprKind::Conditional(Box::new([left, accept, reject]));
                return parser.finish(start, kind);
            }
            let Some(op) = assignment_operator(parser.peek().kind) else { return Ok(left) };
            parser.advance();
            let right = parser.nested(Self::assignment)?;
            parser.finish(start, ExprKind::Assign(op, Box::new(left), Box::new(right)))
        })
    }

    fn binary(&mut self, least_precedence: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        while let Some((op, precedence)) = binary_operator(self.peek().kind)
            && precedence >= least_precedence
        {
            self.advance();
            let right = self.operand(|parser| parser.binary(precedence + 1))?;
            left = self.finish(left.span, ExprKind::Binary(op, Box::new(left), Box::new(right)))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        if let Some(Keyword::Query(query)) = self.keyword() {
            self.advance();
            return self.nested(|parser| parser.query(query, start));
        }
        if self.at(Punct::LParen) && self.starts_type(1) {
            return self.nested(|parser| {
                let ty = parser.parenthesized_type()?;
                parser.cast(ty, start)
            });
        }
        let kind = if let Some(op) = step_operator(self.peek().kind) {
            self.advance();
            ExprKind::Step { operand: Box::new(self.nested(Self::unary)?), op, is_postfix: false }
        } else if let Some(op) = unary_operator(self.peek().kind) {
            self.advance();
            ExprKind::Unary(op, Box::new(self.nested(Self::unary)?))
        } else {
            let primary = self.primary()?;
            return self.postfix(primary);
        };
        self.finish(start, kind)
    }

    fn parenthesized_type(&mut self) -> Result<Box<TypeName>> {
        let open = self.advance();
        let ty = self.type_name()?;
        self.close(Punct::RParen, open)?;
        Ok(Box::new(ty))
    }

    fn query(&mut self, query: Query, start: Span) -> Result<Expr> {
        let kind = if self.at(Punct::LParen) && self.starts_type(1) {
            let ty = self.parenthesized_type()?;
            if self.at(Punct::LBrace) {
                ExprKind::QueryOfExpr(query, Box::new(self.cast(ty, start)?))
            } else {
                ExprKind::QueryOfType(query, ty)
            }
        } else {
            ExprKind::QueryOfExpr(query, Box::new(self.unary()?))
        };
        self.finish(start, kind)
    }

    /// What follows a type in parentheses.
    fn cast(&mut self, ty: Box<TypeName>, start: Span) -> Result<Expr> {
        let has_lanes = self.at(Punct::LParen) && !self.starts_type(1);
        let kind = if self.at(Punct::LBrace) {
            ExprKind::CompoundLiteral(ty, Box::new(self.initializer()?))
        } else if has_lanes
            && !self.is_at(1, Punct::LBrace)
            && self.is_vector(&ty.specifiers, &ty.declarator)
        {
            ExprKind::VectorLiteral(ty, self.arguments()?)
        } else {
            let operand = self.unary()?;
            return self.finish(start, ExprKind::Cast(ty, Box::new(operand)));
        };
        let literal = self.finish(start, kind)?;
        self.postfix(literal)
    }

    fn postfix(&mut self, mut expr: Expr) -> Result<Expr> {
        loop {
            let start = expr.span;
            let kind = match self.peek().kind {
                TokenKind::Punct(Punct::LBracket) => {
                    let open = self.advance();
                    let index = self.nested(Self::expression)?;
                    self.close(Punct::RBracket, open)?;
                    ExprKind::Index(Box::new(expr), Box::new(index))
                }
                TokenKind::Punct(Punct::LParen) => {
                    ExprKind::Call(Box::new(expr), self.arguments()?)
                }
                TokenKind::Punct(punct @ (Punct::Dot | Punct::Arrow)) => {
                    self.advance();
                    let through_pointer = punct == Punct::Arrow;
                    let member = self.expect_name()?;
                    ExprKind::Member { base: Box::new(expr), member, through_pointer }
                }
                other => {
                    let Some(op) = step_operator(other) else { return Ok(expr) };
                    self.advance();
                    ExprKind::Step { operand: Box::new(expr), op, is_postfix: true }
                }
            };
            expr = self.finish(start, kind)?;
        }
    }

    /// Expressions between parentheses, with commas between them.
    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        let open = self.advance();
        let mut arguments = Vec::new();
        let mut has_more = !self.at(Punct::RParen);
        while has_more {
            arguments.push(self.nested(Self::assignment)?);
            has_more = self.eat(Punct::Comma);
        }
        self.close(Punct::RParen, open)?;
        Ok(arguments)
    }

    fn primary(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let number = match self.peek().kind {
            TokenKind::Number(text) => literal::number(self.sources.text(text)),
            TokenKind::Char(text) => literal::character(self.sources.text(text)),
            TokenKind::String(_) => {
                let bytes = self.strings()?;
                return self.finish(start, ExprKind::String(bytes));
            }
            TokenKind::Punct(Punct::LParen) => {
                self.advance();
                if self.at(Punct::LBrace) {
                    let statements = self.scoped(Self::compound)?;
                    self.close(Punct::RParen, start)?;
                    return self.finish(start, ExprKind::Statements(statements));
                }
                let inner = self.nested(Self::expression)?;
                self.close(Punct::RParen, start)?;
                return Ok(inner);
            }
            kind if self.starts_type(0) && self.is_at(1, Punct::LParen) => {
                let ty = kind.spelling(self.sources);
                return fail(start, format!("a type needs parentheses here, as in `({ty})(...)`"));
            }
            _ => {
                let name = self.eat_name().ok_or_else(|| self.unexpected("an expression"))?;
                return self.finish(start, ExprKind::Name(name.symbol));
            }
        };
        self.advance();
        self.finish(start, ExprKind::Number(number.map_err(|message| Error::new(start, message))?))
    }

    /// Adjacent string literals, joined.
    pub(super) fn strings(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let TokenKind::String(text) = self.peek().kind {
            let span = self.advance();
            let part = literal::bytes(self.sources.text(text));
            bytes.extend(part.map_err(|message| Error::new(span, message))?);
        }
        Ok(bytes)
    }
}

fn step_operator(token: TokenKind) -> Option<BinaryOp> {
    match token {
        TokenKind::Punct(Punct::PlusPlus) => Some(BinaryOp::Add),
        TokenKind::Punct(Punct::MinusMinus) => Some(BinaryOp::Subtract),
        _ => None,
    }
}

fn unary_operator(token: TokenKind) -> Option<Unary> {
    let TokenKind::Punct(punct) = token else { return None };
    Some(match punct {
        Punct::Plus => Unary::Plus,
        Punct::Minus => Unary::Minus,
        Punct::Tilde => Unary::Complement,
        Punct::Bang => Unary::Not,
        Punct::Amp => Unary::Address,
        Punct::Star => Unary::Dereference,
        _ => return None,
    })
}

/// The operator and its precedence; a higher one binds tighter.
fn binary_operator(token: TokenKind) -> Option<(Binary, u8)> {
    use Binary::{Arithmetic, Compare};
    let TokenKind::Punct(punct) = token else { return None };
    Some(match punct {
        Punct::PipePipe => (Binary::Or, 0),
        Punct::AmpAmp => (Binary::And, 1),
        Punct::Pipe => (Arithmetic(BinaryOp::Or), 2),
        Punct::Caret => (Arithmetic(BinaryOp::Xor), 3),
        Punct::Amp => (Arithmetic(BinaryOp::And), 4),
        Punct::EqEq => (Compare(CompareOp::Equal), 5),
        Punct::Ne => (Compare(CompareOp::NotEqual), 5),
        Punct::Lt => (Compare(CompareOp::Less), 6),
        Punct::Le => (Compare(CompareOp::LessEqual), 6),
        Punct::Gt => (Compare(CompareOp::Greater), 6),
        Punct::Ge => (Compare(CompareOp::GreaterEqual), 6),
        Punct::Shl => (Arithmetic(BinaryOp::ShiftLeft), 7),
        Punct::Shr => (Arithmetic(BinaryOp::ShiftRight), 7),
        Punct::Plus => (Arithmetic(BinaryOp::Add), 8),
        Punct::Minus => (Arithmetic(BinaryOp::Subtract), 8),
        Punct::Star => (Arithmetic(BinaryOp::Multiply), 9),
        Punct::Slash => (Arithmetic(BinaryOp::Divide), 9),
        Punct::Percent => (Arithmetic(BinaryOp::Remainder), 9),
        _ => return None,
    })
}

/// `Some(None)` for a plain `=`.
fn assignment_operator(token: TokenKind) -> Option<Option<BinaryOp>> {
    let TokenKind::Punct(punct) = token else { return None };
    Some(Some(match punct {
        Punct::Assign => return Some(None),
        Punct::PlusAssign => BinaryOp::Add,
        Punct::MinusAssign => BinaryOp::Subtract,
        Punct::StarAssign => BinaryOp::Multiply,
        Punct::SlashAssign => BinaryOp::Divide,
        Punct::PercentAssign => BinaryOp::Remainder,
        Punct::AmpAssign => BinaryOp::And,
        Punct::PipeAssign => BinaryOp::Or,
        Punct::CaretAssign => BinaryOp::Xor,
        Punct::ShlAssign => BinaryOp::ShiftLeft,
        Punct::ShrAssign => BinaryOp::ShiftRight,
        _ => return None,
    }))
}
