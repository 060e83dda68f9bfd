//! Joins the islands that zones keep to their nets. Copper that floats is an aerial, and KiCad reports it.

use std::collections::BTreeSet;

use copperwave_board::{Copper, Fill, LayerSet, NetId, Nm, Point, Rect, nearest_on_segment};
use copperwave_core::conflicts::rival;
use copperwave_core::connect::{Bounds, connect};
use copperwave_core::cost::Prices;
use copperwave_core::net::{Landing, NetPlan, Relaxations, Terminal, Wiring};
use copperwave_core::optimise::tidy;
use copperwave_core::state::Router;
use copperwave_geometry::heading;
use copperwave_layout::Owner;

use super::Fills;
use super::reduce::indexed;
use crate::pairs::Pairs;
use crate::power::Power;
use crate::rejoin::Rivals;

/// How far beyond the box round an island its net is looked for.
const REACH: Nm = Nm::from_um(5000);

/// Each costs a search.
const MOST_ISLANDS: usize = 200;

/// No further island is begun after so many links have been judged one by one. Each may cost a refill.
const MOST_TRIALS: usize = 80;

/// The most track that the nets in the way of a link may gain, a via counting as some.
const MOST_HARM: Nm = Nm::from_um(20_000);

/// The surcharge for a step on other nets' copper in each search for one island: the first look for a free way, and
/// the last cross less. Each shuns the links before it, and so finds another.
const OVERLAPS: [Option<u32>; 10] =
    [None, None, Some(30), Some(30), Some(30), Some(30), Some(60), Some(60), Some(60), Some(60)];

/// What sends a search round a link: the next one for its island by so much, and those of the nets that it crosses by so much.
const HISTORY: u32 = 400;
const SAME_WAY: Nm = Nm::from_um(300);
const BERTH: Nm = Nm::from_um(2000);

/// The neighbours of an island no longer than this are rerouted round its box with each of these margins, and then
/// round a box of this reach that drives them across it.
const SMALL_ISLAND: Nm = Nm::from_um(3000);
const MARGINS: [Nm; 2] = [Nm::from_um(500), Nm::from_um(1000)];
const DRIVING_REACH: Nm = Nm::from_um(1500);

pub fn join_islands(router: &mut Router, power: &Power, pairs: &Pairs, fills: &mut Fills) {
    if islands(&fills.pieces).next().is_none() {
        return;
    }
    let mut joiner = Joiner { power, tuned: pairs.tuned_nets(router.board()), trials: 0 };
    joiner.join_by_free_ways(router, fills);
    // One link can cut another island off, or change its shape.
    let mut tried = Vec::new();
    let key = |island: &Fill| (island.zone, island.layer, island.region.bounds());
    while tried.len() < MOST_ISLANDS && joiner.trials < MOST_TRIALS {
        let Some(island) = islands(&fills.pieces).find(|island| !tried.contains(&key(island))).cloned() else { break };
        tried.push(key(&island));
        if !joiner.join_alone(router, fills, &island) {
            joiner.unsettle(router, fills, &island);
        }
    }
    router.fade_history(0);
}

fn islands(pieces: &[Fill]) -> impl Iterator<Item = &Fill> {
    pieces.iter().filter(|fill| fill.island)
}

/// Makes a change if a refill then shows fewer islands, and nothing cut.
fn try_change(router: &mut Router, fills: &mut Fills, change: impl FnOnce(&mut Router) -> bool) -> bool {
    let before = islands(&fills.pieces).count();
    fills.change_if(router, change, |_, after| islands(after).count() < before)
}

struct Joiner<'j> {
    power: &'j Power<'j>,
    tuned: Vec<NetId>,
    trials: usize,
}

