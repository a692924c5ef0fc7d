//! Statements. Every jump becomes a break from a labelled statement.

use ferry_ir::{Label, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::attribute::Attributes;
use crate::error::{Error, Result, fail};
use crate::limits::{MAX_CASES, MAX_LABELS};
use crate::source::{Span, Symbol};
use crate::syntax::ast::{self, Name, StatementKind};
use crate::typed::{Block, Case, Expr, Loop, Statement};
use crate::types::Type;

#[derive(Default)]
pub struct Jumps {
    /// For each label, whether anything breaks to it.
    is_used: Vec<bool>,
    breaks: Vec<Label>,
    continues: Vec<Label>,
    /// The scope depths of the enclosing switches' bodies.
    switch_depths: Vec<usize>,
    goto_count: usize,
    awaited: FxHashMap<Symbol, AwaitedLabel>,
    passed: FxHashSet<Symbol>,
}

/// A label that a `goto` has named, but that has not come yet.
struct AwaitedLabel {
    label: Label,
    /// How many gotos came before the first one to it.
    first_goto: usize,
    span: Span,
}

impl Jumps {
    /// Whether a `case` can enter the scope of a variable declared here, past its declaration.
    pub fn may_skip_declaration(&self, depth: usize) -> bool {
        self.switch_depths.last() == Some(&depth)
    }

    fn new_label(&mut self) -> Label {
        self.is_used.push(false);
        Label(self.is_used.len() as u32 - 1)
    }

    fn break_to(&mut self, label: Label) -> Statement {
        self.is_used[label.0 as usize] = true;
        Statement::Break(label)
    }

    fn uses(&self, label: Label) -> bool {
        self.is_used[label.0 as usize]
    }

    /// The block, inside a labelled statement if anything breaks to the label.
    fn labelled(&self, label: Label, block: Block) -> Block {
        if self.uses(label) { vec![Statement::Labelled(label, block)] } else { block }
    }
}

impl Checker<'_> {
    /// Appends a list of statements, whose scope the caller has opened.
    pub(super) fn statements(&mut self, list: &[ast::Statement], out: &mut Block) -> Result<()> {
        // For each count of gotos so far, where in `out` the last statement with that count began.
        let mut starts: Vec<(usize, usize)> = Vec::new();
        for statement in list {
            let gotos = self.current.jumps.goto_count;
            starts.pop_if(|(count, _)| *count == gotos);
            starts.push((gotos, out.len()));
            let StatementKind::Label(name) = statement.kind else {
                self.statement(statement, out)?;
                continue;
            };
            let Some(awaited) = self.pass_label(name)? else { continue };
            starts.truncate(starts.partition_point(|&(count, _)| count <= awaited.first_goto));
            let Some(&(_, start)) = starts.last() else {
                let message = "a `goto` cannot jump into a block, a branch or another `case`";
                return Err(
                    Error::new(awaited.span, message).note_at(name.span, "the label is here")
                );
            };
            let skipped = out.split_off(start);
            out.push(Statement::Labelled(awaited.label, skipped));
        }
        Ok(())
    }

    fn pass_label(&mut self, name: Name) -> Result<Option<AwaitedLabel>> {
        if !self.current.jumps.passed.insert(name.symbol) {
            return fail(
                name.span,
                format!("there is already a label `{}`", self.text(name.symbol)),
            );
        }
        if self.current.jumps.passed.len() > MAX_LABELS {
            let message = format!("this is past the limit of {MAX_LABELS} labels in a function");
            return fail(name.span, message);
        }
        Ok(self.current.jumps.awaited.remove(&name.symbol))
    }

    fn goto(&mut self, name: Name) -> Result<Statement> {
        let jumps = &mut self.current.jumps;
        if jumps.passed.contains(&name.symbol) {
            return Err(Error::new(name.span, "a `goto` can only jump forward")
                .note("to repeat something, use a loop"));
        }
        let label = match jumps.awaited.get(&name.symbol) {
            Some(awaited) => awaited.label,
            None => {
                let label = jumps.new_label();
                let awaited = AwaitedLabel { label, first_goto: jumps.goto_count, span: name.span };
                jumps.awaited.insert(name.symbol, awaited);
                label
            }
        };
        jumps.goto_count += 1;
        Ok(jumps.break_to(label))
    }

    pub(super) fn finish_jumps(&mut self) -> Result<()> {
        let jumps = &self.current.jumps;
        if let Some((name, awaited)) = jumps.awaited.iter().min_by_key(|(_, a)| a.first_goto) {
            return fail(awaited.span, format!("there is no label `{}`", self.text(*name)));
        }
        self.current.body.label_count = jumps.is_used.len() as u32;
        // The block that a `goto` leaves can start with a declaration that outlives it.
        if jumps.goto_count > 0 {
            self.current.body.locals.iter_mut().for_each(|(_, local)| local.is_mutable = true);
        }
        Ok(())
    }

    fn block(&mut self, list: &[ast::Statement]) -> Result<Block> {
        let mut block = Block::new();
        self.scoped(|checker| checker.statements(list, &mut block))?;
        Ok(block)
    }

    fn statement(&mut self, statement: &ast::Statement, out: &mut Block) -> Result<()> {
        let span = statement.span;
        let checked = match &statement.kind {
            StatementKind::Empty | StatementKind::Label(_) => return Ok(()),
            StatementKind::Declaration(declaration) => return self.declaration(declaration, out),
            StatementKind::Compound(list) => {
                return self.scoped(|checker| checker.statements(list, out));
            }
            StatementKind::Loop(parts) => return self.scoped(|checker| checker.repeat(parts, out)),
            StatementKind::Expr(expr) => Statement::Expr(self.value(expr)?),
            StatementKind::If(arms, otherwise) => {
                let arms =
                    arms.iter().map(|(test, body)| Ok((self.test(test)?, self.block(body)?)));
                Statement::If(arms.collect::<Result<_>>()?, self.block(otherwise)?)
            }
            StatementKind::Switch(selector, body) => self.switch(selector, body)?,
            StatementKind::Case(_) | StatementKind::Default => {
                return fail(span, "a `case` or `default` must stand directly inside a `switch`");
            }
            StatementKind::Goto(name) => self.goto(*name)?,
            StatementKind::Break => match self.current.jumps.breaks.last() {
                Some(&label) => self.current.jumps.break_to(label),
                None => return fail(span, "this `break` is not inside a loop or a `switch`"),
            },
            StatementKind::Continue => match self.current.jumps.continues.last() {
                Some(&label) => self.current.jumps.break_to(label),
                None => return fail(span, "this `continue` is not inside a loop"),
            },
            StatementKind::Return(value) => self.leave(value.as_ref(), span, out)?,
        };
        out.push(checked);
        Ok(())
    }

    fn leave(
        &mut self,
        value: Option<&ast::Expr>,
        span: Span,
        out: &mut Block,
    ) -> Result<Statement> {
        let result = self.current.id.map_or(Type::Void, |id| self.unit.functions[id].result);
        match (value.map(|value| self.value(value)).transpose()?, result) {
            (None, Type::Void) => Ok(Statement::Return(None)),
            (None, _) => {
                fail(span, format!("this `return` needs a value of type {}", self.show(result)))
            }
            (Some(value), Type::Void) if value.ty == Type::Void => {
                out.push(Statement::Expr(value));
                Ok(Statement::Return(None))
            }
            (Some(value), Type::Void) => fail(value.span, "a `void` function returns no value"),
            (Some(value), _) => Ok(Statement::Return(Some(self.implicit(value, result)?))),
        }
    }

    fn repeat(&mut self, parts: &ast::Loop, out: &mut Block) -> Result<()> {
        let unroll = self.attributes(&parts.attributes, Attributes::default())?.unroll;
        if let Some(start) = &parts.start {
            self.statement(start, out)?;
        }
        let mut condition = parts.condition.as_ref().map(|test| self.test(test)).transpose()?;
        let step = parts.step.as_ref().map(|step| self.value(step)).transpose()?;

        let jumps = &mut self.current.jumps;
        let (label, next_turn) = (jumps.new_label(), jumps.new_label());
        jumps.breaks.push(label);
        jumps.continues.push(next_turn);
        let body = self.block(&parts.body)?;
        let jumps = &mut self.current.jumps;
        jumps.breaks.pop();
        jumps.continues.pop();
        let body = jumps.labelled(next_turn, body);

        let tests_last = parts.tests_last;
        match condition.as_ref().and_then(|test| self.truth_value(test)) {
            Some(false) if tests_last => {
                out.extend(self.current.jumps.labelled(label, body));
                return Ok(());
            }
            Some(true) => condition = None,
            _ => {}
        }
        let parts = Loop { label, unroll, condition, tests_last, body, step };
        out.push(Statement::Loop(Box::new(parts)));
        Ok(())
    }

    fn switch(&mut self, selector: &ast::Expr, list: &[ast::Statement]) -> Result<Statement> {
        let selector = self.value(selector)?;
        let selector = self.promote(selector);
        let Some(scalar) = selector.ty.scalar().filter(|scalar| scalar.is_integer()) else {
            let message = format!("a `switch` needs an integer, not {}", self.show(selector.ty));
            return fail(selector.span, message);
        };
        let label = self.current.jumps.new_label();
        self.current.jumps.breaks.push(label);
        self.current.jumps.switch_depths.push(self.names.depth() + 1);
        let cases = self.scoped(|checker| checker.cases(scalar, list))?;
        self.current.jumps.switch_depths.pop();
        self.current.jumps.breaks.pop();
        Ok(Statement::Switch(label, selector, cases))
    }

    fn cases(&mut self, scalar: Scalar, mut rest: &[ast::Statement]) -> Result<Vec<Case>> {
        let is_case = |statement: &ast::Statement| {
            matches!(statement.kind, StatementKind::Case(_) | StatementKind::Default)
        };
        let (mut cases, mut seen) = (Vec::new(), FxHashMap::default());
        while !rest.is_empty() {
            let (labels, after) = rest.split_at(rest.iter().take_while(|s| is_case(s)).count());
            let body;
            (body, rest) = after.split_at(after.iter().take_while(|s| !is_case(s)).count());
            let mut case = Case::default();
            for label in labels {
                let mut value = None;
                if let StatementKind::Case(expr) = &label.kind {
                    let integer = self.integer_constant(expr, "a `case`")?;
                    value = Some(ferry_ir::Literal::from_integer(scalar, integer));
                }
                if let Some(earlier) = seen.insert(value, label.span) {
                    return Err(Error::new(label.span, "this `switch` already has this case")
                        .note_at(earlier, "the first is here"));
                }
                if seen.len() > MAX_CASES {
                    let message =
                        format!("this is past the limit of {MAX_CASES} cases in a `switch`");
                    return fail(label.span, message);
                }
                case.is_default |= value.is_none();
                case.values.extend(value);
            }
            self.statements(body, &mut case.body)?;
            // Statements before the first case never run.
            if !labels.is_empty() {
                cases.push(case);
            }
        }
        Ok(cases)
    }

    /// A condition, as a `bool`.
    fn test(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let value = self.value(expr)?;
        self.truth(value)
    }

    /// Whether control can reach the end of a block.
    pub(super) fn can_complete(&self, block: &[Statement]) -> bool {
        let is_left = |label: &Label| self.current.jumps.uses(*label);
        block.iter().all(|statement| match statement {
            Statement::Expr(_) | Statement::Initialize(..) => true,
            Statement::Break(_) | Statement::Return(_) => false,
            Statement::If(arms, otherwise) => {
                self.can_complete(otherwise) || arms.iter().any(|(_, arm)| self.can_complete(arm))
            }
            Statement::Loop(parts) => parts.condition.is_some() || is_left(&parts.label),
            Statement::Labelled(label, body) => is_left(label) || self.can_complete(body),
            Statement::Switch(label, _, cases) => {
                is_left(label)
                    || !cases.iter().any(|case| case.is_default)
                    || cases.last().is_some_and(|case| self.can_complete(&case.body))
            }
        })
    }
}
