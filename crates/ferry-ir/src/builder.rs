//! Appends typed statements to a function, folding what is plain.

use crate::arena::Id;
use crate::function::{
    Block, Function, Label, Object, Statement, Value, ValueDef, Variable, VariableDef,
};
use crate::intrinsic::Intrinsic;
use crate::module::Location;
use crate::op::{BinaryOp, CompareOp, Literal, Op, UnaryOp};
use crate::passes::fold;
use crate::types::{AddressSpace, Scalar, Type, TypeId, Types};

/// Owns the function that it builds and borrows nothing, so that a front end can keep several
/// open at once. Its methods panic on operands of the wrong kind, which is a bug in the caller.
pub struct FunctionBuilder {
    /// Its body is set by [`finish`](Self::finish).
    pub function: Function,
    /// Given to everything appended from now on.
    pub location: Location,
    /// Those of all open blocks, so that each block is allocated once, at its final size.
    statements: Vec<Statement>,
    /// Where each open block starts, the outermost aside.
    starts: Vec<usize>,
    /// The innermost open block ends in a jump.
    has_jumped: bool,
}

impl FunctionBuilder {
    pub fn new(function: Function) -> Self {
        let statements = Vec::with_capacity(function.values.capacity() - function.values.len());
        Self {
            location: function.location,
            function,
            statements,
            starts: Vec::new(),
            has_jumped: false,
        }
    }

    pub fn finish(mut self) -> Function {
        assert!(self.starts.is_empty(), "a block is still open");
        self.function.body = self.statements;
        self.function.body.shrink_to_fit();
        self.function
    }

    /// Statements go into a new block until the matching [`end_block`](Self::end_block).
    pub fn begin_block(&mut self) {
        self.starts.push(self.statements.len());
        self.has_jumped = false;
    }

    pub fn end_block(&mut self) -> Block {
        let start = self.starts.pop().expect("no block is open");
        let outer = &self.statements[self.starts.last().copied().unwrap_or(0)..start];
        self.has_jumped = outer.last().is_some_and(Statement::is_jump);
        self.statements.split_off(start)
    }

    /// The statements that `fill` appends, as a block.
    pub fn block(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        self.begin_block();
        fill(self);
        self.end_block()
    }

    /// Appends a statement, unless it would follow a jump and so could never run.
    pub fn push(&mut self, statement: Statement) {
        if !self.has_jumped {
            self.has_jumped = statement.is_jump();
            self.statements.push(statement);
        }
    }

    /// Evaluates `op` here, unless it folds to a value that is already known.
    pub fn emit(&mut self, mut op: Op, ty: TypeId) -> Value {
        match fold::simplify(&self.function, &op, ty) {
            Some(fold::Folded::Value(value)) => return value,
            Some(fold::Folded::Literal(literal)) => op = Op::Literal(literal),
            None => {}
        }
        let value = self.function.values.push(ValueDef { op, ty, location: self.location });
        if !self.has_jumped {
            self.statements.push(Statement::Let(value));
        }
        value
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        self.function.values[value].ty
    }

    pub fn new_label(&mut self) -> Label {
        self.function.new_label()
    }

    pub fn new_variable(&mut self, name: &str, ty: TypeId) -> Variable {
        self.function.variables.push(VariableDef { name: name.to_owned(), ty })
    }

    /// An object of natural alignment.
    pub fn new_object(
        &mut self,
        types: &Types,
        name: &str,
        ty: TypeId,
        space: AddressSpace,
    ) -> Id<Object> {
        let (align, location) = (types.layout(ty).align, self.location);
        self.function.objects.push(Object { name: name.to_owned(), ty, space, align, location })
    }

    pub fn literal(&mut self, literal: Literal) -> Value {
        self.emit(Op::Literal(literal), literal.scalar.id())
    }

    /// A whole number as any scalar.
    pub fn integer(&mut self, scalar: Scalar, value: i128) -> Value {
        self.literal(Literal::from_integer(scalar, value))
    }

    /// Zero in every lane of a number, or a null pointer.
    pub fn zero(&mut self, types: &mut Types, ty: TypeId) -> Value {
        match types.as_number(ty) {
            Some((scalar, lanes)) => {
                let lane = self.integer(scalar, 0);
                self.compose(types, &[lane; 16][..lanes.into()])
            }
            None => self.emit(Op::Null, ty),
        }
    }

