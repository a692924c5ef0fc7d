//! Types and their layout.

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::arena::{Arena, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    pub const ALL: [Self; 11] = [
        Self::Bool,
        Self::I8,
        Self::U8,
        Self::I16,
        Self::U16,
        Self::I32,
        Self::U32,
        Self::I64,
        Self::U64,
        Self::F32,
        Self::F64,
    ];

    pub const fn bytes(self) -> u32 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub const fn bits(self) -> u32 {
        self.bytes() * 8
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether this is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The integer of the same width with the given signedness.
    pub const fn integer(self, signed: bool) -> Self {
        match (self.bytes(), signed) {
            (1, true) => Self::I8,
            (1, false) => Self::U8,
            (2, true) => Self::I16,
            (2, false) => Self::U16,
            (4, true) => Self::I32,
            (4, false) => Self::U32,
            (_, true) => Self::I64,
            (_, false) => Self::U64,
        }
    }

    /// The name in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 => "char",
            Self::U8 => "uchar",
            Self::I16 => "short",
            Self::U16 => "ushort",
            Self::I32 => "int",
            Self::U32 => "uint",
            Self::I64 => "long",
            Self::U64 => "ulong",
            Self::F32 => "float",
            Self::F64 => "double",
        }
    }

    /// This scalar's id, which is the same in every [`Types`].
    pub const fn id(self) -> TypeId {
        Id::new(self as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AddressSpace {
    Private,
    Local,
    Global,
    Constant,
}

impl AddressSpace {
    /// The keyword in OpenCL C.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Local => "local",
            Self::Global => "global",
            Self::Constant => "constant",
        }
    }
}

pub type TypeId = Id<Type>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    /// 2, 3, 4, 8 or 16 lanes of anything but `Bool`.
    Vector(Scalar, u8),
    /// C's `void *` points to `U8`.
    Pointer(AddressSpace, TypeId),
    /// At least one element.
    Array(TypeId, u64),
    Struct(Id<Struct>),
}

/// A struct or a union.
#[derive(Clone, Debug)]
pub struct Struct {
    pub name: String,
    pub is_union: bool,
    /// Empty until [`Types::define_struct`], and for a struct that is only ever pointed to.
    pub fields: Vec<Field>,
    pub layout: Layout,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: TypeId,
    pub offset: u64,
}

/// Size and alignment in bytes. Sizes saturate, so an absurd type is large and never wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Layout {
    const fn natural(size: u64) -> Self {
        Self { size, align: size }
    }
}

