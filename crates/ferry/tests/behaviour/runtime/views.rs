//! Parts of a buffer that stand for whole ones.

use ferry::{Arg, Buffer, BuildOptions, Device, ErrorKind, Program, Queue, args};

use super::assert_invalid;
use crate::harness::{KernelFile, for_each_device, kernel_file};

pub const FILE: KernelFile = kernel_file!("views.cl");

fn counting(device: &Device, len: u32) -> (Buffer<u32>, Vec<u32>) {
    let numbers: Vec<_> = (0..len).collect();
    (Buffer::from_slice(device, &numbers).unwrap(), numbers)
}

#[test]
fn transfers_and_copies_count_from_the_start_of_a_view() {
    for_each_device(|device| {
        let (queue, (whole, _)) = (Queue::new(device).unwrap(), counting(device, 12));
        let view = whole.view(1..11).unwrap().view(2..9).unwrap();
        assert_eq!((view.len(), view.to_vec().unwrap()), (7, (3..10).collect()));
        view.write(1, &[40]).unwrap();
        queue.upload(&view, 2, vec![50]).unwrap();
        queue.copy(&whole, 2..6, &view, 3).unwrap();
        assert_eq!(queue.download(&view, 4..7).unwrap().wait().unwrap(), [3, 40, 50]);
        assert_eq!(whole.to_vec().unwrap(), [0, 1, 2, 3, 40, 50, 2, 3, 40, 50, 10, 11]);

        assert_invalid(view.write(6, &[0, 0]), "do not fit in a buffer of 7");
        assert_invalid(view.view(1..8), "do not fit in a buffer of 7");
        assert!(view.view(7..7).unwrap().is_empty());
    });
}

#[test]
fn a_kernel_takes_views_that_start_anywhere() {
    for_each_device(|device| {
        // SAFETY: each launch has one item for each element of its views.
        let unchecked = unsafe { BuildOptions::new().unchecked() };
        let unchecked = Program::build_with(device, FILE.text, &unchecked).unwrap();
        for kernel in [FILE.kernel(device, "mix"), unchecked.kernel("mix").unwrap()] {
            let (words, mut expected_words) = counting(device, 700);
            let mut expected_bytes = vec![7u8; 700];
            let bytes = Buffer::from_slice(device, &expected_bytes).unwrap();
            for (start, len) in [(0, 5), (1, 1), (3, 70), (64, 2), (257, 90)] {
                let to = words.view(start..start + len).unwrap();
                let from = words.view(350 + start..350 + start + len).unwrap();
                let marks = bytes.view(start..start + len).unwrap();
                kernel.launch(len, args![&from, &to, &marks, Arg::null()]).unwrap();
                for i in start..start + len {
                    expected_words[i] += expected_words[350 + i];
                    expected_bytes[i] += 1;
                }
            }
            assert_eq!(words.to_vec().unwrap(), expected_words);
            assert_eq!(bytes.to_vec().unwrap(), expected_bytes);
        }
    });
}

#[test]
fn a_view_has_its_own_bounds() {
    for_each_device(|device| {
        let ((whole, numbers), poke) = (counting(device, 20), FILE.kernel(device, "poke"));
        for (range, index) in [(5..9, 4), (5..9, -1), (0..4, 4)] {
            let view = whole.view(range).unwrap();
            let error = poke.launch(1, args![&view, index]).unwrap().wait().unwrap_err();
            let words = format!("index {index} of buffer `data`, out of bounds: its length is 4");
            assert!(error.to_string().ends_with(&words), "{error}");
        }
        assert_eq!(whole.to_vec().unwrap(), numbers);
    });
}

#[test]
fn a_wide_access_needs_a_view_that_is_aligned_for_it() {
    // Large enough for the prover to be asked, on a processor.
    const VECTORS: usize = 1 << 20;
    for_each_device(|device| {
        let whole = Buffer::<u32>::zeros(device, 4 * VECTORS + 4).unwrap();
        let [odd, even] = [1, 4].map(|start| whole.view(start..start + 4 * VECTORS).unwrap());
        let (cast, declared) = (FILE.kernel(device, "cast"), FILE.kernel(device, "declared"));

        let error = cast.launch(VECTORS, args![&odd]).unwrap().wait().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Fault);
        assert!(error.to_string().contains("its address must be a multiple of 16"), "{error}");
        assert_invalid(declared.launch(VECTORS, args![&odd]), "a view that starts at byte 4");

        cast.launch(VECTORS, args![&even]).unwrap();
        declared.launch(VECTORS, args![&even]).unwrap();
        let words = whole.to_vec().unwrap();
        assert!(words[..4] == [0; 4] && words[4..].chunks(4).all(|lanes| lanes == [2, 4, 6, 8]));
    });
}
