//! The two shapes that all copper is made of, and distances between them.
//!
//! Crossing and containment are decided in integers. Distances are `f64` nanometres, good to far under one.

use std::f64::consts::TAU;

use kurbo::Vec2;

use crate::units::{Nm, Point, Rect};

/// A core, a segment or a polygon, with everything within `radius` of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A disc when `a == b`.
    Capsule { a: Point, b: Point, radius: Nm },
    /// Solid, by the even-odd rule, in either winding; it may be concave. Invariant: `ring` is not empty.
    Polygon { ring: Vec<Point>, radius: Nm },
}

impl Shape {
    pub fn disc(centre: Point, radius: Nm) -> Self {
        Self::Capsule { a: centre, b: centre, radius }
    }

    #[inline]
    pub fn radius(&self) -> Nm {
        let (Self::Capsule { radius, .. } | Self::Polygon { radius, .. }) = self;
        *radius
    }

    #[inline]
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Capsule { a, b, radius } => Rect::spanning(*a, *b).grown(*radius),
            Self::Polygon { ring, radius } => Rect::around(ring.iter().copied()).unwrap_or_default().grown(*radius),
        }
    }

    /// The same shape with each point of its core moved.
    pub fn mapped(&self, place: impl Fn(Point) -> Point) -> Self {
        match self {
            Self::Capsule { a, b, radius } => Self::Capsule { a: place(*a), b: place(*b), radius: *radius },
            Self::Polygon { ring, radius } => {
                Self::Polygon { ring: ring.iter().copied().map(place).collect(), radius: *radius }
            }
        }
    }

    /// With a greater radius, or a lesser one down to none.
    pub fn widened(&self, margin: Nm) -> Self {
        let mut shape = self.clone();
        let (Self::Capsule { radius, .. } | Self::Polygon { radius, .. }) = &mut shape;
        *radius = (*radius + margin).max(Nm::ZERO);
        shape
    }

    /// The edges of the core.
    pub fn edges(&self) -> impl Iterator<Item = (Point, Point)> + '_ {
        let (single, ring) = match self {
            Self::Capsule { a, b, .. } => (Some((*a, *b)), &[][..]),
            Self::Polygon { ring, .. } => (None, &ring[..]),
        };
        single.into_iter().chain(ring_edges(ring))
    }

    /// From the border to a point: zero or less inside, though never under minus the radius.
    #[inline]
    pub fn distance_to(&self, point: Point) -> f64 {
        match self {
            Self::Capsule { a, b, radius } => squared_to_segment(point, *a, *b).sqrt() - radius.f64(),
            Self::Polygon { ring, radius } => squared_to_ring(point, ring).sqrt() - radius.f64(),
        }
    }

    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        self.distance_to(point) <= 0.0
    }

    /// From the border to the segment `from`–`to`: zero or less where they meet.
    #[inline]
    pub fn distance_to_segment(&self, from: Point, to: Point) -> f64 {
        match self {
            Self::Capsule { a, b, radius } => squared_between_segments(from, to, *a, *b).sqrt() - radius.f64(),
            Self::Polygon { ring, radius } => squared_from_ring(ring, from, to).sqrt() - radius.f64(),
        }
    }

    /// From border to border: zero or less where the shapes meet.
    pub fn gap(&self, other: &Self) -> f64 {
        match (self, other) {
            (Self::Capsule { a, b, radius }, shape) | (shape, Self::Capsule { a, b, radius }) => {
                shape.distance_to_segment(*a, *b) - radius.f64()
            }
            (Self::Polygon { ring, radius }, Self::Polygon { ring: other_ring, .. }) => {
                let core_gap = if other_ring.first().is_some_and(|&point| ring_contains(ring, point)) {
                    -other.radius().f64()
                } else {
                    ring_edges(ring).map(|(a, b)| other.distance_to_segment(a, b)).fold(f64::INFINITY, f64::min)
                };
                core_gap - radius.f64()
            }
        }
    }

    /// Whether [`Self::gap`] is under `least`, which is far quicker to tell for two large polygons.
    pub fn is_nearer_than(&self, other: &Self, least: f64) -> bool {
        let between_cores = least + (self.radius() + other.radius()).f64();
        let margin = Nm(between_cores.max(0.0).ceil() as i64);
        let (own_box, other_box) = (self.bounds().grown(margin), other.bounds().grown(margin));
        let (Self::Polygon { ring, .. }, Self::Polygon { ring: other_ring, .. }) = (self, other) else {
            return self.gap(other) < least;
        };
        let holds = |outer: &[Point], inner: &[Point]| inner.first().is_some_and(|&point| ring_contains(outer, point));
        let is_close = |(a, b): (Point, Point), (c, d): (Point, Point)| {
            Rect::spanning(a, b).grown(margin).overlaps(Rect::spanning(c, d))
                && squared_between_segments(a, b, c, d).sqrt() < between_cores
        };
        if between_cores <= 0.0 || !own_box.overlaps(other.bounds()) {
            return false;
        }
        let near: Vec<_> = ring_edges(other_ring).filter(|&(c, d)| Rect::spanning(c, d).overlaps(own_box)).collect();
        let mut own = ring_edges(ring).filter(|&(a, b)| Rect::spanning(a, b).overlaps(other_box));
        holds(ring, other_ring) || holds(other_ring, ring) || own.any(|edge| near.iter().any(|&to| is_close(edge, to)))
    }

    /// The nearest two points on the edges of the two cores, this shape's first.
    pub fn nearest_core_points(&self, other: &Self) -> (Point, Point) {
        let mut nearest = (f64::INFINITY, Default::default());
        let mut offer = |p: Point, q: Point| {
            let squared = (p - q).vec().hypot2();
            nearest = if squared < nearest.0 { (squared, (p, q)) } else { nearest };
        };
        self.edges().for_each(|(a, b)| {
            other.edges().for_each(|(c, d)| {
                if segments_cross(a, b, c, d) {
                    let share = (c - a).cross(d - c) as f64 / (b - a).cross(d - c) as f64;
                    let at = a + Point::round((b - a).vec() * share);
                    offer(at, at);
                }
                [a, b].into_iter().for_each(|end| offer(end, nearest_on_segment(end, c, d)));
                [c, d].into_iter().for_each(|end| offer(nearest_on_segment(end, a, b), end));
            })
        });
        nearest.1
    }
}

