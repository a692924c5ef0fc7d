//! Wall-clock timing.

use std::time::Instant;

use crate::Result;
use crate::contender::Contender;

pub fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// How one sample is taken: `waits` times over, `launches` launches and then a wait.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub launches: u32,
    pub waits: u32,
    pub samples: u32,
}

/// Each contender's median time for one launch. They take turns, so that a drifting clock rate
/// falls on all alike, and each turn starts with a launch that is not timed.
pub fn race(contenders: &[&dyn Contender], pattern: Pattern) -> Result<Vec<f64>> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..pattern.samples {
        for (contender, samples) in contenders.iter().zip(&mut samples) {
            contender.run(1)?;
            let all =
                seconds(|| (0..pattern.waits).try_for_each(|_| contender.run(pattern.launches)))?;
            samples.push(all / f64::from(pattern.launches * pattern.waits));
        }
    }
    Ok(samples.into_iter().map(median).collect())
}
