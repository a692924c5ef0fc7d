use ferry_ir::Capabilities;

use crate::{accept, compile, compile_for, modest_device, program};

const ERRORS: &[(&str, &str)] = &[
    ("int x = 1\nint y;", "expected `;` after this"),
    ("if (n) { *out = 1;", "to close this bracket"),
    ("flaot x;", "unknown type name `flaot`"),
    ("__shared__ float tile[4];", "in OpenCL C this is `local`"),
    ("\n#include <math.h>\n", "need no header"),
    ("*out = n ** 2;", "use `pow(x, y)`"),
    ("int local = 1;", "`local` is a keyword"),
    ("*out = 1f;", "as in `1.0f`"),
    ("*out = 09;", "octal"),
    ("*out = float(n);", "as in `(float)(...)`"),
    ("int a??(2??);", "trigraphs"),
    ("short char c;", "do not make a type"),
    ("struct { int a : 3; } s;", "no bit-fields"),
    ("asm volatile(\"\");", "inline assembly"),
    ("int count; *out = cuont;", "did you mean `count`?"),
    ("*out = sqrtf(1);", "in OpenCL C this is `sqrt`"),
    ("int n;", "`n` is already declared"),
    ("float a[n];", "an array's length must be known when"),
    ("float a[-1];", "at least 1, not -1"),
    ("float a[];", "needs a length"),
    ("int (*f)(int);", "no function pointers"),
    ("struct s x;", "`struct s` is not defined yet"),
    ("struct { int size; } s; s.sise = 1;", "did you mean `size`?"),
    ("struct { int a; } s, *p = &s; p.a = 1;", "write `->a`"),
    ("int* p = out;", "`global int*` points to global memory, but `int*` points to private"),
    ("local int* p = (local int*)out;", "cannot change its address space"),
    ("n = out;", "write `p[i]` or `*p`"),
    ("global int g;", "cannot be `global`"),
    ("local int l = 0;", "cannot have an initialiser"),
    ("constant int c = n;", "must be known when the kernel is compiled"),
    ("constant int c = 1; c = 2;", "`constant` memory cannot be written"),
    ("in[0] = 1;", "this is `const`"),
    ("n + 1 = 2;", "cannot be assigned to"),
    ("int a[2], b[2]; a = b;", "copy it in a loop"),
    ("out[*in] = 1;", "an index must be an integer, not `float`"),
    ("*out = *in % 2;", "use `fmod(x, y)`"),
    ("float4 v; int4 i = (int4)v;", "use `convert_int4(...)`"),
    ("float4 v; float2 w; v + w;", "cannot combine `float4` and `float2`"),
    ("int4 v; v * 0.5f;", "cast it with `(int)`"),
    ("float4 v = (float4)(1, 2, 3);", "has 4 elements, not 3"),
    ("float2 v; v.z = 1;", "its elements are x, y"),
    ("float2 v; v.xx = 1;", "names an element twice"),
    ("float2 v; float* p = &v.x;", "has no address"),
    ("int2 v; if (v) return;", "use `any(...)`"),
    ("int2 v; n << v;", "cannot be shifted by"),
    ("int a[2] = { [2] = 1 };", "`int[2]` has no element 2"),
    ("break;", "not inside a loop"),
    ("switch (n) { case 1: case 1: ; }", "already has this case"),
    ("switch (n) { case 1: if (n) { case 2: ; } }", "directly inside a `switch`"),
    ("switch (*in) {}", "needs an integer"),
    ("again: goto again;", "can only jump forward"),
    ("goto inside; { inside: ; }", "cannot jump into a block"),
    ("goto nowhere;", "there is no label `nowhere`"),
    ("return 1;", "returns no value"),
    ("half h;", "`half` values and arithmetic are not supported"),
    ("*out = *(global half*)in;", "vload_half"),
    ("kernel void k(read_only image2d_t i) {}", "images (`image2d_t`) are not supported"),
    ("constant sampler_t s = 0; kernel void k() {}", "samplers (`sampler_t`)"),
    ("kernel int k() {}", "must return `void`"),
    ("kernel void k(float* p) {}", "as in `global float* a`"),
    ("kernel void k(global int n) {}", "cannot itself be `global`"),
    ("kernel void k(bool b) {}", "cannot be a `bool`"),
    ("struct s { global int* p; }; kernel void k(struct s a) {}", "holds a pointer"),
    ("int total; kernel void k() {}", "must be `constant`"),
    ("void f() { local int l; } kernel void k() {}", "must be declared in a kernel"),
    ("void f(int a) {} kernel void k() { f(); }", "takes 1 argument, but is given 0"),
    ("kernel void k() { f(); } void f() {}", "called before it is declared"),
    ("void f(); kernel void k() { f(); }", "its body is nowhere"),
    ("void f(int); void f(float); kernel void k() {}", "declared before with other types"),
    ("kernel void k() {} kernel void k() {}", "already defined"),
    ("void g(); void f() { g(); } void g() { f(); } kernel void k() {}", "no recursion"),
];

const WARNINGS: &[(&str, &str)] = &[
    ("global float* p = out;", "changes the type that it points to"),
    ("global float* p = in;", "drops its `const`"),
    ("*out = out == in;", "point to different types"),
    ("int a[1] = { 1, 2, 3 };", "is more than `int[1]` holds"),
    ("char a[1] = \"abc\";", "cut short"),
    ("int a[2]; a[3] = 1;", "has no element 3"),
    ("*out = n / 0;", "divides by zero"),
    ("const x = 1;", "so it is an `int`"),
    ("int x __attribute__((shiny(1, int)));", "unknown attribute `shiny`"),
    ("#pragma unroll\n*out = 1;", "a loop must follow"),
    ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable", "`cl_khr_fp16` is not available"),
    ("int f(int a) { if (a) return 1; } kernel void k() { f(1); }", "without returning a value"),
];

#[test]
fn each_mistake_has_its_message() {
    for (case, wanted) in ERRORS {
        let Err(failure) = compile(&program(case)) else { panic!("accepted: {case}") };
        let text = failure.to_string();
        assert!(text.contains(wanted) && text.contains("test.cl:"), "{case}\n{text}");
        assert!(!failure.missing_capability(), "{case}");
    }
}

#[test]
fn warnings_obey_the_build_options() {
    let device = Capabilities::full();
    for (case, wanted) in WARNINGS {
        let source = program(case);
        let warnings = accept(&source).warnings;
        assert!(matches!(&warnings[..], [only] if only.contains(wanted)), "{case}\n{warnings:?}");
        assert_eq!(compile_for(&source, "-w", &device).unwrap().warnings, [""; 0]);
        let text = compile_for(&source, "-Werror", &device).unwrap_err().to_string();
        assert!(text.starts_with("error") && text.contains(wanted), "{text}");
    }
}

#[test]
fn what_a_device_lacks_is_an_error_at_its_line() {
    let cases = ["double x;", "ulong2 x;", "unsigned long x;", "n = 5000000000;", "n = DBL_MAX;"];
    for case in cases {
        let failure = compile_for(&program(case), "", &modest_device()).unwrap_err();
        assert!(
            failure.missing_capability() && failure.to_string().contains("test.cl:2:"),
            "{case}"
        );
    }
}

#[test]
fn each_function_reports_its_own_error() {
    let source = "void f() { double x; }\nkernel void k() { y = 1; }";
    let failure = compile_for(source, "", &modest_device()).unwrap_err();
    let text = failure.to_string();
    assert!(text.contains("test.cl:1:12") && text.contains("test.cl:2:19"), "{text}");
    assert!(!failure.missing_capability());
}
