//! Sizes work by measured time, so that it fills any device and no launch runs long.

use std::time::{Duration, Instant};

use ferry::{Device, Grid};

use crate::failure::Result;

/// Long enough to hide the cost of a launch, and short enough to leave a display alive.
const TARGET: Duration = Duration::from_millis(25);
const ROUNDS: usize = 5;
/// Limits the harm of one wrong timing.
const MOST_GROWTH: f64 = 8.0;

/// The shortest time that an amount of work took.
pub struct Timing {
    pub amount: u32,
    pub seconds: f64,
}

/// Finds an amount, up to `most`, for which `work` takes about [`TARGET`], and times that.
/// The last call of `work` is with that amount.
pub fn calibrated(most: u32, mut work: impl FnMut(u32) -> Result<()>) -> Result<Timing> {
    search(most, |amount| {
        let start = Instant::now();
        work(amount)?;
        Ok(start.elapsed().as_secs_f64())
    })
}

fn search(most: u32, mut seconds_for: impl FnMut(u32) -> Result<f64>) -> Result<Timing> {
    let mut amount = 1;
    let mut times: Vec<f64> = Vec::new();
    // One slow run proves nothing: a driver may compile or allocate at any new size.
    while times.len() < ROUNDS {
        let seconds = seconds_for(amount)?;
        let growth = TARGET.as_secs_f64() / seconds;
        if growth >= 2.0 && amount < most {
            amount = ((f64::from(amount) * growth.min(MOST_GROWTH)) as u32).min(most);
            times.clear();
        } else {
            times.push(seconds);
        }
    }
    Ok(Timing { amount, seconds: times.into_iter().fold(f64::INFINITY, f64::min) })
}

/// A launch of a kernel whose items each go round a loop.
#[derive(Clone, Copy)]
pub struct Launch {
    pub items: u32,
    pub turns: u32,
}

impl Launch {
    /// Several times what the largest GPU runs at once.
    pub const MOST_ITEMS: u32 = 1 << 21;
    pub const MOST_AMOUNT: u32 =
        Self::MOST_ITEMS / Self::GROUP * (Self::MOST_TURNS / Self::FEWEST_TURNS);
    const GROUP: u32 = 128;
    const FEWEST_TURNS: u32 = 128;
    const MOST_TURNS: u32 = 1 << 15;

    /// More work means more items until any device is full, and then more turns.
    pub fn of_amount(amount: u32) -> Self {
        let groups = amount.min(Self::MOST_ITEMS / Self::GROUP);
        let turns = u64::from(Self::FEWEST_TURNS) * u64::from(amount) / u64::from(groups);
        Self { items: groups * Self::GROUP, turns: turns as u32 }
    }

    pub fn grid(self, device: &Device) -> Grid {
        Grid::new(self.items).local(Self::GROUP.min(device.max_local_items()))
    }

    pub fn total_turns(self) -> f64 {
        f64::from(self.items) * f64::from(self.turns)
    }

    /// The first item, the last, and some between, whose results are checked.
    pub fn sample(self) -> impl Iterator<Item = usize> {
        (0..8).map(move |part| (self.items as usize - 1) * part / 7)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_amount_fits_a_device_of_any_speed() {
        let target = TARGET.as_secs_f64();
        for seconds_each in [1e-8, 1e-6, 1e-3] {
            let timing = search(u32::MAX, |amount| {
                let seconds = 1e-5 + seconds_each * f64::from(amount);
                assert!(seconds < 1.1 * target);
                Ok(seconds)
            });
            assert!(timing.unwrap().seconds > target / 2.0);
        }
        assert_eq!(search(100, |_| Ok(0.0)).unwrap().amount, 100);
        assert_eq!(search(100, |_| Ok(1.0)).unwrap().amount, 1);
    }

    #[test]
    fn a_slow_first_run_does_not_end_the_search() {
        let mut compile_time = Some(2.0);
        let timing =
            search(1000, |amount| Ok(compile_time.take().unwrap_or(1e-6 * f64::from(amount))));
        assert_eq!(timing.unwrap().amount, 1000);
    }

    #[test]
    fn items_grow_before_turns() {
        let size = |amount| (Launch::of_amount(amount).items, Launch::of_amount(amount).turns);
        assert_eq!(size(3), (384, 128));
        assert_eq!(size(3 << 13), (Launch::MOST_ITEMS, 192));
        assert_eq!(size(Launch::MOST_AMOUNT), (Launch::MOST_ITEMS, Launch::MOST_TURNS));
    }
}
