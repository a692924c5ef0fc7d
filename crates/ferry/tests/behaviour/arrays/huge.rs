//! Arrays that only a large device holds.

use std::fmt::Debug;

use ferry::array::Order::{Ascending, Descending};
use ferry::array::Side;
use ferry::{Array, Device, ErrorKind};
use ferry_runtime::support;

use super::helpers::*;
use crate::harness::for_each_device;

const LEN: usize = (1 << 32) + 12_345;
const PLACES: [usize; 6] = [0, 1 << 31, (1 << 32) - 1, 1 << 32, (1 << 32) + 8193, LEN - 1];

/// Gives the array, or else checks that the device's limit is the reason.
fn within_limit<T: Debug>(device: &Device, bytes: usize, made: ferry::Result<T>) -> Option<T> {
    if bytes as u64 <= device.max_buffer_bytes() {
        return Some(made.unwrap());
    }
    assert_refused_as(made, ErrorKind::OutOfMemory, &device.max_buffer_bytes().to_string());
    println!("  {bytes} bytes are refused");
    None
}

/// The sum of the first `count` of 0, 1, ..., 255, 0, 1, ...
fn sum_of_first(count: usize) -> u64 {
    (count / 256 * (255 * 128) + (0..count % 256).sum::<usize>()) as u64
}

#[test]
#[ignore = "needs 40 GiB of device memory"]
fn more_than_2_to_the_32_elements_are_reduced_scanned_and_filtered() {
    for_each_device(|device| {
        let Some(array) = within_limit(device, LEN, Array::<u8>::iota(device, LEN, 0, 1)) else {
            return;
        };
        for_each_form(device, |_| {
            assert_eq!(array.sum().unwrap(), sum_of_first(LEN));
            assert_eq!(array.reduce_with("a + b", 0).unwrap(), sum_of_first(LEN) as u8);
            assert_eq!(array.greater_equal(0).count().unwrap(), LEN);

            let wrapped = array.exclusive_scan_with("a + b", 0).unwrap();
            let actual = PLACES.map(|i| wrapped.get(i).unwrap());
            assert_eq!(actual, PLACES.map(|i| sum_of_first(i) as u8));
            drop(wrapped);

            let kept = array.filter(&array.greater_equal(0)).unwrap();
            assert_eq!(kept.len(), LEN);
            assert!(kept.equal(&array).all().unwrap());
            drop(kept);

            if let Some(sums) = within_limit(device, 8 * LEN, array.inclusive_scan()) {
                let actual = PLACES.map(|i| sums.get(i).unwrap());
                assert_eq!(actual, PLACES.map(|i| sum_of_first(i + 1)));
                assert_eq!(sums.argmax().unwrap(), LEN - 1);
            }
        });
    });
}

#[test]
#[ignore = "needs 8 GiB of device memory"]
fn a_billion_float_ones_add_up() {
    const BILLION: usize = 1_000_000_000;
    for_each_device(|device| {
        if let Some(ones) = within_limit(device, 4 * BILLION, Array::full(device, BILLION, 1f32)) {
            for_each_form(device, |_| {
                assert_eq!((ones.sum().unwrap(), ones.mean().unwrap()), (1e9, 1.0));
                assert_eq!(ones.inclusive_scan().unwrap().get(BILLION - 1).unwrap(), 1e9);
            });
        }
    });
}

#[test]
#[ignore = "needs 13 GiB of device memory"]
fn more_than_2_to_the_32_elements_are_computed_and_moved() {
    let assert_each = |array: &Array<u8>, expected: &dyn Fn(usize) -> u8| {
        assert_eq!(PLACES.map(|i| array.get(i).unwrap()), PLACES.map(expected));
    };
    for_each_device(|device| {
        // Random bytes, unlike a count, differ from those 2^32 places earlier.
        let Some(x) = within_limit(device, LEN, Array::<u8>::random(device, LEN, 1)) else {
            return;
        };
        let ends = [0, 1 << 32].map(|start| x.view(start..start + 16).unwrap().to_vec().unwrap());
        assert_ne!(ends[0], ends[1]);
        let y = &x ^ Array::iota(device, LEN, 0, 3).unwrap();
        let value = |i: usize| x.get(i).unwrap() ^ (3 * i) as u8;
        assert_each(&y, &value);
        y.reverse().unwrap();
        assert_each(&y, &|i| value(LEN - 1 - i));
        y.assign(&x).unwrap();
        y.rotate(4099).unwrap();
        assert_each(&y, &|i| x.get((i + LEN - 4099) % LEN).unwrap());
    });
}

/// Each value occurs as often as before, which a sorted array shows through `searchsorted`.
#[test]
#[ignore = "needs 40 GiB of device memory"]
fn more_than_2_to_the_32_keys_sort() {
    for_each_device(|device| {
        for form in [support::form(device), Form::Portable] {
            let made = Array::<u32>::random(device, LEN, 6);
            let Some(array) = within_limit(device, 4 * LEN, made) else { return };
            let digest =
                |array: &Array<u32>| (array.sum().unwrap(), (array * array).sum().unwrap());
            let edges: Vec<u32> = (0..1000).map(|i| i * 4_000_000).chain([u32::MAX]).collect();
            let (before, counts) = (digest(&array), array.histogram_with_edges(&edges).unwrap());
            support::forcing(form, || array.sort(Ascending)).unwrap();

            assert_eq!(digest(&array), before);
            let (earlier, later) = (array.view(0..LEN - 1).unwrap(), array.view(1..LEN).unwrap());
            assert_eq!(earlier.greater(&later).count().unwrap(), 0);
            let lows = Array::from_slice(device, &edges[..1000]).unwrap();
            let starts = array.searchsorted(&lows, Side::Left).unwrap();
            assert_eq!(
                starts.to_vec().unwrap(),
                counts.exclusive_scan().unwrap().to_vec().unwrap()
            );

            let ends = Array::from_slice(device, &[0, LEN as i64 - 1]).unwrap();
            let extremes = array.gather(&ends).unwrap().to_vec().unwrap();
            assert_eq!(extremes, [array.min().unwrap(), array.max().unwrap()]);
            array.swap_pairs(&ends.view(0..1).unwrap(), &ends.view(1..2).unwrap()).unwrap();
            assert_eq!([array.get(LEN - 1).unwrap(), array.get(0).unwrap()], *extremes);
            array.scatter(&ends, 7).unwrap();
            assert_eq!(array.get(LEN - 1).unwrap(), 7);
        }
    });
}

#[test]
#[ignore = "needs 40 GiB of device memory"]
fn positions_and_counts_pass_2_to_the_32() {
    for_each_device(|device| {
        let Some(array) = within_limit(device, LEN, Array::<u8>::zeros(device, LEN)) else {
            return;
        };
        array.set(5, 1).unwrap();
        let counts = array.histogram_with_edges(&[0, 1, 2]).unwrap();
        assert_eq!(counts.to_vec().unwrap(), [LEN as i64 - 1, 1]);
        let Some(positions) = within_limit(device, 8 * LEN, array.argsort(Descending)) else {
            return;
        };
        assert_eq!(positions.view(0..7).unwrap().to_vec().unwrap(), [5, 0, 1, 2, 3, 4, 6]);
        let (earlier, later) =
            (positions.view(6..LEN - 1).unwrap(), positions.view(7..LEN).unwrap());
        assert!((&later - &earlier).equal(1).all().unwrap());
    });
}
