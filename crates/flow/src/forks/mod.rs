//! The last touch to the tracks, whichever stage laid them: none lies on another, and none leaves another at an acute angle.

mod stubs;

use copperwave_board::rules::{Constraint, Item, Place};
use copperwave_board::{Copper, Fill, LayerSet, NetId, Nm, Point, Rect, Shape, Track};
use copperwave_geometry::{heading, is_between};
use copperwave_layout::{FillIndex, Layout, Owner, Role};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The cosines over which two tracks meet at an acute angle, and set off the same way.
const ACUTE: f64 = 0.01;
const ALONG: f64 = 0.9999;

/// A leg is joined square within its own width and this many clearances of its fork. Other nets cannot come that deep
/// into the wedge, so the new copper takes room from none of them.
const CLEARANCES: f64 = 1.8;

/// The shares of that depth to try in turn.
const DEPTHS: [f64; 3] = [1.0, 0.6, 0.3];

/// How far inside its fill a track must end, to be sure to count as a thermal spoke.
const SPOKE_DEPTH: Nm = Nm::from_um(20);

/// Shorter tracks are not made, and have no direction to speak of.
const SHORTEST: Nm = Nm::from_um(2);

/// A leg this short has no room for a step, and is drawn into a point.
const SLIVER: Nm = Nm::from_um(60);

/// So is one that is this many times as wide as it is long.
const WIDTHS_PER_SLIVER: i64 = 16;

/// Each change leaves forks of its own to look at, but not for ever.
const ROUNDS: usize = 4;

/// `tracks` are those that were added to `layout`, sorted.
pub fn blunt(layout: &Layout, fills: &[Fill], tracks: &mut Vec<Track>) {
    let board = layout.board();
    let is_ruled = |net: NetId| {
        let (course, bounds) =
            (board.course(net), [Constraint::Length, Constraint::Skew].map(|it| board.net_bounds(it, net, None)));
        course.least_angle > 90
            || course.shortest_segment > Nm::ZERO
            || bounds.iter().any(|it| it.min.or(it.max).is_some())
    };
    let of_one_layer = |tracks: &[Track]| {
        if tracks[0].net.is_none_or(is_ruled) {
            return tracks.to_vec();
        }
        let (mut sheet, mut mended) = (Sheet { layout, fills, tracks: tracks.to_vec() }, Vec::new());
        sheet.drop_repeats();
        for _ in 0..ROUNDS {
            let count = mended.len();
            mended.extend(sheet.acute_forks().into_iter().filter(|&at| sheet.mend(at)));
            if mended.len() == count {
                break;
            }
        }
        mended.extend(sheet.acute_forks().into_iter().filter_map(|at| sheet.drop_spare_leg(at)));
        let specks = sheet.tracks.iter().filter(|track| track.length() < SHORTEST).map(|track| track.start);
        mended.extend(specks);
        sheet.drop_stubs(&mended);
        sheet.tracks
    };
    *tracks = tracks
        .par_chunk_by(|one, other| (one.net, one.layer) == (other.net, other.layer))
        .flat_map_iter(of_one_layer)
        .collect();
}

/// The tracks of one net on one layer.
struct Sheet<'s> {
    layout: &'s Layout<'s>,
    fills: &'s [Fill],
    tracks: Vec<Track>,
}

/// A track, turned to start at a fork.
#[derive(Clone, Copy)]
struct Leg {
    index: usize,
    track: Track,
}

fn cosine(one: &Leg, other: &Leg) -> f64 {
    heading(one.track.start, one.track.end).dot(heading(other.track.start, other.track.end))
}

fn both_ways(index: usize, track: Track) -> impl Iterator<Item = Leg> {
    let ways = [track, Track { start: track.end, end: track.start, ..track }];
    ways.into_iter().filter(|track| track.length() >= SHORTEST).map(move |track| Leg { index, track })
}

