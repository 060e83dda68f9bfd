//! Wins loops back. Once a board is finished, the nets round a single loop can often move over for it, even if they could
//! not for all at once. The same goes for a crystal.

use std::cmp::Reverse;

use copperwave_board::{Copper, NetId, Nm, PadId};
use copperwave_core::conflicts::conflict_cells;
use copperwave_core::connect::{Bounds, connect, link};
use copperwave_core::cost::Prices;
use copperwave_core::net::{Graph, NetPlan, Relaxations, TerminalId, Wiring, is_pinned};
use copperwave_core::state::{Attempt, Checkpoint, Router, View};

use super::direct::{LINK_PRICES, NetLinks, link_plan, may_pin, terminals_of};
use super::ways::{Way, Ways};
use crate::pads::gap;
use crate::rejoin::{bulk, settle};

/// A way is worth shortening by a third and this much.
const LEAST_GAIN: Nm = Nm::from_um(2000);

/// The surcharges for a step on other nets' copper: to go round it where that is easy, and if that leads across pinned
/// copper, wherever it can be done. Each try also shuns the pinned copper that the earlier ones met.
const OVERLAPS: [u32; 4] = [12, 12, 40, 150];
const PINNED_HISTORY: u32 = 400;

/// A crystal's track counts for so many times as much of a loop.
const CRYSTAL_WEIGHT: i64 = 4;

/// All of this may add one part in so many to the work done.
const WORK_SHARE: u64 = 2;

pub fn regain_loops(router: &mut Router, all: &[NetLinks]) {
    let mut long = Vec::new();
    for &NetLinks { net, ref links, .. } in all {
        let (plan, board) = (router.plan().net(net), router.board());
        let ways = Ways::new(plan, router.wiring(net));
        for (ends, way) in links.iter().filter_map(|&ends| Some((ends, ways.between(ends)?))) {
            // A fill may well offer a shorter way than the skeleton does.
            let urgency = (plan.is_provisional, Reverse(way.length - gap(board, ends)));
            long.extend(is_worth_it(way.length, gap(board, ends)).then_some((urgency, net, ends)));
        }
    }
    long.sort_unstable();

    let (most_work, missing) = (router.work() + router.work() / WORK_SHARE, router.missing());
    let crystals = all.iter().filter(|of_net| of_net.is_crystal).map(|of_net| (of_net.net, None));
    for (net, ends) in crystals.chain(long.into_iter().map(|(_, net, ends)| (net, Some(ends)))) {
        if router.work() > most_work || router.clock().has_run_out() {
            break;
        }
        let shorter = match ends {
            Some(ends) => relinked(router, net, ends),
            None => relaid(router, net),
        };
        let Some(wiring) = shorter else { continue };
        let before = router.checkpoint_of(all.iter().map(|of_net| of_net.net));
        let is_won = router.transaction(|router| {
            router.rewire(net, wiring);
            settle(router, &[net]) && router.missing() <= missing && is_gain(router, &before, all)
        });
        let (kind, name) = (if ends.is_some() { "a link" } else { "the crystal's way" }, &router.board().net(net).name);
        log::debug!("{kind} of {name} is {}", if is_won { "won back" } else { "lost" });
    }
    for of_net in all.iter().filter(|of_net| of_net.gave_way) {
        hold_short_ways(router, of_net.net, &of_net.links);
    }
}

/// Whether the loops and crystals are shorter than they were, all together. The nets that made way have loops too.
fn is_gain(router: &Router, before: &Checkpoint, all: &[NetLinks]) -> bool {
    let gain = |of_net: &NetLinks| {
        let (plan, now) = (router.plan().net(of_net.net), router.wiring(of_net.net));
        let total = |wiring: &Wiring| {
            // A crystal's net or a switch node is to be short as a whole.
            if of_net.is_crystal || of_net.links.is_empty() {
                return bulk(wiring) * if of_net.is_crystal { CRYSTAL_WEIGHT } else { 1 };
            }
            let ways = Ways::new(plan, wiring);
            of_net.links.iter().filter_map(|&ends| Some(ways.between(ends)?.length)).sum::<Nm>()
        };
        before.wiring(of_net.net).filter(|&old| old != now).map(|old| total(old) - total(now))
    };
    all.iter().filter_map(gain).sum::<Nm>() > LEAST_GAIN
}

