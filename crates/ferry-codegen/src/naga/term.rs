//! A scalar in a shader, with naga's plain operations on it.

use ferry_ir::{Literal, Scalar};
use naga::{BinaryOperator, Expression, MathFunction, UnaryOperator};

use super::code::{Code, Expr, naga_scalar};

#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    pub code: &'a Code,
    pub expr: Expr,
    /// Never an 8- or 16-bit type.
    pub scalar: Scalar,
    pub known: Option<Literal>,
}

/// A term, or a number that takes the type of the other operand.
pub(super) trait Operand<'a> {
    fn typed(self, code: &'a Code, scalar: Scalar) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn typed(self, _: &'a Code, _: Scalar) -> Term<'a> {
        self
    }
}

impl<'a> Operand<'a> for i128 {
    fn typed(self, code: &'a Code, scalar: Scalar) -> Term<'a> {
        code.integer(scalar, self)
    }
}

impl<'a> Operand<'a> for f64 {
    fn typed(self, code: &'a Code, scalar: Scalar) -> Term<'a> {
        code.literal(Literal::from_float(scalar, self))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<'a, R: Operand<'a>> std::ops::$name<R> for Term<'a> {
            type Output = Self;

            fn $method(self, right: R) -> Self {
                self.binary(BinaryOperator::$op, right)
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    Rem rem Modulo,
    BitAnd bitand And,
    BitOr bitor InclusiveOr,
    BitXor bitxor ExclusiveOr,
    Shl shl ShiftLeft,
    Shr shr ShiftRight,
}

impl std::ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        match (self.scalar, self.known) {
            (Scalar::Bool, _) => self.unary(UnaryOperator::LogicalNot),
            (scalar, Some(known)) => self.code.literal(Literal::from_bits(scalar, !known.bits)),
            _ => self.unary(UnaryOperator::BitwiseNot),
        }
    }
}

impl std::ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.scalar.is_float() { self.unary(UnaryOperator::Negate) } else { self.like(0) - self }
    }
}

macro_rules! comparisons {
    ($($method:ident $op:ident,)*) => {$(
        /// False with a NaN, if the target keeps NaNs.
        pub fn $method(self, right: impl Operand<'a>) -> Self {
            self.binary(BinaryOperator::$op, right)
        }
    )*};
}

impl<'a> Term<'a> {
    comparisons! {
        equals Equal,
        differs NotEqual,
        below Less,
        at_most LessEqual,
        above Greater,
        at_least GreaterEqual,
    }

    /// A number of this term's type.
    pub fn like(self, number: impl Operand<'a>) -> Self {
        number.typed(self.code, self.scalar)
    }

    pub fn as_integer(self) -> Option<i128> {
        self.known?.as_integer()
    }

    fn derive(self, expression: Expression, scalar: Scalar) -> Self {
        self.code.term(self.code.evaluate(expression), scalar)
    }

    fn unary(self, op: UnaryOperator) -> Self {
        self.derive(Expression::Unary { op, expr: self.expr }, self.scalar)
    }

    fn binary(self, op: BinaryOperator, right: impl Operand<'a>) -> Self {
        use BinaryOperator::*;
        let right = match op {
            ShiftLeft | ShiftRight => right.typed(self.code, Scalar::U32).to(Scalar::U32),
            _ => self.like(right),
        };
        if let Some(folded) = self.folded(op, right) {
            return folded;
        }
        let (op, scalar) = match op {
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => (op, Scalar::Bool),
            And if self.scalar == Scalar::Bool => (LogicalAnd, Scalar::Bool),
            InclusiveOr if self.scalar == Scalar::Bool => (LogicalOr, Scalar::Bool),
            ExclusiveOr if self.scalar == Scalar::Bool => (NotEqual, Scalar::Bool),
            _ => (op, self.scalar),
        };
        self.derive(Expression::Binary { op, left: self.expr, right: right.expr }, scalar)
    }

