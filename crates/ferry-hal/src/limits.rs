//! Refuses at the user's line what a C target's driver would refuse in terms of generated code.

use ferry_codegen::c::Entry;
use ferry_ir::Module;
use ferry_ir::passes::Unsupported;

pub fn require_local_memory(
    module: &Module,
    entries: &[Entry],
    limit: u64,
) -> Result<(), Unsupported> {
    match module.kernels.iter().zip(entries).find(|(_, entry)| entry.local_bytes > limit) {
        None => Ok(()),
        Some((kernel, Entry { local_bytes, .. })) => Err(Unsupported {
            message: format!(
                "kernel `{}` declares {local_bytes} bytes of local memory, and this device's \
                 limit is {limit}",
                kernel.name
            ),
            location: module.functions[kernel.function].location,
        }),
    }
}
