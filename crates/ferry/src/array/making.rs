//! New arrays that the device fills.

use ferry_runtime::support::invalid;

use super::expression::Op;
use super::raw::Raw;
use super::source::Source;
use super::stored::{Stored, VECTOR_BYTES};
use super::types::{is_float, require_supported, unsigned};
use super::{Array, ArrayElement, BinaryOp, Number, Place, Scalar, launch, map};
use crate::library::{File, Programs};
use crate::{Arg, Buffer, DeviceKind, Queue, Result, ScalarType};

const RANDOM: File = File { name: "random.cl", text: include_str!("random.cl") };

impl<N: Number> Array<N> {
    /// `len` zeros.
    pub fn zeros(place: &impl Place, len: usize) -> Result<Self> {
        Array::zeros_of(place, N::NUMBER_TYPE, len)?.typed()
    }

    /// Uniform random numbers: integers of every value, and floats from 0 up to but not 1. Element
    /// `i` depends only on the type, the seed and `i`, so it is the same on every device.
    pub fn random(place: &impl Place, len: usize, seed: u64) -> Result<Self> {
        Array::random_of(place, N::NUMBER_TYPE, len, seed)?.typed()
    }
}

impl Array {
    /// As [`zeros`](Array::zeros), of a type that is chosen at run time.
    pub fn zeros_of(place: &impl Place, ty: ScalarType, len: usize) -> Result<Self> {
        let queue = place.queue()?;
        let device = queue.device();
        let stored = Stored::allocate(device, ty, len, |bytes| Buffer::zeros(device, bytes))?;
        Ok(Self::from_raw(Raw::new(&queue, stored)))
    }

    /// As [`random`](Array::random), of a type that is chosen at run time.
    pub fn random_of(place: &impl Place, ty: ScalarType, len: usize, seed: u64) -> Result<Self> {
        let queue = place.queue()?;
        let stored = Stored::uninitialised(&queue, ty, len)?;
        randomise(&queue, &stored, seed)?;
        Ok(Self::from_raw(Raw::new(&queue, stored)))
    }
}

impl<T: ArrayElement> Array<T> {
    /// `len` copies of a value.
    pub fn full(place: &impl Place, len: usize, value: T) -> Result<Self> {
        generate(&place.queue()?, &constant(len, value.into())).map(Self::from_raw)
    }

    /// Element `i` is `start + i * step`, in the type of `start`.
    pub fn iota(place: &impl Place, len: usize, start: T, step: T) -> Result<Self> {
        iota(&place.queue()?, len, start.into(), step.into()).map(Self::from_raw)
    }
}

pub(super) fn constant(len: usize, value: Scalar) -> Source {
    Source::build(len, |steps| _ = steps.scalar(value))
}

fn generate(queue: &Queue, source: &Source) -> Result<Raw> {
    Ok(Raw::new(queue, map::evaluate(queue, source)?))
}

fn iota(queue: &Queue, len: usize, start: Scalar, step: Scalar) -> Result<Raw> {
    let ty = start.scalar_type();
    require_supported(queue.device(), ty)?;
    if !is_float(ty) && step.integer().is_none() && step.to::<f64>().fract() != 0.0 {
        return Err(invalid(format!("an array of {} cannot have the step {step}", ty.name())));
    }
    // A negative step wraps around, which makes unsigned integers fall.
    let step =
        if is_float(ty) || step.integer().is_some() { step } else { step.cast(ScalarType::I64) };
    let source = Source::build(len, |steps| {
        let (index, step) = (steps.push(Op::Index, ty), steps.scalar(step.cast(ty)));
        let distance = steps.push(Op::Binary(BinaryOp::Multiply, index, step), ty);
        let start = steps.scalar(start);
        steps.push(Op::Binary(BinaryOp::Add, start, distance), ty);
    });
    generate(queue, &source)
}

/// `target` is a whole buffer.
fn randomise(queue: &Queue, target: &Stored, seed: u64) -> Result<()> {
    static PROGRAMS: Programs<ScalarType> = Programs::new();
    if target.len == 0 {
        return Ok(());
    }
    let device = queue.device();
    let ty = if is_float(target.ty) { target.ty } else { unsigned(target.ty) };
    let lanes = VECTOR_BYTES / ty.bytes();
    let (items, blocks) = match device.kind() {
        DeviceKind::Gpu => (device.max_local_items().min(256) as usize, 4),
        _ => (1, 2048),
    };
    let program = PROGRAMS.get(device, &ty, || {
        let recipe = launch::recipe().define("T", ty.name()).define("LANES", lanes);
        let recipe = recipe.define("IS_FLOAT", u8::from(is_float(ty)));
        // SAFETY: the kernel writes below `len`, and its vectors are aligned in a whole buffer.
        unsafe { recipe.define("ITEMS", items).define("BLOCKS", blocks).file(RANDOM).unchecked() }
    })?;
    let groups = target.len.div_ceil(lanes * items * blocks);
    let grid = launch::grid(device, groups, items, 2 * target.byte_range().len());
    let key = [seed as u32, (seed >> 32) as u32];
    let arguments = [Arg::untyped(&target.buffer), target.len.into(), key.into()];
    queue.launch(&program.kernels()[0], grid, &arguments).map(drop)
}
