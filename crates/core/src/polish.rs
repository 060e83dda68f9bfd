//! With the board legal, reroutes each branch round all the rest, for fewer vias and shorter trees.

use copperwave_board::{Copper, NetId, Nm, Rect};

use crate::connect::{Bounds, connect};
use crate::field::{Prices, layer_factor, via_worth};
use crate::graph::Graph;
use crate::improve::{Proposal, improve};
use crate::pairs::is_coupled;
use crate::router::Router;
use crate::wave::STEP;
use crate::wiring::Wiring;

/// A change must save this much track, or it would only chase the grid's noise.
const WORTHWHILE: Nm = Nm::from_um(100);

/// A net with more branches than this is only ever rerouted a branch at a time.
const SMALL_TREE: usize = 7;

const PASSES: u32 = 2;

pub fn prices() -> Prices {
    Prices { overlap: None, graze: 0, via: Nm::from_um(28_000), cross_grain: 0, front_upright: false, greed: 1.3 }
}

pub fn polish(router: &mut Router, nets: &[NetId]) {
    router.grid.ground.fade_history(0);
    let mut nets = nets.to_vec();
    for pass in 0..PASSES {
        router.clock.report("polishing", pass + 1, router.missing());
        let changed = improve(router, &nets, true, polish_net);
        // A net that moved leaves room to others; when few did, another pass would not pay.
        if changed.len() * 8 < nets.len() {
            break;
        }
        nets.reverse();
    }
}

/// What copper costs, in nanometres of plain track.
fn worth(router: &Router, net: NetId, copper: &Copper) -> f64 {
    let (plan, grid) = (router.plan.net(net), &router.grid);
    match copper {
        Copper::Via(via) => via_worth(plan, &prices()).f64() + 3e6 * crate::tidy::pad_crowding(router, via),
        Copper::Track(track) => {
            let toll = grid.ground.mean_toll(&grid.lattice, copper.ends(), track.layer, net) / f64::from(STEP);
            let neck = if router.is_neck(track) { 4.0 } else { 0.0 };
            track.length().f64() * (layer_factor(&router.plan, plan, track.layer) + toll + neck) + 50_000.0
        }
    }
}

/// Of the copper that `other` lacks, with the stretches inside pads that tidying will add.
fn worth_beyond(router: &Router, net: NetId, wiring: &Wiring, other: &Wiring) -> f64 {
    let own = wiring.copper.iter().filter(|copper| other.copper.binary_search(copper).is_err());
    let ties = wiring.ties.iter().filter(|tie| other.ties.binary_search(tie).is_err());
    own.map(|copper| worth(router, net, copper)).sum::<f64>() + ties.map(|tie| tie.at.distance(tie.anchor)).sum::<f64>()
}

fn branches_of(wiring: &Wiring) -> Vec<Vec<Copper>> {
    let mut branches = vec![Vec::new(); wiring.copper.len()];
    for (label, copper) in Graph::new(wiring).branches().into_iter().zip(&wiring.copper) {
        branches[label].push(*copper);
    }
    branches.retain(|branch| !branch.is_empty());
    branches
}

fn polish_net(router: &Router, net: NetId) -> Proposal {
    let (plan, state) = (router.plan.net(net), router.net(net));
    let (mut wiring, mut work) = (state.wiring.clone(), 0);
    if state.missing > 0 {
        return (None, 0);
    }
    let among_fills = plan.terminals.iter().any(|terminal| !terminal.fills.is_empty());
    let mut lifts = branches_of(&wiring);
    if (2..=SMALL_TREE).contains(&lifts.len()) && !among_fills {
        lifts.insert(0, wiring.copper.clone());
    }
    lifts.retain(|lift| !lift.iter().any(|copper| is_coupled(copper.item())));
    for lift in lifts {
        let Some(area) = Rect::around(lift.iter().flat_map(|copper| <[_; 2]>::from(copper.ends()))) else { continue };
        let (long, short) = (area.width().max(area.height()).f64(), area.width().min(area.height()).f64());
        let price: f64 = lift.iter().map(|copper| worth(router, net, copper)).sum();
        let is_direct = price < (long + short * 0.42) * 1.03 + 300_000.0;
        if (is_direct && !among_fills) || router.clock.has_run_out() {
            continue;
        }
        // An earlier change may have cut or merged some of it; the branch is what now holds its first piece.
        let Ok(first) = wiring.copper.binary_search(&lift[0]) else { continue };
        let labels = Graph::new(&wiring).branches();
        if wiring.copper.iter().zip(&labels).any(|(copper, &label)| label == labels[first] && is_coupled(copper.item()))
        {
            continue;
        }
        let kept = if lift.len() == wiring.copper.len() {
            Wiring::default()
        } else {
            wiring.without(|index| labels[index] == labels[first])
        };
        let lifted = worth_beyond(router, net, &wiring, &kept) - worth_beyond(router, net, &kept, &wiring);
        let limit = (lifted * prices().greed * f64::from(STEP) / router.grid.lattice.pitch().f64()) as u32 + 2 * STEP;
        let margin = Nm::from_um(if among_fills { 2500 } else { 6000 });
        let attempt = connect(
            router,
            plan,
            kept,
            &prices(),
            Bounds { margin, limit: Some(limit), focus: among_fills.then_some(area) },
        );
        work += attempt.work;
        let saving = || {
            worth_beyond(router, net, &wiring, &attempt.wiring) - worth_beyond(router, net, &attempt.wiring, &wiring)
        };
        if attempt.missing == 0
            && saving() > WORTHWHILE.f64()
            && router.would_be_legal(net, &attempt.wiring)
            && !attempt
                .wiring
                .copper
                .iter()
                .any(|copper| wiring.copper.binary_search(copper).is_err() && router.bites_fill(copper))
        {
            wiring = attempt.wiring;
        }
    }
    (Some(wiring), work)
}
