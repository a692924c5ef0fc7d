//! One suite for every back end: each test runs on every device present. The executable holds all
//! that it needs, so it can be copied to another machine and run there.
//!
//! - `FERRY_TEST_DEVICES=cpu,opencl:0` picks the devices.
//! - `FERRY_TEST_REQUIRE=opencl,vulkan` fails the run if one of these back ends has no device.
//!   `nvrtc` may stand in the list too.
//!
//! To add a topic, add its module here, and its kernel files to [`kernel_files`].

mod arrays;
mod builtins;
mod division;
mod generated;
mod harness;
mod language;
mod launches;
mod limits;
mod linalg;
mod math;
mod mistakes;
mod oversized;
mod process;
mod runtime;
mod scheduling;
mod search;
mod shaders;
mod targets;

use harness::KernelFile;

/// Every embedded kernel file.
fn kernel_files() -> Vec<KernelFile> {
    [
        language::FILES,
        launches::FILES,
        mistakes::FILES,
        runtime::FILES,
        scheduling::FILES,
        &builtins::files(),
        &shaders::files(),
    ]
    .concat()
}
