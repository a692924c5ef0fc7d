//! Loads and stores of any type, in arrays of any shape.

use ferry_ir::passes::roots::Root;
use ferry_ir::{Literal, Scalar, Unroll, Value};
use naga::{AtomicFunction, SwitchCase, SwitchValue};

use super::code::{Code, Expr, register};
use super::emitter::{Emitted, Emitter, Lowered};
use super::pointer::Pointer;
use super::storage::Storage;
use super::term::Term;

/// The words that hold these lanes in memory. A last word that is not full ends in zeros.
fn to_words<'a>(lanes: &[Term<'a>], scalar: Scalar) -> Vec<Term<'a>> {
    match scalar.bytes() {
        8 => lanes.iter().flat_map(|lane| lane.halves()).collect(),
        4 => lanes.iter().map(|lane| lane.bits()).collect(),
        bytes => {
            let place = |(lane, position): (&Term<'a>, i128)| {
                lane.wrapped(scalar.integer(false)) << (position * i128::from(scalar.bits()))
            };
            let pack = |word: &[Term<'a>]| word.iter().zip(0..).map(place).reduce(|a, b| a | b);
            lanes.chunks(4 / bytes as usize).filter_map(pack).collect()
        }
    }
}

pub(super) fn from_words<'a>(words: &[Term<'a>], scalar: Scalar, lanes: u32) -> Vec<Term<'a>> {
    let lane = |lane: u32| {
        let (word, bit) = ((lane * scalar.bits() / 32) as usize, lane * scalar.bits() % 32);
        match scalar.bytes() {
            8 => Term::from_halves(words[word], words[word + 1], scalar),
            4 => words[word].bitcast(scalar),
            _ => (words[word] >> i128::from(bit)).wrapped(scalar),
        }
    };
    (0..lanes).map(lane).collect()
}

/// The same bits as `count` lanes of another type.
fn reinterpret<'a>(lanes: &[Term<'a>], from: Scalar, to: Scalar, count: u32) -> Vec<Term<'a>> {
    if from.bytes() == to.bytes() {
        return lanes[..count as usize].iter().map(|lane| lane.bitcast(to)).collect();
    }
    from_words(&to_words(lanes, from), to, count)
}

/// Somewhere in one known root.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    code: &'a Code,
    pub storage: Storage,
    pointer: Pointer<'a>,
}

impl<'a> Place<'a> {
    /// Pointers to `count` units from here on.
    fn units(self, count: u32) -> Vec<Expr> {
        let Storage { array, length, shape } = self.storage;
        let first = self.pointer.offset_in(shape.unit_bytes().ilog2());
        (0..count).map(|i| self.code.element(array, first + i128::from(i), length)).collect()
    }

    /// Pointers to `count` cells from here on, which lie in one unit if units are vectors.
    pub fn cells(self, count: u32) -> Vec<Expr> {
        let shape = self.storage.shape;
        if shape.lanes == 1 {
            return self.units(count);
        }
        let (unit, within) =
            (self.units(1)[0], self.pointer.offset_within(shape.unit_bytes().ilog2()));
        let first = within >> i128::from(shape.cell.bytes().ilog2());
        let lane = |i| self.code.element(unit, first + i128::from(i), Some(shape.lanes));
        (0..count).map(lane).collect()
    }

