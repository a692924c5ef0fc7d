use super::*;

fn row(work: &str, device: &str, seconds: f64, peer: Option<(&str, f64)>) -> Row {
    let peer = peer.map(|(name, seconds)| Peer { name: name.to_owned(), seconds });
    Row { suite: "arrays", work: work.to_owned(), device: device.to_owned(), seconds, peer }
}

fn sample() -> Report {
    let mut report = Report::new(&[]);
    report.add(row("sum, 2^28", "cuda:0", 0.36e-3, Some(("CUB", 0.4e-3))));
    report.add(row("sum, 2^28", "vulkan:0", 1.0e-3, Some(("CUB", 0.4e-3))));
    report.add(row("x*y", "vulkan:0", 2.5, None));
    report.scratch("arrays", "sum", "cuda:0", 0.001);
    report.scratch("arrays", "scan", "cuda:0", 0.02);
    report
}

#[test]
fn the_table_gives_both_times_and_marks_each_miss() {
    let table = sample().to_string();
    for line in [
        "| Work | Peer | cuda:0 | vulkan:0 | Target |",
        "| sum, 2^28 | CUB | 360 / 400 µs = 0.900 | **1.00 / 0.400 ms = 2.50, missed** | 1.03; 2 |",
        "| x\\*y |  | | 2.50 s |  |",
        "| most scratch memory, over the input |  | **0.0200, missed** | | 0.01 |",
    ] {
        assert!(table.lines().any(|found| found == line), "{line} is not in\n{table}");
    }
}

#[test]
fn a_report_read_from_its_json_is_the_same() {
    let read = Report::from_json(serde_json::to_string(&sample()).unwrap().leak()).unwrap();
    assert_eq!(read.to_string(), sample().to_string());
}

#[test]
fn a_page_without_a_place_for_the_table_is_refused() {
    assert!(sample().put_into("# Title\n").unwrap_err().to_string().contains("lacks the lines"));
}

#[test]
fn figures_have_three_digits() {
    assert_eq!(
        [0.0, 0.02284, 0.9996, 12.34, 1234.6].map(rounded),
        ["0", "0.0228", "1.00", "12.3", "1235"]
    );
}

fn recorded() -> Report {
    Report::from_json(include_str!("../../../docs/performance.json")).unwrap()
}

#[test]
fn the_manual_shows_the_recorded_figures() {
    let page = include_str!("../../../docs/performance.md");
    assert_eq!(recorded().put_into(page).unwrap(), page);
    assert_eq!(chart::draw(&recorded()).to_string(), include_str!("../../../docs/performance.svg"));
}

#[test]
fn every_target_and_headline_has_a_recorded_figure() {
    let report = recorded();
    for target @ (suite, work, peer, ..) in targets::TARGETS {
        let has_figure = report.rows.iter().any(|row| targets::fits(target, row));
        assert!(has_figure, "nothing fits {suite}, {work:?}, {peer:?}");
    }
    assert_eq!(chart::draw(&report).rows.len(), chart::HEADLINES.len());
}
