//! Has the driver compile a shader.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk::{self, DescriptorType};
use ferry_codegen::naga::{ArgumentBlock, Shader};

use super::gpu::{Gpu, Owned};
use crate::error::{Error, Result};

pub(super) struct Pipeline {
    pub pipeline: Owned<vk::Pipeline>,
    pub layout: Owned<vk::PipelineLayout>,
    /// Of set 0.
    pub buffer_layout: Owned<vk::DescriptorSetLayout>,
    /// Of set 1, for arguments that are too large to be push constants.
    pub argument_layout: Option<Owned<vk::DescriptorSetLayout>>,
}

impl Pipeline {
    pub fn compile(gpu: &Arc<Gpu>, shader: &Shader, block: &ArgumentBlock) -> Result<Self> {
        let (device, code) = (&gpu.device, shader.spirv()?);
        let buffer_layout = set_layout(gpu, DescriptorType::STORAGE_BUFFER, shader.buffers.len())?;
        let argument_layout = (!block.is_immediate)
            .then(|| set_layout(gpu, DescriptorType::UNIFORM_BUFFER, 1))
            .transpose()?;
        let sets: Vec<_> =
            [&buffer_layout].into_iter().chain(&argument_layout).map(|set| set.raw).collect();
        let pushed = vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::COMPUTE);
        let pushed = block.is_immediate.then(|| pushed.size(block.bytes() as u32));
        let create = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(pushed.as_slice());
        // SAFETY: the emitter kept the buffers and the block within this device's limits.
        let layout = unsafe {
            gpu.own(
                device.create_pipeline_layout(&create, None),
                ash::Device::destroy_pipeline_layout,
            )
        }?;

        let create = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: naga validated the shader against the features that the device was opened with.
        let module = unsafe {
            gpu.own(device.create_shader_module(&create, None), ash::Device::destroy_shader_module)
        }?;
        let name = CString::new(&*shader.module.entry_points[0].name);
        let name = name.map_err(|error| Error::Driver(error.to_string()))?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module.raw)
            .name(&name);
        let mut create = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.raw);
        // NVIDIA's driver checks every load and store until it is told this, whatever the features.
        let mut unchecked = vk::PipelineRobustnessCreateInfoEXT::default()
            .storage_buffers(vk::PipelineRobustnessBufferBehaviorEXT::DISABLED);
        if gpu.has_robustness_control {
            create = create.push_next(&mut unchecked);
        }
        // SAFETY: the shader has this entry point, and its bindings count from 0 as the layout's do.
        let pipeline = unsafe {
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[create], None);
            gpu.own(made.map(|all| all[0]).map_err(|(_, code)| code), ash::Device::destroy_pipeline)
        }?;
        Ok(Self { pipeline, layout, buffer_layout, argument_layout })
    }
}

fn set_layout(
    gpu: &Arc<Gpu>,
    ty: DescriptorType,
    count: usize,
) -> Result<Owned<vk::DescriptorSetLayout>> {
    let one = vk::DescriptorSetLayoutBinding::default()
        .descriptor_type(ty)
        .descriptor_count(1)
        .stage_flags(vk::ShaderStageFlags::COMPUTE);
    let bindings: Vec<_> = (0..count as u32).map(|index| one.binding(index)).collect();
    let create = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the bindings are distinct, and the layout is new.
    unsafe {
        let made = gpu.device.create_descriptor_set_layout(&create, None);
        gpu.own(made, ash::Device::destroy_descriptor_set_layout)
    }
}
