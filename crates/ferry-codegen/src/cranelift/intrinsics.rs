//! Intrinsics, as instructions where the processor has them and otherwise as library calls.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, InstBuilder};
use ferry_ir::{Intrinsic, Literal, Scalar};

use super::group::{Emitter, UNCHANGING};
use super::layout::Header;
use super::library;

impl Emitter<'_> {
    /// `None` for one that the capabilities leave out.
    pub fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        scalar: Scalar,
        operands: &[ir::Value],
    ) -> Option<ir::Value> {
        use Intrinsic::*;
        let (host, is_signed) = (self.host, scalar.is_signed());
        Some(match (intrinsic, operands) {
            (Abs, &[x]) => self.b.ins().fabs(x),
            (Ceil, &[x]) if host.has_rounding => self.b.ins().ceil(x),
            (Floor, &[x]) if host.has_rounding => self.b.ins().floor(x),
            (Rint, &[x]) if host.has_rounding => self.b.ins().nearest(x),
            (Trunc, &[x]) if host.has_rounding => self.b.ins().trunc(x),
            (Fma, &[x, y, z]) if host.has_fma => self.b.ins().fma(x, y, z),
            (Mad, &[x, y, z]) => self.mad(x, y, z),
            (Min | Max, &[x, y]) if scalar.is_float() => {
                let chosen = if intrinsic == Min { self.lower(x, y) } else { self.raise(x, y) };
                let is_nan = self.b.ins().fcmp(FloatCC::Unordered, x, x);
                self.choose(is_nan, y, chosen)
            }
            (Min, &[x, y]) if is_signed => self.b.ins().smin(x, y),
            (Min, &[x, y]) => self.b.ins().umin(x, y),
            (Max, &[x, y]) if is_signed => self.b.ins().smax(x, y),
            (Max, &[x, y]) => self.b.ins().umax(x, y),
            // Cranelift neither fuses nor reassociates.
            (Opaque, &[x]) => x,
            (CountLeadingZeros, &[x]) => self.b.ins().clz(x),
            (PopCount, &[x]) => self.b.ins().popcnt(x),
            (MulHi, &[x, y]) if is_signed => self.b.ins().smulhi(x, y),
            (MulHi, &[x, y]) => self.b.ins().umulhi(x, y),
            (Sqrt | NativeSqrt, &[x]) => self.b.ins().sqrt(x),
            (Rsqrt | NativeRsqrt, &[x]) => {
                let one = self.constant(self.type_of(x), Literal::from_float(scalar, 1.0).bits);
                let root = self.b.ins().sqrt(x);
                self.b.ins().fdiv(one, root)
            }
            (NativeDivide, &[x, y]) => self.b.ins().fdiv(x, y),
            _ => match self.native(intrinsic, operands) {
                Some(value) => value,
                None => self.call_library(library::entry(intrinsic, scalar)?, operands),
            },
        })
    }

    pub fn mad(&mut self, x: ir::Value, y: ir::Value, z: ir::Value) -> ir::Value {
        if self.host.has_fma {
            return self.b.ins().fma(x, y, z);
        }
        let product = self.b.ins().fmul(x, y);
        self.b.ins().fadd(product, z)
    }

    /// `limit` if it is below `x`, and otherwise `x`, a NaN included. One instruction on x86-64.
    pub fn lower(&mut self, x: ir::Value, limit: ir::Value) -> ir::Value {
        let exceeds = self.b.ins().fcmp(FloatCC::LessThan, limit, x);
        self.choose(exceeds, limit, x)
    }

    pub fn raise(&mut self, x: ir::Value, limit: ir::Value) -> ir::Value {
        let falls_short = self.b.ins().fcmp(FloatCC::LessThan, x, limit);
        self.choose(falls_short, limit, x)
    }

    /// Every library function's result has the type of its first argument.
    pub fn call_library(&mut self, entry: usize, arguments: &[ir::Value]) -> ir::Value {
        let mut signature = ir::Signature::new(self.host.isa.default_call_conv());
        signature.params.extend(arguments.iter().map(|&value| AbiParam::new(self.type_of(value))));
        signature.returns.push(signature.params[0]);
        let signature = *self
            .signatures
            .entry(signature)
            .or_insert_with_key(|signature| self.b.import_signature(signature.clone()));
        let field = offset_of!(Header, library) as i32;
        let block = self.at_hand(self.item.arguments);
        let table = self.b.ins().load(I64, UNCHANGING, block, field);
        let function = self.b.ins().load(I64, UNCHANGING, table, entry as i32 * 8);
        let call = self.b.ins().call_indirect(signature, function, arguments);
        self.b.inst_results(call)[0]
    }
}
