//! Settles shallow disputes off the grid, by pushing tracks and vias apart.
//!
//! Negotiation is good at deciding who passes on which side of whom, and poor at making a whole bundle move over by a
//! hair. Where nothing crosses, the copper round a dispute is cut into short links and relaxed until all gaps hold.

mod mesh;

use copperwave_board::{NetId, Nm, Point, Rect};
use copperwave_layout::Owner;
use mesh::Mesh;
use rayon::prelude::*;

use crate::change::Change;
use crate::router::Router;

/// Copper this near to a dispute may move.
const RADIUS: Nm = Nm::from_um(2500);

/// Disputes this near to each other are settled together, or not at all.
const NEIGHBOURLY: Nm = Nm::from_um(1200);

/// A larger knot is left to the negotiation.
const LARGEST_KNOT: Nm = Nm::from_um(12_000);

#[derive(Clone, Debug)]
struct Knot {
    places: Vec<Point>,
    crossed: bool,
}

/// Returns whether any dispute among these nets was settled.
pub fn shove(router: &mut Router, nets: &[NetId]) -> bool {
    let mut knots = knots(router, nets);
    let is_small = |knot: &Knot| {
        Rect::around(knot.places.iter().copied()).is_some_and(|area| area.width().max(area.height()) < LARGEST_KNOT)
    };
    knots.retain(|knot| !knot.crossed && is_small(knot));
    let relaxed = |router: &Router, knot: &Knot| Mesh::new(router, &knot.places, RADIUS).relaxed();
    let trials: Vec<_> = knots.par_iter().with_max_len(1).map(|knot| relaxed(router, knot)).collect();
    let applied = |router: &Router, changes: Vec<(NetId, Change)>| -> Option<Vec<_>> {
        changes.iter().map(|(net, change)| Some((*net, change.applied_to(&router.net(*net).wiring)?))).collect()
    };
    let mut settled = 0;
    for (knot, (trial, work)) in knots.iter().zip(trials) {
        router.work += work;
        // A trial is stale if an earlier knot has moved the same copper.
        let afresh = || applied(router, relaxed(router, knot).0?);
        let Some(wirings) = trial.and_then(|changes| applied(router, changes).or_else(afresh)) else { continue };
        if router.plan.etch.is_some_and(|etch| wirings.iter().any(|(_, wiring)| !etch.can_make(wiring))) {
            continue;
        }
        let involved: Vec<_> = wirings.iter().map(|&(net, _)| net).collect();
        let before: Vec<_> = involved.iter().map(|&net| (net, router.net(net).wiring.clone())).collect();
        let trouble_before = trouble(router, &involved);
        wirings.into_iter().for_each(|(net, wiring)| router.rewire_unseen(net, wiring));
        if trouble(router, &involved) < trouble_before {
            settled += 1;
        } else {
            before.into_iter().for_each(|(net, wiring)| router.rewire_unseen(net, wiring));
        }
    }
    router.update_claims();
    log::trace!("shoved {settled} of {} knots apart", knots.len());
    settled > 0
}

/// The connections missing, and the number of items that the nets are at odds with.
fn trouble(router: &Router, nets: &[NetId]) -> (usize, usize) {
    let pairs_of = |&net: &NetId| {
        router.conflicts(net).into_iter().map(move |(index, obstruction)| {
            let place = obstruction.place(&router.net(net).wiring.copper[index]);
            (net, obstruction.part.net, place.x / NEIGHBOURLY.0, place.y / NEIGHBOURLY.0)
        })
    };
    let mut pairs: Vec<_> = nets.par_iter().flat_map_iter(pairs_of).collect();
    pairs.sort_unstable();
    pairs.dedup();
    (router.missing(), pairs.len())
}

fn knots(router: &Router, nets: &[NetId]) -> Vec<Knot> {
    let mut knots: Vec<Knot> = Vec::new();
    for &net in nets {
        for (index, obstruction) in router.conflicts(net) {
            let place = obstruction.place(&router.net(net).wiring.copper[index]);
            // With centre lines this near, there is no telling which way to push.
            let core =
                if let Owner::Added(_) = obstruction.part.owner { obstruction.part.shape.radius() } else { Nm::ZERO };
            let mut knot = Knot {
                places: vec![place],
                crossed: obstruction.spacing.from_centre + core - obstruction.shortfall < Nm::from_um(20),
            };
            for other in
                knots.extract_if(.., |other| other.places.iter().any(|known| known.distance(place) < NEIGHBOURLY.f64()))
            {
                knot.places.extend(other.places.into_iter().filter(|known| known.distance(place) > 100_000.0));
                knot.crossed |= other.crossed;
            }
            knots.push(knot);
        }
    }
    knots
}
