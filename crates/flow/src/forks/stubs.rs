//! The bits of track that lead nowhere once a fork has been moved.

use copperwave_board::{Copper, Nm, Point, Shape, Track};
use petgraph::unionfind::UnionFind;

use super::{ACUTE, Leg, Sheet, cosine};

/// Mending changes tracks up to this far from a fork, beyond their width.
const STUB_REACH: Nm = Nm::from_um(600);

impl Sheet<'_> {
    /// Takes out what mending has left of tracks near these forks, if that leads nowhere.
    pub(super) fn drop_stubs(&mut self, forks: &[Point]) {
        let is_near = |track: &Track| {
            let reach = (track.width + STUB_REACH).f64();
            forks.iter().any(|fork| fork.distance(track.start).max(fork.distance(track.end)) < reach)
        };
        while let Some(stub) = (0..self.tracks.len()).find(|&index| is_near(&self.tracks[index]) && self.is_stub(index))
        {
            self.tracks.remove(stub);
        }
    }

    /// Takes out a leg of a fork that could not be mended, if the others do its job. Returns where it led.
    pub(super) fn drop_spare_leg(&mut self, fork: Point) -> Option<Point> {
        if self.is_covered(fork) {
            return None;
        }
        let legs = self.legs_at(fork);
        let has_twin = |leg: &Leg| {
            let mut others = legs.iter().filter(|other| other.index != leg.index);
            others.any(|other| cosine(leg, other) > ACUTE && other.track.width >= leg.track.width)
        };
        let hidden = legs.iter().filter(|leg| legs.len() > 2 && has_twin(leg) && self.is_spare(leg.index));
        let spare = *hidden.min_by_key(|leg| leg.track.length())?;
        self.tracks.remove(spare.index);
        Some(spare.track.end)
    }

    /// The other tracks that a track touches.
    fn touched_by(&self, index: usize) -> Vec<Shape> {
        let shape = Copper::Track(self.tracks[index]).shape();
        let others = self.tracks.iter().enumerate().filter(|&(other, _)| other != index);
        others.map(|(_, &other)| Copper::Track(other).shape()).filter(|other| other.gap(&shape) <= 0.0).collect()
    }

    /// Whether all that a track touches hangs together without it.
    fn is_spare(&self, index: usize) -> bool {
        let near = self.touched_by(index);
        let mut joined = UnionFind::new(near.len());
        for (one, other) in (0..near.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
            if near[one].gap(&near[other]) <= -near[one].radius().min(near[other].radius()).f64() {
                joined.union(one, other);
            }
        }
        (1..near.len()).all(|other| joined.equiv(0, other)) && !self.joins_more(self.tracks[index], &near)
    }

    /// Whether KiCad takes an end of a spare track to be loose.
    fn is_stub(&self, index: usize) -> bool {
        let (track, near) = (self.tracks[index], self.touched_by(index));
        // A track that both ends touch holds only the one nearer to its own ends.
        let holds = |other: &Shape, end: Point, far: Point| {
            let touches = |at: Point| other.distance_to(at) <= track.width.half().f64();
            let gap = |at: Point| other.edges().map(|(a, b)| at.distance(a).min(at.distance(b))).sum::<f64>();
            touches(end) && (!touches(far) || gap(end) < gap(far))
        };
        let is_loose = |end, far| !near.iter().any(|other| holds(other, end, far));
        (is_loose(track.start, track.end) || is_loose(track.end, track.start)) && self.is_spare(index)
    }
}
