//! Draws a net of a bus to where its companions run, by a surcharge on each step elsewhere.

use copperwave_board::Track;
use copperwave_grid::{BLOCK, Lattice, Node, first_in_block};
use rustc_hash::FxHashSet;

use crate::params::cost::CORRIDOR_REACH;

/// It is only as fine as a block, so it costs a flood next to nothing. Combing closes the gaps that are left.
#[derive(Clone, Debug, Default)]
pub struct Corridor {
    /// By their first cells.
    blocks: FxHashSet<usize>,
    astray: u32,
}

impl Corridor {
    /// A step outside it costs `astray` on top, unless there are no tracks to follow.
    pub fn beside<'t>(lattice: &Lattice, tracks: impl Iterator<Item = &'t Track>, astray: u32) -> Self {
        let (size, mut blocks) = (lattice.size(), FxHashSet::default());
        let half_block = lattice.pitch().0 * BLOCK as i64 / 2;
        let sides = |at: u16, count: usize| {
            [at.saturating_sub(CORRIDOR_REACH), at.saturating_add(CORRIDOR_REACH).min(count as u16 - 1)]
        };
        for piece in tracks.take_while(|_| astray > 0).flat_map(|track| track.pieces(track.length().0 / half_block + 1))
        {
            let middle = lattice.nearest(piece.start.midpoint(piece.end), piece.layer);
            for row in sides(middle.row, size.rows) {
                let corners = sides(middle.column, size.columns).map(|column| Node { row, column, ..middle });
                blocks.extend(corners.map(|corner| first_in_block(size.index(corner))));
            }
        }
        Self { astray: if blocks.is_empty() { 0 } else { astray }, blocks }
    }

    /// The surcharge for a step outside it.
    pub fn astray(&self) -> u32 {
        self.astray
    }

    /// For a step into a cell.
    #[inline(always)]
    pub fn surcharge(&self, index: usize) -> u32 {
        if self.astray == 0 || self.blocks.contains(&first_in_block(index)) { 0 } else { self.astray }
    }
}
