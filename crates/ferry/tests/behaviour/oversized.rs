//! The `cpu` device compiles a kernel with very many branches in another way, to the same effect.

use ferry::{Backend, Buffer, BuildOptions, Grid, Program, args, check};

use crate::harness::for_each_device;

const ITEMS: usize = 8;

/// Has vectors, flags and values that outlive loops and barriers, and many ways out of a loop and
/// of the kernel. `padding` adds branches that change nothing.
fn source(padding: usize) -> String {
    let exits = |jump: &str| -> String {
        (0..150).map(|at| format!("if (stop == {at}) {{ sum += {at}; {jump} }}")).collect()
    };
    let (breaks, returns) = (exits("break;"), exits("out[id] = sum; return;"));
    let padding = "if (n == 0) sum++;".repeat(padding);
    format!(
        "kernel void k(global int *out, int n) {{
            local int shared[{ITEMS}];
            int id = get_local_id(0), sum = 0, stop = id * 25 * n;
            int3 steps = (int3)(id, 1, 2);
            bool is_odd = id & n;
            for (int turn = 0; turn < 3 * n; turn++) {{
                shared[id] = steps.x;
                barrier(CLK_LOCAL_MEM_FENCE);
                sum += shared[(id + 1) % {ITEMS}];
                barrier(CLK_LOCAL_MEM_FENCE);
                int late = sum * 2;
                if (is_odd) sum = late;
                steps += steps.yzy;
            }}
            {padding}
            for (int turn = 0; turn < 2 * n; turn++) {{ {breaks} sum += 1000; }}
            {returns}
            out[id] = -sum;
        }}"
    )
}

fn wanted(id: i32) -> i32 {
    let (neighbour, stop) = ((id + 1) % ITEMS as i32, id * 25);
    let turn = |sum, step| (sum + neighbour + step) * (1 + id % 2);
    let sum = [0, 1, 4].into_iter().fold(0, turn);
    if stop < 150 { sum + 2 * stop } else { -(sum + 2000) }
}

#[test]
fn a_kernel_gives_the_same_results_when_it_is_too_large_to_optimise() {
    for_each_device(|device| {
        if device.backend() != Backend::Cpu {
            return;
        }
        for (padding, is_oversized) in [(0, false), (4096, true)] {
            let source = source(padding);
            let code = check(Backend::Cpu, &source, &BuildOptions::new()).unwrap().code;
            assert_eq!(code.contains("too many branches to optimise"), is_oversized);
            let out = Buffer::<i32>::zeros(device, ITEMS).unwrap();
            let kernel = Program::build(device, &source).unwrap().kernel("k").unwrap();
            kernel.launch(Grid::new(ITEMS).local(ITEMS), args![&out, 1]).unwrap();
            assert_eq!(out.to_vec().unwrap(), (0..ITEMS as i32).map(wanted).collect::<Vec<_>>());
        }
    });
}
