//! Transfers over a bus. A driver moves ordinary memory through a pinned buffer of its own, on one
//! thread, at a quarter of the bus's speed or less; here several threads each have two.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::{Blank, HostMemory, PIECE_BYTES, SMALL_BYTES, Spares, Stores, piece_bytes, share};
use crate::{Handle, Result, lock};

/// The device's engine does not break off a copy, so a small one waits for this many bytes at most.
const PINNED_PIECE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub enum Direction {
    ToDevice,
    ToHost,
}

/// One copy, as a driver is asked for it.
#[derive(Clone, Copy)]
pub struct Move<'a> {
    pub direction: Direction,
    pub memory: &'a Handle,
    pub offset: u64,
    pub host: *mut u8,
    pub bytes: usize,
}

/// A driver's calls for copying.
///
/// # Safety
/// For each unsafe method: both ranges stay valid, and free of other users, until the copy has ended.
pub trait Link: Sync {
    /// Runs copies in order, apart from all other work.
    type Channel: Send + Sync;
    type Pending;

    fn channel(&self) -> Result<Self::Channel>;
    fn pin(&self, bytes: usize) -> Result<HostMemory>;

    /// # Safety
    /// As the trait says.
    unsafe fn run(&self, channel: &Self::Channel, copy: Move<'_>) -> Result<()>;

    /// # Safety
    /// As the trait says. If this fails, the copy has ended.
    unsafe fn start(&self, channel: &Self::Channel, copy: Move<'_>) -> Result<Self::Pending>;

    fn wait(&self, pending: Self::Pending) -> Result<()>;
}

pub struct Staged<L: Link> {
    link: L,
    /// False where the device's memory is the host's, and staging would only add a copy.
    has_bus: bool,
    /// Only for small transfers, which so never wait in line behind a large one.
    small: L::Channel,
    channels: Spares<L::Channel>,
    chunks: Spares<HostMemory>,
    pinned: Arc<PinnedRanges>,
}

/// The start and the end of each block that `pin` has given out.
type PinnedRanges = Mutex<BTreeMap<usize, usize>>;

/// A pinned block, which leaves the list before it is freed.
struct Listed(HostMemory, Arc<PinnedRanges>);

impl Drop for Listed {
    fn drop(&mut self) {
        lock(&self.1).remove(&self.0.start().addr());
    }
}

impl<L: Link> Staged<L> {
    pub fn new(link: L, has_bus: bool) -> Result<Self> {
        let (small, (channels, chunks, pinned)) = (link.channel()?, Default::default());
        Ok(Self { link, has_bus, small, channels, chunks, pinned })
    }

    pub fn small_channel(&self) -> &L::Channel {
        &self.small
    }

    pub fn pin(&self, bytes: usize) -> Result<HostMemory> {
        let memory = self.link.pin(bytes)?;
        let start = memory.start();
        lock(&self.pinned).insert(start.addr(), start.addr() + bytes);
        Ok(HostMemory::new(start, Handle::new(Listed(memory, Arc::clone(&self.pinned)))))
    }

    /// # Safety
    /// As for [`Device::write`](crate::Device::write).
    pub unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()> {
        let (host, bytes) = (data.as_ptr().cast_mut(), data.len());
        let whole = Move { direction: Direction::ToDevice, memory, offset, host, bytes };
        let piece = piece_bytes(bytes);
        let stage = |channel: &L::Channel| {
            share(data.chunks(piece).enumerate(), |pieces| {
                let mut lane = Lane::new(self, channel);
                for (index, from) in pieces {
                    let chunk = lane.free_chunk()?.cast();
                    // SAFETY: a piece fits in a chunk, and no copy is using this one.
                    let to = unsafe { std::slice::from_raw_parts_mut(chunk, from.len()) };
                    // Only the device reads it, which is slow from a core's own cache.
                    Stores::Streamed.copy(from, to);
                    let offset = offset + (index * piece) as u64;
                    // SAFETY: the caller vouches for the device's range, of which this is a part.
                    unsafe { lane.send(Direction::ToDevice, memory, offset, from.len()) }?;
                }
                lane.wait()
            })
        };
        // SAFETY: `data` is borrowed throughout, and only read.
        unsafe { self.transfer(whole, stage) }
    }

    /// # Safety
    /// As for [`Device::read`](crate::Device::read).
    pub unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut Blank) -> Result<()> {
        let (host, bytes) = (data.as_mut_ptr().cast(), data.len());
        let whole = Move { direction: Direction::ToHost, memory, offset, host, bytes };
        let (piece, stores) = (piece_bytes(bytes), Stores::for_total(bytes));
        let unload = |(chunk, to): (*mut u8, &mut Blank)| {
            // SAFETY: the copy into the chunk has ended, and the next one is yet to be started.
            stores.copy(unsafe { std::slice::from_raw_parts(chunk, to.len()) }, to);
        };
        let stage = |channel: &L::Channel| {
            // SAFETY: this is `data`, which nothing else uses if it is staged.
            let data: &mut Blank = unsafe { std::slice::from_raw_parts_mut(host.cast(), bytes) };
            share(data.chunks_mut(piece).enumerate(), |pieces| {
                let (mut lane, mut arriving) = (Lane::new(self, channel), None);
                for (index, to) in pieces {
                    let (chunk, offset) = (lane.free_chunk()?, offset + (index * piece) as u64);
                    // SAFETY: the caller vouches for the device's range, of which this is a part.
                    unsafe { lane.send(Direction::ToHost, memory, offset, to.len()) }?;
                    arriving.replace((chunk, to)).map(unload);
                }
                lane.wait().map(|()| arriving.into_iter().for_each(unload))
            })
        };
        // SAFETY: `data` is borrowed exclusively throughout.
        unsafe { self.transfer(whole, stage) }
    }

    /// # Safety
    /// As for [`Link::run`].
    unsafe fn transfer(
        &self,
        whole: Move<'_>,
        stage: impl FnOnce(&L::Channel) -> Result<()>,
    ) -> Result<()> {
        if whole.bytes <= SMALL_BYTES {
            // SAFETY: the conditions are the same.
            return unsafe { self.link.run(&self.small, whole) };
        }
        let channel = self.channels.take(|| self.link.channel())?;
        if self.has_bus && !self.is_pinned(whole) {
            stage(&channel)?;
        } else {
            for done in (0..whole.bytes).step_by(PINNED_PIECE_BYTES) {
                let (offset, host) = (whole.offset + done as u64, whole.host.wrapping_add(done));
                let bytes = PINNED_PIECE_BYTES.min(whole.bytes - done);
                // SAFETY: it is a part of the whole.
                unsafe { self.link.run(&channel, Move { offset, host, bytes, ..whole }) }?;
            }
        }
        self.channels.give_back(channel);
        Ok(())
    }

    fn is_pinned(&self, Move { host, bytes, .. }: Move<'_>) -> bool {
        let pinned = lock(&self.pinned);
        pinned.range(..=host.addr()).next_back().is_some_and(|(_, &end)| host.addr() + bytes <= end)
    }
}

/// One thread's two chunks: it fills or empties one while the device works on the other.
struct Lane<'a, L: Link> {
    staged: &'a Staged<L>,
    channel: &'a L::Channel,
    free: Option<HostMemory>,
    busy: Option<HostMemory>,
    pending: Option<L::Pending>,
}

