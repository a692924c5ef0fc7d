//! `NAME=VALUE` on the command line, and what it becomes for a kernel's parameter.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ferry::{Arg, Buffer, Device, Kernel, Parameter, ParameterKind};

use crate::count;
use crate::data::{self, EXTENSIONS, Element, Format};
use crate::failure::{Failure, Result};

pub const HELP: &str = "\
Values:
  2.5  1,2,3            a scalar, a vector, or a buffer's elements
  data.npy              a NumPy array of the parameter's type, read in row order
  data.csv .tsv .txt    numbers as text
  data.bin              raw bytes, for structs too
  zeros:N               a new buffer of N elements
  local:N               N elements of local memory";

#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    /// Read once the parameter's type is known.
    List(String),
    File(PathBuf, Format),
    Zeros(usize),
    Local(usize),
}

/// An argument that is ready for a launch.
pub enum Loaded {
    Bytes(Vec<u8>),
    Buffer(Buffer<u8>),
    Local(usize),
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or(
            "expected NAME=VALUE with no spaces, such as x=1,2,3; put quotes around an expression",
        )?;
        let value = if let Some(format) = Format::of_path(Path::new(value)) {
            Value::File(value.into(), format)
        } else if let Some(digits) = value.strip_prefix("zeros:") {
            Value::Zeros(count::parse(digits)?)
        } else if let Some(digits) = value.strip_prefix("local:") {
            Value::Local(count::parse(digits)?)
        } else if data::begins_with_number(value) {
            Value::List(value.to_owned())
        } else {
            return Err(format!(
                "expected numbers such as 2.5 or 1,2,3, or zeros:N, local:N or a {EXTENSIONS} file"
            ));
        };
        Ok(Self { name: name.to_owned(), value })
    }
}

/// What takes the arguments: a kernel, or a search's score.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub name: &'a str,
    pub parameters: &'a [Parameter],
}

impl<'a> From<&'a Kernel> for Function<'a> {
    fn from(kernel: &'a Kernel) -> Self {
        Self { name: kernel.name(), parameters: kernel.parameters() }
    }
}

/// The place of the parameter with this name.
pub fn place_of(name: &str, function: Function<'_>) -> Result<usize> {
    function.parameters.iter().position(|parameter| parameter.name() == name).ok_or_else(|| {
        Failure::Usage(format!("there is no parameter `{name}` in {}", signature(function)))
    })
}

/// One value for each of the function's parameters.
pub fn in_parameter_order<'a>(
    given: &'a [Assignment],
    function: Function<'_>,
) -> Result<Vec<&'a Value>> {
    let mut values = vec![None; function.parameters.len()];
    for Assignment { name, value } in given {
        if values[place_of(name, function)?].replace(value).is_some() {
            return Err(Failure::Usage(format!("parameter `{name}` is given twice")));
        }
    }
    let unset = function.parameters.iter().zip(&values).filter(|(_, value)| value.is_none());
    let missing: Vec<_> = unset.map(|(parameter, _)| format!("`{}`", parameter.name())).collect();
    if !missing.is_empty() {
        let (missing, function) = (missing.join(", "), signature(function));
        return Err(Failure::Usage(format!("no NAME=VALUE is given for {missing} of {function}")));
    }
    Ok(values.into_iter().flatten().collect())
}

fn signature(function: Function<'_>) -> String {
    let parameters: Vec<_> = function.parameters.iter().map(Parameter::to_string).collect();
    format!("{}({})", function.name, parameters.join(", "))
}

impl Value {
    pub fn load(&self, parameter: &Parameter, device: &Device) -> Result<Loaded> {
        let on_device =
            |made: ferry::Result<_>| made.map(Loaded::Buffer).map_err(|e| failed(parameter, &e));
        match (parameter.kind(), self) {
            (ParameterKind::Local, &Self::Local(count)) => Ok(Loaded::Local(count)),
            (ParameterKind::Buffer, &Self::Zeros(count)) => {
                on_device(Buffer::zeros(device, size_of_elements(count, parameter)?))
            }
            (ParameterKind::Buffer, _) => {
                on_device(Buffer::from_slice(device, &self.bytes(parameter)?))
            }
            _ => self.bytes(parameter).map(Loaded::Bytes),
        }
    }

    /// A value's bytes, or a buffer's.
    pub fn bytes(&self, parameter: &Parameter) -> Result<Vec<u8>> {
        let element = Element::of(parameter);
        let misuse =
            |fault: &dyn Display| Failure::Usage(format!("parameter `{parameter}`: {fault}"));
        let bytes = match (parameter.kind(), self) {
            (ParameterKind::Local, _) => return Err(misuse(&"local memory is given as local:N")),
            (_, Self::Local(_)) => return Err(misuse(&"local:N is for a `local` pointer")),
            (ParameterKind::Buffer, &Self::Zeros(count)) => {
                let (mut zeros, size) = (Vec::new(), size_of_elements(count, parameter)?);
                zeros.try_reserve_exact(size).map_err(|e| failed(parameter, &e))?;
                zeros.resize(size, 0);
                zeros
            }
            (_, Self::Zeros(_)) => return Err(misuse(&"zeros:N is for a buffer")),
            (_, Self::List(list)) => data::decode_list(list, &element).map_err(|e| misuse(&e))?,
            (_, Self::File(path, format)) => read_file(path, *format, &element)
                .map_err(|fault| failed(parameter, &format_args!("{}: {fault}", path.display())))?,
        };
        match bytes.len() / element.size {
            count if count == 1 || parameter.kind() == ParameterKind::Buffer => Ok(bytes),
            count => Err(misuse(&format_args!("it takes one `{}`, not {count}", element.name))),
        }
    }
}

fn failed(parameter: &Parameter, fault: &dyn Display) -> Failure {
    Failure::Failed(format!("parameter `{parameter}`: {fault}"))
}

fn size_of_elements(count: usize, parameter: &Parameter) -> Result<usize> {
    let size = count.checked_mul(parameter.data_type().bytes());
    size.ok_or_else(|| failed(parameter, &"no memory holds so many elements"))
}

fn read_file(
    path: &Path,
    format: Format,
    element: &Element,
) -> std::result::Result<Vec<u8>, Box<dyn std::error::Error>> {
    let contents = format.decode(std::fs::read(path)?, element)?;
    data::tell_of_reading(path, contents.last_heading_line, contents.bytes.is_empty());
    Ok(contents.bytes)
}

impl Loaded {
    pub fn as_arg(&self) -> Arg<'_> {
        match self {
            Self::Bytes(bytes) => Arg::bytes(bytes),
            Self::Buffer(buffer) => Arg::untyped(buffer),
            &Self::Local(count) => Arg::local(count),
        }
    }

    pub fn buffer(&self) -> Option<&Buffer<u8>> {
        match self {
            Self::Buffer(buffer) => Some(buffer),
            _ => None,
        }
    }
}
