//! The prover against random index arithmetic: a buffer that is one element short is always caught.
//! It is the same for every device, so this runs on `cpu`, whose builds are quick.

use ferry::{Buffer, BuildOptions, Device, ErrorKind, Grid, Program, args};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// `touch` writes an element, or with MEASURE, widens the range of indices in `a[0]` and `a[1]`.
const PRELUDE: &str = "
    #ifdef MEASURE
    #define touch(at) atomic_min(a, (int)(at)), atomic_max(a + 1, (int)(at))
    #else
    #define touch(at) a[(int)(at)] = 1
    #endif";

fn expression() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        3 => select(&["x", "lane", "n", "i", "j", "v"][..]).prop_map(str::to_owned),
        1 => (0..20).prop_map(|number: i32| number.to_string()),
    ];
    leaf.prop_recursive(2, 6, 2, |inner| {
        let forms = [
            "(A + B)",
            "(A + B)",
            "(A - B)",
            "(A * (B & 7))",
            "(A / B)",
            "(A % B)",
            "(A & B)",
            "(A | B)",
            "(A >> (B & 3))",
            "min(A, B)",
            "max(A, B)",
            "(int)(uchar)(A - B)",
            "(A < B ? A : 3)",
            "(int)((uint)A % 37u)",
        ];
        (select(forms.to_vec()), inner.clone(), inner)
            .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

fn condition() -> impl Strategy<Value = String> {
    let comparison = || {
        (expression(), select(&["<", "<=", ">", ">=", "==", "!="][..]), expression())
            .prop_map(|(a, op, b)| format!("{a} {op} {b}"))
    };
    (comparison(), select(&["", "&&", "||"][..]), comparison())
        .prop_map(|(a, op, b)| if op.is_empty() { a } else { format!("{a} {op} {b}") })
}

fn statements() -> impl Strategy<Value = String> {
    let simple = prop_oneof![
        expression().prop_map(|at| format!("touch({at});")),
        expression().prop_map(|value| format!("v = {value} % 50;")),
        condition().prop_map(|test| format!("flag = {test};")),
        (condition(), select(&["break", "continue", "return"][..]))
            .prop_map(|(test, jump)| format!("if ({test}) {jump};")),
    ];
    let statement = simple.prop_recursive(2, 6, 2, |inner| {
        (prop_oneof![3 => condition(), 1 => Just("flag".to_owned())], inner.clone(), inner)
            .prop_map(|(test, accept, reject)| {
                format!("if ({test}) {{ {accept} }} else {{ {reject} }}")
            })
    });
    prop::collection::vec(statement, 0..4).prop_map(|list| list.join("\n"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(crate::harness::seed()),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_needed_check_is_dropped(
        body in statements(),
        last in expression(),
        n in 1..12,
        step in 1..4,
    ) {
        let source = format!(
            "{PRELUDE}
            kernel void k(global int *a, int n) {{
                int x = get_global_id(0), lane = get_local_id(0), v = 1;
                bool flag = false;
                for (int i = 0; i < n; i += {step})
                    for (int j = i; j >= 0; j--) {{ {body} touch({last}); }}
            }}"
        );
        let device = Device::by_id("cpu").unwrap();
        let run = |options: &BuildOptions, a: &Buffer<i32>| {
            let kernel = Program::build_with(&device, &source, options)?.kernel("k")?;
            kernel.launch(Grid::new(30).local(8), args![a, n])?.wait()
        };
        let range = Buffer::from_slice(&device, &[0, -1]).unwrap();
        run(&BuildOptions::new().define("MEASURE", 1), &range).unwrap();
        let [least, greatest] = range.to_vec().unwrap()[..] else { unreachable!() };
        for length in [greatest + 1, greatest.max(0)] {
            let outcome = run(&BuildOptions::new(), &Buffer::zeros(&device, length as usize).unwrap());
            let expected = (least < 0 || length <= greatest).then_some(ErrorKind::Fault);
            prop_assert_eq!(outcome.err().map(|error| error.kind()), expected, "{}", source);
        }
    }
}

/// Some of these launches are proved, some are remembered, and some are too short to be worth it.
#[test]
fn a_proof_serves_only_launches_like_its_own() {
    let source = "kernel void k(global int *a, int n) {
        for (int i = 0; i < 2; i++) for (int j = 0; j < n; j++) a[get_global_id(0) + j] = i;
    }";
    let device = Device::by_id("cpu").unwrap();
    let kernel = Program::build(&device, source).unwrap().kernel("k").unwrap();
    let a = Buffer::<i32>::zeros(&device, 40).unwrap();
    for n in [1, 2, 10, 1, 10, 9, 10].into_iter().chain((1..14).cycle().take(40)) {
        let outcome = kernel.launch(32, args![&a, n]).and_then(|event| event.wait());
        assert_eq!(outcome.err().map(|e| e.kind()), (n > 9).then_some(ErrorKind::Fault), "{n}");
    }
}
