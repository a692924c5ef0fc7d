//! Inverses, determinants, condition numbers and residuals.

use ferry::Device;
use ferry::linalg::Layout::{ColumnMajor, RowMajor};

use super::host::{Host, LAYOUTS, Real, assert_inverts, assert_solves};
use crate::arrays::helpers::for_types;
use crate::harness::for_each_device;

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance * expected.abs(), "{actual} is not {expected}");
}

fn hilbert(n: usize) -> Host {
    Host::from_fn(n, n, |i, j| 1.0 / (i + j + 1) as f64)
}

#[test]
fn inverses_invert_and_the_condition_is_near_the_true_one() {
    fn test<T: Real>(device: &Device) {
        for (n, layout) in [1, 2, 5, 33, 70, 131].into_iter().zip(LAYOUTS.into_iter().cycle()) {
            // Uneven columns tell the 1-norm from the infinity norm.
            let a = Host::random(n, n, 4).map(|_, j, x| if j == n / 2 { x * 16.0 } else { x });
            let solution = a.on::<T>(device, layout).inverse().unwrap();
            assert_eq!((solution.x.layout(), solution.warning), (layout, None));
            let inverse = Host::of(&solution.x);
            assert_inverts::<T>(&format!("n = {n}"), &a, &inverse);
            let share = solution.condition / (a.norm() * inverse.norm());
            assert!((1.0 / 3.0..1.05).contains(&share), "n = {n}: {share}");
        }
    }
    for_each_device(|device| for_types!([f32 f64] device, test));
}

#[test]
fn a_nearly_singular_matrix_gives_a_warning() {
    fn test<T: Real>(device: &Device) {
        let solve = |a: &Host| {
            let b = Host::random(a.rows, 1, 1).on::<T>(device, ColumnMajor);
            a.on(device, RowMajor).solve(&b).unwrap()
        };
        let sound = solve(&hilbert(4));
        assert_near(sound.condition, 28_375.0, 0.01);
        assert_eq!(sound.warning, None);

        // The second has no small pivot to give it away.
        let steep = Host::from_fn(60, 60, |i, j| if i < j { -1.0 } else { f64::from(i == j) });
        let blurred = Host::from_rows(&[[1.0, 1.0], [1.0, 1.0 + 2.0 * T::ROUNDING]]);
        for a in [blurred, steep] {
            let warning = solve(&a).warning.unwrap();
            assert!(warning.condition() * T::ROUNDING > 0.5, "{warning}");
            assert!(warning.to_string().contains("nearly singular"));
        }
    }
    for_each_device(|device| for_types!([f32 f64] device, test));
}

#[test]
fn the_scale_of_a_matrix_does_not_matter() {
    fn test<T: Real>(device: &Device) {
        // Its columns' norms overflow at the large scale, though no element ever does.
        let unit = Host::from_fn(12, 12, |i, j| if i == j { 1.0 } else { f64::from(i > j) / 4.0 });
        let b = Host::from_fn(12, 1, |i, _| f64::from(i == 0));
        let expected = unit.on::<T>(device, RowMajor).lu().unwrap().condition().unwrap();
        for scale in [T::LARGEST.log2().round() - 1.0, T::LEAST_NORMAL.log2() + 12.0] {
            let scaled = |a: &Host| a.map(|_, _, x| x * scale.exp2()).on::<T>(device, RowMajor);
            let solution = scaled(&unit).solve(&scaled(&b)).unwrap();
            assert_solves(&format!("at 2^{scale}"), &unit, &solution.x, &b);
            assert_near(solution.condition, expected, 1e-4);
        }
    }
    for_each_device(|device| for_types!([f32 f64] device, test));
}

#[test]
fn determinants_have_their_sign_and_do_not_overflow_on_the_way() {
    fn test<T: Real>(device: &Device) {
        let of = |a: &Host| a.on::<T>(device, RowMajor);
        let small = Host::from_rows(&[[0.0, 2.0, 1.0], [4.0, 1.0, 0.0], [2.0, 0.0, 3.0]]);
        assert_near(of(&small).determinant().unwrap(), -26.0, 8.0 * T::ROUNDING);
        assert_eq!(of(&Host::identity(0)).determinant().unwrap(), 1.0);
        for n in [2, 3, 4, 130] {
            let rotation = Host::from_fn(n, n, |i, j| f64::from(i == (j + 1) % n));
            assert_eq!(of(&rotation).determinant().unwrap(), [-1.0, 1.0][n % 2]);
        }

        let powers = |exponent: fn(usize) -> f64| {
            of(&Host::identity(40).map(|i, _, x| x * exponent(i).exp2())).lu().unwrap()
        };
        assert_eq!(powers(|i| if i < 20 { 100.0 } else { -100.0 }).determinant(), 1.0);
        assert_eq!(powers(|i| if i < 20 { -100.0 } else { 101.0 }).determinant(), 1_048_576.0);
        let huge = powers(|_| 100.0);
        assert_eq!((huge.determinant(), huge.log_determinant().0), (f64::INFINITY, 1.0));
        assert_near(huge.log_determinant().1, 4000.0 * std::f64::consts::LN_2, 1e-15);

        let singular = of(&Host::from_rows(&[[1.0, 2.0], [2.0, 4.0]]));
        assert_eq!(singular.determinant().unwrap(), 0.0);
        assert_eq!(singular.log_determinant().unwrap(), (0.0, f64::NEG_INFINITY));
    }
    for_each_device(|device| for_types!([f32 f64] device, test));
}

#[test]
fn the_residual_is_that_of_the_worst_column() {
    fn test<T: Real>(device: &Device) {
        let a = Host::from_rows(&[[1.0, 2.0], [3.0, 6.0]]).on::<T>(device, RowMajor);
        let x = Host::from_rows(&[[1.0, 0.0, 1.0], [1.0, 0.0, -3.0]]).on(device, ColumnMajor);
        let b = |last| Host::from_rows(&[[3.0, 0.0, -5.0], [9.0, 0.0, last]]).on(device, RowMajor);
        assert_eq!(a.residual(&x, &b(-15.0)).unwrap(), 0.0);
        assert_near(a.residual(&x, &b(-13.0)).unwrap(), 2.0 / (8.0 * 4.0), 1e-14);
    }
    for_each_device(|device| for_types!([f32 f64] device, test));
}

#[test]
fn an_empty_system_has_an_empty_solution() {
    for_each_device(|device| {
        let a = Host::identity(0).on::<f32>(device, RowMajor);
        let b = Host::random(0, 3, 0).on(device, RowMajor);
        let solution = a.solve(&b).unwrap();
        assert_eq!((solution.x.rows(), solution.x.columns(), solution.warning), (0, 3, None));
        assert_eq!(a.residual(&solution.x, &b).unwrap(), 0.0);
        assert_eq!(a.inverse().unwrap().x.rows(), 0);
    });
}
