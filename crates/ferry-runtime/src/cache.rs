//! The disk cache of compiled kernels.
//!
//! An entry is named by the hash of its key, and holds the hash of its contents and then those.
//! It appears whole, by a rename, so processes can share the folder without locks. The cache only
//! saves time: where it cannot be read or written, kernels are compiled each time.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const EXTENSION: &str = "ferry-kernel";
/// Past this size, the entries that were written longest ago are removed.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) struct DiskCache(Option<PathBuf>);

impl DiskCache {
    pub fn from_environment() -> Self {
        let chosen = std::env::var_os("FERRY_CACHE_DIR").filter(|dir| !dir.is_empty());
        // A service that is started with no home should not write to its account's.
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let has_home = cfg!(windows) || is_set("HOME") || is_set("XDG_CACHE_HOME");
        let usual =
            || Some(directories::BaseDirs::new().filter(|_| has_home)?.cache_dir().join("ferry"));
        Self(chosen.map(PathBuf::from).or_else(usual))
    }
}

impl ferry_hal::Cache for DiskCache {
    fn load(&self, key: &[&[u8]]) -> Option<Vec<u8>> {
        let entry = fs::read(entry_path(self.0.as_ref()?, key)).ok()?;
        let (hash, contents) = entry.split_at_checked(blake3::OUT_LEN)?;
        (blake3::hash(contents) == *hash).then(|| contents.to_vec())
    }

    fn store(&self, key: &[&[u8]], bytes: &[u8]) {
        if let Some(dir) = &self.0 {
            _ = write_entry(dir, key, bytes).and_then(|()| evict(dir, MAX_BYTES));
        }
    }
}

fn entry_path(dir: &Path, key: &[&[u8]]) -> PathBuf {
    let mut hasher = blake3::Hasher::new();
    for part in key {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    dir.join(format!("{}.{EXTENSION}", hasher.finalize()))
}

fn write_entry(dir: &Path, key: &[&[u8]], bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(blake3::hash(bytes).as_bytes())?;
    file.write_all(bytes)?;
    file.persist(entry_path(dir, key))?;
    Ok(())
}

fn evict(dir: &Path, max_bytes: u64) -> io::Result<()> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        let path = entry.ok()?.path();
        let metadata =
            path.metadata().ok().filter(|_| path.extension() == Some(EXTENSION.as_ref()))?;
        Some((metadata.modified().ok()?, metadata.len(), path))
    };
    let mut entries: Vec<_> = fs::read_dir(dir)?.filter_map(describe).collect();
    entries.sort();
    let mut total = 0;
    for (_, bytes, path) in entries.iter().rev() {
        total += bytes;
        if total > max_bytes {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use ferry_hal::Cache;

    use super::*;

    #[test]
    fn an_entry_belongs_to_exactly_its_key_parts() {
        let dir = tempfile::tempdir().unwrap();
        let cache = DiskCache(Some(dir.path().join("new")));
        cache.store(&[b"ab", b"c"], b"code");
        assert_eq!(cache.load(&[b"ab", b"c"]).unwrap(), b"code");
        assert_eq!(cache.load(&[b"a", b"bc"]), None);
    }

    #[test]
    fn an_entry_that_is_cut_short_is_a_miss_and_is_replaced() {
        let dir = tempfile::tempdir().unwrap();
        let cache = DiskCache(Some(dir.path().to_owned()));
        for length in [0, 10, 34] {
            cache.store(&[b"key"], b"code");
            assert_eq!(cache.load(&[b"key"]).unwrap(), b"code");
            let file = fs::File::options().write(true).open(entry_path(dir.path(), &[b"key"]));
            file.unwrap().set_len(length).unwrap();
            assert_eq!(cache.load(&[b"key"]), None);
        }
    }

    #[test]
    fn a_folder_that_cannot_be_made_means_no_cache() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = DiskCache(Some(file.path().join("below a file")));
        cache.store(&[b"key"], b"code");
        assert_eq!(cache.load(&[b"key"]), None);
    }

    #[test]
    fn eviction_removes_the_oldest_entries_and_nothing_else() {
        let dir = tempfile::tempdir().unwrap();
        let cache = DiskCache(Some(dir.path().to_owned()));
        fs::write(dir.path().join("notes.txt"), [0; 500]).unwrap();
        cache.store(&[b"old"], &[1; 100]);
        cache.store(&[b"new"], &[2; 100]);
        let old = fs::File::options().write(true).open(entry_path(dir.path(), &[b"old"])).unwrap();
        old.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
        evict(dir.path(), 200).unwrap();
        assert_eq!((cache.load(&[b"old"]), cache.load(&[b"new"])), (None, Some(vec![2; 100])));
        assert!(dir.path().join("notes.txt").exists());
    }
}
