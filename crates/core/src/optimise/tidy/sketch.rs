//! A net's wiring as lines between hubs, which the passes redraw.

use std::cell::Cell;

use copperwave_board::rules::Item;
use copperwave_board::{Copper, LayerId, NetId, Nm, Pad, Point, Track, Vec2, Via};
use copperwave_geometry::{heading, is_between, simplified};
use copperwave_layout::{Obstruction, Part, Role};
use typed_index_collections::TiVec;

use super::looks::Meeting;
use crate::net::{Graph, Run, Tie, Vertex, VertexId, Wiring, is_pinned};
use crate::params::STEP;
use crate::params::tidy::{IN_SMALL_PAD, IN_THERMAL_PAD};
use crate::state::Router;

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
    pub hubs: TiVec<VertexId, Hub>,
    /// What stopped the last track, with that track's layer and width and the room it asked for. It often stops the next.
    last_blocker: Cell<Option<(&'r Part, LayerId, Nm, Nm)>>,
}

impl<'r> Sketch<'r> {
    pub fn new(router: &'r Router, net: NetId) -> Self {
        let wiring = router.wiring(net);
        let graph = Graph::new(wiring);
        let hub = |vertex: &Vertex| Hub {
            at: vertex.at,
            via: vertex
                .via
                .and_then(|index| if let Copper::Via(via) = wiring.copper[index] { Some(via) } else { None }),
            ties: vertex.ties.iter().map(|&tie| wiring.ties[tie]).collect(),
            legs: Vec::new(),
        };
        let (runs, mut hubs) = (graph.runs(), graph.vertices.iter().map(hub).collect::<TiVec<_, _>>());
        for (run, ends) in runs.iter().map(|run| run.ends).enumerate() {
            (0..2).for_each(|end| hubs[ends[end]].legs.push(Leg { run, end }));
        }
        Self { router, net, runs, hubs, last_blocker: Cell::new(None) }
    }

    pub fn wiring(&self) -> Wiring {
        let mut wiring = Wiring::default();
        for run in &self.runs {
            run.segments().for_each(|track| wiring.add_track(track));
        }
        for hub in &self.hubs {
            wiring.copper.extend(hub.via.map(|via| Copper::Via(Via { at: hub.at, ..via })));
            wiring.ties.extend(hub.ties.iter().map(|&tie| Tie { at: hub.at, ..tie }));
            // Two legs that set off the same way share a track as far as the shorter goes.
            let first_corner = |&leg: &Leg| Some((self.outwards(leg).nth(1)?, self.runs[leg.run].sample.layer));
            for (corner, layer) in hub.legs.iter().filter_map(first_corner) {
                let passes = |(other, on)| on == layer && other != corner && is_between(hub.at, corner, other);
                if hub.legs.iter().filter_map(first_corner).any(passes) {
                    wiring.split_at(&[(corner, layer)]);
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
        self.runs[leg.run].points = simplified(outwards, Nm(1));
    }

    pub fn meeting(&self, leg: Leg) -> Meeting {
        let layer = self.runs[leg.run].sample.layer;
        let hub = &self.hubs[self.runs[leg.run].ends[leg.end]];
        let others = hub.legs.iter().filter(|&&other| other != leg && self.runs[other.run].sample.layer == layer);
        let rays = others
            .filter_map(|&other| Some(heading(hub.at, self.outwards(other).find(|&point| point != hub.at)?)))
            .collect();
        let landings =
            hub.ties.iter().flat_map(|tie| &self.router.plan().net(self.net).terminal(tie.terminal).landings);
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

    /// Whether a run could pass along these points. A pinned or rigid run stays where it is.
    pub fn is_clear(&self, run: usize, points: &[Point]) -> bool {
        let sample = self.runs[run].sample;
        if is_pinned(Item::Track(&sample)) || self.router.process().is_some_and(|process| process.is_rigid(&sample)) {
            return false;
        }
        let stretches = || points.windows(2).filter(|ends| ends[0] != ends[1]);
        if let Some((part, layer, width, room)) = self.last_blocker.get()
            && (layer, width) == (sample.layer, sample.width)
            && stretches().any(|ends| part.shape.distance_to_segment(ends[0], ends[1]) < room.f64())
        {
            return false;
        }
        !stretches().map(|ends| Copper::Track(Track { start: ends[0], end: ends[1], ..sample })).any(|track| {
            let remember = |found: Obstruction<'r>| {
                self.last_blocker.set(Some((found.part, sample.layer, sample.width, found.spacing.from_centre)));
                true
            };
            self.router.layout().any_obstruction(&track, remember) || self.router.bites_fill(&track)
        })
    }

    /// What the tolls under these points add to their cost, in nanometres of track.
    pub fn toll(&self, run: usize, points: &[Point]) -> f64 {
        let (grid, layer) = (self.router.grid(), self.runs[run].sample.layer);
        let toll = |ends: &[Point]| {
            ends[0].distance(ends[1]) * grid.costs.mean_toll(&grid.lattice, (ends[0], ends[1]), layer, self.net)
        };
        points.windows(2).map(toll).sum::<f64>() / f64::from(STEP)
    }

    /// Whether a hub's via could stand at `at`, legally and no worse placed than it is.
    pub fn via_may_move(&self, hub: VertexId, at: Point) -> bool {
        let Some(via) = self.hubs[hub].via else { return true };
        let (here, there) = (Via { at: self.hubs[hub].at, ..via }, Via { at, ..via });
        let grid = self.router.grid();
        let toll = |at| grid.costs.mean_toll(&grid.lattice, (at, at), grid.lattice.via_layer(), self.net);
        let others = self.hubs.iter_enumerated().filter(|&(index, _)| index != hub);
        let neighbours = others.filter_map(|(_, other)| other.via.map(|via| Copper::Via(Via { at: other.at, ..via })));
        self.router.fits(&Copper::Via(there), neighbours)
            && !self.router.bites_fill(&Copper::Via(there))
            && toll(at) <= toll(here.at)
            && pad_crowding(self.router, &there) <= pad_crowding(self.router, &here)
    }
}

/// Zero for a via that is well clear of its own net's pads; up to a half as it nears one; far more if it touches one.
pub fn pad_crowding(router: &Router, via: &Via) -> f64 {
    let (shape, mut crowding) = (via.shape(), 0.0_f64);
    router.layout().near(shape.bounds().grown(Pad::MASK_DAM * 2), via.layers, |part| {
        if let (Role::Copper, true, Item::Pad(pad)) = (part.role, part.net == via.net, router.layout().item(part.owner))
        {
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
