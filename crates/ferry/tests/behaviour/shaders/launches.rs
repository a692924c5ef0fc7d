//! Launches and transfers beyond what wgpu takes as it stands.

use ferry::{Arg, Backend, Buffer, DeviceKind, ErrorKind, Grid, Program, Queue, args};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::harness::{KernelFile, for_each_device, kernel_file};

const KERNELS: KernelFile = kernel_file!("shaders/launches.cl");
const DIVISION: KernelFile = kernel_file!("shaders/division.cl", Doubles, Longs);
pub const FILES: &[KernelFile] = &[KERNELS, DIVISION];

#[test]
fn each_dimension_goes_past_65535_groups() {
    const GROUPS: u32 = 70_000;
    for_each_device(|device| {
        for size in [[GROUPS, 1, 1], [1, GROUPS, 1], [1, 1, GROUPS]] {
            let out = Buffer::from_slice(device, &vec![u32::MAX; GROUPS as usize]).unwrap();
            let grid = Grid::new(&size[..]).local(&[1u32; 3][..]);
            KERNELS.kernel(device, "number_groups").launch(grid, args![&out]).unwrap();
            assert!(out.to_vec().unwrap().into_iter().eq(0..GROUPS), "{size:?}");
        }
    });
}

#[test]
fn queued_launches_each_keep_their_own_large_arguments() {
    let large = |first: i32| Vec::from_iter((first..first + 600).flat_map(i32::to_le_bytes));
    for_each_device(|device| {
        let (pick, out) =
            (KERNELS.kernel(device, "pick"), Buffer::<i32>::zeros(device, 600).unwrap());
        pick.launch(600, args![2, Arg::bytes(&large(0)), -1, &out]).unwrap();
        pick.launch(600, args![3, Arg::bytes(&large(1000)), -2, &out]).unwrap();
        assert_eq!(out.to_vec().unwrap(), Vec::from_iter((0..600).map(|i| 5 * i + 2997)));
    });
}

#[test]
fn large_struct_arguments_are_read_at_every_width_and_can_be_changed() {
    // Its members start at bytes 0, 6, 16 and 32.
    let mixed = |first: u8| {
        Vec::from_iter((0..352).map(|i| if i % 4 == 3 { first } else { first + (i % 97) as u8 }))
    };
    let weigh = |mixed: &[u8], i: usize, last: Option<i32>| {
        let int = |at: usize| i32::from_le_bytes(mixed[at..at + 4].try_into().unwrap());
        let half = i16::from_le_bytes([mixed[6 + i % 3 * 2], mixed[7 + i % 3 * 2]]);
        let (pair, four) = (16 + i % 2 * 8, 32 + i * 16);
        let narrow = [mixed[i % 5].into(), half.into()];
        let wide = [int(pair), int(pair + 4), int(four), last.unwrap_or(int(four + 12))];
        narrow.into_iter().chain(wide).zip(1..).map(|(term, weight)| term * weight).sum::<i32>()
    };
    let (kept, changed) = (mixed(1), mixed(2));
    for_each_device(|device| {
        let out = Buffer::<i32>::zeros(device, 40).unwrap();
        let arguments = args![-7, Arg::bytes(&kept), -1.0, Arg::bytes(&changed), &out];
        KERNELS.kernel(device, "weigh_both").launch(20, arguments).unwrap();
        let expected = (0..20).flat_map(|i| [weigh(&kept, i, None), -weigh(&changed, i, Some(-7))]);
        assert_eq!(out.to_vec().unwrap(), Vec::from_iter(expected));
    });
}

#[test]
fn thousands_of_queued_launches_run_in_order() {
    for_each_device(|device| {
        let (step_on, state) =
            (KERNELS.kernel(device, "step_on"), Buffer::from_slice(device, &[1u32]).unwrap());
        for step in 0..3000u32 {
            step_on.launch(1, args![&state, step]).unwrap();
        }
        let expected =
            (0..3000).fold(1u32, |state, step| state.wrapping_mul(31).wrapping_add(step));
        assert_eq!(state.to_vec().unwrap(), [expected]);
    });
}

#[test]
fn one_kernel_takes_several_local_sizes_in_turn() {
    for_each_device(|device| {
        for size in [3, 64, 3, 200] {
            let x = Buffer::from_slice(device, &Vec::from_iter(0..size as i32)).unwrap();
            let grid = Grid::new(size).local(size);
            KERNELS.kernel(device, "reverse").launch(grid, args![&x, Arg::local(size)]).unwrap();
            assert!(x.to_vec().unwrap().into_iter().eq((0..size as i32).rev()), "{size}");
        }
    });
}

