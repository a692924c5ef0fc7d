//! What a score may take and do.

use ferry::search::{Goal, Score, Search, Space};
use ferry::{BuildOptions, Scalar, ScalarType};

use super::{found, run, sample, search};
use crate::harness::for_each_device;

#[test]
fn a_score_tells_its_types() {
    let score = Score::build(
        "typedef double T; T score(const uint d[3], constant int2 *t, float x) { return x; }",
    )
    .unwrap();
    let parameters: Vec<_> = score.parameters().iter().map(ToString::to_string).collect();
    assert_eq!(parameters, ["int2 *t", "float x"]);
    assert!(score.takes_digits() && score.result_type() == ScalarType::F64);
}

#[test]
fn arguments_of_every_kind_reach_the_score() {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Pair(i32, f32);
    // SAFETY: two numbers of one size have no padding.
    unsafe impl ferry::Element for Pair {}

    let source = "typedef struct { int a; float b; } Pair;
        float score(ulong i, float x, int3 v, Pair p, constant Pair *ps, global uchar *bytes, global int *none) {
            return x + v.z + p.b + ps[i].a + bytes[i];
        }";
    let search = search(source, Space::range(0..2), Goal::Max).arg("x", 1).unwrap();
    let search = search.arg("v", [0, 0, 20]).unwrap().arg("p", &Pair(0, 0.5)).unwrap();
    let search = search.buffer("ps", &[Pair(300, 0.0), Pair(400, 0.0)]).unwrap();
    let search = search.bytes("bytes", vec![0, 3]).unwrap().buffer::<i32>("none", &[]).unwrap();
    for_each_device(|device| {
        assert_eq!(found(&run(device, search.clone())), [(1, 424.5f32.into())])
    });
}

#[test]
fn the_users_names_and_macros_are_their_own() {
    let source = "#define ROW oops
        #define j )
        #define barrier 5
        typedef float Job;
        constant int MAX = 3, scores = 4;
        int min(int a, int b) { return a + b; }
        int deposit(void) { return 1; }
        int get_local_id(int x) { return 0; }
        kernel void other(global int *out) { out[get_global_id(0)] = 1; }
        int score(ulong index, int T, int job, int score, int given1) {
            return min((int)index, MAX + scores) + deposit() + barrier + T + job + score + given1 + GROUP;
        } // no line end";
    let options =
        BuildOptions::new().define("GROUP", 1000).define("lane", "(").flags("-Werror").unwrap();
    let score = Score::build_with(source, &options).unwrap();
    let bind =
        |search: Search, parameter: &ferry::Parameter| search.arg(parameter.name(), 100).unwrap();
    for_each_device(|device| {
        for (goal, value) in
            sample(device, 2, [(Goal::Max, Scalar::I32(1415)), (Goal::Sum, Scalar::I64(4242))])
        {
            let search = Search::new(&score, Space::range(0..3).unwrap(), goal);
            assert_eq!(
                run(device, score.parameters().iter().fold(search, bind)).value,
                Some(value)
            );
        }
    });
}

#[test]
fn reordering_a_scores_sums_keeps_its_meaning() {
    let bodies = [
        "for (int i = 0; i < 5; i++) t += (i & 1 ? -9 : 7) * (int)d[i] - term(d, i);",
        "for (int i = 0; i < 5; i++) t -= d[i] * 0x70000001u;",
        "for (int i = 0; i < 5; i++) { if (d[i] == 1) continue; if (d[i] == 2) break; t += d[i] + 1; }",
        "for (int i = 0; i < 5; i++) { if (d[i] > 2) return t; t = t * 3 + d[i]; }",
        "for (int i = 0; i < 4; i++) for (int j = i + 1; j < 5; j++) t += d[i] == d[j] ? i : -j;",
        "int i = 0; do switch (d[i]) { case 0: t += 5; case 1: t *= 2; break; default: t--; } while (++i < 5);",
        "int u = d[0] ^ d[1] << 2 ^ d[2] << 4 ^ d[3]; t = (u + 1) * (d[1] + 1) * (d[2] + 2) * (d[4] + 3) + u;",
        "long w = 0; for (int i = 0; i < 5; i++) w += (int)(d[i] << 30); t = w >> 28;",
        "char c = 0; for (int i = 0; i < 5; i++) c += d[i] * 50; t = c;",
        "int u = 1; for (int i = 0; i < 5; i++) { if (d[i] & 1) u = t; else t += u; if (i == 3) goto end; } end:;",
        "for (uint i = 0; i < d[4]; i++) t += d[i] + 1;",
    ];
    for_each_device(|device| {
        for body in sample(device, 11, bodies) {
            // The same function is left as it is when it does not have the name `score`.
            let function = |name: &str| {
                format!(
                    "int {name}(const uint *d) {{ int t = 0; {body} return d[0] - d[1] + t + d[2] - d[4]; }}"
                )
            };
            let term =
                "int term(const uint *d, int i) { if (i == 0) return 4; return d[i - 1] * d[i]; }";
            let plain = "int score(ulong i) { uint d[5]; for (int n = 0; n < 5; n++) d[n] = i >> 2 * n & 3; return plain(d); }";
            let all = |source: String, space| {
                found(&run(device, search(&source, space, Goal::Max).best(1024)))
            };
            let expected =
                all(format!("{term}{}{plain}", function("plain")), Space::range(0..1024));
            assert!(
                all(format!("{term}{}", function("score")), Space::uniform(4, 5)) == expected,
                "{body}"
            );
        }
    });
}

#[test]
fn a_score_with_much_private_memory_runs() {
    let source = "int score(ulong i) { volatile int t[2500]; t[i] = i; return t[i]; }";
    let sum = search(source, Space::range(0..1000), Goal::Sum);
    for_each_device(|device| {
        assert_eq!(run(device, sum.clone()).value, Some(Scalar::I64(499_500)))
    });
}
