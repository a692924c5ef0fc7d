//! One module for each subcommand, and the options that they share.

pub mod array;
mod array_files;
pub mod bench;
pub mod check;
pub mod devices;
pub mod eval;
pub mod run;
pub mod search;
pub mod solve;

use std::path::PathBuf;

use ferry::{BuildOptions, Device, Source};

use crate::failure::{Result, tell};

/// The one device that a command works on.
#[derive(clap::Args)]
pub struct DeviceArgs {
    /// An id from `ferry devices` [default: FERRY_DEVICE, else the best GPU, else cpu]
    #[arg(long, value_name = "ID")]
    device: Option<String>,
}

impl DeviceArgs {
    fn open(&self) -> Result<Device> {
        Ok(self.device.as_deref().map_or_else(Device::preferred, Device::by_id)?)
    }
}

/// A kernel file, and how to build it.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// An OpenCL C file
    file: PathBuf,
    /// Define a macro; its value is 1 if none is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for included files in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// OpenCL build flags, such as "-cl-fast-relaxed-math -Werror"
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    options: Vec<String>,
    /// Leave out the bounds checks; a bad index can then crash the command or spoil its results
    #[arg(long)]
    unchecked: bool,
}

impl SourceArgs {
    fn load(&self) -> Result<(Source, BuildOptions)> {
        let mut options = BuildOptions::new();
        for define in &self.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            options = options.define(name, value);
        }
        for dir in &self.include_dirs {
            options = options.include_dir(dir);
        }
        for flags in &self.options {
            options = options.flags(flags)?;
        }
        if self.unchecked {
            // SAFETY: the user vouches for the kernel, and only this process is at stake.
            options = unsafe { options.unchecked() };
        }
        Ok((Source::from_file(&self.file)?, options))
    }
}

fn show_warnings(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(warning.trim_end()));
}
