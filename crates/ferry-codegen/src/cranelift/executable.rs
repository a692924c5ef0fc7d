//! A kernel's loaded code, and the calls that run its groups.

use std::sync::{Arc, Mutex, PoisonError};

use cranelift_codegen::ir::Signature;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use ferry_ir::Location;

use super::aligned::AlignedBytes;
use super::group::FIRST_BARRIER;
use super::host::Host;
use super::layout::{Constants, Header, Layout, Region};
use super::{CodeError, library};

/// More than any constant in the code needs.
const CODE_ALIGN: u64 = 64;
/// That of `double16`, since a kernel may cast a local argument to any type.
const LOCAL_ARGUMENT_ALIGN: u64 = 128;

type Entry = unsafe extern "C" fn(*const u8, *mut u8, u32, u32, u32) -> u32;

/// Executable memory, which is freed on drop.
pub(super) struct Code {
    /// The mutex only makes it `Sync`.
    owner: Mutex<Option<JITModule>>,
    entry: Option<Entry>,
}

impl Code {
    pub fn new(host: &Host, signature: &Signature, bytes: &[u8]) -> Result<Self, CodeError> {
        let builder = JITBuilder::with_isa(Arc::clone(&host.isa), default_libcall_names());
        let mut code = Self { owner: Mutex::new(None), entry: None };
        let module = code.module().insert(JITModule::new(builder));
        let id = module.declare_anonymous_function(signature).map_err(CodeError::new)?;
        module.define_function_bytes(id, CODE_ALIGN, bytes, &[]).map_err(CodeError::new)?;
        module.finalize_definitions().map_err(CodeError::new)?;
        let address = module.get_finalized_function(id);
        // SAFETY: `group::translate` gives every kernel this signature, in C's convention.
        code.entry = Some(unsafe { std::mem::transmute::<*const u8, Entry>(address) });
        Ok(code)
    }

    fn module(&mut self) -> &mut Option<JITModule> {
        self.owner.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module().take() {
            // SAFETY: every call of the code borrows `self`, so none is running or can start.
            unsafe { module.free_memory() };
        }
    }
}

pub struct Executable {
    code: Code,
    layout: Layout,
    constants: Arc<Constants>,
    barriers: Vec<Location>,
}

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// A number or a struct, in the IR's layout.
    Value(&'a [u8]),
    /// To global or constant memory, or null.
    Pointer(*mut u8),
    /// This many bytes of local memory.
    Local(u64),
}

impl Executable {
    pub(super) fn new(
        code: Code,
        layout: Layout,
        constants: Arc<Constants>,
        barriers: Vec<Location>,
    ) -> Self {
        Self { code, layout, constants, barriers }
    }

    pub fn max_group_items(&self) -> u32 {
        self.layout.max_group_items()
    }

    /// What the kernel itself declares.
    pub fn local_memory_bytes(&self) -> u64 {
        self.layout.local.size
    }

    /// Takes an argument for each parameter. `None` if there is no memory to hold them.
    pub fn launch<'a>(
        &self,
        local_size: [u32; 3],
        arguments: impl ExactSizeIterator<Item = Argument<'a>>,
    ) -> Option<Launch> {
        let layout = &self.layout;
        let items: u64 = local_size.iter().map(|&size| u64::from(size)).product();
        assert!((1..=self.max_group_items().into()).contains(&items));
        assert_eq!(arguments.len(), layout.parameters.len());

        let mut block = AlignedBytes::new(layout.arguments.size, layout.arguments.align)?;
        let mut scratch = layout.local;
        for (argument, place) in arguments.zip(&layout.parameters) {
            let word;
            let bytes = match argument {
                Argument::Value(bytes) => bytes,
                Argument::Pointer(pointer) => {
                    word = (pointer.expose_provenance() as u64).to_ne_bytes();
                    &word
                }
                Argument::Local(size) => {
                    let align = place.pointee_align.max(LOCAL_ARGUMENT_ALIGN);
                    word = scratch.place(size, align).to_ne_bytes();
                    &word
                }
            };
            assert_eq!(bytes.len() as u64, place.size);
            block.write(place.offset, bytes);
        }
        let frames_offset = scratch.place(0, layout.frames_align());
        let (library, constants) = (library::TABLE.as_ptr(), self.constants.bytes.start());
        let header = Header { library, constants, frames_offset, local_size };
        // SAFETY: the layout keeps aligned room for a header at the start of the block.
        unsafe { block.start().cast::<Header>().write(header) };
        Some(Launch { block, frames: scratch, local_size })
    }
}

/// A kernel with its arguments. Any number of threads can run its groups at once.
pub struct Launch {
    block: AlignedBytes,
    /// The scratch area, up to where the frames start.
    frames: Region,
    local_size: [u32; 3],
}

/// The local and private memory of whichever group a thread is running, and the code for it.
pub struct Scratch {
    executable: Arc<Executable>,
    bytes: AlignedBytes,
}

impl Scratch {
    pub fn is_for(&self, executable: &Arc<Executable>) -> bool {
        Arc::ptr_eq(&self.executable, executable)
    }
}

/// Two items of one group that have parted ways: each one's local id, and the barrier that it waits
/// at, unless it has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DivergentBarrier(pub [([u32; 3], Option<Location>); 2]);

impl Launch {
    /// `None` if there is no memory for it.
    pub fn scratch(&self, executable: &Arc<Executable>) -> Option<Scratch> {
        let layout = &executable.layout;
        let frames = if layout.has_barriers { self.first_items(layout).len() as u64 } else { 1 };
        let size = self.frames.size.saturating_add(frames * layout.frame_step);
        let bytes = AlignedBytes::new(size, self.frames.align)?;
        Some(Scratch { executable: Arc::clone(executable), bytes })
    }

    /// The local id of each item, or of each gang's first, in the order of their frames.
    fn first_items(&self, layout: &Layout) -> impl ExactSizeIterator<Item = [u32; 3]> + use<> {
        let ([width, height, depth], items) = (self.local_size, layout.gang_items);
        let row = width.div_ceil(items);
        (0..row * height * depth)
            .map(move |n| [n % row * items, n / row % height, n / row / height])
    }

    /// # Safety
    /// This launch made the scratch area, for code of its own kernel that takes its local size. The
    /// arguments' pointers are still valid, and the kernel stays inside its objects.
    pub unsafe fn run_group(
        &self,
        scratch: &mut Scratch,
        [x, y, z]: [u32; 3],
    ) -> Result<(), DivergentBarrier> {
        let entry = scratch.executable.code.entry.expect("the code is loaded");
        // SAFETY: the block and the scratch area have the layout that the code was made for, and
        // the caller answers for the rest.
        match unsafe { entry(self.block.start(), scratch.bytes.start(), x, y, z) } {
            0 => Ok(()),
            _ => Err(self.divergence(scratch)),
        }
    }

    fn divergence(&self, scratch: &Scratch) -> DivergentBarrier {
        let executable = &scratch.executable;
        let mut items = self.first_items(&executable.layout).zip(0..).map(|(id, frame)| {
            let offset = self.frames.size + frame * executable.layout.frame_step;
            // SAFETY: the round that has just ended left a state at the start of every frame.
            let state = unsafe { scratch.bytes.range(offset, 4).cast::<u32>().read() };
            (id, state.checked_sub(FIRST_BARRIER))
        });
        let first = items.next().expect("a group has an item");
        let second = items.find(|other| other.1 != first.1).expect("another is elsewhere");
        let locate = |barrier: u32| executable.barriers[barrier as usize];
        DivergentBarrier([first, second].map(|(id, at)| (id, at.map(locate))))
    }
}
