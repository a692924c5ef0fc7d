//! Views, copies and rearrangements.

use ferry::{Array, Buffer, Device, Scalar, ScalarType};

use super::helpers::*;
use crate::harness::for_each_device;

#[test]
fn reversal_at_every_length_and_alignment() {
    fn check<T: Sample>(device: &Device, form: Form) {
        if !is_sampled(device, ("reverse", T::NUMBER_TYPE, form), 4) {
            return;
        }
        let lanes = 16 / size_of::<T>();
        let lengths =
            lengths_around(&[2 * lanes, 4 * lanes, 512 * lanes, 4096, 8192, 8192 * lanes]);
        let mut host = data::<T>(8192 * lanes + 20, 9);
        let array = Array::from_slice(device, &host).unwrap();
        for (len, start) in lengths.into_iter().flat_map(|len| [0, 1, lanes].map(|at| (len, at))) {
            // From 1, a length of -2 modulo the lanes aligns both ends after a head.
            for range in [start..start + len, start..start + len.saturating_sub(2)] {
                array.view(range.clone()).unwrap().reverse().unwrap();
                host[range].reverse();
            }
            assert_same((len, start), &array.to_vec().unwrap(), &host);
        }
    }
    for_each_device(|device| {
        for_each_form(device, |form| for_types!([u8 i16 f32 u64] device, check, form));
    });
}

#[test]
fn random_moves_match_a_vec() {
    fn check<T: Sample>(device: &Device, form: Form) {
        if !is_sampled(device, ("moves", T::NUMBER_TYPE, form), 16) {
            return;
        }
        let (len, mut random) = (10_000, Random::new(10));
        let mut host = data::<T>(len, 11);
        let array = Array::from_slice(device, &host).unwrap();
        for turn in 0..60 {
            let count = random.below(len / 2) >> random.below(12);
            let step = if random.below(2) == 0 { 1 } else { 16 };
            let a = random.below(len / 2 - count);
            let b = a + (count + random.below(len - a - 2 * count - 16)).next_multiple_of(step);
            match turn % 6 {
                0 => {
                    array.swap(a, b).unwrap();
                    host.swap(a, b);
                }
                1 => {
                    array.swap_ranges(b..b + count, a).unwrap();
                    let (low, high) = host.split_at_mut(b);
                    low[a..a + count].swap_with_slice(&mut high[..count]);
                }
                2 => {
                    array.view(a..=b).unwrap().rotate(-(count as i64)).unwrap();
                    host[a..=b].rotate_left(count);
                }
                3 => {
                    array.view(a..a + count / 8).unwrap().fill(T::of(turn)).unwrap();
                    host[a..a + count / 8].fill(T::of(turn));
                }
                _ => {
                    let to = [a + random.below(count + 1), b][turn as usize / 6 % 2];
                    let (from, to) = if turn % 2 == 0 { (a, to) } else { (to, a) };
                    array.copy_within(from..from + count, to).unwrap();
                    host.copy_within(from..from + count, to);
                }
            }
            assert_same((turn, a, b, count), &array.to_vec().unwrap(), &host);
        }
    }
    for_each_device(|device| for_each_form(device, |form| for_each_type!(device, check, form)));
}

#[test]
fn rotation_is_numpys_roll() {
    for_each_device(|device| {
        for (by, expected) in
            [(1, [3, 1, 2]), (-1, [2, 3, 1]), (6, [1, 2, 3]), (i64::MIN, [3, 1, 2])]
        {
            let array = Array::from_slice(device, &[1, 2, 3]).unwrap();
            array.rotate(by).unwrap();
            assert_eq!(array.to_vec().unwrap(), expected, "by {by}");
        }
    });
}

#[test]
fn copies_are_apart_and_views_are_not() {
    for_each_device(|device| {
        let x = Array::from_slice(device, &[1, 2, 3]).unwrap();
        let (view, copy, cast) = (x.view(1..).unwrap(), x.copy().unwrap(), x.cast::<i32>());
        let (longer, shorter) = (x.resized(5, 9).unwrap(), x.resized(2, 9).unwrap());
        let joined = Array::concatenate(&[&view, &x.view(..0).unwrap(), &(&x + 1)]).unwrap();
        let abroad = view.copy_to(&Device::by_id("cpu").unwrap()).unwrap();
        view.set(0, -2).unwrap();
        assert_eq!(x.to_vec().unwrap(), [1, -2, 3]);
        assert_eq!([copy.to_vec().unwrap(), cast.to_vec().unwrap()], [[1, 2, 3]; 2]);
        assert_eq!(longer.to_vec().unwrap(), [1, 2, 3, 9, 9]);
        assert_eq!(shorter.to_vec().unwrap(), [1, 2]);
        assert_eq!(joined.to_vec().unwrap(), [2, 3, 2, 3, 4]);
        assert_eq!(abroad.device().id(), "cpu");
        assert_eq!(abroad.copy_to(device).unwrap().to_vec().unwrap(), [2, 3]);

        let byte = Array::from_slice(device, &[200u8]).unwrap().untyped();
        let mixed = Array::concatenate(&[&byte, &shorter.untyped()]).unwrap();
        assert_eq!(mixed.to_vec().unwrap(), [200, 1, 2].map(Scalar::I32));
    });
}

#[test]
fn a_buffers_bytes_are_an_array_of_any_type() {
    for_each_device(|device| {
        let buffer = Buffer::from_slice(device, &[0u8, 0, 1, 0, 2, 0, 7]).unwrap();
        let of = |range| Array::from_byte_buffer(&buffer.view(range)?, ScalarType::U16);
        let mut shorts = of(2..6).unwrap();
        shorts += 256;
        assert_eq!(buffer.to_vec().unwrap(), [0, 0, 1, 1, 2, 1, 7]);
        assert_eq!(shorts.to_byte_buffer().unwrap().to_vec().unwrap(), [1, 1, 2, 1]);
        assert_refused(of(1..5), "from byte 1 on");
        assert_refused(of(0..7), "7 bytes");
    });
}

#[test]
fn operations_on_an_empty_array_succeed() {
    for_each_device(|device| {
        let mut empty = Array::<f32>::from_slice(device, &[]).unwrap();
        empty += (&empty * 2.0).sin();
        empty.fill(1.0).unwrap();
        empty.reverse().unwrap();
        empty.rotate(3).unwrap();
        empty.copy_within(.., 0).unwrap();
        empty.swap_ranges(.., 0).unwrap();
        let abroad = empty.copy_to(&Device::by_id("cpu").unwrap()).unwrap();
        assert!(Array::concatenate(&[&abroad, &abroad]).unwrap().to_vec().unwrap().is_empty());
    });
}

#[test]
fn a_bad_range_is_named_and_changes_nothing() {
    for_each_device(|device| {
        let x = Array::from_slice(device, &[1, 2, 3, 4]).unwrap();
        assert_refused(x.view(2..5), "2..5 is no range of an array of 4");
        assert_refused(x.view(5..), "5..4");
        assert_refused(x.view(..=usize::MAX), "18446744073709551616");
        assert_refused(x.copy_within(0..2, 3), "3..5");
        assert_refused(x.copy_within(0..2, usize::MAX), "no range");
        assert_refused(x.swap(0, 4), "index 4");
        assert_refused(x.swap_ranges(0..2, 1), "overlap");
        assert_refused(x.assign(x.view(..2).unwrap()), "2 elements to an array of 4");
        assert_refused(Array::<i32>::concatenate(&[]), "no arrays");
        assert_eq!(x.to_vec().unwrap(), [1, 2, 3, 4]);
    });
}
