//! Floating point as OpenCL has it, from compilers that would take more liberties.
//!
//! Shader compilers may reassociate, and may assume that there are no NaNs. SPIR-V can forbid
//! both, and then products are fused here instead. For the other languages, sums pass through an
//! xor with a hidden zero, and NaNs are found by their bits.

use std::f64::consts::{LOG2_10, LOG10_2};

use ferry_ir::{
    BinaryOp, CompareOp, Function, Intrinsic, Literal, Module, Op, Scalar, Value, ValueDef,
};
use naga::MathFunction as Math;

use super::Api;
use super::arithmetic::plain_compare;
use super::double;
use super::emitter::Emitter;
use super::term::Term;

/// By value: whether it is a product whose only use is a sum that it may be fused with.
pub(super) fn fused_products(module: &Module, function: &Function) -> Vec<bool> {
    let mut is_fused = vec![false; function.values.len()];
    if !module.math.contract {
        return is_fused;
    }
    let uses = function.use_counts();
    let is_product = |value: &Value| {
        matches!(function.values[*value].op, Op::Binary(BinaryOp::Multiply, ..))
            && uses[value.index()] == 1
    };
    for (_, ValueDef { op, ty, .. }) in function.values.iter() {
        if let Op::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b) = *op
            && module.types.as_scalar(*ty).is_some_and(Scalar::is_float)
            && let Some(product) = [a, b].into_iter().find(is_product)
        {
            is_fused[product.index()] = true;
        }
    }
    is_fused
}

fn bits_of(scalar: Scalar, value: f64) -> i128 {
    Literal::from_float(scalar, value).bits.into()
}

impl<'a> Emitter<'a> {
    fn comparisons_are_right(&self) -> bool {
        self.target.keeps_nans || self.module.math.relaxed
    }

    /// Whether the shader's sums and products are marked as not to be rearranged.
    fn is_marked_exact(&self) -> bool {
        self.target.api == Api::Vulkan && !self.module.math.relaxed
    }

