//! Gives a loop its own copy of each variable that it changes and that is needed after it.
//!
//! An item that has left the loop must keep its value while the others go on. With a copy, only the
//! way out writes under a mask, and a counter stays the same for all that are still inside.

use std::collections::{HashMap, HashSet};

use ferry_ir::{Block, Function, Label, Location, Op, Statement, Types, ValueDef, Variable, walk};

use crate::cranelift::liveness::{Details, Liveness, Place};

/// Of variables times breaks, for one loop.
const MAX_COPIES: usize = 32;

#[derive(Default)]
struct Innermost {
    results: Vec<Variable>,
    inner_labels: HashSet<Label>,
}

pub(super) fn copy_results(types: &Types, function: &mut Function) {
    let loops = innermost_loops(types, function);
    let mut body = std::mem::take(&mut function.body);
    give_copies(function, &mut body, &loops);
    function.body = body;
}

fn innermost_loops(types: &Types, function: &Function) -> HashMap<Label, Innermost> {
    let (mut details, mut loops) = (Details::default(), HashMap::new());
    Liveness::new(types, function, Some(&mut details));
    walk(&function.body, &mut |statement| {
        let Statement::Loop { label, body, .. } = statement else { return };
        let after = &details.around[&(statement as Place)].after;
        let (mut found, mut breaks, mut is_innermost) = (Innermost::default(), 0, true);
        walk(body, &mut |inner| match inner {
            Statement::Write(variable, _) if after.binary_search(variable).is_ok() => {
                found.results.push(*variable);
            }
            Statement::Break(_) => breaks += 1,
            Statement::Loop { .. } => is_innermost = false,
            _ => found.inner_labels.extend(inner.label()),
        });
        found.results.sort_unstable();
        found.results.dedup();
        if is_innermost && found.results.len() * breaks <= MAX_COPIES {
            loops.insert(*label, found);
        }
    });
    loops
}

fn give_copies(function: &mut Function, block: &mut Block, loops: &HashMap<Label, Innermost>) {
    for mut statement in std::mem::take(block) {
        if let Statement::Loop { label, body, .. } = &mut statement
            && let Some(found) = loops.get(label)
        {
            let copy = |&result: &Variable| {
                (result, function.variables.push(function.variables[result].clone()))
            };
            let copies: Vec<_> = found.results.iter().map(copy).collect();
            copies.iter().for_each(|&(result, copy)| assign(function, block, copy, result));
            use_copies(function, body, &copies, &found.inner_labels);
        } else {
            statement.blocks_mut().for_each(|inner| give_copies(function, inner, loops));
        }
        block.push(statement);
    }
}

fn use_copies(
    function: &mut Function,
    block: &mut Block,
    copies: &[(Variable, Variable)],
    inner_labels: &HashSet<Label>,
) {
    let rename = |variable: &mut Variable| {
        *variable = copies.iter().find(|pair| pair.0 == *variable).map_or(*variable, |pair| pair.1);
    };
    for mut statement in std::mem::take(block) {
        match &mut statement {
            Statement::Let(value) => {
                if let Op::Read(variable) = &mut function.values[*value].op {
                    rename(variable);
                }
            }
            Statement::Write(variable, _) => rename(variable),
            Statement::Break(label) if !inner_labels.contains(label) => {
                copies.iter().for_each(|&(result, copy)| assign(function, block, result, copy));
            }
            other => other
                .blocks_mut()
                .for_each(|inner| use_copies(function, inner, copies, inner_labels)),
        }
        block.push(statement);
    }
}

fn assign(function: &mut Function, block: &mut Block, to: Variable, from: Variable) {
    let (op, ty) = (Op::Read(from), function.variables[from].ty);
    let value = function.values.push(ValueDef { op, ty, location: Location::default() });
    block.extend([Statement::Let(value), Statement::Write(to, value)]);
}
