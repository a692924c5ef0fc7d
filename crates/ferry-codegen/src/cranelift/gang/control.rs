//! Statements, and the masks with which a gang follows items that part ways.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_frontend::Variable;
use ferry_ir::{Label, Statement, Value};

use super::Gang;
use super::shapes::Shape;
use crate::cranelift::liveness::{Place, Slot, group_barrier};

/// A statement, or an arm of one, at whose end items wait for the rest.
#[derive(Clone, Copy)]
pub(super) struct Region {
    /// `None` for an arm, and `Some(None)` for the whole kernel.
    label: Option<Option<Label>>,
    /// Where the gang goes on when no lane is active any more.
    end: ir::Block,
    /// The mask of the lanes that have come to the end. It is not kept if all are sure to.
    arrived: Option<Variable>,
}

impl Gang<'_, '_> {
    pub fn body(&mut self, body: &[Statement]) {
        let end = self.e.b.create_block();
        self.within(Region { label: Some(None), end, arrived: None }, body);
    }

    /// Whether control goes on past the end.
    fn block(&mut self, block: &[Statement]) -> bool {
        let was_complete = self.is_complete;
        for statement in block {
            self.statement(statement);
            self.is_complete &= !self.thins(statement);
        }
        self.is_complete = was_complete;
        !block.last().is_some_and(Statement::is_jump)
    }

