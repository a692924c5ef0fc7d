//! The small job's latencies as a picture, with a row for each way.

use crate::report::log_rows::{Axis, LogRows, Marks};
use crate::timing::percentile;

const AXIS: Axis = Axis {
    ticks: &[(1e-4, "100 µs"), (1e-3, "1 ms"), (1e-2, "10 ms"), (0.1, "100 ms"), (1.0, "1 s")],
    left: 190.0,
    right: 610.0,
};

pub struct Series {
    pub label: String,
    pub is_ferry: bool,
    pub seconds: Vec<f64>,
}

pub fn draw(series: Vec<Series>) -> LogRows {
    LogRows {
        title: "A small job beside a long kernel",
        legend:
            "<text>Line: fastest to slowest. Bar and figures: median to 99th percentile.</text>"
                .to_owned(),
        axis: AXIS,
        rows: series.into_iter().map(marks).collect(),
    }
}

fn marks(Series { label, is_ferry, seconds }: Series) -> Marks {
    let times = [0.0, 0.5, 0.99, 1.0].map(|fraction| percentile(&seconds, fraction));
    let [least, median, high, most] = times.map(|time| AXIS.x_of(time));
    let colour = if is_ferry { "royalblue" } else { "gray" };
    let shapes = format!(
        r#"<path d="M{least} 0H{most}" stroke="{colour}"/><path d="M{median} 0H{high}" stroke="{colour}" stroke-width="10" stroke-linecap="round"/>"#
    );
    let (edge, [_, median, high, _]) = (AXIS.right + 140.0, times.map(|time| time * 1e3));
    let figures =
        format!(r#"<text x="{edge}" y="4" text-anchor="end">{median:.2}, {high:.2} ms</text>"#);
    Marks { label, shapes: shapes + &figures }
}
