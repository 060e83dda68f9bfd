//! Moves a run into the lane beside another net's track, so that a bundle runs at one pitch and bends together.

use std::cell::OnceCell;
use std::cmp::Reverse;

use copperwave_board::rules::Item;
use copperwave_board::{NetId, Nm, Point, Rect, Track, Vec2, nearest_on_segment};
use copperwave_geometry::{heading, is_octilinear, simplified};

use super::looks::{self, Meeting, corners_between};
use super::sketch::{Leg, Sketch};
use crate::net::is_pinned;
use crate::params::tidy::{LANE_REACH, LANE_TRIES, LATE_ENTRY, LEAST_GAIN, SHORTEST_LANE};

/// In nanometres: a track this near to a lane's line is in it.
const IN_LANE: f64 = 2000.0;

/// How much longer a lane is at a bend of 45°, as a share of its distance from the track that marks it out.
const MITRE: f64 = std::f64::consts::SQRT_2 - 1.0;

/// Nets that are to run side by side.
pub struct Bundle {
    pub nets: Vec<NetId>,
    pub gap: Nm,
    /// What each length that a run gains in lanes is worth beside its corners, and what it may take in detour, as shares of itself.
    pub worth: f64,
    pub detour: f64,
}

#[derive(Clone, Copy)]
struct Lane {
    start: Point,
    along: Vec2,
    length: f64,
}

/// A way from one end of a run into a lane: by the run's first points, and then by a corner.
struct Approach {
    kept: usize,
    corner: Point,
    entry: Point,
    /// How far along the lane it enters.
    station: f64,
    /// Each of these is less by `station`, so that those of two approaches add up to that of the whole way, but for a constant.
    length: f64,
    cost: OnceCell<f64>,
    /// The length in lanes, this one counting from its start.
    in_lanes: f64,
    is_clear: OnceCell<bool>,
}

impl Lane {
    /// Beside a track, on the side on which a run comes nearest to it, and pointing the way that the run goes there.
    fn beside(track: &Track, pitch: Nm, run: &[Point]) -> Option<Self> {
        let middle = track.start.midpoint(track.end);
        let nearest = run.windows(2).map(|ends| (nearest_on_segment(middle, ends[0], ends[1]), ends[1] - ends[0]));
        let (at, step) = nearest.min_by_key(|(at, _)| at.distance(middle) as i64)?;
        let (start, end) = match step.vec().dot((track.end - track.start).vec()) < 0.0 {
            true => (track.end, track.start),
            false => (track.start, track.end),
        };
        let along = heading(start, end);
        let aside = (at - middle).vec().dot(along.turn_90());
        let start = start + Point::round(along.turn_90() * pitch.f64().copysign(aside));
        (at.distance(middle) < LANE_REACH.f64()).then(|| Self { start, along, length: track.length().f64() })
    }

    fn reversed(self) -> Self {
        Self { start: self.at(self.length), along: -self.along, ..self }
    }

    fn at(self, station: f64) -> Point {
        self.start + Point::round(self.along * station)
    }

    fn station(self, point: Point) -> f64 {
        (point - self.start).vec().dot(self.along)
    }

    fn distance(self, point: Point) -> f64 {
        (point - self.start).vec().cross(self.along).abs()
    }

    /// The length of a segment that lies in it.
    fn holds(self, a: Point, b: Point) -> f64 {
        if self.distance(a).max(self.distance(b)) > IN_LANE {
            return 0.0;
        }
        let [from, to] = [a, b].map(|end| self.station(end).clamp(0.0, self.length));
        (to - from).abs()
    }

    /// `points` start at the end of the run that `meeting` is at.
    fn cost(self, way: &Approach, points: &[Point], meeting: &Meeting) -> f64 {
        /// A stretch of the lane, so that the turn into it is counted.
        const ONWARD: f64 = 1e6;
        *way.cost.get_or_init(|| {
            let onward = way.entry + Point::round(self.along * ONWARD);
            let line = points[..way.kept].iter().copied().chain([way.corner, way.entry, onward]);
            looks::line(line, [Some(meeting), None]) - way.station
        })
    }

    fn approaches(self, points: &[Point], lanes: &[Self], pitch: Nm) -> Vec<Approach> {
        let (mut approaches, mut length_so_far, mut in_lanes) = (Vec::new(), 0.0, 0.0);
        for (index, &from) in points[..points.len() - 1].iter().enumerate() {
            let (foot, aside) = (self.station(from), self.distance(from));
            // At once, at 45° or square; or where the lane begins, on the outside or the inside of a bend, or past a pad.
            let starts = [-MITRE, MITRE].map(|share| share * pitch.f64()).into_iter().chain([LATE_ENTRY.f64()]);
            let starts = starts.filter(|&at| at > foot && aside > IN_LANE);
            let at_once = [foot + aside].into_iter().chain((aside > IN_LANE).then_some(foot));
            for station in at_once.chain(starts).filter(|&at| at < self.length) {
                let entry = if aside > IN_LANE { self.at(station) } else { from };
                let corners = corners_between(from, entry);
                for &corner in &corners[..1 + usize::from(corners[0] != corners[1])] {
                    approaches.push(Approach {
                        kept: index + 1,
                        corner,
                        entry,
                        station,
                        length: length_so_far + from.distance(corner) + corner.distance(entry) - station,
                        cost: OnceCell::new(),
                        in_lanes: in_lanes - station.max(0.0),
                        is_clear: OnceCell::new(),
                    });
                }
            }
            length_so_far += from.distance(points[index + 1]);
            in_lanes += length_in(lanes, &points[index..index + 2]);
        }
        approaches
    }
}

