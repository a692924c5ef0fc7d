//! Values as Cranelift holds them, and their ways to and from registers and memory.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlagsData};
use ferry_ir::{AddressSpace, Literal, Op, Scalar, Type, TypeId, Value};

use super::group::{Emitter, UNCHANGING};
use super::liveness::Slot;
use super::source::Source;

/// A scalar alone, or a vector as its scalars or as SIMD registers.
pub(super) type Lanes = Vec<ir::Value>;

/// Not marked as aligned, so that a misaligned access is harmless.
pub(super) const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

pub(super) fn clif_type(scalar: Scalar) -> ir::Type {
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
            Op::Compose(ref lanes) => {
                let scalars = lanes.iter().map(|&lane| self.scalar(lane)).collect();
                self.compose(definition.ty, scalars)
            }
            Op::Extract(vector, lane) => {
                let vector = self.lanes(vector);
                vec![self.extract(&vector, lane.into())]
            }
            Op::Load { pointer, .. } | Op::AtomicLoad { pointer, .. } => {
                let address = self.scalar(pointer);
                self.load(definition.ty, address, self.source.must_reload(&definition.op))
            }
            ref op => {
                let mut operands = Vec::new();
                op.for_each_operand(|operand| operands.push(self.scalar(operand)));
                vec![self.operate(definition, &operands)]
            }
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

    /// The type and the number of a value's [`Lanes`].
    pub fn lane_type(&self, ty: TypeId) -> (ir::Type, u8) {
        let (scalar, count) = self.source.number(ty);
        self.packed_type(scalar, count)
            .filter(|_| !self.used_apart.contains(&ty))
            .unwrap_or((clif_type(scalar), count))
    }

    pub fn type_of(&self, value: ir::Value) -> ir::Type {
        self.b.func.dfg.value_type(value)
    }

    pub fn constant(&mut self, ty: ir::Type, bits: u64) -> ir::Value {
        match ty {
            _ if ty.is_vector() => {
                let lane = self.constant(ty.lane_type(), bits);
                self.b.ins().splat(ty, lane)
            }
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
        self.b.ins().bitcast(to, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    pub fn parameter(&mut self, index: usize) -> Lanes {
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

    pub fn load(&mut self, ty: TypeId, address: ir::Value, must_reload: bool) -> Lanes {
        if !must_reload {
            return self.load_lanes(ty, MEMORY, address, 0);
        }
        // Cranelift has no volatile loads, and would reuse the result of a plain one.
        let (scalar, count) = self.source.number(ty);
        let lane = clif_type(scalar);
        let load = |index: u8| {
            let at = self.b.ins().iadd_imm_u(address, i64::from(index) * i64::from(lane.bytes()));
            let bits = self.b.ins().atomic_load(lane.as_int(), MEMORY, at);
            self.bitcast(lane, bits)
        };
        let scalars = (0..count).map(load).collect();
        self.compose(ty, scalars)
    }
}
