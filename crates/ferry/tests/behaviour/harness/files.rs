//! Embedded kernel files, each built once for each device.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use ferry::{Backend, Device, Error, ErrorKind, Kernel, Program, Source};

use super::{cases, for_each_device};

/// Something that not every device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Doubles,
    Longs,
    LongAtomics,
    /// Apart from barriers.
    Fences,
}

impl Need {
    fn is_met(self, device: &Device) -> bool {
        match self {
            Self::Doubles => device.has_doubles(),
            Self::Longs => device.has_longs(),
            Self::LongAtomics => device.has_long_atomics(),
            Self::Fences => device.backend() != Backend::Metal,
        }
    }

    /// A refusal says one of these.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Doubles => &["double"],
            Self::Longs | Self::LongAtomics => &["long", "64-bit"],
            Self::Fences => &["on Metal there is no memory fence"],
        }
    }
}

#[derive(Clone, Copy)]
pub struct KernelFile {
    pub name: &'static str,
    pub text: &'static str,
    pub needs: &'static [Need],
}

type Built = Arc<OnceLock<ferry::Result<Program>>>;

impl KernelFile {
    pub fn source(&self) -> Source {
        Source::new(self.name, self.text)
    }

    /// `None` if the device lacks what the file needs, and has said so clearly.
    #[track_caller]
    pub fn program(&self, device: &Device) -> Option<Program> {
        static BUILT: LazyLock<Mutex<HashMap<(&str, String), Built>>> =
            LazyLock::new(Mutex::default);
        let key = (self.name, device.id().to_owned());
        let built = BUILT.lock().unwrap().entry(key).or_default().clone();
        let unmet: Vec<_> =
            self.needs.iter().copied().filter(|need| !need.is_met(device)).collect();
        match built.get_or_init(|| Program::build(device, self.source())) {
            Ok(program) if unmet.is_empty() => Some(program.clone()),
            Ok(_) => panic!("{} builds on {}, which lacks {unmet:?}", self.name, device.id()),
            Err(error) if self.is_clear_refusal(error, &unmet) => None,
            Err(error) => panic!("{} does not build on {}:\n{error}", self.name, device.id()),
        }
    }

    /// Of a file that needs nothing.
    #[track_caller]
    pub fn kernel(&self, device: &Device, name: &str) -> Kernel {
        self.program(device).expect("the file needs nothing").kernel(name).unwrap()
    }

    /// Whether the error names one of these needs, and a line of this file.
    pub fn is_clear_refusal(&self, error: &Error, needs: &[Need]) -> bool {
        let message = error.to_string();
        error.kind() == ErrorKind::Unsupported
            && message.contains(&format!("{}:", self.name))
            && needs.iter().flat_map(|need| need.words()).any(|word| message.contains(word))
    }

    /// Runs the cases in the file's comments on every device.
    pub fn run_cases(&self) {
        let cases = cases::parse(self);
        for_each_device(|device| {
            let Some(program) = self.program(device) else { return };
            let mut failures = Vec::new();
            for kernel in program.kernels() {
                if cases.iter().all(|case| case.kernel != kernel.name()) {
                    failures.push(format!("{}: `{}` has no case", self.name, kernel.name()));
                }
            }
            for case in &cases {
                if let Err(why) = case.run(&program) {
                    let (file, line, kernel, id) = (self.name, case.line, case.kernel, device.id());
                    failures.push(format!("{file}:{line}: `{kernel}` on {id}: {why}"));
                }
            }
            assert!(failures.is_empty(), "{}", failures.join("\n"));
        });
    }
}
