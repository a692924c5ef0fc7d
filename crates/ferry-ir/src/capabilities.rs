//! What a target can do, as far as the front end must know.

use crate::intrinsic::Intrinsic;
use crate::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Capabilities {
    pub doubles: bool,
    /// 64-bit integers. Without them `size_t` has 32 bits.
    pub longs: bool,
    pub long_atomics: bool,
    /// Whether the target takes [`Op::SubGroup`](crate::Op::SubGroup). Where it does not, the
    /// front end makes each work-item a sub-group of its own.
    pub sub_groups: bool,
    /// Whether `float` arithmetic keeps subnormal numbers instead of flushing them to zero.
    pub float_subnormals: bool,
    pub intrinsics: IntrinsicSet,
}

impl Capabilities {
    /// A target that lacks nothing.
    pub fn full() -> Self {
        Self {
            doubles: true,
            longs: true,
            long_atomics: true,
            sub_groups: true,
            float_subnormals: true,
            intrinsics: IntrinsicSet::basic_and(|_, _| true),
        }
    }

    pub fn size_type(&self) -> Scalar {
        if self.longs { Scalar::U64 } else { Scalar::U32 }
    }
}

/// The intrinsics that a target implements within OpenCL's limits, for each scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntrinsicSet([u128; Scalar::ALL.len()]);

impl IntrinsicSet {
    /// The basic intrinsics, and those others for which `has` is true.
    pub fn basic_and(has: impl Fn(Intrinsic, Scalar) -> bool) -> Self {
        Self(Scalar::ALL.map(|scalar| {
            let present = Intrinsic::ALL.iter().filter(|&&intrinsic| {
                intrinsic.takes(scalar) && (intrinsic.is_basic() || has(intrinsic, scalar))
            });
            present.fold(0, |set, &intrinsic| set | 1 << intrinsic as u8)
        }))
    }

    pub fn contains(&self, intrinsic: Intrinsic, scalar: Scalar) -> bool {
        self.0[scalar as usize] >> intrinsic as u8 & 1 == 1
    }
}
