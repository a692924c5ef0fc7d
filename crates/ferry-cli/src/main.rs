//! The `ferry` command: argument conversion and presentation around the `ferry` crate.

mod argument;
mod bar;
mod commands;
mod count;
mod data;
mod failure;
mod interrupt;
mod output;
mod schedule;

use std::process::ExitCode;

use clap::Parser;

use failure::{Failure, Result};

/// Run OpenCL C kernels on any GPU, or on the CPU.
#[derive(Parser)]
#[command(name = "ferry", version)]
enum Command {
    /// List the devices, and say why a back end has none
    Devices(commands::devices::Args),
    /// Run a kernel on data from files or from the command line
    Run(commands::run::Args),
    /// Compile a kernel file, with no device needed
    Check(commands::check::Args),
    /// Sort, rearrange, scan or reduce the numbers in a file
    Array(commands::array::Args),
    /// Apply an OpenCL C expression to each element of some arrays
    Eval(commands::eval::Args),
    /// Solve a dense linear system, A X = B
    Solve(commands::solve::Args),
    /// Score every point of a huge space, on any set of devices, and give the best or the total
    Search(commands::search::Args),
    /// Measure a device: its maths functions, memory, arithmetic and launches
    Bench(commands::bench::Args),
}

fn main() -> ExitCode {
    match execute(&Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            failure.status().into()
        }
    }
}

fn execute(command: &Command) -> Result<()> {
    interrupt::install().map_err(|e| Failure::Failed(format!("cannot handle Ctrl-C: {e}")))?;
    match command {
        Command::Devices(args) => commands::devices::execute(args),
        Command::Run(args) => commands::run::execute(args),
        Command::Check(args) => commands::check::execute(args),
        Command::Solve(args) => commands::solve::execute(args),
        Command::Search(args) => commands::search::execute(args),
        Command::Array(args) => commands::array::execute(args),
        Command::Eval(args) => commands::eval::execute(args),
        Command::Bench(args) => commands::bench::execute(args),
    }
}
