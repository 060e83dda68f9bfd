//! Negotiated congestion (PathFinder; McMurchie and Ebeling, 1995), on branches.
//!
//! Nets may overlap at a price that rises each round, and places that stay disputed grow dearer. Disputes are found
//! in exact geometry, so a round without any is a legal routing.

use std::collections::{BTreeSet, VecDeque};

use copperwave_board::{Copper, NetId, Nm, Point, Rect, Shape};
use copperwave_grid::Node;
use copperwave_layout::{Obstruction, Owner};
use rayon::prelude::*;

use crate::connect::{Bounds, connect};
use crate::field::{Leave, Prices};
use crate::graph::Graph;
use crate::router::Router;
use crate::shove::shove;
use crate::tune;
use crate::wiring::Wiring;

/// The last resorts that nets may be granted when their disputes drag on.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub prices: Prices,
    pub on_offer: Leave,
    /// Rounds without a new low after which to give up on a few disputes. Many get fewer rounds.
    pub patience: u32,
}

/// A net with part of its wiring lifted, ready to be joined up again.
struct Job {
    net: NetId,
    kept: Wiring,
    rivals: Vec<NetId>,
}

pub struct Negotiation {
    pub terms: Terms,
    overlap: f64,
    round: u32,
    /// The nets that have, or may have, a dispute.
    pending: BTreeSet<NetId>,
    /// Each net's place in the order of routing.
    ranks: Vec<usize>,
}

impl Negotiation {
    pub fn new(router: &Router, order: &[NetId], terms: Terms) -> Self {
        let mut ranks = vec![0; router.board().nets.len()];
        for (rank, net) in order.iter().enumerate() {
            ranks[net.index()] = rank;
        }
        Self { terms, overlap: tune!("P0", 15), round: 0, pending: BTreeSet::new(), ranks }
    }

    /// Leaves the router with the wirings of its calmest round, and returns the number of disputes in them.
    pub fn run(&mut self, router: &mut Router) -> usize {
        self.pending.extend(router.routed_nets());
        let mut calmest: Option<(usize, Vec<Wiring>)> = None;
        // The count of disputes that last marked real progress, and its round.
        let mut milestone = (usize::MAX / 100, self.round);
        let (mut first_round, work_before) = (true, router.work);
        while !self.pending.is_empty() {
            let changed = self.reroute_pending(router, std::mem::take(&mut first_round));
            // A round that is cut short has lifted more than it joined up.
            if router.clock.has_struck() && calmest.is_some() {
                break;
            }
            let mut disputes = self.find_disputes(router, &changed);
            // Shoving leaves tracks at odd angles, so it waits until the grid has had its chance.
            if disputes > 0
                && disputes < tune!("SMAX", 60) as usize
                && self.round - milestone.1 >= tune!("SWAIT", 4) as u32
                && self.round % tune!("SEVERY", 2) as u32 == 0
            {
                let disputants: Vec<_> = self.pending.iter().copied().collect();
                if shove(router, &disputants) {
                    self.pending.clear();
                    disputes = self.find_disputes(router, &router.routed_nets());
                }
            }
            self.round += 1;
            let growth = tune!("PG", 1.12) + ((router.work - work_before) as f64 / tune!("GW", 10e6)).min(0.3);
            self.overlap = (self.overlap * growth).min(tune!("PMAX", 300));
            log::trace!(
                "round {}: {disputes} disputes among {} nets, work {}",
                self.round,
                self.pending.len(),
                router.work
            );
            router.clock.report("negotiating", self.round, router.missing() + disputes);
            if calmest.as_ref().is_none_or(|(fewest, _)| disputes <= *fewest) {
                calmest = Some((disputes, router.wirings()));
            }
            if disputes * 100 < milestone.0 * 88 || self.overlap < tune!("PSTALL", 200) {
                milestone = (disputes, self.round);
            }
            let patience = (self.terms.patience as usize * 100 / (milestone.0 + 100)).max(4);
            if (self.round - milestone.1) as usize >= patience || router.clock.has_run_out() {
                break;
            }
        }
        let Some((disputes, wirings)) = calmest else { return 0 };
        router.restore(&wirings);
        log::debug!(
            "round {}: {disputes} disputes and {} connections missing, work {}",
            self.round,
            router.missing(),
            router.work
        );
        if disputes > 0 && log::log_enabled!(log::Level::Trace) {
            trace_disputes(router);
        }
        disputes
    }

