//! Typed memory on a device.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use ferry_hal::Blank;

use crate::deferred::DeferredReaders;
use crate::device::Device;
use crate::element::{Element, as_bytes, as_bytes_mut};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::host;
use crate::memory::{self, Access, Block};
use crate::pool::Reuse;
use crate::timeline::Timeline;
use crate::trace;
use crate::work::{Transfer, Work};

/// Elements in a device's memory. Clones share that memory, and commands keep it alive.
///
/// Commands and the methods here take effect on a buffer in the order in which they were given,
/// whichever queues and threads they came from.
pub struct Buffer<T: Element>(View, PhantomData<T>);

/// The part of some storage that a buffer stands for.
#[derive(Clone)]
pub(crate) struct View {
    pub storage: Arc<Storage>,
    pub offset: u64,
    pub bytes: u64,
}

/// A block on loan from the pool.
pub(crate) struct Storage {
    pub device: Device,
    pub block: Arc<Block>,
    pub bytes: u64,
    pub deferred: DeferredReaders,
}

impl<T: Element> Buffer<T> {
    /// A buffer with a copy of `elements`.
    pub fn from_slice(device: &Device, elements: &[T]) -> Result<Self> {
        let buffer = Self::uninitialised(device, elements.len(), Reuse::OnlyIdle)?;
        buffer.write(0, elements)?;
        Ok(buffer)
    }

    /// A buffer of `len` elements whose bytes are all zero.
    pub fn zeros(device: &Device, len: usize) -> Result<Self> {
        Self::zeroed_by(device.timeline_for_chores()?, device, len)
    }

    pub(crate) fn zeroed_by(timeline: &Arc<Timeline>, device: &Device, len: usize) -> Result<Self> {
        let buffer = Self::uninitialised(device, len, Reuse::By(timeline))?;
        let Storage { block, bytes, .. } = buffer.storage();
        let (zeroed, bytes) = (block.clone(), bytes.max(&1).next_multiple_of(16));
        let work =
            Work::transfer(device.context()?, Transfer::Zero, bytes, move |stream, range| {
                // SAFETY: the timeline runs this after every other user of the claimed block.
                unsafe { stream.zero(&zeroed.memory, range) }.map_err(Error::from_hal)
            });
        let work = Work { is_cancellable: false, ..work };
        timeline.submit(&[(block, Access::Overwrite)], work)?;
        Ok(buffer)
    }

    pub(crate) fn uninitialised(device: &Device, len: usize, reuse: Reuse<'_>) -> Result<Self> {
        const { assert!(size_of::<T>() > 0, "a buffer's elements must have a size") };
        let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
        let block = device.context()?.pool.take(device, bytes, reuse)?;
        Ok(Self::on_loan(device, block, bytes))
    }

    pub(crate) fn on_loan(device: &Device, block: Arc<Block>, bytes: u64) -> Self {
        let (device, deferred) = (device.clone(), DeferredReaders::default());
        let storage = Arc::new(Storage { device, block, bytes, deferred });
        Self(View { storage, offset: 0, bytes }, PhantomData)
    }

    /// A view of a range of its elements, which shares their memory and serves wherever a buffer
    /// does. Commands on views of one buffer are ordered as if each used all of it.
    ///
    /// A kernel is compiled once more when it is first given a view that does not start at 0.
    pub fn view(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let (first, count) = self.span(&range)?;
        let Range { start, end } = self.byte_range(first, count)?;
        let storage = self.0.storage.clone();
        Ok(Self(View { storage, offset: start, bytes: end - start }, PhantomData))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        (self.0.bytes / size_of::<T>() as u64) as usize
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.0.bytes == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.0.storage.device
    }

