//! Guesses whether gangs are faster than single items, and how large they should be.

use ferry_ir::{Op, Statement, Value, walk};

use super::arithmetic::{Method, method};
use super::memory::moves_in_rows;
use super::shapes::{Shape, Shapes};
use super::{Gangs, LANES, MAX_ITEMS};
use crate::cranelift::host::Host;
use crate::cranelift::liveness::{Place, Slot};
use crate::cranelift::source::Source;

const TURNS_PER_LOOP: f64 = 16.0;
/// What a call of the maths library counts as, where an instruction is 1.
const CALL: f64 = 30.0;
/// Moving a number between a lane and a scalar register.
const LANE_MOVE: f64 = 1.0;
/// How much more a gang does in a loop that its items leave at different times.
const DIVERGENCE: f64 = 1.5;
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
    let roomy = MAX_ITEMS / LANES * busiest_loop(source, shapes) <= LOOP_REGISTERS;
    let most = if roomy { MAX_ITEMS } else { 2 * LANES };
    let filling = |items: u32| f64::from(row_items) / f64::from(row_items.next_multiple_of(items));
    let mut sizes = [most, most / 2, LANES].into_iter();
    let items =
        sizes.find(|&items| items >= LANES && filling(items) >= LEAST_FILLING).unwrap_or(LANES);

    let mut estimate =
        Estimate { host, source, shapes, items: items.into(), single: 0.0, gang: 0.0 };
    estimate.add(Weight { turns: 1.0, waste: 1.0 }, (NEXT_ITEM, NEXT_ITEM / estimate.items));
    estimate.block(&source.function.body, Weight { turns: 1.0, waste: 1.0 });
    let is_faster = estimate.gang / filling(items) < WORTHWHILE * estimate.single;
    (is_faster || wanted == Gangs::WherePossible).then_some(items)
}

/// The most 32-bit words of varying variables that an innermost loop writes.
fn busiest_loop(source: Source<'_>, shapes: &Shapes) -> u32 {
    let mut most = 0;
    walk(&source.function.body, &mut |statement| {
        let Statement::Loop { body, .. } = statement else { return };
        let (mut written, mut is_innermost) = (Vec::new(), true);
        walk(body, &mut |inner| match *inner {
            Statement::Write(variable, _) => written.push(Slot::Variable(variable)),
            Statement::Loop { .. } => is_innermost = false,
            _ => {}
        });
        written.sort_unstable();
        written.dedup();
        written.retain(|&slot| is_innermost && shapes.of_slot(slot) == Shape::Varying);
        let numbers = written.iter().map(|slot| source.number(slot.ty(source.function)));
        most = most.max(numbers.map(|(scalar, n)| scalar.bytes().div_ceil(4) * u32::from(n)).sum());
    });
    most
}

#[derive(Clone, Copy)]
struct Weight {
    turns: f64,
    /// For each turn that an item needs, how many its gang takes.
    waste: f64,
}

/// Counts instructions for each item.
struct Estimate<'a> {
    host: &'a Host,
    source: Source<'a>,
    shapes: &'a Shapes,
    items: f64,
    single: f64,
    gang: f64,
}

impl Estimate<'_> {
    fn add(&mut self, weight: Weight, (single, gang): (f64, f64)) {
        self.single += single * weight.turns;
        self.gang += gang * weight.turns * weight.waste;
    }

    fn block(&mut self, block: &[Statement], weight: Weight) {
        for statement in block {
            let mut inner = weight;
            let costs = match *statement {
                Statement::Let(value) => self.value(value),
                Statement::Store { pointer, value, .. }
                | Statement::AtomicStore { pointer, value, .. } => self.access(pointer, value),
                Statement::Write(_, value) => {
                    let is_masked = self.shapes.writes.get(&(statement as Place)) == Some(&true);
                    (0.0, if is_masked { 3.0 * self.registers(value) } else { 0.0 })
                }
                Statement::If { condition, .. } if self.shapes.of(condition) != Shape::Uniform => {
                    (2.0, 8.0 / self.items)
                }
                Statement::Loop { label, .. } => {
                    inner.turns *= TURNS_PER_LOOP;
                    if self.shapes.divergent.contains(&Some(label)) {
                        inner.waste = DIVERGENCE;
                    }
                    (0.0, 0.0)
                }
                Statement::Barrier(..) => (2.0 * NEXT_ITEM, 2.0 * NEXT_ITEM / self.items),
                _ => (1.0, 1.0 / self.items),
            };
            self.add(weight, costs);
            statement.blocks().for_each(|block| self.block(block, inner));
        }
    }

    /// The registers that a varying value takes, for each item.
    fn registers(&self, value: Value) -> f64 {
        let (scalar, count) = self.source.number(self.source.function.values[value].ty);
        f64::from(scalar.bytes().div_ceil(4) * u32::from(count)) / f64::from(LANES)
    }

    fn value(&self, value: Value) -> (f64, f64) {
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
                self.access(pointer, value)
            }
            Op::Atomic { .. } => (3.0, 3.0 + LANE_MOVE),
            _ => match method(self.host, self.source, self.shapes, value) {
                Method::Calls if is_varying => (CALL, CALL + 4.0 * LANE_MOVE),
                Method::Calls => (CALL, CALL / self.items),
                Method::Unrolled if is_varying => (1.0, 1.0 + 2.5 * LANE_MOVE),
                Method::Simd if is_varying => (1.0, self.registers(value)),
                _ => (1.0, 1.0 / self.items),
            },
        }
    }

    fn access(&self, pointer: Value, value: Value) -> (f64, f64) {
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
            Shape::Varying => single + transposed + 2.0 * LANE_MOVE,
            _ => single + transposed,
        };
        (single + 0.5, gang)
    }
}
