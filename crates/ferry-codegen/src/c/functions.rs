//! Maps intrinsics, saturating conversions and sub-group operations to each dialect's functions.

use ferry_ir::{HardwareId, Intrinsic, Literal, Reduction, Scalar, Shuffle, SubGroupOp, TypeId};

use super::Printer;
use super::body::Body;
use super::expression::Expression;
use super::text::joined;

impl Printer<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        scalar: Scalar,
        operands: &str,
    ) -> Expression {
        let name = match intrinsic {
            Intrinsic::Opaque => self.opaque(scalar),
            _ if self.is_cuda() => self.cuda_function(intrinsic, scalar),
            Intrinsic::Min | Intrinsic::Max if scalar.is_float() => {
                format!("f{}", intrinsic.name())
            }
            // An OpenCL driver may give `mad` any accuracy at all.
            Intrinsic::Mad => {
                let (t, name) = (scalar.name(), format!("mad_{}", scalar.name()));
                self.define(&format!("{t} {name}({t} a, {t} b, {t} c) {{ return a * b + c; }}"));
                name
            }
            _ => intrinsic.name().to_owned(),
        };
        let call = Expression::call(&name, operands);
        if scalar.is_float() { call } else { call.cast(self.names.scalar(scalar)) }
    }

    fn cuda_function(&mut self, intrinsic: Intrinsic, scalar: Scalar) -> String {
        let suffix = if scalar == Scalar::F32 { "f" } else { "" };
        let long = if scalar.bits() == 64 { "ll" } else { "" };
        match intrinsic {
            Intrinsic::Min | Intrinsic::Max if scalar.is_float() => {
                joined!("f", intrinsic.name(), suffix)
            }
            Intrinsic::Mad => joined!("fma", suffix),
            Intrinsic::CountLeadingZeros => format!("__clz{long}"),
            Intrinsic::PopCount => format!("__popc{long}"),
            Intrinsic::MulHi => {
                let sign = if scalar.is_signed() { "" } else { "u" };
                format!("__{sign}mul{}hi", if scalar.bits() == 64 { "64" } else { "" })
            }
            Intrinsic::NativeDivide => "__fdividef".to_owned(),
            Intrinsic::NativePowr => "__powf".to_owned(),
            Intrinsic::NativeExp2 => self.approximation("ex2"),
            Intrinsic::NativeRsqrt => self.approximation("rsqrt"),
            Intrinsic::NativeSqrt => self.approximation("sqrt"),
            _ => match intrinsic.name().strip_prefix("native_") {
                Some(name) => format!("__{name}f"),
                None => joined!(intrinsic.name(), suffix),
            },
        }
    }

    /// A PTX instruction for which CUDA has no function.
    fn approximation(&mut self, instruction: &str) -> String {
        let name = format!("approximate_{instruction}");
        self.define(&format!(
            r#"float {name}(float x) {{ asm("{instruction}.approx.ftz.f32 %0, %0;" : "+f"(x)); return x; }}"#
        ));
        name
    }

    fn opaque(&mut self, scalar: Scalar) -> String {
        let (t, name) = (scalar.name(), format!("opaque_{}", scalar.name()));
        let body = match (self.is_cuda(), scalar) {
            // An operation with an explicit rounding is never fused or reassociated.
            (true, Scalar::F32) => "return __fadd_rn(x, -0.0f);".to_owned(),
            (true, _) => "return __dadd_rn(x, -0.0);".to_owned(),
            (false, _) => format!("volatile {t} kept = x; return kept;"),
        };
        self.define(&format!("{t} {name}({t} x) {{ {body} }}"));
        name
    }

    /// The name of a function from a float to an integer that saturates, and takes NaN to 0.
    pub(super) fn saturation(&mut self, from: Scalar, to: Scalar) -> String {
        let (float, integer) = (self.names.scalar(from), self.names.scalar(to));
        let mut converted = match (self.is_cuda(), to) {
            (false, _) => format!("convert_{integer}_sat(x)"),
            (true, Scalar::I32) => format!("__{float}2int_rz(x)"),
            (true, Scalar::U32) => format!("__{float}2uint_rz(x)"),
            (true, Scalar::I64) => format!("__{float}2ll_rz(x)"),
            (true, Scalar::U64) => format!("__{float}2ull_rz(x)"),
            (true, _) => {
                let (least, greatest) = Literal::range(to);
                format!("min(max(__{float}2int_rz(x), {least}), {greatest})")
            }
        };
        // NVIDIA's instruction gives 0 for NaN only from 32 bits to 32 bits or fewer, and OpenCL
        // only recommends it.
        if self.dialect == super::Dialect::OpenCl || from.bits().max(to.bits()) == 64 {
            converted = format!("x != x ? 0 : {converted}");
        }
        let name = format!("{}_from_{float}", to.name());
        self.define(&format!("{integer} {name}({float} x) {{ return {converted}; }}"));
        name
    }

    /// This item's number in its group, of which NVIDIA's warps take 32 at a time.
    fn linear_id(&mut self) -> &'static str {
        let [x, y, z] = [0, 1, 2].map(|d| self.hardware(HardwareId::LocalId, d).text);
        let [width, height] = [0, 1].map(|d| self.hardware(HardwareId::LocalSize, d).text);
        self.define(&format!(
            "uint linear_id(void) {{ return {x} + {width} * ({y} + {height} * {z}); }}"
        ));
        "linear_id()"
    }

    fn shuffle(&mut self, mode: Shuffle) -> String {
        let (cuda, ptx, clamp) = match mode {
            Shuffle::Index => ("", "idx", 31),
            Shuffle::Xor => ("_xor", "bfly", 31),
            Shuffle::Up => ("_up", "up", 0),
            Shuffle::Down => ("_down", "down", 31),
        };
        let body = match self.is_cuda() {
            true => format!("v = __shfl{cuda}_sync(~0u, v, lane);"),
            false => format!(
                r#"asm volatile("shfl.sync.{ptx}.b32 %0, %0, %1, {clamp}, -1;" : "+r"(v) : "r"(lane));"#
            ),
        };
        self.define(&format!("uint shuffle_{ptx}(uint v, uint lane) {{ {body} return v; }}"));
        format!("shuffle_{ptx}")
    }

    fn ballot(&mut self) -> &'static str {
        let body = match self.is_cuda() {
            true => "v = __ballot_sync(~0u, v);",
            false => {
                r#"asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; }" : "+r"(v));"#
            }
        };
        self.define(&format!("uint ballot_word(uint v) {{ {body} return v; }}"));
        "ballot_word"
    }

    fn reduction(&mut self, reduction: Reduction, scalar: Scalar) -> String {
        let (t, operation) = (scalar.name(), format!("{reduction:?}").to_lowercase());
        let combined = match reduction {
            Reduction::Add => format!("({t})((uint)v + other)"),
            _ => format!("{operation}(v, ({t})other)"),
        };
        let (down, broadcast) = (self.shuffle(Shuffle::Down), self.shuffle(Shuffle::Index));
        let (ballot, id) = (self.ballot(), self.linear_id());
        self.define(&format!(
            "{t} reduce_{operation}_{t}({t} v) {{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_{operation}_sync(~0u, v);
#else
    uint lanes_from_here = {ballot}(1) >> ({id} % 32);
    for (uint step = 16; step > 0; step /= 2) {{
        uint other = {down}(v, step);
        if (lanes_from_here >> step & 1) v = {combined};
    }}
    return {broadcast}(v, 0);
#endif
}}"
        ));
        format!("reduce_{operation}_{t}")
    }
}

impl Body<'_, '_> {
    /// Only NVIDIA's dialects have sub-groups.
    pub(super) fn sub_group(&mut self, op: SubGroupOp, ty: TypeId) -> Expression {
        match op {
            SubGroupOp::MaxSize => Expression::primary("32u".to_owned()),
            SubGroupOp::Id => Expression::compound(format!("{} / 32", self.printer.linear_id())),
            SubGroupOp::Lane => Expression::compound(format!("{} % 32", self.printer.linear_id())),
            SubGroupOp::Shuffle { mode, value, lane } => {
                let name = self.printer.shuffle(mode);
                Expression::call(&name, &self.take_list(&[value, lane]))
            }
            SubGroupOp::Ballot(flag) => {
                let word = format!("{}({})", self.printer.ballot(), self.take(flag).text);
                self.printer.vector(ty, &format!("{word}, 0u, 0u, 0u"))
            }
            SubGroupOp::Reduce(reduction, value) => {
                let name = self.printer.reduction(reduction, self.scalar(value));
                Expression::call(&name, &self.take(value).text)
            }
        }
    }
}
