//! The expressions of `#if` and `#elif`, evaluated with explicit stacks so that depth is harmless.

use super::define::HAS_INCLUDE;
use super::{Preprocessor, Result};
use crate::diagnostic::Diagnostic;
use crate::lexer::Lexeme;
use crate::source::Span;
use crate::syntax::ast::Number;
use crate::syntax::literal;
use crate::token::{Punct, TokenKind};

/// An `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
    /// A division by zero on the way here. It is no error in an operand that `&&`, `||` or `?:`
    /// leaves out.
    fault: Option<Span>,
}

impl Value {
    fn signed(number: i64) -> Self {
        Self { bits: number as u64, unsigned: false, fault: None }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }

    fn exact(self, unsigned: bool) -> i128 {
        if unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

/// An operator that waits for its last operand.
enum Pending {
    Parenthesis(Span),
    Unary(Punct),
    Binary { left: Value, operator: Punct, span: Span, precedence: u8 },
    Question { condition: Value, span: Span },
    Colon { condition: Value, if_true: Value },
}

const COMMA: u8 = 0;
const CONDITIONAL: u8 = 1;

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, line: Vec<Lexeme>, directive: Span) -> Result<bool> {
        self.push_line(line, directive)?;
        let mut pending = Vec::new();
        let mut value = self.operand(&mut pending)?;
        loop {
            let lexeme = self.next_expanded()?;
            let span = lexeme.span;
            match lexeme.kind {
                TokenKind::Punct(Punct::Question) => {
                    let condition = reduce(&mut pending, value, CONDITIONAL + 1);
                    pending.push(Pending::Question { condition, span });
                }
                TokenKind::Punct(operator) if let Some(precedence) = precedence(operator) => {
                    let left = reduce(&mut pending, value, precedence);
                    pending.push(Pending::Binary { left, operator, span, precedence });
                }
                _ => {
                    value = reduce(&mut pending, value, COMMA);
                    match pending.pop() {
                        Some(Pending::Parenthesis(_)) if lexeme.is(Punct::RParen) => continue,
                        Some(Pending::Question { condition, .. }) if lexeme.is(Punct::Colon) => {
                            pending.push(Pending::Colon { condition, if_true: value });
                        }
                        unclosed if lexeme.is_end() => return finish(value, unclosed),
                        _ => return Err(self.unexpected(lexeme, "an operator")),
                    }
                }
            }
            value = self.operand(&mut pending)?;
        }
    }

    /// Reads prefix operators onto `pending`, and then one value.
    fn operand(&mut self, pending: &mut Vec<Pending>) -> Result<Value> {
        loop {
            let lexeme = self.next_expanded()?;
            let text = self.spelling(lexeme);
            let value = match lexeme.kind {
                TokenKind::Punct(Punct::LParen) => {
                    pending.push(Pending::Parenthesis(lexeme.span));
                    continue;
                }
                TokenKind::Punct(
                    sign @ (Punct::Plus | Punct::Minus | Punct::Tilde | Punct::Bang),
                ) => {
                    pending.push(Pending::Unary(sign));
                    continue;
                }
                TokenKind::Identifier(_) if text == "defined" => return self.defined(),
                TokenKind::Identifier(_) if text == HAS_INCLUDE => {
                    return Ok(Value::signed(self.has_include(lexeme.span)?.into()));
                }
                // `true` is a keyword in OpenCL C; every other name that is left counts as 0.
                TokenKind::Identifier(_) => Some(Value::signed((text == "true").into())),
                TokenKind::Number(_) => literal::number(text).ok().and_then(integer),
                TokenKind::Char(_) => literal::character(text).ok().and_then(integer),
                _ => None,
            };
            return value.ok_or_else(|| self.unexpected(lexeme, "an integer of at most 64 bits"));
        }
    }

    fn defined(&mut self) -> Result<Value> {
        let first = self.next_unexpanded()?;
        let parenthesised = first.is(Punct::LParen);
        let operand = if parenthesised { self.next_unexpanded()? } else { first };
        let name =
            operand.identifier().ok_or_else(|| self.unexpected(operand, "a macro's name"))?;
        if parenthesised {
            let close = self.next_unexpanded()?;
            if !close.is(Punct::RParen) {
                return Err(self.unexpected(close, "`)`"));
            }
        }
        Ok(Value::signed(self.is_defined(name)?.into()))
    }

