//! The sizes that the kernels are built with, by the device's properties.

use ferry_runtime::support::{self, Form};

use crate::{Backend, Device, ScalarType};

const UNITS_IF_UNKNOWN: u32 = 64;

/// What a group of `product.cl` makes of C, and what one item makes of that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    pub size: [usize; 2],
    pub part: [usize; 2],
    pub depth: usize,
}

/// A group of `panel_in_registers.cl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Strips {
    pub items: usize,
    /// For each item.
    pub rows: usize,
    pub width: usize,
    /// How many columns of an earlier strip are fetched before they are needed.
    pub ahead: usize,
}

const fn tile(size: [usize; 2], part: [usize; 2], depth: usize) -> Tile {
    Tile { size, part, depth }
}

const fn strips(items: usize, rows: usize, width: usize, ahead: usize) -> Strips {
    Strips { items, rows, width, ahead }
}

// Largest first. The fast ones, here and below, were measured on an H100.
const FAST_FLOAT_TILES: &[Tile] = &[tile([128, 64], [8, 8], 8), tile([64, 64], [8, 4], 16)];
const FAST_DOUBLE_TILES: &[Tile] = &[tile([128, 64], [8, 8], 8), tile([64, 64], [8, 4], 8)];
const PORTABLE_FLOAT_TILES: &[Tile] = &[tile([128, 128], [8, 8], 8), tile([64, 64], [8, 4], 8)];
const PORTABLE_DOUBLE_TILES: &[Tile] = &[tile([64, 64], [4, 4], 8), tile([32, 32], [4, 4], 4)];

/// Tried first for a sum of at least `LONG_SUM` terms, which outweighs its slower start and end.
const FAST_FLOAT_TILE_FOR_LONG_SUMS: Tile = tile([128, 128], [16, 8], 8);
const LONG_SUM: usize = 1024;

// Shortest first.
const FAST_FLOAT_STRIPS: &[Strips] = &[
    strips(256, 2, 8, 8),
    strips(256, 4, 8, 8),
    strips(512, 4, 8, 4),
    strips(512, 8, 4, 4),
    strips(512, 16, 4, 2),
    strips(512, 32, 2, 1),
];
const FAST_DOUBLE_STRIPS: &[Strips] = &[
    strips(256, 2, 8, 8),
    strips(256, 4, 8, 8),
    strips(512, 4, 4, 4),
    strips(512, 8, 4, 1),
    strips(512, 16, 2, 1),
    strips(512, 32, 1, 1),
];
const PORTABLE_STRIPS: &[Strips] = &[strips(256, 2, 8, 2), strips(256, 8, 4, 1)];

pub(super) struct Tuning {
    pub form: Form,
    pub units: usize,
    /// The columns that are factored between two updates of the rest.
    pub panel: usize,
    /// In a group that walks through global memory; a power of two.
    pub items: usize,
    /// The columns that a group takes when rows are exchanged, and when a triangle is solved.
    pub exchanged_columns: usize,
    pub solved_columns: usize,
    /// The tile of `product_on_cpu.cl`, a multiple of 8, and the depth of its slabs.
    pub core_tile: usize,
    pub core_depth: usize,
    tiles: &'static [Tile],
    tile_for_long_sums: Option<Tile>,
    pub strips: &'static [Strips],
    bytes: usize,
    local_bytes: usize,
    most_items: usize,
}

impl Tuning {
    pub fn of(device: &Device, ty: ScalarType) -> Self {
        let (form, bytes) = (support::form(device), ty.bytes());
        let local_bytes = device.local_memory_bytes() as usize;
        let most_items = device.max_local_items() as usize;
        let (tiles, strips) = match (form, ty) {
            (Form::Chunks, _) => (&[][..], &[][..]),
            (Form::Fast, ScalarType::F32) => (FAST_FLOAT_TILES, FAST_FLOAT_STRIPS),
            (Form::Fast, _) => (FAST_DOUBLE_TILES, FAST_DOUBLE_STRIPS),
            (_, ScalarType::F32) => (PORTABLE_FLOAT_TILES, PORTABLE_STRIPS),
            _ => (PORTABLE_DOUBLE_TILES, PORTABLE_STRIPS),
        };
        let suits_long_sums = (form, ty) == (Form::Fast, ScalarType::F32)
            && matches!(device.backend(), Backend::Cuda | Backend::OpenCl);
        let is_roomy = local_bytes >= 256 << 10;
        let items = if form == Form::Chunks { 1 } else { 1 << most_items.min(256).ilog2() };
        Self {
            form,
            units: device.compute_units().unwrap_or(UNITS_IF_UNKNOWN).max(1) as usize,
            panel: match form {
                Form::Chunks if is_roomy => 64,
                Form::Chunks => 32,
                _ => items.min(128),
            },
            items,
            exchanged_columns: 4,
            solved_columns: if form == Form::Chunks { 64 } else { 4 },
            core_tile: if is_roomy { 96 } else { 24 },
            core_depth: if is_roomy { 128 } else { 32 },
            tiles,
            tile_for_long_sums: suits_long_sums.then_some(FAST_FLOAT_TILE_FOR_LONG_SUMS),
            strips,
            bytes,
            local_bytes,
            most_items,
        }
    }

    /// The largest tile that keeps most compute units busy, or else the smallest. `None` on a CPU.
    pub fn tile(&self, m: usize, n: usize, k: usize) -> Option<Tile> {
        let fills_device =
            |tile: &Tile| (m / tile.size[0]) * (n / tile.size[1]) >= self.units * 3 / 4;
        let fits = |tile: &Tile| {
            let slabs = 2 * tile.depth * ((tile.size[0] + tile.size[1]) * self.bytes + 32);
            slabs <= self.local_bytes && tile.items() <= self.most_items
        };
        let first = self.tile_for_long_sums.filter(|_| k >= LONG_SUM);
        let largest = first.iter().chain(self.tiles).copied().filter(fits).find(fills_device);
        largest.or(self.tiles.last().copied())
    }

    /// `None` if a panel of this height must stay in memory.
    pub fn strips(&self, height: usize) -> Option<Strips> {
        let holds = |s: &Strips| s.items * s.rows >= height && s.items <= self.most_items;
        self.strips.iter().copied().find(holds)
    }
}

impl Tile {
    pub fn items(self) -> usize {
        self.size[0] / self.part[0] * (self.size[1] / self.part[1])
    }
}
