//! Ground vias for fast signals: one beside each change of layer, for the current that returns, and a fence along each
//! radio line.

use copperwave_board::{Copper, LayerSet, NetId, Nm, Point, Shape, Track};
use copperwave_circuit::{Intent, Role};
use copperwave_geometry::heading;

use super::Stitcher;
use crate::pairs::RETURN_REACH;
use crate::power::returns::{SCAN, places_round};
use crate::power::room::Urgency;

/// A twentieth of a wavelength at 5 GHz.
const FENCE_PITCH: Nm = Nm::from_um(1500);

/// How much further out than it must a via of a fence may stand, in steps of [`SCAN`].
const FENCE_LEEWAY: i64 = 6;

impl Stitcher<'_> {
    pub(super) fn serve_fast_signals(&mut self, intent: &Intent) {
        let (router, board) = (self.room.router, self.room.board());
        let with_role = |role| board.net_ids().filter(move |&net| intent.net(net).role() == role);
        let paired = intent.pairs.iter().flat_map(|pair| pair.nets.iter().copied());
        let named =
            board.net_ids().filter(|&net| board.net(net).partner.is_some() && !intent.net(net).carries_current());
        let timed = intent.matched.iter().flat_map(|group| group.nets(board)).chain(with_role(Role::Clock));
        let urgent = paired.chain(named).chain(with_role(Role::Rf)).map(|net| (net, Urgency::Useful));
        for (net, urgency) in urgent.chain(timed.map(|net| (net, Urgency::Spare))) {
            for copper in router.wiring(net).copper.iter().filter(|copper| matches!(copper, Copper::Via(_))) {
                self.serve_via(copper.ends().0, urgency);
            }
        }
        for net in with_role(Role::Rf) {
            router.wiring(net).tracks().for_each(|track| self.fence(net, track));
        }
    }

    fn has_hole_within(&self, at: Point, reach: Nm) -> bool {
        self.holes_near(&Shape::disc(at, Nm::ZERO), reach).iter().any(|hole| hole.distance(at) <= reach.f64())
    }

    /// The layers on which a via would join a fill, if one of those is no island.
    fn layers_joined(&self, at: Point) -> LayerSet {
        let pieces = self.pieces_at(at);
        let is_live = pieces.iter().any(|&piece| self.live[piece]);
        pieces.iter().filter(|_| is_live).map(|&piece| self.poured.pieces[piece].fill.layer).collect()
    }

    fn serve_via(&mut self, via: Point, urgency: Urgency) {
        if self.has_hole_within(via, RETURN_REACH) {
            return;
        }
        let suits = |&at: &Point| self.layers_joined(at).len() > 1 && self.takes_via(at, urgency);
        if let Some(at) = places_round(via, self.room.plan().via.diameter).find(suits) {
            self.add_via(at);
        }
    }

    fn fence(&mut self, net: NetId, track: &Track) {
        let (along, count) = (heading(track.start, track.end), (track.length() + FENCE_PITCH / 2).0 / FENCE_PITCH.0);
        let least = (track.width + self.room.plan().via.diameter) / 2 + self.room.board().net(net).class.clearance;
        for (index, side) in (0..count).flat_map(|index| [(index, 1.0), (index, -1.0)]) {
            let post = track.start.part_way(track.end, 2 * index + 1, 2 * count);
            let place = |step: i64| post + Point::round(along.turn_90() * side * (least + SCAN * step).f64());
            let suits = |&at: &Point| {
                let layers = self.layers_joined(at);
                layers.len() > 1 && layers.contains(track.layer) && self.takes_via(at, Urgency::Spare)
            };
            let found = (0..=FENCE_LEEWAY).map(place).find(suits);
            if let Some(at) = found.filter(|&at| !self.has_hole_within(at, FENCE_PITCH * 6 / 10)) {
                self.add_via(at);
            }
        }
    }
}
