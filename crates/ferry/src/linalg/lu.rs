//! The public factorisation, and what is read from it.

use std::fmt;
use std::sync::OnceLock;

use ferry_runtime::support::{error, invalid};

use super::condition::estimate_norm;
use super::determinant::Determinant;
use super::norms::{Norms, largest};
use super::triangle::Triangle;
use super::view::{Shape, View};
use super::{Layout, Matrix, MatrixElement};
use crate::{Buffer, ErrorKind, Result, Scalar, ScalarType};

/// A square matrix A, factored with partial pivoting as P A = L U. It solves any number of systems.
///
/// Its methods wait for their results.
#[derive(Clone)]
pub struct Lu<T: MatrixElement = Scalar> {
    factors: Matrix<T>,
    layout_of_matrix: Layout,
    row_order: Vec<usize>,
    row_order_on_device: Buffer<u32>,
    determinant: Determinant,
    /// The square root of A's 1-norm.
    root_of_norm: f64,
    condition: OnceLock<f64>,
}

/// Says that a matrix is so nearly singular that a solution may have no correct digit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warning {
    condition: f64,
    ty: ScalarType,
}

impl<T: MatrixElement> Matrix<T> {
    /// Factors a copy of this matrix, and waits for that.
    ///
    /// The errors are `InvalidArgument` for a matrix that is not square or not finite, `Singular`
    /// with the first column that depends on those before it, and `Overflow`.
    pub fn lu(&self) -> Result<Lu<T>> {
        self.require_square()?;
        self.copied()?.into_lu()
    }

    /// As [`lu`](Self::lu), but with no copy: the factors replace the array's elements, for all
    /// who share them. After `InvalidArgument` these are unchanged, and after other errors lost.
    pub fn into_lu(self) -> Result<Lu<T>> {
        self.require_square()?;
        let (engine, n, layout_of_matrix) = (self.engine(), self.rows(), self.layout());
        let roots = Norms::start(&engine, &self.view()?)?.finite_roots(&engine, "the matrix")?;
        let factors = match layout_of_matrix {
            Layout::ColumnMajor => self,
            Layout::RowMajor => {
                engine.transpose_in_place(&self.view()?)?;
                self.transposed()
            }
        };
        let pivoting = engine.factor(&factors.view()?)?;
        let pivots = pivoting.diagonal.read()?;
        if let Some(column) = (0..n).find(|&i| pivots[i] == 0.0 || !pivots[i].is_finite()) {
            let (place, ty) = (format!("column {column} (counting from 0)"), engine.ty.name());
            return Err(match pivots[column] == 0.0 {
                true => error(
                    ErrorKind::Singular,
                    format!("the matrix is singular: {place} has no pivot"),
                ),
                false => {
                    error(ErrorKind::Overflow, format!("elimination overflows {ty} in {place}"))
                }
            });
        }
        let row_order: Vec<_> = pivoting.row_order.to_vec()?.iter().map(|&i| i as usize).collect();
        Ok(Lu {
            factors,
            layout_of_matrix,
            determinant: Determinant::of(&pivots, &row_order),
            row_order,
            row_order_on_device: pivoting.row_order,
            root_of_norm: largest(roots),
            condition: OnceLock::new(),
        })
    }

    pub(super) fn require_square(&self) -> Result<()> {
        match self.rows() == self.columns() {
            true => Ok(()),
            false => Err(invalid(format!("the matrix must be square, and is {}", self.shape))),
        }
    }

    pub(super) fn require_right_side(&self, b: &Self) -> Result<()> {
        if b.rows() == self.rows() {
            return Ok(());
        }
        let (a, n, b) = (self.shape, self.rows(), b.shape);
        Err(invalid(format!(
            "the matrix is {a}, so the right-hand side needs {n} rows, but is {b}"
        )))
    }
}

impl<T: MatrixElement> Lu<T> {
    /// The X for which A X = B, in B's layout. Each column of B is one right-hand side.
    ///
    /// A NaN or an infinity in B is `InvalidArgument`, and one in X is `Overflow`. Whether X can be
    /// trusted is for [`warning`](Self::warning) to say.
    pub fn solve(&self, b: &Matrix<T>) -> Result<Matrix<T>> {
        self.factors.require_right_side(b)?;
        if (self.factors.scalar_type(), b.scalar_type()) == (ScalarType::F32, ScalarType::F64) {
            return Err(invalid(
                "the factors are floats and the right-hand side doubles; cast one",
            ));
        }
        let (_, b) = self.factors.with_common_type(b)?;
        let (engine, x, b) =
            (self.factors.engine(), self.factors.uninitialised(b.shape)?, b.view()?);
        Norms::start(&engine, &b)?.finite_roots(&engine, "the right-hand side")?;
        engine.gather_rows(&x.view()?, &b, &self.row_order_on_device)?;
        self.finish(x, "the solution")
    }

