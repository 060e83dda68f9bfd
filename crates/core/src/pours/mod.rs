//! Hands poured nets over to their fills.
//!
//! A poured net is negotiated like any other, as a skeleton of tracks that keeps a way open to each of its pads. Once
//! the zones are filled, whatever the fills make needless is taken out, and the links that remain are rerouted from
//! fill to fill and strengthened. Each step stands only if an exact refill shows that nothing came apart.

mod reduce;
mod stitch;

use std::sync::Arc;

use copperwave_board::{Fill, NetId, Nm};
use copperwave_layout::{Connectivity, FillIndex, Layout};
use copperwave_pour::{Filler, feed_thermals};
use rayon::prelude::*;
pub use stitch::{STURDY_LINK, links};

use crate::connect::{Bounds, connect};
use crate::graph::Graph;
use crate::plan::{Landings, NetPlan, TerminalId};
use crate::router::{Guard, Router};
use crate::{polish, tidy};

struct Pours<'r, 'a> {
    router: &'r mut Router<'a>,
    filler: Filler<'a>,
    /// The board without any routed copper.
    bare: Layout<'a>,
    nets: Vec<NetId>,
    /// With their islands, round the layout as it is.
    fills: Vec<Fill>,
    crumbs: Vec<Fill>,
    /// The connections that each of `nets` lacks with those fills.
    open: Vec<usize>,
}

/// Returns the fills to write.
pub fn settle(router: &mut Router, polished: bool) -> Vec<Fill> {
    let board = router.board();
    if board.zones.is_empty() {
        return Vec::new();
    }
    router.clock.report("filling", 1, router.missing());
    let nets = router.plan.routed().filter(|plan| !plan.poured.is_empty()).map(|plan| plan.net).collect();
    let filler = Filler::new(&router.layout);
    let mut pours = Pours {
        router,
        filler,
        bare: Layout::new(board),
        nets,
        fills: Vec::new(),
        crumbs: Vec::new(),
        open: Vec::new(),
    };
    pours.refill();
    // A net that had to go back does better once the other fills have taken the room that was freed.
    if !pours.attempt(Pours::reduce) {
        pours.attempt(Pours::reduce);
    }
    if polished {
        pours.attempt(|pours| {
            pours.reduce();
            pours.guard_fills();
            pours.mend();
            polish::polish(pours.router, &pours.nets);
            tidy::tidy(pours.router, &pours.nets);
            for &net in &pours.nets {
                stitch::strengthen(pours.router, net);
            }
        });
        pours.router.guarded.clear();
    }
    pours.finish()
}

impl Pours<'_, '_> {
    fn refill(&mut self) {
        let board = self.router.board();
        // Whether KiCad keeps a crumb hangs on micrometres, so nothing may rely on one.
        let is_crumb = |fill: &Fill| {
            let (bounds, zone) = (fill.region.bounds(), board.zone(fill.zone));
            !zone.teardrop && bounds.width().max(bounds.height()) < zone.min_thickness * 3
        };
        (self.crumbs, self.fills) = self.filler.fill_with_islands(&self.router.layout).into_iter().partition(is_crumb);
        self.open = self.open_with(&self.fills);
    }

    fn open_with(&self, fills: &[Fill]) -> Vec<usize> {
        let connectivity = Connectivity::surviving_refill(&self.router.layout, fills, |net| self.nets.contains(&net));
        self.nets.iter().map(|&net| connectivity.open_count(net)).collect()
    }

    /// One net's change can cut another's fill. Nets that lose by a step go back if they can, else all do.
    /// Returns whether none had to.
    fn attempt(&mut self, step: impl Fn(&mut Self)) -> bool {
        let save = |&net: &NetId| (self.router.plan.net(net).clone(), self.router.net(net).wiring.clone());
        let (before, open_before): (Vec<_>, _) = (self.nets.iter().map(save).collect(), self.open.clone());
        step(self);
        self.refill();
        for everyone in [false, true] {
            let lost: Vec<_> = self.open.iter().zip(&open_before).map(|(now, before)| now > before).collect();
            if !lost.contains(&true) {
                return !everyone;
            }
            log::debug!("a pour came apart; going back");
            for ((plan, wiring), lost) in before.iter().zip(lost) {
                if everyone || (lost && self.router.would_be_legal(plan.net, wiring)) {
                    self.router.replan(plan.clone());
                    self.router.rewire(plan.net, wiring.clone());
                }
            }
            self.refill();
        }
        false
    }

