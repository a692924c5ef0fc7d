//! `--range` and `--digits`.

use ferry::search::Space;

use crate::count;

/// More than any space may have, and few enough to list.
const MOST_LISTED_DIGITS: u128 = 1 << 16;

pub fn range(text: &str) -> Result<Space, String> {
    let (start, end) = text.split_once("..").ok_or("expected START..END, such as 0..1000000")?;
    Space::between(count::parse(start)?, count::parse(end)?).map_err(|why| why.to_string())
}

pub fn digits(text: &str) -> Result<Space, String> {
    // People call twelve digits of radix twelve a space of 12^12.
    if let Some((base, exponent)) = text.split_once('^').filter(|_| !text.contains([',', 'x'])) {
        return Err(format!(
            "write {base}x{exponent} for {exponent} digits of radix {base}, or {text}x1 for one digit"
        ));
    }
    let mut radices = Vec::new();
    for item in text.split(',') {
        let (radix, count) = item.split_once('x').unwrap_or((item, "1"));
        let (radix, count) = (count::parse::<u64>(radix)?, count::parse(count)?);
        if !(1..=MOST_LISTED_DIGITS).contains(&count) {
            return Err(format!("a space cannot have {count} digits of one radix"));
        }
        radices.extend(std::iter::repeat_n(radix, count as usize));
    }
    Space::digits(&radices).map_err(|why| why.to_string())
}
