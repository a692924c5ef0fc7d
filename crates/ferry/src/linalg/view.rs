//! A rectangle of floats or doubles in a device's memory, as the kernels take it.

use std::ops::Range;

use ferry_runtime::support;

use super::Layout;
use crate::{Arg, Buffer, Device, Queue, Result, ScalarType};

/// One of the two steps is 1, and every element is inside the buffer.
#[derive(Clone)]
pub(super) struct View {
    pub buffer: Buffer<u8>,
    pub ty: ScalarType,
    /// In elements, as are the steps.
    pub start: usize,
    pub rows: usize,
    pub columns: usize,
    pub row_step: usize,
    pub column_step: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub rows: usize,
    pub columns: usize,
    pub layout: Layout,
}

impl View {
    pub fn new(buffer: Buffer<u8>, ty: ScalarType, start: usize, shape: Shape) -> Self {
        let Shape { rows, columns, layout } = shape;
        assert!((start + rows * columns) * ty.bytes() <= buffer.len());
        let (row_step, column_step) = match layout {
            Layout::RowMajor => (columns.max(1), 1),
            Layout::ColumnMajor => (1, rows.max(1)),
        };
        Self { buffer, ty, start, rows, columns, row_step, column_step }
    }

    pub fn uninitialised(queue: &Queue, ty: ScalarType, shape: Shape) -> Result<Self> {
        let bytes = shape.rows.saturating_mul(shape.columns).saturating_mul(ty.bytes());
        Ok(Self::new(support::uninitialised(queue, bytes)?, ty, 0, shape))
    }

    pub fn column_vector(device: &Device, ty: ScalarType, values: &[f64]) -> Result<Self> {
        let buffer = match ty {
            ScalarType::F64 => support::reinterpret(&Buffer::from_slice(device, values)?),
            _ => {
                let floats: Vec<_> = values.iter().map(|&value| value as f32).collect();
                support::reinterpret(&Buffer::from_slice(device, &floats)?)
            }
        };
        Ok(Self::new(buffer, ty, 0, Shape::column_major(values.len(), 1)))
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0 || self.columns == 0
    }

    /// Whether a column's elements are neighbours in memory.
    pub fn is_by_columns(&self) -> bool {
        self.row_step == 1
    }

    /// The numbers of elements along memory and across it.
    pub fn extents(&self) -> [usize; 2] {
        if self.is_by_columns() { [self.rows, self.columns] } else { [self.columns, self.rows] }
    }

    /// Whether it consists of whole, aligned runs of 16 bytes.
    pub fn is_aligned(&self) -> bool {
        let stride = if self.is_by_columns() { self.column_step } else { self.row_step };
        [self.start, stride, self.extents()[0]]
            .iter()
            .all(|x| x.is_multiple_of(16 / self.ty.bytes()))
    }

    pub fn transposed(&self) -> Self {
        let Self { rows, columns, row_step, column_step, .. } = *self;
        Self {
            rows: columns,
            columns: rows,
            row_step: column_step,
            column_step: row_step,
            ..self.clone()
        }
    }

    pub fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.rows && columns.end <= self.columns);
        let start = self.start + rows.start * self.row_step + columns.start * self.column_step;
        Self { start, rows: rows.len(), columns: columns.len(), ..self.clone() }
    }

    pub fn row_range(&self, rows: Range<usize>) -> Self {
        self.part(rows, 0..self.columns)
    }

    /// For the parameters that `MATRIX` declares.
    pub fn arguments(&self) -> [Arg<'_>; 4] {
        let Self { buffer, start, row_step, column_step, .. } = self;
        [Arg::untyped(buffer), (*start).into(), (*row_step).into(), (*column_step).into()]
    }

    /// Waits for the elements of a view that has no gaps, and gives them in memory's order.
    pub fn read(&self) -> Result<Vec<f64>> {
        let len = self.rows * self.columns;
        if self.ty == ScalarType::F64 {
            let mut doubles = vec![0.0; len];
            support::reinterpret(&self.buffer).read(self.start, &mut doubles)?;
            return Ok(doubles);
        }
        let mut floats = vec![0.0f32; len];
        support::reinterpret(&self.buffer).read(self.start, &mut floats)?;
        Ok(floats.into_iter().map(f64::from).collect())
    }
}

impl Shape {
    pub fn column_major(rows: usize, columns: usize) -> Self {
        Self { rows, columns, layout: Layout::ColumnMajor }
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} x {}", self.rows, self.columns)
    }
}
