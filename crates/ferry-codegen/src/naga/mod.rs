//! Kernels as naga modules, for Vulkan, Metal and DirectX 12.
//!
//! Shaders have no pointers, so every call is inlined and a pointer becomes a root and an offset.
//! The local size, the sizes of local arguments and which buffers are the same or null are all
//! constants of a shader, so one kernel has a [`Shader`] for each [`Specialization`].

mod arguments;
mod arithmetic;
mod atomic;
mod code;
mod control;
mod disguise;
mod double;
mod emitter;
mod float;
mod group;
mod long_division;
mod memory;
mod pointer;
mod spirv;
mod storage;
mod structure;
mod target;
mod term;
mod text;

use ferry_ir::passes::roots::Roots;
use ferry_ir::passes::{Inlining, Unsupported, prepare};
use ferry_ir::{AddressSpace, Kernel, Module, Unroll};

pub use arguments::ArgumentBlock;
pub use target::{Api, Nesting, Target};

/// Room for naga's validator and writers, which recurse as deep as blocks and expressions nest.
const STACK_BYTES: usize = 256 << 20;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// A fault in Ferry or in naga, never in the user's program.
    #[error("could not generate a shader: {0}")]
    Internal(String),
}

impl Error {
    fn internal(fault: &dyn std::error::Error) -> Self {
        let causes = std::iter::successors(Some(fault), |fault| fault.source());
        Self::Internal(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

/// Runs `work` on a stack that is deep enough for naga, and turns a panic into an error.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let ended = ferry_ir::on_stack(STACK_BYTES, work).map_err(|fault| Error::internal(&fault))?;
    ended.map_err(|_| Error::Internal("the shader compiler panicked".to_owned()))
}

/// What a launch passes for one parameter, as far as the shader depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passed {
    Value,
    /// The first parameter that is given the same buffer, which may be this one.
    Buffer(u32),
    Null,
    LocalBytes(u64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Specialization {
    pub local_size: [u32; 3],
    pub parameters: Vec<Passed>,
}

/// What a storage binding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferSource {
    Parameter(u32),
    /// [`Program::constants`].
    Constants,
}

#[derive(Clone, Copy, Debug)]
pub struct BufferBinding {
    pub source: BufferSource,
    pub writable: bool,
}

/// One validated entry point, which has the kernel's name.
pub struct Shader {
    pub module: naga::Module,
    /// The bindings of group 0, in order. An argument block that is not immediate is group 1.
    pub buffers: Vec<BufferBinding>,
    /// The local memory that the kernel itself declares.
    pub declared_local_bytes: u64,
    info: naga::valid::ModuleInfo,
    target: Target,
    relaxed_math: bool,
    /// For each loop, in the order in which they start.
    unrolling: Vec<Unroll>,
}

/// A module with everything worked out that does not depend on a launch.
pub struct Program {
    module: Module,
    target: Target,
    analyses: Vec<Analysis>,
    constants: Vec<u8>,
    constant_offsets: Vec<u64>,
}

struct Analysis {
    roots: Roots,
    arguments: ArgumentBlock,
}

impl Program {
    pub fn new(module: &Module, target: Target) -> Result<Self, Unsupported> {
        let mut module = prepare(module, Inlining::All)?;
        for (_, function) in module.functions.iter_mut() {
            structure::remove_jumps(&mut function.body);
        }
        let analyse = |kernel: &Kernel| {
            let function = &module.functions[kernel.function];
            let arguments = ArgumentBlock::new(&module.types, function, &target)?;
            Ok(Analysis { roots: Roots::find(&module.types, function), arguments })
        };
        let analyses = module.kernels.iter().map(analyse).collect::<Result<_, Unsupported>>()?;
        let (mut constants, mut constant_offsets) = (Vec::new(), Vec::new());
        for (_, constant) in module.constants.iter() {
            constant_offsets.push(constants.len() as u64);
            constants.extend(&constant.bytes);
            constants.resize(constants.len().next_multiple_of(storage::WIDEST_UNIT as usize), 0);
        }
        Ok(Self { module, target, analyses, constants, constant_offsets })
    }

    /// With their hidden parameters.
    pub fn kernels(&self) -> &[Kernel] {
        &self.module.kernels
    }

    pub fn arguments(&self, kernel: usize) -> &ArgumentBlock {
        &self.analyses[kernel].arguments
    }

    /// The contents of the buffer that holds the program's constants.
    pub fn constants(&self) -> &[u8] {
        &self.constants
    }

    /// Distinct buffers and one element for each local argument. It needs every binding and
    /// feature that any other specialization does.
    pub fn typical_specialization(&self, kernel: usize) -> Specialization {
        let (kernel, types) = (&self.module.kernels[kernel], &self.module.types);
        let declared = self.module.functions[kernel.function].parameters.iter().zip(0..);
        let parameters = declared.map(|(parameter, index)| match types.as_pointer(parameter.ty) {
            Some((AddressSpace::Local, element)) => Passed::LocalBytes(types.layout(element).size),
            Some(_) => Passed::Buffer(index),
            None => Passed::Value,
        });
        let local_size = kernel.required_local_size.unwrap_or([64, 1, 1]);
        Specialization { local_size, parameters: parameters.collect() }
    }

    pub fn shader(&self, kernel: usize, specialization: &Specialization) -> Result<Shader, Error> {
        let emitted = emitter::emit(self, kernel, specialization)?;
        let flags = naga::valid::ValidationFlags::all();
        let mut validator = naga::valid::Validator::new(flags, self.target.naga_capabilities());
        let info = validator.validate(&emitted.module).map_err(|fault| Error::internal(&fault))?;
        Ok(Shader {
            module: emitted.module,
            buffers: emitted.buffers,
            declared_local_bytes: emitted.declared_local_bytes,
            info,
            target: self.target,
            relaxed_math: self.module.math.relaxed,
            unrolling: emitted.unrolling,
        })
    }
}

/// The typical shader of each kernel, in the target's language: WGSL stands in for SPIR-V.
pub fn emit_text(module: &Module, target: Target) -> Result<String, Error> {
    with_deep_stack(|| {
        let program = Program::new(module, target)?;
        let texts = program.kernels().iter().enumerate().map(|(index, kernel)| {
            let shader = program.shader(index, &program.typical_specialization(index))?;
            Ok(format!("// kernel {}\n{}", kernel.name.escape_debug(), shader.text()?))
        });
        Ok(texts.collect::<Result<Vec<_>, Error>>()?.join("\n"))
    })?
}
