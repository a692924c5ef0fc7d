//! The host's memory, as the other end of a transfer.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};
use std::{fmt, slice};

use ferry_hal::HostMemory;

use crate::device::Device;
use crate::element::{Element, zeroed};
use crate::error::{Error, ErrorKind, Result};
use crate::process::ParentOwned;

/// Elements in the host's memory that one device can move at the full speed of its bus, with no
/// work for the processor. It dereferences to a slice, and [`Buffer::read`](crate::Buffer::read)
/// and [`write`](crate::Buffer::write) recognise any part of that.
///
/// Pinning is slow and takes memory from the operating system, so keep one and use it often. Back
/// ends other than CUDA, OpenCL and Vulkan give ordinary memory.
/// A forked child must not touch it.
pub struct Pinned<T: Element>(Memory<T>);

enum Memory<T> {
    Pinned { memory: ParentOwned<HostMemory>, len: usize },
    Ordinary(Vec<T>),
}

impl<T: Element> Pinned<T> {
    /// `len` elements whose bytes are all zero.
    pub fn zeros(device: &Device, len: usize) -> Result<Self> {
        let hal = &device.context()?.hal;
        let bytes = std::alloc::Layout::array::<T>(len).map_err(|_| no_room(len))?.size();
        let pinned = match (bytes > 0).then(|| hal.allocate_pinned(bytes)).flatten() {
            Some(Err(ferry_hal::Error::OutOfMemory)) => return Err(no_room(len)),
            pinned => pinned.transpose().map_err(Error::from_hal)?,
        };
        let Some(memory) = pinned else {
            let mut elements = with_room(len)?;
            elements.resize(len, zeroed());
            return Ok(Self(Memory::Ordinary(elements)));
        };
        if !memory.start().cast::<T>().is_aligned() {
            let (id, align) = (device.id(), align_of::<T>());
            return Err(Error::invalid(format!(
                "{id} cannot align pinned memory to {align} bytes"
            )));
        }
        // SAFETY: the memory is new, and has this many bytes.
        unsafe { memory.start().write_bytes(0, bytes) };
        Ok(Self(Memory::Pinned { memory: ParentOwned::new(memory), len }))
    }

    pub(crate) fn empty() -> Self {
        Self(Memory::Ordinary(Vec::new()))
    }

    /// A copy of `elements`.
    pub fn from_slice(device: &Device, elements: &[T]) -> Result<Self> {
        let mut pinned = Self::zeros(device, elements.len())?;
        pinned.copy_from_slice(elements);
        Ok(pinned)
    }
}

impl<T: Element> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.0 {
            // SAFETY: it owns this many aligned elements, and any bytes make a valid one.
            Memory::Pinned { memory, len } => unsafe {
                slice::from_raw_parts(memory.start().cast(), *len)
            },
            Memory::Ordinary(elements) => elements,
        }
    }
}

impl<T: Element> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            // SAFETY: as for `deref`, and it is borrowed exclusively.
            Memory::Pinned { memory, len } => unsafe {
                slice::from_raw_parts_mut(memory.start().cast(), *len)
            },
            Memory::Ordinary(elements) => elements,
        }
    }
}

impl<T: Element> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pinned({} of {})", self.len(), T::TYPE)
    }
}

/// An empty vector with room for `len` elements. Its pages are first touched by whatever fills it,
/// which for a large transfer is several threads.
pub(crate) fn with_room<T: Element>(len: usize) -> Result<Vec<T>> {
    let mut elements = Vec::new();
    elements.try_reserve_exact(len).map_err(|_| no_room(len))?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(blank_bytes(elements.spare_capacity_mut()));
    Ok(elements)
}

pub(crate) fn blank_bytes<T: Element>(elements: &mut [MaybeUninit<T>]) -> &mut [MaybeUninit<u8>] {
    // SAFETY: it is the same memory, and neither type asks anything of its contents.
    unsafe { slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) }
}

/// Faulting in small pages takes longer than the transfer that fills them.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(bytes: &mut [MaybeUninit<u8>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = bytes.as_ptr().align_offset(HUGE_PAGE).min(bytes.len());
    let pages = &mut bytes[skipped..];
    let length = pages.len() - pages.len() % HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range is the caller's own, and the advice changes none of its contents. A
        // kernel that refuses it gives small pages.
        unsafe { libc::madvise(pages.as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
    }
}

fn no_room(len: usize) -> Error {
    let message = format!("out of memory: the host has no room for {len} elements");
    Error::new(ErrorKind::OutOfMemory, message)
}