impl<'a, L: Link> Lane<'a, L> {
    fn new(staged: &'a Staged<L>, channel: &'a L::Channel) -> Self {
        Self { staged, channel, free: None, busy: None, pending: None }
    }

    fn free_chunk(&mut self) -> Result<*mut u8> {
        let Staged { link, chunks, .. } = self.staged;
        let chunk = self.free.take().map_or_else(|| chunks.take(|| link.pin(PIECE_BYTES)), Ok)?;
        Ok(self.free.insert(chunk).start())
    }

    /// Starts a copy with the free chunk once the copy before it has ended, and swaps the chunks.
    ///
    /// # Safety
    /// The device's range is valid and free of other users until the lane is dropped.
    unsafe fn send(
        &mut self,
        direction: Direction,
        memory: &Handle,
        offset: u64,
        bytes: usize,
    ) -> Result<()> {
        let copy = Move { direction, memory, offset, host: self.free_chunk()?, bytes };
        self.wait()?;
        // SAFETY: the lane keeps the chunk until the copy has ended.
        self.pending = Some(unsafe { self.staged.link.start(self.channel, copy) }?);
        std::mem::swap(&mut self.free, &mut self.busy);
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        self.pending.take().map_or(Ok(()), |pending| self.staged.link.wait(pending))
    }
}

impl<L: Link> Drop for Lane<'_, L> {
    fn drop(&mut self) {
        // A copy is pending here only after a failure, which the caller has been given.
        _ = self.wait();
        let chunks = self.free.take().into_iter().chain(self.busy.take());
        chunks.for_each(|chunk| self.staged.chunks.give_back(chunk));
    }
}

#[cfg(test)]
mod tests;
