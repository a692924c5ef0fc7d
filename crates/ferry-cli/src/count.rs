//! A count on the command line: a size, a radix or the end of a range.

/// `1000`, `1_000`, `0x3e8`, `10^3` or `1e3`.
pub fn parse<T: TryFrom<u128>>(text: &str) -> Result<T, String> {
    let plain = text.trim().replace('_', "");
    let power = |base: u128, exponent: &str| base.checked_pow(exponent.parse().ok()?);
    let value = || match (plain.strip_prefix("0x"), plain.split_once('^'), plain.split_once('e')) {
        (Some(digits), ..) => u128::from_str_radix(digits, 16).ok(),
        (_, Some((base, exponent)), _) => power(base.parse().ok()?, exponent),
        (.., Some((factor, exponent))) => power(10, exponent)?.checked_mul(factor.parse().ok()?),
        _ => plain.parse().ok(),
    };
    let value = value().ok_or_else(|| {
        format!("`{text}` is not a whole number from 0 to 2^64, such as 1000, 0x3e8, 10^3 or 1e3")
    })?;
    value.try_into().map_err(|_| format!("`{text}` is too large"))
}