    pub fn parameter(&mut self, types: &mut Types, index: u32) -> Value {
        let ty = self.function.parameters[index as usize].ty;
        let ty = if types.is_value(ty) { ty } else { types.pointer(AddressSpace::Private, ty) };
        self.emit(Op::Parameter(index), ty)
    }

    pub fn read(&mut self, variable: Variable) -> Value {
        self.emit(Op::Read(variable), self.function.variables[variable].ty)
    }

    pub fn write(&mut self, variable: Variable, value: Value) {
        self.push(Statement::Write(variable, value));
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Value) -> Value {
        self.emit(Op::Unary(op, operand), self.type_of(operand))
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op, left, right), self.type_of(left))
    }

    pub fn compare(&mut self, op: CompareOp, left: Value, right: Value) -> Value {
        self.emit(Op::Compare(op, left, right), Scalar::Bool.id())
    }

    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.emit(Op::Select(condition, accept, reject), self.type_of(accept))
    }

    pub fn convert(&mut self, value: Value, to: Scalar) -> Value {
        self.emit(Op::Convert(value), to.id())
    }

    pub fn bitcast(&mut self, value: Value, to: Scalar) -> Value {
        self.emit(Op::Bitcast(value), to.id())
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic, operands.to_vec()), self.type_of(operands[0]))
    }

    /// The vector of these scalars, or the scalar itself if there is one.
    pub fn compose(&mut self, types: &mut Types, lanes: &[Value]) -> Value {
        if let [only] = lanes {
            return *only;
        }
        let scalar = types.as_scalar(self.type_of(lanes[0])).expect("lanes are scalars");
        self.emit(Op::Compose(lanes.to_vec()), types.number(scalar, lanes.len() as u8))
    }

    /// One lane of a vector. A scalar counts as the same in every lane.
    pub fn lane(&mut self, types: &Types, value: Value, lane: u8) -> Value {
        match types[self.type_of(value)] {
            Type::Vector(scalar, _) => self.emit(Op::Extract(value, lane), scalar.id()),
            _ => value,
        }
    }

    /// Every lane of a vector, or the scalar alone.
    pub fn lanes(&mut self, types: &Types, value: Value) -> Vec<Value> {
        let count = types.as_number(self.type_of(value)).map_or(1, |(_, count)| count);
        (0..count).map(|lane| self.lane(types, value, lane)).collect()
    }

    pub fn object_address(&mut self, types: &mut Types, object: Id<Object>) -> Value {
        let Object { space, ty, .. } = self.function.objects[object];
        self.emit(Op::ObjectAddress(object), types.pointer(space, ty))
    }

    pub fn offset(&mut self, pointer: Value, index: Value) -> Value {
        self.emit(Op::Offset { pointer, index }, self.type_of(pointer))
    }

    pub fn element(&mut self, types: &mut Types, pointer: Value, index: Value) -> Value {
        let (space, sequence) = self.pointer_type(types, pointer);
        let (element, _) = types.as_sequence(sequence).expect("an array or a vector");
        self.emit(Op::Element { pointer, index }, types.pointer(space, element))
    }

    pub fn field(&mut self, types: &mut Types, pointer: Value, field: u32) -> Value {
        let (space, record) = self.pointer_type(types, pointer);
        let ty = types.as_struct(record).expect("a struct").fields[field as usize].ty;
        self.emit(Op::Field { pointer, field }, types.pointer(space, ty))
    }

    pub fn pointer_cast(&mut self, types: &mut Types, pointer: Value, pointee: TypeId) -> Value {
        let (space, _) = self.pointer_type(types, pointer);
        self.emit(Op::PointerCast(pointer), types.pointer(space, pointee))
    }

    pub fn load(&mut self, types: &Types, pointer: Value, volatile: bool) -> Value {
        let (_, pointee) = self.pointer_type(types, pointer);
        self.emit(Op::Load { pointer, volatile }, pointee)
    }

    pub fn store(&mut self, pointer: Value, value: Value, volatile: bool) {
        self.push(Statement::Store { pointer, value, volatile, location: self.location });
    }

    /// The address space and the pointee.
    pub fn pointer_type(&self, types: &Types, pointer: Value) -> (AddressSpace, TypeId) {
        types.as_pointer(self.type_of(pointer)).expect("a pointer")
    }

    /// An `If` with no else.
    pub fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let accept = self.block(fill);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }
}
