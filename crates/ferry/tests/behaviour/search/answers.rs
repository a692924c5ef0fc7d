//! The goals that find points, and the shapes of spaces.

#[path = "../../../../../examples/twelve_digits/exact.rs"]
mod exact;

use std::cmp::Reverse;

use ferry::search::{Goal, Score, Search, Space};
use ferry::{BuildOptions, Scalar};

use super::{LARGE, Typed, all_devices, found, mix32, one_device, run, sample, search};
use crate::harness::for_each_device;

#[test]
fn max_and_min_of_every_type_give_the_lowest_index_of_the_extreme() {
    let cases: [Typed<Scalar>; 11] = [
        ("bool", "h % 1000 == 7", |h| Scalar::U8((h % 1000 == 7).into())),
        ("char", "h", |h| Scalar::I8(h as i8)),
        ("uchar", "h", |h| Scalar::U8(h as u8)),
        ("short", "h", |h| Scalar::I16(h as i16)),
        ("ushort", "h", |h| Scalar::U16(h as u16)),
        ("int", "h", |h| Scalar::I32(h as i32)),
        ("uint", "h", Scalar::U32),
        ("long", "(ulong)h << 50", |h| Scalar::I64(i64::from(h) << 50)),
        ("ulong", "(ulong)h << 50", |h| Scalar::U64(u64::from(h) << 50)),
        ("float", "(short)h * 0.25f", |h| Scalar::F32(f32::from(h as i16) * 0.25)),
        ("double", "(int)h * 0.25", |h| Scalar::F64(f64::from(h as i32) * 0.25)),
    ];
    let range = (1 << 40) + 3..(1 << 40) + 200_000;
    let key = |value: Scalar| value.integer().unwrap_or_else(|| (value.to::<f64>() * 4.0) as i128);
    for_each_device(|device| {
        let pairs = cases.iter().flat_map(|case| [(case, Goal::Max), (case, Goal::Min)]);
        let pairs = pairs.filter(|((ty, ..), _)| *ty != "double" || device.has_doubles());
        for ((ty, body, host), goal) in sample(device, 7, pairs) {
            let source = format!("{ty} score(ulong i) {{ uint h = mix32(i); return {body}; }}");
            let outcome = run(device, search(&source, Space::range(range.clone()), goal));
            let sign = if goal == Goal::Max { -1 } else { 1 };
            let points = range.clone().map(|i| (i, host(mix32(i))));
            let expected = points.min_by_key(|&(_, value)| sign * key(value)).unwrap();
            assert_eq!(found(&outcome), [expected], "{goal} of {ty}");
            assert_eq!((outcome.value, outcome.points), (Some(expected.1), 199_997));
        }
    });
}

#[test]
fn the_worst_value_of_a_type_can_win_and_a_nan_never_does() {
    let device = one_device();
    let best =
        |source, goal| found(&run(&device, search(source, Space::range(5..LARGE * 2), goal)));
    assert_eq!(best("int score(ulong i) { return INT_MIN; }", Goal::Max), [(5, i32::MIN.into())]);
    assert_eq!(best("int score(ulong i) { return INT_MAX; }", Goal::Max), [(5, i32::MAX.into())]);
    assert_eq!(best("ulong score(ulong i) { return -1; }", Goal::Min), [(5, u64::MAX.into())]);
    let zeros = "float score(ulong i) { return i < 900 ? -1 : i < 99999 ? -0.0f : 0.0f; }";
    assert_eq!(best(zeros, Goal::Max)[0].0, 900);

    let source = "float score(ulong i, ulong at) { return i == at ? -INFINITY : NAN; }";
    for_each_device(|device| {
        for goal in sample(device, 3, [Goal::Max, Goal::Min, Goal::First]) {
            let with = |at| {
                run(device, search(source, Space::range(0..9000), goal).arg("at", at).unwrap())
            };
            assert_eq!(found(&with(7777)), [(7777, f32::NEG_INFINITY.into())]);
            assert_eq!((with(9000).value, with(9000).best), (None, vec![]));
        }
    });
}

#[test]
fn the_best_k_are_right_for_random_rising_and_equal_scores() {
    let source =
        "uint score(ulong i, uint scale, uint spread) { return i * scale + mix32(i) % spread; }";
    let points = LARGE + 21;
    for_each_device(|device| {
        for (keep, goal) in sample(device, 3, [(10, Goal::Max), (3000, Goal::Max), (2, Goal::Min)])
        {
            for (scale, spread) in [(0, u32::MAX), (1, 1), (0, 1), (0, 50)] {
                let value = |i: u64| i as u32 * scale + mix32(i) % spread;
                let rank = |&i: &u64| (if goal == Goal::Max { !value(i) } else { value(i) }, i);
                let mut heap = std::collections::BinaryHeap::from_iter((0..keep).map(|i| rank(&i)));
                for point in (keep..points).rev().map(|i| rank(&i)) {
                    heap.peek_mut()
                        .into_iter()
                        .filter(|worst| point < **worst)
                        .for_each(|mut w| *w = point);
                }
                let expected: Vec<_> =
                    heap.into_sorted_vec().iter().map(|&(_, i)| (i, value(i).into())).collect();
                let search = search(source, Space::range(0..points), goal).best(keep as usize);
                let search = search.arg("scale", scale).unwrap().arg("spread", spread).unwrap();
                assert!(found(&run(device, search)) == expected, "{keep} of {scale}, {spread}");
            }
        }
    });
}

