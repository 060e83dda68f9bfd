//! How a net's terms change as its conflicts, and the whole job, drag on.
//!
//! Overlaps that stay cheap for long, beside dear vias, give the fewest vias but take the most work. So an easy board
//! gets just that, and the terms grow hastier with the work done for each connection.
//! A [patient] negotiation never grows hasty.

use copperwave_board::{NetId, Nm, Rect};

use crate::conflicts::{NetConflicts, rival};
use crate::connect::Bounds;
use crate::cost::Prices;
use crate::net::{Relaxations, Wiring};
use crate::params::negotiate::{CONNECTIONS_PER_PATIENCE, FIRST_OVERLAP, LEAST_PATIENCE, MOST_TO_SHOVE, PATIENCE};
use crate::params::patient;
use crate::params::schedule::{
    CHEAPEST_VIA, DEAREST_GRAZE, EFFORT_FOR_GROWTH, EFFORT_FOR_NECKS, EFFORT_FOR_VIA_DISCOUNT, EFFORT_FOR_WEIGHT,
    EXTRA_WEIGHT, FIRST_GROWTH, FIRST_HISTORY, GRAZE_PER_TRY, HASTY_EFFORT, HOLE_MARGIN, MARGIN_PER_TRY,
    MOST_EXTRA_GROWTH, MOST_HEURISTIC_WEIGHT, MOST_VIA_DISCOUNT, MOST_WEIGHT_PER_TRY, NEARBY, SPARE_CONNECTIONS,
    TRIES_PER_FULL_MARGIN, TRIES_PER_HISTORY, TRIES_PER_NEW_SHAPE, TRIES_PER_WHOLE_BRANCH, TRIES_TO_HOLD_WAY,
};
use crate::state::Router;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Quickening,
    /// `insistence` is what the last few conflicts add to their history, the longer they last.
    Patient {
        insistence: u32,
    },
}

impl Pace {
    pub fn is_patient(self) -> bool {
        self != Self::Quickening
    }

    pub(super) fn first_overlap(self) -> f64 {
        if self.is_patient() { patient::FIRST_OVERLAP } else { FIRST_OVERLAP }
    }

    pub(super) fn most_to_shove(self) -> usize {
        if self.is_patient() { patient::MOST_TO_SHOVE } else { MOST_TO_SHOVE }
    }

    /// The rounds without progress after which to give up on so many conflicts.
    pub(super) fn patience(self, router: &Router, conflicts: usize) -> usize {
        let size = (router.connections() / CONNECTIONS_PER_PATIENCE).max(1);
        match self {
            Self::Quickening => (PATIENCE * 100 / (conflicts + 100)).max(LEAST_PATIENCE) * size,
            Self::Patient { .. } => {
                (patient::PATIENCE / (conflicts + patient::SPARE_CONFLICTS)).min(2 * router.connections())
            }
        }
    }

    pub(super) fn after(self, idle_rounds: u32, conflicts: usize) -> Self {
        let insistence = (idle_rounds / patient::ROUNDS_PER_INSISTENCE).min(patient::MOST_INSISTENCE);
        let insistence = if conflicts <= patient::LAST_FEW { insistence } else { 0 };
        if self.is_patient() { Self::Patient { insistence } } else { self }
    }
}

/// Work for each connection of the board, so that a large board does not run through the schedule at once.
fn effort(router: &Router, work: u64) -> f64 {
    work as f64 / (router.connections() + SPARE_CONNECTIONS) as f64
}

/// The factor by which the price of overlapping rises in a round, after so much work on the present rung.
pub fn growth(router: &Router, work: u64, pace: Pace) -> f64 {
    match pace {
        Pace::Quickening => FIRST_GROWTH + (effort(router, work) / EFFORT_FOR_GROWTH).min(MOST_EXTRA_GROWTH),
        Pace::Patient { .. } => patient::GROWTH,
    }
}

pub fn prices(router: &Router, net: NetId, base: Prices, pace: Pace) -> Prices {
    let (tries, effort) = (f64::from(router.net(net).tries), effort(router, router.work()));
    let discount = tries * (effort / EFFORT_FOR_VIA_DISCOUNT).min(MOST_VIA_DISCOUNT);
    let haste = tries * (effort / EFFORT_FOR_WEIGHT).min(MOST_WEIGHT_PER_TRY);
    let graze = (f64::from(base.graze) + tries * GRAZE_PER_TRY).min(DEAREST_GRAZE) as u32;
    if pace.is_patient() {
        return Prices { graze: graze.min(patient::DEAREST_GRAZE), ..base };
    }
    Prices {
        via: Nm::round(base.via.f64() / (1.0 + discount)).max(CHEAPEST_VIA),
        graze,
        urgency: router.plan().net(net).urgency,
        heuristic_weight: (base.heuristic_weight + haste + EXTRA_WEIGHT).min(MOST_HEURISTIC_WEIGHT),
        ..base
    }
}

