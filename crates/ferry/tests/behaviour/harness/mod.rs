//! What the topics share: the devices, the embedded kernel files, and the cases written in them.

mod cases;
mod devices;
mod files;
mod numbers;
#[cfg(feature = "cuda")]
pub mod nvrtc;
mod random;
mod refusals;
mod sampling;

pub use devices::{for_each_device, is_type_chosen};
use ferry::{Backend, BuildOptions, Device, ErrorKind, Program, Source};
pub use files::{KernelFile, Need};
pub use random::Random;
pub use refusals::{assert_refused, assert_refused_as};
pub use sampling::{compiles_slowly, is_in_sample, is_sampled, sample};

/// What property tests start from: `FERRY_TEST_SEED` tries other cases than the usual ones.
pub fn seed() -> u64 {
    std::env::var("FERRY_TEST_SEED")
        .map_or(0, |seed| seed.parse().expect("FERRY_TEST_SEED is a number"))
}

/// Builds a source that a test has made up. On `cpu`, which is always there, the source also goes
/// through the targets that may not be, as the embedded files do in `targets`.
pub fn build(device: &Device, source: impl Into<Source>) -> ferry::Result<Program> {
    let (source, options) = (source.into(), BuildOptions::new());
    if device.backend() == Backend::Cpu {
        #[cfg(feature = "cuda")]
        nvrtc::assert_compiles(&source, &options);
        for target in [Backend::Metal, Backend::Dx12].into_iter().filter(|_| cfg!(feature = "wgpu"))
        {
            if let Err(error) = ferry::check(target, &source, &options) {
                let lacks_doubles = error.kind() == ErrorKind::Unsupported;
                assert!(lacks_doubles && error.to_string().contains("double"), "{target}: {error}");
            }
        }
    }
    Program::build(device, source)
}

/// Embeds a file of the `kernels` folder, with the [`Need`]s that follow its name.
macro_rules! kernel_file {
    ($name:literal $(, $need:ident)*) => {
        $crate::harness::KernelFile {
            name: $name,
            text: include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/tests/behaviour/kernels/",
                $name
            )),
            needs: &[$($crate::harness::Need::$need),*],
        }
    };
}

/// Makes a test of each file's cases, and a constant `FILES` that lists the files.
macro_rules! case_files {
    ($($test:ident: $name:literal $(needs $($need:ident)+)?,)*) => {
        pub const FILES: &[$crate::harness::KernelFile] =
            &[$($crate::harness::kernel_file!($name $($(, $need)+)?)),*];

        $(
            #[test]
            fn $test() {
                $crate::harness::kernel_file!($name $($(, $need)+)?).run_cases();
            }
        )*
    };
}

pub(crate) use {case_files, kernel_file};
