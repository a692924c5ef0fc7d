//! Queues of asynchronous commands.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::argument::Arg;
use crate::device::Device;
use crate::error::Result;
use crate::event::Event;
use crate::grid::Grid;
use crate::priority::{Priority, QueueOptions};
use crate::program::Kernel;
use crate::tagged::TaggedWords;
use crate::timeline::Timeline;
use crate::{launch, process};

/// Runs commands on a device in the order given, while the caller goes on. Clones are the same
/// queue.
///
/// Commands in different queues may run at the same time, except that one waits for every earlier
/// command that writes what it uses, or uses what it writes. A command fails if one that wrote its
/// input failed, unless that error had been returned to the caller before the command was given.
#[derive(Clone)]
pub struct Queue {
    pub(crate) device: Device,
    pub(crate) timeline: Arc<Open>,
}

/// A timeline that can still be given commands. Events and buffers keep one for long after the last
/// handle to its queue has gone.
pub(crate) struct Open {
    timeline: Arc<Timeline>,
    pub tagged_words: TaggedWords,
}

impl Deref for Open {
    type Target = Arc<Timeline>;

    fn deref(&self) -> &Arc<Timeline> {
        &self.timeline
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.timeline.seat.close();
    }
}

impl Queue {
    /// A new queue, independent of the device's default one.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_options(device, &QueueOptions::new())
    }

    /// A new queue with a priority, or with a cap on its share of the device.
    pub fn with_options(device: &Device, options: &QueueOptions) -> Result<Self> {
        Ok(Self::of(device, Timeline::new(device, device.context()?, options)?))
    }

    pub(crate) fn of(device: &Device, timeline: Arc<Timeline>) -> Self {
        let open = Open { timeline, tagged_words: TaggedWords::default() };
        Self { device: device.clone(), timeline: Arc::new(open) }
    }

    /// Its own priority. It runs at a higher one while a more urgent command depends on it.
    pub fn priority(&self) -> Priority {
        self.timeline.options.priority
    }

    /// The largest fraction of the device's time that it takes.
    pub fn share(&self) -> f64 {
        self.timeline.options.share
    }

    /// Makes the next command that the queue is given wait for these events, which may be of any
    /// device. If one of them fails or is cancelled, that command fails without running.
    pub fn after(&self, events: &[&Event]) -> Result<()> {
        self.timeline.after(events)
    }

    /// An event for every command given so far. It fails with the first of their errors that no
    /// call has returned, and cancelling it cancels them all.
    pub fn event(&self) -> Result<Event> {
        self.timeline.summary()
    }

    /// [Cancels](Event::cancel) every command given so far. The queue stays usable.
    pub fn cancel(&self) {
        if !process::is_forked() {
            self.timeline.cancel(0..=u64::MAX);
        }
    }

    /// The device that runs its commands.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Runs a kernel once for each item of a grid. There is one argument for each parameter, in
    /// order.
    pub fn launch(
        &self,
        kernel: &Kernel,
        grid: impl Into<Grid>,
        args: &[Arg<'_>],
    ) -> Result<Event> {
        process::require_original()?;
        self.device.require_own(kernel.device(), format_args!("kernel `{}`", kernel.name()))?;
        launch::submit(&self.timeline, kernel, &grid.into(), args)
    }

    /// Waits for every command given so far, and returns the first error since the last call that no
    /// other call has returned. The loss of the device is returned every time.
    pub fn finish(&self) -> Result<()> {
        self.timeline.finish()
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Queue").field(&self.device.id()).finish()
    }
}
