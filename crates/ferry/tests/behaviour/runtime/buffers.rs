//! Transfers and copies, their limits, and the reuse of memory.

use std::ops::Range;

use ferry::{Buffer, Device, ErrorKind, Queue, args};

use super::{FILE, LEN, add, add_late, assert_filled, assert_invalid, filled};
use crate::harness::for_each_device;

/// Starts and lengths on both sides of each alignment that a driver might want.
fn odd_ranges() -> impl Iterator<Item = Range<usize>> {
    let lengths = |start| [1, 2, 3, 4, 5, 17, 258].map(|length| start..start + length);
    [0, 1, 2, 3, 4, 15, 257].into_iter().flat_map(lengths)
}

/// The last of the odd ranges ends at the end of a buffer of this size.
const BYTES: usize = 515;

fn pattern(length: usize, seed: usize) -> Vec<u8> {
    (0..length).map(|i| ((i * 7 + seed * 31) % 251) as u8).collect()
}

#[test]
fn reads_and_writes_touch_exactly_their_range() {
    for_each_device(|device| {
        let mut expected = pattern(BYTES, 0);
        let buffer = Buffer::from_slice(device, &expected).unwrap();
        for (range, seed) in odd_ranges().zip(1..) {
            let (written, mut read) = (pattern(range.len(), seed), vec![0; range.len()]);
            buffer.write(range.start, &written).unwrap();
            buffer.read(range.start, &mut read).unwrap();
            expected[range.clone()].copy_from_slice(&written);
            assert_eq!((&read, &buffer.to_vec().unwrap()), (&written, &expected), "{range:?}");
        }
    });
}

#[test]
fn uploads_and_downloads_touch_exactly_their_range_in_their_turn() {
    for_each_device(|device| {
        let (queue, mut expected) = (Queue::new(device).unwrap(), pattern(BYTES, 0));
        let (buffer, mut downloads) = (Buffer::from_slice(device, &expected).unwrap(), Vec::new());
        for (range, seed) in odd_ranges().zip(1..) {
            expected[range.clone()].copy_from_slice(&pattern(range.len(), seed));
            queue.upload(&buffer, range.start, pattern(range.len(), seed)).unwrap();
            for range in [range, 0..BYTES] {
                let download = queue.download(&buffer, range.clone()).unwrap();
                downloads.push((download, expected[range].to_vec()));
            }
        }
        for (download, expected) in downloads {
            assert_eq!(download.wait().unwrap(), expected);
        }
    });
}

#[test]
fn copies_touch_exactly_their_range() {
    for_each_device(|device| {
        let (queue, source) = (Queue::new(device).unwrap(), pattern(BYTES, 1));
        let from = Buffer::from_slice(device, &source).unwrap();
        for (range, start) in odd_ranges().flat_map(|r| [0, 3, 257].map(|to| (r.clone(), to))) {
            let mut expected = pattern(BYTES, 2);
            let to = Buffer::from_slice(device, &expected).unwrap();
            queue.copy(&from, range.clone(), &to, start).unwrap();
            expected[start..][..range.len()].copy_from_slice(&source[range.clone()]);
            assert_eq!(to.to_vec().unwrap(), expected, "{range:?} to {start}");
        }
    });
}

#[test]
fn an_overlapping_copy_is_as_if_through_a_spare_buffer() {
    const SIZE: usize = 100_003;
    for_each_device(|device| {
        let (queue, mut expected) = (Queue::new(device).unwrap(), pattern(SIZE, 0));
        let buffer = Buffer::from_slice(device, &expected).unwrap();
        for (range, start) in
            [(0..SIZE - 1, 1), (5..SIZE, 0), (0..SIZE, 0), (4..4004, 8), (7..10, 8), (0..9, 500)]
        {
            queue.copy(&buffer, range.clone(), &buffer.clone(), start).unwrap();
            expected.copy_within(range.clone(), start);
            assert!(buffer.to_vec().unwrap() == expected, "{range:?} to {start}");
        }
    });
}

#[test]
fn offsets_count_elements() {
    for_each_device(|device| {
        let queue = Queue::new(device).unwrap();
        let buffer = Buffer::<u16>::zeros(device, 7).unwrap();
        buffer.write(1, &[1000, 2000]).unwrap();
        queue.upload(&buffer, 3, vec![3000]).unwrap();
        queue.copy(&buffer, 2..4, &buffer, 5).unwrap();
        let download = queue.download(&buffer, 1..7).unwrap();
        assert_eq!(download.wait().unwrap(), [1000, 2000, 3000, 0, 2000, 3000]);
    });
}

#[test]
fn empty_buffers_and_ranges_do_nothing() {
    for_each_device(|device| {
        let (queue, full) = (Queue::new(device).unwrap(), filled(device, 7));
        for empty in [Buffer::from_slice(device, &[]), Buffer::zeros(device, 0)] {
            let empty = empty.unwrap();
            assert!(empty.is_empty() && empty.to_vec().unwrap().is_empty());
            for buffer in [&empty, &full] {
                let end = buffer.len();
                buffer.write(end, &[]).unwrap();
                buffer.read(end, &mut []).unwrap();
                queue.upload(buffer, end, Vec::new()).unwrap().wait().unwrap();
                queue.copy(&empty, 0..0, buffer, end).unwrap().wait().unwrap();
                assert_eq!(queue.download(buffer, end..end).unwrap().wait().unwrap(), [0u32; 0]);
            }
        }
        assert_filled(&full, 7);
    });
}

