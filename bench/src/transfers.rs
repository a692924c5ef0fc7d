//! Times transfers between the host and each device, beside CUDA's own copy on the same card.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use ferry::{Backend, Buffer, Device, Pinned, Queue};

use crate::Result;
use crate::peers::cuda::{self, Memory};
use crate::report::{Peer, Report, Row};
use crate::timing::{Sampler, percentile, seconds, take_turns};

const TURNS: u32 = 3;
/// A sample of a smaller transfer repeats it, up to this many bytes or 200 times.
const SAMPLE_BYTES: usize = 64 << 20;

/// Memory on a device, through one contender.
trait Far {
    fn write(&self, words: &[u32]) -> Result<()>;
    fn read(&self, words: &mut [u32]) -> Result<()>;
    fn to_vec(&self) -> Result<Vec<u32>>;
}

impl Far for Buffer<u32> {
    fn write(&self, words: &[u32]) -> Result<()> {
        Ok(self.write(0, words)?)
    }

    fn read(&self, words: &mut [u32]) -> Result<()> {
        Ok(self.read(0, words)?)
    }

    fn to_vec(&self) -> Result<Vec<u32>> {
        Ok(self.to_vec()?)
    }
}

impl Far for Memory {
    fn write(&self, words: &[u32]) -> Result<()> {
        self.write(words)
    }

    fn read(&self, words: &mut [u32]) -> Result<()> {
        self.read(words)
    }

    fn to_vec(&self) -> Result<Vec<u32>> {
        self.to_vec()
    }
}

struct Bench<'a> {
    devices: &'a [Device],
    /// The peer's device.
    cuda: Option<&'a Device>,
    report: &'a mut Report,
}

pub fn run(devices: &[Device], is_small: bool, report: &mut Report) -> Result<()> {
    let cuda = devices.iter().find(|device| device.backend() == Backend::Cuda);
    cuda.map(cuda::bind).transpose()?;
    let mut bench = Bench { devices, cuda, report };
    let largest = if is_small { 64 << 20 } else { 1 << 30 };
    let words: Vec<_> = (0..largest as u32 / 4).map(|i| i.wrapping_mul(0x9e37_79b9)).collect();
    for bytes in [64, 1 << 20, 64 << 20].into_iter().filter(|&bytes| bytes < largest) {
        bench.ordinary(&words[..bytes / 4], false)?;
    }
    bench.ordinary(&words, true)?;
    for device in devices {
        bench.pinned(device, &words)?;
        bench.queued(device, &words)?;
        bench.small_beside_large(device, &words)?;
    }
    Ok(())
}

fn size_of_words(words: &[u32]) -> String {
    let bytes = size_of_val(words);
    let unit = bytes.ilog2() as usize / 10;
    format!("{} {}", bytes >> (10 * unit), ["bytes", "KiB", "MiB", "GiB"][unit])
}

fn require_equal(found: &[u32], sent: &[u32]) -> Result<()> {
    if found == sent { Ok(()) } else { Err("a transfer gave back other data".into()) }
}

/// The time of each one's write of `from` and of its read into `to`, which must then be the same.
fn there_and_back(fars: &[&dyn Far], from: &[u32], to: &mut [u32]) -> Result<[Vec<f64>; 2]> {
    let (repeats, to) = ((SAMPLE_BYTES / size_of_val(from)).clamp(1, 200), RefCell::new(to));
    for far in fars {
        let mut to = to.borrow_mut();
        to.fill(1);
        far.write(from).and_then(|()| far.read(&mut to)).and_then(|()| require_equal(&to, from))?;
    }
    let time = |transfer: &dyn Fn(&dyn Far) -> Result<()>| {
        let samplers = fars.iter().map(|&far| -> Sampler<'_> {
            let repeated = move || (0..repeats).try_for_each(|_| transfer(far));
            Box::new(move || Ok(seconds(repeated)? / repeats as f64))
        });
        take_turns(samplers.collect(), TURNS)
    };
    Ok([time(&|far| far.write(from))?, time(&|far| far.read(&mut to.borrow_mut()))?])
}

/// The time that a new vector takes to arrive, without that of freeing it.
fn time_arrival(sent: &[u32], fetch: impl FnOnce() -> Result<Vec<u32>>) -> Result<f64> {
    let mut found = Vec::new();
    let time = seconds(|| fetch().map(|words| found = words))?;
    require_equal(&found, sent).map(|()| time)
}

