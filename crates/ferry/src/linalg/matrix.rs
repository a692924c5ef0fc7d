//! The public matrix: its shape, its elements and its product.

use std::fmt;

use ferry_runtime::support::{error, invalid};

use super::engine::Engine;
use super::product::Effect;
use super::view::{Shape, View};
use crate::array::raw::Raw;
use crate::array::stored::Stored;
use crate::array::{ArrayElement, Number, Place, types};
use crate::{Array, ErrorKind, Result, Scalar, ScalarType};

/// The kernels count rows and columns in 32 bits, with room to run past an edge.
const LONGEST_SIDE: usize = (1 << 31) - 1;

/// What a [`Matrix`] holds: `f32`, `f64`, or [`Scalar`] for either.
pub trait MatrixElement: ArrayElement {}

impl MatrixElement for f32 {}
impl MatrixElement for f64 {}
impl MatrixElement for Scalar {}

/// How a matrix's elements follow one another in its array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// Row after row, as in C.
    RowMajor,
    /// Column after column, as in Fortran.
    ColumnMajor,
}

/// A dense matrix over an [`Array`], whose elements it shares, as do its clones.
///
/// An operation runs on the queue of its first matrix's array. Matrices of either layout go together,
/// and where types are known at run time, a float and a double matrix give doubles.
#[derive(Clone)]
pub struct Matrix<T: MatrixElement = Scalar> {
    array: Array<T>,
    pub(super) shape: Shape,
}

impl<T: MatrixElement + Number> Matrix<T> {
    /// A matrix with a copy of `elements`.
    pub fn from_slice(
        place: &impl Place,
        elements: &[T],
        rows: usize,
        columns: usize,
        layout: Layout,
    ) -> Result<Self> {
        Self::new(&Array::from_slice(place, elements)?, rows, columns, layout)
    }
}

impl<T: MatrixElement> Matrix<T> {
    /// A matrix over an array of `rows * columns` elements. Integers are converted to doubles, which
    /// the array does not share.
    pub fn new(array: &Array<T>, rows: usize, columns: usize, layout: Layout) -> Result<Self> {
        array.check()?;
        let (shape, len) = (Shape { rows, columns, layout }, array.len());
        if rows.checked_mul(columns) != Some(len) {
            return Err(invalid(format!("{len} elements do not make a {shape} matrix")));
        }
        if rows.max(columns) > LONGEST_SIDE {
            let limit = format!("a matrix has at most {LONGEST_SIDE} rows or columns");
            return Err(error(ErrorKind::Unsupported, format!("{limit}, and this one is {shape}")));
        }
        Self { array: array.clone(), shape }.converted(types::quotient(array.scalar_type()))
    }

    /// The array as a matrix of one column, such as a right-hand side.
    pub fn column(array: &Array<T>) -> Result<Self> {
        Self::new(array, array.len(), 1, Layout::ColumnMajor)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.shape.columns
    }

    /// The layout of the elements in its [`array`](Self::array).
    pub fn layout(&self) -> Layout {
        self.shape.layout
    }

    /// Its elements.
    pub fn array(&self) -> &Array<T> {
        &self.array
    }

    /// The transpose, over the same elements.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let layout = match self.layout() {
            Layout::RowMajor => Layout::ColumnMajor,
            Layout::ColumnMajor => Layout::RowMajor,
        };
        let shape = Shape { rows: self.columns(), columns: self.rows(), layout };
        Self { array: self.array.clone(), shape }
    }

    /// The same matrix in this layout: a copy, unless it has that layout already.
    pub fn in_layout(&self, layout: Layout) -> Result<Self> {
        if layout == self.layout() {
            return Ok(self.clone());
        }
        let copy = self.uninitialised(Shape { layout, ..self.shape })?;
        self.engine().copy(&copy.view()?, &self.view()?)?;
        Ok(copy)
    }

    /// The matrix product, in this matrix's layout. It does not wait, and NaNs spread as in any sum.
    pub fn matmul(&self, right: &Self) -> Result<Self> {
        if self.columns() != right.rows() {
            return Err(invalid(format!(
                "cannot multiply a {} matrix by a {} one: the second needs {} rows",
                self.shape,
                right.shape,
                self.columns()
            )));
        }
        let (a, b) = self.with_common_type(right)?;
        let c = a.uninitialised(Shape { columns: b.columns(), ..a.shape })?;
        a.engine().multiply(&c.view()?, Effect::Assign, &a.view()?, &b.view()?)?;
        Ok(c)
    }

    pub(super) fn scalar_type(&self) -> ScalarType {
        self.array.scalar_type()
    }

    pub(super) fn engine(&self) -> Engine {
        Engine::new(self.array.queue(), self.scalar_type())
    }

    pub(super) fn view(&self) -> Result<View> {
        let Stored { buffer, start, ty, .. } = self.array.raw.stored()?;
        Ok(View::new(buffer, ty, start, self.shape))
    }

    /// A new matrix of the same type, on the same queue.
    pub(super) fn uninitialised(&self, shape: Shape) -> Result<Self> {
        let len = shape.rows.saturating_mul(shape.columns);
        let stored = Stored::uninitialised(self.array.queue(), self.scalar_type(), len)?;
        Ok(Self { array: Array::from_raw(Raw::new(self.array.queue(), stored)), shape })
    }

    pub(super) fn copied(&self) -> Result<Self> {
        let copy = self.uninitialised(self.shape)?;
        copy.array.raw.assign(self.array.raw.clone())?;
        Ok(copy)
    }

    /// Both with the wider type, if they are on one device.
    pub(super) fn with_common_type(&self, other: &Self) -> Result<(Self, Self)> {
        self.array.raw.require_same_device(&other.array.raw)?;
        let ty = types::promote(self.scalar_type(), other.scalar_type());
        Ok((self.converted(ty)?, other.converted(ty)?))
    }

    /// Only a matrix of `Scalar`s can be asked for another type than its own.
    fn converted(&self, ty: ScalarType) -> Result<Self> {
        if ty == self.scalar_type() {
            return Ok(self.clone());
        }
        Ok(Self { array: Array::from_raw(self.array.raw.cast(ty)?), shape: self.shape })
    }
}

impl<T: MatrixElement> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matrix({}, {:?}, {:?})", self.shape, self.layout(), self.array)
    }
}
