//! Collects the helper definitions that a program turns out to need.

use std::collections::HashSet;

use super::Printer;

#[derive(Default)]
pub(super) struct Support {
    pub text: String,
    present: HashSet<String>,
}

impl Support {
    /// Appends `text`, unless it is there already.
    pub fn need(&mut self, text: &str) {
        if !self.present.contains(text) {
            self.present.insert(text.to_owned());
            self.text.push_str(text);
        }
    }
}

impl Printer<'_> {
    /// Adds a helper function, given without its qualifiers.
    pub(super) fn define(&mut self, function: &str) {
        let qualifier = self.helper_qualifier();
        self.support.need(&format!("{qualifier} {function}\n"));
    }
}
