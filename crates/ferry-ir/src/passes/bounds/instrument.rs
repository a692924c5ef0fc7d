//! Rewrites a kernel with its checks.
//!
//! An item stops at its first bad access where it can. One that others wait for must go on to every
//! barrier, so it skips the access and loads zero instead, and leaves the loops that this could
//! keep from ending.

mod report;

use rustc_hash::{FxHashMap, FxHashSet};

use self::report::Reporter;
use super::fault::{AccessKind, FaultTable, Site};
use super::overflow::{can_overflow, wrapping};
use super::shadow::{RootTable, Shadow, access_of, is_parameter_aligned, root_of};
use super::{Needs, loops, unwritten};
use crate::builder::FunctionBuilder;
use crate::function::{Function, Label, Parameter, Statement, Value, ValueDef, Variable, walk};
use crate::module::{Kernel, KernelParameter, Location, Module, ParameterRole};
use crate::op::{BinaryOp, CompareOp, Op};
use crate::passes::roots::{Root, Roots};
use crate::types::{AddressSpace, Scalar, Type, Types};

/// With more checks than this, items go on as if others waited for them. Some drivers nest all that
/// follows an early exit one level deeper, and compilers are slow at a place that many jumps reach.
const MOST_EARLY_EXITS: usize = 24;

/// Makes a checked copy of `source` the code of one of the module's kernels.
pub(super) fn add_checks(
    module: &mut Module,
    kernel: usize,
    source: &Function,
    needs: &Needs,
) -> FaultTable {
    let (id, mut target) = (module.kernels[kernel].function, source.without_code());
    let mut checks = 0;
    walk(&source.body, &mut |statement| {
        checks +=
            usize::from(access_of(source, statement).is_some_and(|(p, _)| needs.0[p.index()]));
    });
    let (is_checked, cooperates) = (checks > 0, source.items_cooperate(&source.body));
    let (lengths, record) = match is_checked {
        true => add_parameters(module, kernel, &mut target),
        false => Default::default(),
    };
    let (roots, table) =
        (Roots::find(&module.types, source), RootTable::of(module, source, lengths));
    let mut b = FunctionBuilder::new(target);
    unwritten::fill_with_zeros(&mut b, &mut module.types, source, &roots, &table);
    let reporter = is_checked.then(|| Reporter::new(&mut b, module.size_type, record));
    let mut rewriter = Rewriter {
        module,
        kernel,
        source,
        needs,
        roots,
        table,
        values: vec![Value::new(0); source.values.len()],
        shadows: vec![None; source.values.len()],
        is_shadowed: vec![false; source.values.len()],
        shadow_variables: FxHashMap::default(),
        cooperates,
        stops_at_fault: !cooperates && checks <= MOST_EARLY_EXITS,
        is_in_short_loop: false,
        steered_loops: FxHashSet::default(),
        exit: b.new_label(),
        reporter,
        sites: Vec::new(),
        b,
    };
    rewriter.kernel();
    let Rewriter { b, table, sites, .. } = rewriter;
    module.functions[id] = b.finish();
    FaultTable { sites, roots: table.infos, offset_bits: module.size_type.bits() }
}

/// Gives the index of each pointer parameter's length, and those of the records and the slot.
fn add_parameters(
    module: &mut Module,
    kernel: usize,
    function: &mut Function,
) -> (FxHashMap<u32, u32>, [u32; 2]) {
    let records = module.types.pointer(AddressSpace::Global, Scalar::U32.id());
    let declared = function.parameters.clone();
    let mut add = |kernel: &mut Kernel, name: String, ty, role| {
        let read_only = role != ParameterRole::FaultRecords;
        kernel.parameters.push(KernelParameter { type_name: String::new(), read_only, role });
        function.parameters.push(Parameter { name, ty, restrict: false });
        function.parameters.len() as u32 - 1
    };
    let (kernel, size_type) = (&mut module.kernels[kernel], module.size_type.id());
    let mut lengths = FxHashMap::default();
    for (index, parameter) in (0..).zip(&declared) {
        if module.types.as_pointer(parameter.ty).is_some() {
            let name = format!("{}_bytes", parameter.name);
            lengths.insert(index, add(kernel, name, size_type, ParameterRole::Length(index)));
        }
    }
    let records = add(kernel, "faults".to_owned(), records, ParameterRole::FaultRecords);
    let slot = add(kernel, "fault_slot".to_owned(), Scalar::U32.id(), ParameterRole::FaultSlot);
    (lengths, [records, slot])
}

