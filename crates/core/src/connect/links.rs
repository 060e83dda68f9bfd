//! Lays a net's links: the connections from pad to pad that must be direct, and so come before the rest of its tree.

use copperwave_board::{PadId, Rect};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::Grower;
use super::search::Haul;
use super::spot::{Member, Spot};
use crate::net::Load;
use crate::params::connect::{DEAREST_LINK, LINK_MARGIN, LINK_TRIES};

impl Grower<'_> {
    /// Each leads from its first pad to its second, or to copper that joins that already.
    /// Returns whether it laid any. The spots and standings are then out of date.
    pub(super) fn lay_links(&mut self, links: &[[PadId; 2]]) -> bool {
        if links.is_empty() || self.bounds.focus.is_some() {
            return false;
        }
        let pad_of = |spot: &Spot| match spot.what {
            Member::Landing(terminal, number) => self.plan.terminal(terminal).landings[number].pad(),
            _ => None,
        };
        let spots: FxHashMap<PadId, Spot> =
            self.stock.all().iter().filter_map(|spot| Some((pad_of(spot)?, *spot))).collect();
        let (mut joined, mut any) = (UnionFind::new(self.stock.piece_limit()), false);
        for ends in links {
            let [Some(mut to), Some(from)] = ends.map(|pad| spots.get(&pad).copied()) else { continue };
            if joined.equiv(usize::from(from.piece), usize::from(to.piece)) {
                continue;
            }
            let haul = if from.is_stout || to.is_stout { Haul::Full } else { Haul::Light };
            to.is_heavy = false;
            to.measure_to(&from);
            let (area, mut work) = (Rect::spanning(from.spine.0, to.spine.0).grown(LINK_MARGIN), 0);
            let is_at_hand = |spot: &&Spot| {
                spot.piece == from.piece && matches!(spot.what, Member::Routed(_)) && spot.bounds().overlaps(area)
            };
            let senses = |spot: Spot| matches!(spot.what, Member::Landing(terminal, _) if self.plan.terminal(terminal).load == Load::Sense);
            let at_hand = self.stock.all().iter().filter(|_| !senses(to)).filter(is_at_hand);
            let sources: Vec<_> =
                at_hand.map(|spot| Spot { origin: Some(from.spine.0), ..*spot }).chain([from]).collect();
            // Within its margin a link can always cross other nets, and would do so for ever.
            let is_patient = self.router.net(self.plan.net).tries < LINK_TRIES;
            let way = self.search(&Vec::from_iter(&sources), &[&to], &to, haul, area, &mut work);
            if let Some(way) = way.filter(|way| is_patient || way.path.cost < DEAREST_LINK) {
                self.lay(&way);
                any |= joined.union(usize::from(from.piece), usize::from(to.piece));
            }
            self.attempt.work += work;
        }
        any
    }
}
