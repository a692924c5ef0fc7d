//! Times whole searches, from their start to their answer, with a warm kernel cache.

#[path = "../../examples/twelve_digits/exact.rs"]
mod exact;

use ferry::search::{Goal, Outcome, Score, Search, Space};
use ferry::{BuildOptions, Device, DeviceKind};

use crate::Result;
use crate::peers::program::{Program, Source};
use crate::report::{Peer, Report, Row};
use crate::timing::seconds;

pub const PEER: Source =
    Source { name: "search.cu", text: include_str!("../peers/search.cu"), flags: &[] };

const CHAIN: &str = include_str!("../../examples/twelve_digits/score.cl");
const HASH: &str = include_str!("../kernels/hash.cl");
/// CUB scores the points in which only this many digits vary, and its time is scaled.
const DIGITS_FOR_CUB: usize = 10;

pub fn run(is_small: bool, devices: &[Device], report: &mut Report) -> Result<()> {
    let peer = Program::start(PEER, devices, report)?;
    twelve_digits(if is_small { 7 } else { 12 }, peer.as_ref(), devices, report)?;
    hashes(if is_small { 26 } else { 41 }, peer.as_ref(), &devices[..1], report)
}

fn twelve_digits(
    digits: usize,
    peer: Option<&Program>,
    devices: &[Device],
    report: &mut Report,
) -> Result<()> {
    let terms: Vec<i32> = (0..12 * 12 + 11 * 12 * 12).map(|i| (hash(i) % 1000) as i32).collect();
    let (single, pair) = terms.split_at(12 * 12);
    let search = |digits: usize, radices: &[u64]| -> Result<Search> {
        let score = Score::build_with(CHAIN, &BuildOptions::new().define("DIGITS", digits))?;
        let search = Search::new(&score, Space::digits(radices)?, Goal::Max);
        Ok(search.buffer("single", single)?.buffer("pair", pair)?)
    };
    let (whole, expected) = (search(digits, &vec![12; digits])?, exact::best(digits, single, pair));
    let timed = |devices: &[Device]| {
        let (seconds, outcome) = time(&whole, devices)?;
        require_same((outcome.best[0].value.to(), outcome.best[0].digits.clone()), &expected)?;
        Result::Ok(seconds)
    };

    let (mut cub, part) = (None, 12usize.pow(DIGITS_FOR_CUB as u32));
    if let Some(job) = peer.map(|peer| peer.load("chain", part, report)).transpose()?.flatten() {
        let seconds = job.sample(1)? * 12f64.powi(digits as i32) / part as f64;
        let radices = [[12; DIGITS_FOR_CUB].as_slice(), &[1; 12 - DIGITS_FOR_CUB]].concat();
        require_same(
            summary(&search(12, &radices)?.devices(&devices[..1]).run()?),
            &job.result()?,
        )?;
        cub = Some(Peer { name: format!("CUB, scaled from 12^{DIGITS_FOR_CUB}"), seconds });
    }
    let work = format!("12^{digits} digits");
    for (place, device) in devices.iter().enumerate() {
        let seconds = timed(std::slice::from_ref(device))?;
        report.add(row(&work, device.id(), seconds, cub.clone()));
        if place == 0 && device.kind() == DeviceKind::Gpu {
            let together = timed(&[device.clone(), Device::by_id("cpu")?])?;
            let alone = Peer { name: format!("{} alone", device.id()), seconds };
            report.add(row(&format!("{work}, with cpu added"), device.id(), together, Some(alone)));
        }
    }
    Ok(())
}

fn hashes(
    bits: u32,
    peer: Option<&Program>,
    devices: &[Device],
    report: &mut Report,
) -> Result<()> {
    let search = Search::new(&Score::build(HASH)?, Space::range(0..1 << bits)?, Goal::Max);
    let job = peer.map(|peer| peer.load("hashes", 1 << bits, report)).transpose()?.flatten();
    let by_hand = job.map(|job| Result::Ok((job.sample(1)?, job.result()?))).transpose()?;
    for device in devices {
        let (seconds, outcome) = time(&search, std::slice::from_ref(device))?;
        require_same(outcome.best[0].value.to(), &hash(outcome.best[0].index))?;
        by_hand.iter().try_for_each(|(_, answer)| require_same(summary(&outcome), answer))?;
        let peer = by_hand
            .as_ref()
            .map(|peer| Peer { name: "hand-written CUDA".to_owned(), seconds: peer.0 });
        report.add(row(&format!("2^{bits} hashes"), device.id(), seconds, peer));
    }
    Ok(())
}

/// One run, after a start that is cancelled once it has filled the cache and woken the devices.
fn time(search: &Search, devices: &[Device]) -> Result<(f64, Outcome)> {
    let search = search.clone().devices(devices);
    let warm_up = search.start()?;
    while warm_up.progress().fraction() < 0.05 {
        warm_up.wait_timeout(std::time::Duration::from_millis(5))?;
    }
    drop(warm_up);
    let mut outcome = None;
    let seconds = seconds(|| Ok(_ = outcome.insert(search.run()?)))?;
    let outcome = outcome.expect("it has run");
    match outcome.shares.iter().find_map(|share| share.failure.clone()) {
        Some(failure) => Err(failure.into()),
        None => Ok((seconds, outcome)),
    }
}

/// As in `hash.cl`.
fn hash(mut x: u64) -> u32 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((x ^ (x >> 31)) >> 32) as u32
}

fn summary(outcome: &Outcome) -> String {
    format!("{} {}", outcome.best[0].value, outcome.best[0].index)
}

fn require_same<T: PartialEq + std::fmt::Debug>(found: T, expected: &T) -> Result<()> {
    let differs = || format!("the search found {found:?}, and {expected:?} is right").into();
    (found == *expected).then_some(()).ok_or_else(differs)
}

fn row(work: &str, device: &str, seconds: f64, peer: Option<Peer>) -> Row {
    Row { suite: "search", work: work.to_owned(), device: device.to_owned(), seconds, peer }
}
