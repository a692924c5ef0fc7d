//! What Vulkan says of an adapter, and wgpu does not pass on.

use ash::vk;
use ferry_codegen::naga::Nesting;
use wgpu::hal::api::Vulkan;

use crate::wgpu::adapter::Description;

/// Set, it sends Vulkan through the code that Metal and DirectX 12 use, so that tests can run that.
const THROUGH_WGPU: &str = "FERRY_TEST_WGPU";

pub(super) const NVIDIA: u32 = 0x10de;

/// Adds to the description of a Vulkan adapter, and leaves any other as it is.
pub fn refine(adapter: &wgpu::Adapter, mut description: Description) -> Description {
    // SAFETY: the adapter is only asked questions.
    let Some(raw) = (unsafe { adapter.as_hal::<Vulkan>() }) else { return description };
    let (instance, card) = (raw.shared_instance().raw_instance(), raw.raw_physical_device());
    let properties = raw.physical_device_capabilities().properties();
    let version = properties.api_version.min(raw.shared_instance().instance_api_version());
    let Description { info, target, open, .. } = &mut description;

    if version >= vk::API_VERSION_1_2 && std::env::var_os(THROUGH_WGPU).is_none() {
        *open = super::device::open;
        // Its queues for kernels share the card, where others' may take turns.
        info.streams_overlap = properties.vendor_id == NVIDIA;
        // wgpu has one limit for all three dimensions, though the first is often far larger.
        info.limits.groups = properties.limits.max_compute_work_group_count;
    }

    // SAFETY: the card belongs to the instance, which the adapter keeps alive.
    let memory = unsafe { instance.get_physical_device_memory_properties(card) };
    let heaps = memory.memory_heaps_as_slice().iter();
    let own = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    info.limits.memory_bytes = own.map(|heap| heap.size).max();

    // Its instruction is the one that PTX documents as `rsqrt.approx`.
    target.total_rsqrt = properties.vendor_id == NVIDIA;

    // Its compiler loses the device a little past 15 KiB, and it needs room for spills too.
    if properties.vendor_id == NVIDIA {
        target.private_bytes = 12 << 10;
    }

    // Vulkan promises neither, but this is the hardware that CUDA runs on.
    if properties.vendor_id == NVIDIA {
        info.groups_make_progress = true;
        info.sub_group_size = info.capabilities.sub_groups.then_some(32);
    }

    // Past 80 levels, lavapipe silently ignores the conditions of branches.
    if raw.physical_device_capabilities().is_driver(vk::DriverId::MESA_LLVMPIPE) {
        target.nesting = Nesting { limit: 72, counts_exits: true };
        // Its sub-group is one of the processor's vectors.
        info.sub_group_size =
            info.capabilities.sub_groups.then(|| adapter.get_info().subgroup_max_size);
    }

    if version >= vk::API_VERSION_1_1 {
        let mut ids = vk::PhysicalDeviceIDProperties::default();
        let mut floats = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
        let mut query = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        target.spirv_version = (1, 3);
        if version >= vk::API_VERSION_1_2 {
            query = query.push_next(&mut floats);
            target.spirv_version = (1, 5);
        }
        if raw.physical_device_capabilities().supports_extension(ash::nv::shader_sm_builtins::NAME)
        {
            query = query.push_next(&mut nvidia);
        }
        // SAFETY: as above, and the version has the function and each struct in the chain.
        unsafe { instance.get_physical_device_properties2(card, &mut query) };
        if nvidia.shader_sm_count != 0 {
            info.limits.compute_units = Some(nvidia.shader_sm_count);
            info.items_per_unit = Some(nvidia.shader_warps_per_sm * 32);
        }
        info.identity.uuid = Some(ids.device_uuid);
        target.keeps_nans = floats.shader_signed_zero_inf_nan_preserve_float32 != 0
            && (floats.shader_signed_zero_inf_nan_preserve_float64 != 0 || !target.doubles);
        target.keeps_double_subnormals = floats.shader_denorm_preserve_float64 != 0
            && floats.denorm_behavior_independence != vk::ShaderFloatControlsIndependence::NONE;
    }
    description
}
