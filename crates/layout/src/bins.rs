//! A spatial index of square bins. Routing changes it as often as it asks it, which suits bins better than a tree.

use copperwave_board::{LayerSet, Nm, Point, Rect, Shape};

/// About 2 mm. A side is a power of two, so that a bin is found without dividing.
const SMALLEST_BIN: i64 = 1 << 21;
const MOST_BINS_PER_SIDE: i64 = 400;
const FARTHEST: i64 = i32::MAX as i64;

/// What a query needs to pass over an entry without looking it up.
#[derive(Clone, Copy, Debug)]
struct Slot {
    /// Left, top, and the negatives of right and bottom, so that one comparison of all four tests an overlap.
    bounds: [i32; 4],
    /// The same along the diagonals. A slanting track fills little of its box.
    slants: [i32; 4],
    layers: LayerSet,
    key: u32,
    inserted: Moment,
}

/// A point in the history of an index. The default is before its first entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub u32);

#[derive(Clone, Debug)]
pub struct Bins {
    origin: Point,
    side_bits: u32,
    columns: i64,
    rows: i64,
    /// Invariant: each is in the order of insertion.
    bins: Vec<Vec<Slot>>,
    now: Moment,
}

#[inline]
fn packed(rect: Rect) -> [i32; 4] {
    [rect.min.x, rect.min.y, -rect.max.x, -rect.max.y].map(|value| value.clamp(-FARTHEST, FARTHEST) as i32)
}

/// The greatest sides of a [`packed`] box that overlaps this one.
#[inline]
fn utmost(rect: Rect) -> [i32; 4] {
    packed(Rect { min: rect.max, max: rect.min })
}

#[inline]
fn is_apart(sides: [i32; 4], utmost: [i32; 4]) -> bool {
    (0..4).fold(false, |so_far, side| so_far | (sides[side] > utmost[side]))
}

/// The box round some points and all within `margin` of them, in a plane that is turned by 45° and shrunk to fit.
#[inline]
fn turned(points: impl IntoIterator<Item = Point>, margin: Nm) -> Rect {
    let turned = points.into_iter().map(|at| Point::new((at.x + at.y) >> 1, (at.x - at.y) >> 1));
    Rect::around(turned).unwrap_or_default().grown(margin * 91 / 128 + Nm(4))
}

impl Bins {
    /// Entries outside `area` fall into its border bins.
    pub fn new(area: Rect) -> Self {
        let side_bits = SMALLEST_BIN.max(area.width().max(area.height()).0 * 2 / MOST_BINS_PER_SIDE).ilog2();
        let (columns, rows) = ((area.width().0 >> side_bits) + 1, (area.height().0 >> side_bits) + 1);
        Self {
            origin: area.min,
            side_bits,
            columns,
            rows,
            bins: vec![Vec::new(); (columns * rows) as usize],
            now: Moment(0),
        }
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    #[inline]
    fn bin_of(&self, point: Point) -> (i64, i64) {
        let offset = point - self.origin;
        ((offset.x >> self.side_bits).clamp(0, self.columns - 1), (offset.y >> self.side_bits).clamp(0, self.rows - 1))
    }

    fn bins_under(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let ((left, top), (right, bottom), columns) = (self.bin_of(rect.min), self.bin_of(rect.max), self.columns);
        (top..=bottom).flat_map(move |row| (left..=right).map(move |column| (row * columns + column) as usize))
    }

    pub fn insert(&mut self, key: u32, shape: &Shape, reach: Nm, layers: LayerSet) {
        let rect = shape.bounds().grown(reach);
        let slants = packed(turned(shape.edges().flat_map(<[Point; 2]>::from), shape.radius() + reach));
        self.now.0 += 1;
        for bin in self.bins_under(rect) {
            self.bins[bin].push(Slot { bounds: packed(rect), slants, layers, key, inserted: self.now });
        }
    }

    pub fn remove(&mut self, key: u32, shape: &Shape, reach: Nm) {
        for bin in self.bins_under(shape.bounds().grown(reach)) {
            let bin = &mut self.bins[bin];
            if let Some(index) = bin.iter().rposition(|slot| slot.key == key) {
                bin.remove(index);
            }
        }
    }

    /// Offers each entry whose box overlaps `rect` once, until `stop` says so. Returns whether it did.
    #[inline]
    pub fn any(&self, rect: Rect, layers: LayerSet, mut stop: impl FnMut(u32) -> bool) -> bool {
        self.any_slot(rect, layers, Moment::default(), |slot| stop(slot.key))
    }

    /// The same for the box round a line, but without most entries that the line misses by more than `margin`, nor any
    /// that were there at a moment.
    #[inline]
    pub fn any_along(
        &self,
        (from, to): (Point, Point),
        margin: Nm,
        layers: LayerSet,
        since: Moment,
        mut stop: impl FnMut(u32) -> bool,
    ) -> bool {
        let most = utmost(turned([from, to], margin));
        self.any_slot(Rect::spanning(from, to).grown(margin), layers, since, |slot| {
            !is_apart(slot.slants, most) && stop(slot.key)
        })
    }

    #[inline]
    fn any_slot(&self, rect: Rect, layers: LayerSet, since: Moment, mut stop: impl FnMut(&Slot) -> bool) -> bool {
        let ((left, top), (right, bottom)) = (self.bin_of(rect.min), self.bin_of(rect.max));
        let most = utmost(rect);
        for row in top..=bottom {
            // An entry is offered in the first bin that it shares with the query.
            let row_start = if row == top { i64::MIN } else { self.origin.y + (row << self.side_bits) };
            for column in left..=right {
                let column_start = if column == left { i64::MIN } else { self.origin.x + (column << self.side_bits) };
                let bin = &self.bins[(row * self.columns + column) as usize];
                let last_old = (since.0 > 0).then(|| bin.iter().rposition(|slot| slot.inserted <= since)).flatten();
                for slot in &bin[last_old.map_or(0, |last| last + 1)..] {
                    let is_first =
                        || i64::from(slot.bounds[0]) >= column_start && i64::from(slot.bounds[1]) >= row_start;
                    if !is_apart(slot.bounds, most) & slot.layers.meets(layers) && is_first() && stop(slot) {
                        return true;
                    }
                }
            }
        }
        false
    }
}
