//! What only this back end does. The behaviour suite covers the language.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use ferry_codegen::cranelift::MAX_PRIVATE_BYTES;
use ferry_ir::{
    AddressSpace, BinaryOp, CompareOp, Fence, Function, FunctionBuilder, HardwareId, Intrinsic,
    KernelParameter, Location, MemoryScope, Op, Parameter, ParameterRole, Scalar, Statement, Type,
    Types, Value,
};

use super::*;
use crate::device::{Argument, Dispatch};

type Reference<T> = fn(T) -> T;

#[derive(Default)]
struct MemoryCache {
    entries: Mutex<HashMap<Vec<u8>, Vec<u8>>>,
    stores: AtomicU32,
}

impl Cache for MemoryCache {
    fn load(&self, key: &[&[u8]]) -> Option<Vec<u8>> {
        self.entries.lock().unwrap().get(&key.concat()).cloned()
    }

    fn store(&self, key: &[&[u8]], bytes: &[u8]) {
        self.entries.lock().unwrap().insert(key.concat(), bytes.to_vec());
        self.stores.fetch_add(1, Ordering::Relaxed);
    }
}

fn device(extensions: bool) -> Cpu {
    Cpu::new(Arc::new(Host::with_extensions(extensions).unwrap()), 3, 1 << 20).unwrap()
}

/// A kernel whose body is given its local id and a pointer to its own element of a buffer.
fn module(
    element: Scalar,
    body: impl FnOnce(&mut FunctionBuilder, &mut Types, Value, Value),
) -> Module {
    let mut module = Module::new(Scalar::U64);
    module.files.push("test.cl".to_owned());
    let ty = module.types.pointer(AddressSpace::Global, element.id());
    let parameters = vec![Parameter { name: "data".to_owned(), ty, restrict: false }];
    let mut b = FunctionBuilder::new(Function { parameters, ..Function::default() });
    let [group, size, id] = [HardwareId::GroupId, HardwareId::LocalSize, HardwareId::LocalId]
        .map(|id| b.emit(Op::Hardware(id, 0), Scalar::U32.id()));
    let start = b.binary(BinaryOp::Multiply, group, size);
    let (index, data) = (b.binary(BinaryOp::Add, start, id), b.parameter(&mut module.types, 0));
    let own = b.offset(data, index);
    body(&mut b, &mut module.types, id, own);
    let (type_name, role) = (element.name().to_owned(), ParameterRole::User);
    module.kernels.push(ferry_ir::Kernel {
        name: "test".to_owned(),
        function: module.functions.push(b.finish()),
        parameters: vec![KernelParameter { type_name, read_only: false, role }],
        required_local_size: None,
        masks_extra_items: false,
    });
    module
}

fn run<T: bytemuck::Pod>(cpu: &Cpu, kernel: &Kernel, group: u32, data: &[T]) -> Result<Vec<T>> {
    let bytes = size_of_val(data) as u64;
    let memory = cpu.allocate(bytes.next_multiple_of(16))?;
    let mut arguments = vec![Argument::Buffer { memory: &memory, bytes }];
    // The grid's fields are all `uint`, and unused while there are no extra items.
    arguments.resize(kernel.signature.parameters.len(), Argument::Value(&[0; 4]));
    let dispatch =
        Dispatch { groups: [data.len() as u32 / group, 1, 1], local_size: [group, 1, 1] };
    let mut result = data.to_vec();
    // SAFETY: nothing else uses the memory, and each item touches its own element only.
    unsafe {
        cpu.write(&memory, 0, bytemuck::cast_slice(data))?;
        cpu.create_stream(Urgency::Medium)?.launch(kernel, dispatch, &arguments)?;
        cpu.read(
            &memory,
            0,
            std::slice::from_raw_parts_mut(result.as_mut_ptr().cast(), size_of_val(&*result)),
        )?;
    }
    Ok(result)
}

fn build(cpu: &Cpu, module: &Module) -> Result<Kernel> {
    Ok(cpu.build(module, &MemoryCache::default())?.remove(0))
}

