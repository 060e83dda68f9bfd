//! Turns a routing with disputes into a legal one, giving up as few connections as it can.

use std::collections::BTreeMap;

use copperwave_board::{NetId, Nm};

use crate::connect::{Bounds, connect};
use crate::field::Prices;
use crate::graph::Graph;
use crate::negotiate::rival;
use crate::router::Router;

/// Lifts disputed branches, the most quarrelsome first.
pub fn lift_disputes(router: &mut Router) {
    let mut worst: BTreeMap<_, _> =
        router.routed_nets().into_iter().filter_map(|net| Some((net, worst_branch(router, net)?))).collect();
    while let Some((&net, (_, branch, rivals))) = worst.iter().max_by_key(|(_, (score, ..))| *score) {
        let wiring = &router.net(net).wiring;
        let branches = Graph::new(wiring).branches();
        let affected: Vec<_> = rivals.iter().copied().chain([net]).collect();
        router.rewire(net, wiring.without(|index| branches[index] == *branch));
        for net in affected {
            match worst_branch(router, net) {
                Some(entry) => worst.insert(net, entry),
                None => worst.remove(&net),
            };
        }
    }
}

/// A score for lifting it, the branch's label, and the nets that it is at odds with.
fn worst_branch(router: &Router, net: NetId) -> Option<(usize, usize, Vec<NetId>)> {
    let disputes = router.conflicts(net);
    disputes.first()?;
    let branches = Graph::new(&router.net(net).wiring).branches();
    let mut rivals = BTreeMap::<usize, Vec<NetId>>::new();
    for (index, obstruction) in disputes {
        let other = rival(&obstruction).unwrap_or(net);
        let known = rivals.entry(branches[index]).or_default();
        if !known.contains(&other) {
            known.push(other);
        }
    }
    let (branch, rivals) = rivals.into_iter().max_by_key(|(_, rivals)| rivals.len())?;
    // A poured net's fill may yet make the connection.
    Some((rivals.len() * 2 + usize::from(!router.plan.net(net).poured.is_empty()), branch, rivals))
}

/// Routes what is missing, net after net, round all that is there. What is legal stays legal.
pub fn fill_in(router: &mut Router, order: &[NetId], prices: &Prices) {
    /// The grid can miss a near thing; each miss makes the cells dearer for the next try.
    const TRIES: usize = 3;
    let prices = Prices { overlap: None, ..*prices };
    let bounds = Bounds { margin: Nm::from_um(10_000), limit: None, focus: None };
    for &net in order {
        for _ in 0..TRIES {
            if router.net(net).missing == 0 {
                break;
            }
            let before = router.net(net).wiring.clone();
            let attempt = connect(router, router.plan.net(net), before.clone(), &prices, bounds);
            router.commit(net, attempt);
            if !lift_faults(router, net) {
                break;
            }
            if router.net(net).missing >= crate::connect::missing(router.plan.net(net), &before) {
                router.rewire(net, before);
            }
        }
    }
}

/// Lifts a net's branches that break a rule. Returns whether there were any.
fn lift_faults(router: &mut Router, net: NetId) -> bool {
    let wiring = &router.net(net).wiring;
    let (mut faulty, mut cells) = (Vec::new(), Vec::new());
    for (index, obstruction) in router.conflicts(net) {
        faulty.push(index);
        crate::negotiate::disputed_cells(router, &wiring.copper[index], &obstruction, &mut cells);
    }
    let branches = Graph::new(wiring).branches();
    router.rewire(net, wiring.without(|index| faulty.iter().any(|&fault| branches[fault] == branches[index])));
    cells.into_iter().for_each(|node| router.grid.ground.add_history(node, 200));
    !faulty.is_empty()
}
