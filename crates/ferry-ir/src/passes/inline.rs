//! Copies what the kernels reach into a new module, inlining calls on the way.

use rustc_hash::FxHashMap;

use super::{Inlining, MAX_INLINED_DEPTH, MAX_INLINED_VALUES, Unsupported};
use crate::arena::{Arena, Id};
use crate::builder::FunctionBuilder;
use crate::function::{Function, Label, Object, Parameter, Statement, Value, Variable, walk};
use crate::module::{Kernel, Module};
use crate::op::Op;
use crate::types::{AddressSpace, TypeId, Types};

type FunctionId = Id<Function>;

/// A function of integers up to this size is inlined for the prover of bounds to see into.
const INDEX_FUNCTION_STATEMENTS: usize = 64;

/// Is given an operation whose operands are copied. It emits a replacement, or else gives `None`.
type Lower<'a> = dyn FnMut(&mut FunctionBuilder, &Op, TypeId) -> Option<Value> + 'a;

pub(super) fn inline(module: &Module, inlining: Inlining) -> Result<Module, Unsupported> {
    inline_and(module, inlining, |_, _, copy| copy.finish(&mut |_, _, _| None))
}

/// Leaves it to `finish` to copy each kernel.
pub(super) fn inline_and(
    module: &Module,
    inlining: Inlining,
    mut finish: impl FnMut(&mut Types, &mut Kernel, EmptyCopy<'_>) -> Function,
) -> Result<Module, Unsupported> {
    let mut plans: FxHashMap<FunctionId, Plan> = FxHashMap::default();
    let mut copied = Module { kernels: module.kernels.clone(), ..module.without_code() };
    for id in module.callees_first(module.kernels.iter().map(|kernel| kernel.function)) {
        let function = &module.functions[id];
        let mut plan = Plan::new(module, function, &plans)?;
        let stays = match inlining {
            Inlining::All => false,
            Inlining::WhereNeeded => !plan.needs_kernel,
            Inlining::ForChecks => !plan.needs_kernel && !plan.concerns_checks(module, function),
        };
        let start = || EmptyCopy::new(module, &plans, function, &plan);
        let copy = match module.kernels.iter().position(|kernel| kernel.function == id) {
            Some(index) => Some(finish(&mut copied.types, &mut copied.kernels[index], start())),
            None => stays.then(|| start().finish(&mut |_, _, _| None)),
        };
        plan.kept = copy.map(|copy| copied.functions.push(copy));
        plans.insert(id, plan);
    }
    for kernel in &mut copied.kernels {
        kernel.function = plans[&kernel.function].kept.expect("kernels are kept");
    }
    Ok(copied)
}

/// What becomes of a function, worked out before any copying so that a refusal is quick.
#[derive(Default)]
struct Plan {
    /// Its id in the new module, if it is not inlined.
    kept: Option<FunctionId>,
    needs_kernel: bool,
    items_cooperate: bool,
    prints: bool,
    uses_pointers: bool,
    statements: usize,
    depth: usize,
}

impl Plan {
    fn new(
        module: &Module,
        function: &Function,
        plans: &FxHashMap<FunctionId, Plan>,
    ) -> Result<Self, Unsupported> {
        let uses_pointers =
            function.values.iter().any(|(_, def)| module.types.as_pointer(def.ty).is_some());
        let has_local = function.objects.iter().any(|(_, o)| o.space == AddressSpace::Local);
        let mut plan = Self { needs_kernel: has_local, uses_pointers, ..Self::default() };
        plan.measure(function, &function.body, 1, plans);
        let excess = if plan.statements > MAX_INLINED_VALUES {
            format!("has more than {MAX_INLINED_VALUES} operations")
        } else if plan.depth > MAX_INLINED_DEPTH {
            format!("nests blocks and calls more than {MAX_INLINED_DEPTH} deep")
        } else {
            return Ok(plan);
        };
        let message = format!("with its calls inlined, `{}` {excess}, the limit", function.name);
        Err(Unsupported { message, location: function.location })
    }

    fn concerns_checks(&self, module: &Module, function: &Function) -> bool {
        let result = function.result.and_then(|ty| module.types.as_number(ty));
        let gives_integers = result.is_some_and(|(scalar, _)| !scalar.is_float());
        self.uses_pointers || (gives_integers && self.statements <= INDEX_FUNCTION_STATEMENTS)
    }

    fn measure(
        &mut self,
        function: &Function,
        block: &[Statement],
        depth: usize,
        plans: &FxHashMap<FunctionId, Plan>,
    ) {
        self.depth = self.depth.max(depth);
        for statement in block {
            self.statements += 1;
            if function.needs_kernel(statement) {
                self.needs_kernel = true;
                self.items_cooperate |= function.joins_items(statement);
                self.prints |= matches!(*statement, Statement::Let(value)
                    if function.values[value].op == Op::PrintBuffer);
            }
            let callee = function.call(statement).map(|(callee, _)| &plans[&callee]);
            if let Some(callee) = callee.filter(|callee| callee.kept.is_none()) {
                self.needs_kernel |= callee.needs_kernel;
                self.items_cooperate |= callee.items_cooperate;
                self.prints |= callee.prints;
                self.uses_pointers |= callee.uses_pointers;
                self.statements = self.statements.saturating_add(callee.statements);
                self.depth = self.depth.max(depth + callee.depth);
            }
            statement.blocks().for_each(|inner| self.measure(function, inner, depth + 1, plans));
        }
    }
}

/// A copy of a function that is yet to get its statements.
pub(super) struct EmptyCopy<'a> {
    module: &'a Module,
    plans: &'a FxHashMap<FunctionId, Plan>,
    source: &'a Function,
    plan: &'a Plan,
    shell: Function,
}

