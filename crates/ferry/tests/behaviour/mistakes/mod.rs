//! A bad access fails its launch with a message, and costs the user nothing.

mod proofs;

use ferry::{Arg, Buffer, Device, Error, ErrorKind, Grid, Queue, args};

use crate::harness::{KernelFile, for_each_device, kernel_file};

const FILE: KernelFile = kernel_file!("mistakes.cl");
pub const FILES: &[KernelFile] = &[FILE];

fn buffers(device: &Device) -> [Buffer<i32>; 2] {
    [16, 8].map(|len| Buffer::from_slice(device, &(0..len).collect::<Vec<_>>()).unwrap())
}

#[track_caller]
fn assert_fault(error: &Error, code: &str, words: &str) {
    let line = 1 + FILE.text.lines().position(|line| line.contains(code)).unwrap();
    let message = error.to_string();
    assert_eq!(error.kind(), ErrorKind::Fault, "{message}");
    assert!(message.starts_with(&format!("mistakes.cl:{line}: ")), "not line {line}: {message}");
    assert!(message.contains(words), "no {words:?} in: {message}");
}

#[test]
fn each_kind_of_bad_access_is_named() {
    let (one, four) = (Grid::new(1), Grid::new(4).local(4));
    #[rustfmt::skip]
    let cases = [
        // Kernel, grid, a right n, a wrong n, the line, and what the message says.
        ("writes", four, 12, 13, "(writes)", "work-item 3 of kernel `writes` tried to write index 16 of buffer `a`, out of bounds: its length is 16"),
        ("reads", one, 7, -1, "(reads)", "read index -1 of buffer `b`, out of bounds: its length is 8"),
        ("reads", one, 0, 500_000_000, "(reads)", "read index 500000000 of buffer `b`"),
        ("counts", one, 7, 8, "(counts)", "update index 8 of buffer `b`"),
        ("looks_up", one, 3, 4, "(looks_up)", "index 4 of constant memory `primes`, out of bounds: its length is 4"),
        ("fills_private", one, 2, 3, "small[1][n]", "index 6 of private memory `small`, out of bounds: its length is 6"),
        ("shares", four, 0, 1, "tile[get_local_id", "work-item 3 of kernel `shares` tried to write index 4 of local memory `tile`"),
        ("calls", one, -4, 4, "void put", "index 8 of buffer `b`"),
        ("walks", one, 8, 1000, "*p++", "index 8 of buffer `b`"),
        ("chooses", one, 35, 15, "(chooses)", "index 15 of buffer `b`"),
        ("keeps_pointers", one, 7, 8, "views[n > 0]", "index 8 of buffer `b`"),
        ("forges", one, 7, 8, "(forges)", "index 8 of buffer `b`"),
        ("widens", one, 12, 16, "(widens)", "index 16 to 19 of buffer `a`, out of bounds"),
        ("widens", one, 4, 1, "(widens)", "16 bytes at index 1 of buffer `a`, which is misaligned"),
        ("loads_vector", one, 3, 5, "(loads_vector)", "read index 8 of buffer `b`"),
        ("forgets", one, 0, 1, "    *p = 1", "through a pointer that is null"),
        ("in_two_dimensions", Grid::new([2, 3]), 7, -1, "(in_two_dimensions)", "of kernel `in_two_dimensions` tried to write index -"),
        ("in_two_dimensions", Grid::new([3, 3]), 6, 7, "(in_two_dimensions)", "work-item (2, 2) "),
        ("gathers", one, 4, 8, "sum += b[n + k]", "read index 8 of buffer `b`"),
        ("counts_down", one, 1, 0, "// down", "read index 4294967295 of buffer `b`"),
        ("seeks", one, 7, 99, "while (b[i]", "index 8 of buffer `b`"),
        ("seeks_among_many_checks", one, 7, 99, "// among many", "index 8 of buffer `b`"),
        ("seeks_then_waits", four, 7, 99, "// alone", "index 8 of buffer `b`"),
        ("seeks_together", four, 7, 99, "for (; b[i]", "index 8 of buffer `b`"),
    ];
    for_each_device(|device| {
        for (name, grid, right, wrong, code, words) in cases {
            let run = |n: i32| {
                let [a, b] = buffers(device);
                FILE.kernel(device, name).launch(grid, args![&a, &b, n]).unwrap().wait()
            };
            assert_fault(&run(wrong).expect_err(name), code, words);
            run(right).unwrap();
        }
    });
}

/// On a GPU this is undefined.
#[test]
fn the_cpu_names_a_barrier_that_only_some_items_reach() {
    let device = Device::by_id("cpu").unwrap();
    let run = |n: i32| {
        let ([a, b], kernel) = (buffers(&device), FILE.kernel(&device, "leaves_early"));
        kernel.launch(Grid::new(4).local(4), args![&a, &b, n]).unwrap().wait()
    };
    let error = run(0).unwrap_err();
    let line = 1 + FILE.text.lines().position(|line| line.contains("without them")).unwrap();
    let words =
        format!("(0, 0, 0) has returned, and local id (1, 0, 0) waits at mistakes.cl:{line}");
    assert!(error.kind() == ErrorKind::Fault && error.to_string().ends_with(&words), "{error}");
    // Here a bad read gives the zero, and so is the cause.
    assert_fault(&run(5).unwrap_err(), "b[get_local_id(0) + n]", "index 8 of buffer `b`");
    run(1).unwrap();
}

