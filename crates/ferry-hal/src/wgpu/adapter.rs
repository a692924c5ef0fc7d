//! Finds adapters, and describes and opens them.

use ferry_codegen::naga::{Api, Target};
use wgpu::Features;

use super::{plain, ready};
use crate::backend::{Adapter, Backend};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::info::{DeviceInfo, DeviceKind, Identity, Limits};

const USEFUL_FEATURES: Features = Features::IMMEDIATES
    .union(Features::MEMORY_DECORATION_COHERENT)
    .union(Features::PASSTHROUGH_SHADERS)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::SUBGROUP)
    .union(Features::SUBGROUP_BARRIER)
    .union(plain::TIMER_FEATURES);

/// Everything that is known of an adapter before it is opened.
pub(super) struct Description {
    pub info: DeviceInfo,
    pub target: Target,
    pub features: Features,
    pub open: fn(&wgpu::Adapter, &Self) -> Result<Box<dyn Device>>,
}

pub(crate) fn adapters(backend: Backend) -> Result<Vec<Adapter>> {
    let api = super::api(backend);
    let backends = match api {
        Api::Vulkan => wgpu::Backends::VULKAN,
        Api::Metal => wgpu::Backends::METAL,
        Api::Dx12 => wgpu::Backends::DX12,
    };
    if !wgpu::Instance::enabled_backend_features().contains(backends) {
        return Err(Error::Unavailable(format!("this operating system has no {}", api.name())));
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let found = ready(instance.enumerate_adapters(backends)).into_iter().map(|adapter| {
        let description = describe(api, &adapter);
        let info = description.info.clone();
        Adapter { info, open: Box::new(move || (description.open)(&adapter, &description)) }
    });
    let mut found: Vec<_> = found.collect();
    if found.is_empty() {
        return Err(Error::Unavailable(format!(
            "no {} driver with a device was found",
            api.name()
        )));
    }
    found.sort_by_key(|adapter| adapter.info.kind);
    Ok(found)
}

fn describe(api: Api, adapter: &wgpu::Adapter) -> Description {
    let (about, limits) = (adapter.get_info(), adapter.limits());
    let features = adapter.features() & USEFUL_FEATURES;
    let target = target(api, features, &limits);
    let info = DeviceInfo {
        kind: match about.device_type {
            wgpu::DeviceType::DiscreteGpu => DeviceKind::DiscreteGpu,
            wgpu::DeviceType::Cpu => DeviceKind::Cpu,
            _ => DeviceKind::IntegratedGpu,
        },
        driver: format!("{} {}", about.driver, about.driver_info).trim().to_owned(),
        identity: Identity { uuid: None, pci: pci_address(&about.device_pci_bus_id) },
        name: about.name,
        capabilities: target.capabilities(),
        limits: Limits {
            memory_bytes: None,
            buffer_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !15,
            local_memory_bytes: target.local_memory_bytes,
            compute_units: None,
            local_size: [
                limits.max_compute_workgroup_size_x,
                limits.max_compute_workgroup_size_y,
                limits.max_compute_workgroup_size_z,
            ],
            // A kernel that uses sub-groups runs as one row.
            local_items: limits
                .max_compute_invocations_per_workgroup
                .min(limits.max_compute_workgroup_size_x),
            groups: [limits.max_compute_workgroups_per_dimension; 3],
            // Some drivers count a dispatch's groups in an `int`.
            total_groups: i32::MAX as u64,
        },
        streams_block: false,
        streams_overlap: false,
        items_per_unit: None,
        groups_make_progress: false,
        sub_group_size: None,
    };
    let description = Description { info, target, features, open: plain::open };
    #[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
    let description = super::vulkan::refine(adapter, description);
    description
}

fn target(api: Api, features: Features, limits: &wgpu::Limits) -> Target {
    let has = |wanted| features.contains(wanted);
    // One place is kept for the argument block.
    let shared_places = limits.max_buffers_and_acceleration_structures_per_shader_stage - 1;
    Target {
        api,
        doubles: has(Features::SHADER_F64 | Features::SHADER_INT64),
        longs: has(Features::SHADER_INT64),
        long_atomics: has(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS),
        sub_groups: has(Features::SUBGROUP)
            && (has(Features::SUBGROUP_BARRIER) || api == Api::Dx12),
        coherent_buffers: has(Features::MEMORY_DECORATION_COHERENT),
        keeps_nans: false,
        keeps_double_subnormals: false,
        total_rsqrt: false,
        spirv_version: (1, 0),
        nesting: api.nesting(),
        buffers: limits
            .max_storage_buffers_per_shader_stage
            .min(limits.max_bindings_per_bind_group)
            .min(shared_places),
        immediate_bytes: if has(Features::IMMEDIATES) { limits.max_immediate_size } else { 0 },
        uniform_bytes: limits.max_uniform_buffer_binding_size,
        local_memory_bytes: limits.max_compute_workgroup_storage_size.into(),
        private_bytes: Target::typical(api).private_bytes,
    }
}

/// From `domain:bus:device.function`, in hexadecimal.
fn pci_address(text: &str) -> Option<[u32; 3]> {
    let mut parts = text.split([':', '.']).map(|part| u32::from_str_radix(part, 16).ok());
    Some([parts.next()??, parts.next()??, parts.next()??])
}

pub(super) fn not_opened(cause: impl std::fmt::Display) -> Error {
    Error::Driver(format!("could not open the device: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::pci_address;

    #[test]
    fn a_pci_address_is_hexadecimal_and_may_be_absent() {
        assert_eq!(pci_address("0001:db:1f.0"), Some([1, 0xdb, 0x1f]));
        assert_eq!(pci_address(""), None);
    }
}
