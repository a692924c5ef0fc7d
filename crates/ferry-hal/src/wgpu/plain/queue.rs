//! Gathers commands into batches. Whoever waits for a batch submits it, unless that has been done.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::gpu::{Gpu, Submission};
use super::timer::Stopwatch;
use crate::device::Marker;
use crate::error::Result;
use crate::lock;
use crate::wgpu::submitter::Submitter;

pub(super) enum Command {
    Launch(Launch),
    Copy {
        from: (wgpu::Buffer, u64),
        to: (wgpu::Buffer, u64),
        bytes: u64,
    },
    Zero {
        buffer: wgpu::Buffer,
        bytes: Range<u64>,
    },
    StartTimer(Arc<Stopwatch>),
    StopTimer(Arc<Stopwatch>),
    /// Carries along the writes that wgpu has staged.
    StagedWrites,
}

pub(super) struct Launch {
    pub pipeline: wgpu::ComputePipeline,
    pub buffers: wgpu::BindGroup,
    pub arguments: LaunchArguments,
    pub groups: [u32; 3],
}

pub(super) enum LaunchArguments {
    Immediate(Vec<u8>),
    Uniform(wgpu::BindGroup),
}

/// The device's one queue, which all streams share. Dropping it submits what is left.
pub(super) struct Queue {
    shared: Arc<Shared>,
    submitter: Submitter,
}

struct Shared {
    gpu: Arc<Gpu>,
    open: Mutex<OpenBatch>,
    /// Held from taking a batch until it is submitted, which keeps batches in order.
    submitting: Mutex<()>,
}

#[derive(Default)]
struct OpenBatch {
    commands: Vec<Command>,
    submission: Arc<OnceLock<Submission>>,
}

/// Some commands that are submitted together.
#[derive(Clone)]
pub(super) struct Batch {
    shared: Arc<Shared>,
    submission: Arc<OnceLock<Submission>>,
}

impl Queue {
    pub fn new(gpu: Arc<Gpu>) -> Result<Self> {
        let (open, submitting) = Default::default();
        Ok(Self {
            shared: Arc::new(Shared { gpu, open, submitting }),
            submitter: Submitter::new()?,
        })
    }

    pub fn push(&self, command: Command) -> Result<Batch> {
        self.shared.gpu.check()?;
        let mut open = lock(&self.shared.open);
        open.commands.push(command);
        let (is_first, submission) = (open.commands.len() == 1, Arc::clone(&open.submission));
        drop(open);
        let batch = Batch { shared: Arc::clone(&self.shared), submission };
        if is_first {
            let batch = batch.clone();
            // The device remembers a failure, and gives it to whoever asks next.
            self.submitter.soon(move || _ = batch.submit());
        }
        Ok(batch)
    }
}

impl Shared {
    fn submit(&self) -> Result<()> {
        let _submitting = lock(&self.submitting);
        let mut open = lock(&self.open);
        if open.commands.is_empty() {
            return self.gpu.check();
        }
        let commands = std::mem::take(&mut open.commands);
        let submission = std::mem::take(&mut open.submission);
        drop(open);
        self.gpu.check()?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encode(&mut encoder, &commands);
        let _ = submission.set(self.gpu.submit(encoder)?);
        Ok(())
    }
}

fn encode(encoder: &mut wgpu::CommandEncoder, commands: &[Command]) {
    let both_launch = |a: &_, b: &_| matches!((a, b), (Command::Launch(_), Command::Launch(_)));
    for run in commands.chunk_by(both_launch) {
        match &run[0] {
            Command::Launch(_) => {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                for command in run {
                    if let Command::Launch(launch) = command {
                        launch.encode(&mut pass);
                    }
                }
            }
            Command::Copy { from, to, bytes } => {
                encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, *bytes);
            }
            Command::Zero { buffer, bytes } => {
                encoder.clear_buffer(buffer, bytes.start, Some(bytes.end - bytes.start));
            }
            Command::StartTimer(stopwatch) => stopwatch.encode_start(encoder),
            Command::StopTimer(stopwatch) => stopwatch.encode_stop(encoder),
            Command::StagedWrites => {}
        }
    }
}

impl Launch {
    /// wgpu drops a pipeline or a bind group that is already set, and adds the barriers.
    fn encode(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.buffers, &[]);
        match &self.arguments {
            LaunchArguments::Immediate(bytes) => pass.set_immediates(0, bytes),
            LaunchArguments::Uniform(group) => pass.set_bind_group(1, group, &[]),
        }
        let [x, y, z] = self.groups;
        pass.dispatch_workgroups(x, y, z);
    }
}

impl Batch {
    /// Submits it now, unless that has been done.
    pub fn submit(&self) -> Result<Submission> {
        if self.submission.get().is_none() {
            self.shared.submit()?;
        }
        self.submission.get().copied().ok_or_else(|| self.shared.gpu.fail("a submission was lost"))
    }
}

impl Marker for Batch {
    fn is_reached(&self) -> Result<bool> {
        match self.submission.get() {
            Some(&submission) => self.shared.gpu.wait(submission, Some(Duration::ZERO)),
            None => self.shared.gpu.check().map(|()| false),
        }
    }

    fn wait(&self) -> Result<()> {
        let submission = self.submit()?;
        while !self.shared.gpu.wait(submission, None)? {}
        Ok(())
    }
}
