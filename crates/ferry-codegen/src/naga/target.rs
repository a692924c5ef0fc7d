//! What the emitter must know of a device.

use ferry_ir::{Capabilities, Intrinsic, IntrinsicSet, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Vulkan,
    Metal,
    Dx12,
}

impl Api {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Vulkan => "Vulkan",
            Self::Metal => "Metal",
            Self::Dx12 => "DirectX 12",
        }
    }

    /// A little under SPIR-V's limit, or under the bracket depth of the other two's compilers,
    /// which are built on clang.
    pub const fn nesting(self) -> Nesting {
        Nesting {
            limit: if matches!(self, Self::Vulkan) { 1000 } else { 240 },
            counts_exits: false,
        }
    }
}

/// How deep control flow may nest.
#[derive(Clone, Copy, Debug)]
pub struct Nesting {
    pub limit: usize,
    /// Whether the driver turns each early exit into one more level around what follows it.
    pub counts_exits: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub api: Api,
    /// Only together with `longs`, which exact division needs.
    pub doubles: bool,
    pub longs: bool,
    pub long_atomics: bool,
    pub sub_groups: bool,
    /// Whether a buffer can be declared coherent across the device.
    pub coherent_buffers: bool,
    /// Whether the compiler can be told that NaNs, infinities and signed zeros matter.
    pub keeps_nans: bool,
    /// Whether it can be told to keep subnormal doubles.
    pub keeps_double_subnormals: bool,
    /// Whether the reciprocal square root is known to be right for zero and negative numbers.
    pub total_rsqrt: bool,
    pub spirv_version: (u8, u8),
    pub nesting: Nesting,
    /// How many storage buffers one kernel can bind.
    pub buffers: u32,
    pub immediate_bytes: u32,
    pub uniform_bytes: u64,
    pub local_memory_bytes: u64,
    /// Drivers do not report their limit, and fail badly beyond it.
    pub private_bytes: u64,
}

impl Target {
    /// A recent desktop GPU.
    pub fn typical(api: Api) -> Self {
        let (buffers, immediate_bytes, local_memory_bytes) = match api {
            Api::Vulkan => (1024, 128, 48 << 10),
            Api::Metal => (28, 4096, 32 << 10),
            Api::Dx12 => (64, 128, 32 << 10),
        };
        Self {
            api,
            doubles: api == Api::Vulkan,
            longs: true,
            long_atomics: api != Api::Metal,
            sub_groups: true,
            coherent_buffers: true,
            keeps_nans: api == Api::Vulkan,
            keeps_double_subnormals: false,
            total_rsqrt: false,
            spirv_version: (1, 5),
            nesting: api.nesting(),
            buffers,
            immediate_bytes,
            uniform_bytes: 64 << 10,
            local_memory_bytes,
            private_bytes: 256 << 10,
        }
    }

    pub fn capabilities(&self) -> Capabilities {
        // Vulkan's other functions miss OpenCL's ulp limits, and its `fma` need not be fused.
        let has = |intrinsic, scalar: Scalar| match intrinsic {
            Intrinsic::CountLeadingZeros | Intrinsic::PopCount => true,
            Intrinsic::MulHi => self.longs && scalar.bits() == 32,
            Intrinsic::Rsqrt | Intrinsic::Sqrt => scalar == Scalar::F32,
            _ => false,
        };
        Capabilities {
            doubles: self.doubles,
            longs: self.longs,
            long_atomics: self.long_atomics,
            sub_groups: self.sub_groups,
            float_subnormals: false,
            intrinsics: IntrinsicSet::basic_and(has),
        }
    }

    pub(super) fn naga_capabilities(&self) -> naga::valid::Capabilities {
        use naga::valid::Capabilities as Naga;
        let mut all = Naga::IMMEDIATES;
        all.set(Naga::FLOAT64, self.doubles);
        all.set(Naga::SHADER_INT64, self.longs);
        let atomics = Naga::SHADER_INT64_ATOMIC_ALL_OPS | Naga::SHADER_INT64_ATOMIC_MIN_MAX;
        all.set(atomics, self.long_atomics);
        all.set(Naga::SUBGROUP | Naga::SUBGROUP_BARRIER, self.sub_groups);
        all.set(Naga::MEMORY_DECORATION_COHERENT, self.coherent_buffers);
        all
    }
}
