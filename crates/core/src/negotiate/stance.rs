//! How a net's terms change as its disputes, and the whole job, drag on.
//!
//! Overlaps that stay cheap for long, beside dear vias, give the fewest vias but take the most work. So a small board
//! gets just that, and the terms grow hastier with the work already done.

use copperwave_board::{NetId, Nm, Point, Rect};

use super::Terms;
use super::disputes::Grievance;
use crate::connect::Bounds;
use crate::field::{Leave, Prices};
use crate::graph::Graph;
use crate::router::Router;
use crate::wiring::Wiring;

const CHEAPEST_VIA: Nm = Nm::from_um(2000);

/// From this much work on, most rip-ups lift only the copper within [`NEARBY`] of a dispute.
const HASTY_WORK: u64 = 3_000_000;
const NEARBY: Nm = Nm::from_um(4000);

/// The factor by which the price of overlapping rises in a round.
pub fn growth(work: u64) -> f64 {
    1.12 + (work as f64 / 10e6).min(0.3)
}

pub fn prices(router: &Router, net: NetId, base: Prices) -> Prices {
    let (tries, work) = (f64::from(router.net(net).tries), router.work as f64);
    Prices {
        via: Nm::round(base.via.f64() / (1.0 + tries * (work / 80e6).min(0.2))).max(CHEAPEST_VIA),
        // A graze that neighbours have not made room for by now is as bad as a crossing.
        graze: (f64::from(base.graze) + tries / 2.0).min(30.0) as u32,
        greed: (base.greed + tries * (work / 100e6).min(0.04)).min(3.0),
        ..base
    }
}

pub fn bounds(router: &Router, net: NetId) -> Bounds {
    // A net that is everywhere would start each wave from thousands of cells, so it looks far only now and then.
    let tries = router.net(net).tries;
    let margin = match router.plan.net(net).mostly_poured {
        true if tries > 3 && !tries.is_multiple_of(4) => Nm::from_um(3000),
        true => Nm::from_um(5000 + 500 * i64::from(tries.min(8))),
        false => Nm::from_um(5000 + 500 * i64::from(tries.min(60))),
    };
    Bounds { margin, limit: None, focus: None }
}

/// What a dispute adds to the history of its cells.
pub fn history(router: &Router, net: NetId) -> u32 {
    5 + router.net(net).tries / 7
}

/// The last resorts that a net has earned by its tries.
pub fn leave(router: &Router, net: NetId, terms: &Terms) -> Leave {
    let (state, plan, offer) = (router.net(net), router.plan.net(net), terms.on_offer.unwrap_or_default());
    // A wide track's trouble is most often a fine pad, where nothing but a neck will do.
    let neck_after = if plan.widths.len() > 2 || !plan.poured.is_empty() { 3 } else { 16 };
    Leave {
        neck_down: state.leave.neck_down || (offer.neck_down && state.tries >= neck_after),
        cross_planes: state.leave.cross_planes || offer.cross_planes,
        via_in_pad: state.leave.via_in_pad || offer.via_in_pad,
    }
}

/// For a net that cannot be joined even by overlapping others: the next thing to allow it.
pub fn next_resort(router: &Router, net: NetId) -> Leave {
    let leave = router.net(net).leave;
    match leave {
        Leave { neck_down: false, .. } if router.plan.net(net).widths.len() > 1 => Leave { neck_down: true, ..leave },
        Leave { cross_planes: false, .. } if !router.plan.planes.is_empty() => Leave { cross_planes: true, ..leave },
        _ => Leave { via_in_pad: true, ..leave },
    }
}

/// What stays of a net's wiring when it is ripped up.
pub fn kept_wiring(router: &Router, net: NetId, grievance: &Grievance) -> Wiring {
    let (wiring, tries) = (&router.net(net).wiring, router.net(net).tries);
    if grievance.copper.is_empty() {
        return wiring.clone();
    }
    if router.work > HASTY_WORK && tries >= 2 && tries % 3 != 0 {
        return wiring.with_holes(&grievance.places, NEARBY);
    }
    let branches = Graph::new(wiring).branches();
    let mut lifted = vec![false; branches.len()];
    grievance.copper.iter().for_each(|&index| lifted[branches[index]] = true);
    // A stubborn dispute may come from the shape of the tree rather than from one branch.
    if tries % 4 == 3 {
        let bounds = |(a, b): (Point, Point)| Rect::spanning(a, b);
        let around: Vec<_> =
            grievance.copper.iter().map(|&index| bounds(wiring.copper[index].ends()).grown(NEARBY)).collect();
        for (copper, &branch) in wiring.copper.iter().zip(&branches) {
            lifted[branch] = lifted[branch] || around.iter().any(|area| area.overlaps(bounds(copper.ends())));
        }
    }
    wiring.without(|index| lifted[branches[index]])
}
