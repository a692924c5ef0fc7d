//! Removes what cannot affect a result, and closes the gaps in the function's tables.

use std::mem::{replace, take};

use crate::function::{Block, Function, Statement, Value, Variable, walk};
use crate::op::Op;

pub(super) fn remove(function: &mut Function) {
    let mut body = take(&mut function.body);
    take_constant_branches(function, &mut body);
    let live = Liveness::of(function, &body);
    let values = function.values.compact(&live.values);
    let variables = function.variables.compact(&live.variables);
    let objects = function.objects.compact(&live.objects);
    for (_, def) in function.values.iter_mut() {
        def.op.for_each_operand_mut(|operand| *operand = values[operand.index()]);
        match &mut def.op {
            Op::Read(variable) => *variable = variables[variable.index()],
            Op::ObjectAddress(object) => *object = objects[object.index()],
            _ => {}
        }
    }
    retain_live(&mut body, &live, &values, &variables);
    function.body = body;
}

fn take_constant_branches(function: &Function, block: &mut Block) {
    let mut changes = false;
    for statement in block.iter_mut().filter(|statement| !statement.is_let()) {
        statement.blocks_mut().for_each(|inner| take_constant_branches(function, inner));
        changes |= matches!(*statement, Statement::If { condition, .. }
            if function.literal(condition).is_some());
    }
    if !changes {
        return;
    }
    for statement in take(block) {
        match statement {
            Statement::If { condition, accept, reject }
                if let Some(literal) = function.literal(condition) =>
            {
                block.extend(if literal.bits != 0 { accept } else { reject });
            }
            _ => block.push(statement),
        }
        if block.last().is_some_and(Statement::is_jump) {
            break;
        }
    }
}

struct Liveness {
    values: Vec<bool>,
    variables: Vec<bool>,
    objects: Vec<bool>,
}

impl Liveness {
    fn of(function: &Function, body: &Block) -> Self {
        let mut needed: Vec<Value> = Vec::new();
        let mut written = vec![Vec::new(); function.variables.len()];
        walk(body, &mut |statement| match *statement {
            Statement::Let(value) if function.values[value].op.has_effect() => needed.push(value),
            Statement::Write(variable, value) => written[variable.index()].push(value),
            _ => statement.for_each_operand(|operand| needed.push(operand)),
        });
        let mut live = Self {
            values: vec![false; function.values.len()],
            variables: vec![false; function.variables.len()],
            objects: vec![false; function.objects.len()],
        };
        while let Some(value) = needed.pop() {
            if replace(&mut live.values[value.index()], true) {
                continue;
            }
            match &function.values[value].op {
                Op::Read(variable) => {
                    live.variables[variable.index()] = true;
                    needed.append(&mut written[variable.index()]);
                }
                Op::ObjectAddress(object) => live.objects[object.index()] = true,
                op => op.for_each_operand(|operand| needed.push(operand)),
            }
        }
        live
    }
}

/// Takes the new id of each value and variable that is live.
fn retain_live(block: &mut Block, live: &Liveness, values: &[Value], variables: &[Variable]) {
    block.retain_mut(|statement| match statement {
        Statement::Let(value) => live.values[replace(value, values[value.index()]).index()],
        Statement::Write(variable, value) => {
            *value = values[value.index()];
            live.variables[replace(variable, variables[variable.index()]).index()]
        }
        _ => {
            statement.for_each_operand_mut(|operand| *operand = values[operand.index()]);
            statement.blocks_mut().for_each(|inner| retain_live(inner, live, values, variables));
            true
        }
    });
}
