//! Makes the grid virtual: work-item functions read hidden parameters and the hardware's ids, so
//! that one logical launch can run as any number of slices.

use crate::builder::FunctionBuilder;
use crate::function::{Function, Parameter, Statement, Value};
use crate::intrinsic::Intrinsic;
use crate::module::{GridField, Kernel, KernelParameter, ParameterRole};
use crate::op::{BinaryOp, CompareOp, HardwareId, Op, WorkItemQuery};
use crate::types::Scalar;

pub(super) struct Grid<'a> {
    pub kernel: &'a mut Kernel,
    pub size_type: Scalar,
}

impl Grid<'_> {
    pub fn mask_extra_items(&mut self, function: &mut Function) {
        let body = std::mem::take(&mut function.body);
        let mut builder = FunctionBuilder::new(std::mem::take(function));
        // Most launches have no extra items, and pay for one uniform branch only.
        let has_extra = self.field(&mut builder, GridField::HasExtraItems);
        let has_extra = builder.convert(has_extra, Scalar::Bool);
        builder.when(has_extra, |builder| {
            for dimension in 0..3 {
                let item = item_in_slice(builder, dimension);
                let count = self.field(builder, GridField::SliceItems(dimension));
                let is_extra = builder.compare(CompareOp::GreaterEqual, item, count);
                builder.when(is_extra, |builder| builder.push(Statement::Return(None)));
            }
        });
        *function = builder.finish();
        let mask = std::mem::replace(&mut function.body, body);
        function.body.splice(..0, mask);
    }

    pub fn query(
        &mut self,
        b: &mut FunctionBuilder,
        query: WorkItemQuery,
        dimension: Value,
    ) -> Value {
        if query == WorkItemQuery::Dimensions {
            return self.along(b, query, 0);
        }
        let is_size = !matches!(
            query,
            WorkItemQuery::GlobalId
                | WorkItemQuery::GlobalOffset
                | WorkItemQuery::LocalId
                | WorkItemQuery::GroupId
        );
        let known = b.function.literal(dimension).map(|literal| literal.bits);
        let mut answer = b.integer(self.size_type, is_size.into());
        for candidate in (0..3).filter(|&d| known.is_none_or(|known| known == u64::from(d))) {
            let number = b.integer(Scalar::U32, candidate.into());
            let is_wanted = b.compare(CompareOp::Equal, dimension, number);
            let along = self.along(b, query, candidate);
            answer = b.select(is_wanted, along, answer);
        }
        answer
    }

    fn along(&mut self, b: &mut FunctionBuilder, query: WorkItemQuery, d: u8) -> Value {
        let answer = match query {
            WorkItemQuery::Dimensions => self.field(b, GridField::Dimensions),
            WorkItemQuery::GlobalSize => self.field(b, GridField::GlobalSize(d)),
            WorkItemQuery::GlobalOffset => self.field(b, GridField::GlobalOffset(d)),
            WorkItemQuery::GroupCount => self.field(b, GridField::GroupCount(d)),
            WorkItemQuery::EnqueuedLocalSize => self.field(b, GridField::EnqueuedLocalSize(d)),
            WorkItemQuery::LocalId => hardware(b, HardwareId::LocalId, d),
            WorkItemQuery::GlobalId => {
                let item = item_in_slice(b, d);
                self.counted_from(b, GridField::FirstItem(d), item)
            }
            WorkItemQuery::GroupId => {
                let group = hardware(b, HardwareId::GroupId, d);
                self.counted_from(b, GridField::FirstGroup(d), group)
            }
            WorkItemQuery::LocalSize if self.kernel.masks_extra_items => {
                let (items, before) = (self.field(b, GridField::SliceItems(d)), group_start(b, d));
                let remaining = b.binary(BinaryOp::Subtract, items, before);
                let size = hardware(b, HardwareId::LocalSize, d);
                b.intrinsic(Intrinsic::Min, &[size, remaining])
            }
            WorkItemQuery::LocalSize => hardware(b, HardwareId::LocalSize, d),
        };
        b.convert(answer, self.size_type)
    }

    fn counted_from(&mut self, b: &mut FunctionBuilder, first: GridField, index: Value) -> Value {
        let (first, index) = (self.field(b, first), b.convert(index, self.size_type));
        b.binary(BinaryOp::Add, first, index)
    }

    /// Reads a hidden parameter, which its first use adds.
    fn field(&mut self, builder: &mut FunctionBuilder, field: GridField) -> Value {
        let (role, scalar) = (ParameterRole::Grid(field), field.scalar(self.size_type));
        let parameters = &mut self.kernel.parameters;
        let index = parameters.iter().position(|p| p.role == role).unwrap_or_else(|| {
            let type_name = scalar.name().to_owned();
            parameters.push(KernelParameter { type_name, read_only: true, role });
            let parameter = Parameter { name: name(field), ty: scalar.id(), restrict: false };
            builder.function.parameters.push(parameter);
            parameters.len() - 1
        });
        builder.emit(Op::Parameter(index as u32), scalar.id())
    }
}

fn name(field: GridField) -> String {
    let (stem, dimension) = match field {
        GridField::Dimensions => return "dimensions".to_owned(),
        GridField::HasExtraItems => return "has_extra_items".to_owned(),
        GridField::GlobalSize(d) => ("global_size", d),
        GridField::GlobalOffset(d) => ("global_offset", d),
        GridField::GroupCount(d) => ("group_count", d),
        GridField::EnqueuedLocalSize(d) => ("enqueued_local_size", d),
        GridField::FirstItem(d) => ("first_item", d),
        GridField::FirstGroup(d) => ("first_group", d),
        GridField::SliceItems(d) => ("slice_items", d),
    };
    format!("{stem}_{}", ['x', 'y', 'z'][usize::from(dimension)])
}

fn hardware(builder: &mut FunctionBuilder, id: HardwareId, dimension: u8) -> Value {
    builder.emit(Op::Hardware(id, dimension), Scalar::U32.id())
}

fn group_start(builder: &mut FunctionBuilder, dimension: u8) -> Value {
    let group = hardware(builder, HardwareId::GroupId, dimension);
    let size = hardware(builder, HardwareId::LocalSize, dimension);
    builder.binary(BinaryOp::Multiply, group, size)
}

fn item_in_slice(builder: &mut FunctionBuilder, dimension: u8) -> Value {
    let start = group_start(builder, dimension);
    let local = hardware(builder, HardwareId::LocalId, dimension);
    builder.binary(BinaryOp::Add, start, local)
}
