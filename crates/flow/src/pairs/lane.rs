//! A straight piece of one finished track, or of two that run side by side, and the detours that it can take.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, LayerId, NetId, Nm, Point, Rect, Track, Vec2};
use copperwave_core::state::Router;
use copperwave_geometry::heading;
use copperwave_layout::{Owner, Role};

use super::find::Pair;
use super::line::{beside, corners};

/// Places that are no further apart, in nanometres, differ only by rounding.
pub const ROUNDING: f64 = 10.0;

/// In pitches: two tracks that are no longer have no room for a bump.
const SHORTEST_DOUBLE: i64 = 3;

/// A detour may cross tolls that are this much over those of its lane.
const TOLL_SLACK: f64 = 2.0;

pub struct Lane {
    start: Point,
    along: Vec2,
    pub length: f64,
    /// Each with how far to the right of the lane it runs. Invariant: they point along it.
    pub tracks: Vec<(Track, f64)>,
}

/// How far along a lane a place is, and how far to the right of it.
pub type Offset = (f64, f64);

/// The corners that each track of a lane gets.
pub type Detour = Vec<Vec<Point>>;

impl Lane {
    pub fn single(track: Track) -> Self {
        let (start, along) = (track.start, heading(track.start, track.end));
        Self { start, along, length: track.length().f64(), tracks: vec![(track, 0.0)] }
    }

    /// Those that are long enough for a detour.
    pub fn of_pair(router: &Router, pair: &Pair) -> Vec<Self> {
        let is_long = |track: &&Track| track.length() > pair.on(track.layer).pitch() * SHORTEST_DOUBLE;
        let [first, second] = pair.nets.map(|net| Vec::from_iter(router.wiring(net).tracks().filter(is_long).copied()));
        let with =
            |lone: Self| second.iter().filter_map(move |&other| lone.doubled(other, pair.on(other.layer).pitch()));
        first.into_iter().map(Self::single).flat_map(with).collect()
    }

    /// The stretch of a single track's lane on which another track runs beside it.
    fn doubled(&self, other: Track, pitch: Nm) -> Option<Self> {
        let one = self.tracks[0].0;
        let ahead = |at: Point| self.offset_of(at).0;
        let other = if ahead(other.start) < ahead(other.end) { other } else { reversed(other) };
        let [(from, near), (to, far)] = [other.start, other.end].map(|end| self.offset_of(end));
        let is_beside = (near - far).abs().max((far.abs() - pitch.f64()).abs()) < ROUNDING;
        let (from, to, half) = (from.max(0.0), to.min(ahead(one.end)), far / 2.0);
        (one.layer == other.layer && is_beside && to > from).then(|| Self {
            start: self.place((from, half)),
            length: to - from,
            tracks: vec![(one, -half), (other, half)],
            along: self.along,
        })
    }

    pub fn layer(&self) -> LayerId {
        self.tracks[0].0.layer
    }

    pub fn place(&self, (ahead, aside): Offset) -> Point {
        self.start + Point::round(self.along * ahead + self.along.turn_90() * aside)
    }

    pub fn offset_of(&self, at: Point) -> Offset {
        let step = (at - self.start).vec();
        (step.dot(self.along), step.dot(self.along.turn_90()))
    }

    /// Whether its tracks are still as they were when it was made.
    pub fn is_there(&self, router: &Router) -> bool {
        let is_laid = |track: Track, net: NetId| router.wiring(net).tracks().any(|own| is_same(track, own));
        self.tracks.iter().all(|&(track, _)| track.net.is_some_and(|net| is_laid(track, net)))
    }

    pub fn has(&self, track: &Track) -> bool {
        self.tracks.iter().any(|&(own, _)| is_same(own, track))
    }

    pub fn owns(&self, router: &Router, owner: Owner) -> bool {
        matches!(router.layout().item(owner), Item::Track(track) if self.has(track))
    }

    /// Along an outline that begins and ends on the lane, with `lead` straight before and after. `None` if it has no room.
    pub fn detour(&self, router: &Router, outline: &[Offset], lead: f64) -> Option<Detour> {
        let (first, last) = (outline.first()?.0 - lead, outline.last()?.0 + lead);
        if first < -ROUNDING || last > self.length {
            return None;
        }
        let line = corners([(first, 0.0)].iter().chain(outline).chain(&[(last, 0.0)]).map(|&at| self.place(at)));
        let of_track = |&(track, offset): &(Track, f64)| {
            let way = beside(&line, offset).map(|line| line[1..line.len() - 1].to_vec())?;
            let has_room = pieces(track, &way).all(|piece| self.has_room(router, piece));
            has_room.then_some(way)
        };
        self.tracks.iter().map(of_track).collect()
    }

    /// Redraws its tracks with detours, which are in order along it. Returns whether they had room after all.
    pub fn take(&self, router: &mut Router, detours: &[Detour]) -> bool {
        let line_of = |(index, &(track, _)): (usize, &(Track, f64))| {
            let between = detours.iter().flat_map(|detour| &detour[index]).copied();
            (track, corners([track.start].into_iter().chain(between).chain([track.end])))
        };
        let lines: Vec<_> = self.tracks.iter().enumerate().map(line_of).collect();
        // A rule that holds for all of a track because it reaches into an area need not hold for each part of it.
        let is_clear = lines.iter().flat_map(|(track, line)| pieces(*track, line)).all(|it| self.is_clear(router, it));
        if is_clear {
            lines.iter().for_each(|(track, line)| replace(router, *track, line));
        }
        is_clear
    }

    /// A detour keeps off its own net's other copper too, which would bridge it, and off the spokes of thermals.
    fn has_room(&self, router: &Router, track: Track) -> bool {
        let (layout, grid, Some(net)) = (router.layout(), router.grid(), track.net) else { return false };
        let reach = track.width * 3 / 2;
        let is_bridged = layout.any_near(
            Rect::spanning(track.start, track.end).grown(reach),
            Copper::Track(track).layers(),
            |part| {
                (part.role, part.net) == (Role::Copper, track.net)
                    && !self.owns(router, part.owner)
                    && part.shape.distance_to_segment(track.start, track.end) < reach.f64()
            },
        );
        let toll = |track: &Track| grid.costs.mean_toll(&grid.lattice, (track.start, track.end), track.layer, net);
        !is_bridged && toll(&track) <= toll(&self.tracks[0].0) + TOLL_SLACK && self.is_clear(router, track)
    }

    fn is_clear(&self, router: &Router, track: Track) -> bool {
        !router.layout().any_obstruction(&Copper::Track(track), |found| !self.owns(router, found.part.owner))
    }
}

fn reversed(track: Track) -> Track {
    Track { start: track.end, end: track.start, ..track }
}

fn is_same(one: Track, other: &Track) -> bool {
    [one, reversed(one)].contains(other)
}

fn pieces(like: Track, line: &[Point]) -> impl Iterator<Item = Track> {
    line.windows(2).map(move |ends| Track { start: ends[0], end: ends[1], ..like })
}

fn replace(router: &mut Router, track: Track, line: &[Point]) {
    let Some(net) = track.net else { return };
    let mut wiring = router.wiring(net).clone();
    wiring.copper.retain(|copper| !matches!(copper, Copper::Track(own) if is_same(track, own)));
    pieces(track, line).for_each(|piece| wiring.add_track(piece));
    router.rewire(net, wiring.normalised());
}
