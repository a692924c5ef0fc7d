//! What the prover knows of values, and what it learns from a condition.

use super::{Known, Prover, Reached};
use crate::function::Value;
use crate::op::{BinaryOp, CompareOp, Literal, Op, UnaryOp};
use crate::passes::bounds::overflow::can_overflow;
use crate::passes::bounds::range::Range;
use crate::passes::bounds::shadow::root_of;
use crate::passes::bounds::state::{Bounds, State};
use crate::passes::bounds::transfer;
use crate::types::Scalar;

/// How far the prover looks through operands, forwards or backwards.
const DEPTH: u32 = 24;

impl Prover<'_> {
    pub(super) fn evaluate(&mut self, value: Value, state: &State) {
        let def = &self.function.values[value];
        let (exact, stamp) = match def.op {
            Op::Read(variable) => {
                let slot = &state.variables[variable.index()];
                (Some(slot.bounds), slot.stamp)
            }
            Op::Select(condition, accept, reject) if self.integer(value).is_some() => {
                let mut side = |holds, value| {
                    let copy = self.copy(state);
                    self.assume(condition, holds, copy).map(|state| self.current(value, &state))
                };
                let sides = [side(true, accept), side(false, reject)];
                (sides.into_iter().flatten().reduce(Bounds::hull), 0)
            }
            Op::Load { pointer, .. } => (self.load(pointer, value, state).map(Bounds::number), 0),
            _ => (self.compute(value, state, DEPTH), 0),
        };
        self.define(value, exact, stamp, state);
    }

    /// As `evaluate`, with no regard for variables or conditions.
    pub(super) fn glance(&mut self, value: Value, state: &State) {
        let exact = self.compute(value, state, 0);
        self.define(value, exact, 0, state);
    }

    fn define(&mut self, value: Value, exact: Option<Bounds>, stamp: u32, state: &State) {
        let def = &self.function.values[value];
        let fitting = exact.filter(|exact| exact.range.is_within(self.whole(value)));
        self.needs[value.index()] |=
            self.is_marking && fitting.is_none() && can_overflow(&def.op, def.ty);
        let bounds = fitting.unwrap_or(Bounds::number(self.whole(value)));
        self.values[value.index()] = Known { bounds, stamp, latest: Some((state.epoch, bounds)) };
    }

    /// What a value can be, given the conditions that have been passed since its evaluation.
    pub(super) fn current(&mut self, value: Value, state: &State) -> Bounds {
        self.current_within(value, state, DEPTH)
    }

    fn current_within(&mut self, value: Value, state: &State, depth: u32) -> Bounds {
        let Known { mut bounds, stamp, latest } = self.values[value.index()];
        if let Some((_, latest)) = latest.filter(|(epoch, _)| *epoch == state.epoch) {
            return latest;
        }
        self.spend(1);
        let again = match self.function.values[value].op {
            Op::Read(variable) => {
                let slot = &state.variables[variable.index()];
                (slot.stamp == stamp).then_some(slot.bounds)
            }
            _ if depth > 0 => self.compute(value, state, depth - 1),
            _ => None,
        };
        let again = again.filter(|b| b.root == bounds.root && b.range.is_within(self.whole(value)));
        for range in again.map(|again| again.range).into_iter().chain(state.narrowed.get(value)) {
            bounds.range = bounds.range.meet(range).unwrap_or(bounds.range);
        }
        self.values[value.index()].latest = Some((state.epoch, bounds));
        bounds
    }

    /// The result in unbounded arithmetic, or `None` if it may be anything.
    fn compute(&mut self, value: Value, state: &State, depth: u32) -> Option<Bounds> {
        let (function, types) = (self.function, &self.module.types);
        let def = &function.values[value];
        if let Some((_, pointee)) = types.as_pointer(def.ty) {
            let mut of = |value| self.current_within(value, state, depth);
            let (base, moved) = match def.op {
                Op::Offset { pointer, index } | Op::Element { pointer, index } => {
                    let size = Range::exactly(types.layout(pointee).size.into());
                    (of(pointer), of(index).range.multiply(size)?)
                }
                Op::Field { pointer, field } => {
                    let record =
                        types.as_struct(types.as_pointer(function.values[pointer].ty)?.1)?;
                    (of(pointer), Range::exactly(record.fields[field as usize].offset.into()))
                }
                Op::PointerCast(pointer) => return Some(of(pointer)),
                Op::Select(_, accept, reject) => return Some(of(accept).hull(of(reject))),
                ref op => {
                    return Some(Bounds { range: Range::exactly(0), root: Some(root_of(op)?) });
                }
            };
            return Some(Bounds { range: base.range.add(moved), root: Some(base.root?) });
        }
        let scalar = self.integer(value)?;
        let mut of = |value| {
            self.integer(value)?;
            Some(self.current_within(value, state, depth).range)
        };
        Some(Bounds::number(match def.op {
            Op::Literal(literal) => Range::exactly(literal.as_integer()?),
            Op::Parameter(index) => {
                let bits = self.launch?.arguments[index as usize];
                Range::exactly(Literal::from_bits(scalar, bits).as_integer()?)
            }
            Op::WorkItem(query, dimension) => {
                transfer::work_item(query, of(dimension)?.single()? as usize, self.launch?)?
            }
            Op::Convert(a) | Op::Bitcast(a) => of(a)?,
            Op::Unary(UnaryOp::Negate, a) => of(a)?.negate(),
            Op::Binary(op, a, b) => transfer::binary(op, scalar, of(a)?, of(b)?)?,
            Op::Intrinsic(intrinsic, ref operands) => {
                let operands: Option<Vec<_>> =
                    operands.iter().map(|&operand| of(operand)).collect();
                transfer::intrinsic(intrinsic, scalar, &operands?)?
            }
            _ => return None,
        }))
    }

    /// The type of an integer or a `Bool`.
    pub(super) fn integer(&self, value: Value) -> Option<Scalar> {
        self.module.types.as_scalar(self.function.values[value].ty).filter(|s| !s.is_float())
    }

    fn whole(&self, value: Value) -> Range {
        self.integer(value).map_or(Range::ANY, Range::of)
    }

    /// The state once a `Bool` is known, or `None` if it cannot be so.
    pub(super) fn assume(&mut self, condition: Value, holds: bool, mut state: State) -> Reached {
        self.narrow(condition, Range::exactly(holds.into()), &mut state, DEPTH)?;
        Some(state)
    }

    /// Records that a value lies in `range`, and what follows for the values that it came from.
    fn narrow(&mut self, value: Value, range: Range, state: &mut State, depth: u32) -> Option<()> {
        let before = self.current(value, state).range;
        let range = before.meet(range)?;
        if range == before || depth == 0 || self.steps_left == 0 {
            return Some(());
        }
        state.narrowed.set(value, range);
        for slot in state.variables.iter_mut().filter(|slot| slot.source == Some(value)) {
            slot.bounds.range = slot.bounds.range.meet(range)?;
        }
        state.epoch = self.fresh();
        self.spend(1 + state.variables.len() / 16);
        let consequences = self.consequences(value, range, state)?;
        // The step above covers two operands, but a flag can imply any number of things.
        self.spend(consequences.len().saturating_sub(2));
        for (operand, range) in consequences {
            self.narrow(operand, range, state, depth - 1)?;
        }
        Some(())
    }

    fn consequences(
        &mut self,
        value: Value,
        range: Range,
        state: &mut State,
    ) -> Option<Vec<(Value, Range)>> {
        let scalar = self.integer(value).expect("only integers are narrowed");
        let truth = range.single().filter(|_| scalar == Scalar::Bool).map(|bit| bit == 1);
        let op = &self.function.values[value].op;
        let mut operands = Vec::new();
        op.for_each_operand(|operand| operands.push(operand));
        if operands.iter().any(|&operand| self.integer(operand).is_none()) {
            return Some(Vec::new());
        }
        let ranges: Vec<_> = operands.iter().map(|&v| self.current(v, state).range).collect();
        let narrowed = match (op, truth, &ranges[..]) {
            (&Op::Read(variable), ..) => {
                let slot = &mut state.variables[variable.index()];
                if slot.stamp != self.values[value.index()].stamp {
                    return Some(Vec::new());
                }
                slot.bounds.range = slot.bounds.range.meet(range)?;
                let implied = slot.implies.as_ref().zip(truth);
                return Some(
                    implied.map_or(Vec::new(), |(by, truth)| by[usize::from(truth)].0.clone()),
                );
            }
            (&Op::Compare(op, ..), Some(truth), &[a, b]) => {
                transfer::compared(op, truth, a, b)?.into()
            }
            (Op::Unary(UnaryOp::Not, _), Some(truth), _) => vec![Range::exactly((!truth).into())],
            (Op::Binary(BinaryOp::And, ..), Some(true), _)
            | (Op::Binary(BinaryOp::Or, ..), Some(false), _) => vec![range; 2],
            (Op::Convert(_), Some(truth), &[a]) => {
                vec![transfer::compared(CompareOp::NotEqual, truth, a, Range::exactly(0))?[0]]
            }
            (Op::Convert(_) | Op::Bitcast(_), None, &[a]) => {
                let from = self.integer(operands[0]).expect("checked above");
                let keeps_its_value = a.is_within(Range::of(scalar))
                    || (from.bits() == scalar.bits() && range.is_within(Range::of(from)));
                if keeps_its_value { vec![range] } else { Vec::new() }
            }
            (Op::Binary(BinaryOp::Add, ..), _, &[a, b])
                if a.add(b).is_within(Range::of(scalar)) =>
            {
                vec![range.add(b.negate()), range.add(a.negate())]
            }
            (Op::Binary(BinaryOp::Subtract, ..), _, &[a, b])
                if a.add(b.negate()).is_within(Range::of(scalar)) =>
            {
                vec![range.add(b), a.add(range.negate())]
            }
            _ => Vec::new(),
        };
        Some(operands.into_iter().zip(narrowed).collect())
    }
}
