//! The distances from cells to a track or a rectangle, a vector at a time.

use copperwave_board::{LayerId, Nm, Point, Shape, Vec2};
use wide::f32x4;

use crate::cell::LANES;
use crate::plane::Plane;
use crate::size::SIDE;
use crate::{Cell, Node, TILE};

/// A rectangle at any angle. One of no width is a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slab {
    centre: Vec2,
    /// A unit vector along its length.
    along: Vec2,
    half_length: f64,
    half_width: f64,
}

impl Slab {
    pub fn of_segment(a: Point, b: Point) -> Self {
        let length = a.distance(b);
        let along = if a == b { Vec2::new(1.0, 0.0) } else { (b - a).vec() / length };
        Self { centre: (a.vec() + b.vec()) / 2.0, along, half_length: length / 2.0, half_width: 0.0 }
    }

    /// The core of a shape, if it is one to within rounding.
    pub fn of(shape: &Shape) -> Option<Self> {
        const ROUNDING: f64 = 3.0;
        let ring = match shape {
            Shape::Capsule { a, b, .. } => return Some(Self::of_segment(*a, *b)),
            Shape::Polygon { ring, .. } => ring,
        };
        let &[a, b, c, d] = &ring[..] else { return None };
        let (length, side) = (Self::of_segment(a.midpoint(d), b.midpoint(c)), (d - a).vec());
        let is_square = (a + c).distance(b + d) < ROUNDING && side.dot(length.along).abs() < ROUNDING;
        (is_square && a != b).then_some(Self { half_width: side.hypot() / 2.0, ..length })
    }
}

impl Plane<'_> {
    /// Visits vectors that hold every cell of the patch within `reach` of a slab: with the first node of each, the squares
    /// of their distances, and the cells if the plane has them. Single precision is good to some nanometres here.
    ///
    /// Invariant: a cell's distance does not depend on the patch, or a claim could not be taken back.
    #[inline(always)]
    pub(crate) fn each_vector_near(
        &mut self,
        slab: Slab,
        reach: Nm,
        needs_cells: bool,
        mut visit: impl FnMut(Node, f32x4, Option<&mut [Cell; LANES]>),
    ) {
        let (lattice, layer, size) = (self.patch.lattice, self.layer, self.patch.lattice.size());
        let (pitch, centre, along) = (lattice.pitch().f64(), slab.centre - lattice.origin.vec(), slab.along);
        let half = |one: f64, other: f64| slab.half_length * one.abs() + slab.half_width * other.abs();
        let extent = Vec2::new(half(along.x, along.y), half(along.y, along.x));
        let nudged = reach + lattice.longest_nudge();
        let lines = |reach: Nm| {
            let (low, high) = (centre - extent, centre + extent);
            (
                self.patch.rows(low.y - reach.f64(), high.y + reach.f64()),
                self.patch.columns(low.x - reach.f64(), high.x + reach.f64()),
            )
        };
        let (of_plain, of_nudged) = (lines(reach), lines(nudged));
        let tiles =
            |lines: &std::ops::Range<u16>| usize::from(lines.start) / SIDE..usize::from(lines.end).div_ceil(SIDE);
        let [cos, sin, half_length, half_width] =
            [along.x, along.y, slab.half_length, slab.half_width].map(|value| f32x4::splat(value as f32));
        let strides = f32x4::from_array([0.0, 1.0, 2.0, 3.0]) * f32x4::splat(pitch as f32);
        // A slanting slab fills little of its box, so each row is cut down to the band along it.
        let (slope, per_sine) =
            if along.y.abs() > 0.01 { (along.x / along.y, 1.0 / along.y.abs()) } else { (0.0, 1e6) };
        for top in tiles(&of_nudged.0).map(|tile| (tile * SIDE) as u16) {
            for left in tiles(&of_nudged.1).map(|tile| (tile * SIDE) as u16) {
                let site = size.site(Node { layer: LayerId(0), row: top, column: left });
                let mut cells = self.tile(site / TILE).map(|tile| tile.as_chunks_mut::<LANES>().0);
                if needs_cells && cells.is_none() {
                    continue;
                }
                let index = layer.index() * size.sites() + site;
                let ((rows, columns), reach) =
                    if lattice.has_nudges(index) { (&of_nudged, nudged) } else { (&of_plain, reach) };
                let [rights, downs] = lattice.nudges_of_tile(index).each_ref().map(|all| all.as_chunks::<LANES>().0);
                let (first, end) =
                    (i32::from(columns.start.max(left) - left), i32::from(columns.end) - i32::from(left));
                let (x, band) = (f64::from(left) * pitch - centre.x, (slab.half_width + reach.f64()) * per_sine);
                for row in rows.start.max(top)..rows.end.min(top + SIDE as u16) {
                    let y = f64::from(row) * pitch - centre.y;
                    let column_at = |offset: f64| ((y * slope + offset - x) * lattice.per_nm + 1.0) as i32;
                    let (from, to) = (column_at(-band).max(first), column_at(band).min(end).min(SIDE as i32));
                    let (y, in_tile) = (f32x4::splat(y as f32), usize::from(row - top) * SIDE);
                    let columns = from as usize / LANES..if from < to { (to as usize).div_ceil(LANES) } else { 0 };
                    for column in columns.map(|vector| vector * LANES) {
                        let vector = (in_tile + column) % TILE / LANES;
                        let home = f32x4::splat(x as f32 + column as f32 * pitch as f32) + strides;
                        let (x, y) = (home + f32x4::from_array(rights[vector]), y + f32x4::from_array(downs[vector]));
                        let across = ((x * sin - y * cos).abs() - half_width).fast_max(f32x4::ZERO);
                        let beyond = ((x * cos + y * sin).abs() - half_length).fast_max(f32x4::ZERO);
                        let node = Node { layer, row, column: left + column as u16 };
                        visit(node, across * across + beyond * beyond, cells.as_mut().map(|cells| &mut cells[vector]));
                    }
                }
            }
        }
    }
}

/// A bit for each lane whose square of a distance is under that of `limit`.
#[inline(always)]
pub(crate) fn within(squares: f32x4, limit: f64) -> usize {
    squares.simd_lt(f32x4::splat((limit * limit) as f32)).to_bitmask() as usize
}
