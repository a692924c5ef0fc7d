//! Guesses whether gangs are faster than single items, and how large they should be.

use std::collections::BTreeSet;

use ferry_ir::{CompareOp, Op, Scalar, Statement, Value, walk};

use super::arithmetic::{Method, method};
use super::memory::moves_in_rows;
use super::shapes::{MAX_DEFERRED_OPERATIONS, Shape, Shapes};
use super::{Gangs, LANES, MAX_ITEMS};
use crate::cranelift::host::Host;
use crate::cranelift::liveness::{Place, Slot};
use crate::cranelift::simd::fills_registers;
use crate::cranelift::source::Source;

const TURNS_PER_LOOP: f64 = 16.0;
/// What a call of the maths library counts as, where an instruction is 1.
const CALL: f64 = 30.0;
/// Moving a number between a lane and a scalar register.
const LANE_MOVE: f64 = 1.0;
/// How much more a gang does in a loop that its items leave at different times.
const DIVERGENCE: f64 = 1.5;
/// An access in the loop over the active lanes, with its share of that loop's misses.
const MASKED_ACCESS: f64 = 10.0;
/// Going from one item, or gang, to the next.
const NEXT_ITEM: f64 = 4.0;
/// The share of a gang's lanes that must have items.
const LEAST_FILLING: f64 = 0.8;
/// Gangs are used if they seem to take less than this share of the time.
const WORTHWHILE: f64 = 0.8;
/// How many SIMD registers the variables of a loop may take. x86-64 has 16.
const LOOP_REGISTERS: u32 = 8;

/// `None` if single items are faster.
pub(super) fn gang_items(
    host: &Host,
    source: Source<'_>,
    shapes: &Shapes,
    row_items: u32,
    wanted: Gangs,
) -> Option<u32> {
    // Two registers for each value hide most of the time that an instruction waits for another.
    let most = if has_crowded_loop(source, shapes) { 2 * LANES } else { MAX_ITEMS };
    let filling = |items: u32| f64::from(row_items) / f64::from(row_items.next_multiple_of(items));
    let mut sizes = [most, most / 2, LANES].into_iter();
    let items =
        sizes.find(|&items| items >= LANES && filling(items) >= LEAST_FILLING).unwrap_or(LANES);

    let mut estimate = Estimate {
        host,
        source,
        shapes,
        in_vectors: in_vectors(source),
        items: items.into(),
        single: NEXT_ITEM,
        gang: NEXT_ITEM / f64::from(items),
    };
    estimate.block(&source.function.body, Weight { turns: 1.0, waste: 1.0, is_ragged: false });
    let is_faster = estimate.gang / filling(items) < WORTHWHILE * estimate.single;
    (is_faster || wanted == Gangs::WherePossible).then_some(items)
}

/// Whether in the largest gangs, an innermost loop would have too many registers to write, or would
/// read from more places than a set of the cache has lines.
fn has_crowded_loop(source: Source<'_>, shapes: &Shapes) -> bool {
    let (function, mut is_crowded) = (source.function, false);
    walk(&function.body, &mut |statement| {
        let Statement::Loop { body, .. } = statement else { return };
        let (mut written, mut gathers, mut is_innermost) = (BTreeSet::new(), false, true);
        walk(body, &mut |inner| match *inner {
            Statement::Write(variable, _) => _ = written.insert(Slot::Variable(variable)),
            Statement::Let(value) if let Op::Load { pointer, .. } = function.values[value].op => {
                gathers |= shapes.of(pointer) == Shape::Varying && source.is_shared(pointer);
            }
            Statement::Loop { .. } => is_innermost = false,
            _ => {}
        });
        written.retain(|&slot| shapes.of_slot(slot) == Shape::Varying);
        let numbers = written.iter().map(|slot| source.number(slot.ty(function)));
        let words: u32 = numbers.map(|(scalar, n)| scalar.bytes().div_ceil(4) * u32::from(n)).sum();
        is_crowded |= is_innermost && (gathers || MAX_ITEMS / LANES * words > LOOP_REGISTERS);
    });
    is_crowded
}

/// By value: whether it goes into a vector that single items keep in SIMD registers.
fn in_vectors(source: Source<'_>) -> Vec<bool> {
    let mut found = vec![false; source.function.values.len()];
    for (value, definition) in source.function.values.iter().rev() {
        let passes_it_on = match definition.op {
            Op::Compose(_) => fills_registers(source.number(definition.ty)),
            Op::Unary(..) | Op::Binary(..) | Op::Intrinsic(..) => found[value.index()],
            _ => false,
        };
        if passes_it_on {
            definition.op.for_each_operand(|operand| found[operand.index()] = true);
        }
    }
    found
}

#[derive(Clone, Copy)]
struct Weight {
    turns: f64,
    /// For each turn that an item needs, how many its gang takes.
    waste: f64,
    /// In a loop that items leave at different times, so that lanes are often missing.
    is_ragged: bool,
}

/// Counts instructions for each item.
struct Estimate<'a> {
    host: &'a Host,
    source: Source<'a>,
    shapes: &'a Shapes,
    in_vectors: Vec<bool>,
    items: f64,
    single: f64,
    gang: f64,
}

