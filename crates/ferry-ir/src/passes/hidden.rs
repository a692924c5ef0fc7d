//! Gives a kernel its hidden parameters while it is copied, since each copy of its own would cost as
//! much as the inlining.

use super::grid::Grid;
use super::inline::EmptyCopy;
use super::views;
use crate::function::{Function, Parameter};
use crate::module::{Kernel, KernelParameter, ParameterRole};
use crate::op::Op;
use crate::types::{AddressSpace, Scalar, Types};

pub(super) fn copy_with_parameters(
    types: &mut Types,
    size_type: Scalar,
    kernel: &mut Kernel,
    mut copy: EmptyCopy<'_>,
) -> Function {
    let print_buffer = kernel.parameters.len() as u32;
    if copy.prints() {
        let (type_name, role) = ("uint".to_owned(), ParameterRole::PrintBuffer);
        kernel.parameters.push(KernelParameter { type_name, read_only: false, role });
        let ty = types.pointer(AddressSpace::Global, Scalar::U32.id());
        copy.add_parameter(Parameter { name: "printed".to_owned(), ty, restrict: false });
    }
    // An item that others wait for cannot leave early, so such a kernel gets exact groups instead.
    kernel.masks_extra_items = !copy.items_cooperate();
    let mut grid = Grid { kernel, size_type };
    let mut function = copy.finish(&mut |b, op, ty| match *op {
        Op::Parameter(index) => views::moved_pointer(b, types, grid.kernel, index),
        Op::PrintBuffer => Some(b.emit(Op::Parameter(print_buffer), ty)),
        Op::WorkItem(query, dimension) => Some(grid.query(b, query, dimension)),
        _ => None,
    });
    // Where nothing happens, extra items do no harm.
    if grid.kernel.masks_extra_items && !function.body.is_empty() {
        grid.mask_extra_items(&mut function);
    }
    function
}
