//! Numbers as text: `.csv`, `.tsv` and `.txt`.

use std::io::{self, Write};

use super::ambiguity::{
    check_commas_separate, check_heading, check_labels, check_last_heading,
    check_points_are_decimal, decimal_comma,
};
use super::table::{Line, Separator, lines};
use super::{Contents, DataError, Numbers, Result, Scalar, number, quoted};

/// What is known of a table before it is read.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    /// Lines of different lengths are a fault, even where spaces separate the numbers.
    pub is_rectangle: bool,
    /// `1,5` is two numbers.
    pub commas_separate: bool,
}

pub(super) struct Table {
    /// Row after row, with no padding.
    pub packed: Vec<u8>,
    pub width: usize,
    pub has_commas: bool,
    pub last_heading_line: Option<usize>,
}

pub(super) fn decode(file: &[u8], numbers: Numbers) -> Result<Contents> {
    let (text, _, _) = encoding_rs::UTF_8.decode(file);
    let expected = Expected { is_rectangle: false, commas_separate: numbers.lanes > 1 };
    let Table { packed, width, last_heading_line, .. } = decode_table(&text, numbers, expected)?;
    Ok(Contents { bytes: numbers.lay_out(packed, Some(width))?, last_heading_line })
}

pub(super) fn decode_table(text: &str, numbers: Numbers, expected: Expected) -> Result<Table> {
    if let Some(line) = lines(text).find(|line| line.text.contains('\0')) {
        return Err(line.fault("it has a zero byte, so the file is no text; save it as UTF-8"));
    }
    let headings = headings(text);
    let rows = lines(text).skip(headings.len());
    let separator = Separator::of(rows.clone());
    let Some(width) = rows.clone().map(|row| row.width(separator)).max() else {
        return match headings.last() {
            Some(&last) => {
                Err(last
                    .fault(format!("{} is no row of numbers, and none follows", quoted(last.text))))
            }
            None => Ok(Table {
                packed: Vec::new(),
                width: 0,
                has_commas: false,
                last_heading_line: None,
            }),
        };
    };
    for &heading in &headings {
        check_heading(heading, separator, width)?;
    }
    check_last_heading(&headings, separator, width)?;
    check_labels(headings.last(), rows.clone(), separator)?;
    // A separator that ends each row adds no column, unless the header has a name for it.
    let width = match (headings.last(), rows.clone().next()) {
        (Some(header), Some(row)) if header.width(separator) == row.cells(separator).count() => {
            width.max(header.width(separator))
        }
        _ => width,
    };
    let columns_are_named = headings.last().is_some_and(|header| header.width(separator) == width);
    let has_commas = separator == Separator::Char(',');
    if has_commas && !columns_are_named && !expected.commas_separate {
        check_commas_separate(rows.clone(), numbers)?;
    }
    if separator == Separator::Char(';') {
        check_points_are_decimal(rows.clone(), separator)?;
    }

    let mut packed = Vec::new();
    for row in rows {
        let count = decode_row(row, separator, width.max(1), numbers, &mut packed)?;
        if count < width && expected.is_rectangle {
            return Err(row.fault(format!("it has {count} numbers, and another line {width}")));
        }
    }
    let last_heading_line = headings.last().map(|heading| heading.number);
    Ok(Table { packed, width, has_commas, last_heading_line })
}

pub(super) fn encode(
    bytes: &[u8],
    numbers: Numbers,
    separator: char,
    out: &mut dyn Write,
) -> io::Result<()> {
    numbers.unpadded(bytes).try_for_each(|row| encode_row(row, numbers.scalar, separator, out))
}

pub(super) fn encode_row(
    row: &[u8],
    scalar: Scalar,
    separator: char,
    out: &mut dyn Write,
) -> io::Result<()> {
    for (column, bytes) in row.chunks_exact(scalar.size).enumerate() {
        if column > 0 {
            write!(out, "{separator}")?;
        }
        number::print(bytes, scalar, out)?;
    }
    writeln!(out)
}

