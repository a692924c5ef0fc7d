//! Property tests on programs that are generated from seeds.

mod control;
mod expressions;
mod pocl;
mod records;
