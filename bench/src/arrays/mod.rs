//! Times operations on arrays, each with its wait, against CUB, Thrust, PyTorch, CuPy and NumPy.

mod works;

use std::time::Duration;

use ferry::{Device, DeviceKind, ErrorKind};
use ferry_runtime::support::bytes_ever_taken;
use works::{Data, Outcome, Summary, WORKS, Work};

use crate::Result;
use crate::peers::program::{Job, Program, Source};
use crate::report::{Peer, Report, Row};
use crate::timing::{Sampler, seconds, take_turns};

const CUDA: Source =
    Source { name: "arrays.cu", text: include_str!("../../peers/arrays.cu"), flags: &[] };
const PYTHON: Source =
    Source { name: "arrays.py", text: include_str!("../../peers/arrays.py"), flags: &[] };
pub const PEERS: &[Source] = &[CUDA, PYTHON];

const TURNS: u32 = 7;
/// Powers of two, each with the runs of one sample.
const GPU_SIZES: &[(u32, u32)] = &[(16, 30), (22, 20), (28, 10)];
const CPU_SIZES: &[(u32, u32)] = &[(16, 20), (24, 2)];

/// Devices of one kind, and the programs that hold their peers.
struct Field {
    devices: Vec<Device>,
    cuda: Option<Program>,
    python: Option<Program>,
}

pub fn run(devices: &[Device], report: &mut Report) -> Result<()> {
    for (kind, sizes) in [(DeviceKind::Gpu, GPU_SIZES), (DeviceKind::Cpu, CPU_SIZES)] {
        let devices: Vec<_> = devices.iter().filter(|d| d.kind() == kind).cloned().collect();
        if devices.is_empty() {
            continue;
        }
        let mut start = |source| Program::start(source, &devices, report);
        let cuda = if kind == DeviceKind::Gpu { start(CUDA)? } else { None };
        let field = Field { cuda, python: start(PYTHON)?, devices };
        for &(power, runs) in sizes {
            field.measure(power, runs, report)?;
        }
    }
    Ok(())
}

impl Field {
    fn measure(&self, power: u32, runs: u32, report: &mut Report) -> Result<()> {
        let len = 1 << power;
        let expected: Vec<Summary> = std::thread::scope(|scope| {
            let hosts: Vec<_> = WORKS.iter().map(|w| scope.spawn(|| (w.expected)(len))).collect();
            hosts.into_iter().map(|host| host.join().expect("it does not panic")).collect()
        });
        let data = self.devices.iter().map(|device| Ok((device, Data::new(device, len)?)));
        let data = data.collect::<Result<Vec<_>>>()?;
        for (work, expected) in WORKS.iter().zip(&expected) {
            let title = format!("{}, 2^{power}", work.name);
            let peers = self.checked_peers(work, len, expected, report)?;
            let (mut samplers, mut rows) = (Vec::<Sampler<'_>>::new(), Vec::new());
            for (device, data) in &data {
                let place = format!("{title} on {}", device.id());
                let (outcome, scratch) = match first_run(work, device, data) {
                    Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                        report.note(format!("Left out {place}: {error}."));
                        continue;
                    }
                    other => other?,
                };
                compare(&outcome.summary()?, expected, work.tolerance)
                    .map_err(|error| format!("{place}: {error}"))?;
                rows.push((device.id(), scratch));
                samplers.push(Box::new(move || sample(work, device, data, runs)));
            }
            samplers
                .extend(peers.iter().map(|(_, job)| Box::new(|| job.sample(runs)) as Sampler<'_>));

            let times = take_turns(samplers, TURNS)?;
            eprintln!(
                "arrays: {title}: {:.1?}",
                times.iter().map(|&s| Duration::from_secs_f64(s)).collect::<Vec<_>>()
            );
            let peer =
                |(&(name, _), &seconds): (&(&str, _), _)| Some(Peer { name: name.into(), seconds });
            let mut peers: Vec<_> = peers.iter().zip(&times[rows.len()..]).map(peer).collect();
            peers.resize(peers.len().max(1), None);
            for ((device, scratch), &seconds) in rows.into_iter().zip(&times) {
                report.scratch("arrays", &title, device, scratch as f64 / (4 * len) as f64);
                for peer in peers.iter().cloned() {
                    let (work, device) = (title.clone(), device.to_owned());
                    report.add(Row { suite: "arrays", work, device, seconds, peer });
                }
            }
        }
        Ok(())
    }

    fn checked_peers(
        &self,
        work: &Work,
        len: usize,
        expected: &Summary,
        report: &mut Report,
    ) -> Result<Vec<(&'static str, Job<'_>)>> {
        let mut jobs = Vec::new();
        let is_gpu = self.devices[0].kind() == DeviceKind::Gpu;
        for &(name, request) in if is_gpu { work.on_gpu } else { work.on_cpu } {
            let is_python = ["numpy-", "cupy-", "torch-"].iter().any(|p| request.starts_with(p));
            // The report has a note for each that is missing.
            let Some(program) = (if is_python { &self.python } else { &self.cuda }) else {
                continue;
            };
            let Some(job) = program.load(request, len, report)? else { continue };
            // Three runs in all, which leaves an array reversed.
            job.sample(2)?;
            let result = job.result()?;
            let actual =
                result.split(' ').map(str::parse).collect::<std::result::Result<_, _>>()?;
            let expected = if request == "copy" { &works::copied(len) } else { expected };
            compare(&actual, expected, work.tolerance).map_err(|e| format!("{request}: {e}"))?;
            jobs.push((name, job));
        }
        Ok(jobs)
    }
}

/// Also gives the bytes that the run took besides those of a new array.
fn first_run(work: &Work, device: &Device, data: &Data) -> ferry::Result<(Outcome, u64)> {
    let before = bytes_ever_taken(device)?;
    let outcome = (work.run)(data)?;
    let own = match &outcome {
        // A filter, like its peer, has room for every element.
        Outcome::New(array) => data.len() * array.scalar_type().bytes(),
        Outcome::Number(_) | Outcome::Changed(_) => 0,
    };
    Ok((outcome, bytes_ever_taken(device)? - before - own as u64))
}

/// As a peer takes one: the mean of `runs` runs, each with a wait, after one that is not timed.
fn sample(work: &Work, device: &Device, data: &Data, runs: u32) -> Result<f64> {
    let queue = device.default_queue()?;
    let run = || -> Result<()> {
        match (work.run)(data)? {
            Outcome::Number(_) => Ok(()),
            _still_alive => Ok(queue.finish()?),
        }
    };
    run()?;
    Ok(seconds(|| (0..runs).try_for_each(|_| run()))? / f64::from(runs))
}

fn compare(actual: &Summary, expected: &Summary, tolerance: f64) -> Result<()> {
    let is_near = |(a, e): (&f64, &f64)| (a - e).abs() <= tolerance * e.abs();
    if actual.len() == expected.len()
        && actual[0] == expected[0]
        && actual.iter().zip(expected).all(is_near)
    {
        return Ok(());
    }
    Err(format!("the result is wrong: {actual:?} should be {expected:?}").into())
}
