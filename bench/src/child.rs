//! Starts processes that see the same devices as this one.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::sync::LazyLock;

/// OpenCL's loader cuts this variable short in place, which would leave a child one driver, and
/// so give its ids to other devices.
const DRIVER_LIST: &str = "OCL_ICD_FILENAMES";
static DRIVERS: LazyLock<Option<OsString>> = LazyLock::new(|| std::env::var_os(DRIVER_LIST));

/// To be called before OpenCL starts.
pub fn remember_drivers() {
    LazyLock::force(&DRIVERS);
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.envs(DRIVERS.as_ref().map(|drivers| (DRIVER_LIST, drivers)));
    command
}
