//! Ferry's C library: only the conversion of arguments, over the `ferry` crate.
//!
//! `make header` turns these items and their comments into include/ferry.h, whose opening comment
//! (in cbindgen.toml) states what every function here demands of its caller.

#![expect(non_camel_case_types, reason = "the names are those of the header")]

#[macro_use]
mod pointers;
#[macro_use]
mod types;
mod error;
#[macro_use]
mod device;

mod args;
mod array;
mod buffer;
mod event;
mod kernel;
mod launch;
mod linalg;
mod parameters;
mod program;
mod queue;
mod search;
mod settings;

use std::ffi::c_char;
use std::ops::Range;
use std::time::Duration;

use error::{Result, ferry_code, ferry_error, invalid};

// Without this the shared library would need libgcc_s, for the unwinding of a panic.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle,+whole-archive")]
unsafe extern "C" {}

/// Ferry's version, such as `0.1.0`.
///
/// Ownership: the result lives for ever.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub extern "C" fn ferry_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

fn nth<'a, T>(items: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    let (count, plural) = (items.len(), if items.len() == 1 { "" } else { "s" });
    let missing =
        || invalid(format!("`index` is {index}, and the list has {count} {what}{plural}"));
    items.get(index).ok_or_else(missing)
}

fn span(start: usize, count: usize) -> Result<Range<usize>> {
    let too_far =
        || invalid(format!("{count} elements from index {start} on pass the largest size"));
    Ok(start..start.checked_add(count).ok_or_else(too_far)?)
}

/// A time-out. Infinity is the longest.
fn duration(seconds: f64) -> Result<Duration> {
    match seconds {
        0.0.. => Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        _ => Err(invalid(format!("a time-out cannot be {seconds} seconds"))),
    }
}

/// A failed allocation would otherwise end the process.
fn copy_of(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(bytes.len()).map_err(|_| {
        let message = format!("out of memory: the host has no room for {} bytes", bytes.len());
        ferry_error::new(ferry_code::FERRY_ERROR_OUT_OF_MEMORY, &message)
    })?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}
