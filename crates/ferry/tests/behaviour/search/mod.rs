//! Searches, against a plain loop on the host.

mod answers;
mod checkpoints;
mod control;
mod mistakes;
mod scores;
mod spaces;
mod splitter;
mod sums;

use ferry::search::{Goal, Outcome, Score, Search, Space};
use ferry::{Backend, Device, Error, Scalar};

use crate::harness::{for_each_device, sample};

/// A space of this size is scored in rows.
const LARGE: u64 = 1 << 20;

/// A score's type, its value from the hash `h`, and the same on the host.
type Typed<T> = (&'static str, &'static str, fn(u32) -> T);

const MIX: &str = "uint mix32(ulong x) { x *= 0x9e3779b97f4a7c15; x ^= x >> 29; return x * 0xbf58476d1ce4e5b9 >> 32; }\n";

fn mix32(x: u64) -> u32 {
    let x = x.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((x ^ (x >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

/// The source can call `mix32`, which takes its first line.
fn search(source: &str, space: ferry::Result<Space>, goal: Goal) -> Search {
    Search::new(&Score::build(format!("{MIX}{source}")).unwrap(), space.unwrap(), goal)
}

fn on(device: &Device, search: Search) -> Search {
    search.devices(std::slice::from_ref(device))
}

#[track_caller]
fn run(device: &Device, search: Search) -> Outcome {
    on(device, search).run().unwrap()
}

#[track_caller]
fn refusal(device: &Device, search: Search) -> Error {
    on(device, search).run().unwrap_err()
}

fn found(outcome: &Outcome) -> Vec<(u64, Scalar)> {
    outcome.best.iter().map(|point| (point.index, point.value)).collect()
}

fn all_devices() -> Vec<Device> {
    let mut devices = Vec::new();
    for_each_device(|device| devices.push(device.clone()));
    devices
}

/// For what does not depend on the device.
fn one_device() -> Device {
    let devices = all_devices();
    devices.iter().find(|device| device.backend() == Backend::Cpu).unwrap_or(&devices[0]).clone()
}
