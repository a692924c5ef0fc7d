//! `ferry search`

use serde_json::{Value, json};

use crate::scene::Scene;

const NEAR: &str = "float score(const uint *digit, float goal, global const float *weights) {
    return fabs(goal - digit[0] * weights[0] - digit[1] * weights[1]);
}";

/// The sum of its scores over `0..n` is `n * (n - 1) / 2`, however long it dawdles.
pub const SLOW: &str = "ulong score(ulong index, uint turns) {
    uint x = index;
    for (uint turn = 0; turn < turns; turn++) x = x * x | 1;
    return x == 2 && turns > 0 ? 0 : index;
}";

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|why| panic!("{why}: {text}"))
}

/// The object without what differs from run to run.
fn answer(scene: &Scene, line: &str) -> Value {
    let mut answer = parse(&scene.prints(&format!("search k.cl --json {line}")));
    let fields = answer.as_object_mut().unwrap();
    assert!(
        fields.remove("seconds").unwrap().is_f64() && fields.remove("devices").unwrap().is_array()
    );
    answer
}

#[test]
fn prints_the_best_points_as_text_or_json() {
    let scene = Scene::new(NEAR);
    scene.write("w.csv", "1\n10\n");
    let problem = "goal=42.25 weights=w.csv --digits 10x2 --goal min";
    assert_eq!(scene.prints(&format!("search k.cl {problem}")), "0.25 at index 42, digits 2,4\n");
    let best = json!({"value": 0.25, "index": 42, "digits": [2, 4]});
    let second = json!({"value": 0.75, "index": 43, "digits": [3, 4]});
    assert_eq!(
        answer(
            &scene,
            &format!("{problem} --best 2 --device cpu,cpu --priority background --share 0.9")
        ),
        json!({"value": 0.25, "index": 42, "digits": [2, 4], "best": [best, second], "points": 100, "resumed": 0})
    );
    assert_eq!(
        answer(&scene, "goal=nan weights=1,1 --digits 2,3x2 --goal max"),
        json!({"value": null, "index": null, "digits": null, "points": 18, "resumed": 0})
    );
    let infinite = answer(&scene, "goal=inf weights=zeros:2 --digits 2,2 --goal sum");
    assert_eq!(infinite, json!({"value": "inf", "points": 4, "resumed": 0}));
}

#[test]
fn a_range_can_end_at_two_to_the_64() {
    let scene = Scene::new("ulong score(ulong i) { return i; }");
    for end in ["2^64", "18446744073709551616", "0x1_0000_0000_0000_0000"] {
        assert_eq!(
            answer(&scene, &format!("--range 18446744073709551610..{end} --goal max")),
            json!({"value": u64::MAX, "index": u64::MAX, "points": 6, "resumed": 0})
        );
    }
    assert_eq!(scene.prints("search k.cl --range 0..1e3 --goal count"), "999\n");
    assert_eq!(scene.prints("search k.cl --range 0..1 --goal first"), "nothing found\n");
}

#[test]
fn refuses_what_is_wrong_with_the_fitting_status() {
    let scene = Scene::new("ulong score(ulong i, global const ulong *t) { return t[i]; }");
    let cases = [
        ("t=1 --goal max", 2, "--range"),
        ("t=1 --range 0..1 --digits 2 --goal max", 2, "cannot be used with"),
        ("t=1 --range 0..1 --goal best", 2, "max, min, sum, count or first"),
        ("t=1 --range 0..2^65 --goal max", 2, "past the limit of 2^64"),
        ("t=1 --range 0..1.5 --goal max", 2, "not a whole number"),
        ("t=1 --range 9 --goal max", 2, "START..END"),
        ("t=1 --range -5..5 --goal max", 2, "`-5` is not a whole number"),
        ("t=1 --digits 10^3 --goal max", 2, "write 10x3 for 3 digits of radix 10"),
        ("t=1 --digits 12x18 --goal max", 2, "past the limit of 2^64"),
        ("t=1 --digits 2x99999999999 --goal max", 2, "cannot have 99999999999 digits"),
        ("t=1 --digits 2,2 --goal max", 2, "k.cl:1: `score` takes an index"),
        ("--range 0..1 --goal max", 2, "no NAME=VALUE is given for `t`"),
        ("t=1 u=1 --range 0..1 --goal max", 2, "no parameter `u`"),
        ("t=1 --range 0..1 --goal max --device cpu,cuda:99", 1, "cuda:99"),
        (
            "t=1 --range 0..1 --goal max --checkpoint no/folder",
            1,
            "cannot write the checkpoint no/folder",
        ),
        ("t=1 --range 0..1 --goal max --checkpoint k.cl", 1, "no checkpoint"),
        ("t=1,2 --range 0..3 --goal max", 1, "k.cl:1: `score` of index 2 tried to read"),
        ("t=1,18446744073709551615 --range 0..2 --goal sum", 1, "overflow"),
    ];
    for (line, status, cause) in cases {
        scene.tells(&format!("search k.cl {line}"), status, cause);
    }
}

#[cfg(not(feature = "mpi"))]
#[test]
fn without_mpi_several_ranks_are_refused() {
    let scene = Scene::new(SLOW);
    let as_a_rank = |line| scene.command(line).env("OMPI_COMM_WORLD_SIZE", "4").output().unwrap();
    let refused = as_a_rank("search k.cl turns=0 --range 0..4 --goal sum");
    assert!(!refused.status.success() && crate::scene::stderr(&refused).contains("feature `mpi`"));
    assert_eq!(as_a_rank("search k.cl turns=0 --range 0..4 --goal sum --no-mpi").stdout, b"6\n");
}
