//! Spells each switch as blocks and breaks, so that gangs have fewer ways of parting.

use ferry_ir::{
    Block, Case, CompareOp, Function, Label, Location, Op, Scalar, Statement, Value, ValueDef,
    walk_mut,
};

pub(super) fn as_branches(mut function: Function) -> Function {
    let mut body = std::mem::take(&mut function.body);
    walk_mut(&mut body, &mut |statement| {
        if let Statement::Switch { label, selector, ref mut cases } = *statement {
            let body = nest(&mut function, label, selector, std::mem::take(cases));
            *statement = Statement::Block { label, body };
        }
    });
    function.body = body;
    function
}

/// Each case follows a block that holds all before it. The innermost holds the tests.
fn nest(function: &mut Function, exit: Label, selector: Value, cases: Vec<Case>) -> Block {
    let labels: Vec<_> = cases.iter().map(|_| function.new_label()).collect();
    let mut body = Block::new();
    for (case, &label) in cases.iter().zip(&labels) {
        for &literal in &case.values {
            let mut evaluate = |op, scalar: Scalar| {
                let definition = ValueDef { op, ty: scalar.id(), location: Location::default() };
                let value = function.values.push(definition);
                body.push(Statement::Let(value));
                value
            };
            let wanted = evaluate(Op::Literal(literal), literal.scalar);
            let condition = evaluate(Op::Compare(CompareOp::Equal, selector, wanted), Scalar::Bool);
            let accept = vec![Statement::Break(label)];
            body.push(Statement::If { condition, accept, reject: Block::new() });
        }
    }
    let default = cases.iter().position(|case| case.is_default);
    body.push(Statement::Break(default.map_or(exit, |index| labels[index])));
    for (case, label) in cases.into_iter().zip(labels) {
        body = vec![Statement::Block { label, body }];
        body.extend(case.body);
    }
    body
}
