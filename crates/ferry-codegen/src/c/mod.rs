//! Prints the IR as CUDA C++ or as OpenCL C.
//!
//! The user's names appear only as the letters and digits of made-up identifiers, and nothing else
//! of the user's text appears at all.

mod body;
mod declarations;
mod expression;
mod functions;
mod memory;
mod support;
mod text;
mod types;

use ferry_ir::Module;

use self::support::Support;
use self::text::{ROOM, append};
use self::types::TypeNames;

/// How much of a name an identifier recalls.
const LONGEST_STEM: usize = 40;
/// A guess at the length of the code, so that it is seldom moved as it grows.
const BYTES_PER_VALUE: usize = 32;
/// CUDA takes no more than this as `__shared__` variables.
const CUDA_STATIC_SHARED_BYTES: u64 = 48 << 10;
/// The start of CUDA's dynamic shared memory is aligned for every vector type.
pub const CUDA_SHARED_ALIGN: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Cuda,
    /// OpenCL C 1.2, without sub-groups.
    OpenCl,
    /// The same with inline PTX, which gives NVIDIA's driver the sub-groups and device-wide fences
    /// that its OpenCL C lacks.
    NvidiaOpenCl,
}

pub struct Printed {
    pub text: String,
    /// One for each kernel of the module.
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// The kernel's name in the text.
    pub symbol: String,
    /// The local memory that the kernel declares.
    pub local_bytes: u64,
    /// In CUDA, how much of that lies at the start of dynamic shared memory. A local pointer
    /// parameter is a `uint` offset into the same memory.
    pub dynamic_bytes: u64,
}

/// Prints the output of [`ferry_ir::passes::prepare`].
pub fn print(module: &Module, dialect: Dialect) -> Printed {
    let values: usize = module.functions.iter().map(|(_, function)| function.values.len()).sum();
    let mut printer = Printer {
        module,
        dialect,
        names: TypeNames::new(&module.types, dialect),
        support: Support::default(),
        code: String::with_capacity(BYTES_PER_VALUE * values),
        puns_types: dialect != Dialect::Cuda && memory::puns_types(module),
    };
    let constants = printer.constants();
    let entries = printer.functions();
    let parts = [printer.preamble(), printer.names.definitions, printer.support.text, constants];
    let mut text = printer.code;
    for part in parts.into_iter().rev().filter(|part| !part.is_empty()) {
        let gap = if text.is_empty() { "" } else { "\n" };
        text.insert_str(0, &(part + gap));
    }
    Printed { text, entries }
}

struct Printer<'a> {
    module: &'a Module,
    dialect: Dialect,
    names: TypeNames<'a>,
    support: Support,
    /// The functions, which go after whatever they turn out to need.
    code: String,
    /// Accesses must be marked as able to alias any type. NVRTC assumes that by itself.
    puns_types: bool,
}

impl Printer<'_> {
    fn is_cuda(&self) -> bool {
        self.dialect == Dialect::Cuda
    }

    /// What stands before a function that is not a kernel.
    fn helper_qualifier(&self) -> &'static str {
        if self.is_cuda() { "static __device__ inline" } else { "static" }
    }
}

/// An identifier that recalls `name`, and that its kind and index make unique and no keyword.
fn identifier(name: &str, kind: char, index: usize) -> String {
    let mut text = String::with_capacity(ROOM);
    for byte in name.bytes() {
        let may_follow = byte.is_ascii_digit() || byte == b'_';
        let is_legal = byte.is_ascii_alphabetic() || (may_follow && !text.is_empty());
        if is_legal && text.len() < LONGEST_STEM {
            text.push(byte.into());
        }
    }
    if !text.is_empty() {
        text.push('_');
    }
    text.push(kind);
    append!(text, index);
    text
}

#[cfg(test)]
mod tests {
    use super::identifier;

    #[test]
    fn a_name_can_never_be_code() {
        assert_eq!(identifier("class", 'p', 0), "class_p0");
        assert_eq!(identifier("__9x */ y;\n#if é", 'o', 3), "xyif_o3");
        assert_eq!(identifier("é", 'v', 1), "v1");
    }
}
