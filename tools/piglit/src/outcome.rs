//! What became of a case.

use serde::{Deserialize, Serialize};

/// `None` is a pass.
pub type Outcome = Option<Failure>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub how: How,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum How {
    /// A value differs from the expected one, or a program that has an error was built.
    Wrong,
    /// Ferry returned an error.
    Refused,
    /// The process died or hung, or the device was lost.
    Crashed,
}

impl How {
    pub const ALL: [Self; 3] = [Self::Wrong, Self::Refused, Self::Crashed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Refused => "refused",
            Self::Crashed => "crashed",
        }
    }

    pub fn because(self, detail: impl ToString) -> Failure {
        Failure { how: self, detail: detail.to_string() }
    }
}

impl From<ferry::Error> for Failure {
    fn from(error: ferry::Error) -> Self {
        let is_lost = error.kind() == ferry::ErrorKind::DeviceLost;
        if is_lost { How::Crashed } else { How::Refused }.because(error)
    }
}
