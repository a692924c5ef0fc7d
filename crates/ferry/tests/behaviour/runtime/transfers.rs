//! Large transfers, which threads share in pieces; pinned memory; and copies between devices.

use ferry::{Buffer, Device, ErrorKind, Pinned, Queue, args};

use super::{FILE, LEN, add, add_late, assert_filled, assert_invalid, filled};
use crate::harness::for_each_device;

const MIB: usize = 1 << 20;

/// Its period is a prime, so a piece in the wrong place shows.
fn pattern(bytes: usize, first: u8) -> Vec<u8> {
    let mut pattern = (first..first + 241).collect::<Vec<u8>>().repeat(bytes / 241 + 1);
    pattern.truncate(bytes);
    pattern
}

/// Around the largest small transfer, a whole number of pieces, and each change of their size.
fn sizes() -> impl Iterator<Item = usize> {
    let around = [2 * MIB, 5 * MIB / 2, 8 * MIB, 16 * MIB].map(|size| [size - 1, size, size + 5]);
    around.into_iter().flatten().chain([64 * MIB + 7])
}

#[test]
fn large_transfers_touch_exactly_their_range() {
    for_each_device(|device| {
        let queue = Queue::new(device).unwrap();
        for (bytes, start) in sizes().zip([0, 1, 4, 7].into_iter().cycle()) {
            let buffer = Buffer::<u8>::zeros(device, start + bytes + 9).unwrap();
            let within = |data: &[u8]| [&vec![0; start], data, &[0; 9]].concat();
            let (first, second) = (pattern(bytes, 1), pattern(bytes, 9));
            buffer.write(start, &first).unwrap();
            let download = queue.download(&buffer, 0..buffer.len()).unwrap();
            queue.upload(&buffer, start, second.clone()).unwrap();
            assert!(download.wait().unwrap() == within(&first), "{bytes} at {start}");

            let (mut read, copied) = (vec![0; bytes + 1], Buffer::zeros(device, bytes).unwrap());
            buffer.read(start, &mut read[1..]).unwrap();
            assert!(read[0] == 0 && read[1..] == second, "{bytes} at {start}");
            let aligned = start - start % 4;
            queue.copy(&buffer, aligned..aligned + bytes, &copied, 0).unwrap();
            assert!(copied.to_vec().unwrap() == within(&second)[aligned..][..bytes], "{bytes}");
        }
    });
}

#[test]
fn threads_that_transfer_at_once_keep_their_data_apart() {
    for_each_device(|device| {
        std::thread::scope(|scope| {
            for (bytes, first) in [9 * MIB, 7 * MIB + 3, 5 * MIB, 1000, 5].into_iter().zip(1..) {
                scope.spawn(move || {
                    for round in 0..4 {
                        let data = pattern(bytes, first + 2 * round);
                        let buffer = Buffer::from_slice(device, &data).unwrap();
                        assert!(buffer.to_vec().unwrap() == data, "{bytes} bytes");
                    }
                });
            }
        });
    });
}

#[test]
fn any_part_of_pinned_memory_can_be_written_and_read() {
    for_each_device(|device| {
        for bytes in [3, 1000, 16 * MIB + 3] {
            let data = pattern(bytes, 1);
            let from = Pinned::from_slice(device, &data).unwrap();
            let mut to = Pinned::<u8>::zeros(device, bytes).unwrap();
            let buffer = Buffer::from_slice(device, &from[1..]).unwrap();
            buffer.read(0, &mut to[..bytes - 1]).unwrap();
            assert!(to[..bytes - 1] == data[1..] && to[bytes - 1] == 0, "{bytes} bytes");
        }
        assert!(Pinned::<f64>::zeros(device, 0).unwrap().is_empty());
        for len in [1 << 50, usize::MAX] {
            let error = Pinned::<u32>::zeros(device, len).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
        }
    });
}

