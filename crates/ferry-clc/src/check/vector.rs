//! Vector literals and swizzles.

use super::Checker;
use super::conversion::convert;
use super::expression::Operand;
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::typed::{Expr, ExprKind, Place, PlaceKind};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn vector_literal(
        &mut self,
        ty: Type,
        parts: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        self.require_storable(ty, span)?;
        let parts = match <[Expr; 1]>::try_from(parts) {
            Ok([only]) => return self.cast(only, ty, span),
            Err(parts) => parts,
        };
        let Type::Number(scalar, wanted) = ty else {
            return fail(span, format!("{} is not a vector", self.show(ty)));
        };
        let (mut converted, mut count) = (Vec::new(), 0);
        for part in parts {
            match part.ty {
                Type::Number(element, lanes) if lanes == 1 || element == scalar => {
                    count += usize::from(lanes);
                    converted.push(convert(part, Type::Number(scalar, lanes)));
                }
                other => {
                    let message =
                        format!("{} cannot be part of {}", self.show(other), self.show(ty));
                    return fail(part.span, message);
                }
            }
        }
        if count != usize::from(wanted) {
            return fail(span, format!("{} has {wanted} elements, not {count}", self.show(ty)));
        }
        Ok(Expr { kind: ExprKind::Vector(converted), ty, span })
    }

    /// The lanes that a name such as `xy`, `s03` or `hi` picks.
    pub(super) fn swizzle(&self, ty: Type, count: u8, name: Name) -> Result<Vec<u8>> {
        let text = self.text(name.symbol);
        let padded = count.next_power_of_two();
        let by_letter =
            |letters: &str| text.chars().map(|c| letters.find(c).map(|lane| lane as u8)).collect();
        let lanes: Option<Vec<u8>> = match (text, text.strip_prefix(['s', 'S'])) {
            ("lo", _) => return Ok((0..padded / 2).collect()),
            ("hi", _) => return Ok((padded / 2..padded).collect()),
            ("even", _) => return Ok((0..padded).step_by(2).collect()),
            ("odd", _) => return Ok((1..padded).step_by(2).collect()),
            (_, Some(digits)) => digits.chars().map(|c| c.to_digit(16).map(|d| d as u8)).collect(),
            _ => by_letter(if text.starts_with(['r', 'g', 'b', 'a']) { "rgba" } else { "xyzw" }),
        };
        let Some(lanes) = lanes.filter(|lanes| lanes.iter().all(|&lane| lane < count)) else {
            let names = match count {
                ..=4 => ["x", "y", "z", "w"][..count.into()].join(", "),
                _ => format!("s0 to s{:x}", count - 1),
            };
            let message = format!("{} has no element `{text}`", self.show(ty));
            return Err(Error::new(name.span, message).note(format!("its elements are {names}")));
        };
        match lanes.len() {
            1 | 2 | 3 | 4 | 8 | 16 => Ok(lanes),
            n => fail(name.span, format!("this picks {n} elements; a vector has 2, 3, 4, 8 or 16")),
        }
    }

    pub(super) fn pick_lanes(&self, vector: Operand, lanes: Vec<u8>, span: Span) -> Operand {
        let whole = vector.ty();
        let ty = match whole.ty {
            Type::Number(scalar, _) => Type::Number(scalar, lanes.len() as u8),
            other => other,
        };
        let kind = match vector {
            Operand::Value(value) => {
                let kind = ExprKind::Swizzle(Box::new(value), lanes);
                return Operand::Value(Expr { kind, ty, span });
            }
            Operand::Place(Place { kind: PlaceKind::Swizzle(inner, earlier), .. }) => {
                let through = |lane: u8| earlier.get(usize::from(lane)).copied().unwrap_or(u8::MAX);
                PlaceKind::Swizzle(inner, lanes.into_iter().map(through).collect())
            }
            Operand::Place(place) => PlaceKind::Swizzle(Box::new(place), lanes),
        };
        Operand::Place(Place { kind, ty: whole.part(ty), span })
    }
}
