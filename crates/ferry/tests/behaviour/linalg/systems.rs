//! Factors and solutions, at sizes around the strips, the panels and the tiles.

use std::time::Duration;

use ferry::linalg::Layout;
use ferry::{Array, Device, DeviceKind, ErrorKind, Matrix, Queue};

use super::host::{Host, LAYOUTS, Real, THRESHOLD, assert_factors, assert_solves};
use crate::arrays::helpers::{Form, for_each_form, for_types, lengths_around};
use crate::harness::{compiles_slowly, for_each_device};

/// The host's check of the factors takes cubic time.
const LARGEST_MULTIPLIED_OUT: usize = 130;

fn random(n: usize, seed: u64) -> Host {
    Host::random(n, n, seed)
}

fn zero_diagonal(n: usize, seed: u64) -> Host {
    random(n, seed).map(|i, j, x| if i == j && n > 1 { 0.0 } else { x })
}

/// Singular values from 1 down to ten roundings, between two reflections.
fn ill_conditioned<T: Real>(n: usize, seed: u64) -> Host {
    let value = |i: usize| (10.0 * T::ROUNDING).powf(i as f64 / n.max(2) as f64);
    let reflect = |a: Host, seed| {
        let v = Host::random(1, n, seed);
        let (along, square) = (v.times(&a), v.elements.iter().map(|x| x * x).sum::<f64>());
        Host::from_fn(n, n, |j, i| a.at(i, j) - 2.0 * v.at(0, i) * along.at(0, j) / square)
    };
    let diagonal = Host::from_fn(n, n, |i, j| if i == j { value(i) } else { 0.0 });
    reflect(reflect(diagonal, seed), seed + 1).map(|_, _, x| T::of(x).to_f64())
}

fn check<T: Real>(device: &Device, name: &str, a: &Host, layouts: [Layout; 2], columns: usize) {
    let what = format!("{name}, n = {}, {columns} columns, {layouts:?}", a.rows);
    let lu = a.on::<T>(device, layouts[0]).into_lu().unwrap_or_else(|e| panic!("{what}: {e}"));
    if a.rows <= LARGEST_MULTIPLIED_OUT {
        assert_factors(&what, a, &lu);
    }
    let b = Host::random(a.rows, columns, 9);
    let x = lu.solve(&b.on(device, layouts[1])).unwrap();
    assert_eq!(x.layout(), layouts[1]);
    assert_solves(&what, a, &x, &b);
}

/// The kinds of matrix take turns with the orders and the numbers of right-hand sides.
fn check_sizes<T: Real>(device: &Device, sizes: &[usize]) {
    for (turn, &n) in sizes.iter().enumerate() {
        let seed = n as u64;
        let kinds = [
            ("random", random(n, seed)),
            ("zero diagonal", zero_diagonal(n, seed)),
            ("ill-conditioned", ill_conditioned::<T>(n, seed)),
        ];
        for ((name, a), turn) in kinds.iter().zip(turn..) {
            let layouts = [LAYOUTS[turn % 2], LAYOUTS[turn / 2 % 2]];
            check::<T>(device, name, a, layouts, [1, 4, 9, 1, 0][turn % 5]);
        }
    }
}

#[test]
fn residuals_are_small_at_every_boundary() {
    let sizes = lengths_around(&[4, 8, 32, 64, 96, 128, 256]);
    for_each_device(|device| for_types!([f32 f64] device, check_sizes, &sizes));
}

#[test]
fn every_form_solves() {
    for_each_device(|device| {
        for_each_form(device, |form| match (form, device.kind()) {
            (Form::Chunks, _) => check_sizes::<f32>(device, &[200]),
            (_, DeviceKind::Gpu) => {
                for_types!([f32 f64] device, check_sizes, &lengths_around(&[8, 128, 512]));
            }
            // A sample, since each program takes seconds to build there.
            _ if compiles_slowly(device) => {
                check::<f32>(device, "random", &random(133, 1), [Layout::ColumnMajor; 2], 3);
            }
            _ => for_types!([f32 f64] device, check_sizes, &[1, 9, 132]),
        });
    });
}

