//! Runs the built command as a user would, on the CPU device.

#![cfg(feature = "cpu")]

mod arrays;
mod bench;
mod check;
#[cfg(unix)]
mod checkpoints;
mod devices;
#[cfg(all(feature = "mpi", unix))]
mod mpi;
mod run;
mod scene;
mod schedule;
mod search;
mod solve;
