//! Slices, priorities, events and callbacks. No test here depends on how long anything takes: work
//! is held up by a launch that would run for years, and let go by cancelling that.

mod callbacks;
mod events;
mod priorities;
mod slices;

use std::time::{Duration, Instant};

use ferry::{Buffer, Device, ErrorKind, Event, Grid, Priority, Queue, QueueOptions, args};

use crate::harness::{KernelFile, kernel_file};

pub const FILE: KernelFile = kernel_file!("scheduling.cl");
pub const FILES: &[KernelFile] = &[FILE];

pub const PRIORITIES: [Priority; 3] =
    [Priority::Background, Priority::Normal, Priority::Interactive];

/// What takes this long has hung.
const HUNG: Duration = Duration::from_secs(120);

/// Cancels the launch when it is dropped, so that a test that fails does not hang the others.
pub struct Endless {
    pub event: Event,
    pub items: Buffer<u32>,
}

pub fn queue(device: &Device, priority: Priority) -> Queue {
    Queue::with_options(device, &QueueOptions::new().priority(priority)).unwrap()
}

pub fn endless_grid() -> Grid {
    Grid::new([1 << 26, 1 << 26]).local([32, 1])
}

pub fn endless(queue: &Queue) -> Endless {
    let items = Buffer::from_slice(queue.device(), &[0]).unwrap();
    let kernel = FILE.kernel(queue.device(), "count");
    Endless { event: queue.launch(&kernel, endless_grid(), args![&items, 1000]).unwrap(), items }
}

impl Drop for Endless {
    fn drop(&mut self) {
        self.event.cancel();
    }
}

/// Waits until another of the command's slices has ended.
#[track_caller]
pub fn see_progress(event: &Event) {
    let (before, start) = (event.progress(), Instant::now());
    while event.progress() == before {
        assert!(!event.wait_timeout(Duration::from_millis(1)).unwrap() && start.elapsed() < HUNG);
    }
    assert!(event.progress() > before);
}

#[track_caller]
fn end(event: &Event) -> ferry::Result<()> {
    event.wait_timeout(HUNG).map(|has_ended| assert!(has_ended, "it has hung"))
}

#[track_caller]
fn assert_cancelled<T: std::fmt::Debug>(outcome: ferry::Result<T>) {
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
}
