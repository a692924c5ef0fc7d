//! Which drivers a process loads.

use ferry::{Backend, Device, DeviceKind};

use super::{alone, command, parent_and_child, run};
use crate::runtime::{add, assert_filled, filled};

#[test]
fn using_one_device_loads_no_other_driver() {
    let child = |device: &Device| {
        let data = filled(device, 1);
        add(&device.default_queue().unwrap(), &data, 2);
        assert_filled(&data, 3);
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        for (backend, library) in [
            (Backend::Cuda, "/libnvrtc"),
            (Backend::OpenCl, "/libOpenCL."),
            (Backend::Vulkan, "/libvulkan."),
        ] {
            assert_eq!(maps.contains(library), backend == device.backend(), "{library}");
        }
        // NVIDIA's other drivers may load CUDA's for themselves.
        assert!(device.backend() != Backend::Cpu || !maps.contains("/libcuda."));
    };
    alone(child);
}

#[test]
fn drivers_are_asked_for_the_preferred_device_only_if_there_may_be_a_gpu() {
    let child = |_: &Device| {
        let preferred = Device::preferred().unwrap();
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let has_asked =
            ["/libcuda.", "/libOpenCL.", "/libvulkan."].iter().any(|l| maps.contains(l));
        let has_gpu = Device::all().iter().any(|device| device.kind() == DeviceKind::Gpu);
        assert_eq!(preferred.kind() == DeviceKind::Gpu, has_gpu);
        assert!(ferry_hal::may_have_gpu() || !has_asked);
    };
    let parent = |device: &Device| {
        if device.backend() == Backend::Cpu {
            let mut command = command(device);
            command.env_remove("FERRY_DEVICE");
            run(command);
        }
    };
    parent_and_child(parent, child);
}
