//! The suite's one kernel, at any size, and the ways of launching it.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use ferry::{
    Backend, Buffer, Device, DeviceKind, Event, Grid, Kernel, Priority, Program, Queue,
    QueueOptions, args,
};

use super::native::Native;
use crate::Result;
use crate::timing::seconds;

pub const FACTOR: u32 = 1_664_525;
pub const LOCAL: u32 = 256;
/// As many as an NVIDIA multiprocessor holds at once.
const ITEMS_PER_UNIT: u32 = 2048;

#[derive(Clone, Copy)]
pub struct Size {
    pub groups: u32,
    pub turns: u32,
}

impl Size {
    pub const SMALL: Self = Self { groups: 1, turns: 100 };
}

/// How a job shares the device.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Ferry,
    /// One whole launch, with no priority: through the driver itself on CUDA.
    Plain,
    /// One whole launch through CUDA's driver, in a stream with a priority.
    StreamPriorities,
}

impl Way {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ferry => "Ferry",
            Self::Plain => "plain launch",
            Self::StreamPriorities => "stream priorities",
        }
    }

    pub fn peers(device: &Device) -> &'static [Self] {
        match device.backend() {
            Backend::Cuda => &[Self::Plain, Self::StreamPriorities],
            _ => &[Self::Plain],
        }
    }

    pub fn job(self, device: &Device, size: Size, priority: Priority) -> Result<Box<dyn Job>> {
        Ok(match (self, device.backend()) {
            (Self::Ferry, _) => Box::new(Queued::new(device, size, priority)?),
            (Self::Plain, Backend::Cuda) => Box::new(Native::new(device, size, Priority::Normal)?),
            (Self::Plain, _) => Box::new(Queued::unsliced(device, size)?),
            (Self::StreamPriorities, _) => Box::new(Native::new(device, size, priority)?),
        })
    }
}

pub trait Job {
    fn start(&self) -> Result<()>;
    fn is_done(&self) -> Result<bool>;
    fn wait(&self) -> Result<()>;
    /// Fails unless each group has run exactly once for each start.
    fn check(&self) -> Result<()>;

    fn run(&self) -> Result<()> {
        self.start().and_then(|()| self.wait())
    }
}

pub fn check_sums(sums: &[u32], turns: u32, launches: u32) -> Result<()> {
    // All the turns together are one map, x * times + plus, found by squaring.
    let then = |(a, b): (u32, u32), (c, d): (u32, u32)| {
        (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
    };
    let (times, plus) = (0..u32::BITS).rev().fold((1, 0), |map, bit| match turns >> bit & 1 {
        0 => then(map, map),
        _ => then(then(map, map), (FACTOR, 1)),
    });
    let end = |item: u32| item.wrapping_mul(times).wrapping_add(plus);
    let writer = (0..LOCAL).find(|&item| end(item) % LOCAL == 0).expect("the factor is odd");
    let expected = |group: u32| end(group.wrapping_mul(LOCAL) + writer).wrapping_mul(launches);
    match (0..).zip(sums).find(|&(group, &sum)| sum != expected(group)) {
        Some((group, _)) => Err(format!("churn: group {group} has a wrong result").into()),
        None => Ok(()),
    }
}

/// A job in a queue of its own, with a kernel of its own, of which the scheduler knows nothing yet.
pub struct Queued {
    queue: Queue,
    kernel: Kernel,
    grid: Grid,
    turns: u32,
    sums: Buffer<u32>,
    launches: Cell<u32>,
    latest: RefCell<Event>,
}

impl Queued {
    pub fn new(device: &Device, size: Size, priority: Priority) -> Result<Self> {
        let queue = Queue::with_options(device, &QueueOptions::new().priority(priority))?;
        let source = include_str!("../../kernels/churn.cl");
        let kernel = Program::build(device, source)?.kernel("churn")?;
        let grid = Grid::new(u64::from(size.groups) * u64::from(LOCAL)).local(LOCAL);
        let sums = Buffer::zeros(device, size.groups as usize)?;
        let job = Self {
            latest: RefCell::new(queue.event()?),
            queue,
            kernel,
            grid,
            turns: size.turns,
            sums,
            launches: Cell::new(0),
        };
        // Whatever is compiled at a first launch of this grid is not timed.
        let scratch = Buffer::<u32>::zeros(device, size.groups as usize)?;
        job.queue.launch(&job.kernel, grid.unsliced(), args![FACTOR, 0, &scratch])?.wait()?;
        job.check()?;
        Ok(job)
    }

    pub fn unsliced(device: &Device, size: Size) -> Result<Self> {
        let job = Self::new(device, size, Priority::Normal)?;
        Ok(Self { grid: job.grid.unsliced(), ..job })
    }

    pub fn event(&self) -> Event {
        self.latest.borrow().clone()
    }
}

impl Job for Queued {
    fn start(&self) -> Result<()> {
        let args = args![FACTOR, self.turns, &self.sums];
        self.latest.replace(self.queue.launch(&self.kernel, self.grid, args)?);
        self.launches.update(|count| count + 1);
        Ok(())
    }

    fn is_done(&self) -> Result<bool> {
        Ok(self.latest.borrow().is_done()?)
    }

    fn wait(&self) -> Result<()> {
        Ok(self.latest.borrow().wait()?)
    }

    fn check(&self) -> Result<()> {
        check_sums(&self.sums.to_vec()?, self.turns, self.launches.get())
    }
}

/// How fast a device runs the kernel, so that jobs can be sized by time.
pub struct Pace {
    /// The groups that fill the device once.
    wave: u32,
    /// What one turn of a whole wave takes.
    turn_seconds: f64,
}

impl Pace {
    pub fn measure(device: &Device) -> Result<Self> {
        // Vulkan does not count its units, but another back end for the same card may.
        let same = || Device::all().into_iter().filter(|other| other.is_same_hardware(device));
        let units = device.compute_units().or_else(|| same().find_map(|d| d.compute_units()));
        let wave = match device.kind() {
            DeviceKind::Gpu => units.unwrap_or(64) * ITEMS_PER_UNIT / LOCAL,
            _ => units.unwrap_or(1),
        };
        const WAVES: u32 = 16;
        let mut job = Queued::unsliced(device, Size { groups: WAVES * wave, turns: 64 })?;
        loop {
            // One run may be long only because something was compiled for it.
            let time = seconds(|| job.run())?.min(seconds(|| job.run())?);
            if time > 0.02 {
                return Ok(Self { wave, turn_seconds: time / f64::from(WAVES * job.turns) });
            }
            job.turns *= 2;
        }
    }

    /// A job that takes `total` alone, in groups that take `each` on a full device.
    pub fn size(&self, total: Duration, each: Duration) -> Size {
        let turns = (each.as_secs_f64() / self.turn_seconds).ceil() as u32;
        Size { groups: total.div_duration_f64(each).round() as u32 * self.wave, turns }
    }
}
