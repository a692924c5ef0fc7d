//! Finds the tests in an unpacked piglit package.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::test_file::{Case, TestFile};

const FOLDERS: [&str; 2] = ["generated_tests/cl", "tests/cl/program"];

/// A file that is in scope.
pub struct Entry {
    pub path: PathBuf,
    /// Its file name, which is unique in the suite.
    pub name: String,
    pub cases: Vec<Case>,
}

/// Every file in scope, in a fixed order.
pub fn find(root: &Path) -> Result<Vec<Entry>> {
    let mut paths = Vec::new();
    for folder in FOLDERS.map(|folder| root.join(folder)) {
        collect(&folder, &mut paths).map_err(|why| {
            format!("cannot read {}: {why}; .ci/fetch-piglit gets the tests", folder.display())
        })?;
    }
    paths.sort();
    let mut entries = Vec::new();
    for path in paths {
        let file = TestFile::read(&path).map_err(|why| format!("{}: {why}", path.display()))?;
        if let Some(file) = file {
            entries.push(Entry { path, name: file.name, cases: file.cases });
        }
    }
    Ok(entries)
}

fn collect(folder: &Path, paths: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, paths)?;
        } else if path.extension().is_some_and(|end| end == "cl" || end == "program_test") {
            paths.push(path);
        }
    }
    Ok(())
}

/// At most `count` entries, evenly spread.
pub fn sample(entries: Vec<&Entry>, count: usize) -> Vec<&Entry> {
    let count = count.min(entries.len());
    (0..count).map(|index| entries[index * entries.len() / count]).collect()
}
