//! A search that is stopped, and goes on from its checkpoint.

use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::scene::{Scene, signal};
use crate::search::{SLOW, parse};

pub const ENDLESS: &str = "search k.cl turns=300 --range 0..2^64 --goal sum --checkpoint state";

/// The points that the checkpoint holds as done, after checking that its sum is theirs.
pub fn checked_progress(scene: &Scene) -> u128 {
    let Ok(text) = std::fs::read_to_string(scene.0.path().join("state")) else { return 0 };
    let state = parse(text.lines().nth(1).unwrap());
    let number = |text: &Value| text.as_str().unwrap().parse::<u128>().unwrap();
    let (mut done, mut sum, mut from) = (0, 0, 0);
    for gap in state["remaining"].as_array().unwrap() {
        let points = number(&gap[0]) - from;
        (done, sum) = (done + points, sum + points * (2 * from + points).saturating_sub(1) / 2);
        from = number(&gap[1]);
    }
    assert_eq!(number(&state["total"]), sum, "{text}");
    done
}

pub fn until_past(scene: &Scene, child: &mut Child, done: u128) {
    while checked_progress(scene) <= done {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_killed_search_goes_on_from_its_checkpoint_and_a_stopped_one_saves_it() {
    let (scene, mut done) = (Scene::new(SLOW), 0);
    for (name, status, devices) in
        [("KILL", None, "cpu,cpu,cpu"), ("INT", Some(130), "cpu"), ("TERM", Some(130), "cpu,cpu")]
    {
        let mut command = scene.command(&format!("{ENDLESS} --device {devices}"));
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        until_past(&scene, &mut child, done);
        assert_eq!(signal(&mut child, name), status);
        done = checked_progress(&scene);
    }
}

#[test]
fn a_search_that_keeps_timing_out_gets_to_the_right_answer() {
    let scene = Scene::new(SLOW);
    // The small share makes it outlast the first time-out on any machine.
    let line = "search k.cl turns=30 --range 0..20000000 --goal sum --checkpoint state --json";
    while checked_progress(&scene) == 0 {
        scene.tells(&format!("{line} --share 0.01 --timeout 1"), 1, "timed out");
    }
    for resumed in [checked_progress(&scene), 20_000_000] {
        let answer = parse(&scene.prints(line));
        assert_eq!(
            (&answer["value"], &answer["points"]),
            (&json!(199_999_990_000_000u64), &json!(20_000_000))
        );
        assert_eq!(answer["resumed"], resumed as u64);
    }
}