#[test]
#[ignore = "needs a large GPU"]
fn tall_panels_solve() {
    fn check_one<T: Real>(device: &Device, n: usize) {
        let random = |len, seed| Array::<T>::random(device, len, seed).unwrap() - T::of(0.5);
        let a = Matrix::new(&random(n * n, 1), n, n, LAYOUTS[n % 2]).unwrap();
        let b = Matrix::new(&random(n * 4, 2), n, 4, Layout::ColumnMajor).unwrap();
        let x = a.lu().unwrap().solve(&b).unwrap();
        let ratio = a.residual(&x, &b).unwrap() / T::ROUNDING;
        println!("  n = {n} in {}: {ratio:.1}", T::NUMBER_TYPE.name());
        assert!(ratio < THRESHOLD);
    }
    for_each_device(|device| {
        for_each_form(device, |_| {
            for_types!([f32 f64] device, check, "random", &random(1025, 1), LAYOUTS, 2);
            for_types!([f32 f64] device, check_one, 4099);
            check_one::<f32>(device, 16_516);
            check_one::<f64>(device, 8324);
        });
    });
}

#[test]
fn pivots_come_from_anywhere() {
    fn test<T: Real>(device: &Device) {
        let n = 150;
        for (name, row_of) in [
            ("identity", (|j, _| j) as fn(usize, usize) -> usize),
            ("reversal", |j, n| n - 1 - j),
            ("rotation down", |j, n| (j + 1) % n),
            ("rotation up", |j, n| (j + n - 1) % n),
            ("stride", |j, n| j * 7 % n),
        ] {
            let a = Host::from_fn(n, n, |i, j| f64::from(i == row_of(j, n)));
            let lu = a.on::<T>(device, Layout::ColumnMajor).lu().unwrap();
            assert_eq!(lu.row_order(), (0..n).map(|j| row_of(j, n)).collect::<Vec<_>>(), "{name}");
            assert_eq!(Host::of(lu.factors()), Host::identity(n), "{name}");
        }
    }
    for_each_device(|device| for_types!([f32 f64] device, test));
}

#[test]
fn only_into_lu_changes_the_array_and_only_its_own_part() {
    for_each_device(|device| {
        let (n, a) = (70, random(70, 3));
        for layout in LAYOUTS {
            let padded = [vec![7.0f32; 3], a.in_layout(layout), vec![7.0; 5]].concat();
            let whole = Array::from_slice(device, &padded).unwrap();
            let matrix = Matrix::new(&whole.view(3..3 + n * n).unwrap(), n, n, layout).unwrap();
            let copy = matrix.lu().unwrap();
            assert_eq!(whole.to_vec().unwrap(), padded);

            let earlier = &whole + 0.0;
            assert_factors("in a view", &a, &matrix.into_lu().unwrap());
            let factors = copy.factors().array().to_vec().unwrap();
            assert_eq!(whole.to_vec().unwrap(), [vec![7.0; 3], factors, vec![7.0; 5]].concat());
            assert_eq!(earlier.to_vec().unwrap(), padded);
        }
    });
}

#[test]
fn a_cancel_at_any_moment_gives_an_error_or_the_right_factors() {
    for_each_device(|device| {
        let n = if device.kind() == DeviceKind::Gpu { 1500 } else { 140 };
        let (queue, elements) =
            (Queue::new(device).unwrap(), Array::<f32>::random(device, n * n, 5));
        let a =
            Matrix::new(&elements.unwrap().on(&queue).unwrap(), n, n, Layout::RowMajor).unwrap();
        let factor = || a.lu().and_then(|lu| lu.factors().array().to_vec());
        let expected = factor().unwrap();
        for microseconds in [0, 100, 300, 1000, 3000, 10_000] {
            let outcome = std::thread::scope(|scope| {
                scope.spawn(|| {
                    std::thread::sleep(Duration::from_micros(microseconds));
                    queue.cancel();
                });
                factor()
            });
            match outcome {
                Ok(factors) => assert!(factors == expected),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Cancelled, "{error}"),
            }
        }
        assert!(factor().unwrap() == expected);
    });
}

#[test]
fn threads_factor_side_by_side_and_get_the_same_bits() {
    for_each_device(|device| {
        let n = if device.kind() == DeviceKind::Gpu { 1500 } else { 140 };
        let elements = Array::<f32>::random(device, n * n, 5).unwrap();
        let factor = || {
            let own = elements.on(&Queue::new(device).unwrap()).unwrap();
            let lu = Matrix::new(&own, n, n, Layout::RowMajor).unwrap().lu().unwrap();
            lu.factors().array().to_vec().unwrap()
        };
        let alone = factor();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert!((0..2).all(|_| factor() == alone)));
            }
        });
    });
}
