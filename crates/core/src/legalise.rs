//! Turns a routing with conflicts into a legal one, giving up as few connections as it can.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use copperwave_board::NetId;

use crate::conflicts::{conflict_cells, rival};
use crate::connect::{Bounds, connect};
use crate::cost::Prices;
use crate::net::{BranchId, Graph};
use crate::params::legalise::{FAULT_HISTORY, TRIES};
use crate::state::Router;

/// Rips up branches that are in conflict, those with the most rivals first.
pub fn rip_up_conflicts(router: &mut Router) {
    let mut worst: BTreeMap<_, _> =
        router.routed_nets().into_iter().filter_map(|net| Some((net, worst_branch(router, net)?))).collect();
    while let Some((&net, (_, branch, rivals))) = worst.iter().max_by_key(|(_, (score, ..))| *score) {
        let wiring = router.wiring(net);
        let branches = Graph::new(wiring).branches();
        let affected: Vec<_> = rivals.iter().copied().chain([net]).collect();
        router.rewire(net, wiring.without(|index| branches.of(index) == *branch));
        for net in affected {
            match worst_branch(router, net) {
                Some(entry) => worst.insert(net, entry),
                None => worst.remove(&net),
            };
        }
    }
}

/// A score for ripping it up, the branch, and its rivals.
fn worst_branch(router: &Router, net: NetId) -> Option<(usize, BranchId, Vec<NetId>)> {
    let conflicts = router.conflicts(net);
    conflicts.first()?;
    let branches = Graph::new(router.wiring(net)).branches();
    let mut rivals = BTreeMap::<BranchId, Vec<NetId>>::new();
    for (index, obstruction) in conflicts {
        let other = rival(&obstruction).unwrap_or(net);
        let known = rivals.entry(branches.of(index)).or_default();
        if !known.contains(&other) {
            known.push(other);
        }
    }
    let (branch, rivals) = rivals.into_iter().max_by_key(|(_, rivals)| rivals.len())?;
    // Other copper may yet make a provisional net's connection.
    Some((rivals.len() * 2 + usize::from(router.plan().net(net).is_provisional), branch, rivals))
}

/// Routes what is missing, net after net, round all that is there. What is legal stays legal.
pub fn fill_in(router: &mut Router, order: &[NetId], prices: &Prices) {
    let prices = Prices { overlap: None, ..*prices };

    for &net in order {
        for _ in 0..TRIES {
            if router.net(net).missing == 0 || router.clock().has_run_out() {
                break;
            }
            let before = router.wiring(net).clone();
            let view = router.view(&[net]);
            let attempt = connect(view, view.plan().net(net), before.clone(), &prices, Bounds::UNLIMITED);
            router.commit(net, attempt);
            if !rip_up_faults(router, net) {
                break;
            }
            if router.net(net).missing >= router.plan().net(net).missing(&before) {
                router.rewire(net, before);
            }
        }
    }
}

/// Rips up a net's branches that break a rule. Returns whether there were any.
fn rip_up_faults(router: &mut Router, net: NetId) -> bool {
    let wiring = router.wiring(net);
    let (mut faulty, mut cells) = (Vec::new(), Vec::new());
    for (index, obstruction) in router.conflicts(net) {
        faulty.push(index);
        conflict_cells(router, &wiring.copper[index], &obstruction, &mut cells);
    }
    router.rewire(net, wiring.without_branches_of(faulty.iter().copied()));
    router.add_history(&cells, FAULT_HISTORY);
    !faulty.is_empty()
}
