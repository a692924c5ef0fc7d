//! Arithmetic, comparisons, logic and `?:`.

use ferry_ir::{BinaryOp, CompareOp, Literal, Scalar, UnaryOp};

use super::Checker;
use super::conversion::{convert, int, is_truth_value, literal};
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::syntax::ast::Binary;
use crate::typed::{Expr, ExprKind};
use crate::types::{Qualified, Type};

impl Checker<'_> {
    /// Unary `+` if there is no `op`.
    pub(super) fn unary(&mut self, op: Option<UnaryOp>, operand: Expr, span: Span) -> Result<Expr> {
        let Some(op) = op else {
            self.number(&operand, "+")?;
            return Ok(self.promote(operand));
        };
        match op {
            UnaryOp::Negate => self.number(&operand, "-").map(|_| ())?,
            UnaryOp::Not => self.require_integers(&operand, "~")?,
        }
        let operand = self.promote(operand);
        Ok(match operand.kind {
            ExprKind::Literal(value) => literal(value.unary(op), span),
            _ => Expr { ty: operand.ty, kind: ExprKind::Unary(op, Box::new(operand)), span },
        })
    }

    pub(super) fn not(&mut self, operand: Expr, span: Span) -> Result<Expr> {
        if operand.ty.is_vector() {
            return self.compare(CompareOp::Equal, operand, int(0, span), span);
        }
        let kind = ExprKind::Unary(UnaryOp::Not, Box::new(self.truth(operand)?));
        Ok(as_int(kind, span))
    }

    pub(super) fn binary(
        &mut self,
        op: Binary,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Result<Expr> {
        match op {
            Binary::Arithmetic(op) => self.arithmetic(op, left, right, span),
            Binary::Compare(op) => self.compare(op, left, right, span),
            Binary::And => self.logic(false, left, right, span),
            Binary::Or => self.logic(true, left, right, span),
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Result<Expr> {
        use BinaryOp::{Add, And, Divide, Multiply, Or, Remainder, ShiftLeft, ShiftRight};
        use BinaryOp::{Subtract, Xor};
        match (op, left.ty.is_pointer(), right.ty.is_pointer()) {
            (Add | Subtract, true, false) => return self.offset(left, right, op == Subtract, span),
            (Add, false, true) => return self.offset(right, left, false, span),
            (Subtract, true, true) => return self.pointer_difference(left, right, span),
            (Add | Subtract | Multiply | Divide, ..) => {}
            _ => {
                self.require_integers(&left, op.symbol())?;
                self.require_integers(&right, op.symbol())?;
            }
        }
        if matches!(op, And | Or | Xor) && is_truth_value(&left) && is_truth_value(&right) {
            let ty = self.common_type(&left, &right, op.symbol(), span)?;
            return Ok(convert(combine(op, left, right, Type::BOOL, span), ty));
        }
        if matches!(op, ShiftLeft | ShiftRight) {
            return self.shift(op, left, right, span);
        }
        let ty = self.common_type(&left, &right, op.symbol(), span)?;
        if matches!(op, Divide | Remainder) && ty.is_integer() && self.is_null(&right) {
            self.warn(right.span, "this divides by zero");
        }
        Ok(combine(op, left, right, ty, span))
    }

    fn require_integers(&self, operand: &Expr, operator: &str) -> Result<()> {
        if !self.number(operand, operator)?.0.is_float() {
            return Ok(());
        }
        let message = format!("`{operator}` needs integers, not {}", self.show(operand.ty));
        let error = Error::new(operand.span, message);
        Err(match operator {
            "%" => error.note("for floats, use `fmod(x, y)`"),
            "^" => error.note("`^` is exclusive or; for a power, use `pow(x, y)`"),
            _ => error,
        })
    }

    fn shift(&mut self, op: BinaryOp, left: Expr, count: Expr, span: Span) -> Result<Expr> {
        let left = self.promote(left);
        let (_, lanes) = self.number(&left, op.symbol())?;
        if ![1, lanes].contains(&self.number(&count, op.symbol())?.1) {
            let (left, count) = (self.show(left.ty), self.show(count.ty));
            return fail(span, format!("{left} cannot be shifted by {count}"));
        }
        let ty = left.ty;
        Ok(combine(op, left, count, ty, span))
    }

    /// The type that two numbers are brought to before an operator works on them.
    fn common_type(
        &mut self,
        left: &Expr,
        right: &Expr,
        operator: &str,
        span: Span,
    ) -> Result<Type> {
        let (a, b) = (self.number(left, operator)?, self.number(right, operator)?);
        let fits = match (a.1, b.1) {
            (1, 1) => return Ok(common_scalar(a.0, b.0).into()),
            (_, 1) => self.widens_to(right, b.0, a.0),
            (1, _) => self.widens_to(left, a.0, b.0),
            _ => a == b,
        };
        let (wide, other) = if a.1 >= b.1 { (left.ty, right.ty) } else { (right.ty, left.ty) };
        if fits {
            return Ok(wide);
        }
        let (left, right) = (self.show(left.ty), self.show(right.ty));
        let remedy = if a.1 == b.1 {
            format!("convert one of them, as with `convert_{}(...)`", self.unit.types.name(wide))
        } else if other.is_vector() {
            "vectors need the same number of elements; pick some, as in `v.xy`".to_owned()
        } else {
            let element = self.unit.types.name(self.unit.types.part(wide, 0));
            format!("the scalar could lose its value; cast it with `({element})`")
        };
        Err(Error::new(span, format!("`{operator}` cannot combine {left} and {right}"))
            .note(remedy))
    }

    /// Whether a scalar may stand beside a vector of `element`. The specification forbids a
    /// scalar of higher rank, but kernels do write `v * 0.5` and `bytes + 1`.
    fn widens_to(&mut self, expr: &Expr, scalar: Scalar, element: Scalar) -> bool {
        if scalar.is_float() != element.is_float() {
            return element.is_float();
        }
        scalar.bytes() <= element.bytes()
            || is_truth_value(expr)
            || self.evaluate(expr).is_some_and(|lanes| {
                let limit = 1i128 << element.bits();
                lanes[0].as_integer().is_none_or(|value| (-limit / 2..limit).contains(&value))
            })
    }

    pub(super) fn index(&self, index: Expr) -> Result<Expr> {
        if !index.ty.is_integer() {
            let message = format!("an index must be an integer, not {}", self.show(index.ty));
            return fail(index.span, message);
        }
        Ok(self.promote(index))
    }

    /// The size of what a pointer steps over. As in GNU C, `void` is one byte.
    fn stride(&mut self, pointer: &Expr) -> Result<u64> {
        let pointee = self.unit.types.pointee(pointer.ty).map_or(Type::Void, |pointee| pointee.ty);
        if pointee != Type::Void {
            self.require_complete(pointee, pointer.span)?;
        }
        Ok(self.layout(pointee).size)
    }

    pub(super) fn offset(
        &mut self,
        pointer: Expr,
        index: Expr,
        is_backward: bool,
        span: Span,
    ) -> Result<Expr> {
        self.stride(&pointer)?;
        let mut index = self.index(index)?;
        if is_backward {
            if index.ty != Type::INT {
                index = convert(index, self.size_type(true).into());
            }
            index = self.unary(Some(UnaryOp::Negate), index, span)?;
        }
        Ok(Expr {
            ty: pointer.ty,
            kind: ExprKind::Offset(Box::new(pointer), Box::new(index)),
            span,
        })
    }

    fn pointer_difference(&mut self, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let target = |ty| self.unit.types.pointee(ty).map(|pointee| (pointee.ty, pointee.space));
        if target(left.ty) != target(right.ty) {
            let (left, right) = (self.show(left.ty), self.show(right.ty));
            return fail(span, format!("`-` cannot combine {left} and {right}"));
        }
        let (unsigned, signed) = (self.size_type(false), self.size_type(true));
        let stride = literal(Literal::from_integer(signed, self.stride(&left)?.into()), span);
        let bytes = combine(BinaryOp::Subtract, left, right, unsigned.into(), span);
        Ok(combine(BinaryOp::Divide, bytes, stride, signed.into(), span))
    }

    fn compare(&mut self, op: CompareOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let (left, right) = self.unify(left, right, op.symbol(), span)?;
        let ty = left.ty;
        let kind = ExprKind::Compare(op, Box::new(left), Box::new(right));
        Ok(match ty {
            Type::Number(scalar, lanes @ 2..) => {
                Expr { kind, ty: self.mask_type(scalar, lanes, span)?, span }
            }
            _ => as_int(kind, span),
        })
    }

    fn mask_type(&self, scalar: Scalar, lanes: u8, span: Span) -> Result<Type> {
        if scalar.bytes() == 8 && !self.capabilities.longs {
            let message =
                "comparing vectors of doubles needs 64-bit integers, which this device lacks";
            return Err(Error::new(span, message).device_lacks());
        }
        Ok(Type::Number(scalar.integer(true), lanes))
    }

    /// Brings two numbers, or two pointers, to one type.
    fn unify(
        &mut self,
        left: Expr,
        right: Expr,
        operator: &str,
        span: Span,
    ) -> Result<(Expr, Expr)> {
        let (a, b) = match [left.ty, right.ty].map(|ty| self.unit.types.pointee(ty)) {
            [None, None] => {
                let ty = self.common_type(&left, &right, operator, span)?;
                return Ok((convert(left, ty), convert(right, ty)));
            }
            [Some(a), Some(b)] if !self.is_null(&left) && !self.is_null(&right) => (a, b),
            _ => {
                let is_left =
                    left.ty.is_pointer() && (!right.ty.is_pointer() || self.is_null(&right));
                let ty = if is_left { left.ty } else { right.ty };
                return Ok((self.implicit(left, ty)?, self.implicit(right, ty)?));
            }
        };
        if a.ty != b.ty && ![a.ty, b.ty].contains(&Type::Void) {
            let (left, right) = (self.show(left.ty), self.show(right.ty));
            self.warn(span, format!("{left} and {right} point to different types"));
        }
        let ty = self.unit.types.pointer_to(Qualified {
            ty: if a.ty == b.ty { a.ty } else { Type::Void },
            is_const: a.is_const || b.is_const,
            is_volatile: a.is_volatile || b.is_volatile,
            ..a
        });
        Ok((self.pointer_cast(left, ty)?, self.pointer_cast(right, ty)?))
    }

    /// `||` if `decided_by` is true, and otherwise `&&`.
    fn logic(&mut self, decided_by: bool, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        if !left.ty.is_vector() && !right.ty.is_vector() {
            let (left, right) = (Box::new(self.truth(left)?), Box::new(self.truth(right)?));
            return Ok(as_int(ExprKind::ShortCircuit { decided_by, left, right }, span));
        }
        let (op, operator) = if decided_by { (BinaryOp::Or, "||") } else { (BinaryOp::And, "&&") };
        let ty = self.common_type(&left, &right, operator, span)?;
        let [left, right] = [left, right]
            .map(|side| self.compare(CompareOp::NotEqual, convert(side, ty), int(0, span), span));
        let (left, right) = (left?, right?);
        let mask = left.ty;
        Ok(combine(op, left, right, mask, span))
    }

    pub(super) fn conditional(&mut self, parts: [Expr; 3], span: Span) -> Result<Expr> {
        let [condition, accept, reject] = parts;
        let parts = if let Type::Number(scalar, lanes @ 2..) = condition.ty {
            self.require_integers(&condition, "?:")?;
            let element = match (accept.ty, self.common_type(&accept, &reject, "?:", span)?) {
                // Scalar arms beside a vector condition are not promoted.
                (Type::Number(element, 1), _) if accept.ty == reject.ty => Some(element),
                (_, Type::Number(element, count)) if [1, lanes].contains(&count) => Some(element),
                _ => None,
            };
            let fits =
                |element: &Scalar| *element != Scalar::Bool && element.bytes() == scalar.bytes();
            let Some(element) = element.filter(fits) else {
                let (condition, arm) = (self.show(condition.ty), self.show(accept.ty));
                return Err(Error::new(span, format!("{condition} cannot choose between {arm}s"))
                    .note("both need the same number of elements, of the same size"));
            };
            let ty = Type::Number(element, lanes);
            [condition, convert(accept, ty), convert(reject, ty)]
        } else {
            let (accept, reject) = match (accept.ty, reject.ty) {
                (Type::Void, _) | (_, Type::Void) => {
                    (convert(accept, Type::Void), convert(reject, Type::Void))
                }
                (Type::Record(_) | Type::Event, _) => {
                    let reject = self.implicit(reject, accept.ty)?;
                    (accept, reject)
                }
                _ => self.unify(accept, reject, "?:", span)?,
            };
            [self.truth(condition)?, accept, reject]
        };
        Ok(Expr { ty: parts[1].ty, kind: ExprKind::Conditional(Box::new(parts)), span })
    }
}

/// C's usual arithmetic conversions.
fn common_scalar(a: Scalar, b: Scalar) -> Scalar {
    let rank = |scalar: &Scalar| (scalar.is_float(), scalar.bytes(), !scalar.is_signed());
    [Scalar::I32, a, b].into_iter().max_by_key(rank).unwrap_or(a)
}

fn combine(op: BinaryOp, left: Expr, right: Expr, ty: Type, span: Span) -> Expr {
    let kind = ExprKind::Binary(op, Box::new(convert(left, ty)), Box::new(convert(right, ty)));
    Expr { kind, ty, span }
}

/// A `bool` as the `int` that C's operators give. A condition takes the wrapping off again.
fn as_int(kind: ExprKind, span: Span) -> Expr {
    convert(Expr { kind, ty: Type::BOOL, span }, Type::INT)
}
