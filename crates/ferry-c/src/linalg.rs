//! Matrices and linear systems.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use bytemuck::CheckedBitPattern;
use ferry::linalg::{Layout, Lu, Matrix, Solution, Warning};

use crate::array::ferry_array;
use crate::error::{c_string, ferry_error, guard, invalid};

/// A dense matrix of floats or doubles, over an array whose elements it shares.
pub struct ferry_matrix {
    matrix: Matrix,
    warning: CString,
}

/// A square matrix A, factored with partial pivoting as P A = L U.
pub struct ferry_lu {
    lu: Lu,
    warning: OnceLock<CString>,
}

/// How a matrix's elements follow one another in its array.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
pub enum ferry_layout {
    /// Row after row, as in C.
    FERRY_ROW_MAJOR = 0,
    /// Column after column, as in Fortran.
    FERRY_COLUMN_MAJOR = 1,
}
use ferry_layout::*;

impl From<ferry_layout> for Layout {
    fn from(layout: ferry_layout) -> Self {
        match layout {
            FERRY_ROW_MAJOR => Self::RowMajor,
            FERRY_COLUMN_MAJOR => Self::ColumnMajor,
        }
    }
}

impl From<Matrix> for ferry_matrix {
    fn from(matrix: Matrix) -> Self {
        Self { matrix, warning: CString::default() }
    }
}

impl From<Solution> for ferry_matrix {
    fn from(solution: Solution) -> Self {
        Self { warning: warning_text(solution.warning), matrix: solution.x }
    }
}

impl From<Lu> for ferry_lu {
    fn from(lu: Lu) -> Self {
        Self { lu, warning: OnceLock::new() }
    }
}

fn warning_text(warning: Option<Warning>) -> CString {
    warning.map(|warning| c_string(&warning.to_string())).unwrap_or_default()
}

/// Makes a matrix over an array of `rows * columns` elements. Integers are copied into doubles.
///
/// Ownership: the caller frees `*matrix`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_new(
    array: *const ferry_array,
    rows: usize,
    columns: usize,
    layout: MaybeUninit<ferry_layout>,
    matrix: *mut *mut ferry_matrix,
) -> *mut ferry_error {
    guard(|| {
        out!(matrix)?.give(Matrix::new(&handle!(array)?.0, rows, columns, choice!(layout)?.into())?)
    })
}

/// Tells a matrix's size and layout.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_shape(
    matrix: *const ferry_matrix,
    rows: *mut usize,
    columns: *mut usize,
    layout: *mut ferry_layout,
) -> *mut ferry_error {
    guard(|| {
        let (rows, columns, layout) = (out!(rows)?, out!(columns)?, out!(layout)?);
        let matrix = &handle!(matrix)?.matrix;
        rows.set(matrix.rows())?;
        columns.set(matrix.columns())?;
        layout.set(if matrix.layout() == Layout::RowMajor {
            FERRY_ROW_MAJOR
        } else {
            FERRY_COLUMN_MAJOR
        })
    })
}

/// Gives a matrix's elements in a layout: its own array if that is its layout, and else a copy.
///
/// Ownership: the caller frees `*array`.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_array(
    matrix: *const ferry_matrix,
    layout: MaybeUninit<ferry_layout>,
    array: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| {
        out!(array)?
            .give(handle!(matrix)?.matrix.in_layout(choice!(layout)?.into())?.array().clone())
    })
}

/// Gives the transpose, over the same elements.
///
/// Ownership: the caller frees `*transpose`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_transposed(
    matrix: *const ferry_matrix,
    transpose: *mut *mut ferry_matrix,
) -> *mut ferry_error {
    guard(|| out!(transpose)?.give(handle!(matrix)?.matrix.transposed()))
}

/// Multiplies two matrices.
///
/// Ownership: the caller frees `*product`.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_multiply(
    left: *const ferry_matrix,
    right: *const ferry_matrix,
    product: *mut *mut ferry_matrix,
) -> *mut ferry_error {
    guard(|| out!(product)?.give(handle!(left)?.matrix.matmul(&handle!(right)?.matrix)?))
}

/// Solves A X = B, where each column of B is one right-hand side. See `ferry_matrix_warning`.
///
/// Ownership: the caller frees `*x`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_solve(
    a: *const ferry_matrix,
    b: *const ferry_matrix,
    x: *mut *mut ferry_matrix,
) -> *mut ferry_error {
    guard(|| out!(x)?.give(handle!(a)?.matrix.solve(&handle!(b)?.matrix)?))
}

/// Inverts a matrix. See `ferry_matrix_warning`.
///
/// Ownership: the caller frees `*inverse`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_inverse(
    matrix: *const ferry_matrix,
    inverse: *mut *mut ferry_matrix,
) -> *mut ferry_error {
    guard(|| out!(inverse)?.give(handle!(matrix)?.matrix.inverse()?))
}

/// Tells of a result of `ferry_matrix_solve` or `ferry_matrix_inverse` that it may have no correct
/// digit, since the matrix was nearly singular. Otherwise the text is empty.
///
/// Ownership: `*warning` lives as long as `result`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_warning(
    result: *const ferry_matrix,
    warning: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| out!(warning)?.set(handle!(result)?.warning.as_ptr()))
}

