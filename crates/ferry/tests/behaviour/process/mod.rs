//! What the process and the machine around Ferry can do to it. Each test runs itself again as a
//! child, whose environment it sets.

mod cache;
#[cfg(target_os = "linux")]
mod drivers;
#[cfg(unix)]
mod ending;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod locale;
mod overlap;
mod scheduled;

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use ferry::Device;

use crate::harness::for_each_device;

const CHILD_DEVICE: &str = "FERRY_TEST_CHILD_DEVICE";
const CHILD_NAME: &str = "FERRY_TEST_CHILD_DEVICE_NAME";
const STARTED: &str = "the child has its device";
/// A child that lasts this long has hung.
const HUNG: Duration = Duration::from_secs(120);

pub struct Printed {
    pub out: String,
    pub errors: String,
}

/// Runs `parent` for each device, or `child` if this process came from [`command`].
fn parent_and_child(parent: impl FnMut(&Device), child: impl FnOnce(&Device)) {
    let Ok(id) = std::env::var(CHILD_DEVICE) else { return for_each_device(parent) };
    std::thread::spawn(|| {
        std::thread::sleep(HUNG);
        eprintln!("the child has hung");
        std::process::abort();
    });
    let device = Device::by_id(&id).unwrap();
    assert_eq!(device.name(), std::env::var(CHILD_NAME).unwrap());
    println!("{STARTED}");
    child(&device);
}

/// Runs `test` for each device in a process where no other test runs.
pub fn alone(test: impl FnOnce(&Device)) {
    watched(test, drop);
}

/// As [`alone`], and then gives `check` what that process printed.
pub fn watched(test: impl FnOnce(&Device), check: impl Fn(Printed)) {
    parent_and_child(|device| check(run(command(device))), test);
}

fn command(device: &Device) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]);
    command.env(CHILD_NAME, device.name());
    command.env(CHILD_DEVICE, device.id()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[track_caller]
fn run(command: Command) -> Printed {
    run_all([command]).remove(0)
}

/// Runs the children at the same time. All must succeed.
#[track_caller]
fn run_all(commands: impl IntoIterator<Item = Command>) -> Vec<Printed> {
    let children: Vec<Child> = commands.into_iter().map(|mut c| c.spawn().unwrap()).collect();
    let outputs: Vec<_> = children.into_iter().map(|c| c.wait_with_output().unwrap()).collect();
    let mut printed = Vec::new();
    for (index, output) in outputs.iter().enumerate() {
        let [out, errors] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
        let status = output.status;
        assert!(status.success() && out.contains(STARTED), "child {index}: {status}\n{errors}");
        printed.push(Printed { out: out.into_owned(), errors: errors.into_owned() });
    }
    printed
}
