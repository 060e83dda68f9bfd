//! Makes the most of a run that is cut short, in the respite that the clock grants.

#[cfg(test)]
mod tests;

use copperwave_board::NetId;

use crate::complete::{barge_in, fill_in};
use crate::conflicts::ConflictGraph;
use crate::cost::Prices;
use crate::legalise::rip_up_conflicts;
use crate::negotiate::{Negotiation, Pace, Participant, Terms};
use crate::net::Relaxations;
use crate::params::haste::{EXIT, EXIT_HISTORY, FILLING_IN, HEURISTIC_WEIGHT, NEGOTIATING, VIA};
use crate::state::Router;

const PRICES: Prices = Prices { via: VIA, heuristic_weight: HEURISTIC_WEIGHT, ..Prices::FIRST };
const RESORTS: Relaxations = Relaxations { neck_down: true, opened: Relaxations::ALL.opened, ..Relaxations::NONE };

/// Leaves a legal board. Nets that other copper may yet join come last.
pub fn salvage(router: &mut Router, mut order: Vec<NetId>) {
    order.sort_by_key(|&net| router.plan().net(net).is_provisional);
    router.clock().grant(NEGOTIATING, || negotiate(router, &order));
    rip_up_conflicts(router);
    router.clock().grant(FILLING_IN, || {
        router.fade_history(0);
        keep_exits(router, &order);
        fill_in(router, &order, &PRICES);
        order.iter().for_each(|&net| router.grant(net, router.net(net).relaxations.union(RESORTS)));
        fill_in(router, &order, &PRICES);
        barge_in(router, &order, &PRICES, u64::MAX);
    });
}

/// With cheap vias and every layer open, most conflicts go in a few rounds.
fn negotiate(router: &mut Router, order: &[NetId]) {
    let conflicts = ConflictGraph::of(router, order);
    if !conflicts.is_empty() || router.missing() > 0 {
        Unpinning.face_conflicts(router, &conflicts);
        let terms = Terms { prices: PRICES, on_offer: Some(RESORTS), pace: Pace::Quickening };
        Negotiation::new(router, order, terms).at_dearest().run(router, &mut [&mut Unpinning]);
    }
}

/// There is no time for the jobs that pinned copper to move it themselves.
struct Unpinning;

impl Participant for Unpinning {
    fn face_conflicts(&mut self, router: &mut Router, conflicts: &ConflictGraph) {
        for net in conflicts.nets() {
            router.unpin(net);
            router.grant(net, router.net(net).relaxations.union(RESORTS));
        }
    }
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
