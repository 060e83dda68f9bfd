//! One pair's part in negotiation. Other nets give way to it first; then its trunks move as wholes; and only then
//! are they relaxed into single tracks where the conflict is.

use copperwave_board::{Copper, LayerSet, NetId, Nm, Point, Rect};
use copperwave_core::conflicts::{ConflictGraph, NetConflicts, rival};
use copperwave_core::net::{Wiring, is_pinned, unpinned};
use copperwave_core::state::Router;
use copperwave_geometry::heading;
use copperwave_grid::Node;

use super::escape;
use super::fan::{self, Fan, ViaPair};
use super::find::Pair;
use super::measure::uncoupled;
use super::pricing::{Overlaps, Pricing, is_fixed};
use super::stations::{PadPair, Station, centre, stretches};
use super::trunk::Trunk;
use super::wave::{End, Pace, Task, search};
use crate::planes::Zoning;
use crate::rejoin::{self, bulk};

/// Rounds for which single tracks must find a way round a trunk before it moves.
const PATIENCE: u32 = 6;

/// A net that has been ripped up fewer times has not yet tried in earnest to keep off a trunk.
const EARNEST_TRIES: u32 = 2;

/// After so many moves a trunk may end short of its pads, and after so many it is relaxed.
const MOVES_TO_PADS: u32 = 4;
const MOST_MOVES: u32 = 7;

/// A pair is tried again on the finished board if its [`Course::badness`] is this much over what two straight tracks would have.
const FAIR_EXCESS: Nm = Nm::from_um(6000);

/// Other nets do not move for a smaller gain in that.
const LEAST_GAIN: Nm = Nm::from_um(2000);

/// For so great a gain, trunks that leave only a few conflicts look for another way, with this history on those.
const WORTH_ANOTHER_TRY: Nm = Nm::from_um(12_000);
const FEW_CONFLICTS: usize = 4;
const WALL_HISTORY: u32 = 60;
const TRIES_TO_RECOUPLE: u32 = 3;

/// So much more track of other nets is as bad as one of the pair's. Polishing takes some of it out again.
const HARM_PER_BADNESS: i64 = 2;

/// On a shorter stretch, a trunk that does not reach its pads is only in the way.
const ROOM_TO_END_SHORT: Nm = Nm::from_um(6000);

/// How far round a conflict the coupling is given up. Each time it is further.
const RELAXED: Nm = Nm::from_um(1200);

/// A state costs about as much time as this many cells of the plain wave.
const WORK_PER_STATE: u64 = 5;

#[derive(Clone, Debug)]
struct Stretch {
    stations: [usize; 2],
    trunk: Option<Trunk>,
    pace: Pace,
}

#[derive(Clone, Debug)]
pub struct Course {
    pub pair: Pair,
    stretches: Vec<Stretch>,
    /// Across the parts that the signal flows through, for as long as the trunks must reach their pads.
    throughs: Vec<Trunk>,
    /// By station: the fans from its pads, then those that end short of them.
    fans: Vec<[Vec<Fan>; 2]>,
    via_pairs: Vec<ViaPair>,
    /// Of each net.
    dog_bones: [Wiring; 2],
    is_laid: bool,
    /// Rounds in a row with a conflict.
    unrest: u32,
    moves: u32,
}

