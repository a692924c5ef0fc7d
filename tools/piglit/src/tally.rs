//! Counts outcomes, and holds them against the known failures.

use std::fmt;

use crate::lists::KnownFailure;
use crate::outcome::{How, Outcome};
use crate::suite::Entry;

#[derive(Default)]
pub struct Tally {
    files: usize,
    cases: Vec<Option<How>>,
    passes_after_correction: usize,
    /// For the files that have no cases.
    builds: Vec<Option<How>>,
    /// Failures that are not listed, and listed ones that passed or failed in another way.
    pub surprises: usize,
}

impl Tally {
    /// Prints a line for every failure and every surprise.
    pub fn add(&mut self, entry: &Entry, outcomes: &[Outcome], known: &[KnownFailure]) {
        self.files += 1;
        let counted = if entry.cases.is_empty() { &mut self.builds } else { &mut self.cases };
        for (index, outcome) in outcomes.iter().enumerate() {
            counted.push(outcome.as_ref().map(|failure| failure.how));
            let case = entry.cases.get(index);
            if outcome.is_none() && case.is_some_and(|case| case.is_corrected) {
                self.passes_after_correction += 1;
            }
            let case_name = case.map_or("build", |case| &case.name);
            let case = format!("{} {} ({case_name})", entry.name, index + 1);
            match (outcome, known.iter().find(|known| known.cases.covers(&entry.name, index + 1))) {
                (None, None) => {}
                (Some(failure), Some(known)) if failure.how == known.how => {
                    println!("known, {}: {case}: {}", known.how.name(), known.reason);
                }
                (Some(failure), _) => {
                    self.surprises += 1;
                    let detail: Vec<_> = failure.detail.lines().take(2).map(str::trim).collect();
                    println!("FAILED, {}: {case}: {}", failure.how.name(), detail.join(" "));
                }
                (None, Some(_)) => {
                    self.surprises += 1;
                    println!("PASSED, but listed as failing: {case}");
                }
            }
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |all: &[Option<How>], how| all.iter().filter(|&&each| each == how).count();
        let (passed, cases) = (count(&self.cases, None), self.cases.len());
        // Rounded down, so that a figure just short of a target does not read as meeting it.
        let percent = |part: usize| (part * 10_000 / cases.max(1)) as f64 / 100.0;
        let (files, corrected) = (self.files, self.passes_after_correction);
        write!(f, "{files} files, {passed} of {cases} cases passed ({:.2}%; ", percent(passed))?;
        write!(f, "{:.2}% without the {corrected} corrected)", percent(passed - corrected))?;
        for how in How::ALL {
            write!(f, ", {} {}", count(&self.cases, Some(how)), how.name())?;
        }
        let (built, builds) = (count(&self.builds, None), self.builds.len());
        write!(f, "; {built} of {builds} build-only files passed; {} unexpected", self.surprises)
    }
}
