//! The ways to reach a device, and the devices that each finds.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use crate::device::Device;
use crate::error::{Error, Result};

/// A way to reach devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// NVIDIA's driver, with NVRTC.
    Cuda,
    /// Any OpenCL 1.2 driver.
    OpenCl,
    /// Any Vulkan driver.
    Vulkan,
    /// Apple's GPU interface.
    Metal,
    /// DirectX 12.
    Dx12,
    /// The built-in device, which needs no driver.
    Cpu,
}

impl Backend {
    /// Every back end, in order of preference where several reach one card.
    pub const ALL: &[Self] =
        &[Self::Cuda, Self::OpenCl, Self::Vulkan, Self::Metal, Self::Dx12, Self::Cpu];

    /// The first part of its devices' ids, such as `cuda`.
    pub fn name(self) -> &'static str {
        self.hal().name()
    }

    /// Its devices, or the reason why it has none. The first call starts this back end's driver,
    /// and no other.
    pub fn devices(self) -> Result<Vec<Device>> {
        static FOUND: [OnceLock<Result<Vec<Device>>>; Backend::ALL.len()] =
            [const { OnceLock::new() }; Backend::ALL.len()];
        crate::process::require_original()?;
        let find = || {
            crate::process::watch_for_forks();
            let adapters = self.hal().adapters().map_err(Error::from_hal)?;
            let numbered = adapters.into_iter().enumerate();
            Ok(numbered.map(|(index, adapter)| Device::new(self, index, adapter)).collect())
        };
        FOUND[self as usize].get_or_init(find).clone()
    }

    pub(crate) fn hal(self) -> ferry_hal::Backend {
        match self {
            Self::Cuda => ferry_hal::Backend::Cuda,
            Self::OpenCl => ferry_hal::Backend::OpenCl,
            Self::Vulkan => ferry_hal::Backend::Vulkan,
            Self::Metal => ferry_hal::Backend::Metal,
            Self::Dx12 => ferry_hal::Backend::Dx12,
            Self::Cpu => ferry_hal::Backend::Cpu,
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|backend| backend.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|backend| backend.name()).collect();
            Error::invalid(format!("`{name}` is no back end; there are {}", names.join(", ")))
        })
    }
}
