//! Machine code for the host's processor.
//!
//! Each kernel becomes one function, which runs a whole work-group by looping over its items. A
//! barrier saves what the item still needs in its frame and goes on to the next item; the next
//! round over the items resumes each after its barrier. The code holds no addresses, so it can be
//! kept from one process to the next.
//!
//! A kernel can have further code, which gives the same results but runs several items at once:
//! see `gang`.

mod aligned;
mod executable;
mod forward;
mod gang;
mod group;
mod host;
mod intrinsics;
mod layout;
mod library;
mod liveness;
mod native;
mod operations;
mod oversized;
mod promote;
mod registers;
mod simd;
mod source;
mod stash;
mod statements;
mod values;

use std::sync::Arc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::{Context, ir};
use ferry_ir::passes::{self, Inlining, Unsupported};
use ferry_ir::{Capabilities, Intrinsic, IntrinsicSet, Kernel, Location, Module, Scalar};

pub use aligned::AlignedBytes;
pub use executable::{Argument, DivergentBarrier, Executable, Launch, Scratch};
pub use gang::Gangs;
pub use host::Host;
use layout::{Constants, Layout};
pub use layout::{MAX_GROUP_ITEMS, MAX_LOCAL_BYTES, MAX_PRIVATE_BYTES};
use liveness::Liveness;
use registers::Registers;
use source::Source;

/// A failure of Cranelift or of the operating system, and never of the user's program.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot make machine code: {0}")]
pub struct CodeError(String);

impl CodeError {
    pub fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// Other maths functions come from the front end's library. Inlined, they are about as fast as libm's
/// for a single item, and can run in SIMD lanes.
pub fn capabilities() -> Capabilities {
    use Intrinsic::{Cos, CountLeadingZeros, MulHi, PopCount, Rsqrt, Sin, Sqrt, Tan};
    let has = |intrinsic, scalar| match intrinsic {
        CountLeadingZeros | MulHi | PopCount | Rsqrt | Sqrt => true,
        // The library's are then short for floats, since they leave large angles to these.
        Cos | Sin | Tan => scalar == Scalar::F64,
        _ => library::entry(intrinsic, scalar).is_some(),
    };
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
            promote::promote_objects(&module.types, function);
            forward::forward_writes(function);
        }
        Ok(Self { constants: Arc::new(Constants::new(&module)?), module })
    }

    pub fn kernels(&self) -> &[Kernel] {
        &self.module.kernels
    }

    /// The names that locations count.
    pub fn files(&self) -> &[String] {
        &self.module.files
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
                let liveness = Liveness::new(types, function, None);
                (Registers::new(function, &liveness), liveness)
            }
        };
        let layout = Layout::new(types, function, &registers)?;
        let (constants, barriers) = (Arc::clone(&self.constants), liveness.barrier_locations());
        let source = Source {
            types,
            function,
            liveness: &liveness,
            registers: &registers,
            layout: &layout,
            constants: &constants,
        };
        let clif = group::translate(host, source, |emitter, mask| emitter.run_item(mask))?;
        Ok(Translation {
            host,
            clif,
            is_oversized: registers.stay_in_frame,
            layout,
            constants,
            barriers,
        })
    }

    /// Code that runs several items at once, for groups of `row_items` along x. `None` where the
    /// code of [`translate`](Self::translate) is to be used.
    pub fn translate_for_gangs<'a>(
        &self,
        host: &'a Host,
        kernel: &Kernel,
        row_items: u32,
        wanted: Gangs,
    ) -> Result<Option<Translation<'a>>, CodeError> {
        gang::translate(host, self, kernel, row_items, wanted).map_err(CodeError::new)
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

    /// Compiles it and loads it, with no cache between.
    pub fn finish(self) -> Result<Executable, CodeError> {
        let code = self.compile()?;
        // SAFETY: it has just been compiled from this text, for this host.
        unsafe { self.load(&code) }
    }

    /// # Safety
    /// `code` is what [`compile`](Self::compile) gave for this text and this host's fingerprint.
    pub unsafe fn load(self, code: &[u8]) -> Result<Executable, CodeError> {
        let code = executable::Code::new(self.host, &self.clif.signature, code)?;
        Ok(Executable::new(code, self.layout, self.constants, self.barriers))
    }
}
