//! Times the same calls from C and from Rust, a C program's first result, and calls from Python.

mod python;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use ferry::array::BinaryOp;
use ferry::{Array, Device, Program, args};

use crate::Result;
use crate::peers::program;
use crate::report::{Peer, Report, Row};
use crate::timing::{Sampler, median, seconds, take_turns};

const SOURCE: &str = "kernel void saxpy(float a, global const float *x, global float *y) {\
                          y[get_global_id(0)] += a * x[get_global_id(0)];\
                      }";
const LENGTH: usize = 256;
const RUNS: u32 = 1000;
const TURNS: u32 = 21;

type Call<'a> = &'a dyn Fn() -> ferry::Result<()>;

pub fn run(devices: &[Device], report: &mut Report) -> Result<()> {
    python::run(devices, report)?;
    let scratch = tempfile::tempdir()?;
    let Some(from_c) = build_c_program(scratch.path(), report)? else { return Ok(()) };
    for device in devices {
        let mut command = Command::new(&from_c);
        command.env("FERRY_DEVICE", device.id());
        calls("C", &program::Program::spawn("calls.c", &mut command)?, device, report)?;
    }
    for (cache, is_cold) in [("cold", true), ("warm", false)] {
        let folder = |turn| scratch.path().join(format!("cache{}", if is_cold { turn } else { 0 }));
        let samples = (0..TURNS).map(|turn| first_result(&from_c, &folder(turn)));
        report.add(Row {
            suite: "bindings",
            work: format!("a C program's first result, {cache} cache"),
            device: "cpu".to_owned(),
            seconds: median(samples.collect::<Result<_>>()?),
            peer: None,
        });
    }
    Ok(())
}

fn calls(
    language: &str,
    other: &program::Program,
    device: &Device,
    report: &mut Report,
) -> Result<()> {
    let saxpy = Program::build(device, SOURCE)?.kernel("saxpy")?;
    let ones = || Array::from_slice(device, &[1.0f32; LENGTH]).map(|array| array.untyped());
    let (x, y, queue) = (ones()?, ones()?, device.default_queue()?);
    let launch = || saxpy.launch(LENGTH, args![2.0, &x, &y]);
    let finished = launch()?;
    let works: [(&str, &str, Call<'_>); 4] = [
        ("poll", "asking whether an event is done", &|| finished.is_done().map(drop)),
        ("lazy", "a lazy sum of arrays", &|| Array::binary(BinaryOp::Add, &x, &x).map(drop)),
        ("queued", "saxpy of 256, queued", &|| launch().map(drop)),
        ("waited", "saxpy of 256, with a wait", &|| launch()?.wait()),
    ];
    for (name, title, call) in works {
        let job = other.load(name, LENGTH, report)?.ok_or("a work is missing")?;
        let repeat = |runs| Ok((0..runs).try_for_each(|_| call()).and_then(|()| queue.finish())?);
        let from_rust = || repeat(1).and_then(|()| Ok(seconds(|| repeat(RUNS))? / f64::from(RUNS)));
        let samplers: Vec<Sampler<'_>> = vec![Box::new(|| job.sample(RUNS)), Box::new(from_rust)];
        let times = take_turns(samplers, TURNS)?;
        let (theirs, own) = (job.result()?.parse::<f32>()?, y.get(0)?.to::<f32>());
        if theirs != own {
            return Err(format!("after {title}, {language} has {theirs} and Rust {own}").into());
        }
        report.add(Row {
            suite: "bindings",
            work: format!("{title}, from {language}"),
            device: device.id().to_owned(),
            seconds: times[0],
            peer: Some(Peer { name: "from Rust".to_owned(), seconds: times[1] }),
        });
    }
    Ok(())
}

/// Links with the library beside this executable, which has the same profile.
fn build_c_program(folder: &Path, report: &mut Report) -> Result<Option<PathBuf>> {
    let library = std::env::current_exe()?.with_file_name("libferry.so");
    if !library.exists() {
        report.note(format!("Calls from C are left out: there is no {}.", library.display()));
        return Ok(None);
    }
    std::fs::copy(library, folder.join("libferry.so.0"))?;
    std::fs::write(folder.join("ferry.h"), include_str!("../../../include/ferry.h"))?;
    std::fs::write(folder.join("calls.c"), include_str!("../../peers/calls.c"))?;
    let arguments = ["-O2", "-I.", "calls.c", "libferry.so.0", "-Wl,-rpath,$ORIGIN", "-o", "calls"];
    match Command::new("cc").args(arguments).current_dir(folder).status()? {
        status if status.success() => Ok(Some(folder.join("calls"))),
        status => Err(format!("cc failed on calls.c: {status}").into()),
    }
}

/// From before the process starts until its line has been read.
fn first_result(program: &Path, cache: &Path) -> Result<f64> {
    let mut command = Command::new(program);
    command.arg("first").env("FERRY_DEVICE", "cpu").env("FERRY_CACHE_DIR", cache);
    let (start, mut line) = (Instant::now(), String::new());
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    BufReader::new(child.stdout.take().expect("it was piped")).read_line(&mut line)?;
    let elapsed = start.elapsed().as_secs_f64();
    child.wait()?;
    if line == "3\n" { Ok(elapsed) } else { Err(format!("calls.c printed {line:?}").into()) }
}
