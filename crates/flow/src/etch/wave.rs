//! The usual wave, made to lay links.
//!
//! It is shown a stack of five planes: the copper side, then the link side once for each of four axes. On such a
//! plane only steps along its axis are allowed, and vias lead only to the copper, so every link is straight.

use copperwave_board::{Copper, LayerId, LayerSet, Nm, Point, Shape};
use copperwave_core::cost::{NetField, price_of};
use copperwave_core::params::{DIAGONAL_STEP, STEP};
use copperwave_core::process::Request;
use copperwave_core::wave::{BLOCKED, Ends, FLOOD_RANGE, Field, Heuristic, Moves, NO_HEADING, Path, Port, Search};
use copperwave_grid::{Lattice, Node, Size};
use rustc_hash::FxHashSet;

use super::scout::{Corridor, Scout, Terrain};
use super::{Etch, Manner};

const AXES: usize = 4;
const COPPER: LayerId = LayerId(0);

/// How many times as dear as track a length of link is.
pub const LINK_WEIGHT: u32 = 5;

/// A scout looks at about this many sites in the time that a wave takes for one cell.
const SITES_PER_CELL: u64 = 4;

/// Room for solder between two links of one net, which no rule keeps apart.
const OWN_GAP: Nm = Nm::from_um(300);

/// A slanted link looks untidy, so it must save something.
pub fn link_weight(is_slanted: bool) -> u32 {
    LINK_WEIGHT + 2 * u32::from(is_slanted)
}

fn plain_step(direction: usize) -> u32 {
    [STEP, DIAGONAL_STEP][direction % 2]
}

fn link_step(direction: usize) -> u32 {
    plain_step(direction) * link_weight(direction % 2 == 1)
}

/// For one search of one net.
pub struct LinkWave<'a> {
    request: Request<'a>,
    etch: Etch,
    field: &'a NetField<'a>,
    /// Cells in a plane.
    plane: usize,
    /// The sites that the net's own links take.
    taken: FxHashSet<usize>,
    /// Once a scout has found one, the wave keeps to it.
    corridor: Option<Corridor>,
}

impl<'a> LinkWave<'a> {
    pub fn new(etch: Etch, request: Request<'a>) -> Self {
        let Request { board, lattice, plan, wiring, .. } = request;
        let radius = plan.via.diameter + OWN_GAP;
        let mut taken = FxHashSet::default();
        let tracks = wiring.tracks().chain(board.tracks.iter().filter(|track| track.net == Some(plan.net)));
        for (a, b) in tracks.filter(|track| etch.is_link(track)).map(|&track| Copper::Track(track).ends()) {
            lattice.whole().around_segment(a, b, radius, etch.links, |node, place| {
                taken.extend(Shape::Capsule { a, b, radius }.contains(place).then(|| lattice.size().site(node)));
            });
        }
        Self { request, etch, field: request.searches[0].field, plane: lattice.size().sites(), taken, corridor: None }
    }

    /// In the path, a link is one step from end to end.
    pub fn search(mut self) -> (Option<Path>, u64) {
        let (direct, mut work) = self.flood(match self.etch.manner {
            // No way with a link costs less.
            Manner::Thorough => {
                2 * price_of(self.lattice(), self.etch.via_price) + self.request.ends.distance as u32 * STEP
            }
            _ => FLOOD_RANGE,
        });
        let most_links = match self.etch.manner {
            Manner::Thorough if direct.is_none() => {
                let (path, more) = self.race(true);
                return (path, work + more);
            }
            Manner::Scouted { most_links: most @ 1.. } if direct.is_none() => most,
            _ => return (direct, work),
        };
        let (Request { searches: [search, _], ends, .. }, size) = (self.request, self.lattice().size());
        let sites = |ports| self.on_copper(ports).iter().map(|port| size.site(port.node)).collect();
        let mut scout = Scout::new(&self, size, search.window);
        let corridor = scout.corridor([ends.sources, ends.targets].map(sites), most_links);
        work += scout.work / SITES_PER_CELL;
        let Some(corridor) = corridor else { return (None, work) };
        let has_links = !corridor.links.is_empty();
        self.corridor = Some(corridor);
        let (path, more) = self.race(has_links);
        (path, work + more)
    }

    /// On the copper side alone, for a way that costs under `limit`.
    fn flood(&self, limit: u32) -> (Option<Path>, u64) {
        let (Request { waves, searches, ends, .. }, layers) = (self.request, LayerSet::only(self.etch.copper));
        let steps = vec![std::array::from_fn(plain_step); self.lattice().size().layers];
        let moves = Moves { layers, steps, via: BLOCKED, bends: searches[0].moves.bends };
        let [forwards, backwards] = searches.map(|search| Search {
            moves: &moves,
            heuristic: Heuristic { layers, ..search.heuristic },
            limit: search.limit.min(limit.min(FLOOD_RANGE) - 1),
            ..*search
        });
        let [sources, targets] = [ends.sources, ends.targets]
            .map(|ports| Vec::from_iter(ports.iter().copied().filter(|port| layers.contains(port.node.layer))));
        waves.flood_until([&forwards, &backwards], Ends { sources: &sources, targets: &targets, ..ends }, || false)
    }