impl<'a> EmptyCopy<'a> {
    fn new(
        module: &'a Module,
        plans: &'a FxHashMap<FunctionId, Plan>,
        source: &'a Function,
        plan: &'a Plan,
    ) -> Self {
        let values = Arena::with_capacity(plan.statements);
        let shell = Function { values, label_count: 0, ..source.without_code() };
        Self { module, plans, source, plan, shell }
    }

    pub fn prints(&self) -> bool {
        self.plan.prints
    }

    pub fn items_cooperate(&self) -> bool {
        self.plan.items_cooperate
    }

    pub fn add_parameter(&mut self, parameter: Parameter) {
        self.shell.parameters.push(parameter);
    }

    pub fn finish(self, lower: &mut Lower<'_>) -> Function {
        let Self { module, plans, source, shell, .. } = self;
        let builder = FunctionBuilder::new(shell);
        let mut copier =
            Copier { module, plans, lower, builder, first_objects: FxHashMap::default() };
        let mut frame = copier.frame(source, Storage::default(), None);
        copier.block(&mut frame, &source.body);
        copier.builder.finish()
    }
}

struct Copier<'a, 'l> {
    module: &'a Module,
    plans: &'a FxHashMap<FunctionId, Plan>,
    lower: &'a mut Lower<'l>,
    builder: FunctionBuilder,
    /// With no recursion, two calls of one function never overlap, so they share its objects.
    first_objects: FxHashMap<FunctionId, usize>,
}

/// Where a function's variables and objects start in the tables of the copy.
#[derive(Clone, Copy, Default)]
struct Storage {
    first_variable: usize,
    first_object: usize,
}

/// One function body that is being copied.
struct Frame<'a> {
    source: &'a Function,
    storage: Storage,
    first_label: u32,
    values: Vec<Value>,
    /// `None` for the outermost function, whose parameters and returns stay as they are.
    arguments: Option<Vec<Value>>,
    /// What a return breaks from, and where it leaves its value.
    exit: Option<(Label, Option<Variable>)>,
}

