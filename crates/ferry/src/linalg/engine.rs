//! Builds and launches the kernels for one queue and one type.

use std::time::Duration;

use ferry_runtime::support::{self, Form};

use super::tuning::{Strips, Tile, Tuning};
use super::view::{Shape, View};
use crate::library::{File, Programs, Recipe};
use crate::{Arg, DeviceKind, Grid, Queue, Result, ScalarType};

macro_rules! file {
    ($name:literal) => {
        File { name: $name, text: include_str!(concat!("kernels/", $name)) }
    };
}

/// What a compute unit does in a nanosecond, roughly: bytes moved, and multiply-adds of floats.
const GPU_UNIT_RATES: (f64, f64) = (12.0, 128.0);
const CPU_UNIT_RATES: (f64, f64) = (1.0, 1.0);

static PROGRAMS: Programs<(Form, ScalarType, Variant)> = Programs::new();

/// One program. Those that take long to compile stand alone, and are built only if a size needs them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variant {
    Common,
    /// `along_k` is for A and for B.
    Product {
        tile: Tile,
        along_k: [bool; 2],
        is_aligned: bool,
    },
    Strips(Strips),
}

pub(super) struct Engine {
    pub queue: Queue,
    pub ty: ScalarType,
    pub tuning: Tuning,
}

impl Engine {
    pub fn new(queue: &Queue, ty: ScalarType) -> Self {
        Self { queue: queue.clone(), ty, tuning: Tuning::of(queue.device(), ty) }
    }

    pub fn uninitialised(&self, shape: Shape) -> Result<View> {
        View::uninitialised(&self.queue, self.ty, shape)
    }

    pub fn launch(&self, variant: Variant, name: &str, grid: Grid, args: &[Arg<'_>]) -> Result<()> {
        let key = (self.tuning.form, self.ty, variant);
        let program = PROGRAMS.get(self.queue.device(), &key, || self.recipe(variant))?;
        self.queue.launch(&program.kernel(name)?, grid, args).map(drop)
    }

    /// Adds the time that reading or writing so many elements takes.
    pub fn moving(&self, grid: Grid, elements: usize) -> Grid {
        self.lasting(grid, elements as f64 * self.ty.bytes() as f64 / self.unit_rates().0)
    }

    /// Adds the time that so many multiply-adds take.
    pub fn computing(&self, grid: Grid, products: f64) -> Grid {
        self.lasting(grid, products * (self.ty.bytes() / 4) as f64 / self.unit_rates().1)
    }

    fn unit_rates(&self) -> (f64, f64) {
        if self.queue.device().kind() == DeviceKind::Gpu { GPU_UNIT_RATES } else { CPU_UNIT_RATES }
    }

    fn lasting(&self, grid: Grid, nanoseconds_on_one_unit: f64) -> Grid {
        let nanoseconds = nanoseconds_on_one_unit / self.tuning.units as f64;
        support::expecting(grid, Duration::from_nanos(nanoseconds as u64))
    }

    pub fn recipe(&self, variant: Variant) -> Recipe {
        let tuning = &self.tuning;
        let recipe = Recipe::default()
            .define("REAL_BITS", 8 * self.ty.bytes())
            .define("PANEL", tuning.panel)
            .file(file!("real.cl"));
        let recipe = match variant {
            Variant::Common => {
                let recipe = (recipe.define("ITEMS", tuning.items))
                    .define("EXCHANGED_COLUMNS", tuning.exchanged_columns)
                    .define("SOLVED_COLUMNS", tuning.solved_columns)
                    .file(file!("layout.cl"))
                    .file(file!("norms.cl"))
                    .file(file!("exchange.cl"))
                    .file(file!("pivot.cl"))
                    .file(file!("panel_in_memory.cl"));
                match tuning.form {
                    Form::Chunks => (recipe.define("TILE", tuning.core_tile))
                        .define("DEPTH", tuning.core_depth)
                        .file(file!("product_on_cpu.cl"))
                        .file(file!("triangle_on_cpu.cl")),
                    _ => recipe.file(file!("triangle.cl")),
                }
            }
            Variant::Product { tile, along_k, is_aligned } => (recipe.define("DEPTH", tile.depth))
                .define("TILE_M", tile.size[0])
                .define("TILE_N", tile.size[1])
                .define("PART_M", tile.part[0])
                .define("PART_N", tile.part[1])
                .define("A_ALONG_K", u8::from(along_k[0]))
                .define("B_ALONG_K", u8::from(along_k[1]))
                .define("ALIGNED", u8::from(is_aligned))
                .file(file!("product.cl")),
            Variant::Strips(strips) => (recipe.define("ITEMS", strips.items))
                .define("ROWS", strips.rows)
                .define("STRIP", strips.width)
                .define("AHEAD", strips.ahead)
                .define("CHAINED", u8::from(tuning.form == Form::Fast))
                .file(file!("pivot.cl"))
                .file(file!("panel_in_registers.cl")),
        };
        // SAFETY: a `View` lies inside its buffer, and each caller checks that its views' shapes
        // fit. The only indices that come from memory are pivots, which are clamped where they are
        // used, and tickets and row numbers, which the host fills in and no user can reach.
        unsafe { recipe.unchecked() }
    }
}