pub fn bounds(router: &Router, net: NetId, closes_holes: bool, pace: Pace) -> Bounds {
    let (tries, margin) = (router.net(net).tries, router.plan().net(net).margin);
    let widest = if pace.is_patient() { patient::MARGIN } else { margin.widest };
    let full = (margin.first + MARGIN_PER_TRY * i64::from(tries)).min(widest);
    let is_brief = tries > TRIES_PER_FULL_MARGIN && !tries.is_multiple_of(TRIES_PER_FULL_MARGIN);
    let usual = margin.brief.filter(|_| is_brief).unwrap_or(full);
    Bounds { margin: if closes_holes { HOLE_MARGIN } else { usual }, ..Bounds::UNLIMITED }
}

/// Whether a net sits out its turn, and leaves it to its rivals to move.
pub fn holds_its_way(router: &Router, net: NetId) -> bool {
    let (state, is_provisional) = (router.net(net), |other: NetId| router.plan().net(other).is_provisional);
    router.plan().net(net).holds_its_way
        && state.missing == 0
        && state.tries <= TRIES_TO_HOLD_WAY
        && router.conflicts(net).iter().all(|(_, found)| rival(found).is_some_and(is_provisional))
}

/// What a conflict adds to the history of its cells.
pub fn history(router: &Router, net: NetId, pace: Pace) -> u32 {
    match pace {
        Pace::Quickening => FIRST_HISTORY + router.net(net).tries / TRIES_PER_HISTORY,
        Pace::Patient { insistence } => patient::HISTORY + insistence,
    }
}

/// The last resorts that a net has earned by its tries.
pub fn relaxations(router: &Router, net: NetId, on_offer: Option<Relaxations>) -> Relaxations {
    let (state, offer) = (router.net(net), on_offer.unwrap_or_default());
    // A supply or a ground is the worse for each neck, and a signal hardly.
    let (plan, effort) = (router.plan().net(net), effort(router, router.work()));
    let haste = if plan.precedence == 0 && !plan.is_provisional { effort / EFFORT_FOR_NECKS } else { 0.0 };
    let neck_down = offer.neck_down && f64::from(state.tries) * (1.0 + haste) >= f64::from(plan.neck_after);
    state.relaxations.union(Relaxations { neck_down, ..offer })
}

/// For a net that cannot be joined even by overlapping others: the next thing to allow it.
pub fn next_resort(router: &Router, net: NetId) -> Relaxations {
    let plan = router.plan().net(net);
    let so_far = router.relaxations(plan);
    if !so_far.neck_down && !plan.necks.is_empty() {
        Relaxations { neck_down: true, ..so_far }
    } else if let Some(opened) = router.plan().opened_further(so_far) {
        opened
    } else if !so_far.spare_vias && !plan.spare_vias.is_empty() {
        Relaxations { spare_vias: true, ..so_far }
    } else {
        Relaxations { via_in_pad: plan.vias_in_pads_allowed, ..so_far }
    }
}

/// What stays of a net's wiring when it is ripped up, and whether that lacks only holes round its conflicts.
pub fn kept_wiring(router: &Router, net: NetId, conflicts: &NetConflicts, pace: Pace) -> (Wiring, bool) {
    let (wiring, tries) = (router.wiring(net), router.net(net).tries);
    // A net's own rigid copper can be what walls it in.
    if router.process().is_some() && router.net(net).missing > 0 {
        return (Wiring::default(), false);
    }
    if conflicts.copper.is_empty() {
        return (wiring.clone(), false);
    }
    let is_hasty = pace == Pace::Quickening && effort(router, router.work()) > HASTY_EFFORT;
    if is_hasty && tries >= 2 && !tries.is_multiple_of(TRIES_PER_WHOLE_BRANCH) {
        return (wiring.with_holes(&conflicts.places, NEARBY), true);
    }
    if pace == (Pace::Patient { insistence: 0 }) || !(tries + 1).is_multiple_of(TRIES_PER_NEW_SHAPE) {
        return (wiring.without_branches_of(conflicts.copper.iter().copied()), false);
    }
    let bounds = |index: usize| {
        let (start, end) = wiring.copper[index].ends();
        Rect::spanning(start, end)
    };
    let around: Vec<_> = conflicts.copper.iter().map(|&index| bounds(index).grown(NEARBY)).collect();
    let is_near = |&index: &usize| around.iter().any(|area| area.overlaps(bounds(index)));
    (wiring.without_branches_of((0..wiring.copper.len()).filter(is_near)), false)
}
