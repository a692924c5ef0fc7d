//! Whatever the checker accepts becomes valid IR, stays valid with bounds checks and when prepared,
//! and can be printed.

#![no_main]

use ferry_clc::Options;
use ferry_codegen::c::{self, Dialect};
use ferry_fuzz::Itself;
use ferry_ir::passes::bounds::{Checkable, LaunchFacts};
use ferry_ir::passes::{Inlining, prepare};
use ferry_ir::{Capabilities, IntrinsicSet, Module, validate};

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
    let Some(module) = with_checks(&module, bytes.len() as u64) else { return };
    validate(&module).expect("checked IR is valid");
    if let Ok(prepared) = prepare(&module, inlining) {
        validate(&prepared).expect("prepared IR is valid");
        assert_eq!(c::print(&prepared, dialect).entries.len(), module.kernels.len());
    }
});

/// With the checks of any launch, or of one whose numbers all come from `number`.
fn with_checks(module: &Module, number: u64) -> Option<Module> {
    let program = Checkable::new(module).ok()?;
    let needs = |(index, kernel): (usize, &ferry_ir::Kernel)| {
        let launch = LaunchFacts {
            arguments: vec![number; kernel.parameters.len()],
            dimensions: 2,
            global: [number + 1, 3, 1],
            offset: [0; 3],
            local: [16, 2, 1],
        };
        program.needs(index, (!number.is_multiple_of(3)).then_some(&launch))
    };
    let needs: Vec<_> = module.kernels.iter().enumerate().map(needs).collect();
    Some(program.instrument(&needs.iter().enumerate().collect::<Vec<_>>()).0)
}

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
