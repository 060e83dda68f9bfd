//! Wins room for a ground via beside each via of a pair that is walled in by other tracks.
//!
//! Stitching serves the rest, from the room that is left in the end.

use copperwave_board::{Copper, LayerSet, NetId, Nm, Point, Vec2};
use copperwave_circuit::Role;
use copperwave_core::state::Router;

use super::Power;
use super::room::{Room, Urgency};
use crate::pairs::{RETURN_REACH, has_return, paired_nets};
use crate::rejoin::Rivals;

/// Places round a via are tried on rings this far apart, and about as far apart on each.
pub const SCAN: Nm = Nm::from_um(100);

/// The places that are tried for one via, each at the cost of a search for every net in the way.
const TRIES: usize = 10;

/// A place this near to one that failed would fail too.
const SAME_PLACE: Nm = Nm::from_um(600);

/// The most track that the nets in the way may gain, a via counting as some.
const MOST_HARM: Nm = Nm::from_um(8000);

/// The places for a ground's via of this diameter that would serve a signal's via, the nearest first.
pub fn places_round(via: Point, diameter: Nm) -> impl Iterator<Item = Point> {
    (diameter.0..RETURN_REACH.0).step_by(SCAN.0 as usize).flat_map(move |radius| {
        let count = radius * 4 / SCAN.0;
        let turn = move |step: i64| Vec2::from_angle(std::f64::consts::TAU * step as f64 / count as f64);
        (0..count).map(move |step| via + Point::round(turn(step) * radius as f64))
    })
}

impl Power<'_> {
    /// For a legal board whose tracks are not yet in their final shape.
    pub fn clear_room_for_returns(&self, router: &mut Router) {
        let is_sandwich = |&net: &NetId| self.is_ground(net) && self.zoning.poured_layers(net).len() > 1;
        let grounds = Vec::from_iter(router.board().net_ids().filter(is_sandwich).filter(|&net| self.is_fresh(net)));
        let paired = if grounds.is_empty() { Vec::new() } else { paired_nets(router.board(), self.intent) };
        let is_fast =
            |&&net: &&NetId| self.is_plain(net) || matches!(self.intent.net(net).role(), Role::Clock | Role::Rf);
        let copper = paired.iter().filter(is_fast).flat_map(|&net| &router.wiring(net).copper);
        for via in Vec::from_iter(copper.filter_map(|it| if let Copper::Via(via) = it { Some(*via) } else { None })) {
            for &ground in &grounds {
                if !router.clock().has_run_out() && !has_return(router.layout(), self.intent, &via) {
                    self.serve(router, ground, via.at, &paired);
                }
            }
        }
    }

    fn serve(&self, router: &mut Router, ground: NetId, via: Point, paired: &[NetId]) {
        let mut options = self.room(router, ground).map_or(Vec::new(), |room| self.taken_places(&room, via, paired));
        for _ in 0..TRIES {
            let Some((spare, rivals)) = options.pop() else { break };
            let lay = |router: &mut Router| {
                router.add_fittings(ground, [spare]);
                rivals.make_way(router).is_some_and(|harm| harm < MOST_HARM)
            };
            if router.transaction(lay) {
                break;
            }
            options.retain(|(other, _)| other.ends().0.distance(spare.ends().0) > SAME_PLACE.f64());
        }
    }

    /// The vias that would serve, each with the nets in its way, and the best last. There are none if a place is free.
    fn taken_places(&self, room: &Room, via: Point, paired: &[NetId]) -> Vec<(Copper, Rivals)> {
        // Most of a skeleton will go.
        let is_skeleton = |net: NetId| net != room.net && self.zoning.is_mostly_poured(net);
        let may_move = |net: NetId| (self.is_plain(net) && !paired.contains(&net)) || is_skeleton(net);
        let mut options = Vec::new();
        for at in places_round(via, room.plan().via.diameter) {
            let spare = Copper::Via(room.via_at(at));
            let Some(rivals) = Rivals::of(room.router, &[spare], may_move) else { continue };
            if room.would_take_via(at, &[], Urgency::Useful) && grounded_layers(room, at).len() > 1 {
                if rivals.nets().is_empty() {
                    return Vec::new();
                }
                options.push((spare, rivals));
            }
        }
        options.sort_by_cached_key(|(_, rivals)| rivals.nets().len());
        options.reverse();
        options
    }
}

/// Those on which a zone of the net covers a place.
fn grounded_layers(room: &Room, at: Point) -> LayerSet {
    let zones = room.board().zones.iter().filter(|zone| zone.net == Some(room.net) && zone.holds(at));
    zones.fold(LayerSet::NONE, |layers, zone| layers | zone.layers)
}
