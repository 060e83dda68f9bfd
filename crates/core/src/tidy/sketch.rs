//! A net's wiring as lines between hubs, which the passes redraw.

use std::cell::Cell;

use copperwave_board::rules::Item;
use copperwave_board::{Copper, LayerId, NetId, Nm, Pad, Point, Track, Vec2, Via};
use copperwave_layout::{Obstruction, Part, Role};

use super::looks::{Meeting, heading};
use crate::graph::{Graph, Run};
use crate::pairs::is_coupled;
use crate::router::Router;
use crate::wave::STEP;
use crate::wiring::{Tie, Wiring, is_between};

/// The [`pad_crowding`] of a via that touches a pad.
pub const IN_THERMAL_PAD: f64 = 2.0;
const IN_SMALL_PAD: f64 = 30.0;

/// One end of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leg {
    pub run: usize,
    pub end: usize,
}

/// Where runs end: at a terminal, a via, a fork or a change of width.
#[derive(Clone, Debug)]
pub struct Hub {
    pub at: Point,
    pub via: Option<Via>,
    pub ties: Vec<Tie>,
    pub legs: Vec<Leg>,
}

pub struct Sketch<'r> {
    pub router: &'r Router<'r>,
    pub net: NetId,
    pub runs: Vec<Run>,
    pub hubs: Vec<Hub>,
    /// What stopped the last track, with that track's layer and width and the room it asked for. It often stops the next.
    last_blocker: Cell<Option<(&'r Part, LayerId, Nm, Nm)>>,
}

impl<'r> Sketch<'r> {
    pub fn new(router: &'r Router, net: NetId) -> Self {
        let wiring = &router.net(net).wiring;
        let graph = Graph::new(wiring);
        let hub = |vertex: &crate::graph::Vertex| Hub {
            at: vertex.at,
            via: vertex
                .via
                .and_then(|index| if let Copper::Via(via) = wiring.copper[index] { Some(via) } else { None }),
            ties: vertex.ties.iter().map(|&tie| wiring.ties[tie]).collect(),
            legs: Vec::new(),
        };
        let (runs, mut hubs) = (graph.runs(), graph.vertices.iter().map(hub).collect::<Vec<_>>());
        for (run, ends) in runs.iter().map(|run| run.ends).enumerate() {
            (0..2).for_each(|end| hubs[ends[end]].legs.push(Leg { run, end }));
        }
        Self { router, net, runs, hubs, last_blocker: Cell::new(None) }
    }

    pub fn wiring(&self) -> Wiring {
        let mut wiring = Wiring::default();
        for run in &self.runs {
            run.points
                .windows(2)
                .for_each(|pair| wiring.add_track(Track { start: pair[0], end: pair[1], ..run.sample }));
        }
        for hub in &self.hubs {
            wiring.copper.extend(hub.via.map(|via| Copper::Via(Via { at: hub.at, ..via })));
            wiring.ties.extend(hub.ties.iter().map(|&tie| Tie { at: hub.at, ..tie }));
            // Two legs that set off the same way share a track as far as the shorter goes.
            let first_corner = |&leg: &Leg| Some((self.outwards(leg).nth(1)?, self.runs[leg.run].sample.layer));
            for (corner, layer) in hub.legs.iter().filter_map(first_corner) {
                let passes = |(other, on)| on == layer && other != corner && is_between(hub.at, corner, other);
                if hub.legs.iter().filter_map(first_corner).any(passes) {
                    wiring.split_at(corner, layer);
                }
            }
        }
        wiring.normalised()
    }

