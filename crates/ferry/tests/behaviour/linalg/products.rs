//! Products of small whole numbers, which are exact in any order of summing.

use ferry::linalg::Layout;
use ferry::{Array, Device, DeviceKind, ErrorKind, Matrix, ScalarType};

use super::host::{Host, LAYOUTS, Real};
use crate::arrays::helpers::{Form, for_each_form, for_types};
use crate::harness::{assert_refused, assert_refused_as, compiles_slowly, for_each_device};

fn whole_numbers(rows: usize, columns: usize, seed: u64) -> Host {
    Host::random(rows, columns, seed).map(|_, _, x| (x * 8.0).round())
}

fn check<T: Real>(device: &Device, [m, k, n]: [usize; 3], layouts: &[[Layout; 2]]) {
    let (a, b) = (whole_numbers(m, k, 1), whole_numbers(k, n, 2));
    // For a large product, A (B v) = C v stands in for the whole comparison.
    let probe = if m * k * n > 1 << 22 { whole_numbers(n, 2, 3) } else { Host::identity(n) };
    let expected = a.times(&b.times(&probe));
    for &[of_a, of_b] in layouts {
        let c = a.on::<T>(device, of_a).matmul(&b.on(device, of_b)).unwrap();
        assert_eq!(c.layout(), of_a);
        assert!(Host::of(&c).times(&probe) == expected, "{m} x {k} x {n}, {of_a:?}, {of_b:?}");
    }
}

fn all_layouts() -> Vec<[Layout; 2]> {
    LAYOUTS.iter().flat_map(|&a| LAYOUTS.map(|b| [a, b])).collect()
}

#[test]
fn any_shapes_multiply_in_any_orders() {
    let empty = [[0, 0, 0], [0, 3, 2], [3, 0, 2], [4, 0, 4], [3, 2, 0]];
    let thin = [[1, 1, 1], [1, 9, 1], [9, 1, 7], [67, 33, 1], [2, 4099, 3], [4, 4100, 4]];
    let around_tiles = [[64, 16, 64], [68, 20, 60], [65, 17, 63], [97, 129, 25]];
    for_each_device(|device| {
        for_each_form(device, |form| {
            for shape in [&empty[..], &thin, &around_tiles].concat() {
                if form == Form::Chunks || !compiles_slowly(device) {
                    for_types!([f32 f64] device, check, shape, &all_layouts());
                } else if shape[1] > 9 && shape[0] > 60 && shape[2] > 1 {
                    // A sample, since each pair of orders is a program to build.
                    check::<f32>(device, shape, &[[Layout::ColumnMajor; 2]]);
                }
            }
        });
    });
}

#[test]
fn the_largest_tiles_multiply() {
    for_each_device(|device| {
        // Enough tiles for every compute unit.
        let units = device.compute_units().unwrap_or(64) as usize;
        let side = 128 * (2 * units).isqrt() + 132;
        let layouts = if device.kind() == DeviceKind::Gpu { 4 } else { 1 };
        for_each_form(device, |form| {
            if form != Form::Chunks && compiles_slowly(device) {
                return println!("  left out: these tiles take this driver too long to build");
            }
            for shape in [[side, 20, side], [side + 1, 19, side - 1]] {
                for_types!([f32 f64] device, check, shape, &all_layouts()[..layouts]);
            }
        });
    });
}

#[test]
#[ignore = "needs a large GPU"]
fn large_products_with_long_sums_multiply() {
    for_each_device(|device| {
        for shape in [[1540, 1028, 1540], [1539, 1025, 1541]] {
            check::<f32>(device, shape, &all_layouts());
        }
    });
}

#[test]
fn an_infinity_reaches_only_its_own_row() {
    for_each_device(|device| {
        let a =
            whole_numbers(5, 3, 1).map(|i, j, x| if (i, j) == (4, 2) { f64::INFINITY } else { x });
        let b = Host::from_fn(3, 2, |_, _| 1.0);
        let c = a.on::<f32>(device, Layout::ColumnMajor).matmul(&b.on(device, Layout::ColumnMajor));
        assert_eq!(Host::of(&c.unwrap()), a.times(&b));
    });
}

#[test]
fn views_transposes_and_lazy_arrays_are_matrices() {
    for_each_device(|device| {
        let numbers = Array::<f32>::iota(device, 7, 0.0, 1.0).unwrap();
        let a = Matrix::new(&numbers.view(1..7).unwrap(), 2, 3, Layout::RowMajor).unwrap();
        let square = a.matmul(&a.transposed()).unwrap();
        assert_eq!(square.array().to_vec().unwrap(), [14.0, 32.0, 32.0, 77.0]);
        let by_columns = a.in_layout(Layout::ColumnMajor).unwrap();
        assert_eq!(by_columns.array().to_vec().unwrap(), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);

        let lazy = Matrix::column(&(numbers.view(0..3).unwrap() * 2.0)).unwrap();
        assert_eq!(a.matmul(&lazy).unwrap().array().to_vec().unwrap(), [16.0, 34.0]);
    });
}

#[test]
fn types_known_at_run_time_widen() {
    for_each_device(|device| {
        let floats = Array::from_slice(device, &[2.0f32, 0.0, 0.0, 4.0]).unwrap().untyped();
        let a = Matrix::new(&floats, 2, 2, Layout::RowMajor).unwrap();
        assert_eq!(a.matmul(&a).unwrap().array().scalar_type(), ScalarType::F32);

        let b = Matrix::column(&Array::from_slice(device, &[16_777_217, 2]).unwrap().untyped());
        if !device.has_doubles() {
            return assert_refused_as(b, ErrorKind::Unsupported, "double");
        }
        let b = b.unwrap();
        let doubles = |matrix: Matrix| matrix.array().typed::<f64>().unwrap().to_vec().unwrap();
        assert_eq!(doubles(a.matmul(&b).unwrap()), [33_554_434.0, 8.0]);
        assert_eq!(doubles(a.solve(&b).unwrap().x), [8_388_608.5, 0.5]);
        assert_refused(a.lu().unwrap().solve(&b), "the factors are floats");
    });
}
