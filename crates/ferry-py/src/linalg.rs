//! Matrices, and their factors.

use ferry::linalg::{self, Layout};
use pyo3::prelude::*;

use crate::array::Elements;
use crate::call::call;

#[pyclass(frozen, module = "ferry._native")]
pub struct Matrix(ferry::Matrix);

/// With the text of its warning, if it has one.
fn solved(solution: linalg::Solution) -> (Matrix, Option<String>) {
    (Matrix(solution.x), solution.warning.map(|warning| warning.to_string()))
}

#[pymethods]
impl Matrix {
    #[new]
    fn new(
        py: Python<'_>,
        elements: &Elements,
        rows: usize,
        columns: usize,
        is_by_columns: bool,
    ) -> PyResult<Self> {
        let layout = if is_by_columns { Layout::ColumnMajor } else { Layout::RowMajor };
        call(py, || ferry::Matrix::new(&elements.0, rows, columns, layout)).map(Self)
    }

    fn by_rows(&self, py: Python<'_>) -> PyResult<Elements> {
        Ok(call(py, || self.0.in_layout(Layout::RowMajor))?.array().clone().into())
    }

    fn matmul(&self, py: Python<'_>, right: &Self) -> PyResult<Self> {
        call(py, || self.0.matmul(&right.0)).map(Self)
    }

    fn solve(&self, py: Python<'_>, b: &Self) -> PyResult<(Self, Option<String>)> {
        call(py, || self.0.solve(&b.0)).map(solved)
    }

    fn inverse(&self, py: Python<'_>) -> PyResult<(Self, Option<String>)> {
        call(py, || self.0.inverse()).map(solved)
    }

    fn determinant(&self, py: Python<'_>) -> PyResult<f64> {
        call(py, || self.0.determinant())
    }

    fn log_determinant(&self, py: Python<'_>) -> PyResult<(f64, f64)> {
        call(py, || self.0.log_determinant())
    }

    fn residual(&self, py: Python<'_>, x: &Self, b: &Self) -> PyResult<f64> {
        call(py, || self.0.residual(&x.0, &b.0))
    }
}

#[pyclass(frozen, module = "ferry._native")]
pub struct Lu(linalg::Lu);

#[pymethods]
impl Lu {
    #[new]
    fn new(py: Python<'_>, matrix: &Matrix) -> PyResult<Self> {
        call(py, || matrix.0.lu()).map(Self)
    }

    fn solve(&self, py: Python<'_>, b: &Matrix) -> PyResult<Matrix> {
        call(py, || self.0.solve(&b.0)).map(Matrix)
    }

    fn inverse(&self, py: Python<'_>) -> PyResult<Matrix> {
        call(py, || self.0.inverse()).map(Matrix)
    }

    fn determinant(&self) -> f64 {
        self.0.determinant()
    }

    fn log_determinant(&self) -> (f64, f64) {
        self.0.log_determinant()
    }

    fn condition(&self, py: Python<'_>) -> PyResult<f64> {
        call(py, || self.0.condition())
    }

    fn warning(&self, py: Python<'_>) -> PyResult<Option<String>> {
        Ok(call(py, || self.0.warning())?.map(|warning| warning.to_string()))
    }

    fn factors(&self) -> Matrix {
        Matrix(self.0.factors().clone())
    }

    fn row_order(&self) -> Vec<usize> {
        self.0.row_order().to_vec()
    }
}
