//! One way of running a workload, and Ferry's.

use std::time::Instant;

use ferry::{Arg, Buffer, BuildOptions, Device, Grid, Kernel, Program, Queue};

use crate::Result;
use crate::workloads::{Input, Workload};

/// A workload that is compiled, with its data on a device.
pub trait Contender {
    /// Launches it this many times, and waits once.
    fn run(&self, launches: u32) -> Result<()>;
    /// The contents of its last buffer.
    fn output(&self) -> Result<Vec<u32>>;
}

pub struct Ferry {
    pub build_seconds: f64,
    queue: Queue,
    kernel: Kernel,
    grid: Grid,
    inputs: Vec<Input<Buffer<u32>>>,
}

impl Ferry {
    pub fn new(device: &Device, workload: &Workload, is_checked: bool) -> Result<Self> {
        let options = match is_checked {
            true => BuildOptions::new(),
            // SAFETY: the workloads stay inside their buffers, as their checked runs show.
            false => unsafe { BuildOptions::new().unchecked() },
        };
        let start = Instant::now();
        let kernel =
            Program::build_with(device, workload.source, &options)?.kernel(workload.name)?;
        Ok(Self {
            build_seconds: start.elapsed().as_secs_f64(),
            queue: Queue::new(device)?,
            kernel,
            grid: Grid::new(workload.global).local(workload.local),
            inputs: upload(device, workload)?,
        })
    }

    /// Undoes what the launches so far have done to the data.
    pub fn upload_again(&mut self, device: &Device, workload: &Workload) -> Result<()> {
        self.inputs = upload(device, workload)?;
        Ok(())
    }
}

fn upload(device: &Device, workload: &Workload) -> Result<Vec<Input<Buffer<u32>>>> {
    workload.upload(|words| Ok(Buffer::from_slice(device, words)?))
}

impl Contender for Ferry {
    fn run(&self, launches: u32) -> Result<()> {
        let args: Vec<_> = (self.inputs.iter())
            .map(|input| match input {
                Input::Scalar(bits) => Arg::bytes(bytemuck::bytes_of(bits)),
                Input::Buffer(buffer) => Arg::untyped(buffer),
            })
            .collect();
        for _ in 0..launches {
            self.queue.launch(&self.kernel, self.grid, &args)?;
        }
        Ok(self.queue.finish()?)
    }

    fn output(&self) -> Result<Vec<u32>> {
        Ok(Input::output(&self.inputs).to_vec()?)
    }
}
