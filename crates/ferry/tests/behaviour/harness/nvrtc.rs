//! Puts generated CUDA through NVIDIA's compiler, which needs no GPU.

use std::io::Write;
use std::sync::LazyLock;

use ferry::{Backend, BuildOptions, Source, check};
use ferry_hal::nvrtc::{Nvrtc, Target};

use super::devices::is_required;

static NVRTC: LazyLock<Option<&Nvrtc>> = LazyLock::new(|| {
    // The test runner captures `eprintln!`, but not this.
    let tell = |why: &_| {
        _ = std::io::stderr().write_all(format!("\nnot compiling CUDA: {why}\n").as_bytes())
    };
    Nvrtc::load(None).inspect_err(tell).ok()
});

/// Without NVRTC, the run says so and stops at Ferry's own part.
pub fn assert_compiles(source: &Source, options: &BuildOptions) {
    let code = check(Backend::Cuda, source, options).unwrap().code;
    match *NVRTC {
        Some(nvrtc) => assert!(!nvrtc.compile(&code, Target::Cubin(90), &[]).unwrap().is_empty()),
        None => assert!(!is_required("nvrtc"), "FERRY_TEST_REQUIRE names nvrtc, which is missing"),
    }
}
