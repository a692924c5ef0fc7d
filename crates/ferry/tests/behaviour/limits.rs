//! A program past a limit is refused by name, and one below it works, also for a caller with a
//! small stack.

use ferry::{Backend, Buffer, BuildOptions, Device, Grid, Program, Result, args, check};

use crate::harness::for_each_device;

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn kernel(before: &str, body: &str) -> String {
    format!("{before}\nkernel void k(global int *out, int n) {{ {body} }}")
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// Each item sums a private array that it can only index at run time.
fn private_array(bytes: usize) -> String {
    let length = bytes / 4;
    let body = format!(
        "int a[{length}];
        for (int i = 0; i < {length}; i++) a[i] = i + n;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = a[{length} - n];"
    );
    kernel("", &body)
}

fn struct_parameter(bytes: usize) -> String {
    let last = bytes / 4 - 1;
    format!(
        "typedef struct {{ int a[{last} + 1]; }} S;
        kernel void k(global int *out, S s) {{ *out = s.a[{last}]; }}"
    )
}

/// Blocks nest `depth` times 50 deep once the calls are inlined.
fn nested_calls(depth: usize) -> String {
    let tests = "if (x[1] < 3) ".repeat(50);
    let functions = "void f0(global int *x) { x[get_local_id(0)] = 7; }".to_owned()
        + &numbered(depth, |i| format!("void f{}(global int *x) {{ {tests} f{i}(x); }}", i + 1));
    kernel(&functions, &format!("f{depth}(out);"))
}

fn call_tree(depth: usize) -> String {
    "int f0(int x) { return x * x; }".to_owned()
        + &numbered(depth, |i| format!("int f{}(int x) {{ return f{i}(x) + f{i}(~x); }}", i + 1))
}

/// The targets that this build has.
fn targets() -> impl Iterator<Item = Backend> {
    Backend::ALL.iter().copied().filter(|target| match target {
        Backend::Cpu => cfg!(feature = "cpu"),
        Backend::Cuda => cfg!(feature = "cuda"),
        Backend::OpenCl => cfg!(feature = "opencl"),
        _ => cfg!(feature = "wgpu"),
    })
}

fn refusal(target: Backend, source: &str) -> Option<String> {
    on_small_stack(|| check(target, source, &BuildOptions::new()).err().map(|e| e.to_string()))
}

#[track_caller]
fn assert_refused(target: Backend, source: &str, words: &str) {
    let message = refusal(target, source).unwrap_or_else(|| panic!("{target} lacks {words:?}"));
    assert!(message.contains(words) && message.contains("kernel.cl:"), "{target}: {message}");
}

fn run(device: &Device, source: &str, grid: Grid, items: usize) -> Result<Vec<i32>> {
    on_small_stack(|| {
        let out = Buffer::zeros(device, items)?;
        Program::build(device, source)?.kernel("k")?.launch(grid, args![&out, 1])?;
        out.to_vec()
    })
}

#[test]
fn every_target_refuses_what_is_past_a_shared_limit() {
    let many_kernels = numbered(100, |i| format!("kernel void k{i}(global int *x) {{ f14(*x); }}"));
    let cases = [
        (kernel(&call_tree(60), "*out = f60(n);"), "limit of 2000000 operations"),
        (call_tree(14) + &many_kernels, "limit of 2000000 operations"),
        (nested_calls(41), "2000 deep"),
        (kernel("int f(int x) { return f(x); }", "*out = f(n);"), "no recursion"),
        (kernel("", &"{".repeat(300)), "limit of 256 levels"),
        (private_array(17 << 20), "limit of 16 MiB"),
        (kernel("constant char c[17 << 20] = { 1 };", "*out = c[n];"), "limit of 16 MiB"),
    ];
    for target in targets() {
        cases.iter().for_each(|(source, words)| assert_refused(target, source, words));
    }
}

#[test]
fn private_memory_and_parameters_have_a_limit_on_each_target() {
    for target in targets() {
        let (private, parameters) = match target {
            Backend::Cpu => (16 << 20, 16 << 20),
            Backend::Cuda | Backend::OpenCl => (512 << 10, 4 << 10),
            _ => (256 << 10, 32 << 10),
        };
        assert_eq!(refusal(target, &private_array(private - 1024)), None);
        assert_refused(target, &private_array(private + 1024), "private");
        assert_eq!(refusal(target, &struct_parameter(parameters - 256)), None);
        assert_refused(target, &struct_parameter(parameters + 256), "limit");
    }
}

#[test]
fn the_private_memory_of_a_chain_of_calls_adds_up() {
    let function = |i| {
        let rest = format!("a[x] = x; return f{i}(a[x / 2]) + a[1];");
        format!("int f{}(int x) {{ int a[50000]; {rest} }}", i + 1)
    };
    let functions = "int f0(int x) { return x; }".to_owned() + &numbered(100, function);
    for target in targets() {
        assert_refused(target, &kernel(&functions, "*out = f100(n);"), "private");
    }
}

#[test]
#[cfg(all(feature = "cuda", feature = "opencl"))]
fn c_targets_name_what_their_drivers_would_not() {
    assert_refused(Backend::OpenCl, &nested_calls(5), "levels of nested blocks");
    let local = kernel("", "local int a[60000]; a[n] = 1; *out = a[*out];");
    assert_refused(Backend::Cuda, &local, "bytes of local memory");
    let parameters = numbered(1024, |i| format!(", int p{i}"));
    let many = format!("kernel void k(global int *out{parameters}) {{}}");
    assert_refused(Backend::Cuda, &many, "bytes of parameters");
}

#[test]
#[cfg(feature = "wgpu")]
fn a_shader_that_outgrows_its_program_is_refused() {
    let choices = numbered(100, |i| format!("int a{i}[16]; if (n == {i}) p = (int16 *)a{i};"));
    let body = format!("int16 *p = 0; {choices} {} *out = (*p).s0;", "p[n] = *p;".repeat(2000));
    assert_refused(Backend::Vulkan, &kernel("", &body), "operations in a shader");
}

#[test]
fn deep_and_long_programs_run_or_name_the_limit() {
    let arms = numbered(300, |i| format!("if (n == {}) *out = {i}; else ", 300 - i));
    let cases = [
        (nested_calls(1), 7),
        (kernel("", &format!("*out = {}n{};", "(".repeat(250), ")".repeat(250))), 1),
        (kernel("", &format!("*out = n{};", " + n".repeat(4000))), 4001),
        (kernel("", &format!("{arms} *out = -1;")), 299),
    ];
    for_each_device(|device| {
        for (source, wanted) in &cases {
            match run(device, source, Grid::new(1), 2) {
                Ok(found) => assert_eq!(found[0], *wanted),
                // lavapipe takes far less nesting than any other driver.
                Err(error) => assert!(error.to_string().contains("more than 72 deep"), "{error}"),
            }
        }
    });
}

/// PoCL puts the private memory of a whole group on one thread's stack.
#[test]
fn large_private_arrays_in_large_groups_run_or_are_refused() {
    for_each_device(|device| {
        let mut bytes = 32 << 10;
        if device.backend() == Backend::Vulkan && device.driver().contains("NVIDIA") {
            let refusal = run(device, &private_array(bytes), Grid::new(1), 1).unwrap_err();
            assert!(refusal.to_string().contains("private memory"), "{refusal}");
            bytes = 12 << 10;
        }
        let (source, wanted) = (private_array(bytes), vec![bytes as i32 / 4; 4096]);
        assert_eq!(run(device, &source, Grid::new(4096), 4096).unwrap(), wanted);
        match run(device, &source, Grid::new(4096).local(1024), 4096) {
            Ok(found) => assert_eq!(found, wanted),
            Err(error) => assert!(error.to_string().contains("is too large"), "{error}"),
        }
    });
}

#[test]
fn the_largest_group_runs_however_many_registers_the_kernel_wants() {
    for_each_device(|device| {
        let most = device.max_local_items().min(1024) as usize;
        // All these values are alive at the barrier.
        let loads = numbered(96, |i| format!("int v{i} = x[{i} * {most} + id];"));
        let stores = numbered(96, |i| format!("x[{} * {most} + id] = v{i};", (i + 1) % 96));
        let required = format!("__attribute__((reqd_work_group_size({most}, 1, 1)))");
        for attribute in [&required, ""] {
            let source = format!(
                "kernel {attribute} void k(global int *x) {{
                     uint id = get_global_id(0); {loads} barrier(CLK_GLOBAL_MEM_FENCE); {stores}
                 }}"
            );
            // SAFETY: the buffer has 96 elements for each item.
            let options = unsafe { BuildOptions::new().unchecked() };
            let kernel =
                Program::build_with(device, source, &options).unwrap().kernel("k").unwrap();
            let own = most.min(kernel.max_local_items() as usize);
            let grid = Grid::new(most).local(if attribute.is_empty() { own } else { most });
            let mut numbers: Vec<i32> = (0..).take(96 * most).collect();
            let x = Buffer::from_slice(device, &numbers).unwrap();
            kernel.launch(grid, args![&x]).unwrap();
            numbers.rotate_right(most);
            assert!(x.to_vec().unwrap() == numbers);
        }
    });
}

#[test]
fn a_constant_table_is_zero_past_its_initialiser() {
    let tables = "constant short some[9999] = { 1, 2, 3 }; constant int none[5] = { 0 };";
    let source = kernel(tables, "out[0] = some[n + 1]; out[1] = some[9999 - n] + none[n] + 5;");
    for_each_device(|device| assert_eq!(run(device, &source, Grid::new(1), 2).unwrap(), [3, 5]));
    for target in targets().filter(|target| matches!(target, Backend::Cuda | Backend::OpenCl)) {
        assert!(check(target, &source, &BuildOptions::new()).unwrap().code.len() < 9999);
    }
}

#[test]
fn a_large_struct_arrives_whole() {
    let numbers: [i32; 960] = std::array::from_fn(|i| i as i32);
    for_each_device(|device| {
        let program = Program::build(device, struct_parameter(size_of_val(&numbers))).unwrap();
        let out = Buffer::<i32>::zeros(device, 1).unwrap();
        program.kernel("k").unwrap().launch(1, args![&out, &numbers]).unwrap();
        assert_eq!(out.to_vec().unwrap(), [959]);
    });
}
