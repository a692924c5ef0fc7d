//! Any device with an OpenCL 1.2 driver.

mod device;
mod link;
mod loader;
mod mailbox;
mod program;
mod queues;
mod registers;
mod room;
mod stream;
mod succession;

use ferry_codegen::c::{self, Dialect};
use ferry_ir::passes::{Inlining, prepare};
use ferry_ir::{Capabilities, Intrinsic, IntrinsicSet, Module};
use opencl3::device::{
    CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_FP_DENORM, Device,
};
use opencl3::error_codes::{self, ClError};
use opencl3::platform::Platform;

use self::device::OpenClDevice;
use crate::limits::Room;
use crate::{Adapter, DeviceInfo, DeviceKind, Error, Identity, Limits, Result};

const NVIDIA: u32 = 0x10de;
/// What the loader says when no vendor has registered a driver.
const PLATFORM_NOT_FOUND: i32 = -1001;
/// PoCL 3.1 gives zeros of the wrong sign from three of these, and its `tanh` never reaches 1.
const POCL_FAULTS: [Intrinsic; 4] =
    [Intrinsic::CosPi, Intrinsic::SinPi, Intrinsic::Tanh, Intrinsic::Tgamma];

pub fn typical_capabilities() -> Capabilities {
    Capabilities { sub_groups: false, ..Capabilities::full() }
}

pub fn emit(module: &Module) -> Result<String> {
    let module = prepare(module, Inlining::WhereNeeded)?;
    let printed = c::print(&module, Dialect::OpenCl);
    Room::OPENCL.admit(&module, &printed.entries)?;
    Ok(printed.text)
}

/// GPUs come first, so that `opencl` alone means one wherever there is one.
pub fn adapters() -> Result<Vec<Adapter>> {
    let unavailable = |reason: &str| Error::Unavailable(reason.to_owned());
    let platforms = match loader::platforms() {
        Err(ClError(error_codes::DLOPEN_RUNTIME_LOAD_FAILED)) => {
            return Err(unavailable("the OpenCL library (libOpenCL) is not installed"));
        }
        Err(ClError(PLATFORM_NOT_FOUND)) => Vec::new(),
        platforms => platforms.map_err(|error| unavailable(&format!("OpenCL: {error}")))?,
    };
    let mut reason = match platforms.is_empty() {
        true => unavailable("no OpenCL driver is installed"),
        false => unavailable("the OpenCL drivers find no device"),
    };
    let mut adapters = Vec::new();
    for platform in platforms {
        let kinds = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR;
        // One broken driver must not hide the others.
        for id in platform.get_devices(kinds).unwrap_or_default() {
            match adapter(platform, Device::new(id)) {
                Ok(adapter) => adapters.push(adapter),
                Err(error) => reason = unavailable(&error.to_string()),
            }
        }
    }
    adapters.sort_by_key(|adapter| adapter.info.kind);
    if adapters.is_empty() { Err(reason) } else { Ok(adapters) }
}

fn adapter(platform: Platform, device: Device) -> Result<Adapter> {
    let (name, version) = (device.name()?.trim().to_owned(), device.version()?);
    let is_too_old = version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1");
    if is_too_old || !device.compiler_available()? || !device.endian_little()? {
        let needs = "OpenCL 1.2, a compiler and little-endian memory";
        return Err(Error::Unavailable(format!("{name} ({version}) lacks one of {needs}")));
    }
    let extensions = device.extensions()?;
    let has = |extension: &str| extensions.split_whitespace().any(|have| have == extension);
    let is_nvidia = device.vendor_id()? == NVIDIA && has("cl_nv_device_attribute_query");
    let is_pocl = version.to_lowercase().contains("pocl");
    let longs = device.profile()? == "FULL_PROFILE" || has("cles_khr_int64");
    let capabilities = Capabilities {
        doubles: longs && has("cl_khr_fp64"),
        longs,
        long_atomics: has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics"),
        sub_groups: is_nvidia,
        float_subnormals: device.single_fp_config()? & CL_FP_DENORM != 0,
        intrinsics: IntrinsicSet::basic_and(|intrinsic, _| {
            !(is_pocl && POCL_FAULTS.contains(&intrinsic))
        }),
    };
    let kind = match device.dev_type()? & CL_DEVICE_TYPE_GPU {
        0 => DeviceKind::Cpu,
        _ if device.host_unified_memory().unwrap_or(false) => DeviceKind::IntegratedGpu,
        _ => DeviceKind::DiscreteGpu,
    };
    let uuid = has("cl_khr_device_uuid").then(|| device.uuid_khr().ok()).flatten();
    let pci = has("cl_khr_pci_bus_info").then(|| device.pcibusinfokhr_intel().ok()).flatten();
    let pci = pci.map(|address| [address.pci_domain, address.pci_bus, address.pci_device]);
    let sizes = device.max_work_item_sizes()?;
    let limits = Limits {
        memory_bytes: Some(device.global_mem_size()?),
        buffer_bytes: device.max_mem_alloc_size()?,
        local_memory_bytes: device.local_mem_size()?,
        compute_units: Some(device.max_compute_units()?),
        local_size: std::array::from_fn(|d| sizes.get(d).map_or(1, |&size| size as u32)),
        local_items: device.max_work_group_size()? as u32,
        // OpenCL states no limit, and these are the least that its hardware is known to have.
        groups: [i32::MAX as u32, u16::MAX.into(), u16::MAX.into()],
        total_groups: i32::MAX as u64,
    };
    let driver = format!("{} {}", platform.name()?.trim(), device.driver_version()?.trim());
    let identity = Identity { uuid, pci };
    // A binary fits only the compiler and the device that made it.
    let cache_key = format!("opencl {name} {version} {driver} {}", platform.version()?);
    let dialect = if is_nvidia { Dialect::NvidiaOpenCl } else { Dialect::OpenCl };
    let open = move || {
        Ok(Box::new(OpenClDevice::open(device, kind, dialect, is_pocl, cache_key.clone())?) as _)
    };
    let info = DeviceInfo {
        name,
        kind,
        driver,
        identity,
        capabilities,
        limits,
        streams_block: false,
        streams_overlap: true,
        items_per_unit: is_nvidia.then(|| nvidia_items_per_unit(device)).transpose()?,
        groups_make_progress: is_nvidia,
        sub_group_size: Some(if is_nvidia { 32 } else { 1 }),
    };
    Ok(Adapter { info, open: Box::new(open) })
}

/// From the table of compute capabilities in CUDA's programming guide.
fn nvidia_items_per_unit(device: Device) -> Result<u32> {
    Ok(match (device.compute_capability_major_nv()?, device.compute_capability_minor_nv()?) {
        (7, 5) => 1024,
        (8, 6..) | (11.., _) => 1536,
        _ => 2048,
    })
}

impl From<ClError> for Error {
    fn from(error: ClError) -> Self {
        match error.0 {
            error_codes::CL_MEM_OBJECT_ALLOCATION_FAILURE | error_codes::CL_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory
            }
            // Ferry's queues are valid, so drivers say this of one whose device has faulted.
            error_codes::CL_INVALID_COMMAND_QUEUE | error_codes::CL_DEVICE_NOT_AVAILABLE => {
                Self::DeviceLost(error.to_string())
            }
            code => Self::Driver(format!("OpenCL: {error} ({code})")),
        }
    }
}
