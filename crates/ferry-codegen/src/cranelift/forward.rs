//! Replaces a read of a variable with the value written, where that is plain to see. Only as a value
//! can it be seen to be cheap to compute again, or to be the same for many items.

use ferry_ir::{Block, Function, Op, Statement, Value, walk, walk_mut};

pub(super) fn forward_writes(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    let mut pass = Forward {
        writes_left: vec![0; function.variables.len()],
        held: vec![None; function.variables.len()],
        is_read: vec![false; function.variables.len()],
        replacements: vec![None; function.values.len()],
        loop_depth: 0,
        function,
    };
    walk(&body, &mut |statement| {
        if let Statement::Write(variable, _) = statement {
            pass.writes_left[variable.index()] += 1;
        }
    });
    pass.block(&mut body);
    let is_needed = |statement: &Statement| match statement {
        Statement::Write(variable, _) => pass.is_read[variable.index()],
        _ => true,
    };
    body.retain(is_needed);
    walk_mut(&mut body, &mut |statement| {
        statement.blocks_mut().for_each(|block| block.retain(is_needed));
    });
    function.body = body;
}

struct Forward<'a> {
    function: &'a mut Function,
    /// By variable: how many writes the pass has yet to come to.
    writes_left: Vec<u32>,
    loop_depth: u32,
    /// What each variable holds, from a write to the end of that block, and the write's loop depth.
    held: Vec<Option<(Value, u32)>>,
    /// Whether a read of the variable remains.
    is_read: Vec<bool>,
    replacements: Vec<Option<Value>>,
}

impl Forward<'_> {
    fn block(&mut self, block: &mut Block) {
        block.retain_mut(|statement| self.keeps(statement));
        for statement in block {
            if let Statement::Write(variable, _) = statement {
                self.held[variable.index()] = None;
            }
        }
    }

    fn keeps(&mut self, statement: &mut Statement) -> bool {
        let replace = |value: &mut Value| {
            *value = self.replacements[value.index()].unwrap_or(*value);
        };
        statement.for_each_operand_mut(replace);
        match *statement {
            Statement::Let(value) => {
                let op = &mut self.function.values[value].op;
                op.for_each_operand_mut(replace);
                if let Op::Extract(vector, lane) = *op
                    && let Op::Compose(lanes) = &self.function.values[vector].op
                {
                    self.replacements[value.index()] = Some(lanes[usize::from(lane)]);
                    return false;
                }
                if let Op::Read(variable) = self.function.values[value].op {
                    // In a loop that has begun since, a later write may come before this read.
                    let is_last = self.writes_left[variable.index()] == 0;
                    let held = self.held[variable.index()]
                        .filter(|&(_, depth)| is_last || depth == self.loop_depth)
                        .map(|(value, _)| value);
                    self.replacements[value.index()] = held;
                    self.is_read[variable.index()] |= held.is_none();
                    return held.is_none();
                }
            }
            Statement::Write(variable, value) => {
                self.writes_left[variable.index()] -= 1;
                self.held[variable.index()] = Some((value, self.loop_depth));
            }
            Statement::Loop { ref mut body, .. } => {
                self.loop_depth += 1;
                self.block(body);
                self.loop_depth -= 1;
            }
            _ => statement.blocks_mut().for_each(|inner| self.block(inner)),
        }
        true
    }
}
