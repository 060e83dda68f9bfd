//! Adds length to finished tracks: bumps on one net, or meanders on both nets of a pair together.

use std::f64::consts::SQRT_2;

use copperwave_board::rules::Item;
use copperwave_board::{Copper, LayerId, NetId, Nm, Point, Rect, Slowness, Track, Vec2, nearest_on_segment};
use copperwave_core::state::Router;
use copperwave_geometry::heading;
use copperwave_layout::{Owner, Role};

use super::find::Pair;
use super::line::{beside, corners};
use super::measure::is_coupled;

/// Less than this is not worth a bump.
const NEGLIGIBLE: f64 = 12_000.0;

/// More bumps than this should rather be fewer and taller.
const NEAT_COUNT: f64 = 8.0;

/// The heights to try, as multiples of the lowest.
const HEIGHTS: [f64; 6] = [1.0, 2.0, 4.0, 7.0, 12.0, 20.0];

/// One net of a pair takes this many of the lowest bumps, which leave it coupled. If it needs more it tries heights in
/// this order, since a few tall bumps part the tracks for less of their way than many middling ones.
const MOST_LOW_BUMPS: f64 = 12.0;
const HEIGHTS_OF_HALF: [f64; 6] = [20.0, 12.0, 7.0, 4.0, 1.0, 2.0];

/// What is to be lengthened.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Net(NetId),
    /// One net of a pair. Its lowest bumps stay within twice the gap of its partner.
    Half(&'a Pair, NetId),
    Pair(&'a Pair),
}

/// A straight piece of one track, or of two that run side by side.
struct Lane {
    start: Point,
    along: Vec2,
    length: f64,
    /// Each with how far to the right of the lane it runs. Invariant: they point along it.
    tracks: Vec<(Track, f64)>,
}

/// The proportions of a bump.
#[derive(Clone, Copy)]
struct Form {
    lowest: f64,
    bevel: f64,
    /// The flat on top of a bump, and between two.
    flat: f64,
}

/// Where length may be added, and how it counts.
#[derive(Clone, Copy)]
pub struct Tuning<'a> {
    pub subject: Subject<'a>,
    pub slowness: &'a Slowness,
    /// The tracks that the signal takes, of the first net; `None` for all.
    pub way: Option<&'a [Track]>,
}

/// The heights that a bump may have, as multiples of the lowest.
#[derive(Clone, Copy)]
struct Heights {
    most: f64,
    least: f64,
}

impl Tuning<'_> {
    /// Adds up to `extra` to each of the subject's nets. Returns what found no room.
    pub fn lengthen(self, router: &mut Router, extra: Nm) -> Nm {
        let (nets, extra) = (self.nets(), extra.f64());
        let Some(layer) =
            router.wiring(nets[0]).tracks().next().map(|track| track.layer).filter(|_| extra >= NEGLIGIBLE)
        else {
            return Nm::round(extra.max(0.0));
        };
        let form = self.form(router, layer);
        let count = |factor: f64| extra / (form.gain(factor * form.lowest) * self.slowness.tracks[layer.index()]);
        let save = |router: &Router| router.checkpoint_of(nets.iter().copied());
        let (plain, mut best) = (save(router), (extra, save(router)));
        let only = |factor: f64| Heights { most: factor, least: factor };
        let tries: Vec<Vec<Heights>> = match self.subject {
            Subject::Half(..) => {
                let low = (count(1.0) <= MOST_LOW_BUMPS).then(|| vec![only(1.0)]);
                low.into_iter().chain([HEIGHTS_OF_HALF.map(only).to_vec()]).collect()
            }
            _ => {
                let first = HEIGHTS.iter().position(|&most| count(most) <= NEAT_COUNT).unwrap_or(HEIGHTS.len() - 1);
                let rising = HEIGHTS[first..].iter().map(|&most| vec![Heights { most, least: 1.0 }]);
                rising.chain([HEIGHTS.into_iter().rev().map(only).collect()]).collect()
            }
        };
        for passes in tries {
            if best.0 < NEGLIGIBLE {
                break;
            }
            router.restore(&plain);
            let left = passes.into_iter().fold(extra, |left, heights| self.pass(router, heights, left));
            if left < best.0 - NEGLIGIBLE / 2.0 {
                best = (left, save(router));
            }
        }
        router.restore(&best.1);
        Nm::round(best.0.max(0.0))
    }

    fn nets(self) -> Vec<NetId> {
        match self.subject {
            Subject::Net(net) | Subject::Half(_, net) => vec![net],
            Subject::Pair(pair) => pair.nets.to_vec(),
        }
    }

    fn form(self, router: &Router, layer: LayerId) -> Form {
        match self.subject {
            Subject::Net(net) => {
                let width = router.plan().net(net).on(layer).full_width;
                Form::single(width, width * 2)
            }
            Subject::Half(pair, _) => Form::single(pair.on(layer).width, pair.on(layer).gap * 9 / 10),
            Subject::Pair(pair) => {
                let pitch = pair.on(layer).pitch().f64();
                Form { lowest: pitch, bevel: pitch * 0.75, flat: pitch * 1.3 }
            }
        }
    }

    /// Fills each lane in turn. Returns what is then left.
    fn pass(self, router: &mut Router, heights: Heights, mut left: f64) -> f64 {
        for lane in if left < NEGLIGIBLE { Vec::new() } else { self.lanes(router) } {
            let layer = lane.tracks[0].0.layer;
            let (form, slowness) = (self.form(router, layer), self.slowness.tracks[layer.index()]);
            if slowness > 0.0 {
                left = lane.fill(router, form, heights, left / slowness) * slowness;
            }
        }
        left
    }

    /// The longest first, but for one net of a pair those before all on which it is alone anyway.
    fn lanes(self, router: &Router) -> Vec<Lane> {
        let tracks = |net: NetId| router.wiring(net).tracks().copied();
        let mut lanes: Vec<_> = match self.subject {
            Subject::Net(net) | Subject::Half(_, net) => tracks(net).map(Lane::single).collect(),
            Subject::Pair(pair) => tracks(pair.nets[0])
                .flat_map(|one| {
                    tracks(pair.nets[1]).filter_map(move |other| Lane::double(one, other, pair.on(one.layer).pitch()))
                })
                .collect(),
        };
        lanes.retain(|lane| self.way.is_none_or(|way| way.iter().any(|taken| lies_on(&lane.tracks[0].0, taken))));
        lanes.sort_by(|a, b| b.length.total_cmp(&a.length));
        if let Subject::Half(pair, net) = self.subject {
            let partner: Vec<_> = pair.nets.into_iter().filter(|&other| other != net).flat_map(tracks).collect();
            lanes.sort_by_cached_key(|lane| is_coupled(pair, &lane.tracks[0].0, &partner));
        }
        lanes
    }
}

