//! Sorts, in every form.

use ferry::array::Order::{self, Ascending, Descending};
use ferry::{Array, Buffer, Device, DeviceKind, ScalarType};

use super::helpers::*;
use super::keys::*;
use crate::harness::for_each_device;

/// Long enough for several tiles of any form, and for several batches.
const LONG: usize = 70_001;

/// The form for short arrays ends at 256, 1,024 or 2,048, and tiles are multiples of 1,024.
fn boundaries() -> Vec<usize> {
    let tiles = (1..=12).map(|step| step * 1024);
    lengths_around(&tiles.chain([32, 256, 16_384, 32_768]).collect::<Vec<_>>())
}

fn check_argsort<T: Sample>(
    what: impl std::fmt::Debug,
    keys: &Array<T>,
    order: Order,
    to: &[usize],
) {
    if has_type::<i64>(keys.device()) {
        let expected: Vec<_> = to.iter().map(|&position| position as i64).collect();
        assert_same_bits(what, &keys.argsort(order).unwrap(), &expected);
    }
}

/// Gives `check` each boundary's keys, a direction, and the order that they should come out in.
fn at_each_boundary<T: Sample>(mut check: impl FnMut(&[T], Order, &[usize])) {
    let all = keys::<T>(Keys::WithEdges, 32_769, 1).into_iter().rev().collect::<Vec<_>>();
    let orders = [Ascending, Descending].map(|order| (order, stable_order(&all, order)));
    for (len, (order, whole)) in boundaries().into_iter().zip(orders.iter().cycle()) {
        let skipped = all.len() - len;
        let positions: Vec<_> = whole.iter().filter_map(|at| at.checked_sub(skipped)).collect();
        check(&all[skipped..], *order, &positions);
    }
}

#[test]
fn keys_sort_at_every_boundary() {
    fn check<T: Sample>(device: &Device, form: Form) {
        if !is_form_sampled(device, form, ("sort", T::NUMBER_TYPE), 5) {
            return;
        }
        at_each_boundary::<T>(|host, order, positions| {
            let array = Array::from_slice(device, host).unwrap();
            array.sort(order).unwrap();
            assert_same_bits(order, &array, &picked(host, positions));
        });
    }
    for_each_device(|device| for_each_form(device, |form| for_each_type!(device, check, form)));
}

#[test]
fn argsort_is_stable_at_every_boundary() {
    fn check<T: Sample>(device: &Device, form: Form) {
        if !is_form_sampled(device, form, ("argsort", T::NUMBER_TYPE), 6) {
            return;
        }
        at_each_boundary::<T>(|host, order, positions| {
            let array = Array::from_slice(device, host).unwrap();
            check_argsort(order, &array, order, positions);
            assert_same_bits("the keys are left alone", &array, host);
        });
    }
    for_each_device(|device| {
        for_each_form(device, |form| for_types!([i8 u16 i32 u64 f32 f64] device, check, form));
    });
}

#[test]
fn every_kind_of_keys_sorts_into_a_new_array() {
    fn check<T: Sample>(device: &Device, form: Form) {
        if !is_form_sampled(device, form, ("sort", T::NUMBER_TYPE), 5) {
            return;
        }
        let kinds = [Keys::Numbers, Keys::WithEdges, Keys::Skewed, Keys::Constant, Keys::Rising];
        for (kind, order) in kinds.into_iter().zip([Descending, Ascending].into_iter().cycle()) {
            let host = keys::<T>(kind, LONG, 2);
            let array = Array::from_slice(device, &host).unwrap();
            let expected = picked(&host, &stable_order(&host, order));
            assert_same_bits((kind, order), &array.sorted(order).unwrap(), &expected);
            assert_same_bits("the input is left alone", &array, &host);
        }
    }
    for_each_device(|device| for_each_form(device, |form| for_each_type!(device, check, form)));
}