/// The lines above the numbers. A row of `""` is one of them only if a header follows it.
fn headings(text: &str) -> Vec<Line<'_>> {
    let is_blank = |line: &Line| line.text.trim() == "\"\"";
    let above = lines(text).take_while(|line| is_blank(line) || !line.looks_like_data());
    let mut headings: Vec<Line> = above.collect();
    while headings.pop_if(|line| is_blank(line)).is_some() {}
    headings
}

/// Gives the number of cells.
fn decode_row(
    row: Line,
    separator: Separator,
    width: usize,
    numbers: Numbers,
    packed: &mut Vec<u8>,
) -> Result<usize> {
    let mut count = 0;
    for cell in row.cells(separator).take(width) {
        count += 1;
        if cell.is_empty() {
            return Err(row.fault(format!("cell {count} is empty; write a number there")));
        }
        number::parse(cell, numbers.scalar, packed).map_err(|DataError(fault)| {
            let commas_among_blanks = separator == Separator::Char(',')
                && cell.split_whitespace().all(number::is_number)
                && row.text.contains(',')
                && cell.contains(char::is_whitespace);
            let is_grouped = !number::is_number(cell)
                && number::is_number(&cell.replace([',', '.', '\'', '\u{a0}', '\u{202f}'], ""));
            if commas_among_blanks || is_grouped {
                decimal_comma(row, if commas_among_blanks { row.text } else { cell }, "")
            } else {
                row.fault(fault)
            }
        })?;
    }
    if count < width && separator != Separator::Spaces {
        return Err(row.fault(format!(
            "only {count} of the table's {width} cells are here; a cell is empty, or another line \
             has a decimal comma"
        )));
    }
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: impl AsRef<[u8]>, name: &str) -> Result<String> {
        let numbers = Numbers::named(name).unwrap();
        let mut text = Vec::new();
        encode(&decode(file.as_ref(), numbers)?.bytes, numbers, '|', &mut text).unwrap();
        Ok(String::from_utf8(text).unwrap().trim_end().replace('\n', " "))
    }

    #[test]
    fn files_as_people_save_them_give_the_same_numbers() {
        for file in [
            "1.5,-2\n3,4000\n",
            "1.5;-2\r\n3;4e3",
            "1.5\t-2\r3\t4000\r",
            "  1.5   -2 \n\n 3\n4000\n\n\x1a",
            "\u{feff}1.5, -2\n3,\t4000",
            "x,y\n1.5,-2\n,\n3,4000",
            "sep=;\nRun 7, from 2024;\n;\n\"x; m\";y\n1.5;-2;\n3;4000;\n",
            "# x y\n1.5 \u{2212}2\n# more\n3 +4000",
            "Trial\n\"\"\nvalue\n1.5\n-2\n3\n4000",
            "Trial 3\n\"1.5\"\n\"-2\"\n3\t\n4000",
        ] {
            assert_eq!(read(file, "float").unwrap(), "1.5 -2.0 3.0 4000.0", "{file:?}");
        }
        assert_eq!(read(b"Gr\xf6\xdfe\n7\n", "int").unwrap(), "7");
        assert_eq!(read(b"\xff\xfe7\0\r\0\n\08\0", "int").unwrap(), "7 8");
        assert_eq!(read("nan\n-inf", "double").unwrap(), "nan -inf");
        assert_eq!(read("\n", "int").unwrap(), "");
    }

    #[test]
    fn a_comma_separates_where_nothing_else_makes_sense() {
        assert_eq!(read("1,5\n2,250", "int").unwrap(), "1 5 2 250");
        assert_eq!(read("1,5\n2,5", "float2").unwrap(), "1.0|5.0 2.0|5.0");
        assert_eq!(read("x,y\n1,5", "float").unwrap(), "1.0 5.0");
        assert_eq!(read("1, 5", "float").unwrap(), "1.0 5.0");
        assert_eq!(read("1,2,3\n4,5,6", "short3").unwrap(), "1|2|3 4|5|6");
    }

    #[test]
    fn a_first_row_that_counts_is_data_unless_it_alone_is_whole() {
        assert_eq!(read("0 1\n2 3\n4.5 5.5", "float").unwrap(), "0.0 1.0 2.0 3.0 4.5 5.5");
        assert_eq!(read("0\n0.5\n1.5", "float").unwrap(), "0.0 0.5 1.5");
    }

    #[test]
    fn a_point_is_decimal_where_the_other_cells_show_it() {
        assert_eq!(read("1.500;2.250", "float").unwrap(), "1.5 2.25");
        assert_eq!(read("1;2.125\n0.125;3", "float").unwrap(), "1.0 2.125 0.125 3.0");
        assert_eq!(read("1000;2.125", "float").unwrap(), "1000.0 2.125");
        assert_eq!(read("1;2.1250", "float").unwrap(), "1.0 2.125");
    }

    #[test]
    fn an_ambiguous_file_gives_the_line_and_the_cause() {
        for (file, line, cause) in [
            ("1;2\n3,5;4", 2, "decimal comma"),
            ("x\n1\n\n2,5\n-3,25e2", 4, "decimal comma"),
            ("1,5 2,5", 1, "decimal comma"),
            ("1,5\t2", 1, "decimal comma"),
            ("\"1,5\",2", 1, "decimal comma"),
            ("1.234,5;2", 1, "decimal comma"),
            ("12\n1,000.5", 2, "thousands"),
            ("1;2\n-3.000;4", 2, "thousands"),
            ("1.234.567;2", 1, "thousands"),
            ("1\n3\u{a0}000", 2, "thousands"),
            ("1'000\n2", 1, "thousands"),
            ("height\nabout 6.5\n7", 2, "mixes words and numbers"),
            ("1\n2\x07", 2, "`2\\u{7}` is not a number"),
            ("PK\x03\x04\0\n1", 1, "no text"),
            ("\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" 3 4", 1, "row labels"),
            (",0,1\n0,1.5,2\n1,3,4", 1, "row labels"),
            ("0,1\n1.5,2.0\n3.0,4.0", 1, "may number the columns"),
            ("1,2,3\r\n4,,6", 2, "cell 2 is empty"),
            ("1,2,\r4,5,6", 1, "cell 3 is empty"),
            ("1\t2\n\t4", 2, "cell 1 is empty"),
            ("1\n\"\"\n3", 2, "cell 1 is empty"),
            ("x\n\"\"\n3", 2, "cell 1 is empty"),
            ("x,y,z\n1,2,\n4,5,", 2, "cell 3 is empty"),
            ("1,2,3\n4,5", 2, "only 2 of"),
            ("N/A\n2", 1, "not a number"),
            ("#DIV/0!\n2", 1, "not a number"),
            ("1\n#N/A", 2, "not a number"),
            ("$1\n2", 1, "not a number"),
            ("1\n2\nTotal 3", 3, "`Total` is not a number"),
            ("l.5;2\n3;4", 1, "mixes words and numbers"),
            (",x\n0,1.5", 1, "row labels"),
            ("a,1\nb,2", 2, "no row of numbers"),
        ] {
            let error = read(file, "float").unwrap_err().0;
            assert!(error.starts_with(&format!("line {line}:")), "{file:?}: {error}");
            assert!(error.contains(cause), "{file:?}: {error}");
        }
    }

    #[test]
    fn reports_the_lines_that_it_passed_over() {
        let contents = decode(b"Title\n\nx\n1", Numbers::named("char").unwrap()).unwrap();
        assert_eq!(contents, Contents { bytes: vec![1], last_heading_line: Some(3) });
    }
}
