//! The parameters of a kernel or a score.

use std::ffi::{CString, c_char};

use bytemuck::CheckedBitPattern;
use ferry::{DataType, Parameter, ParameterKind};

use crate::error::{Result, c_string, invalid};
use crate::nth;
use crate::types::ferry_type;

/// What can be asked of a parameter of a kernel or a score, as text or as a number.
#[derive(Clone, Copy, Debug, PartialEq, CheckedBitPattern)]
#[repr(i32)]
#[expect(dead_code, reason = "only C makes them")]
pub enum ferry_parameter_property {
    /// Text: its name.
    FERRY_PARAMETER_NAME = 0,
    /// Text: the type of the value or of what it points to, such as `float3` or `Particle`.
    FERRY_PARAMETER_TYPE_NAME = 1,
    /// 1 if it takes a buffer or an array.
    FERRY_PARAMETER_IS_BUFFER = 2,
    /// 1 if it takes local memory.
    FERRY_PARAMETER_IS_LOCAL = 3,
    /// 1 if it is certain that nothing is written to this buffer.
    FERRY_PARAMETER_IS_READ_ONLY = 4,
    /// The `ferry_type` of each lane, or 0 for a struct or `void`.
    FERRY_PARAMETER_TYPE = 5,
    /// The lanes of a vector, and otherwise 1.
    FERRY_PARAMETER_LANES = 6,
    /// The size of the value or of one element, padding included.
    FERRY_PARAMETER_BYTES = 7,
}
use ferry_parameter_property::*;

pub struct Parameters(Vec<Described>);

struct Described {
    parameter: Parameter,
    name: CString,
    type_name: CString,
}

impl Parameters {
    pub fn new(parameters: &[Parameter]) -> Self {
        let describe = |parameter: &Parameter| Described {
            parameter: parameter.clone(),
            name: c_string(parameter.name()),
            type_name: c_string(parameter.type_name()),
        };
        Self(parameters.iter().map(describe).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn text(&self, index: usize, property: ferry_parameter_property) -> Result<*const c_char> {
        let Described { name, type_name, .. } = nth(&self.0, index, "parameter")?;
        match property {
            FERRY_PARAMETER_NAME => Ok(name.as_ptr()),
            FERRY_PARAMETER_TYPE_NAME => Ok(type_name.as_ptr()),
            other => Err(invalid(format!("{other:?} is a number, not text"))),
        }
    }

    pub fn number(&self, index: usize, property: ferry_parameter_property) -> Result<u64> {
        let parameter = &nth(&self.0, index, "parameter")?.parameter;
        let (scalar, lanes) = match parameter.data_type() {
            DataType::Number { scalar, lanes } => (ferry_type::from(scalar) as u64, lanes),
            _ => (0, 1),
        };
        Ok(match property {
            FERRY_PARAMETER_IS_BUFFER => (parameter.kind() == ParameterKind::Buffer).into(),
            FERRY_PARAMETER_IS_LOCAL => (parameter.kind() == ParameterKind::Local).into(),
            FERRY_PARAMETER_IS_READ_ONLY => parameter.is_read_only().into(),
            FERRY_PARAMETER_TYPE => scalar,
            FERRY_PARAMETER_LANES => lanes.into(),
            FERRY_PARAMETER_BYTES => parameter.data_type().bytes() as u64,
            other => return Err(invalid(format!("{other:?} is text, not a number"))),
        })
    }
}