/// The pointers whose shadow a check may need: those that are checked or go into a variable, and
/// those that they are made from.
fn shadowed_pointers(types: &Types, function: &Function, needs: &Needs) -> Vec<bool> {
    let mut pending = Vec::new();
    walk(&function.body, &mut |statement| match *statement {
        Statement::Write(_, value) => pending.push(value),
        Statement::Let(value) if needs.0[value.index()] => pending.push(value),
        _ => {}
    });
    let mut is_shadowed = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        let def = &function.values[value];
        if types.as_pointer(def.ty).is_some()
            && !std::mem::replace(&mut is_shadowed[value.index()], true)
        {
            def.op.for_each_operand(|operand| pending.push(operand));
        }
    }
    is_shadowed
}

struct Rewriter<'a> {
    module: &'a mut Module,
    kernel: usize,
    source: &'a Function,
    needs: &'a Needs,
    roots: Roots,
    table: RootTable,
    b: FunctionBuilder,
    values: Vec<Value>,
    is_shadowed: Vec<bool>,
    shadows: Vec<Option<Shadow>>,
    shadow_variables: FxHashMap<Variable, [Variable; 3]>,
    cooperates: bool,
    stops_at_fault: bool,
    is_in_short_loop: bool,
    steered_loops: FxHashSet<Label>,
    /// Leaves the user's code for the report.
    exit: Label,
    /// `None` in a kernel with no checks.
    reporter: Option<Reporter>,
    sites: Vec<Site>,
}

impl<'a> Rewriter<'a> {
    fn kernel(&mut self) {
        let source = self.source;
        if self.reporter.is_none() {
            return self.block(&source.body);
        }
        for (variable, def) in source.variables.iter() {
            if matches!(self.module.types[def.ty], Type::Pointer(..)) {
                let parts = self.table.none(&mut self.b).parts().map(|zero| {
                    let part = self.b.new_variable(&def.name, self.b.type_of(zero));
                    self.b.write(part, zero);
                    part
                });
                self.shadow_variables.insert(variable, parts);
            }
        }
        self.is_shadowed = shadowed_pointers(&self.module.types, source, self.needs);
        if !self.stops_at_fault {
            self.steered_loops = loops::steered_by_memory(source);
        }
        self.b.begin_block();
        self.block(&source.body);
        let body = Statement::Block { label: self.exit, body: self.b.end_block() };
        let reporter = self.reporter.as_ref().expect("checked above");
        reporter.finish(&mut self.b, &mut self.module.types, body);
    }

    fn block(&mut self, block: &'a [Statement]) {
        for statement in block {
            match access_of(self.source, statement) {
                Some((pointer, kind)) => self.access(statement, pointer, kind),
                // A hint is not worth a check, and may point anywhere.
                None if matches!(statement, Statement::Prefetch(_)) => {}
                None if self.stops_at_fault
                    && !self.is_in_short_loop
                    && loops::is_short_loop(self.source, statement) =>
                {
                    self.short_loop(statement);
                }
                None => self.statement(statement),
            }
            if let Statement::Let(value) = *statement
                && self.is_shadowed[value.index()]
            {
                self.shadows[value.index()] = self.shadow(value);
            }
        }
    }

