//! Gives each kernel that prints a hidden parameter for its buffer.

use super::rewrite::rewrite_values;
use crate::function::Parameter;
use crate::module::{KernelParameter, Module, ParameterRole};
use crate::op::Op;

pub(super) fn add_parameters(module: &mut Module) {
    if module.print_formats.is_empty() {
        return;
    }
    for kernel in &mut module.kernels {
        let index = kernel.parameters.len();
        rewrite_values(&mut module.functions[kernel.function], |builder, op, ty| {
            if *op != Op::PrintBuffer {
                return None;
            }
            if kernel.parameters.len() == index {
                let (type_name, role) = ("uint".to_owned(), ParameterRole::PrintBuffer);
                kernel.parameters.push(KernelParameter { type_name, read_only: false, role });
                let parameter = Parameter { name: "printed".to_owned(), ty, restrict: false };
                builder.function.parameters.push(parameter);
            }
            Some(builder.emit(Op::Parameter(index as u32), ty))
        });
    }
}