fn is_worth_it(old: Nm, new: Nm) -> bool {
    new + LEAST_GAIN < old * 2 / 3
}

/// The net with a far shorter link, pinned. It may be in conflict.
fn relinked(router: &mut Router, net: NetId, ends: [PadId; 2]) -> Option<Wiring> {
    let (own, old) = (router.plan().net(net), router.wiring(net).clone());
    let length =
        Ways::new(own, &old).between(ends).filter(|way| is_worth_it(way.length, gap(router.board(), ends)))?.length;
    let plan = link_plan(own, false, router.relaxations(own).neck_down);
    let new = round_pinned(router, &plan, |view, overlap| {
        let attempt = link(view, &plan, Wiring::default(), ends, &Prices { overlap, ..LINK_PRICES });
        (Ways::new(&plan, &attempt.wiring).between(ends).is_some_and(|way| is_worth_it(length, way.length)), attempt)
    })?;
    let (first, graph) = (TerminalId(terminals_of(&plan, ends)?[0]), Graph::new(&old));
    let at_first = graph.vertices.iter().filter(|end| end.ties.iter().any(|&tie| old.ties[tie].terminal == first));
    let tracks: Vec<_> = at_first.flat_map(|end| end.tracks.iter().copied()).collect();
    // A branch that led only to the first pad has no more use.
    let mut wiring = old.without_branches_of(tracks.iter().copied().filter(|_| tracks.len() == 1));
    wiring.copper.extend(new.copper);
    wiring.ties.extend(new.ties);
    Some(wiring.normalised())
}

/// The whole of a crystal's net, if it has vias that it could well do without. It may be in conflict.
fn relaid(router: &mut Router, net: NetId) -> Option<Wiring> {
    let (plan, old) = (router.plan().net(net), router.wiring(net));
    let length = Some(bulk(old)).filter(|_| old.via_count() > 0)?;
    let relaxations = Relaxations { neck_down: true, ..plan.relaxations };
    let plan = NetPlan { relaxations, dearest_via: None, ..plan.clone() };
    round_pinned(router, &plan, |view, overlap| {
        let prices = Prices { overlap, graze: Prices::FIRST.graze, ..LINK_PRICES };
        let attempt = connect(view, &plan, Wiring::default(), &prices, Bounds::UNLIMITED);
        (attempt.missing == 0 && bulk(&attempt.wiring) + LEAST_GAIN < length, attempt)
    })
}

/// The first way that crosses no pinned copper of other nets, pinned itself. `search` is given the price of overlapping,
/// and says whether its way is still worth having.
fn round_pinned(
    router: &mut Router,
    plan: &NetPlan,
    search: impl Fn(View, Option<u32>) -> (bool, Attempt),
) -> Option<Wiring> {
    // A net that was often ripped up would give its link up as soon as that crossed another net.
    router.forget_tries(plan.net);
    for overlap in OVERLAPS {
        let (is_worth_having, attempt) = search(router.view_for(plan), Some(overlap));
        router.add_work(attempt.work);
        if !is_worth_having {
            break;
        }
        let mut held_up = Vec::new();
        for copper in &attempt.wiring.copper {
            router.layout().any_obstruction(copper, |found| {
                if found.part.net != Some(plan.net) && is_pinned(router.layout().item(found.part.owner)) {
                    conflict_cells(router, copper, &found, &mut held_up);
                }
                false
            });
        }
        if held_up.is_empty() {
            return Some(attempt.wiring.repinned(|_, copper| may_pin(plan, copper)));
        }
        router.add_history(&held_up, PINNED_HISTORY);
    }
    None
}

