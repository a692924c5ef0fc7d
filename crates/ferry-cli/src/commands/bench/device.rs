//! The `device` suite: memory, transfers, arithmetic and the cost of a launch.

use std::io::{self, Write};

use ferry::{Buffer, Device, Kernel, Program, args};
use serde::Serialize;

use super::timing::{Launch, calibrated};
use super::{STARTS, build, figure};
use crate::failure::Result;
use crate::output::write_table;

/// Two buffers of this size are past the caches of nearly every device.
const BUFFER_BYTES: u64 = 256 << 20;
const MOST_REPEATS: u32 = 1 << 12;
/// These two describe `multiply_add` in `device.cl`.
const CHAINS: u32 = 8;
const STEPS_A_TURN: u32 = 8;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    memory: Memory,
    float_flops: f64,
    /// `None` on a device without doubles.
    double_flops: Option<f64>,
    queued_launch_seconds: f64,
    awaited_launch_seconds: f64,
}

#[derive(Serialize)]
struct Memory {
    buffer_bytes: usize,
    /// What a copying kernel reads and writes, together.
    memory_bytes_per_second: f64,
    upload_bytes_per_second: f64,
    download_bytes_per_second: f64,
}

struct Suite<'a> {
    device: &'a Device,
    program: Program,
    faults: &'a mut Vec<String>,
}

pub fn measure(device: &Device, faults: &mut Vec<String>) -> Result<Report> {
    let program = build(device, "device.cl", include_str!("device.cl"))?;
    let mut suite = Suite { device, program, faults };
    Ok(Report {
        memory: suite.memory()?,
        float_flops: suite.flops("float")?,
        double_flops: device.has_doubles().then(|| suite.flops("double")).transpose()?,
        queued_launch_seconds: suite.launch_seconds(false)?,
        awaited_launch_seconds: suite.launch_seconds(true)?,
    })
}

/// The seconds that one call of `work` takes, when many follow one another.
fn seconds_each(device: &Device, mut work: impl FnMut() -> ferry::Result<()>) -> Result<f64> {
    let queue = device.default_queue()?;
    let timing = calibrated(MOST_REPEATS, |repeats| {
        (0..repeats).try_for_each(|_| work())?;
        Ok(queue.finish()?)
    })?;
    Ok(timing.seconds / f64::from(timing.amount))
}

impl Suite<'_> {
    /// The same data goes up, through a kernel and down, so one comparison checks all three.
    fn memory(&mut self) -> Result<Memory> {
        let device = self.device;
        let room = device.memory_bytes().map_or(u64::MAX, |bytes| bytes / 8);
        let len = BUFFER_BYTES.min(device.max_buffer_bytes()).min(room) as usize / 16;
        // Of a prime length, so that a block in the wrong place does not match.
        let pattern: Vec<[u32; 4]> = (1..=65_521).map(|n| [n, !n, n * n, n << 16]).collect();
        let mut sent = pattern.repeat(len.div_ceil(pattern.len()));
        sent.truncate(len);
        let mut received = vec![[0; 4]; len];
        let (from, to) = (Buffer::zeros(device, len)?, Buffer::zeros(device, len)?);
        let copy: Kernel = self.program.kernel("copy")?;

        let upload = seconds_each(device, || from.write(0, &sent))?;
        let kernel = seconds_each(device, || copy.launch(len, args![&from, &to]).map(drop))?;
        let download = seconds_each(device, || to.read(0, &mut received))?;
        if received != sent {
            self.faults.push("data changed on its way to the device and back".to_owned());
        }
        let buffer_bytes = size_of_val(sent.as_slice());
        Ok(Memory {
            buffer_bytes,
            memory_bytes_per_second: 2.0 * buffer_bytes as f64 / kernel,
            upload_bytes_per_second: buffer_bytes as f64 / upload,
            download_bytes_per_second: buffer_bytes as f64 / download,
        })
    }

    fn flops(&mut self, scalar: &str) -> Result<f64> {
        let kernel = self.program.kernel(&format!("multiply_add_{scalar}"))?;
        let results = Buffer::<f32>::zeros(self.device, Launch::MOST_ITEMS as usize)?;
        let timing = calibrated(Launch::MOST_AMOUNT, |amount| {
            let launch = Launch::of_amount(amount);
            let grid = launch.grid(self.device);
            Ok(kernel.launch(grid, args![&results, 1, 1, launch.turns])?.wait()?)
        })?;

        // Each step adds exactly 1, so the result counts the steps that were taken.
        let launch = Launch::of_amount(timing.amount);
        let sums = results.to_vec()?;
        let is_right = |item: usize| {
            let end = |chain| chain + (item % STARTS) as u32 + launch.turns * STEPS_A_TURN;
            sums[item] == (0..CHAINS).map(end).sum::<u32>() as f32
        };
        if !launch.sample().all(is_right) {
            self.faults.push(format!("{scalar} arithmetic gave wrong results"));
        }
        Ok(2.0 * launch.total_turns() * f64::from(CHAINS * STEPS_A_TURN) / timing.seconds)
    }

    fn launch_seconds(&mut self, waits_for_each: bool) -> Result<f64> {
        let kernel = self.program.kernel("count")?;
        let counter = Buffer::<u32>::zeros(self.device, 1)?;
        let mut launches = 0;
        let seconds = seconds_each(self.device, || {
            launches += 1;
            let launched = kernel.launch(1, args![&counter])?;
            if waits_for_each { launched.wait() } else { Ok(()) }
        })?;
        let counted = counter.to_vec()?[0];
        if counted != launches {
            self.faults.push(format!("the device counted {counted} of {launches} launches"));
        }
        Ok(seconds)
    }
}

impl Report {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let rate = |bytes: f64| format!("{} GB/s", figure(bytes / 1e9));
        let speed = |flops: f64| format!("{} GFLOP/s", figure(flops / 1e9));
        let time = |seconds: f64| format!("{} microseconds", figure(seconds * 1e6));
        let doubles = self.double_flops.map_or("this device has no doubles".to_owned(), speed);
        let (memory, size) = (&self.memory, self.memory.buffer_bytes >> 20);
        let rows = [
            ["MEASUREMENT".into(), "RESULT".into()],
            [format!("Memory, read and write of {size} MiB"), rate(memory.memory_bytes_per_second)],
            [format!("Upload of {size} MiB"), rate(memory.upload_bytes_per_second)],
            [format!("Download of {size} MiB"), rate(memory.download_bytes_per_second)],
            ["Multiply-add, float".into(), speed(self.float_flops)],
            ["Multiply-add, double".into(), doubles],
            ["A launch, among many queued".into(), time(self.queued_launch_seconds)],
            ["A launch, and the wait for it".into(), time(self.awaited_launch_seconds)],
        ];
        write_table(&rows, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lack_of_doubles_is_said() {
        let memory = Memory {
            buffer_bytes: 1 << 20,
            memory_bytes_per_second: 1.5e9,
            upload_bytes_per_second: 1.0,
            download_bytes_per_second: 1.0,
        };
        let report = Report {
            memory,
            float_flops: 1.0,
            double_flops: None,
            queued_launch_seconds: 1.0,
            awaited_launch_seconds: 1.0,
        };
        let mut text = Vec::new();
        report.write(&mut text).unwrap();
        let text = String::from_utf8(text).unwrap();
        assert!(text.contains("this device has no doubles") && text.contains("1.50 GB/s"));
    }
}
