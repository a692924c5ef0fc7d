//! Spells types, and defines each the first time that it is spelled.

use std::collections::HashSet;
use std::fmt::Write;
use std::rc::Rc;

use ferry_ir::{AddressSpace, Scalar, Struct, Type, TypeId, Types};

use super::{Dialect, identifier};

pub(super) struct TypeNames<'a> {
    types: &'a Types,
    dialect: Dialect,
    /// Each definition comes after those that it needs.
    pub definitions: String,
    pub uses_doubles: bool,
    names: Vec<Option<Rc<str>>>,
    declared: HashSet<String>,
}

impl<'a> TypeNames<'a> {
    pub fn new(types: &'a Types, dialect: Dialect) -> Self {
        let (names, declared) = (vec![None; types.iter().count()], HashSet::new());
        Self { types, dialect, definitions: String::new(), uses_doubles: false, names, declared }
    }

    pub fn scalar(&mut self, scalar: Scalar) -> &'static str {
        self.uses_doubles |= scalar == Scalar::F64;
        match (self.dialect, scalar) {
            // In C++, `char` may be unsigned and `long` may have 32 bits.
            (Dialect::Cuda, Scalar::I8) => "signed char",
            (Dialect::Cuda, Scalar::I64) => "long long",
            _ => scalar.name(),
        }
    }

    /// A spelling that a variable's name can simply follow.
    pub fn of(&mut self, ty: TypeId) -> Rc<str> {
        if let Some(name) = &self.names[ty.index()] {
            return name.clone();
        }
        let name = match self.types[ty] {
            Type::Scalar(scalar) => self.scalar(scalar).to_owned(),
            Type::Vector(scalar, lanes) => self.vector(ty, scalar, lanes),
            Type::Pointer(space, pointee) => {
                let pointee = self.of(pointee);
                self.pointer(space, &pointee)
            }
            Type::Array(element, length) => {
                let element = self.of(element);
                self.array(ty, &element, length)
            }
            Type::Struct(id) => self.structure(ty, &self.types[id]),
        };
        self.names[ty.index()].insert(name.into()).clone()
    }

    /// A pointer to a type that is already spelled.
    pub fn pointer(&self, space: AddressSpace, pointee: &str) -> String {
        match self.dialect {
            Dialect::Cuda => format!("{pointee}*"),
            _ if pointee.contains('*') => format!("{pointee} {}*", space.name()),
            _ => format!("{} {pointee}*", space.name()),
        }
    }

    /// The same type, exempt from the rule that different types do not overlap.
    pub fn aliasing(&mut self, ty: TypeId) -> String {
        let (name, plain) = (format!("aliasing{}", ty.index()), self.of(ty));
        self.declare(format!("typedef {plain} __attribute__((may_alias)) {name};\n"));
        name
    }

    pub fn alignment(&self, align: u64) -> String {
        match self.dialect {
            Dialect::Cuda => format!("__align__({align})"),
            _ => format!("__attribute__((aligned({align})))"),
        }
    }

    fn declare(&mut self, text: String) {
        if !self.declared.contains(&text) {
            self.definitions.push_str(&text);
            self.declared.insert(text);
        }
    }

    fn array(&mut self, ty: TypeId, element: &str, length: u64) -> String {
        let name = format!("array{}", ty.index());
        self.declare(format!("typedef {element} {name}[{length}];\n"));
        name
    }

    fn vector(&mut self, ty: TypeId, scalar: Scalar, lanes: u8) -> String {
        let lane = self.scalar(scalar);
        if self.dialect != Dialect::Cuda {
            return format!("{lane}{lanes}");
        }
        // CUDA's own vectors stop at four lanes, and have other layouts.
        let name = format!("{}x{lanes}", scalar.name());
        let (align, stored) = (self.types.layout(ty).align, lanes.next_power_of_two());
        self.declare(format!("struct __align__({align}) {name} {{ {lane} s[{stored}]; }};\n"));
        name
    }

    fn structure(&mut self, ty: TypeId, record: &Struct) -> String {
        let name = self.declare_tag(ty, record);
        if record.fields.is_empty() {
            return name;
        }
        let (mut members, mut end) = (String::new(), 0u64);
        for (index, field) in record.fields.iter().enumerate() {
            let layout = self.types.layout(field.ty);
            if field.offset > end.next_multiple_of(layout.align) {
                _ = writeln!(members, "    uchar padding{index}[{}];", field.offset - end);
            }
            let spelled = self.member_type(field.ty);
            _ = writeln!(members, "    {spelled} {};", identifier(&field.name, 'f', index));
            end = field.offset + layout.size;
        }
        let alignment = self.alignment(record.layout.align);
        self.declare(format!("{} {alignment} {name} {{\n{members}}};\n", keyword(record)));
        name
    }

    /// Only declares a struct that a member points to, since that one may contain this one.
    fn member_type(&mut self, ty: TypeId) -> String {
        match self.types[ty] {
            Type::Pointer(space, pointee) => {
                let pointee = match self.types.as_struct(pointee) {
                    Some(record) => self.declare_tag(pointee, record),
                    None => self.member_type(pointee),
                };
                self.pointer(space, &pointee)
            }
            Type::Array(element, length) => {
                let element = self.member_type(element);
                self.array(ty, &element, length)
            }
            _ => self.of(ty).to_string(),
        }
    }

    fn declare_tag(&mut self, ty: TypeId, record: &Struct) -> String {
        let name = identifier(&record.name, 't', ty.index());
        self.declare(format!("typedef {} {name} {name};\n", keyword(record)));
        name
    }
}

fn keyword(record: &Struct) -> &'static str {
    if record.is_union { "union" } else { "struct" }
}
