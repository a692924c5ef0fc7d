//! Flat arrays, and the operations on their elements.

use ferry::array::{self, Formula, Operand, Order, Side};
use ferry::{Array, Scalar};
use ferry_runtime::support;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::call::{call, exception};
use crate::dlpack::import::GivesBack;
use crate::event::Event;
use crate::numbers::{Typed, blank, bytes, code_of, number, type_of};
use crate::queue::Queue;

#[pyclass(frozen, module = "ferry._native")]
pub struct Elements(pub Array, GivesBack);

impl From<Array> for Elements {
    fn from(array: Array) -> Self {
        Self(array, GivesBack)
    }
}

fn make(py: Python<'_>, work: impl FnOnce() -> ferry::Result<Array> + Send) -> PyResult<Elements> {
    call(py, work).map(Elements::from)
}

/// `Elements`, a [`Typed`] number, or a plain one, which takes the type of those beside it.
struct Value(Operand);

impl<'py> FromPyObject<'_, 'py> for Value {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(elements) = object.cast_exact::<Elements>() {
            return Ok(Self((&elements.get().0).into()));
        }
        if object.is_exact_instance_of::<PyTuple>() {
            return Ok(Self(object.extract::<Typed>()?.0.into()));
        }
        Ok(Self(match number(&object)? {
            Scalar::I64(integer) => integer.into(),
            Scalar::U64(integer) => integer.into(),
            float => float.to::<f64>().into(),
        }))
    }
}

fn order(is_descending: bool) -> Order {
    if is_descending { Order::Descending } else { Order::Ascending }
}

#[pymethods]
impl Elements {
    #[staticmethod]
    fn from_bytes(
        py: Python<'_>,
        queue: &Queue,
        code: usize,
        data: PyBuffer<u8>,
    ) -> PyResult<Self> {
        let (ty, data) = (type_of(code)?, bytes(&data)?);
        make(py, || Array::from_bytes(&queue.0, ty, data))
    }

    #[staticmethod]
    fn zeros(py: Python<'_>, queue: &Queue, code: usize, len: usize) -> PyResult<Self> {
        let ty = type_of(code)?;
        make(py, || Array::zeros_of(&queue.0, ty, len))
    }

    #[staticmethod]
    fn full(py: Python<'_>, queue: &Queue, len: usize, value: Typed) -> PyResult<Self> {
        make(py, || Array::full(&queue.0, len, value.0))
    }

    #[staticmethod]
    fn iota(
        py: Python<'_>,
        queue: &Queue,
        len: usize,
        start: Typed,
        step: Typed,
    ) -> PyResult<Self> {
        make(py, || Array::iota(&queue.0, len, start.0, step.0))
    }

    #[staticmethod]
    fn random(py: Python<'_>, queue: &Queue, code: usize, len: usize, seed: u64) -> PyResult<Self> {
        let ty = type_of(code)?;
        make(py, || Array::random_of(&queue.0, ty, len, seed))
    }

    #[staticmethod]
    fn concatenate(py: Python<'_>, parts: Vec<Bound<'_, Self>>) -> PyResult<Self> {
        let parts: Vec<_> = parts.iter().map(|part| &part.get().0).collect();
        make(py, || Array::concatenate(&parts))
    }

