//! Turns files and typed-in numbers into the bytes that a device holds, and back.

mod ambiguity;
mod array;
mod element;
mod market;
mod matrix;
mod npy;
mod number;
mod table;
mod text;

use std::io::{self, Write};
use std::path::Path;

pub use array::HostArray;
pub use element::Element;
use element::{Numbers, Scalar};
pub use matrix::{HostMatrix, MATRIX_EXTENSIONS, MatrixFormat, Reading};
pub use npy::array_type_named;

use crate::failure::tell;

/// Why some data cannot be used. The caller adds whose data it is.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DataError(String);

type Result<T> = std::result::Result<T, DataError>;

pub const EXTENSIONS: &str = ".npy, .csv, .tsv, .txt or .bin";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Npy,
    /// The separator is for writing; a file that is read shows its own.
    Text {
        separator: char,
    },
    Raw,
}

/// What a file held.
#[derive(Debug, PartialEq, Eq)]
pub struct Contents {
    /// Whole elements, laid out as on a device.
    pub bytes: Vec<u8>,
    /// The last line that was passed over as a title or a header.
    pub last_heading_line: Option<usize>,
}

/// Tells the user what of a file was passed over, and if nothing is left.
pub fn tell_of_reading(path: &Path, last_heading_line: Option<usize>, is_empty: bool) {
    let path = path.display();
    if let Some(line) = last_heading_line {
        tell(format_args!("note: {path}: took the text up to line {line} as a heading"));
    }
    if is_empty {
        tell(format_args!("warning: {path} holds no elements"));
    }
}

impl Format {
    pub const PLAIN_TEXT: Self = Self::Text { separator: ' ' };

    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "npy" => Some(Self::Npy),
            "csv" => Some(Self::Text { separator: ',' }),
            "tsv" => Some(Self::Text { separator: '\t' }),
            "txt" => Some(Self::PLAIN_TEXT),
            "bin" => Some(Self::Raw),
            _ => None,
        }
    }

    /// Fails if this format cannot hold such elements.
    pub fn check(self, element: &Element) -> Result<()> {
        match self {
            Self::Raw => Ok(()),
            _ => element.numbers().map(drop),
        }
    }

    pub fn decode(self, file: Vec<u8>, element: &Element) -> Result<Contents> {
        let bytes = match self {
            Self::Text { .. } => return text::decode(&file, element.numbers()?),
            Self::Npy => npy::decode(file, element.numbers()?)?,
            Self::Raw if file.len().is_multiple_of(element.size) => file,
            Self::Raw => {
                let Element { name, size, .. } = element;
                return Err(DataError(format!(
                    "its {} bytes are not a whole number of `{name}` elements, which take {size} \
                     bytes each, padding included",
                    file.len()
                )));
            }
        };
        Ok(Contents { bytes, last_heading_line: None })
    }

    pub fn encode(self, bytes: &[u8], element: &Element, out: &mut dyn Write) -> io::Result<()> {
        let numbers = || element.numbers().map_err(io::Error::other);
        match self {
            Self::Text { separator } => text::encode(bytes, numbers()?, separator, out),
            Self::Npy => npy::encode(bytes, numbers()?, out),
            Self::Raw => out.write_all(bytes),
        }
    }
}

/// Tells a list of numbers, even a faulty one, from a word or a path.
pub fn begins_with_number(text: &str) -> bool {
    let first = text.split(',').next().unwrap_or_default().trim();
    number::is_number(first) || first.trim_start_matches(['-', '+']).starts_with("0x")
}

/// Reads `1,2,3` from the command line.
pub fn decode_list(list: &str, element: &Element) -> Result<Vec<u8>> {
    let numbers = element.numbers()?;
    let mut packed = Vec::new();
    for item in list.split(',') {
        number::parse(item.trim(), numbers.scalar, &mut packed)?;
    }
    numbers.lay_out(packed, None)
}

/// A piece of the user's data, made short and harmless for a message.
fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(48)];
    let ellipsis = if shown.len() < text.len() { "..." } else { "" };
    let visible = |c: char| match c {
        '\t' => " ".to_owned(),
        _ if c.is_control() => c.escape_debug().to_string(),
        _ => c.to_string(),
    };
    format!("`{}{ellipsis}`", shown.chars().map(visible).collect::<String>())
}
