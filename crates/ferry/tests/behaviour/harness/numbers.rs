//! The numbers of a case, which take the type of their parameter's lanes.
//!
//! `7*3` is `7 7 7`, `2..5` is `2 3 4`, and `_` is anything, such as a 3-vector's padding. A number
//! in hexadecimal gives a lane's bits. Floats must match to the bit, except that any NaN matches
//! `nan`. A struct is written as 32-bit words, which are floats where they have a point.

use ferry::{DataType, ScalarType};

const RUBBISH: u8 = 0xA5;
const DIFFERENCES_SHOWN: usize = 12;

pub struct Numbers {
    lane_bytes: usize,
    /// Each with the type that it was read as.
    lanes: Vec<Option<(ScalarType, u64)>>,
}

impl Numbers {
    pub fn parse(words: &[&str], ty: DataType) -> Result<Self, String> {
        let scalar = if let DataType::Number { scalar, .. } = ty { Some(scalar) } else { None };
        let lane = |text: &str| {
            let of_word = if text.contains('.') { ScalarType::F32 } else { ScalarType::I32 };
            let scalar = scalar.unwrap_or(of_word);
            if text == "_" { Some(None) } else { Some(Some((scalar, bits(text, scalar)?))) }
        };
        let expand = |word: &str| match (word.split_once('*'), word.split_once("..")) {
            (Some((text, count)), _) => Some(vec![lane(text)?; count.parse().ok()?]),
            (_, Some((start, end))) => {
                let range = start.parse::<i128>().ok()?..end.parse().ok()?;
                range.map(|number| lane(&number.to_string())).collect()
            }
            _ => Some(vec![lane(word)?]),
        };
        let mut lanes = Vec::new();
        for word in words {
            lanes.extend(expand(word).ok_or_else(|| format!("`{word}` is no number for {ty}"))?);
        }
        Ok(Self { lane_bytes: scalar.map_or(4, ScalarType::bytes), lanes })
    }

    pub fn is_empty(&self) -> bool {
        self.lanes.is_empty()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let bytes = self.lanes.iter().map(|lane| lane.map_or([RUBBISH; 8], |l| l.1.to_le_bytes()));
        bytes.flat_map(|bytes| bytes.into_iter().take(self.lane_bytes)).collect()
    }

    /// As many bytes, with values that a kernel is unlikely to be right in leaving there.
    pub fn rubbish(&self) -> Vec<u8> {
        vec![RUBBISH; self.lanes.len() * self.lane_bytes]
    }

    pub fn differences(&self, name: &str, actual: &[u8]) -> Vec<String> {
        let (count, expected) = (actual.len() / self.lane_bytes, self.lanes.len());
        if count != expected {
            return vec![format!("{name} has {count} lanes, and {expected} are expected")];
        }
        let pairs = self.lanes.iter().zip(actual.chunks(self.lane_bytes)).enumerate();
        let differences = pairs.filter_map(|(index, (expected, bytes))| {
            let (scalar, expected) = (*expected)?;
            let actual = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let (actual, expected) = (show(actual, scalar), show(expected, scalar));
            (actual != expected).then(|| format!("{name}[{index}] is {actual}, not {expected}"))
        });
        differences.take(DIFFERENCES_SHOWN).collect()
    }
}

fn bits(text: &str, scalar: ScalarType) -> Option<u64> {
    let width = 8 * scalar.bytes();
    let number = match (text.strip_prefix("0x"), scalar) {
        (Some(digits), _) => i128::from_str_radix(digits, 16).ok()?,
        (_, ScalarType::F32) => text.parse::<f32>().ok()?.to_bits().into(),
        (_, ScalarType::F64) => text.parse::<f64>().ok()?.to_bits().into(),
        _ => text.parse().ok()?,
    };
    let fits = (-1 << (width - 1)..1 << width).contains(&number);
    fits.then_some(number as u64 & u64::MAX >> (64 - width))
}

/// Different bits give different text, except among NaNs.
fn show(bits: u64, scalar: ScalarType) -> String {
    match scalar {
        ScalarType::I8 => (bits as i8).to_string(),
        ScalarType::I16 => (bits as i16).to_string(),
        ScalarType::I32 => (bits as i32).to_string(),
        ScalarType::I64 => (bits as i64).to_string(),
        ScalarType::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        ScalarType::F64 => format!("{:?}", f64::from_bits(bits)),
        _ => bits.to_string(),
    }
}