    fn thins(&self, statement: Place) -> bool {
        self.shapes.thinning.contains(&statement)
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Let(value) if self.e.source.liveness.is_fixed(value) => {}
            Statement::Let(value) => self.evaluate(value),
            Statement::Write(variable, value) => {
                if let Some(&is_masked) = self.shapes.writes.get(&(statement as Place)) {
                    let forms = self.forms_of(value);
                    self.write_home(Slot::Variable(variable), &forms, is_masked);
                }
            }
            Statement::Store { pointer, value, .. } => self.store(pointer, value),
            Statement::AtomicStore { pointer, value, .. } => self.store_atomically(pointer, value),
            Statement::If { condition, ref accept, ref reject } => {
                match self.shapes.of(condition) {
                    Shape::Uniform => self.branch(condition, [accept, reject]),
                    _ => self.take_both_ways(statement, condition, [accept, reject]),
                }
            }
            Statement::Block { label, ref body } | Statement::Loop { label, ref body, .. } => {
                self.labelled(statement, label, body);
            }
            Statement::Break(_) | Statement::Return(_) => self.jump(statement),
            Statement::Barrier(..) | Statement::Fence(..) => {
                self.e.order_memory(statement);
                if group_barrier(statement).is_some() {
                    self.wait();
                }
            }
            Statement::Prefetch(_) => {}
            Statement::Call(..) | Statement::Switch { .. } => unreachable!("none is left"),
        }
    }

    /// The mask.
    pub fn active(&mut self) -> ir::Value {
        if self.is_complete { self.present } else { self.e.b.use_var(self.mask) }
    }

    fn branch(&mut self, condition: Value, arms: [&[Statement]; 2]) {
        let (condition, end) = (self.form_of(condition).first(), self.e.b.create_block());
        let starts = arms.map(|arm| if arm.is_empty() { end } else { self.e.b.create_block() });
        self.e.branch_to(condition, starts, arms[1].last().is_some_and(Statement::is_jump));
        for (arm, start) in arms.into_iter().zip(starts).filter(|(arm, _)| !arm.is_empty()) {
            self.e.enter(start);
            if self.block(arm) {
                self.e.b.ins().jump(end, &[]);
            }
        }
        self.e.enter(end);
    }

    fn take_both_ways(&mut self, statement: &Statement, condition: Value, arms: [&[Statement]; 2]) {
        let (entered, arrived) = self.part(statement);
        let condition = self.form_of(condition);
        let holds = self.bits(&condition);
        let accepted = self.e.b.ins().band(entered, holds);
        let rejected = self.e.b.ins().bxor(entered, accepted);
        let was_complete = std::mem::replace(&mut self.is_complete, false);
        for (arm, lanes) in arms.into_iter().zip([accepted, rejected]) {
            match arm {
                [] => self.arrive(arrived, lanes),
                [jump] if jump.is_jump() => {
                    self.arrive(self.target(jump).expect("it diverges").arrived, lanes);
                }
                _ => {
                    let end = self.e.b.create_block();
                    self.go_on_with(lanes, end);
                    self.within(Region { label: None, end, arrived }, arm);
                }
            }
        }
        self.is_complete = was_complete;
        self.rejoin(entered, arrived);
    }

    fn labelled(&mut self, statement: &Statement, label: Label, body: &[Statement]) {
        let end = self.e.b.create_block();
        let parted = self.shapes.divergent.contains(&Some(label)).then(|| self.part(statement));
        let region = parted.map(|(_, arrived)| Region { label: Some(Some(label)), end, arrived });
        self.e.exits.insert(label, end);
        self.regions.extend(region);
        if let Statement::Loop { .. } = statement {
            let (head, was_complete) = (self.e.b.create_block(), self.is_complete);
            self.is_complete &= region.is_none() && !self.thins(statement);
            self.e.b.ins().jump(head, &[]);
            self.e.b.switch_to_block(head);
            if self.block(body) {
                self.e.b.ins().jump(head, &[]);
            }
            self.e.b.seal_block(head);
            self.is_complete = was_complete;
        } else if self.block(body) {
            self.finish(region.and_then(|region| region.arrived), end);
        }
        self.e.enter(end);
        if let Some((entered, arrived)) = parted {
            self.regions.pop();
            self.rejoin(entered, arrived);
        }
    }

    /// Runs a block, and goes on at the region's end.
    fn within(&mut self, region: Region, block: &[Statement]) {
        self.regions.push(region);
        if self.block(block) {
            self.finish(region.arrived, region.end);
        }
        self.regions.pop();
        self.e.enter(region.end);
    }

    /// Starts a statement in which items may part. Gives what [`rejoin`](Self::rejoin) takes.
    fn part(&mut self, statement: &Statement) -> (ir::Value, Option<Variable>) {
        // A masked write reads the old value, which would seem to be needed all the way here.
        for &variable in &self.shapes.fresh[&(statement as Place)] {
            self.clear_home(Slot::Variable(variable));
        }
        let arrived = self.thins(statement).then(|| self.e.b.declare_var(I32));
        self.clear_arrivals(arrived);
        (self.active(), arrived)
    }

    fn rejoin(&mut self, entered: ir::Value, arrived: Option<Variable>) {
        let Some(arrived) = arrived else { return self.e.b.def_var(self.mask, entered) };
        let lanes = self.e.b.use_var(arrived);
        self.go_on_with(lanes, self.innermost().end);
    }

    fn go_on_with(&mut self, lanes: ir::Value, if_none: ir::Block) {
        let next = self.e.b.create_block();
        self.e.branch_to(lanes, [next, if_none], true);
        self.e.enter(next);
        self.e.b.def_var(self.mask, lanes);
    }

    fn jump(&mut self, jump: &Statement) {
        match (self.target(jump), jump) {
            (Some(target), _) => self.finish(target.arrived, self.innermost().end),
            (None, Statement::Break(label)) => _ = self.e.b.ins().jump(self.e.exits[label], &[]),
            (None, _) => unreachable!("the kernel is a region"),
        }
    }

    /// `None` for a label that all the active items break to together.
    fn target(&self, jump: &Statement) -> Option<Region> {
        let label = if let Statement::Break(label) = *jump { Some(label) } else { None };
        self.regions.iter().rev().find(|region| region.label == Some(label)).copied()
    }

    fn innermost(&self) -> Region {
        *self.regions.last().expect("the kernel is a region")
    }

    /// Leaves the active lanes waiting, and goes on with others.
    fn finish(&mut self, arrived: Option<Variable>, next: ir::Block) {
        if arrived.is_some() {
            let lanes = self.e.b.use_var(self.mask);
            self.arrive(arrived, lanes);
        }
        self.e.b.ins().jump(next, &[]);
    }

    fn arrive(&mut self, arrived: Option<Variable>, lanes: ir::Value) {
        let Some(arrived) = arrived else { return };
        let earlier = self.e.b.use_var(arrived);
        let all = self.e.b.ins().bor(earlier, lanes);
        self.e.b.def_var(arrived, all);
    }

    fn clear_arrivals(&mut self, arrived: Option<Variable>) {
        let Some(arrived) = arrived else { return };
        let none = self.e.constant(I32, 0);
        self.e.b.def_var(arrived, none);
    }

    /// Every item is active at a barrier, so no mask is kept across it.
    fn wait(&mut self) {
        let live = &self.e.source.liveness.barriers[self.e.barriers_passed].live;
        self.e.wait_keeping(live.iter().flat_map(|slot| self.homes[slot].kept()).collect());
        for region in self.regions.clone() {
            self.clear_arrivals(region.arrived);
        }
    }
}
