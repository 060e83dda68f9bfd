//! One map of cells for each size of track and via, kept in step with the routed copper.
//!
//! A tile of a map is drawn when it is first read, so time and memory follow where searches go.

use copperwave_board::{Copper, LayerId, LayerSet, NetId, Point, Track};
use copperwave_layout::{Layout, Owner};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::block::words_of;
use crate::plane::{Plane, Tile};
use crate::stamp::Claim;
use crate::{Cell, CellColumn, Columns, CostMap, Lattice, Patch, Profile, TILE, guides, sharing};

/// A plane that has missed more claims than this is drawn anew, and the claims are forgotten.
const LONGEST_LAG: usize = 1 << 16;

/// Among fewer claims, too few are taken back again to be worth looking for.
const SHORT_LAG: usize = 256;

/// Fewer claims are not worth waking another thread for.
const MANY_CLAIMS: usize = 48;

static BLANK: [Cell; TILE] = [Cell(0); TILE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapId(usize);

/// Obstacles are grown by the profile's radius and clearance, so the copper itself shrinks to a point.
#[derive(Clone, Debug)]
struct Map {
    profile: Profile,
    /// A plane for each layer, or just one for vias.
    tiles: Vec<Tile>,
    /// By plane: how much of the grid's log its tiles show. One that was never asked for has `None`, and reads as empty.
    seen: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub lattice: Lattice,
    pub costs: CostMap,
    maps: Vec<Map>,
    /// Profiles that use the map of another.
    stand_ins: Vec<(Profile, Profile)>,
    /// The claims that were made, or taken back, in order.
    log: Vec<(Claim, i16)>,
    /// By net: the layers on which vias do not see its tracks.
    yielding: Vec<LayerSet>,
}

impl Grid {
    /// `profiles` are the sizes to align cells for, the commonest first. No map is drawn yet.
    pub fn new(mut lattice: Lattice, layout: &Layout, profiles: &[Profile]) -> Self {
        guides::nudge(&mut lattice, layout, profiles);
        let (costs, stand_ins) = (CostMap::new(lattice.size()), sharing::stand_ins(layout.board(), profiles));
        let yielding = vec![LayerSet::NONE; layout.board().nets.len()];
        Self { costs, lattice, maps: Vec::new(), stand_ins, log: Vec::new(), yielding }
    }

    pub fn map(&self, profile: Profile) -> Option<MapId> {
        let profile = self.drawn_as(profile);
        self.maps.iter().position(|map| map.profile == profile).map(MapId)
    }

    fn drawn_as(&self, profile: Profile) -> Profile {
        self.stand_ins.iter().find(|(own, _)| *own == profile).map_or(profile, |&(_, stand_in)| stand_in)
    }

    pub fn forget_maps(&mut self) {
        self.maps.clear();
    }

    /// Invariant: the net has no claims meanwhile, or there is no map yet.
    pub fn let_vias_ignore(&mut self, net: NetId, layers: LayerSet) {
        self.yielding[net.index()] = layers;
    }

    /// Notes that routed copper claims the cells round it `count` times more, or less. The order makes no difference.
    pub fn claim(&mut self, copper: Copper, count: i16) {
        if self.log.len() == 2 * LONGEST_LAG {
            self.log.drain(..LONGEST_LAG);
            for (_, _, tiles, seen) in planes(&mut self.maps, &self.lattice) {
                if seen.is_some_and(|seen| seen < LONGEST_LAG) {
                    tiles.fill(Tile::new());
                }
                *seen = seen.map(|seen| seen.checked_sub(LONGEST_LAG).unwrap_or(LONGEST_LAG));
            }
        }
        self.log.push((self.claim_of(copper), count));
    }

    fn claim_of(&self, copper: Copper) -> Claim {
        let yields = matches!(copper, Copper::Track(Track { net: Some(net), layer, .. }) if self.yielding[net.index()].contains(layer));
        Claim { copper, bars_vias: !yields }
    }

    /// Brings the maps of these profiles up to date with `layout` on these layers. The rest stays behind, so copper that
    /// comes and goes while nothing reads it costs nothing.
    pub fn update(&mut self, layout: &Layout, wanted: &[(Profile, LayerSet)]) {
        let (size, mut layers_of) = (self.lattice.size(), vec![LayerSet::NONE; self.maps.len()]);
        for &(profile, layers) in wanted {
            let MapId(index) = self.map(profile).unwrap_or_else(|| {
                let planes = if let Profile::Via { .. } = profile { 1 } else { size.layers };
                let (tiles, seen) = (vec![Tile::new(); size.sites() / TILE * planes], vec![None; planes]);
                self.maps.push(Map { profile: self.drawn_as(profile), tiles, seen });
                layers_of.push(LayerSet::NONE);
                MapId(self.maps.len() - 1)
            });
            layers_of[index] = layers_of[index] | layers;
        }
        let (lattice, log, mut jobs) = (&self.lattice, &self.log, Vec::new());
        for (map, layers) in self.maps.chunks_mut(1).zip(layers_of).filter(|(_, layers)| !layers.is_empty()) {
            for (profile, layer, tiles, seen) in planes(map, lattice) {
                if (layer == lattice.via_layer() || layers.contains(layer))
                    && let Some(seen) = seen.replace(log.len()).filter(|&seen| seen < log.len())
                {
                    jobs.push((profile, Plane { patch: lattice.whole(), layer, tiles, first: 0 }, &log[seen..]));
                }
            }
        }
        let is_much = jobs.iter().map(|(.., due)| due.len()).sum::<usize>() >= MANY_CLAIMS;
        // Those for vias go first, as they see the most copper.
        jobs.sort_by_key(|(profile, ..)| matches!(profile, Profile::Track { .. }));
        let run = |(profile, mut plane, due): (Profile, Plane, _)| catch_up(&mut plane, layout, profile, due, 1);
        if is_much { jobs.into_par_iter().with_max_len(1).for_each(run) } else { jobs.into_iter().for_each(run) }
    }

    /// Indexed by [`crate::Size::index`], or for a via map by [`crate::Size::site`].
    /// Invariant: the grid has been told of all the copper that was added to `layout`.
    #[inline]
    pub fn cells<'a>(&'a self, map: MapId, layout: &'a Layout<'a>) -> Cells<'a> {
        Cells { tiles: &self.maps[map.0].tiles, map: &self.maps[map.0], grid: self, layout }
    }
}