    /// The lowest bit of this place in its cell.
    pub fn bit(self) -> Term<'a> {
        self.pointer.offset_within(self.storage.shape.cell.bytes().ilog2()) << 3
    }

    pub fn load(self, scalar: Scalar, lanes: u32) -> Vec<Term<'a>> {
        let (code, shape) = (self.code, self.storage.shape);
        let (bytes, cell) = (scalar.bytes() * lanes, shape.cell);
        let read = |pointer| code.load(pointer, cell);
        if bytes.next_power_of_two() < cell.bytes() {
            let word = (read(self.cells(1)[0]).bits() >> self.bit()).to(Scalar::U32);
            return from_words(&[word], scalar, lanes);
        }
        let cells: Vec<_> = if bytes.next_power_of_two() < shape.unit_bytes() {
            self.cells(bytes.div_ceil(cell.bytes())).into_iter().map(read).collect()
        } else {
            let units = self.units(bytes.div_ceil(shape.unit_bytes())).into_iter();
            units.flat_map(|unit| code.lanes(read(unit).expr, cell, shape.lanes)).collect()
        };
        reinterpret(&cells, cell, scalar, lanes)
    }

    pub fn store(self, lanes: &[Term<'a>], scalar: Scalar) {
        let (code, shape) = (self.code, self.storage.shape);
        let mut lanes = lanes.to_vec();
        lanes.resize(lanes.len().next_power_of_two(), code.integer(register(scalar), 0));
        let (bytes, cell) = (scalar.bytes() * lanes.len() as u32, shape.cell);
        if bytes < cell.bytes() {
            return self.store_part(to_words(&lanes, scalar)[0], bytes);
        }
        let cells = reinterpret(&lanes, scalar, cell, bytes / cell.bytes());
        if bytes < shape.unit_bytes() {
            for (pointer, value) in self.cells(cells.len() as u32).into_iter().zip(cells) {
                code.store(pointer, value.expr);
            }
        } else {
            let units = self.units(bytes / shape.unit_bytes());
            for (pointer, values) in units.into_iter().zip(cells.chunks(shape.lanes as usize)) {
                code.store(pointer, code.compose(values));
            }
        }
    }

    /// Stores the low `bytes` of a word, whose other bytes are zero, into part of a cell.
    fn store_part(self, word: Term<'a>, bytes: u32) {
        let (code, shape) = (self.code, self.storage.shape);
        let (pointer, bit) = (self.cells(1)[0], self.bit());
        let part = word.to(shape.cell.integer(false)) << bit;
        let others = !(part.like((1 << (bytes * 8)) - 1) << bit);
        if !shape.is_atomic {
            return code.store(pointer, ((code.load(pointer, shape.cell) & others) | part).expr);
        }
        // Clears only the bits that must end up clear, so that storing the value that is already
        // there is invisible to a reader.
        for (fun, value) in
            [(AtomicFunction::And, others | part), (AtomicFunction::InclusiveOr, part)]
        {
            let value = value.bitcast(shape.cell).expr;
            code.push(naga::Statement::Atomic { pointer, fun, value, result: None });
        }
    }
}

impl<'a> Emitter<'a> {
    /// Carries out `access` in whichever root the pointer has at run time. It gives `lanes` terms
    /// of type `result`.
    pub(super) fn at_root(
        &mut self,
        pointer: Value,
        (result, lanes): (Scalar, u32),
        access: impl Fn(&Self, Place<'a>) -> Vec<Term<'a>>,
    ) -> Emitted<Vec<Term<'a>>> {
        let (code, provenance) = (self.code, self.roots.of_value(pointer));
        if provenance.is_unknown() {
            return self.refuse(format!(
                "this pointer was loaded from global memory or made from a number, so {} cannot \
                 follow it; store an index instead",
                self.target.api.name()
            ));
        }
        let (roots, pointer) = (self.canonical_roots(provenance), self.pointer(pointer));
        match *roots {
            // It is null, so a valid program never gets here.
            [] => return Ok(vec![code.integer(result, 0); lanes as usize]),
            [root] => return self.place(root, pointer).map(|place| access(self, place)),
            _ => {}
        }
        let slots: Vec<_> = (0..lanes).map(|_| code.slot("loaded", result)).collect();
        let mut cases = Vec::new();
        for &root in &roots {
            let place = self.place(root, pointer)?;
            let (body, ()) = code.block(|| {
                slots.iter().zip(access(self, place)).for_each(|(slot, lane)| slot.set(lane));
            });
            let is_last = cases.len() + 1 == roots.len();
            let value =
                if is_last { SwitchValue::Default } else { SwitchValue::U32(self.tag(root)) };
            cases.push(SwitchCase { value, body, fall_through: false });
        }
        code.push(naga::Statement::Switch { selector: pointer.tag.expr, cases });
        Ok(slots.iter().map(|slot| slot.get()).collect())
    }