/// A connected area: an outer ring, in either winding, less its holes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub outer: Vec<Point>,
    pub holes: Vec<Vec<Point>>,
}

impl Region {
    pub fn contains(&self, point: Point) -> bool {
        ring_contains(&self.outer, point) && !self.holes.iter().any(|hole| ring_contains(hole, point))
    }

    pub fn bounds(&self) -> Rect {
        Rect::around(self.outer.iter().copied()).unwrap_or_default()
    }

    pub fn rings(&self) -> impl Iterator<Item = &Vec<Point>> {
        std::iter::once(&self.outer).chain(&self.holes)
    }

    pub fn edges(&self) -> impl Iterator<Item = (Point, Point)> + '_ {
        self.rings().flat_map(|ring| ring_edges(ring))
    }

    /// As one even-odd ring, in which each hole is reached by a slit.
    pub fn solid(&self) -> Shape {
        let mut ring = self.outer.clone();
        for hole in self.holes.iter().filter(|hole| !hole.is_empty()) {
            let pairs = (0..ring.len()).flat_map(|outer| (0..hole.len()).map(move |inner| (outer, inner)));
            let (outer, inner) =
                pairs.min_by_key(|&(outer, inner)| ring[outer].distance(hole[inner]) as i64).unwrap_or_default();
            let detour: Vec<_> = hole[inner..].iter().chain(&hole[..=inner]).copied().chain([ring[outer]]).collect();
            ring.splice(outer + 1..outer + 1, detour);
        }
        Shape::Polygon { ring, radius: Nm::ZERO }
    }

    /// In square nanometres.
    pub fn area(&self) -> f64 {
        let area = |ring: &Vec<Point>| ring_edges(ring).map(|(a, b)| a.cross(b)).sum::<i128>().abs() as f64 / 2.0;
        area(&self.outer) - self.holes.iter().map(area).sum::<f64>()
    }

    /// From the area to a shape: zero or less where they meet.
    pub fn gap(&self, shape: &Shape) -> f64 {
        if shape.edges().next().is_some_and(|(point, _)| self.contains(point)) {
            return -shape.radius().f64();
        }
        self.edges().map(|(a, b)| shape.distance_to_segment(a, b)).fold(f64::INFINITY, f64::min)
    }
}

