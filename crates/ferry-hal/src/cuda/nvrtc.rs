//! NVIDIA's run-time compiler. It is loaded here, and not through cudarc, whose list of file names
//! is fixed at build time and cannot hold both CUDA 12's and 13's on Windows.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::OnceLock;

use libloading::Library;

use crate::{Error, Result};

/// Newest first.
const MAJOR_VERSIONS: [i32; 2] = [13, 12];

type Status = c_int;
type Program = *mut c_void;
type Texts = *const *const c_char;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> Status;
type GetBytes = unsafe extern "C" fn(Program, *mut c_char) -> Status;

pub struct Nvrtc {
    library: Library,
    _builtins: Option<Library>,
    version: String,
}

/// What to compile for.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// Machine code, which even an older driver takes. The number is as in `sm_90`.
    Cubin(u32),
    /// For a GPU that is newer than this NVRTC; the driver finishes the job.
    Ptx(u32),
}

impl Nvrtc {
    /// Finds the newest version whose code a driver of this major version can load.
    pub fn load(driver_major: Option<i32>) -> Result<&'static Self> {
        static LOADED: OnceLock<Option<Nvrtc>> = OnceLock::new();
        let usable = MAJOR_VERSIONS.into_iter().filter(|&v| driver_major.is_none_or(|d| v <= d));
        let find = || usable.flat_map(candidates).find_map(|path| Self::open(&path));
        LOADED.get_or_init(find).as_ref().ok_or_else(|| {
            let reason = "NVRTC is not installed, or is newer than the driver; it comes with the \
                          CUDA toolkit, and the same GPU works without it through OpenCL or Vulkan";
            Error::Unavailable(reason.to_owned())
        })
    }

    fn open(path: &Path) -> Option<Self> {
        // SAFETY: loading NVIDIA's library runs only its own initialisers.
        let library = unsafe { Library::new(path) }.ok()?;
        let mut nvrtc = Self { library, _builtins: None, version: String::new() };
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the type is as in nvrtc.h, and both pointers are to live integers.
        unsafe {
            type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status;
            nvrtc.function::<Version>("nvrtcVersion").ok()?(&mut major, &mut minor);
        }
        nvrtc.version = format!("{major}.{minor}");
        // NVRTC opens this by name alone, which finds it in a toolkit's folder only once loaded.
        let builtins = path.with_file_name(match cfg!(windows) {
            true => format!("nvrtc-builtins64_{major}{minor}.dll"),
            false => format!("libnvrtc-builtins.so.{major}.{minor}"),
        });
        // SAFETY: as for NVRTC itself.
        nvrtc._builtins = unsafe { Library::new(&builtins) }.ok();
        Some(nvrtc)
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn target_for(&self, architecture: u32) -> Result<Target> {
        type Integers = unsafe extern "C" fn(*mut c_int) -> Status;
        let mut count = 0;
        // SAFETY: the type is as in nvrtc.h, and it writes one integer.
        check(unsafe { self.function::<Integers>("nvrtcGetNumSupportedArchs")?(&mut count) })?;
        let mut known = vec![0; count as usize];
        // SAFETY: likewise, and it writes `count` of them.
        check(unsafe { self.function::<Integers>("nvrtcGetSupportedArchs")?(known.as_mut_ptr()) })?;
        match known.into_iter().map(i32::cast_unsigned).filter(|&a| a <= architecture).max() {
            Some(nearest) if nearest == architecture => Ok(Target::Cubin(nearest)),
            Some(nearest) => Ok(Target::Ptx(nearest)),
            None => Err(Error::Unavailable(format!(
                "NVRTC {} no longer compiles for this GPU (sm_{architecture}); it works through \
                 OpenCL or Vulkan",
                self.version
            ))),
        }
    }

    /// Gives an image that the driver can load.
    pub fn compile(&self, source: &str, target: Target, options: &[&str]) -> Result<Vec<u8>> {
        let (architecture, output) = match target {
            Target::Cubin(number) => (format!("-arch=sm_{number}"), "CUBIN"),
            Target::Ptx(number) => (format!("-arch=compute_{number}"), "PTX"),
        };
        let c_string = |text: &str| CString::new(text).expect("generated text has no NUL");
        let options: Vec<_> =
            options.iter().chain([&&*architecture]).map(|o| c_string(o)).collect();
        let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let source = c_string(source);

        type Text = *const c_char;
        type Create = unsafe extern "C" fn(*mut Program, Text, Text, c_int, Texts, Texts) -> Status;
        type Compile = unsafe extern "C" fn(Program, c_int, Texts) -> Status;
        type Destroy = unsafe extern "C" fn(*mut Program) -> Status;
        // SAFETY: the types are as in nvrtc.h, the strings outlive the calls, and the program is
        // used only between its creation and its destruction.
        unsafe {
            let create = self.function::<Create>("nvrtcCreateProgram")?;
            let compile = self.function::<Compile>("nvrtcCompileProgram")?;
            let destroy = self.function::<Destroy>("nvrtcDestroyProgram")?;
            let (mut program, name, none) = (ptr::null_mut(), c"ferry.cu".as_ptr(), ptr::null());
            check(create(&mut program, source.as_ptr(), name, 0, none, none))?;
            let image = match compile(program, pointers.len() as c_int, pointers.as_ptr()) {
                0 => self.output(program, output),
                status => self.output(program, "ProgramLog").and_then(|log| {
                    let log = String::from_utf8_lossy(&log);
                    let log = log.trim_end_matches('\0');
                    Err(Error::Driver(format!("NVRTC failed with status {status}:\n{log}")))
                }),
            };
            destroy(&mut program);
            image
        }
    }

    /// # Safety
    /// The program is live, and `what` names a pair of NVRTC's size and content functions.
    unsafe fn output(&self, program: Program, what: &str) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: all such pairs have these types, and the second writes as much as the first says.
        unsafe {
            check(self.function::<GetSize>(&format!("nvrtcGet{what}Size"))?(program, &mut size))?;
            let mut bytes = vec![0u8; size];
            let get = self.function::<GetBytes>(&format!("nvrtcGet{what}"))?;
            check(get(program, bytes.as_mut_ptr().cast())).map(|()| bytes)
        }
    }

    /// # Safety
    /// `F` is the type of the function with this name.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller gives the type, and a library that is kept is never unloaded.
        let symbol = unsafe { self.library.get::<F>(name) };
        symbol.map(|f| *f).map_err(|_| Error::Driver(format!("this NVRTC lacks {name}")))
    }
}

fn check(status: Status) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(Error::Driver(format!("NVRTC gave status {status}"))) }
}

/// The system's own search comes first, and then the toolkit's folders.
fn candidates(major: i32) -> Vec<PathBuf> {
    let (file, folders) = match cfg!(windows) {
        true => (format!("nvrtc64_{major}0_0.dll"), ["bin/x64", "bin"]),
        false => (format!("libnvrtc.so.{major}"), ["lib64", "lib"]),
    };
    let named = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(std::env::var_os);
    let usual = cfg!(unix).then(|| PathBuf::from("/usr/local/cuda"));
    let toolkits = named.map(PathBuf::from).filter(|path| path.is_absolute()).chain(usual);
    let inside = toolkits.flat_map(|toolkit| folders.map(|f| toolkit.join(f).join(&file)));
    std::iter::once(PathBuf::from(&file)).chain(inside).collect()
}
