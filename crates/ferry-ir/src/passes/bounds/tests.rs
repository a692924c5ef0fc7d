//! The prover's arithmetic, against every number in small ranges.

use super::range::Range;
use super::transfer;
use crate::op::{BinaryOp, CompareOp, Literal};
use crate::types::Scalar;

fn ranges() -> Vec<Range> {
    let shapes = [(0, 0), (1, 1), (3, 1), (2, 4), (3, 6)];
    let from =
        |low: i128| shapes.map(|(steps, step)| Range::stepping(low, low + steps * step, step));
    [-9, -4, -1, 0, 1, 2, 5, 8, 30].into_iter().flat_map(from).collect()
}

fn members(range: Range) -> impl Iterator<Item = i128> + Clone {
    (range.low..=range.high).step_by(range.step.max(1) as usize)
}

fn holds(range: Range, number: i128) -> bool {
    assert_eq!((range.high - range.low) % range.step.max(1), 0, "{range:?} is malformed");
    (range.low..=range.high).contains(&number) && (number - range.low) % range.step.max(1) == 0
}

fn for_all_pairs(check: impl Fn(Range, Range, i128, i128)) {
    for (a, b) in ranges().into_iter().flat_map(|a| ranges().into_iter().map(move |b| (a, b))) {
        members(a).for_each(|x| members(b).for_each(|y| check(a, b, x, y)));
    }
}

#[test]
fn a_result_that_fits_its_type_is_in_the_predicted_range() {
    use BinaryOp::*;
    let scalar = Scalar::I32;
    for op in [Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, And, Or, Xor] {
        for_all_pairs(|a, b, x, y| {
            let predicted = transfer::binary(op, scalar, a, b);
            let Some(predicted) = predicted.filter(|r| r.is_within(Range::of(scalar))) else {
                return;
            };
            let [x, y] = [x, y].map(|number| Literal::from_integer(scalar, number));
            let result = x.binary(op, y).unwrap().as_integer().unwrap();
            assert!(holds(predicted, result), "{op:?} of {a:?} and {b:?} misses {result}");
        });
    }
}

#[test]
fn a_comparison_never_rules_out_the_operands_that_gave_it() {
    use CompareOp::*;
    for_all_pairs(|a, b, x, y| {
        let outcomes = [x == y, x != y, x < y, x <= y, x > y, x >= y];
        for (op, outcome) in
            [Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual].into_iter().zip(outcomes)
        {
            let [left, right] = transfer::compared(op, outcome, a, b).unwrap();
            assert!(holds(left, x) && holds(right, y), "{op:?} of {x} in {a:?} and {y} in {b:?}");
        }
    });
}

#[test]
fn a_hull_holds_both_and_a_meet_holds_what_they_share() {
    for_all_pairs(|a, b, x, y| {
        assert!(holds(a.hull(b), x) && holds(a.hull(b), y));
        assert!(x != y || holds(a.meet(b).unwrap(), x));
    });
}
