//! What `__attribute__` lists mean.

use ferry_ir::Unroll;

use super::Checker;
use crate::error::{Result, fail};
use crate::limits::MAX_ALIGNMENT;
use crate::source::Span;
use crate::syntax::ast::{Attribute, Expr};
use crate::types::Type;

/// Attributes that only advise a compiler.
const HINTS: [&str; 22] = [
    "always_inline",
    "cold",
    "const",
    "convergent",
    "deprecated",
    "fallthrough",
    "flatten",
    "format",
    "hot",
    "may_alias",
    "noduplicate",
    "noinline",
    "nonnull",
    "noreturn",
    "nosvm",
    "nothrow",
    "pure",
    "unused",
    "used",
    "vec_type_hint",
    "visibility",
    "work_group_size_hint",
];

/// The alignment of `long16`, which `aligned` means with no argument.
const LARGEST_NATURAL_ALIGNMENT: u16 = 128;

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub align: Option<u16>,
    pub is_packed: bool,
    pub is_overloadable: bool,
    pub required_local_size: Option<[u32; 3]>,
    pub unroll: Unroll,
    vector: Option<(VectorSize, Span)>,
}

#[derive(Clone, Copy)]
enum VectorSize {
    Lanes(u32),
    Bytes(u32),
}

impl Checker<'_> {
    /// Adds a list to the attributes already read.
    pub(super) fn attributes(&mut self, list: &[Attribute], to: Attributes) -> Result<Attributes> {
        let mut all = to;
        for Attribute { name, arguments } in list {
            let text = self.text(name.symbol).trim_matches('_');
            match (text, &arguments[..]) {
                ("aligned", []) => all.align = all.align.max(Some(LARGEST_NATURAL_ALIGNMENT)),
                ("aligned", [bytes]) => {
                    let align = self.count(bytes, "an alignment")?;
                    if !align.is_power_of_two() || u64::from(align) > MAX_ALIGNMENT {
                        let message =
                            format!("an alignment must be a power of two up to {MAX_ALIGNMENT}");
                        return fail(bytes.span, message);
                    }
                    all.align = all.align.max(Some(align as u16));
                }
                ("packed", _) => all.is_packed = true,
                ("overloadable", _) => all.is_overloadable = true,
                ("reqd_work_group_size", [x, y, z]) => {
                    let [x, y, z] = [x, y, z].map(|size| self.count(size, "a work-group size"));
                    all.required_local_size = Some([x?, y?, z?]);
                }
                ("reqd_work_group_size", _) => {
                    return fail(name.span, "this takes three sizes, as in `(64, 1, 1)`");
                }
                ("opencl_unroll_hint", []) => all.unroll = Unroll::Fully,
                ("opencl_unroll_hint", [count]) => {
                    let count = self.integer_constant(count, "an unroll count")?;
                    all.unroll = Unroll::Times(count.clamp(1, i32::MAX.into()) as u32);
                }
                ("ext_vector_type", [lanes]) => {
                    all.vector = Some((VectorSize::Lanes(self.count(lanes, "a size")?), name.span));
                }
                ("vector_size", [bytes]) => {
                    all.vector = Some((VectorSize::Bytes(self.count(bytes, "a size")?), name.span));
                }
                _ if HINTS.contains(&text) => {}
                _ => self.warn(name.span, format!("the unknown attribute `{text}` is ignored")),
            }
        }
        Ok(all)
    }

    fn count(&mut self, expr: &Expr, what: &str) -> Result<u32> {
        match u32::try_from(self.integer_constant(expr, what)?) {
            Ok(count @ 1..) => Ok(count),
            _ => fail(expr.span, format!("{what} must be from 1 to {}", u32::MAX)),
        }
    }
}

impl Attributes {
    /// The vector of `base` that these attributes ask for, or else `base`.
    pub fn vectorize(&self, base: Type) -> Result<Type> {
        let Some((size, span)) = self.vector else { return Ok(base) };
        let Some(scalar) = base.scalar().filter(|_| base != Type::BOOL) else {
            return fail(span, "a vector's elements must be integers or floats");
        };
        let lanes = match size {
            VectorSize::Lanes(lanes) => lanes,
            VectorSize::Bytes(bytes) => bytes / scalar.bytes(),
        };
        match lanes {
            2 | 3 | 4 | 8 | 16 => Ok(Type::Number(scalar, lanes as u8)),
            _ => fail(span, "a vector has 2, 3, 4, 8 or 16 elements"),
        }
    }
}
