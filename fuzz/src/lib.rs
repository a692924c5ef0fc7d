//! What the targets share.

use std::io;

use ferry_clc::IncludeResolver;

/// Makes the input itself the one file that can be included, as `self.h`.
pub struct Itself<'a>(pub &'a str);

impl IncludeResolver for Itself<'_> {
    fn read(&self, path: &str) -> io::Result<Option<String>> {
        Ok((path == "self.h").then(|| self.0.to_owned()))
    }
}
