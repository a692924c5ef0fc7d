//! Grids, arguments and source files, at their edges.

use ferry::{
    Buffer, BuildOptions, Device, DeviceKind, Element, ErrorKind, Grid, Program, Source, args,
};

use crate::harness::{KernelFile, for_each_device, kernel_file};

const KERNELS: KernelFile = kernel_file!("launches.cl");
pub const FILES: &[KernelFile] = &[KERNELS];

/// What `describe` must say of one dimension, after the number of dimensions.
fn answers(size: u32, local: u32, offset: u32, index: u32) -> [u32; 8] {
    let group = index / local;
    let own_size = local.min(size - group * local);
    [size, offset + index, offset, own_size, index % local, size.div_ceil(local), group, 1]
}

#[test]
fn work_item_functions_describe_the_grid() {
    // Size, local size and offset along each dimension.
    let grids: [&[[u32; 3]]; 7] = [
        &[[12, 4, 0]],
        &[[10, 4, 1000]],
        &[[2, 4, 7]],
        &[[6, 3, 0], [4, 2, 0]],
        &[[7, 3, 5], [5, 2, 70_000]],
        &[[4, 2, 0], [6, 3, 0], [4, 2, 0]],
        &[[5, 2, 1], [4, 3, 20], [3, 2, 300]],
    ];
    for_each_device(|device| {
        for (axes, name) in
            grids.iter().flat_map(|g| [(g, "describe"), (g, "describe_after_a_barrier")])
        {
            let [size, local, offset] =
                [0, 1, 2].map(|k| Vec::from_iter(axes.iter().map(|a| a[k])));
            let items: u32 = size.iter().product();
            let out = Buffer::<u32>::zeros(device, items as usize * 4 * 9).unwrap();
            let grid = Grid::new(&size[..]).local(&local[..]).offset(&offset[..]);
            KERNELS.kernel(device, name).launch(grid, args![&out, 4]).unwrap();
            for (item, said) in out.to_vec().unwrap().chunks(4 * 9).enumerate() {
                let mut rest = item as u32;
                for (dimension, said) in said.chunks(9).enumerate() {
                    let [size, local, offset] = axes.get(dimension).copied().unwrap_or([1, 1, 0]);
                    let expected = answers(size, local, offset, rest % size);
                    rest /= size;
                    let case = format!("{name} of {axes:?}, item {item}, dimension {dimension}");
                    assert_eq!((said[0], &said[1..]), (axes.len() as u32, &expected[..]), "{case}");
                }
            }
        }
    });
}

#[test]
fn each_item_runs_once_whatever_the_size() {
    for_each_device(|device| {
        let count_visits = KERNELS.kernel(device, "count_visits");
        // The last has more groups than one dimension of a Vulkan dispatch can have.
        for (size, local) in [(1, None), (100_003, None), (1000, Some(256)), (70_001, Some(1))] {
            let visits = Buffer::<u32>::zeros(device, size + 300).unwrap();
            let grid = local.map_or(Grid::new(size), |local: u32| Grid::new(size).local(local));
            count_visits.launch(grid, args![&visits]).unwrap();
            let visits = visits.to_vec().unwrap();
            let wrong = (0..visits.len()).find(|&i| visits[i] != u32::from(i < size));
            assert_eq!(wrong, None, "{size} items in groups of {local:?}");
        }
    });
}

#[test]
fn barriers_work_in_a_smaller_last_group() {
    let numbers = Vec::from_iter(0..1000u32);
    let expected: Vec<u32> = numbers.chunks(256).map(|group| group.iter().sum()).collect();
    for_each_device(|device| {
        let input = Buffer::from_slice(device, &numbers).unwrap();
        let sums = Buffer::<u32>::zeros(device, 4).unwrap();
        let grid = Grid::new(1000).local(256);
        KERNELS.kernel(device, "sum_each_group").launch(grid, args![&input, &sums]).unwrap();
        assert_eq!(sums.to_vec().unwrap(), expected);
    });
}

#[test]
fn an_empty_grid_does_nothing() {
    for_each_device(|device| {
        let visits = Buffer::from_slice(device, &[7u32; 4]).unwrap();
        for grid in [Grid::new(0), Grid::new(0).local(64), Grid::new([4, 0])] {
            let launch = KERNELS.kernel(device, "count_visits").launch(grid, args![&visits]);
            launch.unwrap().wait().unwrap();
        }
        assert_eq!(visits.to_vec().unwrap(), [7; 4]);
    });
}

/// Checks every id that is a multiple of `stride`, or the refusal where ids do not fit.
fn check_ids(device: &Device, offset: u64, size: u64, stride: u32) {
    let mut expected = vec![[0u32; 2]; size.div_ceil(1 << 20) as usize];
    let tallies = Buffer::from_slice(device, &expected).unwrap();
    let grid = Grid::new(size).offset(offset);
    let launch = KERNELS.kernel(device, "tally_ids").launch(grid, args![&tallies, stride]);
    if !device.has_longs() && offset + size > 1 << 32 {
        let error = launch.expect_err("the ids do not fit").to_string();
        return assert!(error.contains("size_t") && error.contains("32 bits"), "{error}");
    }
    launch.unwrap();
    for id in (offset.next_multiple_of(stride.into())..offset + size).step_by(stride as usize) {
        let [count, sum] = &mut expected[((id - offset) >> 20) as usize];
        (*count, *sum) = (*count + 1, sum.wrapping_add(id as u32));
    }
    assert!(tallies.to_vec().unwrap() == expected, "{size} items from {offset} on");
}

