//! Files that hold a matrix: `.npy`, text and Matrix Market.

use std::io::{self, Write};
use std::path::Path;

use ferry::ScalarType;
use ferry::linalg::Layout;

use super::text::{Expected, Table};
use super::{DataError, Format, Numbers, Result, market, npy, number, text};

pub const MATRIX_EXTENSIONS: &str = ".npy, .mtx, .mm, .csv, .tsv or .txt";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatrixFormat {
    Npy,
    Market,
    Text { separator: char },
}

/// What the caller knows of a file.
#[derive(Clone, Copy)]
pub struct Reading {
    /// In text, `1,5` is two numbers.
    pub commas_separate: bool,
    /// The most that a sparse file may fill.
    pub most_bytes: u64,
}

pub struct HostMatrix {
    pub ty: ScalarType,
    pub rows: usize,
    pub columns: usize,
    pub layout: Layout,
    pub bytes: Vec<u8>,
    /// It is one column, and has one dimension in a `.npy` file.
    pub is_vector: bool,
    /// Only for a table of text.
    pub text: Option<TextLayout>,
}

#[derive(Clone, Copy)]
pub struct TextLayout {
    pub has_commas: bool,
    pub last_heading_line: Option<usize>,
}

impl MatrixFormat {
    pub const PLAIN_TEXT: Self = Self::Text { separator: ' ' };

    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        match Format::of_path(path) {
            Some(Format::Npy) => Some(Self::Npy),
            Some(Format::Text { separator }) => Some(Self::Text { separator }),
            _ => ["mtx", "mm"]
                .iter()
                .any(|e| extension.eq_ignore_ascii_case(e))
                .then_some(Self::Market),
        }
    }

    /// The layout in which [`encode`](Self::encode) takes a matrix.
    pub fn layout(self) -> Layout {
        if self == Self::Market { Layout::ColumnMajor } else { Layout::RowMajor }
    }

    /// Text is read as doubles. Matrix Market is known by its banner too.
    pub fn decode(self, file: Vec<u8>, reading: Reading) -> Result<HostMatrix> {
        if self == Self::Npy {
            return from_npy(npy::decode_any(file)?);
        }
        let (contents, _, _) = encoding_rs::UTF_8.decode(&file);
        let ty = ScalarType::F64;
        if self == Self::Market || market::is_announced(&contents) {
            let (rows, columns, bytes) = market::decode(&contents, reading.most_bytes)?;
            let layout = Layout::ColumnMajor;
            return Ok(HostMatrix {
                ty,
                rows,
                columns,
                layout,
                bytes,
                is_vector: false,
                text: None,
            });
        }
        let expected = Expected { is_rectangle: true, commas_separate: reading.commas_separate };
        let Table { packed, width, has_commas, last_heading_line } =
            text::decode_table(&contents, Numbers::of(ty), expected)?;
        Ok(HostMatrix {
            ty,
            rows: packed.len() / ty.bytes() / width.max(1),
            columns: width,
            layout: Layout::RowMajor,
            bytes: packed,
            is_vector: width == 1,
            text: Some(TextLayout { has_commas, last_heading_line }),
        })
    }

    pub fn encode(self, matrix: &HostMatrix, out: &mut dyn Write) -> io::Result<()> {
        let HostMatrix { rows, columns, ref bytes, .. } = *matrix;
        assert_eq!(matrix.layout, self.layout());
        let scalar = Numbers::of(matrix.ty).scalar;
        match self {
            Self::Market => market::encode((rows, columns), bytes, scalar, out),
            Self::Text { separator } => (bytes.chunks((columns * scalar.size).max(1)))
                .try_for_each(|row| text::encode_row(row, scalar, separator, out)),
            Self::Npy => {
                let shape = [rows as u64, columns as u64];
                npy::write_header(&shape[..if matrix.is_vector { 1 } else { 2 }], scalar, out)?;
                out.write_all(bytes)
            }
        }
    }
}

impl HostMatrix {
    /// This happens on the host, since the device may lack the present type.
    pub fn round_to_floats(&mut self) -> Result<()> {
        let scalar = Numbers::of(self.ty).scalar;
        let mut floats = Vec::with_capacity(self.bytes.len() / scalar.size * 4);
        for element in self.bytes.chunks_exact(scalar.size) {
            let value = number::value(element, scalar);
            if value.is_finite() && (value as f32).is_infinite() {
                return Err(DataError(format!("{value:e} is too large for a float")));
            }
            floats.extend((value as f32).to_le_bytes());
        }
        (self.ty, self.bytes) = (ScalarType::F32, floats);
        Ok(())
    }
}

fn from_npy(npy::Stored { ty, shape, is_fortran, bytes }: npy::Stored) -> Result<HostMatrix> {
    let (rows, columns) = match shape[..] {
        [rows] => (rows as usize, 1),
        [rows, columns] => (rows as usize, columns as usize),
        _ => return Err(DataError(format!("its shape {shape:?} must have 1 or 2 dimensions"))),
    };
    let layout = if is_fortran { Layout::ColumnMajor } else { Layout::RowMajor };
    Ok(HostMatrix { ty, rows, columns, layout, bytes, is_vector: shape.len() == 1, text: None })
}
