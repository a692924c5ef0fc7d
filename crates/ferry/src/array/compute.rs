//! Applies an operation to operands: chooses its types, and fuses it with their expressions.

use ferry_runtime::support::invalid;
use smallvec::SmallVec;

use super::expression::{self, Builder, Op, Slot};
use super::lazy::State;
use super::operand::Value;
use super::operation::Typing;
use super::raw::Raw;
use super::types::{self, is_float, is_signed, promote, require_supported};
use super::{BinaryOp, UnaryOp};
use crate::{Result, ScalarType};

impl Raw {
    /// A lazy copy in another type, or in the same one.
    pub fn cast(&self, ty: ScalarType) -> Result<Self> {
        fuse(&[(&Value::Array(self.clone()), ty)], |_, _| ())
    }

    pub fn unary(&self, op: UnaryOp) -> Result<Self> {
        self.check()?;
        let (working, result) = signature(op.typing(), op.name(), self.ty)?;
        let operand = Value::Array(self.clone());
        fuse(&[(&operand, working)], |steps, slots| _ = steps.push(Op::Unary(op, slots[0]), result))
    }
}

pub fn binary(op: BinaryOp, a: &Value, b: &Value) -> Result<Raw> {
    [a, b].into_iter().filter_map(Value::array).try_for_each(Raw::check)?;
    let (working, result) = signature(op.typing(), op.name(), common_type(a, b))?;
    let types =
        if op.typing() == Typing::Test { tested_types(a, b, working) } else { [working; 2] };
    fuse(&[(a, types[0]), (b, types[1])], |steps, slots| {
        steps.push(Op::Binary(op, slots[0], slots[1]), result);
    })
}

pub fn select(condition: &Raw, a: &Value, b: &Value) -> Result<Raw> {
    let (ty, tested) = (common_type(a, b), Value::Array(condition.clone()));
    fuse(&[(&tested, condition.ty), (a, ty), (b, ty)], |steps, slots| {
        steps.push(Op::Select(slots[0], slots[1], slots[2]), ty);
    })
}

/// The type that an operation works in, and the one that it gives.
fn signature(typing: Typing, name: &str, common: ScalarType) -> Result<(ScalarType, ScalarType)> {
    let working = match typing {
        Typing::Bits if is_float(common) => {
            return Err(invalid(format!("`{name}` is for integers, and got {}", common.name())));
        }
        Typing::Same | Typing::Bits | Typing::Test => common,
        Typing::Float => types::float(common),
        Typing::Quotient => types::quotient(common),
    };
    Ok((working, if typing == Typing::Test { ScalarType::U8 } else { working }))
}

/// A weak number takes the other's type, unless it is a float and the other is not.
fn common_type(a: &Value, b: &Value) -> ScalarType {
    let yields = |weak: &Value, other: &Value| {
        matches!((weak, other), (Value::Weak(_), Value::Array(_) | Value::Strong(_)))
            && (is_float(other.ty()) || !is_float(weak.ty()))
    };
    match (yields(a, b), yields(b, a)) {
        (true, _) => b.ty(),
        (_, true) => a.ty(),
        _ => promote(a.ty(), b.ty()),
    }
}

/// Integers are compared by value, even where their common type does not hold both.
fn tested_types(a: &Value, b: &Value, common: ScalarType) -> [ScalarType; 2] {
    let overflows = |value: &Value| matches!(value, Value::Weak(n) if n.convert(common).is_err());
    let common = if overflows(a) || overflows(b) { promote(a.ty(), b.ty()) } else { common };
    match is_float(common) && !is_float(a.ty()) && !is_float(b.ty()) {
        true => [a, b].map(|v| if is_signed(v.ty()) { ScalarType::I64 } else { ScalarType::U64 }),
        false => [common; 2],
    }
}

/// A lazy array of the operands, each converted to the type beside it, and then of the steps that
/// `finish` adds. It has the first array's queue. Operands are stored until the rest fits a kernel.
pub fn fuse(
    operands: &[(&Value, ScalarType)],
    finish: impl Fn(&mut Builder, &[Slot]),
) -> Result<Raw> {
    let arrays = || operands.iter().filter_map(|(value, _)| value.array());
    let first = arrays().next().ok_or_else(|| invalid("at least one operand must be an array"))?;
    let len = arrays().try_fold(1, |len, array| {
        array.check()?;
        first.require_same_device(array)?;
        common_len(len, array.len)
    })?;
    operands.iter().try_for_each(|&(_, ty)| require_supported(first.device(), ty))?;
    loop {
        let (mut steps, mut inlined) = (Builder::default(), SmallVec::<[_; 3]>::new());
        let mut slots = SmallVec::<[Slot; 8]>::new();
        for &(value, ty) in operands {
            let slot = match value {
                Value::Strong(number) => steps.scalar(number.cast(ty)),
                Value::Weak(number) => steps.scalar(number.convert(ty)?),
                Value::Array(array) => match array.state()? {
                    State::Pending(pending) if !pending.should_be_stored_before_use() => {
                        inlined.push((array, expression::weight(&pending.steps)));
                        steps.inline(&pending)
                    }
                    State::Pending(_) => steps.array(&array.stored()?),
                    State::Stored(stored) => steps.array(&stored),
                },
            };
            slots.push(steps.cast(slot, ty));
        }
        finish(&mut steps, &slots);
        let expression = steps.finish(len);
        match inlined.iter().max_by_key(|(_, weight)| weight) {
            Some((heaviest, _)) if !expression.fits() => _ = heaviest.stored()?,
            _ => {
                let result = Raw::lazy(&first.queue, expression);
                // Otherwise a write on another thread may have come before the result was listed.
                if inlined.iter().all(|(array, _)| array.is_pending()) {
                    return Ok(result);
                }
            }
        }
    }
}

fn common_len(a: usize, b: usize) -> Result<usize> {
    match (a, b) {
        (1, len) | (len, 1) => Ok(len),
        _ if a == b => Ok(a),
        _ => Err(invalid(format!("one array has {a} elements and another has {b}"))),
    }
}

#[cfg(all(test, feature = "cpu"))]
mod tests {
    use std::collections::HashSet;

    use super::super::source::Key;
    use crate::{Array, Device};

    fn ones() -> Array<f32> {
        Array::from_slice(&Device::by_id("cpu").unwrap(), &[1.0; 4]).unwrap()
    }

    fn key(array: &Array<f32>) -> Key {
        array.raw.read(|source| Ok(source.key())).unwrap()
    }

    #[test]
    fn the_values_of_scalars_do_not_shape_a_kernel() {
        assert!(key(&(2.0 * ones() + 2.0)) == key(&(0.0 * ones() + 5.0)));
    }

    #[test]
    fn a_shared_part_is_computed_once() {
        let part = ones() * 3.0;
        let weight = (&part + &part).raw.read(|source| Ok(source.weight()));
        assert_eq!(weight.unwrap(), 4);
    }

    #[test]
    fn a_loop_that_extends_and_reads_an_expression_needs_few_kernels() {
        let (mut x, mut keys) = (ones(), HashSet::new());
        for _ in 0..100 {
            x = &x + 1.0;
            keys.insert(key(&x));
        }
        assert_eq!((keys.len(), x.get(0).unwrap()), (2, 101.0));
    }
}