    fn race(&self, lays_links: bool) -> (Option<Path>, u64) {
        let Request { waves, searches, ends, .. } = self.request;
        let moves = self.moves(searches[0].moves, lays_links);
        let [forwards, backwards] = searches.map(|search| Search {
            field: self,
            moves: &moves,
            size: Size { layers: 1 + AXES, ..search.size },
            window: search.window,
            heuristic: Heuristic { layers: LayerSet::only(COPPER), via: moves.via, ..search.heuristic },
            limit: search.limit,
        });
        let [sources, targets, goals] = [ends.sources, ends.targets, ends.goals].map(|ports| self.on_copper(ports));
        let ends = Ends { sources: &sources, targets: &targets, goals: &goals, ..ends };
        let (path, work) = waves.race([&forwards, &backwards], ends);
        (path.and_then(|path| self.on_board(path)), work)
    }

    fn lattice(&self) -> &Lattice {
        self.request.lattice
    }

    fn moves(&self, usual: &Moves, lays_links: bool) -> Moves {
        let plain: [u32; 8] = std::array::from_fn(plain_step);
        let via = price_of(self.lattice(), self.etch.via_price);
        let link =
            |axis| std::array::from_fn(|direction| if direction % AXES == axis { link_step(axis) } else { BLOCKED });
        Moves {
            layers: LayerSet::first(1 + AXES),
            steps: std::iter::once(plain).chain((0..AXES).map(link)).collect(),
            via: if lays_links { via } else { BLOCKED },
            ..usual.clone()
        }
    }

    fn on_copper(&self, ports: &[Port]) -> Vec<Port> {
        let moved = |port: Port| Port { node: Node { layer: COPPER, ..port.node }, ..port };
        ports.iter().copied().filter(|port| port.node.layer == self.etch.copper).map(moved).collect()
    }

    /// `None` in the rare case that its links run into each other, which the wave cannot see.
    fn on_board(&self, path: Path) -> Option<Path> {
        let (mut nodes, mut links) = (Vec::<Node>::new(), Vec::<(Point, Point)>::new());
        for stretch in path.nodes.chunk_by(|a, b| a.layer == b.layer) {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            if first.layer == COPPER {
                nodes.extend(stretch.iter().map(|&node| Node { layer: self.etch.copper, ..node }));
                nodes.dedup();
            } else if first != last {
                let (a, b) = (self.lattice().home(first), self.lattice().home(last));
                let link = Shape::Capsule { a, b, radius: self.request.plan.via.diameter };
                if links.iter().any(|&(from, to)| link.distance_to_segment(from, to) < 0.0) {
                    return None;
                }
                links.push((a, b));
                nodes.extend([first, last].map(|node| Node { layer: self.etch.links, ..node }));
            }
        }
        Some(Path { nodes, ..path })
    }
}

/// Surcharges.
impl LinkWave<'_> {
    #[inline(always)]
    fn enter_copper(&self, site: usize, heading: usize) -> u32 {
        self.field.enter(self.etch.copper.index() * self.plane + site, heading)
    }

    #[inline(always)]
    fn enter_link(&self, site: usize, heading: usize) -> u32 {
        let index = self.etch.links.index() * self.plane + site;
        let price = self.field.enter(index, heading);
        // A wire cannot neck down.
        let fits = price == 0 || (price < BLOCKED && self.field.is_full_width(index, heading));
        if fits && !self.taken.contains(&site) { price } else { BLOCKED }
    }
}

impl Terrain for LinkWave<'_> {
    #[inline(always)]
    fn admits_track(&self, site: usize, heading: usize) -> bool {
        self.enter_copper(site, heading) < BLOCKED
    }

    #[inline(always)]
    fn link_step(&self, site: usize, heading: usize) -> u32 {
        link_step(heading) + self.enter_link(site, heading)
    }

    #[inline(always)]
    fn link_end(&self, site: usize) -> u32 {
        // A link that ends off the lattice would not follow the cells that were searched.
        let is_true = |layer| !self.lattice().is_nudged(layer, site);
        let price = self.field.via(site);
        let fits = price < BLOCKED && is_true(self.etch.links) && is_true(self.lattice().via_layer());
        if fits && !self.taken.contains(&site) { price } else { BLOCKED }
    }
}

impl Field for LinkWave<'_> {
    #[inline(always)]
    fn enter(&self, index: usize, heading: usize) -> u32 {
        if index < self.plane {
            let is_allowed = self.corridor.as_ref().is_none_or(|corridor| corridor.tracks[index]);
            return if is_allowed { self.enter_copper(index, heading) } else { BLOCKED };
        }
        let (plane, site) = (index as u32 / self.plane as u32, index as u32 % self.plane as u32);
        let is_along = heading == NO_HEADING || heading % AXES + 1 == plane as usize;
        if is_along { self.enter_link(site as usize, heading) } else { BLOCKED }
    }

    #[inline(always)]
    fn via(&self, site: usize) -> u32 {
        let is_allowed = self.corridor.as_ref().is_none_or(|corridor| corridor.links.as_flattened().contains(&site));
        if is_allowed { self.link_end(site) } else { BLOCKED }
    }

    #[inline(always)]
    fn joins(&self, from: LayerId, to: LayerId) -> bool {
        from == COPPER || to == COPPER
    }
}
