//! The range of each operation's result, from the ranges of its operands.

use super::LaunchFacts;
use super::range::Range;
use crate::intrinsic::Intrinsic;
use crate::op::{BinaryOp, CompareOp, WorkItemQuery};
use crate::types::Scalar;

/// The result in unbounded arithmetic, which the caller must fit to the type; `None` if unknown.
pub(super) fn binary(op: BinaryOp, scalar: Scalar, a: Range, b: Range) -> Option<Range> {
    let is_count = b.is_within(Range::between(0, i128::from(scalar.bits()) - 1));
    match op {
        BinaryOp::Add => Some(a.add(b)),
        BinaryOp::Subtract => Some(a.add(b.negate())),
        BinaryOp::Multiply => a.multiply(b),
        // A divisor of 0 counts as 1.
        BinaryOp::Divide if b.low >= 0 => a.corners(b, |a, b| Some(a / b.max(1))),
        BinaryOp::Remainder if a.low >= 0 && a.high < b.low => Some(a),
        BinaryOp::Remainder if b.low >= 0 => {
            let most = b.high.max(1) - 1;
            Some(Range::between(a.low.clamp(-most, 0), a.high.clamp(0, most)))
        }
        BinaryOp::ShiftLeft if is_count => {
            a.multiply(Range::stepping(1 << b.low, 1 << b.high, 1 << b.low))
        }
        BinaryOp::ShiftRight if is_count => a.corners(b, |a, b| Some(a >> b)),
        BinaryOp::ShiftRight => Some(Range::between(a.low.min(0), a.high.max(0))),
        BinaryOp::And => {
            let high = [a, b].iter().filter(|side| side.low >= 0).map(|side| side.high).min()?;
            let step = [a, b].iter().filter_map(|side| side.single()).map(lowest_bit).max();
            let step = step.unwrap_or(1);
            Some(Range::stepping(0, high - high % step, step))
        }
        BinaryOp::Or | BinaryOp::Xor if a.low >= 0 && b.low >= 0 => {
            let all_ones = (a.high.max(b.high) + 1).cast_unsigned().next_power_of_two() - 1;
            Some(Range::between(0, all_ones.cast_signed().min(a.high + b.high)))
        }
        _ => None,
    }
}

fn lowest_bit(mask: i128) -> i128 {
    (mask & -mask).max(1)
}

pub(super) fn intrinsic(intrinsic: Intrinsic, scalar: Scalar, operands: &[Range]) -> Option<Range> {
    match (intrinsic, operands) {
        (Intrinsic::Min, &[a, b]) => a.corners(b, |a, b| Some(a.min(b))),
        (Intrinsic::Max, &[a, b]) => a.corners(b, |a, b| Some(a.max(b))),
        (Intrinsic::CountLeadingZeros | Intrinsic::PopCount, _) => {
            Some(Range::between(0, scalar.bits().into()))
        }
        _ => None,
    }
}

/// What each operand can be if the comparison comes out as `holds`; `None` if it cannot.
pub(super) fn compared(op: CompareOp, holds: bool, a: Range, b: Range) -> Option<[Range; 2]> {
    let ordered = |a: Range, b: Range, gap: i128| {
        let below = a.stretched(a.low, a.high.min(b.high - gap))?;
        Some([below, b.stretched(b.low.max(a.low + gap), b.high)?])
    };
    let without = |range: Range, other: Range| match other.single() {
        Some(end) if end == range.low => range.stretched(end + 1, range.high),
        Some(end) if end == range.high => range.stretched(range.low, end - 1),
        _ => Some(range),
    };
    match (op, holds) {
        (CompareOp::Equal, true) | (CompareOp::NotEqual, false) => a.meet(b).map(|both| [both; 2]),
        (CompareOp::Equal | CompareOp::NotEqual, _) => Some([without(a, b)?, without(b, a)?]),
        (CompareOp::Less, true) | (CompareOp::GreaterEqual, false) => ordered(a, b, 1),
        (CompareOp::LessEqual, true) | (CompareOp::Greater, false) => ordered(a, b, 0),
        (CompareOp::Greater, true) | (CompareOp::LessEqual, false) => {
            ordered(b, a, 1).map(|[b, a]| [a, b])
        }
        (CompareOp::GreaterEqual, true) | (CompareOp::Less, false) => {
            ordered(b, a, 0).map(|[b, a]| [a, b])
        }
    }
}

pub(super) fn work_item(query: WorkItemQuery, d: usize, launch: &LaunchFacts) -> Option<Range> {
    let global = i128::from(*launch.global.get(d)?);
    let (offset, local) = (i128::from(launch.offset[d]), i128::from(launch.local[d]));
    let last_group = (global - 1) / local;
    Some(match query {
        WorkItemQuery::Dimensions => Range::exactly(launch.dimensions.into()),
        WorkItemQuery::GlobalSize => Range::exactly(global),
        WorkItemQuery::GlobalId => Range::between(offset, offset + global - 1),
        WorkItemQuery::GlobalOffset => Range::exactly(offset),
        WorkItemQuery::LocalSize => Range::between(global - last_group * local, local.min(global)),
        WorkItemQuery::EnqueuedLocalSize => Range::exactly(local),
        WorkItemQuery::LocalId => Range::between(0, local.min(global) - 1),
        WorkItemQuery::GroupCount => Range::exactly(last_group + 1),
        WorkItemQuery::GroupId => Range::between(0, last_group),
    })
}
