//! The numbers in a test's arguments: their text, their bytes and their comparison.

use ferry::ScalarType;
use half::f16;

use crate::Result;

/// How far a result may be from the expected number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    Absolute(f64),
    Ulp(u64),
}

/// Tests use this many ulp, or more, for a function whose error has no limit.
const UNLIMITED_ULP: u64 = 1 << 24;

/// Numbers of one scalar or vector type.
#[derive(Clone, Debug)]
pub struct Numbers {
    scalar: ScalarType,
    lanes: usize,
    /// Every component's bits, with no padding.
    bits: Vec<u64>,
}

/// The scalar and the number of lanes in a name such as `float3`.
pub fn parse_type(name: &str) -> Result<(ScalarType, usize)> {
    use ScalarType::*;
    let base = name.trim_end_matches(char::is_numeric);
    let scalar = [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
        .into_iter()
        .find(|scalar| scalar.name() == base)
        .ok_or_else(|| format!("unknown type `{name}`"))?;
    Ok((scalar, if base == name { 1 } else { name[base.len()..].parse()? }))
}

impl Numbers {
    /// Reads `elements` values of a type: each component in turn, or `repeat` and a cycle of them.
    pub fn parse(type_name: &str, elements: usize, words: &[&str]) -> Result<Self> {
        let (scalar, lanes) = parse_type(type_name)?;
        let count = elements * lanes;
        let words = match words {
            ["repeat", cycle @ ..] if !cycle.is_empty() => cycle,
            _ if words.len() == count => words,
            _ => return Err(format!("{count} numbers are needed, not {}", words.len()).into()),
        };
        let read = |word: &&str| {
            parse_number(scalar, word).ok_or_else(|| format!("`{word}` is not a number").into())
        };
        let bits = words.iter().cycle().take(count).map(read).collect::<Result<_>>()?;
        Ok(Self { scalar, lanes, bits })
    }

    /// Fills one of so many equal parts with a value.
    pub fn set_part(&mut self, part: usize, parts: usize, word: &str) -> Result<()> {
        let bits = parse_number(self.scalar, word).ok_or("the value is not a number")?;
        if part >= parts || !self.bits.len().is_multiple_of(parts) {
            return Err(format!("the output has no part {part}/{parts}").into());
        }
        let length = self.bits.len() / parts;
        self.bits[part * length..][..length].fill(bits);
        Ok(())
    }

    /// The size in memory.
    pub fn byte_count(&self) -> usize {
        self.offset(self.bits.len())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut bytes, size) = (vec![0; self.byte_count()], self.scalar.bytes());
        for (index, bits) in self.bits.iter().enumerate() {
            bytes[self.offset(index)..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        bytes
    }

    /// Describes the first component of `bytes` that is too far from these numbers.
    pub fn first_difference(&self, bytes: &[u8], tolerance: Tolerance) -> Option<String> {
        let size = self.scalar.bytes();
        self.bits.iter().enumerate().find_map(|(index, &expected)| {
            let mut actual = [0; 8];
            actual[..size].copy_from_slice(&bytes[self.offset(index)..][..size]);
            let actual = u64::from_le_bytes(actual);
            (!is_close(self.scalar, actual, expected, tolerance)).then(|| {
                let [actual, expected] = [actual, expected].map(|bits| show(self.scalar, bits));
                format!("component {index} is {actual}, not {expected}")
            })
        })
    }

    fn offset(&self, component: usize) -> usize {
        let stride = self.lanes.next_power_of_two();
        (component / self.lanes * stride + component % self.lanes) * self.scalar.bytes()
    }
}

fn parse_number(scalar: ScalarType, word: &str) -> Option<u64> {
    let (is_negative, digits) = word.strip_prefix('-').map_or((false, word), |rest| (true, rest));
    let hex = digits.strip_prefix("0x").or(digits.strip_prefix("0X"));
    let float = || {
        let magnitude = hex.map_or_else(|| digits.parse().ok(), parse_hex_float)?;
        Some(if is_negative { -magnitude } else { magnitude })
    };
    Some(match scalar {
        ScalarType::F16 => f16::from_f64(float()?).to_bits().into(),
        ScalarType::F32 => (float()? as f32).to_bits().into(),
        ScalarType::F64 => float()?.to_bits(),
        _ => {
            let (digits, radix) = match hex {
                Some(digits) => (digits, 16),
                None => (digits, if digits.starts_with('0') { 8 } else { 10 }),
            };
            let magnitude = u64::from_str_radix(digits, radix).ok()?;
            let bits = if is_negative { magnitude.wrapping_neg() } else { magnitude };
            bits & (u64::MAX >> unused_bits(scalar))
        }
    })
}

fn parse_hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()? - 4 * fraction.len() as i32;
    // In two steps, since the whole power of two may be out of range where the product is not.
    Some(significand as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

fn unused_bits(scalar: ScalarType) -> usize {
    64 - 8 * scalar.bytes()
}

fn as_float(scalar: ScalarType, bits: u64) -> Option<f64> {
    match scalar {
        ScalarType::F16 => Some(f16::from_bits(bits as u16).into()),
        ScalarType::F32 => Some(f32::from_bits(bits as u32).into()),
        ScalarType::F64 => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// An integer's value, or a float's place in the sequence of all floats of its type.
fn rank(scalar: ScalarType, bits: u64) -> i128 {
    use ScalarType::*;
    let (bits, sign) = (i128::from(bits), 1i128 << (63 - unused_bits(scalar)));
    match scalar {
        I8 | I16 | I32 | I64 if bits >= sign => bits - 2 * sign,
        F16 | F32 | F64 if bits >= sign => sign - bits,
        _ => bits,
    }
}

fn is_close(scalar: ScalarType, actual: u64, expected: u64, tolerance: Tolerance) -> bool {
    let steps = rank(scalar, actual).abs_diff(rank(scalar, expected));
    match (as_float(scalar, actual).zip(as_float(scalar, expected)), tolerance) {
        (_, Tolerance::Ulp(UNLIMITED_ULP..)) => true,
        (Some((a, b)), _) if !a.is_finite() || !b.is_finite() => a == b || a.is_nan() && b.is_nan(),
        (Some((a, b)), Tolerance::Absolute(most)) => (a - b).abs() <= most,
        (None, Tolerance::Absolute(most)) => steps as f64 <= most,
        (_, Tolerance::Ulp(most)) => steps <= most.into(),
    }
}

fn show(scalar: ScalarType, bits: u64) -> String {
    match as_float(scalar, bits) {
        Some(number) => format!("{number:.9e} ({bits:#x})"),
        None => format!("{} ({bits:#x})", rank(scalar, bits)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(type_name: &str, elements: usize, text: &str) -> Vec<u8> {
        let words: Vec<_> = text.split(' ').collect();
        Numbers::parse(type_name, elements, &words).unwrap().to_bytes()
    }

    fn accepts(type_name: &str, actual: &str, expected: &str, tolerance: Tolerance) -> bool {
        let expected = Numbers::parse(type_name, 1, &[expected]).unwrap();
        expected.first_difference(&bytes(type_name, 1, actual), tolerance).is_none()
    }

    #[test]
    fn numbers_are_read_as_c_reads_them() {
        assert_eq!(bytes("uchar", 4, "010 0x1ff -2 0"), [8, 255, 254, 0]);
        assert_eq!(bytes("char3", 2, "repeat 1 2"), [1, 2, 1, 0, 2, 1, 2, 0]);
        assert_eq!(bytes("float", 1, "-0x1.8p1"), (-3f32).to_le_bytes());
        assert_eq!(bytes("double", 1, "0x1p-1074"), 1u64.to_le_bytes());
        assert!(Numbers::parse("int2", 1, &["1"]).is_err());
    }

    #[test]
    fn tolerances_have_an_edge() {
        assert!(accepts("float", "0x1.000004p0", "1", Tolerance::Ulp(2)));
        assert!(!accepts("float", "0x1.000006p0", "1", Tolerance::Ulp(2)));
        assert!(accepts("float", "-0", "0", Tolerance::Ulp(0)));
        assert!(accepts("float", "-nan", "nan", Tolerance::Ulp(0)));
        assert!(!accepts("float", "nan", "1", Tolerance::Absolute(9.0)));
        assert!(!accepts("float", "0x1.fffffep127", "inf", Tolerance::Ulp(4)));
        assert!(accepts("int", "-1", "1", Tolerance::Absolute(2.0)));
        assert!(!accepts("uint", "-1", "1", Tolerance::Absolute(2.0)));
    }
}
