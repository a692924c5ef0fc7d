//! Random expressions on integers and their vectors, each with exactly one right value: nothing
//! signed overflows, no divisor is zero, and every float on the way is exact.

use std::fmt;

use crate::harness::Random;

/// How many words of input each item has, as `in[0]` and so on.
pub const INPUT_WORDS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub bits: usize,
    pub signed: bool,
    pub lanes: usize,
}

impl Type {
    pub const UINT: Self = Self { bits: 32, signed: false, lanes: 1 };

    pub fn with_lanes(self, lanes: usize) -> Self {
        Self { lanes, ..self }
    }

    fn with_sign(self, signed: bool) -> Self {
        Self { signed, ..self }
    }

    fn width_suffix(self) -> String {
        if self.lanes == 1 { String::new() } else { self.lanes.to_string() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = ["char", "short", "int", "long"][self.bits.ilog2() as usize - 3];
        write!(f, "{}{name}{}", if self.signed { "" } else { "u" }, self.width_suffix())
    }
}

/// Something that can be read and assigned to.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
}

pub struct Generator {
    pub random: Random,
    pub longs: bool,
    /// Those that hold a value.
    pub places: Vec<Place>,
}

impl Generator {
    pub fn scalar_type(&mut self) -> Type {
        let bits = 8 << self.random.below(3 + usize::from(self.longs));
        Type { bits, signed: self.random.below(2) == 0, lanes: 1 }
    }

    pub fn any_type(&mut self) -> Type {
        self.scalar_type().with_lanes(self.random.pick(&[1, 1, 1, 1, 2, 2, 3, 4, 4, 8]))
    }

    /// Its type is exactly `ty`, even where C would have promoted it.
    pub fn expression(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let text = match self.random.below(10) {
            0 | 1 => self.arithmetic(ty, depth),
            2 if ty.lanes == 1 => self.mixed_scalars(depth),
            2 | 3 => self.logic(ty, depth),
            4 | 5 => self.built_in(ty, depth),
            6 => {
                let from = self.scalar_type().with_lanes(ty.lanes);
                let mode = self.random.pick(&["", "_sat"]);
                format!("convert_{ty}{mode}({})", self.expression(from, depth))
            }
            7 => self.through_float(ty, depth),
            _ => self.rearranged(ty, depth),
        };
        if ty.lanes == 1 { format!("(({ty})({text}))") } else { format!("({text})") }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let fitting: Vec<_> = self.places.iter().filter(|p| p.ty.lanes == ty.lanes).collect();
        let choice = self.random.below(8);
        let mut word = || format!("in[{}]", self.random.below(INPUT_WORDS));
        match choice {
            0..5 if !fitting.is_empty() => {
                format!("convert_{ty}({})", self.random.pick(&fitting).text)
            }
            _ if ty.lanes > 1 => {
                let lanes: Vec<_> = (0..ty.lanes).map(|_| self.leaf(ty.with_lanes(1))).collect();
                format!("(({ty})({}))", lanes.join(", "))
            }
            5 => {
                let literals = ["0", "1", "-1", "'a'", "0x80", "0177777", "0x80000000", "33u"];
                format!("(({ty}){})", self.random.pick(&literals))
            }
            _ if ty.bits == 64 => format!("(({ty})upsample({}, {}))", word(), word()),
            _ => format!("(({ty}){})", word()),
        }
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let operator = self.random.pick(&["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"]);
        let right_lanes = self.random.pick(&[1, ty.lanes, ty.lanes]);
        let wraps = matches!(operator, "+" | "-" | "*" | "<<");
        let inner = ty.with_sign(ty.signed && !wraps);
        let left = self.expression(inner, depth);
        let right_type = inner.with_lanes(right_lanes);
        let right = self.expression(right_type, depth);
        match operator {
            "/" | "%" => {
                // Neither 0 nor -1.
                let scalar = ty.with_lanes(1);
                format!("{left} {operator} ({right_type})({right} & ({scalar})-3 | ({scalar})4)")
            }
            _ if !wraps => format!("{left} {operator} {right}"),
            // Promoted to `int`, narrow operands could overflow.
            _ if ty.lanes == 1 => format!("(0u + {left}) {operator} {right}"),
            _ => format!("as_{ty}({left} {operator} {right})"),
        }
    }

