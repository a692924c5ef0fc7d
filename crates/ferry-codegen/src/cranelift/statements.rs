//! Statements and control flow.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_frontend::Switch;
use ferry_ir::{Case, Label, MemoryScope, Statement, Value};

use super::group::Emitter;
use super::liveness::{Slot, group_barrier};
use super::values::MEMORY;

const JUMPS_PER_RELAY: u32 = 64;

/// The block through which jumps to some exit now go.
pub(super) struct Relay {
    block: ir::Block,
    jumps: u32,
}

impl Emitter<'_> {
    /// Whether control goes on past the end.
    pub fn block(&mut self, block: &[Statement]) -> bool {
        block.iter().for_each(|statement| self.statement(statement));
        !block.last().is_some_and(Statement::is_jump)
    }

    fn block_then(&mut self, block: &[Statement], next: ir::Block) {
        if self.block(block) {
            self.b.ins().jump(next, &[]);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Let(value) if self.source.liveness.is_fixed(value) => {}
            Statement::Let(value) => self.evaluate(value),
            Statement::Write(variable, value) => {
                let lanes = self.lanes(value);
                self.write_slot(Slot::Variable(variable), &lanes);
            }
            Statement::Store { pointer, value, .. } => self.store(pointer, value),
            Statement::AtomicStore { pointer, value, .. } if self.source.is_shared(pointer) => {
                let (address, value) = (self.scalar(pointer), self.scalar(value));
                self.b.ins().atomic_store(MEMORY, value, address);
            }
            Statement::AtomicStore { pointer, value, .. } => self.store(pointer, value),
            Statement::Call(..) => unreachable!("every call is inlined"),
            Statement::If { condition, ref accept, ref reject } => {
                self.branch(condition, accept, reject);
            }
            Statement::Block { label, ref body } => {
                let exit = self.new_exit(label);
                self.block_then(body, exit);
                self.enter(exit);
            }
            Statement::Loop { label, ref body, .. } => {
                let (head, exit) = (self.b.create_block(), self.new_exit(label));
                self.b.ins().jump(head, &[]);
                self.b.switch_to_block(head);
                self.block_then(body, head);
                self.b.seal_block(head);
                self.enter(exit);
            }
            Statement::Switch { label, selector, ref cases } => self.switch(label, selector, cases),
            Statement::Break(label) => self.jump_out(self.exits[&label]),
            Statement::Return(_) => self.leave(),
            Statement::Barrier(..) | Statement::Fence(..) => {
                self.order_memory(statement);
                if group_barrier(statement).is_some() {
                    self.wait();
                }
            }
            Statement::Prefetch(_) => {}
        }
    }

    /// One thread runs a whole group, so only other groups could see accesses out of order.
    pub fn order_memory(&mut self, statement: &Statement) {
        let concerns_others = match *statement {
            Statement::Barrier(fence, _) => fence.global && fence.scope == MemoryScope::Device,
            // OpenCL C 1.2 has no wider scope to ask for, so programs use any fence between groups.
            Statement::Fence(fence, _) => fence.global,
            _ => false,
        };
        if concerns_others {
            self.b.ins().fence();
        }
    }

    /// To find dominators, Cranelift walks from each jump up to where all jumps to that block
    /// meet. In an oversized kernel, a chain of relays keeps each such walk short.
    pub fn jump_out(&mut self, exit: ir::Block) {
        let relay = self.relays.entry(exit).or_insert(Relay { block: exit, jumps: 0 });
        if self.source.registers.stay_in_frame && relay.jumps == JUMPS_PER_RELAY {
            let next = self.b.create_block();
            self.b.ins().jump(next, &[]);
            self.b.switch_to_block(next);
            self.b.ins().jump(relay.block, &[]);
            *relay = Relay { block: next, jumps: 0 };
        } else {
            self.b.ins().jump(relay.block, &[]);
        }
        relay.jumps += 1;
    }

    /// Goes to the first block if the integer is not zero. Cranelift stops lifting code out of a
    /// loop once it has visited the loop's exit, and visits a branch's first target last.
    pub fn branch_to(
        &mut self,
        condition: ir::Value,
        [yes, no]: [ir::Block; 2],
        no_may_exit: bool,
    ) {
        if no_may_exit {
            let fails = self.b.ins().icmp_imm_u(IntCC::Equal, condition, 0);
            self.b.ins().brif(fails, no, &[], yes, &[]);
        } else {
            self.b.ins().brif(condition, yes, &[], no, &[]);
        }
    }

    fn new_exit(&mut self, label: Label) -> ir::Block {
        let exit = self.b.create_block();
        self.exits.insert(label, exit);
        exit
    }

    fn branch(&mut self, condition: Value, accept: &[Statement], reject: &[Statement]) {
        let (condition, exit) = (self.scalar(condition), self.b.create_block());
        let accepted = self.b.create_block();
        let rejected = if reject.is_empty() { exit } else { self.b.create_block() };
        self.branch_to(
            condition,
            [accepted, rejected],
            reject.last().is_some_and(Statement::is_jump),
        );
        self.enter(accepted);
        self.block_then(accept, exit);
        if !reject.is_empty() {
            self.enter(rejected);
            self.block_then(reject, exit);
        }
        self.enter(exit);
    }

    fn switch(&mut self, label: Label, selector: Value, cases: &[Case]) {
        let mut arms: Vec<_> = cases.iter().map(|_| self.b.create_block()).collect();
        arms.push(self.new_exit(label));
        let mut switch = Switch::new();
        for (case, &arm) in cases.iter().zip(&arms) {
            case.values.iter().for_each(|value| switch.set_entry(value.bits.into(), arm));
        }
        let default = cases.iter().position(|case| case.is_default).unwrap_or(cases.len());
        let selector = self.scalar(selector);
        switch.emit(&mut self.b, selector, arms[default]);
        self.enter(arms[0]);
        for (case, &next) in cases.iter().zip(&arms[1..]) {
            self.block_then(&case.body, next);
            self.enter(next);
        }
    }

    fn store(&mut self, pointer: Value, value: Value) {
        let (address, lanes) = (self.scalar(pointer), self.lanes(value));
        self.store_lanes(&lanes, address, 0);
    }
}
