//! Negotiated congestion (PathFinder; McMurchie and Ebeling, 1995), on branches.
//!
//! Nets may overlap at a price that rises each round, and places that stay in conflict grow dearer. Conflicts are found
//! in exact geometry, so a round without any is a legal routing.

mod batch;
mod round;
mod schedule;
#[cfg(test)]
mod tests;

use copperwave_board::{NetId, Nm};

pub use self::schedule::Pace;
use crate::conflicts::ConflictGraph;
use crate::cost::Prices;
use crate::net::Relaxations;
use crate::params::negotiate::{
    DEAREST_OVERLAP, EARNEST_OVERLAP, HOPELESS, LEAST_PATIENCE, MOST_SHAKEN, MOST_TO_SETTLE, PROGRESS_PERCENT,
    SHAKEN_HISTORY, SHAKEN_OVERLAP, SHOVE_AFTER,
};
use crate::params::patient;
use crate::random::shuffle;
use crate::shove::shove;
use crate::state::{Checkpoint, Router};

#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub prices: Prices,
    /// The last resorts that nets may be granted when their conflicts drag on. With `None`, not even a net that
    /// has no path gets any.
    pub on_offer: Option<Relaxations>,
    pub pace: Pace,
}

impl Terms {
    pub fn made_patient(self) -> Self {
        let prices = Prices {
            via: patient::VIA,
            crossing: patient::CROSSING,
            heuristic_weight: patient::HEURISTIC_WEIGHT,
            dearest_layer: 1.0,
            ..Prices::FIRST
        };
        Self { prices, pace: Pace::Patient { insistence: 0 }, ..self }
    }
}

/// A job that lays pinned copper by itself, or that wants room which it can do without.
pub trait Participant {
    /// Called at the start of each round. Returns the nets whose wirings it changed, which are then joined up again.
    fn take_turn(&mut self, _router: &mut Router) -> Vec<NetId> {
        Vec::new()
    }

    /// Called after each round that made no progress, although overlaps are dear.
    fn face_conflicts(&mut self, _router: &mut Router, _conflicts: &ConflictGraph) {}

    /// Called when a net has no path even across other nets, before its vias may stand in pads. Returns whether it
    /// gave up something that was in the way.
    fn make_way_for(&mut self, _router: &mut Router, _net: NetId) -> bool {
        false
    }

    /// Called when the negotiation has stalled with connections missing, as it did `stalls` times before. Returns
    /// whether it gave up some of what it wants, in which case the negotiation goes on, on a new grid.
    fn give_way(&mut self, _router: &mut Router, _stalls: usize) -> bool {
        false
    }
}

pub struct Negotiation {
    pub terms: Terms,
    overlap: f64,
    round: u32,
    /// Each net's place in the order of routing.
    ranks: Vec<usize>,
}

impl Negotiation {
    pub fn new(router: &Router, order: &[NetId], terms: Terms) -> Self {
        let mut ranks = vec![0; router.board().nets.len()];
        for (rank, net) in order.iter().enumerate() {
            ranks[net.index()] = rank;
        }
        Self { terms, overlap: terms.pace.first_overlap(), round: 0, ranks }
    }

    /// Without the rounds in which overlaps are cheap.
    pub fn at_dearest(self) -> Self {
        Self { overlap: DEAREST_OVERLAP, ..self }
    }

    /// Plays the rounds in which overlaps grow dearer, granting no last resorts: the grid may be what is to blame.
    /// Returns whether that finished the board.
    pub fn draft(&mut self, router: &mut Router, participants: &mut [&mut dyn Participant]) -> bool {
        let offer = self.terms.on_offer.take();
        let (mut conflicts, mut unfinished) = (ConflictGraph::of(router, &[]), router.routed_nets());
        router.clock().report("drafting", self.round, router.missing());
        while self.overlap < DEAREST_OVERLAP
            && (!conflicts.is_empty() || !unfinished.is_empty())
            && !router.clock().has_run_out()
        {
            let changed = self.play_round(router, participants, &conflicts, std::mem::take(&mut unfinished));
            conflicts = ConflictGraph::of(router, &changed);
            // The same search would take twice the work on the usual grid.
            self.close_round(router, &conflicts, router.work() * 2);
        }
        log::debug!(
            "drafted in {} rounds: {} conflicts and {} connections missing, work {}",
            self.round,
            conflicts.len(),
            router.missing(),
            router.work()
        );
        router.routed_nets().into_iter().for_each(|net| router.forget_tries(net));
        self.terms.on_offer = offer;
        conflicts.is_empty() && router.missing() == 0
    }

    fn close_round(&mut self, router: &mut Router, conflicts: &ConflictGraph, work: u64) {
        self.round += 1;
        self.overlap = (self.overlap * schedule::growth(router, work, self.terms.pace)).min(DEAREST_OVERLAP);
        if self.terms.pace.is_patient() && self.round.is_multiple_of(patient::ROUNDS_PER_FADING) {
            router.fade_history(patient::KEPT_HISTORY);
        }
        if conflicts.len() > HOPELESS {
            router.clock().run_out_if_nearly_up();
        }
        log::trace!("round {}: {} conflicts among nets, work {}", self.round, conflicts.len(), router.work());
        router.clock().report("negotiating", self.round, router.missing() + conflicts.len());
    }

