//! What the shader targets refuse, and the shape of what they generate. No device is needed.

use ferry::{Backend, BuildOptions, ErrorKind, Source, check};

const ALL: &[Backend] = &[Backend::Vulkan, Backend::Metal, Backend::Dx12];

#[track_caller]
fn assert_refused(targets: &[Backend], source: &str, line: u32, words: &str) {
    for &target in targets {
        let Err(error) = check(target, Source::new("k.cl", source), &BuildOptions::new()) else {
            panic!("{target} takes it");
        };
        let message = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{target}: {message}");
        let says_where = message.contains(&format!("k.cl:{line}:"));
        assert!(says_where && message.contains(words), "{target}: {message}");
    }
}

fn wgsl(source: &str) -> String {
    check(Backend::Vulkan, source, &BuildOptions::new()).unwrap().code
}

#[test]
fn a_pointer_from_global_memory_is_refused_where_it_is_followed() {
    let source = "typedef struct { global int *data; } Table;
        kernel void k(global Table *t, global int *out) {
            Table copy = t[0];
            out[0] = copy.data[1];
        }";
    assert_refused(ALL, source, 4, "loaded from global memory");
}

#[test]
fn a_pointer_made_from_a_number_is_refused() {
    let source = "kernel void k(global int *x, ulong at) {\n *(global int *)at = x[0];\n }";
    assert_refused(ALL, source, 2, "made from a number");
}

#[test]
fn too_much_memory_is_refused_at_its_declaration() {
    for (space, words) in [("local", "bytes of local memory"), ("private", "of private memory")] {
        let source = format!(
            "kernel void k(global int *x) {{
                {space} int huge[100000];
                huge[x[0]] = 1;
                x[0] = huge[x[1]];
            }}"
        );
        assert_refused(ALL, &source, 2, words);
    }
}

#[test]
fn too_many_buffers_are_refused_at_the_first_one_too_many() {
    let parameters = Vec::from_iter((0..40).map(|i| format!("global int *b{i}"))).join(", ");
    let stores = String::from_iter((0..40).map(|i| format!("*b{i} = 1;\n")));
    let source = format!("kernel void k({parameters}) {{\n{stores}}}");
    assert_refused(&[Backend::Metal], &source, 30, "more than 28 buffers");
}

#[test]
fn huge_arguments_are_refused() {
    let source = "typedef struct { int x[100000]; } Huge;
        kernel void k(Huge huge, global int *out) { *out = huge.x[*out]; }";
    assert_refused(ALL, source, 2, "pass a buffer instead");
}

#[test]
fn doubles_are_refused_where_there_are_none() {
    let source = "kernel void k(global float *x) {\n double y = *x;\n *x = y * y;\n }";
    assert_refused(&[Backend::Metal, Backend::Dx12], source, 2, "double");
}

#[test]
fn metal_refuses_a_fence_that_only_some_items_reach() {
    let source = "kernel void k(global int *x) {
            if (x[0])
                mem_fence(CLK_GLOBAL_MEM_FENCE);
        }";
    assert_refused(&[Backend::Metal], source, 3, "no memory fence");
}

#[test]
fn a_buffer_used_at_one_type_is_an_array_of_it() {
    let code = wgsl(
        "kernel void k(global const float3 *p, global float *y, global int *n, global uchar *b) {
            size_t i = get_global_id(0);
            y[i] += p[i].x * p[i].y + length(p[i]);
            b[i] = atomic_min(n, 1);
        }",
    );
    for declaration in [
        "var<storage> p: array<vec4<f32>>",
        "var<storage, read_write> y: array<f32>",
        "var<storage, read_write> n: array<atomic<i32>>",
        "var<storage, read_write> b: array<atomic<u32>>",
    ] {
        assert!(code.contains(declaration), "no `{declaration}` in\n{code}");
    }
}

#[test]
fn continue_and_early_return_cost_no_flags() {
    let code = wgsl(
        "int sign_of(int x) { if (x < 0) return -1; if (x > 0) return 1; return 0; }
        kernel void k(global int *x, int n) {
            for (int i = 0; i < n; i++) {
                if (x[i] == 7) continue;
                if (x[i] == 8) break;
                x[i] = sign_of(x[i]);
            }
        }",
    );
    assert!(!code.contains("leaving") && !code.contains("switch"), "{code}");
}
