//! The disk cache, as several processes see it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, SystemTime};

use ferry::{Backend, Buffer, BuildOptions, Device, Program, args};
use tempfile::TempDir;

use super::{command, parent_and_child, run, run_all};

const TEXT: &str = "#include \"tens.h\"\nkernel void k(global int *out) { *out = TENS + ONES; }";

fn build_and_run(device: &Device) {
    let [folder, ones, sum] = ["FOLDER", "ONES", "SUM"]
        .map(|name| std::env::var(format!("FERRY_TEST_CHILD_{name}")).unwrap());
    let options = BuildOptions::new().include_dir(folder).define("ONES", ones);
    let kernel = Program::build_with(device, TEXT, &options).unwrap().kernel("k").unwrap();
    let out = Buffer::<i32>::zeros(device, 1).unwrap();
    kernel.launch(1, args![&out]).unwrap();
    assert_eq!(out.to_vec().unwrap(), [sum.parse::<i32>().unwrap()]);
}

/// A folder with an included file and a cache.
struct Project<'a>(&'a Device, TempDir);

impl<'a> Project<'a> {
    fn new(device: &'a Device) -> Self {
        let project = Self(device, tempfile::tempdir().unwrap());
        project.set_tens(10);
        fs::create_dir(project.path("cache")).unwrap();
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.1.path().join(name)
    }

    fn set_tens(&self, tens: i32) {
        fs::write(self.path("tens.h"), format!("#define TENS {tens}\n")).unwrap();
    }

    fn child(&self, ones: i32, sum: i32) -> Command {
        let mut child = command(self.0);
        child.env("FERRY_CACHE_DIR", self.path("cache"));
        child.env("FERRY_TEST_CHILD_FOLDER", self.1.path());
        child.env("FERRY_TEST_CHILD_ONES", ones.to_string());
        child.env("FERRY_TEST_CHILD_SUM", sum.to_string());
        child
    }

    /// Requires one file for each program and nothing else. The shader back ends have none, since
    /// their drivers keep caches of their own.
    #[track_caller]
    fn entries(&self, programs: usize) -> Vec<File> {
        let open = |path| File::options().write(true).open(path).unwrap();
        let listed = fs::read_dir(self.path("cache")).unwrap();
        let entries: Vec<_> = listed.map(|entry| open(entry.unwrap().path())).collect();
        let stores = matches!(self.0.backend(), Backend::Cpu | Backend::Cuda | Backend::OpenCl);
        assert_eq!(entries.len(), if stores { programs } else { 0 });
        entries
    }
}

#[test]
fn many_processes_fill_one_cache_and_rebuild_an_entry_that_is_cut_short() {
    let parent = |device: &Device| {
        let project = Project::new(device);
        run_all((0..4).map(|_| project.child(1, 11)));
        project.entries(1).iter().for_each(|entry| entry.set_len(40).unwrap());
        run_all((0..2).map(|_| project.child(1, 11)));
        assert!(project.entries(1).iter().all(|entry| entry.metadata().unwrap().len() > 40));
    };
    parent_and_child(parent, build_and_run);
}

#[test]
fn a_warm_cache_is_used_but_not_for_an_edited_include_or_another_define() {
    let parent = |device: &Device| {
        let project = Project::new(device);
        run(project.child(1, 11));
        // A build that compiled anything would write the entry anew.
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        project.entries(1).iter().for_each(|entry| entry.set_modified(long_ago).unwrap());
        run(project.child(1, 11));
        for entry in project.entries(1) {
            assert_eq!(entry.metadata().unwrap().modified().unwrap(), long_ago);
        }
        run(project.child(2, 12));
        project.set_tens(20);
        run(project.child(1, 21));
        project.entries(3);
    };
    parent_and_child(parent, build_and_run);
}

#[test]
fn kernels_run_with_no_home_or_one_that_cannot_be_written() {
    let parent = |device: &Device| {
        let project = Project::new(device);
        let [mut unset, mut unusable] = [(); 2].map(|()| project.child(1, 11));
        for child in [&mut unset, &mut unusable] {
            child.env_remove("FERRY_CACHE_DIR").env_remove("XDG_CACHE_HOME");
            // PoCL does not start without a folder of its own.
            child.env("POCL_CACHE_DIR", project.path("pocl"));
        }
        unset.env_remove("HOME");
        // Permissions would not stop a superuser, but nobody can make a folder inside a file.
        unusable.env("HOME", project.path("tens.h"));
        run_all([unset, unusable]);
    };
    parent_and_child(parent, build_and_run);
}
