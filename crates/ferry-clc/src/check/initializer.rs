//! Initialisers, with designators and left-out braces.

use std::collections::BTreeMap;

use ferry_ir::Literal;

use super::Checker;
use super::conversion::{int, literal};
use crate::error::{Result, fail};
use crate::source::Span;
use crate::syntax::ast::{self, Designator};
use crate::typed::{Expr, Initializer};
use crate::types::Type;

type Parts = BTreeMap<u64, Initializer>;

/// The way from a list's own object down to one part: each aggregate, with an index into it.
type Cursor = Vec<(Type, u64)>;

impl Checker<'_> {
    /// Also gives the object's type, with the length that an array takes from its initialiser.
    pub(super) fn initializer_of_object(
        &mut self,
        ty: Type,
        written: &ast::Initializer,
        span: Span,
    ) -> Result<(Initializer, Type)> {
        let Type::Array(element, None) = ty else {
            self.require_storable(ty, span)?;
            return Ok((self.initializer(ty, written)?, ty));
        };
        let element = self.unit.types[element].ty;
        self.require_storable(element, span)?;
        let initializer = self.initializer(ty, written)?;
        let last = match &initializer {
            Initializer::Parts(parts) => parts.keys().next_back(),
            Initializer::Value(_) => None,
        };
        let Some(last) = last else { return fail(span, "an array needs at least one element") };
        let ty = self.array_type(element, Some(last.saturating_add(1)), span)?;
        Ok((initializer, ty))
    }

    fn initializer(&mut self, ty: Type, written: &ast::Initializer) -> Result<Initializer> {
        let (items, span) = match written {
            ast::Initializer::List(items, span) => (items, *span),
            ast::Initializer::Expr(expr) => {
                if let Some(text) = self.text_initializer(ty, expr) {
                    return Ok(text);
                }
                if matches!(ty, Type::Array(..)) {
                    return fail(expr.span, "an array's initialiser needs braces: `{1, 2, 3}`");
                }
                let value = self.value(expr)?;
                return Ok(Initializer::Value(self.implicit(value, ty)?));
            }
        };
        if ty.is_aggregate() {
            return self.aggregate_initializer(ty, items);
        }
        if items.iter().any(|(designators, _)| !designators.is_empty()) {
            return fail(span, format!("{} has no members or elements to name", self.show(ty)));
        }
        match &items[..] {
            [] => Ok(Initializer::Value(self.implicit(int(0, span), ty)?)),
            _ if ty.is_vector() => Ok(Initializer::Value(self.braced_vector(ty, items, span)?)),
            [(_, first), excess @ ..] => {
                if let Some((_, second)) = excess.first() {
                    self.warn_of_excess(ty, second.span());
                }
                self.initializer(ty, first)
            }
        }
    }

    fn warn_of_excess(&mut self, ty: Type, span: Span) {
        self.warn(span, format!("this is more than {} holds, and is ignored", self.show(ty)));
    }

    fn braced_vector(
        &mut self,
        ty: Type,
        items: &[(Vec<Designator>, ast::Initializer)],
        span: Span,
    ) -> Result<Expr> {
        let parts = items.iter().map(|(_, item)| match item {
            ast::Initializer::Expr(expr) => self.value(expr),
            ast::Initializer::List(inner, span) => self.braced_vector(ty, inner, *span),
        });
        let parts = parts.collect::<Result<Vec<_>>>()?;
        // Compilers differ on whether `{x}` fills the other lanes with x or with zero.
        if let [only] = &parts[..]
            && !only.ty.is_vector()
            && self.evaluate(only).is_none_or(|lanes| lanes[0].bits != 0)
        {
            let name = self.unit.types.name(ty);
            return fail(span, format!("give every element, or write `({name})(x)` to repeat one"));
        }
        self.vector_literal(ty, parts, span)
    }

    /// The characters of a string literal, if it initialises an array of them.
    fn text_initializer(&mut self, ty: Type, expr: &ast::Expr) -> Option<Initializer> {
        let (ast::ExprKind::String(bytes), Type::Array(element, length)) = (&expr.kind, ty) else {
            return None;
        };
        let element = self.unit.types[element].ty;
        let scalar = element.scalar().filter(|s| s.is_integer() && s.bytes() == 1)?;
        let length = length.unwrap_or(u64::MAX);
        if bytes.len() as u64 > length {
            self.warn(expr.span, format!("this string is cut short to fit {}", self.show(ty)));
        }
        let character = |&byte: &u8| {
            Initializer::Value(literal(Literal::from_bits(scalar, byte.into()), expr.span))
        };
        Some(Initializer::Parts((0..length).zip(bytes.iter().chain(&[0]).map(character)).collect()))
    }

    fn aggregate_initializer(
        &mut self,
        ty: Type,
        items: &[(Vec<Designator>, ast::Initializer)],
    ) -> Result<Initializer> {
        if let [(designators, ast::Initializer::Expr(only))] = items
            && designators.is_empty()
            && let Some(text) = self.text_initializer(ty, only)
        {
            return Ok(text);
        }
        let (mut parts, mut cursor) = (Parts::new(), vec![(ty, 0)]);
        let mut has_warned = false;
        for (designators, item) in items {
            if !designators.is_empty() {
                cursor = self.designated(ty, designators)?;
            }
            if cursor.is_empty() {
                if !std::mem::replace(&mut has_warned, true) {
                    self.warn_of_excess(ty, item.span());
                }
                continue;
            }
            let part = match item {
                ast::Initializer::Expr(expr) => self.unbraced(expr, &mut cursor)?,
                ast::Initializer::List(..) => self.initializer(self.target(&cursor), item)?,
            };
            self.insert(&mut parts, &cursor, part, item.span());
            self.advance(&mut cursor);
        }
        Ok(Initializer::Parts(parts))
    }

    fn target(&self, cursor: &[(Type, u64)]) -> Type {
        cursor.last().map_or(Type::Void, |&(ty, index)| self.unit.types.part(ty, index))
    }

    /// Moves the cursor down to the first part that the expression can initialise.
    fn unbraced(&mut self, expr: &ast::Expr, cursor: &mut Cursor) -> Result<Initializer> {
        let value = self.value(expr)?;
        loop {
            let target = self.target(cursor);
            if let Some(text) = self.text_initializer(target, expr) {
                return Ok(text);
            }
            if !target.is_aggregate() || target == value.ty {
                return Ok(Initializer::Value(self.implicit(value, target)?));
            }
            cursor.push((target, 0));
        }
    }

    /// Moves to the next part, or empties the cursor after the last.
    fn advance(&self, cursor: &mut Cursor) {
        while let Some((ty, index)) = cursor.pop() {
            let count = match ty {
                Type::Array(_, length) => length.unwrap_or(u64::MAX),
                Type::Record(record) if !self.unit.types.is_union(ty) => {
                    self.unit.types.records[record].fields.len() as u64
                }
                _ => 0,
            };
            if index + 1 < count {
                return cursor.push((ty, index + 1));
            }
        }
    }

    fn designated(&mut self, whole: Type, designators: &[Designator]) -> Result<Cursor> {
        let (mut cursor, mut ty) = (Cursor::new(), whole);
        for designator in designators {
            match (designator, ty) {
                (Designator::Field(name), _) => {
                    let path = self.member_path(ty, *name)?.into_iter();
                    cursor.extend(path.map(|(record, index)| (Type::Record(record), index.into())));
                }
                (Designator::Index(expr), Type::Array(_, length)) => {
                    let index = self.integer_constant(expr, "an index in an initialiser")?;
                    if !(0..length.unwrap_or(u64::MAX).into()).contains(&index) {
                        return fail(
                            expr.span,
                            format!("{} has no element {index}", self.show(ty)),
                        );
                    }
                    cursor.push((ty, index as u64));
                }
                (Designator::Index(expr), _) => {
                    return fail(expr.span, format!("{} is not an array", self.show(ty)));
                }
            }
            ty = self.target(&cursor);
        }
        Ok(cursor)
    }

    fn insert(&mut self, parts: &mut Parts, path: &[(Type, u64)], part: Initializer, span: Span) {
        let Some((&(ty, index), deeper)) = path.split_first() else { return };
        if self.unit.types.is_union(ty) {
            parts.retain(|&member, _| member == index);
        }
        if deeper.is_empty() {
            parts.insert(index, part);
            return;
        }
        let mut inner = match parts.remove(&index) {
            Some(Initializer::Parts(inner)) => inner,
            Some(Initializer::Value(_)) => {
                self.warn(span, "this discards the value that the whole member was given before");
                Parts::new()
            }
            None => Parts::new(),
        };
        self.insert(&mut inner, deeper, part, span);
        parts.insert(index, Initializer::Parts(inner));
    }
}