fn length_in(lanes: &[Lane], points: &[Point]) -> f64 {
    points.windows(2).flat_map(|ends| lanes.iter().map(|lane| lane.holds(ends[0], ends[1]))).sum()
}

fn length(points: &[Point]) -> f64 {
    points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

/// Each run takes the lanes beside the tracks of the bundle's other nets, the longest first.
pub fn follow(sketch: &mut Sketch, bundle: &Bundle) {
    let (router, own) = (sketch.router, sketch.net);
    let others = bundle.nets.iter().filter(|&&net| net != own);
    let tracks = Vec::from_iter(others.flat_map(|&net| router.wiring(net).tracks()));
    for run in 0..sketch.runs.len() {
        let (sample, points) = (sketch.runs[run].sample, &sketch.runs[run].points);
        let Some(area) = Rect::around(points.iter().copied()).filter(|_| !is_pinned(Item::Track(&sample))) else {
            continue;
        };
        let is_near = |track: &&Track| {
            track.layer == sample.layer && Rect::spanning(track.start, track.end).overlaps(area.grown(LANE_REACH))
        };
        let near = Vec::from_iter(tracks.iter().copied().filter(is_near));
        let pitch = |track: &Track| track.width.half() + bundle.gap + sample.width.half();
        let guides = near.iter().filter(|it| it.length() >= SHORTEST_LANE && is_octilinear(it.end - it.start));
        let mut lanes: Vec<_> = guides.filter_map(|track| Lane::beside(track, pitch(track), points)).collect();
        // A lane that another net has taken is no longer free.
        lanes.retain(|lane| near.iter().map(|it| lane.holds(it.start, it.end)).sum::<f64>() < lane.length / 2.0);
        lanes.sort_by_key(|lane| Reverse(lane.length as i64));
        for &lane in &lanes {
            if let Some(points) = through(sketch, run, lane, &lanes, pitch(&sample), bundle) {
                sketch.runs[run].points = points;
            }
        }
    }
}

/// The run's best way through a lane, if that is better than the one that it has.
fn through(sketch: &Sketch, run: usize, lane: Lane, lanes: &[Lane], pitch: Nm, bundle: &Bundle) -> Option<Vec<Point>> {
    let points = &sketch.runs[run].points;
    if length_in(&[lane], points) > lane.length.min(length(points)) - LEAST_GAIN {
        return None;
    }
    let backwards: Vec<_> = points.iter().rev().copied().collect();
    let ends = [0, 1].map(|end| sketch.meeting(Leg { run, end }));
    let heads = lane.approaches(points, lanes, pitch);
    let tails = lane.reversed().approaches(&backwards, lanes, pitch);
    let (old_length, old_in_lanes) = (length(points), length_in(lanes, points));

    let mut hopeful = Vec::new();
    for (head, tail) in heads.iter().flat_map(|head| tails.iter().map(move |tail| (head, tail))) {
        let gained = lane.length + head.in_lanes + tail.in_lanes - old_in_lanes;
        let detour = lane.length + head.length + tail.length - old_length;
        let is_in_order = head.kept + tail.kept <= points.len() && head.station + tail.station < lane.length;
        if is_in_order && gained > LEAST_GAIN && detour < gained * bundle.detour + LEAST_GAIN {
            let cost = lane.cost(head, points, &ends[0]) + lane.reversed().cost(tail, &backwards, &ends[1]);
            hopeful.push((cost - gained * bundle.worth, head, tail));
        }
    }
    hopeful.sort_by(|one, other| one.0.total_cmp(&other.0));

    let cost = |points: &[Point]| {
        looks::line(points.iter().copied(), ends.each_ref().map(Some)) - length_in(lanes, points) * bundle.worth
    };
    let present = cost(points);
    let is_clear = |way: &Approach, points: &[Point]| {
        *way.is_clear.get_or_init(|| sketch.is_clear(run, &[points[way.kept - 1], way.corner, way.entry]))
    };
    let open = hopeful.into_iter().filter(|(_, head, tail)| is_clear(head, points) && is_clear(tail, &backwards));
    open.take(LANE_TRIES).find_map(|(_, head, tail)| {
        let (first, last) = (head.kept - 1, points.len() - tail.kept);
        let line = [points[first], head.corner, head.entry, tail.entry, tail.corner, points[last]];
        let new = simplified(points[..first].iter().chain(&line).chain(&points[last + 1..]).copied(), Nm(4));
        let gain = present - cost(&new);
        let is_better = gain > LEAST_GAIN
            && (new.first(), new.last()) == (points.first(), points.last())
            && sketch.is_clear(run, &line)
            && sketch.toll(run, &line) - sketch.toll(run, &points[first..=last]) < gain / 4.0;
        is_better.then_some(new)
    })
}
