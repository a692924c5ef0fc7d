//! Bytes on a device, and their transfers.

use std::ffi::c_void;
use std::sync::LazyLock;

use ferry::{Buffer, Event, Pinned};

use crate::device::ferry_device;
use crate::error::{ferry_error, guard, invalid};
use crate::event::ferry_event;
use crate::queue::{ferry_queue, or_default_of};
use crate::{copy_of, span};

/// Bytes in a device's memory, for data of any type, structs and vectors included.
pub struct ferry_buffer(pub Buffer<u8>);

/// Bytes on their way from a device.
pub struct ferry_download {
    event: Event,
    bytes: LazyLock<Arrived, Box<dyn FnOnce() -> Arrived + Send>>,
}

type Arrived = ferry::Result<Vec<u8>>;

/// Memory on the host that one device reads and writes at the full speed of its bus.
pub struct ferry_pinned {
    _memory: Pinned<u8>,
}

/// Makes a buffer with a copy of `size` bytes.
///
/// Ownership: the caller frees `*buffer`.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_buffer_new(
    device: *const ferry_device,
    size: usize,
    data: *const c_void,
    buffer: *mut *mut ferry_buffer,
) -> *mut ferry_error {
    guard(|| {
        out!(buffer)?.give(ferry_buffer(Buffer::from_slice(device!(device)?, bytes!(data, size)?)?))
    })
}

/// Makes a buffer of `size` zero bytes.
///
/// Ownership: the caller frees `*buffer`.
/// Threading: any thread; queues the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_buffer_zeros(
    device: *const ferry_device,
    size: usize,
    buffer: *mut *mut ferry_buffer,
) -> *mut ferry_error {
    guard(|| out!(buffer)?.give(ferry_buffer(Buffer::zeros(device!(device)?, size)?)))
}

/// Gives `size` bytes from `offset` on, as a buffer that shares them.
///
/// Ownership: the caller frees `*view`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_buffer_view(
    buffer: *const ferry_buffer,
    offset: usize,
    size: usize,
    view: *mut *mut ferry_buffer,
) -> *mut ferry_error {
    guard(|| out!(view)?.give(ferry_buffer(handle!(buffer)?.0.view(span(offset, size)?)?)))
}

/// Tells a buffer's size in bytes.
///
/// Ownership: unchanged.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_buffer_size(
    buffer: *const ferry_buffer,
    size: *mut usize,
) -> *mut ferry_error {
    guard(|| out!(size)?.set(handle!(buffer)?.0.len()))
}

/// Tells the device that holds a buffer.
///
/// Ownership: the caller frees `*device`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_buffer_device(
    buffer: *const ferry_buffer,
    device: *mut *mut ferry_device,
) -> *mut ferry_error {
    guard(|| out!(device)?.give(handle!(buffer)?.0.device()))
}

/// Copies `size` bytes from `offset` on to `data`, once the commands that write them have finished.
///
/// Ownership: unchanged.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_buffer_read(
    buffer: *const ferry_buffer,
    offset: usize,
    size: usize,
    data: *mut c_void,
) -> *mut ferry_error {
    guard(|| {
        let part = handle!(buffer)?.0.view(span(offset, size)?)?;
        Ok(part.read(0, bytes_mut!(data, size)?)?)
    })
}

/// Overwrites `size` bytes from `offset` on, once the commands that use them have finished.
///
/// Ownership: unchanged.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_buffer_write(
    buffer: *mut ferry_buffer,
    offset: usize,
    size: usize,
    data: *const c_void,
) -> *mut ferry_error {
    guard(|| {
        let part = handle!(buffer)?.0.view(span(offset, size)?)?;
        Ok(part.write(0, bytes!(data, size)?)?)
    })
}

