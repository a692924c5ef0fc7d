//! Implicit conversions and casts.

use ferry_ir::{AddressSpace, CompareOp, Literal, Scalar, UnaryOp};

use super::Checker;
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::typed::{Expr, ExprKind};
use crate::types::{Qualified, Type};

pub fn literal(literal: Literal, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(literal), ty: literal.scalar.into(), span }
}

pub fn int(value: i32, span: Span) -> Expr {
    literal(Literal::from_integer(Scalar::I32, value.into()), span)
}

/// A conversion that is known to be allowed.
pub fn convert(expr: Expr, to: Type) -> Expr {
    let span = expr.span;
    match (expr.kind, to) {
        (kind, _) if expr.ty == to => Expr { kind, ..expr },
        (ExprKind::Literal(value), Type::Number(scalar, 1)) => literal(value.convert(scalar), span),
        (ExprKind::Null, Type::Pointer(_)) => Expr { kind: ExprKind::Null, ty: to, span },
        // A `bool` keeps its value in any number, so the stop on the way is not needed.
        (ExprKind::Convert(flag), Type::Number(_, 1))
            if flag.ty == Type::BOOL && expr.ty.scalar().is_some() =>
        {
            convert(*flag, to)
        }
        (kind, _) => {
            Expr { kind: ExprKind::Convert(Box::new(Expr { kind, ..expr })), ty: to, span }
        }
    }
}

/// Whether this is a `bool`, or a number made from one.
pub fn is_truth_value(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Convert(flag) if flag.ty == Type::BOOL => expr.ty.is_integer(),
        _ => expr.ty == Type::BOOL,
    }
}

