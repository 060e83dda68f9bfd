//! Counts the spokes of thermal pads as KiCad's rule check does.

use std::collections::BTreeMap;

use copperwave_board::rules::{Check, Item, Severity};
use copperwave_board::{Fill, LayerId, Nm, Pad, PadCopper, PadId, PadJoin, Point, Rect, Shape, ZoneId};
use copperwave_layout::{Connectivity, FillIndex, Layout, Owner};
use rayon::prelude::*;

use crate::islands::poured_connectivity;
use crate::knockout::cutters;
use crate::place::{Aim, Place};
use crate::polygon::{self, Ring, covers, rings_of, union};

/// KiCad draws the ring on which it counts with chords that may stand off by this much.
const RING_ERROR: Nm = Nm::from_um(20);

/// The end of a track counts only this far inside a fill, since KiCad's fill may differ by a little.
const END_DEPTH: Nm = Nm::from_um(10);

/// A thermal pad that a zone joins on a layer, but by too few spokes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Starved {
    pub pad: PadId,
    pub zone: ZoneId,
    pub layer: LayerId,
    /// Tracks from the pad that end in the fill count too.
    pub spokes: u32,
    pub needed: u32,
}

/// The pads that KiCad's rule check would report, and those that it might.
pub fn starved_thermals(layout: &Layout, fills: &[Fill]) -> Vec<Starved> {
    Poured::new(layout, fills).starved(layout)
}

/// A board's fills, ready for questions.
pub(crate) struct Poured<'f> {
    pub fills: &'f [Fill],
    pub indices: Vec<FillIndex>,
    /// The fills of each zone on each layer.
    sheets: BTreeMap<(ZoneId, LayerId), Vec<usize>>,
}

impl<'f> Poured<'f> {
    pub fn new(layout: &Layout, fills: &'f [Fill]) -> Self {
        let mut sheets: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, fill) in fills.iter().enumerate().filter(|(_, fill)| !layout.board().zone(fill.zone).teardrop) {
            sheets.entry((fill.zone, fill.layer)).or_default().push(index);
        }
        Self { fills, indices: fills.par_iter().map(|fill| FillIndex::new(&fill.region)).collect(), sheets }
    }

    /// The pieces of a zone on a layer that may reach into `window`, each with its place among the fills.
    pub fn pieces(&self, zone: ZoneId, layer: LayerId, window: Rect) -> Vec<(usize, &FillIndex)> {
        let all = self.sheets.get(&(zone, layer)).into_iter().flatten().map(|&index| (index, &self.indices[index]));
        all.filter(|(_, piece)| piece.bounds().overlaps(window)).collect()
    }

    pub fn starved(&self, layout: &Layout) -> Vec<Starved> {
        let board = layout.board();
        if board.rules.severities.of(Check::StarvedThermal) == Severity::Ignore {
            return Vec::new();
        }
        let connectivity = poured_connectivity(layout, self.fills);
        let mut pads_of = vec![Vec::new(); board.nets.len()];
        for (id, net) in board.pad_ids().filter_map(|id| Some((id, board.pad(id).net?))) {
            pads_of[net.index()].push(id);
        }
        let pads = self.sheets.keys().flat_map(|&(zone, layer)| {
            board.zone(zone).net.into_iter().flat_map(|net| &pads_of[net.index()]).map(move |&id| (zone, layer, id))
        });
        let starved = |(zone, layer, id): (ZoneId, LayerId, PadId)| {
            let (place, pad) = (Place { board, zone: board.zone(zone), layer, aim: Aim::Written }, board.pad(id));
            let copper = pad.copper_on(layer).filter(|_| {
                layout.has_ring(Owner::Pad(id), layer) && board.pad_join(pad, place.zone, layer) == PadJoin::Thermal
            })?;
            let needed = match (board.min_spokes(pad, place.zone, layer), copper.spoke_templates.len() as u32) {
                (needed, 0) | (needed @ 0, _) | (_, needed) => needed,
            };
            let count = SpokeCount { poured: self, connectivity: &connectivity, layout, zone, place, id, pad, needed };
            let spokes = count.fewest(copper).filter(|&spokes| spokes < needed)?;
            Some(Starved { pad: id, zone, layer, spokes, needed })
        };
        Vec::from_iter(pads).into_par_iter().filter_map(starved).collect()
    }
}

/// The count for one pad in one zone on one layer.
struct SpokeCount<'a> {
    poured: &'a Poured<'a>,
    connectivity: &'a Connectivity,
    layout: &'a Layout<'a>,
    zone: ZoneId,
    place: Place<'a>,
    id: PadId,
    pad: &'a Pad,
    needed: u32,
}

