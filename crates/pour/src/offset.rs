//! Moves the edges of rings outwards or inwards.
//!
//! The results cross themselves freely. They are right by the positive winding rule, so the boolean operation that
//! follows tidies them at no extra cost.

use std::f64::consts::{FRAC_PI_4, FRAC_PI_6, PI, TAU};

use copperwave_board::{Nm, Point, Rect, Region, Shape, Vec2, maths};

use crate::polygon::{self, Ring, longer_side};

/// Angles that differ by less than this, in radians, differ only by rounding.
const ANGLE_NOISE: f64 = 1e-3;

/// What fills the wedge that opens between two moved edges. Steps are in radians.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Join {
    /// Chords inside the arc.
    Chords { step: f64 },
    /// Chords inside the arc, a whole step apart, with the remainder at its end.
    Steps { step: f64 },
    /// Tangents outside the arc, evenly spaced.
    Tangents { step: f64 },
    /// Tangents outside the arc, a whole step apart, with the remainder shared between its ends.
    CentredTangents { step: f64 },
    /// One tangent across the middle of the arc, or none at a gentle corner.
    Square,
}

impl Join {
    pub fn chords(radius: Nm, error: Nm) -> Self {
        Self::Chords { step: TAU / sides_of_circle(radius, error) }
    }

    /// As KiCad rounds the corners of a polygon that it grows.
    pub fn steps(radius: Nm, error: Nm) -> Self {
        Self::Steps { step: TAU / sides_of_circle(radius, error) }
    }

    /// As KiCad draws round a disc or a track: with flats at every multiple of 45°.
    pub fn tangents(radius: Nm, error: Nm) -> Self {
        Self::Tangents { step: FRAC_PI_4 / (sides_of_circle(radius, error) / 8.0).ceil() }
    }

    /// As KiCad draws round the corner of a pad.
    fn centred_tangents(radius: Nm, error: Nm) -> Self {
        Self::CentredTangents { step: TAU / sides_of_circle(radius, error).max(16.0) }
    }

    /// Calls `emit` with the corners of an arc that starts at `from` and turns by `sense` times `angle`.
    fn trace(self, from: Vec2, angle: f64, sense: f64, mut emit: impl FnMut(Vec2)) {
        let steps_of = |step: f64| ((angle - ANGLE_NOISE) / step).ceil().max(1.0);
        let turned = |vector: Vec2, by: Vec2| vector * by.x + vector.turn_90() * (by.y * sense);
        let mut tangents = |from: Vec2, step: f64, count: f64| {
            let half = Vec2::from_angle(step / 2.0);
            (0..count as usize).fold(from, |touch, _| {
                let middle = turned(touch, half);
                emit(middle / half.x);
                turned(middle, half)
            })
        };
        match self {
            Self::Tangents { step } => _ = tangents(from, angle / steps_of(step), steps_of(step)),
            Self::Square if angle <= FRAC_PI_6 => _ = tangents(from, angle, 1.0),
            Self::Square => _ = tangents(from, angle / 2.0, 2.0),
            Self::CentredTangents { step } => {
                let whole = steps_of(step) - 1.0;
                let lead = (angle - whole * step) / 2.0;
                let first = tangents(from, lead, 1.0);
                let last = tangents(first, step, whole);
                tangents(last, lead, 1.0);
            }
            Self::Steps { step } => {
                let turns = (0..=steps_of(step) as usize).map(|count| (step * count as f64).min(angle));
                turns.for_each(|turn| emit(turned(from, Vec2::from_angle(turn))));
            }
            Self::Chords { step } => {
                let turn = Vec2::from_angle(angle / steps_of(step));
                let ends = std::iter::successors(Some(from), |&end| Some(turned(end, turn)));
                ends.take(steps_of(step) as usize + 1).for_each(emit);
            }
        }
    }
}

/// How many sides KiCad gives a circle, before it rounds them up.
pub(crate) fn sides_of_circle(radius: Nm, error: Nm) -> f64 {
    const MOST_SIDES: f64 = 1024.0;
    let step = 2.0 * maths::acos((1.0 - error.f64().max(1.0) / radius.f64().max(1.0)).max(0.0));
    (TAU / step).round().clamp(8.0, MOST_SIDES)
}

/// Grows rings by a positive distance and shrinks them by a negative one.
pub(crate) fn offset_rings(rings: &[Ring], distance: Nm, join: Join) -> Vec<Ring> {
    rings.iter().map(|ring| offset_path(ring.points(), distance, join)).collect()
}

/// Invariant: the regions come from a boolean operation, which sets their directions.
pub(crate) fn offset_regions(regions: &[Region], distance: Nm, join: Join) -> Vec<Ring> {
    regions.iter().flat_map(Region::rings).map(|path| offset_path(path, distance, join)).collect()
}

/// Everything within `radius` of a line through the points. Invariant: neighbours differ.
pub(crate) fn stroke(line: &[Point], radius: Nm, join: Join) -> Ring {
    if let [centre] = *line {
        let mut points = Vec::new();
        join.trace(Vec2::new(radius.f64(), 0.0), TAU, 1.0, |step| points.push(centre + Point::round(step)));
        return Ring::new(points);
    }
    let back = line.iter().rev().skip(1).take(line.len().saturating_sub(2));
    offset_path(&line.iter().chain(back).copied().collect::<Vec<_>>(), radius, join)
}