#[test]
fn values_follow_their_keys_within_views() {
    fn check<K: Sample, V: Sample>(device: &Device, form: Form) {
        let has_types = has_type::<K>(device) && has_type::<V>(device);
        if !has_types || !is_form_sampled(device, form, (K::NUMBER_TYPE, V::NUMBER_TYPE), 8) {
            return;
        }
        let lengths =
            lengths_around(&[256, 2048, 3072, 4096, 6144, 8192, 12_288]).into_iter().chain([LONG]);
        let kinds = [Keys::WithEdges, Keys::Skewed, Keys::Constant, Keys::WithEdges];
        for (i, len) in lengths.enumerate() {
            let (kind, order) = (kinds[i % 4], [Ascending, Descending][i / 4 % 2]);
            let mut host = (keys::<K>(kind, len + 8, 3), keys::<V>(Keys::WithEdges, len + 8, 4));
            let keys = Array::from_slice(device, &host.0).unwrap();
            let values = Array::from_slice(device, &host.1).unwrap();
            let (own, other) = (3..len + 3, 5..len + 5);
            let views = (keys.view(own.clone()).unwrap(), values.view(other.clone()).unwrap());
            views.0.sort_by_key(&views.1, order).unwrap();

            let positions = stable_order(&host.0[own.clone()], order);
            host.0.splice(own.clone(), picked(&host.0[own], &positions));
            host.1.splice(other.clone(), picked(&host.1[other], &positions));
            assert_same_bits((kind, order, "keys"), &keys, &host.0);
            assert_same_bits((kind, order, "values"), &values, &host.1);
        }
    }
    for_each_device(|device| {
        for_each_form(device, |form| {
            check::<u8, i8>(device, form);
            check::<i8, f64>(device, form);
            check::<i16, u16>(device, form);
            check::<u32, u8>(device, form);
            check::<f32, f32>(device, form);
            check::<i32, i64>(device, form);
            check::<f64, i16>(device, form);
            check::<u64, u64>(device, form);
        });
    });
}

#[test]
fn keys_and_values_of_different_sizes_can_share_a_buffer() {
    let (keys, values) = (data::<u8>(LONG, 6), data::<u16>(LONG, 7));
    let bytes = |keys: &[u8], values: &[u16]| -> Vec<u8> {
        let values = values.iter().flat_map(|value| value.to_le_bytes());
        [9].into_iter().chain(keys.iter().copied()).chain(values).chain([9]).collect()
    };
    let positions = stable_order(&keys, Descending);
    let expected = bytes(&picked(&keys, &positions), &picked(&values, &positions));
    for_each_device(|device| {
        let buffer = Buffer::from_slice(device, &bytes(&keys, &values)).unwrap();
        let part = |range, ty| Array::from_byte_buffer(&buffer.view(range).unwrap(), ty).unwrap();
        let values = part(1 + LONG..1 + 3 * LONG, ScalarType::U16);
        part(1..1 + LONG, ScalarType::U8).sort_by_key(&values, Descending).unwrap();
        assert_same("bytes", &buffer.to_vec().unwrap(), &expected);
    });
}

#[test]
fn long_views_sort_in_every_form_on_every_device() {
    for_each_device(|device| {
        let len = if device.kind() == DeviceKind::Gpu { 5 << 20 } else { 300_000 };
        let host = data::<u32>(len + 77, 5);
        let mut expected = host.clone();
        expected[1..len].sort_unstable();
        for_each_form(device, |form| {
            let array = Array::from_slice(device, &host).unwrap();
            array.view(1..len).unwrap().sort(Ascending).unwrap();
            assert_same_bits(form, &array, &expected);
        });
    });
}

#[test]
fn sorting_respects_expressions_and_shared_memory() {
    for_each_device(|device| {
        let array = Array::from_slice(device, &[3u32, 1, 2, 30, 10, 20]).unwrap();
        let earlier = &array + 1;
        let part = |range| array.view(range).unwrap();
        part(0..3).sort_by_key(&part(3..6), Descending).unwrap();
        assert_eq!(array.to_vec().unwrap(), [3, 2, 1, 30, 20, 10]);
        assert_eq!(earlier.sorted(Ascending).unwrap().to_vec().unwrap(), [2, 3, 4, 11, 21, 31]);

        assert_refused(part(0..3).sort_by_key(&part(2..5), Ascending), "overlap");
        assert_refused(part(0..3).sort_by_key(&part(3..5), Ascending), "3 keys and 2 values");
        assert_refused((&part(0..3) + &part(3..5)).sort(Ascending), "3 elements");
        assert_eq!(array.to_vec().unwrap(), [3, 2, 1, 30, 20, 10]);
        array.untyped().sort_by_key(&array, Ascending).unwrap();
        assert_eq!(array.to_vec().unwrap(), [1, 2, 3, 10, 20, 30]);
    });
}
