//! The host's side of `printf`: a buffer for each launch that prints, whose records go to
//! standard output when the launch ends.

mod conversion;
mod records;

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use ferry_hal::Stream;
use ferry_ir::{ParameterRole, PrintFormat};

use crate::argument::Bound;
use crate::buffer::Storage;
use crate::element::as_bytes_mut;
use crate::error::{Error, ErrorKind, Result};
use crate::pool::Reuse;
use crate::program::Kernel;

const HEADER_BYTES: u64 = PrintFormat::HEADER_WORDS as u64 * 4;

pub(crate) fn prints(kernel: &ferry_hal::Kernel) -> bool {
    kernel.signature.parameters.iter().any(|parameter| parameter.role == ParameterRole::PrintBuffer)
}

/// The buffer of one launch.
pub(crate) struct Printer {
    kernel: Kernel,
    storage: Storage,
}

impl Printer {
    /// `None` for a kernel that does not print.
    #[inline]
    pub fn new(kernel: &Kernel) -> Result<Option<Self>> {
        if !prints(kernel.compiled()) {
            return Ok(None);
        }
        let (device, bytes) = (kernel.device(), u64::from(PrintFormat::BUFFER_WORDS) * 4);
        let block = device.context()?.pool.take(device, bytes, Reuse::OnlyIdle)?;
        let (device, deferred) = (device.clone(), Default::default());
        let storage = Storage { device, block, bytes, deferred };
        Ok(Some(Self { kernel: kernel.clone(), storage }))
    }

    /// Empties the buffer that [`argument`](Self::argument) gave.
    ///
    /// # Safety
    /// Nothing on another stream uses it.
    pub unsafe fn clear(stream: &dyn Stream, argument: &Bound<'_>) -> Result<()> {
        let Bound::Buffer { block, .. } = argument else { unreachable!("it is a buffer") };
        // SAFETY: the caller's promise is the stream's condition.
        unsafe { stream.zero(&block.memory, 0..HEADER_BYTES.next_multiple_of(16)) }
            .map_err(Error::from_hal)
    }

    pub fn argument(&self) -> Bound<'static> {
        let Storage { block, bytes, .. } = &self.storage;
        Bound::Buffer {
            block: Cow::Owned(block.clone()),
            bytes: *bytes,
            start: 0,
            end: *bytes,
            read_only: false,
        }
    }

    /// To be called once the launch has stopped.
    pub fn print(&self) -> Result<()> {
        let mut header = [0u32; PrintFormat::HEADER_WORDS as usize];
        // SAFETY: the launch has finished, and the block is this printer's alone.
        unsafe { self.storage.read(0, as_bytes_mut(&mut header)) }?;
        let [reserved, overflowed] = header;
        let room = PrintFormat::BUFFER_WORDS - PrintFormat::HEADER_WORDS;
        let mut words = vec![0u32; reserved.min(room) as usize];
        // SAFETY: as above, and the words fit in what follows the header.
        unsafe { self.storage.read(HEADER_BYTES, as_bytes_mut(&mut words)) }?;

        let name = self.kernel.name();
        let mut out = BufWriter::new(io::stdout().lock());
        let mut outcome = records::write(self.kernel.print_formats(), &words, &mut out);
        if overflowed != 0 {
            let mebibytes = (PrintFormat::CAPACITY_WORDS * 4) >> 20;
            outcome = outcome.and(writeln!(
                io::stderr(),
                "warning: kernel `{name}` filled its printf buffer of {mebibytes} MiB, and the \
                 rest of this launch's output is lost"
            ));
        }
        match outcome {
            // A reader that has seen enough, such as `head`, is no fault of the launch.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(ErrorKind::Io, format!("kernel `{name}`: cannot print: {error}")))
            }
            _ => Ok(()),
        }
    }
}
