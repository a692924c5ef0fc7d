//! Every operation, conversion and kind of access, for every type, on numbers at the edges.

use ferry_codegen::cranelift::Host;

use crate::rig::{Launch, Rig};

const INTEGERS: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const FLOATS: [&str; 2] = ["float", "double"];
const FOR_ALL: &str = "a + b; a - b; a * b; a / b; -a; a * 8; a / 4; a / 7; a + (T)n; (T)n / a; \
    min(a, b); max(a, b); a < b ? a : c; n > 2 ? a : b";
const TESTS: &str = "a == b; a != b; a < b; a <= b; a > b; a >= b; !a; (a < b) == (b < c)";
const FOR_INTEGERS: &str = "a % b; a % 16; a % 7; a & b; a | b; a ^ b; ~a; a << b; a >> b; a << n; \
    a >> n; a >> 5; clz(a); popcount(a); mul_hi(a, b); rotate(a, b); add_sat(a, b)";
const FOR_FLOATS: &str = "fabs(a); ceil(a); floor(a); rint(a); trunc(a); sqrt(a); rsqrt(a); \
    fma(a, b, c); clamp(a, (T)-1, (T)1)";
/// These depend on whether the processor fuses, or are long.
const FUNCTIONS: &str = "mad(a, b, c); exp(a); log(a); sin(a); fmod(a, b); pow(a, b)";
const NATIVE: &str =
    "native_sin(a); native_tan(a); native_exp(a); native_log(a); native_powr(a, b)";

/// Each number's bits, of which a narrower type takes the low ones.
fn edges(ty: &str) -> Vec<u64> {
    let floats = [0.0, -0.0, 0.5, -1.5, 2.5, 255.9, -129.0, 7e4, 3e9, -3e9, 1e19, 1e-40, 1e300];
    let floats = floats.into_iter().chain([f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
    let ends = [7, 15, 31, 63].into_iter().flat_map(|bit| [1 << bit, (1 << bit) - 1]);
    match ty {
        "float" => floats.map(|x| (x as f32).to_bits().into()).collect(),
        "double" => floats.map(f64::to_bits).collect(),
        _ => ends.chain([0, 1, 33, 256, !0, !6, 0x1000_0001, 0x9e37_79b9_7f4a_7c15]).collect(),
    }
}

fn bits(ty: &str, expression: &str) -> String {
    let convert = if FLOATS.contains(&ty) { format!("{ty}_bits") } else { format!("({ty})") };
    format!("out[row++ * ITEMS + ID] = {convert}({expression});\n")
}

fn start(ty: &str, whole: &str) -> String {
    format!(
        "typedef {whole} T;
        {ty} edge(global const ulong *in, size_t i) {{ return *(global const {ty} *)(in + i % 16); }}
        KERNEL {{ int row = 0;"
    )
}

#[test]
fn gangs_compute_as_single_items_do() {
    for ty in INTEGERS.into_iter().chain(FLOATS) {
        let lists = match ty {
            "float" => vec![FOR_ALL, FOR_FLOATS, FUNCTIONS, NATIVE],
            "double" => vec![FOR_ALL, FOR_FLOATS, FUNCTIONS],
            _ => vec![FOR_ALL, FOR_INTEGERS],
        };
        let mut source = start(ty, ty);
        source += "T a = edge(in, ID), b = edge(in, ID / 16), c = edge(in, ID * 3 + 1);\n";
        source.extend(lists.iter().flat_map(|list| list.split(';')).map(|line| bits(ty, line)));
        source.extend(TESTS.split(';').map(|test| bits("int", test)));
        for to in INTEGERS.into_iter().chain(FLOATS) {
            source.extend([bits(to, "a"), bits(to, "a < b")]);
        }
        Rig::new(&(source + "}"), false).compare(&Launch::new([16, 8], &edges(ty)));
    }
}

#[test]
fn gangs_move_every_type_in_every_pattern() {
    let table: Vec<u64> = (1..4000u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
    let types = "char uchar short ushort int float long double uchar4 short8 int2 float3 uint4 \
        float8 double2 long3";
    for (ty, local) in types.split(' ').zip([16, 8, 20, 13].into_iter().cycle()) {
        let mut source = format!("KERNEL {{ global const {ty} *from = (global const {ty} *)in;\n");
        let patterns =
            [("ID", "ID"), ("3 * ID", "ITEMS - ID"), ("n", "ID ^ 1"), ("ID % 7", "2 * ID")];
        for (row, (from, to)) in patterns.into_iter().cycle().take(8).enumerate() {
            let mask = if row < 4 { "" } else { "if (ID % 19 > 1)" };
            let place = format!("((global {ty} *)out)[{row} * 3 * ITEMS + ({to})]");
            source += &match ty {
                // The padding may differ, so it is cleared.
                "float3" | "long3" => {
                    let padding = format!("((global {} *)&{place})[3]", ty.trim_end_matches('3'));
                    format!("{mask} {{ {place} = from[{from}]; {padding} = 0; }}\n")
                }
                _ => format!("{mask} {place} = from[{from}];\n"),
            };
        }
        if INTEGERS.contains(&ty) {
            source += "out[200 * ITEMS + ID] = from[ID];";
        }
        Rig::new(&(source + "}"), false).compare(&Launch::new([local, 2], &table));
    }
}

/// The oldest x86-64 gets no SIMD code.
#[test]
fn vectors_in_simd_registers_compute_as_their_scalars_do() {
    for (ty, count) in [("float", 4), ("double", 2), ("int", 4), ("uint", 4), ("long", 2)] {
        let whole = format!("{ty}{count}");
        let own = if FLOATS.contains(&ty) { FOR_FLOATS } else { FOR_INTEGERS };
        let vector = |first: &str| {
            let lanes: Vec<_> =
                (0..count).map(|lane| format!("edge(in, {first} + {lane})")).collect();
            format!("(T)({})", lanes.join(", "))
        };
        let [a, b, c] = ["ID", "ID / 16", "ID * 3"].map(vector);
        let mut source = start(ty, &whole) + &format!("T a = {a}, b = {b}, c = {c}, r;\n");
        let swapped =
            format!("shuffle(a, (u{}{count})(1)) + b", if count == 2 { "long" } else { "int" });
        let lines = [FOR_ALL, own, &swapped].into_iter().flat_map(|list| list.split(';'));
        for line in lines {
            // The loop keeps the result in a variable, and so in registers.
            source += &format!("r = c; for (int i = 2; i < n; i++) r = {line};\n");
            source.extend((0..count).map(|lane| bits(ty, &format!("r.s{lane}"))));
        }
        source += "}";
        let (table, rig) = (edges(ty), Rig::new(&source, false));
        let (plain, launch) = (
            Rig::on(Host::with_extensions(false).unwrap(), &source, false),
            Launch::new([16, 8], &table),
        );
        let expected = plain.run(&plain.single, &launch).unwrap();
        rig.assert_same(&launch, &expected, rig.run(&rig.single, &launch).unwrap());
    }
}
