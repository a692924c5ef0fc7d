//! What Ferry's own algorithms, command and bindings need of the runtime beyond the public API.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Duration;

use ferry_clc::Formula;

use crate::argument::Arg;
pub use crate::argument::{buffer_bytes, value_bytes};
use crate::buffer::Buffer;
pub use crate::buffer::bounds;
use crate::compile;
pub use crate::deferred::Deferred;
use crate::device::Device;
use crate::element::{DataType, Element, ScalarType};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
pub use crate::form::{Form, forcing, form};
use crate::grid::Grid;
pub use crate::harness::{Signature, in_harness, only_for, signature};
pub use crate::interruption::interruptibly;
use crate::pool::{MAILBOX_BYTES, Reuse};
use crate::priority::Priority;
use crate::queue::Queue;
pub use crate::replace::{Destination, Draft};
pub use crate::sharing::{Loan, adopt, is_shared};
pub use crate::tagged::with_tagged_words;

pub fn error(kind: ErrorKind, message: impl Into<String>) -> Error {
    Error::new(kind, message)
}

pub fn no_thread(cause: std::io::Error) -> Error {
    Error::no_thread(cause)
}

/// The error for a panic that was caught.
pub fn from_panic(payload: Box<dyn std::any::Any + Send>) -> Error {
    Error::from_panic(payload)
}

/// An error in a child that was forked after Ferry's first use.
pub fn require_original_process() -> Result<()> {
    crate::process::require_original()
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::invalid(message)
}

/// A buffer with any contents, for the queue's commands to fill.
pub fn uninitialised<T: Element>(queue: &Queue, len: usize) -> Result<Buffer<T>> {
    Buffer::uninitialised(&queue.device, len, Reuse::By(&queue.timeline))
}

/// A few bytes with any contents, for a kernel's result. The host reads them sooner than a
/// buffer's, and kernels reach them more slowly. They are for nothing else: no atomics, no copies.
pub fn mailbox(device: &Device) -> Result<Buffer<u8>> {
    Ok(Buffer::on_loan(device, device.context()?.pool.take_mailbox(device)?, MAILBOX_BYTES))
}

/// The memory of all the buffers that have been made on a device, whether or not they still live.
pub fn bytes_ever_taken(device: &Device) -> Result<u64> {
    Ok(device.context()?.pool.lent_bytes.load(Ordering::Relaxed))
}

/// The same memory as elements of another type. Bytes after the last whole one do not count.
pub fn reinterpret<T: Element, U: Element>(buffer: &Buffer<T>) -> Buffer<U> {
    buffer.reinterpret()
}

pub fn is_same_memory<T: Element, U: Element>(a: &Buffer<T>, b: &Buffer<U>) -> bool {
    Arc::ptr_eq(&a.storage().block, &b.storage().block)
}

/// The same number for all views of one memory, and for no other that is alive.
pub fn memory_identity<T: Element>(buffer: &Buffer<T>) -> usize {
    Arc::as_ptr(&buffer.storage().block).addr()
}

/// The same number for all clones of a queue, and for no other that is alive.
pub fn queue_identity(queue: &Queue) -> usize {
    Arc::as_ptr(&queue.timeline).addr()
}

/// The buffer that a view is part of, and the index at which the view starts. Ferry's own kernels
/// can take these two, and so spare themselves a second build.
pub fn whole<T: Element>(view: &Buffer<T>) -> (Buffer<T>, usize) {
    (view.whole(), (view.as_view().offset / size_of::<T>() as u64) as usize)
}

pub fn overlaps<T: Element, U: Element>(a: &Buffer<T>, b: &Buffer<U>) -> bool {
    let [first, second] =
        [a.as_view(), b.as_view()].map(|view| view.offset..view.offset + view.bytes);
    is_same_memory(a, b) && first.start.max(second.start) < first.end.min(second.end)
}

/// Has `reader` settled, on the writer's thread, before the next command or call that may write
/// any of the buffer's memory; or at once, if another library could.
pub fn settle_before_writes<T: Element>(buffer: &Buffer<T>, reader: Weak<dyn Deferred>) {
    let storage = buffer.storage();
    storage.deferred.add(reader);
    if storage.block.sharers.are_present() {
        storage.deferred.settle();
    }
}

/// Whether a group may wait for one that has already started.
pub fn groups_make_progress(device: &Device) -> bool {
    device.info().groups_make_progress
}

/// The items in a full sub-group, where that is known and the same for every kernel.
pub fn sub_group_size(device: &Device) -> Option<u32> {
    device.info().sub_group_size
}

/// Tells the scheduler roughly how long a launch takes, so that it need not start small.
pub fn expecting(mut grid: Grid, duration: Duration) -> Grid {
    grid.expected = Some(duration);
    grid
}

/// Checks that a user's text is one expression of these numbers, which does nothing but compute.
pub fn check_formula(
    device: &Device,
    text: &str,
    parameters: &[(&str, ScalarType)],
) -> Result<(Formula, ScalarType)> {
    let parameters: Vec<_> = parameters.iter().map(|&(name, ty)| (name, ty.stored_as())).collect();
    let capabilities = &device.info().capabilities;
    let check = || ferry_clc::check_formula("expression", text, &parameters, capabilities);
    let formula = compile::on_compiler_stack(|| check().map_err(compile::refusal))?;
    let result = ScalarType::of(formula.result);
    Ok((formula, result))
}

/// The last command that was given to write any of a buffer's memory.
pub fn last_write<T: Element>(buffer: &Buffer<T>) -> Event {
    buffer.storage().block.last_write().unwrap_or_else(Event::done)
}

/// For a thread that is about to wait for a buffer on a queue's behalf. Only an interactive queue
/// lends its priority, so that reading a background result leaves the work in the background.
pub fn hasten_writer<T: Element>(buffer: &Buffer<T>, queue: &Queue) -> Result<()> {
    crate::process::require_original()?;
    if queue.priority() == Priority::Interactive {
        Event::lend(vec![last_write(buffer)], Priority::Interactive);
    }
    Ok(())
}

/// An argument that owns its buffer of `scalar`s, or else fails the launch with an error.
pub fn owning_argument(buffer: Result<Buffer<u8>>, scalar: ScalarType) -> Arg<'static> {
    Arg::owning(buffer, DataType::Number { scalar, lanes: 1 })
}

/// The event of an operation that had nothing to do.
pub fn nothing_to_wait_for() -> Event {
    Event::done()
}

/// What tells a card from the host's others in every process, where the driver says.
pub fn card_identity(device: &Device) -> Option<String> {
    let identity = device.info().identity;
    identity.uuid.map(|uuid| format!("{uuid:?}")).or(identity.pci.map(|pci| format!("{pci:?}")))
}
