//! The `math` suite: is native maths faster on this device, and how much less exact is it?

use std::io::{self, Write};

use ferry::{Buffer, Device, Kernel, Program, args};
use serde::Serialize;

use super::functions::{FUNCTIONS, Form, Function, NOTHING, ulps};
use super::timing::{Launch, calibrated};
use super::{STARTS, build, figure};
use crate::failure::Result;
use crate::output::write_table;

/// The inputs over which the worst error is taken.
const SAMPLES: usize = 1 << 16;
/// The calls in one turn of the loop in `math.cl`.
const WALKS: usize = 4;
/// How far a timed sum may be off, as a share of its terms' sizes. It allows for the native forms,
/// and for the rounding of a long sum of floats.
const SUM_TOLERANCE: f64 = 0.01;

#[derive(Serialize)]
pub struct Report {
    samples: usize,
    /// The same loop with no function in it.
    loop_calls_per_second: f64,
    functions: Vec<Comparison>,
}

#[derive(Serialize)]
struct Comparison {
    range: [f32; 2],
    /// The precise one comes first.
    forms: Vec<Measured>,
}

#[derive(Serialize)]
struct Measured {
    name: &'static str,
    calls_per_second: f64,
    worst_ulps: f64,
    worst_absolute_error: f64,
}

struct Suite<'a> {
    program: Program,
    faults: &'a mut Vec<String>,
}

pub fn measure(device: &Device, faults: &mut Vec<String>) -> Result<Report> {
    let mut suite = Suite { program: build(device, "math.cl", include_str!("math.cl"))?, faults };
    let loop_calls_per_second = suite.speed(&NOTHING, &NOTHING.forms[0])?;
    let functions = FUNCTIONS.iter().map(|function| suite.compare(function));
    let functions = functions.collect::<Result<_>>()?;
    Ok(Report { samples: SAMPLES, loop_calls_per_second, functions })
}

impl Suite<'_> {
    fn kernel(&self, form: &Form) -> Result<Kernel> {
        Ok(self.program.kernel(&format!("form_{}", form.kernel))?)
    }

    fn compare(&mut self, function: &Function) -> Result<Comparison> {
        let points = function.points(SAMPLES, 1.0);
        let mut forms = Vec::new();
        for form in function.forms {
            let (mut worst_ulps, mut worst_absolute_error) = (0f64, 0f64);
            for (found, &point) in self.evaluate(form, &points)?.into_iter().zip(&points) {
                let exact = function.exact_at(point);
                worst_ulps = worst_ulps.max(ulps(found, exact));
                worst_absolute_error = worst_absolute_error.max((f64::from(found) - exact).abs());
            }
            let (name, calls_per_second) = (form.label, self.speed(function, form)?);
            forms.push(Measured { name, calls_per_second, worst_ulps, worst_absolute_error });
        }
        let (Measured { name, worst_ulps, .. }, limit) = (&forms[0], function.ulp_limit);
        if *worst_ulps > limit {
            self.faults.push(format!("{name} is {worst_ulps} ulps off, and OpenCL allows {limit}"));
        }
        Ok(Comparison { range: function.range, forms })
    }

    fn evaluate(&self, form: &Form, points: &[[f32; 4]]) -> Result<Vec<f32>> {
        let kernel = self.kernel(form)?;
        let inputs = Buffer::from_slice(kernel.device(), points)?;
        let results = Buffer::<f32>::zeros(kernel.device(), points.len())?;
        let grid = Launch { items: points.len() as u32, turns: 0 }.grid(kernel.device());
        kernel.launch(grid, args![&inputs, &results, 0, 0])?;
        Ok(results.to_vec()?)
    }

    /// In calls a second.
    fn speed(&mut self, function: &Function, form: &Form) -> Result<f64> {
        let kernel = self.kernel(form)?;
        let device = kernel.device();
        // A walk starts in the lower half of the range, and goes nearly half of the range up.
        let starts = function.points(WALKS * STARTS, 0.5);
        let [low, high] = function.range;
        let step = |launch: Launch| 0.49 * (high - low) / launch.turns as f32;
        let inputs = Buffer::from_slice(device, &starts)?;
        let results = Buffer::<f32>::zeros(device, Launch::MOST_ITEMS as usize)?;
        let timing = calibrated(Launch::MOST_AMOUNT, |amount| {
            let launch = Launch::of_amount(amount);
            let arguments = args![&inputs, &results, step(launch), launch.turns];
            Ok(kernel.launch(launch.grid(device), arguments)?.wait()?)
        })?;

        let launch = Launch::of_amount(timing.amount);
        let sums = results.to_vec()?;
        let is_right = |item: usize| {
            let starts = (0..WALKS).map(|walk| starts[walk * STARTS + item % STARTS]);
            let points = starts.flat_map(|start| walk(start, step(launch), launch.turns));
            is_sum_of(sums[item], points.map(|point| function.exact_at(point)))
        };
        if !launch.sample().all(is_right) {
            self.faults.push(format!("{} gave wrong results while it was timed", form.label));
        }
        Ok(launch.total_turns() * WALKS as f64 / timing.seconds)
    }
}

fn walk(start: [f32; 4], step: f32, turns: u32) -> impl Iterator<Item = [f32; 4]> {
    std::iter::successors(Some(start), move |point| Some(point.map(|x| x + step)))
        .take(turns as usize)
}

fn is_sum_of(found: f32, terms: impl Iterator<Item = f64>) -> bool {
    let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
    (f64::from(found) - sum).abs() <= SUM_TOLERANCE * size
}

impl Report {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let heading =
            ["FUNCTION", "INPUTS", "MILLION CALLS/S", "SPEED-UP", "WORST ULPS", "WORST ERROR"];
        let mut rows = vec![heading.map(String::from)];
        for Comparison { range: [low, high], forms } in &self.functions {
            for (place, form) in forms.iter().enumerate() {
                let speed_up = form.calls_per_second / forms[0].calls_per_second;
                let [name, inputs, speed_up] = match place {
                    0 => [form.name.to_owned(), format!("{low} to {high}"), String::new()],
                    _ => [format!("  {}", form.name), String::new(), format!("{speed_up:.2}x")],
                };
                let (speed, ulps) = (figure(form.calls_per_second / 1e6), figure(form.worst_ulps));
                let error = format!("{:.1e}", form.worst_absolute_error);
                rows.push([name, inputs, speed, speed_up, ulps, error]);
            }
        }
        write_table(&rows, out)?;
        writeln!(
            out,
            "\nA speed-up is over the precise form above it. With no function in it, the timed \
             loop\nreaches {} million calls a second. Errors are the worst over {} inputs. An ulp \
             is\nthe gap between neighbouring floats, so near a result of 0 a tiny error is many \
             ulps.",
            figure(self.loop_calls_per_second / 1e6),
            self.samples,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_that_lacks_terms_or_is_no_number_is_wrong() {
        let terms = || std::iter::repeat_n(2.0, 100);
        assert!(is_sum_of(200.1, terms()));
        assert!(!is_sum_of(190.0, terms()) && !is_sum_of(f32::NAN, terms()));
    }
}
