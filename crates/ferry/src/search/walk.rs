//! How a work-item steps from point to point.
//!
//! Points are scored a row at a time, in straight-line code where the fastest digits are constants.
//! The other digits are the wheels of an odometer. The fastest wheels are nested loops, so that a
//! compiler can lift out of them whatever depends only on slower digits.

use std::fmt::Write;

use super::goal::Goal;
use super::problem::Problem;
use crate::array::types::is_float;

const USUAL_ROW: u64 = 16;
/// For a radix that has no smaller factor.
const LONGEST_ROW: u64 = 32;
/// Summing floats takes much code for each point.
const LONGEST_ROW_OF_FLOAT_TERMS: u64 = 4;
/// From this many points on, a row can have this many operations. Costlier scores get shorter rows,
/// which keeps the groups short, and a small space is done sooner than long rows would be compiled.
const ROW_OPERATIONS: [(u128, u64); 2] = [(1 << 32, 4096), (1 << 20, 1536)];
/// Wheels become loops until they make this many rows together.
const NESTED_ROWS: u64 = 128;
const MOST_NESTED_LOOPS: usize = 4;

/// It depends on the problem alone, so every device cuts the space in the same places.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Walk {
    /// The points in a row.
    pub row: u64,
    /// Empty for a range.
    digits: Vec<Digit>,
}

/// Its radix is `in_row * wheel`, and its value is a constant below `in_row`, plus `in_row` times
/// the wheel's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Digit {
    in_row: u64,
    wheel: u64,
}

impl Walk {
    pub fn of(problem: &Problem) -> Self {
        let budget = ROW_OPERATIONS.iter().find(|(points, _)| problem.space.points() >= *points);
        let both = budget.zip(problem.score.signature().operations);
        let affordable = both.map_or(1, |((_, budget), each)| budget / each.max(1));
        let longest = match problem.rule {
            rule if rule.goal == Goal::Sum && is_float(rule.ty) => LONGEST_ROW_OF_FLOAT_TERMS,
            _ => LONGEST_ROW,
        };
        Self::with_rows_up_to(&problem.space.radices, longest.min(affordable).max(1))
    }

    pub fn point_by_point(problem: &Problem) -> Self {
        Self::with_rows_up_to(&problem.space.radices, 1)
    }

    fn with_rows_up_to(radices: &[u64], longest: u64) -> Self {
        if radices.is_empty() {
            return Self { row: 1 << longest.min(USUAL_ROW).ilog2(), digits: Vec::new() };
        }
        let (mut row, mut is_full) = (1, false);
        let split = |&radix: &u64| {
            let factor = |most: u64| (2..=most / row).rev().find(|&n| radix.is_multiple_of(n));
            let long_factor = || factor(longest).filter(|_| row < 4);
            let in_row = factor(longest.min(USUAL_ROW)).or_else(long_factor).filter(|_| !is_full);
            let in_row = in_row.unwrap_or(1);
            (row, is_full) = (row * in_row, is_full || in_row < radix);
            Digit { in_row, wheel: radix / in_row }
        };
        let digits = radices.iter().map(split).collect();
        Self { row, digits }
    }

    /// Each digit that turns, with its wheel's size.
    fn wheels(&self) -> impl Iterator<Item = (usize, u64)> {
        self.digits.iter().map(|digit| digit.wheel).enumerate().filter(|&(_, size)| size > 1)
    }

    /// At most `most` rows, and whole turns of the fast wheels where that can be, so that
    /// neighbouring items keep in step.
    pub fn rows_per_item(&self, most: u64) -> u64 {
        let turn =
            |rows: u64, (_, size)| Some(rows * size).filter(|&rows| rows <= most).ok_or(rows);
        let (Ok(whole) | Err(whole)) = self.wheels().try_fold(1, turn);
        whole << (most / whole).max(1).ilog2()
    }