    fn place(&mut self, root: Root, pointer: Pointer<'a>) -> Emitted<Place<'a>> {
        let (storage, start) = match (root, self.struct_in_block(root)) {
            (_, Some(in_block)) if !self.storages.is_written(root) => in_block,
            (Root::Constant(constant), _) => {
                (self.storage(root)?, self.program.constant_offsets[constant.index()])
            }
            _ => (self.storage(root)?, 0),
        };
        Ok(Place { code: self.code, storage, pointer: pointer.plus_bytes(start) })
    }

    /// Where a struct argument is, if the argument block is an array.
    fn struct_in_block(&self, root: Root) -> Option<(Storage, u64)> {
        let Root::Parameter(index) = root else { return None };
        let is_struct = !self.module.types.is_value(self.function.parameters[index as usize].ty);
        self.arguments.storage_of(index).filter(|_| is_struct)
    }

    /// Gives each item its own copy of each struct argument that it cannot read in place.
    pub(super) fn copy_struct_arguments(&mut self) -> Emitted {
        for (parameter, index) in self.function.parameters.iter().zip(0..) {
            let root = Root::Parameter(index);
            if self.module.types.is_value(parameter.ty) || !self.storages.is_used(root) {
                continue;
            }
            match self.struct_in_block(root) {
                None => self.copy_immediate_struct(index)?,
                Some(block) if self.storages.is_written(root) => {
                    self.copy_in_a_loop(root, block)?
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn copy_immediate_struct(&mut self, parameter: u32) -> Emitted {
        let storage = self.storage(Root::Parameter(parameter))?;
        let (cell, words) = (storage.shape.cell, self.arguments.words(parameter));
        let count = words.len() as u32 * 4 / cell.bytes();
        for (value, index) in from_words(&words, cell, count).iter().zip(0..) {
            self.code.store(self.code.member(storage.array, index), value.expr);
        }
        Ok(())
    }

    /// NVIDIA's compiler takes longer over some hundreds of single stores than anyone would wait.
    fn copy_in_a_loop(&mut self, root: Root, (storage, start): (Storage, u64)) -> Emitted {
        let (code, Storage { array, length, shape }) = (self.code, self.storage(root)?);
        let (next, count) = (code.slot("copied", Scalar::U32), length.expect("it is no buffer"));
        next.set(code.uint(0));
        code.repeat(Unroll::Times(1), || {
            let index = next.get();
            code.break_when(index.equals(code.uint(count)));
            let first = Pointer::start(code.uint(0)).plus_bytes(start);
            let pointer = first.plus_elements(index, shape.cell.bytes().into());
            let value = Place { code, storage, pointer }.load(shape.cell, 1)[0];
            code.store(code.element(array, index, length), value.expr);
            next.set(index + 1);
        });
        Ok(())
    }

    pub(super) fn load(
        &mut self,
        pointer: Value,
        scalar: Scalar,
        lanes: u8,
    ) -> Emitted<Vec<Term<'a>>> {
        if let Some(known) = self.known_contents(pointer, scalar, lanes) {
            return Ok(known);
        }
        let lanes = u32::from(lanes);
        self.at_root(pointer, (register(scalar), lanes), |_, place| place.load(scalar, lanes))
    }

    /// The lanes at a fixed place in a constant.
    fn known_contents(&self, pointer: Value, scalar: Scalar, lanes: u8) -> Option<Vec<Term<'a>>> {
        let [Root::Constant(constant)] = *self.roots.of_value(pointer).roots() else { return None };
        let (start, size) =
            (self.pointer(pointer).known_offset()? as usize, scalar.bytes() as usize);
        let bytes = self.module.constants[constant].bytes.get(start..)?;
        let lane = |bytes: &[u8]| {
            let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            self.literal(Literal::from_bits(scalar, bits))
        };
        Some(bytes.get(..size * usize::from(lanes))?.chunks(size).map(lane).collect())
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value) -> Emitted {
        let (lanes, scalar) = match self.lowered(value) {
            Lowered::Lanes(lanes) => (lanes.clone(), self.scalar_type(value)),
            Lowered::Pointer(stored) => (stored.words().to_vec(), Scalar::U32),
        };
        let store = |_: &Self, place: Place<'a>| {
            place.store(&lanes, scalar);
            Vec::new()
        };
        self.at_root(pointer, (Scalar::U32, 0), store).map(drop)
    }
}