#[test]
fn fewer_points_than_are_wanted_are_all_given() {
    let few = search("int score(ulong i) { return i % 3; }", Space::range(0..5), Goal::Max).best(9);
    let indices: Vec<_> = run(&one_device(), few).best.iter().map(|point| point.index).collect();
    assert_eq!(indices, [2, 1, 4, 0, 3]);
}

#[test]
fn first_stops_early_in_a_space_of_two_to_the_64() {
    let source = "int score(ulong i) { return i > 3000000 && mix32(i) % 1000 == 0 ? -2 : 0; }";
    let hits = (3_000_001..).filter(|&i| mix32(i).is_multiple_of(1000));
    let hits: Vec<_> = hits.map(|i| (i, Scalar::I32(-2))).take(5).collect();
    for_each_device(|device| {
        for keep in sample(device, 2, [1, 5]) {
            let outcome = run(device, search(source, Space::range(..), Goal::First).best(keep));
            assert_eq!(found(&outcome), hits[..keep]);
            assert_eq!(outcome.points, u128::from(hits[keep - 1].0) + 1);
        }
    });
}

#[test]
fn ranges_can_be_empty_or_end_at_two_to_the_64() {
    let source = "ulong score(ulong i) { return i; }";
    for_each_device(|device| {
        for count in sample(device, 2, [1, LARGE + 5]) {
            let outcome =
                run(device, search(source, Space::range(u64::MAX - (count - 1)..), Goal::Max));
            assert_eq!(
                (found(&outcome), outcome.points),
                (vec![(u64::MAX, u64::MAX.into())], count.into())
            );
        }
        for (goal, value) in [(Goal::Min, None), (Goal::Count, Some(Scalar::U64(0)))] {
            let outcome = run(device, search(source, Space::between(1 << 64, 1 << 64), goal));
            assert_eq!((outcome.value, outcome.points), (value, 0));
        }
    });
}

/// Rebuilds the index from the digits, and gives 0 if one of them is past its radix.
fn index_from_digits(radices: &[u64]) -> String {
    let step = |(place, radix): (usize, &u64)| {
        format!("if (d[{place}] >= {radix}ul) return 0; i = i * {radix}ul + d[{place}];")
    };
    let steps: String = radices.iter().enumerate().rev().map(step).collect();
    format!("ulong index_of(const uint *d) {{ ulong i = 0; {steps} return i; }}\n")
}

#[test]
fn every_setting_of_the_digits_is_scored_once() {
    let spaces: [&[u64]; 10] = [
        &[3, 1, 10, 7, 1, 2, 11, 5, 47],
        &[12; 6],
        &[2; 20],
        &[1],
        &[1; 256],
        &[5, 4, 3],
        &[1_048_583],
        &[37, 2, 3, 5000],
        &[31, 35_000],
        &[1 << 19, 3],
    ];
    for_each_device(|device| {
        for radices in sample(device, 5, spaces) {
            let source = index_from_digits(radices)
                + "uint score(const uint *d) { return mix32(index_of(d)); }";
            let points: u64 = radices.iter().product();
            let sum: u64 = (0..points).map(|i| u64::from(mix32(i))).sum();
            let summed = run(device, search(&source, Space::digits(radices), Goal::Sum));
            assert_eq!(summed.value, Some(sum.into()), "{radices:?}");

            let best = &run(device, search(&source, Space::digits(radices), Goal::Max)).best[0];
            assert_eq!(Some(best.index), (0..points).min_by_key(|&i| Reverse(mix32(i))));
            let places = best.digits.iter().zip(radices).rev();
            assert_eq!(
                places.fold(0, |i, (&digit, radix)| i * radix + u64::from(digit)),
                best.index
            );
        }
    });
}

#[test]
fn digits_can_make_exactly_two_to_the_64_points() {
    let spaces: [&[u64]; 4] =
        [&[2; 64], &[1 << 32, 1 << 32], &[16; 16], &[(1 << 32) - 1, 641, 6_700_417]];
    for_each_device(|device| {
        for radices in sample(device, 4, spaces) {
            let source = index_from_digits(radices)
                + "bool score(const uint *d) { return index_of(d) >= 1234567; }";
            let outcome = run(device, search(&source, Space::digits(radices), Goal::First));
            assert_eq!(outcome.best[0].index, 1_234_567, "{radices:?}");
        }
    });
}

#[test]
fn the_example_agrees_with_dynamic_programming_on_each_device_and_on_all() {
    let terms: Vec<i32> = (0..12 * 144).map(|i| mix32(i) as i32 % 8).collect();
    let (single, pair) = terms.split_at(144);
    let source = include_str!("../../../../../examples/twelve_digits/score.cl");
    let score = Score::build_with(source, &BuildOptions::new().define("DIGITS", 7)).unwrap();
    let search = Search::new(&score, Space::uniform(12, 7).unwrap(), Goal::Max);
    let search = search.buffer("single", single).unwrap().buffer("pair", pair).unwrap();
    let check = |outcome: ferry::search::Outcome| {
        let best = &outcome.best[0];
        assert_eq!((best.value.to(), best.digits.clone()), exact::best(7, single, pair));
        assert_eq!(outcome.shares.iter().map(|share| share.points).sum::<u128>(), 12u128.pow(7));
        assert!(outcome.shares.iter().all(|share| share.failure.is_none()));
    };
    for_each_device(|device| check(run(device, search.clone())));
    check(search.devices(&all_devices()).run().unwrap());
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
