//! Runs the command in a folder of its own.

use std::fs;
use std::process::{Command, Output};

use npyz::WriterBuilder;
use tempfile::TempDir;

/// A folder to work in, with a kernel in `k.cl`.
pub struct Scene(pub TempDir);

impl Scene {
    pub fn new(kernel: &str) -> Self {
        let scene = Self(tempfile::tempdir().unwrap());
        scene.write("k.cl", kernel);
        scene
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn write_npy<T: npyz::AutoSerialize + Copy>(
        &self,
        name: &str,
        shape: &[u64],
        values: &[T],
    ) {
        let mut file = Vec::new();
        let options = npyz::WriteOptions::<T>::new().default_dtype().shape(shape);
        let mut writer = options.writer(&mut file).begin_nd().unwrap();
        writer.extend(values.iter().copied()).unwrap();
        writer.finish().unwrap();
        self.write(name, file);
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// The shape and the elements.
    pub fn read_npy<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let bytes = self.read(name);
        let file = npyz::NpyFile::new(&bytes[..]).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ferry"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command.env("FERRY_DEVICE", "cpu").env("FERRY_CACHE_DIR", self.0.path().join("cache"));
        command
    }

    #[track_caller]
    pub fn prints(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn tells(&self, line: &str, status: i32, cause: &str) {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {}", stderr(&output));
        assert!(stderr(&output).contains(cause), "{line}: {}", stderr(&output));
        assert!(output.stdout.is_empty());
    }
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Sends a signal such as `INT`, and waits for the exit status.
#[cfg(unix)]
pub fn signal(child: &mut std::process::Child, name: &str) -> Option<i32> {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    child.wait().unwrap().code()
}
