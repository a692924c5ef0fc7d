//! Expressions that name memory: reading them, their parts, and their addresses.

use ferry_ir::{AddressSpace, Scalar};

use super::Checker;
use super::conversion::{convert, int, literal};
use super::expression::Operand;
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::syntax::ast::{self, Name};
use crate::typed::{Contents, Expr, ExprKind, Place, PlaceKind, StaticAddress};
use crate::types::{Qualified, Type};

impl Checker<'_> {
    pub(super) fn read(&mut self, operand: Operand) -> Result<Expr> {
        let place = match operand {
            Operand::Value(value) => return Ok(value),
            Operand::Place(place) => place,
        };
        let (ty, span) = (place.ty.ty, place.span);
        if let Type::Array(element, _) = ty {
            let ty = self.unit.types.pointer_to(place.ty.part(self.unit.types[element].ty));
            return Ok(Expr { kind: ExprKind::Decay(Box::new(place)), ty, span });
        }
        self.require_storable(ty, span)?;
        if let Some(address) = self.constant_pointer(&place) {
            return Ok(self.pointer_at(address, ty, span));
        }
        if matches!(place.root().kind, PlaceKind::Constant(_))
            && let Some(lanes) = self.evaluate_place(&place)
        {
            let lanes = lanes.into_iter().map(|lane| literal(lane, span)).collect();
            return Ok(Expr { kind: ExprKind::Vector(lanes), ty, span });
        }
        Ok(Expr { kind: ExprKind::Load(Box::new(place)), ty, span })
    }

    fn constant_pointer(&self, place: &Place) -> Option<StaticAddress> {
        let PlaceKind::Constant(id) = place.kind else { return None };
        match self.unit.constants[id].contents {
            Contents::Pointer(address) => Some(address),
            _ => None,
        }
    }

    fn pointer_at(&mut self, address: StaticAddress, ty: Type, span: Span) -> Expr {
        let Some(id) = address.base else { return Expr { kind: ExprKind::Null, ty, span } };
        let whole = self.unit.constants[id].ty;
        let place = Box::new(Place { kind: PlaceKind::Constant(id), ty: whole, span });
        let mut pointer =
            Expr { kind: ExprKind::Address(place), ty: self.unit.types.pointer_to(whole), span };
        if address.offset != 0 {
            let ty = self.unit.types.pointer_to(whole.part(Scalar::U8.into()));
            let bytes = Box::new(int(address.offset as i32, span));
            pointer =
                Expr { kind: ExprKind::Offset(Box::new(convert(pointer, ty)), bytes), ty, span };
        }
        convert(pointer, ty)
    }

    pub(super) fn dereference(&self, pointer: Expr, span: Span) -> Result<Place> {
        match self.unit.types.pointee(pointer.ty) {
            Some(ty) => Ok(Place { kind: PlaceKind::Dereference(pointer), ty, span }),
            None => {
                let error =
                    Error::new(span, format!("`*` needs a pointer, not {}", self.show(pointer.ty)));
                let is_number = matches!(pointer.ty, Type::Number(..));
                Err(if is_number {
                    error.note("there is no `**`; for a power, use `pow(x, y)`")
                } else {
                    error
                })
            }
        }
    }

    pub(super) fn address(&mut self, operand: &ast::Expr, span: Span) -> Result<Expr> {
        let place = match self.operand(operand)? {
            Operand::Place(Place { kind: PlaceKind::Dereference(pointer), .. }) => {
                return Ok(pointer);
            }
            Operand::Place(place) if !matches!(place.root().kind, PlaceKind::Temporary(_)) => place,
            _ => return fail(span, "`&` needs a variable or an element; this is only a value"),
        };
        match &place.kind {
            PlaceKind::Swizzle(..) => {
                return Err(Error::new(span, "a vector's element has no address")
                    .note("copy it to a variable, and point to that"));
            }
            PlaceKind::Field(whole, index) if self.is_packed(whole.ty.ty, *index) => {
                self.warn(span, "the address of a packed member may be misaligned");
            }
            _ => {}
        }
        self.put_in_memory(&place);
        let ty = self.unit.types.pointer_to(place.ty);
        Ok(Expr { kind: ExprKind::Address(Box::new(place)), ty, span })
    }

    fn is_packed(&self, record: Type, index: u32) -> bool {
        matches!(record, Type::Record(id)
            if self.unit.types.records[id].fields[index as usize].is_packed)
    }

    fn put_in_memory(&mut self, place: &Place) {
        if let PlaceKind::Local(id) | PlaceKind::Literal(id, _) = place.root().kind {
            self.current.body.locals[id].is_addressed = true;
        }
    }

    /// A place that has the operand's value and is not a swizzle.
    fn in_memory(&mut self, operand: Operand) -> Result<Place> {
        let place = match operand {
            Operand::Place(place) if !matches!(place.kind, PlaceKind::Swizzle(..)) => place,
            other => {
                let value = self.read(other)?;
                Place { ty: value.ty.into(), span: value.span, kind: PlaceKind::Temporary(value) }
            }
        };
        self.put_in_memory(&place);
        Ok(place)
    }

    pub(super) fn subscript(
        &mut self,
        base: &ast::Expr,
        index: &ast::Expr,
        span: Span,
    ) -> Result<Operand> {
        let (mut base, mut index) = (self.operand(base)?, self.operand(index)?);
        if base.ty().ty.is_integer() && matches!(index.ty().ty, Type::Pointer(_) | Type::Array(..))
        {
            (base, index) = (index, base);
        }
        let index = self.read(index)?;
        let index = self.index(index)?;
        let whole = base.ty();
        let length = match whole.ty {
            Type::Pointer(_) => {
                let pointer = self.read(base)?;
                let pointer = self.offset(pointer, index, false, span)?;
                return self.dereference(pointer, span).map(Operand::Place);
            }
            Type::Array(_, length) => length,
            Type::Number(_, lanes @ 2..) => Some(lanes.into()),
            other => {
                let message =
                    format!("only an array or a pointer has an index, not {}", self.show(other));
                return fail(span, message);
            }
        };
        if let (Some(known), Some(length)) = (self.integer_value(&index), length) {
            let length = i128::from(length);
            if whole.ty.is_vector() && (0..length).contains(&known) {
                return Ok(self.pick_lanes(base, vec![known as u8], span));
            }
            // The address one past an array's end is allowed.
            if known < 0 || known >= length + i128::from(!whole.ty.is_vector()) {
                self.warn(index.span, format!("{} has no element {known}", self.show(whole.ty)));
            }
        }
        let ty = whole.part(self.unit.types.part(whole.ty, 0));
        let kind = PlaceKind::Element(Box::new(self.in_memory(base)?), index);
        Ok(Operand::Place(Place { kind, ty, span }))
    }

    pub(super) fn member(
        &mut self,
        base: &ast::Expr,
        member: Name,
        through_pointer: bool,
        span: Span,
    ) -> Result<Operand> {
        let mut whole = self.operand(base)?;
        let ty = whole.ty().ty;
        match (through_pointer, matches!(ty, Type::Pointer(_) | Type::Array(..))) {
            (true, true) => {
                let pointer = self.read(whole)?;
                whole = Operand::Place(self.dereference(pointer, span)?);
            }
            (true, false) => {
                return fail(span, format!("{} is not a pointer; use `.` for `->`", self.show(ty)));
            }
            (false, true) => {
                let (ty, name) = (self.show(ty), self.text(member.symbol));
                return fail(
                    span,
                    format!("{ty} has no members; write `->{name}` or `[i].{name}`"),
                );
            }
            (false, false) => {}
        }
        let ty = whole.ty().ty;
        self.require_storable(ty, span)?;
        if let Type::Number(_, count @ 2..) = ty {
            let lanes = self.swizzle(ty, count, member)?;
            return Ok(self.pick_lanes(whole, lanes, span));
        }
        let path = self.member_path(ty, member)?;
        let mut place = self.in_memory(whole)?;
        for (record, index) in path {
            let field = self.unit.types.records[record].fields[index as usize].ty;
            let ty = Qualified {
                is_const: field.is_const || place.ty.is_const,
                is_volatile: field.is_volatile || place.ty.is_volatile,
                space: place.ty.space,
                ..field
            };
            place = Place { kind: PlaceKind::Field(Box::new(place), index), ty, span };
        }
        Ok(Operand::Place(place))
    }

    pub(super) fn compound_literal(
        &mut self,
        ty: &ast::TypeName,
        initializer: &ast::Initializer,
        span: Span,
    ) -> Result<Place> {
        let written = self.type_name(ty)?;
        if self.current.id.is_some() && written.space() != AddressSpace::Private {
            return fail(span, "a compound literal in a function is always `private`");
        }
        let (initializer, whole) = self.initializer_of_object(written.ty, initializer, span)?;
        let ty = Qualified { ty: whole, ..written };
        let kind = PlaceKind::Literal(self.new_local("literal", ty, span), initializer);
        Ok(Place { kind, ty, span })
    }
}
