//! Internal to Ferry: the intermediate representation of kernels. This comment is its spec.
//!
//! # Shape
//!
//! A [`Module`] holds types, constants, functions and the kernels among them. A [`Function`]'s
//! body is a tree of [`Statement`]s; there is no control-flow graph and no recursion.
//!
//! - A [`Value`] is typed and immutable. [`Statement::Let`] evaluates it at exactly one place, and
//!   it can be used from there to the end of that block, nested blocks included.
//! - A [`Variable`] is a mutable slot with no address. It holds any value until first written.
//! - An [`Object`] is private or local memory, and a [`Constant`] is read-only memory.
//! - The only jumps are [`Statement::Break`], which leaves an enclosing labelled statement, and
//!   [`Statement::Return`]. C's `continue` is a break from a block around the loop's body. A
//!   function with a result returns on every path.
//!
//! # Values
//!
//! Values and variables are scalars, vectors or pointers, never arrays or structs. Arithmetic is
//! scalar, because every GPU runs a work-item as scalar code; vectors exist so that wide loads and
//! stores stay wide. Operands have exactly the types that an [`Op`] names: nothing is converted
//! or promoted implicitly, so 8- and 16-bit arithmetic wraps at its own width.
//!
//! No operation traps:
//!
//! - A shift count is taken modulo the width.
//! - Integer division and remainder use a divisor of 1 in place of 0, and in `MIN / -1`.
//! - Float-to-integer conversion truncates and saturates, and NaN gives 0.
//! - Unsigned arithmetic wraps. Overflow of `I32` or `I64` wraps too, except that the C targets
//!   leave it undefined, as OpenCL C does, because their loop optimisations rest on that.
//!
//! # Memory
//!
//! [`Types`] alone computes layout, which is OpenCL C's on every target. A pointer takes 8 bytes.
//! `Bool` has no layout: a C `bool` is stored as `U8`. Loads and stores move scalars, vectors or
//! pointers at their natural alignment; a store of a 3-vector may clobber its padding. Memory has
//! no type: a store through one pointer type is seen by a load through any other.
//!
//! # Stages
//!
//! The front end's output may use [`Op::WorkItem`] and may divide by zero. [`passes::prepare`]
//! turns it into the form that emitters take, which its comment describes.

mod arena;
mod builder;
mod capabilities;
mod function;
mod intrinsic;
mod literal;
mod module;
mod op;
pub mod passes;
mod print;
mod printf;
mod stack;
mod types;
mod validate;

pub use arena::{Arena, Id};
pub use builder::FunctionBuilder;
pub use capabilities::{Capabilities, IntrinsicSet};
pub use function::{
    Block, Case, Function, Label, Object, Parameter, Statement, Unroll, Value, ValueDef, Variable,
    VariableDef, walk, walk_mut,
};
pub use intrinsic::Intrinsic;
pub use module::{
    Constant, GridField, Kernel, KernelParameter, Location, MathMode, Module, ParameterRole,
};
pub use op::{
    AtomicOp, BinaryOp, CompareOp, Fence, HardwareId, Literal, MemoryOrder, MemoryScope, Op,
    Reduction, Shuffle, SubGroupOp, UnaryOp, WorkItemQuery,
};
pub use printf::{PrintConversion, PrintCount, PrintFormat, PrintPiece, PrintSubject};
pub use stack::on_stack;
pub use types::{AddressSpace, Field, Layout, Scalar, Struct, Type, TypeId, Types};
pub use validate::{ValidationError, validate};
