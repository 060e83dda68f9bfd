//! Turns a routing with conflicts into a legal one, giving up as few connections as it can.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, BinaryHeap};

use copperwave_board::rules::Item;
use copperwave_board::{Copper, NetId};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::conflicts::{ConflictGraph, conflict_cells, rival};
use crate::connect::{Bounds, connect};
use crate::cost::Prices;
use crate::net::{BranchId, Branches, Graph, Relaxations, is_pinned};
use crate::params::legalise::{
    BARGING_HISTORY, BARGING_MARGIN, BARGING_OVERLAP, EXIT, EXIT_HISTORY, FAULT_HISTORY, HASTY_VIA, HASTY_WEIGHT, TRIES,
};
use crate::state::Router;
use crate::wave::FLOOD_RANGE;

type Branch = (NetId, BranchId);

/// Rips up branches that are in conflict, those with the most rivals first.
pub fn rip_up_conflicts(router: &mut Router) {
    let branches_of = |&net: &NetId| (net, Graph::new(router.wiring(net)).branches());
    let branches: FxHashMap<_, _> = router.routed_nets().par_iter().map(branches_of).collect();
    let ripped = cover(router, rivalries(router, &branches));
    let nets = BTreeSet::from_iter(ripped.iter().map(|&(net, _)| net));
    let before = router.checkpoint_of(nets.iter().copied());
    for &net in &nets {
        router.rewire(net, router.wiring(net).without(|index| ripped.contains(&(net, branches[&net].of(index)))));
    }
    for (net, old) in nets.into_iter().filter_map(|net| Some((net, before.wiring(net)?))) {
        // A dog-bone could not get its place back later.
        let (mut wiring, layout) = (router.wiring(net).clone(), router.layout());
        let is_spared = |copper: &&Copper| is_pinned(copper.item()) && layout.is_clear(copper);
        if old.copper.iter().any(|copper| is_spared(&copper)) {
            wiring.copper.extend(old.copper.iter().filter(is_spared));
            wiring.ties.extend(&old.ties);
            router.rewire(net, wiring.normalised());
        }
    }
}

/// For each branch in conflict, the branches that it is too near to. It is its own rival for all that will not move,
/// and for pinned vias.
fn rivalries(router: &Router, branches: &FxHashMap<NetId, Branches>) -> FxHashMap<Branch, FxHashSet<Branch>> {
    let branch_of = |net: NetId, item: Item| {
        let copper = match item {
            Item::Track(track) => Copper::Track(*track),
            Item::Via(via) => Copper::Via(*via),
            _ => return None,
        };
        Some((net, branches.get(&net)?.of(router.wiring(net).copper.binary_search(&copper).ok()?)))
    };
    let edges_of = |&net: &NetId| {
        router.conflicts(net).into_iter().map(move |(index, found)| {
            let own = (net, branches[&net].of(index));
            let items = [router.wiring(net).copper[index].item(), router.layout().item(found.part.owner)];
            let other = rival(&found).and_then(|net| branch_of(net, items[1])).unwrap_or(own);
            match items.map(|item| (is_pinned(item), matches!(item, Item::Via(_)))) {
                [(true, true), (false, _)] => (other, other),
                [(false, _), (true, true)] => (own, own),
                _ => (own, other),
            }
        })
    };
    let mut rivals = FxHashMap::<_, FxHashSet<_>>::default();
    for (one, other) in router.routed_nets().par_iter().flat_map_iter(edges_of).collect::<Vec<_>>() {
        rivals.entry(one).or_default().insert(other);
        rivals.entry(other).or_default().insert(one);
    }
    rivals
}

/// Few branches, of which every conflict has one.
fn cover(router: &Router, mut rivals: FxHashMap<Branch, FxHashSet<Branch>>) -> FxHashSet<Branch> {
    // One that must go in any case goes first. Other copper may yet make a provisional net's connection.
    let urgency = |branch: Branch, of: &FxHashSet<Branch>| {
        (of.contains(&branch), of.len(), router.plan().net(branch.0).is_provisional, branch)
    };
    let mut queue: BinaryHeap<_> = rivals.iter().map(|(&branch, of)| urgency(branch, of)).collect();
    let mut ripped = FxHashSet::default();
    while let Some(queued @ (.., branch)) = queue.pop() {
        let Some(of) = rivals.get(&branch).filter(|of| !of.is_empty()) else { continue };
        if urgency(branch, of) != queued {
            queue.push(urgency(branch, of));
            continue;
        }
        for other in rivals.remove(&branch).unwrap_or_default() {
            rivals.entry(other).and_modify(|of| _ = of.remove(&branch));
        }
        ripped.insert(branch);
    }
    ripped
}

/// Routes what is missing, net after net, round all that is there. What is legal stays legal.
pub fn fill_in(router: &mut Router, order: &[NetId], prices: &Prices) {
    fill_in_within(router, order, prices, Bounds::UNLIMITED);
}

