//! Events, and their callbacks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use ferry::Timings;
use ferry_runtime::support;
use pyo3::prelude::*;

use crate::call::{call, exception};

static HAS_CALLBACKS: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

#[pyclass(frozen, module = "ferry._native")]
pub struct Event(pub ferry::Event);

#[pymethods]
impl Event {
    fn wait(&self, py: Python<'_>, timeout: Option<f64>) -> PyResult<bool> {
        call(py, || match timeout {
            Some(seconds) => self.0.wait_timeout(duration(seconds)),
            None => self.0.wait().map(|()| true),
        })
    }

    fn cancel(&self, py: Python<'_>) {
        py.detach(|| self.0.cancel());
    }

    fn progress(&self, py: Python<'_>) -> f64 {
        py.detach(|| self.0.progress())
    }

    fn timings(&self) -> Option<(f64, f64, f64, u64)> {
        let Timings { waited, elapsed, busy, slices, .. } = self.0.timings()?;
        Some((waited.as_secs_f64(), elapsed.as_secs_f64(), busy.as_secs_f64(), slices))
    }

    fn on_done(&self, py: Python<'_>, callback: Py<PyAny>) -> PyResult<()> {
        support::require_original_process().map_err(exception)?;
        HAS_CALLBACKS.store(true, Ordering::Relaxed);
        let run = move |_| {
            if !IS_EXITING.load(Ordering::Relaxed) {
                Python::try_attach(|py| {
                    let callback = callback.into_bound(py);
                    if let Err(error) = callback.call0() {
                        error.write_unraisable(py, Some(&callback));
                    }
                });
            }
        };
        py.detach(|| self.0.on_done(run));
        Ok(())
    }
}

/// Waits for the callbacks that are due, and drops all later ones, which would run while the
/// interpreter is taken apart.
#[pyfunction]
pub fn end_callbacks(py: Python<'_>) -> PyResult<()> {
    if !HAS_CALLBACKS.load(Ordering::Relaxed) {
        return Ok(());
    }
    let (sender, mut ended) = mpsc::channel();
    support::nothing_to_wait_for().on_done(move |_| {
        IS_EXITING.store(true, Ordering::Relaxed);
        _ = sender.send(());
    });
    let mut has_ended = || {
        let ended = &mut ended;
        py.detach(move || ended.recv_timeout(Duration::from_millis(50)).is_ok())
    };
    while !has_ended() {
        py.check_signals().inspect_err(|_| IS_EXITING.store(true, Ordering::Relaxed))?;
    }
    Ok(())
}

/// A negative time is none, and one that is too long is for ever.
pub fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}
