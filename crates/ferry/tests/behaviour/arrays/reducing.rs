//! Reductions.

use ferry::array::Reduction;
use ferry::{Array, Device, ErrorKind, Queue, Scalar};

use super::helpers::*;
use super::tiles::*;
use crate::harness::for_each_device;

const LEN: usize = (1 << 16) + 1;

#[test]
fn sums_are_widened() {
    fn check<T: Sample<Wide: Sample>>(device: &Device) {
        let elements = summands::<T>(LEN, 1);
        let sums = running_sums(&elements);
        for_each_prefix(device, ("sum", 8), &elements, |array, host| {
            assert_eq!(array.sum().unwrap(), sums[host.len()], "of {}", host.len());
        });
    }
    for_each_device(|device| for_each_type!(device, check));
}

#[test]
fn products_are_widened() {
    fn check<T: Sample<Wide: Sample>>(device: &Device) {
        // Odd integers never multiply to zero, and these floats never round.
        let factor = |(i, bits): (usize, i64)| match T::IS_FLOAT {
            true => T::of((bits.signum() | 1) * if i % 999 == 1 { 2 } else { 1 }),
            false => T::of(bits | 1),
        };
        let elements: Vec<T> = data(LEN / 2 + 1, 2).into_iter().enumerate().map(factor).collect();
        for_each_prefix(device, ("product", 16), &elements, |array, host| {
            let product = host.iter().fold(1i64, |all, &x| all.wrapping_mul(x.into().to()));
            assert_eq!(array.product().unwrap(), Sample::of(product), "of {}", host.len());
        });
    }
    for_each_device(|device| for_each_type!(device, check));
}

#[test]
fn extremes_are_found_at_their_first_place() {
    fn check<T: Sample>(device: &Device) {
        for_each_prefix(device, ("extremes", 30), &data::<T>(LEN / 2 + 1, 3), |array, host| {
            let first = |beats: fn(&T, &T) -> bool| {
                (0..host.len())
                    .reduce(|best, i| if beats(&host[i], &host[best]) { i } else { best })
            };
            let (least, greatest) = (first(T::lt), first(T::gt));
            assert_eq!((array.argmin().ok(), array.argmax().ok()), (least, greatest));
            assert_eq!(array.min().ok(), least.map(|i| host[i]));
            assert_eq!(array.max().ok(), greatest.map(|i| host[i]));
        });
    }
    for_each_device(|device| for_each_type!(device, check));
}

#[test]
fn the_first_nan_is_both_extremes() {
    fn check<T: Sample>(device: &Device, form: Form) {
        if !is_sampled(device, ("NaN", T::NUMBER_TYPE, form), 4) {
            return;
        }
        for place in [0, 1, 255, 4097, 40_000, LEN - 1] {
            let mut host = data::<T>(LEN, 4);
            (host[7], host[8]) = (T::of(f64::INFINITY), T::of(f64::NEG_INFINITY));
            host[place..].iter_mut().step_by(777).for_each(|x| *x = T::of(f64::NAN));
            let array = Array::from_slice(device, &host).unwrap();
            assert_same(
                "extremes",
                &[array.min().unwrap(), array.max().unwrap()],
                &[host[place]; 2],
            );
            assert_eq!([array.argmin().unwrap(), array.argmax().unwrap()], [place; 2]);
        }
    }
    for_each_device(|device| {
        for_each_form(device, |form| for_types!([f32 f64] device, check, form))
    });
}

#[test]
fn elements_that_are_not_zero_are_counted() {
    fn check<T: Sample>(device: &Device) {
        let mut elements = sparse::<T>(LEN / 2 + 1, 2, 5);
        elements[..4].copy_from_slice(&[1.0, f64::NAN, -0.0, 0.0].map(T::of));
        for_each_prefix(device, ("count", 16), &elements, |array, host| {
            let count = host.iter().filter(|&&x| x != T::default()).count();
            assert_eq!(array.count().unwrap(), count);
            assert_eq!(
                (array.any().unwrap(), array.all().unwrap()),
                (count > 0, count == host.len())
            );
        });
    }
    for_each_device(|device| for_each_type!(device, check));
}

#[test]
fn means_norms_and_dots_do_not_overflow_the_elements_type() {
    fn check<T: Sample<Wide: Sample, Quotient: Sample>>(device: &Device) {
        if !has_type::<T::Quotient>(device) {
            return assert_refused(Array::<T>::zeros(device, 1).unwrap().norm(), "double");
        }
        let others = summands::<T>(LEN / 4 + 1, 7);
        let other = Array::from_slice(device, &others).unwrap();
        for_each_prefix(device, ("mean", 30), &summands::<T>(LEN / 4 + 1, 6), |array, host| {
            let exact = |x: T| x.into().integer().unwrap_or_else(|| x.to_f64() as i128);
            let mean = host.iter().map(|&x| exact(x)).sum::<i128>() as f64 / host.len() as f64;
            assert_same("mean", &[array.mean().unwrap()], &[Sample::of(mean)]);

            let norm = host.iter().map(|x| x.to_f64().powi(2)).sum::<f64>().sqrt();
            let norm = <T::Quotient>::of(norm).to_f64();
            assert!((array.norm().unwrap().to_f64() - norm).abs() <= 1e-12 * norm);

            let products = host.iter().zip(&others).map(|(&a, &b)| exact(a).wrapping_mul(exact(b)));
            let dot = products.fold(0, i128::wrapping_add) as i64;
            assert_eq!(array.dot(&other.view(0..host.len()).unwrap()).unwrap(), Sample::of(dot));
        });
    }
    for_each_device(|device| for_each_type!(device, check));
}

