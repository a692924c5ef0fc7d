//! Turns small counted loops into straight-line code, in which a variable's reads are the values that
//! were written to it.

use rustc_hash::FxHashMap;

use crate::builder::FunctionBuilder;
use crate::function::{Block, Function, Label, Statement, Value, Variable, walk};
use crate::op::{Literal, Op};

/// `None` if some loop's end cannot be worked out within `most_statements`.
pub(super) fn fully(source: &Function, most_statements: usize) -> Option<Function> {
    chosen(source, most_statements, &|_, _| true)
}

/// Is given a loop, and the literal that a value is or that it reads on entry, where that is known.
pub type Choice<'a> = dyn Fn(&Statement, &dyn Fn(Value) -> Option<Literal>) -> bool + 'a;

/// Leaves the loops that are not chosen as they are. `None` if the rest take over `most_statements`.
pub fn chosen(
    source: &Function,
    most_statements: usize,
    is_chosen: &Choice<'_>,
) -> Option<Function> {
    let shell = Function { label_count: 0, ..source.without_code() };
    let mut unroller = Unroller {
        source,
        is_chosen,
        b: FunctionBuilder::new(shell),
        values: vec![Value::new(0); source.values.len()],
        labels: FxHashMap::default(),
        contents: FxHashMap::default(),
        statements_left: most_statements,
    };
    unroller.block(&source.body)?;
    Some(unroller.b.finish())
}

struct Unroller<'a> {
    source: &'a Function,
    is_chosen: &'a Choice<'a>,
    b: FunctionBuilder,
    /// The latest copy of each value and label.
    values: Vec<Value>,
    labels: FxHashMap<Label, Label>,
    /// What variables are known to hold here.
    contents: FxHashMap<Variable, Value>,
    statements_left: usize,
}

/// Whether control can go on past what was copied.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    GoesOn,
    Jumped,
}

impl Unroller<'_> {
    fn block(&mut self, block: &[Statement]) -> Option<Flow> {
        // An empty block is paid for too, or an empty loop would turn for ever.
        self.statements_left = self.statements_left.checked_sub(1 + block.len())?;
        for statement in block {
            if self.statement(statement)? == Flow::Jumped {
                return Some(Flow::Jumped);
            }
        }
        Some(Flow::GoesOn)
    }

    fn statement(&mut self, statement: &Statement) -> Option<Flow> {
        let known_truth =
            |condition: Value| self.b.function.literal(self.values[condition.index()]);
        match *statement {
            Statement::Let(value) => self.values[value.index()] = self.value(value),
            Statement::If { condition, ref accept, ref reject }
                if let Some(truth) = known_truth(condition) =>
            {
                return self.block(if truth.bits != 0 { accept } else { reject });
            }
            Statement::Block { label, ref body } => {
                self.labelled(label, |this| this.block(body))?
            }
            Statement::Loop { ref body, .. }
                if !(self.is_chosen)(statement, &|v| self.on_entry(v)) =>
            {
                self.forget_writes(body);
                return self.copy(statement);
            }
            Statement::Loop { label, ref body, .. } => self.labelled(label, |this| {
                while this.block(body)? == Flow::GoesOn {}
                Some(Flow::Jumped)
            })?,
            _ => return self.copy(statement),
        }
        Some(Flow::GoesOn)
    }

    fn on_entry(&self, value: Value) -> Option<Literal> {
        match self.source.values[value].op {
            Op::Read(variable) => self.b.function.literal(*self.contents.get(&variable)?),
            _ => self.source.literal(value),
        }
    }

    fn value(&mut self, value: Value) -> Value {
        let def = &self.source.values[value];
        let mut op = def.op.clone();
        op.for_each_operand_mut(|operand| *operand = self.values[operand.index()]);
        self.b.location = def.location;
        match op {
            Op::Read(variable) if let Some(&content) = self.contents.get(&variable) => content,
            _ => self.b.emit(op, def.ty),
        }
    }

    /// Copies what `fill` gives without its label, if it is left only at its end.
    fn labelled(&mut self, old: Label, fill: impl FnOnce(&mut Self) -> Option<Flow>) -> Option<()> {
        let (label, before) = (self.b.new_label(), self.contents.clone());
        self.labels.insert(old, label);
        self.b.begin_block();
        fill(self)?;
        let mut body = self.b.end_block();
        let leaves =
            |statement: &Statement| matches!(*statement, Statement::Break(to) if to == label);
        body.pop_if(|last| leaves(last));
        let mut is_left_early = false;
        walk(&body, &mut |statement| is_left_early |= leaves(statement));
        if is_left_early || body.last().is_some_and(Statement::is_jump) {
            self.contents = before;
            self.forget_writes(&body);
            self.b.push(Statement::Block { label, body });
        } else {
            body.into_iter().for_each(|statement| self.b.push(statement));
        }
        Some(())
    }

    /// For a statement that stays as it is.
    fn copy(&mut self, statement: &Statement) -> Option<Flow> {
        let mut copy = statement.without_blocks();
        copy.for_each_operand_mut(|operand| *operand = self.values[operand.index()]);
        match &mut copy {
            Statement::Write(variable, value) => _ = self.contents.insert(*variable, *value),
            Statement::Break(label) => *label = self.labels[label],
            Statement::Switch { label, .. } | Statement::Loop { label, .. } => {
                let old = std::mem::replace(label, self.b.new_label());
                self.labels.insert(old, *label);
            }
            _ => {}
        }
        // What one arm writes is unknown in the next, into which a case can fall.
        for (to, from) in copy.blocks_mut().zip(statement.blocks()) {
            let before = self.contents.clone();
            self.b.begin_block();
            self.block(from)?;
            (*to, self.contents) = (self.b.end_block(), before);
            self.forget_writes(to);
        }
        self.b.push(copy);
        Some(if statement.is_jump() { Flow::Jumped } else { Flow::GoesOn })
    }

    fn forget_writes(&mut self, block: &Block) {
        walk(block, &mut |statement| {
            if let Statement::Write(variable, _) = statement {
                self.contents.remove(variable);
            }
        });
    }
}
