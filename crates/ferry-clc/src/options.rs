//! Build options, and their spelling as OpenCL's command-line flags.

/// A macro that is defined before the first line, as by `-D`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    /// An identifier, perhaps with a parameter list: `N`, `SQUARE(x)`.
    pub name: String,
    /// The body. Line ends in it are white space, so it cannot hold a directive.
    pub value: String,
}

impl Define {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }

    /// Reads `NAME=VALUE`, or `NAME`, whose value is 1.
    pub fn parse(text: &str) -> Self {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        Self::new(name, value)
    }
}

/// The language version that `-cl-std` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standard {
    Cl10,
    Cl11,
    #[default]
    Cl12,
    Cl20,
    Cl30,
}

impl Standard {
    /// The value of `__OPENCL_C_VERSION__`.
    pub fn version(self) -> u32 {
        match self {
            Self::Cl10 => 100,
            Self::Cl11 => 110,
            Self::Cl12 => 120,
            Self::Cl20 => 200,
            Self::Cl30 => 300,
        }
    }
}

/// Everything beside the source that decides what a program compiles to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `-D`
    pub defines: Vec<Define>,
    /// `-I`
    pub include_dirs: Vec<String>,
    /// `-cl-std`
    pub standard: Standard,
    /// `-cl-fast-relaxed-math`
    pub fast_relaxed_math: bool,
    /// `-cl-single-precision-constant`
    pub single_precision_constant: bool,
    /// `-cl-fp32-correctly-rounded-divide-sqrt`
    pub rounds_correctly: bool,
    /// `-w`
    pub suppress_warnings: bool,
    /// `-Werror`
    pub warnings_as_errors: bool,
    pub harness: Option<Harness>,
}

/// Kernels of Ferry's own that call one function of the program, and take the place of its kernels.
///
/// The text shares no name or macro with the program. It knows the function as `__ferry_function`,
/// and the types of its parameters as `__ferry_type_0` and so on. If the first is a pointer, the
/// function is arranged for calls between which its early elements change most often.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Harness {
    pub function: String,
    pub parameter_count: usize,
    /// What messages call the text.
    pub name: String,
    pub text: String,
}

/// Why a string of flags was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionsError {
    #[error("unknown build option `{0}`")]
    Unknown(String),
    #[error("build option `{0}` needs a value")]
    MissingValue(String),
    #[error("unknown language version `{0}`; -cl-std takes CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0")]
    UnknownStandard(String),
    #[error("the build options open a {0} quote and never close it")]
    OpenQuote(char),
}

/// Standard flags that allow a compiler something, or ask for what Ferry does anyway.
const FLAGS_WITHOUT_EFFECT: [&str; 8] = [
    "-cl-denorms-are-zero",
    "-cl-finite-math-only",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-unsafe-math-optimizations",
];

impl Options {
    /// Reads flags as `clBuildProgram` takes them, with a shell's quoting.
    pub fn parse(flags: &str) -> Result<Self, OptionsError> {
        let mut options = Self::default();
        options.add_flags(flags)?;
        Ok(options)
    }

    /// As [`Options::parse`], on top of what is already set.
    pub fn add_flags(&mut self, flags: &str) -> Result<(), OptionsError> {
        let mut words = split_words(flags)?.into_iter();
        while let Some(word) = words.next() {
            let mut value = |attached: &str| match attached {
                "" => words.next().ok_or_else(|| OptionsError::MissingValue(word.clone())),
                _ => Ok(attached.to_owned()),
            };
            if let Some(attached) = word.strip_prefix("-D") {
                self.defines.push(Define::parse(&value(attached)?));
            } else if let Some(attached) = word.strip_prefix("-I") {
                self.include_dirs.push(value(attached)?);
            } else if let Some(version) = word.strip_prefix("-cl-std=") {
                self.standard = parse_standard(version)?;
            } else {
                self.set_switch(&word)?;
            }
        }
        Ok(())
    }

    fn set_switch(&mut self, flag: &str) -> Result<(), OptionsError> {
        match flag {
            "-cl-fast-relaxed-math" => self.fast_relaxed_math = true,
            "-cl-single-precision-constant" => self.single_precision_constant = true,
            "-cl-fp32-correctly-rounded-divide-sqrt" => self.rounds_correctly = true,
            "-w" => self.suppress_warnings = true,
            "-Werror" => self.warnings_as_errors = true,
            _ if FLAGS_WITHOUT_EFFECT.contains(&flag) => {}
            _ => return Err(OptionsError::Unknown(flag.to_owned())),
        }
        Ok(())
    }
}

fn parse_standard(version: &str) -> Result<Standard, OptionsError> {
    match version.to_ascii_uppercase().as_str() {
        "CL1.0" => Ok(Standard::Cl10),
        "CL1.1" => Ok(Standard::Cl11),
        "CL1.2" => Ok(Standard::Cl12),
        "CL2.0" => Ok(Standard::Cl20),
        "CL3.0" => Ok(Standard::Cl30),
        _ => Err(OptionsError::UnknownStandard(version.to_owned())),
    }
}

/// Splits at white space outside quotes. Unlike a shell's, a backslash escapes only a quote or a
/// space, so that Windows paths can be written plainly.
fn split_words(flags: &str) -> Result<Vec<String>, OptionsError> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = flags.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, '"' | '\'') => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (Some(open), _) if c == open => quote = None,
            (None, _) if c.is_whitespace() => words.extend(word.take()),
            (None | Some('"'), '\\') => {
                let escapable = |&c: &char| c == '"' || (quote.is_none() && "' ".contains(c));
                word.get_or_insert_default().push(chars.next_if(escapable).unwrap_or('\\'));
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.map_or(Ok(words), |open| Err(OptionsError::OpenQuote(open)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_attached_detached_and_quoted_values() {
        let flags = r#"-DA -D B=2 -D "C=1 + 2" -DS=\"s\" -DE= -I'my dir' -I C:\cl\lib -I a\ b"#;
        let options = Options::parse(flags).unwrap();
        let defines = [("A", "1"), ("B", "2"), ("C", "1 + 2"), ("S", "\"s\""), ("E", "")];
        assert_eq!(options.defines, defines.map(|(name, value)| Define::new(name, value)));
        assert_eq!(options.include_dirs, ["my dir", r"C:\cl\lib", "a b"]);
    }

    #[test]
    fn sets_switches() {
        let options = Options::parse("-cl-fast-relaxed-math\n-cl-std=CL1.1 -Werror").unwrap();
        assert!(options.fast_relaxed_math && options.warnings_as_errors);
        assert_eq!(options.standard.version(), 110);
        assert_eq!(Options::parse(&FLAGS_WITHOUT_EFFECT.join(" ")), Ok(Options::default()));
    }

    #[test]
    fn refuses_what_it_does_not_know() {
        assert_eq!(Options::parse("-O9"), Err(OptionsError::Unknown("-O9".into())));
        assert_eq!(Options::parse("-w -I"), Err(OptionsError::MissingValue("-I".into())));
        assert_eq!(Options::parse("-cl-std=C"), Err(OptionsError::UnknownStandard("C".into())));
        assert_eq!(Options::parse("-D 'A"), Err(OptionsError::OpenQuote('\'')));
    }
}
