//! A report as one Markdown table: a line for each piece of work, and a column for each device.

use std::fmt::{self, Display};

use super::targets::{self, Limit};
use super::{Report, Row, distinct, rounded};

/// A device's entry in a line.
struct Cell<'a> {
    device: &'a str,
    figure: String,
    target: Option<Limit>,
    is_missed: bool,
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for hardware in &self.hardware {
            writeln!(f, "- `{}`: {}, with {}", hardware.device, hardware.name, hardware.driver)?;
        }
        let listed = self.hardware.iter().map(|hardware| &*hardware.device);
        let devices = distinct(listed.chain(self.rows.iter().map(|row| &*row.device)));
        writeln!(f, "\n| Work | Peer | {} | Target |", devices.join(" | "))?;
        writeln!(f, "|---|---|{}--:|", "--:|".repeat(devices.len()))?;
        for suite in distinct(self.rows.iter().map(|row| row.suite)) {
            writeln!(f, "| **`bench/run {suite}`** |")?;
            for rows in self.lines(suite) {
                let peers = distinct(rows.iter().flat_map(|row| &row.peer).map(|peer| &*peer.name));
                let cells: Vec<_> = rows.iter().map(|row| timed(row)).collect();
                write_line(f, [&rows[0].work, &peers.join("; ")], &cells, &devices)?;
            }
            let cells: Vec<_> = devices.iter().flat_map(|d| self.most_scratch(suite, d)).collect();
            if !cells.is_empty() {
                write_line(f, ["most scratch memory, over the input", ""], &cells, &devices)?;
            }
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "\n{note}"))?;
        writeln!(f, "\nThe run took {:.0} s.", self.seconds)
    }
}

impl Report {
    /// A work that has several peers on one device has a line for each.
    fn lines(&self, suite: &str) -> Vec<Vec<&Row>> {
        let mut lines: Vec<Vec<&Row>> = Vec::new();
        for row in self.rows.iter().filter(|row| row.suite == suite) {
            let has_room = |line: &&mut Vec<&Row>| {
                line[0].work == row.work && line.iter().all(|other| other.device != row.device)
            };
            match lines.iter_mut().find(has_room) {
                Some(line) => line.push(row),
                None => lines.push(vec![row]),
            }
        }
        lines
    }

    fn most_scratch<'a>(&self, suite: &str, device: &'a str) -> Option<Cell<'a>> {
        let cases = self.scratch.iter().filter(|case| case.suite == suite && case.device == device);
        let share = cases.map(|case| case.share_of_input).reduce(f64::max)?;
        let limit = targets::scratch(suite);
        let is_missed = limit.is_some_and(|limit| share > limit);
        Some(Cell { device, figure: rounded(share), target: limit.map(Limit::Ratio), is_missed })
    }
}

fn timed(row: &Row) -> Cell<'_> {
    let figure = match &row.peer {
        Some(peer) => {
            let (scale, unit) = unit_of(row.seconds.max(peer.seconds));
            let [ours, theirs] = [row.seconds, peer.seconds].map(|time| rounded(time * scale));
            format!("{ours} / {theirs} {unit} = {}", rounded(row.seconds / peer.seconds))
        }
        None => duration(row.seconds),
    };
    let target = targets::of(row);
    let is_missed = target.is_some_and(|limit| !limit.allows(row));
    Cell { device: &row.device, figure, target, is_missed }
}

fn write_line(
    f: &mut fmt::Formatter<'_>,
    [work, peers]: [&str; 2],
    cells: &[Cell<'_>],
    devices: &[&str],
) -> fmt::Result {
    write!(f, "| {} | {peers} |", work.replace('*', "\\*"))?;
    for &device in devices {
        match cells.iter().find(|cell| cell.device == device) {
            Some(cell) if cell.is_missed => write!(f, " **{}, missed** |", cell.figure)?,
            Some(cell) => write!(f, " {} |", cell.figure)?,
            None => write!(f, " |")?,
        }
    }
    let target = |cell: &Cell<'_>| cell.target.map_or("–".to_owned(), |limit| limit.to_string());
    let mut targets: Vec<_> = cells.iter().map(target).collect();
    if targets.iter().all(|target| *target == targets[0]) {
        targets.truncate(usize::from(cells[0].target.is_some()));
    }
    writeln!(f, " {} |", targets.join("; "))
}

impl Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Ratio(ratio) => write!(f, "{}", (ratio * 100.0).round() / 100.0),
            Self::Seconds(seconds) => f.write_str(&duration(seconds)),
            Self::SecondsMore(seconds) => write!(f, "{} more", duration(seconds)),
        }
    }
}

fn unit_of(seconds: f64) -> (f64, &'static str) {
    match seconds {
        ..1e-3 => (1e6, "µs"),
        ..1.0 => (1e3, "ms"),
        _ => (1.0, "s"),
    }
}

fn duration(seconds: f64) -> String {
    let (scale, unit) = unit_of(seconds);
    format!("{} {unit}", rounded(seconds * scale))
}
