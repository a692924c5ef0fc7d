//! The wording of refused calls.

use ferry_ir::{Capabilities, Scalar};

use super::{Argument, Error, Pointee, Type};

impl Error {
    pub(super) fn new(message: String) -> Self {
        Self { message, notes: Vec::new(), argument: None, device_lacks: false }
    }

    pub(super) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn at(self, index: usize) -> Self {
        Self { argument: Some(index), ..self }
    }

    pub(super) fn wrong_argument(name: &str, index: usize, given: Type, expected: &str) -> Self {
        let (position, given) = (index + 1, given.describe());
        Self::new(format!("argument {position} of `{name}` must be {expected}, not `{given}`"))
            .at(index)
    }

    pub(super) fn wrong_number(
        name: &str,
        index: usize,
        given: Type,
        wanted: (Scalar, u8),
    ) -> Self {
        let spelled = Type::Number(wanted.0, wanted.1).describe();
        let error = Self::wrong_argument(name, index, given, &format!("`{spelled}`"));
        match given {
            Type::Number(_, lanes) if lanes == wanted.1 && lanes > 1 => {
                error.note(format!("vectors are never converted implicitly: use convert_{spelled}"))
            }
            _ => error,
        }
    }

    pub(super) fn with_advice(mut self, name: &str, arguments: &[Argument<'_>]) -> Self {
        let advice = arguments.first().and_then(|first| advice(name, first.ty));
        self.notes.extend(advice.map(str::to_owned));
        self
    }

    pub(super) fn device_lacks(name: &str, feature: &str) -> Self {
        let message = format!("`{name}` needs {feature} here, which this device does not have");
        Self { device_lacks: true, ..Self::new(message) }
    }
}

pub fn check_device_has(name: &str, ty: Type, capabilities: &Capabilities) -> Result<(), Error> {
    match ty {
        Type::Number(Scalar::F64, _) if !capabilities.doubles => {
            Err(Error::device_lacks(name, "double precision"))
        }
        Type::Number(Scalar::I64 | Scalar::U64, _) if !capabilities.longs => {
            Err(Error::device_lacks(name, "64-bit integers"))
        }
        _ => Ok(()),
    }
}

/// The kind of feature that Ferry does not have, if `name` is one of its functions.
pub fn unsupported_feature(name: &str) -> Option<&'static str> {
    let after = |prefix: &str, ends: &[&str]| {
        name.strip_prefix(prefix).is_some_and(|rest| ends.contains(&rest))
    };
    let image_facts =
        ["width", "height", "depth", "dim", "array_size", "channel_data_type", "channel_order"];
    let texels = ["f", "i", "ui", "h"];
    let half = name.strip_prefix("convert_half").or_else(|| name.strip_prefix("as_half"));
    let is_suffix = |rest: &str| {
        let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.is_empty() || rest.starts_with("_rt")
    };
    if after("read_image", &texels)
        || after("write_image", &texels)
        || after("get_image_", &image_facts)
    {
        Some("images and samplers")
    } else {
        half.is_some_and(is_suffix).then_some("half arithmetic")
    }
}

pub fn not_supported(name: &str) -> Error {
    Error::new(match unsupported_feature(name) {
        Some(feature) => format!("`{name}` is not available: Ferry does not support {feature}"),
        None => format!("`{name}` is not a built-in function"),
    })
}

/// What someone probably meant who gave `name` this first argument.
fn advice(name: &str, first: Type) -> Option<&'static str> {
    match (name, first) {
        ("abs", Type::Number(scalar, _)) if scalar.is_float() => Some("for floats, use fabs"),
        ("fabs", Type::Number(scalar, 2..)) if scalar.is_integer() => Some("for integers, use abs"),
        (_, Type::Pointer { pointee: Pointee::Number(Scalar::F32 | Scalar::F64, 1), .. })
            if name.starts_with("atom") =>
        {
            Some("for floats, loop on atomic_cmpxchg of their bits, with as_uint and as_float")
        }
        _ => None,
    }
}

impl Type {
    pub(super) fn describe(self) -> String {
        match self {
            Self::Void => "void".to_owned(),
            Self::Number(scalar, lanes) => Pointee::Number(scalar, lanes).describe(),
            Self::Pointer { space, pointee, is_const } => {
                let qualifier = if is_const { "const " } else { "" };
                format!("{} {qualifier}{}*", space.name(), pointee.describe())
            }
            Self::Event => "event_t".to_owned(),
            Self::Text => "string".to_owned(),
            Self::Other => "struct".to_owned(),
        }
    }
}

impl Pointee {
    pub(super) fn describe(self) -> String {
        match self {
            Self::Number(scalar, 1) => scalar.name().to_owned(),
            Self::Number(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Self::Half => "half".to_owned(),
            Self::Event => "event_t".to_owned(),
            Self::Void => "void".to_owned(),
            Self::Other => "(not a number)".to_owned(),
        }
    }
}
