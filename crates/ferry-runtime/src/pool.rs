//! Keeps freed device memory for reuse, since drivers allocate slowly and free only when idle.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::memory::Block;
use crate::timeline::Timeline;

/// The pool keeps at most this fraction of the device's memory.
const KEPT_FRACTION: u64 = 8;
const KEPT_BYTES_IF_UNKNOWN: u64 = 512 << 20;
const KEPT_BLOCKS: usize = 1024;
/// Smaller than every size class, so that no other request is given one.
pub(crate) const MAILBOX_BYTES: u64 = 64;

#[derive(Default)]
pub(crate) struct Pool {
    /// Queues take this lock while they hold their own, so none is asked under it.
    kept: Mutex<Kept>,
    /// Held while the pool is emptied, so that a second thread does not give up meanwhile.
    emptying: Mutex<()>,
    /// All that it has ever lent.
    pub lent_bytes: AtomicU64,
}

#[derive(Default)]
struct Kept {
    /// Oldest first.
    blocks: Vec<Arc<Block>>,
    bytes: u64,
}

/// Whether a block that commands are still using will do.
#[derive(Clone, Copy)]
pub(crate) enum Reuse<'a> {
    /// The caller is about to wait for the block.
    OnlyIdle,
    /// The caller only gives work to this queue, which is ordered after theirs.
    By(&'a Timeline),
}

impl Kept {
    fn is_over(&self, most_bytes: u64) -> bool {
        self.blocks.len() > KEPT_BLOCKS || self.bytes > most_bytes
    }

    /// The newest is the likeliest to be in the device's cache.
    fn take(&mut self, capacity: u64, will_do: impl Fn(&Block) -> bool) -> Option<Arc<Block>> {
        let position = self.blocks.iter().rposition(|b| b.capacity == capacity && will_do(b))?;
        self.bytes -= capacity;
        Some(self.blocks.remove(position))
    }
}

