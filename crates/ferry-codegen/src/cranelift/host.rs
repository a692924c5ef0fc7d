//! The processor that this process runs on, as Cranelift sees it.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};

use super::CodeError;

pub struct Host {
    pub(super) isa: OwnedTargetIsa,
    /// The same, but for its `opt_level`.
    pub(super) unoptimising_isa: OwnedTargetIsa,
    /// Without the instruction Cranelift would call a library by its address, as for rounding.
    pub(super) has_fma: bool,
    pub(super) has_rounding: bool,
    /// SSE4.1 or NEON. Before those, many instructions on SIMD registers would be library calls.
    pub(super) has_simd: bool,
    fingerprint: String,
}

impl Host {
    pub const CRANELIFT_VERSION: &str = cranelift_codegen::VERSION;

    pub fn new() -> Result<Self, CodeError> {
        Self::with_extensions(true)
    }

    /// Without extensions, the code is what the oldest processor of this architecture gets.
    pub fn with_extensions(extensions: bool) -> Result<Self, CodeError> {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("unwind_info", "false"),
            // A stack grows a page at a time on Windows, and a large kernel spills more than that.
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(CodeError::new)?;
        }
        let builder = cranelift_native::builder_with_options(extensions).map_err(CodeError::new)?;
        let isa = builder.finish(settings::Flags::new(flags.clone())).map_err(CodeError::new)?;
        flags.set("opt_level", "none").map_err(CodeError::new)?;
        let unoptimising_isa =
            builder.finish(settings::Flags::new(flags)).map_err(CodeError::new)?;
        if isa.pointer_bits() != 64 || cfg!(target_endian = "big") {
            return Err(CodeError::new("the processor must be 64-bit and little-endian"));
        }
        let isa_flags: Vec<_> = isa.isa_flags().iter().map(ToString::to_string).collect();
        let (version, triple, flags) = (Self::CRANELIFT_VERSION, isa.triple(), isa.flags());
        let fingerprint = format!("{version} {triple} {} {flags}", isa_flags.join(" "));
        Ok(Self {
            has_fma: isa.has_native_fma(),
            has_rounding: isa.has_round(),
            has_simd: isa.has_round() && cfg!(any(target_arch = "x86_64", target_arch = "aarch64")),
            isa,
            unoptimising_isa,
            fingerprint,
        })
    }

    /// Everything but the program that changes the machine code.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }
}
