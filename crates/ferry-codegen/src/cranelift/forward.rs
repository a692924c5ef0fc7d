//! Replaces reads of a variable that is written only once with the value written. Most of C's
//! variables are such, and only as values can they be seen to be cheap to compute again.

use ferry_ir::{Block, Function, Op, Statement, Value, walk, walk_mut};

pub(super) fn forward_single_writes(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    let mut pass = Forward {
        write_counts: vec![0; function.variables.len()],
        held: vec![None; function.variables.len()],
        is_read: vec![false; function.variables.len()],
        replacements: vec![None; function.values.len()],
        function,
    };
    walk(&body, &mut |statement| {
        if let Statement::Write(variable, _) = statement {
            pass.write_counts[variable.index()] += 1;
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
    write_counts: Vec<u32>,
    /// What each variable holds, from its only write to the end of that block.
    held: Vec<Option<Value>>,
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
                if let Op::Read(variable) = *op {
                    let held = self.held[variable.index()];
                    self.replacements[value.index()] = held;
                    self.is_read[variable.index()] |= held.is_none();
                    return held.is_none();
                }
            }
            Statement::Write(variable, value) if self.write_counts[variable.index()] == 1 => {
                self.held[variable.index()] = Some(value);
            }
            _ => statement.blocks_mut().for_each(|inner| self.block(inner)),
        }
        true
    }
}
