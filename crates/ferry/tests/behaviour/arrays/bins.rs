//! `searchsorted` and histograms.

use ferry::array::Order::Ascending;
use ferry::array::Side;
use ferry::{Array, Device, Scalar};

use super::helpers::*;
use super::keys::*;
use crate::harness::for_each_device;

fn with_longs(mut test: impl FnMut(&Device)) {
    for_each_device(|device| match device.has_longs() {
        true => test(device),
        false => {
            let array = Array::from_slice(device, &[1u32]).unwrap();
            assert_refused(array.searchsorted(&array, Side::Left), "needs the type long");
        }
    });
}

#[test]
fn searchsorted_finds_both_sides() {
    fn check<T: Sample>(device: &Device, form: Form) {
        if !is_sampled(device, ("searchsorted", T::NUMBER_TYPE, form), 7) {
            return;
        }
        let lengths = lengths_around(&[8, 256, 1024]);
        for (&len, &count) in lengths.iter().zip(lengths.iter().cycle().skip(5)) {
            let mut sorted = keys::<T>(Keys::WithEdges, len + 1, 1);
            sorted[1..].sort_by(|a, b| compare(a, b, Ascending));
            let values = keys::<T>(Keys::WithEdges, count + 1, 1 + len as u64 % 2);
            let view =
                |host: &[T]| Array::from_slice(device, host).unwrap().view(1..host.len()).unwrap();
            for side in [Side::Left, Side::Right] {
                let place = |value| {
                    sorted[1..].partition_point(|element| {
                        match compare(element, value, Ascending) {
                            ordering if side == Side::Left => ordering.is_lt(),
                            ordering => ordering.is_le(),
                        }
                    }) as i64
                };
                let places = view(&sorted).searchsorted(&view(&values), side).unwrap();
                assert_same_bits(side, &places, &values[1..].iter().map(place).collect::<Vec<_>>());
            }
        }
    }
    with_longs(|device| for_each_form(device, |form| for_each_type!(device, check, form)));
}

#[test]
fn searchsorted_compares_different_types_by_value() {
    with_longs(|device| {
        let sorted = Array::from_slice(device, &[1u8, 2, 200]).unwrap().untyped();
        let values = Array::from_slice(device, &[-1.0f32, 1.5, 300.0]).unwrap().untyped();
        assert_eq!(sorted.searchsorted(&values, Side::Left).unwrap().to_vec().unwrap(), [0, 1, 3]);

        // No type holds both, and doubles cannot tell these apart.
        let base = 1 << 60;
        let signed = Array::from_slice(device, &[-1, 0, base, base + 1, i64::MAX]).unwrap();
        let unsigned = [0, base as u64 + 1, base as u64 + 2, 1 << 63, u64::MAX];
        let unsigned = Array::from_slice(device, &unsigned).unwrap();
        let places = |sorted: Array, values: Array| {
            sorted.searchsorted(&values, Side::Left).unwrap().to_vec().unwrap()
        };
        assert_eq!(places(signed.untyped(), unsigned.untyped()), [1, 3, 4, 5, 5]);
        assert_eq!(places(unsigned.untyped(), signed.untyped()), [0, 0, 1, 1, 3]);
    });
}

fn counted<T: Sample>(elements: &[T], edges: &[f64]) -> Vec<i64> {
    let (bins, mut counts) = (edges.len() - 1, vec![0; edges.len() - 1]);
    let inside =
        elements.iter().map(|x| x.to_f64()).filter(|x| (edges[0]..=edges[bins]).contains(x));
    inside.for_each(|x| counts[edges[..bins].partition_point(|&edge| edge <= x) - 1] += 1);
    counts
}

