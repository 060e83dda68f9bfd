//! With the board legal, reroutes each branch round all the rest, for fewer vias and shorter trees.

use std::collections::VecDeque;

use copperwave_board::{Copper, NetId, Nm, Rect};
use copperwave_grid::ViaType;
use rayon::prelude::*;

use crate::connect::{Bounds, connect};
use crate::cost::{Prices, via_worth};
use crate::net::{Branches, Change, Graph, Load, NetPlan, Wiring, is_pinned};
use crate::optimise::tidy::pad_crowding;
use crate::optimise::{Proposal, improve_by_search};
use crate::params::STEP;
use crate::params::connect::{MANY_SPOTS, SHORT_HAUL};
use crate::params::polish::{
    CROWDED_VIA, DIRECT_FACTOR, DIRECT_SLACK, LONGEST_DOG_BONE, MARGIN, MARGIN_AMONG_FILLS, MOST_AT_ONCE,
    MOST_COPPER_VISITS, NECK_FACTOR, RIP_UPS_PER_TWO, SEGMENT, SMALL_TREE, WORTHWHILE,
};
use crate::state::{Router, View};

/// A part of a net to reroute.
struct RipUp {
    /// An earlier change may have cut or merged some of a branch; it is what now holds this piece.
    first: Copper,
    is_whole: bool,
    focus: Option<Rect>,
    /// What it costs beyond a straight track, in nanometres.
    excess: f64,
}

pub fn polish(router: &mut Router, nets: &[NetId]) {
    router.fade_history(0);
    router.clock().report("polishing", 1, router.missing());
    improve_by_search(router, nets, polish_net);
}

