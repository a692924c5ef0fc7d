//! What the back ends share of moving bytes to and from the host.

mod helpers;
mod host;
mod staged;

use std::mem::MaybeUninit;

pub(crate) use helpers::{Spares, share};
pub use host::HostMemory;
pub(crate) use host::{Stores, copy, zero};
pub(crate) use staged::{Direction, Link, Move, Staged};

/// The chunks of all threads should fit in the cache that the cores share, where a device's writes
/// arrive. But a thread's two must not fit in its core's own cache, which halves the bus's speed.
pub(crate) const PIECE_BYTES: usize = 2 << 20;

/// Up to this size, a transfer is over before a second thread could help.
pub(crate) const SMALL_BYTES: usize = PIECE_BYTES;

/// Bytes that are yet to be written.
pub type Blank = [MaybeUninit<u8>];

/// Cuts a transfer into enough pieces for every thread, where it is large enough for that.
pub(crate) fn piece_bytes(bytes: usize) -> usize {
    (bytes / 16).next_power_of_two().clamp(512 << 10, PIECE_BYTES)
}
