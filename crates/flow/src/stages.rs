//! Every stage of routing, in order.

use copperwave_board::{Board, Routing};
use copperwave_circuit::Intent;
use copperwave_core::clock::Clock;
use copperwave_core::cost::Prices;
use copperwave_core::net::{NetPlan, Plan};
use copperwave_core::optimise::{polish, tidy};
use copperwave_core::params::strategy::{DRAFT_FINENESS, USUAL_FINENESS};
use copperwave_core::state::{Router, Setup};
use copperwave_core::wave::WaveKind;
use copperwave_core::{legalise, strategy};
use copperwave_grid::Grid;
use copperwave_layout::Layout;

use crate::bystanders::Bystanders;
use crate::conform::LocalWidths;
use crate::etch::Etch;
use crate::isolation::Isolation;
use crate::job::{Outcome, RouteError, Settings};
use crate::pairs::Pairs;
use crate::planes::Zoning;
use crate::power::Power;
use crate::reserves::Reserves;
use crate::{compromises, conform, diagnose, etch, pairs, pours};

/// Routes a board on the current rayon pool. Whatever it returns is legal; what it could not join is listed.
pub fn route(board: &Board, settings: &Settings) -> Result<Outcome, RouteError> {
    // From outside the pool, each parallel step would put this thread to sleep and wake another.
    rayon::scope(|_| match settings.home_etch {
        Some(outlines) => etch::route(board, settings, outlines, |model, settings, etch| {
            Ok(run(model, settings, Some(etch), false)?.0)
        }),
        None => pairs::coupled_unless_worse(settings, |settings, couples| run(board, settings, None, couples)),
    })
}

/// The special jobs of one run. Each has adapted the plan, and has its part in some of the stages.
struct Jobs<'j> {
    zoning: &'j Zoning,
    bystanders: Bystanders<'j>,
    isolation: Isolation,
    power: Power<'j>,
    pairs: Pairs,
    etch: Option<Etch>,
}

/// From a plan to a legal board with its tracks in their final shape.
fn lay_tracks(router: &mut Router, jobs: &mut Jobs, seed: u64) {
    let Jobs { zoning, bystanders, isolation, power, pairs, etch } = jobs;

    strategy::climb(router, &mut [pairs, power, isolation], seed, etch.is_none());
    isolation.hold_what_is_kept(router);
    etch.inspect(|&etch| etch::lessen_links(router, etch, seed));
    router.end_stage("negotiation");

    let nets = strategy::order(router, 0);
    let tracked = nets.iter().copied().filter(|&net| !zoning.is_mostly_poured(net));
    let (supplies, signals): (Vec<_>, Vec<_>) = tracked.partition(|&net| power.carries_current(net));
    polish(router, &supplies);
    tidy::tidy(router, &supplies);
    power.fit_widths(router, &supplies);
    polish(router, &signals);
    router.end_stage("polish");

    tidy::tidy(router, &nets);
    bystanders.spare(router, &mut [pairs], seed);
    match *etch {
        Some(etch) => etch::use_spare_room(router, etch, &nets),
        None => pairs.finish(router, zoning),
    }
    router.end_stage("tidying");

    bystanders.with_lifelines(router, |router| {
        power.fit_widths(router, &supplies);
        power.reinforce_unpoured(router, &supplies);
    });
    router.end_stage("supplies");
}

/// Surveys the board, lays the tracks, fills the zones, and says what is open. Also returns whether any pair was coupled.
fn run(board: &Board, settings: &Settings, etch: Option<Etch>, couples: bool) -> Result<(Outcome, bool), RouteError> {
    let clock = Clock::new(settings.deadline, settings.interrupted, settings.progress);
    let (seed, is_plain) = (settings.seed, settings.wave == WaveKind::BreadthFirst);
    let drafts = !is_plain && etch.is_none();
    let plain_signals = Intent::plain(board);
    let intent = settings.intent.filter(|_| drafts).unwrap_or(&plain_signals);

    let mut layout = Layout::new(board);
    let mut plan = Plan::new(&layout, settings.layers, settings.nets);
    let zoning = Zoning::new(board, intent, plan.layers);
    zoning.adapt(board, &mut plan);
    let bystanders = Bystanders::adapt(&layout, &zoning, settings, &mut plan);
    let isolation = Isolation::new(&layout, intent);
    isolation.adapt(&mut layout, &mut plan);
    let reserves = Reserves::new(&layout, intent, &zoning, plan.layers, isolation.reserves(board));
    let power = Power::new(board, &plan, settings, intent, &zoning, &reserves);
    power.adapt(board, &mut plan);
    conform::adapt(board, &mut plan);
    let local_widths = LocalWidths::adapt(board, &mut plan);
    let connections = plan.nets().map(NetPlan::connections).sum();
    let painter = &|grid: &mut Grid, plan: &Plan| reserves.paint(grid, board, plan);
    let fineness = if drafts { DRAFT_FINENESS } else { USUAL_FINENESS };
    let setup = Setup { wave: settings.wave, fineness, clock: &clock, painter, process: etch.map(Etch::process) };
    let router = &mut Router::new(layout, plan, setup)?;
    router.show_to(settings.onlooker);
    let pairs = if couples && !is_plain { Pairs::new(router, &zoning, settings.pairs) } else { Pairs::default() };
    let mut jobs = Jobs { zoning: &zoning, bystanders, isolation, power, pairs, etch };
    router.end_stage("survey");

    if is_plain {
        legalise::fill_in(router, &strategy::order(router, seed), &Prices::FIRST);
        router.end_stage("plain wave");
    } else {
        lay_tracks(router, &mut jobs, seed);
    }
    let Jobs { mut bystanders, isolation, power, pairs, .. } = jobs;

    // Matching lengths and widening tracks may have cut a pour again.
    bystanders.spare(router, &mut [], seed);
    conform::reshape_tracks(router, &zoning);
    let (fills, unfilled) = pours::settle(router, &zoning, &bystanders, (!is_plain).then_some(&power));
    let (fills, refill) = conform::settle(router, local_widths, settings.replaced, fills);
    router.end_stage("pours");

    let mut compromises = compromises::list(router, &zoning, &pairs, reserves.edge_margin, &fills);
    compromises.extend(isolation.compromises(router).into_iter().chain(reserves.compromises(router, intent)));
    let open = bystanders
        .with_lifelines(router, |router| diagnose::open_connections(router, &fills, etch.map(|etch| etch.copper)));
    router.end_stage("diagnosis");

    let (mut routing, work, cut_short) = (Routing { fills, ..router.routing() }, router.work(), clock.was_cut_short());
    conform::cut_long_segments(board, &mut routing.tracks);
    Ok((
        Outcome { routing, refill, connections, open, compromises, cut_short, unfilled, etched: None, work },
        pairs.has_trunks(),
    ))
}
