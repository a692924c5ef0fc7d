//! The macros, constants and type names that belong to the built-ins.

use ferry_ir::{Capabilities, MemoryScope, Scalar};

use super::emit::Term;

pub const LOCAL_FENCE: i128 = 1;
pub const GLOBAL_FENCE: i128 = 2;

/// The values are clang's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Relaxed = 0,
    Acquire = 2,
    Release = 3,
    AcquireRelease = 4,
    Sequential = 5,
}

const WORK_ITEM: i32 = 0;
const WORK_GROUP: i32 = 1;
const DEVICE: i32 = 2;
const SUB_GROUP: i32 = 4;

/// An order that is absent or not constant counts as the strongest.
pub fn order_of(argument: Option<&Term<'_>>) -> Order {
    let known = argument.and_then(|argument| argument.known());
    let weaker = [Order::Relaxed, Order::Acquire, Order::Release, Order::AcquireRelease];
    weaker.into_iter().find(|&order| Some(order as i128) == known).unwrap_or(Order::Sequential)
}

/// A scope that is not constant counts as the widest.
pub fn scope_of(argument: Term<'_>) -> MemoryScope {
    match argument.known().map(|value| value as i32) {
        Some(WORK_ITEM | SUB_GROUP) if argument.emitter.capabilities.sub_groups => {
            MemoryScope::SubGroup
        }
        Some(WORK_ITEM | SUB_GROUP | WORK_GROUP) => MemoryScope::WorkGroup,
        _ => MemoryScope::Device,
    }
}

/// The macros that belong to the built-ins, as name and replacement: the `CLK_*_MEM_FENCE` flags,
/// and the feature macros of atomics and sub-groups.
pub fn predefined_macros(capabilities: &Capabilities) -> Vec<(&'static str, &'static str)> {
    let mut features = vec![
        "cl_khr_global_int32_base_atomics",
        "cl_khr_global_int32_extended_atomics",
        "cl_khr_local_int32_base_atomics",
        "cl_khr_local_int32_extended_atomics",
        "cl_khr_subgroups",
        "cl_khr_subgroup_ballot",
        "cl_khr_subgroup_extended_types",
        "cl_khr_subgroup_shuffle",
        "cl_khr_subgroup_shuffle_relative",
        "__opencl_c_subgroups",
        "__opencl_c_atomic_order_acq_rel",
        "__opencl_c_atomic_order_seq_cst",
        "__opencl_c_atomic_scope_device",
    ];
    if capabilities.long_atomics {
        features.extend(["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"]);
    }
    let flags = [("CLK_LOCAL_MEM_FENCE", "1"), ("CLK_GLOBAL_MEM_FENCE", "2")];
    features.into_iter().map(|name| (name, "1")).chain(flags).collect()
}

/// The `int` that a name such as `memory_order_relaxed` means where the program declares none.
pub fn named_constant(name: &str) -> Option<i32> {
    Some(match name.strip_prefix("memory_")? {
        "order_relaxed" => Order::Relaxed as i32,
        "order_acquire" => Order::Acquire as i32,
        "order_release" => Order::Release as i32,
        "order_acq_rel" => Order::AcquireRelease as i32,
        "order_seq_cst" => Order::Sequential as i32,
        "scope_work_item" => WORK_ITEM,
        "scope_work_group" => WORK_GROUP,
        "scope_device" => DEVICE,
        "scope_sub_group" => SUB_GROUP,
        _ => return None,
    })
}

/// The type that a name such as `atomic_int`, `memory_order` or `cl_mem_fence_flags` means where
/// the program declares none.
pub fn named_type(name: &str) -> Option<Scalar> {
    Some(match name {
        "atomic_int" | "memory_order" | "memory_scope" => Scalar::I32,
        "atomic_uint" | "cl_mem_fence_flags" => Scalar::U32,
        "atomic_long" => Scalar::I64,
        "atomic_ulong" => Scalar::U64,
        "atomic_float" => Scalar::F32,
        "atomic_double" => Scalar::F64,
        _ => return None,
    })
}