    #[staticmethod]
    fn formula(py: Python<'_>, text: &str, operands: Vec<(String, Value)>) -> PyResult<Self> {
        let with = |formula: Formula, (name, value): (String, Value)| formula.with(&name, value.0);
        make(py, || operands.into_iter().fold(Formula::new(text), with).apply())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn code(&self) -> usize {
        code_of(self.0.scalar_type())
    }

    fn queue(&self) -> Queue {
        Queue(self.0.queue().clone())
    }

    /// Which memory they are in, and at which byte. All that is shared counts as memory 0, by address.
    fn location(&self, py: Python<'_>) -> PyResult<(usize, u64)> {
        call(py, || {
            let bytes = self.0.to_byte_buffer()?;
            Ok(match support::is_shared(&bytes) {
                true => (0, support::Loan::new(&bytes)?.address()),
                false => (support::memory_identity(&bytes), support::whole(&bytes).1 as u64),
            })
        })
    }

    fn on(&self, py: Python<'_>, queue: &Queue) -> PyResult<Self> {
        make(py, || self.0.on(&queue.0))
    }

    fn evaluate(&self, py: Python<'_>) -> PyResult<()> {
        call(py, || self.0.evaluate())
    }

    fn event(&self, py: Python<'_>) -> PyResult<Event> {
        call(py, || self.0.event()).map(Event)
    }

    fn read(&self, py: Python<'_>, mut data: PyBuffer<u8>) -> PyResult<()> {
        let data = blank(&mut data)?;
        call(py, || self.0.read_bytes(data))
    }

    fn write(&self, py: Python<'_>, data: PyBuffer<u8>) -> PyResult<()> {
        let data = bytes(&data)?;
        call(py, || self.0.write_bytes(data))
    }

    fn get(&self, py: Python<'_>, index: usize) -> PyResult<Typed> {
        call(py, || self.0.get(index)).map(Typed)
    }

    fn view(&self, py: Python<'_>, start: usize, end: usize) -> PyResult<Self> {
        make(py, || self.0.view(start..end))
    }

    fn copy_to(&self, py: Python<'_>, queue: &Queue) -> PyResult<Self> {
        make(py, || self.0.copy_to(&queue.0))
    }

    fn cast(&self, py: Python<'_>, code: usize) -> PyResult<Self> {
        let ty = type_of(code)?;
        make(py, || self.0.cast_to(ty))
    }

    fn fill(&self, py: Python<'_>, value: Typed) -> PyResult<()> {
        call(py, || self.0.fill(value.0))
    }

    fn assign(&self, py: Python<'_>, value: &Self) -> PyResult<()> {
        let is_shared = |array: &Array| array.to_byte_buffer().map(|b| support::is_shared(&b));
        // Ferry cannot see whether two arrays over another library's memory overlap.
        call(py, || match is_shared(&self.0)? && is_shared(&value.0)? {
            true => self.0.assign(value.0.copy()?),
            false => self.0.assign(&value.0),
        })
    }

    fn select(&self, py: Python<'_>, chosen: Value, otherwise: Value) -> PyResult<Self> {
        make(py, || {
            let selected: Array = self.0.select(chosen.0, otherwise.0);
            selected.check().map(|()| selected)
        })
    }

    fn reverse(&self, py: Python<'_>) -> PyResult<()> {
        call(py, || self.0.reverse())
    }

    fn rotate(&self, py: Python<'_>, by: i64) -> PyResult<()> {
        call(py, || self.0.rotate(by))
    }

    fn reduce(&self, py: Python<'_>, name: &str) -> PyResult<Typed> {
        call(py, || self.0.start_reduction(name.parse()?)?.wait()).map(Typed)
    }

    fn reduce_with(&self, py: Python<'_>, operator: &str, initial: Typed) -> PyResult<Typed> {
        call(py, || self.0.reduce_with(operator, initial.0)).map(Typed)
    }

    fn dot(&self, py: Python<'_>, other: &Self) -> PyResult<Typed> {
        call(py, || self.0.dot(&other.0)).map(Typed)
    }

    fn running_sum(&self, py: Python<'_>, is_exclusive: bool) -> PyResult<Self> {
        make(py, || if is_exclusive { self.0.exclusive_scan() } else { self.0.inclusive_scan() })
    }

    fn scan_with(&self, py: Python<'_>, operator: &str, initial: Option<Typed>) -> PyResult<Self> {
        make(py, || match initial {
            Some(initial) => self.0.exclusive_scan_with(operator, initial.0),
            None => self.0.inclusive_scan_with(operator),
        })
    }

    fn filter(&self, py: Python<'_>, mask: &Self) -> PyResult<Self> {
        make(py, || self.0.filter(&mask.0))
    }

    fn unique(&self, py: Python<'_>) -> PyResult<Self> {
        make(py, || self.0.unique())
    }

    fn sort(&self, py: Python<'_>, is_descending: bool) -> PyResult<()> {
        call(py, || self.0.sort(order(is_descending)))
    }

    fn sorted(&self, py: Python<'_>, is_descending: bool) -> PyResult<Self> {
        make(py, || self.0.sorted(order(is_descending)))
    }

    fn argsort(&self, py: Python<'_>, is_descending: bool) -> PyResult<Self> {
        make(py, || Ok(self.0.argsort(order(is_descending))?.untyped()))
    }

    fn sort_by_key(&self, py: Python<'_>, values: &Self, is_descending: bool) -> PyResult<()> {
        call(py, || self.0.sort_by_key(&values.0, order(is_descending)))
    }

    fn searchsorted(&self, py: Python<'_>, values: &Self, is_right: bool) -> PyResult<Self> {
        let side = if is_right { Side::Right } else { Side::Left };
        make(py, || Ok(self.0.searchsorted(&values.0, side)?.untyped()))
    }

    fn histogram(
        &self,
        py: Python<'_>,
        bins: usize,
        range: Option<(f64, f64)>,
    ) -> PyResult<(Self, Vec<f64>)> {
        let (counts, edges) = call(py, || self.0.histogram(bins, range))?;
        Ok((counts.untyped().into(), edges))
    }

    fn histogram_with_edges(&self, py: Python<'_>, edges: Vec<Typed>) -> PyResult<Self> {
        let edges: Vec<_> = edges.iter().map(|edge| edge.0).collect();
        make(py, || Ok(self.0.histogram_with_edges(&edges)?.untyped()))
    }

    fn gather(&self, py: Python<'_>, indices: &Self) -> PyResult<Self> {
        make(py, || self.0.gather(&indices.0))
    }

    fn scatter(&self, py: Python<'_>, indices: &Self, values: &Self) -> PyResult<()> {
        call(py, || self.0.scatter(&indices.0, &values.0))
    }
}

#[pyclass(frozen, module = "ferry._native")]
pub struct UnaryOp(array::UnaryOp);

#[pymethods]
impl UnaryOp {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        name.parse().map(Self).map_err(exception)
    }

    fn apply(&self, py: Python<'_>, x: &Elements) -> PyResult<Elements> {
        make(py, || x.0.unary(self.0))
    }
}

#[pyclass(frozen, module = "ferry._native")]
pub struct BinaryOp(array::BinaryOp);

#[pymethods]
impl BinaryOp {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        name.parse().map(Self).map_err(exception)
    }

    fn apply(&self, py: Python<'_>, a: Value, b: Value) -> PyResult<Elements> {
        make(py, || Array::binary(self.0, a.0, b.0))
    }

    fn update(&self, py: Python<'_>, target: &Elements, other: Value) -> PyResult<()> {
        call(py, || target.0.update(self.0, other.0))
    }
}
