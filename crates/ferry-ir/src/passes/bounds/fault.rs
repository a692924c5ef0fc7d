//! The record that a kernel leaves of a bad access, and the key to it.

use crate::module::Location;
use crate::types::{AddressSpace, Layout};

/// A launch's record: its site's number from 1 (0 for no fault), the root's number, and then the
/// offset and the three global ids, each as a low and a high word.
pub const RECORD_WORDS: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct FaultTable {
    pub sites: Vec<Site>,
    pub roots: Vec<RootInfo>,
    /// Offsets have this many bits.
    pub offset_bits: u32,
}

/// One checked access in the source.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub location: Location,
    pub kind: AccessKind,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Update,
}

#[derive(Clone, Debug)]
pub struct RootInfo {
    pub name: String,
    pub space: AddressSpace,
    /// Of what the user counts in it: the innermost element of an array.
    pub element_bytes: u64,
    /// Its size, or the index of the parameter whose argument gives that.
    pub bytes: Result<u64, u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault<'a> {
    pub site: &'a Site,
    /// `None` for a pointer that is null, unset, or made from a number.
    pub root: Option<&'a RootInfo>,
    pub offset: i64,
    pub item: [u64; 3],
}

impl FaultTable {
    pub fn read(&self, record: &[u32; RECORD_WORDS]) -> Option<Fault<'_>> {
        let wide = |at: usize| u64::from(record[at]) | u64::from(record[at + 1]) << 32;
        let unused = 64 - self.offset_bits;
        Some(Fault {
            site: self.sites.get(record[0].checked_sub(1)? as usize)?,
            root: record[1].checked_sub(1).and_then(|root| self.roots.get(root as usize)),
            offset: (wide(2) << unused).cast_signed() >> unused,
            item: [4, 6, 8].map(wide),
        })
    }
}
