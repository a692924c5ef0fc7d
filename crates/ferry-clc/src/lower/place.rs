//! Where values are kept, and reading and writing them there.

use ferry_ir::{AddressSpace, BinaryOp, Id, Object, Op, Scalar, Value, Variable};

use super::function::FunctionLowering;
use crate::error::{Error, Result, fail};
use crate::limits::MAX_FUNCTION_BYTES;
use crate::source::Span;
use crate::typed::{Local, Place, PlaceKind};
use crate::types::{Qualified, Type};

/// Where a local is.
#[derive(Clone, Copy)]
pub enum Storage {
    /// It only ever has the value that it started with.
    Fixed(Value),
    Variable(Variable),
    Object(Id<Object>),
    /// A struct parameter.
    Behind(Value),
}

#[derive(Clone, Copy)]
pub struct Memory {
    pub pointer: Value,
    pub is_volatile: bool,
    /// Inside a packed struct: `pointer` points to bytes, which move one at a time.
    pub is_unaligned: bool,
}

impl Memory {
    pub fn at(pointer: Value) -> Self {
        Self { pointer, is_volatile: false, is_unaligned: false }
    }
}

/// A place whose address and indices have been evaluated.
pub enum Access<'a> {
    Fixed(Value),
    Variable(Variable),
    Memory(Memory),
    /// Some lanes of a vector of this type.
    Lanes(Box<Access<'a>>, Type, &'a [u8]),
}

