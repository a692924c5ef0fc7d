//! Whatever the checker accepts becomes valid IR, stays valid when prepared, and can be printed.

#![no_main]

use ferry_clc::Options;
use ferry_codegen::c::{self, Dialect};
use ferry_fuzz::Itself;
use ferry_ir::passes::{Inlining, prepare};
use ferry_ir::{Capabilities, IntrinsicSet, validate};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (capabilities, inlining, dialect) = target(bytes.len());
    let options = Options::default();
    let module = match ferry_clc::compile("fuzz.cl", &text, &options, &capabilities, &Itself(&text))
    {
        Ok(compiled) => compiled.module,
        Err(failure) => return assert!(failure.to_string().contains("error")),
    };
    validate(&module).expect("the front end's IR is valid");
    if let Ok(prepared) = prepare(&module, inlining) {
        validate(&prepared).expect("prepared IR is valid");
        assert_eq!(c::print(&prepared, dialect).entries.len(), module.kernels.len());
    }
});

/// The input's length picks the target, so that every input is a plain kernel file.
fn target(length: usize) -> (Capabilities, Inlining, Dialect) {
    let plain = Capabilities {
        sub_groups: false,
        intrinsics: IntrinsicSet::basic_and(|_, _| false),
        ..Capabilities::full()
    };
    let modest = Capabilities { doubles: false, longs: false, long_atomics: false, ..plain };
    match length % 4 {
        0 => (Capabilities::full(), Inlining::WhereNeeded, Dialect::Cuda),
        1 => (Capabilities::full(), Inlining::All, Dialect::NvidiaOpenCl),
        2 => (plain, Inlining::WhereNeeded, Dialect::OpenCl),
        _ => (modest, Inlining::All, Dialect::OpenCl),
    }
}