/// The types of a module. Equal types have equal ids; structs are told apart by declaration.
#[derive(Clone, Debug)]
pub struct Types {
    types: Arena<Type>,
    ids: FxHashMap<Type, TypeId>,
    structs: Arena<Struct>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types =
            Self { types: Arena::default(), ids: FxHashMap::default(), structs: Arena::default() };
        for scalar in Scalar::ALL {
            types.intern(Type::Scalar(scalar));
        }
        types
    }
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with(|| self.types.push(ty))
    }

    /// The scalar itself for one lane, and otherwise its vector.
    pub fn number(&mut self, scalar: Scalar, lanes: u8) -> TypeId {
        if lanes == 1 { scalar.id() } else { self.intern(Type::Vector(scalar, lanes)) }
    }

    pub fn pointer(&mut self, space: AddressSpace, pointee: TypeId) -> TypeId {
        self.intern(Type::Pointer(space, pointee))
    }

    /// Adds a struct with no fields yet, so that its fields can point to it.
    pub fn declare_struct(&mut self, name: &str, is_union: bool) -> Id<Struct> {
        let layout = Layout { size: 0, align: 1 };
        self.structs.push(Struct { name: name.to_owned(), is_union, fields: Vec::new(), layout })
    }

    /// Lays out fields given as name, type and least alignment (1 for the natural one).
    pub fn define_struct(
        &mut self,
        id: Id<Struct>,
        members: impl IntoIterator<Item = (String, TypeId, u64)>,
        least_align: u64,
    ) {
        let is_union = self.structs[id].is_union;
        let mut whole = Layout { size: 0, align: least_align.max(1) };
        let mut fields = Vec::new();
        for (name, ty, least_align) in members {
            let layout = self.layout(ty);
            let align = layout.align.max(least_align);
            let offset = if is_union { 0 } else { round_up(whole.size, align) };
            whole.size = whole.size.max(offset.saturating_add(layout.size));
            whole.align = whole.align.max(align);
            fields.push(Field { name, ty, offset });
        }
        whole.size = round_up(whole.size, whole.align);
        self.structs[id].fields = fields;
        self.structs[id].layout = whole;
    }

    pub fn layout(&self, ty: TypeId) -> Layout {
        match self[ty] {
            Type::Scalar(scalar) => Layout::natural(scalar.bytes().into()),
            Type::Vector(scalar, lanes) => {
                Layout::natural(u64::from(scalar.bytes()) * u64::from(lanes).next_power_of_two())
            }
            Type::Pointer(..) => Layout::natural(8),
            Type::Array(element, length) => {
                let element = self.layout(element);
                Layout { size: element.size.saturating_mul(length), ..element }
            }
            Type::Struct(id) => self.structs[id].layout,
        }
    }

    pub fn as_scalar(&self, ty: TypeId) -> Option<Scalar> {
        match self[ty] {
            Type::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The scalar and lane count of a scalar or vector.
    pub fn as_number(&self, ty: TypeId) -> Option<(Scalar, u8)> {
        match self[ty] {
            Type::Scalar(scalar) => Some((scalar, 1)),
            Type::Vector(scalar, lanes) => Some((scalar, lanes)),
            _ => None,
        }
    }

    pub fn as_pointer(&self, ty: TypeId) -> Option<(AddressSpace, TypeId)> {
        match self[ty] {
            Type::Pointer(space, pointee) => Some((space, pointee)),
            _ => None,
        }
    }

    /// The element type and count of an array or vector.
    pub(crate) fn as_sequence(&self, ty: TypeId) -> Option<(TypeId, u64)> {
        match self[ty] {
            Type::Array(element, length) => Some((element, length)),
            Type::Vector(scalar, lanes) => Some((scalar.id(), lanes.into())),
            _ => None,
        }
    }

    pub fn as_struct(&self, ty: TypeId) -> Option<&Struct> {
        match self[ty] {
            Type::Struct(id) => Some(&self.structs[id]),
            _ => None,
        }
    }

    /// Whether a value or variable can have this type.
    pub fn is_value(&self, ty: TypeId) -> bool {
        !matches!(self[ty], Type::Array(..) | Type::Struct(_))
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeId, Type)> {
        self.types.iter().map(|(id, ty)| (id, *ty))
    }

    /// A spelling close to OpenCL C's, for messages.
    pub fn name(&self, ty: TypeId) -> String {
        match self[ty] {
            Type::Scalar(scalar) => scalar.name().to_owned(),
            Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Type::Pointer(space, pointee) => format!("{} {}*", space.name(), self.name(pointee)),
            Type::Array(element, length) => format!("{}[{length}]", self.name(element)),
            Type::Struct(id) => {
                let keyword = if self[id].is_union { "union" } else { "struct" };
                format!("{keyword} {}", self[id].name)
            }
        }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id]
    }
}

impl Index<Id<Struct>> for Types {
    type Output = Struct;

    fn index(&self, id: Id<Struct>) -> &Struct {
        &self.structs[id]
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laid_out(is_union: bool, members: &[(Scalar, u8, u64)]) -> (Vec<u64>, Layout) {
        let mut types = Types::default();
        let id = types.declare_struct("s", is_union);
        let members: Vec<_> = members
            .iter()
            .map(|&(scalar, lanes, align)| (String::new(), types.number(scalar, lanes), align))
            .collect();
        types.define_struct(id, members, 1);
        (types[id].fields.iter().map(|field| field.offset).collect(), types[id].layout)
    }

    #[test]
    fn a_three_vector_takes_the_room_of_four() {
        let laid = laid_out(false, &[(Scalar::F32, 3, 1), (Scalar::U32, 1, 1)]);
        assert_eq!(laid, (vec![0, 16], Layout { size: 32, align: 16 }));
    }

    #[test]
    fn a_raised_alignment_moves_the_field_and_pads_the_struct() {
        let laid = laid_out(false, &[(Scalar::U8, 1, 1), (Scalar::U16, 1, 8)]);
        assert_eq!(laid, (vec![0, 8], Layout { size: 16, align: 8 }));
    }

    #[test]
    fn a_union_is_as_large_as_its_largest_member() {
        let laid = laid_out(true, &[(Scalar::U8, 16, 1), (Scalar::F64, 1, 1)]);
        assert_eq!(laid, (vec![0, 0], Layout { size: 16, align: 16 }));
    }

    #[test]
    fn an_absurd_size_saturates() {
        let mut types = Types::default();
        let huge = types.intern(Type::Array(Scalar::F64.id(), u64::MAX / 2));
        assert_eq!(types.layout(huge).size, u64::MAX);
    }
}
