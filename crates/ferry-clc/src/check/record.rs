//! Structs, unions and enums.

use ferry_ir::{AddressSpace, Id, Literal, Scalar};
use rustc_hash::FxHashMap;

use super::attribute::Attributes;
use super::type_name::Base;
use super::{Checker, Meaning};
use crate::error::{Error, Result, fail};
use crate::source::{Span, Symbol};
use crate::syntax::ast::{self, BaseType, Declarator, Name, Specifiers};
use crate::types::{Field, Record, Summary, Type};

/// A field before layout.
struct Member {
    name: Option<Name>,
    declared: Base,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn record(
        &mut self,
        record: &ast::Record,
        alias: Option<Name>,
        span: Span,
    ) -> Result<Type> {
        let earlier = record.tag.and_then(|tag| match record.members {
            Some(_) => self.tags.get_innermost(tag.symbol),
            None => self.tags.get(tag.symbol),
        });
        let id = match earlier.copied() {
            Some(Type::Record(id)) if self.unit.types.records[id].is_union == record.is_union => id,
            Some(_) => return fail(span, "this tag already names another kind of type"),
            None => self.declare_record(record, alias),
        };
        if let Some(members) = &record.members {
            let attributes = self.attributes(&record.attributes, Attributes::default())?;
            let members = self.members(members)?;
            let ty = self.show(Type::Record(id));
            if self.unit.types.is_complete(Type::Record(id)) {
                return fail(span, format!("{ty} is already defined"));
            }
            if members.is_empty() {
                return fail(span, format!("{ty} needs at least one member"));
            }
            self.define_record(id, &members, attributes)?;
            self.check_depth(Type::Record(id), span)?;
            self.check_size(Type::Record(id), span)?;
        }
        Ok(Type::Record(id))
    }

    fn declare_record(&mut self, record: &ast::Record, alias: Option<Name>) -> Id<Record> {
        let name = record.tag.or(alias).map_or("", |name| self.text(name.symbol));
        let id = self.unit.types.records.push(Record {
            name: name.to_owned(),
            is_union: record.is_union,
            ir: self.ir.declare_struct(name, record.is_union),
            fields: Vec::new(),
            by_name: FxHashMap::default(),
            summary: Summary::default(),
        });
        if let Some(tag) = record.tag {
            self.tags.declare(tag.symbol, Type::Record(id));
        }
        id
    }

