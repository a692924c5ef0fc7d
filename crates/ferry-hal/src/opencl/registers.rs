//! Builds a kernel again with fewer registers, when NVIDIA's driver has too few for a large group.
//!
//! The driver tells this only by refusing the launch. Naming a limit from the start would slow the
//! kernels that fit anyway, since the compiler then takes all that the limit allows.

use std::sync::Arc;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::kernel::Kernel;

use super::program::build_from_source;
use crate::Result;

/// What an item can have at most, whatever its group.
const MOST_REGISTERS: u32 = 255;

/// How a kernel was built.
pub struct Origin {
    pub context: Arc<Context>,
    pub text: Arc<str>,
    pub options: String,
    pub symbol: String,
    /// The limit that it has been rebuilt with.
    pub registers: Option<u32>,
}

impl Origin {
    /// `None` if registers cannot be what a group of `items` lacks.
    pub fn rebuild_for(&mut self, items: u32) -> Result<Option<Kernel>> {
        let device = Device::new(self.context.default_device());
        // Registers are handed out to four warps at a time, in eights for each item.
        let registers = device.registers_per_block_nv()? / items.next_multiple_of(128) / 8 * 8;
        if registers >= self.registers.unwrap_or(MOST_REGISTERS) {
            return Ok(None);
        }
        let options = format!("{} -cl-nv-maxrregcount={registers}", self.options);
        let program = build_from_source(&self.context, &self.text, &options)?;
        let kernel = Kernel::create(&program, &self.symbol)?;
        self.registers = Some(registers);
        Ok(Some(kernel))
    }
}
