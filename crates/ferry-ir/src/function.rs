//! Functions and their statements.

use std::iter::from_fn;

use crate::arena::{Arena, Id};
use crate::module::Location;
use crate::op::{Fence, Literal, MemoryOrder, Op};
use crate::types::{AddressSpace, TypeId};

pub type Value = Id<ValueDef>;
pub type Variable = Id<VariableDef>;
pub type Block = Vec<Statement>;

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// For people only, like every name in the IR: it need not be unique or an identifier.
    pub name: String,
    pub location: Location,
    pub parameters: Vec<Parameter>,
    pub result: Option<TypeId>,
    pub variables: Arena<VariableDef>,
    pub objects: Arena<Object>,
    /// A value that no `Let` evaluates is dead, and means nothing.
    pub values: Arena<ValueDef>,
    pub label_count: u32,
    pub body: Block,
}

impl Function {
    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// A copy with no values or statements, and with room for a rewritten form of them.
    pub(crate) fn without_code(&self) -> Self {
        Self {
            name: self.name.clone(),
            parameters: self.parameters.clone(),
            variables: self.variables.clone(),
            objects: self.objects.clone(),
            values: Arena::with_capacity(self.values.len() * 3 / 2),
            body: Block::new(),
            ..*self
        }
    }

    pub fn literal(&self, value: Value) -> Option<Literal> {
        match self.values[value].op {
            Op::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// The function that a statement calls, with its arguments.
    #[inline]
    pub fn call<'a>(&'a self, statement: &'a Statement) -> Option<(Id<Function>, &'a [Value])> {
        match statement {
            Statement::Call(callee, arguments) => Some((*callee, arguments)),
            Statement::Let(value) => match &self.values[*value].op {
                Op::Call(callee, arguments) => Some((*callee, arguments)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a statement has meaning only inside a kernel, as part of a launch.
    pub(crate) fn needs_kernel(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Barrier(..) => true,
            Statement::Let(value) => matches!(
                self.values[*value].op,
                Op::WorkItem(..) | Op::Hardware(..) | Op::SubGroup(_) | Op::PrintBuffer
            ),
            _ => false,
        }
    }

    /// Whether items wait for one another at a statement.
    #[inline]
    pub(crate) fn joins_items(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Barrier(..) => true,
            Statement::Let(value) => matches!(self.values[*value].op, Op::SubGroup(_)),
            _ => false,
        }
    }

    /// Whether they do so anywhere in a block.
    pub(crate) fn items_cooperate(&self, block: &[Statement]) -> bool {
        let mut cooperate = false;
        walk(block, &mut |statement| cooperate |= self.joins_items(statement));
        cooperate
    }

    /// How many times each value is an operand, by index.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.values.len()];
        walk(&self.body, &mut |statement| {
            let count = |value: Value| counts[value.index()] += 1;
            match statement {
                Statement::Let(value) => self.values[*value].op.for_each_operand(count),
                _ => statement.for_each_operand(count),
            }
        });
        counts
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: TypeId,
    pub restrict: bool,
}

#[derive(Clone, Debug)]
pub struct ValueDef {
    pub op: Op,
    pub ty: TypeId,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct VariableDef {
    pub name: String,
    pub ty: TypeId,
}

/// Memory with any contents at first: private to a call, or local to a work-group.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub ty: TypeId,
    pub space: AddressSpace,
    /// At least the type's own.
    pub align: u64,
    pub location: Location,
}

/// Names one `Block`, `Loop` or `Switch` of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// A hint that targets may ignore.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    Auto,
    Fully,
    /// 1 means not at all.
    Times(u32),
}

/// One arm of a switch. Control falls from its end into the next arm.
#[derive(Clone, Debug)]
pub struct Case {
    /// Of the selector's type, and unique in the switch.
    pub values: Vec<Literal>,
    pub is_default: bool,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Let(Value),
    Write(Variable, Value),
    Store {
        pointer: Value,
        value: Value,
        volatile: bool,
        location: Location,
    },
    /// Of a 32- or 64-bit integer in global or local memory, at device scope.
    AtomicStore {
        pointer: Value,
        value: Value,
        order: MemoryOrder,
        location: Location,
    },
    /// A hint that the global memory at this pointer will soon be read. Targets may ignore it.
    Prefetch(Value),
    /// Of a function that has no result.
    Call(Id<Function>, Vec<Value>),
    If {
        condition: Value,
        accept: Block,
        reject: Block,
    },
    Block {
        label: Label,
        body: Block,
    },
    /// Repeats its body until a `Break` or `Return` leaves it.
    Loop {
        label: Label,
        unroll: Unroll,
        body: Block,
    },
    /// On a 32- or 64-bit integer.
    Switch {
        label: Label,
        selector: Value,
        cases: Vec<Case>,
    },
    /// Goes on after the enclosing statement with this label. Nothing follows it in its block.
    Break(Label),
    /// Nothing follows it in its block.
    Return(Option<Value>),
    /// Waits for every item of the work-group, or of the sub-group if that is the fence's scope.
    Barrier(Fence, Location),
    /// Orders this item's earlier accesses before its later ones, as others in the scope see them.
    Fence(Fence, Location),
}

/// One body for the shared and the mutable operand visitor.
macro_rules! visit_operands {
    ($statement:expr, $visit:ident, $iter:ident) => {
        match $statement {
            Statement::Write(_, a)
            | Statement::Prefetch(a)
            | Statement::If { condition: a, .. }
            | Statement::Switch { selector: a, .. }
            | Statement::Return(Some(a)) => $visit(a),
            Statement::Store { pointer, value, .. }
            | Statement::AtomicStore { pointer, value, .. } => {
                $visit(pointer);
                $visit(value);
            }
            Statement::Call(_, arguments) => arguments.$iter().for_each($visit),
            Statement::Let(_)
            | Statement::Block { .. }
            | Statement::Loop { .. }
            | Statement::Break(_)
            | Statement::Return(None)
            | Statement::Barrier(..)
            | Statement::Fence(..) => {}
        }
    };
}

impl Statement {
    /// The statement's own operands: not those of a `Let`'s value, nor of nested statements.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut by_reference = |value: &Value| visit(*value);
        visit_operands!(self, by_reference, iter);
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        visit_operands!(self, visit, iter_mut);
    }

    /// The blocks directly inside.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (mut first, mut second, cases): (_, _, &[Case]) = match self {
            Self::If { accept, reject, .. } => (Some(accept), Some(reject), &[]),
            Self::Block { body, .. } | Self::Loop { body, .. } => (Some(body), None, &[]),
            Self::Switch { cases, .. } => (None, None, cases),
            _ => (None, None, &[]),
        };
        let mut cases = cases.iter().map(|case| &case.body);
        // Every pass asks this of every statement, and a chain of iterators is slow to find empty.
        from_fn(move || first.take().or_else(|| second.take()).or_else(|| cases.next()))
    }

    #[inline]
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (mut first, mut second, cases): (_, _, &mut [Case]) = match self {
            Self::If { accept, reject, .. } => (Some(accept), Some(reject), &mut []),
            Self::Block { body, .. } | Self::Loop { body, .. } => (Some(body), None, &mut []),
            Self::Switch { cases, .. } => (None, None, cases),
            _ => (None, None, &mut []),
        };
        let mut cases = cases.iter_mut().map(|case| &mut case.body);
        from_fn(move || first.take().or_else(|| second.take()).or_else(|| cases.next()))
    }

    /// A copy in which the blocks directly inside are empty.
    pub(crate) fn without_blocks(&self) -> Self {
        match *self {
            Self::If { condition, .. } => {
                Self::If { condition, accept: Block::new(), reject: Block::new() }
            }
            Self::Block { label, .. } => Self::Block { label, body: Block::new() },
            Self::Loop { label, unroll, .. } => Self::Loop { label, unroll, body: Block::new() },
            Self::Switch { label, selector, ref cases } => {
                let empty = |case: &Case| Case {
                    values: case.values.clone(),
                    is_default: case.is_default,
                    body: Block::new(),
                };
                Self::Switch { label, selector, cases: cases.iter().map(empty).collect() }
            }
            _ => self.clone(),
        }
    }

    /// The label that this statement carries.
    pub fn label(&self) -> Option<Label> {
        match self {
            Self::Block { label, .. } | Self::Loop { label, .. } | Self::Switch { label, .. } => {
                Some(*label)
            }
            _ => None,
        }
    }

    /// Most statements are, so a walk that asks this first seldom needs a jump table.
    #[inline]
    pub fn is_let(&self) -> bool {
        matches!(self, Self::Let(_))
    }

    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Break(_) | Self::Return(_))
    }
}

/// Visits every statement in program order, each before those inside it.
pub fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        if !statement.is_let() {
            statement.blocks().for_each(|inner| walk(inner, visit));
        }
    }
}

pub fn walk_mut(block: &mut [Statement], visit: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visit(statement);
        if !statement.is_let() {
            statement.blocks_mut().for_each(|inner| walk_mut(inner, visit));
        }
    }
}
