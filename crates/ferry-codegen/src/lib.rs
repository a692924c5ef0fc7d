//! Internal to Ferry: emitters from the IR to each target.

#[cfg(feature = "cranelift")]
pub mod cranelift;
#[cfg(feature = "naga")]
pub mod naga;

pub mod c;
