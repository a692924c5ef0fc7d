//! Kernels, each with a pipeline of the type `P` for each way in which it is launched.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex};

use ferry_codegen::naga::{
    ArgumentBlock, BufferBinding, BufferSource, Passed, Program, Shader, Specialization, Target,
    with_deep_stack,
};
use ferry_ir::Module;

use crate::device::{Argument, Dispatch, Handle, Kernel};
use crate::error::Result;
use crate::lock;

/// What the kernels of one program share.
struct Built {
    program: Program,
    constants: Option<Handle>,
}

pub(super) struct Pipelines<P> {
    built: Arc<Built>,
    kernel: usize,
    specialized: Mutex<HashMap<Specialization, Specialized<P>>>,
}

struct Specialized<P> {
    pipeline: Arc<P>,
    buffers: Vec<BufferBinding>,
}

/// What a launch sets before its dispatch.
pub(super) struct Bindings<'a, P> {
    pub pipeline: Arc<P>,
    /// In order, each with whether the shader may write it.
    pub buffers: Vec<(&'a Handle, bool)>,
    /// The argument block.
    pub arguments: Vec<u8>,
}

/// Finds every refusal now. The driver sees a kernel only once a launch has fixed its shape.
/// `upload` puts the program's constants into new memory.
pub(super) fn build<P: Send + Sync + 'static>(
    module: &Module,
    target: Target,
    local_items: u32,
    upload: impl FnOnce(&[u8]) -> Result<Handle>,
) -> Result<Vec<Kernel>> {
    let (program, local_bytes) = with_deep_stack(|| -> Result<_> {
        let program = Program::new(module, target)?;
        let local_bytes = (0..program.kernels().len()).map(|kernel| {
            let shader = program.shader(kernel, &program.typical_specialization(kernel))?;
            Ok(shader.declared_local_bytes)
        });
        let local_bytes = local_bytes.collect::<Result<Vec<_>>>()?;
        Ok((program, local_bytes))
    })??;
    let constants = Some(program.constants()).filter(|bytes| !bytes.is_empty());
    let built = Arc::new(Built { constants: constants.map(upload).transpose()?, program });
    let kernels = local_bytes.into_iter().enumerate().map(|(kernel, local_memory_bytes)| Kernel {
        signature: built.program.kernels()[kernel].clone(),
        handle: Handle::new(Pipelines::<P> {
            built: Arc::clone(&built),
            kernel,
            specialized: Mutex::default(),
        }),
        local_items,
        local_memory_bytes,
    });
    Ok(kernels.collect())
}

fn memory_of<'a>(argument: &Argument<'a>) -> Option<&'a Handle> {
    match *argument {
        Argument::Buffer { memory, .. } => Some(memory),
        _ => None,
    }
}

fn specialization(dispatch: Dispatch, arguments: &[Argument<'_>]) -> Specialization {
    let passed = |argument: &Argument<'_>| match *argument {
        Argument::Value(_) => Passed::Value,
        Argument::Null => Passed::Null,
        Argument::Local(bytes) => Passed::LocalBytes(bytes),
        Argument::Buffer { memory, .. } => {
            let is_same = |other| memory_of(other).is_some_and(|m| std::ptr::eq(m, memory));
            Passed::Buffer(arguments.iter().take_while(|other| !is_same(other)).count() as u32)
        }
    };
    let parameters = arguments.iter().map(passed).collect();
    Specialization { local_size: dispatch.local_size, parameters }
}

impl<P: Send> Pipelines<P> {
    /// `compile` is called for the first launch of each shape.
    pub fn bind<'a>(
        &'a self,
        dispatch: Dispatch,
        arguments: &[Argument<'a>],
        compile: impl FnOnce(Shader, &ArgumentBlock) -> Result<P> + Send,
    ) -> Result<Bindings<'a, P>> {
        let (Built { program, constants }, kernel) = (&*self.built, self.kernel);
        let (block, key) = (program.arguments(kernel), specialization(dispatch, arguments));
        let mut specialized = lock(&self.specialized);
        let Specialized { pipeline, buffers } = match specialized.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let key = place.key();
                let (buffers, pipeline) = with_deep_stack(|| -> Result<_> {
                    let shader = program.shader(kernel, key)?;
                    Ok((shader.buffers.clone(), compile(shader, block)?))
                })??;
                place.insert(Specialized { pipeline: Arc::new(pipeline), buffers })
            }
        };
        let buffers = buffers.iter().map(|binding| {
            let memory = match binding.source {
                BufferSource::Parameter(index) => memory_of(&arguments[index as usize]),
                BufferSource::Constants => constants.as_ref(),
            };
            (memory.expect("a shader binds only what its specialization has"), binding.writable)
        });
        let mut bytes = vec![0; block.bytes()];
        for (index, argument) in arguments.iter().enumerate() {
            if let Argument::Value(value) = argument {
                bytes[block.offset(index)..][..value.len()].copy_from_slice(value);
            }
        }
        Ok(Bindings {
            pipeline: Arc::clone(pipeline),
            buffers: buffers.collect(),
            arguments: bytes,
        })
    }
}
