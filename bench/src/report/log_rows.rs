//! An SVG picture of labelled rows, with marks on a logarithmic axis.

use std::fmt;

const TOP: f64 = 50.0;
const ROW: f64 = 24.0;
const MARGIN: f64 = 10.0;

pub struct LogRows {
    pub title: &'static str,
    /// SVG for the line under the title, whose base is at y = 0.
    pub legend: String,
    pub axis: Axis,
    pub rows: Vec<Marks>,
}

#[derive(Clone, Copy)]
pub struct Axis {
    /// Rising. The first and the last are the ends.
    pub ticks: &'static [(f64, &'static str)],
    pub left: f64,
    pub right: f64,
}

pub struct Marks {
    pub label: String,
    /// SVG around y = 0. There is room for figures to the right of the axis.
    pub shapes: String,
}

impl Axis {
    pub fn x_of(&self, value: f64) -> f64 {
        let (least, most) = (self.ticks[0].0, self.ticks[self.ticks.len() - 1].0);
        let share = (value / least).ln() / (most / least).ln();
        (self.left + share.clamp(0.0, 1.0) * (self.right - self.left)).round()
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

impl fmt::Display for LogRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, legend, axis, rows } = self;
        let (width, bottom) = (axis.right + 150.0, TOP + ROW * rows.len() as f64);
        let height = bottom + 28.0;
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="{MARGIN}" y="20" font-size="14" font-weight="bold">{title}</text>
<g transform="translate({MARGIN} 38)">{legend}</g>"#
        )?;
        for &(value, name) in axis.ticks {
            let (x, y) = (axis.x_of(value), bottom + 16.0);
            writeln!(f, r#"<path d="M{x} {TOP}V{bottom}" stroke="gainsboro"/>"#)?;
            writeln!(f, r#"<text x="{x}" y="{y}" text-anchor="middle">{name}</text>"#)?;
        }
        for (row, Marks { label, shapes }) in (0..).zip(rows) {
            let (y, label) = (TOP + (f64::from(row) + 0.5) * ROW, escaped(label));
            writeln!(
                f,
                r#"<g transform="translate(0 {y})"><text x="{MARGIN}" y="4">{label}</text>{shapes}</g>"#
            )?;
        }
        writeln!(f, "</svg>")
    }
}
