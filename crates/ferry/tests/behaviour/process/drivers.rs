//! Which drivers a process loads.

use ferry::{Backend, Device};

use super::{command, parent_and_child, run_all};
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
    parent_and_child(|device| drop(run_all([command(device)])), child);
}