fn fill_in_within(router: &mut Router, order: &[NetId], prices: &Prices, bounds: Bounds) {
    let prices = Prices { overlap: None, ..*prices };

    for &net in order {
        for _ in 0..TRIES {
            if router.net(net).missing == 0 || router.clock().has_run_out() {
                break;
            }
            let before = router.wiring(net).clone();
            let view = router.view(&[net]);
            let attempt = connect(view, view.plan().net(net), before.clone(), &prices, bounds);
            router.commit(net, attempt);
            if !rip_up_faults(router, net, FAULT_HISTORY) {
                break;
            }
            if router.net(net).missing >= router.plan().net(net).missing(&before) {
                router.rewire(net, before);
            }
        }
    }
}

/// [`fill_in`] for a run that was cut short. Nets that other copper may yet join come last.
pub fn salvage(router: &mut Router, mut order: Vec<NetId>) {
    order.sort_by_key(|&net| router.plan().net(net).is_provisional);
    router.fade_history(0);
    keep_exits(router, &order);
    let prices = Prices { via: HASTY_VIA, heuristic_weight: HASTY_WEIGHT, ..Prices::FIRST };
    router.clock().grant_respite(|| {
        fill_in(router, &order, &prices);
        for &net in &order {
            router.grant(
                net,
                Relaxations { neck_down: true, opened: Relaxations::ALL.opened, ..router.net(net).relaxations },
            );
        }
        fill_in(router, &order, &prices);
        barge_in(router, &order, &prices, u64::MAX);
    });
}

/// Makes the way out of each open net's pads dear, so that the nets before it do not wall it in.
fn keep_exits(router: &mut Router, nets: &[NetId]) {
    let (lattice, mut cells) = (&router.grid().lattice, Vec::new());
    let open = nets.iter().map(|&net| router.plan().net(net)).filter(|plan| router.net(plan.net).missing > 0);
    for plan in open.filter(|plan| !plan.is_provisional) {
        let is_bare = |index: usize| router.wiring(plan.net).ties.iter().all(|tie| tie.terminal.0 != index);
        let bare = plan.terminals.iter().enumerate().filter(|&(index, _)| is_bare(index));
        for landing in bare.flat_map(|(_, terminal)| &terminal.landings).filter(|it| it.layers.len() == 1) {
            for layer in landing.layers.iter() {
                lattice.whole().around_rect(landing.shape.bounds().grown(EXIT), layer, |node, _| cells.push(node));
            }
        }
    }
    cells.sort_unstable();
    cells.dedup();
    router.add_history(&cells, EXIT_HISTORY);
}

/// Lets each open net take its way from others, which look for new ones, until the router's work reaches `last_work`.
/// What is legal stays legal, and no more is open afterwards.
pub fn barge_in(router: &mut Router, order: &[NetId], prices: &Prices, last_work: u64) {
    let mut nets = if router.process().is_none() { order.to_vec() } else { Vec::new() };
    for _ in 0..TRIES {
        nets.retain(|&net| {
            let is_due = router.net(net).missing > 0 && router.work() < last_work && !router.clock().has_run_out();
            is_due && barge(router, net, prices)
        });
    }
}

/// Returns whether the net has a way across others at all.
fn barge(router: &mut Router, net: NetId, prices: &Prices) -> bool {
    // Other copper may yet make a provisional net's connection, so that is no reason to open another's.
    let certain = |router: &Router| -> usize {
        router.plan().routed().filter(|plan| !plan.is_provisional).map(|plan| router.net(plan.net).missing).sum()
    };
    let (view, across) = (router.view(&[net]), Prices { overlap: Some(BARGING_OVERLAP), ..*prices });
    let attempt = connect(view, view.plan().net(net), view.wiring(net).clone(), &across, Bounds::UNLIMITED);
    let (has_way, before) = (attempt.missing < router.net(net).missing, (router.missing(), certain(router)));
    router.transaction(|router| {
        router.commit(net, attempt);
        let rivals = Vec::from_iter(ConflictGraph::of(router, &[net]).nets().into_iter().filter(|&it| it != net));
        rivals.iter().chain([&net]).for_each(|&net| _ = rip_up_faults(router, net, BARGING_HISTORY));
        let near = Bounds { margin: BARGING_MARGIN, limit: Some(FLOOD_RANGE - 1), focus: None };
        let has_hope = |router: &Router, rest: &[NetId]| {
            router.missing() - rest.iter().map(|&net| router.net(net).missing).sum::<usize>() < before.0
        };
        for (index, rival) in rivals.chunks(1).enumerate() {
            if has_hope(router, &rivals[index..]) {
                fill_in_within(router, rival, prices, near);
            }
        }
        router.missing() < before.0 && certain(router) <= before.1
    });
    has_way
}

/// Rips up a net's branches that break a rule, and makes those places dearer. Returns whether there were any.
fn rip_up_faults(router: &mut Router, net: NetId, history: u32) -> bool {
    let wiring = router.wiring(net);
    let (mut faulty, mut cells) = (Vec::new(), Vec::new());
    for (index, obstruction) in router.conflicts(net) {
        faulty.push(index);
        conflict_cells(router, &wiring.copper[index], &obstruction, &mut cells);
    }
    router.rewire(net, wiring.without_branches_of(faulty.iter().copied()));
    router.add_history(&cells, history);
    !faulty.is_empty()
}
