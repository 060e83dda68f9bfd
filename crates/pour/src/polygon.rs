//! Sets of rings, and boolean operations on them.

use copperwave_board::{Nm, Point, Rect, Region};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::core::solver::Solver;
use i_overlay::i_float::int::point::IntPoint;

/// The 32-bit engine takes coordinates of this many bits on either side of zero.
const ENGINE_BITS: u32 = 30;

/// The engine's plain list beats its grid up to about here. Its tree, which it would choose between, loses to both.
const MOST_LISTED_EDGES: usize = 8000;

/// A closed path. A set of rings covers the points that it winds round a positive number of times, so rings may
/// overlap and cross themselves. Outer rings have a positive area and holes a negative one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ring {
    points: Vec<Point>,
    bounds: Rect,
}

impl Ring {
    pub fn new(points: Vec<Point>) -> Self {
        Self { bounds: Rect::around(points.iter().copied()).unwrap_or_default(), points }
    }

    /// For a path that does not cross itself, in either direction.
    pub fn solid(mut points: Vec<Point>) -> Self {
        if edges(&points).map(|(a, b)| a.cross(b)).sum::<i128>() < 0 {
            points.reverse();
        }
        Self::new(points)
    }

    pub fn of_rect(rect: Rect) -> Self {
        Self { points: rect.corners().to_vec(), bounds: rect }
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// A ring with fewer points that winds alike round every point of `window`.
    fn cropped(&self, window: Rect) -> Self {
        let sides_beyond = |point: Point| {
            u8::from(point.x < window.min.x)
                | u8::from(point.x > window.max.x) << 1
                | u8::from(point.y < window.min.y) << 2
                | u8::from(point.y > window.max.y) << 3
        };
        let mut kept = Vec::with_capacity(self.points.len().min(16));
        let (mut before_last, mut last) = (0, 0);
        for &point in &self.points {
            let sides = sides_beyond(point);
            if before_last & last & sides == 0 {
                before_last = last;
            } else {
                kept.pop();
            }
            kept.push(point);
            last = sides;
        }
        Self::new(kept)
    }

    fn winding(&self, point: Point) -> i32 {
        if !self.bounds.contains(point) {
            return 0;
        }
        let crossings = edges(&self.points).filter(|(a, b)| (a.y > point.y) != (b.y > point.y));
        let on_the_right = crossings.filter(|&(a, b)| ((b - a).cross(point - a) > 0) == (b.y > a.y));
        on_the_right.map(|(a, b)| if b.y > a.y { 1 } else { -1 }).sum()
    }
}

pub(crate) fn edges(points: &[Point]) -> impl Iterator<Item = (Point, Point)> + Clone + '_ {
    points.last().into_iter().chain(points).copied().zip(points.iter().copied())
}

/// Each point of a closed path between its two neighbours.
pub(crate) fn corners(points: &[Point]) -> impl Iterator<Item = [Point; 3]> + '_ {
    edges(points).zip(points.iter().cycle().skip(1)).map(|((before, at), &after)| [before, at, after])
}

pub(crate) fn covers(rings: &[Ring], point: Point) -> bool {
    rings.iter().map(|ring| ring.winding(point)).sum::<i32>() > 0
}

pub(crate) fn bounds<'r>(rings: impl IntoIterator<Item = &'r Ring>) -> Option<Rect> {
    rings.into_iter().map(Ring::bounds).reduce(Rect::union)
}

/// Rings that cover the same part of `window`, and anything or nothing outside it.
pub(crate) fn crop<'r>(rings: impl IntoIterator<Item = &'r Ring>, window: Rect) -> Vec<Ring> {
    rings.into_iter().filter(|ring| ring.bounds.overlaps(window)).map(|ring| ring.cropped(window)).collect()
}

/// Invariant: the regions come from an operation of this module, which sets their directions.
pub(crate) fn rings_of(regions: Vec<Region>) -> Vec<Ring> {
    regions.into_iter().flat_map(|region| std::iter::once(region.outer).chain(region.holes)).map(Ring::new).collect()
}

/// The rings of regions as a file gives them: in any direction, and perhaps crossing themselves.
pub(crate) fn tidy(regions: &[Region]) -> Vec<Ring> {
    let tidy_one = |region: &Region| {
        let holes: Vec<_> = region.holes.iter().flat_map(|hole| interior(hole)).collect();
        let outer = interior(&region.outer);
        if holes.is_empty() { outer } else { rings_of(difference(&outer, &holes)) }
    };
    regions.iter().flat_map(tidy_one).collect()
}

/// The inside of a path by the even-odd rule.
pub(crate) fn interior(points: &[Point]) -> Vec<Ring> {
    rings_of(overlay(&[Ring::new(points.to_vec())], &[], OverlayRule::Subject, FillRule::EvenOdd))
}