impl Estimate<'_> {
    fn block(&mut self, block: &[Statement], mut weight: Weight) {
        for statement in block {
            let mut inner = weight;
            let (single, gang) = match *statement {
                Statement::Let(value) => self.value(value, weight),
                Statement::Store { pointer, value, .. }
                | Statement::AtomicStore { pointer, value, .. } => {
                    self.access(pointer, value, weight)
                }
                Statement::Write(_, value) => {
                    let is_masked = self.shapes.writes.get(&(statement as Place)) == Some(&true);
                    (0.0, if is_masked { 3.0 * self.registers(value) } else { 0.0 })
                }
                Statement::If { condition, ref accept, .. } => {
                    inner.turns /= 2.0;
                    let test = &self.source.function.values[condition].op;
                    // What follows is for one group or one item alone.
                    if let (Op::Compare(CompareOp::NotEqual, ..), [Statement::Return(_)]) =
                        (test, &**accept)
                    {
                        weight.turns /= TURNS_PER_LOOP;
                    }
                    let is_uniform = self.shapes.of(condition) == Shape::Uniform;
                    if is_uniform { (1.0, 1.0 / self.items) } else { (2.0, 8.0 / self.items) }
                }
                Statement::Loop { label, ref body, .. } => {
                    inner.turns *= TURNS_PER_LOOP;
                    if self.shapes.divergent.contains(&Some(label)) && !self.ends_by_id(body) {
                        (inner.waste, inner.is_ragged) = (DIVERGENCE, true);
                    }
                    (0.0, 0.0)
                }
                Statement::Barrier(..) => (2.0 * NEXT_ITEM, 2.0 * NEXT_ITEM / self.items),
                _ => (1.0, 1.0 / self.items),
            };
            self.single += single * weight.turns;
            self.gang += gang * weight.turns * weight.waste;
            statement.blocks().for_each(|block| self.block(block, inner));
        }
    }

    /// Whether a loop's test sets the items' ids against a limit. Neighbours then leave about together.
    fn ends_by_id(&self, body: &[Statement]) -> bool {
        let first = body.iter().find(|statement| !statement.is_let());
        let Some(&Statement::If { condition, .. }) = first else { return false };
        let (mut left, mut has_id, mut seen) = (vec![condition], false, 0);
        while let Some(value) = left.pop() {
            let op = &self.source.function.values[value].op;
            let is_test = matches!(op, Op::Unary(..) | Op::Binary(..) | Op::Compare(..))
                && self.source.scalar_of(value) == Scalar::Bool;
            seen += 1;
            match self.shapes.of(value) {
                Shape::Uniform => {}
                Shape::Linear(_) | Shape::Likely(_) => has_id = true,
                Shape::Varying if is_test && seen < MAX_DEFERRED_OPERATIONS => {
                    op.for_each_operand(|operand| left.push(operand))
                }
                Shape::Varying => return false,
            }
        }
        has_id
    }

    /// The registers that a varying value takes, for each item.
    fn registers(&self, value: Value) -> f64 {
        let (scalar, count) = self.source.number(self.source.function.values[value].ty);
        f64::from(scalar.bytes().div_ceil(4) * u32::from(count)) / f64::from(LANES)
    }

    fn value(&self, value: Value, weight: Weight) -> (f64, f64) {
        let is_varying = self.shapes.of(value) == Shape::Varying;
        match self.source.function.values[value].op {
            Op::Literal(_)
            | Op::Parameter(_)
            | Op::Read(_)
            | Op::Hardware(..)
            | Op::ObjectAddress(_)
            | Op::Compose(_)
            | Op::Extract(..)
            | Op::PointerCast(_)
            | Op::Field { .. }
            | Op::Offset { .. }
            | Op::Element { .. } => (0.0, 0.0),
            Op::Load { pointer, .. } | Op::AtomicLoad { pointer, .. } => {
                self.access(pointer, value, weight)
            }
            Op::Atomic { .. } => (3.0, 3.0 + LANE_MOVE),
            _ => match method(self.host, self.source, self.shapes, value) {
                // Cranelift lifts it out of the loop over the items.
                _ if self.shapes.of(value) == Shape::Uniform
                    && self.source.liveness.is_fixed(value) =>
                {
                    (0.0, 0.0)
                }
                Method::Calls if is_varying => (CALL, CALL + 4.0 * LANE_MOVE),
                Method::Calls => (CALL, CALL / self.items),
                Method::Unrolled if is_varying => (1.0, 1.0 + 2.5 * LANE_MOVE),
                Method::Simd if is_varying => {
                    let is_packed = self.in_vectors[value.index()];
                    (if is_packed { self.registers(value) } else { 1.0 }, self.registers(value))
                }
                _ => (1.0, 1.0 / self.items),
            },
        }
    }

    fn access(&self, pointer: Value, value: Value, weight: Weight) -> (f64, f64) {
        let number @ (scalar, count) = self.source.number(self.source.function.values[value].ty);
        let (single, transposed) = match moves_in_rows(number) {
            true => (self.registers(value), 2.0 * self.registers(value)),
            false => (count.into(), LANE_MOVE * f64::from(count)),
        };
        let gang = match self.shapes.of(pointer) {
            Shape::Uniform if self.shapes.of(value) == Shape::Uniform => single / self.items,
            Shape::Linear(stride) | Shape::Likely(stride)
                if count == 1 && stride == scalar.bytes().into() =>
            {
                self.registers(value) + 2.0 / self.items
            }
            _ if weight.is_ragged => single + MASKED_ACCESS,
            Shape::Varying => single + transposed + 2.0 * LANE_MOVE,
            _ => single + transposed,
        };
        (single + 0.5, gang)
    }
}
