//! C's `printf` conversions of one value, the same in every locale.

use ferry_ir::Literal;

/// A conversion specification whose `*`s are resolved.
pub struct Style<'a> {
    pub flags: &'a [u8],
    /// Negative to justify to the left.
    pub width: i32,
    pub precision: Option<usize>,
    pub letter: u8,
}

impl Style<'_> {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    pub fn text(&self, text: &[u8], out: &mut Vec<u8>) {
        let length = self.precision.map_or(text.len(), |most| most.min(text.len()));
        self.pad("", &text[..length], false, out);
    }

    pub fn number(&self, number: Literal, out: &mut Vec<u8>) {
        let (mut prefix, mut digits, may_lead_with_zeros) = match number.as_float() {
            _ if self.letter == b'c' => return self.pad("", &[number.bits as u8], false, out),
            Some(float) => {
                let base =
                    if float.is_finite() && b"aA".contains(&self.letter) { "0x" } else { "" };
                let prefix = [self.sign(float.is_sign_negative()), base].concat();
                (prefix, self.float_digits(float.abs()), float.is_finite())
            }
            None => {
                let integer = number.as_integer().unwrap_or_default();
                let prefix = match self.letter {
                    b'd' | b'i' => self.sign(integer < 0),
                    b'x' | b'X' if self.has(b'#') && integer != 0 => "0x",
                    b'p' => "0x",
                    _ => "",
                };
                let digits = self.integer_digits(integer.unsigned_abs());
                (prefix.to_owned(), digits, self.precision.is_none())
            }
        };
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            digits.make_ascii_uppercase();
        }
        self.pad(&prefix, digits.as_bytes(), may_lead_with_zeros, out);
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has(b'+') => "+",
            false if self.has(b' ') => " ",
            false => "",
        }
    }

    fn pad(&self, prefix: &str, body: &[u8], may_lead_with_zeros: bool, out: &mut Vec<u8>) {
        let room = (self.width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = if self.has(b'-') || self.width < 0 {
            (0, 0, room)
        } else if self.has(b'0') && may_lead_with_zeros {
            (0, room, 0)
        } else {
            (room, 0, 0)
        };
        out.extend(std::iter::repeat_n(b' ', before));
        out.extend(prefix.bytes().chain(std::iter::repeat_n(b'0', zeros)));
        out.extend(body.iter().copied().chain(std::iter::repeat_n(b' ', after)));
    }

    fn integer_digits(&self, magnitude: u128) -> String {
        let least = self.precision.unwrap_or(1);
        let digits = match self.letter {
            _ if magnitude == 0 && least == 0 => String::new(),
            b'o' => format!("{magnitude:0least$o}"),
            b'x' | b'X' | b'p' => format!("{magnitude:0least$x}"),
            _ => format!("{magnitude:0least$}"),
        };
        let needs_zero = self.letter == b'o' && self.has(b'#') && !digits.starts_with('0');
        if needs_zero { format!("0{digits}") } else { digits }
    }

    fn float_digits(&self, magnitude: f64) -> String {
        if !magnitude.is_finite() {
            return if magnitude.is_nan() { "nan" } else { "inf" }.to_owned();
        }
        let precision = self.precision.unwrap_or(6);
        let letter = self.letter.to_ascii_lowercase();
        let (mut number, exponent) = match letter {
            b'f' => (format!("{magnitude:.precision$}"), None),
            b'e' => scientific(magnitude, precision),
            b'a' => hexadecimal(magnitude, self.precision),
            _ => general(magnitude, precision.max(1)),
        };
        let drops_zeros = match letter {
            b'g' => !self.has(b'#'),
            _ => letter == b'a' && self.precision.is_none(),
        };
        if drops_zeros && number.contains('.') {
            number.truncate(number.trim_end_matches('0').trim_end_matches('.').len());
        }
        if self.has(b'#') && !number.contains('.') {
            number.push('.');
        }
        match exponent {
            Some(exponent) if letter == b'a' => format!("{number}p{exponent:+}"),
            Some(exponent) => format!("{number}e{exponent:+03}"),
            None => number,
        }
    }
}

fn scientific(magnitude: f64, precision: usize) -> (String, Option<i32>) {
    let text = format!("{magnitude:.precision$e}");
    let (number, exponent) = text.split_once('e').unwrap_or((&text, ""));
    (number.to_owned(), exponent.parse().ok())
}

