//! The committed lists of known failures and of corrections. Each begins with its format.

use crate::Result;
use crate::outcome::How;

pub const KNOWN_FAILURES: &str = include_str!("../known-failures.txt");
pub const OUT_OF_BOUNDS: &str = include_str!("../out-of-bounds.txt");
const CORRECTIONS: &str = include_str!("../corrections.txt");

/// Some cases of one file.
pub struct Selection {
    pub file: &'static str,
    /// From 1. `None` is all of them.
    pub numbers: Option<Vec<usize>>,
}

pub struct KnownFailure {
    pub cases: Selection,
    pub how: How,
    pub reason: &'static str,
}

/// The right value for one of the equal parts of an output.
pub struct Correction {
    pub cases: Selection,
    pub argument: usize,
    pub part: usize,
    pub parts: usize,
    pub value: &'static str,
}

impl Selection {
    fn parse(file: &'static str, numbers: &str) -> Option<Self> {
        let listed = numbers.split_whitespace().map(|number| number.parse().ok());
        let numbers = if numbers == "*" { None } else { Some(listed.collect::<Option<_>>()?) };
        Some(Self { file, numbers })
    }

    pub fn covers(&self, file: &str, number: usize) -> bool {
        self.file == file && self.numbers.as_ref().is_none_or(|numbers| numbers.contains(&number))
    }
}

/// Reads each line of `N` fields, none of them empty.
fn parse_list<const N: usize, T>(
    list: &'static str,
    parse: impl Fn([&'static str; N]) -> Option<T>,
) -> Result<Vec<T>> {
    let parse_line = |line: &'static str| {
        let fields = line.splitn(N, '|').map(str::trim).filter(|field| !field.is_empty());
        let entry = fields.collect::<Vec<_>>().try_into().ok().and_then(&parse);
        entry.ok_or_else(|| format!("cannot read the listed line `{line}`").into())
    };
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(parse_line).collect()
}

/// The entries of `list` for a back end's device, whose name and driver are in `description`.
pub fn known_failures(
    list: &'static str,
    backend: &str,
    description: &str,
) -> Result<Vec<KnownFailure>> {
    let is_this_device = |pattern: &str| {
        let (wanted, word) = pattern.split_once('/').unwrap_or((pattern, ""));
        (wanted == "*" || wanted == backend) && description.contains(word)
    };
    let entries = parse_list(list, |[devices, file, numbers, how, reason]| {
        let how = How::ALL.into_iter().find(|known| known.name() == how)?;
        let entry = KnownFailure { cases: Selection::parse(file, numbers)?, how, reason };
        Some(devices.split_whitespace().any(is_this_device).then_some(entry))
    })?;
    Ok(entries.into_iter().flatten().collect())
}

pub fn corrections() -> Result<Vec<Correction>> {
    parse_list(CORRECTIONS, |[file, numbers, argument, fraction, value, _reason]| {
        let (part, parts) = fraction.split_once('/')?;
        let (part, parts) = (part.parse().ok()?, parts.parse().ok()?);
        let (cases, argument) = (Selection::parse(file, numbers)?, argument.parse().ok()?);
        Some(Correction { cases, argument, part, parts, value })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_holds_for_its_devices_and_cases() {
        let list = "cpu vulkan/soft | a.cl | 2 3 | wrong | why";
        assert!(known_failures(list, "vulkan", "a card").unwrap().is_empty());
        let cases = &known_failures(list, "vulkan", "software").unwrap()[0].cases;
        assert!(cases.covers("a.cl", 2) && !cases.covers("a.cl", 1) && !cases.covers("b.cl", 2));
    }

    #[test]
    fn every_entry_needs_a_reason() {
        assert!(known_failures("* | a.cl | * | wrong |", "cpu", "").is_err());
        assert!(known_failures(KNOWN_FAILURES, "cpu", "").is_ok());
        assert!(known_failures(OUT_OF_BOUNDS, "cpu", "").is_ok());
        assert!(corrections().is_ok());
    }
}
