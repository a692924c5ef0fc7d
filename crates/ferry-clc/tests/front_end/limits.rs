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
fn loops_nest_up_to_their_own_limit() {
    assert_eq!(refusal(&nest("for (; n;) ", "", "", 128)), None);
}

#[test]
fn a_run_of_conditionals_is_no_nesting() {
    let settings = "#if 1\n#define SETTING\n#elif 0\n#endif\n".repeat(3000);
    assert_eq!(refusal(&settings), None);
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
        ("constant char a[1 << 30] = { 1 };".to_owned(), "limit of 16 MiB"),
        (format!("int {}p;", "*".repeat(200)), "limit of 128 levels"),
        (format!("int {};", "a".repeat(256)), "name length limit of 255 bytes"),
        (nest("for (; n;) ", "", "", 129), "nests loops past the limit of 128 levels"),
        (nest("for (; n;) ", "", "", 3000), "limit of 256 levels"),
        (
            format!("switch (n) {{ {}; }}", numbered(16_001, |i| format!("case {i}:"))),
            "16000 cases",
        ),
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

#[test]
fn few_tokens_that_stand_for_many_operations_are_refused() {
    let fields: Vec<_> = (0..250).map(|i| format!("f{i}")).collect();
    let declarations = format!("struct S {{ int {}; }} a, b; float16 v = *in;", fields.join(","));
    for (statement, count) in [("a = b;", 2000), ("v = smoothstep(v, v, v);", 10_000)] {
        let text = refusal(&(declarations.clone() + &statement.repeat(count))).unwrap();
        assert!(text.contains("limit of 1000000 operations"), "{text}");
    }
}

#[test]
fn a_device_without_longs_has_no_doubles() {
    let device = Capabilities { longs: false, ..Capabilities::full() };
    let source = program("#ifdef cl_khr_fp64\n#error has doubles\n#endif\n*out = *in * 0.5;");
    assert!(crate::compile_for(&source, "", &device).is_ok());
    let failure = crate::compile_for(&program("double d = n;"), "", &device).unwrap_err();
    assert!(failure.missing_capability() && failure.to_string().contains("double"));
}
