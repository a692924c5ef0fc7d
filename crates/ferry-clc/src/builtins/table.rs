//! Every built-in with a fixed name: its signature and how it is computed.

use std::f64::consts::PI;
use std::sync::LazyLock;

use ferry_ir::Scalar::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use ferry_ir::{AtomicOp, Intrinsic, Reduction, Shuffle, WorkItemQuery};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::emit::{Emitter, Lowered, Term};
use super::signature::Slot::{
    Condition, Doubled, Element, Event, Events, Fixed, Float, Generic, Input, Ints, IntsOutput,
    Opposite, Output, Picked, Picks, Shared, Size, Truth, Unsigned, Void,
};
use super::signature::{Domain, Signature, Slot};
use super::{atomic, float, geometric, integer, memory, sub_group, vector, work_group};

pub type Function = for<'a> fn(&'a Emitter<'a>, &[Term<'a>]) -> Lowered<Term<'a>>;

#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// Lane by lane: the target's own, or else the library's.
    Intrinsic(Intrinsic),
    /// Lane by lane: the library's function of this name.
    Library(&'static str),
    /// Lane by lane. A `Bool` becomes 1 in a scalar result and -1 in a vector.
    Lanes(for<'a> fn(&[Term<'a>]) -> Term<'a>),
    /// Lane by lane, for what may call the library.
    TryLanes(Function),
    /// On the arguments as they are.
    Whole(Function),
    /// With no result.
    Effect(for<'a> fn(&'a Emitter<'a>, &[Term<'a>])),
    WorkItem(WorkItemQuery),
    /// A relaxed read-modify-write. The operand is 1 where there is none.
    Atomic(AtomicOp),
    /// A read-modify-write with a memory order and scope.
    OrderedAtomic(AtomicOp),
    Shuffle(Shuffle),
    Collective(sub_group::Extent, Reduction),
}

#[derive(Debug)]
pub struct Builtin {
    pub signature: Signature,
    pub body: Body,
}

const EVERY_WIDTH: &[u8] = &[1, 2, 3, 4, 8, 16];

macro_rules! domains {
    ($($name:ident = [$($scalar:ident)*] $lanes:expr, $description:literal;)*) => {$(
        const $name: Domain =
            Domain { scalars: &[$($scalar),*], lanes: $lanes, description: $description };
    )*};
}

domains! {
    NONE = [I32] &[1], "scalars";
    FLOATS = [F32 F64] EVERY_WIDTH, "float or double, or a vector of them";
    SINGLES = [F32] EVERY_WIDTH, "float, or a vector of floats";
    INTEGERS = [I32 U32 I8 U8 I16 U16 I64 U64] EVERY_WIDTH, "integers, or vectors of them";
    SIGNED = [I32 I8 I16 I64] EVERY_WIDTH, "a signed integer, or a vector of them";
    WORDS = [I32 U32] EVERY_WIDTH, "int or uint, or vectors of them";
    NARROW = [I32 U32 I8 U8 I16 U16] EVERY_WIDTH, "integers of up to 32 bits, or vectors of them";
    NAN_CODES = [U32 U64] EVERY_WIDTH, "uint or ulong, or a vector of them";
    NUMBERS = [I32 U32 I8 U8 I16 U16 I64 U64 F32 F64] EVERY_WIDTH, "numbers, or vectors of them";
    SCALARS = [I32 U32 I8 U8 I16 U16 I64 U64 F32 F64] &[1], "a scalar number";
    SHUFFLED = [I32 U32 I8 U8 I16 U16 I64 U64 F32 F64] &[2, 4, 8, 16],
        "vectors of 2, 4, 8 or 16 lanes";
    POINTS = [F32 F64] &[1, 2, 3, 4], "float or double, with up to 4 lanes";
    SINGLE_POINTS = [F32] &[1, 2, 3, 4], "float, with up to 4 lanes";
    SPATIAL = [F32 F64] &[3, 4], "float3, float4, double3 or double4";
    COUNTERS = [I32 U32 I64 U64] &[1], "a pointer to int, uint, long or ulong";
    CELLS = [I32 U32 I64 U64 F32 F64] &[1], "a pointer to a 32- or 64-bit number";
}

