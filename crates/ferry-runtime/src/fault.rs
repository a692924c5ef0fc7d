//! Puts a kernel's bad access into words.

use std::sync::Arc;

use ferry_ir::AddressSpace;
use ferry_ir::passes::bounds::{AccessKind, Fault, RECORD_WORDS, RootInfo};
use smallvec::SmallVec;

use crate::error::{Error, ErrorKind};
use crate::variant::Variant;

/// What it takes to put one launch's record into words. It holds no buffer, so that it keeps no
/// memory from being freed.
pub(crate) struct Explainer {
    pub variant: Arc<Variant>,
    /// The size of each pointer argument, by position.
    pub argument_bytes: SmallVec<[u64; 6]>,
    pub dimensions: u32,
}

impl Explainer {
    pub fn explain(&self, record: &[u32; RECORD_WORDS]) -> Error {
        let Self { variant, argument_bytes, dimensions } = self;
        let Some(fault) = variant.faults.read(record) else {
            return Error::internal("a fault record names no access");
        };
        let (dimensions, argument_bytes) =
            (*dimensions, |index: u32| argument_bytes[index as usize]);
        let location = fault.site.location;
        let place = match variant.files.get(location.file as usize) {
            Some(file) if location.is_known() => format!("{file}:{}: ", location.line),
            _ => String::new(),
        };
        let ids: Vec<_> = fault.item[..dimensions as usize].iter().map(u64::to_string).collect();
        let item = if dimensions == 1 { ids.concat() } else { format!("({})", ids.join(", ")) };
        let verb = match fault.site.kind {
            AccessKind::Read => "read",
            AccessKind::Write => "write",
            AccessKind::Update => "update",
        };
        let what = match fault.root {
            Some(root) => in_root(&fault, root, root.bytes.unwrap_or_else(argument_bytes)),
            None => "through a pointer that is null, unset, or outside all its buffers".to_owned(),
        };
        let name = &variant.compiled.signature.name;
        let message = format!("{place}work-item {item} of kernel `{name}` tried to {verb} {what}");
        Error::new(ErrorKind::Fault, message)
    }
}

fn in_root(fault: &Fault<'_>, root: &RootInfo, bytes: u64) -> String {
    let sort = match (root.space, root.bytes) {
        (AddressSpace::Global | AddressSpace::Constant, Err(_)) => "buffer".to_owned(),
        (space, _) => format!("{} memory", space.name()),
    };
    let (name, layout) = (&root.name, fault.site.layout);
    let [offset, size, bytes, each] =
        [fault.offset.into(), layout.size.into(), bytes.into(), root.element_bytes.into()];
    let (first, last, length): (i128, i128, i128) =
        (i128::div_euclid(offset, each), i128::div_euclid(offset + size - 1, each), bytes / each);
    if offset >= 0 && offset + size <= bytes {
        let place = match offset % i128::from(layout.align) {
            0 => "its address".to_owned(),
            _ => format!("the byte offset, {offset},"),
        };
        return format!(
            "{size} bytes at index {first} of {sort} `{name}`, which is misaligned: {place} must \
             be a multiple of {} (vloadN and vstoreN need no alignment)",
            layout.align
        );
    }
    let span = if first == last { String::new() } else { format!(" to {last}") };
    format!("index {first}{span} of {sort} `{name}`, out of bounds: its length is {length}")
}
