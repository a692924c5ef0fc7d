//! Function declarations and definitions.

use ferry_ir::{AddressSpace, Id};

use super::type_name::{Base, qualify};
use super::{Checker, CurrentFunction, Meaning};
use crate::builtins;
use crate::error::{Error, Result, fail};
use crate::limits::MAX_OVERLOADS;
use crate::source::Span;
use crate::syntax::ast::{self, Declarator, Derivation, Name, Specifiers, Storage, TypeName};
use crate::typed::{Block, Function};
use crate::types::{Qualified, Type};

pub struct Heading {
    id: Id<Function>,
    parameters: Vec<Parameter>,
}

struct Parameter {
    name: Option<Name>,
    ty: Qualified,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn prototype(
        &mut self,
        specifiers: &Specifiers,
        base: Base,
        declarator: &Declarator,
    ) -> Result<()> {
        // A prototype of a built-in that has no body here only repeats OpenCL's own.
        let repeats_builtin = declarator.name.is_some_and(|name| {
            !self.defined_functions.contains(&name.symbol)
                && builtins::is_builtin(self.text(name.symbol))
        });
        if !repeats_builtin {
            self.declare_function(specifiers, base, declarator)?;
        }
        Ok(())
    }

    pub(super) fn function_heading(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Result<Heading> {
        if specifiers.storage == Some(Storage::Typedef) {
            return fail(declarator.span, "a typedef cannot have a body");
        }
        let base = self.base(specifiers, None)?;
        let heading = self.declare_function(specifiers, base, declarator)?;
        let function = &mut self.unit.functions[heading.id];
        if function.body.is_some() {
            let message = format!("`{}` is already defined", function.name);
            return Err(
                Error::new(declarator.span, message).note_at(function.span, "first defined here")
            );
        }
        function.span = declarator.span;
        Ok(heading)
    }

    fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        base: Base,
        declarator: &Declarator,
    ) -> Result<Heading> {
        let (Some(name), Some((Derivation::Function { parameters, is_variadic }, to_result))) =
            (declarator.name, declarator.derivations.split_last())
        else {
            return fail(declarator.span, "a function needs a name and a list of parameters");
        };
        if *is_variadic {
            return fail(name.span, "OpenCL C has no functions with `...`; use a macro");
        }
        let Base { ty: result, attributes } = self.declared(base, declarator, to_result)?;
        if matches!(result.ty, Type::Array(..)) {
            return fail(name.span, "a function cannot return an array; put it in a struct");
        }
        if specifiers.is_kernel && result.ty != Type::Void {
            return Err(Error::new(specifiers.span, "a kernel must return `void`")
                .note("write results through a `global` pointer"));
        }
        let parameters = self.parameters(parameters)?;
        self.declare(name, Meaning::Function)?;
        let function = Function {
            name: self.text(name.symbol).to_owned(),
            span: name.span,
            result: result.ty,
            parameters: parameters.iter().map(|parameter| parameter.ty.ty).collect(),
            is_kernel: specifiers.is_kernel,
            is_overloadable: attributes.is_overloadable,
            required_local_size: attributes.required_local_size,
            body: None,
        };
        Ok(Heading { id: self.merge_declarations(name, function)?, parameters })
    }

    fn parameters(&mut self, list: &[TypeName]) -> Result<Vec<Parameter>> {
        self.names.enter();
        let parameters = list.iter().map(|parameter| self.parameter(parameter)).collect();
        self.names.leave();
        parameters
    }

    fn parameter(&mut self, written: &TypeName) -> Result<Parameter> {
        let Declarator { name, span, ref derivations, .. } = written.declarator;
        let mut ty = self.type_name(written)?;
        if let Type::Array(element, _) = ty.ty {
            ty = self.unit.types.pointer_to(ty.part(self.unit.types[element].ty)).into();
            if let Some(Derivation::Array(_, qualifiers)) = derivations.last() {
                ty = qualify(ty, *qualifiers, span)?;
            }
        }
        if ty.space() != AddressSpace::Private {
            let space = ty.space().name();
            return Err(Error::new(span, format!("a parameter cannot itself be `{space}`")).note(
                format!("remove `{space}` to pass a value, or pass a pointer: `{space} float* p`"),
            ));
        }
        if !matches!(ty.ty, Type::Record(_)) {
            self.require_storable(ty.ty, written.specifiers.span)?;
        }
        // A later parameter's type may name this one.
        if let Some(name) = name {
            let id = self.new_local("", ty, span);
            self.declare(name, Meaning::Local(id))?;
        }
        Ok(Parameter { name, ty, span })
    }

