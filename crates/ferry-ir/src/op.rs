//! The operations that give a value.

use crate::arena::Id;
use crate::function::{Function, Object, Value, Variable};
use crate::intrinsic::Intrinsic;
pub use crate::literal::Literal;
use crate::module::Constant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Of an integer or a float.
    Negate,
    /// Bitwise of an integer, logical of a `Bool`.
    Not,
}

/// Both operands and the result have one scalar type, whose signedness picks the variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Integers only, like the shifts.
    Remainder,
    ShiftLeft,
    ShiftRight,
    /// Integers or `Bool`, like `Or` and `Xor`.
    And,
    Or,
    Xor,
}

impl BinaryOp {
    /// Its spelling in C.
    pub const fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
        }
    }
}

/// With a NaN, only `NotEqual` is true. `Bool` has only the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl CompareOp {
    /// Its spelling in C.
    pub const fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
        }
    }
}

/// What OpenCL C's work-item functions ask of the logical grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WorkItemQuery {
    /// `get_work_dim`, which ignores its dimension operand.
    Dimensions,
    GlobalSize,
    GlobalId,
    GlobalOffset,
    /// Smaller than the enqueued size in the last group of a grid that it does not divide.
    LocalSize,
    EnqueuedLocalSize,
    LocalId,
    GroupCount,
    GroupId,
}

/// What the device knows of the one launch in progress, which may be a slice of the logical grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HardwareId {
    LocalId,
    LocalSize,
    GroupId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryOrder {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryScope {
    SubGroup,
    WorkGroup,
    Device,
}

/// Which memory a barrier or fence orders, and among which items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fence {
    pub scope: MemoryScope,
    pub local: bool,
    pub global: bool,
}

/// Each gives the value that memory held before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Subtract,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    /// Stores the operand if memory holds this value. It never fails spuriously.
    CompareExchange(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Add,
    Min,
    Max,
}

/// How a shuffle's `U32` operand picks the lane to read. A lane that is absent gives any value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shuffle {
    Index,
    Xor,
    /// From that many lanes below.
    Up,
    Down,
}

/// Every item of a sub-group must reach the collective ones together. Lanes are numbered from 0
/// without gaps, and only a work-group's last sub-group can be short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubGroupOp {
    /// `U32`: the width of a full sub-group.
    MaxSize,
    /// `U32`: this sub-group's number in its work-group.
    Id,
    /// `U32`: this item's number in its sub-group.
    Lane,
    /// Of a `U32`, which it also gives.
    Shuffle { mode: Shuffle, value: Value, lane: Value },
    /// `uint4` with a bit set for each lane whose `Bool` is true.
    Ballot(Value),
    /// Of an `I32` or a `U32`, given to every lane.
    Reduce(Reduction, Value),
}

