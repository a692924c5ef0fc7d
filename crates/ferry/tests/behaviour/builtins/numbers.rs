//! Conversions and integer functions of every type, against exact arithmetic on the host.

use std::cmp::Ordering;
use std::fmt::Write;

use ferry::{Arg, Buffer, Device};

use crate::harness::{self, for_each_device};

#[derive(Clone, Copy)]
struct Type {
    name: &'static str,
    bits: u32,
}

const fn ty(name: &'static str, bits: u32) -> Type {
    Type { name, bits }
}

const INTEGERS: [Type; 8] = [
    ty("char", 8),
    ty("uchar", 8),
    ty("short", 16),
    ty("ushort", 16),
    ty("int", 32),
    ty("uint", 32),
    ty("long", 64),
    ty("ulong", 64),
];
const FLOATS: [Type; 2] = [ty("float", 32), ty("double", 64)];
const MODES: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

#[derive(Clone, Copy, Debug)]
enum Number {
    Integer(i128),
    Float(f64),
}

use Number::{Float, Integer};

impl Type {
    fn is_float(self) -> bool {
        matches!(self.name, "float" | "double")
    }

    fn is_on(self, device: &Device) -> bool {
        self.bits < 64 || if self.is_float() { device.has_doubles() } else { device.has_longs() }
    }

    fn least(self) -> i128 {
        if self.name.starts_with('u') { 0 } else { -1 << (self.bits - 1) }
    }

    fn saturate(self, value: i128) -> i128 {
        value.clamp(self.least(), self.least() + (1 << self.bits) - 1)
    }

    fn encode(self, number: Number) -> u64 {
        match number {
            Integer(value) => value as u64 & u64::MAX >> (64 - self.bits),
            Float(value) if self.bits == 32 => (value as f32).to_bits().into(),
            Float(value) => value.to_bits(),
        }
    }

    /// Values at and beside every boundary that rounding or saturation has.
    fn samples(self) -> Vec<Number> {
        let near = |power: u32| (-3..=3).map(move |step| (1i128 << power) + step);
        let edges = [1, 7, 8, 15, 16, 24, 25, 31, 32, 53, 54, 63, 64].into_iter().flat_map(near);
        let edges = edges.flat_map(|edge| [edge, -edge]);
        if !self.is_float() {
            return edges.filter(|&edge| self.saturate(edge) == edge).map(Integer).collect();
        }
        let odd = [0.1, 0.5, 1.5, 2.5, 1e-300, 1e30, 3.402_823_5e38, 1e300, f64::INFINITY];
        let floats = edges.flat_map(|edge| [edge as f64, edge as f64 + 0.5]);
        let floats = floats.chain(odd).chain(odd.map(|x| -x)).chain([f64::NAN]);
        floats.map(|x| Float(if self.bits == 32 { f64::from(x as f32) } else { x })).collect()
    }
}

/// An expression of `a`, `b` and `c`, its type, and its right value.
type Check = (String, Type, Box<dyn Fn([Number; 3]) -> Number>);

/// The type of the operands, rows of them, and what to compute from each row.
type Group = (Type, Vec<[Number; 3]>, Vec<Check>);

