//! Moves and fills whole matrices.

use super::engine::{Engine, Variant};
use super::view::View;
use crate::{Arg, Buffer, Grid, Result, args};

/// Nearly square, so that a group reads whole sectors of memory in both directions.
const TRANSPOSING_GROUP: [usize; 2] = [8, 16];

impl Engine {
    /// `square` has no gaps.
    pub fn transpose_in_place(&self, square: &View) -> Result<()> {
        let n = square.rows;
        let grid = self.moving(Grid::new([n, n]).local(TRANSPOSING_GROUP), 4 * n * n);
        let arguments = args![Arg::untyped(&square.buffer), square.start, n];
        self.launch(Variant::Common, "transpose_in_place", grid, arguments)
    }

    /// The two may have any layouts.
    pub fn copy(&self, to: &View, from: &View) -> Result<()> {
        assert!((to.rows, to.columns) == (from.rows, from.columns));
        self.fill("copy", to, &[&from.arguments()])
    }

    /// Row i of `to` gets row `row_order[i]` of `from`.
    pub fn gather_rows(&self, to: &View, from: &View, row_order: &Buffer<u32>) -> Result<()> {
        assert!((to.rows, to.columns) == (from.rows, from.columns));
        self.fill("gather_rows", to, &[&from.arguments(), args![row_order]])
    }

    /// As [`gather_rows`](Self::gather_rows) from the identity.
    pub fn gather_identity(&self, to: &View, row_order: &Buffer<u32>) -> Result<()> {
        self.fill("gather_identity", to, &[args![row_order]])
    }

    fn fill(&self, kernel: &str, to: &View, inputs: &[&[Arg<'_>]]) -> Result<()> {
        let grid = self.moving(Grid::new(to.extents()), 4 * to.rows * to.columns);
        self.launch(
            Variant::Common,
            kernel,
            grid,
            &[&to.arguments()[..], &inputs.concat()].concat(),
        )
    }
}
