//! Finds how each value differs among a gang's items, and where the items can part ways.

use std::collections::{HashMap, HashSet};

use ferry_ir::{
    AddressSpace, BinaryOp, HardwareId, Label, Op, Statement, UnaryOp, Value, Variable,
};

use super::MAX_ITEMS;
use crate::cranelift::layout::MAX_GROUP_ITEMS;
use crate::cranelift::liveness::{Details, Place, Slot, group_barrier};
use crate::cranelift::source::Source;

/// So that a lane's distance from the first fits an instruction's offset.
const MAX_STRIDE: i64 = 1 << 24;
/// The most operations that are done again at each use of a value, where it is left for later.
pub(super) const MAX_DEFERRED_OPERATIONS: u32 = 16;
/// A kernel whose shapes take longer to settle has no gangs.
const MAX_PASSES: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Uniform,
    /// Each lane has this much more than the one before, wrapping at 32 or 64 bits.
    Linear(i64),
    /// Of 64 bits, and linear unless a 32-bit number that was widened wraps within the gang.
    Likely(i64),
    Varying,
}

#[derive(Default)]
pub(super) struct Shapes {
    values: Vec<Shape>,
    /// `None` until a write is seen.
    variables: Vec<Option<Shape>>,
    /// By value: it is a 32-bit number that cannot wrap within a gang.
    pub never_wraps: Vec<bool>,
    /// The labels that some items can break to before others. `None` stands for the kernel's end.
    pub divergent: HashSet<Option<Label>>,
    /// The statements that fewer items may come out of than went in.
    pub thinning: HashSet<Place>,
    /// The writes that matter, and for each, whether items that wait elsewhere need the old value.
    pub writes: HashMap<Place, bool>,
    /// The variables that a statement gives their first useful value, for every item.
    pub fresh: HashMap<Place, Vec<Variable>>,
}

impl Shapes {
    /// `None` if a gang might come to a barrier without some of its items.
    pub fn find(source: Source<'_>, details: &Details) -> Option<Self> {
        let (values, variables) = (source.function.values.len(), source.function.variables.len());
        let mut analysis = Analysis {
            source,
            details,
            kept: source.liveness.barriers.iter().flat_map(|b| &b.live).copied().collect(),
            found: Self {
                values: vec![Shape::Uniform; values],
                variables: vec![None; variables],
                never_wraps: vec![false; values],
                ..Self::default()
            },
            greatest: vec![None; values],
            operations: vec![0; values],
            enclosing: Vec::new(),
            awaited: vec![0; variables],
            has_changed: false,
            splits_at_barrier: false,
        };
        for _ in 0..MAX_PASSES {
            analysis.enclosing = vec![Enclosing::labelled(None, &analysis.found)];
            analysis.block(&source.function.body, true);
            if !std::mem::take(&mut analysis.has_changed) {
                return (!analysis.splits_at_barrier).then_some(analysis.found);
            }
        }
        None
    }

    pub fn of(&self, value: Value) -> Shape {
        self.values[value.index()]
    }

    pub fn of_slot(&self, slot: Slot) -> Shape {
        match slot {
            Slot::Value(value) => self.of(value),
            Slot::Variable(variable) => self.variables[variable.index()].unwrap_or(Shape::Uniform),
        }
    }
}

struct Enclosing {
    /// `None` for an `If`.
    label: Option<Option<Label>>,
    is_divergent: bool,
}

impl Enclosing {
    fn labelled(label: Option<Label>, found: &Shapes) -> Self {
        Self { label: Some(label), is_divergent: found.divergent.contains(&label) }
    }
}

/// Starts from all being uniform, and walks forwards again until nothing more turns out not to be.
struct Analysis<'a> {
    source: Source<'a>,
    details: &'a Details,
    kept: HashSet<Slot>,
    found: Shapes,
    /// By value: a bound below 2^31, for a number that is not negative.
    greatest: Vec<Option<u64>>,
    /// By value: how many operations a `Likely` one stands for.
    operations: Vec<u32>,
    enclosing: Vec<Enclosing>,
    /// By variable: at how many places items may be waiting that need it.
    awaited: Vec<u32>,
    has_changed: bool,
    splits_at_barrier: bool,
}

/// The depth of the outermost label that only some of the items break to.
type Escape = usize;

