//! A host program whose C locale writes a half as `0,5`.

use std::ffi::CStr;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use ferry::{Buffer, BuildOptions, Device, Program, args};

use super::{command, parent_and_child, run};

const CHARMAP: &str = "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n\
                       <U0000>..<U007F> /x00\nEND CHARMAP\n";
const DEFINITION: &str =
    "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
const TEXT: &str = r#"kernel void k(global float *x) {
    *x = *x * 1.5f + 1234.125f + QUARTER;
    printf("|%.3f|\n", *x);
}"#;

fn make_locale(folder: &Path) -> Result<(), String> {
    std::fs::write(folder.join("charmap"), CHARMAP).unwrap();
    std::fs::write(folder.join("definition"), DEFINITION).unwrap();
    let mut localedef = Command::new("localedef");
    localedef.current_dir(folder).args(["-c", "-f", "./charmap", "-i", "./definition", "./comma"]);
    let output = localedef.output().map_err(|why| format!("cannot run localedef: {why}"))?;
    // Its status tells nothing, since it complains of the categories that are left out.
    match folder.join("comma/LC_NUMERIC").exists() {
        true => Ok(()),
        false => Err(format!("localedef says: {}", String::from_utf8_lossy(&output.stderr))),
    }
}

#[test]
fn decimal_commas_change_neither_literals_nor_printf() {
    let parent = |device: &Device| {
        let folder = tempfile::tempdir().unwrap();
        if let Err(why) = make_locale(folder.path()) {
            // The test runner captures `eprintln!`, but not this.
            let id = device.id();
            return writeln!(std::io::stderr(), "leaving out the locale on {id}: {why}").unwrap();
        }
        let mut child = command(device);
        child.env("LOCPATH", folder.path()).env("FERRY_CACHE_DIR", folder.path());
        child.env("POCL_KERNEL_CACHE", "0");
        let printed = run(child).out;
        assert!(printed.contains("|1238.125|"), "{printed}");
    };
    let child = |device: &Device| {
        // SAFETY: no other thread is using the locale, and its decimal point is a C string.
        let point = unsafe {
            libc::setlocale(libc::LC_NUMERIC, c"comma".as_ptr());
            CStr::from_ptr((*libc::localeconv()).decimal_point)
        };
        assert_eq!(point, c",");
        let options = BuildOptions::new().define("QUARTER", "0.25f");
        let kernel = Program::build_with(device, TEXT, &options).unwrap().kernel("k").unwrap();
        let x = Buffer::from_slice(device, &[2.5f32]).unwrap();
        kernel.launch(1, args![&x]).unwrap();
        assert_eq!(x.to_vec().unwrap(), [1238.125]);
    };
    parent_and_child(parent, child);
}
