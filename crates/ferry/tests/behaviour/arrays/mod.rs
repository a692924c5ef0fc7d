//! Arrays, against plain Rust.

mod bins;
mod formulas;
mod fusion;
pub mod helpers;
mod huge;
mod indexed;
mod keys;
mod making;
mod moving;
mod operations;
mod reducing;
mod scanning;
mod selecting;
mod sorting;
mod tiles;
mod types;
