//! Pointers, as a tag that names the root and an offset into it.
//!
//! As an integer or in memory, a pointer is its tag times 2^32 plus its signed byte offset.

use ferry_ir::passes::roots::{Provenance, Root};
use ferry_ir::{CompareOp, Op, Scalar, Value};

use super::Passed;
use super::arithmetic::plain_compare;
use super::emitter::{Emitted, Emitter};
use super::storage::WIDEST_UNIT;
use super::term::Term;

const NULL_TAG: u32 = 0;
const MAX_SHIFT: u32 = WIDEST_UNIT.ilog2();
/// Where every root starts when addresses have 32 bits, and so no room for a tag.
const SHORT_BASE: i128 = 1 << 31;

/// The byte offset is `(index << shift) + bytes`. The parts stay apart so that an array of the
/// pointer's own type is indexed by the user's own index, as a hand-written shader would be.
#[derive(Clone, Copy)]
pub(super) struct Pointer<'a> {
    pub tag: Term<'a>,
    index: Term<'a>,
    shift: u32,
    bytes: i32,
}

fn shift_of(provenance: &Provenance) -> u32 {
    provenance.offset_zeros().min(MAX_SHIFT)
}

impl<'a> Pointer<'a> {
    fn new(tag: Term<'a>, index: Term<'a>, shift: u32) -> Self {
        Self { tag, index, shift, bytes: 0 }
    }

    pub fn start(tag: Term<'a>) -> Self {
        Self::new(tag, tag.like(0), MAX_SHIFT)
    }

    pub fn plus_bytes(self, bytes: u64) -> Self {
        Self { bytes: self.bytes.wrapping_add(bytes as i32), ..self }
    }

    pub fn plus_elements(self, count: Term<'a>, size: u64) -> Self {
        let count = count.to(Scalar::U32);
        if let Some(known) = count.known {
            return self.plus_bytes(known.bits.wrapping_mul(size));
        }
        let shift = self.shift.min(size.trailing_zeros());
        let before = self.index << i128::from(self.shift - shift);
        Self { index: before + count * i128::from(size >> shift), shift, ..self }
    }

    /// The offset in units of `1 << shift` bytes, rounded down. Unless the shift is within the
    /// pointer's own, the offset must not be negative.
    pub fn offset_in(self, shift: u32) -> Term<'a> {
        match self.shift.checked_sub(shift) {
            Some(finer) => (self.index << i128::from(finer)) + i128::from(self.bytes >> shift),
            None => self.offset_in(0) >> i128::from(shift),
        }
    }

    /// The byte offset modulo `1 << shift`.
    pub fn offset_within(self, shift: u32) -> Term<'a> {
        let offset = if self.shift >= shift {
            self.tag.like(i128::from(self.bytes))
        } else {
            self.offset_in(0)
        };
        offset & ((1 << shift) - 1)
    }

    pub fn known_offset(self) -> Option<u32> {
        let index = self.index.known?.bits as u32;
        Some((index << self.shift).wrapping_add_signed(self.bytes))
    }

    /// The offset and the tag, as a variable or a select with this provenance holds them.
    pub fn parts(self, provenance: &Provenance) -> [Term<'a>; 2] {
        [self.offset_in(shift_of(provenance)), self.tag]
    }

    /// The low and the high word of its address.
    pub fn words(self) -> [Term<'a>; 2] {
        let offset = self.offset_in(0);
        [offset, self.tag + (offset.bitcast(Scalar::I32) >> 31).bits()]
    }

    fn from_words(low: Term<'a>, high: Term<'a>) -> Self {
        Self::new(high + (low >> 31), low, 0)
    }

    pub fn compare(self, op: CompareOp, other: Self) -> Term<'a> {
        let shift = [self, other].map(|p| p.shift.min(p.bytes.trailing_zeros()));
        let shift = shift[0].min(shift[1]);
        // By their difference, so that a pointer a little outside its root still compares right.
        let difference = (self.offset_in(shift) - other.offset_in(shift)).bitcast(Scalar::I32);
        let by_offset = plain_compare(op, difference, difference.like(0));
        if self.tag.expr == other.tag.expr {
            return by_offset;
        }
        self.tag.equals(other.tag).select(by_offset, plain_compare(op, self.tag, other.tag))
    }
}

impl<'a> Emitter<'a> {
    /// The root that stands for this one in the launch, or `None` for a null argument.
    pub(super) fn canonical(&self, root: Root) -> Option<Root> {
        let Root::Parameter(index) = root else { return Some(root) };
        match self.specialization.parameters[index as usize] {
            Passed::Buffer(first) => Some(Root::Parameter(first)),
            Passed::Null => None,
            Passed::Value | Passed::LocalBytes(_) => Some(root),
        }
    }