impl Sheet<'_> {
    fn legs(&self) -> impl Iterator<Item = Leg> {
        self.tracks.iter().enumerate().flat_map(|(index, &track)| both_ways(index, track))
    }

    fn legs_at(&self, fork: Point) -> Vec<Leg> {
        self.legs().filter(|leg| leg.track.start == fork).collect()
    }

    /// The copper stays the same, so unlike `merge` this is safe in pads and for thermal spokes.
    fn drop_repeats(&mut self) {
        let ends = |track: &Track| (track.start.min(track.end), track.start.max(track.end));
        let mut widest = FxHashMap::<_, Nm>::default();
        for track in &self.tracks {
            widest.entry(ends(track)).and_modify(|width| *width = track.width.max(*width)).or_insert(track.width);
        }
        self.tracks.retain(|it| widest.get(&ends(it)) == Some(&it.width) && widest.remove(&ends(it)).is_some());
    }

    fn acute_forks(&self) -> Vec<Point> {
        let (mut legs_at, mut forks) = (FxHashMap::<Point, Vec<Leg>>::default(), Vec::new());
        for leg in self.legs() {
            let others = legs_at.entry(leg.track.start).or_default();
            forks.extend(others.iter().any(|other| cosine(&leg, other) > ACUTE).then_some(leg.track.start));
            others.push(leg);
        }
        forks
    }

    /// Returns whether it changed anything.
    fn mend(&mut self, fork: Point) -> bool {
        if self.is_covered(fork) {
            return false;
        }
        let legs = self.legs_at(fork);
        let mut pairs: Vec<_> = legs.iter().flat_map(|&one| legs.iter().map(move |&other| (one, other))).collect();
        pairs.retain(|(one, other)| one.index != other.index && cosine(one, other) > ACUTE);
        let mut free = pairs.clone();
        free.retain(|(one, other)| !self.is_spoke(one) && !self.is_spoke(other));
        if let Some(&(long, short)) = free.iter().find(|(long, short)| {
            cosine(long, short) > ALONG
                && (long.track.end == short.track.end || is_between(fork, short.track.end, long.track.end))
        }) {
            self.merge(long, short);
            return true;
        }
        let is_sliver = |leg: Leg| leg.track.length() < SLIVER.max(leg.track.width / WIDTHS_PER_SLIVER);
        if free.iter().any(|&(leg, _)| is_sliver(leg) && self.collapse(leg)) {
            return true;
        }
        // The leg that runs on through the fork, or else the wider, stays as it is.
        let runs_on = |leg: &Leg| legs.iter().any(|other| cosine(leg, other) < -ALONG);
        pairs.sort_by_key(|(stem, _)| std::cmp::Reverse((runs_on(stem), stem.track.width)));
        DEPTHS.into_iter().any(|depth| pairs.iter().any(|&pair| self.square(pair, depth, legs.len() == 2)))
    }

    /// Makes one track of the stretch that two share.
    fn merge(&mut self, long: Leg, short: Leg) {
        self.tracks[short.index].width = short.track.width.max(long.track.width);
        if long.track.end == short.track.end {
            self.tracks.swap_remove(long.index);
        } else {
            self.tracks[long.index] = Track { start: short.track.end, ..long.track };
        }
    }

    /// Takes out a leg, and has all tracks at one of its ends start at the other. Returns whether they could.
    fn collapse(&mut self, sliver: Leg) -> bool {
        let Track { start, end, .. } = sliver.track;
        [(end, start), (start, end)].into_iter().any(|(from, to)| {
            let others = self.legs().filter(|leg| leg.track.start == from && leg.index != sliver.index);
            let moved = others.map(|leg| Some(Leg { track: self.started_at(leg.track, to)?, ..leg }));
            let moved: Vec<_> = moved.collect::<Option<_>>().unwrap_or_default();
            let fits = !moved.is_empty() && !self.is_covered(from);
            if fits {
                moved.iter().for_each(|leg| self.tracks[leg.index] = leg.track);
                self.tracks.retain(|track| {
                    track.start != track.end && ![(start, end), (end, start)].contains(&(track.start, track.end))
                });
            }
            fits
        })
    }

    /// A track with its start moved a little. Without room for that, a wide one narrows until it lies within its old copper.
    fn started_at(&self, track: Track, start: Point) -> Option<Track> {
        let (board, slack) = (self.layout.board(), Nm::round(track.start.distance(start)) * 2);
        let with_width = |width: Nm| Track { start, width, ..track };
        // A neighbour may be about to move as far towards it.
        if self.has_room_for(with_width(track.width + slack)) {
            return Some(with_width(track.width));
        }
        let narrowed = with_width(track.width - slack);
        let least = board.track_widths(track.net?, track.layer).preferred.max(track.width * 6 / 7);
        let is_allowed = || board.objections(&Copper::Track(narrowed), Place::Actual).next().is_none();
        (narrowed.width >= least && is_allowed() && self.has_room_for(narrowed)).then_some(narrowed)
    }

    /// Has `branch` leave `stem` at a right angle, a little further on. Returns whether that could be done.
    fn square(&mut self, (stem, branch): (Leg, Leg), depth: f64, is_corner: bool) -> bool {
        let (fork, cosine) = (stem.track.start, cosine(&stem, &branch));
        let clearance = self.layout.board().class_of(stem.track.net).clearance;
        let width = stem.track.width.min(branch.track.width);
        let deepest = width.f64() + clearance.f64() * CLEARANCES;
        let reach =
            deepest.min(branch.track.length().f64() * 0.8).min(stem.track.length().f64() * 0.8 / cosine) * depth;
        let bend = fork + Point::round(heading(fork, branch.track.end) * reach);
        let foot = fork + Point::round(heading(fork, stem.track.end) * reach * cosine);
        let step = Track { start: foot, end: bend, width, ..branch.track };
        let spoils_spoke = self.is_spoke(&branch)
            && !self.own_fills(step).any(|fill| FillIndex::new(&fill.region).holds_disc(bend, SPOKE_DEPTH));
        if step.length() < SHORTEST * 5 || spoils_spoke || !self.has_room_for(step) || self.holds_others(branch, bend) {
            return false;
        }
        self.tracks[branch.index] = Track { start: bend, ..branch.track };
        self.tracks.push(step);
        if self.is_spoke(&stem) {
            return true;
        }
        self.tracks[stem.index] = Track { start: foot, ..stem.track };
        let tip = Track { end: foot, ..stem.track };
        self.tracks.extend((!is_corner || self.joins_more(tip, &[])).then_some(tip));
        true
    }

    /// Whether a track touches a fill of its net, or reaches further than `others` into a via or copper that was there before.
    fn joins_more(&self, track: Track, others: &[Shape]) -> bool {
        let shape = Copper::Track(track).shape();
        self.own_fills(track).any(|fill| fill.region.gap(&shape) <= 0.0)
            || self.layout.any_near(shape.bounds(), LayerSet::only(track.layer), |part| {
                let is_new_track = matches!(part.owner, Owner::Added(_)) && part.layers.len() == 1;
                let is_deepest = |gap: f64| gap <= 0.0 && others.iter().all(|other| part.shape.gap(other) > gap);
                part.net == track.net && !is_new_track && is_deepest(part.shape.gap(&shape))
            })
    }

    fn own_fills(&self, track: Track) -> impl Iterator<Item = &Fill> {
        self.fills
            .iter()
            .filter(move |fill| fill.layer == track.layer && self.layout.board().zone(fill.zone).net == track.net)
    }

    fn has_room_for(&self, track: Track) -> bool {
        let (board, copper) = (self.layout.board(), Copper::Track(track));
        let shape = copper.shape();
        let is_too_near = |fill: &Fill| {
            let zone = board.zone(fill.zone);
            let gap = || board.clearance(Item::Zone(zone), copper.item(), fill.layer).value.f64();
            fill.layer == track.layer && zone.net != track.net && fill.region.gap(&shape) < gap()
        };
        self.layout.is_clear(&copper) && !self.fills.iter().any(is_too_near)
    }

    /// Whether a track from elsewhere ends on a branch before `bend`.
    fn holds_others(&self, branch: Leg, bend: Point) -> bool {
        let (fork, stretch) = (
            branch.track.start,
            Copper::Track(Track { end: bend, width: branch.track.width / 4, ..branch.track }).shape(),
        );
        let mut others = self
            .legs()
            .filter(|leg| leg.track.start != fork && leg.track.end != fork && leg.track.start != branch.track.end);
        let is_ahead = |at: Point| (at - fork).vec().dot((bend - fork).vec()) > 0.0;
        others.any(|leg| is_ahead(leg.track.start) && stretch.distance_to(leg.track.start) <= 0.0)
    }

    /// KiCad counts a track from a pad into a fill as a thermal spoke, but not one that stops short of it.
    fn is_spoke(&self, &Leg { track, .. }: &Leg) -> bool {
        let holds = |at: Point| self.own_fills(track).any(|fill| fill.region.contains(at));
        self.is_covered(track.end) && holds(track.start) && !holds(track.start.part_way(track.end, 4, 5))
    }

    /// Whether a pad or a via hides a point.
    fn is_covered(&self, at: Point) -> bool {
        let Some(&Track { net, layer, .. }) = self.tracks.first() else { return false };
        self.layout.any_near(Rect::spanning(at, at), LayerSet::only(layer), |part| {
            let is_pad_or_via = matches!(part.owner, Owner::Pad(_)) || part.layers.len() > 1;
            part.net == net && part.role == Role::Copper && is_pad_or_via && part.shape.contains(at)
        })
    }
}

