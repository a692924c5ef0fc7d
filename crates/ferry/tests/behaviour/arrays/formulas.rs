//! Expressions that are given as text.

use ferry::array::Formula;
use ferry::{Array, ErrorKind, Scalar, ScalarType};

use super::helpers::*;
use crate::harness::for_each_device;

#[test]
fn text_fuses_with_operators() {
    for_each_device(|device| {
        let host = data::<f32>(3000, 7);
        let x = Array::from_slice(device, &host).unwrap();
        let k = Array::from_slice(device, &data::<u8>(3000, 8)).unwrap();
        for scale in [0.5, -4.0] {
            // These names are also those of Ferry's own macros and variables.
            let formula = Formula::new("i & 1 ? fmax(RUN, 0) * in_T : NAN // odd");
            let formula = formula.array("RUN", &(&x + 1.0)).array("i", &k).with("in_T", scale);
            let result = formula.apply().unwrap().typed::<f32>().unwrap() - 2.0;
            let reference = |(x, k): (&f32, u8)| match k & 1 {
                1 => (x + 1.0).max(0.0) * scale as f32 - 2.0,
                _ => f32::NAN,
            };
            let expected: Vec<_> = host.iter().zip(data(3000, 8)).map(reference).collect();
            assert_same(scale, &result.to_vec().unwrap(), &expected);
        }
    });
}

#[test]
fn signed_overflow_in_text_wraps() {
    for_each_device(|device| {
        let x = Array::from_slice(device, &[i32::MAX, 0]).unwrap();
        let result = Formula::new("x + 1 > x").array("x", &x).apply().unwrap();
        assert_eq!(result.to_vec().unwrap(), [Scalar::I32(0), Scalar::I32(1)]);
    });
}

#[test]
fn numbers_take_types_by_the_arrays_and_their_values() {
    use ScalarType::{F32, F64, I8, I32, I64};
    for_each_device(|device| {
        let ty = |array, number: ferry::array::Operand| {
            let x = Array::zeros_of(device, array, 1).unwrap();
            Formula::new("a").array("x", &x).with("a", number).apply().unwrap().scalar_type()
        };
        assert_eq!(ty(F32, 0.1.into()), F32);
        assert_eq!(ty(I8, 0.1.into()), if device.has_doubles() { F64 } else { F32 });
        assert_eq!(ty(F32, 7i64.into()), I32);
        assert_eq!(ty(F32, Scalar::I8(7).into()), I8);
        if device.has_longs() {
            assert_eq!(ty(F32, u32::MAX.into()), I64);
        }
    });
}

#[test]
fn the_most_arrays_run_and_more_are_refused() {
    for_each_device(|device| {
        let sum_of = |count: i32| {
            let names: Vec<_> = (0..count).map(|n| format!("x{n}")).collect();
            let formula =
                (0..count).zip(&names).fold(Formula::new(names.join("+")), |f, (n, name)| {
                    f.array(name, &Array::from_slice(device, &[n, 1]).unwrap())
                });
            (formula.apply()? + 1).typed::<i32>()?.to_vec()
        };
        assert_eq!(sum_of(24).unwrap(), [277, 25]);
        assert_refused(sum_of(25), "24 are arrays");
    });
}

#[test]
fn errors_point_into_the_text() {
    for_each_device(|device| {
        let x = Array::<f32>::zeros(device, 2).unwrap();
        let apply = |text: &str| Formula::new(text).array("x", &x).apply();
        assert_refused_as(apply("x + yy"), ErrorKind::Compile, "expression:1:5");
        assert_refused(apply("x; } kernel void k() { 0"), "the end of the expression");
        assert_refused(apply("*(global float *)8"), "cannot use memory");
        assert_refused(apply(&"(".repeat(100_000)), "limit");
        assert_refused(Formula::new("1").array("a b", &x).apply(), "cannot name an operand");
        assert_refused(Formula::new("a").with("a", 1).apply(), "needs an array");
    });
}
