//! The 1-norms of a matrix's columns, which also tell whether it holds a NaN or an infinity.

use ferry_runtime::support::invalid;

use super::engine::{Engine, Variant};
use super::view::{Shape, View};
use crate::{Arg, Grid, Result};

/// The square root of the factor by which the kernel divides its second sum.
const ROOT_OF_SCALE: f64 = 65536.0;
const COLUMNS_SIDE_BY_SIDE: usize = 16;

/// Norms that the device may still be working on.
pub(super) struct Norms {
    matrix: View,
    sums: View,
}

impl Norms {
    pub fn start(engine: &Engine, matrix: &View) -> Result<Self> {
        let View { rows, columns, .. } = *matrix;
        let sums = engine.uninitialised(Shape::column_major(2, columns))?;
        let items = engine.tuning.items;
        let side = if matrix.is_by_columns() { 1 } else { COLUMNS_SIDE_BY_SIDE.min(items) };
        let grid = Grid::new(columns.div_ceil(side) * items).local(items);
        let mut arguments = vec![rows.into(), columns.into()];
        arguments.extend(matrix.arguments());
        arguments.extend([side.into(), Arg::untyped(&sums.buffer)]);
        let grid = engine.moving(grid, rows * columns);
        engine.launch(Variant::Common, "sum_columns", grid, &arguments)?;
        Ok(Self { matrix: matrix.clone(), sums })
    }

    /// Each norm's square root, which is finite exactly if the column is, though the norm itself
    /// may overflow.
    pub fn roots(&self) -> Result<Vec<f64>> {
        let root = |sums: &[f64]| match sums[0].is_finite() {
            true => sums[0].sqrt(),
            false => sums[1].sqrt() * ROOT_OF_SCALE,
        };
        Ok(self.sums.read()?.chunks(2).map(root).collect())
    }

    /// As [`roots`](Self::roots), or an error with the place of a NaN or an infinity in `name`.
    pub fn finite_roots(&self, engine: &Engine, name: &str) -> Result<Vec<f64>> {
        let roots = self.roots()?;
        let Some(column) = roots.iter().position(|root| !root.is_finite()) else {
            return Ok(roots);
        };
        let rows = self.matrix.rows;
        let copy = engine.uninitialised(Shape::column_major(rows, 1))?;
        engine.copy(&copy, &self.matrix.part(0..rows, column..column + 1))?;
        let found = copy.read()?.into_iter().enumerate().find(|(_, value)| !value.is_finite());
        Err(invalid(match found {
            Some((row, value)) => {
                let what = if value.is_nan() { "NaN" } else { "an infinity" };
                format!("{name} has {what} in row {row}, column {column} (counting from 0)")
            }
            None => format!("{name} was changed while it was being read"),
        }))
    }
}

pub(super) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}