    fn unexpected(&self, found: Lexeme, expected: &str) -> Diagnostic {
        let what = match found.kind {
            TokenKind::End => "the end of the line".to_owned(),
            _ => format!("`{}`", self.spelling(found)),
        };
        Diagnostic::error(found.span, format!("expected {expected} in the condition, found {what}"))
    }
}

fn finish(value: Value, unclosed: Option<Pending>) -> Result<bool> {
    match (unclosed, value.fault) {
        (Some(Pending::Parenthesis(span)), _) => {
            Err(Diagnostic::error(span, "this `(` has no `)`"))
        }
        (Some(Pending::Question { span, .. }), _) => {
            Err(Diagnostic::error(span, "this `?` has no `:`"))
        }
        (_, Some(span)) => Err(Diagnostic::error(span, "division by zero in the condition")),
        _ => Ok(value.is_true()),
    }
}

fn precedence(operator: Punct) -> Option<u8> {
    use Punct::*;
    Some(match operator {
        Comma => COMMA,
        PipePipe => 2,
        AmpAmp => 3,
        Pipe => 4,
        Caret => 5,
        Amp => 6,
        EqEq | Ne => 7,
        Lt | Gt | Le | Ge => 8,
        Shl | Shr => 9,
        Plus | Minus => 10,
        Star | Slash | Percent => 11,
        _ => return None,
    })
}

/// Applies to `value` each waiting operator that binds at least as tightly as `floor`.
fn reduce(pending: &mut Vec<Pending>, mut value: Value, floor: u8) -> Value {
    loop {
        value = match pending.last() {
            Some(&Pending::Unary(operator)) => unary(operator, value),
            Some(&Pending::Binary { left, operator, span, precedence }) if precedence >= floor => {
                binary(left, operator, value, span)
            }
            Some(&Pending::Colon { condition, if_true }) if CONDITIONAL >= floor => {
                let chosen = if condition.is_true() { if_true } else { value };
                let unsigned = if_true.unsigned || value.unsigned;
                Value { bits: chosen.bits, unsigned, fault: condition.fault.or(chosen.fault) }
            }
            _ => return value,
        };
        pending.pop();
    }
}

fn unary(operator: Punct, value: Value) -> Value {
    match operator {
        Punct::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
        Punct::Tilde => Value { bits: !value.bits, ..value },
        Punct::Bang => Value { bits: (!value.is_true()).into(), unsigned: false, ..value },
        _ => value,
    }
}

fn binary(left: Value, operator: Punct, right: Value, span: Span) -> Value {
    use Punct::*;
    let unsigned = left.unsigned || right.unsigned;
    let (a, b) = (left.exact(unsigned), right.exact(unsigned));
    let fault = left.fault.or(right.fault);
    let number = |exact: i128| Value { bits: exact as u64, unsigned, fault };
    let truth = |holds: bool| Value { bits: holds.into(), unsigned: false, fault };
    let shifted = |exact: i128| Value { unsigned: left.unsigned, ..number(exact) };
    match operator {
        AmpAmp if !left.is_true() => Value { fault: left.fault, ..truth(false) },
        PipePipe if left.is_true() => Value { fault: left.fault, ..truth(true) },
        AmpAmp | PipePipe => truth(right.is_true()),
        Slash | Percent if b == 0 => Value { fault: fault.or(Some(span)), ..number(0) },
        Slash => number(a / b),
        Percent => number(a % b),
        Star => number(a.wrapping_mul(b)),
        Plus => number(a + b),
        Minus => number(a - b),
        Amp => number(a & b),
        Pipe => number(a | b),
        Caret => number(a ^ b),
        Shl => shifted(a << right.bits.min(64)),
        Shr => shifted(left.exact(left.unsigned) >> right.bits.min(64)),
        Lt => truth(a < b),
        Gt => truth(a > b),
        Le => truth(a <= b),
        Ge => truth(a >= b),
        EqEq => truth(a == b),
        Ne => truth(a != b),
        _comma => Value { fault, ..right },
    }
}

fn integer(number: Number) -> Option<Value> {
    match number {
        Number::Integer { value: bits, is_unsigned, .. } => {
            Some(Value { bits, unsigned: is_unsigned || bits > i64::MAX as u64, fault: None })
        }
        Number::Character(code) => Some(Value::signed(code.into())),
        Number::Float { .. } => None,
    }
}
