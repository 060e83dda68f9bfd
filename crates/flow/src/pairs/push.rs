//! Clears a strip beside a lane for its meanders. The tracks that run alongside bulge out of the way, and so do theirs.

use copperwave_board::rules::Item;
use copperwave_board::{Copper, NetId, Nm, Track};
use copperwave_core::conflicts::rival;
use copperwave_core::net::is_pinned;
use copperwave_core::state::Router;
use copperwave_layout::Obstruction;

use super::find::Pair;
use super::lane::{Lane, ROUNDING};

/// The most lanes in a row that give way, and the most obstacles that each looks at.
const MOST_IN_A_ROW: usize = 8;
const MOST_OBSTACLES: usize = 12;

/// In nanometres: the shortest strip that is of use, the least that a bulge stands out, and the straight before it.
const SHORTEST_STRIP: f64 = 1_500_000.0;
const LEAST_BULGE: f64 = 100_000.0;
const LEAD: f64 = 100_000.0;

/// By how much a bulge is shortened at both ends, in turn, if its ramps have no room.
const INSETS: [f64; 4] = [0.0, 400_000.0, 1_000_000.0, 2_000_000.0];

/// Beyond the clearance, to outlast rounding.
const SPARE: f64 = 5_000.0;

/// How much earlier the outer of two tracks takes a bend of 45°, for each unit between them.
const MITRE: f64 = std::f64::consts::SQRT_2 - 1.0;

/// The tracks that may be pushed.
#[derive(Clone, Copy)]
pub struct Neighbours<'n> {
    /// Their tracks move only together.
    pub pairs: &'n [&'n Pair],
    pub may_move: &'n dyn Fn(NetId) -> bool,
}

/// A strip along a lane.
#[derive(Clone, Copy)]
struct Strip {
    from: f64,
    to: f64,
    /// How far the lane's tracks are to move: to the right, or to the left if it is negative.
    shift: f64,
}

struct Obstacle {
    /// The stretch of the lane that it is in the way of.
    blocked: [f64; 2],
    /// For a track that runs alongside and may move.
    alongside: Option<Alongside>,
}

struct Alongside {
    lane: Lane,
    /// From the lane that pushes: where it lies, and where it would be clear.
    aside: f64,
    clear_at: f64,
}

impl Strip {
    fn length(self) -> f64 {
        self.to - self.from
    }

    fn within(self, from: f64, to: f64) -> Self {
        Self { from: self.from.max(from), to: self.to.min(to), ..self }
    }

    /// The longer part that is left.
    fn without(self, [from, to]: [f64; 2]) -> Self {
        let [before, after] = [self.within(self.from, from), self.within(to, self.to)];
        if before.length() < after.length() { after } else { before }
    }

    /// The same stretch along a parallel lane, with `margin` more at each end, for a move by `shift` as `own` sees it.
    fn carried(self, own: &Lane, other: &Lane, margin: f64, shift: f64) -> Self {
        let [from, to] = [self.from, self.to].map(|ahead| other.offset_of(own.place((ahead, 0.0))).0);
        Self { from: from.min(to) - margin, to: from.max(to) + margin, shift: shift * (to - from).signum() }
    }
}

