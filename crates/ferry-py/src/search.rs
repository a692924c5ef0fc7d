//! Searches, and the splitter.

use std::path::PathBuf;

use ferry::search::{self, Chunk, Outcome, Point, Progress, Search, Share, Splitter};
use pyo3::prelude::*;

use crate::call::{call, exception};
use crate::device::{Device, unwrapped};
use crate::event::duration;
use crate::kernel::Given;
use crate::numbers::Typed;
use crate::program::{Description, Source, describe};
use crate::queue::QueueOptions;

// The fields of Python's classes of these names.
type PointFields = (u64, Vec<u32>, Typed);
type ShareFields = (String, u128, Option<PyErr>);
type OutcomeFields = (Option<Typed>, Vec<PointFields>, u128, u128, f64, Vec<ShareFields>);
type ProgressFields = (u128, u128, f64, Option<f64>, Option<Typed>, Option<PointFields>);

fn point(point: Point) -> PointFields {
    (point.index, point.digits, Typed(point.value))
}

fn shares<E>(shares: Vec<Share<E>>, exception: impl Fn(E) -> PyErr) -> Vec<ShareFields> {
    let fields = |share: Share<E>| (share.device, share.points, share.failure.map(&exception));
    shares.into_iter().map(fields).collect()
}

#[pyclass(frozen, module = "ferry._native")]
pub struct Space(search::Space);

#[pymethods]
impl Space {
    #[staticmethod]
    fn between(start: u128, end: u128) -> PyResult<Self> {
        search::Space::between(start, end).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn digits(radices: Vec<u64>) -> PyResult<Self> {
        search::Space::digits(&radices).map(Self).map_err(exception)
    }
}

#[pyclass(frozen, module = "ferry._native")]
pub struct Score(search::Score);

#[pymethods]
impl Score {
    #[new]
    fn new(py: Python<'_>, source: &Source) -> PyResult<Self> {
        call(py, || search::Score::build_with(&source.0, &source.1)).map(Self)
    }

    fn parameters(&self) -> Vec<Description> {
        self.0.parameters().iter().map(describe).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }
}

#[pyclass(frozen, module = "ferry._native")]
pub struct Running(search::Running);

#[pymethods]
impl Running {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        py: Python<'_>,
        score: &Score,
        space: &Space,
        goal: &str,
        arguments: Vec<Bound<'_, PyAny>>,
        best: usize,
        devices: Vec<Bound<'_, Device>>,
        options: &QueueOptions,
        checkpoint: Option<PathBuf>,
    ) -> PyResult<Self> {
        let given = arguments.iter().map(Given::of).collect::<PyResult<Vec<_>>>()?;
        let devices = unwrapped(&devices);
        call(py, || {
            let mut search = Search::new(&score.0, space.0.clone(), goal.parse()?);
            for (parameter, given) in score.0.parameters().iter().zip(given) {
                search = match given {
                    Given::Bytes(bytes) => search.bytes(parameter.name(), bytes.to_vec())?,
                    _ => search.arg(parameter.name(), given.argument())?,
                };
            }
            search = checkpoint.into_iter().fold(search, Search::checkpoint);
            search.best(best).devices(&devices).queue_options(&options.0).start().map(Self)
        })
    }

    fn progress(&self, py: Python<'_>) -> PyResult<ProgressFields> {
        let ask = || ferry_runtime::support::require_original_process().map(|()| self.0.progress());
        let Progress { done, points, rate, time_left, value, best, .. } = call(py, ask)?;
        let left = time_left.map(|left| left.as_secs_f64());
        Ok((done, points, rate, left, value.map(Typed), best.map(point)))
    }

    fn cancel(&self, py: Python<'_>) -> PyResult<()> {
        call(py, || ferry_runtime::support::require_original_process().map(|()| self.0.cancel()))
    }

    fn wait(&self, py: Python<'_>, timeout: f64) -> PyResult<Option<OutcomeFields>> {
        let outcome = call(py, || self.0.wait_timeout(duration(timeout)))?;
        Ok(outcome.map(|Outcome { value, best, points, resumed, elapsed, shares: all, .. }| {
            let (best, seconds) = (best.into_iter().map(point).collect(), elapsed.as_secs_f64());
            (value.map(Typed), best, points, resumed, seconds, shares(all, exception))
        }))
    }
}

/// What a chunk of work raised, or the splitter's own error.
struct Raised(PyErr);

impl From<ferry::Error> for Raised {
    fn from(error: ferry::Error) -> Self {
        Self(exception(error))
    }
}

#[pyfunction]
pub fn split(
    py: Python<'_>,
    range: (u64, u64),
    step: u64,
    devices: Vec<Bound<'_, Device>>,
    work: Py<PyAny>,
) -> PyResult<Vec<ShareFields>> {
    let splitter = Splitter::new(range.0..range.1, &unwrapped(&devices)).map_err(exception)?;
    let serve = |Chunk { range, place, .. }: Chunk<'_>| {
        Python::attach(|py| work.call1(py, (range.start, range.end, place)).map(drop))
    };
    let all = py.detach(|| splitter.step(step).run(|chunk| serve(chunk).map_err(Raised)));
    Ok(shares(all.map_err(|raised| raised.0)?, |raised| raised.0))
}