impl Checker<'_> {
    /// C's integer promotions, which leave vectors alone.
    pub(super) fn promote(&self, expr: Expr) -> Expr {
        let is_narrow = expr.ty.scalar().is_some_and(|scalar| scalar.bytes() < 4);
        if is_narrow { convert(expr, Type::INT) } else { expr }
    }

    /// Whether a scalar or a pointer is not zero, as a `bool`.
    pub(super) fn truth(&self, expr: Expr) -> Result<Expr> {
        let (ty, span) = (expr.ty, expr.span);
        match ty {
            Type::Number(_, 1) => Ok(convert(expr, Type::BOOL)),
            Type::Pointer(_) => {
                let null = Box::new(Expr { kind: ExprKind::Null, ty, span });
                let kind = ExprKind::Compare(CompareOp::NotEqual, Box::new(expr), null);
                Ok(Expr { kind, ty: Type::BOOL, span })
            }
            _ => {
                let message = format!("a condition must be a single number, not {}", self.show(ty));
                let error = Error::new(span, message);
                Err(if ty.is_vector() { error.note("use `any(...)` or `all(...)`") } else { error })
            }
        }
    }

    pub(super) fn is_null(&mut self, expr: &Expr) -> bool {
        let points_to_void = |pointee: Qualified| pointee.ty == Type::Void;
        match expr.kind {
            ExprKind::Null => self.unit.types.pointee(expr.ty).is_some_and(points_to_void),
            _ => self.integer_value(expr) == Some(0),
        }
    }

    /// Converts as an assignment does.
    pub(super) fn implicit(&mut self, expr: Expr, to: Type) -> Result<Expr> {
        let span = expr.span;
        match (expr.ty, to) {
            (from, _) if from == to && to != Type::Void => Ok(expr),
            (Type::Number(_, 1), Type::Number(..)) => Ok(convert(expr, to)),
            (Type::Pointer(_), Type::BOOL) => self.truth(expr),
            (_, Type::Pointer(_)) if self.is_null(&expr) => {
                Ok(Expr { kind: ExprKind::Null, ty: to, span })
            }
            (Type::Number(..), Type::Event) if self.is_null(&expr) => {
                Ok(Expr { ty: to, ..literal(Literal::from_bits(Scalar::U32, 0), span) })
            }
            (Type::Pointer(source), Type::Pointer(target)) => {
                let (from, converted) = (expr.ty, self.pointer_cast(expr, to)?);
                let (source, target) = (self.unit.types[source], self.unit.types[target]);
                let is_lost = |had: bool, has: bool| had && !has;
                let fault =
                    if ![target.ty, Type::Void].contains(&source.ty) && target.ty != Type::Void {
                        "changes the type that it points to; write a cast if that is meant"
                    } else if is_lost(source.is_const, target.is_const)
                        && target.space() != AddressSpace::Constant
                    {
                        "drops its `const`"
                    } else if is_lost(source.is_volatile, target.is_volatile) {
                        "drops its `volatile`"
                    } else {
                        return Ok(converted);
                    };
                self.warn(span, format!("using {} as {} {fault}", self.show(from), self.show(to)));
                Ok(converted)
            }
            _ => Err(self.mismatch(&expr, to)),
        }
    }

    pub(super) fn cast(&mut self, expr: Expr, to: Type, span: Span) -> Result<Expr> {
        if to != Type::Void {
            self.require_storable(to, span)?;
        }
        let size_type = self.size_type(false).into();
        let cast = match (expr.ty, to) {
            (_, Type::Void) => convert(expr, to),
            // The specification makes `true` all ones in a vector of integers.
            (Type::BOOL, Type::Number(scalar, 2..)) if scalar.is_integer() => {
                let kind = ExprKind::Unary(UnaryOp::Negate, Box::new(convert(expr, to)));
                Expr { kind, ty: to, span }
            }
            (Type::Pointer(_), Type::Pointer(_)) if !matches!(expr.kind, ExprKind::Null) => {
                self.pointer_cast(expr, to)?
            }
            (Type::Pointer(_), Type::Pointer(_)) => convert(expr, to),
            (Type::Pointer(_), _) if to.is_integer() && to != Type::BOOL => {
                self.note_escape(expr.ty, None);
                convert(convert(expr, size_type), to)
            }
            (from, Type::Pointer(_)) if from.is_integer() && !self.is_null(&expr) => {
                convert(convert(expr, size_type), to)
            }
            _ => self.implicit(expr, to)?,
        };
        Ok(Expr { span, ..cast })
    }

    pub(super) fn pointer_cast(&mut self, expr: Expr, to: Type) -> Result<Expr> {
        let [source, target] = [expr.ty, to].map(|ty| self.unit.types.pointee(ty));
        let [from_space, to_space] = [source, target].map(|pointee| pointee.map(Qualified::space));
        if let (Some(from_space), Some(to_space)) = (from_space, to_space)
            && from_space != to_space
        {
            let (from_space, to_space) = (from_space.name(), to_space.name());
            let message = format!(
                "{} points to {from_space} memory, but {} points to {to_space} memory",
                self.show(expr.ty),
                self.show(to),
            );
            return Err(Error::new(expr.span, message).note(format!(
                "a pointer cannot change its address space: declare the other one `{from_space}`"
            )));
        }
        self.note_escape(expr.ty, target);
        Ok(convert(expr, to))
    }

    /// Records a conversion after which a kernel's `const` parameter might be written through.
    pub(super) fn note_escape(&mut self, from: Type, to: Option<Qualified>) {
        let Some(source) = self.unit.types.pointee(from) else { return };
        let loses_const = source.is_const
            && source.space() == AddressSpace::Global
            && !to.is_some_and(|target| target.is_const);
        let holds_pointer = |ty: Type| self.unit.types.summary(ty).holds_pointer;
        let puns_pointer = to.map(|target| target.ty) != Some(source.ty)
            && (holds_pointer(source.ty) || to.is_some_and(|target| holds_pointer(target.ty)));
        self.unit.may_drop_const |= loses_const || puns_pointer;
    }

    fn mismatch(&self, expr: &Expr, to: Type) -> Error {
        let message = format!("{} cannot be converted to {}", self.show(expr.ty), self.show(to));
        let error = Error::new(expr.span, message);
        match (expr.ty, to) {
            (Type::Number(_, have), Type::Number(_, want)) if have == want => {
                error.note(format!("use `convert_{}(...)`", self.unit.types.name(to)))
            }
            (Type::Number(_, have), Type::Number(_, want)) if have > want => {
                error.note("pick elements, as in `v.x` or `v.xy`")
            }
            (Type::Number(..), Type::Number(..)) => {
                error.note(format!("add elements, as in `({})(v, ...)`", self.unit.types.name(to)))
            }
            (Type::Pointer(_), Type::Number(..) | Type::Record(_)) => {
                error.note("to read what a pointer points to, write `p[i]` or `*p`")
            }
            (Type::Number(..) | Type::Record(_), Type::Pointer(_)) => {
                error.note("to point to a variable, write `&x`")
            }
            _ => error,
        }
    }

    /// Refuses an operand that is not a scalar or vector number.
    pub(super) fn number(&self, expr: &Expr, operator: &str) -> Result<(Scalar, u8)> {
        match expr.ty {
            Type::Number(scalar, lanes) => Ok((scalar, lanes)),
            ty => fail(expr.span, format!("`{operator}` needs a number, not {}", self.show(ty))),
        }
    }
}
