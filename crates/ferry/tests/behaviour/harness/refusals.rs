//! Assertions on errors.

use std::fmt::Debug;

use ferry::{ErrorKind, Result};

#[track_caller]
pub fn assert_refused(result: Result<impl Debug>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}

#[track_caller]
pub fn assert_refused_as(result: Result<impl Debug>, kind: ErrorKind, words: &str) {
    assert_eq!(result.as_ref().unwrap_err().kind(), kind, "{result:?}");
    assert_refused(result, words);
}
