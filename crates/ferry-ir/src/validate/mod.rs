//! Checks a module against the spec, so that emitters need not.

mod operations;

use rustc_hash::FxHashSet;

use crate::arena::Id;
use crate::function::{Case, Function, Label, Statement, Value, walk};
use crate::module::{Kernel, Module};
use crate::types::{AddressSpace, Scalar, Type, TypeId, Types};

/// A fault in whatever made the module, never in the user's program.
#[derive(Clone, Debug, thiserror::Error)]
#[error("invalid IR in `{owner}`: {fault}")]
pub struct ValidationError {
    pub owner: String,
    pub fault: String,
}

type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

pub fn validate(module: &Module) -> Result<(), ValidationError> {
    let within = |owner: &str, result: Checked| {
        result.map_err(|fault| ValidationError { owner: owner.to_owned(), fault })
    };
    for (id, ty) in module.types.iter() {
        within("types", check_type(&module.types, ty).map_err(|f| format!("{id:?}: {f}")))?;
    }
    for (_, constant) in module.constants.iter() {
        let fits = constant.bytes.len() as u64 == module.types.layout(constant.ty).size;
        within(&constant.name, require(fits, "its bytes do not fill its type"))?;
    }
    for (_, function) in module.functions.iter() {
        within(&function.name, Validator::new(module, function).function())?;
    }
    let mut callable = FxHashSet::default();
    for id in module.callees_first(module.functions.iter().map(|(id, _)| id)) {
        let function = &module.functions[id];
        within(&function.name, check_callees(function, &callable))?;
        if module.kernels.iter().all(|kernel| kernel.function != id) {
            let by_value = function.parameters.iter().all(|p| module.types.is_value(p.ty));
            within(&function.name, require(by_value, "only a kernel takes a struct"))?;
            callable.insert(id);
        }
    }
    module.kernels.iter().try_for_each(|kernel| within(&kernel.name, check_kernel(module, kernel)))
}

fn check_type(types: &Types, ty: Type) -> Checked {
    let stored = |ty: TypeId| require(ty != Scalar::Bool.id(), "bool has no layout");
    match ty {
        Type::Scalar(_) => Ok(()),
        Type::Vector(scalar, lanes) => {
            stored(scalar.id())?;
            require(matches!(lanes, 2 | 3 | 4 | 8 | 16), "no such vector width")
        }
        Type::Pointer(_, inner) => stored(inner),
        Type::Array(inner, length) => stored(inner).and(require(length > 0, "an empty array")),
        Type::Struct(id) => types[id].fields.iter().try_for_each(|field| stored(field.ty)),
    }
}

fn check_callees(function: &Function, callable: &FxHashSet<Id<Function>>) -> Checked {
    let mut holds = true;
    walk(&function.body, &mut |statement| {
        holds &= function.call(statement).is_none_or(|(callee, _)| callable.contains(&callee));
    });
    require(holds, "it recurses, or calls a kernel")
}

fn check_kernel(module: &Module, kernel: &Kernel) -> Checked {
    let function = module.functions.get(kernel.function).ok_or("no such function")?;
    require(function.result.is_none(), "a kernel has no result")?;
    require(function.parameters.len() == kernel.parameters.len(), "parameter lists differ")?;
    function.parameters.iter().try_for_each(|parameter| match module.types[parameter.ty] {
        Type::Scalar(Scalar::Bool) | Type::Array(..) | Type::Pointer(AddressSpace::Private, _) => {
            Err(format!("the host cannot pass `{}`", parameter.name))
        }
        _ => Ok(()),
    })
}

struct Validator<'a> {
    module: &'a Module,
    types: &'a Types,
    function: &'a Function,
    evaluated: Vec<bool>,
    in_scope: Vec<bool>,
    labels_used: FxHashSet<Label>,
    /// The enclosing labels, each with whether a break to it can be reached.
    enclosing: Vec<(Label, bool)>,
}

