//! Expressions whose values are scalars, vectors or pointers.

use ferry_ir::{BinaryOp, CompareOp, FunctionBuilder, Op, Scalar, UnaryOp, Value};

use super::function::{FunctionLowering, library_fault};
use crate::builtins;
use crate::error::{Result, fail};
use crate::typed::{Expr, ExprKind, Place, PlaceKind, Update};
use crate::types::Type;

/// How many operations an arm may have and still be computed when it is not chosen.
const CHEAP_OPERATIONS: u32 = 12;

impl FunctionLowering<'_, '_, '_> {
    /// Evaluates an expression of any type, and drops its value.
    pub fn effect(&mut self, expr: &Expr) -> Result<()> {
        match (&expr.kind, expr.ty) {
            (_, Type::Record(_)) => self.record(expr).map(drop),
            (ExprKind::Convert(inner), Type::Void) => self.effect(inner),
            (ExprKind::Call(id, arguments), _) => {
                self.call(*id, arguments, None, expr.span).map(drop)
            }
            (ExprKind::Builtin(call, arguments), _) => {
                self.builtin(call, arguments, expr.span).map(drop)
            }
            (ExprKind::Sequence(statements, last), _) => {
                self.statements(statements)?;
                last.iter().try_for_each(|last| self.effect(last))
            }
            (ExprKind::Conditional(parts), Type::Void) => {
                let condition = self.value(&parts[0])?;
                self.branch(condition, |this, is_true| {
                    this.effect(&parts[if is_true { 1 } else { 2 }])
                })
            }
            _ => self.value(expr).map(drop),
        }
    }

    pub fn values(&mut self, list: &[Expr]) -> Result<Vec<Value>> {
        list.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        self.require_room(expr.span)?;
        // Chains of operators make the deepest trees, so they get the smallest stack frames.
        let operands = match &expr.kind {
            ExprKind::Convert(a) | ExprKind::Unary(_, a) | ExprKind::Swizzle(a, _) => {
                [self.value(a)?; 2]
            }
            ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b) | ExprKind::Offset(a, b) => {
                [self.value(a)?, self.value(b)?]
            }
            ExprKind::ShortCircuit { decided_by, left, right } => {
                let left = self.value(left)?;
                return self.short_circuit(*decided_by, left, right);
            }
            _ => {
                let value = self.other_value(expr)?;
                return value.map_or_else(|| fail(expr.span, "this has no value"), Ok);
            }
        };
        self.at(expr.span);
        self.operate(expr, operands)
    }

    fn operate(&mut self, expr: &Expr, [a, b]: [Value; 2]) -> Result<Value> {
        Ok(match (&expr.kind, expr.ty) {
            (ExprKind::Convert(from), to) => self.convert(a, from.ty, to),
            (ExprKind::Unary(op, _), _) => {
                self.each_lane([a], |builder, [a]| builder.unary(*op, a))
            }
            (ExprKind::Swizzle(_, lanes), _) => self.swizzle(a, lanes),
            (ExprKind::Binary(BinaryOp::Divide, ..), Type::Number(Scalar::F32, lanes))
                if self.lowering.rounds_correctly =>
            {
                let quotient = builtins::rounded_quotient(self, lanes, [a, b]);
                quotient.map_err(|fault| library_fault(fault, expr.span))?
            }
            (ExprKind::Binary(op, ..), _) => {
                self.each_lane([a, b], |builder, [a, b]| builder.binary(*op, a, b))
            }
            (ExprKind::Compare(op, ..), Type::Number(mask, 2..)) => {
                self.each_lane([a, b], |builder, [a, b]| {
                    let holds = builder.compare(*op, a, b);
                    let one = builder.convert(holds, mask);
                    builder.unary(UnaryOp::Negate, one)
                })
            }
            (ExprKind::Compare(op, ..), _) => self.builder.compare(*op, a, b),
            _ => self.builder.offset(a, b),
        })
    }

    fn other_value(&mut self, expr: &Expr) -> Result<Option<Value>> {
        let span = expr.span;
        self.at(span);
        Ok(Some(match &expr.kind {
            ExprKind::Literal(literal) => self.builder.literal(*literal),
            ExprKind::Null => self.zero(expr.ty),
            ExprKind::Load(place) => {
                let access = self.access(place)?;
                self.at(span);
                self.read(&access, expr.ty)
            }
            ExprKind::Address(place) => {
                let memory = self.memory(place)?;
                self.cast_pointer(memory.pointer, place.ty.ty)
            }
            ExprKind::Decay(place) => {
                let (array, zero) = (self.memory(place)?, self.builder.integer(Scalar::I32, 0));
                let element = self.types.part(place.ty.ty, 0);
                let first = self.element(array, element, zero);
                self.cast_pointer(first.pointer, element)
            }
            ExprKind::Conditional(parts) => self.conditional(parts, expr)?,
            ExprKind::Assign(place, value) => {
                let (value, access) = (self.value(value)?, self.access(place)?);
                self.at(place.span);
                self.write(&access, expr.ty, value);
                value
            }
            ExprKind::Update(update) => self.update(update)?,
            ExprKind::OldValue => return Ok(self.update[0]),
            ExprKind::UpdateOperand => return Ok(self.update[1]),
            ExprKind::Sequence(statements, last) => {
                self.statements(statements)?;
                return last.as_ref().map(|last| self.value(last)).transpose();
            }
            ExprKind::Vector(parts) => {
                let parts = self.values(parts)?;
                let (builder, types) = self.split();
                let lanes: Vec<_> =
                    parts.iter().flat_map(|&part| builder.lanes(types, part)).collect();
                builder.compose(types, &lanes)
            }
            ExprKind::Call(id, arguments) => return self.call(*id, arguments, None, span),
            ExprKind::Builtin(call, arguments) => return self.builtin(call, arguments, span),
            _ => self.value(expr)?,
        }))
    }

    /// Applies `operation` to each lane of numbers that have as many lanes as the first.
    fn each_lane<const N: usize>(
        &mut self,
        operands: [Value; N],
        mut operation: impl FnMut(&mut FunctionBuilder, [Value; N]) -> Value,
    ) -> Value {
        let (builder, types) = self.split();
        let Some((_, count @ 2..)) = types.as_number(builder.type_of(operands[0])) else {
            return operation(builder, operands);
        };
        let lane = |lane| {
            let operands = operands.map(|operand| builder.lane(types, operand, lane));
            operation(builder, operands)
        };
        let lanes: Vec<_> = (0..count).map(lane).collect();
        builder.compose(types, &lanes)
    }

    fn splat(&mut self, scalar: Value, lanes: u8) -> Value {
        let (builder, types) = self.split();
        builder.compose(types, &[scalar; 16][..lanes.into()])
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        let ty = self.value_type(ty);
        let (builder, types) = self.split();
        builder.zero(types, ty)
    }

    pub fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        let op = match (from, to) {
            (Type::Number(_, 1), Type::Number(scalar, lanes)) => {
                let converted = self.builder.convert(value, scalar);
                return self.splat(converted, lanes);
            }
            (Type::Number(..), Type::Number(scalar, _)) => {
                return self.each_lane([value], |builder, [lane]| builder.convert(lane, scalar));
            }
            (Type::Pointer(_), Type::Pointer(_)) => Op::PointerCast(value),
            (Type::Pointer(_), _) => Op::PointerToInteger(value),
            _ => Op::IntegerToPointer(value),
        };
        let ty = self.value_type(to);
        self.builder.emit(op, ty)
    }

    pub fn swizzle(&mut self, vector: Value, lanes: &[u8]) -> Value {
        let (builder, types) = self.split();
        let count = types.as_number(builder.type_of(vector)).map_or(1, |(_, count)| count);
        let picked: Vec<_> =
            lanes.iter().map(|&lane| builder.lane(types, vector, lane.min(count - 1))).collect();
        builder.compose(types, &picked)
    }

    fn short_circuit(&mut self, decided_by: bool, left: Value, right: &Expr) -> Result<Value> {
        if let Some(known) = self.builder.function.literal(left) {
            return if (known.bits != 0) == decided_by { Ok(left) } else { self.value(right) };
        }
        if self.is_cheap(right) {
            let right = self.value(right)?;
            let op = if decided_by { BinaryOp::Or } else { BinaryOp::And };
            return Ok(self.builder.binary(op, left, right));
        }
        let result = self.builder.new_variable("test", Scalar::Bool.id());
        self.builder.write(result, left);
        let is_open = if decided_by { self.builder.unary(UnaryOp::Not, left) } else { left };
        self.branch(is_open, |this, is_open| {
            if is_open {
                let right = this.value(right)?;
                this.builder.write(result, right);
            }
            Ok(())
        })?;
        Ok(self.builder.read(result))
    }

    fn conditional(&mut self, [test, accept, reject]: &[Expr; 3], whole: &Expr) -> Result<Value> {
        let condition = self.value(test)?;
        let arm = |is_true| if is_true { accept } else { reject };
        if let Some(known) = self.builder.function.literal(condition) {
            return self.value(arm(known.bits != 0));
        }
        if test.ty.is_vector() || (self.is_cheap(accept) && self.is_cheap(reject)) {
            let operands = [self.value(accept)?, self.value(reject)?, condition];
            self.at(whole.span);
            return Ok(self.each_lane(operands, |builder, [accept, reject, mut pick]| {
                if let Type::Number(scalar, 2..) = test.ty {
                    let signed = scalar.integer(true);
                    let (bits, zero) = (builder.bitcast(pick, signed), builder.integer(signed, 0));
                    pick = builder.compare(CompareOp::Less, bits, zero);
                }
                builder.select(pick, accept, reject)
            }));
        }
        let ty = self.value_type(whole.ty);
        let result = self.builder.new_variable("choice", ty);
        self.branch(condition, |this, is_true| {
            let value = this.value(arm(is_true))?;
            this.builder.write(result, value);
            Ok(())
        })?;
        Ok(self.builder.read(result))
    }

    /// Whether an expression is short, has no effect and touches no memory.
    fn is_cheap(&self, expr: &Expr) -> bool {
        self.fits_budget(expr, &mut { CHEAP_OPERATIONS })
    }

    fn fits_budget(&self, expr: &Expr, budget: &mut u32) -> bool {
        let Some(rest) = budget.checked_sub(1) else { return false };
        *budget = rest;
        let mut fits = |expr: &Expr| self.fits_budget(expr, budget);
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Null => true,
            ExprKind::Load(place) => self.is_register(place),
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => false,
            ExprKind::Convert(a) | ExprKind::Unary(_, a) | ExprKind::Swizzle(a, _) => fits(a),
            ExprKind::Binary(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::ShortCircuit { left, right, .. } => fits(left) && fits(right),
            ExprKind::Conditional(parts) => parts.iter().all(fits),
            ExprKind::Vector(parts) => parts.iter().all(fits),
            _ => false,
        }
    }

    fn is_register(&self, place: &Place) -> bool {
        matches!(place.root().kind, PlaceKind::Local(id) if !self.body.locals[id].is_in_memory())
    }

    fn update(&mut self, update: &Update) -> Result<Value> {
        let Update { place, operand, value, gives_old_value } = update;
        let operand = operand.as_ref().map(|operand| self.value(operand)).transpose()?;
        let access = self.access(place)?;
        self.at(place.span);
        let old = self.read(&access, place.ty.ty);
        self.update = [Some(old), operand];
        let new = self.value(value)?;
        self.at(place.span);
        self.write(&access, place.ty.ty, new);
        Ok(if *gives_old_value { old } else { new })
    }
}