/// How a value is computed. Where the operands do not fix the result's type, the value's own does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Literal(Literal),
    /// A null pointer.
    Null,
    /// A parameter of the function. One of struct type, which only a kernel can have, gives a
    /// private pointer to this item's own copy.
    Parameter(u32),
    Read(Variable),
    ObjectAddress(Id<Object>),
    ConstantAddress(Id<Constant>),

    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    /// Of two scalars or two pointers of one type; gives `Bool`.
    Compare(CompareOp, Value, Value),
    /// A `Bool` picks the first or the second of two scalars or pointers.
    Select(Value, Value, Value),
    /// Between scalars, by value. Floats round to nearest even; `Bool` is "not zero", or 0 and 1.
    Convert(Value),
    /// Between scalars of one size, neither of them `Bool`.
    Bitcast(Value),
    /// Operands and result all have one scalar type.
    Intrinsic(Intrinsic, Vec<Value>),

    /// A vector from one scalar for each lane.
    Compose(Vec<Value>),
    Extract(Value, u8),

    /// C's `pointer + index`, with an index of any integer type.
    Offset {
        pointer: Value,
        index: Value,
    },
    /// From a pointer to an array or vector, a pointer to one element.
    Element {
        pointer: Value,
        index: Value,
    },
    /// From a pointer to a struct or union, a pointer to one field.
    Field {
        pointer: Value,
        field: u32,
    },
    /// To another pointee in the same address space.
    PointerCast(Value),
    /// To the module's size type. Differences within one object are in bytes.
    PointerToInteger(Value),
    /// From the module's size type.
    IntegerToPointer(Value),

    Load {
        pointer: Value,
        volatile: bool,
    },
    /// On a 32- or 64-bit integer in global or local memory: relaxed, and at device scope.
    Atomic {
        op: AtomicOp,
        pointer: Value,
        value: Value,
    },
    /// Of a 32- or 64-bit integer in global or local memory, at device scope.
    AtomicLoad {
        pointer: Value,
        order: MemoryOrder,
    },
    /// Of a function that has a result.
    Call(Id<Function>, Vec<Value>),

    /// Takes a `U32` dimension and gives the module's size type. Past the third dimension, sizes
    /// are 1 and the rest 0.
    WorkItem(WorkItemQuery, Value),
    /// `U32`, along dimension 0, 1 or 2.
    Hardware(HardwareId, u8),
    SubGroup(SubGroupOp),
    /// A global pointer to the `U32`s that [`PrintFormat`](crate::PrintFormat) describes.
    PrintBuffer,
}

/// One body for the shared and the mutable operand visitor.
macro_rules! visit_operands {
    ($op:expr, $visit:ident, $iter:ident) => {
        match $op {
            Op::Literal(_)
            | Op::Null
            | Op::Parameter(_)
            | Op::Read(_)
            | Op::ObjectAddress(_)
            | Op::ConstantAddress(_)
            | Op::Hardware(..)
            | Op::PrintBuffer
            | Op::SubGroup(SubGroupOp::MaxSize | SubGroupOp::Id | SubGroupOp::Lane) => {}
            Op::Unary(_, a)
            | Op::Convert(a)
            | Op::Bitcast(a)
            | Op::Extract(a, _)
            | Op::Field { pointer: a, .. }
            | Op::PointerCast(a)
            | Op::PointerToInteger(a)
            | Op::IntegerToPointer(a)
            | Op::Load { pointer: a, .. }
            | Op::AtomicLoad { pointer: a, .. }
            | Op::WorkItem(_, a)
            | Op::SubGroup(SubGroupOp::Ballot(a) | SubGroupOp::Reduce(_, a)) => $visit(a),
            Op::Select(a, b, c)
            | Op::Atomic { pointer: a, op: AtomicOp::CompareExchange(b), value: c } => {
                $visit(a);
                $visit(b);
                $visit(c);
            }
            Op::Binary(_, a, b)
            | Op::Compare(_, a, b)
            | Op::Offset { pointer: a, index: b }
            | Op::Element { pointer: a, index: b }
            | Op::Atomic { pointer: a, value: b, .. }
            | Op::SubGroup(SubGroupOp::Shuffle { value: a, lane: b, .. }) => {
                $visit(a);
                $visit(b);
            }
            Op::Intrinsic(_, list) | Op::Compose(list) | Op::Call(_, list) => {
                list.$iter().for_each($visit)
            }
        }
    };
}

impl Op {
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut by_reference = |value: &Value| visit(*value);
        visit_operands!(self, by_reference, iter);
    }

    #[inline]
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        visit_operands!(self, visit, iter_mut);
    }

    /// Whether it must run even when nothing uses its value.
    pub fn has_effect(&self) -> bool {
        matches!(
            self,
            Self::Load { volatile: true, .. }
                | Self::Atomic { .. }
                | Self::AtomicLoad { .. }
                | Self::Call(..)
                | Self::SubGroup(
                    SubGroupOp::Shuffle { .. } | SubGroupOp::Ballot(_) | SubGroupOp::Reduce(..)
                )
        )
    }

    /// Whether its operands alone decide its value, so that it can be computed anywhere.
    pub fn is_pure(&self) -> bool {
        !self.has_effect() && !matches!(self, Self::Read(_) | Self::Load { .. })
    }
}
