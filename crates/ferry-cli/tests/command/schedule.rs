//! Long work: its priority, its time-out, its progress bar, and Ctrl-C.

use std::fs;

use crate::scene::{Scene, stderr};

const COUNT: &str =
    "kernel void count(global uint *x) { if (get_global_id(0) < 5) atomic_inc(x); }";
const NEVER_ENDS: &str = "kernel void k(volatile global uint *x) { while (*x == 0) {} }";
/// It would take years, in groups that are each short.
const ENDLESS: &str = "run k.cl x=0 --global 1000000000000000000 --out x=out/x.txt";

fn scene(kernel: &str) -> Scene {
    let scene = Scene::new(kernel);
    scene.write("out/x.txt", "old");
    scene
}

#[track_caller]
fn assert_untouched(scene: &Scene) {
    assert_eq!(scene.read("out/x.txt"), b"old");
    assert_eq!(fs::read_dir(scene.0.path().join("out")).unwrap().count(), 1);
}

#[test]
fn the_options_reach_the_queue_and_leave_the_result_alone() {
    let scene = Scene::new(COUNT);
    let line = "run k.cl x=0 --global 99 --out x --priority background --share 0.5 --timeout 1e9";
    let output = scene.command(line).env("FERRY_TRACE", "trace.json").output().unwrap();
    assert_eq!((&*output.stdout, &*stderr(&output)), (&b"5\n"[..], ""));
    assert!(String::from_utf8(scene.read("trace.json")).unwrap().contains("background"));
}

#[test]
fn wrong_values_are_usage_errors() {
    let (scene, share, seconds) = (Scene::new(COUNT), "at most 1", "seconds above 0");
    for (option, cause) in [
        ("--priority=urgent", "interactive, normal and background"),
        ("--share=0", share),
        ("--share=50", share),
        ("--share=nan", share),
        ("--timeout=0", seconds),
        ("--timeout=-1", seconds),
        ("--timeout=5s", seconds),
        ("--timeout=inf", seconds),
    ] {
        scene.tells(&format!("run k.cl x=0 --global 1 {option}"), 2, cause);
    }
}

#[test]
fn a_time_out_exits_with_1_and_shows_no_bar_in_a_pipe() {
    let left_behind = "note: the work did not stop when it was cancelled, and is left behind\n";
    for (kernel, note) in [(COUNT, ""), (NEVER_ENDS, left_behind)] {
        let scene = scene(kernel);
        let output = scene.command(&format!("{ENDLESS} --timeout 0.7")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_eq!(stderr(&output), format!("error: timed out after 700ms\n{note}"));
        assert_untouched(&scene);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_exits_with_130_and_writes_nothing() {
    use std::io::Read;

    let scene = scene(&format!("#warning started\n{NEVER_ENDS}"));
    let mut child = scene.command(ENDLESS).stderr(std::process::Stdio::piped()).spawn().unwrap();
    // The warning shows that the handler is in place.
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(crate::scene::signal(&mut child, "INT"), Some(130));
    assert_untouched(&scene);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_a_bar_until_ctrl_c_cancels_the_work() {
    use std::io::{BufRead, BufReader, Read};
    use std::os::fd::FromRawFd;
    use std::ptr::{null, null_mut};

    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: it is given places for two new descriptors, which the files then own.
    let [screen, terminal] = unsafe {
        assert_eq!(
            libc::openpty(&raw mut screen, &raw mut terminal, null_mut(), null(), null()),
            0
        );
        [screen, terminal].map(|descriptor| fs::File::from_raw_fd(descriptor))
    };
    let scene = scene(COUNT);
    let line = format!("{ENDLESS} --timeout 120");
    let mut child = scene.command(&line).env("TERM", "xterm").stderr(terminal).spawn().unwrap();

    let (mut screen, mut shown) = (BufReader::new(screen), Vec::new());
    screen.read_until(b'%', &mut shown).unwrap();
    assert!(shown.ends_with(b" 0%"), "{}", String::from_utf8_lossy(&shown));
    // SAFETY: the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
    // Reading fails once the child has closed the terminal.
    screen.read_to_end(&mut shown).unwrap_err();
    assert!(shown.ends_with(b"error: interrupted\r\n"), "{}", String::from_utf8_lossy(&shown));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_untouched(&scene);
}
