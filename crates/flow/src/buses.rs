//! Draws the nets of each bus together into a bundle at one pitch.

use copperwave_board::{NetId, Nm, Vec2};
use copperwave_circuit::{Group, Intent};
use copperwave_core::optimise::tidy::{self, Bundle, Pull};
use copperwave_core::params::tidy::COMFORT;
use copperwave_core::state::Router;

/// A bus is drawn together only where that costs next to no length.
const PULL: Pull = Pull { worth: 0.4, detour: 0.08, margin: Nm::from_um(2500), late_entry: None };

pub fn comb(router: &mut Router, intent: &Intent) {
    // Nets that may need meanders must keep the room round them.
    let matched: Vec<_> = intent.matched.iter().flat_map(|group| group.nets(router.board())).collect();
    let is_free = |bus: &&Group| !bus.nets.iter().any(|net| matched.contains(net));
    let bundle = |bus: &Group| {
        let clearance = bus.nets.iter().map(|&net| router.board().net(net).class.clearance).max().unwrap_or(Nm::ZERO);
        Bundle { nets: from_the_middle_out(router, &bus.nets), gap: clearance + COMFORT.min(clearance / 2), pull: PULL }
    };
    let bundles: Vec<_> = intent.buses.iter().filter(is_free).map(bundle).collect();
    tidy::comb(router, &bundles);
}

/// The nets that have new tracks, so ordered that none has to reach across a later one to follow an earlier one.
fn from_the_middle_out(router: &Router, nets: &[NetId]) -> Vec<NetId> {
    let centre = |&net: &NetId| {
        let weighted =
            router.wiring(net).tracks().map(|track| (track.start.midpoint(track.end).vec(), track.length().f64()));
        let (sum, length) =
            weighted.fold((Vec2::ZERO, 0.0), |(sum, total), (at, length)| (sum + at * length, total + length));
        (length > 0.0).then(|| (net, sum / length))
    };
    let mut centres: Vec<_> = nets.iter().filter_map(centre).collect();
    let middle = centres.iter().fold(Vec2::ZERO, |sum, &(_, at)| sum + at) / centres.len().max(1) as f64;
    centres.sort_by_key(|&(_, at)| (at - middle).hypot2().sqrt() as i64);
    centres.into_iter().map(|(net, _)| net).collect()
}
