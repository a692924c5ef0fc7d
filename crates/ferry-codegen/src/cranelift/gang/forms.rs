//! The forms in which a gang holds a number for each of its items, and its variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_frontend::Variable;
use ferry_ir::{BinaryOp, CompareOp, Op, Scalar, UnaryOp, Value};

use super::Gang;
use super::shapes::{MAX_DEFERRED_OPERATIONS, Shape, Shapes};
use crate::cranelift::liveness::Slot;
use crate::cranelift::simd::{SIMD_BYTES, simd_type};
use crate::cranelift::source::Source;
use crate::cranelift::values::clif_type;

/// SIMD registers with a lane for each item. A `Bool` is 32 zeros or ones, and a narrower integer
/// is extended to 32 bits, in inactive lanes too.
pub(super) type Packed = Vec<ir::Value>;

#[derive(Clone)]
pub(super) struct Form {
    pub scalar: Scalar,
    pub kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    Uniform(ir::Value),
    /// The first lane's number, and the stride.
    Linear(ir::Value, i64),
    Packed(Packed),
    Deferred(Rc<Deferred>),
    /// In memory at this address, for a loop over the lanes.
    Stacked(ir::Value),
}

/// An operation that is left to its users, which seldom want it packed: an address, or a condition.
pub(super) struct Deferred {
    pub value: Value,
    pub operands: Vec<Form>,
    pub run: Option<Run>,
    pub operations: u32,
}

/// Numbers that are evenly spaced, if some conditions hold.
#[derive(Clone)]
pub(super) struct Run {
    pub first: ir::Value,
    pub stride: i64,
    pub conditions: Vec<ir::Value>,
}

impl Form {
    pub fn packed(scalar: Scalar, registers: Packed) -> Self {
        Self { scalar, kind: Kind::Packed(registers) }
    }

    pub fn is_uniform(&self) -> bool {
        matches!(self.kind, Kind::Uniform(_))
    }

    pub fn run(&self) -> Option<Run> {
        match self.kind {
            Kind::Uniform(first) => Some(Run { first, stride: 0, conditions: Vec::new() }),
            Kind::Linear(first, stride) => Some(Run { first, stride, conditions: Vec::new() }),
            Kind::Deferred(ref deferred) => deferred.run.clone(),
            _ => None,
        }
    }

    /// The first lane's number, of a form whose shape is not varying.
    pub fn first(&self) -> ir::Value {
        self.run().expect("its shape says so").first
    }

    fn deferred_operations(&self) -> u32 {
        if let Kind::Deferred(deferred) = &self.kind { deferred.operations } else { 0 }
    }
}

pub(super) fn packed_type(scalar: Scalar) -> ir::Type {
    simd_type(if scalar.bits() < 32 { I32 } else { clif_type(scalar) })
}

/// Where a variable is, or a value that outlives a barrier.
pub(super) struct Home {
    shape: Shape,
    scalar: Scalar,
    ty: ir::Type,
    /// By component, then by register.
    parts: Vec<Vec<Variable>>,
    /// In the gang's frame, if some barrier keeps it.
    offset: Option<i32>,
}

impl Home {
    pub fn kept(&self) -> impl Iterator<Item = (Variable, ir::Type, i32)> {
        let offsets = (self.offset.expect("it has a place")..).step_by(self.ty.bytes() as usize);
        self.parts.iter().flatten().zip(offsets).map(|(&part, offset)| (part, self.ty, offset))
    }
}

/// The type of the registers that hold one component, and their number.
fn registers_for(shape: Shape, scalar: Scalar, items: u32) -> (ir::Type, u32) {
    match shape {
        Shape::Varying => (packed_type(scalar), items / packed_type(scalar).lane_count()),
        _ => (clif_type(scalar), 1),
    }
}

