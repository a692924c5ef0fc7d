//! What `ferry array` and `ferry eval` share: their options, and arrays from and to files.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use ferry::{Array, Queue, Scalar, ScalarType};

use super::DeviceArgs;
use crate::data::{EXTENSIONS, Element, Format, HostArray, array_type_named, tell_of_reading};
use crate::failure::{Failure, Result};
use crate::output::{self, OutputFile};
use crate::schedule::ScheduleArgs;

#[derive(clap::Args)]
pub struct Options {
    /// Write the result to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The type of data that is not in a .npy file, such as float or uint8 [default: long for
    /// integers, else double]
    #[arg(long = "type", value_name = "TYPE", value_parser = array_type_named)]
    pub ty: Option<ScalarType>,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    schedule: ScheduleArgs,
}

pub enum Outcome {
    Array(Array),
    Number(Scalar),
}

impl Options {
    /// Finds what is wrong with the output first, then calls `load` and `compute`, and delivers.
    pub fn run<T>(
        &self,
        load: impl FnOnce(&Queue) -> Result<T>,
        compute: impl FnOnce(T) -> ferry::Result<Outcome>,
    ) -> Result<()> {
        let format = self.output.as_deref().map_or(Ok(Format::PLAIN_TEXT), format_of)?;
        let file = self.output.as_deref().map(OutputFile::new).transpose()?;
        let device = self.device.open()?;
        let queue = self.schedule.queue(&device)?;
        let inputs = load(&queue)?;
        // The library blames its caller for a length or an index, but here the data is at fault.
        let failed = |error: ferry::Error| Failure::Failed(error.to_string());
        let work = || compute(inputs).and_then(download).map_err(failed);
        let (ty, bytes) = self.schedule.supervise(|| None, || queue.cancel(), work)?;
        output::deliver(file.as_ref(), |out| format.encode(&bytes, &Element::number(ty), out))
    }
}

fn format_of(path: &Path) -> Result<Format> {
    let refusal = || Failure::Usage(format!("{}: expected a {EXTENSIONS} file", path.display()));
    Format::of_path(path).ok_or_else(refusal)
}

pub fn read(queue: &Queue, path: &Path, ty: Option<ScalarType>) -> Result<Array> {
    let about = |fault: &dyn Display| Failure::Failed(format!("{}: {fault}", path.display()));
    let format = format_of(path)?;
    let file = std::fs::read(path).map_err(|fault| about(&fault))?;
    let host = HostArray::decode(format, file, ty).map_err(|fault| about(&fault))?;
    tell_of_reading(path, host.contents.last_heading_line, host.contents.bytes.is_empty());
    upload(queue, &host).map_err(|fault| about(&fault))
}

pub fn upload(queue: &Queue, host: &HostArray) -> std::result::Result<Array, String> {
    Array::from_bytes(queue, host.ty, &host.contents.bytes).map_err(|error| match error.kind() {
        ferry::ErrorKind::Unsupported => format!("{error}; give --device cpu, or for text --type"),
        _ => error.to_string(),
    })
}

fn download(outcome: Outcome) -> ferry::Result<(ScalarType, Vec<u8>)> {
    let array = match outcome {
        Outcome::Array(array) => array,
        Outcome::Number(number) => return Ok((number.scalar_type(), number.to_bytes())),
    };
    Ok((array.scalar_type(), array.to_byte_buffer()?.to_vec()?))
}
