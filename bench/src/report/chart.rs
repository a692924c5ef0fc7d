//! A report's main ratios as a picture.

use super::log_rows::{Axis, LogRows, Marks};
use super::{Report, Row, rounded};

const AXIS: Axis = Axis {
    ticks: &[(0.01, "0.01"), (0.1, "0.1"), (0.3, "0.3"), (1.0, "1"), (2.0, "2"), (4.0, "4")],
    left: 300.0,
    right: 730.0,
};

/// Each back end's id, name and colour.
const BACKENDS: [(&str, &str, &str); 4] = [
    ("cuda", "CUDA", "royalblue"),
    ("opencl", "OpenCL", "darkorange"),
    ("vulkan", "Vulkan", "seagreen"),
    ("cpu", "cpu", "dimgray"),
];

/// A label, a suite, and a work, whose first peer on each device counts.
pub(super) const HEADLINES: &[(&str, &str, &str)] = &[
    ("Six kernels, over the plain driver or CUDA", "kernels", "geometric mean"),
    ("The same with bounds checks, over without", "kernels", "geometric mean, checked"),
    ("Sum of 2^28, over CUB", "arrays", "sum, 2^28"),
    ("Scan of 2^28, over CUB", "arrays", "scan, 2^28"),
    ("Filter of 2^28, over CUB", "arrays", "filter, 2^28"),
    ("Sort of 2^28 u32, over CUB", "sort", "u32, 2^28"),
    ("Reverse of 2^28, over Thrust", "arrays", "reverse in place, 2^28"),
    ("Fused expression, over PyTorch", "arrays", "sum(sqrt(x*x+y*y+z*z)), 2^28"),
    ("1 GiB to the GPU, over cudaMemcpy", "transfers", "1 GiB from ordinary memory"),
    ("LU of 4096 in float, over cuSOLVER", "linalg", "lu of 4096 in float"),
    ("Product of 4096 in float, over cuBLAS", "linalg", "product of 4096 in float"),
    ("Best of 12^12 settings, over CUB", "search", "12^12 digits"),
    ("Eight kernels with checks, over PoCL", "cpu", "geometric mean, checked"),
    ("Sum of 2^24, over NumPy", "arrays", "sum, 2^24"),
    ("Sort of 2^24 u32, over NumPy", "sort", "u32, 2^24"),
];

pub fn draw(report: &Report) -> LogRows {
    let key = |(place, (_, name, colour)): (u32, _)| {
        let x = 5 + 80 * place;
        format!(
            r#"<circle cx="{x}" cy="-4" r="4" fill="{colour}"/><text x="{}">{name}</text>"#,
            x + 9
        )
    };
    let rows = HEADLINES.iter().map(|&(label, suite, work)| {
        let rows = || report.rows.iter().filter(|row| row.suite == suite && row.work == work);
        let ratio = |id| rows().find(|row| row.device.starts_with(id)).and_then(Row::ratio);
        let dots = BACKENDS.iter().filter_map(|&(id, _, colour)| Some((ratio(id)?, colour)));
        marks(label, &dots.collect::<Vec<_>>())
    });
    LogRows {
        title: "Ferry's time over its peer's: left of 1 is faster",
        legend: (0..).zip(BACKENDS).map(key).collect(),
        axis: AXIS,
        rows: rows.filter(|marks| !marks.shapes.is_empty()).collect(),
    }
}

fn marks(label: &str, dots: &[(f64, &str)]) -> Marks {
    let mut shapes = String::new();
    for (place, &(ratio, colour)) in (0..).zip(dots) {
        let (from, to, y) =
            (AXIS.x_of(1.0), AXIS.x_of(ratio), 6 * place - 3 * (dots.len() as i32 - 1));
        shapes += &format!(r#"<path d="M{from} {y}H{to}" stroke="{colour}"/>"#);
        shapes += &format!(r#"<circle cx="{to}" cy="{y}" r="3" fill="{colour}"/>"#);
        let x = AXIS.right + f64::from(10 + 46 * place);
        shapes += &format!(r#"<text x="{x}" y="4" fill="{colour}">{}</text>"#, rounded(ratio));
    }
    Marks { label: label.to_owned(), shapes }
}
