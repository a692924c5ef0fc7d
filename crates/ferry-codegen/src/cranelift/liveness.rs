//! Finds what is still needed at each barrier, at the head of each loop, and around statements.

use std::collections::{BTreeSet, HashMap, HashSet};

use ferry_ir::{
    BinaryOp, Function, HardwareId, Intrinsic, Label, Location, MemoryScope, Op, Statement, TypeId,
    Types, Value, Variable, walk,
};

/// The most operations for each item that are cheaper to repeat than to save and restore.
const MAX_RECOMPUTED_OPERATIONS: u32 = 12;

/// Something that holds a value from one statement to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Slot {
    Variable(Variable),
    Value(Value),
}

impl Slot {
    pub fn ty(self, function: &Function) -> TypeId {
        match self {
            Self::Variable(variable) => function.variables[variable].ty,
            Self::Value(value) => function.values[value].ty,
        }
    }
}

type Live = BTreeSet<Slot>;

pub(super) struct Barrier {
    pub location: Location,
    pub live: Live,
}

/// Names a statement for as long as its function stays where it is.
pub(super) type Place = *const Statement;

/// The variables that are needed around a statement that has blocks.
#[derive(Default)]
pub(super) struct Around {
    pub before: Vec<Variable>,
    /// At the start of an `If`'s second arm.
    pub rejected: Vec<Variable>,
    pub after: Vec<Variable>,
}

#[derive(Default)]
pub(super) struct Details {
    pub around: HashMap<Place, Around>,
    /// The writes that something may read.
    pub needed_writes: HashSet<Place>,
}

pub(super) struct Liveness {
    /// By value: its cost, if it follows cheaply from the arguments and the item's ids alone.
    fixed_costs: Vec<Option<u32>>,
    /// The work-group barriers, in program order.
    pub barriers: Vec<Barrier>,
    pub loop_heads: HashMap<Label, Live>,
}

/// Each item is a sub-group of its own, so a sub-group's barrier waits for nobody.
pub(super) fn group_barrier(statement: &Statement) -> Option<Location> {
    match statement {
        Statement::Barrier(fence, location) if fence.scope != MemoryScope::SubGroup => {
            Some(*location)
        }
        _ => None,
    }
}

impl Liveness {
    /// Fills in `details` too, if they are wanted.
    pub fn new(types: &Types, function: &Function, details: Option<&mut Details>) -> Self {
        let fixed_costs = vec![None; function.values.len()];
        let mut this = Self { fixed_costs, barriers: Vec::new(), loop_heads: HashMap::new() };
        walk(&function.body, &mut |statement| {
            if let Statement::Let(value) = *statement {
                this.fixed_costs[value.index()] = this.fixed_cost(types, function, value);
            }
        });
        let Analysis { barriers, loop_heads, .. } = Analysis::run(function, &this, details);
        Self { barriers, loop_heads, ..this }
    }

    /// For registers that stay in the frame: only the barriers' places are wanted.
    pub fn unanalysed(function: &Function) -> Self {
        let mut barriers = Vec::new();
        walk(&function.body, &mut |statement| {
            let location = group_barrier(statement);
            barriers.extend(location.map(|location| Barrier { location, live: Live::new() }));
        });
        Self {
            fixed_costs: vec![None; function.values.len()],
            barriers,
            loop_heads: HashMap::new(),
        }
    }

    /// Whether the value is computed again wherever it is wanted, and so never kept.
    pub fn is_fixed(&self, value: Value) -> bool {
        self.fixed_costs[value.index()].is_some()
    }

    pub fn barrier_locations(&self) -> Vec<Location> {
        self.barriers.iter().map(|barrier| barrier.location).collect()
    }

    /// What the whole group shares costs nothing, since Cranelift lifts it out of the item loop.
    fn fixed_cost(&self, types: &Types, function: &Function, value: Value) -> Option<u32> {
        let op = &function.values[value].op;
        match *op {
            Op::Hardware(HardwareId::LocalId, _) => return Some(1),
            Op::Intrinsic(Intrinsic::Min | Intrinsic::Max, _) => {}
            Op::Intrinsic(..) | Op::SubGroup(_) => return None,
            // Cranelift cannot move an integer division, unless it turns into a multiplication.
            Op::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                let scalar = types.as_scalar(function.values[value].ty)?;
                let is_reduced = scalar.bits() >= 32 && function.literal(divisor).is_some();
                if scalar.is_integer() && !is_reduced {
                    return None;
                }
            }
            _ if !op.is_pure() => return None,
            _ => {}
        }
        let mut operands = Some(0);
        op.for_each_operand(|operand| {
            operands = operands.zip(self.fixed_costs[operand.index()]).map(|(a, b)| a + b);
        });
        let cost = operands.map(|cost| cost + u32::from(cost > 0));
        cost.filter(|&cost| cost <= MAX_RECOMPUTED_OPERATIONS)
    }
}

