//! Searches.

mod outcome;
mod score;
mod split;

use std::ffi::c_char;
use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use ferry::Device;
use ferry::search::{Goal, Running, Search, Space};

use self::outcome::ferry_outcome;
use self::score::ferry_score;
use crate::args::{ferry_args, with_named};
use crate::device::or_default;
use crate::duration;
use crate::error::{Result, ferry_error, guard};
use crate::queue::ferry_queue_options;
use crate::settings::Settings;

/// A problem, and where and how to work on it.
pub struct ferry_search(Settings<Search>);

/// A search at work. Freeing it cancels it, and waits for its checkpoint.
pub struct ferry_running(Running);

/// What a search looks for. Ties go to the lowest index, and a NaN never wins.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
#[expect(dead_code, reason = "only C makes them")]
pub enum ferry_goal {
    /// The greatest score.
    FERRY_GOAL_MAX = 0,
    /// The least score.
    FERRY_GOAL_MIN = 1,
    /// The exact sum of the scores.
    FERRY_GOAL_SUM = 2,
    /// How many scores are not zero.
    FERRY_GOAL_COUNT = 3,
    /// The lowest index whose score is not zero. The search stops there.
    FERRY_GOAL_FIRST = 4,
}

impl ferry_search {
    fn new(score: &ferry_score, space: Space, goal: ferry_goal) -> Result<Self> {
        let goal = match goal {
            ferry_goal::FERRY_GOAL_MAX => Goal::Max,
            ferry_goal::FERRY_GOAL_MIN => Goal::Min,
            ferry_goal::FERRY_GOAL_SUM => Goal::Sum,
            ferry_goal::FERRY_GOAL_COUNT => Goal::Count,
            ferry_goal::FERRY_GOAL_FIRST => Goal::First,
        };
        Ok(Self(Settings::new(Search::new(&score.score, space, goal))))
    }
}

fn listed_or_default(list: Option<&str>) -> Result<Vec<Device>> {
    match list {
        Some(list) => Ok(ferry::search::devices(list)?),
        None => Ok(vec![or_default(None)?.device.clone()]),
    }
}

/// Makes a search of `count` indices from `start` on.
///
/// Ownership: the caller frees `*search`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_range(
    score: *const ferry_score,
    start: u64,
    count: u64,
    goal: MaybeUninit<ferry_goal>,
    search: *mut *mut ferry_search,
) -> *mut ferry_error {
    guard(|| {
        let (search, start) = (out!(search)?, u128::from(start));
        let space = Space::between(start, start + u128::from(count))?;
        search.give(ferry_search::new(handle!(score)?, space, choice!(goal)?)?)
    })
}

/// Makes a search of every setting of `count` digits, each below its radix. Digit 0 changes
/// fastest.
///
/// Ownership: the caller frees `*search`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_digits(
    score: *const ferry_score,
    count: usize,
    radices: *const u64,
    goal: MaybeUninit<ferry_goal>,
    search: *mut *mut ferry_search,
) -> *mut ferry_error {
    guard(|| {
        let (search, space) = (out!(search)?, Space::digits(slice!(radices, count)?)?);
        search.give(ferry_search::new(handle!(score)?, space, choice!(goal)?)?)
    })
}

/// Binds further parameters of `score` to copies of the values in `args`.
///
/// Ownership: unchanged.
/// Threading: any thread; waits for the elements of arrays and buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_args(
    search: *mut ferry_search,
    args: *const ferry_args,
) -> *mut ferry_error {
    guard(|| {
        let args = handle!(args)?;
        handle!(search)?.0.change(|search| with_named(Some(args), |named| named.bind(search)))
    })
}

/// Asks for the `count` best points, or the first `count`, and not just one.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_best(
    search: *mut ferry_search,
    count: usize,
) -> *mut ferry_error {
    guard(|| handle!(search)?.0.change(|search| Ok(search.best(count))))
}

/// Uses a list of devices such as `cuda:0,cpu` or `all`. A null list is the default device.
///
/// Ownership: unchanged.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_devices(
    search: *mut ferry_search,
    list: *const c_char,
) -> *mut ferry_error {
    guard(|| {
        handle!(search)?
            .0
            .change(|search| Ok(search.devices(&listed_or_default(optional!(text, list)?)?)))
    })
}

/// Sets the priority and the share that it has on each device.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_queue_options(
    search: *mut ferry_search,
    options: *const ferry_queue_options,
) -> *mut ferry_error {
    guard(|| {
        let options =
            optional!(handle, options)?.map(|options| options.0.get()).unwrap_or_default();
        handle!(search)?.0.change(|search| Ok(search.queue_options(&options)))
    })
}

/// Keeps its state in a file, and resumes from that if it exists.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_checkpoint(
    search: *mut ferry_search,
    path: *const c_char,
) -> *mut ferry_error {
    guard(|| handle!(search)?.0.change(|search| Ok(search.checkpoint(path!(path)?))))
}

/// Runs a search to its end.
///
/// Ownership: the caller frees `*outcome`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_run(
    search: *const ferry_search,
    outcome: *mut *mut ferry_outcome,
) -> *mut ferry_error {
    guard(|| out!(outcome)?.give(handle!(search)?.0.get().run()?))
}

/// Starts a search on other threads.
///
/// Ownership: the caller frees `*running`.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_search_start(
    search: *const ferry_search,
    running: *mut *mut ferry_running,
) -> *mut ferry_error {
    guard(|| out!(running)?.give(ferry_running(handle!(search)?.0.get().start()?)))
}

/// Tells the fraction that is done, the points a second, and the seconds left, which are infinite
/// until there is a rate.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_running_progress(
    running: *const ferry_running,
    fraction: *mut f64,
    rate: *mut f64,
    seconds_left: *mut f64,
) -> *mut ferry_error {
    guard(|| {
        let (fraction, rate, seconds_left) = (out!(fraction)?, out!(rate)?, out!(seconds_left)?);
        let progress = handle!(running)?.0.progress();
        fraction.set(progress.fraction())?;
        rate.set(progress.rate)?;
        seconds_left.set(progress.time_left.map_or(f64::INFINITY, |left| left.as_secs_f64()))
    })
}

/// Gives the value, the best point and the number of points so far. Its other numbers are 0.
///
/// Ownership: the caller frees `*outcome`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_running_so_far(
    running: *const ferry_running,
    outcome: *mut *mut ferry_outcome,
) -> *mut ferry_error {
    guard(|| out!(outcome)?.give(handle!(running)?.0.progress()))
}

/// Stops a search soon. It writes its checkpoint, and fails with `FERRY_ERROR_CANCELLED`.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_running_cancel(running: *const ferry_running) -> *mut ferry_error {
    guard(|| handle!(running).map(|running| running.0.cancel()))
}

/// Waits for the end of a search.
///
/// Ownership: the caller frees `*outcome`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_running_wait(
    running: *const ferry_running,
    outcome: *mut *mut ferry_outcome,
) -> *mut ferry_error {
    guard(|| out!(outcome)?.give(handle!(running)?.0.wait()?))
}

/// As `ferry_running_wait`, for at most `seconds`. If `*outcome` is null, the search goes on.
///
/// Ownership: the caller frees `*outcome`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_running_wait_timeout(
    running: *const ferry_running,
    seconds: f64,
    outcome: *mut *mut ferry_outcome,
) -> *mut ferry_error {
    guard(|| {
        let outcome = out!(outcome)?;
        handle!(running)?
            .0
            .wait_timeout(duration(seconds)?)?
            .map_or(Ok(()), |found| outcome.give(found))
    })
}
