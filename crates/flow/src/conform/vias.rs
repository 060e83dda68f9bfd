//! Adds vias on the tracks of a net that has fewer than a rule asks for.

use copperwave_board::{Copper, NetId, Nm, Point};
use copperwave_core::optimise::tidy::pad_crowding;
use copperwave_core::state::Router;

/// Between the places that are tried along a track.
const STRIDE: Nm = Nm::from_um(250);

/// Returns whether any was added.
pub(super) fn add_missing(router: &mut Router) -> bool {
    let mut any = false;
    let nets: Vec<_> = router.plan().routed().filter(|plan| plan.vias_allowed).map(|plan| plan.net).collect();
    for net in nets {
        let (fewest, size) = (router.board().course(net).fewest_vias as usize, router.plan().net(net).via);
        let mut missing = fewest.saturating_sub(vias_of(router, net).count());
        for at in if missing > 0 { places(router, net) } else { Vec::new() } {
            let via = router.board().through_via(net, at, size.diameter, size.drill);
            if missing > 0 && pad_crowding(router, &via) <= 0.0 && router.layout().is_clear(&Copper::Via(via)) {
                router.add_fittings(net, [Copper::Via(via)]);
                (missing, any) = (missing - 1, true);
            }
        }
    }
    any
}

fn vias_of(router: &Router, net: NetId) -> impl Iterator<Item = Point> {
    router.layout().vias().filter(move |via| via.net == Some(net)).map(|via| via.at)
}

/// Those nearest to a via of the net come first, since a second one there may share its current.
fn places(router: &Router, net: NetId) -> Vec<Point> {
    let pieces = router.wiring(net).tracks().flat_map(|track| track.pieces(track.length().0 / STRIDE.0 + 1));
    let (mut places, vias): (Vec<_>, Vec<_>) =
        (pieces.map(|piece| piece.end).collect(), vias_of(router, net).collect());
    places.sort_by_cached_key(|at| vias.iter().map(|via| via.distance(*at) as i64).min());
    places
}
