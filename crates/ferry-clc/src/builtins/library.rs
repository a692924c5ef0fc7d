//! Finds the chunks of the OpenCL C library, and puts together the text of one function.

use std::sync::LazyLock;

use ferry_ir::{Capabilities, Intrinsic, Scalar};
use rustc_hash::FxHashMap;

/// Every `.cl` file under `library/`, listed by the build script.
const FILES: &[&str] = include!(concat!(env!("OUT_DIR"), "/library_files.rs"));

struct Chunk {
    name: &'static str,
    /// The names of the scalars that it serves, or none for all.
    types: Vec<&'static str>,
    text: &'static str,
}

/// By name, without the two underscores.
static CHUNKS: LazyLock<FxHashMap<&str, Vec<Chunk>>> = LazyLock::new(|| {
    let mut chunks: FxHashMap<&str, Vec<Chunk>> = FxHashMap::default();
    for piece in FILES.iter().flat_map(|file| file.split("//# ").skip(1)) {
        let (heading, text) = piece.split_once('\n').unwrap_or((piece, ""));
        let mut words = heading.split_whitespace();
        let name = words.next().unwrap_or_default();
        let chunk = Chunk { name, types: words.collect(), text };
        chunks.entry(name.trim_start_matches("__")).or_default().push(chunk);
    }
    chunks
});

fn chunk(name: &str, scalar: Scalar) -> Option<&'static Chunk> {
    let serves = |chunk: &&Chunk| chunk.types.is_empty() || chunk.types.contains(&scalar.name());
    CHUNKS.get(name)?.iter().find(serves)
}

/// One function of the library, for one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LibraryFunction {
    name: &'static str,
    scalar: Scalar,
}

impl LibraryFunction {
    pub(super) fn find(name: &str, scalar: Scalar) -> Result<Self, String> {
        match chunk(name, scalar) {
            Some(chunk) => Ok(Self { name: chunk.name, scalar }),
            None => Err(format!("the library has no {name} of {}", scalar.name())),
        }
    }

    /// The function in [`source`](Self::source) to call. The others there are its helpers.
    pub fn entry(&self) -> &'static str {
        self.name
    }

    /// A whole translation unit with no kernel. It needs the predefined macros and none of the
    /// user's macros, declarations or options.
    pub fn source(&self, capabilities: &Capabilities) -> String {
        let mut source = type_macros(self.scalar, capabilities);
        self.append(self.name, &mut Vec::new(), &mut source);
        source
    }

    /// Appends the chunk that `word` names, if any, after those that it names in turn.
    fn append(&self, word: &str, seen: &mut Vec<&'static str>, source: &mut String) {
        let found = word.strip_prefix("__").and_then(|name| chunk(name, self.scalar));
        let Some(chunk) = found.filter(|chunk| !seen.contains(&chunk.name)) else { return };
        seen.push(chunk.name);
        let code = chunk.text.lines().map(|line| line.split_once("//").map_or(line, |cut| cut.0));
        let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
        for word in code.flat_map(|line| line.split(is_separator)) {
            self.append(word, seen, source);
        }
        source.push_str(chunk.text);
        source.push('\n');
    }
}

fn type_macros(scalar: Scalar, capabilities: &Capabilities) -> String {
    let (least, greatest) = match scalar {
        Scalar::Bool | Scalar::U8 => ("0", "UCHAR_MAX"),
        Scalar::I8 => ("CHAR_MIN", "CHAR_MAX"),
        Scalar::I16 => ("SHRT_MIN", "SHRT_MAX"),
        Scalar::U16 => ("0", "USHRT_MAX"),
        Scalar::I32 => ("INT_MIN", "INT_MAX"),
        Scalar::U32 => ("0u", "UINT_MAX"),
        Scalar::I64 => ("LONG_MIN", "LONG_MAX"),
        Scalar::U64 => ("0ul", "ULONG_MAX"),
        Scalar::F32 => ("FLT_MIN", "FLT_MAX"),
        Scalar::F64 => ("DBL_MIN", "DBL_MAX"),
    };
    let mut text = String::new();
    let mut define = |name: &str, body: &str| text.extend(["#define ", name, " ", body, "\n"]);
    for (name, ty) in [("T", scalar), ("UT", scalar.integer(false)), ("IT", scalar.integer(true))] {
        define(name, ty.name());
        define(&format!("AS_{name}(x)"), &format!("as_{}(x)", ty.name()));
    }
    define("T_BITS", &scalar.bits().to_string());
    define("T_MIN", least);
    define("T_MAX", greatest);
    if scalar.is_float() {
        let is_single = scalar == Scalar::F32;
        define("T_FRACTION_BITS", if is_single { "23" } else { "52" });
        define("T_BIAS", if is_single { "127" } else { "1023" });
        define("T_C(x)", if is_single { "x##f" } else { "x" });
    }
    let has_only_wider_trig = [Intrinsic::Sin, Intrinsic::Cos, Intrinsic::Tan].iter().all(|&f| {
        capabilities.intrinsics.contains(f, Scalar::F64)
            && !capabilities.intrinsics.contains(f, scalar)
    });
    for (name, holds) in [
        ("T_IS_FLOAT", scalar.is_float()),
        ("T_IS_SIGNED", scalar.is_signed() || scalar.is_float()),
        ("HAS_SUBNORMALS", scalar != Scalar::F32 || capabilities.float_subnormals),
        ("HAS_LONGS", capabilities.longs),
        ("HAS_DOUBLES", capabilities.doubles),
        ("HAS_FMA", capabilities.intrinsics.contains(Intrinsic::Fma, scalar)),
        (
            "HAS_ONLY_WIDER_TRIG",
            scalar == Scalar::F32 && capabilities.doubles && has_only_wider_trig,
        ),
    ] {
        define(name, if holds { "1" } else { "0" });
    }
    text
}
