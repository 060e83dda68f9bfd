//! Joins the islands that zones keep to their nets. Copper that floats is an aerial, and KiCad reports it.

use copperwave_board::{Fill, LayerSet, NetId, Nm};
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::Prices;
use copperwave_core::net::{Landing, NetPlan, Relaxations, Terminal, Wiring};
use copperwave_core::state::Router;
use copperwave_layout::Owner;

use super::Fills;
use super::reduce::indexed;
use crate::power::Power;

/// How far beyond the box round an island its net is looked for.
const REACH: Nm = Nm::from_um(5000);

/// The track to one island can cut another off.
const ROUNDS: usize = 3;

/// In one round. Each costs a search.
const MOST_ISLANDS: usize = 200;

pub(super) fn join_all(router: &mut Router, power: &Power, fills: &mut Fills) {
    let count = |pieces: &[Fill]| pieces.iter().filter(|fill| fill.island).count();
    for _ in 0..ROUNDS {
        if count(&fills.pieces) == 0 {
            return;
        }
        let pieces = fills.pieces.clone();
        let join_each = |router: &mut Router| {
            let islands = pieces.iter().filter(|fill| fill.island).take(MOST_ISLANDS);
            islands.filter(|island| join(router, power, island, &pieces).is_some()).count() > 0
        };
        if !fills.change_if(router, join_each, |_, after| count(after) < count(&pieces)) {
            return;
        }
    }
}

fn join(router: &mut Router, power: &Power, island: &Fill, pieces: &[Fill]) -> Option<()> {
    let net = router
        .board()
        .zone(island.zone)
        .net
        .filter(|&net| power.is_fresh(net) && !is_among_isolated(router, net, island))?;
    let (own, focus) = (router.plan().net(net), island.region.bounds());
    let terminals =
        vec![mainland(router, net, island, pieces), Terminal { fills: vec![indexed(island)], ..Terminal::default() }];
    let relaxations = Relaxations { neck_down: true, ..own.relaxations };
    let plan = NetPlan { terminals, relaxations, trunks: Vec::new(), links: Vec::new(), ..own.clone() };
    let bounds = Bounds { margin: REACH, limit: None, focus: Some(focus) };
    let attempt = connect(router.view_for(&plan), &plan, Wiring::default(), &Prices::POLISH, bounds);
    router.add_work(attempt.work);
    let link = attempt.wiring.copper;
    (!link.is_empty() && power.has_room_for(router, net, &link)).then(|| router.add_fittings(net, link))
}

/// Such an island is safer afloat.
fn is_among_isolated(router: &Router, net: NetId, island: &Fill) -> bool {
    router.layout().separations().is_some_and(|separations| {
        let area = island.region.bounds().grown(separations.reach(Some(net)));
        router.layout().any_near(area, LayerSet::only(island.layer), |part| {
            let gap = separations.gap(Some(net), part.net);
            gap > Nm::ZERO && island.region.gap(&part.shape) < gap.f64()
        })
    })
}

/// The net's pads, its tree and its other fills, as far as they lie near an island.
fn mainland(router: &Router, net: NetId, island: &Fill, pieces: &[Fill]) -> Terminal {
    let (board, area) = (router.board(), island.region.bounds().grown(REACH));
    let terminals = &router.plan().net(net).terminals;
    let pads = terminals.iter().flat_map(|terminal| &terminal.landings).filter(|it| it.pad().is_some()).cloned();
    let tree = &router.wiring(net).copper;
    let routed = router.layout().added().filter(|(_, copper)| tree.binary_search(copper).is_ok());
    let routed = routed.map(|(id, copper)| Landing {
        shape: copper.shape(),
        layers: copper.layers(),
        spine: copper.ends(),
        owner: Owner::Added(id),
    });
    let is_live =
        |fill: &&Fill| !fill.island && board.zone(fill.zone).net == Some(net) && fill.region.bounds().overlaps(area);
    Terminal {
        landings: pads.chain(routed).filter(|landing| landing.shape.bounds().overlaps(area)).collect(),
        fills: pieces.iter().filter(is_live).map(indexed).collect(),
        board: Some(0),
        ..Terminal::default()
    }
}
