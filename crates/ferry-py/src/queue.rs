//! Queues.

use ferry_runtime::support;
use pyo3::prelude::*;

use crate::call::{call, exception};
use crate::device::Device;
use crate::event::Event;

#[pyclass(frozen, module = "ferry._native")]
pub struct QueueOptions(pub ferry::QueueOptions);

#[pymethods]
impl QueueOptions {
    #[new]
    fn new(priority: &str, share: f64, is_timed: bool) -> PyResult<Self> {
        let options = ferry::QueueOptions::new().priority(priority.parse().map_err(exception)?);
        Ok(Self(options.share(share).timed(is_timed)))
    }
}

#[pyclass(frozen, module = "ferry._native")]
pub struct Queue(pub ferry::Queue);

#[pymethods]
impl Queue {
    #[new]
    fn new(py: Python<'_>, device: &Device, options: &QueueOptions) -> PyResult<Self> {
        call(py, || ferry::Queue::with_options(&device.0, &options.0)).map(Self)
    }

    #[staticmethod]
    fn default_of(py: Python<'_>, device: &Device) -> PyResult<Self> {
        call(py, || device.0.default_queue()).map(Self)
    }

    fn identity(&self) -> usize {
        support::queue_identity(&self.0)
    }

    fn device(&self) -> Device {
        Device(self.0.device().clone())
    }

    fn priority(&self) -> String {
        self.0.priority().to_string()
    }

    fn share(&self) -> f64 {
        self.0.share()
    }

    fn after(&self, py: Python<'_>, event: &Event) -> PyResult<()> {
        call(py, || self.0.after(&[&event.0]))
    }

    fn event(&self, py: Python<'_>) -> PyResult<Event> {
        call(py, || self.0.event()).map(Event)
    }

    fn cancel(&self, py: Python<'_>) {
        py.detach(|| self.0.cancel());
    }

    fn finish(&self, py: Python<'_>) -> PyResult<()> {
        call(py, || self.0.finish())
    }
}
