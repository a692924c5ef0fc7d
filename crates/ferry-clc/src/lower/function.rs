//! Functions and calls. A struct is passed as a pointer to a private copy, and returned through a
//! pointer that comes before the other parameters.

use ferry_ir as ir;
use ferry_ir::{AddressSpace, Capabilities, FunctionBuilder, Id, Module, Op, Statement, Value};

use super::place::{Memory, Storage};
use super::{Output, UnitLowering};
use crate::builtins::{self, LibraryFunction};
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::typed::{Body, Expr, Function};
use crate::types::{Type, Types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Kernel,
    Callee,
}

pub struct FunctionLowering<'a, 'unit, 'output> {
    pub(super) lowering: &'a mut UnitLowering<'unit>,
    pub(super) output: &'a mut Output<'output>,
    pub types: &'unit Types,
    pub body: &'a Body,
    pub builder: FunctionBuilder,
    /// For each local, from its first use on.
    pub storage: Vec<Option<Storage>>,
    pub object_bytes: u64,
    /// Where a struct is returned.
    pub result: Option<Memory>,
    /// The old value and the operand of the update being lowered.
    pub update: [Option<Value>; 2],
}

impl<'a, 'unit, 'output> FunctionLowering<'a, 'unit, 'output> {
    pub(super) fn run(
        lowering: &'a mut UnitLowering<'unit>,
        output: &'a mut Output<'output>,
        function: &'a Function,
        role: Role,
    ) -> Result<ir::Function> {
        let Some(body) = &function.body else { return undefined(function, function.span) };
        let builder = FunctionBuilder::new(ir::Function {
            name: function.name.clone(),
            location: lowering.location(function.span),
            label_count: body.label_count,
            ..ir::Function::default()
        });
        let mut this = Self {
            types: &lowering.unit.types,
            lowering,
            output,
            body,
            builder,
            storage: vec![None; body.locals.len()],
            object_bytes: 0,
            result: None,
            update: [None; 2],
        };
        this.signature(function, role)?;
        this.statements(&body.statements)?;
        if this.builder.function.result.is_some() {
            let zero = this.zero(function.result);
            this.builder.push(Statement::Return(Some(zero)));
        }
        this.output.operations += this.builder.function.values.len();
        Ok(this.builder.finish())
    }

    fn signature(&mut self, function: &Function, role: Role) -> Result<()> {
        match function.result {
            Type::Void => {}
            Type::Record(_) => {
                let ty = self.private_pointer(function.result);
                self.result = Some(Memory::at(self.parameter("result", ty, false)));
            }
            other => self.builder.function.result = Some(self.value_type(other)),
        }
        for (id, local) in self.body.locals.iter().take(function.parameters.len()) {
            self.at(local.span);
            let is_record = local.ty.ty.is_aggregate();
            let ty = if is_record && role == Role::Callee {
                self.private_pointer(local.ty.ty)
            } else {
                self.value_type(local.ty.ty)
            };
            let is_restrict = local.ty.is_restrict && local.ty.ty.is_pointer();
            let value = self.parameter(&local.name, ty, is_restrict);
            if is_record {
                self.storage[id.index()] = Some(Storage::Behind(value));
            } else {
                self.give_first_value(id, value)?;
            }
        }
        Ok(())
    }

    fn parameter(&mut self, name: &str, ty: ir::TypeId, restrict: bool) -> Value {
        let parameters = &mut self.builder.function.parameters;
        parameters.push(ir::Parameter { name: name.to_owned(), ty, restrict });
        let index = parameters.len() as u32 - 1;
        self.builder.parameter(&mut self.output.module.types, index)
    }

    fn private_pointer(&mut self, to: Type) -> ir::TypeId {
        let pointee = self.stored_type(to);
        self.output.module.types.pointer(AddressSpace::Private, pointee)
    }

    /// The builder, with the types that many of its methods need.
    pub fn split(&mut self) -> (&mut FunctionBuilder, &mut ir::Types) {
        (&mut self.builder, &mut self.output.module.types)
    }

    /// Makes what is appended next come from `span`.
    pub fn at(&mut self, span: Span) {
        self.builder.location = self.lowering.location(span);
    }

    pub fn value_type(&mut self, ty: Type) -> ir::TypeId {
        self.types.of_value(&mut self.output.module.types, ty)
    }

    pub fn stored_type(&mut self, ty: Type) -> ir::TypeId {
        self.types.stored(&mut self.output.module.types, ty)
    }

    pub fn layout(&mut self, ty: Type) -> ir::Layout {
        self.types.layout(&mut self.output.module.types, ty)
    }

    /// A call of a function that returns a struct needs the `result` to put it in.
    pub fn call(
        &mut self,
        id: Id<Function>,
        arguments: &[Expr],
        result: Option<Memory>,
        span: Span,
    ) -> Result<Option<Value>> {
        let function = &self.lowering.unit.functions[id];
        if function.body.is_none() {
            return undefined(function, span);
        }
        let mut values: Vec<_> = result.iter().map(|memory| memory.pointer).collect();
        for argument in arguments {
            let is_record = argument.ty.is_aggregate();
            values.push(if is_record {
                self.own_copy(argument)?.pointer
            } else {
                self.value(argument)?
            });
        }
        let callee = self.lowering.callee(id, self.output.module);
        self.at(span);
        if matches!(function.result, Type::Void | Type::Record(_)) {
            self.builder.push(Statement::Call(callee, values));
            return Ok(None);
        }
        let ty = self.value_type(function.result);
        Ok(Some(self.builder.emit(Op::Call(callee, values), ty)))
    }

    pub fn builtin(
        &mut self,
        call: &builtins::Call,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Option<Value>> {
        let values = self.values(arguments)?;
        self.at(span);
        call.lower(self, &values).map_err(|fault| library_fault(fault, span))
    }
}

pub fn library_fault(fault: String, span: Span) -> Error {
    Error::new(span, "Ferry's own code for this does not compile, which is a bug").note(fault)
}

fn undefined<T>(function: &Function, span: Span) -> Result<T> {
    fail(span, format!("`{}` is declared, but its body is nowhere in the program", function.name))
}

impl builtins::Host for FunctionLowering<'_, '_, '_> {
    fn parts(&mut self) -> (&mut FunctionBuilder, &mut Module) {
        (&mut self.builder, self.output.module)
    }

    fn capabilities(&self) -> &Capabilities {
        self.output.capabilities
    }

    fn rounds_correctly(&self) -> bool {
        self.lowering.rounds_correctly
    }

    fn library_function(
        &mut self,
        function: LibraryFunction,
    ) -> std::result::Result<Id<ir::Function>, String> {
        self.output.library_function(function)
    }
}
