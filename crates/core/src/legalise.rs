//! Turns a routing with conflicts into a legal one, giving up as few connections as it can.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, BinaryHeap};

use copperwave_board::rules::Item;
use copperwave_board::{Copper, NetId};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::conflicts::rival;
use crate::net::{BranchId, Branches, Graph, is_pinned};
use crate::state::Router;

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
