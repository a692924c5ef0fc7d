//! The scheduler's options, and the watch over long work: its progress bar, Ctrl-C and time-out.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use ferry::{Device, Event, Priority, Queue, QueueOptions};

use crate::bar::{Bar, Status};
use crate::failure::{Failure, Result};
use crate::interrupt;

const TICK: Duration = Duration::from_millis(20);
/// Work that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(500);
/// How long cancelled work may take to stop. Nothing can interrupt a single work-group.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct ScheduleArgs {
    /// interactive, normal, or background, which gives way to other programs
    #[arg(long, default_value_t)]
    priority: Priority,
    /// Take at most this part of the device's time
    #[arg(long, value_name = "FRACTION", default_value_t = 1.0, value_parser = fraction)]
    share: f64,
    /// Stop with status 1 if the work takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn fraction(text: &str) -> std::result::Result<f64, &'static str> {
    let fraction = text.parse().ok().filter(|&fraction| fraction > 0.0 && fraction <= 1.0);
    fraction.ok_or("expected a number above 0 and at most 1, such as 0.25")
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|d| !d.is_zero()).ok_or("expected a number of seconds above 0, such as 2.5")
}

impl ScheduleArgs {
    pub fn options(&self) -> QueueOptions {
        QueueOptions::new().priority(self.priority).share(self.share)
    }

    pub fn queue(&self, device: &Device) -> Result<Queue> {
        Ok(Queue::with_options(device, &self.options())?)
    }

    /// Waits for one command, under [`supervise`](Self::supervise).
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.supervise(|| Some(event.progress()), || event.cancel(), || Ok(event.wait()?))
    }

    /// Runs `work` on this thread, while another shows its `progress` from 0 to 1. After Ctrl-C or
    /// the time-out, that one calls `cancel` until `work` returns, or else ends the process.
    pub fn supervise<T, S: Into<Status>>(
        &self,
        progress: impl Fn() -> S + Send,
        cancel: impl Fn() + Send,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        interrupt::deferred(|| {
            std::thread::scope(|scope| {
                let (working, ended) = mpsc::channel();
                let watcher = std::thread::Builder::new()
                    .spawn_scoped(scope, move || self.watch(&ended, progress, cancel))
                    .map_err(|why| Failure::Failed(format!("cannot start a thread: {why}")))?;
                let outcome = work();
                drop(working);
                watcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                outcome
            })
        })
    }

    /// Returns when the work has ended, with the reason if it was stopped.
    fn watch<S: Into<Status>>(
        &self,
        ended: &Receiver<()>,
        progress: impl Fn() -> S,
        cancel: impl Fn(),
    ) -> Result<()> {
        let is_running = || ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout);
        let (start, mut bar) = (Instant::now(), Bar::default());
        let reason = loop {
            if !is_running() {
                return Ok(());
            }
            if let Err(reason) = interrupt::check().and_then(|()| self.check_time(start)) {
                break reason;
            }
            if start.elapsed() > BAR_DELAY {
                bar.show(start, progress().into());
            }
        };
        drop(bar);
        let stopping = Instant::now();
        while stopping.elapsed() < PATIENCE {
            cancel();
            if !is_running() {
                return Err(reason);
            }
        }
        interrupt::abandon(&reason)
    }

    fn check_time(&self, start: Instant) -> Result<()> {
        match self.timeout.filter(|&limit| start.elapsed() > limit) {
            Some(limit) => Err(Failure::Failed(format!("timed out after {limit:?}"))),
            None => Ok(()),
        }
    }
}
