//! `ferry bench`

mod device;
mod functions;
mod math;
mod timing;

use std::io::{self, Write};

use ferry::{BuildOptions, Device, Program, Source};
use serde::Serialize;

use super::DeviceArgs;
use crate::failure::{Failure, Result, tell};
use crate::output;

/// The items of a timed kernel start from this many different values.
const STARTS: usize = 1024;

#[derive(clap::Args)]
pub struct Args {
    /// What to measure; everything if none is named
    #[arg(value_name = "SUITE")]
    suites: Vec<Suite>,
    #[command(flatten)]
    device: DeviceArgs,
    /// Print a JSON object with a member for each suite
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    /// The speed and error of each precise function beside its native_ form
    Math,
    /// Memory bandwidth, transfer rates, float and double throughput, and the cost of a launch
    Device,
}

#[derive(Serialize)]
struct Report<'a> {
    id: &'a str,
    name: &'a str,
    driver: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    math: Option<math::Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<device::Report>,
    /// The results that were wrong.
    faults: Vec<String>,
}

pub fn execute(args: &Args) -> Result<()> {
    let device = args.device.open()?;
    let wants = |suite| args.suites.is_empty() || args.suites.contains(&suite);
    tell(format_args!("measuring {}; other work on it will spoil the figures", device.id()));
    let mut faults = Vec::new();
    let report = Report {
        id: device.id(),
        name: device.name(),
        driver: device.driver(),
        math: wants(Suite::Math).then(|| math::measure(&device, &mut faults)).transpose()?,
        device: wants(Suite::Device).then(|| device::measure(&device, &mut faults)).transpose()?,
        faults,
    };
    output::print(|out| {
        if !args.json {
            return report.write(out);
        }
        serde_json::to_writer_pretty(&mut *out, &report)?;
        writeln!(out)
    })?;
    match report.faults.as_slice() {
        [] => Ok(()),
        faults => Err(Failure::Failed(format!("on {}, {}", device.id(), faults.join("; ")))),
    }
}

impl Report<'_> {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}: {} ({})", self.id, self.name, self.driver)?;
        if let Some(math) = &self.math {
            writeln!(out)?;
            math.write(out)?;
        }
        if let Some(device) = &self.device {
            writeln!(out)?;
            device.write(out)?;
        }
        Ok(())
    }
}

fn build(device: &Device, name: &str, text: &str) -> Result<Program> {
    // SAFETY: the suites' kernels index by the global id, or by the id modulo `STARTS` into a
    // table made for that, and no launch has more items than its buffers have elements.
    let options = unsafe { BuildOptions::new().define("STARTS", STARTS).unchecked() };
    Ok(Program::build_with(device, Source::new(name, text), &options)?)
}

/// With the few digits that a measurement can vouch for.
fn figure(value: f64) -> String {
    let decimals = usize::from(value < 10.0) + usize::from(value < 100.0);
    format!("{value:.decimals$}")
}
