//! Heap memory with a chosen alignment.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// Uninitialised bytes, reached only through a raw pointer.
pub struct AlignedBytes {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its allocation, and every access is an unsafe one that answers for itself.
unsafe impl Send for AlignedBytes {}
// SAFETY: as for `Send`.
unsafe impl Sync for AlignedBytes {}

impl AlignedBytes {
    /// `None` if the system has no room.
    pub fn new(size: u64, align: u64) -> Option<Self> {
        let (size, align) = (usize::try_from(size).ok()?, usize::try_from(align).ok()?);
        let layout = Layout::from_size_align(size.max(1), align).ok()?;
        // SAFETY: the size is not zero.
        NonNull::new(unsafe { alloc::alloc(layout) }).map(|start| Self { start, layout })
    }

    /// The address `offset` bytes in, with room for `length` more.
    pub fn range(&self, offset: u64, length: u64) -> *mut u8 {
        assert!(offset.saturating_add(length) <= self.size(), "a range lies outside its memory");
        self.start.as_ptr().wrapping_add(offset as usize)
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub fn size(&self) -> u64 {
        self.layout.size() as u64
    }

    pub fn write(&mut self, offset: u64, bytes: &[u8]) {
        let to = self.range(offset, bytes.len() as u64);
        // SAFETY: the range is inside the allocation, which is borrowed exclusively.
        unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }
}

impl Drop for AlignedBytes {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}
