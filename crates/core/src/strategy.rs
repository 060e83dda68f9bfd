//! The ladder of effort: each rung costs more than the last, and is climbed only if the board is still open.

#[cfg(test)]
mod tests;

use copperwave_board::{NetId, Nm};

use crate::cost::Prices;
use crate::legalise::{barge_in, fill_in, rip_up_conflicts, salvage};
use crate::negotiate::{Negotiation, Pace, Participant, Terms};
use crate::net::{Relaxations, Wiring};
use crate::params::patient;
use crate::params::strategy::{
    BARGING_SHARE, CROWDED, IDLE_WORK_EACH, MOST_IDLE_WORK, RESTART_CROSS_GRAIN, RESTART_VIA_DIVISOR,
    STALLS_BEFORE_PATIENCE, USUAL_FINENESS,
};
use crate::state::{Checkpoint, Router};

#[derive(Clone, Copy, Debug)]
enum Rung {
    /// Carry on, on a grid with this many cells from one track to the next.
    Regrid(f64),
    /// Reroute everything within this distance of a conflict.
    Shake(Nm),
    OpenLayers,
    SpareVias,
    ViasInPads,
    /// Start again, in another order with cheaper vias and a grain to each layer.
    Restart,
}

const RUNGS: [Rung; 22] = [
    Rung::Shake(Nm::from_um(2500)),
    Rung::Regrid(4.0),
    Rung::OpenLayers,
    Rung::Regrid(USUAL_FINENESS),
    Rung::Shake(Nm::from_um(4000)),
    Rung::Regrid(3.0),
    Rung::Shake(Nm::from_um(2500)),
    Rung::OpenLayers,
    Rung::SpareVias,
    Rung::ViasInPads,
    Rung::Regrid(4.0),
    Rung::Restart,
    Rung::Shake(Nm::from_um(2500)),
    Rung::Regrid(4.0),
    Rung::Shake(Nm::from_um(2000)),
    Rung::Regrid(6.0),
    Rung::Restart,
    Rung::Shake(Nm::from_um(4000)),
    Rung::Regrid(3.0),
    Rung::Restart,
    Rung::Shake(Nm::from_um(2500)),
    Rung::Regrid(4.0),
];

/// By rank, and then short nets before long ones. Any seed but zero shuffles those of like length.
pub fn order(router: &Router, seed: u64) -> Vec<NetId> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut nets = router.routed_nets();
    nets.sort_by_cached_key(|&net| {
        let plan = router.plan().net(net);
        let jitter = if seed == 0 { 100 } else { random.i64(50..200) };
        (plan.rank, (plan.bounds().width() + plan.bounds().height()) * jitter)
    });
    nets
}

/// Carries on on a new grid, shifted at random. Returns whether there was time and room for one.
pub fn regrid(router: &mut Router, fineness: f64, random: &mut fastrand::Rng) -> bool {
    let shift = (random.f64(), random.f64());
    !router.clock().has_run_out() && router.regrid(fineness, shift).is_ok()
}

struct Climb<'r, 'a, 'p> {
    participants: &'r mut [&'p mut dyn Participant],
    router: &'r mut Router<'a>,
    negotiation: Negotiation,
    random: fastrand::Rng,
    /// The legal routing with the fewest connections missing, and that number.
    best: Option<(usize, Checkpoint)>,
    work_at_best: u64,
    fewest_conflicts: usize,
    may_start_patiently: bool,
}

/// Leaves the router with the best legal routing found.
///
/// With `from_draft`, its grid is of [`DRAFT_FINENESS`](crate::params::strategy::DRAFT_FINENESS), and the first rounds
/// are played there.
pub fn climb(router: &mut Router, participants: &mut [&mut dyn Participant], seed: u64, from_draft: bool) {
    let on_offer = Some(Relaxations { neck_down: true, ..Relaxations::default() });
    let terms = Terms { prices: Prices::FIRST, on_offer, pace: Pace::Quickening };
    let negotiation = Negotiation::new(router, &order(router, seed), terms);
    let is_large = router.connections() > patient::MOST_CONNECTIONS;
    let may_start_patiently = router.process().is_none() && !is_large;
    let mut climb = Climb {
        router,
        participants,
        negotiation,
        random: fastrand::Rng::with_seed(seed),
        best: None,
        work_at_best: 0,
        fewest_conflicts: usize::MAX,
        may_start_patiently,
    };
    if from_draft {
        let is_done = climb.negotiation.draft(climb.router, climb.participants);
        climb.router.end_stage("draft");
        if !is_done {
            climb.regrid(USUAL_FINENESS);
        }
    }
    let mut conflicts = climb.negotiate();
    let mut tried_finer = false;
    // A crowded board lacks layers, and nothing else that gives way would make up for them.
    while conflicts > CROWDED && !climb.should_stop() && climb.take(Rung::OpenLayers) {
        conflicts = climb.negotiate();
    }
    // So large a board would not find back into its tight places after any rung.
    if (1..=CROWDED).contains(&conflicts) && is_large {
        log::debug!("going on patiently");
        climb.negotiation.terms = climb.negotiation.terms.made_patient();
        conflicts = climb.negotiate();
    }
    for (stalls, rung) in RUNGS.into_iter().enumerate() {
        while !climb.should_stop() && climb.give_way(if conflicts > CROWDED { stalls + 1 } else { stalls }) {
            conflicts = climb.negotiate();
        }
        if climb.fewest_conflicts > CROWDED && stalls >= STALLS_BEFORE_PATIENCE {
            conflicts = climb.start_patiently().unwrap_or(conflicts);
        }
        if climb.should_stop() || (conflicts == 0 && tried_finer) {
            break;
        }
        let is_finer = matches!(rung, Rung::Regrid(fineness) if fineness > USUAL_FINENESS);
        // What is missing with no conflict left has no path at all, unless a finer grid finds one.
        let suits = match conflicts {
            0 => is_finer,
            1..=CROWDED => true,
            _ => !is_finer,
        };
        let before = (conflicts, climb.router.checkpoint());
        if (conflicts > CROWDED && (climb.take(Rung::OpenLayers) || climb.take(Rung::SpareVias)))
            || (suits && climb.take(rung))
        {
            conflicts = climb.negotiate();
            tried_finer |= is_finer;
        }
        // The rungs for a crowded board give up much, and this one has shown that it is not.
        if before.0 <= CROWDED && conflicts > CROWDED {
            climb.router.restore(&before.1);
            conflicts = before.0;
        }
    }
    if conflicts > 0 {
        climb.start_patiently();
    }
    if let Some((_, checkpoint)) = climb.best {
        router.restore(&checkpoint);
    }
    barge_in(router, &order(router, 0), &Prices::FIRST, router.work() + router.work() / BARGING_SHARE);
}

