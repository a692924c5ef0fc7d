//! The host's own memory: pinned blocks of it, and copies within it.

use std::mem::MaybeUninit;

use super::{Blank, PIECE_BYTES, SMALL_BYTES, piece_bytes, share};
use crate::Handle;

/// Memory of the host's, with any contents, that a device can reach without the processor.
pub struct HostMemory {
    start: *mut u8,
    /// Dropping it frees the memory.
    _owner: Handle,
}

// SAFETY: the owner can go to any thread, and every access is an unsafe one that answers for itself.
unsafe impl Send for HostMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub(crate) fn new(start: *mut u8, owner: Handle) -> Self {
        Self { start, _owner: owner }
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }
}

/// From this size on, a transfer's destination would not stay in the cache anyway.
pub(super) const STREAMED_BYTES: usize = 64 << 20;

/// How the pieces of one transfer are written to their destination.
#[derive(Clone, Copy)]
pub enum Stores {
    Cached,
    /// Spares reading each line before it is overwritten. The C library does so too, but it sees
    /// only one piece, and takes that to fit in the cache.
    Streamed,
}

impl Stores {
    pub fn for_total(bytes: usize) -> Self {
        if bytes >= STREAMED_BYTES { Self::Streamed } else { Self::Cached }
    }

    pub fn copy(self, from: &[u8], to: &mut Blank) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Streamed => stream(from, to),
            _ => _ = to.write_copy_of_slice(from),
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn stream(from: &[u8], to: &mut Blank) {
    use std::arch::x86_64::{
        __m128i, _MM_HINT_T1, _mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128,
    };
    const LINE: usize = 64;
    /// The processor's own prefetching stops at the end of each page.
    const AHEAD: usize = 4096;

    assert_eq!(from.len(), to.len());
    let start = to.as_ptr().align_offset(LINE).min(to.len());
    let end = to.len() - (to.len() - start) % LINE;
    to[..start].write_copy_of_slice(&from[..start]);
    to[end..].write_copy_of_slice(&from[end..]);
    // SAFETY: every x86-64 has SSE2, both slices hold each line, and the target's are aligned. A
    // prefetch may name any address. The fence comes before anything else can touch the lines.
    unsafe {
        for line in (start..end).step_by(LINE) {
            let source = from.as_ptr().add(line).cast::<__m128i>();
            let target = to.as_mut_ptr().add(line).cast::<__m128i>();
            _mm_prefetch::<_MM_HINT_T1>(source.wrapping_byte_add(AHEAD).cast());
            for lane in 0..LINE / size_of::<__m128i>() {
                _mm_stream_si128(target.add(lane), _mm_loadu_si128(source.add(lane)));
            }
        }
        _mm_sfence();
    }
}

/// Copies on several threads, where that is faster.
pub fn copy(from: &[u8], to: &mut Blank) {
    if from.len() <= SMALL_BYTES {
        return Stores::Cached.copy(from, to);
    }
    let (piece, stores) = (piece_bytes(from.len()), Stores::for_total(from.len()));
    for_each(from.chunks(piece).zip(to.chunks_mut(piece)), |(from, to)| stores.copy(from, to));
}

pub fn zero(bytes: &mut Blank) {
    for_each(bytes.chunks_mut(PIECE_BYTES), |piece| piece.fill(MaybeUninit::new(0)));
}

fn for_each<P>(pieces: impl ExactSizeIterator<Item = P> + Send, each: impl Fn(P) + Sync) {
    let outcome = share(pieces, |dealt| {
        dealt.for_each(&each);
        Ok(())
    });
    outcome.expect("no piece can fail");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streamed_stores_copy_exactly_their_range_at_every_alignment() {
        let from: Vec<u8> = (1..=200).collect();
        for (start, len) in (0..64).flat_map(|start| (0..=200).map(move |len| (start, len))) {
            let (mut to, mut expected) = ([MaybeUninit::new(0); 300], [0; 300]);
            Stores::Streamed.copy(&from[..len], &mut to[start..][..len]);
            expected[start..][..len].copy_from_slice(&from[..len]);
            // SAFETY: it started as zeros.
            assert_eq!(unsafe { to.assume_init_ref() }, expected);
        }
    }
}
