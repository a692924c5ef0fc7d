//! What is hard for Vulkan, Metal and DirectX 12 in particular. What runs does so on every device.

mod launches;
#[cfg(feature = "wgpu")]
mod text;

use crate::harness::{KernelFile, case_files};

case_files! {
    shapes: "shaders/shapes.cl",
    addresses: "shaders/addresses.cl" needs Longs,
    wide_cells: "shaders/wide_cells.cl" needs LongAtomics,
}

pub fn files() -> Vec<KernelFile> {
    [FILES, launches::FILES].concat()
}