impl Course {
    /// Invariant: the nets have no copper yet but dog-bones.
    pub fn new(router: &Router, zoning: &Zoning, pair: Pair) -> Self {
        let (board, plans) = (router.board(), pair.nets.map(|net| router.plan().net(net)));
        let layers = (plans[0].layers & plans[1].layers).without(zoning.planes);
        let is_open = |&[from, to]: &[usize; 2]| !is_joined(router, &pair, [&pair.stations[from], &pair.stations[to]]);
        let stretches: Vec<_> = stretches(board, &pair.stations).into_iter().filter(is_open).collect();
        let may_hop = layers.len() > 1 && !stretches.is_empty() && pair.nets.iter().all(|&net| board.allows_vias(net));
        let via_pairs = if may_hop { fan::via_pairs(router, &pair, layers) } else { Vec::new() };
        let reaching = |&port: &_| {
            fan::from_pads(router, &pair, port, layers)
                .into_iter()
                .chain(escape::fans(router, &pair, port, layers, &via_pairs))
        };
        let dog_bones = pair.nets.map(|net| router.wiring(net).clone());
        let is_fanned_out = |port: &PadPair| {
            (0..2).all(|half| dog_bones[half].ties.iter().any(|tie| tie.at == board.pad(port[half]).position))
        };
        let fans_of = |(index, station): (usize, &Station)| {
            let ports = station.ports.iter().filter(|_| stretches.iter().any(|ends| ends.contains(&index)));
            if let Some(&port) = ports.clone().find(|port| is_fanned_out(port)) {
                return [fan::beside_balls(router, port, layers), Vec::new()];
            }
            let to_pads = ports.clone().flat_map(reaching).collect();
            [to_pads, ports.take(1).flat_map(|&port| fan::short_of(router, port, layers)).collect()]
        };
        let fans = pair.stations.iter().enumerate().map(fans_of).collect();
        let stretches =
            stretches.into_iter().map(|stations| Stretch { stations, trunk: None, pace: Pace::default() }).collect();
        let throughs =
            pair.stations.iter().filter_map(|station| fan::through(router, &pair, station, layers)).collect();
        Self { pair, stretches, throughs, fans, via_pairs, dog_bones, is_laid: false, unrest: 0, moves: 0 }
    }

    pub fn has_trunk(&self) -> bool {
        !self.throughs.is_empty() || self.stretches.iter().any(|stretch| stretch.trunk.is_some())
    }

    /// Takes the pair's turn in a round. Returns whether its wirings changed.
    pub fn revise(&mut self, router: &mut Router, referenced: LayerSet) -> bool {
        self.forget_lost_dog_bones(router);
        if !std::mem::replace(&mut self.is_laid, true) {
            // Without a trunk, what other jobs have laid for these nets is better than nothing.
            router.transaction(|router| {
                (0..self.stretches.len())
                    .for_each(|index| self.route(router, index, referenced, Overlaps::NEGOTIATING));
                self.commit(router, None);
                self.has_trunk()
            });
            return true;
        }
        if self.has_trunk() && self.pair.nets.iter().all(|&net| router.wiring(net).copper.is_empty()) {
            self.commit(router, None);
            return true;
        }
        let (places, urge) = self.conflicts(router);
        self.unrest = if places.is_empty() { 0 } else { self.unrest + urge };
        if self.unrest < PATIENCE {
            return false;
        }
        (self.unrest, self.moves) = (0, self.moves + 1);
        if self.moves > MOST_MOVES {
            log::debug!("relaxing {} at {}", router.board().net(self.pair.nets[0]).name, places[0]);
            let radius = RELAXED * i64::from(self.moves - MOST_MOVES);
            self.pair.nets.iter().for_each(|&net| relax(router, net, &places, radius));
            return true;
        }
        if self.moves > MOVES_TO_PADS {
            self.throughs.clear();
        }
        self.commit(router, None);
        for index in 0..self.stretches.len() {
            let is_in_conflict =
                |copper: &Copper| router.layout().any_obstruction(copper, |found| found.part.net != copper.net());
            if self.stretches[index].trunk.as_ref().is_some_and(|trunk| trunk.copper.iter().any(is_in_conflict)) {
                self.route(router, index, referenced, Overlaps::MOVING);
            }
        }
        true
    }

    fn forget_lost_dog_bones(&mut self, router: &Router) {
        for (bones, net) in self.dog_bones.iter_mut().zip(self.pair.nets).filter(|(bones, _)| !bones.copper.is_empty())
        {
            *bones = bones.without(|index| !router.wiring(net).copper.contains(&bones.copper[index]));
        }
    }

    /// Where the coupled copper is in conflict, and what that adds to its unrest.
    fn conflicts(&self, router: &Router) -> (Vec<Point>, u32) {
        let (mut places, mut urge) = (Vec::new(), 0);
        for net in self.pair.nets {
            for (index, found) in router.conflicts(net) {
                let copper = &router.wiring(net).copper[index];
                if is_pinned(copper.item()) {
                    places.push(found.place(copper));
                    let stays = is_fixed(&found) || is_pinned(router.layout().item(found.part.owner));
                    let has_tried = rival(&found).is_some_and(|rival| router.net(rival).tries >= EARNEST_TRIES);
                    urge = urge.max(if stays { PATIENCE } else { u32::from(has_tried) });
                }
            }
        }
        (places, urge)
    }

