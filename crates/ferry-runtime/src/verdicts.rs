//! Finds out how a queue's commands went, once they have finished.
//!
//! Checked launches share pages of fault records, so that many cost one read. A page is closed
//! whenever the queue marks its progress, so it is never read while a launch can still write it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use ferry_hal::{Device, Handle, Stream};
use ferry_ir::passes::bounds::RECORD_WORDS;
use smallvec::SmallVec;

use crate::element::as_bytes_mut;
use crate::error::{Error, Result};
use crate::fault::Explainer;
use crate::status::{Failure, Status};
use crate::work::RecordPlace;

const RECORDS_PER_PAGE: usize = 256;
const PAGE_BYTES: u64 = (RECORDS_PER_PAGE * RECORD_WORDS * 4) as u64;
/// `finish` reports one failure, so a few are plenty.
const REMEMBERED_FAILURES: usize = 64;

type Record = [u32; RECORD_WORDS];

#[derive(Default)]
pub(crate) struct Verdicts {
    open_page: Option<Arc<Page>>,
    /// All zeros.
    spare_pages: Vec<Handle>,
    awaited: VecDeque<Awaited>,
    unreported: Vec<Arc<Failure>>,
}

struct Page {
    memory: Handle,
    /// How many of its records are in use. It changes only under the queue's lock.
    taken: AtomicUsize,
    records: OnceLock<Result<Vec<Record>>>,
}

/// One launch's record.
pub(crate) struct Slot {
    page: Arc<Page>,
    index: usize,
    /// The page is being zeroed on the stream that it was taken for.
    pub is_on_new_page: bool,
}

/// A command that has been issued, and may yet turn out to have failed.
pub(crate) struct Awaited {
    pub number: u64,
    pub status: Arc<Status>,
    pub inputs: SmallVec<[Arc<Status>; 2]>,
    pub record: Option<(Slot, Explainer)>,
    /// Its failure, unless the record tells of a bad access, which will have been the cause.
    pub symptom: Option<Error>,
    /// It fails if any earlier command has, and the user has not heard.
    pub is_summary: bool,
}

impl Page {
    fn is_clean(&self) -> bool {
        matches!(self.records.get(), Some(Ok(all)) if all.iter().all(|record| record[0] == 0))
    }
}

impl Slot {
    pub fn place(&self) -> RecordPlace<'_> {
        let word = (self.index * RECORD_WORDS) as u32;
        RecordPlace { memory: &self.page.memory, bytes: PAGE_BYTES, word }
    }
}

impl Verdicts {
    pub fn take_slot(&mut self, hal: &dyn Device, stream: &dyn Stream) -> Result<Slot> {
        let mut is_on_new_page = false;
        let has_room = |page: &Arc<Page>| page.taken.load(Ordering::Relaxed) < RECORDS_PER_PAGE;
        let page = match self.open_page.take().filter(has_room) {
            Some(page) => page,
            None => {
                is_on_new_page = self.spare_pages.is_empty();
                let memory = self.spare_pages.pop().map_or_else(|| new_page(hal, stream), Ok)?;
                Arc::new(Page { memory, taken: AtomicUsize::new(0), records: OnceLock::new() })
            }
        };
        let index = page.taken.load(Ordering::Relaxed);
        page.taken.store(index + 1, Ordering::Relaxed);
        self.open_page = Some(page.clone());
        Ok(Slot { page, index, is_on_new_page })
    }

    pub fn close_page(&mut self) {
        self.open_page = None;
    }

    pub fn awaited_count(&self) -> usize {
        self.awaited.len()
    }

    pub fn await_verdict(&mut self, command: Awaited) {
        let looks_back = command.is_summary || !command.inputs.is_empty();
        if command.record.is_some() || (looks_back && !self.awaited.is_empty()) {
            self.awaited.push_back(command);
        } else {
            self.settle(&command);
        }
    }

    /// Gives their verdicts to the commands up to `number`, which have finished.
    pub fn settle_up_to(&mut self, number: u64, hal: &dyn Device) {
        while let Some(mut command) = self.awaited.pop_front_if(|c| c.number <= number) {
            // A bad input is the cause of whatever came of it.
            command.inputs.iter().for_each(|input| command.status.inherit(input));
            if let Some((Slot { page, index, .. }, explainer)) = command.record.take() {
                match page.records.get_or_init(|| read_page(hal, &page)) {
                    Ok(records) if records[index][0] == 0 => {}
                    Ok(records) => command.status.fail(explainer.explain(&records[index])),
                    Err(error) => command.status.fail(error.clone()),
                }
                self.spare_pages
                    .extend(Arc::into_inner(page).filter(Page::is_clean).map(|p| p.memory));
            }
            self.settle(&command);
        }
    }

    fn settle(&mut self, command: &Awaited) {
        command.inputs.iter().for_each(|input| command.status.inherit(input));
        command.symptom.iter().for_each(|error| command.status.fail(error.clone()));
        if command.is_summary {
            let first = self.unreported.iter().find(|failure| !failure.is_reported());
            first.into_iter().for_each(|failure| command.status.share(failure));
        }
        if let Some(failure) = command.status.failure() {
            self.unreported.retain(|other| !other.is_reported() && !Arc::ptr_eq(other, failure));
            if self.unreported.len() < REMEMBERED_FAILURES {
                self.unreported.push(failure.clone());
            }
        }
    }

    /// The first failure since the last call that the user has not heard of.
    pub fn report(&mut self) -> Result<()> {
        let first = self.unreported.drain(..).find(|failure| !failure.is_reported());
        first.map_or(Ok(()), |failure| Err(failure.report()))
    }
}

fn new_page(hal: &dyn Device, stream: &dyn Stream) -> Result<Handle> {
    let memory = hal.allocate_mailbox(PAGE_BYTES).map_err(Error::from_hal)?;
    // SAFETY: the memory is new, and only this stream will use it.
    unsafe { stream.zero(&memory, 0..PAGE_BYTES) }.map_err(Error::from_hal)?;
    Ok(memory)
}

fn read_page(hal: &dyn Device, page: &Page) -> Result<Vec<Record>> {
    let mut records = vec![[0; RECORD_WORDS]; page.taken.load(Ordering::Relaxed)];
    // SAFETY: the page is closed, and its launches have finished.
    unsafe { hal.read(&page.memory, 0, as_bytes_mut(&mut records)) }.map_err(Error::from_hal)?;
    Ok(records)
}
