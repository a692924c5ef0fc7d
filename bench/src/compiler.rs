//! Times Ferry's own compiler, and a whole build with a cold and a warm cache.

use std::time::{SystemTime, UNIX_EPOCH};

use ferry::{Backend, BuildOptions, Device, Program};

use crate::Result;
use crate::report::{Peer, Report, Row};
use crate::timing::{median, seconds};

const RENDER: &str = include_str!("../kernels/render.cl");

pub fn run(devices: &[Device], report: &mut Report) -> Result<()> {
    let mut add = |work: String, device: &str, seconds, peer| {
        report.add(Row { suite: "compile", work, device: device.to_owned(), seconds, peer });
    };
    for copies in [1, 10, 100] {
        let renamed = |copy| RENDER.replace("render_", &format!("render{copy}_"));
        let source: String = (0..copies).map(renamed).collect();
        let check = || Ok(ferry::check(Backend::Cuda, &source, &BuildOptions::new()).map(drop)?);
        let times = (0..11).map(|_| seconds(check)).collect::<Result<_>>()?;
        add(format!("{} lines to CUDA C++", source.lines().count()), "cpu", median(times), None);
    }
    // A new constant makes new code, which no cache has seen.
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros() as u32;
    let source = RENDER.replace("group_brightness = 0;", &format!("group_brightness = {now}u;"));
    assert_ne!(source, RENDER);
    for device in devices {
        Program::build(device, "kernel void start(global int *p) { *p = 1; }")?;
        let build = || Ok(Program::build(device, &source).map(drop)?);
        let cold = Peer { name: "cold cache".to_owned(), seconds: seconds(build)? };
        add("build, warm cache".to_owned(), device.id(), seconds(build)?, Some(cold));
    }
    Ok(())
}
