//! Builds a naga module. Methods take `&self`, so that expressions can nest.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;

use ferry_ir::{Literal, Scalar, Unroll};
use naga::{Block, Expression, Handle, Span, Statement, TypeInner};

use super::term::Term;

pub(super) type Expr = Handle<Expression>;
pub(super) type Type = Handle<naga::Type>;

#[derive(Default)]
pub(super) struct Code {
    module: RefCell<naga::Module>,
    draft: RefCell<Draft>,
    unrolling: RefCell<Vec<Unroll>>,
}

/// The function that is being built. Its body is the innermost open block.
#[derive(Default)]
struct Draft {
    function: naga::Function,
    outer: Vec<Block>,
    literals: HashMap<Literal, Expr>,
}

/// A local variable of scalar type.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    code: &'a Code,
    pointer: Expr,
    scalar: Scalar,
}

impl<'a> Slot<'a> {
    pub fn get(self) -> Term<'a> {
        self.code.load(self.pointer, self.scalar)
    }

    pub fn set(self, value: Term<'a>) {
        self.code.store(self.pointer, value.expr);
    }
}

/// The type that holds a scalar in a shader: 8- and 16-bit integers are extended to 32 bits.
pub(super) fn register(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::I8 | Scalar::I16 => Scalar::I32,
        Scalar::U8 | Scalar::U16 => Scalar::U32,
        _ => scalar,
    }
}

pub(super) fn naga_scalar(scalar: Scalar) -> naga::Scalar {
    match scalar {
        Scalar::Bool => naga::Scalar::BOOL,
        Scalar::I8 | Scalar::I16 | Scalar::I32 => naga::Scalar::I32,
        Scalar::U8 | Scalar::U16 | Scalar::U32 => naga::Scalar::U32,
        Scalar::I64 => naga::Scalar::I64,
        Scalar::U64 => naga::Scalar::U64,
        Scalar::F32 => naga::Scalar::F32,
        Scalar::F64 => naga::Scalar::F64,
    }
}

