//! Every stage of routing, in order.

use copperwave_board::{Fill, NetId};
use copperwave_circuit::Intent;
use copperwave_core::cost::Prices;
use copperwave_core::optimise::{polish, tidy};
use copperwave_core::state::Router;
use copperwave_core::{complete, strategy};
use copperwave_pour::Refill;

use crate::bystanders::Bystanders;
use crate::conform::{self, LocalWidths};
use crate::etch::{self, Etch};
use crate::fan_out::FanOut;
use crate::isolation::Isolation;
use crate::job::Settings;
use crate::pairs::Pairs;
use crate::planes::Zoning;
use crate::power::{DirectLinks, Power, regain_loops};
use crate::{buses, pours};

/// The special jobs of one run. Each has adapted the plan, and has its part in some of the stages.
pub struct Jobs<'j> {
    pub intent: &'j Intent,
    pub zoning: &'j Zoning,
    pub bystanders: Bystanders<'j>,
    pub isolation: Isolation,
    pub power: Power<'j>,
    pub fan_out: FanOut,
    pub pairs: Pairs,
    pub etch: Option<Etch>,
}

/// The zones' copper, with the same fields as in [`Outcome`](crate::Outcome).
pub struct Filled {
    pub fills: Vec<Fill>,
    pub refill: Refill,
    pub unfilled: bool,
}

pub fn all<'j>(router: &mut Router<'j>, jobs: &mut Jobs<'j>, widths: LocalWidths, settings: &Settings) -> Filled {
    let is_plain = router.waves().is_plain();
    if is_plain {
        complete::fill_in(router, &strategy::order(router, settings.seed), &Prices::FIRST);
        router.end_stage("plain wave");
    } else {
        lay_tracks(router, jobs, settings.seed);
    }
    // Matching lengths and widening tracks may have cut a pour again.
    jobs.bystanders.spare(router, &mut [], settings.seed);
    conform::reshape_tracks(router, jobs.zoning);
    router.save_memory();
    let mut fills = pours::settle(router, jobs.zoning, &mut jobs.bystanders, (!is_plain).then_some(&jobs.power));
    if !is_plain && !router.clock().has_run_out() {
        pours::join_islands(router, &jobs.power, &jobs.pairs, &mut fills);
    }
    let refill = conform::settle(router, widths, settings.replaced, &mut fills);
    router.end_stage("pours");
    Filled { fills: fills.pieces, refill, unfilled: fills.are_partial }
}

/// From a plan to a legal board with its tracks in their final shape.
fn lay_tracks(router: &mut Router, jobs: &mut Jobs, seed: u64) {
    let Jobs { intent, zoning, bystanders, isolation, power, fan_out, pairs, etch } = jobs;

    let links = &mut DirectLinks::lay(router, power);
    router.end_stage("links");

    strategy::climb(router, &mut [pairs, fan_out, power, links, isolation], seed, etch.is_none());
    fan_out.release(router);
    isolation.hold_what_is_kept(router);
    let mut loops = links.by_net();
    // Such a plane gives each return a short way, whatever its skeleton does.
    loops.retain(|of_net| !power.has_whole_plane(router, of_net.net));
    regain_loops(router, &loops);
    power.restore_trunks(router);
    etch.inspect(|&etch| etch::lessen_links(router, etch, seed));
    router.end_stage("negotiation");

    pairs.recouple(router);
    power.clear_room_for_returns(router);
    router.end_stage("recoupling");
    router.save_memory();

    let nets = strategy::order(router, 0);
    let tracked = nets.iter().copied().filter(|&net| !zoning.is_mostly_poured(net));
    let (supplies, signals): (Vec<_>, Vec<_>) = tracked.partition(|&net| power.looks_after(net));
    polish(router, &supplies);
    tidy::tidy(router, &supplies);
    power.fit_widths(router, &supplies);
    router.save_memory();
    polish(router, &signals);
    router.save_memory();
    pairs.keeping_trunks(router, |router| links.hand_over(router, zoning));
    router.end_stage("polish");

    // Little of a wide pour's skeleton will stay, and that is tidied once it is known.
    tidy::tidy(router, &Vec::from_iter(nets.iter().copied().filter(|&net| !zoning.is_mostly_poured(net))));
    buses::comb(router, intent);
    bystanders.spare(router, &mut [pairs], seed);
    match *etch {
        Some(etch) => etch::use_spare_room(router, etch, &nets),
        None => pairs.finish(router, zoning, &|net| power.is_plain(net) || zoning.is_mostly_poured(net)),
    }
    router.end_stage("tidying");

    bystanders.with_lifelines(router, |router| {
        power.fit_widths(router, &supplies);
        power.reinforce_unpoured(router, &supplies);
        // What stays of these skeletons will lie among other nets' fills, which leave it no room to grow.
        let is_skeleton = |&net: &NetId| zoning.is_mostly_poured(net) && !power.is_ground(net);
        power.fit_widths(router, &Vec::from_iter(nets.iter().copied().filter(is_skeleton)));
    });
    router.end_stage("supplies");
}
