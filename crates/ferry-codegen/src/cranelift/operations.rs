//! The instructions for one operation. Where SIMD has the same instruction, the operands may be
//! SIMD registers.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder};
use ferry_ir::passes::Unsupported;
use ferry_ir::{
    AddressSpace, AtomicOp, BinaryOp, CompareOp, HardwareId, Literal, Op, Scalar, UnaryOp, ValueDef,
};

use super::group::{Emitter, UNCHANGING};
use super::layout::Header;
use super::values::{MEMORY, clif_type};

impl Emitter<'_> {
    /// An operation that gives one scalar, on its operands in the order in which `Op` visits them.
    pub fn operate(&mut self, definition: &ValueDef, operands: &[ir::Value]) -> ir::Value {
        let (source, item) = (self.source, self.item);
        let (scalar, _) = source.number(definition.ty);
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
            Op::Unary(op, _) => self.unary(op, scalar, operands[0]),
            Op::Binary(op, ..) => self.binary(op, scalar, operands[0], operands[1]),
            Op::Compare(op, a, _) => {
                self.compare(op, source.scalar_of(a), operands[0], operands[1])
            }
            Op::Select(..) => self.choose(operands[0], operands[1], operands[2]),
            Op::Convert(a) | Op::PointerToInteger(a) | Op::IntegerToPointer(a) => {
                self.convert(operands[0], source.scalar_of(a), scalar)
            }
            Op::Bitcast(_) | Op::PointerCast(_) => self.bitcast(clif_type(scalar), operands[0]),
            Op::Intrinsic(intrinsic, _) => self
                .intrinsic(intrinsic, scalar, operands)
                .unwrap_or_else(|| self.refuse(definition, intrinsic.name())),
            Op::Offset { index, .. } | Op::Element { index, .. } => {
                let index = self.convert(operands[1], source.scalar_of(index), Scalar::I64);
                let bytes = self.b.ins().imul_imm_u(index, source.pointee_bytes(definition.ty));
                self.b.ins().iadd(operands[0], bytes)
            }
            Op::Field { pointer, field } => {
                self.b.ins().iadd_imm_u(operands[0], source.field_offset(pointer, field))
            }
            Op::Atomic { op, pointer, .. } => {
                self.atomic(op, scalar, source.is_shared(pointer), operands)
            }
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
            | Op::Extract(..)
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

    fn unary(&mut self, op: UnaryOp, scalar: Scalar, a: ir::Value) -> ir::Value {
        match op {
            UnaryOp::Negate if scalar.is_float() => self.b.ins().fneg(a),
            UnaryOp::Negate => self.b.ins().ineg(a),
            UnaryOp::Not if scalar == Scalar::Bool && !self.type_of(a).is_vector() => {
                self.b.ins().icmp_imm_u(IntCC::Equal, a, 0)
            }
            UnaryOp::Not => self.b.ins().bnot(a),
        }
    }

    fn binary(&mut self, op: BinaryOp, scalar: Scalar, a: ir::Value, b: ir::Value) -> ir::Value {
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

    pub fn compare(
        &mut self,
        op: CompareOp,
        scalar: Scalar,
        a: ir::Value,
        b: ir::Value,
    ) -> ir::Value {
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

    fn convert(&mut self, value: ir::Value, from: Scalar, to: Scalar) -> ir::Value {
        let ty = clif_type(to);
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

    pub fn resize(&mut self, value: ir::Value, from: Scalar, to: ir::Type) -> ir::Value {
        match to.bits().cmp(&from.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Less => self.b.ins().ireduce(to, value),
            std::cmp::Ordering::Greater if from.is_signed() => self.b.ins().sextend(to, value),
            std::cmp::Ordering::Greater => self.b.ins().uextend(to, value),
        }
    }

    fn atomic(
        &mut self,
        op: AtomicOp,
        scalar: Scalar,
        is_shared: bool,
        operands: &[ir::Value],
    ) -> ir::Value {
        let (ty, address, value) = (clif_type(scalar), operands[0], operands[operands.len() - 1]);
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
            AtomicOp::CompareExchange(_) => {
                let expected = operands[1];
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
