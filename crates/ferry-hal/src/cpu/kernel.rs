//! A kernel's machine code. That for single items is made at once, since it is quick to make and
//! takes any group. That for gangs of items in SIMD lanes is made beside the launches, once they
//! have taken long enough to repay it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use ferry_codegen::cranelift::{CodeError, Executable, Gangs, Host, Program};

use super::workers::STACK_BYTES;
use crate::device::Cache;
use crate::error::{Error, Result};

/// About what it takes to make a small kernel's code for gangs.
const WARM: Duration = Duration::from_millis(1);
const SWITCH: &str = "FERRY_CPU_LANES";

/// When items are run in gangs. Tests and benchmarks choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lanes {
    OnceWarm,
    Always,
    Never,
}

impl Lanes {
    pub fn from_environment() -> Result<Self> {
        match std::env::var_os(SWITCH).unwrap_or_default() {
            value if value.is_empty() => Ok(Self::OnceWarm),
            value if value == "always" => Ok(Self::Always),
            value if value == "never" => Ok(Self::Never),
            value => Err(Error::Unavailable(format!(
                "{SWITCH} is `{}`, and can only be `always` or `never`",
                value.display()
            ))),
        }
    }
}

#[derive(Clone)]
struct Source {
    host: Arc<Host>,
    program: Arc<Program>,
    index: usize,
}

impl Source {
    fn kernel(&self) -> &ferry_ir::Kernel {
        &self.program.kernels()[self.index]
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::Driver(format!("kernel `{}`: {cause}", self.kernel().name))
    }

    fn for_single_items(&self, cache: &dyn Cache) -> Result<Executable> {
        let translation = self.program.translate(&self.host, self.kernel())?;
        let text = translation.text();
        let key = [b"cpu", self.host.fingerprint().as_bytes(), text.as_bytes()];
        let code = match cache.load(&key) {
            Some(code) => code,
            None => {
                let code = translation.compile().map_err(|error| self.failed(error))?;
                cache.store(&key, &code);
                code
            }
        };
        // SAFETY: the cache gives back only what was stored under this text and fingerprint.
        unsafe { translation.load(&code) }.map_err(|error| self.failed(error))
    }

    fn for_gangs(&self, row_items: u32, wanted: Gangs) -> Made {
        let translation =
            self.program.translate_for_gangs(&self.host, self.kernel(), row_items, wanted)?;
        translation.map(|translation| translation.finish().map(Arc::new)).transpose()
    }
}

/// `None` for a kernel that is better without gangs.
type Made = std::result::Result<Option<Arc<Executable>>, CodeError>;

pub(super) struct CpuKernel {
    pub single: Arc<Executable>,
    source: Source,
    lanes: Lanes,
    /// By the local size along x.
    codes: Mutex<HashMap<u32, Arc<Code>>>,
}

impl CpuKernel {
    pub fn new(
        host: &Arc<Host>,
        program: &Arc<Program>,
        index: usize,
        lanes: Lanes,
        cache: &dyn Cache,
    ) -> Result<Self> {
        let source = Source { host: Arc::clone(host), program: Arc::clone(program), index };
        let single = Arc::new(source.for_single_items(cache)?);
        Ok(Self { single, source, lanes, codes: Mutex::default() })
    }

    /// The module's, for messages.
    pub fn files(&self) -> &[String] {
        self.source.program.files()
    }

    /// For groups of this size along x. A failure to make code for gangs is told here.
    pub fn code_for(&self, row_items: u32) -> Result<Arc<Code>> {
        let mut codes = crate::lock(&self.codes);
        let code = codes.entry(row_items).or_insert_with(|| {
            let code = Arc::new(Code {
                single: Arc::clone(&self.single),
                gangs: OnceLock::new(),
                source: self.source.clone(),
                row_items,
                nanoseconds_run: AtomicU64::new(0),
                was_brief: AtomicBool::new(false),
            });
            match self.lanes {
                Lanes::OnceWarm if row_items > 1 => {}
                Lanes::Always => {
                    code.start_on_gangs(Gangs::WherePossible);
                    code.gangs.wait();
                }
                _ => _ = code.gangs.set(Ok(None)),
            }
            code
        });
        match code.gangs.get() {
            Some(Err(error)) => Err(self.source.failed(error)),
            _ => Ok(Arc::clone(code)),
        }
    }
}

/// What runs one kernel's groups of one size along x.
pub(super) struct Code {
    single: Arc<Executable>,
    gangs: OnceLock<Made>,
    source: Source,
    row_items: u32,
    nanoseconds_run: AtomicU64,
    was_brief: AtomicBool,
}

impl Code {
    /// It can change during a launch.
    pub fn best(&self) -> &Arc<Executable> {
        match self.gangs.get() {
            Some(Ok(Some(gangs))) => gangs,
            _ => &self.single,
        }
    }

    /// Takes the time for which a launching thread has run groups.
    pub fn count(self: &Arc<Self>, time: Duration) {
        if self.gangs.get().is_some() {
            return;
        }
        let before = self.nanoseconds_run.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
        let before = Duration::from_nanos(before);
        if before < WARM && before + time >= WARM {
            self.start_on_gangs(Gangs::WhereFaster);
        }
    }

    /// Of the last launch.
    pub fn was_brief(&self) -> bool {
        self.was_brief.load(Ordering::Relaxed)
    }

    pub fn set_brief(&self, is_brief: bool) {
        self.was_brief.store(is_brief, Ordering::Relaxed);
    }

    fn start_on_gangs(self: &Arc<Self>, wanted: Gangs) {
        let code = Arc::clone(self);
        let make = move || {
            let make =
                std::panic::AssertUnwindSafe(|| code.source.for_gangs(code.row_items, wanted));
            let made = std::panic::catch_unwind(make);
            _ = code
                .gangs
                .set(made.unwrap_or_else(|_| Err(CodeError::new("the compiler panicked"))));
        };
        let builder = thread::Builder::new().name("ferry-cpu-lanes".to_owned());
        // Short of threads, the launches go on as they are.
        if builder.stack_size(STACK_BYTES).spawn(make).is_err() {
            _ = self.gangs.set(Ok(None));
        }
    }
}
