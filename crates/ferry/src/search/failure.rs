//! An error in a form that can be sent to another process.

use ferry_runtime::support::error;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    #[serde(with = "by_name")]
    kind: ErrorKind,
    message: String,
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        Self { kind: error.kind(), message: error.to_string() }
    }
}

impl From<Failure> for Error {
    fn from(Failure { kind, message }: Failure) -> Self {
        error(kind, message)
    }
}

/// Deriving this on [`ErrorKind`] would make serde a part of the public API.
mod by_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::ErrorKind;

    pub fn serialize<S: Serializer>(kind: &ErrorKind, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&format_args!("{kind:?}"))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<ErrorKind, D::Error> {
        let name = String::deserialize(from)?;
        let known = ErrorKind::ALL.iter().find(|kind| format!("{kind:?}") == name);
        known.copied().ok_or_else(|| Error::custom(format!("`{name}` is no kind of error")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_error_arrives_as_it_was_sent() {
        for &kind in ErrorKind::ALL {
            let sent = serde_json::to_string(&Failure::from(&error(kind, "why"))).unwrap();
            let arrived = Error::from(serde_json::from_str::<Failure>(&sent).unwrap());
            assert_eq!((arrived.kind(), &*arrived.to_string()), (kind, "why"));
        }
    }
}
