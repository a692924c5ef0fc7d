//! `ferry devices`, and the choice of a device.

use crate::scene::{Scene, stderr};

#[test]
fn lists_devices_and_accounts_for_every_back_end() {
    let scene = Scene::new("");
    let list: Vec<serde_json::Value> =
        serde_json::from_str(&scene.prints("devices --json")).unwrap();
    let cpu = list.iter().find(|device| device["id"] == "cpu").unwrap();
    assert!(cpu["kind"] == "cpu" && cpu["default"] == true && cpu["name"].is_string());
    let table = scene.prints("devices");
    for backend in ["cpu", "cuda:", "opencl:", "vulkan:", "metal:", "dx12:"] {
        assert!(table.lines().any(|line| line.starts_with(backend)), "{table}");
    }
}

#[test]
fn a_missing_device_is_an_error() {
    let scene = Scene::new("kernel void k() {}");
    scene.tells("run k.cl --global 1 --device cpu:7", 1, "cpu:7");
    scene.tells("run k.cl --global 1 --device abacus", 2, "abacus");
    let with_variable = |line| scene.command(line).env("FERRY_DEVICE", "cpu:7").output().unwrap();
    assert!(stderr(&with_variable("run k.cl --global 1")).contains("FERRY_DEVICE"));
    assert!(with_variable("run k.cl --global 1 --device cpu").status.success());
}
