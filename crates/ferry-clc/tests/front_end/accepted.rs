use ferry_ir::{Capabilities, IntrinsicSet};

use crate::{accept, compile, compile_for, modest_device, program};

const LANGUAGE: &str = include_str!("language.cl");

#[test]
fn the_whole_language_compiles_for_any_device() {
    let bare = IntrinsicSet::basic_and(|_, _| false);
    for device in [Capabilities::full(), Capabilities { intrinsics: bare, ..modest_device() }] {
        let compiled = compile_for(LANGUAGE, "-Werror", &device).unwrap_or_else(|e| panic!("{e}"));
        let names: Vec<_> = compiled.module.kernels.iter().map(|k| k.name.as_str()).collect();
        assert_eq!(names, ["fill", "aggregates", "vectors", "control"]);
        assert_eq!(compiled.module.kernels[1].required_local_size, Some([8, 2, 1]));
    }
}

#[test]
fn what_real_kernels_write_compiles_without_a_warning() {
    let cases = [
        "int half = n / 2, min = min(half, 1); *out = min;",
        "int x = x; typedef int T; { T T = x; *out = T; }",
        "float sqrt(float); *out = sqrt(*in);",
        "if (n) goto a; int x = 1; if (*out) goto b; a: *out = x; b: out[1] = x;",
        "int x = n; if (x) { *out = 1; goto end; } end: *out = x;",
        "switch (n) { case 0: ; int x = 1; case 1: *out = x; }",
        "switch (n) default: *out = 1;",
        "for (;;) { if (n) return; } *out = 1;",
        "if (1) return; int x = n; *out = x;",
        "*out = ({ if (n) return; 1; }) + n;",
        "static const int t[] = {1, 2}; *out = t[n];",
        "const int size = 2 * 2; float a[size]; a[n] = 1; *out = a[0];",
        "typeof(*out)* p = out; *p = ((typeof((int2)0))(1, n)).y;",
        "global int* p = n ? out : 0; if (p != NULL && !(0 == p)) *p = 1;",
        "float4 v = {0}; int i = {n}; *out = v.a + i;",
        "volatile float t = *in; *out = t;",
        "long long unsigned int x = 1ull << 40; *out = x >> n;",
        "__kernel_exec(64, float4) void k(void) {} ;",
        "int rotate(int a) { return a; } kernel void k(global int* o) { *o = rotate(rotate(1), 2); }",
        "int never(void); int unused(void) { return never(); } kernel void k() {}",
        "int f(int x) { switch (x) { case 0: return 1; default: return 2; } } \
         kernel void k(global int* o) { *o = f(*o); }",
    ];
    for case in cases {
        assert_eq!(accept(&program(case)).warnings, [""; 0], "{case}");
    }
}

#[test]
fn a_device_without_doubles_or_longs_reads_literals_as_32_bits() {
    let source = program(
        "_Static_assert(sizeof(0.5) == 4 && sizeof(M_PI) == 4 && sizeof(size_t) == 4, \"\");
         *out = *in * 0.5 > -2147483648;",
    );
    assert!(compile_for(&source, "-Werror", &modest_device()).is_ok());
    assert!(compile(&source).is_err());
}

/// Whatever is done to a program, it is refused or gives valid IR.
#[test]
fn damaged_programs_never_panic() {
    let code = &LANGUAGE[LANGUAGE.find("typedef").unwrap()..];
    let is_edge = |c: char| !c.is_alphanumeric() && c != '_';
    let pieces: Vec<_> = code.split_inclusive(is_edge).collect();
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut random = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut accepted = 0;
    for _ in 0..400 {
        let mut damaged = pieces.clone();
        let (at, donor) = (random(pieces.len()), pieces[random(pieces.len())]);
        // Keeping the punctuation after the word gets most changes past the parser.
        let word = donor.trim_end_matches(is_edge);
        let changed = word.to_owned() + pieces[at].trim_start_matches(|c| !is_edge(c));
        damaged[at] = if random(4) == 0 { donor } else { &changed };
        let source = format!("#define MAX max\n{}", damaged.concat());
        accepted += usize::from(compile(&source).is_ok());
    }
    assert!((20..380).contains(&accepted), "{accepted}");
}
