//! Refuses text that could be read in two ways.

use super::element::Kind;
use super::table::{Line, Separator};
use super::{DataError, Numbers, Result, number, quoted};

const ROW_LABELS: &str =
    "the first column has no name, so it may hold row labels; name it or remove it";

/// Refuses a line above the numbers that may be more than a title or a header.
pub(super) fn check_heading(heading: Line, separator: Separator, width: usize) -> Result<()> {
    if heading.width(separator) != width {
        return Ok(());
    }
    if heading.cells(separator).any(number::is_number) {
        return Err(mixed_heading(heading));
    }
    if heading.cells(separator).next() == Some("") {
        return Err(heading.fault(ROW_LABELS));
    }
    Ok(())
}

/// Titles stand above a header, so a line with a number below one may be a faulty first row.
pub(super) fn check_last_heading(
    headings: &[Line],
    separator: Separator,
    width: usize,
) -> Result<()> {
    match headings {
        [.., header, last]
            if header.width(separator) == width
                && !header.text.starts_with("sep=")
                && last.width(separator) != width
                && last.cells(separator).any(number::is_number) =>
        {
            Err(mixed_heading(*last))
        }
        _ => Ok(()),
    }
}

/// Refuses the numbers with which R and pandas label a table's rows and columns.
pub(super) fn check_labels<'a>(
    header: Option<&Line>,
    mut rows: impl Iterator<Item = Line<'a>> + Clone,
    separator: Separator,
) -> Result<()> {
    let Some(first) = rows.next() else { return Ok(()) };
    if let Some(header) = header {
        let lacks_a_name = header.width(separator) + 1 == first.width(separator);
        let has_label = first.text.starts_with('"') && !first.text.trim_end().ends_with('"');
        return if lacks_a_name && has_label { Err(header.fault(ROW_LABELS)) } else { Ok(()) };
    }
    let counts_columns_from = |start: usize| {
        let mut cells = first.cells(separator).skip(start).enumerate();
        first.width(separator) > 1 && cells.all(|(column, cell)| cell == column.to_string())
    };
    if first.cells(separator).next() == Some("") && counts_columns_from(1) {
        return Err(first.fault(ROW_LABELS));
    }
    let has_fractions = |row: Line| row.cells(separator).all(|cell| cell.contains('.'));
    if counts_columns_from(0) && rows.clone().nth(1).is_some() && rows.all(has_fractions) {
        let advice = "begin it with `# `, or if it is data, write `0.0`";
        return Err(first.fault(format!("{} may number the columns; {advice}", quoted(first.text))));
    }
    Ok(())
}

fn mixed_heading(line: Line) -> DataError {
    let text = quoted(line.text);
    line.fault(format!("{text} mixes words and numbers; if it is a heading, begin it with `# `"))
}

/// Where semicolons separate, `3.000` among small whole numbers may well be three thousand.
pub(super) fn check_points_are_decimal<'a>(
    rows: impl Iterator<Item = Line<'a>>,
    separator: Separator,
) -> Result<()> {
    let (mut first_with_point, mut has_whole_number) = (None, false);
    for (row, cell) in rows.flat_map(|row| row.cells(separator).map(move |cell| (row, cell))) {
        let digits = cell.trim_start_matches(['-', '+', number::MINUS_SIGN]);
        let is_lead = |lead: &str| lead.len() <= 3 && is_digits(lead);
        match digits.split_once('.') {
            None if digits.is_empty() => {}
            None if is_lead(digits) => has_whole_number = true,
            Some((lead, group))
                if is_lead(lead) && lead != "0" && group.len() == 3 && is_digits(group) =>
            {
                first_with_point.get_or_insert((row, cell));
            }
            _ => return Ok(()),
        }
    }
    let advice = ", or, if that point is a decimal one, add a 0 to the end";
    let suspect = first_with_point.filter(|_| has_whole_number);
    suspect.map_or(Ok(()), |(row, cell)| Err(decimal_comma(row, cell, advice)))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Refuses a file in which every comma could as well be part of a number, as in `1,5`.
pub(super) fn check_commas_separate<'a>(
    mut rows: impl Iterator<Item = Line<'a>> + Clone,
    numbers: Numbers,
) -> Result<()> {
    let could_be_one_number = |row: Line| {
        let text = row.text.trim().trim_start_matches(['-', '+', number::MINUS_SIGN]);
        let Some((lead, rest)) = text.split_once(',') else { return true };
        let decimal = numbers.scalar.kind == Kind::Float
            && rest.starts_with(|c: char| c.is_ascii_digit())
            && number::is_number(&format!("0.{rest}"));
        // Without a leading zero, as in `1,000`, three digits are an everyday cell.
        let mut groups = rest.split('.').next().unwrap_or_default().split(',');
        let thousands = lead.len() <= 3
            && groups.clone().all(|group| group.len() == 3 && is_digits(group))
            && groups.any(|group| group.starts_with('0'));
        is_digits(lead) && (decimal || thousands)
    };
    if !rows.clone().all(could_be_one_number) {
        return Ok(());
    }
    let advice = ", or, if these are separate numbers, put a space after each comma";
    rows.find(|row| row.text.contains(','))
        .map_or(Ok(()), |row| Err(decimal_comma(row, row.text, advice)))
}

pub(super) fn decimal_comma(row: Line, text: &str, more_advice: &str) -> DataError {
    let fault = "may have a decimal comma or a thousands separator; write numbers as 1234.5";
    row.fault(format!("{} {fault}{more_advice}", quoted(text.trim())))
}
