//! Operations whose result differs from lane to lane.

use cranelift_codegen::ir::types::{F32X4, F64X2, I32X4, I64X2};
use cranelift_codegen::ir::{self, InstBuilder};
use ferry_ir::{BinaryOp, CompareOp, Intrinsic, Literal, Op, Scalar, Value};

use super::Gang;
use super::forms::{Form, Packed, packed_type};
use super::lanes::Lane;
use super::shapes::{Shape, Shapes};
use crate::cranelift::host::Host;
use crate::cranelift::source::Source;

/// How an operation is done for a gang.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Simd,
    /// With a scalar instruction for each lane.
    Unrolled,
    /// With a call for each active lane.
    Calls,
}

pub(super) fn method(host: &Host, source: Source<'_>, shapes: &Shapes, value: Value) -> Method {
    use BinaryOp::{Divide, Remainder, ShiftLeft, ShiftRight};
    use Intrinsic::*;
    let scalar = source.scalar_of(value);
    let has_simd = match source.function.values[value].op {
        Op::Binary(ShiftLeft | ShiftRight, _, count) => shapes.of(count) == Shape::Uniform,
        Op::Binary(Divide | Remainder, _, divisor) => {
            scalar.is_float() || exponent_of(source, divisor).is_some()
        }
        Op::Convert(operand) => match (source.scalar_of(operand), scalar) {
            (Scalar::Bool, _) | (_, Scalar::Bool) => true,
            (from, to) if from.is_float() == to.is_float() => true,
            (from, Scalar::F64) => from.bits() <= 32,
            (from, to) => from.bits() <= 32 && to.bits() <= 32,
        },
        Op::Intrinsic(Min | Max, _) => scalar.is_float() || scalar.bits() <= 32,
        Op::Intrinsic(CountLeadingZeros | MulHi | PopCount, _) => false,
        Op::Intrinsic(Sqrt | Rsqrt, _) => true,
        Op::Intrinsic(Fma, _) if host.has_fma => true,
        Op::Intrinsic(intrinsic, _) if !intrinsic.is_basic() => return Method::Calls,
        _ => true,
    };
    if has_simd { Method::Simd } else { Method::Unrolled }
}

/// Of a literal that is a power of two above 1.
fn exponent_of(source: Source<'_>, value: Value) -> Option<i64> {
    let number = u64::try_from(source.function.literal(value)?.as_integer()?).ok()?;
    (number > 1 && number.is_power_of_two()).then(|| number.ilog2().into())
}

impl Gang<'_, '_> {
    pub fn operate_packed(&mut self, value: Value, operands: &[Form]) -> Packed {
        let source = self.e.source;
        let (definition, scalar) = (&source.function.values[value], source.scalar_of(value));
        match method(self.e.host, source, self.shapes, value) {
            _ if matches!(definition.op, Op::Atomic { .. }) => self.atomic(value, operands),
            Method::Simd => self.operate_in_simd(value, operands),
            Method::Unrolled => self.for_all_lanes(scalar, |this, lane| {
                let own = this.lane_of_each(operands, Lane::Known(lane));
                this.e.operate(definition, &own)
            }),
            Method::Calls => self
                .for_active_lanes(operands, (scalar, 1), |e, own| vec![e.operate(definition, own)]),
        }
    }

