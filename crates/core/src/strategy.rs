//! The ladder of effort: each rung costs more than the last, and is climbed only if the board is still open.

#[cfg(test)]
mod tests;

use copperwave_board::{NetId, Nm};

use crate::complete::{barge_in, fill_in};
use crate::cost::Prices;
use crate::haste::salvage;
use crate::legalise::rip_up_conflicts;
use crate::negotiate::{Negotiation, Pace, Participant, Terms};
use crate::net::{Relaxations, Wiring};
use crate::params::patient;
use crate::params::strategy::{
    ASTRAY, BARGING_SHARE, CROWDED, FIRST_CROSS_GRAIN, IDLE_WORK_EACH, MOST_IDLE_WORK, RESTART_CROSS_GRAIN,
    RESTART_VIA_DIVISOR, STALLS_BEFORE_PATIENCE, USUAL_FINENESS,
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
    /// Start again, in another order with cheaper vias and a stronger grain to each layer.
    Restart,
}

impl Rung {
    fn is_finer(self) -> bool {
        matches!(self, Self::Regrid(fineness) if fineness > USUAL_FINENESS)
    }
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
    /// Those that the last negotiation left, and the fewest that any did.
    conflicts: usize,
    fewest_conflicts: usize,
    may_start_patiently: bool,
}

/// Leaves the router with the best legal routing found.
///
/// With `from_draft`, its grid is of [`DRAFT_FINENESS`](crate::params::strategy::DRAFT_FINENESS), and the first rounds
/// are played there.
pub fn climb(router: &mut Router, participants: &mut [&mut dyn Participant], seed: u64, from_draft: bool) {
    let on_offer = Some(Relaxations { neck_down: true, ..Relaxations::default() });
    let orderly = Prices { cross_grain: FIRST_CROSS_GRAIN, astray: ASTRAY, ..Prices::FIRST };
    let prices = if router.process().is_none() { orderly } else { Prices::FIRST };
    let terms = Terms { prices, on_offer, pace: Pace::Quickening };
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
        conflicts: 0,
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
    climb.negotiate();
    climb.open_layers_while_crowded();
    // So large a board would not find back into its tight places after any rung.
    if (1..=CROWDED).contains(&climb.conflicts) && is_large {
        log::debug!("going on patiently");
        climb.negotiation.terms = climb.negotiation.terms.made_patient();
        climb.negotiate();
    }
    climb.take_rungs();
    if climb.conflicts > 0 {
        climb.start_patiently();
    }
    if let Some((_, checkpoint)) = climb.best {
        router.restore(&checkpoint);
    }
    barge_in(router, &order(router, 0), &Prices::FIRST, router.work() + router.work() / BARGING_SHARE);
}

impl Climb<'_, '_, '_> {
    /// A crowded board lacks layers, and nothing else that gives way would make up for them.
    fn open_layers_while_crowded(&mut self) {
        while self.is_crowded() && !self.should_stop() && self.take(Rung::OpenLayers) {
            self.negotiate();
        }
    }

    fn take_rungs(&mut self) {
        let mut tried_finer = false;
        for (stalls, rung) in RUNGS.into_iter().enumerate() {
            while !self.should_stop() && self.give_way(stalls + usize::from(self.is_crowded())) {
                self.negotiate();
            }
            if self.fewest_conflicts > CROWDED && stalls >= STALLS_BEFORE_PATIENCE {
                self.start_patiently();
            }
            if self.should_stop() || (self.conflicts == 0 && tried_finer) {
                break;
            }
            tried_finer |= self.try_rung(rung) && rung.is_finer();
        }
    }

    /// A crowded board gets more layers or vias in its place, while there are any. Returns whether anything was tried.
    fn try_rung(&mut self, rung: Rung) -> bool {
        // What is missing with no conflict left has no path at all, unless a finer grid finds one.
        let suits = match self.conflicts {
            0 => rung.is_finer(),
            1..=CROWDED => true,
            _ => !rung.is_finer(),
        };
        let has_more_room = self.is_crowded() && (self.take(Rung::OpenLayers) || self.take(Rung::SpareVias));
        let before = (!self.is_crowded()).then(|| (self.conflicts, self.router.checkpoint()));
        if !(has_more_room || (suits && self.take(rung))) {
            return false;
        }
        self.negotiate();
        // The rungs for a crowded board give up much, and this one has shown that it is not.
        if let Some((conflicts, checkpoint)) = before.filter(|_| self.is_crowded()) {
            self.router.restore(&checkpoint);
            self.conflicts = conflicts;
        }
        true
    }

    fn is_crowded(&self) -> bool {
        self.conflicts > CROWDED
    }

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

    /// Starts again on [`patient`] terms, once, from the pinned copper.
    fn start_patiently(&mut self) {
        let within_reach = 1..=self.router.connections() / patient::OPEN_SHARE;
        let may_help = self.best.as_ref().is_some_and(|(missing, _)| within_reach.contains(missing));
        if !may_help || !std::mem::take(&mut self.may_start_patiently) || !self.regrid(USUAL_FINENESS) {
            return;
        }
        log::debug!("starting again, patiently");
        let usual = self.negotiation.terms;
        self.router.start_over(|wiring| Wiring::default().with_pinned_of(wiring));
        self.negotiation = Negotiation::new(self.router, &order(self.router, 0), usual.made_patient());
        self.negotiate();
        if self.is_crowded() {
            self.negotiation.terms = usual;
        }
    }

    fn regrid(&mut self, fineness: f64) -> bool {
        regrid(self.router, fineness, &mut self.random)
    }

    /// Negotiates until that stops paying and notes the legal routing that it leads to.
    fn negotiate(&mut self) {
        self.conflicts = self.negotiation.run(self.router, self.participants);
        self.fewest_conflicts = self.fewest_conflicts.min(self.conflicts);
        let negotiated = self.router.checkpoint();
        if self.conflicts > 0 && !self.router.clock().was_cut_short() {
            rip_up_conflicts(self.router);
            fill_in(self.router, &order(self.router, 0), &Prices::FIRST);
            log::debug!("legal with {} connections missing", self.router.missing());
        }
        if self.router.clock().was_cut_short() {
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
    }
}
