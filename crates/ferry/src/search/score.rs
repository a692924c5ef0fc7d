//! The user's scoring function, and what it must look like.

use std::sync::Arc;

use ferry_runtime::support::{self, Signature, error, invalid};

use super::Space;
use crate::{BuildOptions, Device, Error, ErrorKind, Parameter, Result, ScalarType, Source};

const NAME: &str = "score";
const INDEX: &str = "ulong";
const DIGITS: &str = "const uint*";
const FORMS: &str = "write `T score(ulong index, ...)` for a range, or \
                     `T score(const uint *digit, ...)` for digits, where T is a number type";

/// A program with a function `T score(ulong index, ...)` or `T score(const uint *digit, ...)`.
/// Making one checks the program, and needs no device.
#[derive(Clone, Debug)]
pub struct Score(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    source: Source,
    options: BuildOptions,
    signature: Signature,
    result: ScalarType,
}

impl Score {
    /// With the default options.
    pub fn build(source: impl Into<Source>) -> Result<Self> {
        Self::build_with(source, &BuildOptions::new())
    }

    /// With macros, folders of included files, or no bounds checks.
    pub fn build_with(source: impl Into<Source>, options: &BuildOptions) -> Result<Self> {
        let source = source.into();
        let Some(signature) = support::signature(NAME, &source, options, None)? else {
            let message = format!("the program defines no function `score`; {FORMS}");
            return Err(error(ErrorKind::Compile, message));
        };
        let result = validate(&signature)?;
        Ok(Self(Arc::new(Inner { source, options: options.clone(), signature, result })))
    }

    /// The parameters after the first, each of which a search must bind by name.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.signature.parameters[1..]
    }

    /// The type of the result. A `bool` counts as a `uchar`.
    pub fn result_type(&self) -> ScalarType {
        self.0.result
    }

    /// Whether it takes digits, and not an index.
    pub fn takes_digits(&self) -> bool {
        self.0.signature.parameter_spellings[0] == DIGITS
    }

    /// The compiler's warnings, each ready to print.
    pub fn warnings(&self) -> &[String] {
        &self.0.signature.warnings
    }

    pub(super) fn signature(&self) -> &Signature {
        &self.0.signature
    }

    pub(super) fn require_fit(&self, space: &Space) -> Result<()> {
        let advice = match (self.takes_digits(), space.radices.is_empty()) {
            (true, true) => "takes digits, but the space is a range, which needs `ulong index`",
            (false, false) => {
                "takes an index, but the space has digits, which need `const uint *digit`"
            }
            _ => return Ok(()),
        };
        Err(invalid(format!("{}: `score` {advice}", self.0.signature.place)))
    }

    /// Refuses a device on which the function does not compile, or has other types.
    pub(super) fn require_same_on(&self, device: &Device) -> Result<()> {
        let unsupported = |why: &str| Err(error(ErrorKind::Unsupported, why));
        if !device.has_longs() {
            return unsupported("a search needs 64-bit integers, which this device lacks");
        }
        let Inner { source, options, signature, .. } = &*self.0;
        let types = |s: &Signature| {
            let parameters: Vec<_> = s.parameters.iter().map(Parameter::data_type).collect();
            (s.result, s.parameter_spellings.clone(), parameters, s.launch_dependence.is_some())
        };
        match support::signature(NAME, source, options, Some(device))? {
            Some(there) if types(&there) == types(signature) => Ok(()),
            _ => unsupported("`score` has other types on this device"),
        }
    }

    /// The source, and the options that put `harness` around the function.
    pub(super) fn in_harness(&self, harness: String) -> (&Source, BuildOptions) {
        let Inner { source, options, signature, .. } = &*self.0;
        let function = (NAME, signature.parameters.len());
        (source, support::in_harness(options, function, "<search>", harness))
    }
}

fn validate(signature: &Signature) -> Result<ScalarType> {
    let Signature { place, result_spelling, parameter_spellings, parameters, .. } = signature;
    let refuse =
        |fault: String| -> Error { error(ErrorKind::Compile, format!("{place}: {fault}")) };
    let result = signature.result.ok_or_else(|| {
        refuse(format!("`score` returns `{result_spelling}`, and not one number; {FORMS}"))
    })?;
    match parameter_spellings.first().map(String::as_str) {
        Some(INDEX | DIGITS) => {}
        Some(other) => return Err(refuse(format!("`score` takes `{other}` first; {FORMS}"))),
        None => return Err(refuse(format!("`score` has no parameters; {FORMS}"))),
    }
    for (spelling, parameter) in parameter_spellings.iter().zip(parameters).skip(1) {
        let is_buffer = ["global ", "constant "].iter().any(|space| spelling.starts_with(space));
        let advice = match spelling.matches('*').count() {
            _ if parameter.name().is_empty() => "needs a name, by which it is given its value",
            0 if spelling == "bool" => "cannot be a `bool`; take an `int`",
            0 => continue,
            1 if is_buffer => continue,
            _ => {
                "must point to numbers or structs in `global` or `constant` memory, as in \
                  `global const float *table`"
            }
        };
        let declared = format!("{spelling} {}", parameter.name());
        return Err(refuse(format!("the parameter `{}` of `score` {advice}", declared.trim_end())));
    }
    if let Some(place) = &signature.launch_dependence {
        let fault = "`score` is called for one point at a time, so it cannot use work-item ids, \
                     barriers or sub-groups; its first parameter says which point it is";
        return Err(error(ErrorKind::Compile, format!("{place}: {fault}")));
    }
    Ok(result)
}
