//! A kernel, with all that is decided about it before any code is made.

use ferry_ir::{AddressSpace, Function, Op, Scalar, TypeId, Types, Value};

use super::layout::{Constants, Layout};
use super::liveness::Liveness;
use super::registers::Registers;

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub types: &'a Types,
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    pub registers: &'a Registers,
    pub layout: &'a Layout,
    pub constants: &'a Constants,
}

impl Source<'_> {
    pub fn number(&self, ty: TypeId) -> (Scalar, u8) {
        number(self.types, ty)
    }

    pub fn scalar_of(&self, value: Value) -> Scalar {
        self.number(self.function.values[value].ty).0
    }

    pub fn pointee_bytes(&self, pointer: TypeId) -> i64 {
        pointee_bytes(self.types, pointer)
    }

    pub fn field_offset(&self, pointer: Value, field: u32) -> i64 {
        let record = self.types.as_struct(self.pointer_type(pointer).1).expect("a struct");
        record.fields[field as usize].offset as i64
    }

    fn pointer_type(&self, pointer: Value) -> (AddressSpace, TypeId) {
        self.types.as_pointer(self.function.values[pointer].ty).expect("a pointer")
    }

    /// Whether other threads can write what it points to.
    pub fn is_shared(&self, pointer: Value) -> bool {
        self.pointer_type(pointer).0 == AddressSpace::Global
    }

    /// Whether it is a load that must see what other threads have written.
    pub fn must_reload(&self, op: &Op) -> bool {
        match *op {
            Op::Load { pointer, volatile: true } | Op::AtomicLoad { pointer, .. } => {
                self.is_shared(pointer)
            }
            _ => false,
        }
    }
}

/// The scalar of a value's type, and how many it has. A pointer counts as a `U64`.
pub(super) fn number(types: &Types, ty: TypeId) -> (Scalar, u8) {
    types.as_number(ty).unwrap_or((Scalar::U64, 1))
}

pub(super) fn pointee_bytes(types: &Types, pointer: TypeId) -> i64 {
    types.layout(types.as_pointer(pointer).expect("a pointer").1).size as i64
}
