//! Which cells lie near a shape or inside it.

use std::ops::Range;

use copperwave_board::{LayerId, Nm, Point, Rect};

use crate::{Lattice, Node, Window};

/// The part of a lattice whose cells are looked at.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    pub(crate) lattice: &'a Lattice,
    pub(crate) window: Window,
}

impl Lattice {
    /// All interior cells.
    #[inline]
    pub fn whole(&self) -> Patch<'_> {
        Patch { lattice: self, window: self.size().interior() }
    }
}

impl<'a> Patch<'a> {
    /// It holds the place of every cell.
    pub(crate) fn bounds(self) -> Rect {
        let Window { left, top, right, bottom } = self.window;
        let home = |column, row| self.lattice.home(Node { layer: LayerId(0), row, column });
        Rect::spanning(home(left, top), home(right, bottom)).grown(self.lattice.longest_nudge())
    }

    /// The lines from `first` to `last` that lie from `low` to `high` nanometres beyond the origin.
    #[inline]
    fn lines(self, (low, high): (f64, f64), (first, last): (u16, u16)) -> Range<u16> {
        // Casts saturate and truncate, so the range may start one line early but never late.
        let per_nm = self.lattice.per_nm;
        ((low * per_nm + 0.999) as u16).max(first)..((high * per_nm + 1.0) as u16).min(last + 1)
    }

    #[inline]
    pub(crate) fn rows(self, low: f64, high: f64) -> Range<u16> {
        self.lines((low, high), (self.window.top, self.window.bottom))
    }

    #[inline]
    pub(crate) fn columns(self, low: f64, high: f64) -> Range<u16> {
        self.lines((low, high), (self.window.left, self.window.right))
    }

    /// The runs of cells, as row and columns, that hold every node within `radius` of a segment.
    #[inline]
    fn rows_around(self, a: Point, b: Point, radius: Nm) -> impl Iterator<Item = (u16, Range<u16>)> + 'a {
        let (lattice, (upper, lower)) = (self.lattice, if a.y <= b.y { (a, b) } else { (b, a) });
        let (upper, lower) = ((upper - lattice.origin).vec(), (lower - lattice.origin).vec());
        let reach = (radius + lattice.longest_nudge()).f64();
        let slope = (lower.y > upper.y).then(|| (lower.x - upper.x) / (lower.y - upper.y));
        let half_span = slope.map_or(0.0, |slope| reach * (1.0 + slope * slope).sqrt());
        self.rows(upper.y - reach, lower.y + reach).map(move |row| {
            let y = f64::from(row) * lattice.pitch().f64();
            let beyond = (upper.y - y).max(y - lower.y).max(0.0);
            let cap = (reach * reach - beyond * beyond).max(0.0).sqrt();
            let (mut left, mut right) = (upper.x.min(lower.x) - cap, upper.x.max(lower.x) + cap);
            if let Some(slope) = slope {
                let x = upper.x + (y - upper.y) * slope;
                (left, right) = (left.max(x - half_span), right.min(x + half_span));
            }
            (row, self.columns(left, right))
        })
    }

    /// Visits, with its place, every node that may be within `radius` of a segment, and a few more.
    #[inline]
    pub fn around_segment(self, a: Point, b: Point, radius: Nm, layer: LayerId, mut visit: impl FnMut(Node, Point)) {
        for (row, columns) in self.rows_around(a, b, radius) {
            for node in columns.map(|column| Node { layer, row, column }) {
                visit(node, self.lattice.place(node));
            }
        }
    }

    /// Visits, with its place, every node that may be in `rect`, and a few more.
    #[inline]
    pub fn around_rect(self, rect: Rect, layer: LayerId, mut visit: impl FnMut(Node, Point)) {
        let rect = rect.grown(self.lattice.longest_nudge());
        let [min, max] = [rect.min, rect.max].map(|corner| (corner - self.lattice.origin).vec());
        for row in self.rows(min.y, max.y) {
            for node in self.columns(min.x, max.x).map(|column| Node { layer, row, column }) {
                visit(node, self.lattice.place(node));
            }
        }
    }

    /// Visits the runs of cells, as row and columns, whose homes are inside the edges by the even-odd rule.
    pub(crate) fn rows_inside(
        self,
        edges: impl Iterator<Item = (Point, Point)>,
        mut visit: impl FnMut(u16, Range<u16>),
    ) {
        let mut crossings = Vec::new();
        for (a, b) in edges {
            let (a, b) = (a - self.lattice.origin, b - self.lattice.origin);
            for row in self.rows(a.y.min(b.y) as f64 - 1.0, a.y.max(b.y) as f64 + 1.0) {
                let y = i64::from(row) * self.lattice.pitch().0;
                if (a.y > y) != (b.y > y) {
                    crossings.push((row, a.x + ((y - a.y) as f64 * (b.x - a.x) as f64 / (b.y - a.y) as f64) as i64));
                }
            }
        }
        crossings.sort_unstable();
        for pair in crossings.chunks_exact(2) {
            visit(pair[0].0, self.columns(pair[0].1 as f64, pair[1].1 as f64));
        }
    }

    /// The same as runs of indices on a layer.
    pub fn inside(
        self,
        edges: impl Iterator<Item = (Point, Point)>,
        layer: LayerId,
        mut visit: impl FnMut(Range<usize>),
    ) {
        self.rows_inside(edges, |row, columns| self.lattice.size().runs(layer, row, columns).for_each(&mut visit));
    }
}