    pub(super) fn canonical_roots(&self, provenance: &Provenance) -> Vec<Root> {
        let mut roots: Vec<_> =
            provenance.roots().iter().filter_map(|&root| self.canonical(root)).collect();
        roots.sort();
        roots.dedup();
        roots
    }

    pub(super) fn tag(&self, root: Root) -> u32 {
        let (parameters, objects) = (self.function.parameters.len(), self.function.objects.len());
        match self.canonical(root) {
            None => NULL_TAG,
            Some(Root::Parameter(index)) => 1 + index,
            Some(Root::Object(object)) => (1 + parameters + object.index()) as u32,
            Some(Root::Constant(constant)) => (1 + parameters + objects + constant.index()) as u32,
        }
    }

    /// The tag, if only one is possible.
    pub(super) fn fixed_tag(&self, provenance: &Provenance) -> Option<Term<'a>> {
        let of_roots = provenance.roots().iter().map(|&root| self.tag(root));
        let mut tags = of_roots.chain(provenance.may_be_null().then_some(NULL_TAG));
        let first = tags.next().unwrap_or(NULL_TAG);
        let is_fixed = !provenance.is_unknown() && tags.all(|tag| tag == first);
        is_fixed.then(|| self.code.uint(first))
    }

    pub(super) fn evaluate_pointer(&mut self, value: Value) -> Emitted<Pointer<'a>> {
        let (types, provenance) = (&self.module.types, self.roots.of_value(value));
        let pointee = |value| types.as_pointer(self.type_of(value)).expect("a pointer").1;
        let start = |root| Pointer::start(self.code.uint(self.tag(root)));
        Ok(match self.function.values[value].op {
            Op::Null => Pointer::start(self.code.uint(NULL_TAG)),
            Op::Parameter(index) => start(Root::Parameter(index)),
            Op::ObjectAddress(object) => start(Root::Object(object)),
            Op::ConstantAddress(constant) => start(Root::Constant(constant)),
            Op::PointerCast(pointer) => self.pointer(pointer),
            Op::Offset { pointer, index } | Op::Element { pointer, index } => {
                let size = types.layout(pointee(value)).size;
                self.pointer(pointer).plus_elements(self.scalar(index), size)
            }
            Op::Field { pointer, field } => {
                let record = types.as_struct(pointee(pointer)).expect("a struct");
                self.pointer(pointer).plus_bytes(record.fields[field as usize].offset)
            }
            Op::Read(variable) => {
                let parts = self.read(variable);
                let tag = self.fixed_tag(provenance).unwrap_or_else(|| parts[1]);
                Pointer::new(tag, parts[0], shift_of(provenance))
            }
            Op::Select(condition, accept, reject) => {
                let [a, b] = [accept, reject].map(|side| self.pointer(side).parts(provenance));
                let choose = |part: usize| self.scalar(condition).select(a[part], b[part]);
                let tag = self.fixed_tag(provenance).unwrap_or_else(|| choose(1));
                Pointer::new(tag, choose(0), shift_of(provenance))
            }
            Op::Load { pointer, .. } => {
                let words = self.load(pointer, Scalar::U32, 2)?;
                Pointer::from_words(words[0], words[1])
            }
            Op::IntegerToPointer(address) => self.pointer_at(self.scalar(address), provenance)?,
            ref other => unreachable!("{other:?} gives no pointer once a module is prepared"),
        })
    }

    pub(super) fn address(&self, pointer: Pointer<'a>) -> Term<'a> {
        if self.module.size_type == Scalar::U64 {
            let [low, high] = pointer.words();
            return Term::from_halves(low, high, Scalar::U64);
        }
        let offset = pointer.offset_in(0);
        pointer.tag.equals(0).select(offset, offset + SHORT_BASE)
    }

    fn pointer_at(&self, address: Term<'a>, provenance: &Provenance) -> Emitted<Pointer<'a>> {
        if address.scalar == Scalar::U64 {
            let [low, high] = address.halves();
            return Ok(Pointer::from_words(low, high));
        }
        match *provenance.roots() {
            [] => Ok(Pointer::new(address.like(0), address, 0)),
            [root] => {
                let (is_null, zero) = (address.equals(0), address.like(0));
                let tag = is_null.select(zero, self.code.uint(self.tag(root)));
                Ok(Pointer::new(tag, is_null.select(zero, address - SHORT_BASE), 0))
            }
            _ => self.refuse(
                "without 64-bit integers, an integer can become a pointer only if it came from \
                 one buffer or array"
                    .to_owned(),
            ),
        }
    }
}