    /// Lays the trunks anew, if that makes the pair better by enough for what other nets lose.
    pub fn recouple(&mut self, router: &mut Router, referenced: LayerSet, most_work: u64) {
        let straight: Nm = (0..self.stretches.len()).map(|index| self.span(router, index)).sum();
        if self.moves == 0 || self.badness(router) < straight * 5 / 2 + FAIR_EXCESS {
            return;
        }
        self.forget_lost_dog_bones(router);
        for _ in 0..TRIES_TO_RECOUPLE {
            if router.work() > most_work || router.clock().has_run_out() {
                break;
            }
            let (old, mut walls) = ((self.stretches.clone(), std::mem::take(&mut self.moves)), Vec::new());
            let is_better = router.transaction(|router| self.lay_anew(router, referenced, &mut walls));
            log::trace!("recoupling {}: {is_better}", router.board().net(self.pair.nets[0]).name);
            if !is_better {
                (self.stretches, self.moves) = old;
            }
            if walls.is_empty() {
                break;
            }
            router.add_history(&walls, WALL_HISTORY);
        }
    }

    /// Returns whether that pays. If it would but for nets that find no way round, `walls` gets the cells where they tried.
    fn lay_anew(&mut self, router: &mut Router, referenced: LayerSet, walls: &mut Vec<Node>) -> bool {
        let nets = self.pair.nets;
        let others = |router: &Router| {
            let staying = router.plan().routed().filter(|plan| !plan.is_provisional && !nets.contains(&plan.net));
            staying.map(|plan| bulk(router.wiring(plan.net))).sum::<Nm>()
        };
        let (before, bulk_before) = (self.badness(router), others(router));
        self.stretches.iter_mut().for_each(|stretch| (stretch.trunk, stretch.pace) = (None, Pace::default()));
        (0..self.stretches.len()).for_each(|index| self.route(router, index, referenced, Overlaps::AFTERWARDS));
        let gain = before - self.badness(router);
        if self.stretches.iter().all(|stretch| stretch.trunk.is_none()) || gain < LEAST_GAIN {
            return false;
        }
        if !rejoin::settle(router, &nets) {
            if gain > WORTH_ANOTHER_TRY && ConflictGraph::of(router, &router.routed_nets()).len() <= FEW_CONFLICTS {
                walls.extend(nets.iter().flat_map(|&net| NetConflicts::of(router, net).cells));
            }
            return false;
        }
        router.missing() == 0 && self.badness(router) + (others(router) - bulk_before) / HARM_PER_BADNESS < before
    }

    /// The copper of both nets, with a surcharge on what is uncoupled.
    fn badness(&self, router: &Router) -> Nm {
        let tracks = self.pair.nets.map(|net| Vec::from_iter(router.wiring(net).tracks().copied()));
        self.pair.nets.iter().map(|&net| bulk(router.wiring(net))).sum::<Nm>() + uncoupled(&self.pair, &tracks) * 3
    }

    fn span(&self, router: &Router, index: usize) -> Nm {
        let [from, to] = self.stretches[index].stations.map(|station| &self.pair.stations[station]);
        from.distance(router.board(), to)
    }

    /// Where no better way is found, the old one stays.
    fn route(&mut self, router: &mut Router, index: usize, referenced: LayerSet, overlaps: Overlaps) {
        self.commit(router, Some(index));
        let tries: &[bool] = match self.span(router, index) >= ROOM_TO_END_SHORT {
            false => &[false],
            true if self.moves > MOVES_TO_PADS => &[true],
            true => &[false, true],
        };
        for &may_end_short in tries {
            let (mut pace, pricing) =
                (self.stretches[index].pace, Pricing { router, pair: &self.pair, referenced, overlaps });
            let (trunk, work) = search(&self.task(pricing, index, may_end_short), &mut pace);
            let name = &router.board().net(self.pair.nets[0]).name;
            log::trace!("trunk {index} of {name}, move {}: found {} in {work} states", self.moves, trunk.is_some());
            router.add_work(work * WORK_PER_STATE);
            if trunk.is_some() {
                (self.stretches[index].trunk, self.stretches[index].pace) = (trunk, pace);
                break;
            }
        }
        self.commit(router, None);
    }

