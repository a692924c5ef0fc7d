//! Sums and counts, which are exact.

use ferry::search::{Goal, Space};
use ferry::{Device, ErrorKind, Scalar};

use super::{LARGE, Typed, all_devices, mix32, one_device, refusal, run, sample, search};
use crate::arrays::helpers::has_type;
use crate::harness::for_each_device;

#[test]
fn integer_sums_and_counts_are_exact() {
    let cases: [Typed<i128>; 6] = [
        ("long", "(long)(int)h << 20", |h| i128::from(h as i32) << 20),
        ("char", "h", |h| (h as i8).into()),
        ("ushort", "h", |h| (h as u16).into()),
        ("int", "h", |h| (h as i32).into()),
        ("uint", "h", |h| h.into()),
        ("ulong", "(ulong)h << 12", |h| i128::from(h) << 12),
    ];
    let range = 7..LARGE + 12;
    for_each_device(|device| {
        for (ty, body, host) in sample(device, 6, cases) {
            let source = format!("{ty} score(ulong i) {{ uint h = mix32(i); return {body}; }}");
            let total =
                |goal| run(device, search(&source, Space::range(range.clone()), goal)).value;
            let terms = || range.clone().map(|i| host(mix32(i)));
            assert_eq!(total(Goal::Sum).unwrap().integer(), Some(terms().sum()), "{ty}");
            let count = terms().filter(|&term| term != 0).count() as u64;
            assert_eq!(total(Goal::Count), Some(count.into()), "{ty}");
        }
    });
}

#[test]
fn only_the_final_sum_can_overflow() {
    let source = "long score(ulong i, ulong turn) { return i < turn ? LONG_MAX : LONG_MIN; }";
    let with =
        |turn| search(source, Space::range(0..200_000), Goal::Sum).arg("turn", turn).unwrap();
    for_each_device(|device| {
        assert_eq!(run(device, with(100_000)).value, Some(Scalar::I64(-100_000)));
        let error = refusal(device, with(0));
        assert_eq!(error.kind(), ErrorKind::Overflow);
        assert!(
            error.to_string().contains(&(i128::from(i64::MIN) * 200_000).to_string()),
            "{error}"
        );
    });
    let greatest =
        |points| search("ulong score(ulong i) { return -1; }", Space::range(0..points), Goal::Sum);
    assert_eq!(run(&one_device(), greatest(1)).value, Some(u64::MAX.into()));
    assert_eq!(refusal(&one_device(), greatest(2)).kind(), ErrorKind::Overflow);
}

fn float_types(device: &Device) -> impl Iterator<Item = &'static str> {
    ["float"].into_iter().chain(has_type::<f64>(device).then_some("double"))
}

#[test]
fn a_float_sum_is_rounded_once_whatever_the_devices() {
    // Terms of both signs, from 2^-20 to 2^66, which an i128 adds exactly.
    let term = |h: u32| i128::from(h as i32 >> 8) << (h % 64);
    let exact = (0..LARGE + 3).map(|i| term(mix32(i))).sum::<i128>() as f64 / f64::from(1 << 20);
    let sum = |ty| {
        let body =
            format!("uint h = mix32(i); return ldexp(({ty})((int)h >> 8), (int)(h % 64) - 20);");
        search(&format!("{ty} score(ulong i) {{ {body} }}"), Space::range(0..LARGE + 3), Goal::Sum)
    };
    for_each_device(|device| {
        for ty in sample(device, 2, float_types(device)) {
            assert_eq!(run(device, sum(ty)).value, Some(exact.into()), "{ty}");
        }
    });
    assert_eq!(sum("float").devices(&all_devices()).run().unwrap().value, Some(exact.into()));
}

#[test]
fn float_sums_reach_both_ends_of_the_type_and_keep_infinities() {
    for_each_device(|device| {
        for ty in float_types(device) {
            let (most, least) = match ty {
                "float" => (f32::MAX.into(), f32::from_bits(1).into()),
                _ => (f64::MAX, f64::from_bits(1)),
            };
            let sum = |terms: &[f64]| {
                let source =
                    format!("{ty} score(ulong i, global const {ty} *t) {{ return t[i]; }}");
                let search = search(&source, Space::range(0..terms.len() as u64), Goal::Sum);
                let floats: Vec<_> = terms.iter().map(|&term| term as f32).collect();
                let bound = if ty == "float" {
                    search.buffer("t", &floats)
                } else {
                    search.buffer("t", terms)
                };
                run(device, bound.unwrap()).value.unwrap().to::<f64>()
            };
            assert_eq!(sum(&[most, most, least, -most, 0.0, least, -most]), 2.0 * least, "{ty}");
            assert_eq!(sum(&[most, most, most]), most * 3.0, "{ty}");
            assert_eq!(
                sum(&[1.0 / 3.0, -0.0]),
                if ty == "float" { (1f32 / 3.0).into() } else { 1.0 / 3.0 }
            );
            assert_eq!(sum(&[most, f64::NEG_INFINITY]), f64::NEG_INFINITY, "{ty}");
            assert!(
                sum(&[f64::INFINITY, 1.0, f64::NEG_INFINITY]).is_nan()
                    && sum(&[1.0, f64::NAN]).is_nan()
            );
        }
    });
}

#[test]
fn a_count_passes_over_nans_and_both_zeros() {
    let source =
        "float score(ulong i) { return i % 4 == 0 ? NAN : i % 4 == 1 ? -0.0f : (int)(i % 4) - 3; }";
    let count = search(source, Space::range(0..4000), Goal::Count);
    for_each_device(|device| assert_eq!(run(device, count.clone()).value, Some(Scalar::U64(1000))));
}

#[test]
fn a_product_and_a_sum_are_not_fused() {
    let source = "float score(ulong i, float a, float b) { return a * a - b; }";
    let a = 1.0 + f32::EPSILON;
    let search =
        search(source, Space::range(0..1), Goal::Max).arg("a", a).unwrap().arg("b", a * a).unwrap();
    for_each_device(|device| assert_eq!(run(device, search.clone()).value, Some(Scalar::F32(0.0))));
}
