//! Prints a function's statements.
//!
//! A value that is used once is held back and printed inside the expression that uses it. Held
//! values have no effects, so they may change order; all are given a name before the next effect.

use ferry_ir::{Case, Function, Label, Op, Statement, Unroll, Value};

use super::expression::Expression;
use super::text::joined;
use super::{Printer, identifier};

/// A longer expression gets a name, which also bounds how deep parentheses nest.
const LONGEST_HELD: usize = 80;
/// Deeper blocks are not indented further, so that the text grows linearly.
const DEEPEST_INDENT: usize = 16;

pub(super) struct Body<'p, 'a> {
    pub printer: &'p mut Printer<'a>,
    pub function: &'p Function,
    /// The uses that are still to be printed.
    use_counts: Vec<u32>,
    expressions: Vec<Expression>,
    held: Vec<Value>,
    is_held: Vec<bool>,
    /// The enclosing statements that C's own `break` can leave.
    breakable: Vec<Label>,
    /// By label.
    is_jumped_to: Vec<bool>,
    depth: usize,
}

impl<'p, 'a> Body<'p, 'a> {
    pub fn print(printer: &'p mut Printer<'a>, function: &'p Function) {
        let count = function.values.len();
        let mut body = Self {
            printer,
            function,
            use_counts: function.use_counts(),
            expressions: std::iter::repeat_with(Expression::default).take(count).collect(),
            held: Vec::new(),
            is_held: vec![false; count],
            breakable: Vec::new(),
            is_jumped_to: vec![false; function.label_count as usize],
            depth: 0,
        };
        body.block(&function.body);
    }

    /// The expression for an operand. Each use of a value calls this exactly once.
    pub fn take(&mut self, value: Value) -> Expression {
        self.is_held[value.index()] = false;
        self.use_counts[value.index()] -= 1;
        let expression = &mut self.expressions[value.index()];
        if self.use_counts[value.index()] == 0 {
            std::mem::take(expression)
        } else {
            expression.copy()
        }
    }

    pub fn take_list(&mut self, values: &[Value]) -> String {
        let texts = values.iter().map(|&value| self.take(value).text);
        texts.reduce(|list, next| list + ", " + &next).unwrap_or_default()
    }

