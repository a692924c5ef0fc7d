//! Work-item functions, barriers and fences.

use ferry_ir::{Fence, MemoryScope, Op, Scalar, Statement, WorkItemQuery};

use super::emit::{Emitter, Lowered, Term};
use super::names::{GLOBAL_FENCE, LOCAL_FENCE, scope_of};

pub fn query(query: WorkItemQuery, dimension: Term<'_>) -> Term<'_> {
    let e = dimension.emitter;
    e.op(Op::WorkItem(query, dimension.value), e.capabilities.size_type())
}

pub fn dimensions<'a>(e: &'a Emitter<'a>, _: &[Term<'a>]) -> Lowered<Term<'a>> {
    Ok(query(WorkItemQuery::Dimensions, e.uint(0)).to(Scalar::U32))
}

pub fn global_linear_id<'a>(e: &'a Emitter<'a>) -> Term<'a> {
    let along = |what, dimension| query(what, e.uint(dimension));
    let id = |d| along(WorkItemQuery::GlobalId, d) - along(WorkItemQuery::GlobalOffset, d);
    let size = |d| along(WorkItemQuery::GlobalSize, d);
    (id(2) * size(1) + id(1)) * size(0) + id(0)
}

/// A `U32`.
pub fn local_linear_id<'a>(e: &'a Emitter<'a>) -> Term<'a> {
    let id = |d| query(WorkItemQuery::LocalId, e.uint(d)).to(Scalar::U32);
    let size = |d| query(WorkItemQuery::LocalSize, e.uint(d)).to(Scalar::U32);
    (id(2) * size(1) + id(1)) * size(0) + id(0)
}

/// The product of a local size's three dimensions, as a `U32`.
pub fn item_count<'a>(e: &'a Emitter<'a>, size: WorkItemQuery) -> Term<'a> {
    let size = |d| query(size, e.uint(d)).to(Scalar::U32);
    size(0) * size(1) * size(2)
}

/// Flags that are not constant count as both.
pub fn fence_of(flags: Term<'_>, scope: MemoryScope) -> Fence {
    let flags = flags.known().unwrap_or(LOCAL_FENCE | GLOBAL_FENCE);
    Fence { scope, local: flags & LOCAL_FENCE != 0, global: flags & GLOBAL_FENCE != 0 }
}

pub fn push_barrier(e: &Emitter<'_>, fence: Fence) {
    e.with(|builder, _| builder.push(Statement::Barrier(fence, builder.location)));
}

pub fn barrier<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) {
    if x.get(1).is_some_and(|&scope| scope_of(scope) == MemoryScope::Device) {
        let fence = fence_of(x[0], MemoryScope::Device);
        e.fence(fence);
        barrier(e, &x[..1]);
        e.fence(fence);
    } else {
        push_barrier(e, fence_of(x[0], MemoryScope::WorkGroup));
    }
}

pub fn full_barrier<'a>(e: &'a Emitter<'a>, _: &[Term<'a>]) {
    push_barrier(e, Fence { scope: MemoryScope::WorkGroup, local: true, global: true });
}

/// The specification promises only the work-group, but real kernels use a global `mem_fence` to
/// publish data to other groups.
pub fn memory_fence<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) {
    let fence = fence_of(x[0], MemoryScope::WorkGroup);
    let scope = if fence.global { MemoryScope::Device } else { fence.scope };
    if fence.global || fence.local {
        e.fence(Fence { scope, ..fence });
    }
}