    /// Lifts all copper round the disputes and makes overlaps cheap again, so that a whole bundle can shift.
    pub fn shake(&mut self, router: &mut Router, radius: Nm, random: &mut fastrand::Rng) {
        let mut places = Vec::new();
        for net in router.routed_nets() {
            router.conflicts(net, |index, obstruction| {
                places.push(obstruction.place(&router.net(net).wiring.copper[index]))
            });
        }
        places.dedup_by(|one, other| one.distance(*other) < radius.f64() / 4.0);
        for net in router.routed_nets() {
            let rest = router.net(net).wiring.with_holes(&places, radius);
            if rest != router.net(net).wiring {
                router.rewire(net, rest.sorted());
                router.forget_tries(net);
            }
        }
        router.grid.ground.fade_history(tune!("SFADE", 64) as u32);
        random.shuffle(&mut self.ranks);
        self.overlap = tune!("SP0", 30);
    }

    /// Returns the nets that were rerouted.
    fn reroute_pending(&mut self, router: &mut Router, first_round: bool) -> Vec<NetId> {
        // Nets with connections missing are tried again only when something has changed in their favour.
        let mut retry = if first_round { router.routed_nets() } else { Vec::new() };
        let mut queue: Vec<_> = std::mem::take(&mut self.pending).into_iter().collect();
        queue.sort_by_key(|net| self.ranks[net.index()]);
        let mut queue = VecDeque::from(queue);
        let prices = Prices { overlap: Some(self.overlap as u32), ..self.terms.prices };
        let mut changed = Vec::new();
        while !queue.is_empty() && !router.clock.has_run_out() {
            let batch = self.next_batch(router, &mut queue, &retry);
            let shared = &*router;
            let route = |job: Job| {
                // A net that keeps running into others had better spend vias than go on pushing them about.
                let tries = f64::from(shared.net(job.net).tries);
                let via =
                    Nm::round(prices.via.f64() / (1.0 + tries * (shared.work as f64 / tune!("VW", 40e6)).min(0.2)))
                        .max(Nm::from_um(2000));
                let prices = Prices {
                    via,
                    graze: (6.0 + tries * tune!("WFG", 0.5)).min(tune!("WFMAX", 30)) as u32,
                    greed: (prices.greed + tries * (shared.work as f64 / tune!("GGW", 100e6)).min(0.04))
                        .min(tune!("GMAX", 3.0)),
                    ..prices
                };
                let margin =
                    Nm::from_mm(tune!("W0", 5) + tune!("WG", 0.5) * f64::from(shared.net(job.net).tries.min(60)));
                (
                    job.net,
                    connect(
                        shared,
                        shared.plan.net(job.net),
                        job.kept,
                        &prices,
                        Bounds { margin, limit: None, focus: None },
                    ),
                )
            };
            let attempts: Vec<_> = batch.into_par_iter().with_max_len(1).map(route).collect();
            for (net, attempt) in attempts {
                router.commit(net, attempt);
                changed.push(net);
                if router.net(net).missing > 0 && self.grant_next_resort(router, net) {
                    queue.push_front(net);
                    retry.push(net);
                }
            }
        }
        changed
    }

    /// Nets that are searched for at the same time do not see each other move, so they should have little to do with
    /// each other. The choice does not depend on the number of threads.
    fn next_batch(&self, router: &mut Router, queue: &mut VecDeque<NetId>, retry: &[NetId]) -> Vec<Job> {
        let mut batch: Vec<Job> = Vec::new();
        let mut passed_over = Vec::new();
        while batch.len() < tune!("BATCH", 8) as usize && passed_over.len() < tune!("LOOK", 8) as usize {
            let Some(net) = queue.pop_front() else { break };
            if batch.iter().any(|job| job.rivals.contains(&net)) {
                passed_over.push(net);
                continue;
            }
            let Some((job, disputed)) = self.prepare(router, net, retry.contains(&net)) else { continue };
            let step = (tune!("HIST", 5) + tune!("HG", 0.15) * f64::from(router.net(net).tries)) as u32;
            disputed.into_iter().for_each(|node| router.grid.ground.add_history(node, step));
            if !job.rivals.is_empty() {
                self.count_try(router, net);
            }
            batch.push(job);
        }
        passed_over.into_iter().rev().for_each(|net| queue.push_front(net));
        batch
    }

