//! Devices, and the choice among them.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use ferry_hal::{Adapter, DeviceInfo};

use crate::backend::Backend;
use crate::error::{Error, ErrorKind, Result};
use crate::pool::Pool;
use crate::priority::QueueOptions;
use crate::queue::Queue;
use crate::schedule::Scheduler;
use crate::timeline::Timeline;
use crate::work::TransferCosts;

/// A GPU or the CPU, as one back end reaches it. Clones are the same device, and its driver
/// context is made on first use.
#[derive(Clone)]
pub struct Device(&'static Inner);

struct Inner {
    backend: Backend,
    id: String,
    adapter: Adapter,
    context: OnceLock<Result<Context>>,
}

/// A device that is open.
pub(crate) struct Context {
    common: Arc<Common>,
    pub default_queue: Queue,
    spare_timeline: OnceLock<Arc<Timeline>>,
}

/// What a device's queues share.
pub(crate) struct Common {
    pub hal: Arc<dyn ferry_hal::Device>,
    pub pool: Pool,
    pub scheduler: Arc<Scheduler>,
    pub transfer_costs: TransferCosts,
    loss: OnceLock<Error>,
}

impl Common {
    /// From now on nothing runs, and every wait fails.
    pub fn lose(&self, cause: Error) -> Error {
        let loss = || match cause.kind() {
            ErrorKind::DeviceLost => cause,
            _ => Error::new(ErrorKind::DeviceLost, format!("device lost: {cause}")),
        };
        self.loss.get_or_init(loss).clone()
    }

    pub fn require_not_lost(&self) -> Result<()> {
        self.loss.get().cloned().map_or(Ok(()), Err)
    }
}

impl Deref for Context {
    type Target = Arc<Common>;

    fn deref(&self) -> &Arc<Common> {
        &self.common
    }
}

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A real GPU.
    Gpu,
    /// The host's processor, which includes a GPU emulated in software.
    Cpu,
}

impl Device {
    pub(crate) fn new(backend: Backend, index: usize, adapter: Adapter) -> Self {
        let id = match backend {
            Backend::Cpu => backend.name().to_owned(),
            _ => format!("{backend}:{index}"),
        };
        // Each is found once, and is kept for the life of the process.
        Self(Box::leak(Box::new(Inner { backend, id, adapter, context: OnceLock::new() })))
    }

    /// The device that `FERRY_DEVICE` names; without it the best real GPU; without one the CPU.
    pub fn preferred() -> Result<Self> {
        if let Some(id) = std::env::var_os("FERRY_DEVICE").filter(|id| !id.is_empty()) {
            let with_origin = |e: Error| Error::new(e.kind(), format!("FERRY_DEVICE: {e}"));
            return Self::by_id(&id.to_string_lossy()).map_err(with_origin);
        }
        if !ferry_hal::may_have_gpu() {
            return Self::by_id("cpu");
        }
        let mut integrated = None;
        for backend in Backend::ALL.iter().filter(|&&backend| backend != Backend::Cpu) {
            for device in backend.devices().unwrap_or_default() {
                match device.info().kind {
                    ferry_hal::DeviceKind::DiscreteGpu => return Ok(device),
                    ferry_hal::DeviceKind::IntegratedGpu => _ = integrated.get_or_insert(device),
                    ferry_hal::DeviceKind::Cpu => {}
                }
            }
        }
        integrated.map_or_else(|| Self::by_id("cpu"), Ok)
    }

    /// The device with an id such as `cpu`, `cuda:1` or `opencl` (which is `opencl:0`). Only its
    /// own back end is started, and a missing device is an error.
    pub fn by_id(id: &str) -> Result<Self> {
        let (name, index) = id.split_once(':').unwrap_or((id, "0"));
        let (Ok(backend), Ok(index)) = (name.parse::<Backend>(), index.parse::<usize>()) else {
            return Err(Error::invalid(format!(
                "`{id}` is not a device id; ids are cpu, cuda:N, opencl:N, vulkan:N, metal:N \
                 and dx12:N"
            )));
        };
        let missing = |why| Error::new(ErrorKind::NoDevice, format!("no device `{id}`: {why}"));
        let devices = backend.devices().map_err(|why| missing(why.to_string()))?;
        devices.get(index).cloned().ok_or_else(|| {
            let ids: Vec<_> = devices.iter().map(Self::id).collect();
            missing(format!("this back end has only {}", ids.join(", ")))
        })
    }

    /// Every device of every back end. This starts all their drivers.
    pub fn all() -> Vec<Self> {
        Backend::ALL.iter().flat_map(|backend| backend.devices().unwrap_or_default()).collect()
    }

