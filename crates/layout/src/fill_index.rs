//! Quick questions about one large polygon.

use copperwave_board::{Nm, Point, Rect, Region, Shape};

const BAND_HEIGHT: Nm = Nm::from_um(500);

/// A region's edges, sorted into horizontal bands.
#[derive(Clone, Debug)]
pub struct FillIndex {
    bounds: Rect,
    bands: Vec<Vec<(Point, Point)>>,
}

impl FillIndex {
    pub fn new(region: &Region) -> Self {
        let bounds = region.bounds();
        let mut index = Self { bounds, bands: vec![Vec::new(); (bounds.height().0 / BAND_HEIGHT.0) as usize + 1] };
        for (a, b) in region.edges() {
            for band in index.band(a.y.min(b.y))..=index.band(a.y.max(b.y)) {
                index.bands[band].push((a, b));
            }
        }
        index
    }

    fn band(&self, y: i64) -> usize {
        (((y - self.bounds.min.y).max(0) / BAND_HEIGHT.0) as usize).min(self.bands.len() - 1)
    }

    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    pub fn contains(&self, point: Point) -> bool {
        let crosses = |&&(a, b): &&(Point, Point)| {
            (a.y > point.y) != (b.y > point.y) && ((b - a).cross(point - a) > 0) == (b.y > a.y)
        };
        self.bounds.contains(point) && self.bands[self.band(point.y)].iter().filter(crosses).count() % 2 == 1
    }

    /// The edges whose boxes overlap `rect`, some of them more than once.
    pub fn edges_near(&self, rect: Rect) -> impl Iterator<Item = (Point, Point)> + '_ {
        let bands =
            if rect.overlaps(self.bounds) { &self.bands[self.band(rect.min.y)..=self.band(rect.max.y)] } else { &[] };
        bands.iter().flatten().copied().filter(move |&(a, b)| Rect::spanning(a, b).overlaps(rect))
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