    /// Waits for the commands that write it, and gives all its elements.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let (len, mut elements) = (self.len(), host::with_room(self.len())?);
        let bytes = host::blank_bytes(&mut elements.spare_capacity_mut()[..len]);
        // SAFETY: `access_now` calls this once every writer has finished.
        let read = || unsafe { self.storage().read(self.0.offset, bytes) };
        self.storage().access_now(Access::Read, read)?;
        // SAFETY: the read has written them all, and any bytes make a valid element.
        unsafe { elements.set_len(len) };
        Ok(elements)
    }

    /// Waits for the commands that write it, and fills `elements` from index `start` on.
    pub fn read(&self, start: usize, elements: &mut [T]) -> Result<()> {
        let range = self.byte_range(start, elements.len())?;
        // SAFETY: `access_now` calls this once every writer has finished.
        let read = || unsafe { self.storage().read(range.start, as_bytes_mut(elements)) };
        self.storage().access_now(Access::Read, read)
    }

    /// Waits for the commands that use it, and copies `elements` to index `start` on.
    pub fn write(&self, start: usize, elements: &[T]) -> Result<()> {
        let range = self.byte_range(start, elements.len())?;
        let hal = &*self.device().context()?.hal;
        // SAFETY: `access_now` calls this once every other user has finished.
        let write = || unsafe { self.storage().block.write(hal, range.start, as_bytes(elements)) };
        self.storage().access_now(self.storage().write_access(&range), write)
    }

    pub(crate) fn reinterpret<U: Element>(&self) -> Buffer<U> {
        Buffer(self.0.clone(), PhantomData)
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.0.storage
    }

    pub(crate) fn as_view(&self) -> &View {
        &self.0
    }

    /// All the memory that it is a view of.
    pub(crate) fn whole(&self) -> Self {
        Self(View { offset: 0, bytes: self.storage().bytes, ..self.0.clone() }, PhantomData)
    }

    /// The start and the length of a range, which need not be inside the buffer.
    pub(crate) fn span(&self, range: &impl RangeBounds<usize>) -> Result<(usize, usize)> {
        let Range { start, end } = bounds(range, self.len());
        let fitting = |number| usize::try_from(number).unwrap_or(usize::MAX);
        match end.checked_sub(start) {
            Some(count) => Ok((fitting(start), fitting(count))),
            None => Err(Error::invalid(format!("the range {start}..{end} ends before it starts"))),
        }
    }

    /// Where these elements are in the storage.
    pub(crate) fn byte_range(&self, start: usize, count: usize) -> Result<Range<u64>> {
        let (len, size) = (self.len(), size_of::<T>() as u64);
        let place = |index| self.0.offset + index as u64 * size;
        match start.checked_add(count) {
            Some(end) if end <= len => Ok(place(start)..place(end)),
            _ => Err(Error::invalid(format!(
                "{count} elements from index {start} on do not fit in a buffer of {len}"
            ))),
        }
    }
}

/// A range of `len` elements, as numbers that are wide enough not to overflow.
pub fn bounds(range: &impl RangeBounds<usize>, len: usize) -> Range<u128> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    start..end
}

impl Storage {
    /// Readies it for a command that writes `range`, and gives that command's access.
    pub fn write_access(&self, range: &Range<u64>) -> Access {
        self.deferred.settle();
        if *range == (0..self.bytes) { Access::Overwrite } else { Access::Update }
    }

    /// Runs `transfer` on this thread, in its turn among the commands that use the block.
    pub fn access_now(&self, access: Access, transfer: impl FnOnce() -> Result<()>) -> Result<()> {
        let context = self.device.context()?;
        let event = Event::of_call();
        let _promise = event.status().promise();
        event.wait_for(&memory::claim(&[(&self.block, access)], &event))?;
        context.require_not_lost()?;
        self.block.sharers.wait()?;
        let name = if access == Access::Read { "read" } else { "write" };
        event.status().report().and_then(|()| trace::on_this_thread("transfer", name, transfer))
    }

    /// # Safety
    /// Nothing writes the block meanwhile, and the range is inside it.
    pub unsafe fn read(&self, offset: u64, data: &mut Blank) -> Result<()> {
        // SAFETY: the conditions are the same.
        unsafe { self.block.read(&*self.device.context()?.hal, offset, data) }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        match self.device.context() {
            // Its commands all ended before their calls returned.
            Ok(_) if self.block.is_foreign => {}
            Ok(context) => context.pool.give_back(&self.device, self.block.clone()),
            // In a forked child, the memory is the parent's to free.
            Err(_) => std::mem::forget(self.block.clone()),
        }
    }
}

impl<T: Element> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: Element> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} of {} on {})", self.len(), T::TYPE, self.device().id())
    }
}
