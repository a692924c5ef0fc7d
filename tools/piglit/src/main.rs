//! Runs piglit's OpenCL C program tests on one device, through Ferry's public API.

mod execute;
mod lists;
mod numbers;
mod outcome;
mod suite;
mod tally;
mod test_file;
mod worker;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use clap::Parser;
use ferry::Device;

use lists::{KnownFailure, Selection};
use suite::Entry;
use tally::Tally;
use worker::Worker;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Runs piglit's OpenCL C program tests. Fails unless exactly the known failures fail.
#[derive(Parser)]
struct Options {
    /// The folder that .ci/fetch-piglit filled
    #[arg(required_unless_present = "serve")]
    dir: Option<PathBuf>,
    /// Run only the files whose path contains this
    filter: Option<String>,
    /// The device, such as cpu or cuda:0
    #[arg(long, value_name = "ID")]
    device: String,
    /// Run only a fixed sample of this many files
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// How many files to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The longest that one build or one case may take
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
    /// Make buffers longer than the tests ask, so that those that overrun one can be checked too
    #[arg(long)]
    spare_room: bool,
    /// Be a child process
    #[arg(long, hide = true, conflicts_with = "dir")]
    serve: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let result =
        Device::by_id(&options.device).map_err(Into::into).and_then(|device| match &options.dir {
            Some(dir) => run(dir, &device, &options),
            None => worker::serve(&device, options.spare_room).map(|()| ExitCode::SUCCESS),
        });
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(dir: &Path, device: &Device, options: &Options) -> Result<ExitCode> {
    let description = format!("{}, {}", device.name(), device.driver());
    let listed_in = |list| lists::known_failures(list, device.backend().name(), &description);
    let mut known = listed_in(lists::KNOWN_FAILURES)?;
    if !options.spare_room {
        known.extend(listed_in(lists::OUT_OF_BOUNDS)?);
    }
    let all = suite::find(dir)?;
    for Selection { file, numbers } in known.iter().map(|known| &known.cases) {
        let last = numbers.iter().flatten().max().copied().unwrap_or(1);
        if !all.iter().any(|entry| entry.name == *file && last <= entry.cases.len().max(1)) {
            return Err(format!("a known failure in {file} is not in the suite").into());
        }
    }

    let filter = options.filter.as_deref().unwrap_or_default();
    let is_wanted = |entry: &&Entry| {
        entry.path.strip_prefix(dir).is_ok_and(|path| path.to_string_lossy().contains(filter))
    };
    let wanted = all.iter().filter(is_wanted).collect();
    let chosen = suite::sample(wanted, options.sample.map_or(usize::MAX, NonZeroUsize::get));
    if chosen.is_empty() {
        return Err(format!("no test's path contains `{filter}`").into());
    }

    println!("{}: {description}", device.id());
    let tally = run_in_parallel(&chosen, &known, options)?;
    println!("{}: {tally}", device.id());
    Ok(if tally.surprises == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_in_parallel(entries: &[&Entry], known: &[KnownFailure], options: &Options) -> Result<Tally> {
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?;
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in vec![sender; jobs.get()] {
            scope.spawn(move || {
                let mut worker = Worker::new(options);
                while let Some(entry) = entries.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let outcomes = worker.run(&entry.path, entry.cases.len());
                    if sender.send((entry, outcomes)).is_err() {
                        break;
                    }
                }
            });
        }
        let mut tally = Tally::default();
        for (entry, outcomes) in results {
            tally.add(entry, &outcomes?, known);
        }
        Ok(tally)
    })
}