fn barrier(b: &mut FunctionBuilder, line: u32) {
    let fence = Fence { scope: MemoryScope::WorkGroup, local: true, global: false };
    b.push(Statement::Barrier(fence, Location { file: 0, line, column: 1 }));
}

fn applying(intrinsic: Intrinsic) -> Module {
    module(Scalar::F32, |b, types, _, own| {
        let x = b.load(types, own, false);
        let y = b.intrinsic(intrinsic, &vec![x; intrinsic.arity()]);
        b.store(own, y, false);
    })
}

#[test]
fn an_item_that_returns_while_others_wait_is_an_error() {
    let module = module(Scalar::U32, |b, _, id, _| {
        let five = b.integer(Scalar::U32, 5);
        let leaves = b.compare(CompareOp::Equal, id, five);
        barrier(b, 1);
        b.when(leaves, |b| b.push(Statement::Return(None)));
        barrier(b, 2);
    });
    let cpu = device(true);
    let error = run(&cpu, &build(&cpu, &module).unwrap(), 8, &[0u32; 800]).unwrap_err().to_string();
    assert!(error.ends_with("waits at test.cl:2, and local id (5, 0, 0) has returned"), "{error}");
}

#[test]
fn items_at_different_barriers_are_an_error_that_names_both() {
    let module = module(Scalar::U32, |b, _, id, _| {
        let three = b.integer(Scalar::U32, 3);
        let condition = b.compare(CompareOp::Less, id, three);
        let (accept, reject) = (b.block(|b| barrier(b, 4)), b.block(|b| barrier(b, 6)));
        b.push(Statement::If { condition, accept, reject });
    });
    let cpu = device(true);
    let error = run(&cpu, &build(&cpu, &module).unwrap(), 8, &[0u32; 800]).unwrap_err().to_string();
    assert!(
        error.ends_with("(0, 0, 0) waits at test.cl:4, and local id (3, 0, 0) waits at test.cl:6"),
        "{error}"
    );
}

/// Keeps its id in a private array across a barrier, then adds the array's misalignment to it.
fn with_private_array(words: u64, align: u64) -> Module {
    module(Scalar::U32, |b, types, id, own| {
        let ty = types.intern(Type::Array(Scalar::U32.id(), words));
        let object = b.new_object(types, "array", ty, AddressSpace::Private);
        b.function.objects[object].align = align;
        let (array, last) =
            (b.object_address(types, object), b.integer(Scalar::U32, words as i128 - 1));
        let last = b.element(types, array, last);
        b.store(last, id, false);
        barrier(b, 1);
        let address = b.emit(Op::PointerToInteger(array), Scalar::U64.id());
        let (address, align) =
            (b.convert(address, Scalar::U32), b.integer(Scalar::U32, align.into()));
        let (excess, kept) =
            (b.binary(BinaryOp::Remainder, address, align), b.load(types, last, false));
        let sum = b.binary(BinaryOp::Add, kept, excess);
        b.store(own, sum, false);
    })
}

#[test]
fn large_private_objects_are_aligned_and_make_groups_smaller() {
    let cpu = device(true);
    let kernel = build(&cpu, &with_private_array(3 << 20, 4096)).unwrap();
    assert_eq!(kernel.local_items, 21);
    assert_eq!(run(&cpu, &kernel, 4, &[9u32; 8]).unwrap(), [0, 1, 2, 3, 0, 1, 2, 3]);
}

#[test]
fn too_much_private_memory_is_refused_at_build() {
    let error = build(&device(true), &with_private_array(u64::MAX / 2, 4)).err().unwrap();
    assert!(error.to_string().ends_with(&format!("limit is {MAX_PRIVATE_BYTES}")), "{error}");
}

#[test]
fn cached_code_runs_on_another_device_of_the_same_processor_only() {
    let (module, cache) = (applying(Intrinsic::Tgamma), MemoryCache::default());
    for (extensions, stores) in [(true, 1), (true, 1), (false, 1 + u32::from(has_extensions()))] {
        let cpu = device(extensions);
        let kernel = cpu.build(&module, &cache).unwrap().remove(0);
        assert_eq!(run(&cpu, &kernel, 1, &[3.0f32, 5.0]).unwrap(), [2.0, 24.0]);
        assert_eq!(cache.stores.load(Ordering::Relaxed), stores);
    }
}