/// As `ferry_buffer_write`, as a command with a copy of `data`.
///
/// Ownership: the caller frees `*event`, if `event` is not null.
/// Threading: any thread; queues the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_queue_upload(
    queue: *const ferry_queue,
    buffer: *mut ferry_buffer,
    offset: usize,
    size: usize,
    data: *const c_void,
    event: *mut *mut ferry_event,
) -> *mut ferry_error {
    guard(|| {
        let (event, part) = (optional!(out, event)?, handle!(buffer)?.0.view(span(offset, size)?)?);
        let queue = or_default_of(optional!(handle, queue)?, part.device())?;
        ferry_event::offer(event, queue.upload(&part, 0, copy_of(bytes!(data, size)?)?)?)
    })
}

/// Starts copying `size` bytes from `offset` on to the host.
///
/// Ownership: the caller frees `*download`.
/// Threading: any thread; queues the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_queue_download(
    queue: *const ferry_queue,
    buffer: *const ferry_buffer,
    offset: usize,
    size: usize,
    download: *mut *mut ferry_download,
) -> *mut ferry_error {
    guard(|| {
        let (download, buffer) = (out!(download)?, &handle!(buffer)?.0);
        let queue = or_default_of(optional!(handle, queue)?, buffer.device())?;
        let started = queue.download(buffer, span(offset, size)?)?;
        let event = started.event().clone();
        download.give(ferry_download { event, bytes: LazyLock::new(Box::new(|| started.wait())) })
    })
}

/// Copies `size` bytes between two buffers, or within one, where they may overlap. A null queue is
/// that of `to`'s device.
///
/// Ownership: the caller frees `*event`, if `event` is not null.
/// Threading: any thread; queues the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_queue_copy(
    queue: *const ferry_queue,
    from: *const ferry_buffer,
    from_offset: usize,
    size: usize,
    to: *mut ferry_buffer,
    to_offset: usize,
    event: *mut *mut ferry_event,
) -> *mut ferry_error {
    guard(|| {
        let (event, from, to) = (optional!(out, event)?, &handle!(from)?.0, &handle!(to)?.0);
        let queue = or_default_of(optional!(handle, queue)?, to.device())?;
        ferry_event::offer(event, queue.copy(from, span(from_offset, size)?, to, to_offset)?)
    })
}

/// Gives the event that tells when the bytes have arrived.
///
/// Ownership: the caller frees `*event`.
/// Threading: any thread; does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_download_event(
    download: *const ferry_download,
    event: *mut *mut ferry_event,
) -> *mut ferry_error {
    guard(|| out!(event)?.give(ferry_event(handle!(download)?.event.clone())))
}

/// Copies the bytes to `data`, once they have arrived. `size` must be their number.
///
/// Ownership: unchanged.
/// Threading: any thread; waits for the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_download_read(
    download: *const ferry_download,
    size: usize,
    data: *mut c_void,
) -> *mut ferry_error {
    guard(|| {
        let bytes = handle!(download)?.bytes.as_ref().map_err(Clone::clone)?;
        if size != bytes.len() {
            return Err(invalid(format!(
                "the download has {} bytes, and `size` is {size}",
                bytes.len()
            )));
        }
        bytes_mut!(data, size).map(|data| data.copy_from_slice(bytes))
    })
}

/// Makes `size` zero bytes of pinned memory at `*data`. The functions that read and write buffers
/// and arrays recognise any part of it. Pinning is slow, so keep it and use it often.
///
/// Ownership: the caller frees `*pinned`, and `*data` lives as long as that.
/// Threading: any thread; may wait for a driver to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ferry_pinned_new(
    device: *const ferry_device,
    size: usize,
    data: *mut *mut c_void,
    pinned: *mut *mut ferry_pinned,
) -> *mut ferry_error {
    guard(|| {
        let (data, pinned) = (out!(data)?, out!(pinned)?);
        let mut memory = Pinned::<u8>::zeros(device!(device)?, size)?;
        data.set(memory.as_mut_ptr().cast())?;
        pinned.give(ferry_pinned { _memory: memory })
    })
}
