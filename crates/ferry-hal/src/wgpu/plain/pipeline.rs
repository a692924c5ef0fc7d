//! Pipelines, and what a launch binds to one.

use std::borrow::Cow;

use ferry_codegen::naga::{Api, ArgumentBlock, BufferBinding, Shader};
use ferry_ir::Module;
use wgpu::{BufferBindingType, BufferUsages};

use super::device::Context;
use super::queue::{Launch, LaunchArguments};
use crate::device::{Argument, Dispatch, Handle, Kernel};
use crate::error::Result;
use crate::wgpu::kernels::{self, Bindings, Pipelines};

struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    buffer_layout: wgpu::BindGroupLayout,
    /// For arguments that are too large to be immediate.
    argument_layout: Option<wgpu::BindGroupLayout>,
}

pub(super) fn build(context: &Context, module: &Module) -> Result<Vec<Kernel>> {
    context.gpu.check()?;
    kernels::build::<Pipeline>(module, context.target, context.local_items, |constants| {
        let memory = context.allocator.allocate(constants.len() as u64)?;
        context.write(&memory.buffer, 0, constants).map(|()| Handle::new(memory))
    })
}

pub(super) fn launch(
    context: &Context,
    kernel: &Kernel,
    dispatch: Dispatch,
    arguments: &[Argument<'_>],
) -> Result<Launch> {
    let pipelines: &Pipelines<Pipeline> = kernel.handle.get();
    let name = &kernel.signature.name;
    let Bindings { pipeline, buffers, arguments } =
        pipelines
            .bind(dispatch, arguments, |shader, block| compile(context, name, shader, block))?;
    let buffers: Vec<_> =
        buffers.iter().map(|&(memory, writable)| (memory.get(), writable)).collect();
    let buffers = context.allocator.bind_group(&pipeline.buffer_layout, &buffers)?;
    let arguments = match &pipeline.argument_layout {
        None => LaunchArguments::Immediate(arguments),
        Some(layout) => {
            let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
            let size = arguments.len().next_multiple_of(16) as u64;
            let buffer = context.allocator.buffer(size, usage)?;
            context.gpu.queue.write_buffer(&buffer, 0, &arguments);
            let group = context.allocator.new_bind_group(layout, [&buffer].into_iter())?;
            LaunchArguments::Uniform(group)
        }
    };
    Ok(Launch { pipeline: pipeline.pipeline.clone(), buffers, arguments, groups: dispatch.groups })
}

fn compile(
    context: &Context,
    name: &str,
    shader: Shader,
    block: &ArgumentBlock,
) -> Result<Pipeline> {
    let (device, buffers) = (&context.gpu.device, shader.buffers.clone());
    let module = shader_module(context, name, shader)?;
    context.gpu.attempt(|| {
        let storage = |b: &BufferBinding| BufferBindingType::Storage { read_only: !b.writable };
        let buffer_layout = group_layout(device, buffers.iter().map(storage));
        let argument_layout = (!block.is_immediate)
            .then(|| group_layout(device, [BufferBindingType::Uniform].into_iter()));
        let groups: Vec<_> =
            [&buffer_layout].into_iter().chain(&argument_layout).map(Some).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &groups,
            immediate_size: if block.is_immediate { block.bytes() as u32 } else { 0 },
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(name),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Pipeline { pipeline, buffer_layout, argument_layout }
    })
}

fn group_layout(
    device: &wgpu::Device,
    types: impl Iterator<Item = BufferBindingType>,
) -> wgpu::BindGroupLayout {
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = types.zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

fn shader_module(context: &Context, name: &str, shader: Shader) -> Result<wgpu::ShaderModule> {
    let (gpu, label) = (&context.gpu, Some(name));
    if context.target.api != Api::Vulkan {
        let source = wgpu::ShaderSource::Naga(Cow::Owned(shader.module));
        let (descriptor, checks) = (
            wgpu::ShaderModuleDescriptor { label, source },
            wgpu::ShaderRuntimeChecks::unchecked(),
        );
        // SAFETY: whoever launches the kernel promises that it stays inside its objects, and the
        // IR has made its divisions safe.
        return gpu
            .attempt(|| unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) });
    }
    let [x, y, z] = shader.module.entry_points[0].workgroup_size;
    let entry = wgpu::PassthroughShaderEntryPoint { name: name.into(), workgroup_size: (x, y, z) };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        label,
        entry_points: vec![entry].into(),
        spirv: Some(shader.spirv()?.into()),
        ..Default::default()
    };
    // SAFETY: as above. naga validated the module against this device's features, and its bindings
    // count from 0 without gaps, as wgpu numbers those of the layout.
    gpu.attempt(|| unsafe { gpu.device.create_shader_module_passthrough(descriptor) })
}
