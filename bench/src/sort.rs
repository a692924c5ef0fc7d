//! Sorting into a new array, beside CUB on a GPU and NumPy on a processor.
//!
//! Key `i` is a hash of `i`: all 32 bits for `u32`, and for `f32` 24 of them spread from -1 to 1.

use ferry::array::{Number, Order};
use ferry::{Array, Device, DeviceKind};
use ferry_runtime::support::{Form, bytes_ever_taken, forcing, form};

use crate::Result;
use crate::peers::program::{Program, Source};
use crate::report::{Peer, Report, Row};
use crate::timing::{Sampler, seconds, take_turns};

const CUB: Source = Source { name: "sort.cu", text: include_str!("../peers/sort.cu"), flags: &[] };
const NUMPY: Source =
    Source { name: "sort.py", text: include_str!("../peers/sort.py"), flags: &[] };
pub const PEERS: &[Source] = &[CUB, NUMPY];

const TURNS: u32 = 5;
/// The steps between -1 and 0 of the float keys.
const STEPS: f32 = (1 << 23) as f32;

trait Key: Number {
    const NAME: &str;
    fn from_hashes(hashes: &Array<u32>) -> Array<Self>;
    /// Integers that rise with the keys, and tell them apart.
    fn whole(keys: &Array<Self>) -> Array<u32>;
}

impl Key for u32 {
    const NAME: &str = "u32";

    fn from_hashes(hashes: &Array<u32>) -> Array<Self> {
        hashes.clone()
    }

    fn whole(keys: &Array<Self>) -> Array<u32> {
        keys.clone()
    }
}

impl Key for f32 {
    const NAME: &str = "f32";

    fn from_hashes(hashes: &Array<u32>) -> Array<Self> {
        (hashes >> 8).cast::<f32>() * STEPS.recip() - 1.0
    }

    fn whole(keys: &Array<Self>) -> Array<u32> {
        ((keys + 1.0) * STEPS).cast()
    }
}

pub fn run(devices: &[Device], report: &mut Report) -> Result<()> {
    let (gpus, processors): (Vec<_>, _) =
        devices.iter().cloned().partition(|device| device.kind() == DeviceKind::Gpu);
    let rounds = [(gpus, CUB, "CUB", &[28, 22, 16][..]), (processors, NUMPY, "NumPy", &[24])];
    for (devices, source, name, powers) in rounds {
        if devices.is_empty() {
            continue;
        }
        let program = Program::start(source, &devices, report)?;
        let peer = program.as_ref().map(|program| (name, program));
        for &power in powers {
            measure::<u32>(&devices, peer, power, report)?;
            measure::<f32>(&devices, peer, power, report)?;
        }
    }
    Ok(())
}

fn measure<K: Key>(
    devices: &[Device],
    peer: Option<(&str, &Program)>,
    power: u32,
    report: &mut Report,
) -> Result<()> {
    let (len, work) = (1 << power, format!("{}, 2^{power}", K::NAME));
    let runs = if power < 24 { 50 } else { 2 };
    let job = peer.map(|(_, peer)| peer.load(K::NAME, len, report)).transpose()?.flatten();
    let peers_digest =
        job.as_ref().map(|job| job.sample(1).and_then(|_| job.result())).transpose()?;

    let mut contenders: Vec<_> = devices.iter().map(|d| (d, form(d), work.clone())).collect();
    if form(&devices[0]) == Form::Fast {
        contenders.push((&devices[0], Form::Portable, format!("portable form, {work}")));
    }
    let mut samplers: Vec<Sampler<'_>> = Vec::new();
    for &(device, form, ref work) in &contenders {
        let hashes = hashed(&Array::iota(device, len, 0, 1)?);
        let keys = K::from_hashes(&hashes);
        keys.evaluate()?;
        let before = bytes_ever_taken(device)?;
        let sorted = forcing(form, || keys.sorted(Order::Ascending))?;
        let scratch = (bytes_ever_taken(device)? - before) as f64 / (4 * len) as f64 - 1.0;
        report.scratch("sort", work, device.id(), scratch);

        let (given, sorted) = (K::whole(&keys), K::whole(&sorted));
        let digest = (&sorted * &hashes).sum()?.to_string();
        let is_right = sorted.view(0..len - 1)?.less_equal(sorted.view(1..len)?).all()?
            && hashed(&sorted).sum()? == hashed(&given).sum()?
            && peers_digest.as_ref().is_none_or(|theirs| *theirs == digest);
        if !is_right {
            return Err(format!("the sort is wrong on {}: {work}", device.id()).into());
        }
        let sort = move || -> Result<()> {
            let _sorted = forcing(form, || keys.sorted(Order::Ascending))?;
            Ok(keys.queue().finish()?)
        };
        samplers.push(Box::new(move || {
            sort()?;
            Ok(seconds(|| (0..runs).try_for_each(|_| sort()))? / f64::from(runs))
        }));
    }
    samplers.extend(job.as_ref().map(|job| -> Sampler<'_> { Box::new(move || job.sample(runs)) }));

    let times = take_turns(samplers, TURNS)?;
    let peer = peer.zip(times.get(contenders.len()));
    let peer = peer.map(|((name, _), &seconds)| Peer { name: name.to_owned(), seconds });
    for ((device, _, work), &seconds) in contenders.into_iter().zip(&times) {
        let device = device.id().to_owned();
        report.add(Row { suite: "sort", work, device, seconds, peer: peer.clone() });
    }
    Ok(())
}

/// MurmurHash3's last step.
fn hashed(x: &Array<u32>) -> Array<u32> {
    let x = (x ^ (x >> 16)) * 0x85EB_CA6B;
    let x = (&x ^ (&x >> 13)) * 0xC2B2_AE35;
    &x ^ (&x >> 16)
}