    fn operate_in_simd(&mut self, value: Value, operands: &[Form]) -> Packed {
        let source = self.e.source;
        let (definition, scalar) = (&source.function.values[value], source.scalar_of(value));
        let (a, from) = (self.packed(&operands[0]), operands[0].scalar);
        let result = match definition.op {
            Op::Select(..) => {
                let (accept, reject) = (self.packed(&operands[1]), self.packed(&operands[2]));
                return self.blend(a, accept, reject);
            }
            Op::Compare(op, ..) => {
                let b = self.packed(&operands[1]);
                return self.compare(op, from, a, b);
            }
            Op::Convert(_) | Op::PointerToInteger(_) | Op::IntegerToPointer(_) => {
                self.convert(a, from, scalar)
            }
            Op::Bitcast(_) | Op::PointerCast(_) => {
                self.map(a, |this, a| this.e.bitcast(packed_type(scalar), a))
            }
            Op::Offset { .. } | Op::Element { .. } => {
                let index = self.packed(&operands[1]);
                let index = self.convert(index, operands[1].scalar, Scalar::I64);
                let size = source.pointee_bytes(definition.ty) as u64;
                let bytes = self.map(index, |this, index| this.times(index, size));
                a.into_iter().zip(bytes).map(|(a, bytes)| self.e.b.ins().iadd(a, bytes)).collect()
            }
            Op::Field { pointer, field } => {
                let offset = self.e.constant(I64X2, source.field_offset(pointer, field) as u64);
                self.map(a, |this, a| this.e.b.ins().iadd(a, offset))
            }
            Op::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) => {
                self.map(a, |this, a| this.e.operate(definition, &[a, operands[1].first()]))
            }
            Op::Binary(
                op @ (BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder),
                _,
                b,
            ) if let Some(exponent) = exponent_of(source, b) => {
                self.map(a, |this, a| this.by_power_of_two(op, scalar, a, exponent))
            }
            _ => {
                let mut packed = vec![a];
                packed.extend(operands[1..].iter().map(|operand| self.packed(operand)));
                let own = |index: usize| packed.iter().map(|all| all[index]).collect::<Vec<_>>();
                (0..packed[0].len()).map(|index| self.e.operate(definition, &own(index))).collect()
            }
        };
        self.map(result, |this, register| this.wrap_narrow(scalar, register))
    }

    fn map(&mut self, all: Packed, change: impl Fn(&mut Self, ir::Value) -> ir::Value) -> Packed {
        all.into_iter().map(|register| change(self, register)).collect()
    }

    /// Extends an integer of 8 or 16 bits anew, over whatever has spilled into its lane.
    fn wrap_narrow(&mut self, scalar: Scalar, register: ir::Value) -> ir::Value {
        let spare = 32 - i64::from(scalar.bits());
        if !scalar.is_integer() || spare <= 0 {
            return register;
        }
        if !scalar.is_signed() {
            let own_bits = self.e.constant(I32X4, (1 << scalar.bits()) - 1);
            return self.e.b.ins().band(register, own_bits);
        }
        let raised = self.e.b.ins().ishl_imm_u(register, spare);
        self.e.b.ins().sshr_imm_u(raised, spare)
    }

    fn times(&mut self, a: ir::Value, factor: u64) -> ir::Value {
        if factor.is_power_of_two() {
            return self.e.b.ins().ishl_imm_u(a, i64::from(factor.ilog2()));
        }
        let factor = self.e.constant(self.e.type_of(a), factor);
        self.e.b.ins().imul(a, factor)
    }

    fn by_power_of_two(
        &mut self,
        op: BinaryOp,
        scalar: Scalar,
        a: ir::Value,
        exponent: i64,
    ) -> ir::Value {
        if op == BinaryOp::Multiply {
            return self.times(a, 1 << exponent);
        }
        let quotient = if scalar.is_signed() {
            // A shift rounds down, so a negative number is first raised by all but one of the divisor.
            let bits = i64::from(self.e.type_of(a).lane_bits());
            let sign = self.e.b.ins().sshr_imm_u(a, bits - 1);
            let bias = self.e.b.ins().ushr_imm_u(sign, bits - exponent);
            let raised = self.e.b.ins().iadd(a, bias);
            self.e.b.ins().sshr_imm_u(raised, exponent)
        } else {
            self.e.b.ins().ushr_imm_u(a, exponent)
        };
        if op == BinaryOp::Divide {
            return quotient;
        }
        let whole = self.times(quotient, 1 << exponent);
        self.e.b.ins().isub(a, whole)
    }

    pub fn blend(&mut self, mut condition: Packed, accept: Packed, reject: Packed) -> Packed {
        if accept.len() > condition.len() {
            condition = self.widen(condition, true);
        }
        let choices = condition.into_iter().zip(accept).zip(reject);
        choices.map(|((condition, a), b)| self.e.choose(condition, a, b)).collect()
    }

    fn compare(&mut self, op: CompareOp, scalar: Scalar, a: Packed, b: Packed) -> Packed {
        let holds = a.into_iter().zip(b).map(|(a, b)| self.e.compare(op, scalar, a, b)).collect();
        if scalar.bits() == 64 { self.join(holds, [0, 2, 4, 6], I32X4) } else { holds }
    }

    /// From integers of 32 bits to those of 64.
    fn widen(&mut self, all: Packed, is_signed: bool) -> Packed {
        let b = &mut self.e.b;
        let halves = |a| match is_signed {
            true => [b.ins().swiden_low(a), b.ins().swiden_high(a)],
            false => [b.ins().uwiden_low(a), b.ins().uwiden_high(a)],
        };
        all.into_iter().flat_map(halves).collect()
    }

    /// Makes one register of each two.
    fn join(&mut self, all: Packed, words: [u8; 4], ty: ir::Type) -> Packed {
        all.chunks(2).map(|pair| self.e.shuffle_words([pair[0], pair[1]], words, ty)).collect()
    }

    /// Makes two registers of each, whose low halves together have its lanes.
    fn split(&mut self, all: Packed, ty: ir::Type) -> Packed {
        all.into_iter().flat_map(|a| [a, self.e.shuffle_words([a, a], [2, 3, 2, 3], ty)]).collect()
    }

    /// A narrow result is yet to be wrapped.
    fn convert(&mut self, a: Packed, from: Scalar, to: Scalar) -> Packed {
        let ty = packed_type(to);
        match (from, to) {
            _ if from == to => a,
            (_, Scalar::Bool) => {
                let zeros = vec![self.e.constant(packed_type(from), 0); a.len()];
                self.compare(CompareOp::NotEqual, from, a, zeros)
            }
            (Scalar::Bool, _) => {
                let one = self.e.constant(ty.as_int(), Literal::from_integer(to, 1).bits);
                let masks = if to.bits() == 64 { self.widen(a, true) } else { a };
                self.map(masks, |this, mask| {
                    let bits = this.e.b.ins().band(mask, one);
                    this.e.bitcast(ty, bits)
                })
            }
            (Scalar::F32, Scalar::F64) => {
                let halves = self.split(a, F32X4);
                self.map(halves, |this, half| this.e.b.ins().fvpromote_low(half))
            }
            (Scalar::F64, Scalar::F32) => {
                let halves = self.map(a, |this, a| this.e.b.ins().fvdemote(a));
                self.join(halves, [0, 1, 4, 5], F32X4)
            }
            (Scalar::F32, Scalar::U32) => {
                self.map(a, |this, a| this.e.b.ins().fcvt_to_uint_sat(ty, a))
            }
            (Scalar::F32, _) => self.map(a, |this, a| this.saturate(a, to)),
            (Scalar::U32, Scalar::F32) => {
                self.map(a, |this, a| this.e.b.ins().fcvt_from_uint(ty, a))
            }
            (_, Scalar::F32) => self.map(a, |this, a| this.e.b.ins().fcvt_from_sint(ty, a)),
            (_, Scalar::F64) => {
                let halves = self.split(a, I32X4);
                self.map(halves, |this, half| {
                    let b = &mut this.e.b;
                    if from == Scalar::U32 {
                        let wide = b.ins().uwiden_low(half);
                        return b.ins().fcvt_from_uint(F64X2, wide);
                    }
                    let wide = b.ins().swiden_low(half);
                    b.ins().fcvt_from_sint(F64X2, wide)
                })
            }
            _ => match (from.bits() == 64, to.bits() == 64) {
                (false, true) => self.widen(a, from.is_signed()),
                (true, false) => self.join(a, [0, 2, 4, 6], I32X4),
                _ => a,
            },
        }
    }

    /// From floats to an integer that an `I32` can hold.
    fn saturate(&mut self, a: ir::Value, to: Scalar) -> ir::Value {
        let whole = self.e.b.ins().fcvt_to_sint_sat(I32X4, a);
        if to == Scalar::I32 {
            return whole;
        }
        let (least, greatest) = Literal::range(to);
        let [least, greatest] =
            [least, greatest].map(|end| self.e.constant(I32X4, (end as u32).into()));
        let raised = self.e.b.ins().smax(whole, least);
        self.e.b.ins().smin(raised, greatest)
    }
}
