//! Why a command stopped, and the exit status that says so.

use std::fmt::Display;
use std::io::{self, Write};

pub const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The command line itself is wrong.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Library(#[from] ferry::Error),
    #[error("interrupted")]
    Interrupted,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn report(&self) {
        let message = self.to_string();
        // The compiler's messages come with their own labels.
        let is_labelled = message.starts_with("error") || message.starts_with("warning");
        tell(format_args!("{}{}", if is_labelled { "" } else { "error: " }, message.trim_end()));
    }

    pub fn status(&self) -> u8 {
        match self {
            Self::Library(error) if error.kind() == ferry::ErrorKind::InvalidArgument => 2,
            Self::Failed(_) | Self::Library(_) => 1,
            Self::Usage(_) => 2,
            Self::Interrupted => INTERRUPTED,
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn tell(message: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{message}");
}
