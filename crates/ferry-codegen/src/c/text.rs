//! Joins pieces of code. `format!` does the same at several times the cost, which shows where it
//! runs for every value.

/// Most expressions grow no longer than this before they are printed, and so are allocated once.
pub(super) const ROOM: usize = 112;

/// Text, or a number to spell in decimal.
pub(super) trait Piece {
    fn append_to(&self, text: &mut String);
}

impl Piece for str {
    #[inline]
    fn append_to(&self, text: &mut String) {
        text.push_str(self);
    }
}

impl Piece for u64 {
    fn append_to(&self, text: &mut String) {
        if *self >= 10 {
            (self / 10).append_to(text);
        }
        text.push(char::from(b'0' + (self % 10) as u8));
    }
}

impl Piece for usize {
    fn append_to(&self, text: &mut String) {
        (*self as u64).append_to(text);
    }
}

/// Adds each [`Piece`] to a string.
macro_rules! append {
    ($text:expr, $($piece:expr),+) => {{
        use $crate::c::text::Piece;
        let text: &mut String = &mut $text;
        $($piece.append_to(text);)+
    }};
}

/// A new string of these [`Piece`]s.
macro_rules! joined {
    ($($piece:expr),+) => {{
        let mut text = String::with_capacity($crate::c::text::ROOM);
        $crate::c::text::append!(text, $($piece),+);
        text
    }};
}

pub(super) use {append, joined};