#[test]
fn fifty_two_million_items_run() {
    for_each_device(|device| check_ids(device, 0, 52_000_000, 101));
}

#[test]
fn ids_go_past_32_bits() {
    for_each_device(|device| {
        check_ids(device, (1 << 32) - 1000, 3000, 1);
        check_ids(device, 10_000_000_000, 3000, 7);
        // A processor would take minutes.
        if device.kind() == DeviceKind::Gpu {
            check_ids(device, 0, 10_000_000_000, 1009);
        }
    });
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Particle {
    p: [f32; 4],
    id: [u32; 4],
}

// SAFETY: it is `repr(C)` and all numbers, and its padding is written out as lanes.
unsafe impl Element for Particle {}

#[test]
fn a_struct_of_float3_and_uint_takes_32_bytes() {
    let particle = |x: f32, id| Particle { p: [x, 2.0 * x, 3.0 * x, 0.0], id: [id, 0, 0, 0] };
    for_each_device(|device| {
        let particles =
            Buffer::from_slice(device, &[particle(1.0, 10), particle(2.0, 20)]).unwrap();
        let (step, size) = (particle(0.5, 3), Buffer::<u32>::zeros(device, 1).unwrap());
        KERNELS
            .kernel(device, "move_particles")
            .launch(2, args![&particles, &step, &size])
            .unwrap();
        let moved = particles.to_vec().unwrap();
        let moved: Vec<_> = moved.iter().map(|m| ([m.p[0], m.p[1], m.p[2]], m.id[0])).collect();
        assert_eq!(moved, [([1.5, 3.0, 4.5], 13), ([2.5, 5.0, 7.5], 23)]);
        assert_eq!(size.to_vec().unwrap(), [32]);
    });
}

#[test]
fn arguments_are_converted_by_value_or_refused_by_name() {
    for_each_device(|device| {
        let scale = KERNELS.kernel(device, "scale");
        let data = Buffer::from_slice(device, &[1.0f32, 2.0]).unwrap();
        let integers = Buffer::from_slice(device, &[1, 2]).unwrap();
        scale.launch(2, args![6, &data]).unwrap();
        for (launch, name) in [
            (scale.launch(2, args![6]), "data"),
            (scale.launch(2, args![&data, &data]), "factor"),
            (scale.launch(2, args![6, &integers]), "data"),
            (scale.launch(2, args![6, 6]), "data"),
        ] {
            let error = launch.expect_err("the arguments are wrong");
            assert_eq!(error.kind(), ErrorKind::InvalidArgument, "{error}");
            assert!(error.to_string().contains(name), "{error}");
        }
        assert_eq!(data.to_vec().unwrap(), [3.0, 6.0]);
    });
}

fn first_result(program: &Program) -> f32 {
    let kernel = &program.kernels()[0];
    let out = Buffer::<f32>::zeros(kernel.device(), 1).unwrap();
    kernel.launch(1, args![&out]).unwrap();
    out.to_vec().unwrap()[0]
}

#[test]
fn a_double_runs_or_is_an_error_at_its_line() {
    let text = "kernel void k(global float *out) {\n\n    double x = *out + 1e-60;\n    *out = x * 2e60;\n}";
    for_each_device(|device| {
        let built = Program::build(device, Source::new("wide.cl", text));
        if device.has_doubles() {
            assert_eq!(first_result(&built.unwrap()), 2.0);
        } else {
            let error = built.unwrap_err().to_string();
            assert!(error.contains("wide.cl:3") && error.contains("double"), "{error}");
        }
    });
}

#[test]
fn files_as_editors_save_them_give_the_plain_files_result() {
    let plain = "#include \"half.h\"\n// caf?\n#define SUM \\\n    (HALF + WHOLE)\n\
                 kernel void k(global float *out) { *out = SUM + __LINE__; }\n";
    let latin1 = plain.bytes().map(|byte| if byte == b'?' { 0xE9 } else { byte }).collect();
    let forms: [(_, Vec<u8>); 4] = [
        ("plain", plain.into()),
        ("byte-order mark", format!("\u{FEFF}{plain}").into()),
        ("CRLF", plain.replace('\n', "\r\n").into()),
        ("Latin-1", latin1),
    ];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("half.h"), "\u{FEFF}#define HALF 0.5f\r\n").unwrap();
    let (path, options) = (folder.path().join("saved.cl"), BuildOptions::new().define("WHOLE", 10));
    for_each_device(|device| {
        for (form, bytes) in &forms {
            std::fs::write(&path, bytes).unwrap();
            let program = Program::build_with(device, Source::from_file(&path).unwrap(), &options);
            assert_eq!(first_result(&program.unwrap()), 15.5, "{form}");
        }
    });
}
