//! IR building with Rust's operators, so that a built-in reads like its definition.

use std::cell::RefCell;

use ferry_ir::{
    BinaryOp, Block, Capabilities, CompareOp, Fence, FunctionBuilder, Intrinsic, Literal, Module,
    Op, Scalar, Statement, TypeId, Types, UnaryOp, Unroll, Value,
};

use super::{Host, LibraryFunction};

/// The error is a fault in the library.
pub type Lowered<T> = Result<T, String>;

pub struct Emitter<'a> {
    host: RefCell<&'a mut dyn Host>,
    pub capabilities: Capabilities,
    pub rounds_correctly: bool,
    /// How many lanes the call works on.
    pub lanes: u8,
}

/// A value, with the means to compute others from it.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub emitter: &'a Emitter<'a>,
    pub value: Value,
}

impl<'a> Emitter<'a> {
    pub fn new(host: &'a mut dyn Host, lanes: u8) -> Self {
        let (capabilities, rounds_correctly) = (*host.capabilities(), host.rounds_correctly());
        Self { capabilities, rounds_correctly, host: RefCell::new(host), lanes }
    }

    pub fn with<R>(&self, act: impl FnOnce(&mut FunctionBuilder, &mut Module) -> R) -> R {
        let mut host = self.host.borrow_mut();
        let (builder, module) = host.parts();
        act(builder, module)
    }

    pub fn term(&'a self, value: Value) -> Term<'a> {
        Term { emitter: self, value }
    }

    pub fn build(
        &'a self,
        make: impl FnOnce(&mut FunctionBuilder, &mut Types) -> Value,
    ) -> Term<'a> {
        self.term(self.with(|builder, module| make(builder, &mut module.types)))
    }

    pub fn op(&'a self, op: Op, scalar: Scalar) -> Term<'a> {
        self.build(|builder, _| builder.emit(op, scalar.id()))
    }

    pub fn push(&self, statement: Statement) {
        self.with(|builder, _| builder.push(statement));
    }

    pub fn fence(&self, fence: Fence) {
        self.with(|builder, _| builder.push(Statement::Fence(fence, builder.location)));
    }

    pub fn integer(&'a self, scalar: Scalar, value: i128) -> Term<'a> {
        self.build(|builder, _| builder.integer(scalar, value))
    }

    pub fn uint(&'a self, value: u32) -> Term<'a> {
        self.integer(Scalar::U32, value.into())
    }

    pub fn compose(&'a self, lanes: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        let lanes: Vec<Value> = lanes.into_iter().map(|lane| lane.value).collect();
        self.build(|builder, types| builder.compose(types, &lanes))
    }

    pub fn block(&self, fill: impl FnOnce()) -> Block {
        self.with(|builder, _| builder.begin_block());
        fill();
        self.with(|builder, _| builder.end_block())
    }

    pub fn when(&self, condition: Term<'a>, fill: impl FnOnce()) {
        let accept = self.block(fill);
        self.push(Statement::If { condition: condition.value, accept, reject: Block::new() });
    }

    /// `usual`, or where `condition` holds what `instead` gives, which is only computed there.
    pub fn unless(
        &'a self,
        condition: Term<'a>,
        usual: &[Term<'a>],
        instead: impl FnOnce() -> Vec<Term<'a>>,
    ) -> Vec<Term<'a>> {
        let slot = |term: &Term<'a>| {
            self.with(|builder, _| {
                let variable = builder.new_variable("part", builder.type_of(term.value));
                builder.write(variable, term.value);
                variable
            })
        };
        let slots: Vec<_> = usual.iter().map(slot).collect();
        self.when(condition, || {
            for (&slot, term) in slots.iter().zip(instead()) {
                self.push(Statement::Write(slot, term.value));
            }
        });
        slots.into_iter().map(|slot| self.build(|builder, _| builder.read(slot))).collect()
    }

    /// C's `for (i = start; i < end; i += step)`.
    pub fn count(&'a self, [start, end, step]: [Term<'a>; 3], body: impl FnOnce(Term<'a>)) {
        let ty = start.ty();
        let (counter, label) =
            self.with(|builder, _| (builder.new_variable("i", ty), builder.new_label()));
        self.push(Statement::Write(counter, start.value));
        let body = self.block(|| {
            let index = self.build(|builder, _| builder.read(counter));
            self.when(index.ge(end), || self.push(Statement::Break(label)));
            body(index);
            self.push(Statement::Write(counter, (index + step).value));
        });
        self.push(Statement::Loop { label, unroll: Unroll::Auto, body });
    }

    /// Calls the library's `__name` for `scalar`.
    pub fn library(
        &'a self,
        name: &str,
        scalar: Scalar,
        arguments: &[Term<'a>],
    ) -> Lowered<Term<'a>> {
        let function = LibraryFunction::find(name, scalar)?;
        let callee = self.host.borrow_mut().library_function(function)?;
        let result = self.with(|_, module| module.functions[callee].result);
        let result = result.ok_or_else(|| format!("the library's {name} has no result"))?;
        let call = Op::Call(callee, arguments.iter().map(|argument| argument.value).collect());
        Ok(self.build(|builder, _| builder.emit(call, result)))
    }

    /// The target's own if it has it, and otherwise the library's.
    pub fn intrinsic(&'a self, intrinsic: Intrinsic, operands: &[Term<'a>]) -> Lowered<Term<'a>> {
        let scalar = operands[0].scalar();
        if self.capabilities.intrinsics.contains(intrinsic, scalar) {
            Ok(operands[0].basic(intrinsic, &operands[1..]))
        } else {
            self.library(intrinsic.name(), scalar, operands)
        }
    }
}

