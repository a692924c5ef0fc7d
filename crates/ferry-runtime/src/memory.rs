//! Device memory, with the record of who is using it.

use std::borrow::Cow;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use ferry_hal::{Blank, Device};
use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::event::Event;
use crate::lock;
use crate::sharing::Sharers;
use crate::timeline::Timeline;

/// One allocation. It outlives any one buffer, and takes its unfinished uses into the pool.
pub(crate) struct Block {
    pub memory: ferry_hal::Handle,
    pub capacity: u64,
    /// It is another library's, and never enters the pool.
    pub is_foreign: bool,
    pub sharers: Sharers,
    version: AtomicU64,
    uses: Mutex<Uses>,
}

#[derive(Default)]
struct Uses {
    write: Option<Event>,
    /// That write was for an earlier buffer, so its failure is not the present one's.
    is_discarded: bool,
    /// Since that write: the latest of each queue.
    reads: Vec<Event>,
}

/// How a command uses a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// It may read, and may leave parts as they are.
    Update,
    /// Nothing of the old contents matters.
    Overwrite,
}

pub(crate) type Claim<'a> = (&'a Arc<Block>, Access);

/// An earlier command that must finish first.
pub(crate) struct Dependency {
    pub event: Event,
    /// Its results are used, so its failure is passed on.
    pub is_input: bool,
}

pub(crate) type Dependencies = SmallVec<[Dependency; 3]>;

impl Block {
    pub fn new(memory: ferry_hal::Handle, capacity: u64) -> Self {
        static BLOCKS: AtomicU64 = AtomicU64::new(0);
        let version = AtomicU64::new(BLOCKS.fetch_add(1 << 32, Ordering::Relaxed));
        let sharers = Sharers::default();
        Self { memory, capacity, is_foreign: false, sharers, version, uses: Mutex::default() }
    }

    /// Differs from other blocks', and changes with each command that may write this one.
    pub fn version(&self) -> u64 {
        match self.sharers.are_present() {
            // They may have written it at any time.
            true => self.version.fetch_add(1, Ordering::Relaxed),
            false => self.version.load(Ordering::Relaxed),
        }
    }

    /// Whether a command that uses it is held up in a queue that gives way to others.
    pub fn is_held_up(&self) -> bool {
        let gives_way =
            |user: &Event| user.in_queue().is_some_and(|(q, _)| q.seat.expects_higher());
        let uses = lock(&self.uses);
        uses.write
            .iter()
            .chain(&uses.reads)
            .any(|user| !user.status().is_issued() && gives_way(user))
    }

    pub fn last_write(&self) -> Option<Event> {
        let uses = lock(&self.uses);
        uses.write.clone().filter(|_| !uses.is_discarded)
    }

    pub fn discard_contents(&self) {
        lock(&self.uses).is_discarded = true;
    }

    /// Whether every command that used it has finished, well or badly. This may ask the driver.
    pub fn is_idle(&self) -> bool {
        self.users().iter().all(|user| user.poll().unwrap_or(false))
    }

    /// As `is_idle`, but from what has been seen so far, and without a queue's lock.
    pub fn is_known_to_be_idle(&self) -> bool {
        let uses = lock(&self.uses);
        uses.write.iter().chain(&uses.reads).all(Event::is_known_to_have_ended)
    }

    /// Whether a new command of this queue would have no other queue to wait for.
    pub fn is_free_for(&self, queue: &Timeline) -> bool {
        let uses = lock(&self.uses);
        let is_own = |user: &Event| user.in_queue().is_some_and(|(own, _)| ptr::eq(&**own, queue));
        uses.write
            .iter()
            .chain(&uses.reads)
            .all(|user| is_own(user) || user.is_known_to_have_ended())
    }

    pub fn wait_until_idle(&self) -> Result<()> {
        self.users().iter().try_for_each(Event::wait_quietly)
    }

    /// # Safety
    /// Nothing writes the block meanwhile, and the range is inside it.
    pub unsafe fn read(&self, hal: &dyn Device, offset: u64, data: &mut Blank) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        // SAFETY: the caller's promise is the device's condition.
        unsafe { hal.read(&self.memory, offset, data) }.map_err(Error::from_hal)
    }

    /// # Safety
    /// Nothing else uses the block meanwhile, and the range is inside it.
    pub unsafe fn write(&self, hal: &dyn Device, offset: u64, data: &[u8]) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        // SAFETY: the caller's promise is the device's condition.
        unsafe { hal.write(&self.memory, offset, data) }.map_err(Error::from_hal)
    }

    fn users(&self) -> Vec<Event> {
        let uses = lock(&self.uses);
        uses.write.iter().chain(&uses.reads).cloned().collect()
    }
}

/// Records that the command of `event` uses these blocks, and gives what it must follow. Of its own
/// queue's commands, which it follows anyway, only its inputs are listed.
pub(crate) fn claim(claims: &[Claim<'_>], event: &Event) -> Dependencies {
    let mut dependencies = Dependencies::new();
    if claims.is_empty() {
        return dependencies;
    }
    // It puts all commands in one order, so that they can never wait for one another in a circle.
    // There is one for all devices, since a copy between two claims blocks of both.
    static ORDER: Mutex<()> = Mutex::new(());
    let _in_order = lock(&ORDER);
    let mut follow = |earlier: Cow<'_, Event>, uses_results: bool| {
        // In this order, since a command has its verdict by the time that it has ended.
        let has_ended = earlier.is_known_to_have_ended();
        let failure = earlier.status().failure();
        let is_input = uses_results && failure.map_or(!has_ended, |f| !f.is_reported());
        let is_in_the_way = !has_ended && !earlier.shares_queue(event);
        if (is_input || is_in_the_way) && !Arc::ptr_eq(earlier.status(), event.status()) {
            dependencies.push(Dependency { event: earlier.into_owned(), is_input });
        }
    };
    for &(block, access) in claims {
        let mut uses = lock(&block.uses);
        let uses_contents = access != Access::Overwrite && !uses.is_discarded;
        if access == Access::Read {
            uses.write.iter().for_each(|write| follow(Cow::Borrowed(write), uses_contents));
            uses.reads.retain(|read| !read.is_known_to_have_ended() && !read.shares_queue(event));
            uses.reads.push(event.clone());
        } else {
            block.version.store(block.version().wrapping_add(1), Ordering::Relaxed);
            if let Some(write) = uses.write.replace(event.clone()) {
                follow(Cow::Owned(write), uses_contents);
            }
            uses.reads.drain(..).for_each(|read| follow(Cow::Owned(read), false));
            uses.is_discarded = false;
        }
    }
    dependencies
}
