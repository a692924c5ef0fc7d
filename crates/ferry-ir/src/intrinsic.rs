//! Functions of scalars that targets have instructions or libraries for.

use crate::types::Scalar;

/// The scalars that an intrinsic takes.
#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Floats,
    SingleFloat,
    /// 32 and 64 bits.
    WideIntegers,
    Numbers,
}

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $variant:ident $name:literal $arity:literal $domain:ident,)*) => {
        /// Each means what the OpenCL C function of the same [`name`](Self::name) does, special
        /// values and ulp limits included.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[$doc])* $variant,)*
        }

        impl Intrinsic {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub const fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }

            const fn domain(self) -> Domain {
                match self { $(Self::$variant => Domain::$domain,)* }
            }
        }
    };
}

intrinsics! {
    Abs "fabs" 1 Floats,
    Ceil "ceil" 1 Floats,
    Floor "floor" 1 Floats,
    Rint "rint" 1 Floats,
    Trunc "trunc" 1 Floats,
    /// `a * b + c`, fused or not, whichever is faster.
    Mad "mad" 3 Floats,
    /// `fmin` for floats.
    Min "min" 2 Numbers,
    /// `fmax` for floats.
    Max "max" 2 Numbers,
    /// Its operand, rounded: the target may not fuse or reassociate through it.
    Opaque "opaque" 1 Floats,
    NativeCos "native_cos" 1 SingleFloat,
    NativeDivide "native_divide" 2 SingleFloat,
    NativeExp "native_exp" 1 SingleFloat,
    NativeExp2 "native_exp2" 1 SingleFloat,
    NativeExp10 "native_exp10" 1 SingleFloat,
    NativeLog "native_log" 1 SingleFloat,
    NativeLog2 "native_log2" 1 SingleFloat,
    NativeLog10 "native_log10" 1 SingleFloat,
    NativePowr "native_powr" 2 SingleFloat,
    NativeRsqrt "native_rsqrt" 1 SingleFloat,
    NativeSin "native_sin" 1 SingleFloat,
    NativeSqrt "native_sqrt" 1 SingleFloat,
    NativeTan "native_tan" 1 SingleFloat,

    CountLeadingZeros "clz" 1 WideIntegers,
    MulHi "mul_hi" 2 WideIntegers,
    PopCount "popcount" 1 WideIntegers,
    Acos "acos" 1 Floats,
    Acosh "acosh" 1 Floats,
    Asin "asin" 1 Floats,
    Asinh "asinh" 1 Floats,
    Atan "atan" 1 Floats,
    Atan2 "atan2" 2 Floats,
    Atanh "atanh" 1 Floats,
    Cbrt "cbrt" 1 Floats,
    Cos "cos" 1 Floats,
    Cosh "cosh" 1 Floats,
    CosPi "cospi" 1 Floats,
    Erf "erf" 1 Floats,
    Erfc "erfc" 1 Floats,
    Exp "exp" 1 Floats,
    Exp2 "exp2" 1 Floats,
    Exp10 "exp10" 1 Floats,
    Expm1 "expm1" 1 Floats,
    Fma "fma" 3 Floats,
    Fmod "fmod" 2 Floats,
    Hypot "hypot" 2 Floats,
    Lgamma "lgamma" 1 Floats,
    Log "log" 1 Floats,
    Log2 "log2" 1 Floats,
    Log10 "log10" 1 Floats,
    Log1p "log1p" 1 Floats,
    Pow "pow" 2 Floats,
    Remainder "remainder" 2 Floats,
    Round "round" 1 Floats,
    Rsqrt "rsqrt" 1 Floats,
    Sin "sin" 1 Floats,
    Sinh "sinh" 1 Floats,
    SinPi "sinpi" 1 Floats,
    Sqrt "sqrt" 1 Floats,
    Tan "tan" 1 Floats,
    Tanh "tanh" 1 Floats,
    Tgamma "tgamma" 1 Floats,
}

impl Intrinsic {
    pub fn takes(self, scalar: Scalar) -> bool {
        match self.domain() {
            Domain::Floats => scalar.is_float(),
            Domain::SingleFloat => scalar == Scalar::F32,
            Domain::WideIntegers => scalar.is_integer() && scalar.bits() >= 32,
            Domain::Numbers => scalar != Scalar::Bool,
        }
    }

    /// Whether every target has it. The front end's library stands in for the others.
    pub const fn is_basic(self) -> bool {
        self as u8 <= Self::NativeTan as u8
    }
}