fn has_extensions() -> bool {
    device(true).host.fingerprint() != device(false).host.fingerprint()
}

#[test]
fn a_processor_without_extensions_rounds_and_fuses_alike() {
    let cpu = device(false);
    let data = [-2.5f32, 0.5, 1.5, -1.0 - 1.0 / 8192.0];
    let cases: [(_, Reference<f32>); 5] = [
        (Intrinsic::Ceil, f32::ceil),
        (Intrinsic::Floor, f32::floor),
        (Intrinsic::Rint, f32::round_ties_even),
        (Intrinsic::Trunc, f32::trunc),
        (Intrinsic::Fma, |x| x.mul_add(x, x)),
    ];
    for (intrinsic, expected) in cases {
        let kernel = build(&cpu, &applying(intrinsic)).unwrap();
        assert_eq!(run(&cpu, &kernel, 2, &data).unwrap(), data.map(expected), "{intrinsic:?}");
    }
}

#[test]
fn native_functions_are_close_and_keep_special_values() {
    let cases: [(_, Reference<f64>); 8] = [
        (Intrinsic::NativeSin, f64::sin),
        (Intrinsic::NativeCos, f64::cos),
        (Intrinsic::NativeExp, f64::exp),
        (Intrinsic::NativeExp2, f64::exp2),
        (Intrinsic::NativeLog, f64::ln),
        (Intrinsic::NativeLog2, f64::log2),
        (Intrinsic::NativeLog10, f64::log10),
        (Intrinsic::NativeRsqrt, |x| x.sqrt().recip()),
    ];
    let mut data: Vec<_> = (-3000..3000).map(|step| step as f32 / 23.0).collect();
    data.extend([f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 1e-30, 127.9, -0.0]);
    for cpu in [device(true), device(false)] {
        for (intrinsic, exact) in cases {
            let results = run(&cpu, &build(&cpu, &applying(intrinsic)).unwrap(), 2, &data).unwrap();
            for (&x, y) in data.iter().zip(results) {
                let expected = exact(x.into()) as f32;
                let is_close = (y - expected).abs() <= 1e-6 + 1e-5 * expected.abs();
                let is_same = y == expected || y.is_nan() && expected.is_nan();
                let is_right = if expected.is_finite() { is_close } else { is_same };
                assert!(is_right, "{intrinsic:?} of {x} is {y}, not {expected}");
            }
        }
    }
}

#[test]
fn memory_beyond_the_machines_is_refused_until_some_is_freed() {
    let cpu = device(true);
    let most = cpu.allocate(3 << 18).unwrap();
    assert!(matches!(cpu.allocate(2 << 18), Err(Error::OutOfMemory)));
    drop(most);
    assert!(cpu.allocate(4 << 18).is_ok());
    let boundless = Cpu::new(Arc::clone(&cpu.host), 1, u64::MAX).unwrap();
    assert!(matches!(boundless.allocate(1 << 62), Err(Error::OutOfMemory)));
}

#[test]
fn a_busy_kernel_changes_to_gangs_for_its_local_size_alone() {
    let cpu = Cpu { lanes: Lanes::OnceWarm, ..device(true) };
    let kernel = build(&cpu, &applying(Intrinsic::NativeExp)).unwrap();
    let (inner, data): (&CpuKernel, Vec<_>) =
        (kernel.handle.get(), (0..4096).map(|i| i as f32 / 99.0).collect());
    let is_single = |row| Arc::ptr_eq(inner.code_for(row).unwrap().best(), &inner.single);
    assert!(is_single(64));
    let first = run(&cpu, &kernel, 64, &data).unwrap();
    let changes = (0..1_000_000).any(|_| {
        let has_changed = !is_single(64);
        assert_eq!(run(&cpu, &kernel, 64, &data).unwrap(), first);
        has_changed
    });
    assert!(changes && is_single(32));
}
