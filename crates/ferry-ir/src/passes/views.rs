//! Lets a kernel's buffers start anywhere in their memory. Drivers bind only coarsely aligned
//! parts of a buffer, so the kernel is given the whole, and moves its pointers itself.

use crate::builder::FunctionBuilder;
use crate::function::{Parameter, Value};
use crate::module::{Kernel, KernelParameter, Module, ParameterRole};
use crate::types::{AddressSpace, Scalar, Types};

/// A module of one kernel, which has a [`ParameterRole::ViewStart`] for each of its buffers. The
/// pointers are moved by `prepare`, so bounds checks see each view as a whole buffer.
pub fn taking_views(module: &Module, kernel: usize) -> Module {
    let (mut kernel, mut module) = (module.kernels[kernel].clone(), module.clone());
    let parameters = &mut module.functions[kernel.function].parameters;
    for (index, declared) in (0..).zip(parameters.clone()) {
        if module.types.as_pointer(declared.ty).is_some_and(|p| p.0 != AddressSpace::Local) {
            let (name, role) =
                (format!("{}_start", declared.name), ParameterRole::ViewStart(index));
            parameters.push(Parameter { name, ty: module.size_type.id(), restrict: false });
            let type_name = String::new();
            kernel.parameters.push(KernelParameter { type_name, read_only: true, role });
        }
    }
    module.kernels = vec![kernel];
    module
}

/// The hidden parameter that says where the view in this parameter starts.
pub(super) fn start_parameter(kernel: &Kernel, pointer: u32) -> Option<u32> {
    let role = ParameterRole::ViewStart(pointer);
    kernel.parameters.iter().position(|parameter| parameter.role == role).map(|index| index as u32)
}

/// Where the view in a parameter starts, if it is given one.
pub(super) fn moved_pointer(
    b: &mut FunctionBuilder,
    types: &mut Types,
    kernel: &Kernel,
    index: u32,
) -> Option<Value> {
    let start = b.parameter(types, start_parameter(kernel, index)?);
    let whole = b.parameter(types, index);
    let (_, element) = b.pointer_type(types, whole);
    if types.layout(element).size != 0 {
        return Some(b.offset(whole, start));
    }
    let bytes = b.pointer_cast(types, whole, Scalar::U8.id());
    let moved = b.offset(bytes, start);
    Some(b.pointer_cast(types, moved, element))
}
