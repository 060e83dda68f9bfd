//! The bits of track that lead nowhere once a fork has been moved.

use copperwave_board::{Copper, Nm, Point, Shape, Track};
use petgraph::unionfind::UnionFind;

use super::Sheet;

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

    /// Whether KiCad takes an end of a track to be loose, and all that it touches hangs together without it.
    fn is_stub(&self, index: usize) -> bool {
        let (track, shape) = (self.tracks[index], Copper::Track(self.tracks[index]).shape());
        let others = self.tracks.iter().enumerate().filter(|&(other, _)| other != index);
        let mut near: Vec<_> = others.map(|(_, &other)| Copper::Track(other).shape()).collect();
        near.retain(|other| other.gap(&shape) <= 0.0);
        // A track that both ends touch holds only the one nearer to its own ends.
        let holds = |other: &Shape, end: Point, far: Point| {
            let touches = |at: Point| other.distance_to(at) <= track.width.half().f64();
            let gap = |at: Point| other.edges().map(|(a, b)| at.distance(a).min(at.distance(b))).sum::<f64>();
            touches(end) && (!touches(far) || gap(end) < gap(far))
        };
        let is_loose = |end, far| !near.iter().any(|other| holds(other, end, far));
        let mut joined = UnionFind::new(near.len());
        for (one, other) in (0..near.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
            if near[one].gap(&near[other]) <= -near[one].radius().min(near[other].radius()).f64() {
                joined.union(one, other);
            }
        }
        (is_loose(track.start, track.end) || is_loose(track.end, track.start))
            && (1..near.len()).all(|other| joined.equiv(0, other))
            && !self.joins_more(track)
    }
}
