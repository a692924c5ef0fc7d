//! Chooses the devices, and runs a test on each.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use ferry::{Backend, Device};

static DEVICES: LazyLock<Result<Vec<Device>, String>> = LazyLock::new(choose);

/// Runs `test` on every device, even after it has failed on one, and names those where it did.
#[track_caller]
pub fn for_each_device(mut test: impl FnMut(&Device)) {
    let devices = DEVICES.as_ref().unwrap_or_else(|why| panic!("{why}"));
    let mut failed = Vec::new();
    for device in devices {
        println!("on {} ({}):", device.id(), device.name());
        if catch_unwind(AssertUnwindSafe(|| test(device))).is_err() {
            failed.push(device.id());
        }
    }
    assert!(failed.is_empty(), "failed on {}", failed.join(", "));
}

fn choose() -> Result<Vec<Device>, String> {
    let named = list("FERRY_TEST_DEVICES");
    let find = |id: &String| Device::by_id(id).map_err(|why| format!("FERRY_TEST_DEVICES: {why}"));
    let devices: Vec<_> = if named.is_empty() {
        Device::all().into_iter().filter(|device| !is_old_lavapipe(device)).collect()
    } else {
        named.iter().map(find).collect::<Result<_, _>>()?
    };
    let why_left_out = |backend: Backend| {
        if devices.iter().any(|device| device.backend() == backend) {
            None
        } else if named.is_empty() {
            let too_old =
                || "lavapipe is tested from Mesa 26 on; 22 ends long loops early".to_owned();
            Some(backend.devices().map_or_else(|why| why.to_string(), |_| too_old()))
        } else {
            Some("FERRY_TEST_DEVICES names none of its devices".to_owned())
        }
    };

    let mut report = String::from("\n");
    for device in &devices {
        report += &format!("testing on {}: {} ({})\n", device.id(), device.name(), device.driver());
    }
    if let types @ [_, ..] = &*list("FERRY_TEST_TYPES") {
        report += &format!("leaving out all types but {}\n", types.join(", "));
    }
    for &backend in Backend::ALL {
        report.extend(why_left_out(backend).map(|why| format!("leaving out {backend}: {why}\n")));
    }
    // The test runner captures `eprintln!`, but not this.
    std::io::stderr().write_all(report.as_bytes()).map_err(|why| why.to_string())?;

    for name in list("FERRY_TEST_REQUIRE").iter().filter(|&name| name != "nvrtc") {
        let backend = name.parse().map_err(|why| format!("FERRY_TEST_REQUIRE: {why}"))?;
        if let Some(why) = why_left_out(backend) {
            return Err(format!("FERRY_TEST_REQUIRE names {backend}, which is left out: {why}"));
        }
    }
    if devices.is_empty() { Err("there is no device to test on".to_owned()) } else { Ok(devices) }
}

fn is_old_lavapipe(device: &Device) -> bool {
    let version = device.driver().strip_prefix("llvmpipe Mesa ").and_then(|v| v.split('.').next());
    version.and_then(|major| major.parse::<u32>().ok()).is_some_and(|major| major < 26)
}

pub fn is_required(name: &str) -> bool {
    list("FERRY_TEST_REQUIRE").iter().any(|required| required == name)
}

/// `FERRY_TEST_TYPES` lets several processes share a test that tries each type in turn.
pub fn is_type_chosen(name: &str) -> bool {
    const TYPES: [&str; 10] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"];
    let chosen = list("FERRY_TEST_TYPES");
    assert!(chosen.iter().all(|ty| TYPES.contains(&&**ty)), "FERRY_TEST_TYPES takes {TYPES:?}");
    chosen.is_empty() || chosen.iter().any(|ty| ty == name)
}

fn list(variable: &str) -> Vec<String> {
    let text = std::env::var(variable).unwrap_or_default();
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