#[cfg(test)]
mod tests {
    use copperwave_board::{Board, LayerId};

    use super::*;

    fn blunted(micrometres: i64, lines: &[[(f64, f64); 2]]) -> Vec<[(f64, f64); 2]> {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/pogo.kicad_pcb");
        let board = Board { pads: Vec::new(), ..copperwave_import::load(path.as_ref()).unwrap().board };
        let origin = board.bounds().centre();
        let place = |(x, y)| origin + Point::from_mm(x, y);
        let track = |&[from, to]: &[_; 2]| {
            Track::straight(NetId(0), LayerId(0), place(from), place(to), Nm::from_um(micrometres))
        };
        let (layout, mut tracks) = (Layout::new(&board), lines.iter().map(track).collect());
        blunt(&layout, &[], &mut tracks);
        assert_eq!(Sheet { layout: &layout, fills: &[], tracks: tracks.clone() }.acute_forks(), []);
        let in_mm = |at: Point| (Nm((at - origin).x).mm(), Nm((at - origin).y).mm());
        tracks.iter().map(|track| [in_mm(track.start), in_mm(track.end)]).collect()
    }

    #[test]
    fn a_branch_at_an_acute_angle_is_joined_square() {
        let lines = blunted(200, &[[(-2.0, 0.0), (0.0, 0.0)], [(0.0, 0.0), (2.0, 0.0)], [(0.0, 0.0), (2.0, 2.0)]]);
        let is_step = |[from, to]: &&[(f64, f64); 2]| from.0 == to.0 && from.1 == 0.0 && to.1 == to.0;
        assert_eq!((lines.len(), lines.iter().filter(is_step).count()), (5, 1), "{lines:?}");
    }

