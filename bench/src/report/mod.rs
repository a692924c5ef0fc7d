//! The figures of one run. They are stored as JSON, and shown as a table and as a chart.

pub mod chart;
pub mod log_rows;
mod table;
mod targets;

use ferry::Device;
use serde::{Deserialize, Serialize};

use crate::Result;

const TABLE_START: &str = "<!-- The table is written by bench/run --page. -->\n";
const TABLE_END: &str = "<!-- End of the table. -->\n";

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Report {
    hardware: Vec<Hardware>,
    /// The time of the whole run so far, with that of building the peers.
    pub seconds: f64,
    rows: Vec<Row>,
    scratch: Vec<Scratch>,
    notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Hardware {
    device: String,
    name: String,
    driver: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub suite: &'static str,
    pub work: String,
    pub device: String,
    pub seconds: f64,
    pub peer: Option<Peer>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Peer {
    pub name: String,
    pub seconds: f64,
}

/// The memory that a piece of work took besides its input and its result.
#[derive(Serialize, Deserialize)]
struct Scratch {
    suite: &'static str,
    work: String,
    device: String,
    share_of_input: f64,
}

impl Row {
    fn ratio(&self) -> Option<f64> {
        self.peer.as_ref().map(|peer| self.seconds / peer.seconds)
    }
}

impl Report {
    pub fn new(devices: &[Device]) -> Self {
        let hardware = devices.iter().map(|device| Hardware {
            device: device.id().to_owned(),
            name: device.name().to_owned(),
            driver: device.driver().to_owned(),
        });
        let (rows, scratch, notes) = Default::default();
        Self { hardware: hardware.collect(), seconds: 0.0, rows, scratch, notes }
    }

    pub fn from_json(text: &'static str) -> Result<Self> {
        Ok(serde_json::from_str(text)?)
    }

    pub fn add(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub fn scratch(&mut self, suite: &'static str, work: &str, device: &str, share_of_input: f64) {
        let (work, device) = (work.to_owned(), device.to_owned());
        self.scratch.push(Scratch { suite, work, device, share_of_input });
    }

    /// A sentence to go under the table, once.
    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The page, with this table in place of the one that it has.
    pub fn put_into(&self, page: &str) -> Result<String> {
        let parts = page.split_once(TABLE_START).and_then(|(before, rest)| {
            rest.split_once(TABLE_END).map(|(_, after)| (before, after))
        });
        let lacks = || format!("the page lacks the lines {TABLE_START:?} and {TABLE_END:?}");
        let (before, after) = parts.ok_or_else(lacks)?;
        Ok(format!("{before}{TABLE_START}\n{self}\n{TABLE_END}{after}"))
    }
}

/// Each value once, in the order of its first appearance.
fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    values.into_iter().fold(Vec::new(), |mut seen, value| {
        if !seen.contains(&value) {
            seen.push(value);
        }
        seen
    })
}

/// To three significant digits, or to the nearest whole number if it has more.
fn rounded(number: f64) -> String {
    // The factor allows for a number that rounds up to a power of ten.
    let decimals = if number > 0.0 { 2.0 - (number * 1.0005).log10().floor() } else { 0.0 };
    format!("{number:.*}", decimals.max(0.0) as usize)
}

#[cfg(test)]
mod tests;