impl Climb<'_, '_, '_> {
    fn should_stop(&self) -> bool {
        let missing = self.best.as_ref().map_or(usize::MAX, |&(missing, _)| missing);
        let stamina = (IDLE_WORK_EACH * (self.router.connections() as u64 + 20)).min(MOST_IDLE_WORK)
            / if missing > CROWDED { 4 } else { 1 };
        missing == 0 || self.router.work() - self.work_at_best > stamina || self.router.clock().has_run_out()
    }

    /// Asks the participants in turn, so the one that matters least should come first. Returns whether one did.
    fn give_way(&mut self, stalls: usize) -> bool {
        let gave_way = self.participants.iter_mut().any(|participant| participant.give_way(self.router, stalls));
        if gave_way {
            self.work_at_best = self.router.work();
            self.regrid(USUAL_FINENESS);
        }
        gave_way
    }

    /// Returns whether the rung changes anything on this board.
    fn take(&mut self, rung: Rung) -> bool {
        let terms = &mut self.negotiation.terms;
        let changed = match rung {
            Rung::OpenLayers => {
                let opened = self.router.plan().opened_further(terms.on_offer.unwrap_or_default());
                terms.on_offer = opened.or(terms.on_offer);
                opened.is_some()
            }
            Rung::SpareVias => {
                self.router.plan().routed().any(|plan| !plan.spare_vias.is_empty())
                    && !std::mem::replace(&mut terms.on_offer.get_or_insert_default().spare_vias, true)
            }
            Rung::ViasInPads => !std::mem::replace(&mut terms.on_offer.get_or_insert_default().via_in_pad, true),
            Rung::Regrid(fineness) => self.regrid(fineness),
            Rung::Shake(radius) => {
                self.negotiation.shake(self.router, radius, &mut self.random);
                true
            }
            Rung::Restart => {
                let prices = Prices {
                    front_upright: !terms.prices.front_upright,
                    cross_grain: RESTART_CROSS_GRAIN,
                    via: terms.prices.via / RESTART_VIA_DIVISOR,
                    ..terms.prices
                };
                let terms = Terms { prices, ..*terms };
                self.router.start_over(|_| Wiring::default());
                self.negotiation = Negotiation::new(self.router, &order(self.router, self.random.u64(1..)), terms);
                self.regrid(USUAL_FINENESS)
            }
        };
        if changed {
            log::debug!("next rung: {rung:?}");
        }
        changed
    }

    /// Starts again on [`patient`] terms, once, from the pinned copper. Returns the conflicts left, if it did.
    fn start_patiently(&mut self) -> Option<usize> {
        let within_reach = 1..=self.router.connections() / patient::OPEN_SHARE;
        let may_help = self.best.as_ref().is_some_and(|(missing, _)| within_reach.contains(missing));
        if !may_help || !std::mem::take(&mut self.may_start_patiently) || !self.regrid(USUAL_FINENESS) {
            return None;
        }
        log::debug!("starting again, patiently");
        let usual = self.negotiation.terms;
        self.router.start_over(|wiring| Wiring::default().with_pinned_of(wiring));
        self.negotiation = Negotiation::new(self.router, &order(self.router, 0), usual.made_patient());
        let conflicts = self.negotiate();
        if conflicts > CROWDED {
            self.negotiation.terms = usual;
        }
        Some(conflicts)
    }

    fn regrid(&mut self, fineness: f64) -> bool {
        regrid(self.router, fineness, &mut self.random)
    }

    /// Negotiates until that stops paying and notes the legal routing that it leads to. Returns the conflicts left.
    fn negotiate(&mut self) -> usize {
        let conflicts = self.negotiation.run(self.router, self.participants);
        self.fewest_conflicts = self.fewest_conflicts.min(conflicts);
        let negotiated = self.router.checkpoint();
        if conflicts > 0 {
            rip_up_conflicts(self.router);
            fill_in(self.router, &order(self.router, 0), &Prices::FIRST);
            log::debug!("legal with {} connections missing", self.router.missing());
        }
        if self.router.clock().was_cut_short() && self.router.missing() > 0 {
            salvage(self.router, order(self.router, 0));
        }
        let (missing, fewest) = (self.router.missing(), self.best.as_ref().map_or(usize::MAX, |&(missing, _)| missing));
        if missing < fewest {
            self.best = Some((missing, self.router.checkpoint()));
        }
        if missing < fewest - fewest / 8 {
            self.work_at_best = self.router.work();
        }
        self.router.restore(&negotiated);
        conflicts
    }
}
