//! Scratch memory that one launch after another can use without clearing it.
//!
//! Each use has a tag, which it puts in the high half of every word that it writes. A word with any
//! other tag is left from an earlier use, and counts as empty.

use std::sync::Mutex;

use crate::buffer::Buffer;
use crate::error::Result;
use crate::queue::Queue;
use crate::{lock, process};

/// One queue's words, with the last tag that they were given.
#[derive(Default)]
pub(crate) struct TaggedWords(Mutex<Option<(Buffer<u64>, u32)>>);

/// Lends `launch` at least `count` words for one command of this queue, and a tag that is above
/// the high half of them all.
pub fn with_tagged_words<R>(
    queue: &Queue,
    count: usize,
    launch: impl FnOnce(&Buffer<u64>, u32) -> Result<R>,
) -> Result<R> {
    process::require_original()?;
    // They are away until the command is given, so that tags reach the queue in rising order.
    let TaggedWords(home) = &queue.timeline.tagged_words;
    let kept = lock(home).take();
    let (words, last_tag) = match kept {
        Some((words, tag)) if words.len() >= count && tag < u32::MAX => (words, tag),
        _ => (Buffer::zeroed_by(&queue.timeline, &queue.device, count)?, 0),
    };
    // An earlier use may have been cancelled, which is nothing to this one.
    words.storage().block.discard_contents();
    let outcome = launch(&words, last_tag + 1);
    let _displaced = lock(home).replace((words, last_tag + 1));
    outcome
}

#[cfg(all(test, feature = "cpu"))]
mod tests {
    use super::*;
    use crate::Device;

    #[test]
    fn tags_rise_until_the_words_are_replaced_by_zeros() {
        let queue = Queue::new(&Device::by_id("cpu").unwrap()).unwrap();
        let mark = |count| {
            let write = |words: &Buffer<u64>, tag| {
                let before = words.to_vec()?[0];
                words.write(0, &[u64::from(tag) << 32]).map(|()| (before >> 32, tag))
            };
            with_tagged_words(&queue, count, write).unwrap()
        };
        assert_eq!([4, 4, 2, 5, 5].map(mark), [(0, 1), (1, 2), (2, 3), (0, 1), (1, 2)]);
        lock(&queue.timeline.tagged_words.0).as_mut().unwrap().1 = u32::MAX - 1;
        assert_eq!([5, 5].map(mark), [(2, u32::MAX), (0, 1)]);
    }
}