    /// The macros that common.cl needs, each with its body.
    pub fn macros(&self) -> [(&'static str, String); 4] {
        let (start, (open, close), row) = match self.digits.is_empty() {
            true => (
                "ulong index = job.FIRST + rows_before * ROW;".to_owned(),
                (String::new(), "index += ROW;".to_owned()),
                (0..self.row).map(|j| call(j, &format!("index + {j}"))).collect(),
            ),
            false => (self.set_wheels(), self.loops(), self.score_row()),
        };
        [("START_WALK", start), ("OPEN_LOOPS", open), ("SCORE_ROW", row), ("CLOSE_LOOPS", close)]
    }

    /// The item's only divisions. Wheels are taken in sets that need no more than 32 bits.
    fn set_wheels(&self) -> String {
        let mut code = "ulong row = job.FIRST / ROW + rows_before; uint part;".to_owned();
        let mut wheels = self.wheels().peekable();
        while wheels.peek().is_some() {
            let (mut rows, mut set) = (1u64, String::new());
            while let Some((place, size)) = wheels.next_if(|&(_, size)| rows <= (1 << 32) / size) {
                rows *= size;
                _ = write!(set, "uint wheel{place} = part % {size}u; part /= {size}u;");
            }
            _ = write!(code, "part = row % {rows}ul; row /= {rows}ul; {set}");
        }
        code
    }

    fn loops(&self) -> (String, String) {
        let (mut open, mut close, mut rows) = (String::new(), String::new(), 1);
        let step = |(place, size): (usize, u64)| {
            format!("wheel{place} = wheel{place} >= {}u ? 0 : wheel{place} + 1;", size - 1)
        };
        let mut wheels = self.wheels();
        for _ in 0..MOST_NESTED_LOOPS {
            let Some(wheel) = (rows < NESTED_ROWS).then(|| wheels.next()).flatten() else { break };
            rows *= wheel.1;
            open += "_Pragma(\"nounroll\") do {";
            _ = write!(
                close,
                "{} }} while ((wheel{} != 0) & (rows_left != 0));",
                step(wheel),
                wheel.0
            );
        }
        close += "bool carries = true;";
        for wheel in wheels {
            _ = write!(
                close,
                "if (carries) {{ {} carries = wheel{} == 0; }}",
                step(wheel),
                wheel.0
            );
        }
        (open, close)
    }

    fn score_row(&self) -> String {
        let mut code = format!("uint digit[{}];", self.digits.len());
        for j in 0..self.row {
            let mut rest = j;
            for (place, &Digit { in_row, wheel }) in self.digits.iter().enumerate() {
                // `min` changes nothing, but shows a compiler that indices made from it cannot wrap.
                let turned = match wheel {
                    1 => "0".to_owned(),
                    _ => format!("min(wheel{place}, {}u)", wheel - 1),
                };
                if j == 0 || in_row > 1 {
                    _ = write!(code, "digit[{place}] = {turned} * {in_row}u + {}u;", rest % in_row);
                }
                rest /= in_row;
            }
            code += &call(j, "digit");
        }
        code
    }
}

fn call(place_in_row: u64, point: &str) -> String {
    format!("scores[{place_in_row}] = __ferry_function({point} ARGUMENTS);")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_the_fastest_digits_and_a_factor_of_the_next() {
        let row = |radices: &[u64]| Walk::with_rows_up_to(radices, LONGEST_ROW).row;
        assert_eq!(row(&[12; 12]), 12);
        assert_eq!(row(&[2; 64]), 16);
        assert_eq!(row(&[1, 3, 1, 10, 2]), 15);
        assert_eq!(row(&[31, 2]), 31);
        assert_eq!(row(&[37, 2]), 1);
        assert_eq!(row(&[1 << 32, 1 << 32]), 16);
    }

    #[test]
    fn an_item_takes_whole_turns_of_the_fast_wheels() {
        let walk = Walk::with_rows_up_to(&[12; 12], LONGEST_ROW);
        assert_eq!(
            [0, 1, 11, 12, 100, 341].map(|most| walk.rows_per_item(most)),
            [1, 1, 8, 12, 96, 288]
        );
    }
}
