//! Finds the buffers and objects that each pointer may point into.
//!
//! The analysis covers one function and ignores the order of its statements. It follows pointers
//! through variables, through private and local memory, and through integers.

use rustc_hash::FxHashMap;

use crate::arena::Id;
use crate::function::{Function, Object, Statement, Value, Variable, walk};
use crate::module::Constant;
use crate::op::{AtomicOp, Op, SubGroupOp};
use crate::types::{AddressSpace, Scalar, Types};

/// Something that pointers point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Root {
    /// What a pointer parameter points to, or an item's copy of a struct parameter.
    Parameter(u32),
    Object(Id<Object>),
    Constant(Id<Constant>),
}

impl Root {
    pub fn space(self, types: &Types, function: &Function) -> AddressSpace {
        match self {
            Self::Parameter(index) => types
                .as_pointer(function.parameters[index as usize].ty)
                .map_or(AddressSpace::Private, |(space, _)| space),
            Self::Object(object) => function.objects[object].space,
            Self::Constant(_) => AddressSpace::Constant,
        }
    }
}

/// Where a pointer, or a number made from one, may have come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provenance {
    roots: Vec<Root>,
    may_be_null: bool,
    /// It may have been loaded from global memory, or have come out of a call.
    from_outside: bool,
    /// It may be a number that was never a pointer.
    from_number: bool,
    offset_zeros: u32,
}

impl Provenance {
    const NOTHING: Self = Self {
        roots: Vec::new(),
        may_be_null: false,
        from_outside: false,
        from_number: false,
        offset_zeros: u64::BITS,
    };
    const OUTSIDE: Self = Self {
        roots: Vec::new(),
        may_be_null: true,
        from_outside: true,
        from_number: false,
        offset_zeros: 0,
    };

    /// In order, each once.
    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    pub fn may_be_null(&self) -> bool {
        self.may_be_null
    }

    /// Whether it may point into something other than its [`roots`](Self::roots).
    pub fn is_unknown(&self) -> bool {
        self.from_outside || (self.from_number && self.roots.is_empty())
    }

    /// How many low bits of its byte offset from the root are certainly zero.
    pub fn offset_zeros(&self) -> u32 {
        self.offset_zeros
    }

    fn of(root: Root) -> Self {
        Self { roots: vec![root], ..Self::NOTHING }
    }

    /// As for nearly every number.
    fn is_nothing(&self) -> bool {
        self.roots.is_empty()
            && !(self.may_be_null || self.from_outside || self.from_number)
            && self.offset_zeros == u64::BITS
    }

    /// Gives whether that changed anything.
    fn absorb(&mut self, other: &Self) -> bool {
        let summary = |p: &Self| {
            (p.roots.len(), p.may_be_null, p.from_outside, p.from_number, p.offset_zeros)
        };
        let before = summary(self);
        for root in &other.roots {
            if let Err(position) = self.roots.binary_search(root) {
                self.roots.insert(position, *root);
            }
        }
        self.may_be_null |= other.may_be_null;
        self.from_outside |= other.from_outside;
        self.from_number |= other.from_number;
        self.offset_zeros = self.offset_zeros.min(other.offset_zeros);
        summary(self) != before
    }
}

/// The provenance of every value and variable of a function.
pub struct Roots {
    values: Vec<Provenance>,
    variables: Vec<Provenance>,
}

impl Roots {
    pub fn find(types: &Types, function: &Function) -> Self {
        let mut search = Search {
            types,
            function,
            found: Self {
                values: vec![Provenance::NOTHING; function.values.len()],
                variables: vec![Provenance::NOTHING; function.variables.len()],
            },
            contents: FxHashMap::default(),
            changed: true,
        };
        while std::mem::take(&mut search.changed) {
            walk(&function.body, &mut |statement| search.visit(statement));
        }
        search.found
    }

    pub fn of_value(&self, value: Value) -> &Provenance {
        &self.values[value.index()]
    }

    pub fn of_variable(&self, variable: Variable) -> &Provenance {
        &self.variables[variable.index()]
    }
}

struct Search<'a> {
    types: &'a Types,
    function: &'a Function,
    found: Roots,
    /// Everything that is stored anywhere in a private or local root.
    contents: FxHashMap<Root, Provenance>,
    /// Whether a variable or some contents grew. Values need no second look on their own account,
    /// since each is visited before its uses.
    changed: bool,
}

