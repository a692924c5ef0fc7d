//! The code that remembers an item's first bad access, and writes it out at the kernel's end.

use crate::arena::Id;
use crate::builder::FunctionBuilder;
use crate::function::{Function, Label, Object, Statement, Value, Variable, walk};
use crate::op::{
    AtomicOp, BinaryOp, CompareOp, Fence, MemoryScope, Op, Reduction, SubGroupOp, WorkItemQuery,
};
use crate::passes::bounds::shadow::Shadow;
use crate::types::{AddressSpace, Scalar, Types};

const U32: Scalar = Scalar::U32;

pub(super) struct Reporter {
    size_type: Scalar,
    /// The parameters that hold the records, and the first word of this launch's.
    record: [u32; 2],
    /// 0 until there has been a fault.
    site: Variable,
    root: Variable,
    offset: Variable,
    /// Tells a whole group of a fault. Only a kernel that needs it has one.
    group_flag: Option<Id<Object>>,
}

impl Reporter {
    pub fn new(b: &mut FunctionBuilder, size_type: Scalar, record: [u32; 2]) -> Self {
        let names = [("fault_site", U32), ("fault_root", U32), ("fault_offset", size_type)];
        let [site, root, offset] = names.map(|(name, scalar)| {
            let (variable, zero) = (b.new_variable(name, scalar.id()), b.integer(scalar, 0));
            b.write(variable, zero);
            variable
        });
        Self { size_type, record, site, root, offset, group_flag: None }
    }

    fn has_faulted(&self, b: &mut FunctionBuilder) -> Value {
        let site = b.read(self.site);
        b.convert(site, Scalar::Bool)
    }

    pub fn note(&self, b: &mut FunctionBuilder, site: usize, shadow: Shadow) {
        let (has_faulted, site) = (self.has_faulted(b), b.integer(U32, site as i128));
        for (variable, new) in
            [(self.site, site), (self.root, shadow.root), (self.offset, shadow.offset)]
        {
            let old = b.read(variable);
            let first = b.select(has_faulted, old, new);
            b.write(variable, first);
        }
    }

    /// Breaks to `label` once there has been a fault: together with all the items that a loop's
    /// `body` waits for.
    pub fn leave_after_fault(
        &mut self,
        b: &mut FunctionBuilder,
        types: &mut Types,
        source: &Function,
        body: &[Statement],
        label: Label,
    ) {
        let mut waits_for_group = false;
        walk(body, &mut |statement| {
            waits_for_group |=
                matches!(statement, Statement::Barrier(f, _) if f.scope != MemoryScope::SubGroup);
        });
        let mut fault = b.read(self.site);
        if waits_for_group {
            let make = || b.new_object(types, "group_faulted", U32.id(), AddressSpace::Local);
            let flag = *self.group_flag.get_or_insert_with(make);
            let (flag, has_faulted) = (b.object_address(types, flag), self.has_faulted(b));
            b.when(has_faulted, |b| b.store(flag, fault, false));
            barrier(b);
            fault = b.load(types, flag, false);
            barrier(b);
        } else if source.items_cooperate(body) {
            fault = b.emit(Op::SubGroup(SubGroupOp::Reduce(Reduction::Max, fault)), U32.id());
        }
        let leaves = b.convert(fault, Scalar::Bool);
        b.when(leaves, |b| b.push(Statement::Break(label)));
    }

    /// Appends the user's code, with what must come before and after it.
    pub fn finish(&self, b: &mut FunctionBuilder, types: &mut Types, body: Statement) {
        let zero = b.integer(U32, 0);
        if let Some(flag) = self.group_flag {
            let [x, y, z] = self.ids(b, WorkItemQuery::LocalId);
            let any = b.binary(BinaryOp::Or, x, y);
            let (any, none) = (b.binary(BinaryOp::Or, any, z), b.integer(self.size_type, 0));
            let (is_first, flag) =
                (b.compare(CompareOp::Equal, any, none), b.object_address(types, flag));
            b.when(is_first, |b| b.store(flag, zero, false));
            barrier(b);
        }
        b.push(body);
        let has_faulted = self.has_faulted(b);
        b.when(has_faulted, |b| {
            let [records, slot] = self.record.map(|index| b.parameter(types, index));
            let (pointer, value) = (b.offset(records, slot), b.read(self.site));
            let claim = Op::Atomic { op: AtomicOp::CompareExchange(zero), pointer, value };
            let earlier = b.emit(claim, U32.id());
            let is_first = b.compare(CompareOp::Equal, earlier, zero);
            b.when(is_first, |b| self.write_details(b, pointer));
        });
    }

    fn write_details(&self, b: &mut FunctionBuilder, record: Value) {
        let mut words = vec![b.read(self.root)];
        for wide in [b.read(self.offset)].into_iter().chain(self.ids(b, WorkItemQuery::GlobalId)) {
            // In two steps, since a shift by 32 of a 32-bit size would be no shift.
            let half = b.integer(self.size_type, 16);
            let high = (0..2).fold(wide, |rest, _| b.binary(BinaryOp::ShiftRight, rest, half));
            words.extend([wide, high].map(|word| b.convert(word, U32)));
        }
        for (position, word) in (1..).zip(words) {
            let position = b.integer(U32, position);
            let place = b.offset(record, position);
            b.store(place, word, false);
        }
    }

    fn ids(&self, b: &mut FunctionBuilder, query: WorkItemQuery) -> [Value; 3] {
        [0, 1, 2].map(|dimension| {
            let dimension = b.integer(U32, dimension);
            b.emit(Op::WorkItem(query, dimension), self.size_type.id())
        })
    }
}

fn barrier(b: &mut FunctionBuilder) {
    let fence = Fence { scope: MemoryScope::WorkGroup, local: true, global: false };
    b.push(Statement::Barrier(fence, b.location));
}