#[test]
fn an_index_from_unwritten_private_memory_is_zero() {
    for_each_device(|device| {
        let ([a, b], kernel) =
            (buffers(device), FILE.kernel(device, "indexes_by_unwritten_memory"));
        kernel.launch(4096, args![&a, &b, 2]).unwrap();
        assert_eq!(a.to_vec().unwrap()[..3], [7, 1, 2]);
    });
}

#[test]
fn lengths_come_from_the_launch() {
    for_each_device(|device| {
        let ([a, b], empty) = (buffers(device), Buffer::<i32>::zeros(device, 0).unwrap());
        let fault = |name, grid: Grid, args: &[Arg<'_>]| {
            FILE.kernel(device, name).launch(grid, args).unwrap().wait().unwrap_err()
        };
        for nothing in [Arg::null(), Arg::from(&empty)] {
            let error = fault("writes", 1.into(), args![nothing, &b, 0]);
            assert_fault(
                &error,
                "(writes)",
                "index 0 of buffer `a`, out of bounds: its length is 0",
            );
        }
        let error = fault("shares_at_launch", Grid::new(4).local(4), args![&a, Arg::local(3)]);
        assert_fault(&error, "scratch[get", "index 3 of local memory `scratch`");
    });
}

#[test]
fn a_fault_is_reported_once_and_leaves_every_buffer_usable() {
    for_each_device(|device| {
        let ([a, b], [other, _]) = (buffers(device), buffers(device));
        let event = FILE.kernel(device, "writes").launch(4, args![&a, &b, 14]).unwrap();
        assert_eq!(other.to_vec().unwrap(), (0..16).collect::<Vec<_>>());
        assert_eq!(a.to_vec().unwrap_err().kind(), ErrorKind::Fault);
        assert_eq!(a.to_vec().unwrap()[12..], [12, 13, 1, 1]);
        assert_eq!(b.to_vec().unwrap(), (0..8).collect::<Vec<_>>());
        assert_eq!(event.wait().unwrap_err().kind(), ErrorKind::Fault);
    });
}

#[test]
fn a_fault_reaches_whoever_uses_its_results_and_nobody_else() {
    for_each_device(|device| {
        let (first, second) = (Queue::new(device).unwrap(), Queue::new(device).unwrap());
        let (writes, reads) = (FILE.kernel(device, "writes"), FILE.kernel(device, "reads"));
        for user in [&first, &second] {
            let ([a, b], [result, _], [c, d]) = (buffers(device), buffers(device), buffers(device));
            first.launch(&writes, 1, args![&a, &b, 16]).unwrap();
            let unrelated = first.launch(&writes, 1, args![&c, &d, 0]).unwrap();
            user.launch(&reads, 1, args![&result, &a, 0]).unwrap();
            unrelated.wait().unwrap();
            assert_fault(&result.to_vec().unwrap_err(), "(writes)", "index 16");
            first.finish().unwrap();
        }
    });
}

#[test]
fn each_of_many_queued_launches_gets_its_own_verdict() {
    for_each_device(|device| {
        let (queue, writes) = (Queue::new(device).unwrap(), FILE.kernel(device, "writes"));
        let launch = |i: i32| {
            let (a, n) =
                (Buffer::<i32>::zeros(device, 1).unwrap(), if i % 97 == 5 { i } else { 0 });
            (queue.launch(&writes, 1, args![&a, Arg::null(), n]).unwrap(), n, a)
        };
        let launches: Vec<_> = (0..600).map(launch).collect();
        assert_fault(&queue.finish().unwrap_err(), "(writes)", "index 5 ");
        for (event, n, _) in launches {
            match event.wait() {
                Ok(()) => assert_eq!(n, 0),
                Err(error) => assert_fault(&error, "(writes)", &format!("index {n} ")),
            }
        }
    });
}

#[test]
fn a_kernel_whose_checks_were_dropped_gets_them_back_when_a_launch_needs_them() {
    const ITEMS: usize = 8192;
    for_each_device(|device| {
        let kernel = FILE.kernel(device, "sums_windows");
        let input = Buffer::from_slice(device, &[1; ITEMS + 2]).unwrap();
        let output = Buffer::<i32>::zeros(device, ITEMS).unwrap();
        let run = |width: i32| kernel.launch(ITEMS, args![&input, &output, width]).unwrap().wait();
        for _ in 0..2 {
            run(3).unwrap();
            assert_eq!(output.to_vec().unwrap(), [6; ITEMS]);
            let words = "work-item 8191 of kernel `sums_windows` tried to read index 8194";
            assert_fault(&run(4).unwrap_err(), "sum += in", words);
        }
    });
}