impl<'a> Validator<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        Self {
            module,
            types: &module.types,
            function,
            evaluated: vec![false; function.values.len()],
            in_scope: vec![false; function.values.len()],
            labels_used: FxHashSet::default(),
            enclosing: Vec::new(),
        }
    }

    fn function(mut self) -> Checked {
        let function = self.function;
        let mut slots = function.variables.iter().map(|(_, v)| v.ty).chain(function.result);
        require(slots.all(|ty| self.types.is_value(ty)), "an aggregate variable or result")?;
        for (_, object) in function.objects.iter() {
            let is_own = matches!(object.space, AddressSpace::Private | AddressSpace::Local);
            require(is_own, "an object is neither private nor local")?;
            let natural = self.types.layout(object.ty).align;
            require(object.align.is_power_of_two() && object.align >= natural, "bad alignment")?;
        }
        let reaches_end = self.block(&function.body)?;
        require(!reaches_end || function.result.is_none(), "it can end without a return")
    }

    /// Gives whether control can reach the block's end.
    fn block(&mut self, block: &[Statement]) -> Checked<bool> {
        let mut reaches_end = true;
        for (position, statement) in block.iter().enumerate() {
            require(!statement.is_jump() || position + 1 == block.len(), "code after a jump")?;
            self.statement(statement).map_err(|fault| self.describe(statement, &fault))?;
            reaches_end &= statement.is_let() || self.inner_blocks(statement)?;
        }
        for statement in block {
            if let Statement::Let(value) = statement {
                self.in_scope[value.index()] = false;
            }
        }
        Ok(reaches_end)
    }

    fn describe(&self, statement: &Statement, fault: &str) -> String {
        match statement {
            Statement::Let(value) => {
                format!("{fault}, in {value:?} = {:?}", self.function.values.get(*value))
            }
            _ => format!("{fault}, in {:?}", statement.without_blocks()),
        }
    }

    /// Checks the blocks inside a statement, and gives whether control can go on after it.
    fn inner_blocks(&mut self, statement: &Statement) -> Checked<bool> {
        self.enclosing.extend(statement.label().map(|label| (label, false)));
        let (mut some_end, mut last_ends) = (false, false);
        for inner in statement.blocks() {
            last_ends = self.block(inner)?;
            some_end |= last_ends;
        }
        let is_left = statement.label().and_then(|_| self.enclosing.pop()).is_some_and(|l| l.1);
        Ok(match statement {
            Statement::Loop { .. } => is_left,
            Statement::If { .. } | Statement::Block { .. } => is_left || some_end,
            Statement::Switch { cases, .. } => {
                is_left || last_ends || !cases.iter().any(|case| case.is_default)
            }
            _ => !statement.is_jump(),
        })
    }

    fn statement(&mut self, statement: &Statement) -> Checked {
        self.require_in_scope(|check| statement.for_each_operand(check))?;
        if let Some(label) = statement.label() {
            let is_new = label.0 < self.function.label_count && self.labels_used.insert(label);
            require(is_new, "the label is unknown, or used twice")?;
        }
        match *statement {
            Statement::Let(value) => self.evaluate(value),
            Statement::Write(variable, value) => {
                let variable = self.function.variables.get(variable).ok_or("no such variable")?;
                self.require_type(value, variable.ty)
            }
            Statement::Store { pointer, value, .. } => {
                let (space, pointee) = self.pointer(pointer)?;
                require(space != AddressSpace::Constant, "a store to constant memory")?;
                self.require_type(value, pointee)
            }
            Statement::AtomicStore { pointer, value, .. } => {
                self.require_type(value, self.atomic_target(pointer)?)
            }
            Statement::Prefetch(pointer) => {
                require(self.pointer(pointer)?.0 == AddressSpace::Global, "it is not global memory")
            }
            Statement::Call(callee, ref arguments) => {
                require(self.call(callee, arguments)?.is_none(), "the callee has a result")
            }
            Statement::If { condition, .. } => self.require_type(condition, Scalar::Bool.id()),
            Statement::Switch { selector, ref cases, .. } => self.switch(selector, cases),
            Statement::Break(label) => {
                let target = self.enclosing.iter_mut().rfind(|(enclosing, _)| *enclosing == label);
                target.ok_or("the label does not enclose the break")?.1 = true;
                Ok(())
            }
            Statement::Return(value) => {
                require(value.map(|v| self.type_of(v)) == self.function.result, "wrong result")
            }
            Statement::Block { .. }
            | Statement::Loop { .. }
            | Statement::Barrier(..)
            | Statement::Fence(..) => Ok(()),
        }
    }

    fn evaluate(&mut self, value: Value) -> Checked {
        let def = self.function.values.get(value).ok_or("no such value")?;
        require(!self.evaluated[value.index()], "evaluated twice")?;
        self.require_in_scope(|check| def.op.for_each_operand(check))?;
        require(self.types.is_value(def.ty), "an aggregate value")?;
        require(self.operation(&def.op, def.ty)?, "the types do not fit the operation")?;
        self.evaluated[value.index()] = true;
        self.in_scope[value.index()] = true;
        Ok(())
    }

    fn switch(&self, selector: Value, cases: &[Case]) -> Checked {
        let scalar = self.scalar(selector)?;
        require(scalar.is_integer() && scalar.bits() >= 32, "the selector is no wide integer")?;
        require(cases.iter().filter(|case| case.is_default).count() <= 1, "two defaults")?;
        let mut seen = FxHashSet::default();
        let mut values = cases.iter().flat_map(|case| &case.values);
        require(values.all(|v| v.scalar == scalar && seen.insert(v.bits)), "a bad case value")
    }

    fn require_in_scope(&self, for_each: impl FnOnce(&mut dyn FnMut(Value))) -> Checked {
        let mut holds = true;
        for_each(&mut |value| holds &= self.in_scope.get(value.index()) == Some(&true));
        require(holds, "an operand is out of scope")
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.function.values[value].ty
    }

    fn require_type(&self, value: Value, wanted: TypeId) -> Checked {
        let found = self.type_of(value);
        if found == wanted {
            return Ok(());
        }
        Err(format!("{value:?} is {}, not {}", self.types.name(found), self.types.name(wanted)))
    }
}
