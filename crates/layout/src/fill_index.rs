//! Quick questions about one large polygon.

use std::ops::Range;

use copperwave_board::{Nm, Point, Rect, Region, Shape};

/// Bands are two to this power nanometres high: about half a millimetre, or an eighth if they would be crowded.
const BAND_BITS: u32 = 19;
const FINE_BAND_BITS: u32 = 17;
const CROWDED_BAND: usize = 100;

/// Edges that follow each other in a band lie close together, and so many are passed over at once.
const GROUP: usize = 16;

/// A region's edges, sorted into horizontal bands.
#[derive(Clone, Debug)]
pub struct FillIndex {
    bounds: Rect,
    band_bits: u32,
    /// Band by band; an edge is in each band that it reaches.
    edges: Vec<(Point, Point)>,
    /// Where each band starts in `edges`, and where the last one ends.
    starts: Vec<usize>,
    /// For each [`GROUP`] of `edges`, how far left and right it reaches.
    spans: Vec<[i64; 2]>,
}

impl FillIndex {
    pub fn new(region: &Region) -> Self {
        let bounds = region.bounds();
        let bands_of = |bits: u32| (bounds.height().0 >> bits) as usize + 1;
        let is_crowded = region.rings().map(Vec::len).sum::<usize>() > CROWDED_BAND * bands_of(BAND_BITS);
        let band_bits = if is_crowded { FINE_BAND_BITS } else { BAND_BITS };
        let band_count = bands_of(band_bits);
        let mut index =
            Self { bounds, band_bits, edges: Vec::new(), starts: vec![0; band_count + 1], spans: Vec::new() };
        let mut ends = vec![0; band_count + 1];
        index.each_entry(region, |band, _| ends[band] += 1);
        for band in 1..ends.len() {
            ends[band] += ends[band - 1];
        }
        let mut edges = vec![Default::default(); ends[band_count]];
        index.each_entry(region, |band, edge| {
            ends[band] -= 1;
            edges[ends[band]] = edge;
        });
        let widened =
            |[left, right]: [i64; 2], (a, b): &(Point, Point)| [left.min(a.x).min(b.x), right.max(a.x).max(b.x)];
        index.spans = edges.chunks(GROUP).map(|group| group.iter().fold([i64::MAX, i64::MIN], widened)).collect();
        (index.edges, index.starts) = (edges, ends);
        index
    }

    /// Visits each edge with each band that it reaches.
    #[inline]
    fn each_entry(&self, region: &Region, mut visit: impl FnMut(usize, (Point, Point))) {
        for ring in region.rings() {
            let Some(mut previous) = ring.last().map(|&last| (last, self.band(last.y))) else { continue };
            for &point in ring {
                let band = self.band(point.y);
                (band.min(previous.1)..band.max(previous.1) + 1).for_each(|band| visit(band, (previous.0, point)));
                previous = (point, band);
            }
        }
    }

    #[inline]
    fn band(&self, y: i64) -> usize {
        (((y - self.bounds.min.y).max(0) >> self.band_bits) as usize).min(self.starts.len() - 2)
    }

    #[inline]
    fn bands(&self, top: i64, bottom: i64) -> Range<usize> {
        self.band(top)..self.band(bottom) + 1
    }

    /// Those of a band that reach between two upright lines, and some more.
    #[inline]
    fn edges_in(&self, band: usize, [left, right]: [i64; 2]) -> impl Iterator<Item = (Point, Point)> + '_ {
        let (start, end) = (self.starts[band], self.starts[band + 1]);
        let is_near = move |&group: &usize| self.spans[group][0] <= right && left <= self.spans[group][1];
        let groups = (start / GROUP..end.div_ceil(GROUP)).filter(is_near);
        groups.flat_map(move |group| &self.edges[start.max(group * GROUP)..end.min((group + 1) * GROUP)]).copied()
    }

    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    pub fn contains(&self, point: Point) -> bool {
        let crosses = |&(a, b): &(Point, Point)| {
            (a.y > point.y) != (b.y > point.y) && ((b - a).cross(point - a) > 0) == (b.y > a.y)
        };
        self.bounds.contains(point)
            && self.edges_in(self.band(point.y), [point.x, i64::MAX]).filter(crosses).count() % 2 == 1
    }

    /// The edges whose boxes overlap `rect`, each once.
    pub fn edges_near(&self, rect: Rect) -> impl Iterator<Item = (Point, Point)> + '_ {
        let bands = if rect.overlaps(self.bounds) { self.bands(rect.min.y, rect.max.y) } else { 0..0 };
        let first = bands.start;
        bands.flat_map(move |band| {
            // An edge is offered in the first band that it shares with the box.
            let top = if band == first { i64::MIN } else { self.bounds.min.y + ((band as i64) << self.band_bits) };
            let edges = self.edges_in(band, [rect.min.x, rect.max.x]);
            edges.filter(move |&(a, b)| Rect::spanning(a, b).overlaps(rect) && a.y.min(b.y) >= top)
        })
    }

    /// Whether the region comes within `gap` of the shape.
    pub fn is_within(&self, shape: &Shape, gap: Nm) -> bool {
        let rect = shape.bounds().grown(gap.max(Nm::ZERO));
        rect.overlaps(self.bounds)
            && (shape.edges().next().is_some_and(|(point, _)| self.contains(point))
                || self.edges_near(rect).any(|(a, b)| shape.distance_to_segment(a, b) <= gap.f64()))
    }

    /// Whether the whole disc lies in the region.
    pub fn holds_disc(&self, centre: Point, radius: Nm) -> bool {
        let disc = Shape::disc(centre, radius);
        self.contains(centre) && self.edges_near(disc.bounds()).all(|(a, b)| disc.distance_to_segment(a, b) >= 0.0)
    }
}
