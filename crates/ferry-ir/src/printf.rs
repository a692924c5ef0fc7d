//! What the host must know to print the records that `printf` leaves in a buffer.

use crate::types::Scalar;

/// The parsed format of one `printf` call.
///
/// The buffer at [`Op::PrintBuffer`](crate::Op::PrintBuffer) holds `U32`s, and its header starts
/// as zeros. Word 0 counts the words that calls have reserved, and word 1 is set when a call found
/// no room. Records follow: each is a format's index in the module, then the bits of its
/// [`values`](Self::values) lane by lane, in one word or two, the low one first. A record that
/// starts within the capacity is whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PrintFormat {
    pub pieces: Vec<PrintPiece>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PrintPiece {
    Text(Vec<u8>),
    Conversion(PrintConversion),
}

/// One of C's conversion specifications.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PrintConversion {
    /// Any of `-+ #0`.
    pub flags: Vec<u8>,
    pub width: PrintCount,
    pub precision: Option<PrintCount>,
    /// Such as `d` or `f`.
    pub letter: u8,
    pub subject: PrintSubject,
}

/// A width or a precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PrintCount {
    Fixed(u32),
    /// C's `*`: an `I32` in the record.
    Argument,
}

impl PrintCount {
    /// What C asks of every implementation. An argument beyond it counts as this.
    pub const MAX: u32 = 4095;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PrintSubject {
    /// A scalar has one lane.
    Numbers(Scalar, u8),
    /// A string literal, which takes no room in the record.
    Text(Vec<u8>),
}

impl PrintFormat {
    pub const HEADER_WORDS: u32 = 2;
    pub const CAPACITY_WORDS: u32 = 1 << 20;
    pub const MAX_RECORD_WORDS: u32 = 1024;
    pub const BUFFER_WORDS: u32 =
        Self::HEADER_WORDS + Self::CAPACITY_WORDS + Self::MAX_RECORD_WORDS;

    /// The scalar and lane count of each value in a record.
    pub fn values(&self) -> impl Iterator<Item = (Scalar, u8)> {
        let of_piece = |piece: &PrintPiece| {
            let PrintPiece::Conversion(conversion) = piece else { return [None; 3] };
            let count = |count| (count == Some(PrintCount::Argument)).then_some((Scalar::I32, 1));
            let subject = match conversion.subject {
                PrintSubject::Numbers(scalar, lanes) => Some((scalar, lanes)),
                PrintSubject::Text(_) => None,
            };
            [count(Some(conversion.width)), count(conversion.precision), subject]
        };
        self.pieces.iter().flat_map(of_piece).flatten()
    }

    pub fn record_words(&self) -> u32 {
        let words = |(scalar, lanes): (Scalar, u8)| scalar.bytes().div_ceil(4) * u32::from(lanes);
        self.values().map(words).fold(1, u32::saturating_add)
    }
}