/// Computes the determinant, which is 0 for a singular matrix.
///
/// Ownership: unchanged.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_determinant(
    matrix: *const ferry_matrix,
    determinant: *mut f64,
) -> *mut ferry_error {
    guard(|| out!(determinant)?.set(handle!(matrix)?.matrix.determinant()?))
}

/// Computes the determinant's sign and the natural logarithm of its magnitude, which cannot
/// overflow.
///
/// Ownership: unchanged.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_log_determinant(
    matrix: *const ferry_matrix,
    sign: *mut f64,
    logarithm: *mut f64,
) -> *mut ferry_error {
    guard(|| {
        let (sign, logarithm) = (out!(sign)?, out!(logarithm)?);
        let found = handle!(matrix)?.matrix.log_determinant()?;
        sign.set(found.0).and(logarithm.set(found.1))
    })
}

/// Computes the largest |b - A x| / (|A| |x|) among the columns, in 1-norms. For a sound solution
/// it is a small multiple of the type's epsilon.
///
/// Ownership: unchanged.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_matrix_residual(
    a: *const ferry_matrix,
    x: *const ferry_matrix,
    b: *const ferry_matrix,
    residual: *mut f64,
) -> *mut ferry_error {
    guard(|| {
        out!(residual)?.set(handle!(a)?.matrix.residual(&handle!(x)?.matrix, &handle!(b)?.matrix)?)
    })
}

/// Factors a copy of a matrix, to solve any number of systems with it.
///
/// Ownership: the caller frees `*lu`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_new(
    matrix: *const ferry_matrix,
    lu: *mut *mut ferry_lu,
) -> *mut ferry_error {
    guard(|| out!(lu)?.give(handle!(matrix)?.matrix.lu()?))
}

/// As `ferry_lu_new`, but with no copy: the factors replace the matrix's elements.
///
/// Ownership: the caller frees `*lu`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_in_place(
    matrix: *mut ferry_matrix,
    lu: *mut *mut ferry_lu,
) -> *mut ferry_error {
    guard(|| out!(lu)?.give(handle!(matrix)?.matrix.clone().into_lu()?))
}

/// Solves A X = B. Whether X can be trusted is for `ferry_lu_warning` to say.
///
/// Ownership: the caller frees `*x`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_solve(
    lu: *const ferry_lu,
    b: *const ferry_matrix,
    x: *mut *mut ferry_matrix,
) -> *mut ferry_error {
    guard(|| out!(x)?.give(handle!(lu)?.lu.solve(&handle!(b)?.matrix)?))
}

/// Inverts A.
///
/// Ownership: the caller frees `*inverse`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_inverse(
    lu: *const ferry_lu,
    inverse: *mut *mut ferry_matrix,
) -> *mut ferry_error {
    guard(|| out!(inverse)?.give(handle!(lu)?.lu.inverse()?))
}

/// Tells A's determinant.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_determinant(
    lu: *const ferry_lu,
    determinant: *mut f64,
) -> *mut ferry_error {
    guard(|| out!(determinant)?.set(handle!(lu)?.lu.determinant()))
}

/// As `ferry_matrix_log_determinant`, for A.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_log_determinant(
    lu: *const ferry_lu,
    sign: *mut f64,
    logarithm: *mut f64,
) -> *mut ferry_error {
    guard(|| {
        let (sign, logarithm) = (out!(sign)?, out!(logarithm)?);
        let found = handle!(lu)?.lu.log_determinant();
        sign.set(found.0).and(logarithm.set(found.1))
    })
}

/// Estimates A's condition number in the 1-norm.
///
/// Ownership: unchanged.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_condition(
    lu: *const ferry_lu,
    condition: *mut f64,
) -> *mut ferry_error {
    guard(|| out!(condition)?.set(handle!(lu)?.lu.condition()?))
}

/// Tells that A is so nearly singular that a solution may have no correct digit. Otherwise the
/// text is empty.
///
/// Ownership: `*warning` lives as long as `lu`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_warning(
    lu: *const ferry_lu,
    warning: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| {
        let (warning, lu) = (out!(warning)?, handle!(lu)?);
        let found = lu.lu.warning()?;
        warning.set(lu.warning.get_or_init(|| warning_text(found)).as_ptr())
    })
}

/// Gives U on and above the diagonal, and L below it, whose diagonal of ones is left out.
///
/// Ownership: the caller frees `*factors`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_factors(
    lu: *const ferry_lu,
    factors: *mut *mut ferry_matrix,
) -> *mut ferry_error {
    guard(|| out!(factors)?.give(handle!(lu)?.lu.factors().clone()))
}

/// Tells P: row `i` of L U is row `rows[i]` of A. `count` must be the number of rows.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_lu_row_order(
    lu: *const ferry_lu,
    count: usize,
    rows: *mut usize,
) -> *mut ferry_error {
    guard(|| {
        let order = handle!(lu)?.lu.row_order();
        if count != order.len() {
            return Err(invalid(format!(
                "the matrix has {} rows, and `count` is {count}",
                order.len()
            )));
        }
        convert!(to_slice_mut, rows, rows, count).map(|rows| rows.copy_from_slice(order))
    })
}
