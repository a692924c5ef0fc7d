//! The typing rule of each operation.

use super::{Checked, Validator, require};
use crate::arena::Id;
use crate::function::{Function, Value};
use crate::op::{AtomicOp, BinaryOp, CompareOp, Literal, Op, SubGroupOp, UnaryOp};
use crate::types::{AddressSpace, Scalar, Type, TypeId};

const BOOL: TypeId = Scalar::Bool.id();
const U32: TypeId = Scalar::U32.id();

impl Validator<'_> {
    /// Whether the operands fit `op`, and `ty` is its result.
    pub(super) fn operation(&self, op: &Op, ty: TypeId) -> Checked<bool> {
        let (function, types) = (self.function, self.types);
        let is = |value: Value, wanted: TypeId| self.type_of(value) == wanted;
        let points_to = |space, pointee| types[ty] == Type::Pointer(space, pointee);
        let size_type = self.module.size_type.id();
        Ok(match *op {
            Op::Literal(literal) => {
                literal.scalar.id() == ty
                    && literal == Literal::from_bits(literal.scalar, literal.bits)
                    && (ty != BOOL || literal.bits <= 1)
            }
            Op::Null => types.as_pointer(ty).is_some(),
            Op::Parameter(index) => {
                let declared =
                    function.parameters.get(index as usize).ok_or("no such parameter")?;
                if types.is_value(declared.ty) {
                    declared.ty == ty
                } else {
                    points_to(AddressSpace::Private, declared.ty)
                }
            }
            Op::Read(variable) => function.variables.get(variable).is_some_and(|v| v.ty == ty),
            Op::ObjectAddress(object) => {
                function.objects.get(object).is_some_and(|o| points_to(o.space, o.ty))
            }
            Op::ConstantAddress(constant) => {
                let constant = self.module.constants.get(constant);
                constant.is_some_and(|constant| points_to(AddressSpace::Constant, constant.ty))
            }
            Op::Unary(UnaryOp::Negate, a) => is(a, ty) && self.scalar(a)? != Scalar::Bool,
            Op::Unary(UnaryOp::Not, a) => is(a, ty) && !self.scalar(a)?.is_float(),
            Op::Binary(op, a, b) => is(a, ty) && is(b, ty) && takes(op, self.scalar(a)?),
            Op::Compare(op, a, b) => {
                let is_ordering = !matches!(op, CompareOp::Equal | CompareOp::NotEqual);
                let operand = self.type_of(a);
                ty == BOOL
                    && is(b, operand)
                    && !matches!(types[operand], Type::Vector(..))
                    && !(is_ordering && operand == BOOL)
            }
            Op::Select(condition, a, b) => {
                is(condition, BOOL)
                    && is(a, ty)
                    && is(b, ty)
                    && !matches!(types[ty], Type::Vector(..))
            }
            Op::Convert(a) => self.scalar(a).is_ok() && types.as_scalar(ty).is_some(),
            Op::Bitcast(a) => {
                let bytes = self.scalar(a)?.bytes();
                !is(a, BOOL) && ty != BOOL && types.as_scalar(ty).map(Scalar::bytes) == Some(bytes)
            }
            Op::Intrinsic(intrinsic, ref operands) => {
                operands.len() == intrinsic.arity()
                    && operands.iter().all(|&operand| is(operand, ty))
                    && intrinsic.takes(self.scalar(operands[0])?)
            }
            Op::Compose(ref lanes) => matches!(types[ty], Type::Vector(scalar, count)
                if lanes.len() == count.into() && lanes.iter().all(|&lane| is(lane, scalar.id()))),
            Op::Extract(vector, lane) => matches!(types[self.type_of(vector)],
                Type::Vector(scalar, count) if lane < count && scalar.id() == ty),
            Op::Offset { pointer, index } => {
                self.pointer(pointer)?;
                is(pointer, ty) && self.scalar(index)?.is_integer()
            }
            Op::Element { pointer, index } => {
                let (space, sequence) = self.pointer(pointer)?;
                let (element, _) = types.as_sequence(sequence).ok_or("no array or vector")?;
                points_to(space, element) && self.scalar(index)?.is_integer()
            }
            Op::Field { pointer, field } => {
                let (space, record) = self.pointer(pointer)?;
                let fields = &types.as_struct(record).ok_or("no struct")?.fields;
                fields.get(field as usize).is_some_and(|field| points_to(space, field.ty))
            }
            Op::PointerCast(pointer) => {
                let (space, _) = self.pointer(pointer)?;
                types.as_pointer(ty).is_some_and(|(to, _)| to == space)
            }
            Op::PointerToInteger(pointer) => self.pointer(pointer).is_ok() && ty == size_type,
            Op::IntegerToPointer(a) => is(a, size_type) && types.as_pointer(ty).is_some(),
            Op::Load { pointer, .. } => self.pointer(pointer)?.1 == ty,
            Op::Atomic { op, pointer, value } => {
                self.atomic_target(pointer)? == ty
                    && is(value, ty)
                    && !matches!(op, AtomicOp::CompareExchange(expected) if !is(expected, ty))
            }
            Op::AtomicLoad { pointer, .. } => self.atomic_target(pointer)? == ty,
            Op::Call(callee, ref arguments) => self.call(callee, arguments)? == Some(ty),
            Op::WorkItem(_, dimension) => is(dimension, U32) && ty == size_type,
            Op::PrintBuffer => types.as_pointer(ty) == Some((AddressSpace::Global, U32)),
            Op::Hardware(_, dimension) => dimension < 3 && ty == U32,
            Op::SubGroup(SubGroupOp::MaxSize | SubGroupOp::Id | SubGroupOp::Lane) => ty == U32,
            Op::SubGroup(SubGroupOp::Shuffle { value, lane, .. }) => {
                is(value, U32) && is(lane, U32) && ty == U32
            }
            Op::SubGroup(SubGroupOp::Ballot(flag)) => {
                is(flag, BOOL) && types[ty] == Type::Vector(Scalar::U32, 4)
            }
            Op::SubGroup(SubGroupOp::Reduce(_, value)) => {
                is(value, ty) && matches!(self.scalar(value)?, Scalar::I32 | Scalar::U32)
            }
        })
    }

    /// Checks the arguments, and gives the callee's result.
    pub(super) fn call(
        &self,
        callee: Id<Function>,
        arguments: &[Value],
    ) -> Checked<Option<TypeId>> {
        let callee = self.module.functions.get(callee).ok_or("no such function")?;
        require(callee.parameters.len() == arguments.len(), "wrong number of arguments")?;
        for (parameter, &argument) in callee.parameters.iter().zip(arguments) {
            self.require_type(argument, parameter.ty)?;
        }
        Ok(callee.result)
    }

    /// The integer type that an atomic operation through `pointer` works on.
    pub(super) fn atomic_target(&self, pointer: Value) -> Checked<TypeId> {
        let (space, pointee) = self.pointer(pointer)?;
        let is_shared = matches!(space, AddressSpace::Global | AddressSpace::Local);
        let scalar = self.types.as_scalar(pointee);
        let is_word = scalar.is_some_and(|scalar| scalar.is_integer() && scalar.bits() >= 32);
        require(is_shared && is_word, "atomics need a wide integer in shared memory")?;
        Ok(pointee)
    }

    pub(super) fn scalar(&self, value: Value) -> Checked<Scalar> {
        self.types.as_scalar(self.type_of(value)).ok_or_else(|| format!("{value:?} is no scalar"))
    }

    pub(super) fn pointer(&self, value: Value) -> Checked<(AddressSpace, TypeId)> {
        self.types.as_pointer(self.type_of(value)).ok_or_else(|| format!("{value:?} is no pointer"))
    }
}

fn takes(op: BinaryOp, scalar: Scalar) -> bool {
    match op {
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide => {
            scalar != Scalar::Bool
        }
        BinaryOp::Remainder | BinaryOp::ShiftLeft | BinaryOp::ShiftRight => scalar.is_integer(),
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => !scalar.is_float(),
    }
}
