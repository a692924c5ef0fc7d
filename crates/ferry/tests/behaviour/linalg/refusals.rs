//! Singular matrices, numbers that are not finite, and shapes that do not fit.

use ferry::ErrorKind::{self, InvalidArgument, Overflow, Singular, Unsupported};
use ferry::linalg::Layout::{ColumnMajor, RowMajor};
use ferry::{Array, Device, Matrix};

use super::host::{Host, LAYOUTS, Real};
use crate::arrays::helpers::{Form, for_each_form, for_types};
use crate::harness::{assert_refused_as, compiles_slowly, for_each_device};

#[test]
fn a_singular_matrix_names_its_first_dependent_column() {
    fn test<T: Real>(device: &Device) {
        let refused = |a: &Host, column: usize| {
            let words = format!("singular: column {column} (counting from 0)");
            assert_refused_as(a.on::<T>(device, LAYOUTS[column % 2]).lu(), Singular, &words);
        };
        refused(&Host::from_rows(&[[0.0]]), 0);
        refused(&Host::from_rows(&[[1.0, 2.0], [2.0, 4.0]]), 1);
        let random = Host::random(141, 141, 2);
        for column in [0, 7, 8, 64, 127, 128, 140] {
            refused(&random.map(|_, j, x| if j == column || j == 140 { 0.0 } else { x }), column);
        }
        refused(&random.map(|i, _, x| if i == 3 { 0.0 } else { x }), 140);
        let small = Host::random(21, 21, 3);
        refused(&small.map(|i, j, x| if i == 17 { small.at(2, j) } else { x }), 20);
    }
    for_each_device(|device| {
        for_each_form(device, |form| match form != Form::Chunks && compiles_slowly(device) {
            true => test::<f32>(device),
            false => for_types!([f32 f64] device, test),
        });
    });
}

#[test]
fn a_nan_or_an_infinity_is_named_by_its_place_and_nothing_is_lost() {
    fn test<T: Real>(device: &Device) {
        let (a, b) = (Host::random(300, 300, 1), Host::random(300, 3, 2));
        let lu = a.on::<T>(device, ColumnMajor).lu().unwrap();
        let values = [(f64::NAN, "NaN"), (f64::NEG_INFINITY, "an infinity")];
        for ((value, name), layout) in values.into_iter().flat_map(|v| LAYOUTS.map(|o| (v, o))) {
            let spoil =
                |host: &Host, place| host.map(|i, j, x| if (i, j) == place { value } else { x });
            let matrix = spoil(&a, (17, 299)).on::<T>(device, layout);
            let words = format!("the matrix has {name} in row 17, column 299");
            assert_refused_as(matrix.clone().into_lu(), InvalidArgument, &words);
            assert_eq!(
                Host::of(&matrix).map(|i, j, x| if x.is_finite() { x } else { a.at(i, j) }),
                a
            );

            let words = format!("the right-hand side has {name} in row 299, column 1");
            assert_refused_as(
                lu.solve(&spoil(&b, (299, 1)).on(device, layout)),
                InvalidArgument,
                &words,
            );
        }
    }
    for_each_device(|device| for_types!([f32 f64] device, test));
}

#[test]
fn an_overflow_is_an_error() {
    fn test<T: Real>(device: &Device) {
        let of = |host: Host| host.on::<T>(device, RowMajor);
        let growing = of(Host::from_rows(&[[1.0, T::LARGEST], [-1.0, T::LARGEST]]));
        assert_refused_as(growing.lu(), Overflow, "in column 1");
        let (a, b) = (of(Host::from_rows(&[[0.25]])), of(Host::from_rows(&[[1.0, T::LARGEST]])));
        assert_refused_as(a.solve(&b), Overflow, "the solution overflows");
    }
    for_each_device(|device| for_types!([f32 f64] device, test));
}

#[test]
fn shapes_that_do_not_fit_are_named() {
    for_each_device(|device| {
        let of = |rows, columns| Host::random(rows, columns, 1).on::<f32>(device, RowMajor);
        let six = Array::<f32>::zeros(device, 6).unwrap();
        let refused = |result, words| assert_refused_as(result, InvalidArgument, words);
        refused(Matrix::new(&six, 2, 2, RowMajor), "6 elements do not make a 2 x 2");
        refused(Matrix::new(&six, usize::MAX, 2, RowMajor), "6 elements do not make");
        refused(of(2, 3).matmul(&of(2, 3)), "a 2 x 3 matrix by a 2 x 3 one");
        refused(of(3, 3).lu().unwrap().solve(&of(2, 3)), "needs 3 rows, but is 2 x 3");
        assert_refused_as(of(2, 3).solve(&of(2, 1)), InvalidArgument, "square, and is 2 x 3");
        assert_refused_as(of(0, 1).determinant(), InvalidArgument, "square, and is 0 x 1");
        assert_refused_as(
            of(2, 2).residual(&of(2, 2), &of(2, 1)),
            InvalidArgument,
            "must be 2 x 1",
        );

        let none = Array::<f32>::zeros(device, 0).unwrap();
        let empty = |rows, columns| Matrix::new(&none, rows, columns, RowMajor);
        assert_refused_as(empty(1 << 31, 0), Unsupported, "at most 2147483647 rows");
        let vast = empty(1 << 30, 0).unwrap().matmul(&empty(0, 1 << 30).unwrap());
        assert_refused_as(vast, ErrorKind::OutOfMemory, "out of memory");
    });
}