/// An offset for each slot that some barrier keeps, and the bytes that they take together.
pub(super) fn place_kept(
    source: Source<'_>,
    shapes: &Shapes,
    items: u32,
) -> (BTreeMap<Slot, i32>, u64) {
    let (mut offsets, mut end) = (BTreeMap::new(), 0);
    for &slot in source.liveness.barriers.iter().flat_map(|barrier| &barrier.live) {
        offsets.entry(slot).or_insert_with(|| {
            let (scalar, components) = source.number(slot.ty(source.function));
            let (ty, count) = registers_for(shapes.of_slot(slot), scalar, items);
            let bytes = (ty.bytes() * count * u32::from(components)).next_multiple_of(SIMD_BYTES);
            end += bytes;
            (end - bytes) as i32
        });
    }
    (offsets, end.into())
}

impl Gang<'_, '_> {
    pub fn declare_homes(&mut self, kept: &BTreeMap<Slot, i32>) {
        let source = self.e.source;
        let variables = source.function.variables.iter().map(|(id, _)| Slot::Variable(id));
        let values = kept.keys().copied().filter(|slot| matches!(slot, Slot::Value(_)));
        for slot in variables.chain(values) {
            let (scalar, components) = source.number(slot.ty(source.function));
            let shape = self.shapes.of_slot(slot);
            let (ty, count) = registers_for(shape, scalar, self.items);
            let mut part = |_| (0..count).map(|_| self.e.b.declare_var(ty)).collect();
            let parts = (0..components).map(&mut part).collect();
            let offset = kept.get(&slot).map(|at| at + source.layout.kept_offset() as i32);
            self.homes.insert(slot, Home { shape, scalar, ty, parts, offset });
            self.clear_home(slot);
        }
    }

    pub fn clear_home(&mut self, slot: Slot) {
        let home = &self.homes[&slot];
        let zero = self.e.constant(home.ty, 0);
        home.parts.iter().flatten().for_each(|&part| self.e.b.def_var(part, zero));
    }

    fn read_home(&mut self, slot: Slot) -> Option<Vec<Form>> {
        let &Home { shape, scalar, ref parts, .. } = self.homes.get(&slot)?;
        let component = |part: &Vec<Variable>| {
            let registers = part.iter().map(|&variable| self.e.b.use_var(variable)).collect();
            form_with_shape(shape, scalar, registers)
        };
        Some(parts.iter().map(component).collect())
    }

    /// With a mask, the inactive lanes stay as they were.
    pub fn write_home(&mut self, slot: Slot, forms: &[Form], is_masked: bool) {
        let Some(Home { shape, parts, .. }) = self.homes.get(&slot) else { return };
        let (shape, parts) = (*shape, parts.clone());
        for (form, part) in forms.iter().zip(parts) {
            let mut new =
                if shape == Shape::Varying { self.packed(form) } else { vec![form.first()] };
            if is_masked {
                let old = part.iter().map(|&variable| self.e.b.use_var(variable)).collect();
                let mask = self.packed_mask();
                new = self.blend(mask, new, old);
            }
            part.into_iter().zip(new).for_each(|(variable, new)| self.e.b.def_var(variable, new));
        }
    }

    /// By component.
    pub fn forms_of(&mut self, value: Value) -> Vec<Form> {
        self.read_home(Slot::Value(value)).unwrap_or_else(|| self.forms[value.index()].clone())
    }

    pub fn form_of(&mut self, value: Value) -> Form {
        self.forms_of(value).swap_remove(0)
    }

    pub fn evaluate(&mut self, value: Value) {
        let definition = &self.e.source.function.values[value];
        let scalar = self.e.source.scalar_of(value);
        let forms = match definition.op {
            Op::Read(variable) => self.read_home(Slot::Variable(variable)).expect("it has a home"),
            Op::Parameter(index) => {
                let components = self.e.parameter(index as usize).into_iter();
                components.map(|first| Form { scalar, kind: Kind::Uniform(first) }).collect()
            }
            Op::Compose(ref components) => components.iter().map(|&c| self.form_of(c)).collect(),
            Op::Extract(vector, index) => vec![self.forms_of(vector).swap_remove(index.into())],
            Op::Load { pointer, .. } | Op::AtomicLoad { pointer, .. } => self.load(value, pointer),
            ref op => {
                let mut operands = Vec::new();
                op.for_each_operand(|operand| operands.push(self.form_of(operand)));
                vec![Form { scalar, kind: self.operate(value, operands) }]
            }
        };
        self.write_home(Slot::Value(value), &forms, false);
        self.forms[value.index()] = forms;
    }

