//! Lets the host's language cancel the work that a blocking call is waiting for, as on Ctrl-C.

use std::cell::Cell;
use std::time::Duration;

/// How often a sleeping wait asks.
const PERIOD: Duration = Duration::from_millis(50);

thread_local!(static SHOULD_STOP: Cell<Option<fn() -> bool>> = const { Cell::new(None) });

/// Runs `call`. While that is waiting for long work it asks `should_stop` now and then, outside the
/// queue's lock, and on a yes it cancels all that the wait is for. The wait ends when that has.
pub fn interruptibly<T>(should_stop: fn() -> bool, call: impl FnOnce() -> T) -> T {
    struct Restore(Option<fn() -> bool>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SHOULD_STOP.set(self.0);
        }
    }
    let _restore = Restore(SHOULD_STOP.replace(Some(should_stop)));
    call()
}

/// For how long this thread may sleep, if it has `left` until its deadline.
pub(crate) fn longest_sleep(left: Option<Duration>) -> Option<Duration> {
    SHOULD_STOP.get().map_or(left, |_| Some(left.map_or(PERIOD, |left| left.min(PERIOD))))
}

pub(crate) fn is_wanted() -> bool {
    SHOULD_STOP.get().is_some_and(|should_stop| should_stop())
}
