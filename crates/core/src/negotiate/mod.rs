//! Negotiated congestion (PathFinder; McMurchie and Ebeling, 1995), on branches.
//!
//! Nets may overlap at a price that rises each round, and places that stay disputed grow dearer. Disputes are found
//! in exact geometry, so a round without any is a legal routing.

mod disputes;
mod round;
mod stance;

use copperwave_board::{NetId, Nm};
use disputes::Census;
pub use disputes::{disputed_cells, rival};

use crate::field::{Leave, Prices};
use crate::router::Router;
use crate::shove::shove;
use crate::wiring::Wiring;

/// The surcharge for a step that overlaps: at the start, after a shake, and at most.
const FIRST_OVERLAP: f64 = 15.0;
const SHAKEN_OVERLAP: f64 = 30.0;
const DEAREST_OVERLAP: f64 = 300.0;

/// Until overlaps cost this much, disputes are cheap by design, and their number says nothing of progress.
const EARNEST_OVERLAP: f64 = 200.0;

/// Rounds without progress after which to give up on a few disputes. Many get fewer rounds.
const PATIENCE: usize = 35;

/// Shoving leaves tracks at odd angles, so it waits until the grid has had its chance with the last few disputes.
const SHOVE_AFTER: u32 = 4;
const MOST_TO_SHOVE: usize = 60;

#[derive(Clone, Copy, Debug)]
pub struct Terms {
    pub prices: Prices,
    /// The last resorts that nets may be granted when their disputes drag on. With `None`, not even a net that
    /// has no path gets any.
    pub on_offer: Option<Leave>,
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
        Self { terms, overlap: FIRST_OVERLAP, round: 0, ranks }
    }

    /// Plays the rounds in which overlaps are cheap, granting no last resorts: the grid may be what is to blame.
    pub fn draft(&mut self, router: &mut Router) {
        let offer = self.terms.on_offer.take();
        let (mut census, mut unfinished) = (Census::of(router, &[]), router.routed_nets());
        router.clock.report("drafting", self.round, router.missing());
        while self.overlap < EARNEST_OVERLAP
            && (census.len() > 0 || !unfinished.is_empty())
            && !router.clock.has_run_out()
        {
            let changed = self.play_round(router, &census, std::mem::take(&mut unfinished));
            census = Census::of(router, &changed);
            // The same search would take twice the work on the usual grid.
            self.close_round(router, &census, router.work * 2);
        }
        log::debug!(
            "drafted in {} rounds: {} disputes and {} connections missing, work {}",
            self.round,
            census.len(),
            router.missing(),
            router.work
        );
        router.routed_nets().into_iter().for_each(|net| router.forget_tries(net));
        self.terms.on_offer = offer;
    }

    fn close_round(&mut self, router: &Router, census: &Census, work: u64) {
        self.round += 1;
        self.overlap = (self.overlap * stance::growth(work)).min(DEAREST_OVERLAP);
        log::trace!("round {}: {} disputes among nets, work {}", self.round, census.len(), router.work);
        router.clock.report("negotiating", self.round, router.missing() + census.len());
    }

    /// Leaves the router with the wirings of its calmest round, and returns the number of disputes in them.
    pub fn run(&mut self, router: &mut Router) -> usize {
        let mut census = Census::of(router, &router.routed_nets());
        let mut unfinished = router.routed_nets();
        let mut calmest: Option<(usize, Vec<Wiring>)> = None;
        // The number of disputes that last marked real progress, and the rounds since.
        let (mut milestone, mut idle_rounds) = (usize::MAX / 100, 0);
        let work_before = router.work;
        router.clock.report("negotiating", self.round, router.missing());
        loop {
            let changed = self.play_round(router, &census, std::mem::take(&mut unfinished));
            // A round that is cut short leaves disputes among nets that never had their turn.
            census = Census::of(router, &if router.clock.has_struck() { router.routed_nets() } else { changed });
            let is_stuck = idle_rounds >= SHOVE_AFTER && idle_rounds % 2 == 0 && census.len() <= MOST_TO_SHOVE;
            if is_stuck && !router.clock.has_run_out() && shove(router, &census.nets()) {
                census = Census::of(router, &router.routed_nets());
            }
            self.close_round(router, &census, router.work - work_before);
            if census.len() == 0 {
                calmest = None;
                break;
            }
            if calmest.as_ref().is_none_or(|(fewest, _)| census.len() <= *fewest) {
                calmest = Some((census.len(), router.wirings()));
            }
            idle_rounds += 1;
            if census.len() * 100 < milestone * 88 || self.overlap < EARNEST_OVERLAP {
                (milestone, idle_rounds) = (census.len(), 0);
            }
            if idle_rounds as usize >= (PATIENCE * 100 / (milestone + 100)).max(4) || router.clock.has_run_out() {
                break;
            }
        }
        let disputes = calmest.map_or(0, |(disputes, wirings)| {
            router.restore(&wirings);
            disputes
        });
        log::debug!(
            "round {}: {disputes} disputes and {} connections missing, work {}",
            self.round,
            router.missing(),
            router.work
        );
        disputes
    }

    /// Lifts all copper round the disputes and makes overlaps cheap again, so that a whole bundle can shift.
    pub fn shake(&mut self, router: &mut Router, radius: Nm, random: &mut fastrand::Rng) {
        let mut places = Vec::new();
        for net in router.routed_nets() {
            let copper = &router.net(net).wiring.copper;
            places.extend(router.conflicts(net).into_iter().map(|(index, found)| found.place(&copper[index])));
        }
        places.dedup_by(|one, other| one.distance(*other) < radius.f64() / 4.0);
        for net in router.routed_nets() {
            let rest = router.net(net).wiring.with_holes(&places, radius);
            if rest != router.net(net).wiring {
                router.rewire(net, rest.sorted());
                router.forget_tries(net);
            }
        }
        router.grid.ground.fade_history(64);
        random.shuffle(&mut self.ranks);
        self.overlap = SHAKEN_OVERLAP;
    }
}
