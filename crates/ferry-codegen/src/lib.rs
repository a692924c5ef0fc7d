//! Internal to Ferry: emitters from the IR to each target.

#[cfg(feature = "cranelift")]
pub mod cranelift;

pub mod c;
