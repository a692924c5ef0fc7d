//! OpenCL C's types, and the IR types that hold them. Layout comes from the IR.

use std::ops::Index;

use ferry_ir as ir;
use ferry_ir::{AddressSpace, Arena, Id, Scalar};
use rustc_hash::FxHashMap;

use crate::source::Symbol;

/// An enum is its integer type, and `size_t` the device's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// A scalar has one lane.
    Number(Scalar, u8),
    /// Only ever pointed to.
    Half(u8),
    Event,
    Pointer(Id<Qualified>),
    /// The elements' qualifiers stand on the array as a whole.
    Array(Id<Qualified>, Option<u64>),
    Record(Id<Record>),
}

impl Type {
    pub const BOOL: Self = Self::Number(Scalar::Bool, 1);
    pub const INT: Self = Self::Number(Scalar::I32, 1);

    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Number(scalar, 1) => Some(scalar),
            _ => None,
        }
    }

    /// Whether this is a scalar integer or `bool`.
    pub fn is_integer(self) -> bool {
        self.scalar().is_some_and(|scalar| !scalar.is_float())
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::Number(_, 2..))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Array(..) | Self::Record(_))
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Number(scalar, 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Qualified {
    pub ty: Type,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// `None` where none was written.
    pub space: Option<AddressSpace>,
    /// What an `aligned` attribute asks for, or 1.
    pub least_align: u16,
}

impl Qualified {
    pub fn space(self) -> AddressSpace {
        self.space.unwrap_or(AddressSpace::Private)
    }

    /// A part of an object that has these qualifiers.
    pub fn part(self, ty: Type) -> Self {
        Self { ty, is_restrict: false, least_align: 1, ..self }
    }
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        let (is_const, is_volatile, is_restrict) = (false, false, false);
        Self { ty, is_const, is_volatile, is_restrict, space: None, least_align: 1 }
    }
}

/// A struct or a union. Its fields are those of its IR struct, one for one.
#[derive(Debug)]
pub struct Record {
    /// The tag or typedef name, or empty.
    pub name: String,
    pub is_union: bool,
    pub ir: Id<ir::Struct>,
    /// Empty until it is defined.
    pub fields: Vec<Field>,
    /// The field of each name, or the anonymous member that has it.
    pub by_name: FxHashMap<Symbol, u32>,
    pub summary: Summary,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Option<Symbol>,
    pub ty: Qualified,
    /// It may be misaligned, so the IR has an array of bytes in its place.
    pub is_packed: bool,
}

/// Facts about everything inside a type, kept so that nothing has to walk it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub depth: u32,
    pub holds_pointer: bool,
    /// The loads and stores that a copy is written with.
    pub pieces: u64,
}

/// A longer array is copied or zeroed with a loop.
pub const MAX_UNROLLED_ELEMENTS: u64 = 16;

#[derive(Debug, Default)]
pub struct Types {
    inner: Arena<Qualified>,
    ids: FxHashMap<Qualified, Id<Qualified>>,
    /// For each of `inner`.
    summaries: Vec<Summary>,
    pub records: Arena<Record>,
}

impl Types {
    fn intern(&mut self, ty: Qualified) -> Id<Qualified> {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        self.summaries.push(self.summary(ty.ty));
        let id = self.inner.push(ty);
        self.ids.insert(ty, id);
        id
    }

    pub fn pointer_to(&mut self, pointee: Qualified) -> Type {
        let pointee = Qualified { space: Some(pointee.space()), ..pointee.part(pointee.ty) };
        Type::Pointer(self.intern(pointee))
    }

    pub fn array_of(&mut self, element: Type, length: Option<u64>) -> Type {
        Type::Array(self.intern(element.into()), length)
    }

    pub fn pointee(&self, ty: Type) -> Option<Qualified> {
        match ty {
            Type::Pointer(pointee) => Some(self[pointee]),
            _ => None,
        }
    }

    /// The type of an element, a lane or a field.
    pub fn part(&self, ty: Type, index: u64) -> Type {
        match ty {
            Type::Array(element, _) => self[element].ty,
            Type::Number(scalar, _) => scalar.into(),
            Type::Record(record) => self.records[record].fields[index as usize].ty.ty,
            _ => ty,
        }
    }

