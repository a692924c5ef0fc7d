//! DLPack's structs, as version 1 of its header lays them out, and the capsules that carry them.

pub mod export;
pub mod import;

use std::ffi::{CStr, c_void};

use ferry::ScalarType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

const MAJOR_VERSION: u32 = 1;
const READ_ONLY: u64 = 1;
const IS_COPIED: u64 = 2;

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Debug)]
struct DataType {
    code: u8,
    bits: u8,
    lanes: u16,
}

impl DataType {
    const BOOL: Self = Self { code: 6, bits: 8, lanes: 1 };
    const OF_ARRAYS: [ScalarType; 10] = [I8, U8, I16, U16, I32, U32, I64, U64, F32, F64];

    fn of(ty: ScalarType) -> Self {
        let code = match ty {
            I8 | I16 | I32 | I64 => 0,
            U8 | U16 | U32 | U64 => 1,
            _ => 2,
        };
        Self { code, bits: 8 * ty.bytes() as u8, lanes: 1 }
    }
}

#[repr(C)]
struct Tensor {
    data: *mut c_void,
    /// Its type and its number.
    device: [i32; 2],
    dimensions: i32,
    ty: DataType,
    shape: *const i64,
    /// In elements. Null stands for row order.
    strides: *const i64,
    byte_offset: u64,
}

#[repr(C)]
struct Unversioned {
    tensor: Tensor,
    context: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Self)>,
}

#[repr(C)]
struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Self)>,
    flags: u64,
    tensor: Tensor,
}

/// A tensor with the means to free it.
trait Managed: Sized + 'static {
    /// Its capsule's name, before and after a consumer has taken it.
    const NAMES: [&'static CStr; 2];

    fn new(tensor: Tensor, flags: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self;

    /// With its flags. `None` for a layout that is not known.
    fn tensor(&self) -> Option<(&Tensor, u64)>;

    fn deleter(&self) -> Option<unsafe extern "C" fn(*mut Self)>;
}

impl Managed for Unversioned {
    const NAMES: [&'static CStr; 2] = [c"dltensor", c"used_dltensor"];

    fn new(tensor: Tensor, _: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self {
        Self { tensor, context: std::ptr::null_mut(), deleter: Some(deleter) }
    }

    fn tensor(&self) -> Option<(&Tensor, u64)> {
        Some((&self.tensor, 0))
    }

    fn deleter(&self) -> Option<unsafe extern "C" fn(*mut Self)> {
        self.deleter
    }
}

impl Managed for Versioned {
    const NAMES: [&'static CStr; 2] = [c"dltensor_versioned", c"used_dltensor_versioned"];

    fn new(tensor: Tensor, flags: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self {
        let (version, context) = ([MAJOR_VERSION, 0], std::ptr::null_mut());
        Self { version, context, deleter: Some(deleter), flags, tensor }
    }

    fn tensor(&self) -> Option<(&Tensor, u64)> {
        (self.version[0] == MAJOR_VERSION).then_some((&self.tensor, self.flags))
    }

    fn deleter(&self) -> Option<unsafe extern "C" fn(*mut Self)> {
        self.deleter
    }
}