    /// The usual arithmetic conversions decide the value.
    fn mixed_scalars(&mut self, depth: u32) -> String {
        let [a, b, c] = [(); 3].map(|()| {
            let ty = self.scalar_type();
            self.expression(ty, depth)
        });
        let [first, second] =
            [(); 2].map(|()| self.random.pick(&["&", "|", "^", ">>", "<", ">=", "!=", "&&", "||"]));
        match self.random.below(3) {
            0 => format!("({a} & 1 ? {b} : ~{c}) >> 3"),
            1 => format!("sizeof({a} {first} {b}) + !{c}"),
            _ => format!("{a} {first} {b} {second} {c}"),
        }
    }

    fn logic(&mut self, ty: Type, depth: u32) -> String {
        let (a, b) = (self.expression(ty, depth), self.expression(ty, depth));
        let operator = self.random.pick(&["<", "<=", ">", ">=", "==", "!=", "&&", "||"]);
        match self.random.below(4) {
            0 => format!("convert_{ty}({a} {operator} {b})"),
            1 => format!("{} ? {a} : ~{b}", self.expression(ty.with_sign(true), depth)),
            2 => format!("select({a}, {b}, {})", self.expression(ty.with_sign(false), depth)),
            _ => {
                let (tested, test) = (self.any_type(), self.random.pick(&["any", "all"]));
                format!("{test}({}) ? {a} : {b}", self.expression(tested.with_sign(true), depth))
            }
        }
    }

    fn built_in(&mut self, ty: Type, depth: u32) -> String {
        let by_operands: [&[&str]; 3] = [
            &["abs", "clz", "popcount"],
            &["add_sat", "sub_sat", "hadd", "rhadd", "min", "max", "mul_hi", "rotate", "abs_diff"],
            &["bitselect", "mad_sat"],
        ];
        let last = self.random.pick(&[0, 1, 1, 1, 2]);
        let operands: Vec<_> = (0..=last).map(|_| self.expression(ty, depth)).collect();
        format!("as_{ty}({}({}))", self.random.pick(by_operands[last]), operands.join(", "))
    }

    fn through_float(&mut self, ty: Type, depth: u32) -> String {
        let short = Type { bits: 16, signed: true, lanes: ty.lanes };
        let [a, b] = [(); 2].map(|()| {
            format!("convert_float{}({})", ty.width_suffix(), self.expression(short, depth))
        });
        let float = match self.random.below(4) {
            0 => format!("{a} * 0.25f - {b}"),
            1 => format!("fmin({a} * 0.5f, -{b})"),
            2 => format!("{}({a} * 0.125f) + {b}", self.random.pick(&["rint", "round", "floor"])),
            _ => format!("{a} < {b} ? {a} * 0x1p17f : fabs({b}) * 0.5f"),
        };
        format!("convert_{ty}_sat{}({float})", self.random.pick(&["", "_rte", "_rtp", "_rtn"]))
    }

    fn rearranged(&mut self, ty: Type, depth: u32) -> String {
        let from = ty.with_lanes(self.random.pick(&[2, 4, 8]));
        match self.random.below(5) {
            0 if ty.lanes > 2 => {
                let (first, rest) = (ty.with_lanes(1), ty.with_lanes(ty.lanes / 2));
                let (a, b) = (self.expression(first, depth), self.expression(rest, depth));
                let padding = ", 7".repeat(ty.lanes - 1 - rest.lanes);
                format!("({ty})({b}, {a}{padding})")
            }
            1 if matches!(ty.lanes, 1 | 2 | 4) => {
                let half = self.random.pick(&["lo", "hi", "even", "odd"]);
                format!("{}.{half}", self.expression(ty.with_lanes(2 * ty.lanes), depth))
            }
            2 if matches!(ty.lanes, 2 | 4 | 8) => {
                let mask = self.expression(ty.with_sign(false), depth);
                format!("shuffle({}, {mask})", self.expression(from, depth))
            }
            3 if ty.bits > 8 && ty.lanes != 3 => {
                let narrower = Type { bits: ty.bits / 2, lanes: 2 * ty.lanes, ..ty };
                format!("as_{ty}({})", self.expression(narrower, depth))
            }
            _ => {
                let lanes: String =
                    (0..ty.lanes).map(|_| self.random.below(from.lanes).to_string()).collect();
                format!("{}.s{lanes}", self.expression(from, depth))
            }
        }
    }
}
