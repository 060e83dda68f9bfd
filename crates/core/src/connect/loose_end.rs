//! Pinned copper that stops short is carried on from there. A cheaper way round it would leave all of it unused.

use copperwave_board::{Point, nearest_on_segment};

use super::search::{Haul, Way};
use super::spot::{Member, Spot};
use super::{Grower, Standing};
use crate::net::is_pinned;

/// A loose end, and the spot of another piece that it stops short of.
struct Stub<'s> {
    at: Point,
    own: &'s Spot,
    mate: &'s Spot,
}

impl Stub<'_> {
    fn on_mate(&self) -> Point {
        nearest_on_segment(self.at, self.mate.spine.0, self.mate.spine.1)
    }
}

impl Grower<'_> {
    /// Between the tree and the spot's piece, if either stops short of the other and can be carried on.
    pub(super) fn way_by_loose_end(&self, spot: &Spot, work: &mut u64) -> Option<Way> {
        let in_tree = |other: &Spot| self.stock.standing(other.piece) == Standing::InTree;
        let in_piece = |other: &Spot| other.piece == spot.piece;
        let stubs: Vec<_> = self.loose_ends.places().iter().filter_map(|&at| self.stub_at(at)).collect();
        let from = stubs.iter().find(|stub| in_tree(stub.own) && in_piece(stub.mate));
        let to = stubs.iter().find(|stub| in_piece(stub.own) && in_tree(stub.mate));
        let ((on_tree, tree_side), (on_piece, piece_side)) = match (from, to) {
            (Some(from), Some(to)) => ((from.at, from.own), (to.at, to.own)),
            (Some(from), None) => ((from.at, from.own), (from.on_mate(), from.mate)),
            (None, Some(to)) => ((to.on_mate(), to.mate), (to.at, to.own)),
            (None, None) => return None,
        };
        let nearest = (on_tree.distance(on_piece), on_tree, on_piece);
        let aim = Spot { nearest, tree_layers: tree_side.layers, ..*piece_side };
        let tree =
            from.map_or_else(|| self.stock.all().iter().filter(|spot| in_tree(spot)).collect(), |stub| vec![stub.own]);
        let piece =
            to.map_or_else(|| self.stock.all().iter().filter(|spot| in_piece(spot)).collect(), |stub| vec![stub.own]);
        self.search(&tree, &piece, &aim, Haul::Light, aim.corridor().grown(self.bounds.margin), work)
    }

    fn stub_at(&self, at: Point) -> Option<Stub<'_>> {
        let ends_there = |spot: &&Spot| {
            matches!(spot.what, Member::Routed(copper) if is_pinned(copper.item()))
                && [spot.spine.0, spot.spine.1].contains(&at)
        };
        let own = self.stock.all().iter().find(ends_there)?;
        let stubs = self.stock.all().iter().filter(|spot| spot.piece != own.piece).map(|mate| Stub { at, own, mate });
        stubs.min_by_key(|stub| stub.on_mate().distance(at) as i64)
    }
}
