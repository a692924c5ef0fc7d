//! The thread that submits batches for which nobody waits.
//!
//! One submission costs as much as many launches, so a command lingers for company.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::lock;

const LINGER: Duration = Duration::from_micros(50);
/// The thread only naps for this long after the last batch, since waking it is a system call that
/// the next batch's caller would pay for.
const WATCH: Duration = Duration::from_millis(1);

type Submission = Box<dyn FnOnce() + Send>;

/// Dropping it runs what is left.
pub(super) struct Submitter {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    woken: Condvar,
}

#[derive(Default)]
struct State {
    /// Oldest first, each with the time at which it was given.
    lingering: Vec<(Instant, Submission)>,
    is_asleep: bool,
    is_closed: bool,
}

impl Submitter {
    pub fn new() -> Result<Self> {
        let shared = Arc::new(Shared::default());
        let for_thread = Arc::clone(&shared);
        let thread = std::thread::Builder::new()
            .name("ferry-submit".to_owned())
            .spawn(move || for_thread.serve())
            .map_err(|error| Error::Driver(format!("could not start a thread: {error}")))?;
        Ok(Self { shared, thread: Some(thread) })
    }

    pub fn soon(&self, submit: impl FnOnce() + Send + 'static) {
        self.shared.change(|state| state.lingering.push((Instant::now(), Box::new(submit))));
    }
}

impl Drop for Submitter {
    fn drop(&mut self) {
        self.shared.change(|state| state.is_closed = true);
        // A panic in the thread has been reported already.
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        let was_asleep = std::mem::take(&mut state.is_asleep);
        drop(state);
        if was_asleep {
            self.woken.notify_one();
        }
    }

    fn serve(&self) {
        let mut last_batch = Instant::now();
        loop {
            std::thread::sleep(LINGER);
            let (mut state, now) = (lock(&self.state), Instant::now());
            match state.lingering.last() {
                Some(&(given, _)) => last_batch = given,
                None if state.is_closed => return,
                None => state.is_asleep = now - last_batch > WATCH,
            }
            let due = state.lingering.partition_point(|&(given, _)| now - given >= LINGER);
            let due: Vec<_> = state.lingering.drain(..due).collect();
            let woken = self.woken.wait_while(state, |state| state.is_asleep);
            drop(woken.unwrap_or_else(PoisonError::into_inner));
            due.into_iter().for_each(|(_, submit)| submit());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn submissions_run_in_order_whether_the_thread_was_asleep_or_is_ending() {
        let (submitter, (report, reports)) = (Submitter::new().unwrap(), mpsc::channel());
        let give = |number: u32| {
            let report = report.clone();
            submitter.soon(move || report.send(number).unwrap());
        };
        while !lock(&submitter.shared.state).is_asleep {
            std::thread::sleep(WATCH);
        }
        give(0);
        assert_eq!(reports.recv(), Ok(0));
        (1..4).for_each(give);
        drop(submitter);
        assert_eq!(reports.try_iter().collect::<Vec<_>>(), [1, 2, 3]);
    }
}
