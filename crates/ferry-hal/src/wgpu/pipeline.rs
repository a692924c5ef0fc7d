//! Kernels, and the pipeline of each way in which one is launched.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ferry_codegen::naga::{
    Api, BufferBinding, BufferSource, Passed, Program, Shader, Specialization, with_deep_stack,
};
use ferry_ir::Module;
use wgpu::{BufferBindingType, BufferUsages};

use super::device::Context;
use super::memory::Memory;
use super::queue::{Launch, LaunchArguments};
use crate::device::{Argument, Dispatch, Handle, Kernel};
use crate::error::Result;
use crate::lock;

/// What the kernels of one program share.
struct Built {
    program: Program,
    constants: Option<Memory>,
}

pub(super) struct Pipelines {
    built: Arc<Built>,
    kernel: usize,
    specialized: Mutex<HashMap<Specialization, Arc<Pipeline>>>,
}

struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    buffers: Vec<BufferBinding>,
    buffer_layout: wgpu::BindGroupLayout,
    /// For arguments that are too large to be immediate.
    argument_layout: Option<wgpu::BindGroupLayout>,
}

/// Finds every refusal now. The driver sees a kernel only once a launch has fixed its shape.
pub(super) fn build(context: &Context, module: &Module) -> Result<Vec<Kernel>> {
    context.gpu.check()?;
    let (program, local_bytes) = with_deep_stack(|| -> Result<_> {
        let program = Program::new(module, context.target)?;
        let local_bytes = (0..program.kernels().len()).map(|kernel| {
            let shader = program.shader(kernel, &program.typical_specialization(kernel))?;
            Ok(shader.declared_local_bytes)
        });
        let local_bytes = local_bytes.collect::<Result<Vec<_>>>()?;
        Ok((program, local_bytes))
    })??;
    let constants = match program.constants() {
        [] => None,
        bytes => {
            let memory = context.allocator.allocate(bytes.len() as u64)?;
            context.write(&memory.buffer, 0, bytes)?;
            Some(memory)
        }
    };
    let built = Arc::new(Built { program, constants });
    let kernels = local_bytes.into_iter().enumerate().map(|(kernel, local_memory_bytes)| Kernel {
        signature: built.program.kernels()[kernel].clone(),
        handle: Handle::new(Pipelines {
            built: Arc::clone(&built),
            kernel,
            specialized: Mutex::default(),
        }),
        local_items: context.local_items,
        local_memory_bytes,
    });
    Ok(kernels.collect())
}

fn memory_of<'a>(argument: &Argument<'a>) -> Option<&'a Memory> {
    match *argument {
        Argument::Buffer { memory, .. } => Some(memory.get()),
        _ => None,
    }
}

fn specialization(dispatch: Dispatch, arguments: &[Argument<'_>]) -> Specialization {
    let passed = |argument: &Argument<'_>| match *argument {
        Argument::Value(_) => Passed::Value,
        Argument::Null => Passed::Null,
        Argument::Local(bytes) => Passed::LocalBytes(bytes),
        Argument::Buffer { memory, .. } => {
            let is_same = |other| memory_of(other).is_some_and(|m| std::ptr::eq(m, memory.get()));
            Passed::Buffer(arguments.iter().take_while(|other| !is_same(other)).count() as u32)
        }
    };
    let parameters = arguments.iter().map(passed).collect();
    Specialization { local_size: dispatch.local_size, parameters }
}

impl Pipelines {
    pub fn launch(
        &self,
        context: &Context,
        dispatch: Dispatch,
        arguments: &[Argument<'_>],
    ) -> Result<Launch> {
        let pipeline = self.pipeline(context, specialization(dispatch, arguments))?;
        let bound = pipeline.buffers.iter().map(|binding| {
            let memory = match binding.source {
                BufferSource::Parameter(index) => memory_of(&arguments[index as usize]),
                BufferSource::Constants => self.built.constants.as_ref(),
            };
            (memory.expect("a shader binds only what its specialization has"), binding.writable)
        });
        let bound: Vec<_> = bound.collect();
        let buffers = context.allocator.bind_group(&pipeline.buffer_layout, &bound)?;

        let block = self.built.program.arguments(self.kernel);
        let mut bytes = vec![0; block.bytes()];
        for (index, argument) in arguments.iter().enumerate() {
            if let Argument::Value(value) = argument {
                bytes[block.offset(index)..][..value.len()].copy_from_slice(value);
            }
        }
        let arguments = match &pipeline.argument_layout {
            None => LaunchArguments::Immediate(bytes),
            Some(layout) => {
                let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
                let size = bytes.len().next_multiple_of(16) as u64;
                let buffer = context.allocator.buffer(size, usage)?;
                context.gpu.queue.write_buffer(&buffer, 0, &bytes);
                let group = context.allocator.new_bind_group(layout, [&buffer].into_iter())?;
                LaunchArguments::Uniform(group)
            }
        };
        Ok(Launch {
            pipeline: pipeline.pipeline.clone(),
            buffers,
            arguments,
            groups: dispatch.groups,
        })
    }

    fn pipeline(&self, context: &Context, key: Specialization) -> Result<Arc<Pipeline>> {
        let mut specialized = lock(&self.specialized);
        if let Some(pipeline) = specialized.get(&key) {
            return Ok(Arc::clone(pipeline));
        }
        let pipeline = Arc::new(with_deep_stack(|| self.compile(context, &key))??);
        specialized.insert(key, Arc::clone(&pipeline));
        Ok(pipeline)
    }

    fn compile(&self, context: &Context, specialization: &Specialization) -> Result<Pipeline> {
        let (program, device) = (&self.built.program, &context.gpu.device);
        let shader = program.shader(self.kernel, specialization)?;
        let (name, block) = (&*program.kernels()[self.kernel].name, program.arguments(self.kernel));
        let buffers = shader.buffers.clone();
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
            Pipeline { pipeline, buffers, buffer_layout, argument_layout }
        })
    }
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