impl FunctionLowering<'_, '_, '_> {
    pub fn access<'p>(&mut self, place: &'p Place) -> Result<Access<'p>> {
        let memory = match &place.kind {
            PlaceKind::Local(id) => return self.local(*id),
            PlaceKind::Literal(id, initializer) => {
                self.initialize(*id, initializer)?;
                return self.local(*id);
            }
            PlaceKind::Swizzle(vector, lanes) => {
                return Ok(Access::Lanes(Box::new(self.access(vector)?), vector.ty.ty, lanes));
            }
            PlaceKind::Constant(id) => {
                let constant = self.lowering.constant(*id, self.output, place.span)?;
                let module = &mut *self.output.module;
                let ty =
                    module.types.pointer(AddressSpace::Constant, module.constants[constant].ty);
                Memory::at(self.builder.emit(Op::ConstantAddress(constant), ty))
            }
            PlaceKind::Dereference(pointer) => Memory::at(self.value(pointer)?),
            PlaceKind::Field(whole, index) => {
                let memory = self.memory(whole)?;
                self.at(place.span);
                self.part(memory, whole.ty.ty, (*index).into())
            }
            PlaceKind::Element(whole, index) => {
                let (memory, index) = (self.memory(whole)?, self.value(index)?);
                self.at(place.span);
                self.element(memory, place.ty.ty, index)
            }
            PlaceKind::Temporary(value) if value.ty.is_aggregate() => self.record(value)?,
            PlaceKind::Temporary(value) => {
                let (memory, lanes) = (self.temporary(value.ty, value.span)?, self.value(value)?);
                self.store(memory, value.ty, lanes);
                memory
            }
        };
        Ok(Access::Memory(Memory { is_volatile: place.ty.is_volatile, ..memory }))
    }

    /// A place that the checker has put in memory.
    pub fn memory(&mut self, place: &Place) -> Result<Memory> {
        match self.access(place)? {
            Access::Memory(memory) => Ok(memory),
            _ => fail(place.span, "this has no address"),
        }
    }

    pub fn local(&mut self, id: Id<Local>) -> Result<Access<'static>> {
        let local = &self.body.locals[id];
        let storage = match self.storage[id.index()] {
            Some(storage) => storage,
            None if local.is_in_memory() => {
                Storage::Object(self.new_object(&local.name, local.ty, local.span)?)
            }
            None => {
                let ty = self.value_type(local.ty.ty);
                Storage::Variable(self.builder.new_variable(&local.name, ty))
            }
        };
        self.storage[id.index()] = Some(storage);
        let (builder, types) = self.split();
        let pointer = match storage {
            Storage::Fixed(value) => return Ok(Access::Fixed(value)),
            Storage::Variable(variable) => return Ok(Access::Variable(variable)),
            Storage::Object(object) => builder.object_address(types, object),
            Storage::Behind(pointer) => pointer,
        };
        Ok(Access::Memory(Memory { is_volatile: local.ty.is_volatile, ..Memory::at(pointer) }))
    }

    pub fn give_first_value(&mut self, id: Id<Local>, value: Value) -> Result<()> {
        let local = &self.body.locals[id];
        if local.is_mutable || local.is_in_memory() {
            let access = self.local(id)?;
            self.write(&access, local.ty.ty, value);
        } else {
            self.storage[id.index()] = Some(Storage::Fixed(value));
        }
        Ok(())
    }

    fn new_object(&mut self, name: &str, declared: Qualified, span: Span) -> Result<Id<Object>> {
        let (ty, layout) = (self.stored_type(declared.ty), self.layout(declared.ty));
        self.object_bytes += layout.size;
        if self.object_bytes > MAX_FUNCTION_BYTES {
            let limit = MAX_FUNCTION_BYTES >> 20;
            let message = format!(
                "this takes a function's private and local memory past the limit of {limit} MiB"
            );
            return Err(Error::new(span, message).note("keep large data in a `global` buffer"));
        }
        Ok(self.builder.function.objects.push(Object {
            name: name.to_owned(),
            ty,
            space: declared.space(),
            align: layout.align.max(declared.least_align.into()),
            location: self.lowering.location(span),
        }))
    }

    pub fn temporary(&mut self, ty: Type, span: Span) -> Result<Memory> {
        let object = self.new_object("temporary", ty.into(), span)?;
        let (builder, types) = self.split();
        Ok(Memory::at(builder.object_address(types, object)))
    }

    pub fn cast_pointer(&mut self, pointer: Value, to: Type) -> Value {
        let pointee = self.stored_type(to);
        let (builder, types) = self.split();
        builder.pointer_cast(types, pointer, pointee)
    }

    /// One `element` of an array or a vector.
    pub fn element(&mut self, whole: Memory, element: Type, index: Value) -> Memory {
        if whole.is_unaligned {
            let (size, signed) =
                (self.layout(element).size, self.output.module.size_type.integer(true));
            let builder = &mut self.builder;
            let (index, size) =
                (builder.convert(index, signed), builder.integer(signed, size.into()));
            let bytes = builder.binary(BinaryOp::Multiply, index, size);
            return Memory { pointer: builder.offset(whole.pointer, bytes), ..whole };
        }
        let (builder, types) = self.split();
        Memory { pointer: builder.element(types, whole.pointer, index), ..whole }
    }

    /// A field, an element or a lane of an object of type `ty`.
    pub fn part(&mut self, whole: Memory, ty: Type, index: u64) -> Memory {
        let Type::Record(id) = ty else {
            let position = self.builder.integer(Scalar::I32, index.into());
            return self.element(whole, self.types.part(ty, index), position);
        };
        let record = &self.types.records[id];
        let field = record.fields[index as usize];
        let is_volatile = whole.is_volatile || field.ty.is_volatile;
        let (builder, types) = self.split();
        let pointer = if whole.is_unaligned {
            let offset = types[record.ir].fields[index as usize].offset;
            let offset = builder.integer(Scalar::I32, offset.into());
            builder.offset(whole.pointer, offset)
        } else if field.is_packed {
            let bytes = builder.field(types, whole.pointer, index as u32);
            let first = builder.integer(Scalar::I32, 0);
            builder.element(types, bytes, first)
        } else {
            builder.field(types, whole.pointer, index as u32)
        };
        Memory { pointer, is_volatile, is_unaligned: whole.is_unaligned || field.is_packed }
    }

    pub fn read(&mut self, access: &Access<'_>, ty: Type) -> Value {
        match access {
            Access::Fixed(value) => *value,
            Access::Variable(variable) => self.builder.read(*variable),
            Access::Memory(memory) => self.load(*memory, ty),
            // A whole load keeps neighbouring lanes in one instruction, and targets drop the rest.
            Access::Lanes(vector, whole, lanes) => {
                let vector = self.read(vector, *whole);
                self.swizzle(vector, lanes)
            }
        }
    }

    pub fn write(&mut self, access: &Access<'_>, ty: Type, value: Value) {
        match access {
            Access::Fixed(_) => unreachable!("the checker marks a local that is assigned to"),
            Access::Variable(variable) => self.builder.write(*variable, value),
            Access::Memory(memory) => self.store(*memory, ty, value),
            Access::Lanes(vector, whole, lanes) => self.write_lanes(vector, *whole, lanes, value),
        }
    }

    fn write_lanes(&mut self, vector: &Access<'_>, ty: Type, lanes: &[u8], value: Value) {
        let Type::Number(scalar, count) = ty else { return };
        let (builder, types) = self.split();
        let changes =
            lanes.iter().zip(builder.lanes(types, value)).filter(|(lane, _)| **lane < count);
        // Other work-items may own the other lanes of a vector in memory.
        if let Access::Memory(memory) = vector {
            for (&lane, value) in changes {
                let slot = self.part(*memory, ty, lane.into());
                self.store(slot, scalar.into(), value);
            }
            return;
        }
        let old = self.read(vector, ty);
        let (builder, types) = self.split();
        let mut all = builder.lanes(types, old);
        changes.for_each(|(&lane, value)| all[usize::from(lane)] = value);
        let new = builder.compose(types, &all);
        self.write(vector, ty, new);
    }

    pub fn load(&mut self, memory: Memory, ty: Type) -> Value {
        let stored = if memory.is_unaligned {
            self.load_unaligned(memory, ty)
        } else {
            let (builder, types) = self.split();
            builder.load(types, memory.pointer, memory.is_volatile)
        };
        if ty == Type::BOOL { self.builder.convert(stored, Scalar::Bool) } else { stored }
    }

    pub fn store(&mut self, memory: Memory, ty: Type, value: Value) {
        let stored = if ty == Type::BOOL { self.builder.convert(value, Scalar::U8) } else { value };
        if memory.is_unaligned {
            self.store_unaligned(memory, ty, stored);
        } else {
            self.builder.store(memory.pointer, stored, memory.is_volatile);
        }
    }

    /// The numbers whose bytes stand for a value in a packed struct.
    fn unaligned_form(&self, ty: Type) -> (Scalar, u8) {
        match ty {
            Type::BOOL => (Scalar::U8, 1),
            Type::Number(scalar, lanes) => (scalar, lanes),
            Type::Pointer(_) => (self.output.module.size_type, 1),
            _ => (Scalar::U32, 1),
        }
    }

    fn load_unaligned(&mut self, memory: Memory, ty: Type) -> Value {
        let (scalar, count) = self.unaligned_form(ty);
        let (builder, types) = self.split();
        let lane = |lane: u8| {
            let word = (0..scalar.bytes()).fold(None, |word, byte| {
                let (pointer, shift) = byte_of_lane(builder, memory, scalar, lane, byte);
                let loaded = builder.load(types, pointer, memory.is_volatile);
                let widened = builder.convert(loaded, scalar.integer(false));
                let shifted = builder.binary(BinaryOp::ShiftLeft, widened, shift);
                Some(word.map_or(shifted, |word| builder.binary(BinaryOp::Or, word, shifted)))
            });
            word.map(|word| builder.bitcast(word, scalar))
        };
        let lanes: Vec<_> = (0..count).filter_map(lane).collect();
        let number = builder.compose(types, &lanes);
        if ty.is_pointer() { self.convert(number, scalar.into(), ty) } else { number }
    }

    fn store_unaligned(&mut self, memory: Memory, ty: Type, value: Value) {
        let (scalar, _) = self.unaligned_form(ty);
        let number = if ty.is_pointer() { self.convert(value, ty, scalar.into()) } else { value };
        let (builder, types) = self.split();
        for (value, lane) in builder.lanes(types, number).into_iter().zip(0..) {
            let word = builder.bitcast(value, scalar.integer(false));
            for byte in 0..scalar.bytes() {
                let (pointer, shift) = byte_of_lane(builder, memory, scalar, lane, byte);
                let shifted = builder.binary(BinaryOp::ShiftRight, word, shift);
                let narrowed = builder.convert(shifted, Scalar::U8);
                builder.store(pointer, narrowed, memory.is_volatile);
            }
        }
    }
}

/// The address of one byte of a lane, and the place of its bits in that lane.
fn byte_of_lane(
    builder: &mut ferry_ir::FunctionBuilder,
    memory: Memory,
    scalar: Scalar,
    lane: u8,
    byte: u32,
) -> (Value, Value) {
    let offset = builder.integer(Scalar::I32, (u32::from(lane) * scalar.bytes() + byte).into());
    let pointer = builder.offset(memory.pointer, offset);
    (pointer, builder.integer(scalar.integer(false), (byte * 8).into()))
}
