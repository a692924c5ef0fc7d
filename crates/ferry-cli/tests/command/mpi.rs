//! `ferry search` under Open MPI's `mpirun`, with every rank on this machine's loopback.

use std::process::{Command, Stdio};

use crate::checkpoints::{ENDLESS, checked_progress, until_past};
use crate::scene::{Scene, signal, stderr};
use crate::search::{SLOW, parse};

const OPTIONS: &str = "--allow-run-as-root --oversubscribe --bind-to none --timeout 300 \
    --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo";

/// Each part is a number of ranks and their command line.
fn mpirun(scene: &Scene, parts: &[(u32, &str)]) -> Command {
    let mut command = Command::new("mpirun");
    command.args(OPTIONS.split_whitespace()).current_dir(scene.0.path());
    for (place, (ranks, line)) in parts.iter().enumerate() {
        let ferry = scene.command(line);
        command.args((place > 0).then_some(":")).args(["-n", &ranks.to_string()]);
        command.arg(ferry.get_program()).args(ferry.get_args());
        command.envs(ferry.get_envs().filter_map(|(name, value)| Some((name, value?))));
    }
    command
}

fn answer(scene: &Scene, ranks: u32, line: &str) -> serde_json::Value {
    let output = mpirun(scene, &[(ranks, line)]).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    parse(str::from_utf8(&output.stdout).unwrap())
}

#[test]
fn four_ranks_share_the_work_and_print_one_answer() {
    let scene = Scene::new(SLOW);
    let sum = answer(&scene, 4, "search k.cl turns=100 --range 0..30000000 --goal sum --json");
    assert_eq!(sum["value"], 449_999_985_000_000u64);
    let shares: Vec<_> =
        sum["devices"].as_array().unwrap().iter().map(|d| d["points"].as_u64().unwrap()).collect();
    assert_eq!((shares.len(), shares.iter().sum::<u64>()), (4, 30_000_000));
    assert!(shares[1..].iter().any(|&points| points > 0), "{shares:?}");

    let best =
        answer(&scene, 3, "search k.cl turns=9 --range 0..3000000 --goal max --best 5000 --json");
    let indices =
        best["best"].as_array().unwrap().iter().map(|point| point["index"].as_u64().unwrap());
    assert!(indices.eq((2_995_000..3_000_000).rev()));
}

#[test]
fn the_checkpoint_passes_between_ranks_and_a_lone_process() {
    let (scene, mut done) = (Scene::new(SLOW), 0);
    for mut command in
        [mpirun(&scene, &[(4, ENDLESS)]), scene.command(ENDLESS), mpirun(&scene, &[(2, ENDLESS)])]
    {
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        until_past(&scene, &mut child, done);
        assert_ne!(signal(&mut child, "INT"), Some(0));
        done = checked_progress(&scene);
    }
    let short = "search k.cl turns=0 --range 0..1000 --goal sum --checkpoint short --json";
    assert_eq!(parse(&scene.prints(short))["resumed"], 0);
    let again = answer(&scene, 2, short);
    assert_eq!((&again["value"], &again["resumed"]), (&499_500.into(), &1000.into()));
}

#[test]
fn an_error_on_any_rank_ends_all_and_is_told_once() {
    let scene = Scene::new(SLOW);
    scene.write("table.cl", "int score(ulong i, global int *t) { return t[i / 1000000]; }");
    let sum = "search k.cl turns=1 --range 0..2^64 --goal sum";
    let cases: [(&[_], _, _); 4] = [
        (&[(1, sum), (1, &sum.replace("=1", "=2"))], 2, "rank 1 has another problem"),
        (&[(3, &format!("{sum} --checkpoint k.cl"))], 1, "no checkpoint"),
        (&[(3, "search table.cl t=1,2 --range 0..2^64 --goal max")], 1, "of index 2000000 tried"),
        (&[(1, sum), (1, &format!("{sum} --timeout 0.2"))], 1, "was cancelled"),
    ];
    for (parts, status, cause) in cases {
        let output = mpirun(&scene, parts).output().unwrap();
        assert_eq!(stderr(&output).matches(cause).count(), 1, "{}", stderr(&output));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{cause}");
    }
}
