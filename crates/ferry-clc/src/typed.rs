//! The checked program: names are resolved, conversions are explicit, and jumps are structured.

use std::collections::BTreeMap;

use ferry_ir::{Arena, BinaryOp, CompareOp, Id, Label, Literal, UnaryOp, Unroll};

use crate::builtins;
use crate::source::Span;
use crate::types::{Qualified, Type, Types};

#[derive(Debug, Default)]
pub struct Unit {
    pub types: Types,
    pub functions: Arena<Function>,
    pub constants: Arena<Constant>,
    /// Somewhere a pointer to const global memory may become one that can be written through.
    pub may_drop_const: bool,
}

#[derive(Debug)]
pub struct Constant {
    pub name: String,
    pub ty: Qualified,
    pub contents: Contents,
}

#[derive(Debug)]
pub enum Contents {
    /// Declared `extern`, or still being initialised.
    Unknown,
    Bytes(Vec<u8>),
    /// The IR's constants hold no pointers, so each read becomes this address.
    Pointer(StaticAddress),
}

/// A number of bytes past the start of a constant, or past null.
#[derive(Clone, Copy, Debug)]
pub struct StaticAddress {
    pub base: Option<Id<Constant>>,
    pub offset: i64,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_kernel: bool,
    pub is_overloadable: bool,
    pub required_local_size: Option<[u32; 3]>,
    pub body: Option<Body>,
}

#[derive(Debug, Default)]
pub struct Body {
    /// The parameters come first.
    pub locals: Arena<Local>,
    pub label_count: u32,
    pub calls: Vec<(Id<Function>, Span)>,
    pub statements: Block,
}

#[derive(Debug)]
pub struct Local {
    pub name: String,
    pub ty: Qualified,
    pub span: Span,
    pub is_addressed: bool,
    /// It is assigned to, or may be read where its initialiser has not run.
    pub is_mutable: bool,
}

impl Local {
    pub fn is_in_memory(&self) -> bool {
        self.is_addressed
            || self.ty.is_volatile
            || self.ty.ty.is_aggregate()
            || self.ty.space() != ferry_ir::AddressSpace::Private
    }
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub enum Statement {
    Expr(Expr),
    Initialize(Id<Local>, Initializer),
    /// The first arm whose `bool` is true runs, or else the last block.
    If(Vec<(Expr, Block)>, Block),
    Loop(Box<Loop>),
    Switch(Label, Expr, Vec<Case>),
    Labelled(Label, Block),
    /// Leaves the enclosing statement that has this label.
    Break(Label),
    Return(Option<Expr>),
}

#[derive(Debug)]
pub struct Loop {
    pub label: Label,
    pub unroll: Unroll,
    pub condition: Option<Expr>,
    pub tests_last: bool,
    pub body: Block,
    pub step: Option<Expr>,
}

#[derive(Debug, Default)]
pub struct Case {
    pub values: Vec<Literal>,
    pub is_default: bool,
    pub body: Block,
}

#[derive(Debug)]
pub enum Initializer {
    Value(Expr),
    /// By element or field index. What is left out is zero, and a union has at most one.
    Parts(BTreeMap<u64, Initializer>),
}

/// A value. It is never an array.
#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// Operators on vectors work lane by lane, and both operands have one type.
#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    Null,
    Load(Box<Place>),
    Address(Box<Place>),
    /// The address of an array's first element.
    Decay(Box<Place>),
    /// Between numbers, a scalar to a vector, between pointers and the size type, or to `void`.
    Convert(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Gives a `bool`, or for vectors 0 or -1 in each lane.
    Compare(CompareOp, Box<Expr>, Box<Expr>),
    /// `||` if `decided_by` is true and `&&` if it is false, on `bool`s.
    ShortCircuit {
        decided_by: bool,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// A `bool` picks which arm runs; with a vector both run, and each lane's top bit picks.
    Conditional(Box<[Expr; 3]>),
    Offset(Box<Expr>, Box<Expr>),
    Assign(Box<Place>, Box<Expr>),
    Update(Box<Update>),
    /// Within [`Update::value`].
    OldValue,
    UpdateOperand,
    /// The statements, then the value if there is one.
    Sequence(Block, Option<Box<Expr>>),
    /// The lanes of these scalars and vectors, in a row.
    Vector(Vec<Expr>),
    /// The fourth lane of a 3-vector may be named, and holds anything.
    Swizzle(Box<Expr>, Vec<u8>),
    Call(Id<Function>, Vec<Expr>),
    Builtin(Box<builtins::Call>, Vec<Expr>),
}

/// `+=`, `++` and their like.
#[derive(Debug)]
pub struct Update {
    pub place: Place,
    /// Evaluated before the place is read.
    pub operand: Option<Expr>,
    pub value: Expr,
    pub gives_old_value: bool,
}

/// Somewhere that holds a value.
#[derive(Debug)]
pub struct Place {
    pub kind: PlaceKind,
    pub ty: Qualified,
    pub span: Span,
}

#[derive(Debug)]
pub enum PlaceKind {
    Local(Id<Local>),
    Constant(Id<Constant>),
    Dereference(Expr),
    Field(Box<Place>, u32),
    /// Of an array, or of a vector that is in memory.
    Element(Box<Place>, Expr),
    /// Of a vector that is not itself a swizzle.
    Swizzle(Box<Place>, Vec<u8>),
    /// A compound literal, initialised each time that it is evaluated.
    Literal(Id<Local>, Initializer),
    /// A value put in memory so that a part of it can be picked.
    Temporary(Expr),
}

impl Place {
    /// What this is a part of.
    pub fn root(&self) -> &Place {
        match &self.kind {
            PlaceKind::Field(whole, _)
            | PlaceKind::Element(whole, _)
            | PlaceKind::Swizzle(whole, _) => whole.root(),
            _ => self,
        }
    }
}
