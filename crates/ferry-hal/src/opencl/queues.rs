//! The two command queues behind a stream, and their markers.
//!
//! Profiling doubles what a launch costs on NVIDIA's driver, so timed work has a queue of its own.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES, CommandQueue};
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::error_codes::{CL_PROFILING_INFO_NOT_AVAILABLE, ClError};
use opencl3::event::{CL_COMPLETE, Event};

use super::device::mailbox;
use super::mailbox::Mailbox;
use crate::{Handle, Marker, Result, Urgency, polling};

/// `CL_QUEUE_PRIORITY_KHR`, of `cl_khr_priority_hints`.
const QUEUE_PRIORITY: u64 = 0x1096;

pub struct Queues {
    plain: CommandQueue,
    profiled: CommandQueue,
    /// The latest command went to the profiled queue, and the other one is idle.
    is_profiling: bool,
    is_timing: bool,
    /// The first and the latest command since the timer started.
    timed: Option<[Arc<Event>; 2]>,
    /// Those that commands have written since the last marker.
    mailboxes: Vec<Arc<Mailbox>>,
    /// The driver keeps a core busy while it waits.
    waits_spin: bool,
    /// It starts a command without a flush, which would add a seventh to its cost.
    starts_unasked: bool,
}

pub struct OpenClMarker {
    /// The first of the commands, if they were timed.
    first: Option<Arc<Event>>,
    last: Arc<Event>,
    waits_spin: bool,
}

fn create(context: &Context, urgency: Urgency, properties: u64) -> Result<CommandQueue> {
    let device = Device::new(context.default_device());
    let extensions = device.extensions()?;
    let has = |extension: &str| extensions.split_whitespace().any(|have| have == extension);
    if !has("cl_khr_priority_hints") || !has("cl_khr_create_command_queue") {
        return Ok(CommandQueue::create_default(context, properties)?);
    }
    let priority = match urgency {
        Urgency::High => 1,
        Urgency::Medium => 2,
        Urgency::Low => 4,
    };
    let list = [CL_QUEUE_PROPERTIES.into(), properties, QUEUE_PRIORITY, priority, 0];
    Ok(CommandQueue::create_with_properties_khr(context, device.id(), &list)?)
}

impl Queues {
    pub fn new(context: &Context, urgency: Urgency, is_nvidia: bool) -> Result<Self> {
        Ok(Self {
            plain: create(context, urgency, 0)?,
            profiled: create(context, urgency, CL_QUEUE_PROFILING_ENABLE)?,
            is_profiling: false,
            is_timing: false,
            timed: None,
            mailboxes: Vec::new(),
            waits_spin: is_nvidia,
            starts_unasked: is_nvidia && cfg!(target_os = "linux"),
        })
    }

    fn current(&self) -> &CommandQueue {
        if self.is_profiling { &self.profiled } else { &self.plain }
    }

    /// The queue for the next command. On a change of queue, this waits for the other one.
    pub fn for_command(&mut self) -> Result<&CommandQueue> {
        if self.is_profiling != self.is_timing {
            self.mark()?.wait()?;
            self.is_profiling = self.is_timing;
        }
        Ok(self.current())
    }

    /// Whether the next command needs an event, which adds a third to what it costs.
    pub fn wants_event(&self) -> bool {
        self.is_timing
    }

    /// To be told, after `for_command`, of memory that the next command may write.
    pub fn will_write(&mut self, memory: &Handle) {
        let Some(mailbox) = mailbox(memory) else { return };
        mailbox.outdate_copy();
        // The slices of timed work may run in two streams at once, whose copies would race.
        if !self.is_timing && self.mailboxes.last().is_none_or(|last| !Arc::ptr_eq(last, mailbox)) {
            self.mailboxes.push(mailbox.clone());
        }
    }

    /// Sees that a command starts, and keeps its event if it is being timed.
    pub fn start(&mut self, event: Option<Event>) -> Result<()> {
        if let Some(event) = event.filter(|_| self.is_timing).map(Arc::new) {
            let first = self.timed.take().map_or_else(|| event.clone(), |[first, _]| first);
            self.timed = Some([first, event]);
        }
        if self.is_timing || !self.starts_unasked {
            self.current().flush()?;
        }
        Ok(())
    }

    pub fn mark(&mut self) -> Result<OpenClMarker> {
        let mut last_copy = None;
        while let Some(mailbox) = self.mailboxes.pop() {
            // SAFETY: the queue runs in order, and its commands are known to have finished only
            // through this marker or a later one.
            last_copy = Some(unsafe { mailbox.send_for_copy(self.current()) }?);
        }
        // SAFETY: the list of events is empty, which stands for all earlier commands.
        let marker = || unsafe { self.current().enqueue_marker_with_wait_list(&[]) };
        let last = Arc::new(last_copy.map_or_else(marker, Ok)?);
        self.current().flush()?;
        Ok(OpenClMarker { first: None, last, waits_spin: self.waits_spin })
    }

    pub fn start_timer(&mut self) {
        (self.is_timing, self.timed) = (true, None);
    }

    pub fn stop_timer(&mut self) -> Result<OpenClMarker> {
        self.is_timing = false;
        let Some([first, last]) = self.timed.take() else { return self.mark() };
        Ok(OpenClMarker { first: Some(first), last, waits_spin: self.waits_spin })
    }
}

impl OpenClMarker {
    fn wait_after_spinning(&self, spin: Duration) -> Result<()> {
        if self.waits_spin {
            polling::until(spin, || self.is_reached())?;
        }
        // Only a wait is a point at which OpenCL promises that memory is up to date.
        Ok(self.last.wait()?)
    }
}

impl Marker for OpenClMarker {
    fn is_reached(&self) -> Result<bool> {
        match self.last.command_execution_status()?.0 {
            failure if failure < 0 => Err(ClError(failure).into()),
            status => Ok(status == CL_COMPLETE),
        }
    }

    fn wait(&self) -> Result<()> {
        self.wait_after_spinning(polling::BRIEFLY)
    }

    fn sleep(&self) -> Result<()> {
        self.wait_after_spinning(Duration::ZERO)
    }

    fn span(&self) -> Result<Option<Range<Duration>>> {
        let Some(first) = &self.first else { return Ok(None) };
        // An event has times only once its own status is complete, whatever a later one's is.
        first.wait()?;
        span_between(first.profiling_command_start(), self.last.profiling_command_end())
    }
}

/// NVIDIA's driver now and then has no times for work that has finished, and has done no harm.
fn span_between(
    began: opencl3::Result<u64>,
    ended: opencl3::Result<u64>,
) -> Result<Option<Range<Duration>>> {
    match began.and_then(|began| Ok(Duration::from_nanos(began)..Duration::from_nanos(ended?))) {
        Err(ClError(CL_PROFILING_INFO_NOT_AVAILABLE)) => Ok(None),
        span => Ok(Some(span?)),
    }
}

#[cfg(test)]
mod tests {
    use opencl3::error_codes::CL_OUT_OF_RESOURCES;

    use super::*;

    #[test]
    fn missing_times_are_no_failure_of_the_device() {
        let missing = || Err(ClError(CL_PROFILING_INFO_NOT_AVAILABLE));
        assert_eq!(span_between(missing(), Ok(9)).unwrap(), None);
        assert_eq!(span_between(Ok(2), missing()).unwrap(), None);
        let whole = Duration::from_nanos(2)..Duration::from_nanos(9);
        assert_eq!(span_between(Ok(2), Ok(9)).unwrap(), Some(whole));
        assert!(span_between(Ok(2), Err(ClError(CL_OUT_OF_RESOURCES))).is_err());
    }
}
