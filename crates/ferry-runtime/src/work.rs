//! What a command does, apart from when.

use std::any::Any;
use std::sync::Arc;

use ferry_hal::{Handle, Stream};
use ferry_ir::passes::bounds::RECORD_WORDS;

use crate::error::{Error, Result};

/// Where a checked launch records a bad access: from this word on, in this memory of `bytes`.
#[derive(Clone, Copy)]
pub(crate) struct RecordPlace<'a> {
    pub memory: &'a Handle,
    pub bytes: u64,
    pub word: u32,
}

pub(crate) type Kept = Arc<dyn Any + Send + Sync>;
/// Puts a fault record into words.
pub(crate) type Explain = Box<dyn FnOnce(&[u32; RECORD_WORDS]) -> Error + Send>;
type Run = Box<dyn FnOnce(&dyn Stream, Option<RecordPlace<'_>>) -> Result<()> + Send>;

pub(crate) struct Work {
    pub run: Run,
    /// It is done when `run` returns, and the stream does not order it.
    pub on_host: bool,
    /// It runs even if its input has failed, and fails then all the same.
    pub is_unconditional: bool,
    /// A rough measure of its size.
    pub items: u64,
    /// Stays alive until the work has finished.
    pub kept: Option<Kept>,
    /// `run` is given a place for a record exactly if there is this.
    pub explain: Option<Explain>,
}

impl Work {
    pub fn new(items: u64, run: Run) -> Self {
        Self { run, on_host: false, is_unconditional: false, items, kept: None, explain: None }
    }

    pub fn on_stream(
        items: u64,
        run: impl FnOnce(&dyn Stream) -> Result<()> + Send + 'static,
    ) -> Self {
        Self::new(items, Box::new(|stream, _| run(stream)))
    }

    pub fn on_host(run: impl FnOnce() -> Result<()> + Send + 'static) -> Self {
        Self { on_host: true, ..Self::new(0, Box::new(|_, _| run())) }
    }
}
