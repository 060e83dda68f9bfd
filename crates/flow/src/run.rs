//! One run: sets the special jobs and the router up for the [stages](crate::stages), and accounts for what they did.

use copperwave_board::{Board, Routing};
use copperwave_circuit::Intent;
use copperwave_core::clock::Clock;
use copperwave_core::net::{NetPlan, Plan};
use copperwave_core::params::strategy::{DRAFT_FINENESS, USUAL_FINENESS};
use copperwave_core::state::{Router, Setup};
use copperwave_core::wave::WaveKind;
use copperwave_grid::Grid;
use copperwave_layout::Layout;

use crate::bystanders::Bystanders;
use crate::conform::LocalWidths;
use crate::etch::Etch;
use crate::fan_out::FanOut;
use crate::impedance::Lines;
use crate::isolation::Isolation;
use crate::job::{Outcome, RouteError, Settings};
use crate::pairs::Pairs;
use crate::planes::Zoning;
use crate::power::Power;
use crate::reserves::Reserves;
use crate::stages::{self, Filled, Jobs};
use crate::{buses, compromises, conform, diagnose, etch, forks, layer_wishes, pairs, retry, vias};

/// Routes a board on the current rayon pool. Whatever it returns is legal; what it could not join is listed.
pub fn route(board: &Board, settings: &Settings) -> Result<Outcome, RouteError> {
    // From outside the pool, each parallel step would put this thread to sleep and wake another.
    rayon::scope(|_| match settings.home_etch {
        Some(outlines) => etch::route(board, settings, outlines, |model, settings, etch| {
            Ok(run(model, settings, Some(etch), false)?.0)
        }),
        None => retry::best_of_tries(settings, |settings, couples| run(board, settings, None, couples)),
    })
}

/// Plans the nets, goes through the stages, and says what is open. Also returns whether any pair was coupled.
fn run(board: &Board, settings: &Settings, etch: Option<Etch>, couples: bool) -> Result<(Outcome, bool), RouteError> {
    let clock =
        Clock::new(settings.deadline, settings.interrupted, settings.progress).with_respite(!settings.has_lifted);
    let is_plain = settings.wave == WaveKind::BreadthFirst;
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
    let lines = Lines::new(board, intent);
    if drafts {
        vias::adapt(board, &mut plan, settings.via_kinds);
        lines.adapt(&mut plan, settings.given_widths);
        buses::adapt(board, intent, &mut plan);
        pairs::adapt(board, intent, &mut plan);
        layer_wishes::adapt(board, settings.layer_wishes, &zoning, &mut plan);
    }
    conform::adapt(board, &mut plan);
    let local_widths = LocalWidths::adapt(board, &mut plan);
    let connections = plan.nets().map(NetPlan::connections).sum();
    let painter = &|grid: &mut Grid, plan: &Plan| reserves.paint(grid, board, plan);
    let fineness = if drafts { DRAFT_FINENESS } else { USUAL_FINENESS };
    let setup = Setup { wave: settings.wave, fineness, clock: &clock, painter, process: etch.map(Etch::process) };
    let router = &mut Router::new(layout, plan, setup)?;
    router.show_to(settings.onlooker);
    let fan_out = if drafts { FanOut::lay(router, intent) } else { FanOut::default() };
    let pairs = if couples && !is_plain { Pairs::new(router, &zoning, intent) } else { Pairs::uncoupled(intent) };
    let mut jobs = Jobs { intent, zoning: &zoning, bystanders, isolation, power, fan_out, pairs, etch };
    router.end_stage("survey");

    let Filled { fills, refill, unfilled } = stages::all(router, &mut jobs, local_widths, settings);

    let Jobs { bystanders, isolation, pairs, .. } = jobs;
    let mut compromises = compromises::list(router, &zoning, &pairs, &lines, reserves.edge_margin, &fills);
    compromises.extend(isolation.compromises(router).into_iter().chain(reserves.compromises(router, intent)));
    let open = bystanders
        .with_lifelines(router, |router| diagnose::open_connections(router, &fills, etch.map(|etch| etch.copper)));
    router.end_stage("diagnosis");

    let (mut routing, work, cut_short) = (Routing { fills, ..router.routing() }, router.work(), clock.was_cut_short());
    forks::blunt(router.layout(), &routing.fills, &mut routing.tracks);
    conform::cut_long_segments(board, &mut routing.tracks);
    Ok((
        Outcome { routing, refill, connections, open, compromises, cut_short, unfilled, etched: None, work },
        pairs.has_trunks(),
    ))
}
