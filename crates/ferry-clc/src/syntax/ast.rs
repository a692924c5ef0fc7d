//! The program as it was written: no name is resolved and no type computed.

use ferry_ir::{AddressSpace, BinaryOp, CompareOp, Scalar};

use crate::source::{Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item {
    Declaration(Declaration),
    Function { specifiers: Specifiers, declarator: Declarator, body: Vec<Statement>, end: Span },
}

#[derive(Debug)]
pub enum Declaration {
    Names { specifiers: Specifiers, declarators: Vec<(Declarator, Option<Initializer>)> },
    StaticAssert { condition: Expr, message: Vec<u8> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Extern,
    Static,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub space: Option<AddressSpace>,
}

#[derive(Debug)]
pub struct Specifiers {
    pub base: BaseType,
    /// Of the base type.
    pub span: Span,
    pub qualifiers: Qualifiers,
    pub storage: Option<Storage>,
    pub is_kernel: bool,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub enum BaseType {
    Void,
    Scalar(Scalar),
    /// A typedef, or one of OpenCL's own type names.
    Named(Name),
    Record(Box<Record>),
    Enum(Box<Enum>),
    OfExpr(Box<Expr>),
    OfType(Box<TypeName>),
}

#[derive(Debug)]
pub struct Record {
    pub is_union: bool,
    pub tag: Option<Name>,
    pub members: Option<Vec<(Specifiers, Vec<Declarator>)>>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub struct Enum {
    pub tag: Option<Name>,
    pub enumerators: Option<Vec<(Name, Option<Expr>)>>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: Name,
    /// Empty for an attribute that takes types or is unknown.
    pub arguments: Vec<Expr>,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Option<Name>,
    /// The name's, or the place where a name would be.
    pub span: Span,
    /// In the order that they apply to the base type.
    pub derivations: Vec<Derivation>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub enum Derivation {
    Pointer(Qualifiers),
    /// The qualifiers are for the pointer that a parameter becomes.
    Array(Option<Expr>, Qualifiers),
    Function {
        parameters: Vec<TypeName>,
        is_variadic: bool,
    },
}

/// A type in a cast or `sizeof`, or a parameter.
#[derive(Debug)]
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

#[derive(Debug)]
pub enum Initializer {
    Expr(Expr),
    List(Vec<(Vec<Designator>, Initializer)>, Span),
}

impl Initializer {
    pub fn span(&self) -> Span {
        match self {
            Self::Expr(expr) => expr.span,
            Self::List(_, span) => *span,
        }
    }
}

#[derive(Debug)]
pub enum Designator {
    Field(Name),
    Index(Expr),
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// Of the first token.
    pub span: Span,
}

/// Labels are statements of their own, and each branch or loop body is a list.
#[derive(Debug)]
pub enum StatementKind {
    Empty,
    Declaration(Box<Declaration>),
    Expr(Expr),
    Compound(Vec<Statement>),
    /// A whole `else if` chain.
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(Expr, Vec<Statement>),
    Case(Expr),
    Default,
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Debug, Default)]
pub struct Loop {
    pub start: Option<Statement>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    /// For `do`.
    pub tests_last: bool,
    pub body: Vec<Statement>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Name(Symbol),
    Number(Number),
    /// Without the closing NUL.
    String(Vec<u8>),
    Unary(Unary, Box<Expr>),
    Step {
        operand: Box<Expr>,
        op: BinaryOp,
        is_postfix: bool,
    },
    Binary(Binary, Box<Expr>, Box<Expr>),
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Comma(Vec<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Member {
        base: Box<Expr>,
        member: Name,
        through_pointer: bool,
    },
    Cast(Box<TypeName>, Box<Expr>),
    VectorLiteral(Box<TypeName>, Vec<Expr>),
    CompoundLiteral(Box<TypeName>, Box<Initializer>),
    QueryOfType(Query, Box<TypeName>),
    QueryOfExpr(Query, Box<Expr>),
    /// GNU C's `({ ... })`.
    Statements(Vec<Statement>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer {
        value: u64,
        is_decimal: bool,
        is_unsigned: bool,
        is_long: bool,
    },
    Character(i32),
    /// Both roundings, since the device decides which one a plain literal has.
    Float {
        single: f32,
        double: f64,
        suffix: FloatSuffix,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    Float,
    Half,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Complement,
    Not,
    Address,
    Dereference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Size,
    Alignment,
    VectorStep,
}
