//! Vias in a row along the edge and in a lattice, wherever a net has fills on two layers.

use copperwave_board::{Fill, LayerId, LayerSet, Nm, Point, Rect};
use copperwave_geometry::heading;
use copperwave_grid::{Cells, Claimant, Lattice};
use rayon::prelude::*;

use super::Stitcher;
use crate::power::own_copper::Poured;
use crate::power::room::{Room, Urgency};

/// A tenth of a wavelength at 3 GHz; less on a small board, which gets about so many vias along its longer side.
const WIDEST_PITCH: Nm = Nm::from_um(5000);
const CLOSEST_PITCH: Nm = Nm::from_um(2500);
const VIAS_ALONG: i64 = 12;
const PITCH_STEP: Nm = Nm::from_um(500);

/// In a supply's pour of no more than this length, the vias carry its current, and stand closer.
const SMALL_POUR: Nm = Nm::from_um(25_000);
const POWER_PITCH: Nm = Nm::from_um(1500);

/// The row along the board's edge stands this far inside it.
const EDGE_INSET: Nm = Nm::from_um(1300);

/// Places off the lattice are tried at about this spacing.
const SCAN: Nm = Nm::from_um(400);

/// A smaller island, in square millimetres, is not worth a via.
const SMALLEST_ISLAND: f64 = 3.0;

impl Stitcher<'_> {
    pub(super) fn lay_lattice(&mut self) {
        let layers: LayerSet = self.poured.pieces.iter().map(|piece| piece.fill.layer).collect();
        let area = self.poured.pieces.iter().map(|piece| piece.index.bounds()).reduce(Rect::union);
        let Some(area) = area.filter(|_| layers.len() > 1) else { return };
        let (map, length) = (PieceMap::new(self.room, self.poured, layers), area.width().max(area.height()));
        let pitch = match !self.room.need.is_ground && length < SMALL_POUR {
            true => POWER_PITCH.max(self.room.via_pitch()),
            false => (PITCH_STEP * (length.0 / VIAS_ALONG / PITCH_STEP.0)).clamp(CLOSEST_PITCH, WIDEST_PITCH),
        };
        if self.room.need.is_ground {
            along_edges(self.room, pitch).into_iter().for_each(|at| self.offer(&map, at, pitch * 6 / 10));
        }
        let origin = area.centre();
        // The finer scans find islands and narrow strips. The second of them reaches islands over other islands.
        for (step, spacing) in [(pitch, pitch * 6 / 10), ((pitch / 3).max(SCAN), pitch * 3 / 2), (SCAN, pitch * 3 / 2)]
        {
            let (columns, rows) = (area.width().0 / step.0 / 2, area.height().0 / step.0 / 2);
            let row = |y: i64| (-columns..=columns).map(move |x| origin + Point::new(x * step.0, y * step.0));
            // Only a via that wins an island back makes others wanted.
            let is_on_island = |at: Point| map.pieces_at(at).any(|piece| !self.live[piece]);
            let wanting = |y: i64| row(y).filter(|&at| is_on_island(at) || self.wants_via(&map, at, spacing));
            let places: Vec<_> = (-rows..rows + 1).into_par_iter().flat_map_iter(wanting).collect();
            places.into_iter().for_each(|at| self.offer(&map, at, spacing));
        }
    }

    fn offer(&mut self, map: &PieceMap, at: Point, spacing: Nm) {
        if self.wants_via(map, at, spacing) {
            self.add_via(at);
        }
    }

    /// Whether a via would fit, and join two pieces that nothing joins within `spacing`.
    fn wants_via(&self, map: &PieceMap, at: Point, spacing: Nm) -> bool {
        let holding = || Vec::from_iter(self.poured.holding(at, self.room.plan().via.diameter * 2 / 5));
        self.lack_a_joint(map.pieces_at(at), at, spacing)
            && map.has_room(at)
            && self.lack_a_joint(holding().into_iter(), at, spacing)
            && self.takes_via(at, Urgency::Spare)
    }

    /// Whether one of the pieces is not joined near a place to the largest of them that is no island.
    fn lack_a_joint(&self, mut pieces: impl Iterator<Item = usize> + Clone, at: Point, spacing: Nm) -> bool {
        let live = pieces.clone().filter(|&piece| self.live[piece]);
        let Some(base) = live.max_by(|&one, &other| self.areas[one].total_cmp(&self.areas[other])) else {
            return false;
        };
        let is_near = |joint: &&Point| (**joint - at).vec().hypot2() < spacing.f64().powi(2);
        let strip = at - Point::new(spacing.0, 0)..at + Point::new(spacing.0, 0);
        let is_joined = |piece: usize| {
            self.joints[piece].range(strip.clone()).filter(is_near).any(|joint| self.joints[base].contains(joint))
        };
        pieces.any(|piece| {
            piece != base && (self.live[piece] || self.areas[piece] >= SMALLEST_ISLAND) && !is_joined(piece)
        })
    }
}

/// Places in a row just inside the board's outline.
fn along_edges(room: &Room, pitch: Nm) -> Vec<Point> {
    let (mut places, mut ahead) = (Vec::new(), 0.0);
    for (a, b) in room.board().outline.regions.iter().flat_map(|region| region.edges()).filter(|(a, b)| a != b) {
        let (along, length) = (heading(a, b), a.distance(b));
        while ahead < length {
            let sides =
                [1.0, -1.0].map(|side| a + Point::round(along * ahead + along.turn_90() * side * EDGE_INSET.f64()));
            places.extend(sides);
            ahead += pitch.f64();
        }
        ahead -= length;
    }
    places
}

/// Which piece of fill each cell of the grid lies in: a quick and rough answer, to pass over most places with.
struct PieceMap<'m> {
    lattice: &'m Lattice,
    vias: Option<Cells<'m>>,
    claimant: Claimant,
    /// For each layer that has fills, by site: one more than the piece's index, or zero.
    layers: Vec<Vec<u32>>,
}

impl<'m> PieceMap<'m> {
    fn new(room: &Room<'m>, poured: &Poured, layers: LayerSet) -> Self {
        let grid = room.router.grid();
        let (lattice, size) = (&grid.lattice, grid.lattice.size());
        let of_layer = |layer: LayerId| {
            let mut sites = vec![0; size.sites()];
            // A via could find itself in a hole of a hatch after a refill.
            let is_solid = |fill: &Fill| room.board().zone(fill.zone).hatch.is_none();
            for (number, piece) in
                (1..).zip(&poured.pieces).filter(|(_, it)| it.fill.layer == layer && is_solid(it.fill))
            {
                lattice.whole().inside(piece.fill.region.edges(), LayerId(0), |run| sites[run].fill(number));
            }
            sites
        };
        let vias = grid.map(room.plan().via_profile()).map(|map| grid.cells(map, room.router.layout()));
        Self { lattice, vias, claimant: Claimant::new(room.net), layers: layers.iter().map(of_layer).collect() }
    }

    fn site(&self, at: Point) -> usize {
        self.lattice.size().site(self.lattice.nearest(at, LayerId(0)))
    }

    fn has_room(&self, at: Point) -> bool {
        let cell = self.vias.map(|vias| vias.at(self.site(at)));
        cell.is_some_and(|cell| cell.admits(self.claimant) && !cell.is_claimed_against(self.claimant))
    }

    fn pieces_at(&self, at: Point) -> impl Iterator<Item = usize> + Clone {
        let site = self.site(at);
        self.layers.iter().filter_map(move |sites| (sites[site] as usize).checked_sub(1))
    }
}