#[test]
fn a_users_operator_gets_its_operands_in_order() {
    fn check<T: Sample>(device: &Device) {
        for_each_prefix(device, ("last", 30), &sparse::<T>(LEN / 2 + 1, 40, 8), |array, host| {
            let last = host.iter().copied().fold(T::of(9), last_not_zero);
            assert_eq!(array.reduce_with(LAST_NOT_ZERO, T::of(9)).unwrap(), last);
        });
    }
    for_each_device(|device| {
        for_each_type!(device, check);
        for_each_prefix(device, ("compose", 1), &maps(4 * LEN, 9), |array, host| {
            let all = host.iter().copied().fold(0x3_0005, compose);
            assert_eq!(array.reduce_with(COMPOSE, 0x3_0005).unwrap(), all, "of {}", host.len());
        });
    });
}

#[test]
fn expressions_and_unaligned_views_are_reduced() {
    for_each_device(|device| {
        let (a, b) = (summands::<f32>(LEN, 10), data::<i8>(LEN, 11));
        let x = Array::from_slice(device, &a).unwrap().view(1..LEN).unwrap();
        let y = Array::from_slice(device, &b).unwrap().view(0..LEN - 1).unwrap();
        let sum: f32 = a[1..].iter().zip(&b).map(|(a, &b)| 2.0 * a + f32::from(b)).sum();
        for_each_form(device, |_| assert_eq!((&x * 2.0 + y.cast::<f32>()).sum().unwrap(), sum));
    });
}

#[test]
fn a_long_sum_of_floats_is_accurate_and_the_same_every_time() {
    for_each_device(|device| {
        let array = Array::<f32>::random(device, (1 << 22) + 3, 12).unwrap();
        let exact: f64 = array.to_vec().unwrap().into_iter().map(f64::from).sum();
        for_each_form(device, |_| {
            let sums = [(); 3].map(|()| array.sum().unwrap());
            assert_same("repeated", &sums, &[sums[0]; 3]);
            assert!((f64::from(sums[0]) / exact - 1.0).abs() < 1e-6, "{sums:?} and {exact}");
        });
    });
}

#[test]
fn reductions_can_be_named_and_left_running() {
    for_each_device(|device| {
        let array = Array::from_slice(device, &[3.0f32, 0.0, -4.0]).unwrap().untyped();
        let expected = [
            ("sum", Scalar::F32(-1.0)),
            ("min", Scalar::F32(-4.0)),
            ("argmin", Scalar::U64(2)),
            ("count", Scalar::U64(2)),
            ("any", Scalar::U8(1)),
            ("all", Scalar::U8(0)),
        ];
        let pending =
            expected.map(|(name, _)| array.start_reduction(name.parse().unwrap()).unwrap());
        array.set(0, Scalar::F32(100.0)).unwrap();
        for (pending, (name, number)) in pending.iter().zip(expected).rev() {
            assert_eq!(pending.wait().unwrap(), number, "{name}");
            assert!(pending.event().is_done().unwrap());
        }
    });
    assert_eq!(Reduction::ArgMax.to_string(), "argmax");
    assert_refused("median".parse::<Reduction>(), "`median` is no reduction; there are sum, ");
}

#[test]
fn bad_reductions_are_refused() {
    for_each_device(|device| {
        let [empty, one, three] = [0, 1, 3].map(|len| Array::<u8>::zeros(device, len).unwrap());
        assert_refused(empty.min(), "an empty array has no min");
        assert_refused(empty.argmax(), "an empty array has no argmax");
        assert_refused(three.dot(&one), "`dot` needs arrays of one length, and got 3 and 1");
        assert_refused((&three + &empty).sum(), "one array has 3 elements and another has 0");
        assert_refused(empty.reduce_with("a + c", 0), "`c`");
        assert_refused(three.untyped().reduce_with("a + b", Scalar::I32(300)), "cannot hold");
        let breaks_out = "a; } kernel void other() { return b";
        assert_refused(three.reduce_with(breaks_out, 0), "the end of the expression");
    });
}

#[test]
fn a_cancelled_reduction_harms_no_later_one() {
    for_each_device(|device| {
        let queue = Queue::new(device).unwrap();
        let array = Array::full(&queue, 1 << 20, 1f32).unwrap();
        let start = || array.start_reduction(Reduction::Sum).unwrap();
        for is_heard_of in [true, false] {
            // It holds the queue up until it is dropped.
            let gate = crate::scheduling::endless(&queue);
            let pending = start();
            pending.cancel();
            drop(gate);
            if is_heard_of {
                assert_eq!(pending.wait().unwrap_err().kind(), ErrorKind::Cancelled);
            }
            drop(pending);
            for pending in [start(), start(), start()] {
                assert_eq!(pending.wait().unwrap(), Scalar::F32(1048576.0));
                assert_eq!(pending.progress(), 1.0);
            }
        }
    });
}

#[test]
fn float_ones_add_up_past_2_to_the_24() {
    const COUNT: usize = (1 << 24) + (1 << 20);
    for_each_device(|device| {
        let ones = Array::full(device, COUNT, 1f32).unwrap();
        for_each_form(device, |_| {
            assert_eq!(ones.sum().unwrap(), COUNT as f32);
            assert_eq!(ones.inclusive_scan().unwrap().get(COUNT - 1).unwrap(), COUNT as f32);
        });
    });
}
