//! Sub-group functions. On a target without sub-groups, each work-item is one by itself.

use ferry_ir::{Literal, MemoryScope, Op, Reduction, Scalar, Shuffle, SubGroupOp, WorkItemQuery};

use super::emit::{Emitter, Lowered, Term};
use super::names::scope_of;
use super::work_group::{fence_of, item_count, local_linear_id, push_barrier};
use super::{convert, integer, vector};

/// Which lanes a collective function covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    All,
    /// Up to this one.
    Inclusive,
    /// Those below this one.
    Exclusive,
}

fn ask<'a>(e: &'a Emitter<'a>, op: SubGroupOp) -> Option<Term<'a>> {
    e.capabilities.sub_groups.then(|| e.op(Op::SubGroup(op), Scalar::U32))
}

pub fn max_size<'a>(e: &'a Emitter<'a>) -> Term<'a> {
    ask(e, SubGroupOp::MaxSize).unwrap_or_else(|| e.uint(1))
}

pub fn id<'a>(e: &'a Emitter<'a>) -> Term<'a> {
    ask(e, SubGroupOp::Id).unwrap_or_else(|| local_linear_id(e))
}

pub fn lane<'a>(e: &'a Emitter<'a>) -> Term<'a> {
    ask(e, SubGroupOp::Lane).unwrap_or_else(|| e.uint(0))
}

pub fn size<'a>(e: &'a Emitter<'a>) -> Term<'a> {
    let full = max_size(e);
    if !e.capabilities.sub_groups {
        return full;
    }
    full.min(item_count(e, WorkItemQuery::LocalSize) - id(e) * full)
}

pub fn count<'a>(e: &'a Emitter<'a>, local_size: WorkItemQuery) -> Term<'a> {
    let full = max_size(e);
    (item_count(e, local_size) + full - 1) / full
}

pub fn barrier<'a>(e: &'a Emitter<'a>, x: &[Term<'a>]) {
    let scope = x.get(1).map(|&scope| scope_of(scope));
    let wider = scope.filter(|&scope| scope != MemoryScope::SubGroup);
    let fence = || wider.into_iter().for_each(|s| e.fence(fence_of(x[0], s)));
    fence();
    if e.capabilities.sub_groups {
        push_barrier(e, fence_of(x[0], MemoryScope::SubGroup));
        fence();
    }
}

/// Of any scalar, moved as 32-bit words.
pub fn shuffle<'a>(mode: Shuffle, x: Term<'a>, lane: Term<'a>) -> Term<'a> {
    let e = x.emitter;
    if !e.capabilities.sub_groups {
        return x;
    }
    let moved = |word: Term<'a>| {
        let op = SubGroupOp::Shuffle { mode, value: word.value, lane: lane.value };
        e.op(Op::SubGroup(op), Scalar::U32)
    };
    let words: Vec<_> = convert::words(x).into_iter().map(moved).collect();
    let bits = match words[..] {
        [low, high] => low.to(Scalar::U64) | high.to(Scalar::U64) << 32,
        _ => words[0].to(x.scalar().integer(false)),
    };
    bits.reinterpret(x.scalar())
}

pub fn collective(extent: Extent, reduction: Reduction, x: Term<'_>) -> Lowered<Term<'_>> {
    let (e, scalar) = (x.emitter, x.scalar());
    if !e.capabilities.sub_groups {
        return Ok(if extent == Extent::Exclusive { identity(reduction, x) } else { x });
    }
    if extent == Extent::All && scalar.is_integer() && scalar.bits() <= 32 {
        let word = Scalar::U32.integer(scalar.is_signed());
        let op = SubGroupOp::Reduce(reduction, x.to(word).value);
        return Ok(e.op(Op::SubGroup(op), word).to(scalar));
    }
    let name = match reduction {
        Reduction::Add => "running_sum",
        Reduction::Min => "running_min",
        Reduction::Max => "running_max",
    };
    let inclusive = e.library(name, scalar, &[x])?;
    Ok(match extent {
        Extent::All => shuffle(Shuffle::Index, inclusive, size(e) - 1),
        Extent::Inclusive => inclusive,
        Extent::Exclusive => {
            lane(e).eq(0).pick(identity(reduction, x), shuffle(Shuffle::Up, inclusive, e.uint(1)))
        }
    })
}

fn identity(reduction: Reduction, x: Term<'_>) -> Term<'_> {
    let (least, greatest) = Literal::range(x.scalar());
    match (reduction, x.scalar().is_float()) {
        (Reduction::Add, _) => x.like(0),
        (Reduction::Min, true) => x.like(f64::INFINITY),
        (Reduction::Max, true) => x.like(f64::NEG_INFINITY),
        (Reduction::Min, false) => x.like(greatest),
        (Reduction::Max, false) => x.like(least),
    }
}

pub fn ballot(vote: Term<'_>) -> Term<'_> {
    let e = vote.emitter;
    if !e.capabilities.sub_groups {
        return e.compose([vote.to(Scalar::U32), e.uint(0), e.uint(0), e.uint(0)]);
    }
    let op = Op::SubGroup(SubGroupOp::Ballot(vote.value));
    e.build(|builder, types| builder.emit(op, types.number(Scalar::U32, 4)))
}

pub fn any(vote: Term<'_>) -> Term<'_> {
    vector::fold(ballot(vote), |a, b| a | b).ne(0)
}

pub fn bit<'a>(ballot: Term<'a>, lane: Term<'a>) -> Term<'a> {
    (vector::lane_at(&ballot.lanes(), lane >> 5) >> lane & 1).to(Scalar::I32)
}

/// The four words of a ballot of the lanes in `extent`.
fn lanes_in<'a>(e: &'a Emitter<'a>, extent: Extent) -> [Term<'a>; 4] {
    let end = match extent {
        Extent::All => size(e),
        Extent::Inclusive => lane(e) + 1,
        Extent::Exclusive => lane(e),
    };
    // Bounded by the full width, so that a target where that is constant drops the empty words.
    let (end, partial) = (end.min(max_size(e)), (e.uint(1) << end) - 1);
    [0, 32, 64, 96]
        .map(|first| end.ge(first + 32).pick(e.uint(u32::MAX), end.gt(first).pick(partial, 0)))
}

pub fn mask<'a>(e: &'a Emitter<'a>, within: Extent, without: Option<Extent>) -> Term<'a> {
    let words = lanes_in(e, within);
    match without.map(|extent| lanes_in(e, extent)) {
        Some(others) => e.compose(words.into_iter().zip(others).map(|(a, b)| a & !b)),
        None => e.compose(words),
    }
}

pub fn count_bits(extent: Extent, ballot: Term<'_>) -> Lowered<Term<'_>> {
    let e = ballot.emitter;
    let mut words = ballot.lanes().into_iter().zip(lanes_in(e, extent));
    words.try_fold(e.uint(0), |sum, (word, mask)| Ok(sum + integer::ones(word & mask)?))
}
