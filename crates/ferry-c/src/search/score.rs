//! The scoring function of a search.

use std::ffi::{CString, c_char, c_int};
use std::mem::MaybeUninit;

use ferry::Source;
use ferry::search::Score;

use crate::error::{ferry_error, guard};
use crate::parameters::{Parameters, ferry_parameter_property};
use crate::program::{build_options, ferry_build_options, lines, named_source};
use crate::types::ferry_type;

/// A function in OpenCL C: `T score(ulong index, ...)` for a range, or
/// `T score(const uint *digit, ...)` for digits.
pub struct ferry_score {
    pub score: Score,
    parameters: Parameters,
    warnings: CString,
}

impl From<Score> for ferry_score {
    fn from(score: Score) -> Self {
        let parameters = Parameters::new(score.parameters());
        Self { parameters, warnings: lines(score.warnings()), score }
    }
}

/// Checks source text that defines `score`. `options` may be null.
///
/// Ownership: the caller frees `*score`.
/// Threading: any thread; waits for the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_score_build(
    source: *const c_char,
    options: *const ferry_build_options,
    score: *mut *mut ferry_score,
) -> *mut ferry_error {
    guard(|| {
        let (score, options) = (out!(score)?, optional!(handle, options)?);
        score.give(Score::build_with(
            named_source(&source_text!(source)?, options),
            &build_options(options),
        )?)
    })
}

/// As `ferry_score_build`, from a file.
///
/// Ownership: the caller frees `*score`.
/// Threading: any thread; waits for the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_score_build_file(
    path: *const c_char,
    options: *const ferry_build_options,
    score: *mut *mut ferry_score,
) -> *mut ferry_error {
    guard(|| {
        let (score, options) = (out!(score)?, build_options(optional!(handle, options)?));
        score.give(Score::build_with(Source::from_file(path!(path)?)?, &options)?)
    })
}

/// Tells the compiler's warnings, ready to print. Without any, the text is empty.
///
/// Ownership: `*warnings` lives as long as `score`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_score_warnings(
    score: *const ferry_score,
    warnings: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| out!(warnings)?.set(handle!(score)?.warnings.as_ptr()))
}

/// Tells the type that a score returns. A `bool` counts as `FERRY_UINT8`.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_score_result_type(
    score: *const ferry_score,
    result_type: *mut ferry_type,
) -> *mut ferry_error {
    guard(|| out!(result_type)?.set(handle!(score)?.score.result_type().into()))
}

/// Tells whether a score takes digits, and not an index.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_score_takes_digits(
    score: *const ferry_score,
    takes_digits: *mut c_int,
) -> *mut ferry_error {
    guard(|| out!(takes_digits)?.set(handle!(score)?.score.takes_digits().into()))
}

/// Counts a score's parameters after the point, each of which `ferry_search_args` must bind.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_score_parameter_count(
    score: *const ferry_score,
    count: *mut usize,
) -> *mut ferry_error {
    guard(|| out!(count)?.set(handle!(score)?.parameters.count()))
}

/// Tells a property of a parameter that is text. The first parameter after the point has index 0.
///
/// Ownership: `*text` lives as long as `score`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_score_parameter_text(
    score: *const ferry_score,
    index: usize,
    property: MaybeUninit<ferry_parameter_property>,
    text: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| out!(text)?.set(handle!(score)?.parameters.text(index, choice!(property)?)?))
}

/// As `ferry_score_parameter_text`, for a property that is a number.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_score_parameter_number(
    score: *const ferry_score,
    index: usize,
    property: MaybeUninit<ferry_parameter_property>,
    number: *mut u64,
) -> *mut ferry_error {
    guard(|| out!(number)?.set(handle!(score)?.parameters.number(index, choice!(property)?)?))
}