impl Code {
    pub fn module(&self) -> RefMut<'_, naga::Module> {
        self.module.borrow_mut()
    }

    /// Gives the module, the function that was left open, and the hint of each loop.
    pub fn finish(self) -> (naga::Module, naga::Function, Vec<Unroll>) {
        (self.module.into_inner(), self.draft.into_inner().function, self.unrolling.into_inner())
    }

    pub fn ty(&self, inner: TypeInner) -> Type {
        self.module().types.insert(naga::Type { name: None, inner }, Span::UNDEFINED)
    }

    /// A scalar, or a vector of two to four.
    pub fn number_type(&self, scalar: Scalar, lanes: u32) -> Type {
        let (scalar, size) = (naga_scalar(scalar), lanes);
        self.ty(match size {
            1 => TypeInner::Scalar(scalar),
            2 => TypeInner::Vector { size: naga::VectorSize::Bi, scalar },
            3 => TypeInner::Vector { size: naga::VectorSize::Tri, scalar },
            _ => TypeInner::Vector { size: naga::VectorSize::Quad, scalar },
        })
    }

    /// Adds an expression that no `Emit` evaluates, such as the result of a statement.
    pub fn declare(&self, expression: Expression) -> Expr {
        self.draft.borrow_mut().function.expressions.append(expression, Span::UNDEFINED)
    }

    /// Evaluates an expression here.
    pub fn evaluate(&self, expression: Expression) -> Expr {
        let expr = self.declare(expression);
        let body = &mut self.draft.borrow_mut().function.body;
        if let Some(Statement::Emit(range)) = body.last_mut()
            && let Some((first, last)) = range.first_and_last()
            && last.index() + 1 == expr.index()
        {
            *range = naga::Range::new_from_bounds(first, expr);
        } else {
            body.push(Statement::Emit(naga::Range::new_from_bounds(expr, expr)), Span::UNDEFINED);
        }
        expr
    }

    pub fn term(&self, expr: Expr, scalar: Scalar) -> Term<'_> {
        Term { code: self, expr, scalar, known: None }
    }

    /// Of a register type. naga has no literal for a NaN or an infinity.
    pub fn literal(&self, literal: Literal) -> Term<'_> {
        let bits = literal.bits;
        let make = || {
            Expression::Literal(match literal.scalar {
                Scalar::Bool => naga::Literal::Bool(bits != 0),
                Scalar::I8 | Scalar::I16 | Scalar::I32 => naga::Literal::I32(bits as i32),
                Scalar::U8 | Scalar::U16 | Scalar::U32 => naga::Literal::U32(bits as u32),
                Scalar::I64 => naga::Literal::I64(bits as i64),
                Scalar::U64 => naga::Literal::U64(bits),
                Scalar::F32 => naga::Literal::F32(f32::from_bits(bits as u32)),
                Scalar::F64 => naga::Literal::F64(f64::from_bits(bits)),
            })
        };
        let Draft { function, literals, .. } = &mut *self.draft.borrow_mut();
        let append = || function.expressions.append(make(), Span::UNDEFINED);
        let expr = *literals.entry(literal).or_insert_with(append);
        Term { code: self, expr, scalar: literal.scalar, known: Some(literal) }
    }

    pub fn integer(&self, scalar: Scalar, value: i128) -> Term<'_> {
        self.literal(Literal::from_integer(scalar, value))
    }

    pub fn uint(&self, value: u32) -> Term<'_> {
        self.integer(Scalar::U32, value.into())
    }

    /// The vector of these scalars, or the scalar itself if there is one.
    pub fn compose(&self, lanes: &[Term<'_>]) -> Expr {
        if let [only] = lanes {
            return only.expr;
        }
        let ty = self.number_type(lanes[0].scalar, lanes.len() as u32);
        let components = lanes.iter().map(|lane| lane.expr).collect();
        self.evaluate(Expression::Compose { ty, components })
    }

    /// The inverse of [`compose`](Self::compose).
    pub fn lanes(&self, vector: Expr, scalar: Scalar, count: u32) -> Vec<Term<'_>> {
        if count == 1 {
            return vec![self.term(vector, scalar)];
        }
        (0..count).map(|lane| self.term(self.member(vector, lane), scalar)).collect()
    }

    pub fn member(&self, base: Expr, index: u32) -> Expr {
        self.evaluate(Expression::AccessIndex { base, index })
    }

    /// Never a checked constant index, since code that cannot run may be out of bounds.
    pub fn element(&self, base: Expr, index: Term<'_>, length: Option<u32>) -> Expr {
        match (index.known, length) {
            (Some(known), Some(length)) => self.member(base, (known.bits as u32).min(length - 1)),
            _ => self.evaluate(Expression::Access { base, index: index.expr }),
        }
    }

    pub fn load(&self, pointer: Expr, scalar: Scalar) -> Term<'_> {
        self.term(self.evaluate(Expression::Load { pointer }), scalar)
    }

    pub fn store(&self, pointer: Expr, value: Expr) {
        self.push(Statement::Store { pointer, value });
    }

    /// Gives a pointer to it.
    pub fn local(&self, name: &str, ty: Type) -> Expr {
        let variable = naga::LocalVariable { name: Some(name.to_owned()), ty, init: None };
        let handle =
            self.draft.borrow_mut().function.local_variables.append(variable, Span::UNDEFINED);
        self.declare(Expression::LocalVariable(handle))
    }

    pub fn slot(&self, name: &str, scalar: Scalar) -> Slot<'_> {
        Slot { code: self, pointer: self.local(name, self.number_type(scalar, 1)), scalar }
    }

    /// Gives a pointer to it.
    pub fn global(&self, variable: naga::GlobalVariable) -> Expr {
        let handle = self.module().global_variables.append(variable, Span::UNDEFINED);
        self.declare(Expression::GlobalVariable(handle))
    }

    pub fn argument(&self, name: &str, ty: Type, binding: Option<naga::Binding>) -> Expr {
        let index = {
            let arguments = &mut self.draft.borrow_mut().function.arguments;
            arguments.push(naga::FunctionArgument { name: Some(name.to_owned()), ty, binding });
            arguments.len() as u32 - 1
        };
        self.declare(Expression::FunctionArgument(index))
    }

    pub fn push(&self, statement: Statement) {
        self.draft.borrow_mut().function.body.push(statement, Span::UNDEFINED);
    }

    pub fn append(&self, block: Block) {
        self.draft.borrow_mut().function.body.extend_block(block);
    }

    /// The statements that `fill` adds as a block, and what it gives.
    pub fn block<T>(&self, fill: impl FnOnce() -> T) -> (Block, T) {
        {
            let Draft { function, outer, .. } = &mut *self.draft.borrow_mut();
            outer.push(std::mem::take(&mut function.body));
        }
        let result = fill();
        let Draft { function, outer, .. } = &mut *self.draft.borrow_mut();
        (std::mem::replace(&mut function.body, outer.pop().expect("a block is open")), result)
    }

    pub fn depth(&self) -> usize {
        self.draft.borrow().outer.len()
    }

    pub fn expression_count(&self) -> usize {
        self.draft.borrow().function.expressions.len()
    }

    pub fn when<T>(&self, condition: Term<'_>, fill: impl FnOnce() -> T) -> T {
        let (accept, result) = self.block(fill);
        self.push(Statement::If { condition: condition.expr, accept, reject: Block::new() });
        result
    }

    pub fn break_when(&self, condition: Term<'_>) {
        self.when(condition, || self.push(Statement::Break));
    }

    /// Repeats what `fill` adds until it breaks.
    pub fn repeat<T>(&self, unroll: Unroll, fill: impl FnOnce() -> T) -> T {
        self.unrolling.borrow_mut().push(unroll);
        let (body, result) = self.block(fill);
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        result
    }

    /// Adds a function with no loops, which returns what `fill` gives.
    pub fn function<'a>(
        &'a self,
        name: &str,
        fill: impl FnOnce() -> Term<'a>,
    ) -> Handle<naga::Function> {
        let caller = self.draft.take();
        let result = fill();
        self.push(Statement::Return { value: Some(result.expr) });
        let mut function = self.draft.replace(caller).function;
        function.name = Some(name.to_owned());
        let ty = self.number_type(result.scalar, 1);
        function.result = Some(naga::FunctionResult { ty, binding: None });
        self.module().functions.append(function, Span::UNDEFINED)
    }

    pub fn call(
        &self,
        function: Handle<naga::Function>,
        arguments: &[Term<'_>],
        scalar: Scalar,
    ) -> Term<'_> {
        let result = self.declare(Expression::CallResult(function));
        let arguments = arguments.iter().map(|argument| argument.expr).collect();
        self.push(Statement::Call { function, arguments, result: Some(result) });
        self.term(result, scalar)
    }
}