pub(crate) fn union<'r>(rings: impl IntoIterator<Item = &'r Ring, IntoIter: Clone>) -> Vec<Region> {
    overlay(rings, &[], OverlayRule::Subject, FillRule::Positive)
}

pub(crate) fn intersection(one: &[Ring], other: &[Ring]) -> Vec<Region> {
    overlay(one, other, OverlayRule::Intersect, FillRule::Positive)
}

pub(crate) fn difference<'r>(
    from: impl IntoIterator<Item = &'r Ring, IntoIter: Clone>,
    cut: impl IntoIterator<Item = &'r Ring, IntoIter: Clone>,
) -> Vec<Region> {
    overlay(from, cut, OverlayRule::Difference, FillRule::Positive)
}

fn overlay<'r>(
    subject: impl IntoIterator<Item = &'r Ring, IntoIter: Clone>,
    clip: impl IntoIterator<Item = &'r Ring, IntoIter: Clone>,
    operation: OverlayRule,
    rule: FillRule,
) -> Vec<Region> {
    let subject = subject.into_iter().map(|ring| (ring, ShapeType::Subject));
    let rings: Vec<_> = subject.chain(clip.into_iter().map(|ring| (ring, ShapeType::Clip))).collect();
    run_engine(&rings, operation, rule)
}

fn run_engine(rings: &[(&Ring, ShapeType)], operation: OverlayRule, rule: FillRule) -> Vec<Region> {
    let Some(extent) = bounds(rings.iter().map(|entry| entry.0)) else { return Vec::new() };
    let centre = extent.centre();
    // Only rings that span more than two metres lose their last bits.
    let shift = ((longer_side(extent).half().0 + 1).ilog2() + 1).saturating_sub(ENGINE_BITS);
    let edge_count = rings.iter().map(|entry| entry.0.points.len()).sum();
    let solver = if edge_count < MOST_LISTED_EDGES { Solver::LIST } else { Solver::FRAG };
    let mut engine = Overlay::<i32>::new_custom(edge_count, Default::default(), solver);
    for &(ring, role) in rings {
        let offsets = ring.points.iter().map(|&point| point - centre);
        engine.add_path_iter(offsets.map(|at| IntPoint::new((at.x >> shift) as i32, (at.y >> shift) as i32)), role);
    }
    let restore = |path: Vec<IntPoint<i32>>| -> Vec<Point> {
        path.into_iter().map(|at| centre + Point::new(i64::from(at.x) << shift, i64::from(at.y) << shift)).collect()
    };
    let regions = engine.overlay(operation, rule).into_iter().filter_map(|paths| {
        let mut paths = paths.into_iter().map(restore);
        Some(Region { outer: paths.next()?, holes: paths.collect() })
    });
    regions.collect()
}

pub(crate) fn longer_side(rect: Rect) -> Nm {
    rect.width().max(rect.height())
}

pub fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_unstable();
    let mut hull: Vec<Point> = Vec::new();
    for _half in 0..2 {
        let start = hull.len();
        for &point in &points {
            while matches!(hull[start..], [.., a, b] if (b - a).cross(point - b) <= 0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(corner: i64, side: i64) -> Ring {
        Ring::of_rect(Rect::spanning(Point::new(corner, corner), Point::new(corner + side, corner + side)))
    }

    #[test]
    fn results_are_wound_as_inputs_must_be() {
        let frame = rings_of(difference(&[square(0, 100)], &[square(40, 20)]));
        assert!(covers(&frame, Point::new(10, 10)) && !covers(&frame, Point::new(50, 50)));
        assert_eq!(union(&frame).iter().map(Region::area).sum::<f64>(), 9600.0);
    }

    #[test]
    fn rings_wider_than_the_engine_keep_their_shape() {
        let pieces = difference(&[square(-2_000_000_000, 4_000_000_000)], &[square(0, 2_000_000_000)]);
        assert_eq!(pieces.iter().map(Region::area).sum::<f64>(), 12e18);
    }

    #[test]
    fn cropping_changes_nothing_inside_the_window() {
        let circle = [Ring::solid((0..64).map(|step| Point::new(1000, 0).rotated(f64::from(step) * 5.625)).collect())];
        let window = Rect::spanning(Point::new(600, 500), Point::new(900, 800));
        let cropped = crop(&circle, window);
        assert!(cropped[0].points().len() < 16);
        for point in (600..900).step_by(7).flat_map(|x| (500..800).step_by(7).map(move |y| Point::new(x, y))) {
            assert_eq!(covers(&cropped, point), covers(&circle, point));
        }
    }
}
