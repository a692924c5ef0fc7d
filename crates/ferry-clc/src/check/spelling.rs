//! Suggestions for a name that is probably mistyped.

use super::Checker;
use crate::error::Error;
use crate::source::Symbol;

impl Checker<'_> {
    /// Adds a note with the candidate that is closest to `name`, if any is close.
    pub(super) fn suggest(
        &self,
        error: Error,
        name: &str,
        candidates: impl Iterator<Item = Symbol>,
    ) -> Error {
        let close = candidates.map(|symbol| self.text(symbol)).filter(|&c| is_slip(name, c));
        match close.min() {
            Some(candidate) => error.note(format!("did you mean `{candidate}`?")),
            None => error,
        }
    }
}

/// Whether the two differ only in case, in one letter, or in the order of two neighbours.
fn is_slip(written: &str, meant: &str) -> bool {
    let (a, b) = (written.as_bytes(), meant.as_bytes());
    let same = |(x, y): &(&u8, &u8)| x.eq_ignore_ascii_case(y);
    let prefix = a.iter().zip(b).take_while(same).count();
    let (a, b) = (&a[prefix..], &b[prefix..]);
    let suffix = a.iter().rev().zip(b.iter().rev()).take_while(same).count();
    match (&a[..a.len() - suffix], &b[..b.len() - suffix]) {
        ([], []) => true,
        ([] | [_], [] | [_]) => written.len() > 2,
        ([a, b], [c, d]) => a == d && b == c,
        _ => false,
    }
}