    pub fn is_union(&self, ty: Type) -> bool {
        matches!(ty, Type::Record(record) if self.records[record].is_union)
    }

    /// Whether its size is known.
    pub fn is_complete(&self, ty: Type) -> bool {
        match ty {
            Type::Void | Type::Array(_, None) => false,
            Type::Record(record) => !self.records[record].fields.is_empty(),
            _ => true,
        }
    }

    pub fn summary(&self, ty: Type) -> Summary {
        match ty {
            Type::Pointer(inner) => {
                let depth = self.summaries[inner.index()].depth + 1;
                Summary { depth, holds_pointer: true, pieces: 1 }
            }
            Type::Array(inner, length) => {
                let inner = self.summaries[inner.index()];
                let copies = length.filter(|&n| n <= MAX_UNROLLED_ELEMENTS).unwrap_or(1);
                let pieces = inner.pieces.saturating_mul(copies);
                Summary { depth: inner.depth + 1, pieces, ..inner }
            }
            Type::Record(record) => self.records[record].summary,
            _ => Summary { depth: 0, holds_pointer: false, pieces: 1 },
        }
    }

    /// The IR type of an object in memory.
    pub fn stored(&self, ir: &mut ir::Types, ty: Type) -> ir::TypeId {
        match ty {
            Type::Void | Type::BOOL => Scalar::U8.id(),
            Type::Number(scalar, lanes) => ir.number(scalar, lanes),
            Type::Half(lanes) => ir.number(Scalar::U16, lanes),
            Type::Event => Scalar::U32.id(),
            Type::Pointer(pointee) => {
                let target = self.stored(ir, self[pointee].ty);
                ir.pointer(self[pointee].space(), target)
            }
            Type::Array(element, length) => {
                let element = self.stored(ir, self[element].ty);
                ir.intern(ir::Type::Array(element, length.unwrap_or(1)))
            }
            Type::Record(record) => ir.intern(ir::Type::Struct(self.records[record].ir)),
        }
    }

    /// The IR type of a value or a variable.
    pub fn of_value(&self, ir: &mut ir::Types, ty: Type) -> ir::TypeId {
        if ty == Type::BOOL { Scalar::Bool.id() } else { self.stored(ir, ty) }
    }

    pub fn layout(&self, ir: &mut ir::Types, ty: Type) -> ir::Layout {
        let stored = self.stored(ir, ty);
        ir.layout(stored)
    }

    /// A spelling for messages.
    pub fn name(&self, ty: Type) -> String {
        match ty {
            Type::Void => "void".to_owned(),
            Type::Number(scalar, 1) => scalar.name().to_owned(),
            Type::Number(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Type::Half(1) => "half".to_owned(),
            Type::Half(lanes) => format!("half{lanes}"),
            Type::Event => "event_t".to_owned(),
            Type::Pointer(pointee) => {
                let pointee = self[pointee];
                let qualifiers = [
                    (pointee.space().name(), pointee.space() != AddressSpace::Private),
                    ("const", pointee.is_const),
                    ("volatile", pointee.is_volatile),
                ];
                let target = self.name(pointee.ty);
                let mut words: Vec<_> =
                    qualifiers.iter().filter(|(_, has)| *has).map(|(word, _)| *word).collect();
                words.insert(if pointee.ty.is_pointer() { 0 } else { words.len() }, &target);
                words.join(" ") + "*"
            }
            Type::Array(..) => {
                let (mut element, mut lengths) = (ty, String::new());
                while let Type::Array(inner, length) = element {
                    lengths += &length.map_or("[]".to_owned(), |length| format!("[{length}]"));
                    element = self[inner].ty;
                }
                self.name(element) + &lengths
            }
            Type::Record(record) => {
                let Record { name, is_union, .. } = &self.records[record];
                let keyword = if *is_union { "union" } else { "struct" };
                format!("{keyword} {}", if name.is_empty() { "(unnamed)" } else { name })
            }
        }
    }
}

impl Index<Id<Qualified>> for Types {
    type Output = Qualified;

    fn index(&self, id: Id<Qualified>) -> &Qualified {
        &self.inner[id]
    }
}
