//! The values of number, character and string tokens. An error is a message.

use super::ast::{FloatSuffix, Number};

pub fn number(text: &str) -> Result<Number, String> {
    let lower = text.to_ascii_lowercase();
    let malformed = || format!("`{text}` is not a valid number");
    let (radix, digits) = match lower.as_bytes() {
        [b'0', b'x', ..] => (16, &lower[2..]),
        [b'0', b'b', ..] => (2, &lower[2..]),
        _ => (10, lower.as_str()),
    };
    let exponent_mark = if radix == 16 { 'p' } else { 'e' };
    if radix != 2 && digits.contains(['.', exponent_mark]) {
        let (digits, suffix) = match digits.as_bytes() {
            [.., b'f'] => (&digits[..digits.len() - 1], FloatSuffix::Float),
            [.., b'h'] => (&digits[..digits.len() - 1], FloatSuffix::Half),
            _ => (digits.strip_suffix('l').unwrap_or(digits), FloatSuffix::None),
        };
        let values = if radix == 16 {
            hexadecimal_float(digits)
        } else {
            digits.parse().ok().zip(digits.parse().ok())
        };
        let (single, double) = values.ok_or_else(malformed)?;
        return Ok(Number::Float { single, double, suffix });
    }

    let (digits, suffix) =
        digits.split_at(digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len()));
    if suffix == "f" && radix == 10 {
        return Err(format!("{}: a float needs a decimal point, as in `{digits}.0f`", malformed()));
    }
    if digits.is_empty() || !["", "u", "l", "ul", "lu", "ll", "ull", "llu"].contains(&suffix) {
        return Err(malformed());
    }
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    if !digits.chars().all(|c| c.is_digit(radix)) {
        return Err(format!("{}: a leading 0 makes it octal, with digits 0 to 7", malformed()));
    }
    let value = u64::from_str_radix(digits, radix)
        .map_err(|_| format!("`{text}` is too large for any integer type"))?;
    let (is_unsigned, is_long) = (suffix.contains('u'), suffix.contains('l'));
    Ok(Number::Integer { value, is_decimal: radix == 10, is_unsigned, is_long })
}

fn hexadecimal_float(text: &str) -> Option<(f32, f64)> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if significand >> 60 == 0 {
            significand = significand << 4 | digit;
        } else {
            // Digits this far down only break ties.
            significand |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let single = f32::from_bits(float_bits(significand, exponent, 23, 127) as u32);
    Some((single, f64::from_bits(float_bits(significand, exponent, 52, 1023))))
}

/// The nearest float to `significand * 2^exponent`, with ties to even.
fn float_bits(significand: u64, exponent: i64, fraction_bits: i64, bias: i64) -> u64 {
    let Some(top_bit) = significand.checked_ilog2() else { return 0 };
    let magnitude = (i64::from(top_bit) + exponent).max(1 - bias);
    if magnitude > bias {
        return (2 * bias as u64 + 1) << fraction_bits;
    }
    let dropped = (magnitude - fraction_bits - exponent).min(100);
    let significand = u128::from(significand);
    let kept = if dropped <= 0 {
        significand << -dropped
    } else {
        (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped
    };
    // The leading bit of `kept`, and any carry out of rounding, add to the exponent field.
    (((magnitude + bias - 1) as u64) << fraction_bits) + kept as u64
}

pub fn character(text: &str) -> Result<Number, String> {
    match bytes(text)?[..] {
        [] => Err("a character constant needs a character between its quotes".into()),
        [byte] => Ok(Number::Character((byte as i8).into())),
        ref several => {
            Ok(Number::Character(several.iter().fold(0, |all, &byte| all << 8 | i32::from(byte))))
        }
    }
}

/// What stands between the quotes of a string or character token, with its escapes replaced.
pub fn bytes(text: &str) -> Result<Vec<u8>, String> {
    if text.starts_with('L') {
        return Err("OpenCL C has no wide characters; remove the `L`".into());
    }
    let mut rest = text.get(1..text.len() - 1).unwrap_or_default();
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        rest = unescape(escape, &mut bytes)?;
    }
    bytes.extend(rest.as_bytes());
    Ok(bytes)
}

/// Reads what follows a backslash, and gives the text after it.
fn unescape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Result<&'a str, String> {
    let mut chars = text.chars();
    let first = chars.next().unwrap_or('\\');
    let rest = chars.as_str();
    let digits = |text: &'a str, radix: u32, most: usize| {
        let count = text.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        Some((u32::from_str_radix(&text[..count], radix).ok()?, &text[count..]))
    };
    let invalid = || format!("the escape that starts with `\\{first}` is not a valid character");
    let (character, rest) = match first {
        '0'..='7' | 'x' => {
            let read = if first == 'x' { digits(rest, 16, usize::MAX) } else { digits(text, 8, 3) };
            let (value, rest) = read.ok_or_else(invalid)?;
            bytes.push(u8::try_from(value).map_err(|_| invalid())?);
            return Ok(rest);
        }
        'u' | 'U' => {
            let count = if first == 'u' { 4 } else { 8 };
            let (value, rest) = digits(rest, 16, count).ok_or_else(invalid)?;
            (char::from_u32(value).ok_or_else(invalid)?, rest)
        }
        'a' => ('\x07', rest),
        'b' => ('\x08', rest),
        'e' => ('\x1b', rest),
        'f' => ('\x0c', rest),
        'n' => ('\n', rest),
        'r' => ('\r', rest),
        't' => ('\t', rest),
        'v' => ('\x0b', rest),
        other => (other, rest),
    };
    bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes());
    Ok(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hexadecimal_floats_round_to_nearest_even() {
        let cases = [
            ("1.8p1", 3.0, 3.0),
            (".8p0", 0.5, 0.5),
            ("0p0", 0.0, 0.0),
            ("1.000001p0", 1.0, 1.0 + 2f64.powi(-24)),
            ("1.000003p0", 1.0 + 2.0 * f32::EPSILON, 1.0 + 3.0 * 2f64.powi(-24)),
            ("1.00000100000000000001p0", 1.0 + f32::EPSILON, 1.0 + 2f64.powi(-24)),
            ("1p-149", f32::from_bits(1), 2f64.powi(-149)),
            ("1p-150", 0.0, 2f64.powi(-150)),
            ("1p-1074", 0.0, f64::from_bits(1)),
            ("1.fffffep127", f32::MAX, f32::MAX.into()),
            ("1.fffffffffffffp1023", f32::INFINITY, f64::MAX),
            ("1p99999", f32::INFINITY, f64::INFINITY),
            ("1p-99999", 0.0, 0.0),
        ];
        for (text, single, double) in cases {
            assert_eq!(hexadecimal_float(text), Some((single, double)), "{text}");
        }
    }

    #[test]
    fn escapes_become_bytes() {
        assert_eq!(bytes(r#""a\n\x41\1011\\\"\u00e9""#).unwrap(), "a\nAA1\\\"é".as_bytes());
        assert_eq!(character(r"'\xff'"), Ok(Number::Character(-1)));
        assert!(bytes(r#""\x100""#).is_err());
    }
}
