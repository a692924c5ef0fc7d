//! Measures Ferry beside its peers in one run. docs/performance.md has the method.

mod array_calls;
mod arrays;
mod bindings;
mod compiler;
mod contender;
mod cpu;
mod kernels;
mod launches;
mod linalg;
mod peers;
mod report;
mod schedule;
mod search;
mod sort;
mod timing;
mod transfers;
mod workloads;

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Parser, ValueEnum};
use ferry::{Device, DeviceKind};

use report::Report;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures Ferry beside its peers, checks the results, and prints the ratios.
#[derive(Parser)]
#[command(name = "bench/run")]
struct Arguments {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// The devices to use [default: the preferred hardware, through every back end that has it,
    /// and `cpu` in the suites that have peers for it]
    #[arg(long, value_delimiter = ',', value_name = "ID")]
    device: Vec<String>,
    /// Also write the figures to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Measure nothing, and show the figures of this file, which --json wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["suites", "device", "json", "prepare"])]
    from: Option<PathBuf>,
    /// Draw the main ratios in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Replace the table in this Markdown file
    #[arg(long, value_name = "FILE")]
    page: Option<PathBuf>,
    /// Only build the suites' peers, which are kept for later runs
    #[arg(long)]
    prepare: bool,
    /// The kernels of the kernels suite to run [default: all]
    #[arg(long, value_delimiter = ',', value_parser = workloads::EVERYDAY.map(|(name, _)| name))]
    kernel: Vec<String>,
    #[command(flatten)]
    schedule: schedule::Options,
    /// Be the other process of the schedule suite
    #[arg(long, hide = true)]
    draw_frames: bool,
    /// Be the other process of the cpu suite
    #[arg(long, hide = true)]
    time_cpu: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Suite {
    /// Six everyday kernels, with and without bounds checks
    Kernels,
    /// A kernel with a bounds check that cannot be proved away
    Sparse,
    /// sin and native_sin
    Sine,
    /// The cost of a launch
    Launch,
    /// Ferry's own compiler, and the kernel cache
    Compile,
    /// Priorities, slices, courtesy to other programs, and cancel
    Schedule,
    /// The cost of a call from another language
    Bindings,
    /// Moving data between the host and a device
    Transfers,
    /// LU and the matrix product
    Linalg,
    /// Sums, scans, filters and expressions of arrays
    Arrays,
    /// Sorting, beside CUB and NumPy
    Sort,
    /// Twelve digits and a hashed range, searched on a GPU and with the CPU added
    Search,
    /// Eight kernels on the cpu device, beside PoCL
    Cpu,
}

impl Arguments {
    fn suites(&self) -> &[Suite] {
        if self.suites.is_empty() { Suite::value_variants() } else { &self.suites }
    }
}

impl Suite {
    /// The programs that it is measured against.
    fn peers(self) -> &'static [peers::program::Source] {
        match self {
            Self::Linalg => linalg::PEERS,
            Self::Arrays => arrays::PEERS,
            Self::Sort => sort::PEERS,
            Self::Search => &[search::PEER],
            _ => &[],
        }
    }

    fn has_peers_on_a_cpu(self) -> bool {
        matches!(self, Self::Linalg | Self::Arrays | Self::Sort)
    }

    fn run(self, arguments: &Arguments, devices: &[Device], report: &mut Report) -> Result<()> {
        let is_small = devices.iter().any(|device| device.kind() == DeviceKind::Cpu);
        let is_chosen =
            |name| arguments.kernel.is_empty() || arguments.kernel.iter().any(|k| k == name);
        let everyday = workloads::EVERYDAY.into_iter().filter(|&(name, _)| is_chosen(name));
        let everyday: Vec<_> = everyday.map(|(_, maker)| maker).collect();
        let mut time = |name, makers| kernels::run(name, makers, is_small, devices, report);
        match self {
            Self::Kernels => time("kernels", &everyday),
            Self::Sparse => time("sparse", workloads::SPARSE),
            Self::Sine => time("sine", workloads::SINES),
            Self::Search => search::run(is_small, devices, report),
            Self::Launch => launches::run(devices, report),
            Self::Linalg => linalg::run(devices, report),
            Self::Bindings => bindings::run(devices, report),
            Self::Compile => compiler::run(devices, report),
            Self::Schedule => schedule::run(devices, &arguments.schedule, report),
            Self::Transfers => transfers::run(devices, is_small, report),
            Self::Arrays => arrays::run(devices, report),
            Self::Sort => sort::run(devices, report),
            Self::Cpu => cpu::run(report),
        }
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (report, failed) = match &arguments.from {
        Some(path) => (Report::from_json(read(path)?.leak())?, Vec::new()),
        None if arguments.time_cpu => return cpu::serve(),
        None => {
            let devices = chosen_devices(&arguments.device)?;
            if arguments.draw_frames {
                return schedule::frames::serve(&devices[0]);
            }
            if arguments.prepare {
                return prepare_peers(&arguments, &devices);
            }
            measure(&arguments, &devices)?
        }
    };
    print!("{report}");
    if let Some(path) = &arguments.chart {
        write(path, report::chart::draw(&report).to_string())?;
    }
    if let Some(path) = &arguments.page {
        write(path, report.put_into(&read(path)?)?)?;
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("{} failed", failed.join(", ")).into()) }
}

fn chosen_devices(ids: &[String]) -> ferry::Result<Vec<Device>> {
    if !ids.is_empty() {
        return ids.iter().map(|id| Device::by_id(id)).collect();
    }
    let preferred = Device::preferred()?;
    Ok(Device::all().into_iter().filter(|device| device.is_same_hardware(&preferred)).collect())
}

fn prepare_peers(arguments: &Arguments, devices: &[Device]) -> Result<()> {
    let sources = arguments.suites().iter().flat_map(|suite| suite.peers());
    peers::program::prepare_all(&sources.copied().collect::<Vec<_>>(), devices)
}

/// Also names the suites that failed. One that does costs no other its figures.
fn measure(arguments: &Arguments, devices: &[Device]) -> Result<(Report, Vec<String>)> {
    let start = Instant::now();
    prepare_peers(arguments, devices)?;
    let (cpu, mut with_cpu) = (Device::by_id("cpu")?, devices.to_vec());
    if arguments.device.is_empty() && !devices.contains(&cpu) {
        with_cpu.push(cpu);
    }
    let (mut report, mut failed) = (Report::new(&with_cpu), Vec::new());
    for &suite in arguments.suites() {
        let name = format!("{suite:?}").to_lowercase();
        eprintln!("{name}, at {:.0?}", start.elapsed());
        let devices = if suite.has_peers_on_a_cpu() { &with_cpu } else { devices };
        if let Err(error) = suite.run(arguments, devices, &mut report) {
            eprintln!("{name} failed: {error}");
            report.note(format!("The suite {name} failed: {error}."));
            failed.push(name);
        }
        report.seconds = start.elapsed().as_secs_f64();
        if let Some(path) = &arguments.json {
            write(path, serde_json::to_string_pretty(&report)? + "\n")?;
        }
    }
    Ok((report, failed))
}

fn read(path: &Path) -> Result<String> {
    Ok(std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn write(path: &Path, text: String) -> Result<()> {
    Ok(std::fs::write(path, text).map_err(|error| format!("{}: {error}", path.display()))?)
}
