//! Checkpoints: resuming, and the files that are refused.

use std::fs;
use std::path::{Path, PathBuf};

use ferry::search::{Goal, Score, Search, Space};
use ferry::{BuildOptions, ErrorKind, Scalar, Source};
use tempfile::TempDir;

use super::control::wait_until;
use super::{all_devices, found, on, one_device, refusal, run, search};
use crate::harness::for_each_device;

fn scratch() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("search.checkpoint");
    (folder, path)
}

#[track_caller]
fn assert_refused_untouched(search: Search, path: &Path, cause: &str) {
    let before = fs::read(path).unwrap();
    let error = refusal(&one_device(), search.checkpoint(path));
    assert!(error.kind() == ErrorKind::Io && error.to_string().contains(cause), "{error:?}");
    assert_eq!(fs::read(path).unwrap(), before);
}

#[test]
fn a_search_that_is_stopped_on_each_device_in_turn_counts_every_point_once() {
    let (folder, path) = scratch();
    let endless = search("ulong score(ulong i) { return i % 1000; }", Space::range(..), Goal::Sum);
    let mut done = 0;
    for device in all_devices() {
        let running = on(&device, endless.clone().checkpoint(&path)).start().unwrap();
        assert!(running.progress().done >= done);
        wait_until(&running, |progress| progress.done > done + 100_000);
        running.cancel();
        assert_eq!(running.wait().unwrap_err().kind(), ErrorKind::Cancelled);
        // A lone device leaves no gaps, so the sum is that of the first points.
        let progress = running.progress();
        done = progress.done;
        let sum = done / 1000 * 499_500 + (0..done % 1000).sum::<u128>();
        assert_eq!(progress.value.unwrap().integer(), Some(sum as i128), "on {device}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_checkpoint_that_does_not_exist_yet_is_followed() {
    let (folder, link) = scratch();
    std::os::unix::fs::symlink("elsewhere", &link).unwrap();
    let search = search("int score(ulong i) { return i; }", Space::range(0..9), Goal::Sum);
    run(&one_device(), search.clone().checkpoint(&link));
    assert!(link.is_symlink());
    assert_eq!(run(&one_device(), search.checkpoint(folder.path().join("elsewhere"))).resumed, 9);
}

/// Files of the first format, which every release must resume from. Never change them, or this
/// problem. Their gaps start and end in the middle of rows.
const SUM: &[u8] = include_bytes!("version1/sum.checkpoint");
const BEST: &[u8] = include_bytes!("version1/best.checkpoint");
const SOURCE: &str = "#include \"terms.h\"
    float score(const uint *d, global const int *t, float scale) {
        return scale * t[d[1]] + TERM(d[0] + 12 * (d[1] + 5 * d[2])) * FLT_EPSILON;
    }";
const HEADER: &str = "#define TERM(i) (int)(((i) * 2654435761u) >> SHIFT)\n";
const TABLE: [i32; 5] = [3, -1, 4, 1, -5];
const POINTS: u64 = 1_200_000;

struct Fixture {
    folder: TempDir,
    path: PathBuf,
}

impl Fixture {
    fn new(contents: &[u8]) -> Self {
        let (folder, path) = scratch();
        fs::write(&path, contents).unwrap();
        fs::write(folder.path().join("terms.h"), HEADER).unwrap();
        Self { folder, path }
    }

    fn varied(&self, source: &str, shift: u32, radices: &[u64], goal: Goal) -> Search {
        let source = Source::new(self.folder.path().join("score.cl").to_str().unwrap(), source);
        let score = Score::build_with(source, &BuildOptions::new().define("SHIFT", shift)).unwrap();
        let search = Search::new(&score, Space::digits(radices).unwrap(), goal);
        search.buffer("t", &TABLE).unwrap().arg("scale", 0.25).unwrap().checkpoint(&self.path)
    }

    fn search(&self, goal: Goal) -> Search {
        self.varied(SOURCE, 12, &[12, 5, 20_000], goal)
    }
}

fn host_score(index: u64) -> f32 {
    let term = (index as u32).wrapping_mul(2_654_435_761) >> 12;
    0.25 * TABLE[index as usize / 12 % 5] as f32 + term as f32 * f32::EPSILON
}

#[test]
fn files_of_version_1_resume_on_every_device() {
    let sum: f64 = (0..POINTS).map(|index| f64::from(host_score(index))).sum();
    let mut best: Vec<_> =
        (0..POINTS).map(|index| (index, host_score(index))).filter(|p| p.1 > 1.124).collect();
    best.sort_by(|a, b| b.1.total_cmp(&a.1));
    let best: Vec<_> =
        best[..3].iter().map(|&(index, value)| (index, Scalar::F32(value))).collect();
    for_each_device(|device| {
        let fixture = Fixture::new(SUM);
        for resumed in [599_993, POINTS] {
            let outcome = run(device, fixture.search(Goal::Sum));
            assert_eq!((outcome.value, outcome.points), (Some(sum.into()), POINTS.into()));
            assert_eq!(outcome.resumed, resumed.into());
            assert_eq!(outcome.shares[0].points, (POINTS - resumed).into());
        }
    });
    let fixture = Fixture::new(BEST);
    assert_eq!(found(&run(&one_device(), fixture.search(Goal::Max).best(3))), best);
}

#[test]
fn comments_layout_and_line_ends_are_no_part_of_the_problem() {
    let fixture = Fixture::new(SUM);
    let edited = format!("\u{feff}// Mine.\n{}", SOURCE.replace(" * ", "/* times */*"))
        .replace('\n', "\r\n");
    assert_eq!(
        run(&one_device(), fixture.varied(&edited, 12, &[12, 5, 20_000], Goal::Sum)).resumed,
        599_993
    );
}

#[test]
fn a_checkpoint_of_another_problem_is_refused_and_left_untouched() {
    let fixture = Fixture::new(SUM);
    let (radices, same) = ([12, 5, 20_000], || fixture.search(Goal::Sum));
    let others = [
        (fixture.varied(&SOURCE.replace("] +", "] -"), 12, &radices, Goal::Sum), "its source"),
        (fixture.varied(SOURCE, 13, &radices, Goal::Sum), "its macros"),
        (
            fixture.varied(SOURCE, 12, &[12, 4, 25_000], Goal::Sum),
            "its space is `digits 12,5,20000`",
        ),
        (fixture.search(Goal::Count), "its goal is `sum`"),
        (same().arg("scale", 0.5).unwrap(), "its arguments"),
        (same().buffer("t", &[3, -1, 4, 1, 5]).unwrap(), "its arguments"),
    ];
    for (other, cause) in others {
        assert_refused_untouched(other, &fixture.path, cause);
    }
    fs::write(fixture.folder.path().join("terms.h"), HEADER.replace("761", "763")).unwrap();
    assert_refused_untouched(same(), &fixture.path, "its source");
    let fixture = Fixture::new(BEST);
    assert_refused_untouched(fixture.search(Goal::Max), &fixture.path, "its goal is `max, best 3`");
}

#[test]
fn a_damaged_checkpoint_is_refused_and_left_untouched() {
    let fixture = Fixture::new(BEST);
    let search = fixture.search(Goal::Max).best(3);
    let assert_refused = |contents: &[u8], cause| {
        fs::write(&fixture.path, contents).unwrap();
        assert_refused_untouched(search.clone(), &fixture.path, cause);
    };
    for at in 0..BEST.len() {
        assert_refused(&BEST[..at], "damaged");
        assert_refused(&[&BEST[..at], &[BEST[at] ^ 1], &BEST[at + 1..]].concat(), "damaged");
    }
    assert_refused(&[BEST, b"\n"].concat(), "damaged");
    let text = str::from_utf8(BEST).unwrap();
    assert_refused(text.replace('\n', "\r\n").as_bytes(), "line ends");

    let edits = [
        ("checkpoint 1", "checkpoint 2", "version 2, which needs a later release"),
        ("\"1200000\"", "\"1200001\"", "do not fit"),
        ("\"remaining\":[", "\"remaining\":[[\"0\",\"1200000\"],", "do not fit"),
        ("\"total\"", "\"sum\"", "damaged"),
    ];
    for (old, new, cause) in edits {
        let body = text[..text.rfind("blake3").unwrap()].replace(old, new);
        assert_refused(
            format!("{body}blake3 {}\n", blake3::hash(body.as_bytes())).as_bytes(),
            cause,
        );
    }
}

#[test]
fn a_path_that_cannot_be_written_is_refused_at_the_start_and_ends_a_search_later() {
    let (folder, path) = scratch();
    let endless =
        on(&one_device(), search("int score(ulong i) { return 0; }", Space::range(..), Goal::Max));
    for bad in [folder.path().to_owned(), path.join("below")] {
        let error = endless.clone().checkpoint(&bad).start().unwrap_err();
        assert!(error.kind() == ErrorKind::Io && error.to_string().contains(bad.to_str().unwrap()));
    }
    let running = endless.checkpoint(&path).start().unwrap();
    folder.close().unwrap();
    assert!(running.wait().unwrap_err().to_string().contains("cannot write the checkpoint"));
}
