//! The commands that move a buffer's elements: from and to the host, and between buffers.

use std::fmt;
use std::ops::{Range, RangeBounds};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use crate::buffer::Buffer;
use crate::element::{Element, as_bytes, as_bytes_mut};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::host::{self, Pinned};
use crate::memory::{Access, Block};
use crate::pool::Reuse;
use crate::queue::Queue;
use crate::work::{Transfer, Work};
use crate::{lock, process};

/// What a copy between devices holds on the host at a time.
const RELAY_BYTES: u64 = 64 << 20;

/// Elements on their way from a device. It is also a [`Future`] of them.
pub struct Download<T> {
    event: Event,
    elements: Arc<Mutex<Vec<T>>>,
}

/// A transfer that has [`Pinned`] memory in its keeping, and gives it back whatever happens.
#[must_use = "it holds the memory, and any error"]
pub struct PinnedTransfer<T: Element> {
    event: Result<Event>,
    elements: Arc<Mutex<Pinned<T>>>,
}

/// A part of a transfer between the host and a block, which is that command's to use.
struct Part<'a> {
    hal: &'a dyn ferry_hal::Device,
    block: &'a Block,
    offset: u64,
    /// In the bytes of the host's side.
    bytes: Range<usize>,
}

impl Part<'_> {
    fn write(self, all: &[u8]) -> Result<()> {
        // SAFETY: the timeline runs an upload after every other user of the claimed block.
        unsafe { self.block.write(self.hal, self.offset, &all[self.bytes]) }
    }

    fn read(self, all: &mut ferry_hal::Blank) -> Result<()> {
        // SAFETY: the timeline runs a download after every writer of the claimed block.
        unsafe { self.block.read(self.hal, self.offset, &mut all[self.bytes]) }
    }
}

impl Queue {
    /// Copies `elements` into a buffer from index `start` on.
    pub fn upload<T: Element>(
        &self,
        buffer: &Buffer<T>,
        start: usize,
        elements: Vec<T>,
    ) -> Result<Event> {
        let range = self.byte_range(buffer, start, elements.len())?;
        self.transfer(Transfer::Upload, buffer, range, move |part| part.write(as_bytes(&elements)))
    }

    /// Copies a range of a buffer to the host.
    pub fn download<T: Element>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Download<T>> {
        let (start, count) = buffer.span(&range)?;
        let range = self.byte_range(buffer, start, count)?;
        let (mut arriving, elements) = (Vec::new(), Arc::new(Mutex::new(Vec::new())));
        let arrived = elements.clone();
        let event = self.transfer(Transfer::Download, buffer, range, move |part| {
            if part.bytes.start == 0 {
                arriving = host::with_room(count)?;
            }
            let all = host::blank_bytes(&mut arriving.spare_capacity_mut()[..count]);
            let is_last = part.bytes.end == all.len();
            part.read(all)?;
            if is_last {
                // SAFETY: parts come in order until one fails, and any bytes make a valid element.
                unsafe { arriving.set_len(count) };
                *lock(&arrived) = std::mem::take(&mut arriving);
            }
            Ok(())
        })?;
        Ok(Download { event, elements })
    }

