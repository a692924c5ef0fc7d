//! Times small operations from Python, beside CuPy on a CUDA device and NumPy on `cpu`.

use std::process::Command;

use ferry::{Backend, Device};

use crate::Result;
use crate::peers::program::{Job, Program};
use crate::report::{Peer, Report, Row};
use crate::timing::{Sampler, take_turns};

const LENGTH: usize = 256;
/// A run of `peers/calls.py` makes so many calls, and then waits.
const CALLS: u32 = 500;
const TURNS: u32 = 21;
const WORKS: [(&str, &str); 7] = [
    ("lazy", "arrays of 256: x + y, left lazy"),
    ("add", "arrays of 256: x + y"),
    ("update", "arrays of 256: y += x"),
    ("fused", "arrays of 256: 2x + y"),
    ("sum", "arrays of 256: the sum"),
    ("queued", "saxpy of 256, queued"),
    ("waited", "saxpy of 256, with a wait"),
];

pub fn run(devices: &[Device], report: &mut Report) -> Result<()> {
    let packages = std::env::current_exe()?.with_file_name("python");
    let extension = packages.join("ferry/_native.abi3.so");
    if !extension.exists() {
        report
            .note(format!("Calls from Python are left out: there is no {}.", extension.display()));
        return Ok(());
    }
    let scratch = tempfile::tempdir()?;
    std::fs::write(scratch.path().join("serve.py"), include_str!("../../peers/serve.py"))?;
    std::fs::write(scratch.path().join("calls.py"), include_str!("../../peers/calls.py"))?;
    let others = std::env::var_os("PYTHONPATH").unwrap_or_default();
    let path = std::env::join_paths([packages].into_iter().chain(std::env::split_paths(&others)))?;
    for device in devices {
        let mut command = Command::new("python3");
        command.arg(scratch.path().join("calls.py")).args([device.id(), &CALLS.to_string()]);
        let python = Program::spawn("calls.py", command.env("PYTHONPATH", &path))?;
        WORKS.into_iter().try_for_each(|work| time(&python, work, device, report))?;
    }
    Ok(())
}

fn time(
    python: &Program,
    (name, title): (&str, &str),
    device: &Device,
    report: &mut Report,
) -> Result<()> {
    let Some(own) = python.load(&format!("Ferry:{name}"), LENGTH, report)? else { return Ok(()) };
    let library = match device.backend() {
        Backend::Cuda => Some("CuPy"),
        Backend::Cpu if title.starts_with("arrays") => Some("NumPy"),
        _ => None,
    };
    let load = |library| python.load(&format!("{library}:{name}"), LENGTH, report);
    let peer = library.map(load).transpose()?.flatten();
    let jobs: Vec<&Job<'_>> = [&own].into_iter().chain(&peer).collect();
    let samplers = jobs.iter().map(|&job| Box::new(move || job.sample(1)) as Sampler<'_>);
    let times = take_turns(samplers.collect(), TURNS)?;
    let results = jobs.iter().map(|job| job.result()).collect::<Result<Vec<_>>>()?;
    if let Some(wrong) = results.iter().find(|result| *result != "right") {
        return Err(format!("{title} from Python gave {wrong}").into());
    }
    let each = |seconds: f64| seconds / f64::from(CALLS);
    report.add(Row {
        suite: "bindings",
        work: format!("{title}, from Python"),
        device: device.id().to_owned(),
        seconds: each(times[0]),
        peer: (library.zip(times.get(1)))
            .map(|(name, &seconds)| Peer { name: name.to_owned(), seconds: each(seconds) }),
    });
    Ok(())
}