fn lies_on(piece: &Track, whole: &Track) -> bool {
    let is_on = |at: Point| nearest_on_segment(at, whole.start, whole.end).distance(at) < 10.0;
    piece.layer == whole.layer && is_on(piece.start) && is_on(piece.end)
}

impl Form {
    /// What a bevelled corner saves against a square one, four times.
    const SAVED: f64 = 4.0 * (2.0 - SQRT_2);

    fn single(width: Nm, lowest: Nm) -> Self {
        Self { lowest: lowest.f64(), bevel: lowest.max(width).f64() * 0.75, flat: width.f64() * 2.0 }
    }

    fn gain(self, height: f64) -> f64 {
        2.0 * height - Self::SAVED * self.bevel.min(height / 2.0)
    }

    fn height_for(self, gain: f64) -> f64 {
        (gain / (2.0 - Self::SAVED / 2.0)).min((gain + Self::SAVED * self.bevel) / 2.0)
    }

    /// The corners of a bump, along its lane and across it.
    fn outline(self, height: f64) -> [(f64, f64); 8] {
        // An upright too short to see would only be a sliver.
        let bevel = if height < 2.0 * self.bevel + 30_000.0 { height / 2.0 } else { self.bevel };
        let rise = [(0.0, 0.0), (bevel, bevel), (bevel, height - bevel), (2.0 * bevel, height)];
        let mirrored = |index: usize| (4.0 * bevel + self.flat - rise[index].0, rise[index].1);
        std::array::from_fn(|index| if index < 4 { rise[index] } else { mirrored(7 - index) })
    }
}

impl Lane {
    fn single(track: Track) -> Self {
        let (start, along) = (track.start, heading(track.start, track.end));
        Self { start, along, length: track.length().f64(), tracks: vec![(track, 0.0)] }
    }

    fn double(one: Track, other: Track, pitch: Nm) -> Option<Self> {
        let along = heading(one.start, one.end);
        let ahead = |at: Point| (at - one.start).vec().dot(along);
        let aside = |at: Point| (at - one.start).vec().dot(along.turn_90());
        let other = if ahead(other.start) < ahead(other.end) { other } else { reversed(other) };
        let is_beside = [other.start, other.end].iter().all(|&end| (aside(end).abs() - pitch.f64()).abs() < 10.0);
        let (from, to, half) =
            (ahead(other.start).max(0.0), ahead(other.end).min(ahead(one.end)), aside(other.end) / 2.0);
        let start = one.start + Point::round(along * from + along.turn_90() * half);
        (one.layer == other.layer && is_beside && to > from).then(|| Self {
            start,
            along,
            length: to - from,
            tracks: vec![(one, -half), (other, half)],
        })
    }