    /// From here on no poured net may take room from another's fill, which no longer has a skeleton to rely on.
    fn guard_fills(&mut self) {
        let (board, plan) = (self.router.board(), &self.router.plan);
        let guards = self.nets.iter().flat_map(|&net| {
            let zones = board.zones.iter().filter(|zone| zone.net == Some(net));
            let gap = zones.map(|zone| zone.clearance).fold(board.net(net).class.clearance, Nm::max) - Nm::from_um(10);
            let live = plan.net(net).terminals.iter().filter(|terminal| !terminal.landings.is_empty());
            live.flat_map(|terminal| &terminal.fills).map(move |(layer, fill)| Guard {
                net,
                layer: *layer,
                gap,
                fill: fill.clone(),
            })
        });
        self.router.guarded = guards.collect();
    }

    /// Makes the fills terminals of their nets, and keeps only the copper that still joins terminals.
    fn reduce(&mut self) {
        let connectivity = Connectivity::surviving_refill(&self.bare, &self.fills, |net| self.nets.contains(&net));
        let landings = Landings::new(&self.bare);
        let reduced = |&net: &NetId| {
            let (old, groups) = (self.router.plan.net(net), connectivity.groups(net));
            let indexed = |&fill: &usize| (self.fills[fill].layer, Arc::new(FillIndex::new(&self.fills[fill].region)));
            let mut terminals: Vec<_> = groups.iter().map(|group| landings.terminal(group)).collect();
            for (terminal, group) in terminals.iter_mut().zip(groups) {
                terminal.fills = group.fills.par_iter().map(indexed).collect();
            }
            let mut wiring = self.router.net(net).wiring.clone();
            wiring.ties.retain_mut(|tie| {
                let owner = old.terminals[tie.terminal.0].owner_at(tie.at, tie.layer, old.overhang());
                let group =
                    owner.and_then(|owner| groups.iter().position(|group| group.owners.binary_search(&owner).is_ok()));
                group.inspect(|&group| tie.terminal = TerminalId(group)).is_some()
            });
            let plan = NetPlan { terminals, widths: old.widths.clone(), ..*old };
            (reduce::needed_copper(&plan, wiring), plan)
        };
        for (wiring, plan) in self.nets.par_iter().with_max_len(1).map(reduced).collect::<Vec<_>>() {
            let net = plan.net;
            self.router.replan(plan);
            // Cutting a slanted track moves it by a nanometre, which can matter where it only just fitted.
            let wiring = wiring.without(|index| !self.router.fits(&wiring.copper[index], std::iter::empty()));
            self.router.rewire_unseen(net, wiring);
        }
    }

    /// Joins each loose pad to the fills round it, which offer many more ways than the other pads did.
    fn mend(&mut self) {
        const MOST_TRIES: usize = 64;
        self.router.update_claims();
        for net in self.nets.clone() {
            let (plan, mut wiring) = (self.router.plan.net(net), self.router.net(net).wiring.clone());
            let pieces = Graph::new(&wiring).pieces(plan.terminals.len());
            let size = |piece: usize| {
                plan.terminals
                    .iter()
                    .zip(&pieces)
                    .filter(|(_, other)| **other == piece)
                    .map(|(terminal, _)| terminal.landings.len())
                    .sum::<usize>()
            };
            let mut terminals: Vec<_> =
                plan.terminals.iter().zip(&pieces).filter(|_| self.router.net(net).missing > 0).collect();
            terminals.sort_by_cached_key(|&(_, &piece)| size(piece));
            for landing in terminals.iter().flat_map(|(terminal, _)| &terminal.landings).take(MOST_TRIES) {
                let bounds = Bounds { margin: Nm::from_um(4000), limit: None, focus: Some(landing.shape.bounds()) };
                let attempt = connect(self.router, plan, wiring.clone(), &polish::prices(), bounds);
                if self.router.would_be_legal(net, &attempt.wiring) {
                    wiring = attempt.wiring;
                    if attempt.missing == 0 {
                        break;
                    }
                }
            }
            if !terminals.is_empty() {
                self.router.rewire(net, reduce::without_dead_ends(plan, wiring));
            }
        }
    }

    /// Feeds starved thermals. The tracks that do so keep clear of other fills, and are in the layout but in no wiring.
    fn finish(mut self) -> Vec<Fill> {
        self.fills.append(&mut self.crumbs);
        let fills = self.filler.without_islands(&self.router.layout, self.fills);
        let plan = &self.router.plan;
        feed_thermals(&mut self.router.layout, &fills, |net, layer| plan.net(net).layers.contains(layer));
        fills
    }
}
