//! Scores every point of a huge space, on any set of devices, and keeps only the answer.
//!
//! ```
//! use ferry::search::{Goal, Score, Search, Space};
//!
//! let score = Score::build("int score(const uint *digit, int goal) {
//!     return abs(goal - (int)(digit[0] * digit[1] * digit[2]));
//! }")?;
//! let outcome = Search::new(&score, Space::uniform(100, 3)?, Goal::Min).arg("goal", 1001)?.run()?;
//! assert_eq!(outcome.best[0].digits, [91, 11, 1]);
//! # Ok::<(), ferry::Error>(())
//! ```

#[cfg(any(feature = "mpi", test))]
mod cards;
mod checkpoint;
mod crew;
mod cursor;
mod devices;
mod failure;
mod goal;
mod harness;
mod ledger;
#[cfg(feature = "mpi")]
mod mpi;
mod office;
mod problem;
mod running;
mod scanner;
mod score;
mod space;
mod split;
mod tally;
mod walk;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use ferry_runtime::lock;
use ferry_runtime::support::{self, invalid, no_thread};

use self::crew::Crew;
pub use self::devices::devices;
pub use self::goal::Goal;
use self::goal::Rule;
#[cfg(feature = "mpi")]
pub use self::mpi::World;
use self::office::Office;
use self::problem::Problem;
pub use self::running::{Outcome, Point, Progress, Running};
pub use self::score::Score;
pub use self::space::Space;
pub use self::split::{Chunk, Share, Splitter};
use crate::{Arg, Device, Element, Parameter, ParameterKind, QueueOptions, Result};

const MOST_KEPT: usize = 1 << 16;

/// A problem, and where and how to work on it.
#[derive(Clone)]
pub struct Search {
    score: Score,
    space: Space,
    goal: Goal,
    keep: usize,
    arguments: Vec<Option<Arc<Vec<u8>>>>,
    devices: Option<Vec<Device>>,
    queue_options: QueueOptions,
    checkpoint: Option<PathBuf>,
}

impl Search {
    /// Each of [`Score::parameters`] must be bound before it starts.
    pub fn new(score: &Score, space: Space, goal: Goal) -> Self {
        Self {
            score: score.clone(),
            space,
            goal,
            keep: 1,
            arguments: vec![None; score.parameters().len()],
            devices: None,
            queue_options: QueueOptions::new(),
            checkpoint: None,
        }
    }

    /// Binds a parameter that takes a number, a vector or a struct, converted as for a launch.
    pub fn arg<'a>(self, name: &str, value: impl Into<Arg<'a>>) -> Result<Self> {
        let bytes = support::value_bytes(&value.into(), self.parameter(name)?.1)?;
        self.bytes(name, bytes)
    }

    /// Binds a pointer parameter to a copy of `elements`, which must have its type.
    pub fn buffer<T: Element>(self, name: &str, elements: &[T]) -> Result<Self> {
        let bytes = support::buffer_bytes(elements, self.parameter(name)?.1)?;
        self.bytes(name, bytes.to_vec())
    }

    /// Binds a parameter of either kind to its bytes, of which only the number is checked.
    pub fn bytes(mut self, name: &str, bytes: Vec<u8>) -> Result<Self> {
        let (place, parameter) = self.parameter(name)?;
        let (each, all) = (parameter.data_type().bytes(), bytes.len());
        let fault = match parameter.kind() {
            ParameterKind::Value if all != each => format!("takes {each} bytes, and got {all}"),
            _ if all % each != 0 => {
                format!("has elements of {each} bytes, and got {all} bytes in all")
            }
            _ => {
                self.arguments[place] = Some(Arc::new(bytes));
                return Ok(self);
            }
        };
        Err(invalid(format!("parameter `{parameter}` {fault}")))
    }

    fn parameter(&self, name: &str) -> Result<(usize, &Parameter)> {
        let parameters = self.score.parameters();
        parameters.iter().enumerate().find(|(_, parameter)| parameter.name() == name).ok_or_else(
            || {
                let known: Vec<_> = parameters.iter().map(|known| format!("`{known}`")).collect();
                let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                invalid(format!(
                    "`score` has no parameter `{name}` to bind; after the point it has {known}"
                ))
            },
        )
    }

    /// Finds the `count` best points, or the first `count`, and not just one. At most 65,536.
    #[must_use]
    pub fn best(self, count: usize) -> Self {
        Self { keep: count, ..self }
    }

    /// Uses these devices together, and not just [`Device::preferred`]. See also [`devices`].
    #[must_use]
    pub fn devices(self, devices: &[Device]) -> Self {
        Self { devices: Some(devices.to_vec()), ..self }
    }

    /// The priority and the share that it has on each device.
    #[must_use]
    pub fn queue_options(self, options: &QueueOptions) -> Self {
        Self { queue_options: options.clone(), ..self }
    }

    /// Keeps its state in this file, and resumes from it if it exists. A file of another problem,
    /// or a damaged one, is an error of kind `Io`, and is left as it is.
    #[must_use]
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Starts it, and waits for its answer.
    pub fn run(&self) -> Result<Outcome> {
        self.start()?.wait()
    }

    /// Checks the problem and the checkpoint, and starts it on other threads.
    pub fn start(&self) -> Result<Running> {
        let problem = self.problem()?;
        let devices = self.own_devices()?;
        let members = devices.iter().map(|device| crew::member(device, &problem)).collect();
        let office = Arc::new(Office::open(&problem, self.checkpoint.as_deref(), members)?);
        let options = self.queue_options.clone();
        Running::start(problem.clone(), office.clone(), move || {
            let needed = devices.into_iter().enumerate().filter(|_| !office.is_over());
            let _crew = Crew::start(needed.collect(), &problem, &options, &office);
            office.keep()
        })
    }

    fn own_devices(&self) -> Result<Vec<Device>> {
        self.devices.clone().map_or_else(|| Ok(vec![Device::preferred()?]), Ok)
    }

    fn problem(&self) -> Result<Arc<Problem>> {
        support::require_original_process()?;
        let Self { score, space, goal, keep, .. } = self.clone();
        score.require_fit(&space)?;
        if !(1..=MOST_KEPT).contains(&keep) {
            return Err(invalid(format!(
                "a search keeps from 1 to {MOST_KEPT} points, and not {keep}"
            )));
        }
        if keep > 1 && !goal.finds_points() {
            return Err(invalid(format!("the goal `{goal}` has no best points to keep")));
        }
        if self.devices.as_ref().is_some_and(Vec::is_empty) {
            return Err(invalid("there must be at least one device"));
        }
        let bound = |(bytes, parameter): (&Option<_>, &Parameter)| {
            let unbound = || invalid(format!("no value is given for `{parameter}` of `score`"));
            bytes.clone().ok_or_else(unbound)
        };
        let arguments =
            self.arguments.iter().zip(score.parameters()).map(bound).collect::<Result<_>>()?;
        let rule = Rule { goal, ty: score.result_type(), keep };
        Ok(Arc::new(Problem { score, space, rule, arguments }))
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut search = f.debug_struct("Search");
        search.field("space", &self.space).field("goal", &self.goal).finish_non_exhaustive()
    }
}