#[test]
fn histograms_count_as_plain_rust_does() {
    fn check<T: Sample>(device: &Device, form: Form) {
        if !is_sampled(device, ("histogram", T::NUMBER_TYPE, form), 10) {
            return;
        }
        let host = [edges::<T>(), data::<T>(131_073, 2)].concat();
        let array = Array::from_slice(device, &host).unwrap();
        let reach = if T::IS_FLOAT { 512.0 } else { T::GREATEST.to_f64() };
        let lengths = lengths_around(&[2048, 32_768, 131_072]);
        for (len, bins) in
            lengths.into_iter().zip([7, 1, 1024, 1025, 4096, 4097].into_iter().cycle())
        {
            let (view, host) = (array.view(1..len + 1).unwrap(), &host[1..=len]);
            let range = if len % 2 == 0 { (-0.75 * reach, reach) } else { (2.0, 1.5 * reach) };
            let (counts, edges) = view.histogram(bins, Some(range)).unwrap();
            assert_eq!(edges.len(), bins + 1);
            assert_same_bits((len, bins), &counts, &counted(host, &edges));
        }
        let mut uneven: Vec<_> =
            host[..60].iter().map(|x| x.to_f64()).filter(|x| !x.is_nan()).collect();
        uneven.extend([0.1, 0.2, 7.0, 1e300]);
        uneven.sort_by(f64::total_cmp);
        for edges in [&uneven[..], &uneven[9..40], &[-1e30, -1e29], &[0.2, 0.7], &[-0.0, 0.0]] {
            let counts = array.view(0..5000).unwrap().histogram_with_edges(edges).unwrap();
            assert_same_bits(edges, &counts, &counted(&host[..5000], edges));
        }
    }
    with_longs(|device| for_each_form(device, |form| for_each_type!(device, check, form)));
}

/// The expected values follow from NumPy's rules for edges, and NumPy 2.4 gives the same.
#[test]
fn equal_bins_have_numpys_edges() {
    fn histogram<T: Sample>(
        device: &Device,
        elements: &[T],
        bins: usize,
        range: Option<(f64, f64)>,
    ) -> (Vec<i64>, Vec<f64>) {
        let array = Array::from_slice(device, elements).unwrap();
        let (counts, edges) = array.histogram(bins, range).unwrap();
        (counts.to_vec().unwrap(), edges)
    }
    with_longs(|device| {
        let tenths: Vec<f32> = (0..=10).map(|i| i as f32 / 10.0).collect();
        let (counts, edges) = histogram(device, &tenths, 10, Some((0.0, 1.0)));
        assert_eq!((counts, edges[9]), (vec![1, 1, 1, 1, 1, 1, 1, 1, 1, 2], 0.9f32.into()));
        let (counts, edges) = histogram(device, &tenths, 10, None);
        assert_eq!(
            (counts, edges[9]),
            (vec![1, 1, 1, 1, 1, 1, 1, 1, 2, 1], 0.900_000_04f32.into())
        );
        assert_eq!(histogram(device, &[5f32, 5.0], 2, None), (vec![0, 2], vec![4.5, 5.0, 5.5]));
        assert_eq!(histogram::<f32>(device, &[], 2, None), (vec![0, 0], vec![0.0, 0.5, 1.0]));
        let (counts, edges) = histogram(device, &[0i32, 3, 7, 10], 10, Some((0.0, 1.0)));
        assert_eq!((counts[0], edges[3]), (1, 0.300_000_000_000_000_04));
    });
}

#[test]
fn integer_edges_are_exact_and_float_edges_meet_doubles() {
    with_longs(|device| {
        let base = 1i64 << 60;
        let array = Array::from_slice(device, &[base - 65, base - 64, base, base + 1]).unwrap();
        let exact = array.histogram_with_edges(&[0, base, base + 1, base + 1]).unwrap();
        assert_eq!(exact.to_vec().unwrap(), [2, 1, 1]);
        let rounded = array.histogram_with_edges(&[0.0, base as f64, base as f64]).unwrap();
        assert_eq!(rounded.to_vec().unwrap(), [1, 3]);
    });
}

#[test]
fn bad_bins_are_refused() {
    with_longs(|device| {
        let array = Array::from_slice(device, &[1.0, f32::NAN]).unwrap();
        assert_refused(array.histogram(0, Some((0.0, 1.0))), "1 to 16777216 bins, not 0");
        assert_refused(array.histogram(usize::MAX, None), "1 to 16777216 bins");
        assert_refused(array.histogram(2, Some((1.0, 0.0))), "not be 1.0 to 0.0");
        assert_refused(array.histogram(2, Some((0.0, f64::INFINITY))), "finite");
        assert_refused(array.histogram(2, None), "NaN to NaN");
        assert_refused(array.histogram(100, Some((1.0, 1.000_001))), "100 equal bins with float");
        assert_refused(array.histogram_with_edges(&[1.0]), "not 0");
        assert_refused(array.histogram_with_edges(&[1, 3, 2]), "3 at position 1 is followed by 2");
        assert_refused(array.histogram_with_edges(&[Scalar::U8(1), f32::NAN.into()]), "NaN");
    });
}