fn general(magnitude: f64, significant: usize) -> (String, Option<i32>) {
    match scientific(magnitude, significant - 1) {
        (_, Some(exponent)) if (-4..significant as i32).contains(&exponent) => {
            let decimals = (significant as i32 - 1 - exponent) as usize;
            (format!("{magnitude:.decimals$}"), None)
        }
        other => other,
    }
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, Option<i32>) {
    const FRACTION_DIGITS: usize = 13;
    let (field, fraction) = (magnitude.to_bits() >> 52, magnitude.to_bits() & ((1 << 52) - 1));
    let exponent = if magnitude == 0.0 { 0 } else { field.max(1) as i32 - 1023 };
    let precision = precision.unwrap_or(FRACTION_DIGITS);
    let kept = precision.min(FRACTION_DIGITS);
    let significand = (u64::from(field != 0) << 52 | fraction) as f64;
    // Exact, since the significand has 53 bits and the divisor is a power of two.
    let rounded = (significand / 16f64.powi((FRACTION_DIGITS - kept) as i32)).round_ties_even();
    let mut number = format!("{:01$x}", rounded as u64, kept + 1);
    if precision > 0 {
        number.insert(1, '.');
    }
    (number + &"0".repeat(precision - kept), Some(exponent))
}

#[cfg(test)]
mod tests {
    use ferry_ir::Scalar;

    use super::*;

    /// Takes a specification without its percent sign or length.
    fn printed(specification: &str, number: Literal) -> String {
        let (rest, letter) = specification.split_at(specification.len() - 1);
        let counts = rest.trim_start_matches(['-', '+', ' ', '#', '0']);
        let (width, precision) = counts.split_once('.').unwrap_or((counts, ""));
        let style = Style {
            flags: &rest.as_bytes()[..rest.len() - counts.len()],
            width: width.parse().unwrap_or(0),
            precision: precision.parse().ok(),
            letter: letter.as_bytes()[0],
        };
        let mut out = Vec::new();
        style.number(number, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn integers_print_as_in_c() {
        for (specification, value, expected) in [
            ("d", i64::MIN, "-9223372036854775808"),
            ("+5d", 42, "  +42"),
            ("-5d", 42, "42   "),
            (" d", 42, " 42"),
            ("06d", -42, "-00042"),
            ("06.3d", -42, "  -042"),
            (".0d", 0, ""),
            ("+u", 7, "7"),
            ("#o", 8, "010"),
            ("#.0o", 0, "0"),
            ("#x", 0, "0"),
            ("#08X", 255, "0X0000FF"),
            ("3c", 65, "  A"),
        ] {
            let number = Literal::from_integer(Scalar::I64, value.into());
            assert_eq!(printed(specification, number), expected, "%{specification}");
        }
    }

    #[test]
    fn floats_print_as_in_c() {
        for (specification, value, expected) in [
            ("f", -0.0, "-0.000000"),
            (".0f", 2.5, "2"),
            ("#.0f", 3.5, "4."),
            ("+08.2f", 1.005, "+0001.00"),
            ("e", 12345.678, "1.234568e+04"),
            (".0E", 1e-100, "1E-100"),
            ("g", 0.0, "0"),
            ("g", 100000.0, "100000"),
            ("g", 999999.5, "1e+06"),
            ("g", 0.0001, "0.0001"),
            ("G", 0.00001234, "1.234E-05"),
            ("#g", 1.5, "1.50000"),
            (".0g", 25.0, "2e+01"),
            ("a", 1.0, "0x1p+0"),
            ("a", 0.0, "0x0p+0"),
            ("A", -0.1, "-0X1.999999999999AP-4"),
            (".1a", 1.97, "0x2.0p+0"),
            ("012.2a", 10.0, "0x0001.40p+3"),
            ("a", 5e-324, "0x0.0000000000001p-1022"),
            ("06f", f64::NEG_INFINITY, "  -inf"),
            ("F", f64::NAN, "NAN"),
        ] {
            let number = Literal::from_float(Scalar::F64, value);
            assert_eq!(printed(specification, number), expected, "%{specification}");
        }
    }
}
