//! Structs and arrays, which the IR has no values of: copying, zeroing and initialising them.

use ferry_ir::{AddressSpace, BinaryOp, CompareOp, Id, Scalar, Statement, Unroll, Value};

use super::function::FunctionLowering;
use super::place::{Access, Memory};
use crate::error::{Result, fail};
use crate::typed::{Expr, ExprKind, Initializer, Local};
use crate::types::{MAX_UNROLLED_ELEMENTS, Type};

/// A struct with more pieces is copied as words in a loop, which keeps the code's size in bounds.
const MAX_COPIED_PIECES: u64 = 256;

impl FunctionLowering<'_, '_, '_> {
    /// Memory that holds the value of a struct expression, until the next statement.
    pub fn record(&mut self, expr: &Expr) -> Result<Memory> {
        self.require_room(expr.span)?;
        match &expr.kind {
            ExprKind::Load(place) => self.memory(place),
            ExprKind::Assign(place, value) => {
                let (from, to) = (self.record(value)?, self.memory(place)?);
                self.at(expr.span);
                self.copy(to, Some(from), expr.ty);
                Ok(Memory { is_volatile: false, ..from })
            }
            ExprKind::Sequence(statements, Some(last)) => {
                self.statements(statements)?;
                self.record(last)
            }
            ExprKind::Call(..) | ExprKind::Conditional(_) => self.own_copy(expr),
            _ => fail(expr.span, "this is not a struct"),
        }
    }

    /// The value of a struct expression, in private memory that nothing else uses.
    pub fn own_copy(&mut self, expr: &Expr) -> Result<Memory> {
        let memory = self.temporary(expr.ty, expr.span)?;
        self.record_into(memory, expr)?;
        Ok(memory)
    }

    /// Evaluates a struct expression into memory that it does not read.
    pub fn record_into(&mut self, to: Memory, expr: &Expr) -> Result<()> {
        let (builder, types) = self.split();
        let is_private = builder.pointer_type(types, to.pointer).0 == AddressSpace::Private;
        match &expr.kind {
            ExprKind::Call(id, arguments) if is_private && !to.is_unaligned => {
                self.call(*id, arguments, Some(to), expr.span).map(drop)
            }
            ExprKind::Conditional(parts) => {
                let condition = self.value(&parts[0])?;
                self.branch(condition, |this, is_true| {
                    this.record_into(to, &parts[if is_true { 1 } else { 2 }])
                })
            }
            _ => {
                let from = self.record(expr)?;
                self.at(expr.span);
                self.copy(to, Some(from), expr.ty);
                Ok(())
            }
        }
    }

    pub fn initialize(&mut self, id: Id<Local>, initializer: &Initializer) -> Result<()> {
        let local = &self.body.locals[id];
        if let (Initializer::Value(value), false) = (initializer, local.ty.ty.is_aggregate()) {
            let value = self.value(value)?;
            self.at(local.span);
            return self.give_first_value(id, value);
        }
        self.at(local.span);
        match self.local(id)? {
            Access::Memory(memory) => self.fill(memory, local.ty.ty, initializer, false),
            _ => fail(local.span, "this has no parts to initialise"),
        }
    }

    fn fill(
        &mut self,
        to: Memory,
        ty: Type,
        initializer: &Initializer,
        is_zero: bool,
    ) -> Result<()> {
        let parts = match initializer {
            Initializer::Value(value) if ty.is_aggregate() => return self.record_into(to, value),
            Initializer::Value(value) => {
                let value = self.value(value)?;
                self.store(to, ty, value);
                return Ok(());
            }
            Initializer::Parts(parts) => parts,
        };
        let is_whole = match ty {
            Type::Array(_, length) => length == Some(parts.len() as u64),
            Type::Record(id) if !self.types.is_union(ty) => {
                self.types.records[id].fields.len() == parts.len()
            }
            _ => false,
        };
        if !is_whole && !is_zero {
            self.copy(to, None, ty);
        }
        for (&index, part) in parts {
            let slot = self.part(to, ty, index);
            self.fill(slot, self.types.part(ty, index), part, is_zero || !is_whole)?;
        }
        Ok(())
    }

    /// Copies an object, or zeroes it if there is nothing to copy from.
    fn copy(&mut self, to: Memory, from: Option<Memory>, ty: Type) {
        match ty {
            _ if self.types.is_union(ty) || self.types.summary(ty).pieces > MAX_COPIED_PIECES => {
                self.copy_words(to, from, ty);
            }
            Type::Record(id) => {
                for (field, index) in self.types.records[id].fields.iter().zip(0..) {
                    let from = from.map(|from| self.part(from, ty, index));
                    let to = self.part(to, ty, index);
                    self.copy(to, from, field.ty.ty);
                }
            }
            Type::Array(element, length) => {
                let element = self.types[element].ty;
                self.for_each_index(length.unwrap_or(0), |this, index| {
                    let from = from.map(|from| this.element(from, element, index));
                    let to = this.element(to, element, index);
                    this.copy(to, from, element);
                });
            }
            _ => {
                let value = match from {
                    Some(from) => self.load(from, ty),
                    None => self.zero(ty),
                };
                self.store(to, ty, value);
            }
        }
    }

    fn copy_words(&mut self, to: Memory, from: Option<Memory>, ty: Type) {
        let layout = self.layout(ty);
        let is_unaligned = to.is_unaligned || from.is_some_and(|from| from.is_unaligned);
        let word = match layout.align {
            4.. if !is_unaligned => Scalar::U32,
            2 if !is_unaligned => Scalar::U16,
            _ => Scalar::U8,
        };
        let mut as_words = |memory: Memory| {
            let pointer = self.cast_pointer(memory.pointer, word.into());
            Memory { pointer, is_unaligned: false, ..memory }
        };
        let (to, from) = (as_words(to), from.map(as_words));
        self.for_each_index(layout.size / u64::from(word.bytes()), |this, index| {
            let mut nth = |words: Memory| Memory {
                pointer: this.builder.offset(words.pointer, index),
                ..words
            };
            let (to, from) = (nth(to), from.map(nth));
            this.copy(to, from, word.into());
        });
    }

    fn for_each_index(&mut self, count: u64, mut visit: impl FnMut(&mut Self, Value)) {
        if count <= MAX_UNROLLED_ELEMENTS {
            for index in 0..count {
                let index = self.builder.integer(Scalar::I32, index.into());
                visit(self, index);
            }
            return;
        }
        let builder = &mut self.builder;
        let (label, counter) = (builder.new_label(), builder.new_variable("i", Scalar::I32.id()));
        let [zero, one, count] = [0, 1, count].map(|n| builder.integer(Scalar::I32, n.into()));
        builder.write(counter, zero);
        builder.begin_block();
        let index = builder.read(counter);
        let goes_on = builder.compare(CompareOp::Less, index, count);
        self.break_unless(goes_on, label);
        visit(self, index);
        let next = self.builder.binary(BinaryOp::Add, index, one);
        self.builder.write(counter, next);
        let body = self.builder.end_block();
        self.builder.push(Statement::Loop { label, unroll: Unroll::Auto, body });
    }
}
