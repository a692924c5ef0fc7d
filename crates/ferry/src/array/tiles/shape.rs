//! The shapes of tiles, and the table that chooses them.

use ferry_runtime::support::{self, Form};

use super::Operator;
use crate::array::source::Source;
use crate::array::stored::VECTOR_BYTES;
use crate::library::{File, Recipe};
use crate::{Backend, Device};

const RUNS: File = File { name: "runs.cl", text: include_str!("runs.cl") };
const GROUP: File = File { name: "group.cl", text: include_str!("group.cl") };

/// An item's elements times their expression's weight, which bounds the unrolled code.
const MOST_UNROLLED_WEIGHT: usize = 256;
/// Local memory that a kernel needs besides its staged tile, for each item.
const LOCAL_BYTES_PER_ITEM: usize = 16;

/// Each field is a power of two.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    /// In a group.
    pub items: usize,
    /// The items that shuffle together.
    team: usize,
    /// The pieces of a tile that are loaded one after another.
    parts: usize,
    /// The runs of an item in each of them.
    rows: usize,
    /// The elements of a run.
    width: usize,
}

/// A row of the tuning table.
struct Tuning {
    items: usize,
    /// The 32-bit registers that an item fills with elements.
    registers: usize,
}

/// The local memory that is left for a tile's elements.
fn local_room(device: &Device, items: usize) -> usize {
    device.local_memory_bytes() as usize - items * LOCAL_BYTES_PER_ITEM
}

impl Shape {
    pub fn for_reduction(device: &Device, source: &Source, operator: &Operator) -> Self {
        let weight = source.weight() + operator.weight();
        let tuning = match support::form(device) {
            Form::Chunks => Tuning { items: 1, registers: 16 },
            // With so little to compute, one large group is enough for a short array.
            Form::Fast if weight == 1 => Tuning { items: 1024, registers: 16 },
            Form::Fast | Form::Portable => Tuning { items: 256, registers: 16 },
        };
        Self::fit(device, tuning, source.widest_bytes(), weight)
    }

    pub fn for_scan(device: &Device, source: &Source, operator: &Operator) -> Self {
        let (items, registers, parts) = match support::form(device) {
            Form::Chunks | Form::Portable => (256, 16, 1),
            Form::Fast => (256, 32, 2),
        };
        let weight = source.weight() + operator.weight();
        let part = Self::fit(device, Tuning { items, registers }, source.widest_bytes(), weight);
        // Elements wait as they were loaded, and a run of wider results must still be one store.
        let width = part.width.min(VECTOR_BYTES / operator.bytes());
        let waiting_bytes = (parts - 1) * part.tile() * source.ty().bytes().max(4);
        let parts = if waiting_bytes <= local_room(device, items) { parts } else { 1 };
        Self { parts, rows: part.rows * part.width / width, width, ..part }
    }

    pub fn for_filter(device: &Device, values: &Source, mask: &Source) -> Self {
        let (items, registers, staged_bytes) = match support::form(device) {
            Form::Chunks | Form::Portable => (256, 16usize, 16 << 10),
            // Through Vulkan, a tile of one part is the faster.
            Form::Fast if device.backend() == Backend::Vulkan => (256, 32, 32 << 10),
            Form::Fast => (256, 16, 32 << 10),
        };
        let room = local_room(device, items);
        let words = 1 << (room.min(staged_bytes) / 4).ilog2();
        let tuning = Tuning { items, registers: registers.min(words / items) };
        let widest = values.widest_bytes().max(mask.widest_bytes());
        let part = Self::fit(device, tuning, widest, values.weight() + mask.weight());
        // Some devices give a whole word of local memory to each narrower element.
        Self { parts: words / values.ty().bytes().div_ceil(4) / part.tile(), ..part }
    }

    fn fit(device: &Device, tuning: Tuning, element_bytes: usize, weight: usize) -> Self {
        let items = 1 << tuning.items.min(device.max_local_items() as usize).ilog2();
        let team = support::sub_group_size(device).map_or(1, |size| size as usize);
        let elements = tuning.registers / element_bytes.div_ceil(4);
        let elements = 1 << elements.min(MOST_UNROLLED_WEIGHT / weight).max(1).ilog2();
        let width = (VECTOR_BYTES / element_bytes).min(elements);
        let team = if team <= items { team } else { 1 };
        Self { items, team, parts: 1, rows: elements / width, width }
    }

    /// The same, for values that cannot be shuffled.
    pub fn without_teams(self) -> Self {
        Self { team: 1, ..self }
    }

    pub fn teams(self) -> usize {
        self.items / self.team
    }

    /// The elements of a tile.
    pub fn tile(self) -> usize {
        self.parts * self.items * self.rows * self.width
    }

    /// Adds `runs.cl` and `group.cl` to a recipe that has `Acc` and `combine`.
    pub fn declare(self, recipe: Recipe) -> Recipe {
        let recipe = recipe.define("GROUP", self.items).define("TEAM", self.team);
        recipe
            .define("PARTS", self.parts)
            .define("ROWS", self.rows)
            .define("WIDTH", self.width)
            .file(RUNS)
            .file(GROUP)
    }
}