    /// The job of rerouting a net's disputed branches, and the cells in dispute. `None` if there is nothing to do.
    fn prepare(&self, router: &Router, net: NetId, retry_missing: bool) -> Option<(Job, Vec<Node>)> {
        let state = router.net(net);
        let (mut disputed_copper, mut cells, mut rivals) = (Vec::new(), Vec::new(), Vec::new());
        let mut places = Vec::new();
        router.conflicts(net, |index, obstruction| {
            places.push(obstruction.place(&state.wiring.copper[index]));
            disputed_copper.push(index);
            disputed_cells(router, &state.wiring.copper[index], &obstruction, &mut cells);
            rivals.push(rival(&obstruction).unwrap_or(net));
        });
        if disputed_copper.is_empty() {
            let job = Job { net, kept: state.wiring.clone(), rivals };
            return (state.missing > 0 && retry_missing).then_some((job, cells));
        }
        cells.sort_unstable();
        cells.dedup();
        if router.work as f64 > tune!("LW", 3e6) && state.tries >= 2 && state.tries % 3 != 0 {
            let radius = Nm::from_mm(tune!("LOCALR", 4));
            return Some((Job { net, kept: state.wiring.with_holes(&places, radius), rivals }, cells));
        }
        let branches = Graph::new(&state.wiring).branches();
        let mut lifted = vec![false; branches.len()];
        disputed_copper.iter().for_each(|&index| lifted[branches[index]] = true);
        // A stubborn dispute may come from the shape of the tree rather than from one branch.
        let all = state.tries % tune!("WHOLE", 4) as u32 == tune!("WHOLE", 4) as u32 - 1;
        let boxes = |index: usize| {
            let (a, b) = state.wiring.copper[index].ends();
            Rect::spanning(a, b).grown(Nm::from_um(500))
        };
        if all {
            let around: Vec<_> = disputed_copper.iter().map(|&index| boxes(index).grown(Nm::from_um(3000))).collect();
            for index in (0..branches.len()).filter(|&index| around.iter().any(|area| area.overlaps(boxes(index)))) {
                lifted[branches[index]] = true;
            }
        }
        Some((Job { net, kept: state.wiring.without(|index| lifted[branches[index]]), rivals }, cells))
    }

    fn count_try(&self, router: &mut Router, net: NetId) {
        let (tries, leave, offer) = (router.count_try(net), router.net(net).leave, self.terms.on_offer);
        let wide = router.plan.net(net).widths.len() > 2 || !router.plan.net(net).poured.is_empty();
        let granted = Leave {
            neck_down: leave.neck_down
                || (offer.neck_down && tries >= if wide { 3 } else { tune!("NECKTRY", 16) as u32 }),
            cross_planes: leave.cross_planes || offer.cross_planes,
            via_in_pad: leave.via_in_pad || offer.via_in_pad,
        };
        router.grant(net, granted);
    }

    /// For a net that cannot be joined even by overlapping others. Returns whether there was anything left to grant.
    fn grant_next_resort(&self, router: &mut Router, net: NetId) -> bool {
        let leave = router.net(net).leave;
        let next = if !leave.neck_down && router.plan.net(net).widths.len() > 1 {
            Leave { neck_down: true, ..leave }
        } else {
            Leave { cross_planes: true, via_in_pad: true, ..leave }
        };
        router.grant(net, next);
        next != leave
    }

    /// Every dispute has a party among the nets just rerouted. Returns the number of pairs of nets at odds.
    fn find_disputes(&mut self, router: &Router, changed: &[NetId]) -> usize {
        let pairs_of = |&net: &NetId| {
            let mut pairs = Vec::new();
            router.conflicts(net, |_, obstruction| {
                let other = rival(&obstruction).unwrap_or(net);
                pairs.push((net.min(other), net.max(other)));
            });
            pairs
        };
        let pairs: BTreeSet<_> = changed.par_iter().flat_map_iter(pairs_of).collect();
        self.pending.extend(pairs.iter().flat_map(|&(one, other)| [one, other]));
        pairs.len()
    }
}

fn trace_disputes(router: &Router) {
    let board = router.board();
    for net in router.routed_nets() {
        router.conflicts(net, |index, obstruction| {
            let copper = &router.net(net).wiring.copper[index];
            let (own, other) =
                (copper.item().describe(board), router.layout.item(obstruction.part.owner).describe(board));
            log::trace!("{own} is {} mm too near {other} at {}", obstruction.shortfall, obstruction.place(copper));
        });
    }
}

/// The net whose routed copper is in the way; `None` for an item of the board itself.
pub fn rival(obstruction: &Obstruction) -> Option<NetId> {
    obstruction.part.net.filter(|_| matches!(obstruction.part.owner, Owner::Added(_)))
}

/// The cells under and beside a track or via that are too near to what obstructs it.
pub fn disputed_cells(router: &Router, copper: &Copper, obstruction: &Obstruction, cells: &mut Vec<Node>) {
    let lattice = &router.grid.lattice;
    let layer = if let Copper::Track(track) = copper { track.layer } else { lattice.via_plane() };
    let (a, b) = copper.ends();
    let radius = Nm::round(lattice.pitch().f64() * tune!("HR", 2.1));
    let reach = (obstruction.spacing.from_centre + lattice.pitch() * 3 / 4).f64();
    let under = Shape::Capsule { a, b, radius };
    let in_dispute = |place: Point| under.contains(place) && obstruction.part.shape.distance_to(place) < reach;
    lattice.around_segment(a, b, radius, layer, |node, place| cells.extend(in_dispute(place).then_some(node)));
}
