//! The operations that give a value. A vector is as many scalars as it has lanes.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlagsData};
use ferry_ir::passes::Unsupported;
use ferry_ir::{
    AddressSpace, AtomicOp, BinaryOp, CompareOp, HardwareId, Literal, Op, Scalar, Type, TypeId,
    UnaryOp, Value, ValueDef,
};

use super::group::{Emitter, Source, UNCHANGING};
use super::layout::Header;
use super::liveness::Slot;

pub(super) type Lanes = Vec<ir::Value>;

/// Not marked as aligned, so that a misaligned access is harmless.
pub(super) const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

fn clif_type(scalar: Scalar) -> ir::Type {
    match scalar {
        Scalar::Bool | Scalar::I8 | Scalar::U8 => I8,
        Scalar::I16 | Scalar::U16 => I16,
        Scalar::I32 | Scalar::U32 => I32,
        Scalar::I64 | Scalar::U64 => I64,
        Scalar::F32 => F32,
        Scalar::F64 => F64,
    }
}

impl Emitter<'_> {
    pub fn evaluate(&mut self, value: Value) {
        let definition = &self.source.function.values[value];
        let lanes = match definition.op {
            Op::Read(variable) => {
                self.read_slot(Slot::Variable(variable)).expect("it has a register")
            }
            Op::Parameter(index) => self.parameter(index as usize),
            Op::Compose(ref lanes) => lanes.iter().map(|&lane| self.scalar(lane)).collect(),
            Op::Load { pointer, volatile } => self.load(pointer, definition.ty, volatile),
            Op::AtomicLoad { pointer, .. } => self.load(pointer, definition.ty, true),
            _ => vec![self.scalar_operation(definition)],
        };
        self.write_slot(Slot::Value(value), &lanes);
        self.values[value.index()] = lanes;
    }

    pub fn lanes(&mut self, value: Value) -> Lanes {
        self.read_slot(Slot::Value(value)).unwrap_or_else(|| self.values[value.index()].clone())
    }

    pub fn scalar(&mut self, value: Value) -> ir::Value {
        self.lanes(value)[0]
    }

    fn read_slot(&mut self, slot: Slot) -> Option<Lanes> {
        let Source { registers, layout, .. } = self.source;
        let register = *registers.of_slot.get(&slot)?;
        if registers.stay_in_frame {
            let (frame, at) = (self.at_hand(self.item.frame), layout.offset_of_register(register));
            return Some(self.load_lanes(registers.types[register], MEMORY, frame, at));
        }
        let variables = &self.variables[register];
        Some(variables.iter().map(|&variable| self.b.use_var(variable)).collect())
    }

    /// Most values have no register to write.
    pub fn write_slot(&mut self, slot: Slot, lanes: &[ir::Value]) {
        let Some(&register) = self.source.registers.of_slot.get(&slot) else { return };
        if self.source.registers.stay_in_frame {
            let frame = self.at_hand(self.item.frame);
            let at = self.source.layout.offset_of_register(register);
            return self.store_lanes(lanes, frame, at);
        }
        for (&variable, &lane) in self.variables[register].iter().zip(lanes) {
            self.b.def_var(variable, lane);
        }
    }

    /// The scalar and lane count of a value's type. A pointer counts as a `U64`.
    fn number(&self, ty: TypeId) -> (Scalar, u8) {
        self.source.types.as_number(ty).unwrap_or((Scalar::U64, 1))
    }

    fn scalar_type(&self, value: Value) -> Scalar {
        self.number(self.source.function.values[value].ty).0
    }

    pub fn lane_type(&self, ty: TypeId) -> (ir::Type, u8) {
        let (scalar, count) = self.number(ty);
        (clif_type(scalar), count)
    }

    pub fn type_of(&self, value: ir::Value) -> ir::Type {
        self.b.func.dfg.value_type(value)
    }

    fn pointer_type(&self, pointer: Value) -> (AddressSpace, TypeId) {
        self.source.types.as_pointer(self.source.function.values[pointer].ty).expect("a pointer")
    }

    /// Whether other threads can write what it points to.
    pub fn is_shared(&self, pointer: Value) -> bool {
        self.pointer_type(pointer).0 == AddressSpace::Global
    }

    pub fn constant(&mut self, ty: ir::Type, bits: u64) -> ir::Value {
        match ty {
            F32 => self.b.ins().f32const(Ieee32::with_bits(bits as u32)),
            F64 => self.b.ins().f64const(Ieee64::with_bits(bits)),
            _ => self.b.ins().iconst(ty, bits as i64),
        }
    }

    pub fn literal(&mut self, literal: Literal) -> ir::Value {
        self.constant(clif_type(literal.scalar), literal.bits)
    }

    pub fn bitcast(&mut self, to: ir::Type, value: ir::Value) -> ir::Value {
        if self.type_of(value) == to {
            return value;
        }
        self.b.ins().bitcast(to, MemFlagsData::new(), value)
    }

    fn scalar_operation(&mut self, definition: &ValueDef) -> ir::Value {
        let (source, item) = (self.source, self.item);
        let (scalar, _) = self.number(definition.ty);
        match definition.op {
            Op::Literal(literal) => self.literal(literal),
            Op::Null => self.constant(I64, 0),
            Op::ObjectAddress(object) => {
                let is_local = source.function.objects[object].space == AddressSpace::Local;
                let base = self.at_hand(if is_local { item.scratch } else { item.frame });
                self.b.ins().iadd_imm_u(base, source.layout.objects[object.index()] as i64)
            }
            Op::ConstantAddress(constant) => {
                let field = offset_of!(Header, constants) as i32;
                let arguments = self.at_hand(item.arguments);
                let base = self.b.ins().load(I64, UNCHANGING, arguments, field);
                self.b.ins().iadd_imm_u(base, source.constants.offsets[constant.index()] as i64)
            }
            Op::Unary(op, a) => {
                let a = self.scalar(a);
                match op {
                    UnaryOp::Negate if scalar.is_float() => self.b.ins().fneg(a),
                    UnaryOp::Negate => self.b.ins().ineg(a),
                    UnaryOp::Not if scalar == Scalar::Bool => {
                        self.b.ins().icmp_imm_u(IntCC::Equal, a, 0)
                    }
                    UnaryOp::Not => self.b.ins().bnot(a),
                }
            }
            Op::Binary(op, a, b) => self.binary(op, scalar, a, b),
            Op::Compare(op, a, b) => self.compare(op, a, b),
            Op::Select(condition, a, b) => {
                let [condition, a, b] = [condition, a, b].map(|value| self.scalar(value));
                self.b.ins().select(condition, a, b)
            }
            Op::Convert(a) | Op::PointerToInteger(a) | Op::IntegerToPointer(a) => {
                self.convert(a, scalar)
            }
            Op::Bitcast(a) | Op::PointerCast(a) => {
                let a = self.scalar(a);
                self.bitcast(clif_type(scalar), a)
            }
            Op::Intrinsic(intrinsic, ref operands) => {
                let operands: Vec<_> = operands.iter().map(|&value| self.scalar(value)).collect();
                self.intrinsic(intrinsic, scalar, &operands)
                    .unwrap_or_else(|| self.refuse(definition, intrinsic.name()))
            }
            Op::Extract(vector, lane) => self.lanes(vector)[usize::from(lane)],
            Op::Offset { pointer, index } | Op::Element { pointer, index } => {
                let (_, element) = source.types.as_pointer(definition.ty).expect("a pointer");
                let (base, index) = (self.scalar(pointer), self.convert(index, Scalar::I64));
                let bytes =
                    self.b.ins().imul_imm_u(index, source.types.layout(element).size as i64);
                self.b.ins().iadd(base, bytes)
            }
            Op::Field { pointer, field } => {
                let record =
                    source.types.as_struct(self.pointer_type(pointer).1).expect("a struct");
                let base = self.scalar(pointer);
                self.b.ins().iadd_imm_u(base, record.fields[field as usize].offset as i64)
            }
            Op::Atomic { op, pointer, value } => self.atomic(op, pointer, value),
            Op::Hardware(id, dimension) => {
                let ids = match id {
                    HardwareId::LocalId => item.local_id,
                    HardwareId::LocalSize => item.local_size,
                    HardwareId::GroupId => item.group_id,
                };
                self.at_hand(ids[usize::from(dimension)])
            }
            Op::SubGroup(_) => self.refuse(definition, "sub-group instructions"),
            Op::Call(..) | Op::WorkItem(..) | Op::PrintBuffer => {
                unreachable!("`prepare` removes it")
            }
            Op::Read(_)
            | Op::Parameter(_)
            | Op::Compose(_)
            | Op::Load { .. }
            | Op::AtomicLoad { .. } => unreachable!("`evaluate` handles it"),
        }
    }

    /// Fails the translation, and gives a value that lets it run to its end.
    fn refuse(&mut self, definition: &ValueDef, what: &str) -> ir::Value {
        let message = format!("the cpu device has no {what}");
        self.unsupported.get_or_insert(Unsupported { message, location: definition.location });
        self.constant(self.lane_type(definition.ty).0, 0)
    }

    fn parameter(&mut self, index: usize) -> Lanes {
        let (place, item) = (&self.source.layout.parameters[index], self.item);
        let (ty, offset) = (self.source.function.parameters[index].ty, place.offset as i32);
        let arguments = self.at_hand(item.arguments);
        match (self.source.types[ty], place.copy) {
            (_, Some(copy)) => {
                let frame = self.at_hand(item.frame);
                vec![self.b.ins().iadd_imm_u(frame, copy as i64)]
            }
            (Type::Struct(_) | Type::Array(..), None) => {
                vec![self.b.ins().iadd_imm_u(arguments, i64::from(offset))]
            }
            (Type::Pointer(AddressSpace::Local, _), None) => {
                let start = self.b.ins().load(I64, UNCHANGING, arguments, offset);
                let scratch = self.at_hand(item.scratch);
                vec![self.b.ins().iadd(scratch, start)]
            }
            _ => self.load_lanes(ty, UNCHANGING, arguments, offset),
        }
    }

    fn load_lanes(&mut self, ty: TypeId, flags: MemFlagsData, base: ir::Value, at: i32) -> Lanes {
        let (lane, count) = self.lane_type(ty);
        let offsets = (at..).step_by(lane.bytes() as usize).take(count.into());
        offsets.map(|offset| self.b.ins().load(lane, flags, base, offset)).collect()
    }

    pub fn store_lanes(&mut self, lanes: &[ir::Value], base: ir::Value, at: i32) {
        for (index, &lane) in lanes.iter().enumerate() {
            let offset = at + index as i32 * self.type_of(lane).bytes() as i32;
            self.b.ins().store(MEMORY, lane, base, offset);
        }
    }

    fn load(&mut self, pointer: Value, ty: TypeId, must_reload: bool) -> Lanes {
        let address = self.scalar(pointer);
        if !(must_reload && self.is_shared(pointer)) {
            return self.load_lanes(ty, MEMORY, address, 0);
        }
        // Cranelift has no volatile loads, and would reuse the result of a plain one.
        let (lane, count) = self.lane_type(ty);
        let load = |index: u8| {
            let at = self.b.ins().iadd_imm_u(address, i64::from(index) * i64::from(lane.bytes()));
            let bits = self.b.ins().atomic_load(lane.as_int(), MEMORY, at);
            self.bitcast(lane, bits)
        };
        (0..count).map(load).collect()
    }

    fn binary(&mut self, op: BinaryOp, scalar: Scalar, a: Value, b: Value) -> ir::Value {
        let (a, b) = (self.scalar(a), self.scalar(b));
        let (is_float, is_signed, ins) = (scalar.is_float(), scalar.is_signed(), self.b.ins());
        match op {
            BinaryOp::Add if is_float => ins.fadd(a, b),
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Subtract if is_float => ins.fsub(a, b),
            BinaryOp::Subtract => ins.isub(a, b),
            BinaryOp::Multiply if is_float => ins.fmul(a, b),
            BinaryOp::Multiply => ins.imul(a, b),
            BinaryOp::Divide if is_float => ins.fdiv(a, b),
            BinaryOp::Divide if is_signed => ins.sdiv(a, b),
            BinaryOp::Divide => ins.udiv(a, b),
            BinaryOp::Remainder if is_signed => ins.srem(a, b),
            BinaryOp::Remainder => ins.urem(a, b),
            BinaryOp::ShiftLeft => ins.ishl(a, b),
            BinaryOp::ShiftRight if is_signed => ins.sshr(a, b),
            BinaryOp::ShiftRight => ins.ushr(a, b),
            BinaryOp::And => ins.band(a, b),
            BinaryOp::Or => ins.bor(a, b),
            BinaryOp::Xor => ins.bxor(a, b),
        }
    }

    fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> ir::Value {
        let (scalar, a, b) = (self.scalar_type(a), self.scalar(a), self.scalar(b));
        let (float, signed) = match op {
            CompareOp::Equal => (FloatCC::Equal, IntCC::Equal),
            CompareOp::NotEqual => (FloatCC::NotEqual, IntCC::NotEqual),
            CompareOp::Less => (FloatCC::LessThan, IntCC::SignedLessThan),
            CompareOp::LessEqual => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
            CompareOp::Greater => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
            CompareOp::GreaterEqual => {
                (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual)
            }
        };
        if scalar.is_float() {
            return self.b.ins().fcmp(float, a, b);
        }
        self.b.ins().icmp(if scalar.is_signed() { signed } else { signed.unsigned() }, a, b)
    }

    fn convert(&mut self, value: Value, to: Scalar) -> ir::Value {
        let (from, value, ty) = (self.scalar_type(value), self.scalar(value), clif_type(to));
        match (from.is_float(), to.is_float()) {
            _ if from == to => value,
            (true, _) if to == Scalar::Bool => {
                let zero = self.constant(clif_type(from), 0);
                self.b.ins().fcmp(FloatCC::NotEqual, value, zero)
            }
            _ if to == Scalar::Bool => self.b.ins().icmp_imm_u(IntCC::NotEqual, value, 0),
            (true, true) if to == Scalar::F64 => self.b.ins().fpromote(ty, value),
            (true, true) => self.b.ins().fdemote(ty, value),
            (true, false) if to == Scalar::U64 => self.b.ins().fcvt_to_uint_sat(ty, value),
            (true, false) if to.is_signed() && to.bits() >= 32 => {
                self.b.ins().fcvt_to_sint_sat(ty, value)
            }
            (true, false) => {
                let wide = self.b.ins().fcvt_to_sint_sat(I64, value);
                let (least, greatest) = Literal::range(to);
                let [least, greatest] = [least, greatest].map(|end| self.constant(I64, end as u64));
                let raised = self.b.ins().smax(wide, least);
                let clamped = self.b.ins().smin(raised, greatest);
                self.b.ins().ireduce(ty, clamped)
            }
            (false, true) if from == Scalar::U64 => self.b.ins().fcvt_from_uint(ty, value),
            (false, true) => {
                let wide = self.resize(value, from, if from == Scalar::I32 { I32 } else { I64 });
                self.b.ins().fcvt_from_sint(ty, wide)
            }
            (false, false) => self.resize(value, from, ty),
        }
    }

    fn resize(&mut self, value: ir::Value, from: Scalar, to: ir::Type) -> ir::Value {
        match to.bits().cmp(&from.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Less => self.b.ins().ireduce(to, value),
            std::cmp::Ordering::Greater if from.is_signed() => self.b.ins().sextend(to, value),
            std::cmp::Ordering::Greater => self.b.ins().uextend(to, value),
        }
    }

    fn atomic(&mut self, op: AtomicOp, pointer: Value, value: Value) -> ir::Value {
        let (scalar, address) = (self.scalar_type(value), self.scalar(pointer));
        let (ty, value, is_shared) =
            (clif_type(scalar), self.scalar(value), self.is_shared(pointer));
        let op = match op {
            AtomicOp::Add => AtomicRmwOp::Add,
            AtomicOp::Subtract => AtomicRmwOp::Sub,
            AtomicOp::Min if scalar.is_signed() => AtomicRmwOp::Smin,
            AtomicOp::Min => AtomicRmwOp::Umin,
            AtomicOp::Max if scalar.is_signed() => AtomicRmwOp::Smax,
            AtomicOp::Max => AtomicRmwOp::Umax,
            AtomicOp::And => AtomicRmwOp::And,
            AtomicOp::Or => AtomicRmwOp::Or,
            AtomicOp::Xor => AtomicRmwOp::Xor,
            AtomicOp::Exchange => AtomicRmwOp::Xchg,
            AtomicOp::CompareExchange(expected) => {
                let expected = self.scalar(expected);
                if is_shared {
                    return self.b.ins().atomic_cas(MEMORY, address, expected, value);
                }
                let old = self.b.ins().load(ty, MEMORY, address, 0);
                let matches = self.b.ins().icmp(IntCC::Equal, old, expected);
                let new = self.b.ins().select(matches, value, old);
                self.b.ins().store(MEMORY, new, address, 0);
                return old;
            }
        };
        if is_shared {
            return self.b.ins().atomic_rmw(ty, MEMORY, op, address, value);
        }
        // One thread runs a whole group, so its local memory needs no lock.
        let old = self.b.ins().load(ty, MEMORY, address, 0);
        let ins = self.b.ins();
        let new = match op {
            AtomicRmwOp::Add => ins.iadd(old, value),
            AtomicRmwOp::Sub => ins.isub(old, value),
            AtomicRmwOp::Smin => ins.smin(old, value),
            AtomicRmwOp::Umin => ins.umin(old, value),
            AtomicRmwOp::Smax => ins.smax(old, value),
            AtomicRmwOp::Umax => ins.umax(old, value),
            AtomicRmwOp::And => ins.band(old, value),
            AtomicRmwOp::Or => ins.bor(old, value),
            AtomicRmwOp::Xor => ins.bxor(old, value),
            AtomicRmwOp::Xchg => value,
            AtomicRmwOp::Nand => unreachable!("the IR has none"),
        };
        self.b.ins().store(MEMORY, new, address, 0);
        old
    }
}