    /// After a bad read here, an item stops only at the loop's end. A GPU can then ask for all the
    /// turns' loads at once, which it cannot do across exits.
    fn short_loop(&mut self, statement: &'a Statement) {
        let earlier_sites = self.sites.len();
        self.is_in_short_loop = true;
        self.statement(statement);
        self.is_in_short_loop = false;
        if self.sites[earlier_sites..].iter().any(|site| site.kind == AccessKind::Read) {
            let reporter = self.reporter.as_mut().expect("a kernel with checks has one");
            reporter.leave_after_fault(
                &mut self.b,
                &mut self.module.types,
                self.source,
                &[],
                self.exit,
            );
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        if let Statement::Let(value) = *statement {
            let ValueDef { mut op, ty, location } = self.source.values[value].clone();
            op.for_each_operand_mut(|operand| *operand = self.values[operand.index()]);
            self.b.location = location;
            self.values[value.index()] = match can_overflow(&op, ty) && self.needs.0[value.index()]
            {
                true => wrapping(&mut self.b, &self.module.types, &op, ty),
                false => self.b.emit(op, ty),
            };
            return;
        }
        let mut copy = statement.without_blocks();
        copy.for_each_operand_mut(|operand| *operand = self.values[operand.index()]);
        for (to, from) in copy.blocks_mut().zip(statement.blocks()) {
            self.b.begin_block();
            if let Some(label) = statement.label().filter(|l| self.steered_loops.contains(l)) {
                let label = if self.cooperates { label } else { self.exit };
                let reporter = self.reporter.as_mut().expect("only checks steer loops");
                reporter.leave_after_fault(
                    &mut self.b,
                    &mut self.module.types,
                    self.source,
                    from,
                    label,
                );
            }
            self.block(from);
            *to = self.b.end_block();
        }
        match *statement {
            Statement::Return(_) if self.reporter.is_some() => copy = Statement::Break(self.exit),
            Statement::Write(variable, value)
                if let Some(parts) = self.shadow_variables.get(&variable) =>
            {
                let shadow =
                    self.shadows[value.index()].unwrap_or_else(|| self.table.none(&mut self.b));
                parts
                    .iter()
                    .zip(shadow.parts())
                    .for_each(|(&part, value)| self.b.write(part, value));
            }
            _ => {}
        }
        self.b.push(copy);
    }

    fn shadow(&mut self, value: Value) -> Option<Shadow> {
        let (def, types, b) = (&self.source.values[value], &self.module.types, &mut self.b);
        let (size_type, pointee) = (self.module.size_type, types.as_pointer(def.ty)?.1);
        let of = |pointer: Value| self.shadows[pointer.index()];
        Some(match def.op {
            Op::PrintBuffer => return None,
            Op::Null => self.table.none(b),
            Op::PointerCast(pointer) => of(pointer)?,
            Op::Offset { pointer, index } | Op::Element { pointer, index } => {
                let count = b.convert(self.values[index.index()], size_type);
                let size = b.integer(size_type, types.layout(pointee).size.into());
                let bytes = b.binary(BinaryOp::Multiply, count, size);
                of(pointer)?.moved(b, bytes)
            }
            Op::Field { pointer, field } => {
                let record = types.as_pointer(self.source.values[pointer].ty).expect("a pointer").1;
                let offset =
                    types.as_struct(record).expect("a struct").fields[field as usize].offset;
                let bytes = b.integer(size_type, offset.into());
                of(pointer)?.moved(b, bytes)
            }
            Op::Select(condition, accept, reject) => {
                Shadow::select(b, self.values[condition.index()], of(accept)?, of(reject)?)
            }
            Op::Read(variable) => {
                Shadow::from_parts(self.shadow_variables[&variable].map(|part| b.read(part)))
            }
            ref op if let Some(root) = root_of(op) => self.table.start(b, root),
            _ => {
                self.table.recover(b, types, self.values[value.index()], self.roots.of_value(value))
            }
        })
    }

    fn access(&mut self, statement: &'a Statement, pointer: Value, kind: AccessKind) {
        let (space, pointee) =
            self.b.pointer_type(&self.module.types, self.values[pointer.index()]);
        let layout = self.module.types.layout(pointee);
        let is_start_aligned = self.align_roots(pointer, space, layout.align);
        let Some(shadow) = self.shadows[pointer.index()].filter(|_| self.needs.0[pointer.index()])
        else {
            return self.statement(statement);
        };
        let location = self.location_of(statement);
        self.sites.push(Site { location, kind, layout });
        self.b.location = location;
        let mut is_bad = self.is_outside(shadow, layout.size, is_start_aligned);
        if !is_start_aligned || self.roots.of_value(pointer).offset_zeros() < layout.align.ilog2() {
            let is_misaligned = self.is_misaligned(pointer, shadow, layout.align, is_start_aligned);
            is_bad = self.b.binary(BinaryOp::Or, is_bad, is_misaligned);
        }
        let reporter = self.reporter.as_ref().expect("a kernel with checks has one");
        let mut accept = self.b.block(|b| reporter.note(b, self.sites.len(), shadow));
        if self.stops_at_fault && !(self.is_in_short_loop && kind == AccessKind::Read) {
            accept.push(Statement::Break(self.exit));
            self.b.push(Statement::If { condition: is_bad, accept, reject: Vec::new() });
            return self.statement(statement);
        }
        let loaded = match *statement {
            Statement::Let(value) => Some((value, self.b.new_variable("loaded", pointee))),
            _ => None,
        };
        if let Some((_, variable)) = loaded {
            let zero = self.b.zero(&mut self.module.types, pointee);
            self.b.write(variable, zero);
        }
        self.b.begin_block();
        self.statement(statement);
        if let Some((value, variable)) = loaded {
            self.b.write(variable, self.values[value.index()]);
        }
        let reject = self.b.end_block();
        self.b.push(Statement::If { condition: is_bad, accept, reject });
        if let Some((value, variable)) = loaded {
            self.values[value.index()] = self.b.read(variable);
        }
    }

    /// Aligns the objects that an access may touch for it. Gives false if it may touch a struct
    /// parameter or a view, whose place cannot be chosen.
    fn align_roots(&mut self, pointer: Value, space: AddressSpace, align: u64) -> bool {
        let mut all_are_aligned = true;
        for root in self.table.candidates(self.roots.of_value(pointer), space) {
            let current = match root {
                Root::Object(id) => &mut self.b.function.objects[id].align,
                Root::Constant(id) => &mut self.module.constants[id].align,
                Root::Parameter(index) => {
                    let kernel = (&self.module.kernels[self.kernel], self.source);
                    all_are_aligned &= is_parameter_aligned(self.module, kernel, index, align);
                    continue;
                }
            };
            *current = align.max(*current);
        }
        all_are_aligned
    }

    fn is_outside(&mut self, shadow: Shadow, bytes: u64, is_start_aligned: bool) -> Value {
        let (b, size_type) = (&mut self.b, self.module.size_type);
        if is_start_aligned {
            // The offset is a multiple of the size, a power of two, or else is refused as misaligned.
            let mask = b.integer(size_type, -i128::from(bytes));
            let end = b.binary(BinaryOp::And, shadow.length, mask);
            return b.compare(CompareOp::GreaterEqual, shadow.offset, end);
        }
        let rest = b.integer(size_type, (bytes - 1).into());
        let last = b.binary(BinaryOp::Add, shadow.offset, rest);
        let [first, last] =
            [shadow.offset, last].map(|at| b.compare(CompareOp::GreaterEqual, at, shadow.length));
        b.binary(BinaryOp::Or, first, last)
    }

    fn is_misaligned(
        &mut self,
        pointer: Value,
        shadow: Shadow,
        align: u64,
        by_offset: bool,
    ) -> Value {
        let (b, size_type) = (&mut self.b, self.module.size_type);
        let place = match by_offset {
            true => shadow.offset,
            false => b.emit(Op::PointerToInteger(self.values[pointer.index()]), size_type.id()),
        };
        let mask = b.integer(size_type, (align - 1).into());
        let excess = b.binary(BinaryOp::And, place, mask);
        b.convert(excess, Scalar::Bool)
    }

    fn location_of(&self, access: &Statement) -> Location {
        match *access {
            Statement::Store { location, .. } | Statement::AtomicStore { location, .. } => location,
            Statement::Let(value) => self.source.values[value].location,
            _ => self.b.location,
        }
    }
}