    /// Such as `cuda:0`.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The maker's name for it.
    pub fn name(&self) -> &str {
        &self.info().name
    }

    /// The driver's name and version.
    pub fn driver(&self) -> &str {
        &self.info().driver
    }

    /// The back end that reaches it.
    pub fn backend(&self) -> Backend {
        self.0.backend
    }

    /// Whether it is a real GPU.
    #[inline]
    pub fn kind(&self) -> DeviceKind {
        match self.info().kind {
            ferry_hal::DeviceKind::Cpu => DeviceKind::Cpu,
            _ => DeviceKind::Gpu,
        }
    }

    /// Whether both are one card, or both the host's processor, whichever back ends reach them.
    pub fn is_same_hardware(&self, other: &Self) -> bool {
        self == other
            || (self.kind() == DeviceKind::Cpu && other.kind() == DeviceKind::Cpu)
            || self.info().identity.is_same_card(&other.info().identity)
    }

    /// Its memory in bytes, where the driver says.
    pub fn memory_bytes(&self) -> Option<u64> {
        self.info().limits.memory_bytes
    }

    /// The size of the largest buffer.
    pub fn max_buffer_bytes(&self) -> u64 {
        self.info().limits.buffer_bytes
    }

    /// The local memory that one work-group can have.
    pub fn local_memory_bytes(&self) -> u64 {
        self.info().limits.local_memory_bytes
    }

    /// The most work-items in a group. A kernel's own limit can be lower.
    #[inline]
    pub fn max_local_items(&self) -> u32 {
        self.info().limits.local_items
    }

    /// Its multiprocessors or cores, where the driver says.
    #[inline]
    pub fn compute_units(&self) -> Option<u32> {
        self.info().limits.compute_units
    }

    /// Whether kernels can use `double`.
    #[inline]
    pub fn has_doubles(&self) -> bool {
        self.info().capabilities.doubles
    }

    /// Whether kernels can use `long` and `ulong`. Without them `size_t` has 32 bits.
    #[inline]
    pub fn has_longs(&self) -> bool {
        self.info().capabilities.longs
    }

    /// Whether kernels can use atomic functions on 64-bit integers.
    pub fn has_long_atomics(&self) -> bool {
        self.info().capabilities.long_atomics
    }

    /// Whether `float` arithmetic keeps subnormal numbers instead of flushing them to zero.
    pub fn has_float_subnormals(&self) -> bool {
        self.info().capabilities.float_subnormals
    }

    /// The queue that [`Kernel::launch`](crate::Kernel::launch) uses.
    pub fn default_queue(&self) -> Result<Queue> {
        Ok(self.context()?.default_queue.clone())
    }

    /// A queue for what has no queue named, in which it will not wait behind long work.
    pub(crate) fn timeline_for_chores(&self) -> Result<&Arc<Timeline>> {
        let Context { common, default_queue, spare_timeline } = self.context()?;
        if !default_queue.timeline.is_held_up() {
            return Ok(&default_queue.timeline);
        }
        if let Some(spare) = spare_timeline.get() {
            return Ok(spare);
        }
        let spare = Timeline::new(self, common, &QueueOptions::new())?;
        Ok(spare_timeline.get_or_init(|| spare))
    }

    #[inline]
    pub(crate) fn info(&self) -> &DeviceInfo {
        &self.0.adapter.info
    }

    pub(crate) fn context(&self) -> Result<&Context> {
        crate::process::require_original()?;
        let open = || {
            let hal: Arc<_> = (self.0.adapter.open)().map_err(Error::from_hal)?.into();
            let (pool, loss) = Default::default();
            let (scheduler, transfer_costs) =
                (Scheduler::new(self.info()), TransferCosts::new(self.info().kind));
            let common = Arc::new(Common { hal, pool, scheduler, transfer_costs, loss });
            let default_queue =
                Queue::of(self, Timeline::new(self, &common, &QueueOptions::new())?);
            crate::exit::precede_driver(self);
            Ok(Context { common, default_queue, spare_timeline: OnceLock::new() })
        };
        let with_id = |e: &Error| Error::new(e.kind(), format!("cannot open {}: {e}", self.id()));
        self.0.context.get_or_init(open).as_ref().map_err(with_id)
    }

    /// An error unless `what`, which lives on `owner`, can be used here.
    pub(crate) fn require_own(&self, owner: &Self, what: fmt::Arguments<'_>) -> Result<()> {
        if self == owner {
            return Ok(());
        }
        Err(Error::invalid(format!("{what} belongs to {}, not to {}", owner.id(), self.id())))
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.id(), self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.id()).finish()
    }
}