const CELL: Slot = Slot::Atomic;
const INT: Slot = Fixed(I32, 1);
const UINT: Slot = Fixed(U32, 1);
const BALLOT: Slot = Fixed(U32, 4);

/// Rows are `DOMAIN (parameters; optional ones) -> result { "names" => body, ... }`.
macro_rules! table {
    ($($domain:ident ($($slot:expr),* $(; $optional:expr)?) -> $result:ident {
        $($names:literal => $body:expr,)*
    })*) => {
        &[$((
            Signature {
                domain: $domain,
                parameters: &[$($slot,)* $($optional)?],
                optional: <[Slot]>::len(&[$($optional)?]),
                result: $result,
            },
            &[$(($names, $body),)*],
        ),)*]
    };
}

type Group = (Signature, &'static [(&'static str, Body)]);

use Body::{Atomic, Collective, Effect, Lanes, Library, OrderedAtomic, TryLanes, Whole, WorkItem};
use sub_group::Extent::{All, Exclusive, Inclusive};

/// Beside these, each intrinsic of floats is a built-in of its own name.
static TABLE: &[Group] = table! {
    // Work-items and synchronisation
    NONE () -> UINT { "get_work_dim" => Whole(work_group::dimensions), }
    NONE (UINT) -> Size {
        "get_global_id" => WorkItem(WorkItemQuery::GlobalId),
        "get_global_size" => WorkItem(WorkItemQuery::GlobalSize),
        "get_global_offset" => WorkItem(WorkItemQuery::GlobalOffset),
        "get_local_id" => WorkItem(WorkItemQuery::LocalId),
        "get_local_size" => WorkItem(WorkItemQuery::LocalSize),
        "get_enqueued_local_size" => WorkItem(WorkItemQuery::EnqueuedLocalSize),
        "get_group_id" => WorkItem(WorkItemQuery::GroupId),
        "get_num_groups" => WorkItem(WorkItemQuery::GroupCount),
    }
    NONE () -> Size {
        "get_global_linear_id" => Whole(|e, _| Ok(work_group::global_linear_id(e))),
        "get_local_linear_id" =>
            Whole(|e, _| Ok(work_group::local_linear_id(e).to(e.capabilities.size_type()))),
    }
    NONE (UINT) -> Void {
        "barrier" => Effect(work_group::barrier),
        "mem_fence read_mem_fence write_mem_fence" => Effect(work_group::memory_fence),
    }
    NONE (UINT; INT) -> Void {
        "work_group_barrier" => Effect(work_group::barrier),
        "sub_group_barrier" => Effect(sub_group::barrier),
    }

    // Maths
    FLOATS (Generic) -> Generic {
        "acospi" => Library("acospi"),
        "asinpi" => Library("asinpi"),
        "atanpi" => Library("atanpi"),
        "logb" => Library("logb"),
        "tanpi" => Library("tanpi"),
    }
    FLOATS (Generic, Generic) -> Generic {
        "atan2pi" => Library("atan2pi"),
        "copysign" => Lanes(|x| float::copy_sign(x[0], x[1])),
        "fdim" => Library("fdim"),
        "fmax" => Body::Intrinsic(Intrinsic::Max),
        "fmin" => Body::Intrinsic(Intrinsic::Min),
        "maxmag" => Library("maxmag"),
        "minmag" => Library("minmag"),
        "nextafter" => Library("nextafter"),
        "powr" => Library("powr"),
    }
    FLOATS (Generic, Ints) -> Generic {
        "ldexp" => Library("ldexp"),
        "pown" => Library("pown"),
        "rootn" => Library("rootn"),
    }
    FLOATS (Generic) -> Ints { "ilogb" => Library("ilogb"), }
    NAN_CODES (Generic) -> Float { "nan" => Lanes(|x| float::quiet_nan(x[0])), }
    FLOATS (Generic, Output) -> Generic {
        "fract" => Library("fract"),
        "modf" => Library("modf"),
        "sincos" => Library("sincos"),
    }
    FLOATS (Generic, IntsOutput) -> Generic {
        "frexp" => Library("frexp"),
        "lgamma_r" => Library("lgamma_r"),
    }
    FLOATS (Generic, Generic, IntsOutput) -> Generic { "remquo" => Library("remquo"), }

    // Most native_ forms miss the half_ limits somewhere: near log(1), or for large angles.
    SINGLES (Generic) -> Generic {
        "half_cos" => Body::Intrinsic(Intrinsic::Cos),
        "half_exp" => Body::Intrinsic(Intrinsic::Exp),
        "half_exp2" => Body::Intrinsic(Intrinsic::Exp2),
        "half_exp10" => Body::Intrinsic(Intrinsic::Exp10),
        "half_log" => Body::Intrinsic(Intrinsic::Log),
        "half_log2" => Body::Intrinsic(Intrinsic::Log2),
        "half_log10" => Body::Intrinsic(Intrinsic::Log10),
        "half_recip" => Lanes(|x| x[0].like(1) / x[0]),
        "half_rsqrt" => Body::Intrinsic(Intrinsic::NativeRsqrt),
        "half_sin" => Body::Intrinsic(Intrinsic::Sin),
        "half_sqrt" => Body::Intrinsic(Intrinsic::NativeSqrt),
        "half_tan" => Body::Intrinsic(Intrinsic::Tan),
        "native_recip" => Lanes(|x| x[0].like(1).basic(Intrinsic::NativeDivide, x)),
    }
    SINGLES (Generic, Generic) -> Generic {
        "half_divide" => Lanes(|x| x[0] / x[1]),
        "half_powr" => Library("powr"),
    }

    // Common
    NUMBERS (Generic, Generic) -> Generic {
        "max" => Body::Intrinsic(Intrinsic::Max),
        "min" => Body::Intrinsic(Intrinsic::Min),
    }
    NUMBERS (Generic, Generic, Generic) -> Generic {
        "clamp" => Lanes(|x| x[0].max(x[1]).min(x[2])),
        "bitselect" => Lanes(vector::bit_select),
    }
    FLOATS (Generic) -> Generic {
        "__opaque" => Body::Intrinsic(Intrinsic::Opaque),
        "degrees" => Lanes(|x| x[0] * (180.0 / PI)),
        "radians" => Lanes(|x| x[0] * (PI / 180.0)),
        "sign" => Lanes(|x| float::sign(x[0])),
    }
    FLOATS (Generic, Generic) -> Generic {
        "step" => Lanes(|x| x[1].lt(x[0]).pick(x[0].like(0), 1)),
    }
    FLOATS (Generic, Generic, Generic) -> Generic {
        "mix" => Lanes(|x| (x[1] - x[0]).mad(x[2], x[0])),
        "smoothstep" => Lanes(float::smooth_step),
    }

    // Geometric
    SPATIAL (Generic, Generic) -> Generic { "cross" => Whole(geometric::cross), }
    POINTS (Generic, Generic) -> Element {
        "dot" => Whole(|_, x| Ok(geometric::dot(&x[0].spread(), &x[1].spread()))),
        "distance" => Whole(geometric::length),
    }
    POINTS (Generic) -> Element { "length" => Whole(geometric::length), }
    POINTS (Generic) -> Generic { "normalize" => Whole(geometric::normalize), }
    SINGLE_POINTS (Generic, Generic) -> Element {
        "fast_distance" => Whole(geometric::fast_length),
    }
    SINGLE_POINTS (Generic) -> Element { "fast_length" => Whole(geometric::fast_length), }
    SINGLE_POINTS (Generic) -> Generic { "fast_normalize" => Whole(geometric::fast_normalize), }

    // Integer
    INTEGERS (Generic) -> Unsigned { "abs" => Lanes(|x| integer::magnitude(x[0])), }
    INTEGERS (Generic, Generic) -> Unsigned { "abs_diff" => Lanes(integer::distance), }
    INTEGERS (Generic) -> Generic {
        "clz" => TryLanes(|_, x| integer::leading_zeros(x[0])),
        "ctz" => TryLanes(|_, x| integer::trailing_zeros(x[0])),
        "popcount" => TryLanes(|_, x| integer::ones(x[0])),
    }
    INTEGERS (Generic, Generic) -> Generic {
        "add_sat" => Lanes(integer::saturating_add),
        "sub_sat" => Lanes(integer::saturating_subtract),
        "hadd" => Lanes(|x| (x[0] & x[1]) + ((x[0] ^ x[1]) >> 1)),
        "rhadd" => Lanes(|x| (x[0] | x[1]) - ((x[0] ^ x[1]) >> 1)),
        "mul_hi" => TryLanes(integer::high_product),
        "rotate" => Lanes(integer::rotate),
    }
    INTEGERS (Generic, Generic, Generic) -> Generic {
        "mad_hi" =>
            TryLanes(|e, x| Ok(integer::wrapping_add(integer::high_product(e, &x[..2])?, x[2]))),
        "mad_sat" => Library("mad_sat"),
    }
    NARROW (Generic, Unsigned) -> Doubled { "upsample" => Lanes(integer::upsample), }
    WORDS (Generic, Generic) -> Generic { "mul24" => Lanes(integer::wrapping_product), }
    WORDS (Generic, Generic, Generic) -> Generic {
        "mad24" => Lanes(|x| integer::wrapping_add(integer::wrapping_product(x), x[2])),
    }

    // Relational
    FLOATS (Generic, Generic) -> Truth {
        "isequal" => Lanes(|x| x[0].eq(x[1])),
        "isnotequal" => Lanes(|x| x[0].ne(x[1])),
        "isgreater" => Lanes(|x| x[0].gt(x[1])),
        "isgreaterequal" => Lanes(|x| x[0].ge(x[1])),
        "isless" => Lanes(|x| x[0].lt(x[1])),
        "islessequal" => Lanes(|x| x[0].le(x[1])),
        "islessgreater" => Lanes(|x| x[0].ne(x[1]) & !float::unordered(x)),
        "isordered" => Lanes(|x| !float::unordered(x)),
        "isunordered" => Lanes(float::unordered),
    }
    FLOATS (Generic) -> Truth {
        "isfinite" => Lanes(|x| float::is_finite(x[0])),
        "isinf" => Lanes(|x| float::is_infinite(x[0])),
        "isnan" => Lanes(|x| float::is_nan(x[0])),
        "isnormal" => Lanes(|x| float::is_normal(x[0])),
        "signbit" => Lanes(|x| x[0].top_bit_is_set()),
    }
    SIGNED (Generic) -> INT {
        "any" => Whole(|_, x| Ok(vector::fold(x[0], |a, b| a | b).top_bit_is_set().to(I32))),
        "all" => Whole(|_, x| Ok(vector::fold(x[0], |a, b| a & b).top_bit_is_set().to(I32))),
    }
    NUMBERS (Generic, Generic, Condition) -> Generic { "select" => Lanes(vector::select), }
    SHUFFLED (Generic, Picks) -> Picked { "shuffle" => Whole(vector::shuffle), }
    SHUFFLED (Generic, Generic, Picks) -> Picked { "shuffle2" => Whole(vector::shuffle), }

    // Copies. They are done at once, so waiting for them is a barrier.
    NUMBERS (Shared, Opposite, Size, Event) -> Event {
        "async_work_group_copy" => Whole(memory::copy),
    }
    NUMBERS (Shared, Opposite, Size, Size, Event) -> Event {
        "async_work_group_strided_copy" => Whole(memory::copy),
    }
    NONE (INT, Events) -> Void { "wait_group_events" => Effect(work_group::full_barrier), }
    NUMBERS (Input, Size) -> Void { "prefetch" => Effect(memory::prefetch), }

    // OpenCL 1.2's atomics
    COUNTERS (CELL) -> Generic {
        "atomic_inc atom_inc" => Atomic(AtomicOp::Add),
        "atomic_dec atom_dec" => Atomic(AtomicOp::Subtract),
    }
    COUNTERS (CELL, Generic) -> Generic {
        "atomic_add atom_add" => Atomic(AtomicOp::Add),
        "atomic_sub atom_sub" => Atomic(AtomicOp::Subtract),
        "atomic_min atom_min" => Atomic(AtomicOp::Min),
        "atomic_max atom_max" => Atomic(AtomicOp::Max),
        "atomic_and atom_and" => Atomic(AtomicOp::And),
        "atomic_or atom_or" => Atomic(AtomicOp::Or),
        "atomic_xor atom_xor" => Atomic(AtomicOp::Xor),
    }
    CELLS (CELL, Generic) -> Generic { "atomic_xchg atom_xchg" => Atomic(AtomicOp::Exchange), }
    COUNTERS (CELL, Generic, Generic) -> Generic {
        "atomic_cmpxchg atom_cmpxchg" => Whole(|_, x| Ok(atomic::swap_if(x[0], x[1], x[2]))),
    }

    // OpenCL 2.0's atomics
    NONE (UINT, INT, INT) -> Void { "atomic_work_item_fence" => Effect(atomic::work_item_fence), }
    CELLS (CELL) -> Generic { "atomic_load" => Whole(atomic::load), }
    CELLS (CELL, INT; INT) -> Generic { "atomic_load_explicit" => Whole(atomic::load), }
    CELLS (CELL, Generic) -> Void {
        "atomic_init" => Effect(|_, x| x[0].store(x[1])),
        "atomic_store" => Effect(atomic::store),
    }
    CELLS (CELL, Generic, INT; INT) -> Void { "atomic_store_explicit" => Effect(atomic::store), }
    CELLS (CELL, Generic) -> Generic { "atomic_exchange" => OrderedAtomic(AtomicOp::Exchange), }
    CELLS (CELL, Generic, INT; INT) -> Generic {
        "atomic_exchange_explicit" => OrderedAtomic(AtomicOp::Exchange),
    }
    CELLS (CELL, Output, Generic) -> INT {
        "atomic_compare_exchange_strong atomic_compare_exchange_weak" =>
            Whole(atomic::compare_exchange),
    }
    CELLS (CELL, Output, Generic, INT, INT; INT) -> INT {
        "atomic_compare_exchange_strong_explicit atomic_compare_exchange_weak_explicit" =>
            Whole(atomic::compare_exchange),
    }
    COUNTERS (CELL, Generic) -> Generic {
        "atomic_fetch_add" => OrderedAtomic(AtomicOp::Add),
        "atomic_fetch_sub" => OrderedAtomic(AtomicOp::Subtract),
        "atomic_fetch_min" => OrderedAtomic(AtomicOp::Min),
        "atomic_fetch_max" => OrderedAtomic(AtomicOp::Max),
        "atomic_fetch_and" => OrderedAtomic(AtomicOp::And),
        "atomic_fetch_or" => OrderedAtomic(AtomicOp::Or),
        "atomic_fetch_xor" => OrderedAtomic(AtomicOp::Xor),
    }
    COUNTERS (CELL, Generic, INT; INT) -> Generic {
        "atomic_fetch_add_explicit" => OrderedAtomic(AtomicOp::Add),
        "atomic_fetch_sub_explicit" => OrderedAtomic(AtomicOp::Subtract),
        "atomic_fetch_min_explicit" => OrderedAtomic(AtomicOp::Min),
        "atomic_fetch_max_explicit" => OrderedAtomic(AtomicOp::Max),
        "atomic_fetch_and_explicit" => OrderedAtomic(AtomicOp::And),
        "atomic_fetch_or_explicit" => OrderedAtomic(AtomicOp::Or),
        "atomic_fetch_xor_explicit" => OrderedAtomic(AtomicOp::Xor),
    }

    // Sub-groups
    NONE () -> UINT {
        "get_sub_group_size" => Whole(|e, _| Ok(sub_group::size(e))),
        "get_max_sub_group_size" => Whole(|e, _| Ok(sub_group::max_size(e))),
        "get_num_sub_groups" => Whole(|e, _| Ok(sub_group::count(e, WorkItemQuery::LocalSize))),
        "get_enqueued_num_sub_groups" =>
            Whole(|e, _| Ok(sub_group::count(e, WorkItemQuery::EnqueuedLocalSize))),
        "get_sub_group_id" => Whole(|e, _| Ok(sub_group::id(e))),
        "get_sub_group_local_id" => Whole(|e, _| Ok(sub_group::lane(e))),
    }
    NONE (INT) -> INT {
        "sub_group_any" => Lanes(|x| sub_group::any(x[0].ne(0))),
        "sub_group_all" => Lanes(|x| !sub_group::any(x[0].eq(0))),
    }
    NUMBERS (Generic, UINT) -> Generic {
        "sub_group_broadcast sub_group_non_uniform_broadcast sub_group_shuffle" =>
            Body::Shuffle(Shuffle::Index),
        "sub_group_shuffle_xor" => Body::Shuffle(Shuffle::Xor),
        "sub_group_shuffle_up" => Body::Shuffle(Shuffle::Up),
        "sub_group_shuffle_down" => Body::Shuffle(Shuffle::Down),
    }
    SCALARS (Generic) -> Generic {
        "sub_group_broadcast_first" =>
            Whole(|e, x| Ok(sub_group::shuffle(Shuffle::Index, x[0], e.uint(0)))),
        "sub_group_reduce_add" => Collective(All, Reduction::Add),
        "sub_group_reduce_min" => Collective(All, Reduction::Min),
        "sub_group_reduce_max" => Collective(All, Reduction::Max),
        "sub_group_scan_inclusive_add" => Collective(Inclusive, Reduction::Add),
        "sub_group_scan_inclusive_min" => Collective(Inclusive, Reduction::Min),
        "sub_group_scan_inclusive_max" => Collective(Inclusive, Reduction::Max),
        "sub_group_scan_exclusive_add" => Collective(Exclusive, Reduction::Add),
        "sub_group_scan_exclusive_min" => Collective(Exclusive, Reduction::Min),
        "sub_group_scan_exclusive_max" => Collective(Exclusive, Reduction::Max),
    }
    NONE (INT) -> BALLOT { "sub_group_ballot" => Whole(|_, x| Ok(sub_group::ballot(x[0].ne(0)))), }
    NONE (BALLOT) -> INT {
        "sub_group_inverse_ballot" => Whole(|e, x| Ok(sub_group::bit(x[0], sub_group::lane(e)))),
    }
    NONE (BALLOT, UINT) -> INT {
        "sub_group_ballot_bit_extract" => Whole(|_, x| Ok(sub_group::bit(x[0], x[1]))),
    }
    NONE (BALLOT) -> UINT {
        "sub_group_ballot_bit_count" => Whole(|_, x| sub_group::count_bits(All, x[0])),
        "sub_group_ballot_inclusive_scan" => Whole(|_, x| sub_group::count_bits(Inclusive, x[0])),
        "sub_group_ballot_exclusive_scan" => Whole(|_, x| sub_group::count_bits(Exclusive, x[0])),
        "sub_group_ballot_find_lsb" => Whole(|e, x| e.library("lowest_lane", U32, x)),
        "sub_group_ballot_find_msb" => Whole(|e, x| e.library("highest_lane", U32, x)),
    }
    NONE () -> BALLOT {
        "get_sub_group_eq_mask" => Whole(|e, _| Ok(sub_group::mask(e, Inclusive, Some(Exclusive)))),
        "get_sub_group_ge_mask" => Whole(|e, _| Ok(sub_group::mask(e, All, Some(Exclusive)))),
        "get_sub_group_gt_mask" => Whole(|e, _| Ok(sub_group::mask(e, All, Some(Inclusive)))),
        "get_sub_group_le_mask" => Whole(|e, _| Ok(sub_group::mask(e, Inclusive, None))),
        "get_sub_group_lt_mask" => Whole(|e, _| Ok(sub_group::mask(e, Exclusive, None))),
    }
};

pub static BUILTINS: LazyLock<FxHashMap<&str, Builtin>> = LazyLock::new(|| {
    let mut builtins = FxHashMap::with_capacity_and_hasher(400, FxBuildHasher);
    for &intrinsic in Intrinsic::ALL {
        if intrinsic.takes(F32) && !intrinsic.takes(I32) && intrinsic != Intrinsic::Opaque {
            let domain = if intrinsic.takes(F64) { FLOATS } else { SINGLES };
            let parameters = &[Generic; 3][..intrinsic.arity()];
            let signature = Signature { domain, parameters, optional: 0, result: Generic };
            let body = Body::Intrinsic(intrinsic);
            builtins.insert(intrinsic.name(), Builtin { signature, body });
        }
    }
    for &(signature, rows) in TABLE {
        for &(names, body) in rows {
            builtins.extend(names.split(' ').map(|name| (name, Builtin { signature, body })));
        }
    }
    builtins
});
