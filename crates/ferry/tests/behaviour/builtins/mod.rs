//! The built-in functions, apart from the accuracy of the maths functions.

mod numbers;
mod printf;
mod sub_groups;

use crate::harness::KernelFile;

mod cases {
    crate::harness::case_files! {
        floats: "builtins/floats.cl",
        doubles: "builtins/doubles.cl" needs Doubles,
        vectors: "builtins/vectors.cl",
        memory: "builtins/memory.cl",
        fences: "builtins/fences.cl" needs Fences,
    }
}

pub fn files() -> Vec<KernelFile> {
    [cases::FILES, &[printf::FILE, sub_groups::FILE, sub_groups::WIDE_FILE]].concat()
}
