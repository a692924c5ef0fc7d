//! Lists the files of the built-in library, so that adding one needs no other change.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "cl") {
            files.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=library");
    let mut files = Vec::new();
    collect(Path::new("library"), &mut files)?;
    files.sort();
    // Relative paths, since checkouts that share a build folder share this list.
    let item =
        |file| format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?}))"#);
    let items: Vec<String> = files.iter().map(item).collect();
    let list = Path::new(&env::var("OUT_DIR")?).join("library_files.rs");
    Ok(fs::write(list, format!("&[{}]", items.join(", ")))?)
}
