//! Ferry's own kernels: each program is built on first use, and kept for the life of the process.

use std::fmt::Write;
use std::hash::Hash;
use std::sync::{LazyLock, Mutex, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::{BuildOptions, Device, Program, Result, Source};

/// A `.cl` file that is compiled into the library.
#[derive(Clone, Copy)]
pub(crate) struct File {
    pub name: &'static str,
    pub text: &'static str,
}

/// The text of one program, and how to build it.
#[derive(Default)]
pub(crate) struct Recipe {
    text: String,
    options: BuildOptions,
}

impl Recipe {
    /// `value` is Ferry's own text, on one line.
    pub fn define(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        _ = writeln!(self.text, "#define {name} {value}");
        self
    }

    pub fn file(self, file: File) -> Self {
        self.text(file.name, file.text)
    }

    /// Generated code, which messages place in a file called `name`.
    pub fn text(mut self, name: &'static str, text: &str) -> Self {
        _ = writeln!(self.text, "#line 1 \"{name}\"\n{text}");
        self
    }

    /// Compiles it for a target that need not be present.
    #[cfg(test)]
    pub fn check(self, target: crate::Backend) -> Result<crate::Checked> {
        crate::check(target, Source::new("ferry.cl", self.text), &self.options)
    }

    /// Drops the bounds checks, unless `FERRY_CHECK_LIBRARY` is set.
    ///
    /// # Safety
    /// As for [`BuildOptions::unchecked`], whatever the buffers hold.
    pub unsafe fn unchecked(self) -> Self {
        if std::env::var_os("FERRY_CHECK_LIBRARY").is_some() {
            return self;
        }
        // SAFETY: the condition is the same.
        Self { options: unsafe { self.options.unchecked() }, ..self }
    }
}

/// One family of programs, told apart by `K`.
pub(crate) struct Programs<K>(LazyLock<RwLock<FxHashMap<K, &'static Builds>>>);

type Builds = Mutex<Vec<(Device, Program)>>;

impl<K: Hash + Eq + Clone> Programs<K> {
    pub const fn new() -> Self {
        Self(LazyLock::new(RwLock::default))
    }

    /// `recipe` is called only if there is no such program yet, and depends only on the key and the
    /// device.
    pub fn get(
        &self,
        device: &Device,
        key: &K,
        recipe: impl FnOnce() -> Recipe,
    ) -> Result<Program> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).copied();
        let builds = known.unwrap_or_else(|| {
            let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
            all.entry(key.clone()).or_insert_with(|| Box::leak(Box::default()))
        });
        // Held while building, so that threads which want one program build it once.
        let mut builds = ferry_runtime::lock(builds);
        if let Some((_, program)) = builds.iter().find(|(owner, _)| owner == device) {
            return Ok(program.clone());
        }
        let Recipe { text, options } = recipe();
        let program = Program::build_with(device, Source::new("ferry.cl", text), &options)?;
        builds.push((device.clone(), program.clone()));
        Ok(program)
    }
}
