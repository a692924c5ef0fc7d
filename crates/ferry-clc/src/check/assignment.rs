//! `=`, `+=`, `++` and their like.

use ferry_ir::{AddressSpace, BinaryOp};

use super::Checker;
use super::expression::Operand;
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::{Expr, ExprKind, Place, PlaceKind, Update};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        target: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        let place = self.assignable(target)?;
        let (ty, value) = (place.ty.ty, self.value(value)?);
        let kind = ExprKind::Assign(Box::new(place), Box::new(self.implicit(value, ty)?));
        Ok(Expr { kind, ty, span })
    }

    pub(super) fn update(
        &mut self,
        target: &ast::Expr,
        op: BinaryOp,
        right: Expr,
        gives_old_value: bool,
        span: Span,
    ) -> Result<Expr> {
        let place = self.assignable(target)?;
        let ty = place.ty.ty;
        let old = Expr { kind: ExprKind::OldValue, ty, span: target.span };
        // A constant stays in sight, since the rules for vectors look at its value.
        let (right, operand) = if self.evaluate(&right).is_some() {
            (right, None)
        } else {
            (Expr { kind: ExprKind::UpdateOperand, ..right }, Some(right))
        };
        let value = self.arithmetic(op, old, right, span)?;
        let value = self.implicit(value, ty)?;
        let update = Update { place, operand, value, gives_old_value };
        Ok(Expr { kind: ExprKind::Update(Box::new(update)), ty, span })
    }

    fn assignable(&mut self, target: &ast::Expr) -> Result<Place> {
        let span = target.span;
        let place = match self.operand(target)? {
            Operand::Place(place) if !matches!(place.root().kind, PlaceKind::Temporary(_)) => place,
            _ => {
                return Err(Error::new(span, "this is only a value, so it cannot be assigned to")
                    .note("to compare two values, write `==`"));
            }
        };
        if matches!(place.ty.ty, Type::Array(..)) {
            return fail(span, "an array cannot be assigned to as a whole; copy it in a loop");
        }
        self.require_storable(place.ty.ty, span)?;
        if place.ty.space() == AddressSpace::Constant {
            return Err(Error::new(span, "`constant` memory cannot be written to")
                .note("a buffer that a kernel writes must be `global`"));
        }
        let local = match place.root().kind {
            PlaceKind::Local(id) | PlaceKind::Literal(id, _) => {
                Some(&mut self.current.body.locals[id])
            }
            _ => None,
        };
        if place.ty.is_const {
            let error = Error::new(span, "this is `const`, so it cannot be assigned to");
            return Err(match local {
                Some(local) => error.note_at(local.span, "it is declared here"),
                None => error.note("remove `const` from the pointer's declaration"),
            });
        }
        if let Some(local) = local {
            local.is_mutable = true;
        }
        if let PlaceKind::Swizzle(_, lanes) = &place.kind
            && (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at]))
        {
            return fail(span, "this names an element twice, so it cannot be assigned to");
        }
        Ok(place)
    }
}