/// Pins the ways that are short as they are, which polishing would give up for a shorter tree.
fn hold_short_ways(router: &mut Router, net: NetId, links: &[[PadId; 2]]) {
    let (plan, wiring) = (router.plan().net(net), router.wiring(net));
    let ways = Ways::new(plan, wiring);
    let short = |&ends| ways.between(ends).filter(|way| !is_worth_it(way.length * 2 / 3, gap(router.board(), ends)));
    let short: Vec<Way> = links.iter().filter_map(short).collect();
    let is_on_way = |copper: &Copper| {
        short.iter().any(|way| <[_; 2]>::from(copper.ends()).iter().all(|end| way.corners.contains(end)))
    };
    let held = wiring.repinned(|_, copper| is_pinned(copper.item()) || (may_pin(plan, copper) && is_on_way(copper)));
    router.rewire(net, held);
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use copperwave_board::LayerSet;
    use copperwave_core::clock::Clock;
    use copperwave_core::complete::fill_in;
    use copperwave_core::net::Plan;
    use copperwave_core::state::Setup;
    use copperwave_core::wave::WaveKind;
    use copperwave_import::Sources;
    use copperwave_layout::Layout;

    use super::*;

    /// The first net has two pads on either side of the second, which is routed before it.
    fn with_crossing(layers: usize, test: impl FnOnce(&mut Router, NetId, [PadId; 2])) {
        let pad = |(x, y, net): (u8, u8, &str)| {
            format!("(footprint p (at {x} {y}) (pad 1 smd rect (at 0 0) (size 1 1) (layers F.Cu) (net \"{net}\")))")
        };
        let text = format!(
            "(kicad_pcb (version 20260206) (layers (0 F.Cu signal) (2 B.Cu signal) (25 Edge.Cuts user)) \
             (gr_rect (start 0 0) (end 20 20) (layer Edge.Cuts)) {})",
            [(8, 10, "V"), (12, 10, "V"), (10, 4, "S"), (10, 16, "S")].map(pad).concat()
        );
        let sources = Sources { board: text.into_bytes(), ..Sources::default() };
        let board = copperwave_import::parse(Path::new("test.kicad_pcb"), sources).unwrap().board;
        let (layout, clock) = (Layout::new(&board), &Clock::new(None, None, None));
        let plan = Plan::new(&layout, Some(LayerSet::first(layers)), None);
        let setup = Setup { wave: WaveKind::LeastCost, fineness: 2.0, clock, painter: &|_, _| {}, process: None };
        let router = &mut Router::new(layout, plan, setup).unwrap();
        let pads: Vec<_> = board.pad_ids().collect();
        let ([net, signal], ends) = ([0, 2].map(|index| board.pads[index].net.unwrap()), [pads[0], pads[1]]);
        router.replan(
            NetPlan { dearest_via: Some(Nm::from_um(1000)), ..router.plan().net(net).clone() },
            Wiring::default(),
        );
        fill_in(router, &[signal, net], &Prices::FIRST);
        test(router, net, ends);
        assert!(router.missing() == 0 && router.conflicts(net).is_empty() && router.conflicts(signal).is_empty());
    }

    #[test]
    fn a_signal_moves_over_for_a_loop_that_had_to_go_round_it() {
        with_crossing(1, |router, net, ends| {
            let length =
                |router: &Router| Ways::new(router.plan().net(net), router.wiring(net)).between(ends).unwrap().length;
            assert!(length(router) > Nm::from_um(12_000));
            regain_loops(router, &[NetLinks { net, links: vec![ends], gave_way: true, is_crystal: false }]);
            assert!(length(router) < Nm::from_um(4100));
        });
    }

    #[test]
    fn a_signal_moves_over_for_a_crystal_that_had_to_pass_under_it() {
        with_crossing(2, |router, net, _| {
            assert_eq!(router.wiring(net).via_count(), 2);
            regain_loops(router, &[NetLinks { net, links: Vec::new(), gave_way: true, is_crystal: true }]);
            assert_eq!(router.wiring(net).via_count(), 0);
        });
    }
}
