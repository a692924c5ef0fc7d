//! Calls of the program's own functions and of built-ins.

use ferry_ir::{Id, Scalar};

use super::{Checker, Meaning};
use crate::builtins;
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::{Expr, ExprKind, Function};
use crate::types::Type;

/// How well an argument fits a parameter; the best is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Qualified,
    Promoted,
    Converted,
    /// Made a vector, or a pointer to another type.
    Stretched,
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        written: &[ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        let ast::ExprKind::Name(symbol) = callee.kind else {
            return fail(callee.span, "this is not a function, so it cannot be called");
        };
        let name = self.text(symbol);
        let is_builtin = builtins::is_builtin(name);
        let own = match self.meaning(symbol) {
            Some(Meaning::Function) => self.overloads.get(&symbol).cloned().unwrap_or_default(),
            // A variable named `min` or `length` cannot be what is called.
            _ if is_builtin => Vec::new(),
            Some(_) => return fail(callee.span, format!("`{name}` is not a function")),
            None if self.defined_functions.contains(&symbol) => {
                let message = format!("`{name}` is called before it is declared");
                return Err(Error::new(callee.span, message)
                    .note("move it above this function, or put its prototype there"));
            }
            None => return Err(self.undeclared(name, callee.span)),
        };
        let arguments = self.values(written)?;
        let best = self.best_overloads(&own, &arguments);
        let is_exact = best.iter().any(|(_, fits)| fits.iter().all(|&fit| fit <= Fit::Qualified));
        if is_builtin && !is_exact {
            match self.resolve_builtin(name, written, &arguments, span) {
                Ok(call) => return self.builtin_call(call, arguments, span),
                Err(error) if own.is_empty() => return Err(error),
                Err(_) => {}
            }
        }
        let function = match (&own[..], &best[..]) {
            ([only], _) | (_, [(only, _)]) => *only,
            (_, rivals) => {
                let types: Vec<_> = arguments.iter().map(|a| self.unit.types.name(a.ty)).collect();
                let count = if rivals.is_empty() { "no" } else { "more than one" };
                return fail(span, format!("{count} `{name}` takes ({})", types.join(", ")));
            }
        };
        self.own_call(function, arguments, span)
    }

    /// The overloads that can take the arguments, less those that another one beats.
    fn best_overloads(
        &mut self,
        overloads: &[Id<Function>],
        arguments: &[Expr],
    ) -> Vec<(Id<Function>, Vec<Fit>)> {
        let beats = |a: &[Fit], b: &[Fit]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        let mut best: Vec<(Id<Function>, Vec<Fit>)> = Vec::new();
        for &id in overloads {
            if self.unit.functions[id].parameters.len() != arguments.len() {
                continue;
            }
            let fit =
                |(index, argument)| self.fit(argument, self.unit.functions[id].parameters[index]);
            let Some(fits) = arguments.iter().enumerate().map(fit).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            best.retain(|(_, other)| !beats(&fits, other));
            if !best.iter().any(|(_, other)| beats(other, &fits)) {
                best.push((id, fits));
            }
        }
        best
    }

    fn fit(&mut self, argument: &Expr, parameter: Type) -> Option<Fit> {
        Some(match (argument.ty, parameter) {
            (from, to) if from == to => Fit::Exact,
            (Type::Number(from, 1), Type::INT) if from.bytes() < 4 => Fit::Promoted,
            (Type::Number(Scalar::F32, 1), Type::Number(Scalar::F64, 1)) => Fit::Promoted,
            (Type::Number(_, 1), Type::Number(_, 1)) | (Type::Pointer(_), Type::BOOL) => {
                Fit::Converted
            }
            (Type::Number(_, 1), Type::Number(..)) => Fit::Stretched,
            (_, Type::Pointer(_) | Type::Event) if self.is_null(argument) => Fit::Converted,
            (Type::Pointer(from), Type::Pointer(to)) => {
                match (self.unit.types[from], self.unit.types[to]) {
                    (from, to) if from.space != to.space => return None,
                    (from, to) if from.is_const && !to.is_const => Fit::Stretched,
                    (from, to) if from.ty == to.ty => Fit::Qualified,
                    (from, to) if [from.ty, to.ty].contains(&Type::Void) => Fit::Converted,
                    _ => Fit::Stretched,
                }
            }
            _ => return None,
        })
    }

    fn own_call(&mut self, id: Id<Function>, arguments: Vec<Expr>, span: Span) -> Result<Expr> {
        let function = &self.unit.functions[id];
        let (parameters, result, declared_at) =
            (function.parameters.clone(), function.result, function.span);
        let with_note = |error: Error| error.note_at(declared_at, "the function is declared here");
        if parameters.len() != arguments.len() {
            let (name, wanted, given) = (&function.name, parameters.len(), arguments.len());
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("`{name}` takes {wanted} argument{plural}, but is given {given}");
            return Err(with_note(Error::new(span, message)));
        }
        if result != Type::Void {
            self.require_storable(result, span)?;
        }
        let converted = arguments.into_iter().zip(parameters).map(|(a, ty)| self.implicit(a, ty));
        let arguments = converted.collect::<Result<_>>().map_err(with_note)?;
        self.current.body.calls.push((id, span));
        Ok(Expr { kind: ExprKind::Call(id, arguments), ty: result, span })
    }

    fn resolve_builtin(
        &mut self,
        name: &str,
        written: &[ast::Expr],
        values: &[Expr],
        span: Span,
    ) -> Result<builtins::Call> {
        let mut arguments = Vec::new();
        for (written, value) in written.iter().zip(values) {
            let text = match &written.kind {
                ast::ExprKind::String(bytes) => Some(&bytes[..]),
                _ => None,
            };
            let (ty, constant) = (self.builtin_type(value.ty), self.integer_value(value));
            let is_float_constant =
                value.ty.scalar().is_some_and(Scalar::is_float) && self.evaluate(value).is_some();
            arguments.push(builtins::Argument { ty, constant, is_float_constant, text });
        }
        builtins::resolve(name, &arguments, self.capabilities).map_err(|refusal| {
            let span = refusal.argument.and_then(|at| written.get(at)).map_or(span, |a| a.span);
            let error =
                refusal.notes.into_iter().fold(Error::new(span, refusal.message), Error::note);
            if refusal.device_lacks { error.device_lacks() } else { error }
        })
    }

    fn builtin_type(&self, ty: Type) -> builtins::Type {
        match ty {
            Type::Void => builtins::Type::Void,
            Type::Number(scalar, lanes) => builtins::Type::Number(scalar, lanes),
            Type::Event => builtins::Type::Event,
            Type::Pointer(target) => {
                let target = self.unit.types[target];
                let pointee = match target.ty {
                    Type::Void => builtins::Pointee::Void,
                    Type::BOOL => builtins::Pointee::Other,
                    Type::Number(scalar, lanes) => builtins::Pointee::Number(scalar, lanes),
                    Type::Half(1) => builtins::Pointee::Half,
                    Type::Event => builtins::Pointee::Event,
                    _ => builtins::Pointee::Other,
                };
                builtins::Type::Pointer {
                    space: target.space(),
                    pointee,
                    is_const: target.is_const,
                }
            }
            _ => builtins::Type::Other,
        }
    }

    fn builtin_call(
        &mut self,
        call: builtins::Call,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let plain = |ty: builtins::Type| match ty {
            builtins::Type::Number(scalar, lanes) => Some(Type::Number(scalar, lanes)),
            builtins::Type::Event => Some(Type::Event),
            _ => None,
        };
        let mut values = Vec::new();
        for (argument, &parameter) in arguments.into_iter().zip(&call.parameters) {
            // A warning may be that the function writes through a pointer to const.
            if !call.warnings.is_empty() {
                self.note_escape(argument.ty, None);
            }
            match plain(parameter) {
                Some(ty) => values.push(self.implicit(argument, ty)?),
                None if parameter == builtins::Type::Text => {}
                None => values.push(argument),
            }
        }
        call.warnings.iter().for_each(|warning| self.warn(span, warning));
        let ty = plain(call.result).unwrap_or(Type::Void);
        Ok(Expr { kind: ExprKind::Builtin(Box::new(call), values), ty, span })
    }
}
