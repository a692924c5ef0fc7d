//! `printf`. It writes to the process's standard output, so each launch runs in a child process.

use ferry::{Buffer, Device, args};

use crate::harness::{KernelFile, kernel_file};
use crate::process::{Printed, watched};

pub const FILE: KernelFile = kernel_file!("builtins/printf.cl");

/// `check` gets the lines that `launch` printed, and the standard error.
fn in_child(launch: impl Fn(&Device), check: impl Fn(Vec<&str>, &str)) {
    watched(launch, |Printed { out, errors }| {
        check(out.lines().filter_map(|line| line.strip_prefix('|')).collect(), &errors);
    });
}

#[test]
fn conversions_print_as_in_c_before_the_event_completes() {
    let launch = |device: &Device| {
        let results = Buffer::from_slice(device, &[7]).unwrap();
        let event = FILE.kernel(device, "formats").launch(1, args![3, 2.5, &results]).unwrap();
        event.wait().unwrap();
        println!("|done");
        assert_eq!(results.to_vec().unwrap(), [0]);
    };
    in_child(launch, |lines, _| {
        let expected = [
            "plain 100%",
            "-3     3 ff  | 010 D -56",
            "2.500000 2.50e+03 0.3125   -2.500 0x1.4p+1",
            "100%d    abc| 3    2.5",
            "2.500000,0.000000,-1.000000,inf 0x1,0xff   3,  3,  3",
            "done",
        ];
        assert_eq!(lines, expected);
    });
}

#[test]
fn every_item_prints_whole_lines_once_in_each_launch() {
    let launch = |device: &Device| {
        let results = Buffer::<i32>::zeros(device, 1).unwrap();
        for items in [1000, 3] {
            FILE.kernel(device, "every_item")
                .launch(items, args![&results])
                .unwrap()
                .wait()
                .unwrap();
        }
    };
    in_child(launch, |mut lines, _| {
        let of = |items| (0..items).map(move |i| format!("item {i} of {items}"));
        let mut expected: Vec<_> = of(1000).chain(of(3)).collect();
        lines.sort_unstable();
        expected.sort_unstable();
        assert_eq!(lines, expected);
    });
}

#[test]
fn a_full_buffer_keeps_what_fits_and_says_so() {
    const ITEMS: usize = 70_000;
    const KEPT: usize = (1usize << 20).div_ceil(17);
    let launch = |device: &Device| {
        let results = Buffer::<i32>::zeros(device, 2).unwrap();
        FILE.kernel(device, "flood").launch(ITEMS, args![&results]).unwrap();
        assert_eq!(results.to_vec().unwrap(), [KEPT as i32, (ITEMS - KEPT) as i32]);
    };
    in_child(launch, |lines, errors| {
        assert_eq!(lines.len(), KEPT);
        assert!(errors.contains("kernel `flood` filled its printf buffer of 4 MiB"), "{errors}");
    });
}
