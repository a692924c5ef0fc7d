//! Keywords, and the type names that OpenCL C declares before the first line.

use ferry_ir::{AddressSpace, Scalar};

use super::ast::{Query, Storage};
use crate::builtins;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Void,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Signed,
    Unsigned,
    Struct,
    Union,
    Enum,
    Typeof,
    Const,
    Volatile,
    Restrict,
    Space(AddressSpace),
    Storage(Storage),
    Kernel,
    /// `kernel`, with hints in parentheses.
    KernelExec,
    /// A specifier that changes nothing in Ferry, such as `inline`.
    Hint,
    Attribute,
    Query(Query),
    StaticAssert,
    Asm,
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Goto,
    Break,
    Continue,
    Return,
}

impl Keyword {
    pub fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "void" => Self::Void,
            "char" => Self::Char,
            "short" => Self::Short,
            "int" => Self::Int,
            "long" => Self::Long,
            "float" => Self::Float,
            "double" => Self::Double,
            "signed" | "__signed" | "__signed__" => Self::Signed,
            "unsigned" => Self::Unsigned,
            "struct" => Self::Struct,
            "union" => Self::Union,
            "enum" => Self::Enum,
            "typeof" | "__typeof" | "__typeof__" => Self::Typeof,
            "const" | "__const" | "__const__" => Self::Const,
            "volatile" | "__volatile" | "__volatile__" => Self::Volatile,
            "restrict" | "__restrict" | "__restrict__" => Self::Restrict,
            "global" | "__global" => Self::Space(AddressSpace::Global),
            "local" | "__local" => Self::Space(AddressSpace::Local),
            "constant" | "__constant" => Self::Space(AddressSpace::Constant),
            "private" | "__private" => Self::Space(AddressSpace::Private),
            "typedef" => Self::Storage(Storage::Typedef),
            "extern" => Self::Storage(Storage::Extern),
            "static" => Self::Storage(Storage::Static),
            "kernel" | "__kernel" => Self::Kernel,
            "kernel_exec" | "__kernel_exec" => Self::KernelExec,
            "inline" | "__inline" | "__inline__" | "register" | "auto" | "_Noreturn"
            | "read_only" | "__read_only" | "write_only" | "__write_only" | "read_write"
            | "__read_write" => Self::Hint,
            "__attribute__" | "__attribute" => Self::Attribute,
            "sizeof" => Self::Query(Query::Size),
            "_Alignof" | "__alignof" | "__alignof__" => Self::Query(Query::Alignment),
            "vec_step" => Self::Query(Query::VectorStep),
            "_Static_assert" => Self::StaticAssert,
            "__asm" | "__asm__" => Self::Asm,
            "if" => Self::If,
            "else" => Self::Else,
            "for" => Self::For,
            "while" => Self::While,
            "do" => Self::Do,
            "switch" => Self::Switch,
            "case" => Self::Case,
            "default" => Self::Default,
            "goto" => Self::Goto,
            "break" => Self::Break,
            "continue" => Self::Continue,
            "return" => Self::Return,
            _ => return None,
        })
    }

    pub fn is_specifier(self) -> bool {
        use Keyword::*;
        matches!(self, Void | Char | Short | Int | Long | Float | Double | Signed | Unsigned)
            || matches!(self, Struct | Union | Enum | Typeof | Const | Volatile | Restrict)
            || matches!(self, Space(_) | Storage(_) | Kernel | KernelExec | Hint | Attribute)
    }
}

/// What a type name means where the program has not declared it itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinType {
    Number(Scalar, u8),
    Half(u8),
    Size { is_signed: bool },
    Event,
    Image,
    Sampler,
}

impl BuiltinType {
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "bool" | "_Bool" => Self::Number(Scalar::Bool, 1),
            "size_t" | "uintptr_t" => Self::Size { is_signed: false },
            "ptrdiff_t" | "intptr_t" => Self::Size { is_signed: true },
            "event_t" => Self::Event,
            "sampler_t" => Self::Sampler,
            "image1d_t"
            | "image1d_array_t"
            | "image1d_buffer_t"
            | "image2d_t"
            | "image2d_array_t"
            | "image2d_depth_t"
            | "image2d_array_depth_t"
            | "image3d_t" => Self::Image,
            _ => {
                let scalar = || builtins::named_type(name).map(|scalar| Self::Number(scalar, 1));
                return Self::parse_number(name).or_else(scalar);
            }
        })
    }

    fn parse_number(name: &str) -> Option<Self> {
        let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let lanes = builtins::parse_lanes(&name[element.len()..])?;
        if element == "half" {
            return Some(Self::Half(lanes));
        }
        let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.name() == element)?;
        (scalar != Scalar::Bool).then_some(Self::Number(scalar, lanes))
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::Number(_, 2..) | Self::Half(2..))
    }
}
