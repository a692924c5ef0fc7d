//! The goals that find points.

#[path = "../../../../../examples/twelve_digits/exact.rs"]
mod exact;

use ferry::search::{Goal, Score, Search, Space};
use ferry::{BuildOptions, Scalar};

use super::{LARGE, Typed, all_devices, found, mix32, one_device, run, sample, search};
use crate::arrays::helpers::has_type;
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
        let pairs = pairs.filter(|((ty, ..), _)| *ty != "double" || has_type::<f64>(device));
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
