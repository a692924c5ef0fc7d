//! What a command does, apart from when.

use std::ops::Range;
use std::sync::Arc;

use ferry_hal::{DeviceKind, Handle, Stream};

use crate::device::Common;
use crate::error::Result;
use crate::fault::Explainer;
use crate::schedule::cost::{Circumstances, Forecast, History, Lesson, seconds};
use crate::schedule::slicer::Grain;
use crate::variant::Variant;

/// Where a checked launch records a bad access: from this word on, in this memory of `bytes`.
#[derive(Clone, Copy)]
pub(crate) struct RecordPlace<'a> {
    pub memory: &'a Handle,
    pub bytes: u64,
    pub word: u32,
}

pub(crate) type Epilogue = Box<dyn FnOnce() -> Result<()> + Send>;

/// Work that can be done a range of units at a time: a launch's groups, or a transfer's bytes.
pub(crate) trait Task: Send {
    /// Ranges come in order, and none is empty.
    fn run(
        &mut self,
        stream: &dyn Stream,
        units: Range<u64>,
        record: Option<RecordPlace<'_>>,
    ) -> Result<()>;

    /// The category and the name that a trace shows.
    fn label(&self) -> (&'static str, &str);

    fn grain(&self) -> Grain;

    /// Where a slice that is to be at most this range had best end.
    fn cut(&self, units: Range<u64>) -> u64 {
        units.end
    }

    /// It is asked for once, if the work is measured.
    fn lesson(&mut self) -> Option<Lesson>;
}

/// A task that may still borrow from its caller. Most go straight to the device, and so never need
/// to own anything.
pub(crate) trait Draft {
    /// As [`Task::run`].
    fn issue(
        &mut self,
        stream: &dyn Stream,
        units: Range<u64>,
        record: Option<RecordPlace<'_>>,
    ) -> Result<()>;

    /// What must stay loaded until the work has finished.
    fn code(&self) -> Option<&Arc<Variant>> {
        None
    }

    fn into_task(self) -> Box<dyn Task>;
}

impl Draft for Box<dyn Task> {
    fn issue(
        &mut self,
        stream: &dyn Stream,
        units: Range<u64>,
        record: Option<RecordPlace<'_>>,
    ) -> Result<()> {
        self.run(stream, units, record)
    }

    fn into_task(self) -> Self {
        self
    }
}

pub(crate) struct Work<T = Box<dyn Task>> {
    /// `None` if there is nothing to do but to wait for earlier commands.
    pub task: Option<T>,
    pub units: u64,
    pub forecast: Forecast,
    /// A range is done when `run` returns, and the stream does not order it.
    pub on_host: bool,
    /// It must not be cut.
    pub is_whole: bool,
    /// False for what Ferry puts in a queue of its own accord.
    pub is_cancellable: bool,
    /// `run` is given a place for a record exactly if there is this.
    pub explain: Option<Explainer>,
    /// Runs on the host once the device has stopped, if it started.
    pub epilogue: Option<Epilogue>,
}

/// A way of moving bytes, which has a pace of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    Zero,
    Copy,
    Upload,
    Download,
    /// From another device, by way of the host.
    Relay,
}

/// A device's measurements of each [`Transfer`].
pub(crate) struct TransferCosts {
    histories: [Arc<History>; 5],
    is_discrete: bool,
}

struct Moving<F> {
    transfer: Transfer,
    history: Arc<History>,
    step: u64,
    run: F,
}

impl<T: Draft> Work<T> {
    /// Whether it only stands for the commands before it.
    pub fn is_summary(&self) -> bool {
        self.units == 0 && !self.is_cancellable
    }

    pub fn take_owned(&mut self) -> Work {
        let Self { units, forecast, on_host, is_whole, is_cancellable, .. } = *self;
        let (explain, epilogue) = (self.explain.take(), self.epilogue.take());
        let task = self.task.take().map(Draft::into_task);
        Work { task, units, forecast, on_host, is_whole, is_cancellable, explain, epilogue }
    }
}

impl Work {
    pub fn nothing() -> Self {
        Self {
            task: None,
            units: 0,
            forecast: Forecast::About(Default::default()),
            on_host: false,
            is_whole: false,
            is_cancellable: false,
            explain: None,
            epilogue: None,
        }
    }

    /// Moves `bytes`. `run` is given ranges of `0..bytes` in order, which are cut at multiples of
    /// a mebibyte. One with the host on its way must be over when it returns, and ignores the stream.
    pub fn transfer(
        common: &Common,
        transfer: Transfer,
        bytes: u64,
        run: impl FnMut(&dyn Stream, Range<u64>) -> Result<()> + Send + 'static,
    ) -> Self {
        let on_host = matches!(transfer, Transfer::Upload | Transfer::Download | Transfer::Relay);
        let TransferCosts { histories, is_discrete } = &common.transfer_costs;
        let (step, slow_bytes_per_second) = match (is_discrete, on_host) {
            (true, false) => (16 << 20, 50e9),
            (true, true) => (4 << 20, 5e9),
            (false, _) => (1 << 20, 2e9),
        };
        let history = histories[transfer as usize].clone();
        let bound = seconds(bytes as f64 / slow_bytes_per_second);
        let forecast = history.forecast(&Circumstances::default(), bytes, Some(bound));
        let task = (bytes > 0).then(|| Box::new(Moving { transfer, history, step, run }) as _);
        Self { task, units: bytes, forecast, on_host, is_cancellable: true, ..Self::nothing() }
    }
}

impl TransferCosts {
    pub fn new(kind: DeviceKind) -> Self {
        Self { histories: [0; 5].map(History::new), is_discrete: kind == DeviceKind::DiscreteGpu }
    }
}

impl<F: FnMut(&dyn Stream, Range<u64>) -> Result<()> + Send> Task for Moving<F> {
    fn run(
        &mut self,
        stream: &dyn Stream,
        bytes: Range<u64>,
        _: Option<RecordPlace<'_>>,
    ) -> Result<()> {
        (self.run)(stream, bytes)
    }

    fn label(&self) -> (&'static str, &str) {
        let name = match self.transfer {
            Transfer::Zero => "zero",
            Transfer::Copy => "copy",
            Transfer::Upload => "upload",
            Transfer::Download => "download",
            Transfer::Relay => "copy between devices",
        };
        ("transfer", name)
    }

    fn grain(&self) -> Grain {
        Grain::even(self.step)
    }

    fn cut(&self, bytes: Range<u64>) -> u64 {
        bytes.end.next_multiple_of(1 << 20)
    }

    fn lesson(&mut self) -> Option<Lesson> {
        Some(Lesson { history: self.history.clone(), circumstances: Circumstances::default() })
    }
}
