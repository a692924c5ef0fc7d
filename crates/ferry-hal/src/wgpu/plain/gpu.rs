//! An open wgpu device, with its errors turned into results.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wgpu::wgc::device::WaitIdleError;
use wgpu::wgt::PollType;

use crate::error::{Error, Result};
use crate::wgpu::ready;

/// The number that wgpu gives a submission.
pub(super) type Submission = u64;

pub(super) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// wgpu's own `poll` panics when the device is lost, and that of its core does not.
    core_device: Arc<wgpu::wgc::device::Device>,
    core_queue: Arc<wgpu::wgc::device::queue::Queue>,
    /// Once work has been lost, no buffer can be trusted, so every later call fails with this.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let failure = Arc::new(OnceLock::new());
        let (lost, uncaptured) = (Arc::clone(&failure), Arc::clone(&failure));
        device.set_device_lost_callback(move |_, message| _ = lost.set(message));
        device.on_uncaptured_error(Arc::new(move |error| _ = uncaptured.set(error.to_string())));
        let core_device = device.as_core().expect("a native device");
        let core_queue = queue.as_core().expect("a native queue");
        Self { device, queue, core_device, core_queue, failure }
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::DeviceLost(cause.clone())))
    }

    /// Marks the device as lost.
    pub fn fail(&self, cause: impl ToString) -> Error {
        Error::DeviceLost(self.failure.get_or_init(|| cause.to_string()).clone())
    }

    /// Runs calls whose failure harms nothing else, such as the making of an object.
    pub fn attempt<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        self.check()?;
        let scopes = [Validation, Internal, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let made = calls();
        // What follows from an object that could not be made is reported as invalid.
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|s| ready(s.pop())).collect();
        self.check()?;
        match errors.first() {
            None => Ok(made),
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::OutOfMemory),
            Some(error) => Err(Error::Driver(error.to_string())),
        }
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<Submission> {
        let commands = encoder.finish().as_core().expect("native commands");
        let submission = self.core_queue.submit(&[commands]);
        self.check()?;
        submission.ok_or_else(|| self.fail("the driver refused a submission"))
    }

    /// Gives whether the submission finished in time. With no timeout, it waits until it has.
    pub fn wait(&self, submission: Submission, timeout: Option<Duration>) -> Result<bool> {
        self.poll(PollType::Wait { submission_index: Some(submission), timeout })
    }

    /// Waits for everything submitted, which frees the dropped buffers that it used.
    pub fn wait_for_all(&self) -> Result<()> {
        self.poll(PollType::wait_indefinitely()).map(drop)
    }

    fn poll(&self, how: PollType<Submission>) -> Result<bool> {
        self.check()?;
        let finished = match self.core_device.poll(how) {
            Ok(_) => true,
            Err(WaitIdleError::Timeout) => false,
            Err(error) => return Err(self.fail(error)),
        };
        self.check().map(|()| finished)
    }
}
