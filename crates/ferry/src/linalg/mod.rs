//! Dense matrices on a device: products, and linear systems by Gaussian elimination.
//!
//! ```
//! use ferry::linalg::Layout;
//! use ferry::{Array, Device, Matrix};
//!
//! let device = Device::preferred()?;
//! let a = Matrix::from_slice(&device, &[0.0f32, 2.0, 4.0, 1.0], 2, 2, Layout::RowMajor)?;
//! let b = Matrix::column(&Array::from_slice(&device, &[6.0f32, 7.0])?)?;
//!
//! let solution = a.solve(&b)?;
//! assert_eq!(solution.x.array().to_vec()?, [1.0, 3.0]);
//! assert!(solution.warning.is_none());
//! # Ok::<(), ferry::Error>(())
//! ```

mod condition;
mod determinant;
mod engine;
mod lu;
mod matrix;
mod moving;
mod norms;
mod panel;
mod product;
mod solving;
#[cfg(all(test, feature = "cpu"))]
mod tests;
mod triangle;
mod tuning;
mod view;

pub use lu::{Lu, Warning};
pub use matrix::{Layout, Matrix, MatrixElement};
pub use solving::Solution;
