//! Scores all 12^12 settings of twelve digits on every device, and checks the best one.
//!
//!     cargo run --release --example twelve_digits [DIGITS]
//!
//! Without a GPU, ask for 8 or 9 digits.

mod exact;

use std::error::Error;
use std::time::Duration;

use ferry::search::{self, Goal, Score, Search, Space};
use ferry::{BuildOptions, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let digits = std::env::args().nth(1).map_or(Ok(12), |text| text.parse())?;
    if !(1..=12).contains(&digits) {
        return Err("the tables have terms for 1 to 12 digits".into());
    }
    let single = numbers(include_str!("single.csv"))?;
    let pair = numbers(include_str!("pair.csv"))?;

    let source = Source::new("score.cl", include_str!("score.cl"));
    let score = Score::build_with(source, &BuildOptions::new().define("DIGITS", digits))?;
    let running = Search::new(&score, Space::uniform(exact::RADIX as u64, digits)?, Goal::Max)
        .buffer("single", &single)?
        .buffer("pair", &pair)?
        .devices(&search::devices("all")?)
        .start()?;
    let outcome = loop {
        match running.wait_timeout(Duration::from_secs(1))? {
            Some(outcome) => break outcome,
            None => eprintln!("{:.1}% done", 100.0 * running.progress().fraction()),
        }
    };

    let best = &outcome.best[0];
    println!(
        "the best of {} settings is {:?}, which scores {}",
        outcome.points, best.digits, best.value
    );
    println!("it took {:.2?}", outcome.elapsed);
    for share in &outcome.shares {
        match &share.failure {
            None => println!("{} scored {}", share.device, share.points),
            Some(failure) => println!("{} failed: {failure}", share.device),
        }
    }
    let expected = exact::best(digits, &single, &pair);
    if (best.value.to(), best.digits.clone()) != expected {
        return Err(format!("dynamic programming gives {expected:?}").into());
    }
    println!("dynamic programming agrees");
    Ok(())
}

fn numbers(table: &str) -> Result<Vec<i32>, std::num::ParseIntError> {
    table.lines().flat_map(|line| line.split(',')).map(str::parse).collect()
}
