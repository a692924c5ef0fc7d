//! Keeps freed device memory for reuse, since drivers allocate slowly and free only when idle.

use std::sync::{Arc, Mutex};

use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use crate::memory::Block;

/// The pool keeps at most this fraction of the device's memory.
const KEPT_FRACTION: u64 = 8;
const KEPT_BYTES_IF_UNKNOWN: u64 = 512 << 20;
const KEPT_BLOCKS: usize = 1024;

/// Oldest first.
#[derive(Default)]
pub(crate) struct Pool(Mutex<Vec<Arc<Block>>>);

/// Whether a block that commands are still using will do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    /// The caller is about to wait for the block.
    OnlyIdle,
    /// The caller only queues work, which is ordered after theirs.
    Any,
}

impl Pool {
    pub fn take(&self, device: &Device, bytes: u64, reuse: Reuse) -> Result<Arc<Block>> {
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
        match self.take_kept(capacity, reuse) {
            Some(block) => Ok(block),
            None => self.allocate(device, bytes, capacity),
        }
    }

    pub fn give_back(&self, device: &Device, block: Arc<Block>) {
        let most = device.memory_bytes().map_or(KEPT_BYTES_IF_UNKNOWN, |all| all / KEPT_FRACTION);
        let mut kept = lock(&self.0);
        kept.push(block);
        let (mut bytes, mut count) = (kept.iter().map(|b| b.capacity).sum::<u64>(), kept.len());
        let is_excess = |block: &mut Arc<Block>| {
            let goes = (bytes > most || count > KEPT_BLOCKS) && block.is_idle();
            if goes {
                (bytes, count) = (bytes - block.capacity, count - 1);
            }
            goes
        };
        let excess: Vec<_> = kept.extract_if(.., is_excess).collect();
        // Freeing can block, so it happens outside the lock.
        drop(kept);
        drop(excess);
    }

    fn take_kept(&self, capacity: u64, reuse: Reuse) -> Option<Arc<Block>> {
        let mut kept = lock(&self.0);
        let fits = |block: &Arc<Block>| block.capacity == capacity;
        let idle = kept.iter().position(|block| fits(block) && block.is_idle());
        let position =
            idle.or_else(|| kept.iter().position(fits).filter(|_| reuse == Reuse::Any))?;
        Some(kept.remove(position))
    }

    fn allocate(&self, device: &Device, bytes: u64, capacity: u64) -> Result<Arc<Block>> {
        let hal = &device.context()?.hal;
        let allocate = |capacity| Ok(Arc::new(Block::new(hal.allocate(capacity)?, capacity)));
        let second_try = match allocate(capacity) {
            Err(ferry_hal::Error::OutOfMemory) => {
                let kept = std::mem::take(&mut *lock(&self.0));
                kept.into_iter().for_each(|block| block.wait_until_idle());
                allocate(bytes.max(1).next_multiple_of(16))
            }
            first_try => first_try,
        };
        second_try.map_err(|error| match error {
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