impl Search<'_> {
    fn visit(&mut self, statement: &Statement) {
        if let Statement::Let(value) = *statement
            && self.is_plain_arithmetic(value)
        {
            return;
        }
        if let Some((_, arguments)) = self.function.call(statement) {
            for &argument in arguments {
                self.store(argument, &Provenance::OUTSIDE);
            }
        }
        match *statement {
            Statement::Let(value) => {
                if let Op::Atomic { pointer, value, .. } = self.function.values[value].op {
                    self.store_value(pointer, value);
                }
                self.found.values[value.index()] = self.evaluate(value);
            }
            Statement::Write(variable, value) => {
                let written = &self.found.values[value.index()];
                self.changed |= self.found.variables[variable.index()].absorb(written);
            }
            Statement::Store { pointer, value, .. }
            | Statement::AtomicStore { pointer, value, .. } => self.store_value(pointer, value),
            _ => {}
        }
    }

    /// Whether it is a number made from nothing that came from a pointer.
    fn is_plain_arithmetic(&self, value: Value) -> bool {
        let is_plain = |operand: &Value| self.found.of_value(*operand).is_nothing();
        match &self.function.values[value].op {
            Op::Literal(_) | Op::Compare(..) => true,
            Op::Unary(_, a) | Op::Convert(a) | Op::Bitcast(a) | Op::Extract(a, _) => is_plain(a),
            Op::Binary(_, a, b) => is_plain(a) && is_plain(b),
            _ => false,
        }
    }

    fn store_value(&mut self, pointer: Value, value: Value) {
        let mut stored = self.found.of_value(value).clone();
        let is_pointer = self.types.as_pointer(self.function.values[value].ty).is_some();
        stored.from_number |= !is_pointer && !self.is_zero(value);
        self.store(pointer, &stored);
    }

    fn store(&mut self, pointer: Value, stored: &Provenance) {
        for &root in &self.found.values[pointer.index()].roots {
            if self.holds_only_what_is_stored(root) {
                let contents = self.contents.entry(root).or_insert(Provenance::NOTHING);
                self.changed |= contents.absorb(stored);
            }
        }
    }

    fn holds_only_what_is_stored(&self, root: Root) -> bool {
        matches!(root, Root::Object(_))
            || root.space(self.types, self.function) == AddressSpace::Local
    }

    fn is_zero(&self, value: Value) -> bool {
        self.function.literal(value).is_some_and(|literal| literal.bits == 0)
    }

    fn evaluate(&self, value: Value) -> Provenance {
        let def = &self.function.values[value];
        let pointer_type = self.types.as_pointer(def.ty);
        let of = |value: Value| self.found.of_value(value).clone();
        let moved = |pointer: Value, zeros: u32| {
            let mut moved = of(pointer);
            moved.offset_zeros = moved.offset_zeros.min(zeros);
            moved
        };
        match (&def.op, pointer_type) {
            (Op::Null, _) => Provenance { may_be_null: true, ..Provenance::NOTHING },
            (&Op::Parameter(index), Some(_)) => Provenance::of(Root::Parameter(index)),
            (&Op::ObjectAddress(object), _) => Provenance::of(Root::Object(object)),
            (&Op::ConstantAddress(constant), _) => Provenance::of(Root::Constant(constant)),
            (&Op::Read(variable), _) => self.found.of_variable(variable).clone(),
            (&(Op::Offset { pointer, index } | Op::Element { pointer, index }), Some((_, to))) => {
                let known = self.function.literal(index).map_or(1, |literal| literal.bits);
                moved(pointer, self.types.layout(to).size.wrapping_mul(known).trailing_zeros())
            }
            (&Op::Field { pointer, field }, _) => {
                let record = self.types.as_pointer(self.function.values[pointer].ty);
                let record = record.and_then(|(_, record)| self.types.as_struct(record));
                let offset = record.expect("a struct").fields[field as usize].offset;
                moved(pointer, offset.trailing_zeros())
            }
            (&Op::IntegerToPointer(number), Some((space, _))) => {
                let mut bits = of(number);
                bits.from_number |= !self.is_zero(number);
                self.as_pointer(bits, space)
            }
            (&Op::Load { pointer, .. }, Some((space, _))) => {
                self.as_pointer(self.load(pointer, &Provenance::OUTSIDE), space)
            }
            (
                &(Op::Load { pointer, .. }
                | Op::AtomicLoad { pointer, .. }
                | Op::Atomic {
                    pointer,
                    op: AtomicOp::Exchange | AtomicOp::CompareExchange(_),
                    ..
                }),
                None,
            ) => self.load(pointer, &Provenance::NOTHING),
            (Op::Atomic { .. } | Op::SubGroup(SubGroupOp::Ballot(_)), _) => Provenance::NOTHING,
            (Op::Call(..) | Op::PrintBuffer, Some(_)) => Provenance::OUTSIDE,
            _ if def.ty == Scalar::Bool.id() => Provenance::NOTHING,
            (op, _) => {
                let mut joined = Provenance::NOTHING;
                op.for_each_operand(|operand| _ = joined.absorb(self.found.of_value(operand)));
                joined
            }
        }
    }

    /// `untracked` stands for memory that the host or another launch may have filled.
    fn load(&self, pointer: Value, untracked: &Provenance) -> Provenance {
        let pointer = self.found.of_value(pointer);
        let mut loaded = Provenance::NOTHING;
        if pointer.from_outside {
            loaded.absorb(untracked);
        }
        for &root in &pointer.roots {
            if !self.holds_only_what_is_stored(root) {
                loaded.absorb(untracked);
            } else if let Some(contents) = self.contents.get(&root) {
                loaded.absorb(contents);
            }
        }
        loaded
    }

    /// What is known once raw bits are taken as a pointer.
    fn as_pointer(&self, mut bits: Provenance, space: AddressSpace) -> Provenance {
        bits.roots.retain(|root| root.space(self.types, self.function) == space);
        Provenance { may_be_null: true, offset_zeros: 0, ..bits }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builder::FunctionBuilder;
    use crate::function::Parameter;
    use crate::op::BinaryOp;

    const A: Root = Root::Parameter(0);
    const B: Root = Root::Parameter(1);

    /// The provenance of what `body` makes from `global float *a, global float *b, ulong n`.
    fn provenance(
        body: impl FnOnce(&mut FunctionBuilder, &mut Types, [Value; 3]) -> Value,
    ) -> Provenance {
        let mut types = Types::default();
        let floats = types.pointer(AddressSpace::Global, Scalar::F32.id());
        let parameter = |ty| Parameter { name: String::new(), ty, restrict: false };
        let parameters = [floats, floats, Scalar::U64.id()].map(parameter).to_vec();
        let mut builder = FunctionBuilder::new(Function { parameters, ..Function::default() });
        let arguments = [0, 1, 2].map(|index| builder.parameter(&mut types, index));
        let value = body(&mut builder, &mut types, arguments);
        Roots::find(&types, &builder.finish()).of_value(value).clone()
    }

    #[test]
    fn a_variable_has_the_roots_of_later_writes_too() {
        let found = provenance(|f, _, [a, b, n]| {
            let variable = f.new_variable("p", f.type_of(a));
            f.write(variable, a);
            let read = f.read(variable);
            let moved = f.offset(b, n);
            f.write(variable, moved);
            read
        });
        assert_eq!(found.roots(), [A, B]);
        assert_eq!(found.offset_zeros(), 2);
        assert!(!found.may_be_null() && !found.is_unknown());
    }

    #[test]
    fn a_pointer_keeps_its_root_through_private_memory() {
        let found = provenance(|f, types, [a, b, _]| {
            let object = f.new_object(types, "slot", f.type_of(a), AddressSpace::Private);
            let slot = f.object_address(types, object);
            f.store(slot, b, false);
            f.load(types, slot, false)
        });
        assert_eq!(found.roots(), [B]);
        assert!(!found.is_unknown());
    }

    #[test]
    fn a_pointer_keeps_its_root_through_an_integer() {
        let found = provenance(|f, _, [a, _, n]| {
            let address = f.emit(Op::PointerToInteger(a), Scalar::U64.id());
            let sum = f.binary(BinaryOp::Add, address, n);
            f.emit(Op::IntegerToPointer(sum), f.type_of(a))
        });
        assert_eq!((found.roots(), found.offset_zeros()), (&[A][..], 0));
        assert!(!found.is_unknown());
    }

    #[test]
    fn an_index_lends_a_pointer_no_roots() {
        let found = provenance(|f, _, [a, b, _]| {
            let address = f.emit(Op::PointerToInteger(b), Scalar::U64.id());
            f.offset(a, address)
        });
        assert_eq!(found.roots(), [A]);
    }

    #[test]
    fn a_pointer_from_a_plain_number_or_from_global_memory_is_unknown() {
        let from_number =
            provenance(|f, _, [a, _, n]| f.emit(Op::IntegerToPointer(n), f.type_of(a)));
        let from_memory = provenance(|f, types, [a, _, _]| {
            let table = f.pointer_cast(types, a, f.type_of(a));
            f.load(types, table, false)
        });
        assert!(from_number.is_unknown() && from_memory.is_unknown());
    }
}