    fn members(&mut self, list: &[(Specifiers, Vec<Declarator>)]) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        for (specifiers, declarators) in list {
            let base = self.base(specifiers, None)?;
            if specifiers.storage.is_some() {
                return fail(specifiers.span, "a member cannot be `static`, `extern` or a typedef");
            }
            let is_anonymous = matches!(&specifiers.base, BaseType::Record(r) if r.tag.is_none());
            if declarators.is_empty() && is_anonymous {
                members.push(Member { name: None, declared: base, span: specifiers.span });
            } else if declarators.is_empty() {
                self.warn(specifiers.span, "this declares no member, since it has no name");
            }
            for declarator in declarators {
                let declared = self.declared(base, declarator, &declarator.derivations)?;
                members.push(Member { name: declarator.name, declared, span: declarator.span });
            }
        }
        for Member { declared, span, .. } in &members {
            self.require_storable(declared.ty.ty, *span)?;
            if declared.ty.space() != AddressSpace::Private {
                return fail(*span, "a member cannot have an address space; it is in its struct's");
            }
        }
        Ok(members)
    }

    fn define_record(&mut self, id: Id<Record>, members: &[Member], own: Attributes) -> Result<()> {
        let (mut fields, mut laid_out) = (Vec::new(), Vec::new());
        let (mut by_name, mut summary) = (FxHashMap::default(), Summary::default());
        for (&Member { name, declared: Base { ty, attributes }, span }, index) in
            members.iter().zip(0..)
        {
            let names: Vec<Symbol> = match (name, ty.ty) {
                (None, Type::Record(inner)) => {
                    self.unit.types.records[inner].by_name.keys().copied().collect()
                }
                _ => name.iter().map(|name| name.symbol).collect(),
            };
            let repeated = names.into_iter().filter(|&name| by_name.insert(name, index).is_some());
            if let Some(name) = repeated.min() {
                return fail(span, format!("there is already a member `{}`", self.text(name)));
            }

            let layout = self.layout(ty.ty);
            let is_tight = own.is_packed || attributes.is_packed;
            let is_packed = is_tight && layout.align > 1;
            let stored = if is_packed {
                self.ir.intern(ferry_ir::Type::Array(Scalar::U8.id(), layout.size))
            } else {
                self.unit.types.stored(self.ir, ty.ty)
            };
            let align = if is_tight { attributes.align.unwrap_or(1) } else { ty.least_align };
            let text = name.map_or("", |name| self.text(name.symbol));
            laid_out.push((text.to_owned(), stored, align.into()));
            fields.push(Field { name: name.map(|name| name.symbol), ty, is_packed });

            let inner = self.unit.types.summary(ty.ty);
            summary.depth = summary.depth.max(inner.depth + 1);
            summary.holds_pointer |= inner.holds_pointer;
            summary.pieces = summary.pieces.saturating_add(inner.pieces);
        }
        let record = &mut self.unit.types.records[id];
        self.ir.define_struct(record.ir, laid_out, own.align.unwrap_or(1).into());
        self.unit.may_drop_const |= record.is_union && summary.holds_pointer;
        (record.fields, record.by_name, record.summary) = (fields, by_name, summary);
        Ok(())
    }

    /// The fields that lead to a member through any anonymous ones, each with its owner.
    pub(super) fn member_path(&self, ty: Type, member: Name) -> Result<Vec<(Id<Record>, u32)>> {
        self.require_complete(ty, member.span)?;
        let (mut path, mut owner) = (Vec::new(), ty);
        while let Type::Record(id) = owner
            && let record = &self.unit.types.records[id]
            && let Some(&index) = record.by_name.get(&member.symbol)
        {
            path.push((id, index));
            let field = record.fields[index as usize];
            if field.name.is_some() {
                return Ok(path);
            }
            owner = field.ty.ty;
        }
        let text = self.text(member.symbol);
        let error = Error::new(member.span, format!("{} has no member `{text}`", self.show(ty)));
        let Type::Record(id) = ty else { return Err(error) };
        Err(self.suggest(error, text, self.unit.types.records[id].by_name.keys().copied()))
    }

    /// As in clang, an enum is unsigned unless one of its values is negative.
    pub(super) fn enumeration(&mut self, definition: &ast::Enum, span: Span) -> Result<Type> {
        let Some(enumerators) = &definition.enumerators else {
            return match definition.tag.and_then(|tag| self.tags.get(tag.symbol)) {
                Some(&ty @ Type::Number(..)) => Ok(ty),
                _ => fail(span, "this enum is not defined"),
            };
        };
        let (mut next, mut least, mut greatest) = (0, 0, 0);
        for (name, value) in enumerators {
            if let Some(value) = value {
                next = self.integer_constant(value, "an enum's value")?;
            }
            (least, greatest) = (next.min(least), next.max(greatest));
            let scalar = self.narrowest(4, true, next, next, name.span)?;
            self.declare(*name, Meaning::Enumerator(Literal::from_integer(scalar, next)))?;
            next += 1;
        }
        let is_packed = self.attributes(&definition.attributes, Attributes::default())?.is_packed;
        let bytes = if is_packed { 1 } else { 4 };
        let ty = self.narrowest(bytes, least < 0, least, greatest, span)?.into();
        if let Some(tag) = definition.tag {
            if self.tags.get_innermost(tag.symbol).is_some() {
                return fail(tag.span, format!("`{}` is already defined", self.text(tag.symbol)));
            }
            self.tags.declare(tag.symbol, ty);
        }
        Ok(ty)
    }

    /// The first integer type of at least so many bytes that holds a range.
    fn narrowest(
        &self,
        bytes: u32,
        may_be_signed: bool,
        least: i128,
        greatest: i128,
        span: Span,
    ) -> Result<Scalar> {
        let holds = |&scalar: &Scalar| {
            let (low, high) = Literal::range(scalar);
            let is_allowed = scalar.bytes() >= bytes && (may_be_signed || !scalar.is_signed());
            scalar.is_integer() && is_allowed && low <= least && greatest <= high
        };
        match Scalar::ALL.into_iter().find(holds) {
            Some(scalar) if scalar.bytes() == 8 && !self.capabilities.longs => {
                let message = "this enum needs 64-bit integers, which this device lacks";
                Err(Error::new(span, message).device_lacks())
            }
            Some(scalar) => Ok(scalar),
            None => fail(span, "no integer type holds this enum's values"),
        }
    }
}