/// What copper costs, in nanometres of plain track.
fn worth(router: &Router, net: NetId, copper: &Copper) -> f64 {
    let (plan, grid) = (router.plan().net(net), router.grid());
    match copper {
        Copper::Via(via) => {
            (via_worth(plan, &Prices::POLISH) + plan.via_surcharge(ViaType::of(via))).f64()
                + CROWDED_VIA * pad_crowding(router, via)
        }
        Copper::Track(track) => {
            let toll = grid.costs.mean_toll(&grid.lattice, copper.ends(), track.layer, net) / f64::from(STEP);
            let neck = if router.is_neck(track) { NECK_FACTOR } else { 0.0 };
            let thin = f64::from(plan.trunk_surcharge(track.width)) / f64::from(STEP);
            track.length().f64() * (plan.on(track.layer).price_factor + toll + neck + thin) + SEGMENT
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
    let branches = Graph::new(wiring).branches();
    let mut copper_of = branches.table(Vec::new());
    branches.iter().zip(&wiring.copper).for_each(|(branch, copper)| copper_of[branch].push(*copper));
    copper_of.into_iter().filter(|copper| !copper.is_empty()).collect()
}

/// A large net's branches are rerouted several at a time. One that runs into another's change goes again.
fn polish_net(router: View, net: NetId) -> Proposal {
    let (plan, state) = (router.plan().net(net), router.net(net));
    let (mut wiring, mut work) = (router.wiring(net).clone(), 0);
    if state.missing > 0 {
        return (None, 0);
    }
    let mut rip_ups = rip_ups(&router, plan, &wiring);
    let at_once = (rip_ups.len() / RIP_UPS_PER_TWO * 2).clamp(1, MOST_AT_ONCE);
    while !rip_ups.is_empty() && !router.clock().has_run_out() {
        let batch: Vec<_> = rip_ups.drain(..at_once.min(rip_ups.len())).collect();
        let (before, branches) = (wiring.clone(), Graph::new(&wiring).branches());
        let reroute = |rip_up: &RipUp| rerouted(router, plan, &before, &branches, rip_up);
        let proposals: Vec<_> = batch.par_iter().with_max_len(1).map(reroute).collect();
        for (rip_up, (better, expanded)) in batch.into_iter().zip(proposals) {
            work += expanded;
            let Some(better) = better else { continue };
            let is_sound = |both: &Wiring| plan.missing(both) == 0 && router.would_be_legal(net, both);
            if wiring == before {
                wiring = better;
            } else if let Some(both) = Change::between(&before, &better).applied_to(&wiring).filter(is_sound) {
                wiring = both;
            } else {
                rip_ups.push_front(rip_up);
            }
        }
    }
    (Some(wiring), work)
}

/// What may be worth rerouting: the whole of a small tree, then each branch that is not direct already.
fn rip_ups(router: &Router, plan: &NetPlan, wiring: &Wiring) -> VecDeque<RipUp> {
    let among_fills = plan.fills().next().is_some();
    let is_local = among_fills || wiring.copper.len() + plan.terminals.len() > MANY_SPOTS;
    let mut parts = branches_of(wiring);
    if (2..=SMALL_TREE).contains(&parts.len()) && !among_fills {
        parts.insert(0, wiring.copper.clone());
    }
    parts.retain(|part| !part.iter().any(|copper| is_pinned(copper.item())));
    // Among fills a search knows nothing of links, and would join a sense terminal to whatever is nearest.
    let senses = || wiring.ties.iter().filter(|tie| among_fills && plan.terminal(tie.terminal).load == Load::Sense);
    parts.retain(|part| !senses().any(|tie| part.iter().any(|copper| <[_; 2]>::from(copper.ends()).contains(&tie.at))));
    let rip_up = |part: Vec<Copper>| {
        let area = Rect::around(part.iter().flat_map(|copper| <[_; 2]>::from(copper.ends())))?;
        let (long, short) = (area.width().max(area.height()).f64(), area.width().min(area.height()).f64());
        let price: f64 = part.iter().map(|copper| worth(router, plan.net, copper)).sum();
        let straight = long + short * 0.42;
        // A short haul never claims the widest trunk, so it is no worse for lacking it.
        let lightness = plan.trunks.get(1).filter(|_| straight < SHORT_HAUL.f64());
        let lightness = lightness.map_or(0.0, |&trunk| f64::from(plan.trunk_surcharge(trunk)) / f64::from(STEP));
        let is_direct = match among_fills {
            true => is_dog_bone(router, &part),
            false => price < straight * (DIRECT_FACTOR + lightness) + DIRECT_SLACK,
        };
        let is_whole = part.len() == wiring.copper.len();
        let excess = price - straight;
        (!is_direct).then_some(RipUp { first: part[0], is_whole, focus: is_local.then_some(area), excess })
    };
    let mut rip_ups: Vec<_> = parts.into_iter().filter_map(rip_up).collect();
    let most = MOST_COPPER_VISITS / wiring.copper.len().max(1);
    if rip_ups.len() > most {
        rip_ups.sort_by(|one, other| other.excess.total_cmp(&one.excess));
        rip_ups.truncate(most);
    }
    rip_ups.into()
}

/// A short stub to a via that stands clear of the pads. A fill on another layer cannot be reached better.
fn is_dog_bone(router: &Router, branch: &[Copper]) -> bool {
    let (mut length, mut vias) = (Nm::ZERO, 0);
    for copper in branch {
        match copper {
            Copper::Track(track) if !router.is_neck(track) => length = length + track.length(),
            Copper::Via(via) if pad_crowding(router, via) == 0.0 => vias += 1,
            _ => return false,
        }
    }
    vias == 1 && length < LONGEST_DOG_BONE
}

fn rerouted(router: View, plan: &NetPlan, wiring: &Wiring, branches: &Branches, rip_up: &RipUp) -> Proposal {
    let net = plan.net;
    let Ok(first) = wiring.copper.binary_search(&rip_up.first) else { return (None, 0) };
    let ripped = branches.of(first);
    if wiring.copper.iter().zip(branches.iter()).any(|(copper, branch)| branch == ripped && is_pinned(copper.item())) {
        return (None, 0);
    }
    let kept = if rip_up.is_whole { Wiring::default() } else { wiring.without(|index| branches.of(index) == ripped) };
    let saving = |new: &Wiring| worth_beyond(&router, net, wiring, new) - worth_beyond(&router, net, new, wiring);
    let limit = (saving(&kept) * Prices::POLISH.heuristic_weight * f64::from(STEP)
        / router.grid().lattice.pitch().f64()) as u32
        + 2 * STEP;
    let margin = if rip_up.focus.is_some() { MARGIN_AMONG_FILLS } else { MARGIN };
    let attempt =
        connect(router, plan, kept, &Prices::POLISH, Bounds { margin, limit: Some(limit), focus: rip_up.focus });

    let is_better = attempt.missing == 0
        && saving(&attempt.wiring) > WORTHWHILE.f64()
        && router.would_be_legal(net, &attempt.wiring)
        && !attempt.wiring.beyond(wiring).copper.iter().any(|copper| router.bites_fill(copper));
    (is_better.then_some(attempt.wiring), attempt.work)
}