    fn merge_declarations(&mut self, name: Name, new: Function) -> Result<Id<Function>> {
        let overloads = self.overloads.entry(name.symbol).or_default();
        let same =
            overloads.iter().find(|&&id| self.unit.functions[id].parameters == new.parameters);
        let may_overload = |old: &Function| {
            !(old.is_kernel || new.is_kernel) && (old.is_overloadable || new.is_overloadable)
        };
        let clash = match same {
            Some(&id) if self.unit.functions[id].result == new.result => {
                let old = &mut self.unit.functions[id];
                old.is_kernel |= new.is_kernel;
                old.required_local_size = new.required_local_size.or(old.required_local_size);
                return Ok(id);
            }
            Some(id) => Some(id),
            None => overloads.iter().find(|&&id| !may_overload(&self.unit.functions[id])),
        };
        if let Some(&id) = clash {
            let message = format!("`{}` was declared before with other types", new.name);
            return Err(Error::new(name.span, message)
                .note_at(self.unit.functions[id].span, "first declared here"));
        }
        if overloads.len() == MAX_OVERLOADS {
            return fail(name.span, format!("this is past the limit of {MAX_OVERLOADS} overloads"));
        }
        let id = self.unit.functions.push(new);
        overloads.push(id);
        Ok(id)
    }

    pub(super) fn function_body(
        &mut self,
        heading: Heading,
        statements: &[ast::Statement],
        end: Span,
    ) -> Result<()> {
        self.current = CurrentFunction { id: Some(heading.id), ..CurrentFunction::default() };
        let checked = self.scoped(|checker| checker.body(&heading, statements, end));
        let mut body = std::mem::take(&mut self.current).body;
        body.statements = checked?;
        self.unit.functions[heading.id].body = Some(body);
        Ok(())
    }

    fn body(&mut self, heading: &Heading, list: &[ast::Statement], end: Span) -> Result<Block> {
        let Function { result, is_kernel, span, .. } = self.unit.functions[heading.id];
        if result != Type::Void {
            self.require_storable(result, span)?;
        }
        for &Parameter { name, ty, span } in &heading.parameters {
            self.require_storable(ty.ty, span)?;
            if is_kernel {
                self.check_kernel_parameter(ty.ty, span)?;
            }
            let id = self.new_local(name.map_or("", |name| self.text(name.symbol)), ty, span);
            if let Some(name) = name {
                self.declare(name, Meaning::Local(id))?;
            }
        }
        let mut block = Block::new();
        self.statements(list, &mut block)?;
        self.finish_jumps()?;
        if result != Type::Void && self.can_complete(&block) {
            let name = &self.unit.functions[heading.id].name;
            self.warn(end, format!("`{name}` can reach its end without returning a value"));
        }
        Ok(block)
    }

    fn check_kernel_parameter(&self, ty: Type, span: Span) -> Result<()> {
        let (fault, remedy) = match (ty, self.unit.types.pointee(ty)) {
            (_, Some(pointee)) if pointee.ty.is_pointer() => {
                ("a pointer to a pointer", "keep the data in one buffer, and index it")
            }
            (_, Some(pointee)) if pointee.space() == AddressSpace::Private => (
                "a pointer to private memory",
                "write `global`, `constant` or `local` before its type, as in `global float* a`",
            ),
            (Type::BOOL, _) => ("a `bool`", "pass an `int`"),
            (Type::Event, _) => ("an `event_t`", "declare the event inside the kernel"),
            (Type::Record(_), _) if self.unit.types.summary(ty).holds_pointer => {
                ("a struct that holds a pointer", "pass the pointer as a parameter of its own")
            }
            _ => return Ok(()),
        };
        Err(Error::new(span, format!("a kernel's parameter cannot be {fault}")).note(remedy))
    }
}
