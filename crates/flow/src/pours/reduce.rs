//! Which of a poured net's tracks and vias its fills leave work for.

use std::sync::Arc;

use copperwave_board::{Copper, Fill, LayerId, LayerSet, NetId, Nm, Point, Shape, Track};
use copperwave_core::net::{Graph, Landings, Load, NetPlan, Terminal, TerminalId, Tie, Wiring, is_pinned};
use copperwave_core::params::FILL_DEPTH;
use copperwave_core::state::Router;
use copperwave_layout::{Connectivity, FillIndex, Layout};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Tracks are tested for lying in a fill at about this spacing.
const SAMPLE: Nm = Nm::from_um(250);

/// The length of track that a via is worth when choosing between links.
const VIA: Nm = Nm::from_um(1500);

/// Makes the fills terminals of their nets, and keeps only the copper that still joins terminals. `bare` is the board
/// without any routed copper.
pub fn to_fills(router: &mut Router, bare: &Layout, nets: &[NetId], fills: &[Fill]) {
    let connectivity = Connectivity::surviving_refill(bare, fills, |net| nets.contains(&net));
    let landings = Landings::new(bare);
    let reduced = |&net: &NetId| {
        let (old, groups) = (router.plan().net(net), connectivity.groups(net));
        let mut terminals: Vec<_> = groups.iter().map(|group| landings.terminal(group)).collect();
        for (terminal, group) in terminals.iter_mut().zip(groups) {
            terminal.fills = group.fills.par_iter().map(|&fill| indexed(&fills[fill])).collect();
            let is_sense = |old: &Terminal| old.load == Load::Sense && group.owners == [old.landings[0].owner];
            if group.fills.is_empty() && old.terminals.iter().any(is_sense) {
                terminal.load = Load::Sense;
            }
        }
        let mut wiring = router.wiring(net).clone();
        wiring.ties.retain_mut(|tie| {
            let owner = old.terminal(tie.terminal).owner_at(tie.at, tie.layer, old.overhang());
            let group =
                owner.and_then(|owner| groups.iter().position(|group| group.owners.binary_search(&owner).is_ok()));
            group.inspect(|&group| tie.terminal = TerminalId(group)).is_some()
        });
        let plan = NetPlan { terminals, ..old.clone() };
        (needed_copper(&plan, wiring), plan)
    };
    for (wiring, plan) in nets.par_iter().with_max_len(1).map(reduced).collect::<Vec<_>>() {
        // Cutting a slanted track moves it by a nanometre, which can matter where it only just fitted.
        let wiring = wiring.without(|index| !router.fits(&wiring.copper[index], std::iter::empty()));
        router.replan(plan, wiring);
    }
}

/// As a [`Terminal`] holds it.
pub fn indexed(fill: &Fill) -> (LayerId, Arc<FillIndex>) {
    (fill.layer, Arc::new(FillIndex::new(&fill.region)))
}

/// Invariant: the ties of `wiring` are those to the board's own copper, and refer to the terminals of `plan`.
fn needed_copper(plan: &NetPlan, wiring: Wiring) -> Wiring {
    without_dead_ends(plan, spanning_tree(plan, cut_at_fills(plan, wiring).normalised()))
}

/// A fill without a pad is only ever a stepping stone.
pub fn without_dead_ends(plan: &NetPlan, mut wiring: Wiring) -> Wiring {
    loop {
        let mut places = FxHashMap::<TerminalId, Vec<Point>>::default();
        wiring.ties.iter().for_each(|tie| places.entry(tie.terminal).or_default().push(tie.at));
        let is_dead_end = |tie: &Tie| {
            plan.terminal(tie.terminal).landings.is_empty() && places[&tie.terminal].iter().all(|&at| at == tie.at)
        };
        if !wiring.ties.iter().any(is_dead_end) {
            return wiring;
        }
        wiring.ties.retain(|tie| !is_dead_end(tie));
        wiring = wiring.normalised();
    }
}