impl SpokeCount<'_> {
    /// The lower of the counts on the smallest and the largest ring that KiCad may draw. `None` if no spoke crosses.
    fn fewest(&self, copper: &PadCopper) -> Option<u32> {
        let half_gap = self.place.board.thermal_gap(self.pad, self.place.zone, self.place.layer) / 2;
        let around = copper
            .shapes
            .iter()
            .map(Shape::bounds)
            .reduce(Rect::union)?
            .grown(half_gap.max(Nm::ZERO) * 2 + RING_ERROR * 2);
        if self.poured.pieces(self.zone, self.place.layer, around).is_empty() {
            return None;
        }
        let counts = [Nm::ZERO, RING_ERROR.min(half_gap / 2)].into_iter().filter_map(|extra| {
            let shapes: Vec<_> = copper.shapes.iter().map(|shape| shape.widened(half_gap + extra)).collect();
            let rings = cutters(&shapes, Nm::ZERO, self.place.error());
            self.count_on(&if rings.len() > 1 { rings_of(union(&rings)) } else { rings })
        });
        counts.min()
    }

    fn count_on(&self, rings: &[Ring]) -> Option<u32> {
        let window = polygon::bounds(rings)?;
        let (mut spokes, mut dead_ends) = (0, 0);
        for (index, piece) in self.poured.pieces(self.zone, self.place.layer, window) {
            // A piece that touches nothing but this pad leads nowhere.
            let tally = if self.connectivity.contact_count(index) == 1 { &mut dead_ends } else { &mut spokes };
            *tally += crossings(piece, rings, window) / 2;
        }
        if spokes + dead_ends == 0 {
            return None;
        }
        if self.pad.copper_on(self.place.layer).is_some_and(|copper| !copper.spoke_templates.is_empty()) {
            return Some(spokes);
        }
        if spokes < self.needed {
            spokes += self.feeding_tracks(rings, is_surely_in);
        }
        // Dead ends count when nothing else does, so here one track more is what does harm.
        let is_maybe_in = |piece: &FillIndex, end| piece.is_within(&Shape::disc(end, END_DEPTH), Nm::ZERO);
        Some(match spokes {
            0 if self.feeding_tracks(rings, is_maybe_in) > 0 => 1,
            0 => dead_ends,
            _ => spokes,
        })
    }

    /// Tracks and vias on the pad with one end inside the ring and the other over the fill, whatever their layer.
    fn feeding_tracks(&self, rings: &[Ring], is_in: impl Fn(&FillIndex, Point) -> bool) -> u32 {
        let is_over_fill = |end: Point| {
            let pieces = self.poured.pieces(self.zone, self.place.layer, Shape::disc(end, END_DEPTH).bounds());
            pieces.iter().any(|(_, piece)| is_in(piece, end))
        };
        let mut feeders = Vec::new();
        let mut own = Vec::new();
        let whole = self.pad.copper.iter().flat_map(|copper| &copper.shapes).map(Shape::bounds).reduce(Rect::union);
        self.layout.near(whole.unwrap_or_default(), self.pad.layers(), |part| {
            own.extend((part.owner == Owner::Pad(self.id)).then_some((&part.shape, part.contact)));
        });
        for (shape, layers) in own {
            self.layout.near(shape.bounds(), layers, |part| {
                let (start, end) = match self.layout.item(part.owner) {
                    Item::Track(track) => (track.start, track.end),
                    Item::Via(via) => (via.at, via.at),
                    _ => return,
                };
                let far_end = if covers(rings, start) { Some(end) } else { covers(rings, end).then_some(start) };
                let is_joined = part.contact.meets(layers) && part.net == self.pad.net && part.shape.gap(shape) < 0.0;
                if is_joined && far_end.is_some_and(is_over_fill) && !feeders.contains(&part.owner) {
                    feeders.push(part.owner);
                }
            });
        }
        feeders.len() as u32
    }
}

/// A lone spoke of KiCad's own ends exactly on the centre of its pad, where tracks end too.
fn is_surely_in(piece: &FillIndex, end: Point) -> bool {
    piece.holds_disc(end, END_DEPTH)
        || piece.edges_near(Rect::spanning(end, end)).any(|(a, b)| (b - a).cross(end - a) == 0)
}

/// How often the border of a piece crosses the rings.
fn crossings(piece: &FillIndex, rings: &[Ring], window: Rect) -> u32 {
    // A point on a line counts as lying on one side of it, so that a crossing at a corner counts once.
    let straddles =
        |(a, b): (Point, Point), (c, d): (Point, Point)| ((b - a).cross(c - a) > 0) != ((b - a).cross(d - a) > 0);
    let crossed = |edge: (Point, Point)| {
        let bounds = Rect::spanning(edge.0, edge.1);
        let sides = rings.iter().flat_map(|ring| polygon::edges(ring.points()));
        sides
            .filter(|&side| {
                Rect::spanning(side.0, side.1).overlaps(bounds) && straddles(edge, side) && straddles(side, edge)
            })
            .count()
    };
    piece.edges_near(window).map(crossed).sum::<usize>() as u32
}
