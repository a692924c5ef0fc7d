//! Constant expressions, and the contents of `constant` variables.

use ferry_ir::{BinaryOp, Literal, Scalar};

use super::Checker;
use crate::error::{Error, Result, fail};
use crate::source::Span;
use crate::syntax::ast;
use crate::typed::{Contents, Expr, ExprKind, Initializer, Place, PlaceKind, StaticAddress};
use crate::types::Type;

impl Checker<'_> {
    /// `what` names the thing that has to be constant.
    pub(super) fn integer_constant(&mut self, expr: &ast::Expr, what: &str) -> Result<i128> {
        let value = self.value(expr)?;
        if !value.ty.is_integer() {
            return fail(
                expr.span,
                format!("{what} must be an integer, not {}", self.show(value.ty)),
            );
        }
        self.integer_value(&value).ok_or_else(|| {
            Error::new(expr.span, format!("{what} must be known when the kernel is compiled"))
                .note("use a number or a macro, which the build option `-D N=64` can define")
        })
    }

    pub(super) fn integer_value(&mut self, expr: &Expr) -> Option<i128> {
        if expr.ty.is_integer() { self.evaluate(expr)?[0].as_integer() } else { None }
    }

    pub(super) fn truth_value(&mut self, test: &Expr) -> Option<bool> {
        self.integer_value(test).map(|value| value != 0)
    }

    /// The lanes of a scalar or vector, if they are constant.
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Option<Vec<Literal>> {
        let Type::Number(scalar, count) = expr.ty else { return None };
        match &expr.kind {
            ExprKind::Literal(literal) => Some(vec![*literal]),
            ExprKind::Load(place) => self.evaluate_place(place),
            ExprKind::Convert(pointer) if pointer.ty.is_pointer() => {
                let address = self.static_pointer(pointer).filter(|a| a.base.is_none())?;
                Some(vec![Literal::from_integer(scalar, address.offset.into())])
            }
            ExprKind::Convert(inner) => {
                let lanes = self.evaluate(inner)?;
                Some(lanes.iter().cycle().take(count.into()).map(|l| l.convert(scalar)).collect())
            }
            ExprKind::Unary(op, inner) => {
                Some(self.evaluate(inner)?.into_iter().map(|lane| lane.unary(*op)).collect())
            }
            ExprKind::Binary(op, left, right) => {
                let (right, left) = (self.evaluate(right)?, self.evaluate(left)?);
                left.into_iter().zip(right).map(|(a, b)| arithmetic(*op, a, b)).collect()
            }
            ExprKind::Compare(op, left, right) => {
                let (right, left) = (self.evaluate(right)?, self.evaluate(left)?);
                let truth = |(a, b): (Literal, _)| {
                    Literal::from_integer(scalar, -i128::from(a.compare(*op, b)))
                };
                Some(left.into_iter().zip(right).map(truth).collect())
            }
            ExprKind::ShortCircuit { decided_by, left, right } => {
                let is_decided = self.truth_value(left)? == *decided_by;
                let decided = Literal::from_integer(scalar, (*decided_by).into());
                if is_decided { Some(vec![decided]) } else { self.evaluate(right) }
            }
            ExprKind::Conditional(parts) => {
                let [condition, accept, reject] = &**parts;
                let picks = self.evaluate(condition)?;
                if let [pick] = picks[..] {
                    return self.evaluate(if pick.bits != 0 { accept } else { reject });
                }
                let arms = self.evaluate(accept)?.into_iter().zip(self.evaluate(reject)?);
                let is_set = |pick: Literal| pick.bits >> (pick.scalar.bits() - 1) == 1;
                Some(
                    arms.zip(picks)
                        .map(|((a, b), pick)| if is_set(pick) { a } else { b })
                        .collect(),
                )
            }
            ExprKind::Vector(parts) => {
                let parts: Option<Vec<_>> = parts.iter().map(|part| self.evaluate(part)).collect();
                Some(parts?.concat())
            }
            ExprKind::Swizzle(vector, lanes) => pick(&self.evaluate(vector)?, lanes),
            _ => None,
        }
    }

    pub(super) fn evaluate_place(&mut self, place: &Place) -> Option<Vec<Literal>> {
        let Type::Number(scalar, count) = place.ty.ty else { return None };
        match &place.kind {
            PlaceKind::Local(id) => self.current.known_values.get(id).cloned(),
            PlaceKind::Swizzle(vector, lanes) => pick(&self.evaluate_place(vector)?, lanes),
            PlaceKind::Literal(_, Initializer::Value(value)) => self.evaluate(value),
            _ => {
                let width = scalar.bytes() as usize;
                let lane = |bytes: &[u8]| {
                    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                    Literal::from_bits(
                        scalar,
                        if scalar == Scalar::Bool { bits.min(1) } else { bits },
                    )
                };
                let bytes = self.constant_bytes_at(place, width * usize::from(count))?;
                Some(bytes.chunks(width).map(lane).collect())
            }
        }
    }

    fn constant_bytes_at(&mut self, place: &Place, length: usize) -> Option<&[u8]> {
        let address = self.static_address(place)?;
        let Contents::Bytes(bytes) = &self.unit.constants[address.base?].contents else {
            return None;
        };
        bytes.get(usize::try_from(address.offset).ok()?..)?.get(..length)
    }

    fn static_address(&mut self, place: &Place) -> Option<StaticAddress> {
        match &place.kind {
            PlaceKind::Constant(id) => Some(StaticAddress { base: Some(*id), offset: 0 }),
            PlaceKind::Dereference(pointer) => self.static_pointer(pointer),
            PlaceKind::Field(whole, index) => {
                let address = self.static_address(whole)?;
                moved(address, self.offset_of(whole.ty.ty, (*index).into()).into())
            }
            PlaceKind::Element(whole, index) => {
                let address = self.static_address(whole)?;
                self.stepped(address, place.ty.ty, index)
            }
            _ => None,
        }
    }

    fn static_pointer(&mut self, expr: &Expr) -> Option<StaticAddress> {
        match &expr.kind {
            ExprKind::Null => Some(StaticAddress { base: None, offset: 0 }),
            ExprKind::Address(place) | ExprKind::Decay(place) => self.static_address(place),
            ExprKind::Convert(inner) => self.static_pointer(inner),
            ExprKind::Offset(pointer, index) => {
                let address = self.static_pointer(pointer)?;
                self.stepped(address, self.unit.types.pointee(expr.ty)?.ty, index)
            }
            _ => None,
        }
    }

    fn stepped(&mut self, from: StaticAddress, over: Type, count: &Expr) -> Option<StaticAddress> {
        moved(from, self.integer_value(count)? * i128::from(self.layout(over).size))
    }

    /// Where an element or a field starts.
    fn offset_of(&mut self, whole: Type, index: u64) -> u64 {
        match whole {
            Type::Record(id) => {
                self.ir[self.unit.types.records[id].ir].fields[index as usize].offset
            }
            _ => index * self.layout(self.unit.types.part(whole, index)).size,
        }
    }

    pub(super) fn constant_contents(
        &mut self,
        ty: Type,
        initializer: &Initializer,
        span: Span,
    ) -> Result<Contents> {
        if let (Type::Pointer(_), Initializer::Value(value)) = (ty, initializer) {
            let address = self.static_pointer(value).filter(|a| a.base.is_some() || a.offset == 0);
            return address.map(Contents::Pointer).ok_or_else(|| not_constant(value.span));
        }
        if self.unit.types.summary(ty).holds_pointer {
            return Err(Error::new(span, "a `constant` array or struct cannot hold pointers")
                .note("store indices, or use an array with one more dimension"));
        }
        let mut bytes = vec![0; self.layout(ty).size as usize];
        self.write_constant(ty, initializer, &mut bytes)?;
        Ok(Contents::Bytes(bytes))
    }

    fn write_constant(&mut self, ty: Type, initializer: &Initializer, to: &mut [u8]) -> Result<()> {
        match initializer {
            Initializer::Parts(parts) => parts.iter().try_for_each(|(&index, part)| {
                let offset = self.offset_of(ty, index) as usize;
                self.write_constant(self.unit.types.part(ty, index), part, &mut to[offset..])
            }),
            Initializer::Value(Expr { kind: ExprKind::Load(place), span, .. })
                if ty.is_aggregate() =>
            {
                if let PlaceKind::Literal(_, inner) = &place.kind {
                    return self.write_constant(ty, inner, to);
                }
                let size = self.layout(ty).size as usize;
                let bytes =
                    self.constant_bytes_at(place, size).ok_or_else(|| not_constant(*span))?;
                to[..size].copy_from_slice(bytes);
                Ok(())
            }
            Initializer::Value(value) => {
                let lanes = self.evaluate(value).ok_or_else(|| not_constant(value.span))?;
                let bytes = lanes.iter().flat_map(|lane| {
                    lane.bits.to_le_bytes().into_iter().take(lane.scalar.bytes() as usize)
                });
                to.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
                Ok(())
            }
        }
    }
}

fn not_constant(span: Span) -> Error {
    Error::new(span, "a `constant` variable's value must be known when the kernel is compiled")
        .note("it can use numbers, operators and other constants, but no variables or calls")
}

fn moved(address: StaticAddress, bytes: i128) -> Option<StaticAddress> {
    let offset = i32::try_from(i128::from(address.offset) + bytes).ok()?;
    Some(StaticAddress { offset: offset.into(), ..address })
}

fn pick(vector: &[Literal], lanes: &[u8]) -> Option<Vec<Literal>> {
    lanes.iter().map(|&lane| vector.get(usize::from(lane)).copied()).collect()
}

fn arithmetic(op: BinaryOp, left: Literal, right: Literal) -> Option<Literal> {
    let (Some(a), Some(b)) = (left.as_float(), right.as_float()) else {
        let divides_by_zero =
            matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && right.bits == 0;
        return if divides_by_zero { None } else { left.binary(op, right) };
    };
    // A double is wide enough that rounding twice gives the correctly rounded float.
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        _ => return None,
    };
    Some(Literal::from_float(left.scalar, result))
}