    /// Leaves the router with the wirings of its best round, and returns the number of conflicts in them.
    pub fn run(&mut self, router: &mut Router, participants: &mut [&mut dyn Participant]) -> usize {
        let mut conflicts = ConflictGraph::of(router, &router.routed_nets());
        let mut unfinished = router.routed_nets();
        let mut best: Option<(usize, Checkpoint)> = None;
        // The number of conflicts that last marked real progress, and the rounds since.
        let (mut milestone, mut idle_rounds) = (usize::MAX / 100, 0);
        let work_before = router.work();
        router.clock().report("negotiating", self.round, router.missing());
        let may_open = self.terms.on_offer.is_some_and(|offer| router.plan().opened_further(offer).is_some());
        // The layers that are opened last matter most.
        let has_opened = self.terms.on_offer.is_some_and(|offer| !offer.opened.is_empty());
        let hopeless = if has_opened { 2 * HOPELESS } else { HOPELESS };
        let lacks_layers = |conflicts: &ConflictGraph| may_open && conflicts.len() > hopeless;
        loop {
            if idle_rounds > 0 && !lacks_layers(&conflicts) {
                participants.iter_mut().for_each(|participant| participant.face_conflicts(router, &conflicts));
            }
            let changed = self.play_round(router, participants, &conflicts, std::mem::take(&mut unfinished));
            // A round that is cut short leaves conflicts among nets that never had their turn.
            conflicts =
                ConflictGraph::of(router, &if router.clock().was_cut_short() { router.routed_nets() } else { changed });
            let is_stuck = idle_rounds >= SHOVE_AFTER
                && idle_rounds % 2 == 0
                && conflicts.len() <= self.terms.pace.most_to_shove();
            if is_stuck && !router.clock().has_run_out() && shove(router, &conflicts.nets()) {
                conflicts = ConflictGraph::of(router, &router.routed_nets());
            }
            self.close_round(router, &conflicts, router.work() - work_before);
            if conflicts.is_empty() {
                best = None;
                break;
            }
            if best.as_ref().is_none_or(|(fewest, _)| conflicts.len() <= *fewest) {
                best = Some((conflicts.len(), router.checkpoint()));
            }
            idle_rounds += 1;
            if conflicts.len() * 100 < milestone * PROGRESS_PERCENT || self.overlap < EARNEST_OVERLAP {
                (milestone, idle_rounds) = (conflicts.len(), 0);
            }
            self.terms.pace = self.terms.pace.after(idle_rounds, conflicts.len());
            let patience =
                if lacks_layers(&conflicts) { LEAST_PATIENCE } else { self.terms.pace.patience(router, milestone) };
            if idle_rounds as usize >= patience || router.clock().has_run_out() {
                break;
            }
        }
        let left = best.map_or(0, |(left, checkpoint)| {
            router.restore(&checkpoint);
            left
        });
        log::debug!(
            "round {}: {left} conflicts and {} connections missing, work {}",
            self.round,
            router.missing(),
            router.work()
        );
        left
    }

    /// After a change to some nets of a legal board, has the others make way in at most so many rounds, at prices that
    /// are high from the start. Returns whether the board is legal again.
    pub fn settle(&mut self, router: &mut Router, nets: &[NetId], rounds: u32) -> bool {
        let (mut conflicts, mut unfinished) = (ConflictGraph::of(router, nets), nets.to_vec());
        self.overlap = EARNEST_OVERLAP;
        for round in 1..=rounds {
            let changed = self.play_round(router, &mut [], &conflicts, std::mem::take(&mut unfinished));
            conflicts = ConflictGraph::of(router, &changed);
            if !conflicts.is_empty() && round.is_multiple_of(SHOVE_AFTER) && shove(router, &conflicts.nets()) {
                conflicts = ConflictGraph::of(router, &router.routed_nets());
            }
            if conflicts.is_empty() || conflicts.len() > MOST_TO_SETTLE {
                break;
            }
        }
        conflicts.is_empty() && !router.clock().was_cut_short()
    }

    /// Rips up all copper round the conflicts and makes overlaps cheap again, so that a whole bundle can shift.
    pub fn shake(&mut self, router: &mut Router, radius: Nm, random: &mut fastrand::Rng) {
        let mut places = Vec::new();
        for net in router.routed_nets() {
            let copper = &router.wiring(net).copper;
            places.extend(router.conflicts(net).into_iter().map(|(index, found)| found.place(&copper[index])));
        }
        let holed = |radius: Nm| {
            let mut places = places.clone();
            places.dedup_by(|one, other| one.distance(*other) < radius.f64() / 4.0);
            let rests =
                router.routed_nets().into_iter().map(|net| (net, router.wiring(net).with_holes(&places, radius)));
            Vec::from_iter(rests.filter(|(net, rest)| rest != router.wiring(*net)))
        };
        let gentle = [1, 2, 4].into_iter().map(|part| holed(radius / part)).find(|nets| nets.len() <= MOST_SHAKEN);
        for (net, rest) in gentle.unwrap_or_else(|| holed(radius / 8)) {
            router.rewire(net, rest.sorted());
            router.forget_tries(net);
        }
        router.fade_history(SHAKEN_HISTORY);
        shuffle(random, &mut self.ranks);
        self.overlap = SHAKEN_OVERLAP;
    }
}
