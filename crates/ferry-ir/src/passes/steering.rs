//! Finds what decides how long a kernel runs, so that one launch's time can predict another's.
//!
//! Everything that a value, a variable or a stretch of code depends on is an edge in one graph.
//! What steers the kernel is whatever can be reached from its loops, apart from the short ones.

use rustc_hash::FxHashMap;

use super::reach::reached;
use crate::arena::Id;
use crate::function::{Function, Label, Statement, Value, Variable, walk};
use crate::intrinsic::Intrinsic;
use crate::module::{Kernel, Module};
use crate::op::{BinaryOp, Op};
use crate::types::AddressSpace;

/// A loop that counts between literals no larger than this is as good as straight code.
const SHORT_TURNS: u64 = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Steering {
    /// The parameters whose values, or whose buffers' contents, bear on a loop.
    pub parameters: Vec<usize>,
    /// A loop depends on an item's ids or on the grid's size.
    pub grid: bool,
    /// Only integer arithmetic leads from those to the loops, so their lengths grow in step.
    pub is_proportional: bool,
    /// How deep loops nest, the short ones aside.
    pub depth: u32,
    /// With a depth of 0, a bound on the operations of one item.
    pub operations: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Proportional,
    Grid,
    Opaque,
}

/// Where a function's nodes are. Its values, variables and parameters follow the first two.
#[derive(Clone, Copy)]
struct Nodes {
    entry: usize,
    values: usize,
    variables: usize,
    parameters: usize,
    cost: Cost,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    depth: u32,
    operations: u64,
}

struct Graph<'a> {
    module: &'a Module,
    sorts: Vec<Sort>,
    /// From a node to one that it depends on.
    edges: Vec<(usize, usize)>,
    loops: Vec<usize>,
    functions: FxHashMap<Id<Function>, Nodes>,
}

/// The node of all private and local memory.
const MEMORY: usize = 0;

struct Scope<'a> {
    function: &'a Function,
    nodes: Nodes,
    labels: FxHashMap<Label, usize>,
    /// For each variable that only counts from small literals, the largest of them.
    counters: Vec<Option<u64>>,
}

pub fn of(module: &Module, kernel: &Kernel) -> Steering {
    let (edges, loops, functions) = Default::default();
    let mut graph = Graph { module, sorts: vec![Sort::Opaque], edges, loops, functions };
    for id in module.callees_first([kernel.function].into_iter()) {
        graph.add_function(id);
    }
    let Nodes { parameters, cost, .. } = graph.functions[&kernel.function];
    let reached = graph.reached_from_loops();
    let reaches = |sort| graph.sorts.iter().zip(&reached).any(|(&s, &is)| is && s == sort);
    Steering {
        parameters: (0..kernel.parameters.len()).filter(|p| reached[parameters + p]).collect(),
        grid: reaches(Sort::Grid),
        is_proportional: !reaches(Sort::Opaque),
        depth: cost.depth,
        operations: cost.operations,
    }
}

impl Nodes {
    fn result(&self) -> usize {
        self.entry + 1
    }

    fn value(&self, value: Value) -> usize {
        self.values + value.index()
    }
}