    /// A leg's points, from its hub outwards.
    pub fn outwards(&self, leg: Leg) -> impl Iterator<Item = Point> + Clone + '_ {
        let points = &self.runs[leg.run].points;
        (0..points.len()).map(move |index| points[if leg.end == 0 { index } else { points.len() - 1 - index }])
    }

    pub fn redraw(&mut self, leg: Leg, mut outwards: Vec<Point>) {
        if leg.end == 1 {
            outwards.reverse();
        }
        self.runs[leg.run].points = simplified(outwards);
    }

    pub fn meeting(&self, leg: Leg) -> Meeting {
        let layer = self.runs[leg.run].sample.layer;
        let hub = &self.hubs[self.runs[leg.run].ends[leg.end]];
        let others = hub.legs.iter().filter(|&&other| other != leg && self.runs[other.run].sample.layer == layer);
        let rays = others
            .filter_map(|&other| Some(heading(hub.at, self.outwards(other).find(|&point| point != hub.at)?)))
            .collect();
        let landings =
            hub.ties.iter().flat_map(|tie| &self.router.plan.net(self.net).terminals[tie.terminal.0].landings);
        let mut pads = landings.filter(|landing| {
            landing.layers.contains(layer) && landing.shape.bounds().contains(hub.at) && landing.shape.contains(hub.at)
        });
        let pad = pads.find_map(|landing| landing.pad()).map(|id| self.router.board().pad(id));
        let axis = pad.and_then(|pad| {
            let (width, height) = pad.copper_on(layer)?.size;
            let turn = if width > height { 0.0 } else { 90.0 };
            (width.max(height) * 2 > width.min(height) * 3).then(|| Vec2::from_angle(-(pad.angle + turn).to_radians()))
        });
        Meeting { rays, covered: hub.via.is_some() || pad.is_some(), axis }
    }

    /// Whether a run could pass along these points. A coupled run stays where it is.
    pub fn is_clear(&self, run: usize, points: &[Point]) -> bool {
        let sample = self.runs[run].sample;
        // A wire link stays as it is, and with it the vias at its ends.
        if is_coupled(Item::Track(&sample)) || self.router.plan.etch.is_some_and(|etch| etch.is_link(&sample)) {
            return false;
        }
        let stretches = || points.windows(2).filter(|pair| pair[0] != pair[1]);
        if let Some((part, layer, width, room)) = self.last_blocker.get()
            && (layer, width) == (sample.layer, sample.width)
            && stretches().any(|pair| part.shape.distance_to_segment(pair[0], pair[1]) < room.f64())
        {
            return false;
        }
        !stretches().map(|pair| Copper::Track(Track { start: pair[0], end: pair[1], ..sample })).any(|track| {
            let remember = |found: Obstruction<'r>| {
                self.last_blocker.set(Some((found.part, sample.layer, sample.width, found.spacing.from_centre)));
                true
            };
            self.router.layout.any_obstruction(&track, remember) || self.router.bites_fill(&track)
        })
    }

    /// What the ground under these points adds to their cost, in nanometres of track.
    pub fn toll(&self, run: usize, points: &[Point]) -> f64 {
        let (grid, layer) = (&self.router.grid, self.runs[run].sample.layer);
        let toll = |pair: &[Point]| {
            pair[0].distance(pair[1]) * grid.ground.mean_toll(&grid.lattice, (pair[0], pair[1]), layer, self.net)
        };
        points.windows(2).map(toll).sum::<f64>() / f64::from(STEP)
    }

    /// Whether a hub's via could stand at `at`, legally and no worse placed than it is.
    pub fn via_may_move(&self, hub: usize, at: Point) -> bool {
        let Some(via) = self.hubs[hub].via else { return true };
        let (here, there) = (Via { at: self.hubs[hub].at, ..via }, Via { at, ..via });
        let grid = &self.router.grid;
        let toll = |at| grid.ground.mean_toll(&grid.lattice, (at, at), grid.lattice.via_plane(), self.net);
        let others = self.hubs.iter().enumerate().filter(|&(index, _)| index != hub);
        let neighbours = others.filter_map(|(_, other)| other.via.map(|via| Copper::Via(Via { at: other.at, ..via })));
        self.router.fits(&Copper::Via(there), neighbours)
            && !self.router.bites_fill(&Copper::Via(there))
            && toll(at) <= toll(here.at)
            && pad_crowding(self.router, &there) <= pad_crowding(self.router, &here)
    }
}

/// Without repeated points, or points in the middle of a straight stretch.
pub fn simplified(points: Vec<Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::with_capacity(points.len());
    for point in points {
        if kept.last() != Some(&point) {
            if matches!(kept[..], [.., before, last] if is_between(before, last, point)) {
                kept.pop();
            }
            kept.push(point);
        }
    }
    kept
}

/// Zero for a via that is well clear of its own net's pads; up to a half as it nears one; far more if it touches one.
pub fn pad_crowding(router: &Router, via: &Via) -> f64 {
    let (shape, mut crowding) = (via.shape(), 0.0_f64);
    router.layout.near(shape.bounds().grown(Pad::MASK_DAM * 2), via.layers, |part| {
        if let (Role::Copper, true, Item::Pad(pad)) = (part.role, part.net == via.net, router.layout.item(part.owner)) {
            let gap = part.shape.gap(&shape);
            crowding = crowding.max(if gap <= 0.0 {
                if pad.may_take_vias() { IN_THERMAL_PAD } else { IN_SMALL_PAD }
            } else {
                0.5 - 0.5 * gap / pad.via_gap().f64()
            });
        }
    });
    crowding
}
