//! The ladder of effort: each rung costs more than the last, and is climbed only if the board is still open.

use copperwave_board::{NetId, Nm};

use crate::field::{Leave, Prices};
use crate::legalise::{fill_in, lift_disputes};
use crate::negotiate::{Negotiation, Terms};
use crate::plan::Plan;
use crate::router::Router;
use crate::survey::survey;
use crate::wiring::Wiring;
use crate::{Settings, Wave};

/// Cells from one track to the next on the usual grid. With two, straight and diagonal tracks both pack well.
pub const USUAL_FINENESS: f64 = 2.0;

/// Half as many cells, on which diagonal tracks still pack exactly.
pub const DRAFT_FINENESS: f64 = 1.414;

/// With more disputes than this left, a board lacks room, which a finer grid does not give.
const CROWDED: usize = 25;

#[derive(Clone, Copy, Debug)]
enum Rung {
    /// Carry on, on a grid with this many cells from one track to the next.
    Regrid(f64),
    /// Reroute everything within this distance of a dispute.
    Shake(Nm),
    OpenPlanes,
    ViasInPads,
    /// Start again, in another order with cheaper vias and a grain to each layer.
    Restart,
}

const RUNGS: [Rung; 20] = [
    Rung::Shake(Nm::from_um(2500)),
    Rung::Regrid(4.0),
    Rung::OpenPlanes,
    Rung::Regrid(USUAL_FINENESS),
    Rung::Shake(Nm::from_um(4000)),
    Rung::Regrid(3.0),
    Rung::Shake(Nm::from_um(2500)),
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

/// Work without a gain after which a board is given up: for each of its connections, and at most. A crowded board
/// gets a quarter of it.
const IDLE_WORK_EACH: u64 = 800_000;
const MOST_IDLE_WORK: u64 = 400_000_000;

/// Who passes on which side of whom is settled first on a draft grid, where a search costs a fraction.
pub fn first_fineness(settings: &Settings, plan: &Plan) -> f64 {
    if settings.wave == Wave::LeastCost && plan.etch.is_none() { DRAFT_FINENESS } else { USUAL_FINENESS }
}

pub fn first_prices() -> Prices {
    Prices { overlap: None, graze: 6, via: Nm::from_um(28_000), cross_grain: 0, front_upright: false, greed: 1.4 }
}

/// Poured nets first, as they give way most easily later; then short nets before long ones.
pub fn order(router: &Router, seed: u64) -> Vec<NetId> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut nets = router.routed_nets();
    nets.sort_by_cached_key(|&net| {
        let plan = router.plan.net(net);
        let jitter = if seed == 0 { 100 } else { random.i64(50..200) };
        (plan.poured.is_empty(), (plan.bounds().width() + plan.bounds().height()) * jitter)
    });
    nets
}

/// Carries on on a new grid, shifted at random. Returns whether there was time and room for one.
pub fn regrid(router: &mut Router, fineness: f64, random: &mut fastrand::Rng) -> bool {
    let shift = (random.f64(), random.f64());
    !router.clock.has_run_out()
        && survey(&router.layout, &router.plan, fineness, shift).map(|grid| router.use_grid(grid)).is_ok()
}

struct Climb<'r, 'a> {
    router: &'r mut Router<'a>,
    negotiation: Negotiation,
    random: fastrand::Rng,
    /// The legal routing with the fewest connections missing, and that number.
    best: Option<(usize, Vec<Wiring>)>,
    work_at_best: u64,
}

/// Leaves the router with the best legal routing found.
pub fn climb(router: &mut Router, seed: u64) {
    let on_offer = Some(Leave { neck_down: true, ..Leave::default() });
    let terms = Terms { prices: first_prices(), on_offer };
    let negotiation = Negotiation::new(router, &order(router, seed), terms);
    let mut climb = Climb { router, negotiation, random: fastrand::Rng::with_seed(seed), best: None, work_at_best: 0 };
    if climb.router.plan.etch.is_none() {
        climb.negotiation.draft(climb.router);
        climb.router.end_stage("draft");
        climb.regrid(USUAL_FINENESS);
    }
    let mut disputes = climb.negotiate();
    let mut tried_finer = false;
    for rung in RUNGS {
        if climb.should_stop() || (disputes == 0 && tried_finer) {
            break;
        }
        let is_finer = matches!(rung, Rung::Regrid(fineness) if fineness > USUAL_FINENESS);
        // What is missing with no dispute left has no path at all, unless a finer grid finds one.
        let suits = match disputes {
            0 => is_finer,
            1..=CROWDED => true,
            _ => !is_finer,
        };
        if (disputes > CROWDED && climb.take(Rung::OpenPlanes)) || (suits && climb.take(rung)) {
            disputes = climb.negotiate();
            tried_finer |= is_finer;
        }
    }
    if let Some((_, wirings)) = climb.best {
        router.restore(&wirings);
    }
}

impl Climb<'_, '_> {
    fn should_stop(&self) -> bool {
        let missing = self.best.as_ref().map_or(usize::MAX, |&(missing, _)| missing);
        let connections: usize = self.router.plan.routed().map(|plan| plan.connections()).sum();
        let stamina =
            (IDLE_WORK_EACH * (connections as u64 + 20)).min(MOST_IDLE_WORK) / if missing > CROWDED { 4 } else { 1 };
        missing == 0 || self.router.work - self.work_at_best > stamina || self.router.clock.has_run_out()
    }

    /// Returns whether the rung changes anything on this board.
    fn take(&mut self, rung: Rung) -> bool {
        let terms = &mut self.negotiation.terms;
        let changed = match rung {
            Rung::OpenPlanes => {
                !self.router.plan.planes.is_empty()
                    && !std::mem::replace(&mut terms.on_offer.get_or_insert_default().cross_planes, true)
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
                    cross_grain: 6,
                    via: terms.prices.via / 3,
                    ..terms.prices
                };
                let terms = Terms { prices, ..*terms };
                self.router.start_over();
                self.negotiation = Negotiation::new(self.router, &order(self.router, self.random.u64(1..)), terms);
                self.regrid(USUAL_FINENESS)
            }
        };
        if changed {
            log::debug!("next rung: {rung:?}");
        }
        changed
    }

    fn regrid(&mut self, fineness: f64) -> bool {
        regrid(self.router, fineness, &mut self.random)
    }

    /// Negotiates until that stops paying and notes the legal routing that it leads to. Returns the disputes left.
    fn negotiate(&mut self) -> usize {
        let disputes = self.negotiation.run(self.router);
        let disputed = self.router.wirings();
        if disputes > 0 {
            lift_disputes(self.router);
            fill_in(self.router, &order(self.router, 0), &first_prices());
            log::debug!("legal with {} connections missing", self.router.missing());
        }
        let (missing, fewest) = (self.router.missing(), self.best.as_ref().map_or(usize::MAX, |&(missing, _)| missing));
        if missing < fewest {
            self.best = Some((missing, self.router.wirings()));
        }
        if missing < fewest - fewest / 8 {
            self.work_at_best = self.router.work;
        }
        self.router.restore(&disputed);
        disputes
    }
}