#[inline]
fn ring_edges(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> + '_ {
    let mut previous = ring.last().copied().unwrap_or_default();
    ring.iter().map(move |&point| (std::mem::replace(&mut previous, point), point))
}

/// The even-odd rule. A point on the border may fall either way.
#[inline]
pub fn ring_contains(ring: &[Point], point: Point) -> bool {
    let crosses =
        |&(a, b): &(Point, Point)| (a.y > point.y) != (b.y > point.y) && ((b - a).cross(point - a) > 0) == (b.y > a.y);
    ring_edges(ring).filter(crosses).count() % 2 == 1
}

/// The box that a ring runs round, if it is an upright one, as those of most pads are.
#[inline]
fn as_box(ring: &[Point]) -> Option<Rect> {
    let &[a, b, c, d] = ring else { return None };
    let (one, other) = (Point::new(a.x, c.y), Point::new(c.x, a.y));
    ((b, d) == (one, other) || (b, d) == (other, one)).then(|| Rect::spanning(a, c))
}

#[inline]
fn squared_to_box(point: Point, rect: Rect) -> f64 {
    let beyond = |at: i64, low: i64, high: i64| (low - at).max(at - high).max(0) as f64;
    Vec2::new(beyond(point.x, rect.min.x, rect.max.x), beyond(point.y, rect.min.y, rect.max.y)).hypot2()
}

/// Zero inside it.
#[inline]
fn squared_to_ring(point: Point, ring: &[Point]) -> f64 {
    match as_box(ring) {
        Some(rect) => squared_to_box(point, rect),
        None if ring_contains(ring, point) => 0.0,
        None => ring_edges(ring).map(|(a, b)| squared_to_segment(point, a, b)).fold(f64::INFINITY, f64::min),
    }
}

/// Unless the two meet, they are nearest at an end of the segment or at a corner of the ring.
fn squared_from_ring(ring: &[Point], from: Point, to: Point) -> f64 {
    let at_start = squared_to_ring(from, ring);
    if from == to || at_start == 0.0 {
        return at_start;
    }
    let span = Rect::spanning(from, to);
    let mut least = at_start.min(squared_to_ring(to, ring));
    for (a, b) in ring_edges(ring) {
        if Rect::spanning(a, b).overlaps(span) && segments_cross(from, to, a, b) {
            return 0.0;
        }
        least = least.min(squared_to_segment(a, from, to));
    }
    least
}

#[inline]
fn share_along(offset: Vec2, along: Vec2) -> f64 {
    // No branch, as none could be foreseen. A segment is a whole nanometre long, or a point.
    let whole = along.hypot2();
    let share = offset.dot(along) / if whole > 1.0 { whole } else { 1.0 };
    let share = if share > 0.0 { share } else { 0.0 };
    if share < 1.0 { share } else { 1.0 }
}

#[inline]
pub fn nearest_on_segment(point: Point, a: Point, b: Point) -> Point {
    let along = (b - a).vec();
    a + Point::round(along * share_along((point - a).vec(), along))
}

#[inline]
fn squared_to_segment(point: Point, a: Point, b: Point) -> f64 {
    let (offset, along) = ((point - a).vec(), (b - a).vec());
    (offset - along * share_along(offset, along)).hypot2()
}

#[inline]
fn segments_cross(a: Point, b: Point, c: Point, d: Point) -> bool {
    let straddles =
        |p: Point, q: Point, r: Point, s: Point| (q - p).cross(r - p).signum() * (q - p).cross(s - p).signum() < 0;
    straddles(a, b, c, d) && straddles(c, d, a, b)
}

#[inline]
fn squared_between_segments(a: Point, b: Point, c: Point, d: Point) -> f64 {
    if c == d {
        squared_to_segment(c, a, b)
    } else if a == b {
        squared_to_segment(a, c, d)
    } else if Rect::spanning(a, b).overlaps(Rect::spanning(c, d)) && segments_cross(a, b, c, d) {
        0.0
    } else {
        let least = |one: f64, other: f64| if one < other { one } else { other };
        let from_ours = least(squared_to_segment(a, c, d), squared_to_segment(b, c, d));
        least(from_ours, least(squared_to_segment(c, a, b), squared_to_segment(d, a, b)))
    }
}

