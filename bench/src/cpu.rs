//! Times the `cpu` device beside PoCL, which gets the same source and local sizes.

use std::process::{Command, Stdio};

use ferry::{Backend, Device, DeviceKind};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::contender::{Contender, Ferry};
use crate::kernels::{ON_CPU, geometric_mean};
use crate::peers::opencl::OpenCl;
use crate::report::{Peer, Report, Row};
use crate::timing::{race, seconds};
use crate::workloads::{self, Workload};

/// In seconds. The peer's are for one launch, and from source to first result.
#[derive(Serialize, Deserialize)]
struct Times {
    name: String,
    unchecked: f64,
    checked: f64,
    first_result: f64,
    peer: Option<(f64, f64)>,
}

/// The times are taken in a process of their own, since only a new one can be given empty caches.
pub fn run(report: &mut Report) -> Result<()> {
    let caches = tempfile::tempdir()?;
    let output = Command::new(std::env::current_exe()?)
        .arg("--time-cpu")
        .env("FERRY_CACHE_DIR", caches.path().join("ferry"))
        .env("POCL_CACHE_DIR", caches.path().join("pocl"))
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("its process ended with {}", output.status).into());
    }
    let (driver, all): (Option<String>, Vec<Times>) = serde_json::from_slice(&output.stdout)?;
    report.note(match driver {
        Some(driver) => format!("The peer of the cpu suite is {driver}."),
        None => "The cpu suite has no peer, since PoCL was not found.".to_owned(),
    });
    type Pick = fn(&Times) -> (f64, Option<f64>);
    let manners: [(&str, Pick); 3] = [
        ("", |times| (times.unchecked, times.peer.map(|peer| peer.0))),
        (", checked", |times| (times.checked, times.peer.map(|peer| peer.0))),
        (", first result", |times| (times.first_result, times.peer.map(|peer| peer.1))),
    ];
    for (manner, pick) in manners {
        let row = |times: &Times| Row {
            suite: "cpu",
            work: format!("{}{manner}", times.name),
            device: "cpu".to_owned(),
            seconds: pick(times).0,
            peer: pick(times).1.map(|seconds| Peer { name: "PoCL".to_owned(), seconds }),
        };
        let rows: Vec<_> = all.iter().map(row).collect();
        let mean = geometric_mean(&rows);
        rows.into_iter().chain([mean]).for_each(|row| report.add(row));
    }
    Ok(())
}

/// Is that other process.
pub fn serve() -> Result<()> {
    let is_pocl = |device: &Device| {
        (device.backend(), device.kind()) == (Backend::OpenCl, DeviceKind::Cpu)
            && device.driver().contains("Portable Computing Language")
    };
    let (cpu, pocl) = (Device::by_id("cpu")?, Device::all().into_iter().find(is_pocl));
    // Neither is to be charged for starting its compiler and its threads.
    let empty = workloads::empty();
    Ferry::new(&cpu, &empty, true)?.run(1)?;
    pocl.iter().try_for_each(|pocl| OpenCl::new(pocl, &empty)?.run(1))?;

    let makers = workloads::EVERYDAY.map(|(_, maker)| maker).into_iter().chain(workloads::HEAVY);
    let all = makers.map(|make| measure(&cpu, pocl.as_ref(), &make(true)));
    let all = all.collect::<Result<Vec<_>>>()?;
    let driver = pocl.map(|pocl| format!("{} on {}", pocl.driver(), pocl.name()));
    Ok(serde_json::to_writer(std::io::stdout(), &(driver, all))?)
}

fn measure(cpu: &Device, pocl: Option<&Device>, workload: &Workload) -> Result<Times> {
    eprintln!("cpu: {}", workload.name);
    let first_launch = |contender: &dyn Contender, who: &str| -> Result<f64> {
        let time = seconds(|| contender.run(1))?;
        if !workload.is_right(&contender.output()?) {
            return Err(format!("{} gave a wrong result: {who}", workload.name).into());
        }
        Ok(time)
    };
    let peer = pocl.map(|pocl| OpenCl::new(pocl, workload)).transpose()?;
    let peer_first =
        peer.as_ref().map(|peer| Result::Ok(peer.build_seconds + first_launch(peer, "PoCL")?));
    let peer_first = peer_first.transpose()?;
    let mut checked = Ferry::new(cpu, workload, true)?;
    let first_result = checked.build_seconds + first_launch(&checked, "cpu")?;
    let mut unchecked = Ferry::new(cpu, workload, false)?;

    let mut contenders: Vec<&dyn Contender> = vec![&unchecked, &checked];
    contenders.extend(peer.as_ref().map(|peer| peer as &dyn Contender));
    let times = race(&contenders, ON_CPU)?;
    // A kernel that has been busy runs other code than at first.
    for ours in [&mut unchecked, &mut checked] {
        ours.upload_again(cpu, workload)?;
        first_launch(ours, "cpu, once warm")?;
    }
    let (name, peer) = (workload.name.to_owned(), times.get(2).copied().zip(peer_first));
    Ok(Times { name, unchecked: times[0], checked: times[1], first_result, peer })
}
