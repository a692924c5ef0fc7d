//! What Ferry aims for on an H100 and its host.

use Limit::{Ratio, Seconds, SecondsMore};

use super::Row;

#[derive(Clone, Copy)]
pub enum Limit {
    /// Ferry's time over its peer's.
    Ratio(f64),
    Seconds(f64),
    /// Ferry's time less its peer's.
    SecondsMore(f64),
}

/// A suite, the start of a work's name, the start of its peer's name, back ends, and their limit.
pub type Target = (&'static str, &'static str, &'static str, &'static [&'static str], Limit);

const CUDA: &[&str] = &["cuda"];
const OPENCL: &[&str] = &["opencl"];
const VULKAN: &[&str] = &["vulkan"];
const CPU: &[&str] = &["cpu"];
const PORTABLE: &[&str] = &["opencl", "vulkan"];
const GPUS: &[&str] = &["cuda", "opencl", "vulkan"];

/// The first that fits a row counts.
pub const TARGETS: &[Target] = &[
    ("kernels", "geometric mean", "hand-written", CUDA, Ratio(1.03)),
    ("kernels", "geometric mean", "plain", OPENCL, Ratio(1.03)),
    ("kernels", "geometric mean", "Ferry on", VULKAN, Ratio(1.25)),
    ("kernels", "", "hand-written", CUDA, Ratio(1.1)),
    ("kernels", "", "plain", OPENCL, Ratio(1.1)),
    ("kernels", "saxpy", "Ferry on", VULKAN, Ratio(1.08)),
    ("kernels", "geometric mean, checked", "", GPUS, Ratio(1.15)),
    ("kernels", "saxpy, checked", "", GPUS, Ratio(1.03)),
    ("sine", "", "hand-written", CUDA, Ratio(1.05)),
    ("launch", "empty", "", CUDA, Ratio(1.25)),
    ("launch", "saxpy of 256, queued", "", VULKAN, Seconds(15e-6)),
    ("compile", "200 lines", "", CPU, Seconds(5e-3)),
    ("schedule", "small job: 99th", "", CUDA, Seconds(1e-3)),
    ("schedule", "small job: 99th", "", OPENCL, Seconds(2e-3)),
    ("schedule", "small job: 99th", "", VULKAN, Seconds(3e-3)),
    ("schedule", "groups of 110 ms, small job: median", "stream", CUDA, Ratio(1.0 / 3.0)),
    ("schedule", "sliced and alone", "", CUDA, Ratio(1.03)),
    ("schedule", "sliced and alone", "", PORTABLE, Ratio(1.08)),
    ("schedule", "another process's frame", "with nothing", GPUS, Ratio(1.5)),
    ("schedule", "cancel", "", GPUS, Seconds(10e-3)),
    ("bindings", "a C program's first result", "", CPU, Seconds(50e-3)),
    ("bindings", "", "from Rust", CUDA, SecondsMore(1e-6)),
    ("bindings", "arrays", "CuPy", CUDA, Ratio(1.0)),
    ("transfers", "1 GiB from ordinary", "", CUDA, Ratio(0.35)),
    ("transfers", "1 GiB to ordinary", "", CUDA, Ratio(0.35)),
    ("linalg", "lu of 1024", "", CUDA, Ratio(1.25)),
    ("linalg", "lu of 4096 in float", "", CUDA, Ratio(1.5)),
    ("linalg", "lu of 8192 in float", "", CUDA, Ratio(1.5)),
    ("linalg", "lu", "", CUDA, Ratio(2.0)),
    ("linalg", "product of 4096 in float", "", CUDA, Ratio(1.0 / 0.75)),
    ("arrays", "sum, 2^28", "", CUDA, Ratio(1.03)),
    ("arrays", "scan, 2^28", "", CUDA, Ratio(1.05)),
    ("arrays", "filter, 2^28", "", CUDA, Ratio(1.1)),
    ("arrays", "reverse in place, 2^28", "", CUDA, Ratio(0.6)),
    ("arrays", "2x + 1, 2^28", "", CUDA, Ratio(1.05)),
    ("arrays", "sum(sqrt(x*x+y*y+z*z)), 2^28", "PyTorch", CUDA, Ratio(0.25)),
    ("arrays", "sum(sqrt(x*x+y*y+z*z)), 2^28", "CuPy", CUDA, Ratio(1.0)),
    ("arrays", "", "CUB", PORTABLE, Ratio(2.0)),
    ("arrays", "sum, 2^24", "", CPU, Ratio(1.0)),
    ("arrays", "scan, 2^24", "", CPU, Ratio(1.0)),
    ("arrays", "sum(sqrt(x*x+y*y+z*z)), 2^24", "", CPU, Ratio(1.0)),
    ("sort", "u32, 2^28", "", CUDA, Ratio(1.15)),
    ("sort", "f32, 2^28", "", CUDA, Ratio(1.15)),
    ("sort", "", "CUB", PORTABLE, Ratio(2.0)),
    ("sort", "", "NumPy", CPU, Ratio(1.5)),
    ("search", "12^12 digits", "CUB", CUDA, Ratio(0.2)),
    ("search", "12^12 digits, with cpu", "", CUDA, Ratio(1.02)),
    ("search", "2^41 hashes", "", CUDA, Ratio(1.03)),
    ("cpu", "geometric mean, first result", "PoCL", CPU, Ratio(1.0 / 20.0)),
    ("cpu", "geometric mean", "PoCL", CPU, Ratio(1.5)),
];

pub fn fits(&(suite, work, peer, backends, _): &Target, row: &Row) -> bool {
    row.suite == suite
        && row.work.starts_with(work)
        && row.peer.as_ref().map_or("", |peer| &peer.name).starts_with(peer)
        && backends.iter().any(|backend| row.device.starts_with(backend))
}

pub fn of(row: &Row) -> Option<Limit> {
    TARGETS.iter().find(|target| fits(target, row)).map(|&(.., limit)| limit)
}

/// The most scratch memory that a suite's works may take, over their input.
pub fn scratch(suite: &str) -> Option<f64> {
    match suite {
        "arrays" => Some(0.01),
        "linalg" => Some(0.1),
        "sort" => Some(1.1),
        _ => None,
    }
}

impl Limit {
    /// A row without the peer that its limit needs has not missed it.
    pub fn allows(self, row: &Row) -> bool {
        let peer = row.peer.as_ref();
        match self {
            Ratio(limit) => row.ratio().is_none_or(|ratio| ratio <= limit),
            Seconds(limit) => row.seconds <= limit,
            SecondsMore(limit) => peer.is_none_or(|peer| row.seconds - peer.seconds <= limit),
        }
    }
}