    #[test]
    fn a_track_that_lies_on_another_is_merged_with_it() {
        let lines = blunted(200, &[[(0.0, 0.0), (2.0, 0.0)], [(0.0, 0.0), (1.0, 0.0)], [(2.0, 0.0), (0.0, 0.0)]]);
        assert_eq!(lines.iter().map(|[from, to]| (from.0 - to.0).abs()).sum::<f64>(), 2.0, "{lines:?}");
    }

    #[test]
    fn a_track_laid_twice_between_two_pads_is_kept_once() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/pogo.kicad_pcb");
        let board = copperwave_import::load(path.as_ref()).unwrap().board;
        let one = board.pads.iter().find(|pad| pad.net.is_some()).unwrap();
        let other = board.pads.iter().rfind(|pad| pad.net == one.net).unwrap();
        let track = |from, to| Track::straight(one.net.unwrap(), LayerId(0), from, to, Nm::from_um(200));
        let (there, back) = (track(one.position, other.position), track(other.position, one.position));
        let mut tracks = vec![there, back, there];
        blunt(&Layout::new(&board), &[], &mut tracks);
        assert_eq!(tracks, [there]);
    }

    #[test]
    fn the_tip_of_a_sharp_corner_with_three_legs_does_not_stay_as_a_stub() {
        let legs = [[(0.0, 0.0), (2.0, 0.0)], [(0.0, 0.0), (2.0, 2.0)], [(0.0, 0.0), (2.0, -2.0)]];
        let lines = blunted(200, &legs);
        let ends = Vec::from_iter(lines.iter().flatten());
        let is_loose = |end: &&&(f64, f64)| ends.iter().filter(|other| other == end).count() == 1;
        assert!(ends.iter().filter(is_loose).all(|end| end.0 == 2.0), "{lines:?}");
    }

    #[test]
    fn a_stub_goes_although_its_root_grazes_a_pad() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/pogo.kicad_pcb");
        let board = copperwave_import::load(path.as_ref()).unwrap().board;
        let (layout, pad) = (Layout::new(&board), board.pads.iter().find(|pad| pad.net.is_some()).unwrap());
        let (copper, width) = (&pad.copper[0], Nm::from_um(200));
        let (layer, rim) = (copper.layers.iter().next().unwrap(), copper.shapes[0].bounds().max.x);
        let root = Point::new(rim + width.0 / 4, pad.position.y);
        let to = |end: Point| Track::straight(pad.net.unwrap(), layer, root, end, width);
        let stays = vec![to(pad.position), to(root + Point::from_mm(0.0, 2.0))];
        let tracks = [stays.clone(), vec![to(root + Point::from_mm(0.09, 0.0))]].concat();
        let mut sheet = Sheet { layout: &layout, fills: &[], tracks };
        sheet.drop_stubs(&[root]);
        assert_eq!(sheet.tracks, stays);
    }

    #[test]
    fn a_sliver_at_a_fork_is_drawn_into_a_point() {
        let lines = blunted(200, &[[(0.0, 0.0), (0.01, 0.0)], [(0.01, 0.0), (0.01, -2.0)], [(0.0, 0.0), (2.0, 2.0)]]);
        assert_eq!(lines.len(), 2, "{lines:?}");
    }

    #[test]
    fn a_wide_track_with_no_room_to_spare_narrows_to_lose_a_sliver() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/pogo.kicad_pcb");
        let board = Board { pads: Vec::new(), ..copperwave_import::load(path.as_ref()).unwrap().board };
        let (mut layout, place) = (Layout::new(&board), |x, y| board.bounds().centre() + Point::from_mm(x, y));
        let track = |net, from, to| Track::straight(NetId(net), LayerId(0), from, to, Nm::from_um(1000));
        let pitch = 1.0 + board.class_of(Some(NetId(0))).clearance.mm();
        for y in [-pitch - 0.001, pitch + 0.026] {
            layout.add(Copper::Track(track(1, place(-3.0, y), place(3.0, y))));
        }
        let (tip, heel) = (place(0.0, 0.025), place(-0.025, 0.0));
        let mut tracks = vec![track(0, place(-2.0, 0.025), tip), track(0, tip, heel), track(0, heel, place(2.0, 0.0))];
        blunt(&layout, &[], &mut tracks);
        let is_fine = |track: &Track| track.width > Nm::from_um(900) && layout.is_clear(&Copper::Track(*track));
        assert!(tracks.len() == 2 && tracks.iter().all(is_fine), "{tracks:?}");
    }

    #[test]
    fn a_speck_that_rounding_left_at_a_corner_goes() {
        let lines = blunted(200, &[[(-2.0, 0.0), (0.0, 0.0)], [(0.0, 0.0), (2.0, 2.0)], [(0.0, 0.0), (0.0, -1e-6)]]);
        assert_eq!(lines.len(), 2, "{lines:?}");
    }

    #[test]
    fn a_thin_loop_loses_one_of_its_sides() {
        let (fork, near, far) = ((0.0, 0.0), (0.5, 0.0), (0.495, 0.008));
        let lines = blunted(200, &[[(-2.0, 0.0), fork], [fork, far], [fork, near], [far, near], [near, (2.0, -1.5)]]);
        assert_eq!(lines.iter().filter(|line| line.contains(&fork)).count(), 2, "{lines:?}");
    }

    #[test]
    fn a_corner_just_behind_a_fork_does_not_hold_its_branch() {
        let behind = [[(0.0, 0.0), (0.05, -0.05)], [(0.05, -0.05), (2.0, -0.05)]];
        let lines = blunted(800, &[[(0.0, 0.0), (-2.0, 0.0)], [(0.0, 0.0), (-2.0, 2.0)], behind[0], behind[1]]);
        assert_eq!(lines.len(), 6, "{lines:?}");
    }
}
