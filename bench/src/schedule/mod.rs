//! Measures the scheduler: what a long kernel does to other work, and what slicing costs it.

pub mod frames;
mod job;
mod native;
mod plot;

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use ferry::{Backend, Device, ErrorKind, Priority};

use self::frames::Neighbour;
use self::job::{Job, Pace, Queued, Size, Way};
use self::plot::Series;
use crate::Result;
use crate::report::{Peer, Report, Row};
use crate::timing::{Sampler, percentile, seconds, take_turns};

const LONG_JOB: Duration = Duration::from_millis(550);
const SHORT_GROUP: Duration = Duration::from_micros(400);
const LONG_GROUP: Duration = Duration::from_millis(110);

#[derive(clap::Args)]
pub struct Options {
    /// The parts of the schedule suite to run [default: all]
    #[arg(long, value_delimiter = ',')]
    part: Vec<Part>,
    /// Draw the latencies of the schedule suite in this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// A small job beside a long kernel
    Latency,
    /// The same, with groups that each take over 100 ms
    Groups,
    /// A sliced kernel with the device to itself
    Alone,
    /// Another process's Vulkan frames beside a long kernel
    Frames,
    /// The time that a cancel takes
    Cancel,
}

struct Bench<'a> {
    device: &'a Device,
    pace: Pace,
    report: &'a mut Report,
}

pub fn run(devices: &[Device], options: &Options, report: &mut Report) -> Result<()> {
    let wants = |part| options.part.is_empty() || options.part.contains(&part);
    let mut neighbour = if wants(Part::Frames) { neighbour(&devices[0], report)? } else { None };
    let mut latencies = Vec::new();
    for device in devices {
        let mut bench = Bench { device, pace: Pace::measure(device)?, report };
        if wants(Part::Latency) {
            latencies.extend(bench.latency("small job", SHORT_GROUP)?);
        }
        // Its peer is CUDA's stream priorities, so other back ends run it only when asked to.
        if options.part.contains(&Part::Groups)
            || (wants(Part::Groups) && device.backend() == Backend::Cuda)
        {
            bench.latency("groups of 110 ms, small job", LONG_GROUP)?;
        }
        if wants(Part::Alone) {
            bench.alone()?;
        }
        if let Some((neighbour, alone)) = &mut neighbour {
            bench.frames(neighbour, *alone)?;
        }
        if wants(Part::Cancel) {
            bench.cancel()?;
        }
    }
    if let Some(path) = &options.plot {
        std::fs::write(path, plot::draw(latencies).to_string())?;
    }
    Ok(())
}

/// The process that draws frames, and the time of one with the device to itself.
fn neighbour(device: &Device, report: &mut Report) -> Result<Option<(Neighbour, f64)>> {
    let vulkan = Backend::Vulkan.devices().unwrap_or_default();
    let Some(vulkan) = vulkan.iter().find(|other| other.is_same_hardware(device)) else {
        report.note(format!("No frames were timed, since Vulkan does not reach {device}."));
        return Ok(None);
    };
    let mut neighbour = Neighbour::start(vulkan)?;
    let alone = neighbour.frame_seconds()?;
    Ok(Some((neighbour, alone)))
}