/// Ties the copper to the fills that it lies in, and drops the stretches that begin and end in one terminal's fill.
fn cut_at_fills(plan: &NetPlan, wiring: Wiring) -> Wiring {
    let (leads, leads_end) = leads(plan, &wiring);
    let mut cut = Wiring { copper: Vec::new(), ties: wiring.ties };
    let tie = |at, layer, terminal| Tie { at, layer, terminal, anchor: at };
    for (index, copper) in wiring.copper.into_iter().enumerate() {
        match copper {
            Copper::Via(via) => {
                let core = Shape::disc(via.at, via.diameter / 2 - FILL_DEPTH);
                for (terminal, layer, _) in plan
                    .fills()
                    .filter(|(_, layer, fill)| via.layers.contains(*layer) && fill.is_within(&core, Nm::ZERO))
                {
                    cut.ties.push(tie(via.at, layer, terminal));
                }
                cut.copper.push(copper);
            }
            Copper::Track(track) if leads.contains(&index) => {
                let loose_ends = [track.start, track.end].into_iter().filter(|&at| leads_end.contains(&at));
                cut.ties
                    .extend(loose_ends.filter_map(|at| Some(tie(at, track.layer, fill_at(plan, at, track.layer)?))));
                cut.copper.push(copper);
            }
            Copper::Track(track) => {
                let count = track.length().0 / SAMPLE.0 + 1;
                let places = (0..=count).map(|index| track.start.part_way(track.end, index, count));
                let samples: Vec<_> = places.map(|at| (at, fill_at(plan, at, track.layer))).collect();
                cut.ties.extend(samples.iter().filter_map(|&(at, fill)| Some(tie(at, track.layer, fill?))));
                for pair in samples.windows(2).filter(|pair| pair[0].1.is_none() || pair[0].1 != pair[1].1) {
                    cut.add_track(Track { start: pair[0].0, end: pair[1].0, ..track });
                }
            }
        }
    }
    cut
}

/// The pinned runs that start at a surface pad, as their tracks and their ends. They stay whole, even in a fill, as the
/// way through a thermal spoke is longer.
fn leads(plan: &NetPlan, wiring: &Wiring) -> (Vec<usize>, Vec<Point>) {
    let graph = Graph::new(wiring);
    let is_on_surface_pad = |&tie: &usize| {
        let Tie { at, layer, terminal, .. } = wiring.ties[tie];
        let mut landings = plan.terminal(terminal).landings.iter();
        landings.any(|it| it.layers == LayerSet::only(layer) && it.shape.bounds().grown(plan.overhang()).contains(at))
    };
    let mut runs = graph.runs();
    runs.retain(|run| {
        is_pinned(wiring.copper[run.tracks[0]].item())
            && run.ends.iter().flat_map(|&end| &graph.vertices[end].ties).any(is_on_surface_pad)
    });
    let ends = runs.iter().flat_map(|run| run.ends).map(|end| graph.vertices[end].at).collect();
    (runs.into_iter().flat_map(|run| run.tracks).collect(), ends)
}

fn fill_at(plan: &NetPlan, at: Point, layer: LayerId) -> Option<TerminalId> {
    plan.fills().find(|(_, on, fill)| *on == layer && fill.holds_disc(at, FILL_DEPTH)).map(|(terminal, ..)| terminal)
}

/// Kruskal's algorithm, taking whole branches from the cheapest up. Pinned copper stays in any case.
fn spanning_tree(plan: &NetPlan, wiring: Wiring) -> Wiring {
    let branches = Graph::new(&wiring).branches();
    let mut costs = branches.table(Nm::ZERO);
    for (copper, branch) in wiring.copper.iter().zip(branches.iter()) {
        costs[branch] = costs[branch] + if let Copper::Track(track) = copper { track.length() } else { VIA };
    }
    let mut order: Vec<_> = (0..wiring.copper.len()).collect();
    order
        .sort_by_key(|&index| (!is_pinned(wiring.copper[index].item()), costs[branches.of(index)], branches.of(index)));

    let mut nodes = FxHashMap::<(Point, LayerId), usize>::default();
    let track_ends = wiring.tracks().flat_map(|track| [(track.start, track.layer), (track.end, track.layer)]);
    for place in track_ends.chain(wiring.ties.iter().map(|tie| (tie.at, tie.layer))) {
        let next = plan.terminals.len() + nodes.len();
        nodes.entry(place).or_insert(next);
    }
    let mut sets = UnionFind::new(plan.terminals.len() + nodes.len());
    wiring.ties.iter().for_each(|tie| _ = sets.union(tie.terminal.0, nodes[&(tie.at, tie.layer)]));
    let mut needed: Vec<_> = wiring.copper.iter().map(|copper| is_pinned(copper.item())).collect();
    for index in order {
        let copper = &wiring.copper[index];
        let places = copper.layers().iter().flat_map(|layer| <[_; 2]>::from(copper.ends()).map(|end| (end, layer)));
        let joined: Vec<_> = places.filter_map(|place| nodes.get(&place).copied()).collect();
        joined.windows(2).for_each(|pair| needed[index] |= sets.union(pair[0], pair[1]));
    }
    wiring.without(|index| !needed[index])
}