/// Each plane of these maps: its profile, its layer, its tiles and what it has seen.
fn planes<'m>(
    maps: &'m mut [Map],
    lattice: &'m Lattice,
) -> impl Iterator<Item = (Profile, LayerId, &'m mut [Tile], &'m mut Option<usize>)> {
    maps.iter_mut().flat_map(move |Map { profile, tiles, seen }| {
        let (profile, planes) = (*profile, tiles.chunks_mut(lattice.size().sites() / TILE).zip(seen));
        (0..).zip(planes).map(move |(plane, (tiles, seen))| (profile, layer_of(profile, plane, lattice), tiles, seen))
    })
}

fn layer_of(profile: Profile, plane: usize, lattice: &Lattice) -> LayerId {
    if let Profile::Via { .. } = profile { lattice.via_layer() } else { LayerId::from_index(plane) }
}

/// Stamps what a stretch of the log comes to, or with a `sense` of minus one takes it back.
fn catch_up(plane: &mut Plane, layout: &Layout, profile: Profile, due: &[(Claim, i16)], sense: i16) {
    let (probe, layer) = (profile.probe(layout.board(), plane.layer, Point::default()), plane.layer);
    let seen = due.iter().filter(|(claim, _)| claim.is_seen_by(profile, layer));
    if due.len() < SHORT_LAG {
        return seen.for_each(|(claim, count)| plane.stamp(layout, probe, &claim.copper, count * sense));
    }
    let mut counts = FxHashMap::<Claim, i16>::with_capacity_and_hasher(SHORT_LAG, <_>::default());
    seen.for_each(|(claim, count)| *counts.entry(*claim).or_default() += count * sense);
    for (claim, count) in counts.into_iter().filter(|&(_, count)| count != 0) {
        plane.stamp(layout, probe, &claim.copper, count);
    }
}

/// The cells of one map.
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    tiles: &'a [Tile],
    map: &'a Map,
    grid: &'a Grid,
    layout: &'a Layout<'a>,
}

impl<'a> Cells<'a> {
    #[inline(always)]
    pub fn at(&self, index: usize) -> Cell {
        self.tile(index)[index % TILE]
    }

    /// The block that starts at an index.
    #[inline(always)]
    pub fn block(&self, first: usize) -> Columns<CellColumn> {
        words_of(self.tile(first), first, |cell, word| (cell.0 >> (16 * word)) as u16).map(CellColumn)
    }

    /// The one that holds a cell.
    #[inline(always)]
    pub fn tile(&self, index: usize) -> &'a [Cell; TILE] {
        match self.tiles[index / TILE].get() {
            Some(tile) => tile,
            None => self.on_first_reading(index),
        }
    }

    #[cold]
    #[inline(never)]
    fn on_first_reading(&self, index: usize) -> &'a [Cell; TILE] {
        match self.map.seen[index / self.grid.lattice.size().sites()] {
            Some(seen) => self.tiles[index / TILE].get_or_init(|| self.drawn(index, seen)),
            None => &BLANK,
        }
    }

    /// The tile that holds a cell, as it was after `seen` claims.
    fn drawn(&self, index: usize, seen: usize) -> Box<[Cell; TILE]> {
        let Self { map: &Map { profile, .. }, grid, layout, .. } = *self;
        let (lattice, size) = (&grid.lattice, grid.lattice.size());
        let (layer, patch) =
            (layer_of(profile, index / size.sites(), lattice), Patch { lattice, window: size.around_tile(index) });
        let mut tiles = [Tile::from(Box::new(BLANK))];
        let mut plane = Plane { patch, layer, tiles: &mut tiles, first: index % size.sites() / TILE };
        let probe = profile.probe(layout.board(), layer, patch.bounds().centre());
        layout.bearing_on(&probe, patch.bounds().grown(plane.margin()), |part| match part.owner {
            Owner::Added(id) if grid.claim_of(*layout.added_copper(id)).is_seen_by(profile, layer) => {
                plane.stamp(layout, probe, layout.added_copper(id), 1);
            }
            Owner::Added(_) => {}
            _ => plane.draw(layout, probe, part),
        });
        if seen < grid.log.len() {
            catch_up(&mut plane, layout, profile, &grid.log[seen..], -1);
        }
        let [tile] = tiles;
        tile.into_inner().unwrap_or_else(|| Box::new(BLANK))
    }
}
