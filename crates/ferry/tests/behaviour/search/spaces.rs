//! Ranges and digits, at their limits.

use std::cmp::Reverse;

use ferry::Scalar;
use ferry::search::{Goal, Space};

use super::{LARGE, found, mix32, run, sample, search};
use crate::harness::for_each_device;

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