impl Graph<'_> {
    fn add_nodes(&mut self, count: usize) -> usize {
        self.sorts.resize(self.sorts.len() + count, Sort::Proportional);
        self.sorts.len() - count
    }

    fn add_function(&mut self, id: Id<Function>) {
        let function = &self.module.functions[id];
        let nodes = Nodes {
            entry: self.add_nodes(2),
            values: self.add_nodes(function.values.len()),
            variables: self.add_nodes(function.variables.len()),
            parameters: self.add_nodes(function.parameters.len()),
            cost: Cost::default(),
        };
        let (labels, counters) = (FxHashMap::default(), counters(function));
        let mut scope = Scope { function, nodes, labels, counters };
        let cost = self.add_block(&mut scope, &function.body, nodes.entry);
        self.functions.insert(id, Nodes { cost, ..nodes });
    }

    /// `control` is the node of whether, and how often, the block runs.
    fn add_block(&mut self, scope: &mut Scope<'_>, block: &[Statement], control: usize) -> Cost {
        let mut total = Cost::default();
        for statement in block {
            let cost = self.add_statement(scope, statement, control);
            total.depth = total.depth.max(cost.depth);
            total.operations = total.operations.saturating_add(cost.operations).saturating_add(1);
        }
        total
    }

    fn add_statement(
        &mut self,
        scope: &mut Scope<'_>,
        statement: &Statement,
        control: usize,
    ) -> Cost {
        let (function, nodes) = (scope.function, scope.nodes);
        if let Some((callee, arguments)) = function.call(statement) {
            let callee = self.functions[&callee];
            let passed = arguments.iter().zip(callee.parameters..);
            self.edges.extend(passed.map(|(&argument, node)| (node, nodes.value(argument))));
            self.edges.push((callee.entry, control));
            if let Statement::Let(value) = statement {
                self.edges.push((nodes.value(*value), callee.result()));
            }
            return callee.cost;
        }
        let affected = match *statement {
            Statement::Let(value) => {
                self.add_value(scope, value);
                return Cost::default();
            }
            Statement::Write(variable, _) => nodes.variables + variable.index(),
            Statement::Store { pointer, .. } | Statement::AtomicStore { pointer, .. }
                if self.is_internal(function, pointer) =>
            {
                MEMORY
            }
            Statement::Break(label) => scope.labels[&label],
            Statement::Return(_) => {
                // What follows runs only if this did not.
                self.edges.push((nodes.entry, control));
                nodes.result()
            }
            _ => self.add_nodes(1),
        };
        self.edges.push((affected, control));
        statement.for_each_operand(|operand| self.edges.push((affected, nodes.value(operand))));
        scope.labels.extend(statement.label().map(|label| (label, affected)));

        let mut cost = Cost::default();
        for block in statement.blocks() {
            let inner = self.add_block(scope, block, affected);
            cost.depth = cost.depth.max(inner.depth);
            cost.operations = cost.operations.saturating_add(inner.operations);
        }
        if let Statement::Loop { label, body, .. } = statement {
            match body.iter().find_map(|test| scope.turns_allowed_by(test, *label)) {
                Some(turns) => cost.operations = cost.operations.saturating_mul(turns + 1),
                None => {
                    self.loops.push(affected);
                    cost.depth += 1;
                }
            }
        }
        cost
    }

    fn add_value(&mut self, scope: &Scope<'_>, value: Value) {
        let (function, nodes) = (scope.function, scope.nodes);
        let (node, def) = (nodes.value(value), &function.values[value]);
        def.op.for_each_operand(|operand| self.edges.push((node, nodes.value(operand))));
        match def.op {
            Op::Parameter(index) => self.edges.push((node, nodes.parameters + index as usize)),
            Op::Read(variable) => self.edges.push((node, nodes.variables + variable.index())),
            Op::Load { pointer, .. } | Op::AtomicLoad { pointer, .. }
                if self.is_internal(function, pointer) =>
            {
                self.edges.push((node, MEMORY))
            }
            Op::Atomic { pointer, .. } if self.is_internal(function, pointer) => {
                self.edges.extend([(node, MEMORY), (MEMORY, node)]);
            }
            _ => {}
        }
        let is_float = self.module.types.as_number(def.ty).is_some_and(|(s, _)| s.is_float());
        self.sorts[node] = match def.op {
            _ if is_float => Sort::Opaque,
            Op::WorkItem(..) => Sort::Grid,
            Op::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, _, count)
                if function.literal(count).is_none() =>
            {
                Sort::Opaque
            }
            Op::Literal(_)
            | Op::Parameter(_)
            | Op::Read(_)
            | Op::Unary(..)
            | Op::Binary(..)
            | Op::Compare(..)
            | Op::Select(..)
            | Op::Convert(_)
            | Op::Intrinsic(Intrinsic::Min | Intrinsic::Max, _) => Sort::Proportional,
            _ => Sort::Opaque,
        };
    }

    /// Whether it points to memory that only the kernel itself can fill.
    fn is_internal(&self, function: &Function, pointer: Value) -> bool {
        let pointer = self.module.types.as_pointer(function.values[pointer].ty);
        matches!(pointer, Some((AddressSpace::Private | AddressSpace::Local, _)))
    }

    fn reached_from_loops(&mut self) -> Vec<bool> {
        reached(self.sorts.len(), &self.edges, std::mem::take(&mut self.loops))
    }
}

impl Scope<'_> {
    /// If the statement leaves the loop once a counter passes a small literal: the most turns.
    fn turns_allowed_by(&self, test: &Statement, own: Label) -> Option<u64> {
        let Statement::If { condition, accept, reject } = test else { return None };
        let leaves = |arm: &Vec<_>| matches!(arm[..], [Statement::Break(label)] if label == own);
        (leaves(accept) || leaves(reject)).then_some(())?;
        let Op::Compare(_, counter, limit) = *plain(self.function, *condition) else { return None };
        let Op::Read(counter) = *plain(self.function, counter) else { return None };
        Some(self.counters[counter.index()]?.max(small_literal(self.function, limit)?))
    }
}

/// The operation that gives a value, past conversions and negations.
fn plain(function: &Function, mut value: Value) -> &Op {
    while let Op::Convert(inner) | Op::Unary(_, inner) = function.values[value].op {
        value = inner;
    }
    &function.values[value].op
}

fn small_literal(function: &Function, value: Value) -> Option<u64> {
    let Op::Literal(literal) = plain(function, value) else { return None };
    u64::try_from(literal.as_integer()?.abs()).ok().filter(|&size| size <= SHORT_TURNS)
}

fn counters(function: &Function) -> Vec<Option<u64>> {
    let is_step = |variable: Variable, value| {
        matches!(*plain(function, value), Op::Binary(_, old, step)
            if *plain(function, old) == Op::Read(variable)
                && small_literal(function, step).is_some())
    };
    let mut largest = vec![Some(0); function.variables.len()];
    walk(&function.body, &mut |statement| {
        if let Statement::Write(variable, value) = *statement
            && !is_step(variable, value)
        {
            let so_far = &mut largest[variable.index()];
            *so_far = so_far.zip(small_literal(function, value)).map(|(a, b)| a.max(b));
        }
    });
    largest
}
