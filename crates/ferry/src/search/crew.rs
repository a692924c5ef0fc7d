//! This process's devices at work, each on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ferry_runtime::support::from_panic;

use super::harness::Shape;
use super::ledger::{Member, Order, Report};
use super::no_thread;
use super::problem::Problem;
use super::scanner::Scanner;
use super::walk::Walk;
use crate::{Backend, Device, DeviceKind, QueueOptions, Result};

/// A device with nothing to do asks again after a pause that grows from one of these to the other.
const PAUSES: [Duration; 2] = [Duration::from_micros(250), Duration::from_millis(16)];

/// Where devices report and get their orders: the ledger, in this process or in another.
pub(super) trait Desk: Send + Sync {
    fn next(&self, member: usize, report: Report) -> Order;
}

/// Dropping it cancels what the devices are still doing.
pub(super) struct Crew {
    stop: Arc<AtomicBool>,
    /// Those that may be inside a driver, which the process must not exit under.
    awaited: Vec<JoinHandle<()>>,
}

pub(super) fn member(device: &Device, problem: &Problem) -> Member {
    Member {
        name: device.id().to_owned(),
        rank: 0,
        is_gpu: device.kind() == DeviceKind::Gpu,
        least_chunk: (Shape::of(device).width * Walk::of(problem).row).into(),
        points: 0,
        failure: None,
    }
}

impl Crew {
    /// `devices` come with their numbers in the ledger.
    pub fn start(
        devices: Vec<(usize, Device)>,
        problem: &Arc<Problem>,
        options: &QueueOptions,
        desk: &Arc<impl Desk + 'static>,
    ) -> Self {
        let mut crew = Self { stop: Arc::default(), awaited: Vec::new() };
        for (member, device) in devices {
            let has_driver = device.backend() != Backend::Cpu;
            let thread = thread::Builder::new().name(format!("search {}", device.id()));
            let (problem, options) = (problem.clone(), options.clone());
            let (own_desk, stop) = (desk.clone(), crew.stop.clone());
            let started = thread.spawn(move || {
                let work = || serve(&device, member, &problem, &options, &*own_desk, &stop);
                let panicked = |payload| Err(from_panic(payload));
                if let Err(failure) = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked)
                {
                    own_desk.next(member, Report::Failed((&failure).into()));
                }
            });
            match started {
                Ok(thread) => crew.awaited.extend(has_driver.then_some(thread)),
                Err(why) => _ = desk.next(member, Report::Failed((&no_thread(why)).into())),
            }
        }
        crew
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.awaited.iter().for_each(|thread| thread.thread().unpark());
        self.awaited.drain(..).for_each(|thread| _ = thread.join());
    }
}

fn serve(
    device: &Device,
    member: usize,
    problem: &Problem,
    options: &QueueOptions,
    desk: &dyn Desk,
    stop: &AtomicBool,
) -> Result<()> {
    let mut scanner = Scanner::new(device, problem, options, stop)?;
    let (mut report, mut pause) = (Report::Idle, PAUSES[0]);
    loop {
        (report, pause) = match desk.next(member, report) {
            Order::Scan { chunk, rival } => (scanner.report_on(chunk, rival)?, PAUSES[0]),
            Order::AskAgain => {
                thread::park_timeout(pause);
                (Report::Idle, PAUSES[1].min(pause * 2))
            }
            Order::Stop => return Ok(()),
        };
    }
}
