//! The kernel that copies between buffers where the bytes are not whole words.

use ferry_ir::{
    AddressSpace, BinaryOp, CompareOp, Function, FunctionBuilder, HardwareId, KernelParameter,
    Module, Op, Parameter, ParameterRole, Scalar,
};

use super::device::Context;
use super::pipeline;
use super::queue::Launch;
use super::transfer::WORD;
use crate::device::{Argument, Dispatch, Handle, Kernel};
use crate::error::Result;

const LOCAL_SIZE: u32 = 128;

/// The most that one launch copies, which keeps it within 65,535 groups.
pub(super) const MAX_BYTES: u64 = 16 << 20;

pub(super) fn build(context: &Context) -> Result<Kernel> {
    Ok(pipeline::build(context, &module())?.remove(0))
}

pub(super) fn launch(
    context: &Context,
    kernel: &Kernel,
    from: (&Handle, u64),
    to: (&Handle, u64),
    bytes: u64,
) -> Result<Launch> {
    let words = (to.1 % WORD + bytes).div_ceil(WORD);
    let numbers = [from.1, to.1, bytes, words].map(|number| (number as u32).to_le_bytes());
    let buffers = [from, to].map(|(memory, at)| Argument::Buffer { memory, bytes: at + bytes });
    let mut arguments = buffers.to_vec();
    arguments.extend(numbers.iter().map(|number| Argument::Value(number)));
    // With its hidden parameters zero, the kernel masks no items but by its own test.
    arguments.resize(kernel.signature.parameters.len(), Argument::Value(&[]));
    let groups = [(words as u32).div_ceil(LOCAL_SIZE), 1, 1];
    let dispatch = Dispatch { groups, local_size: [LOCAL_SIZE, 1, 1] };
    pipeline::launch(context, kernel, dispatch, &arguments)
}

/// Each item owns one word of the destination, and replaces those of its bytes that are in range.
fn module() -> Module {
    use BinaryOp::{Add, And, Multiply, Or, ShiftLeft, ShiftRight, Subtract};
    const U32: Scalar = Scalar::U32;
    let mut module = Module::new(U32);
    let types = &mut module.types;
    let [from, to] = [Scalar::U8, U32].map(|to| types.pointer(AddressSpace::Global, to.id()));
    let numbers = ["from_offset", "to_offset", "bytes", "words"].map(|name| (name, U32.id()));
    let parameter = |(name, ty): (&str, _)| Parameter { name: name.to_owned(), ty, restrict: true };
    let parameters =
        [("from", from), ("to", to)].into_iter().chain(numbers).map(parameter).collect();
    let name = "copy_bytes".to_owned();
    let mut b =
        FunctionBuilder::new(Function { name: name.clone(), parameters, ..Function::default() });
    let [from, to, from_offset, to_offset, bytes, words] =
        [0, 1, 2, 3, 4, 5].map(|index| b.parameter(types, index));

    let with = |b: &mut FunctionBuilder, op, left, number: i128| {
        let number = b.integer(U32, number);
        b.binary(op, left, number)
    };
    let [group, local] =
        [HardwareId::GroupId, HardwareId::LocalId].map(|id| b.emit(Op::Hardware(id, 0), U32.id()));
    let group_start = with(&mut b, Multiply, group, LOCAL_SIZE.into());
    let item = b.binary(Add, group_start, local);
    let has_word = b.compare(CompareOp::Less, item, words);
    b.when(has_word, |b| {
        let first_word = with(b, ShiftRight, to_offset, 2);
        let index = b.binary(Add, first_word, item);
        let destination = b.offset(to, index);
        let (word, before) = (b.new_variable("word", U32.id()), b.load(types, destination, false));
        b.write(word, before);
        let word_start = with(b, ShiftLeft, index, 2);
        // Before the range, this wraps to a huge number.
        let first_position = b.binary(Subtract, word_start, to_offset);
        for byte in 0..4 {
            let position = with(b, Add, first_position, byte);
            let is_copied = b.compare(CompareOp::Less, position, bytes);
            b.when(is_copied, |b| {
                let index = b.binary(Add, from_offset, position);
                let source = b.offset(from, index);
                let value = b.load(types, source, false);
                let (value, so_far) = (b.convert(value, U32), b.read(word));
                let placed = with(b, ShiftLeft, value, byte * 8);
                let others = with(b, And, so_far, !(0xff << (byte * 8)));
                let merged = b.binary(Or, others, placed);
                b.write(word, merged);
            });
        }
        let after = b.read(word);
        b.store(destination, after, false);
    });

    let function = b.finish();
    let described =
        KernelParameter { type_name: String::new(), read_only: false, role: ParameterRole::User };
    let parameters = vec![described; function.parameters.len()];
    module.kernels.push(ferry_ir::Kernel {
        name,
        function: module.functions.push(function),
        parameters,
        required_local_size: None,
        masks_extra_items: false,
    });
    module
}
