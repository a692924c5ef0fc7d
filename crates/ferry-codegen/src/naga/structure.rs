//! Removes the labelled blocks that plain `if`s can stand in for.
//!
//! naga's `break` leaves one loop or switch only, so any other jump costs a flag. Most labelled
//! blocks come from `continue` and from inlined returns, and need none.

use ferry_ir::{Block, Label, Statement, walk, walk_mut};

/// How many early exits of one block become nested `if`s. Targets limit the depth of nesting.
const MAX_ADDED_DEPTH: u32 = 16;

pub(super) fn remove_jumps(block: &mut Block) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().for_each(remove_jumps);
        if let Statement::Block { label, body } = &mut statement {
            fall_off_the_end(body, *label, MAX_ADDED_DEPTH);
            if !breaks_to(body, *label) {
                block.append(body);
                if block.last().is_some_and(Statement::is_jump) {
                    return;
                }
                continue;
            }
        }
        block.push(statement);
    }
}

/// Replaces what breaks it can in a block whose end is also the end of `label`.
fn fall_off_the_end(block: &mut Block, label: Label, depth_left: u32) {
    let Some(first) = block.iter().position(|s| breaks_to(std::slice::from_ref(s), label)) else {
        return;
    };
    let mut rest = block.split_off(first + 1);
    match &mut block[first] {
        Statement::Break(_) => _ = block.pop(),
        Statement::If { accept, reject, .. } => {
            let mut depth_left = depth_left;
            if !rest.is_empty() && depth_left > 0 {
                depth_left -= 1;
                match (reaches_end(accept), reaches_end(reject)) {
                    (false, false) => rest.clear(),
                    (false, true) => reject.append(&mut rest),
                    (true, false) => accept.append(&mut rest),
                    (true, true) => {}
                }
            }
            if rest.is_empty() {
                fall_off_the_end(accept, label, depth_left);
                fall_off_the_end(reject, label, depth_left);
            }
        }
        last => {
            if let Some(inner) = last.label().filter(|_| rest.is_empty()) {
                walk_mut(std::slice::from_mut(last), &mut |statement| {
                    if matches!(statement, Statement::Break(target) if *target == label) {
                        *statement = Statement::Break(inner);
                    }
                });
            }
        }
    }
    block.append(&mut rest);
}

fn breaks_to(block: &[Statement], label: Label) -> bool {
    let mut found = false;
    walk(block, &mut |statement| found |= matches!(statement, Statement::Break(l) if *l == label));
    found
}

/// False only if control certainly jumps away before the end.
pub(super) fn reaches_end(block: &[Statement]) -> bool {
    match block.last() {
        Some(Statement::If { accept, reject, .. }) => reaches_end(accept) || reaches_end(reject),
        last => !last.is_some_and(Statement::is_jump),
    }
}
