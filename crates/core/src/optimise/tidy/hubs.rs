//! Moves vias and forks to where their tracks need the fewest corners.

use std::f64::consts::FRAC_1_SQRT_2;

use copperwave_board::{Point, Vec2};
use copperwave_geometry::{crossing, heading, is_octilinear, octile};
use smallvec::SmallVec;

use super::looks::{self, Meeting, corners_between, fork};
use super::sketch::{Leg, Sketch};
use crate::net::VertexId;
use crate::params::tidy::{
    ACUTE_ANGLE, FORK_STRIDE, FORK_STRIDES, HUB_REACH, HUB_TOLL_SLACK, HUB_TRIES, LEAST_GAIN, NECKED_LEG, SEGMENT,
};

const AXES: [Vec2; 4] = [
    Vec2::new(1.0, 0.0),
    Vec2::new(0.0, 1.0),
    Vec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    Vec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
];

/// The part of a leg that bears on its hub's place.
struct Arm {
    leg: Leg,
    /// From the hub outwards, one point beyond `HUB_REACH` if there is one.
    points: Vec<Point>,
    /// If `points` go all the way.
    far_end: Option<Meeting>,
    /// A leg on a layer that the net shuns should not grow at the expense of the others.
    weight: f64,
}

/// An arm redrawn: from the hub by `corner` to the arm's point number `join`.
#[derive(Clone, Copy)]
struct Way {
    corner: Point,
    join: usize,
    cost: f64,
    leaving: Option<Vec2>,
}

type Ways = SmallVec<[Way; 2 * HUB_REACH + 1]>;

pub fn move_hubs(sketch: &mut Sketch) {
    for hub in sketch.hubs.keys() {
        move_hub(sketch, hub, false);
    }
}

/// A last, wider search for the forks that still have an acute angle.
pub fn blunt_forks(sketch: &mut Sketch) {
    for hub in sketch.hubs.keys() {
        let is_acute = |&leg: &Leg| {
            let at = sketch.hubs[hub].at;
            sketch.outwards(leg).nth(1).is_some_and(|next| sketch.meeting(leg).cost(heading(at, next)) >= ACUTE_ANGLE)
        };
        if sketch.hubs[hub].legs.len() > 1 && sketch.hubs[hub].legs.iter().any(is_acute) {
            move_hub(sketch, hub, true);
        }
    }
}

fn move_hub(sketch: &mut Sketch, index: VertexId, thorough: bool) {
    let hub = &sketch.hubs[index];
    let is_loop = |leg: &Leg| sketch.runs[leg.run].ends == [index; 2];
    if hub.legs.len() < 2 || hub.legs.iter().any(is_loop) || (!hub.ties.is_empty() && !thorough) {
        return;
    }
    let arm = |&leg: &Leg| {
        let points: Vec<_> = sketch.outwards(leg).take(HUB_REACH + 2).collect();
        let whole = points.len() == sketch.runs[leg.run].points.len();
        let (plan, track) = (sketch.router.plan().net(sketch.net), sketch.runs[leg.run].sample);
        let weight = plan.on(track.layer).price_factor + if sketch.router.is_neck(&track) { NECKED_LEG } else { 0.0 };
        Arm { leg, points, far_end: whole.then(|| sketch.meeting(Leg { end: 1 - leg.end, ..leg })), weight }
    };
    let arms: Vec<_> = hub.legs.iter().map(arm).collect();
    if arms.iter().any(|arm| arm.points.len() < 2) {
        return;
    }
    let as_drawn = arms.iter().map(|arm| arm.way(hub.at, hub.at, 1)).collect::<Vec<_>>();
    let present = total(sketch, index, &arms, &as_drawn);
    let places = if hub.ties.is_empty() { places(&arms, thorough) } else { vec![hub.at] };
    let most = present - LEAST_GAIN;
    let mut hopeful: Vec<_> = places
        .into_iter()
        .filter_map(|at| Some((best_ways(sketch, index, &arms, (at, most), |_, _| true)?.0, at)))
        .collect();
    hopeful.sort_by(|a, b| a.0.total_cmp(&b.0));

    let chosen = hopeful.into_iter().take(if thorough { usize::MAX } else { HUB_TRIES }).find_map(|(_, at)| {
        sketch.via_may_move(index, at).then_some(())?;
        let is_clear = |arm: &Arm, way: &Way| {
            let line = [at, way.corner, arm.points[way.join]];
            sketch.is_clear(arm.leg.run, &line)
                && (thorough
                    || sketch.toll(arm.leg.run, &line)
                        <= sketch.toll(arm.leg.run, &arm.points[..=way.join]) + HUB_TOLL_SLACK)
        };
        best_ways(sketch, index, &arms, (at, most), is_clear).map(|(_, ways)| (at, ways))
    });
    let Some((at, ways)) = chosen else { return };
    for (arm, way) in arms.iter().zip(ways) {
        sketch.redraw(arm.leg, [at, way.corner].into_iter().chain(sketch.outwards(arm.leg).skip(way.join)).collect());
    }
    sketch.hubs[index].at = at;
}

