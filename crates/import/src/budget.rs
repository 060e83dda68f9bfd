//! Refuses a small file that would unfold into more geometry than memory or time allow.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use copperwave_board::rules::Item;
use copperwave_board::{Board, Nm, Point, Rect, Region, Shape};

use crate::{Problem, limits};

/// Crowding is measured on square tiles of at least this side, and of at most this many to a side of the board.
const TILE: Nm = Nm::from_um(1600);
const TILES_PER_SIDE: i64 = 400;

/// What the threads that read one board have made so far.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    shapes: AtomicUsize,
    corners: AtomicUsize,
}

impl Budget {
    pub fn spend_on<'s>(&self, shapes: impl IntoIterator<Item = &'s Shape>) -> Result<(), Problem> {
        let corners = |shape: &Shape| if let Shape::Polygon { ring, .. } = shape { ring.len() } else { 0 };
        let (count, corners) = shapes.into_iter().fold((0, 0), |sums, shape| (sums.0 + 1, sums.1 + corners(shape)));
        self.spend_shapes(count).and_then(|()| self.spend_corners(corners))
    }

    pub fn spend_shapes(&self, count: usize) -> Result<(), Problem> {
        at_most(self.shapes.fetch_add(count, Relaxed) + count, limits::SHAPES, "shapes and chords of curves")
    }

    pub fn spend_corners(&self, count: usize) -> Result<(), Problem> {
        at_most(self.corners.fetch_add(count, Relaxed) + count, limits::CORNERS, "corners of polygons")
    }
}

pub(crate) fn at_most(count: usize, most: usize, what: &'static str) -> Result<(), Problem> {
    if count > most { Err(Problem::TooMany { what, most }) } else { Ok(()) }
}

/// A ring that is far longer than its box is wide crosses itself about as often as the square of that ratio.
pub(crate) fn untangled(ring: &[Point]) -> Result<(), Problem> {
    let bounds = Rect::around(ring.iter().copied()).unwrap_or_default();
    let length: f64 = ring.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
    let times = length / bounds.width().max(bounds.height()).f64().max(1.0);
    at_most(times as usize, limits::WINDING, "widths of its own box in the border of a polygon")
}

/// An index holds each shape once for each tile under its box, and a check looks at each pair that shares a tile.
pub(crate) fn uncrowded(board: &Board) -> Result<(), Problem> {
    let area = board.bounds();
    at_most(most_hatch_holes(board), limits::HATCH_HOLES, "holes in the hatch of one zone")?;
    let tile = TILE.max(area.width().max(area.height()) / TILES_PER_SIDE).0;
    let tile_of = |point: Point| {
        let along = |offset: i64, side: Nm| (offset.clamp(0, side.0) / tile) as usize;
        (along(point.x - area.min.x, area.width()), along(point.y - area.min.y, area.height()))
    };
    let (columns, rows) = (tile_of(area.max).0 + 2, tile_of(area.max).1 + 2);
    // Each box adds to its corners, and sums along both axes then give the load of each tile.
    let mut loads = vec![0_i64; columns * rows];
    each_box(board, |item, bounds| {
        let bounds = bounds.grown(board.reach(item));
        let ((left, top), (right, bottom)) = (tile_of(bounds.min), tile_of(bounds.max));
        for (column, row, step) in
            [(left, top, 1), (right + 1, top, -1), (left, bottom + 1, -1), (right + 1, bottom + 1, 1)]
        {
            loads[row * columns + column] += step;
        }
    });
    for stride in [1, columns] {
        (stride..loads.len()).for_each(|index| loads[index] += loads[index - stride]);
    }
    let entries = usize::try_from(loads.iter().sum::<i64>()).unwrap_or(usize::MAX);
    let pairs = loads.iter().map(|&load| (load as f64).powi(2) / 2.0).sum::<f64>() as usize;
    at_most(entries, limits::TILE_ENTRIES, "tiles under the items and their clearances")?;
    at_most(pairs, limits::TILE_PAIRS, "pairs of items that lie on top of each other")
}

fn most_hatch_holes(board: &Board) -> usize {
    let holes = board.zones.iter().filter_map(|zone| {
        let hatch = zone.hatch.as_ref()?;
        let extent = zone.outline.iter().map(Region::bounds).reduce(Rect::union)?.intersection(board.bounds())?;
        let (pitch, weight) = (hatch.pitch(zone.min_thickness).0, [1, 2, 5][usize::from(hatch.smoothing_level.min(2))]);
        Some((extent.width().0 / pitch + 1) * (extent.height().0 / pitch + 1) * weight)
    });
    usize::try_from(holes.max().unwrap_or(0)).unwrap_or(usize::MAX)
}

fn each_box(board: &Board, mut visit: impl FnMut(Item, Rect)) {
    let mut shapes = |item: Item, shapes: &[Shape]| shapes.iter().for_each(|shape| visit(item, shape.bounds()));
    for pad in &board.pads {
        pad.copper.iter().for_each(|copper| shapes(Item::Pad(pad), &copper.shapes));
        shapes(Item::Pad(pad), pad.hole.as_slice());
    }
    board.tracks.iter().for_each(|track| shapes(Item::Track(track), &track.shapes()));
    board.vias.iter().for_each(|via| shapes(Item::Via(via), &[via.shape()]));
    board.graphics.iter().for_each(|graphic| shapes(Item::Graphic(graphic), &graphic.shapes));
    board.mask_openings.iter().for_each(|opening| shapes(Item::MaskOpening(opening), &opening.shapes));
    board.outline.edges.iter().for_each(|edge| shapes(Item::Edge(edge), std::slice::from_ref(&edge.shape)));
    for area in &board.rule_areas {
        area.outline.iter().for_each(|region| visit(Item::RuleArea(area), region.bounds()));
    }
    for zone in &board.zones {
        zone.outline.iter().for_each(|region| visit(Item::Zone(zone), region.bounds()));
    }
}
