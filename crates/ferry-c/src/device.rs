//! Devices.

use std::ffi::{CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use bytemuck::CheckedBitPattern;
use ferry::{Device, DeviceKind};

use crate::error::{Result, c_string, ferry_error, guard, invalid};
use crate::nth;

/// A GPU or the CPU, as one back end reaches it.
pub struct ferry_device {
    pub device: Device,
    id: CString,
    name: CString,
    driver: CString,
    backend: CString,
}

/// What `ferry_device_text` and `ferry_device_number` tell.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
#[expect(dead_code, reason = "only C makes them")]
pub enum ferry_device_property {
    /// Text: an id such as `cuda:0`.
    FERRY_DEVICE_ID = 0,
    /// Text: the maker's name for it.
    FERRY_DEVICE_NAME = 1,
    /// Text: the driver's name and version.
    FERRY_DEVICE_DRIVER = 2,
    /// Text: the first part of its id.
    FERRY_DEVICE_BACKEND = 3,
    /// 1 for a real GPU, and 0 for the host's processor or a GPU emulated on it.
    FERRY_DEVICE_IS_GPU = 4,
    /// Its memory, or 0 where the driver does not say.
    FERRY_DEVICE_MEMORY_BYTES = 5,
    /// The size of the largest buffer.
    FERRY_DEVICE_MAX_BUFFER_BYTES = 6,
    /// The local memory that one work-group can have.
    FERRY_DEVICE_LOCAL_MEMORY_BYTES = 7,
    /// The most work-items in a group.
    FERRY_DEVICE_MAX_LOCAL_ITEMS = 8,
    /// Its multiprocessors or cores, or 0 where the driver does not say.
    FERRY_DEVICE_COMPUTE_UNITS = 9,
    /// 1 if kernels can use `double`.
    FERRY_DEVICE_HAS_DOUBLES = 10,
    /// 1 if kernels can use `long` and `ulong`.
    FERRY_DEVICE_HAS_LONGS = 11,
    /// 1 if kernels can use atomic functions on 64-bit integers.
    FERRY_DEVICE_HAS_LONG_ATOMICS = 12,
    /// 1 if `float` arithmetic keeps subnormal numbers.
    FERRY_DEVICE_HAS_FLOAT_SUBNORMALS = 13,
}
use ferry_device_property::*;

impl From<&Device> for ferry_device {
    fn from(device: &Device) -> Self {
        let texts = [device.id(), device.name(), device.driver(), device.backend().name()];
        let [id, name, driver, backend] = texts.map(c_string);
        Self { device: device.clone(), id, name, driver, backend }
    }
}

/// The default device is chosen once, so that null means the same one in every call.
pub fn or_default(given: Option<&ferry_device>) -> Result<&ferry_device> {
    static DEFAULT: OnceLock<ferry_device> = OnceLock::new();
    match given.or(DEFAULT.get()) {
        Some(device) => Ok(device),
        None => Ok(Device::preferred().map(|device| DEFAULT.get_or_init(|| (&device).into()))?),
    }
}

fn listed(list: Option<&str>) -> Result<Vec<Device>> {
    Ok(list.map_or_else(|| Ok(Device::all()), ferry::search::devices)?)
}

/// A device parameter, for which null is the default one.
macro_rules! device {
    ($device:ident) => {
        optional!(handle, $device).and_then($crate::device::or_default).map(|handle| &handle.device)
    };
}

/// Opens the device with an id such as `cpu`, `cuda:1` or `opencl`, or the default one for a null
/// `id`. If there is no such device, the error says why.
///
/// Ownership: the caller frees `*device`.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_device_open(
    id: *const c_char,
    device: *mut *mut ferry_device,
) -> *mut ferry_error {
    guard(|| {
        let device = out!(device)?;
        match optional!(text, id)? {
            Some(id) => device.give(&Device::by_id(id)?),
            None => device.give(&or_default(None)?.device),
        }
    })
}

/// Counts the devices in a list such as `cuda:0,cpu`. The list `all` has each physical device once,
/// and a null one has every device of every back end.
///
/// Ownership: unchanged.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_device_count(
    list: *const c_char,
    count: *mut usize,
) -> *mut ferry_error {
    guard(|| out!(count)?.set(listed(optional!(text, list)?)?.len()))
}

/// Opens one of the devices that `ferry_device_count` counts.
///
/// Ownership: the caller frees `*device`.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_device_at(
    list: *const c_char,
    index: usize,
    device: *mut *mut ferry_device,
) -> *mut ferry_error {
    guard(|| out!(device)?.give(nth(&listed(optional!(text, list)?)?, index, "device")?))
}

/// Tells a property that is text.
///
/// Ownership: `*text` lives as long as `device`, and for ever if that is null.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_device_text(
    device: *const ferry_device,
    property: MaybeUninit<ferry_device_property>,
    text: *mut *const c_char,
) -> *mut ferry_error {
    guard(|| {
        let (text, device) = (out!(text)?, or_default(optional!(handle, device)?)?);
        text.set(match choice!(property)? {
            FERRY_DEVICE_ID => device.id.as_ptr(),
            FERRY_DEVICE_NAME => device.name.as_ptr(),
            FERRY_DEVICE_DRIVER => device.driver.as_ptr(),
            FERRY_DEVICE_BACKEND => device.backend.as_ptr(),
            other => return Err(invalid(format!("{other:?} is a number, not text"))),
        })
    })
}

/// Tells a property that is a number.
///
/// Ownership: unchanged.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_device_number(
    device: *const ferry_device,
    property: MaybeUninit<ferry_device_property>,
    number: *mut u64,
) -> *mut ferry_error {
    guard(|| {
        let (number, device) = (out!(number)?, device!(device)?);
        number.set(match choice!(property)? {
            FERRY_DEVICE_IS_GPU => (device.kind() == DeviceKind::Gpu).into(),
            FERRY_DEVICE_MEMORY_BYTES => device.memory_bytes().unwrap_or(0),
            FERRY_DEVICE_MAX_BUFFER_BYTES => device.max_buffer_bytes(),
            FERRY_DEVICE_LOCAL_MEMORY_BYTES => device.local_memory_bytes(),
            FERRY_DEVICE_MAX_LOCAL_ITEMS => device.max_local_items().into(),
            FERRY_DEVICE_COMPUTE_UNITS => device.compute_units().unwrap_or(0).into(),
            FERRY_DEVICE_HAS_DOUBLES => device.has_doubles().into(),
            FERRY_DEVICE_HAS_LONGS => device.has_longs().into(),
            FERRY_DEVICE_HAS_LONG_ATOMICS => device.has_long_atomics().into(),
            FERRY_DEVICE_HAS_FLOAT_SUBNORMALS => device.has_float_subnormals().into(),
            other => return Err(invalid(format!("{other:?} is text, not a number"))),
        })
    })
}

/// Tells whether two devices are one card, or both the host's processor, whichever back ends reach
/// them.
///
/// Ownership: unchanged.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_device_is_same_hardware(
    device: *const ferry_device,
    other: *const ferry_device,
    is_same: *mut c_int,
) -> *mut ferry_error {
    guard(|| out!(is_same)?.set(device!(device)?.is_same_hardware(device!(other)?).into()))
}