#[test]
fn a_queue_moves_pinned_memory_in_its_turn() {
    const WORDS: usize = 5 * MIB + 1;
    for_each_device(|device| {
        let (queue, buffer) =
            (Queue::new(device).unwrap(), Buffer::zeros(device, WORDS + 3).unwrap());
        let mut expected: Vec<u32> = bytemuck::pod_collect_to_vec(&pattern(4 * (WORDS + 1), 1));
        let from = Pinned::from_slice(device, &expected).unwrap();
        let to = Pinned::zeros(device, WORDS + 1).unwrap();
        let upload = queue.upload_pinned(&buffer, 2..WORDS + 2, from);
        add(&Queue::new(device).unwrap(), &buffer.view(2..2 + LEN).unwrap(), 7);
        let (to, outcome) = queue.download_pinned(&buffer, 2..WORDS + 2, to).wait();
        outcome.unwrap();
        assert!(upload.event().unwrap().is_done().unwrap());
        assert!(*upload.wait().0 == expected);
        expected[..LEN].iter_mut().for_each(|word| *word += 7);
        expected[WORDS] = 0;
        assert!(*to == expected);
    });
}

#[test]
fn pinned_memory_comes_back_from_a_transfer_that_is_refused_or_fails() {
    for_each_device(|device| {
        let (queue, buffer) = (Queue::new(device).unwrap(), filled(device, 1));
        let mut pinned = Pinned::from_slice(device, &[5, 6, 7]).unwrap();
        for (range, words) in [(0..4, "in pinned memory of 3"), (LEN..LEN + 1, "in a buffer of")] {
            let refused = queue.upload_pinned(&buffer, range, pinned);
            assert_invalid(refused.event(), words);
            let outcome;
            (pinned, outcome) = refused.wait();
            assert_invalid(outcome, words);
        }
        assert_eq!(*pinned, [5, 6, 7]);
        queue.launch(&FILE.kernel(device, "add"), LEN + 1, args![&buffer, 1]).unwrap();
        let (pinned, outcome) = queue.download_pinned(&buffer, 0..3, pinned).wait();
        assert_eq!((pinned.len(), outcome.unwrap_err().kind()), (3, ErrorKind::Fault));
    });
}

#[test]
fn a_copy_between_devices_touches_exactly_its_range() {
    let cpu = Device::by_id("cpu").unwrap();
    for_each_device(|device| {
        for bytes in [5, 64 * MIB + 3] {
            let data = pattern(bytes + 1, 1);
            let (first, last) =
                (Buffer::from_slice(&cpu, &data).unwrap(), Buffer::zeros(&cpu, bytes + 4).unwrap());
            let middle = Buffer::zeros(device, bytes + 2).unwrap();
            device.default_queue().unwrap().copy(&first, 1..bytes + 1, &middle, 1).unwrap();
            cpu.default_queue().unwrap().copy(&middle, 0..bytes + 2, &last, 2).unwrap();
            assert!(
                last.to_vec().unwrap() == [&[0; 3], &data[1..], &[0]].concat(),
                "{bytes} bytes"
            );
        }
    });
}

#[test]
fn a_copy_between_devices_takes_its_turn_on_both_and_passes_on_a_failure() {
    let cpu = Device::by_id("cpu").unwrap();
    for_each_device(|device| {
        let [there, here] = [device, &cpu].map(|device| Queue::new(device).unwrap());
        let (input, from, to) = (filled(device, 1), filled(device, 0), filled(&cpu, 0));
        add_late(&there, &input, &from, 10);
        add_late(&here, &filled(&cpu, 0), &to, 500);
        here.copy(&from, 0..LEN, &to, 0).unwrap();
        add(&there, &from, 100);
        assert_filled(&to, 11);
        assert_filled(&from, 111);

        there.launch(&FILE.kernel(device, "add"), LEN + 1, args![&from, 1]).unwrap();
        here.copy(&from, 0..LEN, &to, 0).unwrap();
        assert_eq!(to.to_vec().unwrap_err().kind(), ErrorKind::Fault);
    });
}