/// The polygon that KiCad draws round a shape, with its edges moved `extra` further out.
pub(crate) fn round_shape(shape: &Shape, extra: Nm, error: Nm) -> Vec<Ring> {
    let (radius, reach) = (shape.radius(), shape.radius() + extra);
    let mut core = match shape {
        Shape::Capsule { a, b, .. } => vec![*a, *b],
        Shape::Polygon { ring, .. } => ring.iter().chain(ring.first()).copied().collect(),
    };
    core.dedup();
    if core.len() <= 3 {
        core.truncate(2);
        return vec![stroke(&core, reach, Join::tangents(radius, error))];
    }
    let join = if radius > Nm::ZERO { Join::centred_tangents(radius, error) } else { Join::Square };
    let ring = Ring::solid(core[1..].to_vec());
    if is_convex(ring.points()) {
        return vec![offset_path(ring.points(), reach, join)];
    }
    let mut rings = polygon::interior(ring.points());
    rings.push(stroke(&core, reach, join));
    rings
}

fn is_convex(path: &[Point]) -> bool {
    let turns = polygon::corners(path)
        .map(|[a, b, c]| maths::atan2((b - a).vec().cross((c - b).vec()), (b - a).vec().dot((c - b).vec())));
    turns.map(f64::abs).sum::<f64>() < TAU + ANGLE_NOISE
}

/// Invariant: neighbouring points differ.
fn offset_path(path: &[Point], distance: Nm, join: Join) -> Ring {
    let (reach, sense) = (distance.f64().abs(), distance.f64().signum());
    let side = |(a, b): (Point, Point)| {
        let length = a.distance(b);
        ((b - a).vec() / length, length)
    };
    let Some(first_side) = polygon::edges(path).map(side).next().filter(|_| distance != Nm::ZERO) else {
        return Ring::new(path.to_vec());
    };
    // Cutting every corner of a ring that is about to vanish would turn it inside out.
    let may_vanish = Rect::around(path.iter().copied()).is_some_and(|rect| longer_side(rect).f64() < 3.0 * reach);
    let later_sides = polygon::edges(path).skip(1).map(side).chain([first_side]);
    let mut points = Vec::with_capacity(path.len() * 2);
    let (mut before, mut before_length) = first_side;
    for (&corner, (after, after_length)) in path.iter().zip(later_sides) {
        let outwards = |direction: Vec2| direction.turn_90() * -distance.f64();
        let (sin, cos) = (before.cross(after) * sense, before.dot(after));
        let keeps_loop = may_vanish && points.is_empty();
        let mut emit = |step: Vec2| points.push(corner + Point::round(step));
        if sin > 0.0 || (sin > -1e-12 && cos < 0.0) {
            join.trace(outwards(before), maths::atan2(sin.abs(), cos).min(PI), sense, emit);
        } else if cos > -ANGLE_NOISE && -sin * reach <= before_length.min(after_length) && !keeps_loop {
            emit(outwards(before + after) / (1.0 + cos));
        } else {
            // The moved edges may not meet. A detour by the corner keeps the winding right.
            [outwards(before), Vec2::ZERO, outwards(after)].into_iter().for_each(emit);
        }
        (before, before_length) = (after, after_length);
    }
    Ring::new(points)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::polygon::{covers, difference, rings_of, union};

    const ERROR: Nm = Nm::from_um(5);

    fn square(half_side: f64) -> Ring {
        Ring::of_rect(Rect::spanning(Point::from_mm(-half_side, -half_side), Point::from_mm(half_side, half_side)))
    }

    #[test]
    fn the_polygon_round_a_shape_covers_it_and_little_more() {
        let radius = Nm::from_um(400);
        let polygon = |corners: &[(f64, f64)]| Shape::Polygon {
            ring: corners.iter().map(|&(x, y)| Point::from_mm(x, y)).collect(),
            radius,
        };
        let shapes = [
            Shape::disc(Point::default(), radius),
            Shape::Capsule { a: Point::from_mm(-0.7, 0.1), b: Point::from_mm(0.5, 0.6), radius },
            polygon(&[(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)]),
            polygon(&[(-1.0, -1.0), (1.0, -1.0), (0.0, -0.9), (0.1, 1.0)]),
            polygon(&[(-1.0, -1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, 1.0)]),
            polygon(&[(0.0, 0.0), (1.0, 0.0), (1.0, 0.0), (0.0, 0.0)]),
        ];
        for shape in shapes {
            let rings = round_shape(&shape, Nm::ZERO, ERROR);
            for point in (-80..80).flat_map(|x| (-80..80).map(move |y| Point::new(x * 19_997, y * 19_991))) {
                let distance = shape.distance_to(point);
                if !(-2.0..6000.0).contains(&distance) {
                    assert_eq!(covers(&rings, point), distance < 0.0, "{shape:?} at {point}");
                }
            }
        }
    }

    #[test]
    fn growing_closes_a_small_hole() {
        let frame = rings_of(difference(&[square(5.0)], &[square(0.7)]));
        let grown = union(&offset_rings(&frame, Nm::from_mm(1.0), Join::Square));
        assert_eq!((grown.len(), grown[0].holes.len()), (1, 0));
    }

    #[test]
    fn shrinking_removes_a_small_piece() {
        assert_eq!(union(&offset_rings(&[square(0.7)], Nm::from_mm(-1.0), Join::Square)), []);
        assert_eq!(union(&offset_rings(&[square(1.5)], Nm::from_mm(-1.0), Join::Square))[0].area(), 1e12);
    }
}