    fn task<'a>(&'a self, pricing: Pricing<'a>, index: usize, may_end_short: bool) -> Task<'a> {
        let router = pricing.router;
        let ends = self.stretches[index].stations.map(|station| {
            let fans = self.fans[station][..1 + usize::from(may_end_short)].iter().flatten();
            let centres = self.pair.stations[station].ports.iter().map(|&port| centre(router.board(), port));
            End::new(&pricing, fans.filter(|fan| !retraces(router, fan)), centres.collect())
        });
        let area = Rect::spanning(ends[0].centres[0], ends[1].centres[0]);
        let window = area.grown(Nm::from_um(4000) + area.width().max(area.height()) / 2);
        Task { pricing, ends, via_pairs: &self.via_pairs, window }
    }

    /// Leaves the two nets with their trunks and dog-bones, and nothing else. Negotiation joins up the rest.
    fn commit(&self, router: &mut Router, but: Option<usize>) {
        let kept = self.stretches.iter().enumerate().filter(|&(index, _)| Some(index) != but);
        let trunks = kept.filter_map(|(_, stretch)| stretch.trunk.as_ref()).chain(&self.throughs);
        for (half, net) in self.pair.nets.into_iter().enumerate() {
            let copper = trunks.clone().flat_map(|trunk| &trunk.copper).filter(|copper| copper.net() == Some(net));
            let ties = trunks.clone().flat_map(|trunk| &trunk.ties).map(|ties| ties[half]);
            let mut wiring = self.dog_bones[half].clone();
            wiring.copper.extend(copper);
            wiring.ties.extend(ties);
            router.rewire(net, wiring.sorted());
        }
    }
}

/// Whether the board's own copper joins the stations already, on either net.
fn is_joined(router: &Router, pair: &Pair, stations: [&Station; 2]) -> bool {
    let terminals = pair.nets.iter().flat_map(|&net| &router.plan().net(net).terminals);
    terminals.into_iter().any(|terminal| {
        let pads = || terminal.landings.iter().filter_map(|landing| landing.pad());
        stations.iter().all(|station| pads().any(|pad| station.holds(router.board(), pad)))
    })
}

/// Whether a fan would leave a pad at an acute angle to a trunk that is there already.
fn retraces(router: &Router, fan: &Fan) -> bool {
    let is_root = |at: Point| fan.ties.iter().flatten().any(|tie| tie.at == at);
    fan.legs.iter().filter(|leg| is_root(leg.ends().0)).any(|leg| {
        let ((root, tip), mut tracks) = (leg.ends(), leg.net().into_iter().flat_map(|net| router.wiring(net).tracks()));
        tracks.any(|track| {
            let far = if track.start == root { track.end } else { track.start };
            let shares_root = leg.layers().contains(track.layer) && [track.start, track.end].contains(&root);
            shares_root && heading(root, far).dot(heading(root, tip)) > 0.1
        })
    })
}

/// Makes single tracks of a net's coupled copper within `radius` of the places.
fn relax(router: &mut Router, net: NetId, places: &[Point], radius: Nm) {
    let is_far = |at: Point| places.iter().all(|place| place.distance(at) > radius.f64());
    let old = router.wiring(net);
    let mut wiring = Wiring { copper: Vec::new(), ties: old.ties.clone() };
    for copper in &old.copper {
        let relaxed = |copper: Copper, middle: Point| if is_far(middle) { copper } else { unpinned(copper) };
        match *copper {
            Copper::Via(via) => wiring.copper.push(relaxed(*copper, via.at)),
            Copper::Track(track) => {
                let pieces = track.pieces(track.length().0 * 2 / RELAXED.0 + 1);
                wiring
                    .copper
                    .extend(pieces.map(|piece| relaxed(Copper::Track(piece), piece.start.midpoint(piece.end))));
            }
        }
    }
    router.rewire(net, wiring.normalised());
}
