//! The trait that every back end implements, and the streams that it hands out.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use ferry_ir::Module;

use crate::error::Result;
use crate::transfer::{Blank, HostMemory};

/// A back end's own object, which only the device that made it is given back. Dropping it frees it.
pub struct Handle(Box<dyn Any + Send + Sync>);

impl Handle {
    pub fn new(object: impl Any + Send + Sync) -> Self {
        Self(Box::new(object))
    }

    pub fn try_get<T: Any>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }

    pub fn get<T: Any>(&self) -> &T {
        self.try_get().expect("a handle is only given to the device that made it")
    }
}

/// A compiled kernel.
pub struct Kernel {
    pub handle: Handle,
    /// As `prepare` left it, with the hidden parameters that a launch must supply.
    pub signature: ferry_ir::Kernel,
    /// The most items in a group, which the kernel's registers can put below the device's limit.
    pub local_items: u32,
    /// The local memory that the kernel itself declares.
    pub local_memory_bytes: u64,
}

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// A number or a struct, in the IR's layout.
    Value(&'a [u8]),
    /// The first `bytes` of some memory, and never 0 of them. The same memory may stand twice.
    Buffer { memory: &'a Handle, bytes: u64 },
    /// For a pointer to global or constant memory.
    Null,
    /// This many bytes of local memory: a whole number of elements, and at least one.
    Local(u64),
}

/// One launch as the hardware sees it. Nothing is 0, everything is within the device's and the
/// kernel's limits, and groups times local size is below 2^31 in each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    pub groups: [u32; 3],
    pub local_size: [u32; 3],
}

/// Which stream's groups the hardware starts first, where it can be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    Low,
    Medium,
    High,
}

/// Keeps what a driver's compiler made, from one process to the next.
pub trait Cache: Sync {
    /// The bytes last stored under exactly these key parts, undamaged. The parts must hold
    /// everything that changes the result.
    fn load(&self, key: &[&[u8]]) -> Option<Vec<u8>>;
    fn store(&self, key: &[&[u8]], bytes: &[u8]);
}

/// An open device. Any thread may call it, and several at once.
///
/// The caller keeps ranges inside their memory, never passes an empty one, and keeps memory and
/// kernels alive until the work that uses them has finished. Offsets and lengths have no
/// alignment.
pub trait Device: Send + Sync {
    /// Memory with any contents, aligned for every type. `bytes` is a multiple of 16, and not 0.
    fn allocate(&self, bytes: u64) -> Result<Handle>;

    /// As `allocate`, for a little memory that kernels seldom touch and the host often reads. It is
    /// only zeroed, given to kernels, and read.
    fn allocate_mailbox(&self, bytes: u64) -> Result<Handle> {
        self.allocate(bytes)
    }

    /// Memory of the host's that `read` and `write` move fastest, where there is such a thing.
    /// `bytes` is not 0.
    fn allocate_pinned(&self, _bytes: usize) -> Option<Result<HostMemory>> {
        None
    }

    /// Where other libraries in the process find the memory, if they can.
    fn address(&self, _memory: &Handle) -> Option<u64> {
        None
    }

    /// Another library's memory, if the device can use that. It keeps `owner`, and is never zeroed.
    ///
    /// # Safety
    /// While `owner` lives, the device can read and write each of the `bytes` that work reaches.
    unsafe fn adopt(
        &self,
        _address: u64,
        _bytes: u64,
        _owner: Box<dyn Any + Send + Sync>,
    ) -> Option<Handle> {
        None
    }

    /// Waits for the work that other libraries in the process have given to the device.
    fn wait_for_others(&self) -> Result<()> {
        Ok(())
    }

    /// Copies from the host, and returns when work submitted later to any stream will see it.
    ///
    /// # Safety
    /// No unfinished work or other call uses the memory.
    unsafe fn write(&self, memory: &Handle, offset: u64, data: &[u8]) -> Result<()>;

    /// Copies to the host, and returns when all of `data` is written.
    ///
    /// # Safety
    /// No unfinished work or other call writes the memory.
    unsafe fn read(&self, memory: &Handle, offset: u64, data: &mut Blank) -> Result<()>;

    /// Compiles the front end's valid output, and gives the module's kernels in order.
    fn build(&self, module: &Module, cache: &dyn Cache) -> Result<Vec<Kernel>>;

    fn create_stream(&self, urgency: Urgency) -> Result<Box<dyn Stream>>;

    /// How many of a kernel's groups one compute unit holds at once, where the driver says. Each
    /// has `items`, and arguments that take `local_bytes`.
    fn groups_per_unit(&self, _kernel: &Kernel, _items: u32, _local_bytes: u64) -> Option<u32> {
        None
    }
}

/// Runs work in the order given, each piece seeing what those before it wrote. Work starts in due
/// course even if nobody waits for it. Only `finish` may be called while another call is running.
///
/// # Safety
/// For each unsafe method: no unfinished work on another stream, and no `read` or `write`, uses
/// the same memory, unless both only read it.
pub trait Stream: Send + Sync {
    /// # Safety
    /// As the trait says. The arguments match the kernel's signature, and the kernel stays inside
    /// its objects.
    unsafe fn launch(
        &self,
        kernel: &Kernel,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> Result<()>;

    /// Copies between two different memories, each given with an offset.
    ///
    /// # Safety
    /// As the trait says.
    unsafe fn copy(&self, from: (&Handle, u64), to: (&Handle, u64), bytes: u64) -> Result<()>;

    /// Sets a range of bytes to zero. Both of its ends are multiples of 16.
    ///
    /// # Safety
    /// As the trait says.
    unsafe fn zero(&self, memory: &Handle, bytes: Range<u64>) -> Result<()>;

    /// A marker that is reached when everything submitted so far has finished.
    fn mark(&self) -> Result<Arc<dyn Marker>>;

    /// Times the work from here until `stop_timer`, where the device has a clock.
    fn start_timer(&self) -> Result<()> {
        Ok(())
    }

    /// As `mark`, for a marker that has a span. The work is on its way when this returns.
    fn stop_timer(&self) -> Result<Arc<dyn Marker>> {
        self.mark()
    }

    /// Waits for everything submitted so far.
    fn finish(&self) -> Result<()> {
        self.mark()?.wait()
    }
}

pub trait Marker: Send + Sync {
    fn is_reached(&self) -> Result<bool>;

    /// Waits, and may spin for some milliseconds in order to return sooner.
    fn wait(&self) -> Result<()>;

    /// Waits without spinning.
    fn sleep(&self) -> Result<()> {
        self.wait()
    }

    /// Once it is reached: when the timed work began and ended, on a clock that the device's
    /// streams share. `None` if nothing was timed, or the driver has no times.
    fn span(&self) -> Result<Option<Range<Duration>>> {
        Ok(None)
    }
}

/// The marker of a stream that has nothing left to do.
pub(crate) struct Reached;

impl Marker for Reached {
    fn is_reached(&self) -> Result<bool> {
        Ok(true)
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}
