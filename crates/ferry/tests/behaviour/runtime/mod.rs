//! Buffers, queues and events: what they hold, and the order in which things happen to it.

mod buffers;
mod queues;
mod stress;
mod threads;
mod transfers;
mod views;

use ferry::{Buffer, Device, ErrorKind, Event, Queue, args};

use crate::harness::{KernelFile, assert_refused_as, kernel_file};

pub const FILE: KernelFile = kernel_file!("runtime.cl");
pub const FILES: &[KernelFile] = &[FILE, views::FILE];

pub const LEN: usize = 64;
/// About a millisecond on a GPU, and ten on a processor.
pub const TURNS: u32 = 50_000;

pub fn filled(device: &Device, value: u32) -> Buffer<u32> {
    Buffer::from_slice(device, &[value; LEN]).unwrap()
}

pub fn add(queue: &Queue, data: &Buffer<u32>, n: u32) -> Event {
    queue.launch(&FILE.kernel(queue.device(), "add"), LEN, args![data, n]).unwrap()
}

pub fn add_late(queue: &Queue, from: &Buffer<u32>, to: &Buffer<u32>, n: u32) -> Event {
    let kernel = FILE.kernel(queue.device(), "add_late");
    queue.launch(&kernel, LEN, args![from, to, n, TURNS]).unwrap()
}

#[track_caller]
pub fn assert_filled(buffer: &Buffer<u32>, value: u32) {
    assert_eq!(buffer.to_vec().unwrap(), [value; LEN]);
}

#[track_caller]
fn assert_invalid(outcome: ferry::Result<impl std::fmt::Debug>, words: &str) {
    assert_refused_as(outcome, ErrorKind::InvalidArgument, words);
}
