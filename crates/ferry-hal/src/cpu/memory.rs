//! Buffers on the heap, within what the machine has.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ferry_codegen::cranelift::AlignedBytes;

use crate::transfer::Blank;

/// As on a GPU, and more than any built-in type needs.
const ALIGN: u64 = 256;

/// The bytes not yet given out. An operating system that overcommits would grant more than it
/// has, and end the process when they were written.
pub(super) struct Budget(AtomicU64);

impl Budget {
    pub fn new(bytes: u64) -> Arc<Self> {
        Arc::new(Self(AtomicU64::new(bytes)))
    }
}

pub(super) enum Memory {
    Own { bytes: AlignedBytes, budget: Arc<Budget> },
    Foreign { address: u64, size: u64, _owner: Box<dyn Any + Send + Sync> },
}

impl Memory {
    pub fn new(budget: &Arc<Budget>, size: u64) -> Option<Self> {
        let take = |left: u64| left.checked_sub(size);
        budget.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).ok()?;
        let bytes = AlignedBytes::new(size, ALIGN);
        if bytes.is_none() {
            budget.0.fetch_add(size, Ordering::Relaxed);
        }
        Some(Self::Own { bytes: bytes?, budget: Arc::clone(budget) })
    }

    pub fn range(&self, offset: u64, length: u64) -> *mut u8 {
        match self {
            Self::Own { bytes, .. } => bytes.range(offset, length),
            Self::Foreign { address, size, .. } => {
                assert!(offset.saturating_add(length) <= *size, "a range lies outside its memory");
                std::ptr::with_exposed_provenance_mut((address + offset) as usize)
            }
        }
    }

    /// # Safety
    /// Nothing writes the range while it is borrowed.
    pub unsafe fn bytes(&self, offset: u64, length: u64) -> &[u8] {
        // SAFETY: `range` has checked the bounds, and the caller vouches for the rest.
        unsafe { std::slice::from_raw_parts(self.range(offset, length), length as usize) }
    }

    /// # Safety
    /// Nothing else uses the range while it is borrowed.
    #[expect(clippy::mut_from_ref, reason = "the runtime orders the users of a memory")]
    pub unsafe fn blank(&self, offset: u64, length: u64) -> &mut Blank {
        // SAFETY: as for `bytes`.
        unsafe {
            std::slice::from_raw_parts_mut(self.range(offset, length).cast(), length as usize)
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Self::Own { bytes, budget } = self {
            budget.0.fetch_add(bytes.size(), Ordering::Relaxed);
        }
    }
}
