//! The router: the wave, and above it nets in turn, negotiation, tidying and diagnosis.
//!
//! It does no I/O and knows no file format. The same board and settings give the same routing on any number of threads.

mod bottleneck;
mod change;
mod clock;
mod compromises;
mod connect;
mod diagnose;
mod etch;
mod field;
mod graph;
mod improve;
mod ladder;
mod legalise;
mod negotiate;
mod pairs;
mod plan;
mod polish;
mod pours;
mod race;
mod router;
mod shove;
mod survey;
mod tidy;
mod wave;
mod wiring;

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use copperwave_board::{Board, Compromise, LayerId, LayerSet, NetId, Nm, OpenConnection, Point, Routing};
use copperwave_layout::Layout;

use crate::clock::Clock;
use crate::pairs::Pairs;
pub use crate::pairs::{Miss, PairFigures, is_measured, measure_pairs, missed_rules};
use crate::plan::Plan;
use crate::race::Waves;
use crate::router::Router;

/// How far inside a fill a track or via must end to count as joined to it.
const FILL_DEPTH: Nm = Nm::from_um(60);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wave {
    /// Least cost first, with 45° tracks, rip-up and tidying.
    #[default]
    LeastCost,
    /// Lee's plain wave: right angles, one pass.
    BreadthFirst,
}

#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    pub wave: Wave,
    /// Another seed gives another try.
    pub seed: u64,
    /// When it passes, or `interrupted` is set, the best legal routing so far is returned.
    pub deadline: Option<Instant>,
    pub interrupted: Option<&'a AtomicBool>,
    /// `None` routes all nets.
    pub nets: Option<&'a [NetId]>,
    /// The layers that may get tracks; `None` for all.
    pub layers: Option<LayerSet>,
    /// Routes on one side, with wire links on the other. For each footprint, it has the points of its drawing.
    pub home_etch: Option<&'a [Vec<Point>]>,
    /// Nets to route as pairs, besides those that their names pair.
    pub pairs: &'a [[NetId; 2]],
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: &'static str,
    pub round: u32,
    pub connections_left: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub routing: Routing,
    /// The connections that the chosen nets lacked at the start.
    pub connections: usize,
    pub open: Vec<OpenConnection>,
    pub compromises: Vec<Compromise>,
    pub cut_short: bool,
    /// For a board to etch at home, the side of its copper. Tracks on the other side are links, and `open` counts on
    /// no plated hole, so it may list more than a rule check would.
    pub etched: Option<LayerId>,
    /// The cells that waves expanded: a measure of effort that does not depend on the machine.
    pub work: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RouteError {
    #[error("the board has {nets} nets; the limit is {limit}")]
    TooManyNets { nets: usize, limit: usize },
    #[error(
        "the board needs {cells} grid cells at a pitch of {pitch} mm; the limit is {limit}, and 60,000 along a side"
    )]
    TooManyCells { cells: usize, pitch: Nm, limit: usize },
    #[error("a board to etch at home takes one outer layer")]
    NoSideToEtch,
}

/// Routes a board on the current rayon pool. Whatever it returns is legal; what it could not join is listed.
pub fn route(board: &Board, settings: &Settings) -> Result<Outcome, RouteError> {
    // From outside the pool, each parallel step would put this thread to sleep and wake another.
    rayon::scope(|_| match settings.home_etch {
        Some(outlines) => etch::route(board, settings, outlines),
        None => pairs::coupled_unless_worse(settings, |settings, couples| route_with(board, settings, None, couples)),
    })
}

/// Also returns whether any pair was coupled.
fn route_with(
    board: &Board,
    settings: &Settings,
    etch: Option<etch::Etch>,
    couples: bool,
) -> Result<(Outcome, bool), RouteError> {
    let clock = Clock::new(settings);
    let layout = Layout::new(board);
    let plan = Plan { etch, ..Plan::new(&layout, settings) };
    let connections = plan.nets.iter().map(|net| net.connections()).sum();
    let grid = survey::survey(&layout, &plan, ladder::first_fineness(settings, &plan), (0.0, 0.0))?;
    let mut router = Router::new(layout, plan, grid, Waves::new(settings.wave), &clock);
    router.end_stage("survey");
    match settings.wave {
        Wave::LeastCost => {
            if couples {
                router.pairs = Pairs::new(&router, settings.pairs);
            }
            ladder::climb(&mut router, settings.seed);
            etch::lessen_links(&mut router, settings.seed);
            let nets = ladder::order(&router, 0);
            let signals: Vec<_> = nets.iter().copied().filter(|&net| !router.plan.net(net).mostly_poured).collect();
            router.end_stage("negotiation");
            polish::polish(&mut router, &signals);
            router.end_stage("polish");
            tidy::tidy(&mut router, &nets);
            etch::use_spare_room(&mut router, &nets);
            pairs::finish(&mut router);
            router.end_stage("tidying");
        }
        Wave::BreadthFirst => {
            let order = ladder::order(&router, settings.seed);
            legalise::fill_in(&mut router, &order, &ladder::first_prices());
            router.end_stage("plain wave");
        }
    }
    let fills = pours::settle(&mut router, settings.wave == Wave::LeastCost);
    router.end_stage("pours");
    let (work, coupled) = (router.work, router.pairs.has_trunks());
    let (routing, compromises) = (router.routing(), compromises::list(&router, &fills));
    let open = diagnose::open_connections(router, &fills);
    clock.end_stage("diagnosis", work);
    let outcome = Outcome {
        routing: Routing { fills, ..routing },
        connections,
        open,
        compromises,
        cut_short: clock.has_struck(),
        etched: None,
        work,
    };
    Ok((outcome, coupled))
}
