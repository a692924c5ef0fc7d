//! Copies between the host and a buffer, in pieces that threads share. wgpu moves only whole words.

use std::sync::mpsc;

use wgpu::{BufferUsages, MapMode};

use super::device::Context;
use super::queue::Command;
use crate::device::Marker;
use crate::error::Result;
use crate::transfer::{Blank, PIECE_BYTES, SMALL_BYTES, Stores, piece_bytes, share};

pub(super) const WORD: u64 = wgpu::COPY_BUFFER_ALIGNMENT;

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
        self.fetch(buffer, offset - within, word.len(), |bytes| word.copy_from_slice(bytes))?;
        word[within as usize..][..data.len()].copy_from_slice(data);
        self.write_words(buffer, offset - within, &word)
    }

    fn write_words(&self, buffer: &wgpu::Buffer, offset: u64, data: &[u8]) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        if data.len() <= SMALL_BYTES {
            self.gpu.queue.write_buffer(buffer, offset, data);
            return self.queue.push(Command::StagedWrites).map(drop);
        }
        let piece = piece_bytes(data.len());
        share(data.chunks(piece).enumerate(), |pieces| {
            for (index, from) in pieces {
                self.send(buffer, offset + (index * piece) as u64, from)?;
            }
            Ok(())
        })
    }

    pub(super) fn read(&self, buffer: &wgpu::Buffer, offset: u64, data: &mut Blank) -> Result<()> {
        let stores = Stores::for_total(data.len());
        let piece = if data.len() <= SMALL_BYTES { SMALL_BYTES } else { piece_bytes(data.len()) };
        share(data.chunks_mut(piece).enumerate(), |pieces| {
            for (index, to) in pieces {
                let start = offset + (index * piece) as u64;
                self.fetch(buffer, start, to.len(), |from| stores.copy(from, to))?;
            }
            Ok(())
        })
    }

    /// Writes whole words through a staging buffer. Spare ones are kept mapped.
    fn send(&self, buffer: &wgpu::Buffer, offset: u64, data: &[u8]) -> Result<()> {
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let size = PIECE_BYTES as u64;
        let mapped = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: true };
        let make = || self.gpu.attempt(|| self.gpu.device.create_buffer(&mapped));
        let (staging, bytes) = (self.writable_staging.take(make)?, data.len() as u64);
        let view = staging.get_mapped_range_mut(..bytes);
        view.map_err(|error| self.gpu.fail(error))?.copy_from_slice(data);
        staging.unmap();
        let (from, to) = ((staging.clone(), 0), (buffer.clone(), offset));
        self.map_after(Command::Copy { from, to, bytes }, &staging, MapMode::Write, size)?;
        self.writable_staging.give_back(staging);
        Ok(())
    }

    /// Shows `take` the bytes of one piece.
    fn fetch(
        &self,
        buffer: &wgpu::Buffer,
        offset: u64,
        length: usize,
        take: impl FnOnce(&[u8]),
    ) -> Result<()> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        // A piece that starts inside a word touches one word more.
        let make = || self.allocator.buffer(PIECE_BYTES as u64 + WORD, usage);
        let (staging, within) = (self.readable_staging.take(make)?, offset % WORD);
        let bytes = (within + length as u64).next_multiple_of(WORD);
        let (from, to) = ((buffer.clone(), offset - within), (staging.clone(), 0));
        self.map_after(Command::Copy { from, to, bytes }, &staging, MapMode::Read, bytes)?;
        let view = staging.get_mapped_range(..bytes).map_err(|error| self.gpu.fail(error))?;
        take(&view[within as usize..][..length]);
        drop(view);
        staging.unmap();
        self.readable_staging.give_back(staging);
        self.gpu.check()
    }

    /// Runs a copy, and then maps the first `bytes` of its staging buffer.
    fn map_after(
        &self,
        copy: Command,
        staging: &wgpu::Buffer,
        mode: MapMode,
        bytes: u64,
    ) -> Result<()> {
        let batch = self.queue.push(copy)?;
        batch.submit()?;
        let (report, mapped) = mpsc::channel();
        staging.map_async(mode, ..bytes, move |result| _ = report.send(result));
        // This wait maps the buffer, unless another thread's is doing so already.
        batch.wait()?;
        let mapping = mapped.recv().map_err(|error| self.gpu.fail(error))?;
        mapping.map_err(|error| self.gpu.fail(error))
    }
}