impl<'a> Copier<'a, '_> {
    fn frame(
        &mut self,
        source: &'a Function,
        storage: Storage,
        arguments: Option<Vec<Value>>,
    ) -> Frame<'a> {
        let first_label = self.builder.function.label_count;
        self.builder.function.label_count += source.label_count;
        let values = vec![Value::new(0); source.values.len()];
        Frame { source, storage, first_label, values, arguments, exit: None }
    }

    fn block(&mut self, frame: &mut Frame<'a>, block: &'a [Statement]) {
        for statement in block {
            self.statement(frame, statement);
        }
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement) {
        if let Statement::Let(value) = *statement {
            frame.values[value.index()] = self.value(frame, value);
            return;
        }
        let mut copy = statement.without_blocks();
        copy.for_each_operand_mut(|operand| *operand = frame.values[operand.index()]);
        for (to, from) in copy.blocks_mut().zip(statement.blocks()) {
            self.builder.begin_block();
            self.block(frame, from);
            *to = self.builder.end_block();
        }
        match &mut copy {
            Statement::Write(variable, _) => *variable = frame.variable(*variable),
            Statement::Block { label, .. }
            | Statement::Loop { label, .. }
            | Statement::Switch { label, .. }
            | Statement::Break(label) => label.0 += frame.first_label,
            Statement::Store { location, .. }
            | Statement::AtomicStore { location, .. }
            | Statement::Barrier(_, location)
            | Statement::Fence(_, location)
                if !location.is_known() =>
            {
                *location = self.builder.location;
            }
            Statement::Call(callee, arguments) => match self.plans[callee].kept {
                Some(kept) => *callee = kept,
                None => {
                    self.call(*callee, std::mem::take(arguments));
                    return;
                }
            },
            Statement::Return(value) => {
                if let Some((label, result)) = frame.exit {
                    if let Some((result, value)) = result.zip(*value) {
                        self.builder.write(result, value);
                    }
                    copy = Statement::Break(label);
                }
            }
            _ => {}
        }
        self.builder.push(copy);
    }

    fn value(&mut self, frame: &Frame<'a>, value: Value) -> Value {
        let def = &frame.source.values[value];
        // Library code has no place of its own, and so keeps the place of its call.
        if def.location.is_known() {
            self.builder.location = def.location;
        }
        let mut op = def.op.clone();
        op.for_each_operand_mut(|operand| *operand = frame.values[operand.index()]);
        match (&mut op, &frame.arguments) {
            (Op::Parameter(index), Some(arguments)) => return arguments[*index as usize],
            (Op::Read(variable), _) => *variable = frame.variable(*variable),
            (Op::ObjectAddress(object), _) => *object = frame.object(*object),
            (Op::Call(callee, arguments), _) => match self.plans[callee].kept {
                Some(kept) => *callee = kept,
                None => {
                    let result = self.call(*callee, std::mem::take(arguments));
                    return result.expect("the callee has a result");
                }
            },
            _ => {}
        }
        let lowered = (self.lower)(&mut self.builder, &op, def.ty);
        lowered.unwrap_or_else(|| self.builder.emit(op, def.ty))
    }

    fn call(&mut self, callee: FunctionId, arguments: Vec<Value>) -> Option<Value> {
        let source = &self.module.functions[callee];
        let storage = self.storage_of(callee);
        let mut frame = self.frame(source, storage, Some(arguments));
        let mut returns = 0;
        walk(&source.body, &mut |s| returns += usize::from(matches!(s, Statement::Return(_))));
        match (returns, source.body.split_last()) {
            (0, _) if source.result.is_none() => {
                self.block(&mut frame, &source.body);
                None
            }
            (1, Some((Statement::Return(value), before))) => {
                self.block(&mut frame, before);
                value.map(|value| frame.values[value.index()])
            }
            _ => {
                let label = self.builder.new_label();
                let result = source.result.map(|ty| self.builder.new_variable(&source.name, ty));
                frame.exit = Some((label, result));
                self.builder.begin_block();
                self.block(&mut frame, &source.body);
                let body = self.builder.end_block();
                self.builder.push(Statement::Block { label, body });
                result.map(|result| self.builder.read(result))
            }
        }
    }

    fn storage_of(&mut self, callee: FunctionId) -> Storage {
        let (source, copy) = (&self.module.functions[callee], &mut self.builder.function);
        let first_object = *self
            .first_objects
            .entry(callee)
            .or_insert_with(|| copy.objects.append(&source.objects));
        // Variables are new for each call, which keeps the roots of their pointers apart.
        Storage { first_variable: copy.variables.append(&source.variables), first_object }
    }
}

impl Frame<'_> {
    fn variable(&self, variable: Variable) -> Variable {
        Id::new(self.storage.first_variable + variable.index())
    }

    fn object(&self, object: Id<Object>) -> Id<Object> {
        Id::new(self.storage.first_object + object.index())
    }
}
