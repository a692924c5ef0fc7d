//! The types that specifiers and declarators spell.

use ferry_ir::Scalar;

use super::attribute::Attributes;
use super::{Checker, Meaning};
use crate::error::{Error, Result, fail};
use crate::limits::{MAX_TYPE_BYTES, MAX_TYPE_DEPTH};
use crate::source::Span;
use crate::syntax::BuiltinType;
use crate::syntax::ast::{
    BaseType, Declarator, Derivation, Expr, Name, Qualifiers, Specifiers, TypeName,
};
use crate::types::{Qualified, Type};

/// What all the declarators of one declaration start from.
#[derive(Clone, Copy)]
pub struct Base {
    pub ty: Qualified,
    pub attributes: Attributes,
}

impl Checker<'_> {
    /// A struct without a tag is known by `alias`.
    pub(super) fn base(&mut self, specifiers: &Specifiers, alias: Option<Name>) -> Result<Base> {
        let span = specifiers.span;
        let ty = match &specifiers.base {
            BaseType::Void => Type::Void.into(),
            BaseType::Scalar(scalar) => self.number_type(*scalar, 1, span)?.into(),
            BaseType::Named(name) => self.named_type(*name)?,
            BaseType::Record(record) => self.record(record, alias, span)?.into(),
            BaseType::Enum(definition) => self.enumeration(definition, span)?.into(),
            BaseType::OfExpr(expr) => self.type_of(expr)?,
            BaseType::OfType(name) => self.type_name(name)?,
        };
        let attributes = self.attributes(&specifiers.attributes, Attributes::default())?;
        Ok(Base { ty: qualify(ty, specifiers.qualifiers, span)?, attributes })
    }

    fn number_type(&self, scalar: Scalar, lanes: u8, span: Span) -> Result<Type> {
        let ty = Type::Number(scalar, lanes);
        let (lacking, instead) = match scalar {
            Scalar::F64 if !self.capabilities.doubles => ("double precision", Scalar::F32),
            Scalar::I64 if !self.capabilities.longs => ("64-bit integers", Scalar::I32),
            Scalar::U64 if !self.capabilities.longs => ("64-bit integers", Scalar::U32),
            _ => return Ok(ty),
        };
        let (ty, instead) = (self.show(ty), self.show(Type::Number(instead, lanes)));
        Err(Error::new(span, format!("{ty} needs {lacking}, which this device lacks"))
            .note(format!("use {instead}, or another device"))
            .device_lacks())
    }

    fn named_type(&self, name: Name) -> Result<Qualified> {
        if let Some(Meaning::Type(ty)) = self.meaning(name.symbol) {
            return Ok(ty);
        }
        let text = self.text(name.symbol);
        let ty = match BuiltinType::parse(text) {
            Some(BuiltinType::Number(scalar, lanes)) => {
                self.number_type(scalar, lanes, name.span)?
            }
            Some(BuiltinType::Half(lanes)) => Type::Half(lanes),
            Some(BuiltinType::Size { is_signed }) => self.size_type(is_signed).into(),
            Some(BuiltinType::Event) => Type::Event,
            Some(BuiltinType::Image) => {
                return Err(Error::new(name.span, format!("images (`{text}`) are not supported"))
                    .note("pass the pixels in a buffer, such as `global const float4*`"));
            }
            Some(BuiltinType::Sampler) => {
                return fail(name.span, "samplers (`sampler_t`) and images are not supported");
            }
            None => return fail(name.span, format!("unknown type name `{text}`")),
        };
        Ok(ty.into())
    }

    pub(super) fn type_name(&mut self, name: &TypeName) -> Result<Qualified> {
        let base = self.base(&name.specifiers, None)?;
        Ok(self.declared(base, &name.declarator, &name.declarator.derivations)?.ty)
    }

    /// Applies a declarator's attributes, and as many of its derivations as are given.
    pub(super) fn declared(
        &mut self,
        base: Base,
        declarator: &Declarator,
        derivations: &[Derivation],
    ) -> Result<Base> {
        let span = declarator.span;
        let attributes = self.attributes(&declarator.attributes, base.attributes)?;
        let mut ty = Qualified { ty: attributes.vectorize(base.ty.ty)?, ..base.ty };
        for derivation in derivations {
            ty = match derivation {
                Derivation::Pointer(qualifiers) => {
                    qualify(self.unit.types.pointer_to(ty).into(), *qualifiers, span)?
                }
                Derivation::Array(length, _) => {
                    let length = length.as_ref().map(|length| self.array_length(length));
                    Qualified { ty: self.array_type(ty.ty, length.transpose()?, span)?, ..ty }
                }
                Derivation::Function { .. } => {
                    return fail(span, "OpenCL C has no function pointers or function types");
                }
            };
            self.check_depth(ty.ty, span)?;
        }
        ty.least_align = ty.least_align.max(attributes.align.unwrap_or(1));
        Ok(Base { ty, attributes })
    }

    fn array_length(&mut self, expr: &Expr) -> Result<u64> {
        let length = self.integer_constant(expr, "an array's length")?;
        match u64::try_from(length) {
            Ok(length @ 1..) => Ok(length),
            _ => fail(expr.span, format!("an array's length must be at least 1, not {length}")),
        }
    }

    pub(super) fn array_type(&mut self, of: Type, length: Option<u64>, span: Span) -> Result<Type> {
        self.require_complete(of, span)?;
        let ty = self.unit.types.array_of(of, length);
        self.check_size(ty, span)?;
        Ok(ty)
    }

    pub(super) fn check_depth(&self, ty: Type, span: Span) -> Result<()> {
        if self.unit.types.summary(ty).depth > MAX_TYPE_DEPTH {
            let message = format!("this type is nested past the limit of {MAX_TYPE_DEPTH} levels");
            return fail(span, message);
        }
        Ok(())
    }

    pub(super) fn check_size(&mut self, ty: Type, span: Span) -> Result<()> {
        if self.layout(ty).size > MAX_TYPE_BYTES {
            return fail(span, format!("{} is past the limit of 2 GiB for a type", self.show(ty)));
        }
        Ok(())
    }

    pub(super) fn require_complete(&self, ty: Type, span: Span) -> Result<()> {
        let reason = match ty {
            _ if self.unit.types.is_complete(ty) => return Ok(()),
            Type::Void => "has no values",
            Type::Array(..) => "needs a length",
            _ => "is not defined yet, so it can only be pointed to",
        };
        fail(span, format!("{} {reason}", self.show(ty)))
    }

    /// Refuses a type that no variable, field or value can have.
    pub(super) fn require_storable(&self, ty: Type, span: Span) -> Result<()> {
        self.require_complete(ty, span)?;
        let mut element = ty;
        while let Type::Array(inner, _) = element {
            element = self.unit.types[inner].ty;
        }
        if matches!(element, Type::Half(_)) { Err(half_arithmetic(span)) } else { Ok(()) }
    }
}

pub fn half_arithmetic(span: Span) -> Error {
    Error::new(span, "`half` values and arithmetic are not supported")
        .note("keep a `half*`, and read and write floats with `vload_half` and `vstore_half`")
}

pub fn qualify(ty: Qualified, with: Qualifiers, span: Span) -> Result<Qualified> {
    if let (Some(old), Some(new)) = (ty.space, with.space)
        && old != new
    {
        return fail(span, format!("a type cannot be both `{}` and `{}`", old.name(), new.name()));
    }
    Ok(Qualified {
        is_const: ty.is_const || with.is_const,
        is_volatile: ty.is_volatile || with.is_volatile,
        is_restrict: ty.is_restrict || with.is_restrict,
        space: ty.space.or(with.space),
        ..ty
    })
}
