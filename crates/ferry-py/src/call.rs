//! Calls Ferry without the GIL, lets Ctrl-C cancel its waits, and raises its errors.

use std::cell::Cell;

use ferry_runtime::support;
use pyo3::prelude::*;

use crate::dlpack::import;

// What a signal handler has raised during this thread's call.
thread_local!(static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) });

/// Even a short call lets go of the GIL, since it may need a lock whose holder is asking for signals.
pub fn call<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> ferry::Result<T> + Send,
) -> PyResult<T> {
    let outcome = py.detach(|| support::interruptibly(is_interrupted, work));
    import::give_back_unused();
    RAISED.take().map_or_else(|| outcome.map_err(exception), Err)
}

fn is_interrupted() -> bool {
    let raised = RAISED.take().or_else(|| Python::try_attach(|py| py.check_signals().err())?);
    let is_interrupted = raised.is_some();
    RAISED.set(raised);
    is_interrupted
}

pub fn exception(error: ferry::Error) -> PyErr {
    let (kind, message) = (format!("{:?}", error.kind()), error.to_string());
    Python::attach(|py| {
        let make = || py.import("ferry._errors")?.call_method1("of_kind", (kind, message));
        make().map_or_else(|failure| failure, PyErr::from_value)
    })
}
