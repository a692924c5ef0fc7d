//! Copies between the host and a buffer, in chunks. wgpu moves only whole words.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::mpsc;

use wgpu::BufferUsages;

use super::device::Context;
use super::queue::{Batch, Command};
use crate::device::Marker;
use crate::error::Result;
use crate::lock;

pub(super) const WORD: u64 = wgpu::COPY_BUFFER_ALIGNMENT;
const CHUNK_BYTES: u64 = 4 << 20;
/// The host copies one chunk while the device copies the others.
const CHUNKS_IN_FLIGHT: usize = 3;

/// A range of a buffer on its way to the host.
struct Download {
    range: Range<u64>,
    staging: wgpu::Buffer,
    batch: Batch,
    mapped: mpsc::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
}

impl Context {
    pub(super) fn write(&self, buffer: &wgpu::Buffer, offset: u64, data: &[u8]) -> Result<()> {
        let to_boundary = (offset.next_multiple_of(WORD) - offset) as usize;
        let (head, rest) = data.split_at(to_boundary.min(data.len()));
        let (words, tail) = rest.split_at(rest.len() - rest.len() % WORD as usize);
        let start = offset + head.len() as u64;
        self.write_within_word(buffer, offset, head)?;
        self.write_within_word(buffer, start + words.len() as u64, tail)?;
        self.write_words(buffer, start, words)
    }

    fn write_within_word(&self, buffer: &wgpu::Buffer, offset: u64, data: &[u8]) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        let (mut word, within) = ([0; WORD as usize], offset % WORD);
        self.read(buffer, offset - within, &mut word)?;
        word[within as usize..][..data.len()].copy_from_slice(data);
        self.write_words(buffer, offset - within, &word)
    }

    fn write_words(&self, buffer: &wgpu::Buffer, offset: u64, data: &[u8]) -> Result<()> {
        let mut in_flight = VecDeque::new();
        for (chunk, index) in data.chunks(CHUNK_BYTES as usize).zip(0..) {
            if in_flight.len() == CHUNKS_IN_FLIGHT {
                in_flight.pop_front().as_ref().map(Batch::wait).transpose()?;
            }
            self.gpu.queue.write_buffer(buffer, offset + index * CHUNK_BYTES, chunk);
            let batch = self.queue.push(Command::StagedWrites)?;
            if chunk.len() as u64 == CHUNK_BYTES {
                batch.submit()?;
            }
            in_flight.push_back(batch);
        }
        Ok(())
    }

    pub(super) fn read(&self, buffer: &wgpu::Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        let end = (offset + data.len() as u64).next_multiple_of(WORD);
        let mut in_flight = VecDeque::new();
        for start in (offset - offset % WORD..end).step_by(CHUNK_BYTES as usize) {
            if in_flight.len() == CHUNKS_IN_FLIGHT
                && let Some(oldest) = in_flight.pop_front()
            {
                self.finish_download(oldest, offset, data)?;
            }
            in_flight.push_back(self.start_download(buffer, start..end.min(start + CHUNK_BYTES))?);
        }
        in_flight.into_iter().try_for_each(|download| self.finish_download(download, offset, data))
    }

    fn start_download(&self, buffer: &wgpu::Buffer, range: Range<u64>) -> Result<Download> {
        let spare = lock(&self.staging).pop();
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let staging = spare.map_or_else(|| self.allocator.buffer(CHUNK_BYTES, usage), Ok)?;
        let bytes = range.end - range.start;
        let (from, to) = ((buffer.clone(), range.start), (staging.clone(), 0));
        let batch = self.queue.push(Command::Copy { from, to, bytes })?;
        batch.submit()?;
        let (report, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, ..bytes, move |result| _ = report.send(result));
        Ok(Download { range, staging, batch, mapped })
    }

    /// `data` is the whole read, which starts at `offset` in the buffer.
    fn finish_download(&self, download: Download, offset: u64, data: &mut [u8]) -> Result<()> {
        let Download { range, staging, batch, mapped } = download;
        // This wait maps the buffer, unless another thread's is doing so already.
        batch.wait()?;
        let mapping = mapped.recv().map_err(|error| self.gpu.fail(error))?;
        mapping.map_err(|error| self.gpu.fail(error))?;
        let view = staging.get_mapped_range(..range.end - range.start);
        let view = view.map_err(|error| self.gpu.fail(error))?;
        let wanted = range.start.max(offset)..range.end.min(offset + data.len() as u64);
        let counted_from = |base| (wanted.start - base) as usize..(wanted.end - base) as usize;
        data[counted_from(offset)].copy_from_slice(&view[counted_from(range.start)]);
        drop(view);
        staging.unmap();
        let mut spares = lock(&self.staging);
        if spares.len() < CHUNKS_IN_FLIGHT {
            spares.push(staging);
        }
        self.gpu.check()
    }
}
