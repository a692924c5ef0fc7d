//! The tokens that the preprocessor hands to the parser.

use crate::source::{Sources, Span, Symbol};

/// One token and where it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// What a token is. [`Sources::text`] gives the spelling behind a [`Symbol`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Identifier(Symbol),
    /// A preprocessing number, suffix included, which may be malformed: `0x1p-3f`, `1.2.3`.
    Number(Symbol),
    /// A character constant as written, with its quotes, its escapes and any `L` prefix.
    Char(Symbol),
    /// A string literal as written, with its quotes, its escapes and any `L` prefix.
    String(Symbol),
    Punct(Punct),
    /// A `#pragma` or `_Pragma`: its tokens joined by single spaces, such as
    /// `OPENCL EXTENSION cl_khr_fp64 : enable`. Macros are expanded only after `unroll`.
    Pragma(Symbol),
    /// Text that is no C token. The preprocessor refuses it, so the parser never sees one.
    Stray(Symbol),
    /// Follows the last token.
    End,
}

impl TokenKind {
    /// The token as it would be written; for a pragma, its words.
    pub fn spelling(self, sources: &Sources) -> &str {
        match self {
            Self::Identifier(text)
            | Self::Number(text)
            | Self::Char(text)
            | Self::String(text)
            | Self::Pragma(text)
            | Self::Stray(text) => sources.text(text),
            Self::Punct(punct) => punct.spelling(),
            Self::End => "end of file",
        }
    }
}

macro_rules! punctuators {
    ($($name:ident $spelling:literal)*) => {
        /// A punctuator. A digraph becomes the punctuator that it stands for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Punct {
            $(#[doc = concat!("`", $spelling, "`")] $name,)*
        }

        impl Punct {
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$name => $spelling,)*
                }
            }
        }
    };
}

punctuators! {
    LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
    Dot "." Arrow "->" Comma "," Semicolon ";" Colon ":" Question "?" Ellipsis "..."
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    Amp "&" Pipe "|" Caret "^" Tilde "~" Shl "<<" Shr ">>"
    Bang "!" AmpAmp "&&" PipePipe "||"
    Lt "<" Gt ">" Le "<=" Ge ">=" EqEq "==" Ne "!="
    Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
    AmpAssign "&=" PipeAssign "|=" CaretAssign "^=" ShlAssign "<<=" ShrAssign ">>="
    Hash "#" HashHash "##"
}