    fn block(&mut self, block: &[Statement]) {
        self.depth += 1;
        block.iter().for_each(|statement| self.statement(statement));
        self.name_held();
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match *statement {
            Statement::Let(value) => return self.evaluate(value),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(condition, accept, reject);
            }
            Statement::Block { label, ref body } => return self.labelled(label, "", body),
            Statement::Loop { label, unroll, ref body } => return self.repeat(label, unroll, body),
            Statement::Switch { label, selector, ref cases } => {
                return self.switch(label, selector, cases);
            }
            Statement::Write(variable, value) => {
                let name = &self.function.variables[variable].name;
                identifier(name, 's', variable.index()) + " = " + &self.take(value).text
            }
            Statement::Store { pointer, value, volatile, .. } => {
                self.store(pointer, value, volatile)
            }
            Statement::AtomicStore { pointer, value, order, .. } => {
                self.atomic_store(pointer, value, order)
            }
            Statement::Prefetch(pointer) => self.prefetch(pointer),
            Statement::Call(callee, ref arguments) => {
                Expression::call(&self.printer.function_name(callee), &self.take_list(arguments))
                    .text
            }
            Statement::Break(label) if self.breakable.last() == Some(&label) => "break".to_owned(),
            Statement::Break(label) => {
                self.is_jumped_to[label.0 as usize] = true;
                joined!("goto after", label.0 as usize)
            }
            Statement::Return(Some(value)) => joined!("return ", self.take(value).text),
            Statement::Return(None) => "return".to_owned(),
            Statement::Barrier(fence, _) => self.printer.barrier(fence),
            Statement::Fence(fence, _) => self.printer.fence(fence),
        };
        self.effect(&[&line, ";"]);
    }

    fn evaluate(&mut self, value: Value) {
        let def = &self.function.values[value];
        let expression = self.expression(&def.op, def.ty);
        let uses = self.use_counts[value.index()];
        let is_short = expression.text.len() <= LONGEST_HELD;
        let is_leaf = matches!(
            def.op,
            Op::Literal(_)
                | Op::Null
                | Op::Parameter(_)
                | Op::ObjectAddress(_)
                | Op::ConstantAddress(_)
                | Op::Hardware(..)
        );
        if def.op.has_effect() && uses == 0 {
            return self.effect(&["(void)", &expression.operand(), ";"]);
        }
        self.expressions[value.index()] = expression;
        if def.op.has_effect() {
            self.name_held();
            self.name(value);
        } else if !is_leaf && uses == 1 && is_short {
            self.held.push(value);
            self.is_held[value.index()] = true;
        } else if !is_leaf {
            self.name(value);
        }
    }

    fn name(&mut self, value: Value) {
        let (name, ty) = (joined!("v", value.index()), self.function.values[value].ty);
        let definition = std::mem::take(&mut self.expressions[value.index()]).text;
        let ty = self.printer.names.of(ty);
        self.line(&[&ty, " ", &name, " = ", &definition, ";"]);
        self.expressions[value.index()] = Expression::primary(name);
    }

    fn name_held(&mut self) {
        for position in 0..self.held.len() {
            let value = self.held[position];
            if std::mem::take(&mut self.is_held[value.index()]) {
                self.name(value);
            }
        }
        self.held.clear();
    }

    fn branch(&mut self, condition: Value, accept: &[Statement], reject: &[Statement]) {
        let condition = self.take(condition);
        let (condition, accept, reject) = match accept {
            [] => (joined!("!", condition.operand()), reject, accept),
            _ => (condition.text, accept, reject),
        };
        self.effect(&["if (", &condition, ") {"]);
        self.block(accept);
        if !reject.is_empty() {
            self.line(&["} else {"]);
            self.block(reject);
        }
        self.line(&["}"]);
    }

    fn labelled(&mut self, label: Label, head: &str, body: &[Statement]) {
        self.effect(&[head, "{"]);
        self.block(body);
        self.close(label);
    }

    fn repeat(&mut self, label: Label, unroll: Unroll, body: &[Statement]) {
        match unroll {
            Unroll::Auto => {}
            Unroll::Fully => self.effect(&["#pragma unroll"]),
            Unroll::Times(count) => self.effect(&["#pragma unroll ", &count.max(1).to_string()]),
        }
        self.breakable.push(label);
        self.labelled(label, "for (;;) ", body);
        self.breakable.pop();
    }

    fn switch(&mut self, label: Label, selector: Value, cases: &[Case]) {
        let selector = self.take(selector).text;
        self.effect(&["switch (", &selector, ") {"]);
        self.breakable.push(label);
        for case in cases {
            for &value in &case.values {
                let value = self.printer.literal(value).text;
                self.line(&["case ", &value, ":"]);
            }
            self.line(&[if case.is_default { "default: {" } else { "{" }]);
            self.block(&case.body);
            self.line(&["}"]);
        }
        self.breakable.pop();
        self.close(label);
    }

    fn close(&mut self, label: Label) {
        match self.is_jumped_to[label.0 as usize] {
            true => self.line(&[&joined!("} after", label.0 as usize, ":;")]),
            false => self.line(&["}"]),
        }
    }

    /// Prints a line that held values may not move past.
    fn effect(&mut self, line: &[&str]) {
        self.name_held();
        self.line(line);
    }

    fn line(&mut self, line: &[&str]) {
        (0..self.depth.min(DEEPEST_INDENT)).for_each(|_| self.printer.code.push_str("    "));
        self.printer.code.extend(line.iter().copied());
        self.printer.code.push('\n');
    }
}
