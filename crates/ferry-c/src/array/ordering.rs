//! Sorting, searching and binning.

use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use ferry::array::{Order, Side};

use super::ferry_array;
use crate::error::{ferry_error, guard};

/// The direction of a sort. NaNs come last in both, and equal elements keep their order.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
pub enum ferry_order {
    /// The least first.
    FERRY_ASCENDING = 0,
    /// The greatest first.
    FERRY_DESCENDING = 1,
}

/// Where a value goes among the elements that equal it.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
#[expect(dead_code, reason = "only C makes them")]
pub enum ferry_side {
    /// Before them.
    FERRY_LEFT = 0,
    /// After them.
    FERRY_RIGHT = 1,
}

impl From<ferry_order> for Order {
    fn from(order: ferry_order) -> Self {
        match order {
            ferry_order::FERRY_ASCENDING => Self::Ascending,
            ferry_order::FERRY_DESCENDING => Self::Descending,
        }
    }
}

/// Sorts an array in place.
///
/// Ownership: unchanged.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_sort(
    array: *mut ferry_array,
    order: MaybeUninit<ferry_order>,
) -> *mut ferry_error {
    guard(|| Ok(handle!(array)?.0.sort(choice!(order)?.into())?))
}

/// Sorts into a new array.
///
/// Ownership: the caller frees `*result`.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_sorted(
    array: *const ferry_array,
    order: MaybeUninit<ferry_order>,
    result: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| out!(result)?.give(handle!(array)?.0.sorted(choice!(order)?.into())?))
}

/// Gives the index of each element of the sorted array, as `FERRY_INT64`.
///
/// Ownership: the caller frees `*indices`.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_argsort(
    array: *const ferry_array,
    order: MaybeUninit<ferry_order>,
    indices: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| out!(indices)?.give(handle!(array)?.0.argsort(choice!(order)?.into())?))
}

/// Sorts `keys` in place, and moves each of `values` along with its key.
///
/// Ownership: unchanged.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_sort_by_key(
    keys: *mut ferry_array,
    values: *mut ferry_array,
    order: MaybeUninit<ferry_order>,
) -> *mut ferry_error {
    guard(|| Ok(handle!(keys)?.0.sort_by_key(&handle!(values)?.0, choice!(order)?.into())?))
}

/// Gives the index at which each of `values` would go into an ascending array, as `FERRY_INT64`.
///
/// Ownership: the caller frees `*indices`.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_searchsorted(
    sorted: *const ferry_array,
    values: *const ferry_array,
    side: MaybeUninit<ferry_side>,
    indices: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| {
        let indices = out!(indices)?;
        let side = match choice!(side)? {
            ferry_side::FERRY_LEFT => Side::Left,
            ferry_side::FERRY_RIGHT => Side::Right,
        };
        indices.give(handle!(sorted)?.0.searchsorted(&handle!(values)?.0, side)?)
    })
}

/// Counts the elements in each of `bins` equal bins from `low` to `high`, as `FERRY_INT64`. Only
/// the last bin includes its upper edge.
///
/// Ownership: the caller frees `*counts`.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_histogram(
    array: *const ferry_array,
    bins: usize,
    low: f64,
    high: f64,
    counts: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| out!(counts)?.give(handle!(array)?.0.histogram(bins, Some((low, high)))?.0))
}

/// As `ferry_array_histogram`, between `count` edges that do not fall.
///
/// Ownership: the caller frees `*counts`.
/// Threading: any thread; queues the work, after compiling it on first use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_array_histogram_with_edges(
    array: *const ferry_array,
    count: usize,
    edges: *const f64,
    counts: *mut *mut ferry_array,
) -> *mut ferry_error {
    guard(|| out!(counts)?.give(handle!(array)?.0.histogram_with_edges(slice!(edges, count)?)?))
}