    /// The inverse of A, in A's layout. To solve a system, [`solve`](Self::solve) is faster and
    /// more accurate.
    pub fn inverse(&self) -> Result<Matrix<T>> {
        let shape = Shape { layout: self.layout_of_matrix, ..self.factors.shape };
        let x = self.factors.uninitialised(shape)?;
        self.factors.engine().gather_identity(&x.view()?, &self.row_order_on_device)?;
        self.finish(x, "the inverse")
    }

    /// The determinant of A. It is infinite or 0 only if the result itself is outside a double's
    /// range, as is common for a large matrix; [`log_determinant`](Self::log_determinant) never is.
    pub fn determinant(&self) -> f64 {
        self.determinant.value()
    }

    /// The determinant's sign, and the natural logarithm of its magnitude.
    pub fn log_determinant(&self) -> (f64, f64) {
        self.determinant.sign_and_logarithm()
    }

    /// An estimate of A's condition number in the 1-norm. The first call costs 4 to 10 solves.
    pub fn condition(&self) -> Result<f64> {
        if let Some(&known) = self.condition.get() {
            return Ok(known);
        }
        let (engine, n, root) = (self.factors.engine(), self.factors.rows(), self.root_of_norm);
        let factors = self.factors.view()?;
        // P only reorders the inverse's columns. Half of the norm is multiplied in beforehand, which
        // keeps the vectors in range whatever the matrix's scale.
        let inverse_times = |vector: &[f64], is_transposed| {
            let scaled: Vec<_> = vector.iter().map(|element| element * root).collect();
            let x = View::column_vector(engine.queue.device(), engine.ty, &scaled)?;
            let (square, triangles) = match is_transposed {
                false => (factors.clone(), [Triangle::L, Triangle::U]),
                true => {
                    (factors.transposed(), [Triangle::U, Triangle::L].map(Triangle::transposed))
                }
            };
            triangles.into_iter().try_for_each(|part| engine.substitute(&square, part, &x))?;
            x.read()
        };
        let estimate = if n == 0 { 1.0 } else { estimate_norm(n, inverse_times)? * root };
        Ok(*self.condition.get_or_init(|| estimate.max(1.0)))
    }

    /// A warning if the [`condition`](Self::condition) is at least 1 over the type's epsilon.
    pub fn warning(&self) -> Result<Option<Warning>> {
        let (condition, ty) = (self.condition()?, self.factors.scalar_type());
        let epsilon = if ty == ScalarType::F32 { f32::EPSILON.into() } else { f64::EPSILON };
        Ok((condition * epsilon >= 1.0).then_some(Warning { condition, ty }))
    }

    /// U on and above the diagonal, and L below it, whose diagonal of ones is left out.
    pub fn factors(&self) -> &Matrix<T> {
        &self.factors
    }

    /// P, as row numbers: row `i` of L U is row `row_order()[i]` of A.
    pub fn row_order(&self) -> &[usize] {
        &self.row_order
    }

    /// Turns P B into X.
    fn finish(&self, x: Matrix<T>, name: &str) -> Result<Matrix<T>> {
        let (engine, factors, view) = (self.factors.engine(), self.factors.view()?, x.view()?);
        engine.substitute(&factors, Triangle::L, &view)?;
        engine.substitute(&factors, Triangle::U, &view)?;
        match Norms::start(&engine, &view)?.roots()?.iter().position(|root| !root.is_finite()) {
            None => Ok(x),
            Some(column) => Err(error(
                ErrorKind::Overflow,
                format!(
                    "{name} overflows {} in column {column} (counting from 0); the matrix's \
                     condition number is about {:.1e}",
                    engine.ty.name(),
                    self.condition()?
                ),
            )),
        }
    }
}

impl<T: MatrixElement> fmt::Debug for Lu<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Lu").field(&self.factors).finish()
    }
}

impl Warning {
    /// The estimate of the condition number.
    pub fn condition(&self) -> f64 {
        self.condition
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the matrix is nearly singular: its condition number is about {:.1e}, so in {} the \
             result may have no correct digit",
            self.condition,
            self.ty.name()
        )
    }
}
