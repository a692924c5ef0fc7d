//! Machine code for the host's processor.
//!
//! Each kernel becomes one function, which runs a whole work-group by looping over its items. A
//! barrier saves what the item still needs in its frame and goes on to the next item; the next
//! round over the items resumes each after its barrier. The code holds no addresses, so it can be
//! kept from one process to the next.

mod aligned;
mod executable;
mod forward;
mod group;
mod host;
mod intrinsics;
mod layout;
mod library;
mod liveness;
mod native;
mod oversized;
mod registers;
mod stash;
mod statements;
mod values;

use std::sync::Arc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::{Context, ir};
use ferry_ir::passes::{self, Inlining, Unsupported};
use ferry_ir::{Capabilities, Intrinsic, IntrinsicSet, Kernel, Location, Module};

pub use aligned::AlignedBytes;
pub use executable::{Argument, DivergentBarrier, Executable, Launch, Scratch};
pub use host::Host;
use layout::{Constants, Layout};
pub use layout::{MAX_GROUP_ITEMS, MAX_LOCAL_BYTES, MAX_PRIVATE_BYTES};
use liveness::Liveness;
use registers::Registers;

/// A failure of Cranelift or of the operating system, and never of the user's program.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot make machine code: {0}")]
pub struct CodeError(String);

impl CodeError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

pub fn capabilities() -> Capabilities {
    // libm's acosh gives numbers for some negative arguments, and it has neither of the others.
    let lacking = [Intrinsic::Acosh, Intrinsic::CosPi, Intrinsic::SinPi];
    let has = |intrinsic, _| !lacking.contains(&intrinsic);
    Capabilities {
        sub_groups: false,
        intrinsics: IntrinsicSet::basic_and(has),
        ..Capabilities::full()
    }
}

/// A module whose kernels can be translated one by one, on any thread.
pub struct Program {
    module: Module,
    constants: Arc<Constants>,
}

impl Program {
    /// Takes the front end's valid output.
    pub fn new(module: &Module) -> Result<Self, Unsupported> {
        let mut module = passes::prepare(module, Inlining::All)?;
        for (_, function) in module.functions.iter_mut() {
            forward::forward_single_writes(function);
        }
        Ok(Self { constants: Arc::new(Constants::new(&module)?), module })
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.module.kernels
    }

    /// Takes one of [`kernels`](Self::kernels).
    pub fn translate<'a>(
        &self,
        host: &'a Host,
        kernel: &Kernel,
    ) -> Result<Translation<'a>, Unsupported> {
        let (types, function) = (&self.module.types, &self.module.functions[kernel.function]);
        let (registers, liveness) = match oversized::frame_registers(function) {
            Some(registers) => (registers, Liveness::unanalysed(function)),
            None => {
                let liveness = Liveness::new(types, function);
                (Registers::new(function, &liveness), liveness)
            }
        };
        let layout = Layout::new(types, function, &registers)?;
        let (constants, barriers) = (Arc::clone(&self.constants), liveness.barrier_locations());
        let source = group::Source {
            types,
            function,
            liveness: &liveness,
            registers: &registers,
            layout: &layout,
            constants: &constants,
        };
        let clif = group::translate(host, source)?;
        Ok(Translation {
            host,
            clif,
            is_oversized: registers.stay_in_frame,
            layout,
            constants,
            barriers,
        })
    }
}

/// One kernel in Cranelift's IR.
pub struct Translation<'a> {
    host: &'a Host,
    clif: ir::Function,
    is_oversized: bool,
    layout: Layout,
    constants: Arc<Constants>,
    barriers: Vec<Location>,
}

impl Translation<'_> {
    /// With [`Host::fingerprint`], this decides the machine code.
    pub fn text(&self) -> String {
        let note = if self.is_oversized { "; too many branches to optimise\n" } else { "" };
        format!("{note}{}", self.clif.display())
    }

    pub fn compile(&self) -> Result<Vec<u8>, CodeError> {
        let isa = if self.is_oversized { &self.host.unoptimising_isa } else { &self.host.isa };
        let mut context = Context::for_function(self.clif.clone());
        let compiled = context
            .compile(&**isa, &mut ControlPlane::default())
            .map_err(|error| CodeError(format!("{:?}", error.inner)))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err(CodeError::new("Cranelift asked for a library function"));
        }
        Ok(compiled.code_buffer().to_vec())
    }

    /// # Safety
    /// `code` is what [`compile`](Self::compile) gave for this text and this host's fingerprint.
    pub unsafe fn load(self, code: &[u8]) -> Result<Executable, CodeError> {
        let code = executable::Code::new(self.host, &self.clif.signature, code)?;
        Ok(Executable::new(code, self.layout, self.constants, self.barriers))
    }
}
