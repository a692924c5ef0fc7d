//! What a search or a split gives.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::time::Duration;

use bytemuck::CheckedBitPattern;
use ferry::Scalar;
use ferry::search::{Outcome, Point, Progress, Share};

use crate::error::{ferry_error, guard, invalid};
use crate::nth;
use crate::types::ferry_type;

/// The answer of a search, and what each device did.
#[derive(Default)]
pub struct ferry_outcome {
    value: Option<Scalar>,
    best: Vec<Point>,
    points: u128,
    resumed: u128,
    elapsed: Duration,
    workers: Vec<Worker>,
}

struct Worker {
    id: CString,
    points: u64,
    failure: CString,
}

/// What `ferry_outcome_number` tells.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
#[expect(dead_code, reason = "only C makes them")]
pub enum ferry_outcome_property {
    /// 0 if no point was found, and otherwise 1.
    FERRY_OUTCOME_HAS_VALUE = 0,
    /// The best score, the sum or the count. Without one, asking is an error.
    FERRY_OUTCOME_VALUE = 1,
    /// How many best points there are. A sum or a count has none.
    FERRY_OUTCOME_FOUND = 2,
    /// How many points were covered.
    FERRY_OUTCOME_POINTS = 3,
    /// How many of those the checkpoint already held.
    FERRY_OUTCOME_RESUMED = 4,
    /// The seconds that it took.
    FERRY_OUTCOME_SECONDS = 5,
    /// How many devices took part.
    FERRY_OUTCOME_DEVICES = 6,
    /// How many digits each point that was found has, which is 0 for a range.
    FERRY_OUTCOME_DIGIT_COUNT = 7,
}
use ferry_outcome_property::*;

impl<E: Into<ferry_error>> From<Share<E>> for Worker {
    fn from(share: Share<E>) -> Self {
        Self {
            id: crate::error::c_string(&share.device),
            points: share.points.try_into().unwrap_or(u64::MAX),
            failure: share
                .failure
                .map(|error| error.into().message().to_owned())
                .unwrap_or_default(),
        }
    }
}

impl From<Outcome> for ferry_outcome {
    fn from(Outcome { value, best, points, resumed, elapsed, shares, .. }: Outcome) -> Self {
        let workers = shares.into_iter().map(Worker::from).collect();
        Self { value, best, points, resumed, elapsed, workers }
    }
}

impl From<Progress> for ferry_outcome {
    fn from(Progress { value, best, done, .. }: Progress) -> Self {
        Self { value, best: best.into_iter().collect(), points: done, ..Self::default() }
    }
}

impl ferry_outcome {
    pub fn of_split(shares: Vec<Share<ferry_error>>, elapsed: Duration) -> Self {
        let points = shares.iter().map(|share| share.points).sum();
        let workers = shares.into_iter().map(Worker::from).collect();
        Self { points, elapsed, workers, ..Self::default() }
    }
}

/// A space can have 2^64 points, which only a float holds.
fn count(points: u128) -> Scalar {
    u64::try_from(points).map_or((points as f64).into(), Scalar::from)
}

/// Tells a property, converted to the type of `*value`.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_outcome_number(
    outcome: *const ferry_outcome,
    property: MaybeUninit<ferry_outcome_property>,
    value_type: MaybeUninit<ferry_type>,
    value: *mut c_void,
) -> *mut ferry_error {
    guard(|| {
        let (store, outcome) = (number_out!(value_type, value)?, handle!(outcome)?);
        store(match choice!(property)? {
            FERRY_OUTCOME_HAS_VALUE => count(outcome.value.is_some().into()),
            FERRY_OUTCOME_VALUE => outcome.value.ok_or_else(|| invalid("no point was found"))?,
            FERRY_OUTCOME_FOUND => count(outcome.best.len() as u128),
            FERRY_OUTCOME_POINTS => count(outcome.points),
            FERRY_OUTCOME_RESUMED => count(outcome.resumed),
            FERRY_OUTCOME_SECONDS => outcome.elapsed.as_secs_f64().into(),
            FERRY_OUTCOME_DEVICES => count(outcome.workers.len() as u128),
            FERRY_OUTCOME_DIGIT_COUNT => {
                count(outcome.best.first().map_or(0, |best| best.digits.len() as u128))
            }
        })
    })
}

/// Tells the place in the space, and the score, of a point that was found. The best has index 0.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_outcome_point(
    outcome: *const ferry_outcome,
    index: usize,
    place: *mut u64,
    score_type: MaybeUninit<ferry_type>,
    score: *mut c_void,
) -> *mut ferry_error {
    guard(|| {
        let (place, store) = (out!(place)?, number_out!(score_type, score)?);
        let point = nth(&handle!(outcome)?.best, index, "point")?;
        store(point.value).and_then(|()| place.set(point.index))
    })
}

/// Tells the digits of a point that was found. `count` must be their number.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_outcome_digits(
    outcome: *const ferry_outcome,
    index: usize,
    count: usize,
    digits: *mut u32,
) -> *mut ferry_error {
    guard(|| {
        let own = &nth(&handle!(outcome)?.best, index, "point")?.digits;
        if count != own.len() {
            return Err(invalid(format!(
                "a point has {} digits, and `count` is {count}",
                own.len()
            )));
        }
        convert!(to_slice_mut, digits, digits, count).map(|digits| digits.copy_from_slice(own))
    })
}

/// Tells a device's id, how many points it finished, and why it dropped out. If it did not, that
/// text is empty.
///
/// Ownership: `*id` lives as long as `outcome`; `*failure` lives as long as `outcome`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_outcome_device(
    outcome: *const ferry_outcome,
    index: usize,
    id: *mut *const c_char,
    points: *mut u64,
    failure: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| {
        let (id, points, failure) = (out!(id)?, out!(points)?, out!(failure)?);
        let worker = nth(&handle!(outcome)?.workers, index, "device")?;
        id.set(worker.id.as_ptr())?;
        points.set(worker.points)?;
        failure.set(worker.failure.as_ptr())
    })
}
