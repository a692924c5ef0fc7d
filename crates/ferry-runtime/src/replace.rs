//! Files that are replaced whole or not at all: checkpoints, and the command's results.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The place of a file, which need not exist yet. Links are followed, so that a link's target is
/// replaced and the link is kept, and a change of the working folder does not move it.
#[derive(PartialEq)]
pub struct Destination(PathBuf);

/// The new contents for a [`Destination`], which are removed if this is dropped.
pub struct Draft<'a> {
    destination: &'a Destination,
    temporary: NamedTempFile,
}

impl Destination {
    pub fn new(path: &Path) -> io::Result<Self> {
        match fs::canonicalize(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let path = std::path::absolute(path)?;
                let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
                match fs::read_link(&path) {
                    Ok(target) => Self::new(&folder.join(target)),
                    Err(_) => Ok(Self(fs::canonicalize(folder)?.join(name))),
                }
            }
            resolved => resolved.map(Self),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Fails if a draft could not be started now.
    pub fn check(&self) -> io::Result<()> {
        self.temporary().map(drop)
    }

    pub fn draft(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Draft<'_>> {
        let temporary = self.temporary()?;
        let mut out = BufWriter::new(temporary.as_file());
        write(&mut out)?;
        let file = out.into_inner()?;
        if let Ok(old) = fs::metadata(&self.0) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        Ok(Draft { destination: self, temporary })
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        // A rename would replace either.
        match fs::metadata(&self.0) {
            Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            _ => {}
        }
        // In the same folder, since a rename is atomic only within one file system. Unlike
        // tempfile's own opener, this one gives the permissions of any other new file.
        tempfile::Builder::new()
            .prefix(".ferry-")
            .make_in(self.0.parent().unwrap_or(Path::new(".")), |path| File::create_new(path))
    }
}

impl Draft<'_> {
    pub fn commit(self) -> io::Result<()> {
        self.temporary.persist(&self.destination.0).map(drop).map_err(|failure| failure.error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(path: &Path, text: &str) -> io::Result<()> {
        Destination::new(path)?.draft(|out| out.write_all(text.as_bytes()))?.commit()
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        fs::write(&path, "old").unwrap();
        let destination = Destination::new(&path).unwrap();
        let full_disk = destination.draft(|out| {
            out.write_all(&[0; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(full_disk.err().unwrap().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

        replace(&path, "new").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }

    #[test]
    fn a_folder_and_a_read_only_file_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let refusal = |path: &Path| replace(path, "new").unwrap_err().to_string();
        assert_eq!(refusal(folder.path()), "it is not a plain file");

        let path = folder.path().join("out.txt");
        fs::write(&path, "old").unwrap();
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert_eq!(refusal(&path), "it is read-only");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [link, target] = ["link.txt", "target.txt"].map(|name| folder.path().join(name));
        symlink("target.txt", &link).unwrap();
        replace(&link, "first").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        replace(&link, "second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"second");
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
