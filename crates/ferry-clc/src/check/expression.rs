//! Sends each kind of expression to its rule, and checks names and literals.

use ferry_ir::{AddressSpace, Literal, Scalar, UnaryOp};

use super::conversion::{int, literal};
use super::type_name::half_arithmetic;
use super::{Checker, Meaning};
use crate::builtins;
use crate::error::{Error, Result, fail};
use crate::source::{Span, Symbol};
use crate::syntax::ast::{self, ExprKind as Written, FloatSuffix, Number, Query, Unary};
use crate::typed::{Block, Constant, Contents, Expr, ExprKind, Place, PlaceKind, Statement};
use crate::types::{Qualified, Type};

/// An expression before it is read.
pub enum Operand {
    Place(Place),
    Value(Expr),
}

impl Operand {
    pub fn ty(&self) -> Qualified {
        match self {
            Self::Place(place) => place.ty,
            Self::Value(value) => value.ty.into(),
        }
    }
}

impl Checker<'_> {
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let operand = self.operand(expr)?;
        self.read(operand)
    }

    pub(super) fn values(&mut self, list: &[ast::Expr]) -> Result<Vec<Expr>> {
        list.iter().map(|expr| self.value(expr)).collect()
    }

    /// The type of an expression that is never evaluated.
    pub(super) fn type_of(&mut self, expr: &ast::Expr) -> Result<Qualified> {
        let calls = self.current.body.calls.len();
        let ty = self.operand(expr)?.ty();
        self.current.body.calls.truncate(calls);
        Ok(ty)
    }

    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Result<Operand> {
        let span = expr.span;
        match &expr.kind {
            // Chains of operators make the deepest trees, so they get the smallest stack frames.
            Written::Binary(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(*op, left, right, span).map(Operand::Value)
            }
            Written::Name(name) => self.name(*name, span),
            Written::String(bytes) => self.string(bytes, span).map(Operand::Place),
            Written::Unary(Unary::Dereference, pointer) => {
                let pointer = self.value(pointer)?;
                self.dereference(pointer, span).map(Operand::Place)
            }
            Written::Index(base, index) => self.subscript(base, index, span),
            Written::Member { base, member, through_pointer } => {
                self.member(base, *member, *through_pointer, span)
            }
            Written::CompoundLiteral(ty, initializer) => {
                self.compound_literal(ty, initializer, span).map(Operand::Place)
            }
            _ => self.computed(expr).map(Operand::Value),
        }
    }

    /// An expression that cannot be a place.
    fn computed(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let span = expr.span;
        match &expr.kind {
            Written::Number(number) => self.number_literal(*number, false, span),
            Written::Unary(op, operand) => self.prefix(*op, operand, span),
            Written::Step { operand, op, is_postfix } => {
                self.update(operand, *op, int(1, span), *is_postfix, span)
            }
            Written::Assign(None, target, value) => self.assign(target, value, span),
            Written::Assign(Some(op), target, value) => {
                let value = self.value(value)?;
                self.update(target, *op, value, false, span)
            }
            Written::Conditional(parts) => {
                let parts =
                    [self.value(&parts[0])?, self.value(&parts[1])?, self.value(&parts[2])?];
                self.conditional(parts, span)
            }
            Written::Comma(parts) => {
                let mut parts = self.values(parts)?;
                let last = parts.pop();
                Ok(sequence(parts.into_iter().map(Statement::Expr).collect(), last, span))
            }
            Written::Statements(list) => self.statement_expression(list, span),
            Written::Call(callee, arguments) => self.call(callee, arguments, span),
            Written::Cast(ty, operand) => match (self.type_name(ty)?.ty, &operand.kind) {
                // The parser cannot tell that a `typeof` names a vector.
                (ty, Written::Comma(parts)) if ty.is_vector() => {
                    let parts = self.values(parts)?;
                    self.vector_literal(ty, parts, span)
                }
                (ty, _) => {
                    let operand = self.value(operand)?;
                    self.cast(operand, ty, span)
                }
            },
            Written::VectorLiteral(ty, parts) => {
                let (ty, parts) = (self.type_name(ty)?.ty, self.values(parts)?);
                self.vector_literal(ty, parts, span)
            }
            Written::QueryOfType(query, ty) => {
                let ty = self.type_name(ty)?;
                self.query(*query, ty, span)
            }
            Written::QueryOfExpr(query, operand) => {
                let ty = self.type_of(operand)?;
                self.query(*query, ty, span)
            }
            _ => self.value(expr),
        }
    }

    fn prefix(&mut self, op: Unary, operand: &ast::Expr, span: Span) -> Result<Expr> {
        let value = match (op, &operand.kind) {
            (Unary::Address, _) => return self.address(operand, span),
            (Unary::Minus, Written::Number(number)) => {
                self.number_literal(*number, true, operand.span)?
            }
            _ => self.value(operand)?,
        };
        match op {
            Unary::Minus => self.unary(Some(UnaryOp::Negate), value, span),
            Unary::Complement => self.unary(Some(UnaryOp::Not), value, span),
            Unary::Not => self.not(value, span),
            _ => self.unary(None, value, span),
        }
    }

    fn name(&mut self, name: Symbol, span: Span) -> Result<Operand> {
        let text = self.text(name);
        let (kind, ty) = match self.meaning(name) {
            Some(Meaning::Local(id)) => {
                let local = &mut self.current.body.locals[id];
                local.is_mutable |= self.current.initializing.contains(&id);
                (PlaceKind::Local(id), local.ty)
            }
            Some(Meaning::Constant(id)) => (PlaceKind::Constant(id), self.unit.constants[id].ty),
            Some(Meaning::Enumerator(value)) => return Ok(Operand::Value(literal(value, span))),
            Some(Meaning::Type(_)) => {
                return fail(span, format!("`{text}` is a type, not a value"));
            }
            Some(Meaning::Function) => return fail(span, uncalled(text)),
            None => return self.predeclared(text, span),
        };
        Ok(Operand::Place(Place { kind, ty, span }))
    }

    fn predeclared(&mut self, name: &str, span: Span) -> Result<Operand> {
        let value = match (name, builtins::named_constant(name), self.current.id) {
            ("true" | "false", ..) => Literal::from_bits(Scalar::Bool, (name == "true").into()),
            ("__ferry_infinity", ..) => Literal::from_float(Scalar::F32, f64::INFINITY),
            ("__ferry_nan", ..) => Literal::from_bits(Scalar::F32, 0x7fc0_0000),
            ("__func__" | "__FUNCTION__", _, Some(function)) => {
                let name = self.unit.functions[function].name.clone();
                return self.string(name.as_bytes(), span).map(Operand::Place);
            }
            (_, Some(value), _) => Literal::from_integer(Scalar::I32, value.into()),
            _ if builtins::is_builtin(name) => return fail(span, uncalled(name)),
            _ => return Err(self.undeclared(name, span)),
        };
        Ok(Operand::Value(literal(value, span)))
    }

    pub(super) fn undeclared(&self, name: &str, span: Span) -> Error {
        let error = Error::new(span, format!("`{name}` is not declared"));
        let instead = match name {
            "threadIdx" => "get_local_id(0)",
            "blockIdx" => "get_group_id(0)",
            "blockDim" => "get_local_size(0)",
            "gridDim" => "get_num_groups(0)",
            "__syncthreads" => "barrier(CLK_LOCAL_MEM_FENCE)",
            _ => match name.strip_suffix('f').filter(|name| builtins::is_builtin(name)) {
                Some(builtin) => builtin,
                None => return self.suggest(error, name, self.names.names()),
            },
        };
        error.note(format!("in OpenCL C this is `{instead}`"))
    }

    fn string(&mut self, text: &[u8], span: Span) -> Result<Place> {
        let bytes = [text, &[0]].concat();
        self.reserve_constant_bytes(bytes.len() as u64, span)?;
        let array = self.array_type(Scalar::I8.into(), Some(bytes.len() as u64), span)?;
        let ty = Qualified { space: Some(AddressSpace::Constant), ..array.into() };
        let constant = Constant { name: "string".to_owned(), ty, contents: Contents::Bytes(bytes) };
        Ok(Place { kind: PlaceKind::Constant(self.unit.constants.push(constant)), ty, span })
    }

    fn number_literal(&mut self, number: Number, is_negated: bool, span: Span) -> Result<Expr> {
        let (value, is_decimal, is_unsigned, is_long) = match number {
            Number::Character(value) => return Ok(int(value, span)),
            Number::Float { suffix: FloatSuffix::Half, .. } => return Err(half_arithmetic(span)),
            Number::Float { single, double, suffix } => {
                let is_double = suffix == FloatSuffix::None
                    && self.capabilities.doubles
                    && !self.options.single_precision_constant;
                let (scalar, value) =
                    if is_double { (Scalar::F64, double) } else { (Scalar::F32, single.into()) };
                if value.is_infinite() {
                    self.warn(span, format!("this is too large for a `{}`", scalar.name()));
                }
                return Ok(literal(Literal::from_float(scalar, value), span));
            }
            Number::Integer { value, is_decimal, is_unsigned, is_long } => {
                (i128::from(value), is_decimal, is_unsigned, is_long)
            }
        };
        let has_longs = self.capabilities.longs;
        let is_allowed = |scalar: &Scalar| {
            let has_sign =
                if scalar.is_signed() { !is_unsigned } else { is_unsigned || !is_decimal };
            let has_width = if scalar.bytes() == 8 { has_longs } else { !(is_long && has_longs) };
            // C makes -2147483648 a `long`, which a device without them has to do without.
            let slack = i128::from(is_negated && !has_longs && scalar.is_signed());
            has_sign && has_width && value <= Literal::range(*scalar).1 + slack
        };
        let scalar =
            match [Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64].into_iter().find(is_allowed)
            {
                Some(scalar) => scalar,
                None if has_longs => Scalar::U64,
                None => {
                    let message = "this number needs 64-bit integers, which this device lacks";
                    return Err(Error::new(span, message).device_lacks());
                }
            };
        if is_long && !has_longs {
            self.warn(
                span,
                "this number has only 32 bits, since this device lacks 64-bit integers",
            );
        }
        Ok(literal(Literal::from_integer(scalar, value), span))
    }

    fn query(&mut self, query: Query, ty: Qualified, span: Span) -> Result<Expr> {
        if ty.ty != Type::Void {
            self.require_complete(ty.ty, span)?;
        }
        let answer = match (query, ty.ty) {
            (Query::Size, _) => self.layout(ty.ty).size,
            (Query::Alignment, _) => self.layout(ty.ty).align.max(ty.least_align.into()),
            (Query::VectorStep, Type::Number(_, lanes) | Type::Half(lanes)) => {
                return Ok(int(lanes.next_power_of_two().into(), span));
            }
            (Query::VectorStep, other) => {
                return fail(span, format!("`vec_step` needs a number, not {}", self.show(other)));
            }
        };
        Ok(literal(Literal::from_integer(self.size_type(false), answer.into()), span))
    }

    fn statement_expression(&mut self, list: &[ast::Statement], span: Span) -> Result<Expr> {
        if self.current.id.is_none() {
            return fail(span, "statements can only stand inside a function");
        }
        let (list, last) = match list.split_last() {
            Some((ast::Statement { kind: ast::StatementKind::Expr(last), .. }, before)) => {
                (before, Some(last))
            }
            _ => (list, None),
        };
        self.scoped(|checker| {
            let mut block = Block::new();
            checker.statements(list, &mut block)?;
            Ok(sequence(block, last.map(|last| checker.value(last)).transpose()?, span))
        })
    }
}

fn sequence(statements: Block, last: Option<Expr>, span: Span) -> Expr {
    let ty = last.as_ref().map_or(Type::Void, |last| last.ty);
    Expr { kind: ExprKind::Sequence(statements, last.map(Box::new)), ty, span }
}

fn uncalled(function: &str) -> String {
    format!("`{function}` is a function, so it can only be called, as in `{function}(...)`")
}
