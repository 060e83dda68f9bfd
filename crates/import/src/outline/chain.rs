//! Joins lines end to end into loops.

use copperwave_board::{Nm, Point};
use rustc_hash::{FxHashMap, FxHashSet};

/// Ends that crowd one spot beyond this many are not all tried against each other.
const CROWD: usize = 16;

/// The points of one drawn line. Invariant: there is at least one.
#[derive(Clone, Debug)]
pub(crate) struct Piece(pub Vec<Point>);

/// Piece `n` has the ends `2n` and `2n + 1`.
type End = usize;

#[derive(Clone, Debug)]
pub(super) struct Chains {
    closed: Vec<Vec<Point>>,
    open: Vec<Vec<Point>>,
    links: Vec<Option<End>>,
}

impl Chains {
    /// Drops lines that are drawn twice or have no length.
    pub fn new(pieces: Vec<Piece>) -> Self {
        let mut seen = FxHashSet::default();
        let (mut closed, mut open) = (Vec::new(), Vec::new());
        for Piece(mut points) in pieces {
            points.dedup();
            let (first, last) = (points[0], points[points.len() - 1]);
            let sum = points.iter().fold(Point::default(), |sum, &point| sum + point);
            // The sum tells the two halves of a circle apart; it is coarse, since a reversed arc rounds otherwise.
            let bulge = [sum.x, sum.y].map(|sum| sum / points.len() as i64 / 1000);
            if points.len() < 2 || !seen.insert((first.min(last), first.max(last), bulge)) {
                continue;
            }
            if first == last {
                points.pop();
                closed.push(points);
            } else {
                open.push(points);
            }
        }
        Self { links: vec![None; open.len() * 2], closed, open }
    }

    fn place(&self, end: End) -> Point {
        let points = &self.open[end / 2];
        points[end % 2 * (points.len() - 1)]
    }

    fn free_ends(&self) -> impl Iterator<Item = End> {
        (0..self.links.len()).filter(|&end| self.links[end].is_none())
    }

    pub fn loose_ends(&self) -> Vec<Point> {
        self.free_ends().map(|end| self.place(end)).collect()
    }

    /// The pairs of free ends within `reach` of each other, nearest first.
    fn pairs_within(&self, reach: Nm) -> Vec<(i64, End, End)> {
        let mut cells: FxHashMap<(i64, i64), Vec<End>> = FxHashMap::default();
        let mut pairs = Vec::new();
        for end in self.free_ends() {
            let place = self.place(end);
            let (column, row) = (place.x.div_euclid(reach.0), place.y.div_euclid(reach.0));
            let around = (-1..=1).flat_map(|x| (-1..=1).map(move |y| (column + x, row + y)));
            for &other in around.filter_map(|cell| cells.get(&cell)).flat_map(|ends| ends.iter().rev().take(CROWD)) {
                let gap = place.distance(self.place(other));
                let folds_a_line = other / 2 == end / 2 && self.open[end / 2].len() == 2;
                if gap <= reach.f64() && !folds_a_line {
                    pairs.push((gap as i64, other, end));
                }
            }
            cells.entry((column, row)).or_default().push(end);
        }
        pairs.sort_unstable();
        pairs
    }

    /// Which pieces lead nowhere, even across gaps of `reach`.
    pub fn dead_ends(&self, reach: Nm) -> Vec<bool> {
        let mut neighbours = vec![Vec::new(); self.links.len()];
        for (_, a, b) in self.pairs_within(reach) {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let mut dead = vec![false; self.open.len()];
        let mut doubted: Vec<End> = self.free_ends().collect();
        while let Some(end) = doubted.pop() {
            if !dead[end / 2] && neighbours[end].iter().all(|other| dead[other / 2]) {
                dead[end / 2] = true;
                doubted.extend(&neighbours[end ^ 1]);
            }
        }
        dead
    }

    /// Links free ends within `reach`, nearest first, but for those of the pieces that are `spared`.
    /// Returns the gaps that it bridged.
    pub fn link(&mut self, reach: Nm, spared: impl Fn(usize) -> bool) -> Vec<(Point, Point)> {
        let mut gaps = Vec::new();
        for (_, a, b) in self.pairs_within(reach) {
            if [a, b].iter().all(|&end| self.links[end].is_none() && !spared(end / 2)) {
                (self.links[a], self.links[b]) = (Some(b), Some(a));
                gaps.extend(Some((self.place(a), self.place(b))).filter(|(a, b)| a != b));
            }
        }
        gaps
    }

    /// The rings that are closed so far.
    pub fn loops(&self) -> Vec<Vec<Point>> {
        let mut loops = self.closed.clone();
        let mut walked = vec![false; self.open.len()];
        for first in 0..self.open.len() {
            let (mut ring, mut entry) = (Vec::new(), Some(first * 2));
            while let Some(end) = entry.filter(|end| !walked[end / 2]) {
                walked[end / 2] = true;
                let from = ring.len();
                ring.extend(&self.open[end / 2]);
                if end % 2 == 1 {
                    ring[from..].reverse();
                }
                entry = self.links[end ^ 1];
            }
            if entry == Some(first * 2) {
                ring.dedup();
                ring.pop_if(|last| *last == self.place(first * 2));
                loops.push(ring);
            }
        }
        loops.retain(|ring| ring.len() >= 3);
        loops
    }
}
