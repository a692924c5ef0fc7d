//! Ids, barriers, fences and sub-groups.

use ferry_ir::{
    Fence, Function, HardwareId, MemoryScope, Op, Reduction, Scalar, Shuffle, Statement,
    SubGroupOp, walk,
};
use naga::{Barrier, BuiltIn, Expression, GatherMode, SubgroupOperation};

use super::Api;
use super::code::Expr;
use super::emitter::{Emitted, Emitter};
use super::term::Term;

/// Such a kernel runs as one row of items, since only a row is cut into sub-groups in order.
pub(super) fn uses_sub_groups(function: &Function) -> bool {
    let mut found = false;
    walk(&function.body, &mut |statement| {
        found |= match statement {
            Statement::Let(value) => matches!(function.values[*value].op, Op::SubGroup(_)),
            _ => false,
        }
    });
    found
}

fn memory_flags(fence: Fence) -> Barrier {
    let mut flags = Barrier::empty();
    flags.set(Barrier::WORK_GROUP, fence.local);
    flags.set(Barrier::STORAGE, fence.global);
    flags
}

impl<'a> Emitter<'a> {
    fn built_in(&mut self, built_in: BuiltIn, name: &str, lanes: u32) -> Expr {
        let (code, binding) = (self.code, Some(naga::Binding::BuiltIn(built_in)));
        let declare = || code.argument(name, code.number_type(Scalar::U32, lanes), binding);
        *self.built_ins.entry(built_in).or_insert_with(declare)
    }

    fn scalar_built_in(&mut self, built_in: BuiltIn, name: &str) -> Term<'a> {
        self.code.term(self.built_in(built_in, name, 1), Scalar::U32)
    }

    fn id_along(&mut self, built_in: BuiltIn, name: &str, dimension: u8) -> Term<'a> {
        let vector = self.built_in(built_in, name, 3);
        self.code.term(self.code.member(vector, dimension.into()), Scalar::U32)
    }

    pub(super) fn hardware(&mut self, id: HardwareId, dimension: u8) -> Term<'a> {
        let (code, sizes) = (self.code, self.specialization.local_size);
        let size = sizes[usize::from(dimension)];
        match id {
            HardwareId::LocalSize => code.uint(size),
            HardwareId::GroupId => self.id_along(BuiltIn::WorkGroupId, "group_id", dimension),
            HardwareId::LocalId if size == 1 => code.uint(0),
            HardwareId::LocalId if self.is_flat && size != sizes.iter().product() => {
                let stride = sizes[..usize::from(dimension)].iter().product();
                self.id_along(BuiltIn::LocalInvocationId, "local_id", 0) / code.uint(stride)
                    % code.uint(size)
            }
            HardwareId::LocalId => {
                let dimension = if self.is_flat { 0 } else { dimension };
                self.id_along(BuiltIn::LocalInvocationId, "local_id", dimension)
            }
        }
    }

    pub(super) fn barrier(&self, fence: Fence) {
        let flags = memory_flags(fence);
        self.code.push(match (fence.scope, self.target.api) {
            // Without sub-groups, each item is one of its own.
            (MemoryScope::SubGroup, _) if !self.target.sub_groups => return,
            (MemoryScope::SubGroup, Api::Vulkan) => {
                naga::Statement::ControlBarrier(Barrier::SUB_GROUP | flags)
            }
            // Any further flag would make the whole work-group wait.
            (MemoryScope::SubGroup, Api::Metal) => {
                naga::Statement::ControlBarrier(Barrier::SUB_GROUP)
            }
            // A wave runs in step.
            (MemoryScope::SubGroup, Api::Dx12) => naga::Statement::MemoryBarrier(flags),
            _ if flags.is_empty() => naga::Statement::ControlBarrier(Barrier::WORK_GROUP),
            _ => naga::Statement::ControlBarrier(flags),
        });
    }

    /// `beside_barrier` says that every item of the work-group gets here together.
    pub(super) fn fence(&self, fence: Fence, beside_barrier: bool) -> Emitted {
        let flags = memory_flags(fence);
        if flags.is_empty() {
            return Ok(());
        }
        // naga writes a fence for Metal as a barrier, which some items alone must not reach.
        if self.target.api == Api::Metal && !beside_barrier {
            return self.refuse(
                "on Metal there is no memory fence apart from a barrier, so an atomic operation \
                 must be `memory_order_relaxed` too"
                    .to_owned(),
            );
        }
        self.code.push(naga::Statement::MemoryBarrier(flags));
        Ok(())
    }

    pub(super) fn sub_group(&mut self, op: SubGroupOp) -> Vec<Term<'a>> {
        let code = self.code;
        let result_of = |scalar| {
            let ty = code.number_type(scalar, 1);
            code.term(code.declare(Expression::SubgroupOperationResult { ty }), scalar)
        };
        vec![match op {
            SubGroupOp::MaxSize => self.scalar_built_in(BuiltIn::SubgroupSize, "sub_group_size"),
            SubGroupOp::Id => self.scalar_built_in(BuiltIn::SubgroupId, "sub_group_id"),
            SubGroupOp::Lane => self.lane(),
            SubGroupOp::Shuffle { mode, value, lane } => {
                let mode = self.gather_mode(mode, self.scalar(lane));
                let (argument, result) = (self.scalar(value).expr, result_of(Scalar::U32));
                code.push(naga::Statement::SubgroupGather { mode, argument, result: result.expr });
                result
            }
            SubGroupOp::Ballot(flag) => {
                let predicate = Some(self.scalar(flag).expr);
                let result = code.declare(Expression::SubgroupBallotResult);
                code.push(naga::Statement::SubgroupBallot { result, predicate });
                return code.lanes(result, Scalar::U32, 4);
            }
            SubGroupOp::Reduce(reduction, value) => {
                let value = self.scalar(value);
                let result = result_of(value.scalar);
                code.push(naga::Statement::SubgroupCollectiveOperation {
                    op: match reduction {
                        Reduction::Add => SubgroupOperation::Add,
                        Reduction::Min => SubgroupOperation::Min,
                        Reduction::Max => SubgroupOperation::Max,
                    },
                    collective_op: naga::CollectiveOperation::Reduce,
                    argument: value.expr,
                    result: result.expr,
                });
                result
            }
        }]
    }

    fn lane(&mut self) -> Term<'a> {
        self.scalar_built_in(BuiltIn::SubgroupInvocationId, "lane")
    }

    /// The relative forms need the same operand in every lane, which only a literal assures.
    fn gather_mode(&mut self, mode: Shuffle, operand: Term<'a>) -> GatherMode {
        match (mode, operand.known.is_some()) {
            (Shuffle::Index, _) => GatherMode::Shuffle(operand.expr),
            (Shuffle::Xor, true) => GatherMode::ShuffleXor(operand.expr),
            (Shuffle::Up, true) => GatherMode::ShuffleUp(operand.expr),
            (Shuffle::Down, true) => GatherMode::ShuffleDown(operand.expr),
            (Shuffle::Xor, false) => GatherMode::Shuffle((self.lane() ^ operand).expr),
            (Shuffle::Up, false) => GatherMode::Shuffle((self.lane() - operand).expr),
            (Shuffle::Down, false) => GatherMode::Shuffle((self.lane() + operand).expr),
        }
    }
}
