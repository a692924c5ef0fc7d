//! Filter, partition and unique.

use ferry::{Array, Device};

use super::helpers::*;
use super::keys::{assert_same_bits, from_bits};
use super::tiles::*;
use crate::harness::for_each_device;

const LEN: usize = (1 << 15) + 1;

/// The elements whose mask is not zero, and the others.
fn split<T: Sample, M: Sample>(elements: &[T], mask: &[M]) -> [Vec<T>; 2] {
    [true, false].map(|side| {
        let pairs = elements.iter().zip(mask).filter(|&(_, &m)| (m != M::default()) == side);
        pairs.map(|(&element, _)| element).collect()
    })
}

#[track_caller]
fn check_both<T: Sample, M: Sample>(array: &Array<T>, mask: &Array<M>, sides: [Vec<T>; 2]) {
    assert_same("filter", &array.filter(mask).unwrap().to_vec().unwrap(), &sides[0]);
    let (parted, count) = array.partition(mask).unwrap();
    assert_eq!(count, sides[0].len());
    assert_same("partition", &parted.to_vec().unwrap(), &sides.concat());
}

#[test]
fn both_sides_keep_their_order() {
    fn check<T: Sample>(device: &Device) {
        let masks = sparse::<u8>(LEN, 2, 1);
        let mask = Array::from_slice(device, &masks).unwrap();
        for_each_prefix(device, ("select", 24), &data::<T>(LEN, 2), |array, host| {
            check_both(array, &mask.view(0..host.len()).unwrap(), split(host, &masks));
        });
    }
    for_each_device(|device| for_each_type!(device, check));
}

#[test]
fn any_share_can_be_kept_by_a_mask_that_is_an_expression() {
    let host = data::<u32>((1 << 18) + (1 << 15) + 5, 3);
    for_each_device(|device| {
        let array = Array::from_slice(device, &host).unwrap().view(1..host.len()).unwrap();
        for_each_form(device, |_| {
            for limit in [0, 1 << 17, 1 << 29, 1 << 31, u32::MAX - (1 << 17), u32::MAX] {
                let masks: Vec<_> = host[1..].iter().map(|&x| u8::from(x < limit)).collect();
                check_both(&array, &array.less(limit), split(&host[1..], &masks));
            }
        });
    });
}

#[test]
fn a_mask_has_any_type_and_the_arrays_length() {
    for_each_device(|device| {
        let array = Array::from_slice(device, &[f32::NAN, -0.0, 0.25, 0.0]).unwrap();
        let doubled = (&array * 2.0).filter(&array).unwrap();
        assert_same("floats", &doubled.to_vec().unwrap(), &[f32::NAN, 0.5]);
        let short = Array::from_slice(device, &[1u8]).unwrap();
        assert_refused(
            array.filter(&short),
            "`filter` needs arrays of one length, and got 4 and 1",
        );
        assert_refused(array.partition(&short), "`partition` needs arrays of one length");
    });
}

#[test]
fn unique_values_are_sorted_with_one_nan() {
    fn check<T: Sample>(device: &Device) {
        if !is_sampled(device, ("unique", T::NUMBER_TYPE), 8) {
            return;
        }
        let (values, mut random) = ([edges::<T>(), data(3000, 4)].concat(), Random::new(5));
        for (len, kinds) in [(0, 1), (1, 1), (2, 1), (900, edges::<T>().len()), (LEN, values.len())]
        {
            let host: Vec<T> = (0..len).map(|_| values[random.below(kinds)]).collect();
            let (nans, mut expected): (Vec<T>, Vec<T>) =
                host.iter().partition(|x| x.to_f64().is_nan());
            expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
            expected.dedup();
            expected.extend(nans.first());
            let unique = Array::from_slice(device, &host).unwrap().unique().unwrap();
            assert_same("unique", &unique.to_vec().unwrap(), &expected);
        }
    }
    for_each_device(|device| for_each_type!(device, check));
}

/// Some devices take a subnormal for zero when they compute with it.
#[test]
fn subnormals_stay_apart_in_unique() {
    fn check<T: Sample>(device: &Device) {
        let sign = 1 << (8 * size_of::<T>() - 1);
        let floats = |bits: &[u64]| bits.iter().map(|&bits| from_bits(bits)).collect::<Vec<T>>();
        let array = Array::from_slice(device, &floats(&[2, sign, 1, sign | 1, 0, 2])).unwrap();
        assert_same_bits("unique", &array.unique().unwrap(), &floats(&[sign | 1, sign, 1, 2]));
    }
    for_each_device(|device| for_types!([f32 f64] device, check));
}
