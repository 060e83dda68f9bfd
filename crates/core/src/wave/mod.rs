//! Lee's wave (C. Y. Lee, 1961). It sees only cells and prices.

mod breadth_first;
mod flood;
mod front;
mod labels;
mod least_cost;
mod queue;
mod race;
#[cfg(test)]
mod reference;
#[cfg(test)]
mod tests;

pub use breadth_first::BreadthFirst;
use copperwave_board::{LayerId, LayerSet};
use copperwave_grid::{Node, Size, Window};

pub use flood::{BlockField, FLOOD_RANGE};
pub use least_cost::{LeastCost, Status};
pub use race::{Ends, Port, WaveKind, Waves};

pub use crate::params::{DIAGONAL_STEP, STEP};

/// The price of what cannot be done. Sums of a few of these do not overflow.
pub const BLOCKED: u32 = 1 << 23;

/// The heading at a source and after a via.
pub const NO_HEADING: usize = 8;

/// What the cells cost one net. Prices are plain numbers, so that the wave's inner loop need not branch.
pub trait Field {
    /// The surcharge for a straight step into a cell.
    fn enter(&self, index: usize, heading: usize) -> u32;

    /// The same for the cells of one tile, which a field may have a quicker way to.
    #[inline(always)]
    fn in_tile_of(&self, _index: usize) -> impl Fn(usize, usize) -> u32 {
        #[inline(always)]
        |index, heading| self.enter(index, heading)
    }

    /// The surcharge for a via at a site.
    fn via(&self, site: usize) -> u32;

    /// The same where a via that joins just these layers may be cheaper than `through`, which is the above.
    #[inline(always)]
    fn via_between(&self, _site: usize, _from: LayerId, _to: LayerId, through: u32) -> u32 {
        through
    }

    /// Whether a via may lead from one layer to another.
    #[inline(always)]
    fn joins(&self, _from: LayerId, _to: LayerId) -> bool {
        true
    }
}

/// What moves cost wherever they are made.
#[derive(Clone, Debug)]
pub struct Moves {
    pub layers: LayerSet,
    /// By layer and direction.
    pub steps: Vec<[u32; 8]>,
    /// For a turn of 0, 45 and 90 degrees.
    pub bends: [u32; 3],
    pub via: u32,
}

/// The estimate of what is left to pay, which draws the wave towards its target.
#[derive(Clone, Copy, Debug)]
pub struct Heuristic {
    pub cells: Window,
    pub layers: LayerSet,
    /// Per straight step, per diagonal step, and for being on none of the layers.
    /// While these are under the true prices, the path found is a cheapest one.
    pub straight: u32,
    pub diagonal: u32,
    pub via: u32,
}

impl Heuristic {
    #[inline(always)]
    fn estimate(&self, node: Node) -> u32 {
        self.estimate_on_layer(node) + if self.layers.contains(node.layer) { 0 } else { self.via }
    }

    #[inline(always)]
    fn estimate_on_layer(&self, node: Node) -> u32 {
        let outside = |at: u16, low: u16, high: u16| u32::from(low.saturating_sub(at) | at.saturating_sub(high));
        let across = outside(node.column, self.cells.left, self.cells.right);
        let down = outside(node.row, self.cells.top, self.cells.bottom);
        across.max(down) * self.straight + across.min(down) * (self.diagonal - self.straight)
    }
}

pub struct Search<'a, F> {
    pub field: &'a F,
    pub moves: &'a Moves,
    pub size: Size,
    /// Invariant: it lies within [`Size::interior`].
    pub window: Window,
    pub heuristic: Heuristic,
    /// Paths that would cost more are not looked for.
    pub limit: u32,
}

/// A way from a source to a target. Neighbours on different layers are joined by a via.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub nodes: Vec<Node>,
    pub cost: u32,
}
