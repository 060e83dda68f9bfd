//! With the board legal, reroutes each branch round all the rest, for fewer vias and shorter trees.

use std::collections::VecDeque;

use copperwave_board::{Copper, NetId, Nm, Rect};
use rayon::prelude::*;

use crate::change::Change;
use crate::connect::{Bounds, connect, missing};
use crate::field::{Prices, layer_factor, via_worth};
use crate::graph::Graph;
use crate::improve::{Proposal, improve};
use crate::pairs::is_coupled;
use crate::plan::NetPlan;
use crate::router::Router;
use crate::wave::STEP;
use crate::wiring::Wiring;

/// A change must save this much track, or it would only chase the grid's noise.
const WORTHWHILE: Nm = Nm::from_um(100);

/// A net with more branches than this is only ever rerouted a branch at a time.
const SMALL_TREE: usize = 7;

const PASSES: u32 = 2;

/// Neighbouring lifts get in each other's way, so only one pair in this many is tried at once, up to a limit.
const LIFTS_PER_PAIR: usize = 7;
const MOST_AT_ONCE: usize = 8;

/// A part of a net to reroute.
struct Lift {
    /// An earlier change may have cut or merged some of a branch; it is what now holds this piece.
    first: Copper,
    is_whole: bool,
    focus: Option<Rect>,
}

pub fn prices() -> Prices {
    Prices { overlap: None, graze: 0, via: Nm::from_um(28_000), cross_grain: 0, front_upright: false, greed: 1.3 }
}

pub fn polish(router: &mut Router, nets: &[NetId]) {
    router.grid.ground.fade_history(0);
    let mut nets = nets.to_vec();
    for pass in 0..PASSES {
        router.clock.report("polishing", pass + 1, router.missing());
        let changed = improve(router, &nets, true, polish_net);
        // A net that moved leaves room to others; when few did, another pass would not pay.
        if changed.len() * 8 < nets.len() {
            break;
        }
        nets.reverse();
    }
}

/// What copper costs, in nanometres of plain track.
fn worth(router: &Router, net: NetId, copper: &Copper) -> f64 {
    let (plan, grid) = (router.plan.net(net), &router.grid);
    match copper {
        Copper::Via(via) => via_worth(plan, &prices()).f64() + 3e6 * crate::tidy::pad_crowding(router, via),
        Copper::Track(track) => {
            let toll = grid.ground.mean_toll(&grid.lattice, copper.ends(), track.layer, net) / f64::from(STEP);
            let neck = if router.is_neck(track) { 4.0 } else { 0.0 };
            track.length().f64() * (layer_factor(&router.plan, plan, track.layer) + toll + neck) + 50_000.0
        }
    }
}

/// Of the copper that `other` lacks, with the stretches inside pads that tidying will add.
fn worth_beyond(router: &Router, net: NetId, wiring: &Wiring, other: &Wiring) -> f64 {
    let own = wiring.beyond(other);
    let copper: f64 = own.copper.iter().map(|copper| worth(router, net, copper)).sum();
    copper + own.ties.iter().map(|tie| tie.at.distance(tie.anchor)).sum::<f64>()
}

fn branches_of(wiring: &Wiring) -> Vec<Vec<Copper>> {
    let mut branches = vec![Vec::new(); wiring.copper.len()];
    for (label, copper) in Graph::new(wiring).branches().into_iter().zip(&wiring.copper) {
        branches[label].push(*copper);
    }
    branches.retain(|branch| !branch.is_empty());
    branches
}

/// A large net's branches are rerouted several at a time. One that runs into another's change goes again.
fn polish_net(router: &Router, net: NetId) -> Proposal {
    let (plan, state) = (router.plan.net(net), router.net(net));
    let (mut wiring, mut work) = (state.wiring.clone(), 0);
    if state.missing > 0 {
        return (None, 0);
    }
    let mut lifts = lifts(router, plan, &wiring);
    let at_once = (lifts.len() / LIFTS_PER_PAIR * 2).clamp(1, MOST_AT_ONCE);
    while !lifts.is_empty() && !router.clock.has_run_out() {
        let batch: Vec<_> = lifts.drain(..at_once.min(lifts.len())).collect();
        let (before, labels) = (wiring.clone(), Graph::new(&wiring).branches());
        let reroute = |lift: &Lift| rerouted(router, plan, &before, &labels, lift);
        let proposals: Vec<_> = batch.par_iter().with_max_len(1).map(reroute).collect();
        for (lift, (better, expanded)) in batch.into_iter().zip(proposals) {
            work += expanded;
            let Some(better) = better else { continue };
            let is_sound = |both: &Wiring| missing(plan, both) == 0 && router.would_be_legal(net, both);
            if wiring == before {
                wiring = better;
            } else if let Some(both) = Change::between(&before, &better).applied_to(&wiring).filter(is_sound) {
                wiring = both;
            } else {
                lifts.push_front(lift);
            }
        }
    }
    (Some(wiring), work)
}

/// What may be worth rerouting: the whole of a small tree, then each branch that is not direct already.
fn lifts(router: &Router, plan: &NetPlan, wiring: &Wiring) -> VecDeque<Lift> {
    let among_fills = plan.fills().next().is_some();
    let mut parts = branches_of(wiring);
    if (2..=SMALL_TREE).contains(&parts.len()) && !among_fills {
        parts.insert(0, wiring.copper.clone());
    }
    parts.retain(|part| !part.iter().any(|copper| is_coupled(copper.item())));
    let lift = |part: Vec<Copper>| {
        let area = Rect::around(part.iter().flat_map(|copper| <[_; 2]>::from(copper.ends())))?;
        let (long, short) = (area.width().max(area.height()).f64(), area.width().min(area.height()).f64());
        let price: f64 = part.iter().map(|copper| worth(router, plan.net, copper)).sum();
        let is_direct = price < (long + short * 0.42) * 1.03 + 300_000.0;
        let is_whole = part.len() == wiring.copper.len();
        (among_fills || !is_direct).then_some(Lift { first: part[0], is_whole, focus: among_fills.then_some(area) })
    };
    parts.into_iter().filter_map(lift).collect()
}

/// `labels` are the wiring's branches.
fn rerouted(router: &Router, plan: &NetPlan, wiring: &Wiring, labels: &[usize], lift: &Lift) -> Proposal {
    let net = plan.net;
    let Ok(first) = wiring.copper.binary_search(&lift.first) else { return (None, 0) };
    if wiring.copper.iter().zip(labels).any(|(copper, &label)| label == labels[first] && is_coupled(copper.item())) {
        return (None, 0);
    }
    let kept = if lift.is_whole { Wiring::default() } else { wiring.without(|index| labels[index] == labels[first]) };
    let saving = |new: &Wiring| worth_beyond(router, net, wiring, new) - worth_beyond(router, net, new, wiring);
    let limit =
        (saving(&kept) * prices().greed * f64::from(STEP) / router.grid.lattice.pitch().f64()) as u32 + 2 * STEP;
    let margin = Nm::from_um(if lift.focus.is_some() { 2500 } else { 6000 });
    let attempt = connect(router, plan, kept, &prices(), Bounds { margin, limit: Some(limit), focus: lift.focus });

    let is_better = attempt.missing == 0
        && saving(&attempt.wiring) > WORTHWHILE.f64()
        && router.would_be_legal(net, &attempt.wiring)
        && !attempt.wiring.beyond(wiring).copper.iter().any(|copper| router.bites_fill(copper));
    (is_better.then_some(attempt.wiring), attempt.work)
}
