use ferry_ir::{Capabilities, Function, Op, Scalar, Statement, Unroll, walk};

use crate::{accept, compile_for, program};

fn kernel(text: &str) -> Function {
    let module = accept(&program(text)).module;
    module.functions[module.kernels[0].function].clone()
}

fn statements(function: &Function, is_wanted: impl Fn(&Statement) -> bool) -> usize {
    let mut count = 0;
    walk(&function.body, &mut |statement| count += usize::from(is_wanted(statement)));
    count
}

fn operations(function: &Function, is_wanted: impl Fn(&Op) -> bool) -> usize {
    statements(function, |s| matches!(s, Statement::Let(v) if is_wanted(&function.values[*v].op)))
}

#[test]
fn a_plain_loop_has_no_conversions_blocks_or_objects() {
    let function = kernel("for (int i = 0; i < n && !(i > 9); i++) out[2 * i + 1] += i;");
    assert_eq!(operations(&function, |op| matches!(op, Op::Convert(_))), 0);
    assert_eq!(statements(&function, |s| matches!(s, Statement::Block { .. })), 0);
    assert_eq!(statements(&function, |s| matches!(s, Statement::If { .. })), 1);
    assert_eq!((function.variables.len(), function.objects.len()), (1, 0));
}

#[test]
fn only_cheap_arms_are_computed_when_they_are_not_chosen() {
    let selects = |text| operations(&kernel(text), |op| matches!(op, Op::Select(..)));
    assert_eq!(selects("*out = n > 0 ? n : -n;"), 1);
    assert_eq!(selects("*out = n > 0 ? out[n] : 0;"), 0);
    assert_eq!(selects("*out = n > 0 ? n++ : 0;"), 0);
}

#[test]
fn writing_some_lanes_in_memory_leaves_the_others_alone() {
    let function = kernel("kernel void k(global int4* v) { v->xw = 1; }");
    assert_eq!(operations(&function, |op| matches!(op, Op::Load { .. })), 0);
    assert_eq!(statements(&function, |s| matches!(s, Statement::Store { .. })), 2);
}

#[test]
fn a_packed_member_moves_as_bytes() {
    let function = kernel(
        "struct __attribute__((packed)) s { char c; float f; };
         kernel void k(global struct s* p) { p->f += 1; }",
    );
    let loads = function.values.iter().filter(|(_, value)| matches!(value.op, Op::Load { .. }));
    assert_eq!(loads.map(|(_, value)| value.ty).collect::<Vec<_>>(), [Scalar::U8.id(); 4]);
}

#[test]
fn an_access_has_the_line_where_its_macro_was_used() {
    let function = kernel("#define SET(i) out[i] = 1\nSET(\nn);");
    let is_on_line = |s: &_| matches!(s, Statement::Store { location, .. } if location.line == 3);
    assert_eq!(statements(&function, is_on_line), 1);
    assert!(function.values.iter().all(|(_, value)| value.location.is_known()));
}

#[test]
fn pragmas_and_options_reach_the_module() {
    let function = kernel("#define N 2\n#pragma unroll (N * 4)\nwhile (n--) *out += 1;");
    let is_unrolled = |s: &_| matches!(s, Statement::Loop { unroll: Unroll::Times(8), .. });
    assert_eq!(statements(&function, is_unrolled), 1);

    assert!(accept("").module.math.contract);
    assert!(!accept("#pragma OPENCL FP_CONTRACT OFF").module.math.contract);
    let source = "_Static_assert(__FAST_RELAXED_MATH__ && sizeof(1.0) == SIZE, \"\");";
    let flags = "-cl-fast-relaxed-math -cl-single-precision-constant -D SIZE=4";
    assert!(compile_for(source, flags, &Capabilities::full()).unwrap().module.math.relaxed);
}

#[test]
fn parameters_are_described_as_the_user_knows_them() {
    let describe = |body: &str| {
        let source = format!(
            "typedef struct {{ int a; }} item; typedef float3 point;
             kernel void k(global const item* a, constant half* b, global void* c, point d) {{ {body} }}"
        );
        let parameters = accept(&source).module.kernels.remove(0).parameters;
        parameters.into_iter().map(|p| (p.type_name, p.read_only)).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    assert_eq!(describe("").0, ["item", "half", "void", "float3"]);
    assert_eq!(describe("").1, [true, true, false, false]);
    for escape in
        ["*(global int*)a = 1;", "*(global int*)(size_t)a = 1;", "**(global int**)&a = 1;"]
    {
        assert_eq!(describe(escape).1, [false, true, false, false], "{escape}");
    }
}
