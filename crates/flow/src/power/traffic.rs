//! Where signals would run if they had the board to themselves. A link that is laid across them would send each of them
//! through two vias, so it pays for every one.

use copperwave_board::{NetId, Nm, Pad, Rect, Shape};
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::{Prices, price_of};
use copperwave_core::params::cost::HISTORY_PER_SURCHARGE;
use copperwave_core::state::{Router, View};
use copperwave_grid::Node;
use rayon::prelude::*;

use super::Power;

/// The length of track that a link pays for crossing one signal.
const CROSSING: Nm = Nm::from_um(3000);

/// The signals with a surface pad this near to a link are asked.
const REACH: Nm = Nm::from_um(2000);

/// Only the way in which a signal sets out matters.
const PRICES: Prices = Prices { heuristic_weight: 2.0, ..Prices::FIRST };

/// Marks the ways of the signals near `areas` as history, which the caller must fade.
pub fn mark(router: &mut Router, power: &Power, areas: &[Rect]) {
    let is_near = |pad: &&Pad| pad.is_surface() && areas.iter().any(|area| area.grown(REACH).contains(pad.position));
    let is_signal =
        |&net: &NetId| !power.looks_after(net) && router.plan().net(net).wanted && router.net(net).missing > 0;
    let near = router.board().pads.iter().filter(is_near);
    let mut signals: Vec<_> = near.filter_map(|pad| pad.net).filter(is_signal).collect();
    signals.sort_unstable();
    signals.dedup();

    let view = router.view(&signals);
    for lane in signals.par_iter().with_max_len(1).map(|&net| Lane::of(view, net, areas)).collect::<Vec<_>>() {
        router.add_history(&lane.cells, lane.history);
        router.add_work(lane.work);
    }
}

/// The cells that one signal would claim.
struct Lane {
    cells: Vec<Node>,
    /// For each cell, so that a way straight across pays [`CROSSING`].
    history: u32,
    work: u64,
}

impl Lane {
    fn of(view: View, net: NetId, areas: &[Rect]) -> Self {
        let (plan, lattice) = (view.plan().net(net), &view.grid().lattice);
        let attempt = connect(view, plan, view.wiring(net).clone(), &PRICES, Bounds::UNLIMITED);
        let (radius, mut cells) = (plan.width + view.board().net(net).class.clearance, Vec::new());
        for track in attempt.wiring.tracks() {
            let claim = Shape::Capsule { a: track.start, b: track.end, radius };
            if areas.iter().any(|area| area.grown(REACH * 2).overlaps(claim.bounds())) {
                let visit = |node, at| cells.extend(claim.contains(at).then_some(node));
                lattice.whole().around_segment(track.start, track.end, radius, track.layer, visit);
            }
        }
        cells.sort_unstable();
        cells.dedup();
        let per_step = f64::from(price_of(lattice, CROSSING)) * lattice.pitch().f64() / (radius * 2).f64();
        Self { cells, history: per_step as u32 * HISTORY_PER_SURCHARGE, work: attempt.work }
    }
}