    pub(super) fn non_finite(&self, literal: Literal) -> Term<'a> {
        let bits = self.code.literal(Literal { scalar: literal.scalar.integer(false), ..literal });
        if self.target.keeps_nans { bits } else { self.hidden(bits) }.bitcast(literal.scalar)
    }

    /// The same value, but unknown to the compiler.
    pub(super) fn hidden(&self, value: Term<'a>) -> Term<'a> {
        let bits = value.bits();
        (bits ^ self.arguments.hidden_zero().to(bits.scalar)).bitcast(value.scalar)
    }

    fn opaque(&self, value: Term<'a>) -> Term<'a> {
        if self.is_marked_exact() { value } else { self.hidden(value) }
    }

    pub(super) fn is_nan(&self, value: Term<'a>) -> Term<'a> {
        if self.target.keeps_nans {
            return !value.equals(value);
        }
        let magnitude = value.bits() & Literal::range(value.scalar.integer(true)).1;
        magnitude.above(bits_of(value.scalar, f64::INFINITY))
    }

    pub(super) fn float_compare(&self, op: CompareOp, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        let plain = plain_compare(op, a, b);
        if self.comparisons_are_right() {
            return plain;
        }
        let unknown = [a, b].into_iter().filter(|operand| operand.known.is_none());
        match unknown.map(|operand| self.is_nan(operand)).reduce(|a, b| a | b) {
            Some(has_nan) if op == CompareOp::NotEqual => plain | has_nan,
            Some(has_nan) => plain & !has_nan,
            None => plain,
        }
    }

    fn factors(&self, value: Value) -> Option<[Term<'a>; 2]> {
        match self.function.values[value].op {
            Op::Binary(_, a, b) if self.is_fused[value.index()] => {
                Some([self.scalar(a), self.scalar(b)])
            }
            _ => None,
        }
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Term<'a> {
        let signed = |term: Term<'a>| if op == BinaryOp::Subtract { -term } else { term };
        if let Some([x, y]) = self.factors(a) {
            return x.math(Math::Fma, &[y, signed(self.scalar(b))]);
        }
        if let Some([x, y]) = self.factors(b) {
            return signed(x).math(Math::Fma, &[y, self.scalar(a)]);
        }
        let (a, b, math) = (self.scalar(a), self.scalar(b), self.module.math);
        let rounded = |result| if math.relaxed { result } else { self.opaque(result) };
        match op {
            BinaryOp::Add => rounded(a + b),
            BinaryOp::Subtract => rounded(a - b),
            BinaryOp::Multiply if math.contract => a * b,
            BinaryOp::Multiply => rounded(a * b),
            _ => self.divide(a, b),
        }
    }

    fn divide(&mut self, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        // Vulkan promises nothing for a divisor whose reciprocal is subnormal.
        let largest = 2f64.powi(126);
        let known = b.known.and_then(Literal::as_float);
        if self.module.math.relaxed {
            a / b
        } else if let Some(divisor) = known.filter(|&divisor| has_exact_reciprocal(divisor)) {
            a * divisor.recip()
        } else if a.scalar == Scalar::F64 {
            let function =
                *self.divide_doubles.get_or_insert_with(|| double::define_division(self.code));
            self.code.call(function, &[a, b], Scalar::F64)
        } else if known.is_some_and(|divisor| divisor != 0.0 && divisor.abs() <= largest) {
            a / b
        } else {
            let scale = b.math(Math::Abs, &[]).above(largest).select(b.like(0.25), 1.0);
            (a * scale) / (b * scale)
        }
    }

    pub(super) fn float_intrinsic(&self, intrinsic: Intrinsic, x: &[Term<'a>]) -> Option<Term<'a>> {
        let a = x[0];
        let plain = |function| a.math(function, &x[1..]);
        Some(match intrinsic {
            Intrinsic::Abs => plain(Math::Abs),
            Intrinsic::Ceil | Intrinsic::Floor | Intrinsic::Rint | Intrinsic::Trunc
                if a.scalar == Scalar::F64 =>
            {
                double::to_whole(a, intrinsic)
            }
            Intrinsic::Ceil => plain(Math::Ceil),
            Intrinsic::Floor => plain(Math::Floor),
            Intrinsic::Rint => plain(Math::Round),
            Intrinsic::Trunc => plain(Math::Trunc),
            Intrinsic::Mad => plain(Math::Fma),
            Intrinsic::Min => self.ignoring_nan(plain(Math::Min), a, x[1]),
            Intrinsic::Max => self.ignoring_nan(plain(Math::Max), a, x[1]),
            Intrinsic::Opaque => self.opaque(a),
            Intrinsic::NativeCos => plain(Math::Cos),
            Intrinsic::NativeDivide => a / x[1],
            Intrinsic::NativeExp => plain(Math::Exp),
            Intrinsic::NativeExp2 => plain(Math::Exp2),
            Intrinsic::NativeExp10 => (a * LOG2_10).math(Math::Exp2, &[]),
            Intrinsic::NativeLog => plain(Math::Log),
            Intrinsic::NativeLog2 => plain(Math::Log2),
            Intrinsic::NativeLog10 => plain(Math::Log2) * LOG10_2,
            Intrinsic::NativePowr => plain(Math::Pow),
            Intrinsic::NativeRsqrt => plain(Math::InverseSqrt),
            Intrinsic::NativeSin => plain(Math::Sin),
            Intrinsic::NativeSqrt => plain(Math::Sqrt),
            Intrinsic::NativeTan => plain(Math::Tan),
            Intrinsic::Rsqrt if a.scalar == Scalar::F32 => self.rsqrt(a),
            Intrinsic::Sqrt if a.scalar == Scalar::F32 => self.sqrt(a),
            _ => return None,
        })
    }

    /// SPIR-V has forms of min and max that ignore a NaN, which the shader is given later.
    fn ignoring_nan(&self, chosen: Term<'a>, a: Term<'a>, b: Term<'a>) -> Term<'a> {
        if self.comparisons_are_right() {
            return chosen;
        }
        self.is_nan(a).select(b, self.is_nan(b).select(a, chosen))
    }

    /// Vulkan's may miss OpenCL's 3 ulp. One Newton step from the reciprocal root is within 1.
    fn sqrt(&self, a: Term<'a>) -> Term<'a> {
        if self.module.math.relaxed {
            return a.math(Math::Sqrt, &[]);
        }
        // Scaled towards 1, so that the residual neither underflows nor overflows.
        let is_small = a.below(1);
        let power = |exponent| is_small.select(a.like(2f64.powi(exponent)), 2f64.powi(-exponent));
        let scaled = a * power(32);
        let reciprocal = scaled.math(Math::InverseSqrt, &[]);
        let estimate = self.opaque(scaled * reciprocal);
        let residual = (-estimate).math(Math::Fma, &[estimate, scaled]);
        let root = residual.math(Math::Fma, &[reciprocal * 0.5, estimate]) * power(-16);

        let is_ordinary = (scaled.bits() - 1).below(bits_of(a.scalar, f64::INFINITY) - 1);
        let nan = self.non_finite(Literal::from_float(a.scalar, f64::NAN));
        is_ordinary.select(root, scaled.below(0).select(nan, scaled))
    }

    /// The hardware's is within OpenCL's 2 ulp, but is defined for positive numbers only.
    fn rsqrt(&self, a: Term<'a>) -> Term<'a> {
        let estimate = a.math(Math::InverseSqrt, &[]);
        if self.target.total_rsqrt || self.module.math.relaxed {
            return estimate;
        }
        let infinity = (a.bits() & (1 << 31)) | bits_of(a.scalar, f64::INFINITY);
        let is_zero = self.float_compare(CompareOp::Equal, a, a.like(0));
        let special = is_zero.select(infinity, bits_of(a.scalar, f64::NAN)).bitcast(a.scalar);
        self.float_compare(CompareOp::Greater, a, a.like(0)).select(estimate, special)
    }
}

/// Whether it is a power of two, and its reciprocal a normal `float`.
fn has_exact_reciprocal(divisor: f64) -> bool {
    divisor.to_bits() << 12 == 0 && (2f64.powi(-126)..=2f64.powi(126)).contains(&divisor.abs())
}