fn run(device: &Device, groups: &[Group]) {
    let mut source = String::new();
    for (Type { name, .. }, _, checks) in groups {
        writeln!(source, "kernel void of_{name}(global uint2 *in, global uint2 *out) {{").unwrap();
        writeln!(source, "in += 3 * get_global_id(0); out += {} * get_global_id(0);", checks.len())
            .unwrap();
        for (index, operand) in ["a", "b", "c"].into_iter().enumerate() {
            writeln!(source, "{name} {operand} = *(global {name} *)&in[{index}];").unwrap();
        }
        for (index, (expression, result, _)) in checks.iter().enumerate() {
            writeln!(source, "*(global {} *)&out[{index}] = {expression};", result.name).unwrap();
        }
        source += "}\n";
    }
    let program = harness::build(device, source).unwrap();
    let mut failures = Vec::new();
    for (from, rows, checks) in groups {
        let operands: Vec<u64> = rows.iter().flatten().map(|&number| from.encode(number)).collect();
        let input = Buffer::from_slice(device, &operands).unwrap();
        let output = Buffer::<u64>::zeros(device, rows.len() * checks.len()).unwrap();
        let kernel = program.kernel(&format!("of_{}", from.name)).unwrap();
        kernel.launch(rows.len(), &[Arg::untyped(&input), Arg::untyped(&output)]).unwrap();
        let results = output.to_vec().unwrap();
        for (index, (expression, to, reference)) in checks.iter().enumerate() {
            let mut pairs = rows.iter().zip(results.chunks(checks.len()).map(|row| row[index]));
            failures.extend(pairs.find_map(|(&row, actual)| {
                let expected = reference(row);
                let is_right = match expected {
                    Float(x) if x.is_nan() && to.bits == 32 => {
                        f32::from_bits(actual as u32).is_nan()
                    }
                    Float(x) if x.is_nan() => f64::from_bits(actual).is_nan(),
                    _ => actual == to.encode(expected),
                };
                let (from, expected) = (from.name, to.encode(expected));
                (!is_right).then(|| {
                    format!("{expression} of {from} {row:?}: {actual:#x}, not {expected:#x}")
                })
            }));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn converted(number: Number, to: Type, mode: &str, saturates: bool) -> Number {
    match number {
        _ if to.is_float() => Float(rounded(number, to, mode)),
        Integer(value) => Integer(if saturates { to.saturate(value) } else { value }),
        Float(value) => Integer(to.saturate(match mode {
            "_rte" => value.round_ties_even(),
            "_rtp" => value.ceil(),
            "_rtn" => value.floor(),
            _ => value.trunc(),
        } as i128)),
    }
}

fn rounded(number: Number, to: Type, mode: &str) -> f64 {
    let (single, double) = match number {
        Integer(value) => (value as f32, value as f64),
        Float(value) => (value as f32, value),
    };
    let [below, nearest, above] = match to.bits {
        32 => [single.next_down(), single, single.next_up()].map(f64::from),
        _ => [double.next_down(), double, double.next_up()],
    };
    let error = match number {
        Integer(value) => Some((nearest as i128).cmp(&value)),
        Float(value) => nearest.partial_cmp(&value),
    };
    match (mode, error, double < 0.0) {
        ("_rtn", Some(Ordering::Greater), _) | ("_rtz", Some(Ordering::Greater), false) => below,
        ("_rtp", Some(Ordering::Less), _) | ("_rtz", Some(Ordering::Less), true) => above,
        _ => nearest,
    }
}

#[test]
fn every_conversion_rounds_and_saturates() {
    for_each_device(|device| {
        let types = || INTEGERS.into_iter().chain(FLOATS).filter(|ty| ty.is_on(device));
        let group = |from: Type| {
            let mut checks = Vec::<Check>::new();
            for (to, mode) in types().flat_map(|to| MODES.map(|mode| (to, mode))) {
                // Between integers a mode changes nothing, so one of them tests the plain form.
                let rounds = from.is_float() || to.is_float();
                let saturates = !to.is_float() && (rounds || mode.is_empty());
                if rounds || mode.is_empty() || mode == "_rtp" {
                    let saturation = if saturates { "_sat" } else { "" };
                    let reference = move |[a, ..]: [Number; 3]| converted(a, to, mode, saturates);
                    let expression = format!("convert_{}{saturation}{mode}(a)", to.name);
                    checks.push((expression, to, Box::new(reference)));
                }
            }
            (from, from.samples().into_iter().map(|a| [a; 3]).collect(), checks)
        };
        run(device, &types().map(group).collect::<Vec<_>>());
    });
}

/// The product of two `ulong`s does not fit an `i128`.
fn high_half(ty: Type, a: i128, b: i128) -> i128 {
    a.checked_mul(b).map_or_else(|| ((a as u128 * b as u128) >> 64) as i128, |p| p >> ty.bits)
}

type IntegerFunction = fn(Type, [i128; 3]) -> i128;

const INTEGER_FUNCTIONS: &[(&str, IntegerFunction)] = &[
    ("abs(a)", |_, [a, ..]| a.abs()),
    ("abs_diff(a, b)", |_, [a, b, _]| (a - b).abs()),
    ("add_sat(a, b)", |ty, [a, b, _]| ty.saturate(a + b)),
    ("sub_sat(a, b)", |ty, [a, b, _]| ty.saturate(a - b)),
    ("hadd(a, b)", |_, [a, b, _]| (a + b) >> 1),
    ("rhadd(a, b)", |_, [a, b, _]| (a + b + 1) >> 1),
    ("clamp(a, min(b, c), max(b, c))", |_, [a, b, c]| a.clamp(b.min(c), b.max(c))),
    ("clz(a)", |ty, [a, ..]| (ty.encode(Integer(a)).leading_zeros() + ty.bits - 64).into()),
    ("ctz(a)", |ty, [a, ..]| a.trailing_zeros().min(ty.bits).into()),
    ("popcount(a)", |ty, [a, ..]| ty.encode(Integer(a)).count_ones().into()),
    ("mul_hi(a, b)", |ty, [a, b, _]| high_half(ty, a, b)),
    ("mad_hi(a, b, c)", |ty, [a, b, c]| high_half(ty, a, b) + c),
    ("mad_sat(a, b, c)", |ty, [a, b, c]| ty.saturate(a.saturating_mul(b).saturating_add(c))),
    ("bitselect(a, b, c)", |_, [a, b, c]| a & !c | b & c),
    ("select(a, b, c)", |_, [a, b, c]| if c == 0 { a } else { b }),
    ("rotate(a, b)", |ty, [a, b, _]| {
        let moved = u128::from(ty.encode(Integer(a))) << b.rem_euclid(ty.bits.into());
        (moved | moved >> ty.bits) as i128
    }),
];

#[test]
fn integer_functions_are_exact_at_every_width() {
    let group = |ty: Type| {
        let pattern = 0x9e37_79b9_7f4a_7c15 >> (65 - ty.bits);
        let values = [i128::MIN, i128::MAX, -pattern, pattern, -1, 0, 1, 2, 77, 1 << (ty.bits / 2)];
        let values = values.map(|value| Integer(ty.saturate(value)));
        let rows = values.map(|a| values.map(|b| values.map(|c| [a, b, c])));
        let check = |&(expression, function): &(&str, IntegerFunction)| -> Check {
            let integer = |number| if let Integer(value) = number { value } else { unreachable!() };
            let reference = move |row: [Number; 3]| Integer(function(ty, row.map(integer)));
            (expression.to_owned(), ty, Box::new(reference))
        };
        (ty, rows.as_flattened().concat(), INTEGER_FUNCTIONS.iter().map(check).collect())
    };
    for_each_device(|device| {
        let types = INTEGERS.into_iter().filter(|ty| ty.is_on(device));
        run(device, &types.map(group).collect::<Vec<_>>());
    });
}

/// The value of a half that is not negative, with infinity as the next after the greatest.
fn half_value(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10), f64::from(bits & 0x3ff));
    (if exponent == 0 { fraction } else { fraction + 1024.0 }) * 2f64.powi(exponent.max(1) - 25)
}

#[test]
fn every_half_loads_and_every_gap_between_halves_rounds() {
    // For each half: itself, then a quarter, a half and three quarters of the way to the next.
    let between = |bits: u16, quarter: u16| {
        half_value(bits) + (half_value(bits + 1) - half_value(bits)) * f64::from(quarter) / 4.0
    };
    let places = || (0..0x7c00u16).flat_map(|bits| (0..4).map(move |quarter| (bits, quarter)));
    let cases: Vec<_> = places().flat_map(|(b, q)| [(b, q, 0u16), (b, q, 0x8000)]).collect();
    let signed =
        |&(b, q, sign): &(u16, u16, u16)| between(b, q) * if sign == 0 { 1.0 } else { -1.0 };
    let floats: Vec<f32> = cases.iter().map(|case| signed(case) as f32).collect();
    for_each_device(|device| {
        for ty in FLOATS.into_iter().filter(|ty| ty.is_on(device)).map(|ty| ty.name) {
            let source = format!(
                "kernel void halves(global float *x, global half *stored) {{
                    size_t i = get_global_id(0);
                    vstore_half_rte(({ty})x[i], 4 * i, stored);
                    vstore_half_rtz(({ty})x[i], 4 * i + 1, stored);
                    vstore_half_rtp(({ty})x[i], 4 * i + 2, stored);
                    vstore_half_rtn(({ty})x[i], 4 * i + 3, stored);
                    x[i] = vload_half(4 * i + 1, stored);
                }}"
            );
            let kernel = harness::build(device, source).unwrap().kernel("halves").unwrap();
            let x = Buffer::from_slice(device, &floats).unwrap();
            let stored = Buffer::<u16>::zeros(device, 4 * floats.len()).unwrap();
            kernel.launch(floats.len(), &[Arg::from(&x), Arg::untyped(&stored)]).unwrap();
            let (loaded, stored) = (x.to_vec().unwrap(), stored.to_vec().unwrap());
            for (index, &(bits, quarter, sign)) in cases.iter().enumerate() {
                let to_even = quarter == 3 || quarter == 2 && bits % 2 == 1;
                let outward = [to_even, false, quarter > 0 && sign == 0, quarter > 0 && sign != 0];
                let expected = outward.map(|step| sign | (bits + u16::from(step)));
                assert_eq!(stored[4 * index..][..4], expected, "{ty} {}", floats[index]);
                assert_eq!(loaded[index].to_bits(), (signed(&(bits, 0, sign)) as f32).to_bits());
            }
        }
    });
}
