//! Standard output, and files that are replaced whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use ferry_runtime::support::{self, Destination};

use crate::failure::{Failure, Result};
use crate::interrupt;

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Replaces a file, or with none prints.
pub fn deliver(
    file: Option<&OutputFile>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let Some(file) = file else { return print(write) };
    interrupt::deferred(|| {
        let draft = file.draft(write)?;
        interrupt::check()?;
        draft.commit()
    })
}

/// Writes rows of text with their columns lined up.
pub fn write_table<const N: usize>(rows: &[[String; N]], out: &mut dyn Write) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    for row in rows {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            line += &format!("{cell:0$}  ", width(column).unwrap_or(0));
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// A file that is known to be replaceable.
pub struct OutputFile {
    as_given: PathBuf,
    destination: Destination,
}

/// The new contents of an [`OutputFile`], removed if dropped.
pub struct Draft<'a> {
    as_given: &'a Path,
    contents: support::Draft<'a>,
}

impl OutputFile {
    /// Fails now, before any work is done, if the file could not be written afterwards.
    pub fn new(path: &Path) -> Result<Self> {
        let destination = Destination::new(path).map_err(|error| cannot_write(path, error))?;
        interrupt::deferred(|| destination.check().map_err(|error| cannot_write(path, error)))?;
        Ok(Self { as_given: path.to_owned(), destination })
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.destination == other.destination
    }

    pub fn draft(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Draft<'_>> {
        let Self { as_given, destination } = self;
        let contents = destination.draft(write).map_err(|error| cannot_write(as_given, error))?;
        Ok(Draft { as_given, contents })
    }
}

impl Draft<'_> {
    pub fn commit(self) -> Result<()> {
        self.contents.commit().map_err(|error| cannot_write(self.as_given, error))
    }
}

fn cannot_write(path: &Path, cause: io::Error) -> Failure {
    Failure::Failed(format!("cannot write {}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_names_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = OutputFile::new(&folder.path().join("out.txt")).unwrap();
        let full_disk = file.draft(|_| Err(io::ErrorKind::StorageFull.into()));
        assert!(full_disk.err().unwrap().to_string().contains("out.txt"));
    }
}
