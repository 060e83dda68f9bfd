//! Pinned copper that stops short is carried on from there. A cheaper way round it would leave all of it unused.

use copperwave_board::{Nm, Point, Rect, nearest_on_segment};

use super::search::{Haul, Way};
use super::spot::{Member, Spot};
use super::stock::Stock;
use super::{Grower, Standing};
use crate::net::is_pinned;
use crate::params::connect::FIRST_REACH;

/// A loose end, and the spot of another piece that it stops short of.
pub struct Stub {
    at: Point,
    own: Spot,
    mate: Spot,
}

impl Stub {
    pub fn at(at: Point, stock: &Stock) -> Option<Self> {
        let ends_there = |spot: &&Spot| {
            matches!(spot.what, Member::Routed(copper) if is_pinned(copper.item()))
                && [spot.spine.0, spot.spine.1].contains(&at)
        };
        let around = |reach: Nm| stock.near(Rect::spanning(at, at).grown(reach));
        let own = *around(Nm::ZERO).find(ends_there)?;
        let gap = |spot: &Spot| Nm::round(nearest_on_segment(at, spot.spine.0, spot.spine.1).distance(at));
        let is_other = |spot: &&Spot| spot.piece != own.piece;
        let near = around(FIRST_REACH).filter(is_other).min_by_key(|spot| gap(spot));
        let anywhere = || stock.all().iter().filter(is_other).min_by_key(|spot| gap(spot));
        Some(Self { at, own, mate: *near.filter(|spot| gap(spot) <= FIRST_REACH).or_else(anywhere)? })
    }

    fn on_mate(&self) -> Point {
        nearest_on_segment(self.at, self.mate.spine.0, self.mate.spine.1)
    }
}

impl Grower<'_> {
    /// Between the tree and the spot's piece, if either stops short of the other and can be carried on.
    pub(super) fn way_by_loose_end(&self, spot: &Spot, work: &mut u64) -> Option<Way> {
        let in_tree = |other: &Spot| self.stock.standing(other.piece) == Standing::InTree;
        let in_piece = |other: &Spot| other.piece == spot.piece;
        let from = self.stubs.iter().find(|stub| in_piece(&stub.mate) && in_tree(&stub.own));
        let to = self.stubs.iter().find(|stub| in_piece(&stub.own) && in_tree(&stub.mate));
        let ((on_tree, tree_side), (on_piece, piece_side)) = match (from, to) {
            (Some(from), Some(to)) => ((from.at, from.own), (to.at, to.own)),
            (Some(from), None) => ((from.at, from.own), (from.on_mate(), from.mate)),
            (None, Some(to)) => ((to.on_mate(), to.mate), (to.at, to.own)),
            (None, None) => return None,
        };
        let nearest = (on_tree.distance(on_piece), on_tree, on_piece);
        let aim = Spot { nearest, tree_layers: tree_side.layers, ..piece_side };
        let corridor = aim.corridor().grown(self.bounds.margin);
        let tree =
            from.map_or_else(|| self.stock.near(corridor).filter(|it| in_tree(it)).collect(), |it| vec![&it.own]);
        let piece =
            to.map_or_else(|| self.stock.near(corridor).filter(|it| in_piece(it)).collect(), |it| vec![&it.own]);
        self.search(&tree, &piece, &aim, Haul::Light, corridor, work)
    }
}
