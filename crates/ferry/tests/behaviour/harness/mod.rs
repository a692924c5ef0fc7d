//! What the topics share: the devices, the embedded kernel files, and the cases written in them.

mod cases;
mod devices;
mod files;
mod numbers;

pub use devices::for_each_device;
pub use files::{KernelFile, Need};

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