    /// Keeps address arithmetic on constants out of the shader.
    fn folded(self, op: BinaryOperator, right: Self) -> Option<Self> {
        use BinaryOperator::*;
        if !self.scalar.is_integer() {
            return None;
        }
        Some(match (op, self.as_integer(), right.as_integer()) {
            (Add | Subtract | InclusiveOr | ShiftLeft | ShiftRight, _, Some(0))
            | (Multiply | Divide, _, Some(1)) => self,
            (Add | InclusiveOr, Some(0), _) => right,
            (Add, Some(a), Some(b)) => self.like(a + b),
            (Multiply, Some(a), Some(b)) => self.like(a.wrapping_mul(b)),
            (And, Some(a), Some(b)) => self.like(a & b),
            (InclusiveOr, Some(a), Some(b)) => self.like(a | b),
            (ShiftLeft, Some(a), Some(b)) => self.like(a << (b & 63)),
            (ShiftRight, Some(a), Some(b)) => self.like(a >> (b & 63)),
            _ => return None,
        })
    }

    /// `accept` where this `Bool` is true, and otherwise `reject`.
    pub fn select(self, accept: Self, reject: impl Operand<'a>) -> Self {
        let (condition, reject) = (self.expr, accept.like(reject).expr);
        self.derive(Expression::Select { condition, accept: accept.expr, reject }, accept.scalar)
    }

    pub fn math(self, fun: MathFunction, others: &[Self]) -> Self {
        let [arg1, arg2] = [0, 1].map(|index| others.get(index).map(|other| other.expr));
        self.derive(Expression::Math { fun, arg: self.expr, arg1, arg2, arg3: None }, self.scalar)
    }

    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.math(MathFunction::Min, &[self.like(other)])
    }

    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.math(MathFunction::Max, &[self.like(other)])
    }

    /// Converts by value. A float that becomes an integer must be in its range.
    pub fn to(self, scalar: Scalar) -> Self {
        let convert = |scalar| {
            self.derive(Expression::As { expr: self.expr, target: naga_scalar(scalar) }, scalar)
        };
        let between_integers = self.scalar.is_integer() && scalar.is_integer();
        match self.known {
            _ if self.scalar == scalar => self,
            Some(known) if between_integers => self.code.literal(known.convert(scalar)),
            _ if between_integers && self.scalar.bytes() == scalar.bytes() => self.bitcast(scalar),
            // In SPIR-V, naga would extend by the signedness of the result.
            _ if between_integers => {
                convert(scalar.integer(self.scalar.is_signed())).bitcast(scalar)
            }
            _ => convert(scalar),
        }
    }

    pub fn bitcast(self, scalar: Scalar) -> Self {
        match self.known {
            _ if self.scalar == scalar => self,
            Some(known) if scalar.is_integer() => {
                self.code.literal(Literal::from_bits(scalar, known.bits))
            }
            _ => {
                let ty = self.code.number_type(scalar, 1);
                self.derive(Expression::Bitcast { expr: self.expr, ty }, scalar)
            }
        }
    }

    /// The unsigned integer with the same representation.
    pub fn bits(self) -> Self {
        self.bitcast(self.scalar.integer(false))
    }

    /// The low and the high word of a 64-bit scalar.
    pub fn halves(self) -> [Self; 2] {
        // With shifts, because HLSL has no cast between a 64-bit integer and a vector.
        let bits = self.bits();
        [bits, bits >> 32].map(|half| half.to(Scalar::U32))
    }

    pub fn from_halves(low: Self, high: Self, scalar: Scalar) -> Self {
        (low.to(Scalar::U64) | (high.to(Scalar::U64) << 32)).bitcast(scalar)
    }

    /// The low bits of a 32-bit integer as `scalar`, extended to its register type.
    pub fn wrapped(self, scalar: Scalar) -> Self {
        let unused = i128::from(32 - scalar.bits().min(32));
        match scalar {
            Scalar::I8 | Scalar::I16 => self.bitcast(Scalar::I32) << unused >> unused,
            Scalar::U8 | Scalar::U16 => self.bitcast(Scalar::U32) & Literal::range(scalar).1,
            _ => self.bitcast(scalar),
        }
    }

    /// Of a 32- or 64-bit integer, as a `U32`.
    pub fn leading_zeros(self) -> Self {
        if self.scalar.bits() == 32 {
            return self.bits().math(MathFunction::CountLeadingZeros, &[]);
        }
        let [low, high] = self.halves();
        high.equals(0).select(low.leading_zeros() + 32, high.leading_zeros())
    }
}
