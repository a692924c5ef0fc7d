//! A row of numbers whose type the data itself may choose.

use ferry::ScalarType::{self, F64, I64, U64};

use super::table::lines;
use super::{Contents, DataError, Element, Format, Result, decode_list, npy};

pub struct HostArray {
    pub ty: ScalarType,
    pub contents: Contents,
}

impl HostArray {
    /// `ty` is for formats that name no type of their own.
    pub fn decode(format: Format, file: Vec<u8>, ty: Option<ScalarType>) -> Result<Self> {
        match (format, ty) {
            (Format::Npy, _) => {
                let (ty, bytes) = npy::decode_flat(file)?;
                Ok(Self { ty, contents: Contents { bytes, last_heading_line: None } })
            }
            (_, Some(ty)) => Ok(Self { ty, contents: format.decode(file, &Element::number(ty))? }),
            (Format::Raw, None) => Err(DataError("raw bytes have no type; give --type".into())),
            (Format::Text { .. }, None) => {
                let text = encoding_rs::UTF_8.decode(&file).0;
                Self::infer(&text, |ty| format.decode(file.clone(), &Element::number(ty)))
            }
        }
    }

    /// Reads `1,2,3` from the command line.
    pub fn of_list(list: &str, ty: Option<ScalarType>) -> Result<Self> {
        let decode = |ty| {
            let bytes = decode_list(list, &Element::number(ty))?;
            Ok(Contents { bytes, last_heading_line: None })
        };
        match ty {
            Some(ty) => Ok(Self { ty, contents: decode(ty)? }),
            None => Self::infer(list, decode),
        }
    }

    /// Unless a number is hexadecimal, doubles come first, since only for them is a comma that may
    /// be a decimal one refused.
    fn infer(text: &str, decode: impl Fn(ScalarType) -> Result<Contents>) -> Result<Self> {
        let is_hexadecimal = |text: &str| text.contains("0x") || text.contains("0X");
        if lines(text).any(|line| is_hexadecimal(line.text) && line.looks_like_data()) {
            return Self::integers(decode);
        }
        let doubles = decode(F64)?;
        let mut rows = lines(text).filter(|line| Some(line.number) > doubles.last_heading_line);
        if rows.any(|row| row.text.contains(|c: char| c == '.' || c.is_ascii_alphabetic())) {
            return Ok(Self { ty: F64, contents: doubles });
        }
        let hint = |DataError(fault)| DataError(format!("{fault}; --type double would round it"));
        Self::integers(decode).map_err(hint)
    }

    fn integers(decode: impl Fn(ScalarType) -> Result<Contents>) -> Result<Self> {
        let of = |ty| decode(ty).map(|contents| Self { ty, contents });
        of(I64).or_else(|fault| of(U64).map_err(|_| fault))
    }
}