impl Bench<'_> {
    fn add(&mut self, work: String, device: &Device, seconds: f64, peer: Option<(&str, f64)>) {
        let peer = peer.map(|(name, seconds)| Peer { name: name.to_owned(), seconds });
        let device = device.id().to_owned();
        self.report.add(Row { suite: "transfers", work, device, seconds, peer });
    }

    fn ordinary(&mut self, words: &[u32], with_new_vector: bool) -> Result<()> {
        let buffers = self.devices.iter().map(|device| Buffer::<u32>::zeros(device, words.len()));
        let buffers = buffers.collect::<ferry::Result<Vec<_>>>()?;
        let peer = self.cuda.map(|_| Memory::new(words)).transpose()?;
        let mut fars: Vec<&dyn Far> = buffers.iter().map(|buffer| buffer as _).collect();
        fars.extend(peer.iter().map(|memory| memory as &dyn Far));
        let [up, down] = there_and_back(&fars, words, &mut vec![0; words.len()])?;
        let mut rows = vec![("from ordinary memory", up), ("to ordinary memory", down)];
        if with_new_vector {
            let times = fars.iter().map(|far| time_arrival(words, || far.to_vec()));
            rows.push(("to a new vector, once", times.collect::<Result<_>>()?));
        }
        for (work, times) in rows {
            let peer = times.get(buffers.len()).map(|&time| ("cudaMemcpy", time));
            for (device, &time) in self.devices.iter().zip(&times) {
                self.add(format!("{} {work}", size_of_words(words)), device, time, peer);
            }
        }
        Ok(())
    }

    fn pinned(&mut self, device: &Device, words: &[u32]) -> Result<()> {
        // Elsewhere, pinned memory is ordinary memory.
        if !matches!(device.backend(), Backend::Cuda | Backend::OpenCl | Backend::Vulkan) {
            return Ok(());
        }
        let words = &words[..words.len() / 4];
        let (from, mut to) =
            (Pinned::from_slice(device, words)?, Pinned::zeros(device, words.len())?);
        let buffer = Buffer::<u32>::zeros(device, words.len())?;
        let peer = (self.cuda == Some(device)).then(|| Memory::new(words)).transpose()?;
        let mut fars: Vec<&dyn Far> = vec![&buffer];
        fars.extend(peer.iter().map(|memory| memory as &dyn Far));
        for (way, times) in ["from", "to"].iter().zip(there_and_back(&fars, &from, &mut to)?) {
            let peer = times.get(1).map(|&time| ("cudaMemcpy, pinned", time));
            self.add(
                format!("{} {way} pinned memory", size_of_words(words)),
                device,
                times[0],
                peer,
            );
        }
        Ok(())
    }

    /// Through a queue, whose scheduler cuts them into slices.
    fn queued(&mut self, device: &Device, words: &[u32]) -> Result<()> {
        let (queue, size) = (Queue::new(device)?, size_of_words(words));
        let buffer = Buffer::<u32>::zeros(device, words.len())?;
        let copy = Buffer::from_slice(device, words)?.to_vec()?;
        let time = seconds(|| Ok(queue.upload(&buffer, 0, copy)?.wait()?))?;
        self.add(format!("{size} by upload, once"), device, time, None);
        let time = time_arrival(words, || Ok(queue.download(&buffer, 0..words.len())?.wait()?))?;
        self.add(format!("{size} by download, once"), device, time, None);
        if let Some(other) = self.devices.iter().find(|&other| other != device) {
            let (queue, copied) = (Queue::new(other)?, Buffer::zeros(other, words.len())?);
            copied.write(0, &[1])?;
            let time = seconds(|| Ok(queue.copy(&buffer, 0..words.len(), &copied, 0)?.wait()?))?;
            require_equal(&copied.to_vec()?, words)?;
            self.add(format!("{size} to another back end, once"), device, time, None);
        }
        Ok(())
    }

    fn small_beside_large(&mut self, device: &Device, words: &[u32]) -> Result<()> {
        let large = Buffer::from_slice(device, words)?;
        let (small, mut found) = (Buffer::from_slice(device, &words[..16])?, [0; 16]);
        let (is_over, mut times) = (AtomicBool::new(false), Vec::new());
        std::thread::scope(|scope| -> Result<()> {
            let writer = scope.spawn(|| {
                let written = (0..4).try_for_each(|_| large.write(0, words));
                is_over.store(true, Ordering::Relaxed);
                written
            });
            while times.is_empty() || !is_over.load(Ordering::Relaxed) {
                times.push(seconds(|| {
                    small.write(0, &words[..16])?;
                    Ok(small.read(0, &mut found)?)
                })?);
            }
            Ok(writer.join().expect("a transfer does not panic")?)
        })?;
        require_equal(&found, &words[..16])?;
        let work = "64 bytes there and back beside a large transfer, 99th percentile";
        self.add(work.to_owned(), device, percentile(&times, 0.99), None);
        Ok(())
    }
}