impl Arm {
    fn joins(&self) -> std::ops::Range<usize> {
        1..self.points.len().min(HUB_REACH + 1)
    }

    fn way(&self, at: Point, corner: Point, join: usize) -> Way {
        let line = [at, corner].into_iter().chain(self.points[join..].iter().copied());
        let leaving = line.clone().find(|&point| point != at).map(|next| heading(at, next));
        Way { corner, join, cost: looks::line(line, [None, self.far_end.as_ref()]), leaving }
    }

    /// No way from `at` costs less.
    fn floor(&self, at: Point) -> f64 {
        let (join, end) = (self.points[self.joins().end - 1], self.points[self.points.len() - 1]);
        let segments = u8::from(at != end) + u8::from(!is_octilinear(end - at));
        (octile(at, join) + join.distance(end) + f64::from(segments) * SEGMENT) * self.weight
    }
}

/// The corners of the arms, and the crossings of the level, upright and diagonal lines through them.
fn places(arms: &[Arm], thorough: bool) -> Vec<Point> {
    let corners = |arm: &Arm| arm.points[arm.joins()].to_vec();
    let mut places = vec![arms[0].points[0]];
    for (index, arm) in arms.iter().enumerate() {
        for one in corners(arm) {
            places.push(one);
            for other in arms[..index].iter().flat_map(corners) {
                places.extend(AXES.iter().flat_map(|&a| AXES.iter().filter_map(move |&b| crossing(one, a, other, b))));
            }
        }
        if thorough {
            let (at, next) = (arm.points[0], arm.points[1]);
            let steps = (1..=FORK_STRIDES)
                .map(|step| f64::from(step) * FORK_STRIDE)
                .take_while(|&distance| distance < at.distance(next));
            places.extend(steps.map(|distance| at + Point::round(heading(at, next) * distance)));
        }
    }
    places.sort_unstable();
    places.dedup();
    places
}

fn total(sketch: &Sketch, hub: VertexId, arms: &[Arm], ways: &[Way]) -> f64 {
    let layer = |index: usize| sketch.runs[arms[index].leg.run].sample.layer;
    let mut cost = 0.0;
    for (index, way) in ways.iter().enumerate() {
        cost += way.cost * arms[index].weight;
        for other in (0..index).filter(|&other| layer(other) == layer(index)) {
            cost +=
                way.leaving.zip(ways[other].leaving).map_or(0.0, |(a, b)| fork(a, b, sketch.hubs[hub].via.is_some()));
        }
    }
    cost
}

/// The cheapest way to redraw all arms for a hub at `at`, from each arm's two best, if it costs under `most`.
fn best_ways(
    sketch: &Sketch,
    hub: VertexId,
    arms: &[Arm],
    (at, most): (Point, f64),
    allowed: impl Fn(&Arm, &Way) -> bool,
) -> Option<(f64, Ways)> {
    let mut choices = SmallVec::<[_; 4]>::new();
    let mut least = Some(arms.iter().map(|arm| arm.floor(at)).sum::<f64>()).filter(|&least| least < most)?;
    for arm in arms {
        let mut ways = Ways::new();
        for join in arm.joins() {
            let [one, other] = corners_between(at, arm.points[join]);
            ways.push(arm.way(at, one, join));
            if other != one {
                ways.push(arm.way(at, other, join));
            }
        }
        if !is_octilinear(arm.points[1] - arm.points[0]) {
            ways.push(arm.way(at, at, 1));
        }
        ways.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let spare = most - (least - arm.floor(at));
        ways.retain(|way| way.cost * arm.weight < spare);
        let best = ways.iter().position(|way| allowed(arm, way))?;
        least += ways[best].cost * arm.weight - arm.floor(at);
        let differs = |way: &&Way| way.leaving.zip(ways[best].leaving).is_none_or(|(a, b)| a.dot(b) < 0.99);
        let may_fork = arms.len() > 2 || sketch.hubs[hub].via.is_none();
        let second = ways[best + 1..].iter().filter(|_| may_fork).filter(differs).find(|way| allowed(arm, way));
        choices.push([Some(ways[best]), second.copied()]);
    }
    let combination = |bits: usize| {
        choices.iter().enumerate().map(|(arm, two)| two[bits >> arm.min(4) & 1]).collect::<Option<Ways>>()
    };
    let combinations = (0..1 << arms.len().min(4)).filter_map(combination);
    let priced = combinations.map(|ways| (total(sketch, hub, arms, &ways), ways));
    priced.filter(|(cost, _)| *cost < most).min_by(|a, b| a.0.total_cmp(&b.0))
}