impl Neighbours<'_> {
    /// Makes the longest strip of this depth that can be had on either side of a lane, and returns its length.
    pub fn clear_beside(self, router: &mut Router, lane: &Lane, depth: f64) -> f64 {
        let (before, mut best) = (router.checkpoint(), None);
        for shift in [depth, -depth] {
            let cleared = self.clear(router, lane, Strip { from: 0.0, to: lane.length, shift }, MOST_IN_A_ROW);
            if let Some(strip) = cleared.filter(|strip| best.as_ref().is_none_or(|&(most, _)| strip.length() > most)) {
                best = Some((strip.length(), router.checkpoint()));
            }
            router.restore(&before);
        }
        best.inspect(|(_, pushed)| router.restore(pushed)).map_or(0.0, |(length, _)| length)
    }

    /// Returns the part of the strip that is then clear. After `None` the caller must go back.
    fn clear(self, router: &mut Router, lane: &Lane, mut strip: Strip, in_a_row: usize) -> Option<Strip> {
        for _ in 0..MOST_OBSTACLES {
            if strip.length() < SHORTEST_STRIP || router.clock().is_late() {
                break;
            }
            let Some(Obstacle { blocked, alongside }) = self.first_obstacle(router, lane, strip) else {
                return Some(strip);
            };
            let mut cleared = None;
            if let Some(Alongside { lane: other, aside, clear_at }) = alongside.filter(|_| in_a_row > 0) {
                let margin = MITRE * (clear_at - strip.shift).abs() + LEAD;
                let shift = (clear_at - aside).abs().max(LEAST_BULGE).copysign(strip.shift);
                router.transaction(|router| {
                    let top = self.bulge(router, &other, strip.carried(lane, &other, margin, shift), in_a_row - 1);
                    cleared = top.map(|top| top.carried(&other, lane, -margin, 0.0));
                    cleared.is_some()
                });
            }
            strip = cleared.map_or(strip.without(blocked), |cleared| strip.within(cleared.from, cleared.to));
        }
        None
    }

    /// Moves as much as it can of a lane's strip aside, and returns that.
    fn bulge(self, router: &mut Router, lane: &Lane, strip: Strip, in_a_row: usize) -> Option<Strip> {
        let ramp = strip.shift.abs();
        let top =
            self.clear(router, lane, strip.within(ramp + 2.0 * LEAD, lane.length - ramp - 2.0 * LEAD), in_a_row)?;
        let with_inset = |inset: f64| {
            let top =
                Some(top.within(top.from + inset, top.to - inset)).filter(|top| top.length() >= SHORTEST_STRIP)?;
            let outline = [(top.from - ramp, 0.0), (top.from, top.shift), (top.to, top.shift), (top.to + ramp, 0.0)];
            Some((top, lane.detour(router, &outline, 2.0 * LEAD - ROUNDING)?))
        };
        let (top, detour) = INSETS.into_iter().find_map(with_inset).filter(|_| lane.is_there(router))?;
        lane.take(router, &[detour]).then_some(top)
    }

    /// What cannot move comes first, so that nothing is pushed in vain; and then the nearest track.
    fn first_obstacle(self, router: &Router, lane: &Lane, strip: Strip) -> Option<Obstacle> {
        let outermost =
            |one: &&(Track, f64), other: &&(Track, f64)| (one.1 * strip.shift).total_cmp(&(other.1 * strip.shift));
        let &(track, offset) = lane.tracks.iter().max_by(outermost)?;
        let (middle, inset) = (offset + strip.shift / 2.0, (strip.shift.abs() / 2.0).min(strip.length() / 3.0));
        let [start, end] = [strip.from + inset, strip.to - inset].map(|ahead| lane.place((ahead, middle)));
        let swath = Copper::Track(Track { start, end, width: track.width + Nm::round(strip.shift.abs()), ..track });
        let mut obstacles = Vec::new();
        router.layout().any_obstruction(&swath, |found| {
            let is_behind =
                lane.offset_of(found.part.shape.nearest_core_points(&swath.shape()).0).1 * strip.shift < 0.0;
            if !is_behind && !lane.owns(router, found.part.owner) {
                obstacles.push(self.obstacle(router, lane, (&swath, middle), &found));
            }
            false
        });
        let distance = |obstacle: &Obstacle| obstacle.alongside.as_ref().map_or(0, |it| it.aside.abs() as i64);
        obstacles.into_iter().min_by_key(distance)
    }

    /// `middle` is how far to the right of the lane the swath runs.
    fn obstacle(self, router: &Router, lane: &Lane, (swath, middle): (&Copper, f64), found: &Obstruction) -> Obstacle {
        let reach = (found.spacing.from_centre + found.part.shape.radius()).f64() + SPARE;
        if let Item::Track(track) = router.layout().item(found.part.owner)
            && let [(from, aside), (to, far)] = [track.start, track.end].map(|end| lane.offset_of(end))
            && (aside - far).abs() < ROUNDING
        {
            let is_own = |net: NetId| lane.tracks.iter().any(|(own, _)| own.net == Some(net));
            let net =
                rival(found).filter(|&net| (self.may_move)(net) && !is_own(net) && !is_pinned(Item::Track(track)));
            let alongside = net.and_then(|net| self.lane_of(router, net, track)).map(|other| {
                let centre = lane.offset_of(other.place((0.0, 0.0))).1;
                Alongside { lane: other, aside: centre, clear_at: middle + reach.copysign(middle) + centre - aside }
            });
            return Obstacle { blocked: [from.min(to) - reach, from.max(to) + reach], alongside };
        }
        let ahead = lane.offset_of(found.place(swath)).0;
        Obstacle { blocked: [ahead - reach, ahead + reach], alongside: None }
    }

    fn lane_of(self, router: &Router, net: NetId, track: &Track) -> Option<Lane> {
        let Some(pair) = self.pairs.iter().find(|pair| pair.nets.contains(&net)) else {
            return Some(Lane::single(*track));
        };
        let lanes = Lane::of_pair(router, pair).into_iter().filter(|lane| lane.has(track));
        lanes.max_by_key(|lane| lane.length as i64).filter(|_| pair.nets.iter().all(|&net| (self.may_move)(net)))
    }
}
