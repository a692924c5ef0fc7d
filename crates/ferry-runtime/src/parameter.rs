//! A kernel's parameters, as the host sees them.

use std::fmt;

use ferry_ir::{AddressSpace, Module, ParameterRole, TypeId, Types};

use crate::element::{DataType, ScalarType};

/// One parameter of a [`Kernel`](crate::Kernel). It prints much as it was declared.
#[derive(Clone, Debug)]
pub struct Parameter {
    name: String,
    type_name: String,
    kind: ParameterKind,
    data_type: DataType,
    read_only: bool,
}

/// What sort of argument a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A number, a vector or a struct.
    Value,
    /// A pointer to global or constant memory, which takes a buffer.
    Buffer,
    /// A pointer to local memory, which takes a number of elements.
    Local,
}

impl Parameter {
    pub(crate) fn all_of(module: &Module, kernel: &ferry_ir::Kernel) -> Vec<Self> {
        let declared = module.functions[kernel.function].parameters.iter();
        let users = declared.zip(&kernel.parameters).filter(|p| p.1.role == ParameterRole::User);
        let describe = |(declared, about): (&ferry_ir::Parameter, &ferry_ir::KernelParameter)| {
            let (kind, ty) = match module.types.as_pointer(declared.ty) {
                Some((AddressSpace::Local, pointee)) => (ParameterKind::Local, pointee),
                Some((_, pointee)) => (ParameterKind::Buffer, pointee),
                None => (ParameterKind::Value, declared.ty),
            };
            Self {
                name: declared.name.clone(),
                type_name: about.type_name.clone(),
                kind,
                data_type: data_type(&module.types, ty, &about.type_name),
                read_only: about.read_only,
            }
        };
        users.map(describe).collect()
    }

    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What sort of argument it takes.
    pub fn kind(&self) -> ParameterKind {
        self.kind
    }

    /// The type of the value, or of what the pointer points to.
    pub fn data_type(&self) -> DataType {
        self.data_type
    }

    /// The name of that type in OpenCL C, such as `float3` or `Particle`.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// Whether its argument can bear on an index in a way that the prover follows.
    pub(crate) fn bears_on_bounds(&self) -> bool {
        let is_integer = |scalar: ScalarType| scalar.stored_as().is_integer();
        self.kind != ParameterKind::Value
            || matches!(self.data_type, DataType::Number { scalar, lanes: 1 } if is_integer(scalar))
    }

    /// Whether it is certain that the kernel does not write to this buffer.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }
}

fn data_type(types: &Types, ty: TypeId, type_name: &str) -> DataType {
    match (type_name, types.as_number(ty)) {
        ("void", _) => DataType::Void,
        (name, Some((_, lanes))) if name.trim_end_matches(char::is_numeric) == "half" => {
            DataType::Number { scalar: ScalarType::F16, lanes }
        }
        (_, Some((scalar, lanes))) => DataType::Number { scalar: ScalarType::of(scalar), lanes },
        (_, None) => match types.layout(ty).size {
            0 => DataType::Void,
            bytes => DataType::Opaque { bytes: usize::try_from(bytes).unwrap_or(usize::MAX) },
        },
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, type_name, .. } = self;
        match self.kind {
            ParameterKind::Value => write!(f, "{type_name} {name}"),
            ParameterKind::Buffer => write!(f, "{type_name} *{name}"),
            ParameterKind::Local => write!(f, "local {type_name} *{name}"),
        }
    }
}
