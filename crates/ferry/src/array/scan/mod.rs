//! Scans: each element of the result combines the elements up to it.

use super::raw::Raw;
use super::source::{self, Source};
use super::stored::Stored;
use super::tiles::{Method, Operator, Shape, kernel};
use super::types::wide;
use super::{Array, ArrayElement, Scalar, launch};
use crate::library::{File, Programs};
use crate::{Arg, Queue, Result};

const TILES: File = File { name: "scan/tiles.cl", text: include_str!("tiles.cl") };
const CHUNKS: File = File { name: "scan/chunks.cl", text: include_str!("chunks.cl") };

/// The flag is whether the scan is exclusive.
static PROGRAMS: Programs<(source::Key, Operator, Method, bool)> = Programs::new();

impl<T: ArrayElement> Array<T> {
    /// Element `i` is the sum of the elements up to and including `i`. Integers are added in 64
    /// bits, and wrap around there. Floats give the same bits in every run on one device.
    pub fn inclusive_scan(&self) -> Result<Array<T::Wide>> {
        scanned(&self.raw, &Operator::Sum(wide(self.raw.ty)), None).map(Array::from_raw)
    }

    /// As [`inclusive_scan`](Self::inclusive_scan), of the elements before `i`. It starts with 0.
    pub fn exclusive_scan(&self) -> Result<Array<T::Wide>> {
        let ty = wide(self.raw.ty);
        scanned(&self.raw, &Operator::Sum(ty), Some(Scalar::zero(ty))).map(Array::from_raw)
    }

    /// Element `i` combines the elements up to and including `i`. The operator is as for
    /// [`reduce_with`](Self::reduce_with).
    pub fn inclusive_scan_with(&self, operator: &str) -> Result<Self> {
        scanned(&self.raw, &Operator::from_text(operator, &self.raw)?, None).map(Self::from_raw)
    }

    /// Element `i` combines `initial` and the elements before `i`. The operator is as for
    /// [`reduce_with`](Self::reduce_with).
    pub fn exclusive_scan_with(&self, operator: &str, initial: T) -> Result<Self> {
        let operator = Operator::from_text(operator, &self.raw)?;
        let initial = initial.into().convert(self.raw.ty)?;
        scanned(&self.raw, &operator, Some(initial)).map(Self::from_raw)
    }
}

fn scanned(array: &Raw, operator: &Operator, initial: Option<Scalar>) -> Result<Raw> {
    let stored = array.read(|source| scan(&array.queue, source, operator, initial))?;
    Ok(Raw::new(&array.queue, stored))
}

/// Scans into a new buffer, with a sum or a user's operator. The scan is exclusive if it has an
/// `initial` value, which for a sum is not negative.
pub(super) fn scan(
    queue: &Queue,
    source: &Source,
    operator: &Operator,
    initial: Option<Scalar>,
) -> Result<Stored> {
    let (device, len) = (queue.device(), source.len());
    let ty = operator.number_type().expect("scans are of numbers");
    let out = Stored::uninitialised(queue, ty, len)?;
    if len == 0 {
        return Ok(out);
    }
    let method = Method::choose(device, Shape::for_scan(device, source, operator), len);
    let key = (source.key(), operator.clone(), method, initial.is_some());
    let program = PROGRAMS.get(device, &key, || {
        let recipe = (operator.declare(source.declare(launch::recipe(), "in")))
            .define("EXCLUSIVE", u8::from(initial.is_some()))
            .define("IS_COMMUTATIVE", u8::from(!operator.is_users()))
            .define("Carry", "Acc")
            .define("combine_carries", "combine");
        // SAFETY: indices depend on the length and on tickets, which are below the number of tiles.
        // Runs are loaded and stored only in whole tiles, where they are aligned.
        unsafe { method.declare(recipe, CHUNKS, TILES).unchecked() }
    })?;
    let initial = initial.unwrap_or(Scalar::zero(ty));
    let bytes = (source.bytes() + out.buffer.len()).max(len * source.weight());
    method.with_carries(queue, source, operator, |carries| {
        let mut arguments = Vec::with_capacity(16);
        arguments.extend([Arg::untyped(&out.buffer), len.into(), initial.into()]);
        arguments.extend_from_slice(carries);
        source.push_arguments(&mut arguments);
        queue.launch(kernel(&program, "scan"), method.grid(device, len, bytes), &arguments)
    })?;
    Ok(out)
}