    fn operate(&mut self, value: Value, operands: Vec<Form>) -> Kind {
        let definition = &self.e.source.function.values[value];
        let operations = 1 + operands.iter().map(Form::deferred_operations).sum::<u32>();
        let shape = self.shapes.of(value);
        if shape == Shape::Varying {
            if operations > MAX_DEFERRED_OPERATIONS || !self.is_better_deferred(value, &operands) {
                return Kind::Packed(self.operate_packed(value, &operands));
            }
            return Kind::Deferred(Rc::new(Deferred { value, operands, run: None, operations }));
        }
        let firsts: Vec<_> = operands.iter().map(Form::first).collect();
        let first = self.e.operate(definition, &firsts);
        match shape {
            Shape::Linear(stride) => Kind::Linear(first, stride),
            Shape::Likely(stride) => {
                let conditions = self.conditions_of_run(&definition.op, &operands);
                let run = Some(Run { first, stride, conditions });
                Kind::Deferred(Rc::new(Deferred { value, operands, run, operations }))
            }
            _ => Kind::Uniform(first),
        }
    }

    fn is_better_deferred(&self, value: Value, operands: &[Form]) -> bool {
        let scalar = self.e.source.scalar_of(value);
        match self.e.source.function.values[value].op {
            Op::Offset { .. } | Op::Element { .. } | Op::Field { .. } | Op::PointerCast(_) => true,
            Op::Convert(_) => {
                scalar.is_integer() && scalar.bits() == 64 && operands[0].scalar.is_integer()
            }
            Op::Unary(UnaryOp::Not, _) => scalar == Scalar::Bool,
            Op::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                scalar == Scalar::Bool
                    && !operands.iter().all(|o| matches!(o.kind, Kind::Packed(_)))
            }
            Op::Compare(op, ..) => is_decided_at_ends(op, operands),
            _ => false,
        }
    }

    /// That none of the 32-bit numbers from which it comes wraps between the first and last lane.
    fn conditions_of_run(&mut self, op: &Op, operands: &[Form]) -> Vec<ir::Value> {
        let (mut conditions, mut forms) = (Vec::new(), operands.iter());
        op.for_each_operand(|operand| {
            let form = forms.next().expect("there is one for each");
            let run = form.run().expect("its shape says so");
            conditions.extend(&run.conditions);
            if run.stride != 0
                && form.scalar.bits() == 32
                && !self.shapes.never_wraps[operand.index()]
            {
                conditions.push(self.does_not_wrap(form.scalar, &run));
            }
        });
        conditions
    }

    pub fn does_not_wrap(&mut self, scalar: Scalar, run: &Run) -> ir::Value {
        let span = i128::from(run.stride) * i128::from(self.items - 1);
        let (least, greatest) = ferry_ir::Literal::range(scalar);
        let (test, limit) = match span > 0 {
            true => (IntCC::SignedLessThanOrEqual, greatest - span),
            false => (IntCC::SignedGreaterThanOrEqual, least - span),
        };
        let test = if scalar.is_signed() { test } else { test.unsigned() };
        self.e.b.ins().icmp_imm_s(test, run.first, limit as i64)
    }
}

/// Whether it sets a run of wide numbers against a limit: what both ends agree on holds for all.
pub(super) fn is_decided_at_ends(op: CompareOp, operands: &[Form]) -> bool {
    !matches!(op, CompareOp::Equal | CompareOp::NotEqual)
        && operands.iter().any(Form::is_uniform)
        && operands.iter().all(|operand| operand.scalar.bits() == 64 && operand.run().is_some())
}

fn form_with_shape(shape: Shape, scalar: Scalar, registers: Vec<ir::Value>) -> Form {
    let kind = match shape {
        Shape::Uniform => Kind::Uniform(registers[0]),
        Shape::Linear(stride) => Kind::Linear(registers[0], stride),
        Shape::Likely(_) | Shape::Varying => Kind::Packed(registers),
    };
    Form { scalar, kind }
}