    /// Fills a range of a buffer with the first of `elements`.
    pub fn upload_pinned<T: Element>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
        elements: Pinned<T>,
    ) -> PinnedTransfer<T> {
        let write = |part: Part<'_>, elements: &mut [T]| part.write(as_bytes(elements));
        self.transfer_pinned(Transfer::Upload, buffer, range, elements, write)
    }

    /// Copies a range of a buffer over the first of `elements`.
    pub fn download_pinned<T: Element>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
        elements: Pinned<T>,
    ) -> PinnedTransfer<T> {
        // SAFETY: a read writes only initialised bytes.
        let read =
            |part: Part<'_>, elements: &mut [T]| part.read(unsafe { as_bytes_mut(elements) });
        self.transfer_pinned(Transfer::Download, buffer, range, elements, read)
    }

    /// Copies a range of a buffer on any device to index `start` on of one on this queue's. If the
    /// two overlap, it is as if the range were copied aside first.
    pub fn copy<T: Element>(
        &self,
        from: &Buffer<T>,
        range: impl RangeBounds<usize>,
        to: &Buffer<T>,
        start: usize,
    ) -> Result<Event> {
        let (first, count) = from.span(&range)?;
        let source = from.byte_range(first, count)?;
        let target = self.byte_range(to, start, count)?;
        let (from_block, to_block) = (&from.storage().block, &to.storage().block);
        if count == 0 {
            return Ok(Event::done());
        }
        if Arc::ptr_eq(from_block, to_block) {
            return self.copy_within(to, source, target.start);
        }
        let claims = [(from_block, Access::Read), (to_block, to.storage().write_access(&target))];
        if from.device() != to.device() {
            return self.timeline.submit(&claims, self.relay(from, source, to, target.start)?);
        }
        let (from, to, bytes) = (from_block.clone(), to_block.clone(), source.end - source.start);
        let copy = move |stream: &dyn ferry_hal::Stream, part: Range<u64>| {
            let from = (&from.memory, source.start + part.start);
            let to = (&to.memory, target.start + part.start);
            // SAFETY: the timeline runs this after every conflicting user of the claimed blocks.
            unsafe { stream.copy(from, to, part.end - part.start) }.map_err(Error::from_hal)
        };
        let work = Work::transfer(self.device.context()?, Transfer::Copy, bytes, copy);
        self.timeline.submit(&claims, work)
    }

    /// Both steps are one command, so that no other thread's comes between them.
    fn copy_within<T: Element>(
        &self,
        buffer: &Buffer<T>,
        source: Range<u64>,
        target: u64,
    ) -> Result<Event> {
        buffer.storage().deferred.settle();
        let bytes = source.end - source.start;
        let aside =
            Buffer::<u8>::uninitialised(&self.device, bytes as usize, Reuse::By(&self.timeline))?;
        let (block, aside) = (&buffer.storage().block, &aside.storage().block);
        let claims = [(block, Access::Update), (aside, Access::Overwrite)];
        let (block, aside) = (block.clone(), aside.clone());
        // Parts go from the end that the range moves toward, so none overwrites what is yet to go.
        let is_upward = target > source.start;
        let work =
            Work::transfer(self.device.context()?, Transfer::Copy, bytes, move |stream, part| {
                let (memory, aside) = (&block.memory, (&aside.memory, 0));
                let (at, count) =
                    (if is_upward { bytes - part.end } else { part.start }, part.end - part.start);
                // SAFETY: the timeline runs this after every other user of the claimed blocks.
                let copy =
                    |from, to| unsafe { stream.copy(from, to, count) }.map_err(Error::from_hal);
                copy((memory, source.start + at), aside)
                    .and_then(|()| copy(aside, (memory, target + at)))
            });
        self.timeline.submit(&claims, work)
    }

    /// The work of a copy from another device, by way of the host.
    fn relay<T: Element>(
        &self,
        from: &Buffer<T>,
        source: Range<u64>,
        to: &Buffer<T>,
        target: u64,
    ) -> Result<Work> {
        let (there, here) = (Arc::clone(from.device().context()?), self.device.context()?);
        let (from, to, hal) =
            (from.storage().block.clone(), to.storage().block.clone(), here.hal.clone());
        let (bytes, mut room) = (source.end - source.start, Vec::<u8>::new());
        Ok(Work::transfer(here, Transfer::Relay, bytes, move |_, part| {
            there.require_not_lost()?;
            if part.start == 0 {
                room = host::with_room(bytes.min(RELAY_BYTES) as usize)?;
            }
            for done in part.clone().step_by(RELAY_BYTES as usize) {
                let piece =
                    &mut room.spare_capacity_mut()[..RELAY_BYTES.min(part.end - done) as usize];
                // SAFETY: the timeline runs this after every conflicting user of the claimed blocks,
                // and the read fills the piece.
                unsafe {
                    from.read(&*there.hal, source.start + done, piece)?;
                    to.write(&*hal, target + done, piece.assume_init_ref())?;
                }
            }
            Ok(())
        }))
    }

    fn transfer_pinned<T: Element>(
        &self,
        way: Transfer,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
        elements: Pinned<T>,
        each: fn(Part<'_>, &mut [T]) -> Result<()>,
    ) -> PinnedTransfer<T> {
        let (len, elements) = (elements.len(), Arc::new(Mutex::new(elements)));
        let lent = elements.clone();
        let event = buffer.span(&range).and_then(|(start, count)| {
            if count > len {
                let why = format!("{count} elements do not fit in pinned memory of {len}");
                return Err(Error::invalid(why));
            }
            self.transfer(way, buffer, self.byte_range(buffer, start, count)?, move |part| {
                // A wait that the device's loss has ended may have taken the memory back.
                lock(&lent).get_mut(..count).map_or(Ok(()), |elements| each(part, elements))
            })
        });
        PinnedTransfer { event, elements }
    }

    /// An upload or a download of these bytes of a buffer's storage, which `each` does in parts.
    fn transfer<T: Element>(
        &self,
        way: Transfer,
        buffer: &Buffer<T>,
        range: Range<u64>,
        mut each: impl FnMut(Part<'_>) -> Result<()> + Send + 'static,
    ) -> Result<Event> {
        let (context, storage) = (self.device.context()?, buffer.storage());
        let access =
            if way == Transfer::Upload { storage.write_access(&range) } else { Access::Read };
        // Commands hold blocks and not buffers, so that the pool can wait for one that is dropped.
        let (hal, block) = (context.hal.clone(), storage.block.clone());
        let work = Work::transfer(context, way, range.end - range.start, move |_, part| {
            let (offset, bytes) =
                (range.start + part.start, part.start as usize..part.end as usize);
            each(Part { hal: &*hal, block: &block, offset, bytes })
        });
        self.timeline.submit(&[(&storage.block, access)], work)
    }

    fn byte_range<T: Element>(
        &self,
        buffer: &Buffer<T>,
        start: usize,
        count: usize,
    ) -> Result<Range<u64>> {
        self.device.require_own(buffer.device(), format_args!("the buffer"))?;
        buffer.byte_range(start, count)
    }
}

impl<T: Element> PinnedTransfer<T> {
    /// Tells when the transfer has ended; or the error for which it was refused.
    pub fn event(&self) -> Result<&Event> {
        self.event.as_ref().map_err(Error::clone)
    }

    /// Waits for the transfer, and gives the memory back with the outcome. A download that has
    /// failed may have written any part of its range.
    pub fn wait(self) -> (Pinned<T>, Result<()>) {
        let outcome = self.event.and_then(|event| event.wait());
        // A forked child has neither the memory nor the thread that may hold the lock.
        if process::is_forked() {
            return (Pinned::empty(), outcome);
        }
        (std::mem::replace(&mut lock(&self.elements), Pinned::empty()), outcome)
    }
}

impl<T: Element> fmt::Debug for PinnedTransfer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PinnedTransfer").finish_non_exhaustive()
    }
}

impl<T> Download<T> {
    /// Tells when the elements have arrived.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Waits for the elements.
    pub fn wait(self) -> Result<Vec<T>> {
        self.event.wait()?;
        Ok(std::mem::take(&mut lock(&self.elements)))
    }
}

impl<T> Future for Download<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.event)
            .poll(context)
            .map_ok(|()| std::mem::take(&mut *lock(&self.elements)))
    }
}

impl<T> fmt::Debug for Download<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Download").finish_non_exhaustive()
    }
}