/// Walks backwards, again and again until no loop's head learns of anything more.
struct Analysis<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    after_label: HashMap<Label, Live>,
    loop_heads: HashMap<Label, Live>,
    has_grown: bool,
    details: Option<&'a mut Details>,
    barriers: Vec<Barrier>,
}

impl<'a> Analysis<'a> {
    fn run(
        function: &'a Function,
        liveness: &'a Liveness,
        details: Option<&'a mut Details>,
    ) -> Self {
        let mut this = Self {
            function,
            liveness,
            after_label: HashMap::new(),
            loop_heads: HashMap::new(),
            has_grown: true,
            details,
            barriers: Vec::new(),
        };
        while std::mem::take(&mut this.has_grown) {
            this.barriers.clear();
            this.block(&function.body, &mut Live::new());
        }
        this.barriers.reverse();
        this
    }

    fn block(&mut self, block: &[Statement], live: &mut Live) {
        for statement in block.iter().rev() {
            if let Some(label) = statement.label() {
                self.after_label.insert(label, live.clone());
            }
            self.note(statement, live, |around| &mut around.after);
            self.statement(statement, live);
            self.note(statement, live, |around| &mut around.before);
            statement.for_each_operand(|operand| self.uses(operand, live));
            if let Some(label) = statement.label() {
                self.after_label.remove(&label);
            }
        }
    }

    fn note(
        &mut self,
        statement: &Statement,
        live: &Live,
        side: fn(&mut Around) -> &mut Vec<Variable>,
    ) {
        if let Some(details) = &mut self.details
            && statement.blocks().next().is_some()
        {
            let variables = live.iter().filter_map(|&slot| match slot {
                Slot::Variable(variable) => Some(variable),
                Slot::Value(_) => None,
            });
            *side(details.around.entry(statement).or_default()) = variables.collect();
        }
    }

    fn statement(&mut self, statement: &Statement, live: &mut Live) {
        if let Some(location) = group_barrier(statement) {
            self.barriers.push(Barrier { location, live: live.clone() });
        }
        match statement {
            Statement::Let(value) => {
                live.remove(&Slot::Value(*value));
                match self.function.values[*value].op {
                    Op::Read(variable) => live.extend([Slot::Variable(variable)]),
                    ref op => op.for_each_operand(|operand| self.uses(operand, live)),
                }
            }
            Statement::Write(variable, _) => {
                if live.remove(&Slot::Variable(*variable))
                    && let Some(details) = &mut self.details
                {
                    details.needed_writes.insert(statement);
                }
            }
            Statement::If { accept, reject, .. } => {
                let mut rejected = live.clone();
                self.block(reject, &mut rejected);
                self.note(statement, &rejected, |around| &mut around.rejected);
                self.block(accept, live);
                live.append(&mut rejected);
            }
            Statement::Block { body, .. } => self.block(body, live),
            Statement::Loop { label, body, .. } => {
                *live = self.loop_heads.remove(label).unwrap_or_default();
                let known = live.len();
                self.block(body, live);
                self.has_grown |= live.len() > known;
                self.loop_heads.insert(*label, live.clone());
            }
            Statement::Switch { cases, .. } => {
                let has_default = cases.iter().any(|case| case.is_default);
                let mut before = if has_default { Live::new() } else { live.clone() };
                for case in cases.iter().rev() {
                    self.block(&case.body, live);
                    before.extend(live.iter());
                }
                *live = before;
            }
            Statement::Break(label) => live.clone_from(&self.after_label[label]),
            Statement::Return(_) => live.clear(),
            _ => {}
        }
    }

    fn uses(&self, value: Value, live: &mut Live) {
        if !self.liveness.is_fixed(value) {
            live.insert(Slot::Value(value));
        }
    }
}