/// Points on the arc through three points, both ends included, whose chords stray at most `error` from it.
/// Equal ends make a whole circle, and three points in line a single chord.
pub fn arc_points(start: Point, mid: Point, end: Point, error: Nm) -> Vec<Point> {
    const MOST_CHORDS: f64 = 4096.0;
    let (to_mid, to_end) = ((mid - start).vec(), (end - start).vec());
    let turn = (mid - start).cross(end - start) as f64;
    let (centre, sweep) = if start == end {
        (to_mid / 2.0, TAU)
    } else if turn == 0.0 {
        return vec![start, end];
    } else {
        let weighted = to_mid * to_end.hypot2() - to_end * to_mid.hypot2();
        let centre = Vec2::new(-weighted.y, weighted.x) / (2.0 * turn);
        let forwards = ((to_end - centre).atan2() - (-centre).atan2()).rem_euclid(TAU);
        (centre, if turn > 0.0 { forwards } else { forwards - TAU })
    };
    let radius = centre.hypot();
    let widest_step = 2.0 * libm::acos((1.0 - error.f64() / radius).max(0.0));
    let chords = (sweep.abs() / widest_step).ceil().clamp(1.0, MOST_CHORDS) as usize;
    let first_angle = (-centre).atan2();
    let between = (1..chords).map(|index| {
        start + Point::round(centre + Vec2::from_angle(first_angle + sweep * index as f64 / chords as f64) * radius)
    });
    std::iter::once(start).chain(between).chain([end]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(x: i64, side: i64, radius: i64) -> Shape {
        let ring = Rect::spanning(Point::new(x, x), Point::new(x + side, x + side)).corners().to_vec();
        Shape::Polygon { ring, radius: Nm(radius) }
    }

    #[test]
    fn gaps_run_from_border_to_border() {
        assert_eq!(square(0, 100, 10).gap(&Shape::disc(Point::new(130, 140), Nm(5))), 35.0);
        let track = Shape::Capsule { a: Point::new(-50, 200), b: Point::new(500, 200), radius: Nm(20) };
        assert_eq!(track.gap(&square(0, 100, 0)), 80.0);
    }

    #[test]
    fn a_polygon_is_as_far_from_a_segment_as_its_nearest_edge() {
        let slanted = square(0, 100, 0).mapped(|corner| corner.rotated(30.0));
        let places: Vec<_> = (0..81).map(|index| Point::new(index % 9 * 45 - 150, index / 9 * 45 - 150)).collect();
        for shape in [square(0, 100, 0), slanted] {
            let Shape::Polygon { ring, .. } = &shape else { unreachable!() };
            for (&from, &to) in places.iter().flat_map(|from| places.iter().map(move |to| (from, to))) {
                let edges = shape.edges().map(|(a, b)| squared_between_segments(from, to, a, b));
                let expected = if ring_contains(ring, from) { 0.0 } else { edges.fold(f64::INFINITY, f64::min).sqrt() };
                assert!((shape.distance_to_segment(from, to) - expected).abs() < 1e-6, "{from:?} {to:?}");
            }
        }
    }

    #[test]
    fn a_shape_inside_another_meets_it() {
        assert!(square(0, 100, 0).gap(&square(40, 10, 0)) <= 0.0);
        assert!(square(40, 10, 0).gap(&square(0, 100, 0)) <= 0.0);
    }

    #[test]
    fn the_quick_test_of_nearness_agrees_with_the_gap() {
        for (x, least) in (-150..150).step_by(7).flat_map(|x| [1.0, 20.0, 60.0].map(|least| (x, least))) {
            let (one, other) = (square(0, 100, 5), square(x, 30, 2));
            assert_eq!(one.is_nearer_than(&other, least), one.gap(&other) < least, "{x} {least}");
        }
    }

    #[test]
    fn an_arc_passes_through_its_middle_point_either_way_round() {
        for y in [1.0, -1.0] {
            let (start, end) = (Point::from_mm(1.0, 0.0), Point::from_mm(-1.0, 0.0));
            let points = arc_points(start, Point::from_mm(0.0, y), end, Nm(1000));
            assert!(points.len() > 30);
            assert!(points.iter().all(|p| (p.distance(Point::default()) - 1e6).abs() < 2.0 && p.y as f64 * y >= 0.0));
        }
    }
}
