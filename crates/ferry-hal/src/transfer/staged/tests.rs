//! Staging against a link that copies as late as it may, so that a chunk used too early shows.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::Error;
use crate::transfer::host::STREAMED_BYTES;

const MIB: usize = 1 << 20;

#[derive(Default)]
struct Late {
    started: AtomicUsize,
    ended: AtomicUsize,
    /// The copy with this number is refused.
    refuses: Option<usize>,
}

fn heap(bytes: usize) -> HostMemory {
    let mut owner = vec![0u8; bytes];
    HostMemory::new(owner.as_mut_ptr(), Handle::new(owner))
}

impl Link for Late {
    type Channel = ();
    type Pending = (*mut u8, *mut u8, usize);

    fn channel(&self) -> Result<()> {
        Ok(())
    }

    fn pin(&self, bytes: usize) -> Result<HostMemory> {
        Ok(heap(bytes))
    }

    unsafe fn run(&self, channel: &(), copy: Move<'_>) -> Result<()> {
        // SAFETY: the conditions are the same.
        self.wait(unsafe { self.start(channel, copy) }?)
    }

    unsafe fn start(&self, (): &(), copy: Move<'_>) -> Result<Self::Pending> {
        if self.refuses == Some(self.started.fetch_add(1, Ordering::Relaxed)) {
            return Err(Error::OutOfMemory);
        }
        let device = copy.memory.get::<HostMemory>().start().wrapping_add(copy.offset as usize);
        Ok(match copy.direction {
            Direction::ToDevice => (copy.host, device, copy.bytes),
            Direction::ToHost => (device, copy.host, copy.bytes),
        })
    }

    fn wait(&self, (from, to, bytes): Self::Pending) -> Result<()> {
        // SAFETY: whoever started the copy keeps both ranges until now.
        unsafe { to.copy_from_nonoverlapping(from, bytes) };
        self.ended.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}

/// Its period is a prime, so a piece in the wrong place shows.
fn pattern(bytes: usize) -> Vec<u8> {
    (1..=251).collect::<Vec<u8>>().repeat(bytes / 251 + 1)[..bytes].to_vec()
}

#[test]
fn bytes_arrive_in_place_at_sizes_around_each_boundary() {
    let staged = Staged::new(Late::default(), true).unwrap();
    let boundaries = [SMALL_BYTES, 9 * MIB / 2, 8 * MIB, 16 * MIB, STREAMED_BYTES];
    for bytes in boundaries.into_iter().flat_map(|bytes| [bytes - 1, bytes, bytes + 1]) {
        let (memory, data) = (Handle::new(heap(bytes + 6)), pattern(bytes));
        let mut read = Vec::with_capacity(bytes + 5);
        // SAFETY: both ranges are inside the memory, and the read fills the vector.
        unsafe {
            staged.write(&memory, 3, &data).unwrap();
            staged.read(&memory, 1, &mut read.spare_capacity_mut()[..bytes + 5]).unwrap();
            read.set_len(bytes + 5);
        }
        assert!(read == [&[0; 2], &*data, &[0; 3]].concat(), "{bytes} bytes");
    }
}

#[test]
fn only_memory_that_is_pinned_now_skips_the_chunks() {
    const BYTES: usize = PINNED_PIECE_BYTES + 9;
    let (staged, memory) = (Staged::new(Late::default(), true).unwrap(), Handle::new(heap(BYTES)));
    let (pinned, data) = (staged.pin(BYTES + 1).unwrap(), pattern(BYTES));
    // SAFETY: the ranges are inside their memories, which nothing else uses.
    unsafe {
        staged.write(&memory, 0, &data).unwrap();
        assert!(staged.link.started.swap(0, Ordering::Relaxed) > 2);
        let inside = std::slice::from_raw_parts_mut(pinned.start().add(1).cast(), BYTES);
        staged.read(&memory, 0, inside).unwrap();
        assert!(inside.assume_init_ref() == data);
    }
    assert_eq!(staged.link.started.load(Ordering::Relaxed), 2);
    drop(pinned);
    assert!(lock(&staged.pinned).is_empty());
}

#[test]
fn a_refused_copy_fails_the_transfer_and_leaves_none_running() {
    let (memory, mut data) = (Handle::new(heap(8 * MIB)), vec![MaybeUninit::uninit(); 8 * MIB]);
    for refused in [0, 7, 15] {
        let staged = Staged::new(Late { refuses: Some(refused), ..Late::default() }, true).unwrap();
        // SAFETY: the range is the memory, which nothing else uses.
        assert!(matches!(unsafe { staged.read(&memory, 0, &mut data) }, Err(Error::OutOfMemory)));
        let Late { started, ended, .. } = staged.link;
        assert_eq!(started.into_inner(), ended.into_inner() + 1);
    }
}
