//! Routes what a legal board still lacks, and keeps it legal.

#[cfg(test)]
mod tests;

use copperwave_board::NetId;

use crate::conflicts::{ConflictGraph, conflict_cells};
use crate::connect::{Bounds, connect};
use crate::cost::Prices;
use crate::params::complete::{BARGING_HISTORY, BARGING_MARGIN, BARGING_OVERLAP, FAULT_HISTORY, TRIES};
use crate::state::Router;
use crate::wave::FLOOD_RANGE;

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
