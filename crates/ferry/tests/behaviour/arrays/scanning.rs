//! Scans.

use ferry::{Array, Device, ErrorKind, Priority};

use super::helpers::*;
use super::tiles::*;
use crate::harness::for_each_device;
use crate::scheduling::{endless, queue};

const LEN: usize = (1 << 15) + 1;

/// Element `i` combines `initial` and the first `i`.
fn running<T: Sample>(initial: T, elements: &[T], combine: fn(T, T) -> T) -> Vec<T> {
    let mut all = vec![initial];
    elements.iter().for_each(|&element| all.push(combine(all[all.len() - 1], element)));
    all
}

#[test]
fn running_sums_are_widened() {
    fn check<T: Sample<Wide: Sample>>(device: &Device) {
        let elements = summands::<T>(LEN, 1);
        let sums = running_sums(&elements);
        for_each_prefix(device, ("inclusive", 16), &elements, |array, host| {
            let actual = array.inclusive_scan().unwrap().to_vec().unwrap();
            assert_same("inclusive", &actual, &sums[1..=host.len()]);
        });
        for_each_prefix(device, ("exclusive", 16), &elements, |array, host| {
            let actual = array.exclusive_scan().unwrap().to_vec().unwrap();
            assert_same("exclusive", &actual, &sums[..host.len()]);
        });
    }
    for_each_device(|device| for_each_type!(device, check));
}

fn check_operator<T: Sample>(
    device: &Device,
    share: u64,
    elements: &[T],
    (text, combine): (&str, fn(T, T) -> T),
) {
    let initial = T::of(0x3_0005);
    let inclusive = running(elements[0], &elements[1..], combine);
    let exclusive = running(initial, elements, combine);
    for_each_prefix(device, (text, share), elements, |array, host| {
        let actual = array.inclusive_scan_with(text).unwrap().to_vec().unwrap();
        assert_same("inclusive", &actual, &inclusive[..host.len()]);
        let actual = array.exclusive_scan_with(text, initial).unwrap().to_vec().unwrap();
        assert_same("exclusive", &actual, &exclusive[..host.len()]);
    });
}

#[test]
fn a_users_operator_gets_its_operands_in_order() {
    fn check<T: Sample>(device: &Device) {
        check_operator(device, 30, &sparse::<T>(LEN, 300, 2), (LAST_NOT_ZERO, last_not_zero));
    }
    for_each_device(|device| {
        for_each_type!(device, check);
        check_operator(device, 1, &maps((1 << 19) + 1, 3), (COMPOSE, compose));
    });
}

/// Past 32 times 32 tiles, the look-back has a third level.
#[test]
fn totals_of_totals_keep_their_order() {
    let elements = maps((1 << 24) + (1 << 19) + 77, 4);
    let expected = running(elements[0], &elements[1..], compose);
    for_each_device(|device| {
        let array = Array::from_slice(device, &elements).unwrap();
        for_each_form(device, |_| {
            assert!(array.inclusive_scan_with(COMPOSE).unwrap().to_vec().unwrap() == expected);
            assert_eq!(array.reduce_with(COMPOSE, 1 << 16).unwrap(), expected[expected.len() - 1]);
        });
    });
}

#[test]
fn a_scan_of_floats_is_accurate_and_the_same_every_time() {
    for_each_device(|device| {
        let array = Array::<f32>::random(device, (1 << 20) + 3, 5).unwrap();
        let host: Vec<f64> = array.to_vec().unwrap().into_iter().map(f64::from).collect();
        let exact = running(host[0], &host[1..], |a, b| a + b);
        for_each_form(device, |_| {
            let scans = [(); 3].map(|()| array.inclusive_scan().unwrap().to_vec().unwrap());
            assert!(scans[0] == scans[1] && scans[0] == scans[2]);
            let is_near =
                |(&sum, exact): (&f32, &f64)| (f64::from(sum) - exact).abs() <= 1e-5 * exact;
            assert!(scans[0].iter().zip(&exact).all(is_near));
        });
    });
}

#[test]
fn a_scan_of_an_expression_can_replace_its_input() {
    for_each_device(|device| {
        for_each_form(device, |_| {
            let host = summands::<f32>(LEN, 6);
            let array = Array::from_slice(device, &host).unwrap();
            let (from, to) = (array.view(1..LEN).unwrap(), array.view(0..LEN - 1).unwrap());
            to.assign((&from * 2.0).inclusive_scan().unwrap()).unwrap();
            let sums: Vec<_> = running_sums(&host[1..]).iter().map(|sum| 2.0 * sum).collect();
            assert_same("in place", &to.to_vec().unwrap(), &sums[1..]);
        });
    });
}

/// Scans in one queue hand their scratch memory on, with all that they left in it.
#[test]
fn scans_in_one_queue_survive_each_other_and_a_cancellation() {
    for_each_device(|device| {
        let queue = queue(device, Priority::Normal);
        let check = |len: usize, seed| {
            let host = summands::<f32>(len, seed);
            let sums = Array::from_slice(&queue, &host).unwrap().inclusive_scan().unwrap();
            assert_same("sums", &sums.to_vec().unwrap(), &running_sums(&host)[1..]);
        };
        let ones = Array::full(&queue, 3 * LEN, 1.0f32).unwrap();
        for_each_form(device, |_| {
            check(3 * LEN, 1);
            let _holder = endless(&queue);
            let cancelled = ones.inclusive_scan().unwrap();
            queue.cancel();
            check(2 * LEN, 2);
            assert_eq!(cancelled.to_vec().unwrap_err().kind(), ErrorKind::Cancelled);
        });
        std::thread::scope(|scope| {
            for thread in 1..4 {
                scope.spawn(move || (0..5).for_each(|seed| check(thread * LEN, seed)));
            }
        });
    });
}