impl Joiner<'_> {
    /// One refill judges them all.
    fn join_by_free_ways(&self, router: &mut Router, fills: &mut Fills) {
        let pieces = fills.pieces.clone();
        try_change(router, fills, |router| {
            let join = |island| {
                let (net, link) = self.link(router, island, &pieces, None)?;
                link.iter().all(|copper| router.layout().is_clear(copper)).then(|| router.add_fittings(net, link))
            };
            islands(&pieces).take(MOST_ISLANDS).filter_map(join).count() > 0
        });
    }

    fn may_move(&self, net: NetId) -> bool {
        self.power.is_plain(net) && !self.tuned.contains(&net)
    }

    /// A small island is there only as long as the tracks round it lie just so. Each plain one in turn is rerouted: further
    /// off, so that the fill flows past, and then across it.
    fn unsettle(&mut self, router: &mut Router, fills: &mut Fills, island: &Fill) {
        let (bounds, mut nets) = (island.region.bounds(), BTreeSet::new());
        let is_fresh = router.board().zone(island.zone).net.is_some_and(|net| self.power.is_fresh(net));
        if !is_fresh || bounds.width().max(bounds.height()) > SMALL_ISLAND {
            return;
        }
        router.layout().near(bounds.grown(SAME_WAY), LayerSet::only(island.layer), |part| {
            nets.extend(part.net.filter(|&net| matches!(part.owner, Owner::Added(_)) && self.may_move(net)));
        });
        let shunned_by = |net: NetId| {
            let (centre, on_layer) =
                (bounds.centre(), router.wiring(net).tracks().filter(|it| it.layer == island.layer));
            let nearest = on_layer.map(|track| nearest_on_segment(centre, track.start, track.end));
            let behind = nearest.min_by_key(|at| at.distance(centre) as i64).map(|at| {
                let middle = centre + Point::round(heading(centre, at) * DRIVING_REACH.f64());
                Rect::spanning(middle, middle).grown(DRIVING_REACH)
            });
            MARGINS.map(|margin| bounds.grown(margin)).into_iter().chain(behind).map(move |area| (net, area))
        };
        for (net, area) in Vec::from_iter(nets.into_iter().flat_map(shunned_by)) {
            if router.clock().has_run_out() {
                return;
            }
            self.trials += 1;
            let mut cells = Vec::new();
            router.grid().lattice.whole().around_rect(area, island.layer, |node, _| cells.push(node));
            router.fade_history(0);
            router.add_history(&cells, HISTORY);
            let reroute = |router: &mut Router| {
                let fits = Rivals::one(net, bounds.centre()).make_way(router).is_some_and(|harm| harm < MOST_HARM);
                // Straightening would draw it back.
                tidy::extend_to_anchors(router, &[net]);
                fits
            };
            if try_change(router, fills, reroute) {
                return;
            }
        }
    }

    /// Plain signals make way for the link. Returns whether the island is gone.
    fn join_alone(&mut self, router: &mut Router, fills: &mut Fills, island: &Fill) -> bool {
        for overlap in OVERLAPS {
            let Some((net, link)) = self.link(router, island, &fills.pieces, overlap) else { continue };
            self.trials += 1;
            let may_move = |net: NetId| self.may_move(net);
            let lay = |router: &mut Router| {
                let Some(rivals) = Rivals::of(router, &link, may_move) else { return false };
                router.add_fittings(net, link.iter().copied());
                // The track that cut the island off would otherwise just bend round an end of the link.
                let beside_island = link.iter().filter(|copper| copper.layers() == LayerSet::only(island.layer));
                shun(router, beside_island.filter(|_| !rivals.nets().is_empty()), BERTH);
                let fits = rivals.make_way(router).is_some_and(|harm| harm < MOST_HARM);
                if fits {
                    tidy::tidy(router, &rivals.nets());
                }
                fits
            };
            if try_change(router, fills, lay) {
                return true;
            }
            let stubborn = stubborn_copper(router, &link, island, may_move);
            shun(router, link.iter().chain(&stubborn), SAME_WAY);
        }
        false
    }

    /// With `overlap` it may lie on other nets' copper.
    fn link(
        &self,
        router: &mut Router,
        island: &Fill,
        pieces: &[Fill],
        overlap: Option<u32>,
    ) -> Option<(NetId, Vec<Copper>)> {
        let is_due = |&net: &NetId| self.power.is_fresh(net) && !is_among_isolated(router, net, island);
        let net = router.board().zone(island.zone).net.filter(|_| !router.clock().has_run_out()).filter(is_due)?;
        let (own, mainland) = (router.plan().net(net), mainland(router, net, island, pieces));
        let terminals = vec![mainland, Terminal { fills: vec![indexed(island)], ..Terminal::default() }];
        let relaxations = Relaxations { neck_down: true, ..own.relaxations };
        let plan = NetPlan { terminals, relaxations, trunks: Vec::new(), links: Vec::new(), ..own.clone() };
        let bounds = Bounds { margin: REACH, limit: None, focus: Some(island.region.bounds()) };
        let prices = Prices { overlap, graze: Prices::FIRST.graze, ..Prices::POLISH };
        let attempt = connect(router.view_for(&plan), &plan, Wiring::default(), &prices, bounds);
        router.add_work(attempt.work);
        let link = attempt.wiring.copper;
        if !self.power.would_take(router, net, &link) {
            shun(router, link.iter(), SAME_WAY);
            return None;
        }
        (!link.is_empty()).then_some((net, link))
    }
}

/// All that lies near an island of the nets that are in a link's way and may not move.
fn stubborn_copper(router: &Router, link: &[Copper], island: &Fill, may_move: impl Fn(NetId) -> bool) -> Vec<Copper> {
    let (area, mut nets) = (island.region.bounds().grown(REACH), BTreeSet::new());
    for copper in link {
        router.layout().any_obstruction(copper, |found| {
            nets.extend(rival(&found).filter(|&net| !may_move(net)));
            false
        });
    }
    let all = nets.into_iter().flat_map(|net| &router.wiring(net).copper);
    all.filter(|copper| copper.shape().bounds().overlaps(area)).copied().collect()
}

fn shun<'c>(router: &mut Router, link: impl Iterator<Item = &'c Copper>, radius: Nm) {
    let (lattice, mut cells) = (&router.grid().lattice, Vec::new());
    for copper in link {
        let layer = if let Copper::Track(track) = copper { track.layer } else { lattice.via_layer() };
        let (start, end) = copper.ends();
        lattice.whole().around_segment(start, end, radius, layer, |node, _| cells.push(node));
    }
    router.add_history(&cells, HISTORY);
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
