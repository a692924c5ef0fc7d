//! A whole program.

use crate::arena::{Arena, Id};
use crate::function::{Function, walk};
use crate::printf::PrintFormat;
use crate::types::{Scalar, TypeId, Types};

#[derive(Clone, Debug)]
pub struct Module {
    pub types: Types,
    /// `U64`, or `U32` on a target without 64-bit integers.
    pub size_type: Scalar,
    pub math: MathMode,
    pub constants: Arena<Constant>,
    pub functions: Arena<Function>,
    pub kernels: Vec<Kernel>,
    /// The names that [`Location::file`] counts.
    pub files: Vec<String>,
    /// One for each `printf` call.
    pub print_formats: Vec<PrintFormat>,
}

impl Module {
    pub fn new(size_type: Scalar) -> Self {
        Self {
            types: Types::default(),
            size_type,
            math: MathMode { contract: true, relaxed: false },
            constants: Arena::default(),
            functions: Arena::default(),
            kernels: Vec::new(),
            files: Vec::new(),
            print_formats: Vec::new(),
        }
    }

    /// A copy with no functions or kernels.
    pub(crate) fn without_code(&self) -> Self {
        Self {
            types: self.types.clone(),
            size_type: self.size_type,
            math: self.math,
            constants: self.constants.clone(),
            functions: Arena::default(),
            kernels: Vec::new(),
            files: self.files.clone(),
            print_formats: self.print_formats.clone(),
        }
    }

    /// The functions that `roots` reach, each after those that it calls (unless they recurse).
    pub fn callees_first(&self, roots: impl Iterator<Item = Id<Function>>) -> Vec<Id<Function>> {
        let mut order = Vec::new();
        let mut seen = vec![false; self.functions.len()];
        let mut stack: Vec<_> = roots.map(|root| (root, false)).collect();
        stack.reverse();
        while let Some((id, callees_are_done)) = stack.pop() {
            if callees_are_done {
                order.push(id);
            } else if !std::mem::replace(&mut seen[id.index()], true) {
                stack.push((id, true));
                let function = &self.functions[id];
                walk(&function.body, &mut |statement| {
                    stack.extend(function.call(statement).map(|(callee, _)| (callee, false)));
                });
            }
        }
        order
    }
}

/// The liberties that a target may take with floating point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MathMode {
    /// A multiplication and an addition may be fused.
    pub contract: bool,
    /// As `-cl-fast-relaxed-math`.
    pub relaxed: bool,
}

/// A place in the user's source. Lines and columns count from 1; the default is "nowhere".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

impl Location {
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// An object in the constant address space. It holds no pointers.
#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub ty: TypeId,
    /// At least the type's own.
    pub align: u64,
    /// Little-endian, and as long as the type.
    pub bytes: Vec<u8>,
}

/// A function that the host can launch. Nothing calls it: a kernel that others call is a plain
/// function, and a kernel that calls it.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    pub function: Id<Function>,
    /// One for each parameter of the function. Each is a number, a struct that holds no pointers,
    /// or a pointer to global, constant or local memory.
    pub parameters: Vec<KernelParameter>,
    pub required_local_size: Option<[u32; 3]>,
    /// Set by `prepare`: items past the end of a slice leave at once, so a launch may round up to
    /// whole groups. Otherwise the launch must have exactly the items of the grid.
    pub masks_extra_items: bool,
}

#[derive(Clone, Debug)]
pub struct KernelParameter {
    /// The type of the value or of the pointee, as a user knows it: built-in typedefs resolved
    /// (`float3`, `uint`, `half`, `void`), and a struct by its tag or typedef name.
    pub type_name: String,
    /// For a pointer: it is certain that the kernel never writes through it.
    pub read_only: bool,
    pub role: ParameterRole,
}

/// Who supplies an argument. The user's parameters come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterRole {
    User,
    Grid(GridField),
    /// A global buffer for `printf`'s records: see [`PrintFormat`].
    PrintBuffer,
    /// Of the size type: the bytes that the pointer parameter with this index was given.
    Length(u32),
    /// Of the size type: how many elements into its memory the view starts that the pointer
    /// parameter with this index was given. An element with no size counts as a byte.
    ViewStart(u32),
    /// A global buffer of words, in which a checked kernel records a bad access.
    FaultRecords,
    /// `U32`: the word at which this launch's record starts. The record starts as zeros.
    FaultSlot,
}

/// A fact about the logical grid, or about the slice of it that one launch covers. The `u8` is a
/// dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GridField {
    Dimensions,
    GlobalSize(u8),
    GlobalOffset(u8),
    GroupCount(u8),
    EnqueuedLocalSize(u8),
    /// The global id of the slice's first item.
    FirstItem(u8),
    FirstGroup(u8),
    /// How many of the slice's items belong to the grid.
    SliceItems(u8),
    /// 1 if the slice has items beyond those, and otherwise 0.
    HasExtraItems,
}

impl GridField {
    pub fn scalar(self, size_type: Scalar) -> Scalar {
        match self {
            Self::Dimensions
            | Self::EnqueuedLocalSize(_)
            | Self::SliceItems(_)
            | Self::HasExtraItems => Scalar::U32,
            _ => size_type,
        }
    }
}
