//! Starts OpenCL's loader, and undoes its damage to the environment.

use opencl3::Result;
use opencl3::platform::{Platform, get_platforms};

/// Khronos's loader splits its list of drivers in place. A process started afterwards would find
/// only the first of them, and so give its ids to other devices.
pub fn platforms() -> Result<Vec<Platform>> {
    #[cfg(unix)]
    return keeping_variable(c"OCL_ICD_FILENAMES", get_platforms);
    #[cfg(not(unix))]
    get_platforms()
}

/// Mends the text in place too, since setting a variable could free what another thread is reading.
#[cfg(unix)]
fn keeping_variable<T>(name: &std::ffi::CStr, run: impl FnOnce() -> T) -> T {
    // SAFETY: whoever changes the environment must see to it that no other thread is using it.
    let find = || unsafe { libc::getenv(name.as_ptr()) };
    let text = find();
    // SAFETY: a variable's text ends in a zero.
    let before = (!text.is_null()).then(|| unsafe { std::ffi::CStr::from_ptr(text) }.to_owned());
    let outcome = run();
    if let Some(before) = before.filter(|_| find() == text) {
        for (index, &byte) in before.as_bytes().iter().enumerate() {
            // SAFETY: the variable still has the same memory, which is writable if it has changed.
            unsafe {
                let place = text.add(index).cast::<u8>();
                if place.read() != byte {
                    place.write(byte);
                }
            }
        }
    }
    outcome
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_variable_that_is_split_in_place_is_whole_again() {
        // Cargo gives this one to every test, and nothing else here reads it.
        let (name, whole) = (c"CARGO_PKG_DESCRIPTION", env!("CARGO_PKG_DESCRIPTION"));
        let value = || std::env::var(name.to_str().unwrap()).unwrap();
        let seen = keeping_variable(name, || {
            for index in [4, 9] {
                // SAFETY: the text is longer, and the environment that a process is given is writable.
                unsafe { libc::getenv(name.as_ptr()).add(index).write(0) };
            }
            value()
        });
        assert_eq!((&*seen, &*value()), (&whole[..4], whole));
        assert_eq!(keeping_variable(c"FERRY_NO_SUCH_VARIABLE", || 7), 7);
    }
}
