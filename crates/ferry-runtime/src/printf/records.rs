//! Turns the records that kernels leave for `printf` into text.

use std::io::{self, Write};

use ferry_ir::{Literal, PrintConversion, PrintCount, PrintFormat, PrintPiece, PrintSubject};

use super::conversion::Style;

/// Writes the records in `words`, which is what follows the buffer's header, as far as they were
/// reserved. Only a kernel that wrote out of bounds leaves words that are not records.
pub fn write(formats: &[PrintFormat], words: &[u32], out: &mut impl Write) -> io::Result<()> {
    let mut rest = words;
    let mut text = Vec::new();
    let is_kept = |rest: &[u32]| words.len() - rest.len() < PrintFormat::CAPACITY_WORDS as usize;
    while !rest.is_empty() && is_kept(rest) {
        text.clear();
        record(formats, &mut rest, &mut text).ok_or_else(|| {
            io::Error::other("the kernel overwrote its printf buffer, perhaps by a bad index")
        })?;
        out.write_all(&text)?;
    }
    out.flush()
}

fn record(formats: &[PrintFormat], words: &mut &[u32], text: &mut Vec<u8>) -> Option<()> {
    for piece in &formats.get(*words.split_off_first()? as usize)?.pieces {
        match piece {
            PrintPiece::Text(plain) => text.extend(plain),
            PrintPiece::Conversion(conversion) => convert(conversion, words, text)?,
        }
    }
    Some(())
}

fn convert(conversion: &PrintConversion, words: &mut &[u32], text: &mut Vec<u8>) -> Option<()> {
    let mut count = |count| match count {
        PrintCount::Fixed(count) => Some(count as i32),
        PrintCount::Argument => {
            let most = PrintCount::MAX as i32;
            Some((*words.split_off_first()? as i32).clamp(-most, most))
        }
    };
    let width = count(conversion.width)?;
    // A negative precision counts as none.
    let precision = conversion.precision.map_or(Some(-1), count)?.try_into().ok();
    let style = Style { flags: &conversion.flags, width, precision, letter: conversion.letter };
    match conversion.subject {
        PrintSubject::Text(ref literal) => style.text(literal, text),
        PrintSubject::Numbers(scalar, lanes) => {
            for lane in 0..lanes {
                let parts = words.split_off(..scalar.bytes().div_ceil(4) as usize)?;
                let bits = parts.iter().rfold(0, |high, &low| high << 32 | u64::from(low));
                text.extend((lane > 0).then_some(b','));
                style.number(Literal::from_bits(scalar, bits), text);
            }
        }
    }
    Some(())
}
