//! The `native_` functions as short polynomials, with no calls. Subnormal numbers count as zero,
//! and the trigonometric ones lose accuracy as the angle grows, as a GPU's do. Each takes
//! a scalar or a SIMD register.

use std::f64::consts::{FRAC_1_PI, LN_2, LOG2_10, LOG2_E, LOG10_2, PI};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use ferry_ir::Intrinsic;

use super::group::Emitter;

/// Adding this to a float below 2^22 rounds it to a whole number, which the sum's low bits hold.
const ROUNDER: f64 = 12_582_912.0;
const FRACTION_BITS: i64 = 23;

impl Emitter<'_> {
    pub fn native(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Option<Value> {
        let x = operands[0];
        Some(match intrinsic {
            Intrinsic::NativeSin => self.sine(x, false),
            Intrinsic::NativeCos => self.sine(x, true),
            Intrinsic::NativeTan => {
                let (sine, cosine) = (self.sine(x, false), self.sine(x, true));
                self.b.ins().fdiv(sine, cosine)
            }
            Intrinsic::NativeExp2 => self.exp2(x),
            Intrinsic::NativeExp | Intrinsic::NativeExp10 => {
                let scale = if intrinsic == Intrinsic::NativeExp { LOG2_E } else { LOG2_10 };
                let exponent = self.times(x, scale);
                self.exp2(exponent)
            }
            Intrinsic::NativeLog2 => self.log2(x),
            Intrinsic::NativeLog | Intrinsic::NativeLog10 => {
                let logarithm = self.log2(x);
                self.times(
                    logarithm,
                    if intrinsic == Intrinsic::NativeLog { LN_2 } else { LOG10_2 },
                )
            }
            Intrinsic::NativePowr => {
                let logarithm = self.log2(x);
                let exponent = self.b.ins().fmul(logarithm, operands[1]);
                self.exp2(exponent)
            }
            _ => return None,
        })
    }

    /// With x = kπ + r, sin x = ±sin r. The cosine is the same, a quarter turn on.
    fn sine(&mut self, x: Value, is_cosine: bool) -> Value {
        let mut half_turns = self.times(x, FRAC_1_PI);
        if is_cosine {
            half_turns = self.plus(half_turns, 0.5);
        }
        let (mut k, low_bits) = self.round(half_turns);
        if is_cosine {
            k = self.plus(k, -0.5);
        }
        // The first two parts of π are short, so that their products with k are exact.
        let (high, middle) = (201.0 / 64.0, 2029.0 / 2_097_152.0);
        let mut r = x;
        for part in [high, middle, PI - high - middle] {
            let part = self.float_like(x, -part);
            r = self.mad(k, part, r);
        }
        // The reduction fails for a huge angle, whose sine should still be about 1 at most.
        let r = self.clamp(r, -1.6, 1.6);
        let square = self.b.ins().fmul(r, r);
        let taylor = [1.0, -6.0, 120.0, -5040.0, 362_880.0, -39_916_800.0].map(f64::recip);
        let series = self.polynomial(square, &taylor);
        let sine = self.b.ins().fmul(r, series);
        let (bits, sign) = (self.bits_of(sine), self.b.ins().ishl_imm_u(low_bits, 31));
        let signed = self.b.ins().bxor(bits, sign);
        self.bitcast(self.type_of(x), signed)
    }

    /// With x = n + f, 2^x = 2^(n-1) * 2 * 2^f. At the ends, 2^(n-1) has the bits of 0 or infinity.
    fn exp2(&mut self, x: Value) -> Value {
        let x = self.clamp(x, -126.0, 129.0);
        let (whole, low_bits) = self.round(x);
        let fraction = self.b.ins().fsub(x, whole);
        let mut taylor = [2.0; 7];
        for power in 1..taylor.len() {
            taylor[power] = taylor[power - 1] * LN_2 / power as f64;
        }
        let series = self.polynomial(fraction, &taylor);
        let bias = self.integer_like(x, 126);
        let biased = self.b.ins().iadd(low_bits, bias);
        let scale = self.b.ins().ishl_imm_u(biased, FRACTION_BITS);
        let scale = self.bitcast(self.type_of(x), scale);
        self.b.ins().fmul(series, scale)
    }

    /// With x = 2^e * m and m within √2 of 1, ln m = 2 atanh((m - 1) / (m + 1)).
    fn log2(&mut self, x: Value) -> Value {
        let ty = self.type_of(x);
        let [zero, lower_end, infinity, of_zero] =
            [0.0, 0.5f32.sqrt(), f32::INFINITY, f32::NEG_INFINITY]
                .map(|value| self.integer_like(x, value.to_bits()));
        let bits = self.bits_of(x);
        let from_lower_end = self.b.ins().isub(bits, lower_end);
        let exponent = self.b.ins().sshr_imm_u(from_lower_end, FRACTION_BITS);
        let exponent_bits = self.b.ins().ishl_imm_u(exponent, FRACTION_BITS);
        let mantissa = self.b.ins().isub(bits, exponent_bits);
        let mantissa = self.bitcast(self.type_of(x), mantissa);
        let (below, above) = (self.plus(mantissa, -1.0), self.plus(mantissa, 1.0));
        let ratio = self.b.ins().fdiv(below, above);
        let square = self.b.ins().fmul(ratio, ratio);
        let series = self.polynomial(square, &[1.0, 3.0, 5.0, 7.0].map(|odd| 2.0 * LOG2_E / odd));
        let exponent = self.b.ins().fcvt_from_sint(ty, exponent);
        let logarithm = self.mad(ratio, series, exponent);

        // Integer selects take no branch. Infinity and NaN give themselves, and the rest a NaN.
        let sign = self.b.ins().sshr_imm_u(bits, 31);
        let (special, logarithm) = (self.b.ins().bor(bits, sign), self.bits_of(logarithm));
        let is_plain = self.b.ins().icmp(IntCC::UnsignedLessThan, bits, infinity);
        let result = self.choose(is_plain, logarithm, special);
        let exponent_field = self.b.ins().band(bits, infinity);
        let is_zero = self.b.ins().icmp(IntCC::Equal, exponent_field, zero);
        let result = self.choose(is_zero, of_zero, result);
        self.bitcast(self.type_of(x), result)
    }

    /// The nearest whole number, and an integer whose low 22 bits are that number's.
    fn round(&mut self, x: Value) -> (Value, Value) {
        let shifted = self.plus(x, ROUNDER);
        (self.plus(shifted, -ROUNDER), self.bits_of(shifted))
    }

    /// The constant term comes first.
    fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        let terms: Vec<_> =
            coefficients.iter().rev().map(|&term| self.float_like(x, term)).collect();
        terms.into_iter().reduce(|sum, term| self.mad(sum, x, term)).expect("there is a term")
    }

    fn clamp(&mut self, x: Value, least: f64, greatest: f64) -> Value {
        let (least, greatest) = (self.float_like(x, least), self.float_like(x, greatest));
        let raised = self.raise(x, least);
        self.lower(raised, greatest)
    }

    fn plus(&mut self, x: Value, term: f64) -> Value {
        let term = self.float_like(x, term);
        self.b.ins().fadd(x, term)
    }

    fn times(&mut self, x: Value, factor: f64) -> Value {
        let factor = self.float_like(x, factor);
        self.b.ins().fmul(x, factor)
    }

    fn float_like(&mut self, x: Value, value: f64) -> Value {
        self.constant(self.type_of(x), (value as f32).to_bits().into())
    }

    fn bits_of(&mut self, x: Value) -> Value {
        self.bitcast(self.type_of(x).as_int(), x)
    }

    fn integer_like(&mut self, x: Value, value: u32) -> Value {
        self.constant(self.type_of(x).as_int(), value.into())
    }
}
