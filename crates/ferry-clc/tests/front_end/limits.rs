use ferry_clc::{NoIncludes, Options};
use ferry_ir::Capabilities;

use crate::program;

/// Compiles from a thread with a small stack, and gives the error if there is one.
fn refusal(text: &str) -> Option<String> {
    let source = program(text);
    let (options, device) = (Options::default(), Capabilities::full());
    let work = move || ferry_clc::compile("test.cl", &source, &options, &device, &NoIncludes);
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap();
    thread.join().unwrap().err().map(|failure| failure.to_string())
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{};", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let shapes = [
        ("(", "n", ")"),
        ("{", "", "}"),
        ("- ", "n", ""),
        ("(int)", "n", ""),
        ("n = ", "n", ""),
        ("*out ? n : ", "n", ""),
        ("out[", "n", "]"),
        ("max(n, ", "n", ")"),
        ("if (n) ", "", ""),
        ("for (; n;) ", "", ""),
        ("({", "n", ";})"),
        ("typeof(", "int", ")"),
    ];
    for (open, middle, close) in shapes {
        assert_eq!(refusal(&nest(open, middle, close, 250)), None, "{open}");
        let text = refusal(&nest(open, middle, close, 3000)).unwrap();
        assert!(text.contains("limit of 256 levels"), "{open}\n{text}");
    }
}

#[test]
fn chains_work_up_to_the_limit_and_are_refused_past_it() {
    for link in [" + n", " < 1.0f", " && *out", " * 2"] {
        for start in ["*out = n", "const int x = 1"] {
            assert_eq!(refusal(&format!("{start}{};", link.repeat(4000))), None, "{link}");
        }
        assert!(refusal(&format!("n{};", link.repeat(5000))).unwrap().contains("limit of 4096"));
    }
    assert_eq!(refusal(&format!("*out = ((int2)n + n){}.x;", ".yx".repeat(4000))), None);
    assert_eq!(refusal(&("if (n == *out) *out = 1; else ".repeat(3000) + ";")), None);
}

#[test]
fn sizes_and_depths_are_refused_by_name() {
    let numbered = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let cases = [
        ("float a[1 << 20][1 << 20];".to_owned(), "limit of 2 GiB"),
        ("int a[] = { [0xfffffffffffffffe] = 1 };".to_owned(), "limit of 2 GiB"),
        ("float a[1 << 28]; a[n] = 1;".to_owned(), "limit of 16 MiB"),
        ("constant char a[1 << 30] = { 1 };".to_owned(), "limit of 64 MiB"),
        (format!("int {}p;", "*".repeat(200)), "limit of 128 levels"),
        (numbered(600, |i| format!("l{i}:;")), "limit of 512 labels"),
        (
            "kernel void f0() {}".to_owned()
                + &numbered(300, |i| format!("void f{}() {{ f{i}(); }}", i + 1)),
            "limit of 256 levels",
        ),
    ];
    for (case, wanted) in cases {
        let text = refusal(&case).unwrap();
        assert!(text.contains(wanted), "{text}");
    }
}

#[test]
fn copying_a_struct_of_many_fields_takes_little_code() {
    let levels: String =
        (0..20).map(|i| format!("typedef struct {{ s{i} a, b; }} s{};", i + 1)).collect();
    let source = format!("typedef int s0; {levels} kernel void k(global s20* p) {{ *p = p[1]; }}");
    let module = crate::accept(&source).module;
    assert!(module.functions[module.kernels[0].function].values.len() < 50);
}