/// A second operand. A Rust number takes the type of the first.
pub trait Operand<'a> {
    fn beside(self, first: Term<'a>) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn beside(self, _: Term<'a>) -> Term<'a> {
        self
    }
}

impl<'a> Operand<'a> for i128 {
    fn beside(self, first: Term<'a>) -> Term<'a> {
        first.emitter.integer(first.scalar(), self)
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, first: Term<'a>) -> Term<'a> {
        let literal = Literal::from_float(first.scalar(), self);
        first.emitter.build(|builder, _| builder.literal(literal))
    }
}

macro_rules! binary_operators {
    ($($operator:ident $method:ident $op:ident,)*) => {$(
        impl<'a, Right: Operand<'a>> std::ops::$operator<Right> for Term<'a> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                let right = right.beside(self).value;
                self.emitter.build(|builder, _| builder.binary(BinaryOp::$op, self.value, right))
            }
        }
    )*};
}

binary_operators! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    Shl shl ShiftLeft,
    Shr shr ShiftRight,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
}

impl std::ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.emitter.build(|builder, _| builder.unary(UnaryOp::Negate, self.value))
    }
}

impl std::ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.emitter.build(|builder, _| builder.unary(UnaryOp::Not, self.value))
    }
}

macro_rules! comparisons {
    ($($method:ident $op:ident,)*) => {$(
        pub fn $method(self, right: impl Operand<'a>) -> Self {
            let right = right.beside(self).value;
            self.emitter.build(|builder, _| builder.compare(CompareOp::$op, self.value, right))
        }
    )*};
}

impl<'a> Term<'a> {
    comparisons! {
        eq Equal,
        ne NotEqual,
        lt Less,
        le LessEqual,
        gt Greater,
        ge GreaterEqual,
    }

    pub fn ty(self) -> TypeId {
        self.emitter.with(|builder, _| builder.type_of(self.value))
    }

    /// The scalar of a number or of its lanes.
    pub fn scalar(self) -> Scalar {
        let ty = self.ty();
        self.emitter.with(|_, module| module.types.as_number(ty)).expect("a number").0
    }

    pub fn width(self) -> i128 {
        self.scalar().bits().into()
    }

    /// Its value, if it is an integer known now.
    pub fn known(self) -> Option<i128> {
        self.emitter.with(|builder, _| builder.function.literal(self.value))?.as_integer()
    }

    /// A constant of this scalar type.
    pub fn like(self, constant: impl Operand<'a>) -> Self {
        constant.beside(self)
    }

    pub fn to(self, scalar: Scalar) -> Self {
        if self.scalar() == scalar {
            return self;
        }
        self.emitter.build(|builder, _| builder.convert(self.value, scalar))
    }

    pub fn reinterpret(self, scalar: Scalar) -> Self {
        if self.scalar() == scalar {
            return self;
        }
        self.emitter.build(|builder, _| builder.bitcast(self.value, scalar))
    }

    /// The unsigned integer with the same bits, whose arithmetic wraps on every target.
    pub fn bits(self) -> Self {
        self.reinterpret(self.scalar().integer(false))
    }

    pub fn top_bit_is_set(self) -> Self {
        self.reinterpret(self.scalar().integer(true)).lt(0)
    }

    /// C's `self ? accept : reject`, with both evaluated.
    pub fn pick(self, accept: Self, reject: impl Operand<'a>) -> Self {
        let reject = reject.beside(accept).value;
        self.emitter.build(|builder, _| builder.select(self.value, accept.value, reject))
    }

    /// An intrinsic that the target is known to have.
    pub fn basic(self, intrinsic: Intrinsic, others: &[Self]) -> Self {
        let operands: Vec<Value> = [self].iter().chain(others).map(|term| term.value).collect();
        self.emitter.build(|builder, _| builder.intrinsic(intrinsic, &operands))
    }

    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.basic(Intrinsic::Min, &[other.beside(self)])
    }

    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.basic(Intrinsic::Max, &[other.beside(self)])
    }

    pub fn mad(self, factor: Self, addend: Self) -> Self {
        self.basic(Intrinsic::Mad, &[factor, addend])
    }

    /// A scalar counts as the same in every lane.
    pub fn lane(self, lane: u8) -> Self {
        self.emitter.build(|builder, types| builder.lane(types, self.value, lane))
    }

    pub fn lanes(self) -> Vec<Self> {
        let lanes = self.emitter.with(|builder, module| builder.lanes(&module.types, self.value));
        lanes.into_iter().map(|lane| self.emitter.term(lane)).collect()
    }

    /// As many lanes as the call has, which widens a scalar.
    pub fn spread(self) -> Vec<Self> {
        (0..self.emitter.lanes).map(|lane| self.lane(lane)).collect()
    }

    pub fn offset(self, index: Self) -> Self {
        if index.known() == Some(0) {
            return self;
        }
        self.emitter.build(|builder, _| builder.offset(self.value, index.value))
    }

    /// The scalar and lane count of what this pointer points to.
    pub fn pointee(self) -> (Scalar, u8) {
        let number = self.emitter.with(|builder, module| {
            module.types.as_number(builder.pointer_type(&module.types, self.value).1)
        });
        number.expect("a pointer to numbers")
    }

    pub fn pointing_to(self, scalar: Scalar, lanes: u8) -> Self {
        self.emitter.build(|builder, types| {
            let pointee = types.number(scalar, lanes);
            if builder.pointer_type(types, self.value).1 == pointee {
                return self.value;
            }
            builder.pointer_cast(types, self.value, pointee)
        })
    }

    pub fn load(self) -> Self {
        self.emitter.build(|builder, types| builder.load(types, self.value, false))
    }

    pub fn store(self, value: Self) {
        self.emitter.with(|builder, _| builder.store(self.value, value.value, false));
    }
}
