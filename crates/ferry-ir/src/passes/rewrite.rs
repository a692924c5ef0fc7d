//! Rebuilds a function, letting a pass replace some of its operations.

use crate::builder::FunctionBuilder;
use crate::function::{Block, Function, Statement, Value, ValueDef};
use crate::op::Op;
use crate::types::TypeId;

/// Calls `lower` for each value, with its operands already rewritten. It emits the replacement
/// and returns it, or returns `None` to keep the operation. Whatever becomes constant is folded.
pub(super) fn rewrite_values(
    function: &mut Function,
    mut lower: impl FnMut(&mut FunctionBuilder, &Op, TypeId) -> Option<Value>,
) {
    let mut builder = FunctionBuilder::new(function.without_code());
    let Function { values: old_values, body: old_body, .. } = std::mem::take(function);
    let mut renamed = vec![Value::new(0); old_values.len()];
    rewrite_block(&mut builder, old_body, &mut renamed, &mut |builder, renamed, value| {
        let ValueDef { mut op, ty, location } = old_values[value].clone();
        op.for_each_operand_mut(|operand| *operand = renamed[operand.index()]);
        builder.location = location;
        lower(builder, &op, ty).unwrap_or_else(|| builder.emit(op, ty))
    });
    *function = builder.finish();
}

fn rewrite_block(
    builder: &mut FunctionBuilder,
    block: Block,
    renamed: &mut [Value],
    rewrite: &mut dyn FnMut(&mut FunctionBuilder, &[Value], Value) -> Value,
) {
    for mut statement in block {
        if let Statement::Let(value) = statement {
            renamed[value.index()] = rewrite(builder, renamed, value);
            continue;
        }
        statement.for_each_operand_mut(|operand| *operand = renamed[operand.index()]);
        for inner in statement.blocks_mut() {
            let old = std::mem::take(inner);
            *inner = builder.block(|builder| rewrite_block(builder, old, renamed, rewrite));
        }
        builder.push(statement);
    }
}
