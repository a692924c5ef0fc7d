//! Keeps the launches of one kernel from overlapping on PoCL.
//!
//! PoCL 3.1 loads a kernel again for each grid that is wider than all before it, but counts every
//! launch off against the latest copy. It aborts if narrower launches were still running.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use opencl3::error_codes::ClError;
use opencl3::event::{Event, retain_event};
use opencl3::types::cl_event;

use crate::{Result, lock};

/// A kernel's latest launch.
#[derive(Default)]
pub struct Succession(Mutex<Option<Event>>);

/// By the kernels' names, since PoCL takes two programs with the same text for one.
#[derive(Default)]
pub struct Successions(Mutex<HashMap<String, Weak<Succession>>>);

impl Successions {
    pub fn of(&self, name: &str) -> Arc<Succession> {
        let mut all = lock(&self.0);
        all.retain(|_, succession| succession.strong_count() > 0);
        all.get(name).and_then(Weak::upgrade).unwrap_or_else(|| {
            let succession = Arc::default();
            all.insert(name.to_owned(), Arc::downgrade(&succession));
            succession
        })
    }
}

impl Succession {
    /// `enqueue` is given the events that its launch must wait for, and gives the launch's own.
    pub fn add(
        &self,
        enqueue: impl FnOnce(&[cl_event]) -> Result<Option<Event>>,
    ) -> Result<Option<Event>> {
        let mut latest = lock(&self.0);
        let event = enqueue(latest.as_ref().map(Event::get).as_slice())?;
        if let Some(event) = &event {
            // SAFETY: the event is live, and the second owner releases what is retained here.
            unsafe { retain_event(event.get()) }.map_err(ClError)?;
            *latest = Some(Event::new(event.get()));
        }
        Ok(event)
    }
}
