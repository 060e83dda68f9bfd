//! Good looks as a cost, in nanometres of track.

use copperwave_board::{Point, Vec2};

const SEGMENT: f64 = 300_000.0;
const RIGHT_ANGLE: f64 = 450_000.0;
pub const ACUTE_ANGLE: f64 = 20_000_000.0;
const ODD_ANGLE: f64 = 900_000.0;
const SLIVER: f64 = 150_000.0;
/// For leaving an oblong pad slantwise through its side, and for leaving it square through its side.
const SLANT_EXIT: f64 = 450_000.0;
const SIDE_EXIT: f64 = 50_000.0;

/// What a run meets at one of its ends.
#[derive(Clone, Debug, Default)]
pub struct Meeting {
    /// Unit vectors along the other tracks that leave the point on the same layer.
    pub rays: Vec<Vec2>,
    /// Whether a pad or via hides the point.
    pub covered: bool,
    /// The long axis of an oblong pad.
    pub axis: Option<Vec2>,
}

pub fn is_octilinear(step: Point) -> bool {
    let (x, y) = (step.x.abs(), step.y.abs());
    x.min(y) <= 2 || (x - y).abs() <= 2
}

pub fn heading(from: Point, to: Point) -> Vec2 {
    (to - from).vec() / from.distance(to)
}

/// For two tracks that leave one point along unit vectors.
pub fn fork(one: Vec2, other: Vec2, covered: bool) -> f64 {
    match (one.dot(other), covered) {
        (..=0.01, _) => 0.0,
        (_, true) => RIGHT_ANGLE / 2.0,
        (_, false) => ACUTE_ANGLE,
    }
}

impl Meeting {
    /// For leaving along a unit vector.
    pub fn cost(&self, leaving: Vec2) -> f64 {
        let exit = self.axis.map_or(0.0, |axis| match axis.dot(leaving).abs() {
            0.9.. => 0.0,
            ..0.2 => SIDE_EXIT,
            _ => SLANT_EXIT,
        });
        exit + self.rays.iter().map(|&ray| fork(ray, leaving, self.covered)).sum::<f64>()
    }
}

/// Of a line of distinct points. A point in the middle of a straight stretch costs nothing.
pub fn line(points: impl Iterator<Item = Point>, ends: [Option<&Meeting>; 2]) -> f64 {
    let (mut cost, mut previous, mut arriving) = (0.0, None::<Point>, None::<Vec2>);
    for point in points {
        if let Some(from) = previous.replace(point).filter(|&from| from != point) {
            let length = from.distance(point);
            let leaving = (point - from).vec() / length;
            let turn = arriving.replace(leaving).map(|arriving| arriving.dot(leaving));
            cost += length + if is_octilinear(point - from) { 0.0 } else { length / 4.0 };
            if turn.is_some_and(|turn| turn > 0.999_999_99) {
                continue;
            }
            cost += SEGMENT + (SLIVER - length).max(0.0) + if is_octilinear(point - from) { 0.0 } else { ODD_ANGLE };
            cost += match turn {
                None => ends[0].map_or(0.0, |meeting| meeting.cost(leaving)),
                Some(0.5..) => 0.0,
                Some(-0.01..) => RIGHT_ANGLE,
                Some(_) => ACUTE_ANGLE,
            };
        }
    }
    cost + ends[1].zip(arriving).map_or(0.0, |(meeting, arriving)| meeting.cost(-arriving))
}

/// The corners of the two ways from `from` to `to` in one straight and one diagonal stretch.
pub fn elbows(from: Point, to: Point) -> [Point; 2] {
    let step = to - from;
    if is_octilinear(step) {
        return [from; 2];
    }
    let short = step.x.abs().min(step.y.abs());
    let diagonal = Point::new(short * step.x.signum(), short * step.y.signum());
    [to - diagonal, from + diagonal]
}

/// Where the line through `a` along `along_a` meets that through `b` along `along_b`.
pub fn crossing(a: Point, along_a: Vec2, b: Point, along_b: Vec2) -> Option<Point> {
    let sine = along_a.cross(along_b);
    (sine.abs() > 0.1).then(|| a + Point::round(along_a * ((b - a).vec().cross(along_b) / sine)))
}

/// The length of the shortest way in straight and diagonal stretches.
pub fn shortest(from: Point, to: Point) -> f64 {
    let (x, y) = ((to.x - from.x).abs(), (to.y - from.y).abs());
    x.max(y) as f64 + x.min(y) as f64 * (std::f64::consts::SQRT_2 - 1.0)
}