    /// Lays bumps until `left` is made up or the lane ends. Returns what is then left.
    fn fill(&self, router: &mut Router, form: Form, heights: Heights, mut left: f64) -> f64 {
        let is_there = |(track, _): &(Track, f64)| {
            track.net.is_some_and(|net| router.wiring(net).tracks().any(|own| [*track, reversed(*track)].contains(own)))
        };
        if !self.tracks.iter().all(is_there) {
            return left;
        }
        let mut lines: Vec<_> = self.tracks.iter().map(|(track, _)| vec![track.start]).collect();
        let (mut from, wanted) = (form.flat, left);
        while left >= NEGLIGIBLE && from < self.length {
            let even = form.height_for(left / (left / form.gain(heights.most * form.lowest)).ceil());
            let halved = |height: &f64| Some(height / 2.0).filter(|&half| half >= heights.least * form.lowest);
            let heights = std::iter::successors(Some(even), halved);
            let mut tries = heights.flat_map(|height| [1.0, -1.0].map(|side| (form.outline(height), side)));
            let Some((bumps, span)) = tries.find_map(|(outline, side)| self.bump(router, form, from, &outline, side))
            else {
                from += form.flat / 2.0;
                continue;
            };
            let length: f64 = bumps[0].windows(2).map(|ends| ends[0].distance(ends[1])).sum();
            left -= length - bumps[0][0].distance(bumps[0][bumps[0].len() - 1]);
            lines.iter_mut().zip(bumps).for_each(|(line, bump)| line.extend(bump));
            from += span + form.flat;
        }
        if lines[0].len() == 1 {
            return left;
        }
        let tracks = self.tracks.iter().map(|&(track, _)| track);
        let lines: Vec<_> =
            tracks.zip(lines).map(|(track, line)| (track, corners(line.into_iter().chain([track.end])))).collect();
        // A rule that holds for all of a track because it reaches into an area need not hold for each part of it.
        let is_clear = |(track, line): &(Track, Vec<Point>)| {
            line.windows(2).all(|ends| self.is_clear(router, Track { start: ends[0], end: ends[1], ..*track }))
        };
        if !lines.iter().all(is_clear) {
            return wanted;
        }
        lines.iter().for_each(|(track, line)| replace(router, *track, line));
        left
    }

    /// The corners that a bump gives each track, and how much of the lane it takes. `None` if it has no room.
    fn bump(
        &self,
        router: &Router,
        form: Form,
        from: f64,
        outline: &[(f64, f64)],
        side: f64,
    ) -> Option<(Vec<Vec<Point>>, f64)> {
        let span = Some(outline.last()?.0).filter(|span| from + span + form.flat <= self.length)?;
        let place = |&(ahead, aside): &(f64, f64)| {
            self.start + Point::round(self.along * (from + ahead) + self.along.turn_90() * (aside * side))
        };
        let line = corners([(-form.flat, 0.0)].iter().chain(outline).chain(&[(span + form.flat, 0.0)]).map(place));
        let bump_of = |&(track, offset): &(Track, f64)| {
            let bump = beside(&line, offset).map(|line| line[1..line.len() - 1].to_vec())?;
            bump.windows(2)
                .all(|ends| self.has_room(router, Track { start: ends[0], end: ends[1], ..track }))
                .then_some(bump)
        };
        Some((self.tracks.iter().map(bump_of).collect::<Option<_>>()?, span))
    }

    /// A bump keeps off its own net's other copper too, which would bridge it, and off the spokes of thermals.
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
        !is_bridged && toll(&track) <= toll(&self.tracks[0].0) + 2.0 && self.is_clear(router, track)
    }

    fn is_clear(&self, router: &Router, track: Track) -> bool {
        !router.layout().any_obstruction(&Copper::Track(track), |found| !self.owns(router, found.part.owner))
    }

    fn owns(&self, router: &Router, owner: Owner) -> bool {
        let Item::Track(other) = router.layout().item(owner) else { return false };
        self.tracks.iter().any(|(own, _)| [*own, reversed(*own)].contains(other))
    }
}

fn reversed(track: Track) -> Track {
    Track { start: track.end, end: track.start, ..track }
}

fn replace(router: &mut Router, track: Track, line: &[Point]) {
    let Some(net) = track.net else { return };
    let mut wiring = router.wiring(net).clone();
    wiring.copper.retain(|copper| ![track, reversed(track)].map(Copper::Track).contains(copper));
    line.windows(2).for_each(|ends| wiring.add_track(Track { start: ends[0], end: ends[1], ..track }));
    router.rewire(net, wiring.normalised());
}