#[test]
fn a_range_outside_a_buffer_is_refused_and_changes_nothing() {
    for_each_device(|device| {
        let (queue, buffer) = (Queue::new(device).unwrap(), filled(device, 7));
        let large = Buffer::zeros(device, 2 * LEN).unwrap();
        // The last two would fit if their bytes were counted with overflow.
        for (start, count) in [(LEN, 1), (LEN + 1, 0), (1, LEN), (usize::MAX, 2), (1 << 62, 1)] {
            let words =
                format!("{count} elements from index {start} on do not fit in a buffer of {LEN}");
            assert_invalid(buffer.write(start, &vec![1; count]), &words);
            assert_invalid(buffer.read(start, &mut vec![1; count]), &words);
            assert_invalid(queue.upload(&buffer, start, vec![1; count]), &words);
            assert_invalid(queue.copy(&large, 0..count, &buffer, start), &words);
            if let Some(end) = start.checked_add(count) {
                assert_invalid(queue.download(&buffer, start..end), &words);
                assert_invalid(queue.copy(&buffer, start..end, &large, 0), &words);
            }
        }
        let backwards = Range { start: 5, end: 2 };
        assert_invalid(queue.download(&buffer, backwards.clone()), "5..2 ends before it starts");
        assert_invalid(queue.copy(&large, backwards, &buffer, 0), "5..2 ends before it starts");
        queue.finish().unwrap();
        assert_filled(&buffer, 7);
    });
}

#[test]
fn buffers_and_kernels_of_another_device_are_refused() {
    let cpu = Device::by_id("cpu").unwrap();
    for_each_device(|device| {
        // Each of the other devices is tried against the CPU, both ways round.
        for (here, there) in [(device, &cpu), (&cpu, device)].into_iter().filter(|(a, b)| a != b) {
            let (queue, own, foreign) =
                (Queue::new(here).unwrap(), filled(here, 1), filled(there, 2));
            let words = format!("belongs to {}, not to {}", there.id(), here.id());
            assert_invalid(queue.upload(&foreign, 0, vec![0]), &words);
            assert_invalid(queue.download(&foreign, 0..1), &words);
            assert_invalid(queue.copy(&own, 0..1, &foreign, 0), &words);
            assert_invalid(queue.launch(&FILE.kernel(here, "add"), 1, args![&foreign, 1]), &words);
            assert_invalid(queue.launch(&FILE.kernel(there, "add"), 1, args![&foreign, 1]), &words);
            assert_filled(&own, 1);
            assert_filled(&foreign, 2);
        }
    });
}

#[test]
fn a_buffer_too_large_for_the_device_is_refused_with_the_sizes() {
    for_each_device(|device| {
        let (other, limit) = (filled(device, 7), device.max_buffer_bytes());
        let error = Buffer::<u8>::zeros(device, limit as usize + 1).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        for size in [limit, limit + 1] {
            assert!(error.to_string().contains(&size.to_string()), "{error}");
        }
        // Counted with overflow, the first would have 4 bytes.
        for len in [(1 << 62) + 1, usize::MAX] {
            let error = Buffer::<u32>::zeros(device, len).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        }
        assert_filled(&other, 7);
    });
}

#[test]
fn zeros_are_zeros_in_memory_that_was_used_before() {
    for_each_device(|device| {
        for len in [1, 15, 17, 255, 257, 100_001] {
            drop(Buffer::from_slice(device, &vec![0xFFu8; len]).unwrap());
            let zeros = Buffer::<u8>::zeros(device, len).unwrap();
            assert!(zeros.to_vec().unwrap() == vec![0; len], "{len} bytes");
        }
    });
}

#[test]
fn a_dropped_buffer_that_is_still_in_use_and_its_successors_leave_each_other_alone() {
    for_each_device(|device| {
        let queue = Queue::new(device).unwrap();
        for round in 1..8 {
            let (input, scratch, result) =
                (filled(device, round), filled(device, 0), filled(device, 0));
            add_late(&queue, &input, &scratch, 10);
            queue.copy(&scratch, 0..LEN, &result, 0).unwrap();
            drop((input, scratch));
            let successor = |i| match (i + round) % 2 {
                0 => (Buffer::zeros(device, LEN).unwrap(), 0),
                _ => (filled(device, 99), 99),
            };
            let successors: Vec<_> = (0..40).map(successor).collect();
            assert_filled(&result, round + 10);
            successors.iter().for_each(|(buffer, value)| assert_filled(buffer, *value));
        }
    });
}

#[test]
fn a_fault_does_not_pass_to_the_next_user_of_the_memory() {
    for_each_device(|device| {
        let (queue, kernel) = (Queue::new(device).unwrap(), FILE.kernel(device, "add"));
        let event = queue.launch(&kernel, LEN + 1, args![&filled(device, 5), 1]).unwrap();
        let successors: Vec<_> = (0..40).map(|_| Buffer::zeros(device, LEN).unwrap()).collect();
        for buffer in &successors {
            add(&queue, buffer, 2);
            assert_filled(buffer, 2);
        }
        assert_eq!(event.wait().unwrap_err().kind(), ErrorKind::Fault);
    });
}
