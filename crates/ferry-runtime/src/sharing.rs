//! Memory that another library in the process can reach too.
//!
//! That library tells Ferry nothing of what it does. So a command on such memory first waits for the
//! device's other work, and has finished when its call returns.

use std::any::Any;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use crate::buffer::Buffer;
use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Access, Block};

/// Array kernels count on a block's starting at a multiple of this.
const ALIGN: u64 = 16;

/// Who else can reach a block.
#[derive(Default)]
pub(crate) struct Sharers {
    /// [`EACH`] for each of them, plus [`DEPARTED`].
    count: AtomicU32,
    device: OnceLock<Device>,
}

/// One has let go, and may have left work on the device.
const DEPARTED: u32 = 1;
const EACH: u32 = 2;

impl Sharers {
    fn join(&self, device: &Device) {
        self.device.get_or_init(|| device.clone());
        self.count.fetch_add(EACH, Ordering::AcqRel);
    }

    fn leave(&self) {
        self.count.fetch_or(DEPARTED, Ordering::AcqRel);
        self.count.fetch_sub(EACH, Ordering::AcqRel);
    }

    pub fn are_present(&self) -> bool {
        self.count.load(Ordering::Acquire) >= EACH
    }

    /// Waits for whatever they have started.
    #[inline]
    pub fn wait(&self) -> Result<()> {
        if self.count.load(Ordering::Acquire) != 0
            && let Some(device) = self.device.get()
        {
            device.context()?.hal.wait_for_others().map_err(Error::from_hal)?;
            _ = self.count.compare_exchange(DEPARTED, 0, Ordering::AcqRel, Ordering::Relaxed);
        }
        Ok(())
    }
}

/// Lets another library use a buffer's memory until it is dropped.
pub struct Loan {
    buffer: Buffer<u8>,
    address: u64,
}

impl Loan {
    /// Waits for the commands that use the buffer, and gives the failure of one that wrote it.
    pub fn new(buffer: &Buffer<u8>) -> Result<Self> {
        let (storage, device) = (buffer.storage(), buffer.device());
        let start = device.context()?.hal.address(&storage.block.memory);
        let address = start.ok_or_else(|| cannot_share(device))? + buffer.as_view().offset;
        storage.block.sharers.join(device);
        let loan = Self { buffer: buffer.clone(), address };
        storage.deferred.settle();
        storage.access_now(Access::Update, || Ok(())).map(|()| loan)
    }

    /// Of the buffer's first byte, on its device.
    pub fn address(&self) -> u64 {
        self.address
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.buffer.storage().block.sharers.leave();
    }
}

/// A buffer over another library's memory. `owner` is dropped once nothing uses that, on any thread
/// and maybe under a lock, so its drop must neither wait nor call Ferry.
///
/// # Safety
/// While `owner` lives, the device can read and write `bytes` from `address` on.
pub unsafe fn adopt(
    device: &Device,
    address: u64,
    bytes: usize,
    owner: Box<dyn Any + Send + Sync>,
) -> Result<Buffer<u8>> {
    let before = address % ALIGN;
    let all = before + bytes as u64;
    // SAFETY: the caller vouches for the bytes of the view, and no command reaches outside a view.
    let memory = unsafe { device.context()?.hal.adopt(address - before, all, owner) };
    let mut block = Block::new(memory.ok_or_else(|| cannot_share(device))?, all);
    block.is_foreign = true;
    block.sharers.join(device);
    Buffer::on_loan(device, Arc::new(block), all).view(before as usize..)
}

/// Whether another library can reach a buffer's memory.
pub fn is_shared(buffer: &Buffer<u8>) -> bool {
    buffer.storage().block.sharers.are_present()
}

fn cannot_share(device: &Device) -> Error {
    let message = format!("{} cannot share memory; only cpu and cuda can", device.id());
    Error::new(ErrorKind::Unsupported, message)
}