#[test]
fn long_chains_of_branches_are_right_or_refused() {
    let chain = |link: &dyn Fn(i32) -> String| String::from_iter((0..100).map(link));
    let kernel = |body: &str| format!("kernel void k(global int *x) {{ int v = *x; {body} }}");
    let sources = [
        kernel(&(chain(&|i| format!("if (v == {i}) *x = {}; else ", -i)) + "*x = 7;")),
        kernel(&(chain(&|i| format!("if (v == {i}) {{ *x = {}; return; }}", -i)) + "*x = 7;")),
        format!(
            "int f(int v) {{ {} return 7; }}",
            chain(&|i| format!("if (v == {i}) return -{i};"))
        ) + &kernel("*x = f(v);"),
    ];
    for_each_device(|device| {
        let is_emulated = device.backend() == Backend::Vulkan && device.kind() == DeviceKind::Cpu;
        for source in &sources {
            match Program::build(device, source.as_str()) {
                Ok(program) => {
                    let x = Buffer::from_slice(device, &[95]).unwrap();
                    program.kernel("k").unwrap().launch(1, args![&x]).unwrap();
                    assert_eq!(x.to_vec().unwrap(), [-95]);
                }
                Err(error) => {
                    assert!(is_emulated && error.kind() == ErrorKind::Unsupported, "{error}");
                    assert!(error.to_string().contains("nest more than"), "{error}");
                }
            }
        }
    });
}

#[test]
fn bytes_move_at_any_offset_and_across_chunks() {
    const SIZE: usize = 18 << 20;
    let mut source = vec![0u8; SIZE];
    TestRng::deterministic_rng(RngAlgorithm::XorShift).fill_bytes(&mut source[..4099]);
    for filled in (0..).map(|doublings| 4099 << doublings).take_while(|&filled| filled < SIZE) {
        source.copy_within(..filled.min(SIZE - filled), filled);
    }
    let small =
        (0..4).flat_map(|from| (0..4).flat_map(move |to| [1, 2, 4, 9].map(|n| (from, to, n))));
    for_each_device(|device| {
        let queue = Queue::new(device).unwrap();
        let from = Buffer::from_slice(device, &source).unwrap();
        for (start, at, count) in small.clone().chain([(3, 1, SIZE - 9)]) {
            let (range, mut expected) = (start..start + count, vec![0xA5; at + count + 5]);
            let [copied, written] =
                [(); 2].map(|()| Buffer::from_slice(device, &expected).unwrap());
            expected[at..at + count].copy_from_slice(&source[range.clone()]);
            queue.copy(&from, range.clone(), &copied, at).unwrap();
            written.write(at, &source[range.clone()]).unwrap();
            let mut read = vec![0; count];
            from.read(start, &mut read).unwrap();
            assert!(copied.to_vec().unwrap() == expected, "copy of {range:?} to {at}");
            assert!(written.to_vec().unwrap() == expected, "write of {count} at {at}");
            assert!(read == source[range.clone()], "read of {range:?}");
        }
    });
}

#[test]
fn double_division_is_correctly_rounded() {
    let ends = [0.0, 5e-324, 1.5e-323, f64::MIN_POSITIVE, 1.0, 2.0, 3.0, f64::MAX, f64::INFINITY];
    let ends = Vec::from_iter(ends.into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]));
    let mut pairs = Vec::from_iter(ends.iter().flat_map(|&a| ends.iter().map(move |&b| [a, b])));
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    for _ in 0..20_000 {
        let [a, b] = [(); 2].map(|()| f64::from_bits(random.next_u64()));
        let [small, other] = [(); 2].map(|()| f64::from(random.next_u32() >> 8));
        let subnormal = f64::from_bits(random.next_u64() >> 12);
        pairs.extend([[a, b], [small * other, other], [subnormal, small], [a, subnormal]]);
    }
    for_each_device(|device| {
        let Some(program) = DIVISION.program(device) else { return };
        let input = Buffer::from_slice(device, pairs.as_flattened()).unwrap();
        let out = Buffer::<f64>::zeros(device, pairs.len()).unwrap();
        program.kernel("divide").unwrap().launch(pairs.len(), args![&input, &out]).unwrap();
        for ([a, b], found) in pairs.iter().zip(out.to_vec().unwrap()) {
            let is_right =
                found.to_bits() == (a / b).to_bits() || found.is_nan() && (a / b).is_nan();
            assert!(is_right, "{a:e} / {b:e} gave {found:e}, not {:e}", a / b);
        }
    });
}