impl Pool {
    pub fn take(&self, device: &Device, bytes: u64, reuse: Reuse<'_>) -> Result<Arc<Block>> {
        let limit = device.max_buffer_bytes();
        if bytes > limit {
            let id = device.id();
            let message = format!(
                "out of memory: a buffer of {bytes} bytes is larger than the {limit} that {id} \
                 allows for one"
            );
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let capacity = size_class(bytes).min(limit.next_multiple_of(16));
        self.lent_bytes.fetch_add(capacity, Ordering::Relaxed);
        match self.take_kept(device, capacity, reuse) {
            Some(block) => Ok(block),
            None => self.allocate(device, bytes, capacity),
        }
    }

    /// A block of [`MAILBOX_BYTES`] that the host reads quickly.
    pub fn take_mailbox(&self, device: &Device) -> Result<Arc<Block>> {
        if let Some(block) = self.take_kept(device, MAILBOX_BYTES, Reuse::OnlyIdle) {
            return Ok(block);
        }
        let hal = &device.context()?.hal;
        let memory = self.with_room(|| hal.allocate_mailbox(MAILBOX_BYTES));
        Ok(Arc::new(Block::new(memory.map_err(Error::from_hal)?, MAILBOX_BYTES)))
    }

    pub fn give_back(&self, device: &Device, block: Arc<Block>) {
        let most = most_kept(device);
        block.discard_contents();
        let mut kept = lock(&self.kept);
        kept.bytes += block.capacity;
        kept.blocks.push(block);
        let is_over = kept.is_over(most);
        drop(kept);
        if is_over && !self.shed(most) {
            self.blocks(|_| true).into_iter().for_each(|block| _ = block.is_idle());
            self.shed(most);
        }
    }

    /// Calls the driver, and if it has no memory, empties the pool and calls it again.
    pub fn with_room<T>(
        &self,
        mut call: impl FnMut() -> ferry_hal::Result<T>,
    ) -> ferry_hal::Result<T> {
        match call() {
            Err(ferry_hal::Error::OutOfMemory) => {
                let _emptying = lock(&self.emptying);
                // A block that cannot be waited for stays, and the second call meets the cause.
                self.blocks(|_| true).into_iter().for_each(|block| _ = block.wait_until_idle());
                self.free_idle();
                call()
            }
            first_try => first_try,
        }
    }

    /// Frees the blocks that are known to be idle.
    pub fn free_idle(&self) {
        self.shed(0);
    }

    /// Frees blocks that are known to be idle until at most `most` bytes are left, and gives
    /// whether it got there.
    fn shed(&self, most: u64) -> bool {
        let mut kept = lock(&self.kept);
        // A block that is too large to keep must not push out the others.
        let share = |block: &Block| if block.capacity > most { 0 } else { block.capacity };
        let (mut bytes, mut count) =
            (kept.blocks.iter().map(|b| share(b)).sum::<u64>(), kept.blocks.len());
        let mut is_within = true;
        let goes = |block: &mut Arc<Block>| {
            let is_excess = block.capacity > most || bytes > most || count > KEPT_BLOCKS;
            let goes = is_excess && block.is_known_to_be_idle();
            is_within &= goes || !is_excess;
            if goes {
                (bytes, count) = (bytes - share(block), count - 1);
            }
            goes
        };
        let excess: Vec<_> = kept.blocks.extract_if(.., goes).collect();
        kept.bytes -= excess.iter().map(|block| block.capacity).sum::<u64>();
        // Freeing can block, so it happens outside the lock.
        drop(kept);
        drop(excess);
        is_within
    }

    fn blocks(&self, is_wanted: impl Fn(&Block) -> bool) -> Vec<Arc<Block>> {
        lock(&self.kept).blocks.iter().filter(|block| is_wanted(block)).cloned().collect()
    }

    fn take_kept(&self, device: &Device, capacity: u64, reuse: Reuse<'_>) -> Option<Arc<Block>> {
        let is_free = |block: &Block| match reuse {
            Reuse::OnlyIdle => block.is_known_to_be_idle(),
            Reuse::By(queue) => block.is_free_for(queue),
        };
        let take_free = || lock(&self.kept).take(capacity, is_free);
        // Asking the driver costs as much as a launch.
        let any_has_ended = || self.blocks(|b| b.capacity == capacity).iter().any(|b| b.is_idle());
        let take_busy = || {
            let mut kept = lock(&self.kept);
            // Urgent work should not wait for a block behind work that it has nothing to do with.
            let is_full = kept.is_over(most_kept(device));
            kept.take(capacity, |block| is_full || !block.is_held_up())
        };
        take_free()
            .or_else(|| any_has_ended().then(take_free)?)
            .or_else(|| matches!(reuse, Reuse::By(_)).then(take_busy)?)
    }

    fn allocate(&self, device: &Device, bytes: u64, mut capacity: u64) -> Result<Arc<Block>> {
        let hal = &device.context()?.hal;
        let allocated = self.with_room(|| {
            // The second try asks for no more than it must.
            let capacity = std::mem::replace(&mut capacity, bytes.max(1).next_multiple_of(16));
            Ok(Arc::new(Block::new(hal.allocate(capacity)?, capacity)))
        });
        allocated.map_err(|error| match error {
            ferry_hal::Error::OutOfMemory => {
                let total = device.memory_bytes().map(|all| format!(", which has {all} in all"));
                let (id, total) = (device.id(), total.unwrap_or_default());
                let message = format!("out of memory: no room for {bytes} bytes on {id}{total}");
                Error::new(ErrorKind::OutOfMemory, message)
            }
            error => Error::from_hal(error),
        })
    }
}

fn most_kept(device: &Device) -> u64 {
    device.memory_bytes().map_or(KEPT_BYTES_IF_UNKNOWN, |all| all / KEPT_FRACTION)
}

/// Rounds up so that near sizes share blocks, wasting at most an eighth, and at most 2 MiB.
fn size_class(bytes: u64) -> u64 {
    let step = (bytes.max(1).next_power_of_two() / 16).clamp(256, 2 << 20);
    bytes.max(1).next_multiple_of(step)
}

#[cfg(test)]
mod tests {
    use super::size_class;

    #[test]
    fn size_classes_are_tight() {
        assert_eq!([0, 1, 256, 257].map(size_class), [256, 256, 256, 512]);
        assert_eq!(size_class(1_000_000), 1 << 20);
        assert_eq!(size_class((1 << 20) + 1), (1 << 20) + (1 << 17));
        assert_eq!(size_class((1 << 36) + 1), (1 << 36) + (2 << 20));
    }
}
