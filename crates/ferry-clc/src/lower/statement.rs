//! Statements.

use ferry_ir as ir;
use ferry_ir::{Label, UnaryOp, Value};

use super::function::FunctionLowering;
use crate::error::Result;
use crate::typed::{Block, Expr, Loop, Statement};

/// A longer `else if` chain becomes a row of `If`s, so that the IR's depth stays bounded.
const MAX_NESTED_ARMS: usize = 8;

impl FunctionLowering<'_, '_, '_> {
    pub fn statements(&mut self, list: &[Statement]) -> Result<()> {
        list.iter().try_for_each(|statement| self.statement(statement))
    }

    pub fn block(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<ir::Block> {
        self.builder.begin_block();
        fill(self)?;
        Ok(self.builder.end_block())
    }

    /// An `If`, or just one of its arms if the condition is known.
    pub fn branch(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Result<()>,
    ) -> Result<()> {
        if let Some(known) = self.builder.function.literal(condition) {
            return arm(self, known.bits != 0);
        }
        let accept = self.block(|this| arm(this, true))?;
        let reject = self.block(|this| arm(this, false))?;
        self.builder.push(ir::Statement::If { condition, accept, reject });
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let lowered = match statement {
            Statement::Expr(expr) => return self.effect(expr),
            Statement::Initialize(local, initializer) => {
                return self.initialize(*local, initializer);
            }
            Statement::If(arms, otherwise) if arms.len() <= MAX_NESTED_ARMS => {
                return self.nested_arms(arms, otherwise);
            }
            Statement::If(arms, otherwise) => self.row_of_arms(arms, otherwise)?,
            Statement::Loop(parts) => self.repeat(parts)?,
            Statement::Switch(label, selector, cases) => {
                let selector = self.value(selector)?;
                let cases = cases.iter().map(|case| {
                    let body = self.block(|this| this.statements(&case.body))?;
                    Ok(ir::Case { values: case.values.clone(), is_default: case.is_default, body })
                });
                let cases = cases.collect::<Result<_>>()?;
                ir::Statement::Switch { label: *label, selector, cases }
            }
            Statement::Labelled(label, body) => {
                let body = self.block(|this| this.statements(body))?;
                ir::Statement::Block { label: *label, body }
            }
            Statement::Break(label) => ir::Statement::Break(*label),
            Statement::Return(value) => match (value, self.result) {
                (None, _) => ir::Statement::Return(None),
                (Some(value), None) => ir::Statement::Return(Some(self.value(value)?)),
                (Some(value), Some(result)) => {
                    self.record_into(result, value)?;
                    ir::Statement::Return(None)
                }
            },
        };
        self.builder.push(lowered);
        Ok(())
    }

    fn nested_arms(&mut self, arms: &[(Expr, Block)], otherwise: &Block) -> Result<()> {
        let Some(((test, body), later)) = arms.split_first() else {
            return self.statements(otherwise);
        };
        let condition = self.value(test)?;
        self.branch(condition, |this, is_true| {
            if is_true { this.statements(body) } else { this.nested_arms(later, otherwise) }
        })
    }

    fn row_of_arms(&mut self, arms: &[(Expr, Block)], otherwise: &Block) -> Result<ir::Statement> {
        let label = self.builder.new_label();
        self.builder.begin_block();
        for (test, body) in arms {
            let condition = self.value(test)?;
            self.branch(condition, |this, is_true| {
                if is_true {
                    this.statements(body)?;
                    this.builder.push(ir::Statement::Break(label));
                }
                Ok(())
            })?;
        }
        self.statements(otherwise)?;
        Ok(ir::Statement::Block { label, body: self.builder.end_block() })
    }

    fn repeat(&mut self, parts: &Loop) -> Result<ir::Statement> {
        let Loop { label, unroll, ref condition, tests_last, ref body, ref step } = *parts;
        self.builder.begin_block();
        if let Some(test) = condition.as_ref().filter(|_| !tests_last) {
            let goes_on = self.value(test)?;
            self.break_unless(goes_on, label);
        }
        self.statements(body)?;
        if let Some(step) = step {
            self.effect(step)?;
        }
        if let Some(test) = condition.as_ref().filter(|_| tests_last) {
            let goes_on = self.value(test)?;
            self.break_unless(goes_on, label);
        }
        Ok(ir::Statement::Loop { label, unroll, body: self.builder.end_block() })
    }

    pub fn break_unless(&mut self, condition: Value, label: Label) {
        let is_done = self.builder.unary(UnaryOp::Not, condition);
        self.builder.when(is_done, |builder| builder.push(ir::Statement::Break(label)));
    }
}
