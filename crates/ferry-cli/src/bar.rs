//! The progress bar.

use std::time::Instant;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const STEPS: u64 = 10_000;

/// What the bar shows.
pub struct Status {
    /// From 0 to 1.
    pub fraction: Option<f64>,
    /// In place of the bar's own guess at the time left.
    pub detail: Option<String>,
}

impl From<Option<f64>> for Status {
    fn from(fraction: Option<f64>) -> Self {
        Self { fraction, detail: None }
    }
}

/// Draws on standard error if that is a terminal, and leaves nothing behind.
#[derive(Default)]
pub struct Bar(Option<ProgressBar>);

impl Bar {
    pub fn show(&mut self, start: Instant, Status { fraction: progress, detail }: Status) {
        let bar = self.0.get_or_insert_with(|| {
            ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::stderr_with_hz(10))
                .with_elapsed(start.elapsed())
        });
        let template = match progress {
            Some(_) if detail.is_some() => "{wide_bar} {percent:>3}% {msg}",
            Some(_) => "{wide_bar} {percent:>3}% {elapsed}, {eta} left",
            None => "{spinner} {elapsed}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        bar.set_message(detail.unwrap_or_default());
        bar.set_position((progress.unwrap_or(0.0) * STEPS as f64) as u64);
        bar.tick();
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
