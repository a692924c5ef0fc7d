//! Which of many like cases a device runs. Each case that is left out is named in the test's output.

use std::fmt::Debug;

use ferry::{Backend, Device, DeviceKind};

use super::{Random, seed};

/// Whether it is PoCL, lavapipe or their like, which take a second or so for each program.
pub fn compiles_slowly(device: &Device) -> bool {
    device.kind() == DeviceKind::Cpu && device.backend() != Backend::Cpu
}

/// Whether to run a case: always, except that a device that compiles slowly gets a seeded sample of
/// one in `share`.
pub fn is_sampled(device: &Device, case: impl Debug, share: u64) -> bool {
    !compiles_slowly(device) || is_in_sample(case, share)
}

/// Whether a case is in this seed's sample of one in `share`.
pub fn is_in_sample(case: impl Debug, share: u64) -> bool {
    let text = format!("{case:?}");
    let mixed = text.bytes().fold(0, |state, byte| Random::new(state ^ u64::from(byte)).next());
    told(case, mixed.is_multiple_of(share))
}

/// As [`is_sampled`], for a list: every `share`th case, so that at least one of so many is run.
pub fn sample<T: Debug>(
    device: &Device,
    share: usize,
    cases: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = T> {
    let step = if compiles_slowly(device) { share } else { 1 };
    let chosen = (seed() as usize + device.backend() as usize) % step;
    let is_run = move |(place, case): &(usize, T)| told(case, place % step == chosen);
    cases.into_iter().enumerate().filter(is_run).map(|(_, case)| case)
}

fn told(case: impl Debug, is_run: bool) -> bool {
    if !is_run {
        println!("  not in this seed's sample: {case:?}");
    }
    is_run
}
