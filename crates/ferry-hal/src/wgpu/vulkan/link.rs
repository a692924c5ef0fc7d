//! Vulkan's calls for copying to and from the host, which reach only memory that Vulkan allocated.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::gpu::{Gpu, Role};
use super::memory::{Memory, Place};
use super::sequence::{Mark, Sequence, Waiter};
use crate::device::{Handle, Marker};
use crate::error::Result;
use crate::lock;
use crate::transfer::{Direction, HostMemory, Link, Move, PIECE_BYTES, Spares};

pub(super) struct VulkanLink {
    gpu: Arc<Gpu>,
    pinned: Arc<PinnedBlocks>,
    /// For ordinary memory.
    chunks: Spares<HostMemory>,
}

/// By its first address: the end of each pinned block, and its start as a command names it.
type PinnedBlocks = Mutex<BTreeMap<usize, (usize, Place)>>;

/// A pinned block, which leaves the list before it is freed.
struct Listed {
    start: usize,
    list: Arc<PinnedBlocks>,
    _memory: Memory,
}

impl Drop for Listed {
    fn drop(&mut self) {
        lock(&self.list).remove(&self.start);
    }
}

impl VulkanLink {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self { gpu, pinned: Arc::default(), chunks: Spares::default() }
    }

    /// The host's side, if that is pinned.
    fn place_of(&self, Move { host, bytes, .. }: Move<'_>) -> Option<Place> {
        let (&start, &(end, first)) = lock(&self.pinned).range(..=host.addr()).next_back()?;
        (host.addr() + bytes <= end)
            .then_some(Place { offset: (host.addr() - start) as u64, ..first })
    }

    /// # Safety
    /// As for [`Link::run`].
    unsafe fn run_through_chunk(&self, channel: &Arc<Sequence>, copy: Move<'_>) -> Result<()> {
        assert!(copy.bytes <= PIECE_BYTES, "a larger transfer is staged");
        let chunk = self.chunks.take(|| self.pin(PIECE_BYTES))?;
        let host = chunk.start();
        // SAFETY: the caller vouches for its ranges. The chunk is long enough, and this call's alone.
        unsafe {
            if let Direction::ToDevice = copy.direction {
                host.copy_from_nonoverlapping(copy.host, copy.bytes);
            }
            self.wait(self.start(channel, Move { host, ..copy })?)?;
            if let Direction::ToHost = copy.direction {
                host.copy_to_nonoverlapping(copy.host, copy.bytes);
            }
        }
        self.chunks.give_back(chunk);
        Ok(())
    }
}

impl Link for VulkanLink {
    type Channel = Arc<Sequence>;
    type Pending = Mark;

    fn channel(&self) -> Result<Self::Channel> {
        Sequence::new(&self.gpu, Role::Transfers)
    }

    fn pin(&self, bytes: usize) -> Result<HostMemory> {
        let memory = Memory::on_host(&self.gpu, bytes as u64)?;
        let start = memory.host_address().expect("it is on the host");
        lock(&self.pinned).insert(start.addr(), (start.addr() + bytes, memory.at(0)));
        let listed =
            Listed { start: start.addr(), list: Arc::clone(&self.pinned), _memory: memory };
        Ok(HostMemory::new(start, Handle::new(listed)))
    }

    unsafe fn run(&self, channel: &Self::Channel, copy: Move<'_>) -> Result<()> {
        // SAFETY: the conditions are the same.
        unsafe {
            match self.place_of(copy) {
                Some(_) => self.wait(self.start(channel, copy)?),
                None => self.run_through_chunk(channel, copy),
            }
        }
    }

    unsafe fn start(&self, channel: &Self::Channel, copy: Move<'_>) -> Result<Mark> {
        let host = self.place_of(copy).expect("a copy that is not waited for has pinned memory");
        let device = Place::of(copy.memory, copy.offset);
        let (from, to) = match copy.direction {
            Direction::ToDevice => (host, device),
            Direction::ToHost => (device, host),
        };
        channel.record(drop, |batch| {
            // SAFETY: the caller keeps both ranges valid until the copy has ended.
            unsafe { batch.copy(from, to, copy.bytes as u64) };
            Ok(())
        })?;
        channel.mark(Waiter::Spins)
    }

    fn wait(&self, mark: Mark) -> Result<()> {
        mark.wait()
    }
}