impl Bench<'_> {
    fn add(&mut self, work: String, seconds: f64, peer: Option<(&str, f64)>) {
        let peer = peer.map(|(name, seconds)| Peer { name: name.to_owned(), seconds });
        let device = self.device.id().to_owned();
        self.report.add(Row { suite: "schedule", work, device, seconds, peer });
    }

    fn latency(&mut self, work: &str, group: Duration) -> Result<Vec<Series>> {
        let size = self.pace.size(LONG_JOB, group);
        let ways = [&[Way::Ferry], Way::peers(self.device)].concat();
        let measure = |&way: &Way| small_jobs_beside(self.device, way, size);
        let runs = ways.iter().map(measure).collect::<Result<Vec<_>>>()?;
        let figures = |(small, long): &(Vec<f64>, f64)| {
            [percentile(small, 0.5), percentile(small, 0.99), *long]
        };
        for (way, run) in ways.iter().zip(&runs).skip(1) {
            let names = ["median", "99th percentile", "the long kernel beside it"];
            for ((name, ours), theirs) in names.iter().zip(figures(&runs[0])).zip(figures(run)) {
                self.add(format!("{work}: {name}"), ours, Some((way.name(), theirs)));
            }
        }
        let series = |(way, (seconds, _)): (Way, _)| Series {
            label: format!("{}, {}", self.device.id(), way.name()),
            is_ferry: way == Way::Ferry,
            seconds,
        };
        Ok(ways.into_iter().zip(runs).map(series).collect())
    }

    fn alone(&mut self) -> Result<()> {
        let size = self.pace.size(Duration::from_millis(150), SHORT_GROUP);
        let priorities = [Priority::Normal, Priority::Background];
        let mut jobs = vec![Queued::unsliced(self.device, size)?];
        for priority in priorities {
            jobs.push(Queued::new(self.device, size, priority)?);
        }
        let samplers = jobs.iter().map(|job| Box::new(|| seconds(|| job.run())) as Sampler<'_>);
        let times = take_turns(samplers.collect(), 3)?;
        jobs.iter().try_for_each(Queued::check)?;
        for (priority, &time) in priorities.iter().zip(&times[1..]) {
            self.add(format!("sliced and alone, {priority}"), time, Some(("unsliced", times[0])));
        }
        Ok(())
    }

    fn frames(&mut self, neighbour: &mut Neighbour, alone: f64) -> Result<()> {
        let size = self.pace.size(LONG_JOB, SHORT_GROUP);
        let mut beside = |way: Way| -> Result<[f64; 2]> {
            let long = way.job(self.device, size, Priority::Background)?;
            let start = Instant::now();
            long.start()?;
            let frame = neighbour.frame_seconds()?;
            long.wait()?;
            let figures = [frame, start.elapsed().as_secs_f64()];
            long.check().map(|()| figures)
        };
        let (ours, work) = (beside(Way::Ferry)?, "another process's frame");
        let peers = Way::peers(self.device).iter().map(|&way| Ok((way.name(), beside(way)?)));
        let peers = peers.collect::<Result<Vec<_>>>()?;
        self.add(format!("{work}: median"), ours[0], Some(("with nothing beside it", alone)));
        for (name, theirs) in peers {
            self.add(format!("{work}: median"), ours[0], Some((name, theirs[0])));
            self.add(
                format!("{work}: the long kernel beside it"),
                ours[1],
                Some((name, theirs[1])),
            );
        }
        Ok(())
    }

    /// From the call until the wait returns and a small job has shown the device to be free.
    fn cancel(&mut self) -> Result<()> {
        let size = self.pace.size(LONG_JOB, SHORT_GROUP);
        let small = Queued::new(self.device, Size::SMALL, Priority::Normal)?;
        for priority in [Priority::Normal, Priority::Background] {
            let long = Queued::new(self.device, size, priority)?;
            let sample = |index: u32| {
                long.start()?;
                sleep(Duration::from_micros(1700) * (10 + index));
                seconds(|| {
                    long.event().cancel();
                    match long.event().wait() {
                        Err(error) if error.kind() == ErrorKind::Cancelled => small.run(),
                        outcome => Err(format!("a cancelled launch gave {outcome:?}").into()),
                    }
                })
            };
            let times = (0..7).map(sample).collect::<Result<Vec<_>>>()?;
            self.add(format!("cancel, {priority}: slowest of 7"), percentile(&times, 1.0), None);
        }
        small.check()
    }
}

/// The time of each small job that was given while a long one ran, and the time of that one.
fn small_jobs_beside(device: &Device, way: Way, size: Size) -> Result<(Vec<f64>, f64)> {
    let small = way.job(device, Size::SMALL, Priority::Interactive)?;
    let long = way.job(device, size, Priority::Background)?;
    small.run()?;
    let (start, mut times) = (Instant::now(), Vec::new());
    long.start()?;
    loop {
        // Uneven pauses, so that the jobs do not fall into step with the slices.
        sleep(Duration::from_micros(300 + times.len() as u64 * 379 % 1000));
        if !times.is_empty() && long.is_done()? {
            break;
        }
        times.push(seconds(|| small.run())?);
    }
    let long_seconds = start.elapsed().as_secs_f64();
    small.check().and(long.check()).map(|()| (times, long_seconds))
}