impl Analysis<'_> {
    fn block(&mut self, block: &[Statement], mut is_complete: bool) -> Escape {
        let mut outermost = Escape::MAX;
        for statement in block {
            let escape = self.statement(statement, is_complete);
            if escape < self.enclosing.len() {
                self.has_changed |= self.found.thinning.insert(statement);
                (outermost, is_complete) = (outermost.min(escape), false);
            }
        }
        outermost
    }

    fn statement(&mut self, statement: &Statement, is_complete: bool) -> Escape {
        let place: Place = statement;
        match *statement {
            Statement::Let(value) => self.evaluate(value),
            Statement::Write(variable, value) if self.details.needed_writes.contains(&place) => {
                let is_masked = !is_complete && self.awaited[variable.index()] > 0;
                self.found.writes.insert(place, is_masked);
                self.write(variable, if is_masked { Shape::Varying } else { self.found.of(value) });
            }
            Statement::If { condition, ref accept, ref reject } => {
                if self.found.of(condition) == Shape::Uniform {
                    return self.block(accept, is_complete).min(self.block(reject, is_complete));
                }
                let around = &self.details.around[&place];
                self.note_fresh(place);
                self.enclosing.push(Enclosing { label: None, is_divergent: true });
                let first = self.awaiting(&around.rejected, accept, false);
                let second = self.awaiting(&around.after, reject, false);
                self.enclosing.pop();
                return first.min(second);
            }
            Statement::Block { label, ref body } | Statement::Loop { label, ref body, .. } => {
                let enclosing = Enclosing::labelled(Some(label), &self.found);
                let mut awaited: &[Variable] = &[];
                if enclosing.is_divergent {
                    self.note_fresh(place);
                    awaited = &self.details.around[&place].after;
                }
                let loses_items = matches!(statement, Statement::Loop { .. })
                    && (enclosing.is_divergent || self.found.thinning.contains(&place));
                self.enclosing.push(enclosing);
                let escape = self.awaiting(awaited, body, is_complete && !loses_items);
                self.enclosing.pop();
                return escape;
            }
            Statement::Break(label) => return self.jump(Some(label)),
            Statement::Return(_) => return self.jump(None),
            _ => self.splits_at_barrier |= !is_complete && group_barrier(statement).is_some(),
        }
        Escape::MAX
    }

    fn awaiting(&mut self, needed: &[Variable], block: &[Statement], is_complete: bool) -> Escape {
        needed.iter().for_each(|variable| self.awaited[variable.index()] += 1);
        let escape = self.block(block, is_complete);
        needed.iter().for_each(|variable| self.awaited[variable.index()] -= 1);
        escape
    }

    fn note_fresh(&mut self, place: Place) {
        let around = &self.details.around[&place];
        let is_fresh = |variable: &Variable| {
            self.awaited[variable.index()] == 0 && around.before.binary_search(variable).is_err()
        };
        self.found.fresh.insert(place, around.after.iter().copied().filter(is_fresh).collect());
    }

    fn jump(&mut self, label: Option<Label>) -> Escape {
        let depth = self.enclosing.iter().rposition(|outer| outer.label == Some(label));
        let depth = depth.expect("a break is inside its label");
        if !self.enclosing[depth + 1..].iter().any(|between| between.is_divergent) {
            return Escape::MAX;
        }
        self.has_changed |= self.found.divergent.insert(label);
        depth
    }

    fn write(&mut self, variable: Variable, shape: Shape) {
        let known = &mut self.found.variables[variable.index()];
        let agrees = known.is_none_or(|known| known == shape) && !matches!(shape, Shape::Likely(_));
        let joined = if agrees { shape } else { Shape::Varying };
        self.has_changed |= known.replace(joined).unwrap_or(Shape::Uniform) != joined;
    }

    fn evaluate(&mut self, value: Value) {
        let (op, index) = (&self.source.function.values[value].op, value.index());
        self.greatest[index] = self.greatest(value).filter(|&greatest| greatest < 1 << 31);
        self.found.never_wraps[index] = self.greatest[index].is_some() || self.counts_items(op);
        let (mut shape, mut operations) = (self.shape(value), 0);
        if let Shape::Likely(_) = shape {
            operations = 1;
            op.for_each_operand(|operand| operations += self.operations[operand.index()]);
            if operations > MAX_DEFERRED_OPERATIONS || self.kept.contains(&Slot::Value(value)) {
                shape = Shape::Varying;
            }
        }
        (self.found.values[index], self.operations[index]) = (shape, operations);
    }

    fn shape(&self, value: Value) -> Shape {
        let Source { function, layout, .. } = self.source;
        let op = &function.values[value].op;
        let mut is_uniform = true;
        op.for_each_operand(|operand| is_uniform &= self.found.of(operand) == Shape::Uniform);
        match *op {
            Op::Read(variable) => self.found.of_slot(Slot::Variable(variable)),
            Op::Hardware(HardwareId::LocalId, 0) => Shape::Linear(1),
            Op::ObjectAddress(id) if function.objects[id].space == AddressSpace::Private => {
                Shape::Linear(layout.frame.size as i64)
            }
            Op::Atomic { .. } => Shape::Varying,
            _ if is_uniform => Shape::Uniform,
            _ => match self.stride(value) {
                Some((stride, _)) if !(1..=MAX_STRIDE as u64).contains(&stride.unsigned_abs()) => {
                    Shape::Varying
                }
                Some((stride, true)) => Shape::Linear(stride),
                Some((stride, false)) => Shape::Likely(stride),
                None => Shape::Varying,
            },
        }
    }

    /// What each lane adds to the one before, and whether that is certain.
    fn stride(&self, value: Value) -> Option<(i64, bool)> {
        let (source, function) = (self.source, self.source.function);
        let (definition, scalar) = (&function.values[value], source.scalar_of(value));
        if !scalar.is_integer() || scalar.bits() < 32 {
            return None;
        }
        let of = |operand: Value| match self.found.of(operand) {
            Shape::Uniform => Some((0, true)),
            Shape::Linear(stride) if source.scalar_of(operand).bits() < scalar.bits() => {
                Some((stride, self.found.never_wraps[operand.index()]))
            }
            Shape::Linear(stride) => Some((stride, true)),
            // Its low half is as if nothing had been widened.
            Shape::Likely(stride) => Some((stride, scalar.bits() == 32)),
            Shape::Varying => None,
        };
        let times = |operand, factor: i64| {
            of(operand).and_then(|(stride, is_sure)| Some((stride.checked_mul(factor)?, is_sure)))
        };
        let sum = |a: (i64, bool), b: (i64, bool)| Some((a.0.checked_add(b.0)?, a.1 && b.1));
        let literal = |operand| Some(function.literal(operand)?.as_integer()? as i64);
        match definition.op {
            Op::Convert(a)
            | Op::Bitcast(a)
            | Op::PointerCast(a)
            | Op::PointerToInteger(a)
            | Op::IntegerToPointer(a)
            | Op::Field { pointer: a, .. } => of(a),
            Op::Unary(UnaryOp::Negate, a) => times(a, -1),
            Op::Binary(BinaryOp::Add, a, b) => sum(of(a)?, of(b)?),
            Op::Binary(BinaryOp::Subtract, a, b) => sum(of(a)?, times(b, -1)?),
            Op::Binary(BinaryOp::Multiply, a, b) => match literal(b) {
                Some(factor) => times(a, factor),
                None => times(b, literal(a)?),
            },
            Op::Binary(BinaryOp::ShiftLeft, a, b) => {
                times(a, 2i64.checked_pow(literal(b)?.try_into().ok()?)?)
            }
            Op::Offset { pointer, index } | Op::Element { pointer, index } => {
                sum(of(pointer)?, times(index, source.pointee_bytes(definition.ty))?)
            }
            _ => None,
        }
    }

    fn greatest(&self, value: Value) -> Option<u64> {
        let (scalar, of) = (self.source.scalar_of(value), |a: Value| self.greatest[a.index()]);
        if !scalar.is_integer() || scalar.bits() < 32 {
            return None;
        }
        match self.source.function.values[value].op {
            Op::Literal(literal) => Some(literal.bits),
            Op::Hardware(HardwareId::LocalId | HardwareId::LocalSize, _) => {
                Some((MAX_GROUP_ITEMS + MAX_ITEMS).into())
            }
            Op::Convert(a) | Op::Bitcast(a) => of(a),
            Op::Binary(BinaryOp::Add, a, b) => Some(of(a)? + of(b)?),
            Op::Binary(BinaryOp::Multiply, a, b) => Some(of(a)? * of(b)?),
            _ => None,
        }
    }

    /// Whether it is an item's number in its slice, which the grid keeps within a `U32`.
    fn counts_items(&self, op: &Op) -> bool {
        let values = &self.source.function.values;
        let is = |value: Value, id| values[value].op == Op::Hardware(id, 0);
        let Op::Binary(BinaryOp::Add, start, id) = *op else { return false };
        let Op::Binary(BinaryOp::Multiply, group, size) = values[start].op else { return false };
        is(group, HardwareId::GroupId)
            && is(size, HardwareId::LocalSize)
            && is(id, HardwareId::LocalId)
    }
}
