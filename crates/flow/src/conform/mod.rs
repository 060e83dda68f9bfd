//! Keeps the custom rules that a search on a grid cannot: widths that hold in one place, the angles and lengths of
//! segments, the least number of vias, and the necks of fills. Also takes out dead ends, and mends the faults that a
//! refill in KiCad would bring.

mod dead_ends;
mod necks;
mod replaced;
mod reshape;
mod segments;
#[cfg(test)]
mod tests;
mod vias;
mod widths;

use copperwave_board::rules::{Constraint, Severity};
use copperwave_board::{Board, Fill, NetId, Track};
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::Prices;
use copperwave_core::net::{NetPlan, Plan, Wiring};
use copperwave_core::optimise::{improve, tidy};
use copperwave_core::state::Router;
use copperwave_pour::{Neck, Refill, foresee_refill, grazes, necks, necks_after_refill, warns_of_necks};

pub use segments::cut_long_segments;
pub use widths::LocalWidths;

use crate::planes::Zoning;
use crate::pours::{Fills, feed};

const MENDING_ROUNDS: usize = 4;

/// In one round. Each costs two fills of the whole board.
const MOST_DIVERSIONS: usize = 4;

/// Lets a net branch only in pads if its tracks could not fork at the angle that a rule asks for.
pub fn adapt(board: &Board, plan: &mut Plan) {
    for net in board.net_ids().filter(|&net| board.course(net).least_angle > reshape::WIDEST_FORK) {
        plan.net_mut(net).may_fork = false;
    }
}

/// Mends angles and short segments, and routes a net again where that does not do it.
pub fn reshape_tracks(router: &mut Router, zoning: &Zoning) {
    for net in reshape_all(router).into_iter().filter(|&net| !zoning.is_poured(net)) {
        if !router.clock().has_run_out() {
            router.transaction(|router| reroute_without_forks(router, net));
        }
    }
}

/// For after the pours have changed their nets. Returns what a refill in KiCad will make of the fills.
pub fn settle(router: &mut Router, widths: LocalWidths, replaced: &[Track], fills: &mut Fills) -> Refill {
    let (clock, board) = (router.clock(), router.board());
    if (board.has_course_rules() || !widths.is_empty() || !replaced.is_empty()) && !clock.has_run_out() {
        let before = router.routing();
        widths.narrow(router);
        replaced::narrow_branches(router, replaced);
        let misshapen = reshape_all(router);
        if router.routing() != before {
            fills.renew(router);
        }
        for net in misshapen.into_iter().take_while(|_| !clock.has_run_out()) {
            fills.change(router, |router| reroute_without_forks(router, net));
        }
    }
    if !clock.is_overdue() {
        dead_ends::drop_all(router, fills);
    }
    if board.has_course_rules() && !clock.has_run_out() && vias::add_missing(router) {
        fills.renew(router);
    }
    if warns_of_necks(board) && !clock.has_run_out() {
        widen_grazes(router, fills);
    }
    let foresee =
        |router: &Router, fills: &Fills| foresee_refill(router.layout(), &fills.pieces, || clock.is_overdue());
    let mut refill = foresee(router, fills);
    // A track that mends one fill takes room from others, which can give them new faults.
    for _ in 0..MENDING_ROUNDS {
        if clock.has_run_out() || !mend(router, fills, refill.fills()) {
            break;
        }
        refill = foresee(router, fills);
    }
    refill
}

/// Necks that are mere warnings get a track where that is easy, and nothing moves for them.
fn widen_grazes(router: &mut Router, fills: &mut Fills) {
    let pieces = fills.with_grazing_islands(router);
    let mut found = grazes(router.layout(), &pieces);
    if !found.is_empty() {
        fills.change(router, |router| necks::widen(router, &pieces, &mut found));
    }
}

/// Mends necks, and the thermals that only a refill starves. Returns whether anything changed.
fn mend(router: &mut Router, fills: &mut Fills, foreseen: Option<&[Fill]>) -> bool {
    let mut left = necks(router.layout(), &fills.pieces, Severity::Error);
    let mut has_laid = necks::widen(router, &fills.pieces, &mut left);
    if let Some(foreseen) = foreseen {
        let mut later = necks_after_refill(router.layout(), foreseen);
        has_laid |= necks::widen(router, foreseen, &mut later) | feed(router, foreseen);
        left.extend(later);
    }
    if has_laid {
        fills.renew(router);
    }
    let has_withdrawn = !left.is_empty() && fills.change(router, |router| necks::withdraw_vias(router, &left));
    if has_withdrawn {
        dead_ends::drop_all(router, fills);
    }
    has_laid || has_withdrawn || divert_tracks(router, fills, &left)
}

/// Stops at the first change that leaves fewer necks, and returns whether there was one. A length that a rule asks for
/// would be lost.
fn divert_tracks(router: &mut Router, fills: &mut Fills, left: &[Neck]) -> bool {
    let clock = router.clock();
    let tried = if left.is_empty() || !router.board().length_rules().is_empty() { 0 } else { MOST_DIVERSIONS };
    left.iter().take(tried).take_while(|_| !clock.has_run_out()).any(|neck| {
        let has_fewer = |router: &Router, pieces: &[Fill]| {
            let refill = foresee_refill(router.layout(), pieces, || clock.is_overdue());
            let later = refill.fills().map(|foreseen| necks_after_refill(router.layout(), foreseen).len());
            later.is_some_and(|later| later + necks(router.layout(), pieces, Severity::Error).len() < left.len())
        };
        fills.change_if(router, |router| necks::divert_track(router, neck, left), has_fewer)
    })
}

fn has_shape_rules(router: &Router) -> bool {
    [Constraint::TrackAngle, Constraint::SegmentLength].into_iter().any(|of| router.board().rules.custom.has(of))
}

/// Returns the nets that still have faults.
fn reshape_all(router: &mut Router) -> Vec<NetId> {
    let mut nets = if has_shape_rules(router) { router.routed_nets() } else { Vec::new() };
    improve(router, &nets, reshape::reshaped);
    nets.retain(|&net| reshape::fault_count(router, net) > 0);
    nets
}

/// Three tracks cannot meet at over 120° each, but in a pad no angle counts. Returns whether that did better.
fn reroute_without_forks(router: &mut Router, net: NetId) -> bool {
    let (faults, missing) = (reshape::fault_count(router, net), router.net(net).missing);
    let (plan, kept) = (NetPlan { may_fork: false, ..router.plan().net(net).clone() }, router.wiring(net).clone());
    let attempt = connect(
        router.view_for(&plan),
        &plan,
        Wiring::default().with_pinned_of(&kept),
        &Prices::POLISH,
        Bounds::UNLIMITED,
    );
    if attempt.missing > missing || !router.would_be_legal(net, &attempt.wiring) {
        return false;
    }
    router.commit(net, attempt);
    tidy::straighten(router, &[net]);
    improve(router, &[net], reshape::reshaped);
    reshape::fault_count(router, net) < faults
}
